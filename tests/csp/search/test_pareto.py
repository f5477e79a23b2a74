"""Pareto fronts, against those of all the solutions."""

import itertools
from decimal import Decimal

import numpy as np
import pytest

from prunus.csp import Model, ModelError, all_different, element, maximum, no_overlap
from prunus.csp.search import pareto


def front_of(points):
    left, front = np.unique(points, axis=0), []
    while len(left):  # The first in sorted order is beaten by none.
        front.append(tuple(left[0].tolist()))
        left = left[~(left >= left[0]).all(axis=1)]
    return front


def knapsack(seed, items, objectives):
    rng, m = np.random.default_rng(seed), Model()
    take, weights = m.vars("take", items, range(2)), rng.integers(1, 60, (2, items))
    m.require(weights @ take <= weights.sum(axis=1) // 2)
    return m, rng.integers(-90, 9, (objectives, items))


@pytest.mark.parametrize("seed", range(18))
def test_linear_fronts(seed, monkeypatch):
    if seed % 2:  # So that the relaxation leads, and the portfolio joins in.
        monkeypatch.setattr(pareto, "_PATIENCE", 0)
        monkeypatch.setattr(pareto, "_FIRST_PROBE", 0)
        monkeypatch.setattr(pareto, "_ALLOWANCE", 1)
        monkeypatch.setattr("prunus.csp.search.portfolio.scheduler._TURN", 2000)
    m, costs = knapsack(seed, 14 - 2 * (seed % 3), 2 + seed % 3)
    front = m.pareto(*(costs @ m["take"]), seconds=100, threads=1 + (seed % 6 == 1), seed=seed)
    assert [point.objective for point in front] == front_of(m.table() @ costs.T)
    assert front.complete
    for point in front:
        assert (point.status, point.objective) == ("optimal", tuple(costs @ point["take"]))


@pytest.mark.parametrize("seed", range(4))
def test_a_schedule_with_prices_wishes_and_both_directions(seed):
    rng, m = np.random.default_rng(seed), Model()
    start, lengths, rates = (
        m.vars("start", 4, range(8)),
        rng.integers(1, 3, 4),
        rng.integers(1, 99, 8),
    )
    m.require(no_overlap(start, lengths))
    m.prefer(all_different(start % 4), weight=2)
    m.minimize(start[0])
    pay = sum(element([Decimal(int(r)) / 8 for r in rates], x) for x in start)
    front = m.pareto(maximum(start + lengths), pay, maximize=[False, True], assume=start[0] != 2)
    points = [
        ((s + lengths).max() + 2 * (len({*s % 4}) < 4), -rates[s].sum())
        for s in m.table()
        if s[0] != 2
    ]
    assert [(a, -8 * b) for a, b in (point.objective for point in front)] == front_of(points)


def test_only_what_is_proven_is_claimed_at_any_stage(monkeypatch):
    m, costs = knapsack(1, 12, 3)
    true, conclude, claims = front_of(m.table() @ costs.T), pareto.Pareto._conclude, []

    def checked(self, *arguments):
        conclude(self, *arguments)
        claims.append([self._result(point) for point in self._found])

    monkeypatch.setattr(pareto.Pareto, "_conclude", checked)
    m.pareto(*(costs @ m["take"]))
    statuses = {(x.status, x.objective in true) for x in itertools.chain(*claims[:-1])}
    assert statuses - {("satisfied", False)} == {("optimal", True), ("satisfied", True)}


def test_a_front_that_is_cut_short_says_so():
    m, costs = knapsack(0, 400, 2)
    front = m.pareto(*(costs @ m["take"]), seconds=0.5)
    assert not front.complete
    assert "perhaps incomplete" in repr(front)
    if front:
        assert [point.objective for point in front] == front_of([x.objective for x in front])


def test_odd_fronts():
    m = Model()
    x, y = m.vars("x", 2, range(3))
    assert repr(m.pareto(x, -x, 5)) == "<Front of 3, complete: (0, 0, 5), (1, -1, 5), (2, -2, 5)>"
    assert [p.objective for p in m.pareto(x, 6 // y, maximize=True)] == [(2, 6)]
    assert (empty := m.pareto(x, y, assume=x > 5)) == []
    assert empty.complete
    assert not m.pareto(x, y, seconds=0).complete
    with pytest.raises(TypeError, match="two or more"):
        m.pareto([x, y])
    with pytest.raises(ValueError, match="one for each objective"):
        m.pareto(x, y, maximize=[True])
    with pytest.raises(ModelError, match="too many digits"):
        m.pareto(x, x * 200.0 + y * 2**0.5)
