"""The public instances in CP-SAT, with the bounds, hints and symmetry breaking that ours have."""

import os
import re
import time
from collections import defaultdict
from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model

from prunus.csp.problems import colourings, plates


def numbers(path):
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return [list(map(int, line.split())) for line in lines if line.strip()]


def task(model, horizon, length):
    return model.new_fixed_size_interval_var(model.new_int_var(0, horizon, ""), length, "")


def latest(model, horizon, ends):
    makespan = model.new_int_var(0, 2 * horizon, "")
    model.add_max_equality(makespan, ends)
    return makespan


def jobshop(model, path):
    steps = np.array(numbers(path)[1:])
    machines, durations = steps[:, 0::2], steps[:, 1::2]
    horizon = int(durations.sum())
    jobs = [[task(model, horizon, length) for length in row] for row in durations.tolist()]
    for first, second in (pair for job in jobs for pair in pairwise(job)):
        model.add(first.end_expr() <= second.start_expr())
    for machine in np.unique(machines):
        model.add_no_overlap(jobs[job][step] for job, step in np.argwhere(machines == machine))
    return latest(model, horizon, [job[-1].end_expr() for job in jobs])


def rcpsp(model, path):
    precedences, requests, (capacities,) = (
        [list(map(int, row.split())) for row in re.findall(r"(?m)^[ \d]+$", section)]
        for section in re.split("PRECEDENCE|REQUESTS|RESOURCEAVAIL", path.read_text())[1:]
    )
    horizon = sum(row[2] for row in requests)
    jobs = [task(model, horizon, row[2]) for row in requests]
    for job, _, _, *successors in precedences:
        for later in successors:
            model.add(jobs[job - 1].end_expr() <= jobs[later - 1].start_expr())
    for resource, capacity in enumerate(capacities):
        model.add_cumulative(jobs, [row[3 + resource] for row in requests], capacity)
    return jobs[-1].end_expr()


def vlsi(model, path):
    (width,), _, *sizes = numbers(path)
    widths, heights = zip(*sizes, strict=True)
    area, alike = sum(w * h for w, h in sizes), defaultdict(list)
    least = -(-area // width)
    first = (
        plates.low_layout(width, [[size] for size in sizes], least) if max(widths) <= width else []
    )
    most = plates.height_of(first) if first else least + sum(heights)
    height = model.new_int_var(least, most, "")
    across = [task(model, width, w) for w in widths]
    up = [task(model, most, h) for h in heights]
    for i, size in enumerate(sizes):
        model.add(across[i].end_expr() <= width)
        model.add(up[i].end_expr() <= height)
        alike[tuple(size)].append(i)
    model.add_no_overlap_2d(across, up)
    model.add_cumulative(across, heights, height)
    model.add_cumulative(up, widths, width)
    place = [width * y.start_expr() + x.start_expr() for x, y in zip(across, up, strict=True)]
    for a, b in (pair for group in alike.values() for pair in pairwise(group)):
        model.add(place[a] <= place[b])
    singles = [group[0] for group in alike.values() if len(group) == 1]
    i = max(singles, key=lambda i: widths[i] * heights[i])
    model.add(across[i].start_expr() + across[i].end_expr() <= width)
    model.add(up[i].start_expr() + up[i].end_expr() <= height)
    if first:
        first = plates._without_symmetry(first, width, list(alike.values()), i)
        for x, y, at in zip(across, up, first, strict=True):
            model.add_hint(x.start_expr(), at.x)
            model.add_hint(y.start_expr(), at.y)
        model.add_hint(height, most)
    return height


def colouring(model, path):
    text = path.read_text()
    edges = [(int(a), int(b)) for a, b in re.findall(r"(?m)^e +(\d+) +(\d+)", text) if a != b]
    neighbours = colourings._neighbours(int(re.search(r"(?m)^p \w+ +(\d+)", text)[1]), edges)
    greedy, clique = colourings._greedy_colouring(neighbours), colourings._large_clique(neighbours)
    colour = [model.new_int_var(1, max(greedy), "") for _ in neighbours]
    for members in colourings._cover(neighbours, clique):
        model.add_all_different(colour[v] for v in members)
    order = colourings._most_entangled(
        neighbours, clique, len(clique) + colourings._ORDERED_VERTICES
    )
    for at, vertex in enumerate(order):
        if at < len(clique):
            model.add(colour[vertex] == at + 1)
        else:
            so_far = latest(model, max(greedy), [colour[v] for v in order[len(clique) - 1 : at]])
            model.add(colour[vertex] <= so_far + 1)
    renamed = list(dict.fromkeys([*(greedy[v] for v in order), *greedy]))
    for variable, old in zip(colour, greedy, strict=True):
        model.add_hint(variable, renamed.index(old) + 1)
    return latest(model, max(greedy), colour)


MODELS = {"jobshop": jobshop, "rcpsp": rcpsp, "vlsi": vlsi, "colouring": colouring}


_NO_LP = "num_workers:1 linearization_level:0"
_DYNAMIC = "use_dynamic_precedence_in_disjunctive:true"
SETTINGS = {
    "no LP, dynamic precedences only": (
        f"{_NO_LP} {_DYNAMIC} use_precedences_in_disjunctive_constraint:false"
    ),
    "no LP, dynamic precedences": f"{_NO_LP} {_DYNAMIC}",
    "no LP": _NO_LP,
    "8 workers": "num_workers:8",
    "full LP": "num_workers:1 linearization_level:2",
    "default": "num_workers:1",
}
"""The first two differ from the third only where there is a `no_overlap`."""


def settings_for(family):
    return list(SETTINGS)[0 if family == "jobshop" else 2 :]


def run_solver(model, setting, seconds):
    """The solver and its status. All its workers share one core, which is what Prunus gets.

    The setting is the name of one of `SETTINGS`, or else the parameters themselves.
    """
    solver, cores = cp_model.CpSolver(), os.sched_getaffinity(0)
    if not solver.parameters.merge_text_format(SETTINGS.get(setting, setting)):
        raise ValueError(f"CP-SAT refuses {setting}")
    solver.parameters.max_time_in_seconds = max(seconds, 0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return solver, solver.solve(model)
    finally:
        os.sched_setaffinity(0, cores)


def solve(path, seconds, setting):
    """What it proves of an instance in this time, or None. The folder names the instance's kind."""
    start, model = time.perf_counter(), cp_model.CpModel()
    model.minimize(MODELS[path.parent.name](model, path))
    solver, status = run_solver(model, setting, seconds - (time.perf_counter() - start))
    if status == cp_model.OPTIMAL:
        return f"optimum={round(solver.objective_value)}"
    return "unsat" if status == cp_model.INFEASIBLE else None
