"""MiniZinc Challenge models, 20 s on one core: our share of the points against CP-SAT at its best.

A point goes to the only solution, or else the better one, or else the only proof. Two proofs share
it by their times, which count as at least a second. Prunus is charged for starting and reading.
CP-SAT is not, since its reader here is slow Python. Then two threads race one, on two cores.
"""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks import cp_sat_flatzinc
from benchmarks.common import data, show, timed
from benchmarks.programs import Answer, at_best, contradict, cp_sat_answer
from prunus.ui.cli.fzn.configuration import solver_path

SECONDS, GRACE = 20, 30
TARGET, THREADS_TARGET = 0.55, 0.7
SETTINGS = ("8 workers", "default")


def flatten(solver, files, target):
    command = ["minizinc", "--compile", "--solver", solver, "--fzn", target, "--no-output-ozn"]
    subprocess.run([*command, "--output-mode", "dzn", *files], capture_output=True, check=True)
    return target


def sign_of(path):
    """Costs are to be small, so they are minus an objective that is to be large."""
    return -1 if re.search(r"\bmaximize \S+;\s*$", path.read_text()[-200:]) else 1


def prunus(path, seconds, threads=1):
    program = [sys.executable, "-c", "from prunus.ui.cli.fzn import main; main()"]
    options = ["-f", "-s", "-p", str(threads), "-t", str(round(1000 * seconds))]
    run = partial(
        subprocess.check_output,
        [*program, *options, path],
        text=True,
        timeout=seconds + GRACE,
        preexec_fn=partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:threads]),
    )
    said, spent = timed(run, time.perf_counter)
    if "----------" not in said:
        return Answer(math.inf, "=====UNSATISFIABLE" in said, spent)
    if objectives := re.findall(r"mzn-stat: objective=(-?\d+)", said):
        return Answer(sign_of(path) * int(objectives[-1]), "==========" in said, spent)
    return Answer(0, True, spent)


def cp_sat(path, seconds):
    model = cp_sat_flatzinc.Translation(path).model
    return at_best(partial(cp_sat_answer, model, sign=sign_of(path)), SETTINGS, seconds)


def share(ours, theirs):
    if ours.proved and theirs.proved:
        return max(theirs.seconds, 1) / (max(ours.seconds, 1) + max(theirs.seconds, 1))
    mine, other = ours.rank()[:2], theirs.rank()[:2]
    return 0.5 if mine == other else float(mine < other)


def run():
    if not shutil.which("minizinc"):
        sys.exit("install MiniZinc, which is Debian's minizinc")
    subprocess.run([sys.executable, "-m", "prunus", "compile"], capture_output=True, check=True)
    race("", SECONDS)


def race(only, seconds):
    """On the instances whose names match a pattern."""
    listed = data("csp", "challenge", "list.tsv")
    rows = [line.split("\t") for line in listed.read_text().splitlines() if line[:1] not in "#"]
    has_two_cores = len(os.sched_getaffinity(0)) > 1
    shares, of_threads, wrong = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        peer, flat = cp_sat_flatzinc.install(Path(folder)), Path(folder, "model.fzn")
        for name, *parts in (row for row in rows if re.search(only, row[0])):
            files = [listed.parent / part for part in parts]
            theirs, setting = cp_sat(flatten(peer, files, flat), seconds)
            ours = prunus(flatten(solver_path() / "prunus.msc", files, flat), seconds)
            answers = [ours, theirs]
            shares.append(share(ours, theirs))
            figures = f"{shares[-1]:.2f}  Prunus {ours}  CP-SAT {theirs}  {setting:<9}"
            if has_two_cores:
                answers.append(both := prunus(flat, seconds, 2))
                of_threads.append(share(both, ours))
                figures += f"  two threads {of_threads[-1]:.2f} {both}"
            wrong += [name] * contradict(*answers)
            show(name, figures)
    show("against CP-SAT", f"{mean(shares):.0%} of the points", mean(shares) >= TARGET)
    if of_threads:
        points = mean(of_threads)
        show("two threads against one", f"{points:.0%} of the points", points >= THREADS_TARGET)
    if wrong:
        sys.exit(f"the answers contradict each other for {', '.join(wrong)}")
