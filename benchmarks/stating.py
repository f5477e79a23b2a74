"""What a model costs before its search: CPU seconds, and peak MiB in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import linear_rosters
from benchmarks.common import data, show, timed
from benchmarks.linear import knapsack
from benchmarks.programs import LEAN, CpSat, Prunus, require_agreement, stated
from benchmarks.shift_checker import sections
from prunus.csp import Model
from prunus.csp.formats import read

CONSTRAINTS, SECONDS, MEBIBYTES = 1_000_000, 10, 1536
KNAPSACKS, ITEMS, MILLISECONDS = 1000, (10, 20), 1
PEOPLE, DAYS, SHIFTS = 100, 28, 3
FACTORS, VALUES, ROWS_PER_VARIABLE = (1, 2, -3), 10, 5
SMALL_SETTINGS = ("default", "no LP", *LEAN)


def rows(count):
    """The variables and the limit of each row. A planted solution meets them all."""
    rng = np.random.default_rng(0)
    planted = rng.integers(VALUES, size=count // ROWS_PER_VARIABLE)
    places = rng.integers(len(planted), size=(len(FACTORS), count))
    return places, np.dot(FACTORS, planted[places]) + rng.integers(VALUES, size=count)


def from_arrays(count):
    places, limits = rows(int(count))
    x = (model := Model()).vars("x", len(limits) // ROWS_PER_VARIABLE, range(VALUES))
    model.require(sum(f * x[own] for f, own in zip(FACTORS, places, strict=True)) <= limits)
    return model


def write_flatzinc(count, path):
    places, limits = rows(count)
    with path.open("w") as file:
        file.write(f"array [1..{len(FACTORS)}] of int: factors = {list(FACTORS)};\n")
        file.writelines(f"var 0..{VALUES - 1}: x{n};\n" for n in range(count // ROWS_PER_VARIABLE))
        for (a, b, c), limit in zip(places.T.tolist(), limits.tolist(), strict=True):
            file.write(f"constraint int_lin_le(factors,[x{a},x{b},x{c}],{limit});\n")
        file.write("solve satisfy;\n")
    return path


def reach_the_search(source, argument):
    """Print the seconds up to the first report of a node, and the peak. Then end the process."""

    def note(result):
        if result.nodes or result.status != "unknown":
            # getrusage would count the parent's peak too.
            peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
            print(time.process_time() - start, int(peak) / 1024, flush=True)
            os._exit(0)

    start = time.process_time()
    note({"arrays": from_arrays, "FlatZinc": read}[source](argument).solve(progress=note))


def large(count):
    def apart(*arguments):
        command = [sys.executable, "-m", "benchmarks.stating", *map(str, arguments)]
        return map(float, subprocess.check_output(command, text=True).split())

    with tempfile.TemporaryDirectory() as folder:
        written = partial(write_flatzinc, path=Path(folder, "rows.fzn"))
        for source, argument in ("arrays", int), ("FlatZinc", written):
            apart(source, argument(count // 10))  # Compile.
            seconds, peak = apart(source, argument(count))
            met = seconds <= SECONDS and peak <= MEBIBYTES
            show(f"{count:,} rows from {source}", f"{seconds:5.2f} s  peak {peak:4.0f} MiB", met)


def one_by_one(name):
    path = data("csp", "practice", "roster", f"{name}.txt")
    program = partial(linear_rosters.roster, instance=sections(path))
    CpSat()  # Import.
    ours, theirs = (
        min(timed(partial(stated, program, solver))[1] for _ in range(3))
        for solver in (Prunus, CpSat)
    )
    show(f"stating {name} row by row", _beside(ours, theirs, "s"), ours <= theirs)


def small(count, items):
    programs = [
        partial(knapsack, items=items, correlation="uncorrelated", seed=n) for n in range(count)
    ]
    stated(programs[0]).solve(None)  # Compile.
    ours = [stated(program).solve(None) for program in programs]
    models = [stated(program, CpSat) for program in programs]
    runs = [[model.solve(SECONDS, setting) for model in models] for setting in SMALL_SETTINGS]
    for answers in zip(ours, *runs, strict=True):
        require_agreement("a small knapsack", *answers)
    each, *others = (1000 * sum(a.seconds for a in answers) / count for answers in (ours, *runs))
    label = f"{count:,} knapsacks of {items}, each"
    show(label, _beside(each, min(others), "ms"), each < MILLISECONDS)


def hinted_roster(s, people):
    """Everyone works five days and rests for two, starting on different days."""
    on = np.array(s.integers(people * DAYS * SHIFTS), object).reshape(people, DAYS, SHIFTS)
    person, day, shift = np.indices(on.shape)
    planted = ((person + day) % 7 < 5) & (shift == (person + (person + day) // 7) % SHIFTS)
    for own, hinted in zip(on, planted, strict=True):
        s.require(sum(own.flat) == int(hinted.sum()))
        for d in range(DAYS):
            s.require(sum(own[d]) <= 1)
            s.require(sum(own[d : d + 6].flat) <= 5)
            if d:
                s.require(own[d - 1, -1] + sum(own[d, :-1]) <= 1)
    for d, t in np.ndindex(DAYS, SHIFTS):
        s.require(sum(on[:, d, t]) == int(planted[:, d, t].sum()))
    s.hint(on.ravel().tolist(), planted.ravel().astype(int).tolist())


def hinted(people):
    program = partial(hinted_roster, people=people)
    stated(program).solve(SECONDS)  # Compile.
    ours, model = stated(program).solve(SECONDS), stated(program, CpSat)
    theirs = min(model.solve(SECONDS, setting).seconds for setting in SMALL_SETTINGS)
    if not ours.proved or ours.cost:
        sys.exit(f"the hinted roster did not come back: {ours}")
    show(f"a complete hint for {people} people", _beside(ours.seconds, theirs, "s"))


def _beside(ours, theirs, unit):
    return f"Prunus {ours:5.2f} {unit}  CP-SAT {theirs:5.2f} {unit}  ratio {ours / theirs:4.2f}"


def run():
    if sys.platform != "linux":
        sys.exit("the peak of memory is read as Linux gives it")
    large(CONSTRAINTS)
    one_by_one("Instance13")
    for items in ITEMS:
        small(KNAPSACKS, items)
    hinted(PEOPLE)


if __name__ == "__main__":
    reach_the_search(*sys.argv[1:])
