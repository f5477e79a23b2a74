"""The 10x10 job shops beside CP-SAT with one worker: CPU seconds to prove the optimum."""

import sys
from functools import partial

import numpy as np

from benchmarks import cp_sat_models
from benchmarks.common import data, show, timed
from prunus.csp.formats import read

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


def prunus(path):
    result = read(path).solve()
    return result.status == "optimal" and f"optimum={result.objective}"


def run():
    paths = {name: data("csp", "jobshop", f"{name}.txt") for name in OPTIMA}
    prunus(paths["ft10"])  # Compile. An easier one ends before it needs every kernel.
    totals, solvers = np.zeros(2), (prunus, partial(cp_sat_models.solve, seconds=PATIENCE))
    for name, optimum in OPTIMA.items():
        runs = [timed(partial(solver, paths[name])) for solver in solvers]
        if runs[0][0] != f"optimum={optimum}" or runs[1][0] not in (runs[0][0], None):
            sys.exit(f"the optimum of {name} is {optimum}, but the answers are {runs}")
        totals += (seconds := [spent for _, spent in runs])
        show(name, _figures(*seconds) + ("" if runs[1][0] else "  CP-SAT stopped unproved"))
    show("all", _figures(*totals), 2 * totals[0] <= totals[1])


def _figures(ours, theirs):
    return f"Prunus {ours:6.2f}  CP-SAT {theirs:6.2f}  ratio {ours / theirs:4.2f}"
