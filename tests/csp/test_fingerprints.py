"""The nodes and conflicts of a few fixed solves.

A change that is not meant to alter the search keeps them. One that is records the new ones.
"""

import itertools
import random

import pytest

from prunus.csp import Model, all_different, linear
from prunus.csp.problems import JobShop, queens


def random_3_sat():
    """Unsatisfiable, and long enough for restarts and reductions of the clause database."""
    chance, model = random.Random(1), Model()
    x = model.vars("x", 170, range(2))
    for _ in range(770):
        a, b, c = (x[i] == chance.randrange(2) for i in chance.sample(range(170), 3))
        model.require(a | b | c)
    return model


def golomb_ruler():
    model = Model()
    marks = model.vars("marks", 8, range(65))
    model.require([marks[0] == 0, *(marks[:-1] < marks[1:])])
    model.require(all_different([b - a for a, b in itertools.combinations(marks, 2)]))
    model.minimize(marks[-1])
    model.branch(marks)
    return model


def job_shop():
    chance = random.Random(2)
    orders = [chance.sample(range(12), 12) for _ in range(12)]
    return JobShop([[(machine, chance.randint(1, 99)) for machine in order] for order in orders])


def knapsacks():
    chance, model = random.Random(3), Model()
    taken = model.vars("taken", 21, range(2))
    for _ in range(4):
        weights = [chance.randint(10, 99) for _ in taken]
        model.require(linear(weights, taken) <= sum(weights) // 2)
    model.maximize(linear([chance.randint(50, 99) for _ in taken], taken))
    return model


def fifteen_queens():
    return queens(15)


@pytest.mark.parametrize(
    ("make", "method", "expected"),
    [
        (random_3_sat, "auto", ("unsatisfiable", None, 24819, 14531)),
        (golomb_ruler, "auto", ("optimal", 34, 3788, 2663)),
        (golomb_ruler, "branching", ("optimal", 34, 1075, 1041)),
        (job_shop, "auto", ("optimal", 962, 34463, 1316)),
        (knapsacks, "auto", ("optimal", 877, 942, 793)),
        (fifteen_queens, "min-conflicts", ("satisfied", None, 19, 0)),
        (fifteen_queens, "backtracking", ("satisfied", None, 16, 1)),
    ],
)
def test_fingerprint(make, method, expected):
    result = make().solve(method=method, seed=0)
    assert (result.status, result.objective, result.nodes, result.conflicts) == expected
