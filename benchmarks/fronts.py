"""Pareto fronts: `Model.pareto` beside CP-SAT in the usual loop, in CPU seconds."""

import sys
from functools import partial

import numpy as np
from ortools.sat.python import cp_model

from benchmarks.common import show, timed
from prunus.csp import Model

SETTINGS = {
    "default": {},
    "no presolve": {"cp_model_presolve": False},
    "more LP": {"linearization_level": 2},
    "more LP, no presolve": {"linearization_level": 2, "cp_model_presolve": False},
}


def knapsack(items, sacks=1, seed=0):
    """Rows with their least and greatest values, and two costs, all over Booleans."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(10, 100, (sacks, items))
    return weights, [0] * sacks, weights.sum(axis=1) // 2, -rng.integers(10, 100, (2, items))


def assignment(size, seed=0):
    eye, ones = np.eye(size, dtype=int), np.ones(size, int)
    rows = np.vstack([np.kron(eye, ones), np.kron(ones, eye)])
    costs = np.random.default_rng(seed).integers(1, 50, (2, size * size))
    return rows, [1] * len(rows), [1] * len(rows), costs


def cover(sets, elements, seed=0):
    rng = np.random.default_rng(seed)
    rows = (rng.random((elements, sets)) < 0.12).astype(int)
    return rows, [1] * elements, [sets] * elements, rng.integers(1, 100, (2, sets))


INSTANCES = {
    "knapsack of 40": knapsack(40),
    "knapsack of 70": knapsack(70),
    "3 knapsacks of 35": knapsack(35, 3),
    "assignment of 12": assignment(12),
    "assignment of 18": assignment(18),
    "set cover of 60": cover(60, 40),
}


def with_prunus(rows, least, most, costs):
    x = (model := Model()).vars("x", rows.shape[1], range(2))
    model.require([rows @ x >= least, rows @ x <= most])
    front = model.pareto(costs[0] @ x, costs[1] @ x)
    assert front.complete
    return [point.objective for point in front]


def with_cp_sat(rows, least, most, costs, setting):
    """One solve for each point: the second cost breaks ties, and is then made to fall."""
    model, solver, front = cp_model.CpModel(), cp_model.CpSolver(), []
    for name, value in {"num_workers": 1, **SETTINGS[setting]}.items():
        setattr(solver.parameters, name, value)
    x = [model.new_bool_var("") for _ in range(rows.shape[1])]
    for row, low, high in zip(rows.tolist(), least, most, strict=True):
        model.add_linear_constraint(cp_model.LinearExpr.weighted_sum(x, row), int(low), int(high))
    first, second = (cp_model.LinearExpr.weighted_sum(x, row) for row in costs.tolist())
    model.minimize((int(abs(costs[1]).sum()) + 1) * first + second)
    while solver.solve(model) == cp_model.OPTIMAL:
        front.append((solver.value(first), solver.value(second)))
        model.add(second < front[-1][1])
    return front


def run():
    with_prunus(*assignment(8))  # It loads the kernels.
    for name, instance in INSTANCES.items():
        front, ours = timed(partial(with_prunus, *instance))
        runs = {setting: timed(partial(with_cp_sat, *instance, setting)) for setting in SETTINGS}
        if any(theirs != front for theirs, _ in runs.values()):
            sys.exit(f"the fronts of the {name} differ")
        best = min(runs, key=lambda setting: runs[setting][1])
        theirs = runs[best][1]
        figures = f"{ours:.2f} s, CP-SAT {theirs:.2f} s ({best}): {theirs / ours:.1f} times as fast"
        show(f"{name}, {len(front)} points", figures, ours <= theirs)
