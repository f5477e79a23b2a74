"""Which members of a list or an array `explain` blames."""

import json
import os
import pickle

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, Case

from prunus.csp import Interrupted, Model
from prunus.csp.engine.budget import Stopped
from prunus.csp.model import affine
from prunus.csp.model.logic import And
from prunus.csp.search import mus

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "60")))
MIXABLE = [name for name in KINDS if name not in ("labels", *LARGE)]


def is_minimal_conflict(names, broken):
    return all(names & each for each in broken) and all(
        any(names & each == {name} for each in broken) for name in names
    )


@pytest.mark.parametrize("turns", [mus._TURNS, 0])
def test_both_the_names_and_the_members_are_minimal_conflicts(turns, monkeypatch):
    monkeypatch.setattr(mus, "_TURNS", turns)  # With none, the portfolio gets every question.
    narrowed = 0
    for seed in SEEDS:
        print("seed", seed)
        case, oracles, homes = Case(seed), {}, {}
        for name in "abc":
            members = []
            while len(members) < 3:
                condition, holds = KINDS[case.random.choice(MIXABLE)](case)
                simple = getattr(condition, "owner", None) and type(condition) is not And
                if simple and repr(condition) not in oracles:
                    oracles[repr(condition)], homes[repr(condition)] = holds, name
                    members.append(condition)
            case.model.require(members, name=name)
        broken = {
            frozenset(text for text, holds in oracles.items() if not holds(values))
            for values in case.assignments()
        }
        names = case.model.explain()
        assert (not names) == (frozenset() in broken)
        if names:
            assert is_minimal_conflict(set(names), [{homes[x] for x in each} for each in broken])
            assert is_minimal_conflict({x for name in names for x in name.members}, broken)
            assert all(homes[x] == name for name in names for x in name.members)
            narrowed += 1
    assert narrowed > len(SEEDS) // 4


def test_rows_that_are_opened_in_slices(monkeypatch):
    monkeypatch.setattr(affine, "FEWEST_TERMS", 1)
    monkeypatch.setattr(mus, "_SLICES", 2)
    grid, conflicts = np.indices([3] * 5).reshape(5, -1), 0
    for seed in SEEDS:
        print("seed", seed)
        rng, m, oracles = np.random.default_rng(seed), Model(), {}
        x = m.vars("x", 5, range(3))
        for name in "ab":
            (i, j), limits = rng.integers(5, size=(2, 9)), rng.integers(-4, 4, 9)
            rows, holds = (
                2 * x[i] - 3 * x[j] <= limits,
                2 * grid[i] - 3 * grid[j] <= limits[:, None],
            )
            m.require(rows[:4] if name == "a" else rows, name=name)
            oracles |= dict(zip(map(repr, rows), holds, strict=True))
        if blamed := [oracles[text] for name in m.explain() for text in name.members]:
            conflicts += 1
            broken = ~np.array(blamed)
            assert broken.any(axis=0).all()
            assert (broken & (broken.sum(axis=0) == 1)).any(axis=1).all()
    assert conflicts > len(SEEDS) // 4


def capped(name):
    m = Model()
    x = m.vars("x", 2000, range(10))
    m.require(x <= 3, name=name)
    m.require(x[:-1] + x[1:] >= 1)
    m.require(x[7] + x[1500] >= 7, name="demand")
    return m


def test_an_array_with_no_name_gives_its_members():
    assert capped(None).explain() == ["x[7] <= 3", "x[1500] <= 3", "demand"]


def test_an_array_with_a_name_still_gives_that():
    names = capped("cap").explain()
    assert names == json.loads(json.dumps(names)) == ["cap", "demand"]
    assert [name.members for name in names] == [("x[7] <= 3", "x[1500] <= 3"), ()]
    assert repr(pickle.loads(pickle.dumps(names))) == "['cap' (x[7] <= 3, x[1500] <= 3), 'demand']"


def test_members_that_take_too_long_leave_the_wholes(monkeypatch):
    monkeypatch.setattr(mus, "_TICKS_FOR_MEMBERS", 0)
    monkeypatch.setattr(mus, "_TIMES_THE_WHOLES", 0)
    assert [(name, name.members) for name in capped("cap").explain()] == [
        ("cap", ()),
        ("demand", ()),
    ]


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_stop_among_the_members(interrupted, monkeypatch):
    def stop(wholes, extractor, opens_named):
        extractor.budget.interrupted = interrupted
        raise Stopped

    monkeypatch.setattr(mus, "_by_members", stop)
    if interrupted:
        with pytest.raises(Interrupted) as stopped:
            capped("cap").explain()
    assert (stopped.value.partial if interrupted else capped("cap").explain()) == ["cap", "demand"]


@pytest.mark.parametrize("size", [3, 300])
def test_what_is_blamed_can_be_removed_and_the_other_members_stay(size):
    m = Model()
    x, y = m.vars("x", size, range(5)), m.vars("y", size, range(5))
    m.require([x + y >= 7, [x[0] // y[0] == 1]])
    m.require(x[1] < 2)
    m.minimize((x + y).sum())
    assert m.explain() == ["x[1] + y[1] >= 7", "x[1] < 2"]
    with pytest.raises(ValueError, match="no constraint named"):
        m.remove(m.explain()[0], "x[1] < 1")
    with pytest.raises(ValueError, match="was given no name"):
        m.replace(m.explain()[0], x[1] > 0)
    m.remove(m.explain()[0])
    assert m.solve().objective == 7 * (size - 1)


def test_what_defines_an_interval_cannot_be_removed():
    m = Model()
    m.interval("t", start=range(3), duration=5, end=range(3))
    with pytest.raises(ValueError, match="defines an interval"):
        m.remove(*m.explain())
