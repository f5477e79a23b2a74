"""Random solutions: distinct, valid and, where that is claimed, uniform."""

import math
from collections import Counter

import numpy as np
import pytest

from prunus.csp import Model, OutOfTime, all_different
from prunus.csp.problems import queens
from prunus.csp.search import sampling


def rows_of(sample, name="x"):
    return [tuple(solution[name].tolist()) for solution in sample]


def is_likely(counts, shares):
    """Pearson's statistic is within four standard deviations of its mean."""
    expected = np.array(shares) / sum(shares) * sum(counts)
    freedom = len(counts) - 1
    return ((counts - expected) ** 2 / expected).sum() < freedom + 4 * math.sqrt(2 * freedom)


def lopsided():
    """A search that picks values evenly would give `x[0] == 1` half the time, and not a tenth."""
    m = Model()
    x = m.vars("x", 6, range(3))
    m.require([x[0] < 2, (x[0] == 1).implies(x[1] + x[2] == 0), x[3] < x[4]])
    return m


def test_parts_that_are_listed_are_drawn_uniformly():
    m, counts = lopsided(), Counter()
    for seed in range(300):
        sample = m.sample(5, seed=seed)
        assert (sample.uniform, sample.total, len(set(rows_of(sample)))) == (True, 90, 5)
        counts.update(rows_of(sample))
    assert is_likely([counts[tuple(row)] for row in m.table().tolist()], [1] * 90)


def test_dense_solutions_are_drawn_uniformly_without_counting():
    m = Model()
    x = m.vars("x", 60, range(2))
    m.require(x.sum() <= 28)
    sample = m.sample(2000, seed=1)
    assert (sample.uniform, sample.total) == (True, None)
    sums = Counter(max(sum(row), 21) for row in rows_of(sample))
    shares = [sum(math.comb(60, k) for k in range(22)), *(math.comb(60, k) for k in range(22, 29))]
    assert is_likely([sums[k] for k in range(21, 29)], shares)


def test_independent_parts_multiply():
    m = Model()
    x = m.vars("x", (30, 4), range(4))
    m.require([all_different(row) for row in x])
    sample = m.sample(100, seed=0)
    assert (sample.uniform, sample.total) == (True, 24**30)
    counts = Counter(tuple(row) for solution in sample for row in solution[x].tolist())
    assert len(counts) == 24
    assert is_likely(list(counts.values()), [1] * 24)
    assert sample == m.sample(100, seed=0) != m.sample(100)


@pytest.mark.parametrize("dives", [True, False])
def test_too_many_to_count_are_varied(monkeypatch, dives):
    monkeypatch.setattr(sampling, "_LISTING", 0)
    if not dives:
        monkeypatch.setattr(sampling._Part, "_dive", lambda *_: None)
    sample = queens(25).sample(20, seed=0)
    rows = np.array([next(iter(solution.values())) for solution in sample])
    assert (sample.uniform, sample.total, len(rows)) == (False, None, 20)
    assert min(len(set(column)) for column in rows.T) >= 6
    assert "not uniform" in repr(sample)


@pytest.mark.parametrize("lists", [True, False])
def test_asking_for_more_than_there_are(monkeypatch, lists):
    if not lists:
        monkeypatch.setattr(sampling, "_FIRST_LOOK", 0)
        monkeypatch.setattr(sampling, "_LISTING", 0)
    m = lopsided()
    sample, x = m.sample(1000, seed=0), m["x"]
    assert sorted(rows_of(sample)) == sorted(map(tuple, m.table().tolist()))
    assert (sample.uniform, sample.total) == (True, 90)
    shown = m.sample(99, seed=0, over=[x[0], x[5]])
    assert sorted(row[::5] for row in rows_of(shown)) == [(a, b) for a in (0, 1) for b in (0, 1, 2)]
    assert m.sample(0) == []
    m.require(x[3] == 2)
    assert (m.sample(3), m.sample(3).total) == ([], 0)


def test_running_out_of_time_keeps_what_was_drawn():
    with pytest.raises(OutOfTime) as stopped:
        queens(30).sample(10**6, seconds=0.5)
    assert len({str(each.to_dict()) for each in stopped.value.partial}) == len(
        stopped.value.partial
    )
    with pytest.raises(ValueError, match="size of a sample"):
        queens(4).sample(2.5)
