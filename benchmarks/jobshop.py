"""The 10x10 job shops beside CP-SAT with one worker: CPU seconds to prove the optimum."""

import sys
from functools import partial
from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model

from benchmarks.common import data, show, timed
from prunus.csp import Model, maximum, no_overlap

OPTIMA = {
    "ft10": 930,
    "abz5": 1234,
    "la17": 784,
    "la19": 842,
    "orb01": 1059,
    "orb03": 1005,
    "orb05": 887,
    "orb07": 397,
    "orb09": 934,
}
PATIENCE = 60
"""CP-SAT is stopped after this many seconds, and charged no more. Some take it five minutes."""


def read(name):
    """The machine and the duration of each step, with a row for each job."""
    lines = data("csp", "jobshop", f"{name}.txt").read_text().splitlines()
    steps = np.loadtxt([line for line in lines if not line.startswith("#")][1:], dtype=int)
    return steps[:, 0::2], steps[:, 1::2]


def job_shop(machines, durations):
    m = Model()
    starts = m.vars("start", durations.shape, range(durations.sum()))
    ends = starts + durations
    m.require(ends[:, :-1] <= starts[:, 1:])
    for machine in np.unique(machines):
        m.require(no_overlap(starts[machines == machine], durations[machines == machine]))
    m.minimize(maximum(ends[:, -1]))
    return m


def prunus(machines, durations):
    result = job_shop(machines, durations).solve()
    return result.status == "optimal" and result.objective


def cp_sat(machines, durations):
    model, horizon = cp_model.CpModel(), int(durations.sum())
    jobs = [
        [
            model.new_fixed_size_interval_var(model.new_int_var(0, horizon - 1, ""), length, "")
            for length in row
        ]
        for row in durations.tolist()
    ]
    for first, second in (pair for job in jobs for pair in pairwise(job)):
        model.add(first.end_expr() <= second.start_expr())
    for machine in np.unique(machines):
        model.add_no_overlap(jobs[job][step] for job, step in np.argwhere(machines == machine))
    makespan = model.new_int_var(0, 2 * horizon, "")
    model.add_max_equality(makespan, [job[-1].end_expr() for job in jobs])
    model.minimize(makespan)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, PATIENCE
    return solver.value(makespan) if solver.solve(model) == cp_model.OPTIMAL else None


def run():
    prunus(*read("ft10"))  # Compile. An easier one ends before it needs every kernel.
    totals = np.zeros(2)
    for name, optimum in OPTIMA.items():
        runs = [timed(partial(solver, *read(name))) for solver in (prunus, cp_sat)]
        if runs[0][0] != optimum or runs[1][0] not in (optimum, None):
            sys.exit(f"the optimum of {name} is {optimum}, but the answers are {runs}")
        totals += (seconds := [spent for _, spent in runs])
        show(name, _figures(*seconds) + ("" if runs[1][0] else "  CP-SAT stopped unproved"))
    show("all", _figures(*totals), totals[0] <= totals[1])


def _figures(ours, theirs):
    return f"Prunus {ours:6.2f}  CP-SAT {theirs:6.2f}  ratio {ours / theirs:4.2f}"
