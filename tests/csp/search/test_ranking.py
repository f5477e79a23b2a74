"""Ranked objectives, arrays of weights, and changing a model between solves."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

from prunus.csp import Model, ModelError, all_different, array
from prunus.csp.search import exhaustive, ranking


def random_model(seed):
    """With three objectives, and the values that they have in each solution."""
    rng, m = np.random.default_rng(seed), Model()
    x, rows, row = m.vars("x", 5, range(3)), rng.integers(-2, 3, (3, 5)), rng.integers(-3, 4, 5)
    row[0] = min(row[0], 1)
    m.require(row @ x <= 1)
    m.require(x[0] != x[1])
    points = [p for p in itertools.product(range(3), repeat=5) if row @ p <= 1 and p[0] != p[1]]
    objectives = [abs(rows[0] @ x), rows[1] / 4 @ x, rows[2] @ x]
    return m, objectives, {p: (abs(rows[0] @ p), rows[1] @ p / 4, rows[2] @ p) for p in points}


@pytest.mark.parametrize("seed", range(24))
def test_ranked_objectives_are_compared_as_tuples(seed, monkeypatch):
    if seed % 3:
        monkeypatch.setattr(exhaustive, "is_tiny", lambda *_: False)
    m, objectives, values = random_model(seed)
    x, pick, seen = m["x"], random.Random(seed).choice([min, max]), []
    (m.minimize if pick is min else m.maximize)(*objectives)
    assume = [x[4] != 1] if seed % 2 else None
    result = m.solve(assume=assume, progress=seen.append, seconds=60 if seed % 4 else None)
    best = pick(value for p, value in values.items() if assume is None or p[4] != 1)
    assert (result.status, result.objective, result.bound) == ("optimal", best, best)
    assert values[tuple(result[x])] == best
    for so_far in filter(None, seen):
        assert pick(so_far.bound, best) == so_far.bound
        assert (so_far.status == "optimal") == (so_far.objective == so_far.bound)


@pytest.mark.parametrize("seed", range(12))
def test_bounds_hold_when_objectives_give_way(seed, monkeypatch):
    """Each gives way at its first solution, so the turns go round many times."""
    monkeypatch.setattr(exhaustive, "is_tiny", lambda *_: False)
    m, objectives, values = random_model(seed)
    m.minimize(*objectives)
    turns, minimise, best = itertools.count(), ranking.Ranking._minimise, min(values.values())

    def hurried(self, *arguments):
        monkeypatch.setattr(ranking, "_LEFT_FOR_THE_REST", 2 if next(turns) < 3 + seed % 4 else 0)
        goes_on = minimise(self, *arguments)
        assert self._result().bound <= best <= self._result().objective
        return goes_on

    monkeypatch.setattr(ranking.Ranking, "_minimise", hurried)
    result = m.solve(seconds=60)
    assert (result.status, result.objective) == ("optimal", best)


@pytest.mark.parametrize("method", ["branching", "backtracking", "annealing"])
def test_other_methods(method):
    m, objectives, values = random_model(1)
    m.minimize(*objectives)
    result = m.solve(method=method, seconds=0.3 if method == "annealing" else None)
    assert result.bound <= min(values.values()) <= result.objective == values[tuple(result["x"])]
    assert result.status == "optimal" or method == "annealing"


def test_the_second_objective_gets_time_though_the_first_is_not_proven():
    m = Model()
    marks, spare = m.vars("marks", 13, range(170)), m.var("spare", range(100))
    m.require(marks[:-1] < marks[1:])
    m.require(all_different(b - a for a, b in itertools.combinations(marks, 2)))
    m.hint(marks, [0, 1, 3, 7, 12, 20, 30, 44, 65, 80, 96, 122, 147])
    m.minimize(marks[-1], abs(spare - 42))
    result = m.solve(seconds=1)
    assert (result.status, result[spare]) == ("satisfied", 42)
    assert result.bound[0] <= 106 <= result.objective[0]
    assert result.gap == (result.objective[0] - result.bound[0]) / result.objective[0]


def test_penalties_count_towards_the_first_and_conflicts_have_a_core():
    m = Model()
    x, y = m.vars("x", 2, range(5))
    m.require(x + y == 4)
    m.prefer(x < 3, weight=2, name="small")
    m.maximize(x, y)
    assert m.solve().objective == (2, 2)
    result = m.solve(assume=[x > 3, y > 3])
    assert (result.status, result.bound, len(result.core)) == ("unsatisfiable", None, 2)


@pytest.mark.parametrize(
    "weights",
    [[[1, 0], [3, 4]], np.array([1, 5]), [[2], [3]], [1, 2, 3, 4], pd.DataFrame([[1, 2], [0, 9]])],
)
def test_an_array_of_weights(weights):
    m = Model()
    x = m.vars("x", (2, 2), range(2))
    m.require(x == [[0, 1], [0, 0]])
    m.prefer(x == 1, weights)
    full = np.resize(weights, (2, 2)) if np.size(weights) == 4 else np.broadcast_to(weights, (2, 2))
    assert m.solve().objective == full.sum() - full[0, 1]


def test_series_of_weights_go_by_label():
    m = Model()
    x = m.vars("x", 2, range(2))
    m.require(x.sum() == 1)
    m.prefer(pd.Series(list(array(x) == 1), ["a", "b"]), pd.Series({"b": 1, "a": 5}))
    assert m.solve()[x].tolist() == [1, 0]


def test_removing_and_replacing_reach_the_kept_solver():
    m = Model()
    x, y = m.vars("x", 2, range(10))
    m.require(x + y <= 8, name="budget")
    m.require(x <= 5)
    m.prefer([y >= 4, y >= 5], weight=iter([3, 1]), name="wish")
    m.maximize(2 * x + y)
    before = m.copy()

    def best(model=m):
        return model.solve(assume=[y >= 1]).objective

    assert best() == 11
    m.replace("budget", x + y <= 9)
    assert best() == 13
    m.replace("wish", [y >= 9, y >= 8])
    assert best() == 10
    m.replace("wish", lambda b: b == 9, y, weight=0.5)
    assert best() == 13.5
    m.remove("wish", "x[0] <= 5")
    assert best() == 17
    m.require(x >= 9, name="wish")
    assert m.explain(assume=y >= 1) == ["budget", "wish", "x[1] >= 1"]
    m.remove(m.explain(assume=y >= 1)[0])
    assert (best(), best(before)) == (27, 11)
    with pytest.raises(ModelError, match="no constraint named 'budget'"):
        m.remove("budget")
