"""Column generation, part by part, against lists of all the lines and all the solutions."""

import itertools
import os
import random
from collections import Counter

import numpy as np
import pytest
from csp.search.test_subsolvers import mixture, run, staffing
from csp.shift_rosters import roster_text

from prunus.csp import Model, count, linear, maximum
from prunus.csp.engine.budget import Budget
from prunus.csp.formats import shifts
from prunus.csp.formats.source import Source
from prunus.csp.search.decomposition import diagrams, partition
from prunus.csp.search.decomposition.diagrams import UnfitError
from prunus.csp.search.decomposition.dive import Dives
from prunus.csp.search.decomposition.layout import Decomposition
from prunus.csp.search.decomposition.partition import Partition
from prunus.csp.search.decomposition.pricing import DEAREST, MOST_ROOM, least_cost
from prunus.csp.search.portfolio import scheduler
from prunus.csp.search.portfolio.column_generation import ColumnGeneration
from prunus.csp.search.portfolio.subsolver import Component
from prunus.native.kernel import native

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "35")))


@pytest.fixture
def any_program_fits(monkeypatch):
    """And rows of a few stages count as long, so that small blocks have resources and quotas."""
    for name in "_LEAST_OWN", "_FEWEST_STAGES", "_LEAST_WIDTH":
        monkeypatch.setattr(partition, name, 0)
    monkeypatch.setattr(diagrams, "NEAR", 3)
    # A person of `sequences` has ten columns, and column 0 is a constant.
    monkeypatch.setattr(partition, "communities", lambda rows, width: (np.arange(width) + 9) // 10)


def component_of(model):
    return Component(model._problem(True), Budget(None), lambda: None)


def decomposed(model):
    parts = Partition(component_of(model).program, lambda: None)
    blocks = [parts.block(number) for number in range(parts.size)]
    return Decomposition(parts.soft, blocks, 0), blocks


def sequences(seed, people=2):
    """Any short and long rows for each person, and soft and hard ones across them."""
    rng, m = random.Random(seed), Model()
    x = m.vars("x", (people, 5, 2), range(2))
    for own in x:
        m.require(own.sum(axis=1) <= 1)
        for first, length in (0, 2), (1, 3), (3, 2), (0, 5), (0, 5), (0, 5):
            cells = own[first : first + length].reshape(-1)
            total = linear([rng.choice([0, 1, 1, 2, 4, -1, -3]) for _ in cells], cells)
            middle = (total.low + total.high) // 2
            m.require(total <= middle + rng.randint(0, 2))
            m.require(total >= middle - rng.choice([3, 99]))
    cost = linear([rng.randint(-5, 5) for _ in x.reshape(-1)], x)
    for day in range(5):
        lacking = 1 - x[:, day, day % 2].sum()
        cost += rng.choice([9 * maximum(0, lacking), 3 * abs(lacking), 0])
    m.require(x[:, 2, 1].sum() <= 1)
    m.minimize(cost)
    return m


def lines_of(decomposition, block):
    """The values of its columns that meet all its rows, and those that meet the diagram's."""
    soft, (diagram, columns, own) = decomposition.soft, block
    values = np.zeros((2 ** len(columns), len(soft.program.costs)), np.int64)
    values[:, columns] = list(itertools.product((0, 1), repeat=len(columns)))
    values += soft.program.lows
    rows, matrix = soft.rows, np.zeros((len(soft.rows), values.shape[1]), np.int64)
    matrix[rows.numbers, rows.columns] = rows.coefficients
    totals = values @ matrix[own].T
    meets = (rows.lows[own] <= totals) & (totals <= rows.highs[own])
    return values[meets.all(axis=1)], values[meets[:, diagram.holds].all(axis=1)]


def test_pricing_finds_the_cheapest_line(any_program_fits):
    seen = Counter()
    for seed in SEEDS:
        print("seed", seed)
        try:
            d, blocks = decomposed(sequences(seed))
        except UnfitError:
            continue
        p, rng = d.master.pricing, np.random.default_rng(seed)
        for number, block in enumerate(blocks):
            if not len(block.rows) or len(block.columns) > 14:
                continue
            costs = np.zeros(len(d.soft.program.costs), np.int64)
            costs[block.columns] = rng.integers(-9, 10, len(block.columns))
            strict, relaxed = ((x - d._bases) @ costs for x in lines_of(d, block))
            found = []
            for p.most_room, p.is_strict in (MOST_ROOM, False), (0, False), (0, True):
                d._prices[:] = (costs * d._flips)[d._flipped]
                cost = native(least_cost).call(p.address, number)
                found.append(min(cost, DEAREST))
            assert found[0] == strict.min(initial=DEAREST)
            assert found[1] == relaxed.min(initial=DEAREST)
            assert found[2] in (*strict, DEAREST)
            seen[found[0] > found[1]] += 1
    assert seen[True] and seen[False]


def test_the_bound_holds_at_any_duals(any_program_fits):
    tight = 0
    for seed in SEEDS:
        print("seed", seed)
        model = sequences(seed, people=3)
        try:
            d, _ = decomposed(model)
        except UnfitError:
            continue
        if not (best := model.solve(method="branching")):
            continue
        d.rows["dual"] = np.random.default_rng(seed).normal(0, 3, len(d.rows))
        assert d.bound(lambda: None) <= best.objective
        for _ in Dives(d, seed).relax():
            pass
        assert d.bound(lambda: None) <= best.objective
        tight += d.bound(lambda: None) == best.objective
    assert tight > len(SEEDS) // 4


@pytest.mark.filterwarnings("ignore:no variable can be")
def test_any_blocks_of_any_model_give_true_bounds_and_solutions(any_program_fits, monkeypatch):
    monkeypatch.setattr(partition, "communities", lambda rows, width: np.arange(width) // 5)
    solved = 0
    for make, seed in itertools.product((mixture, staffing), SEEDS[: len(SEEDS) // 2]):
        print(make.__name__, seed)
        component, _ = run(make(seed), [ColumnGeneration], turns=8, ticks=400_000)
        solved += component.incumbent is not None
    assert solved


def from_file(seed):
    return shifts.read(Source("ward", roster_text(seed, 6, 14, 2).encode()))


def by_value(seed):
    """A variable for each person and day, declared day by day, with cover that is hard."""
    rng, m = random.Random(seed), Model()
    x = m.vars("x", (14, 7), ["off", "early", "late"])
    for own in x.T:
        works = own != "off"
        m.require(works[day : day + 5].sum() <= 4 for day in range(10))
        m.require(works[day] - works[day - 1] <= works[day + 1] for day in range(1, 13))
        m.require((a != "late") | (b != "early") for a, b in itertools.pairwise(own))
        m.require([works.sum() >= 7, works.sum() <= 9, count(own, "late") <= 5])
    m.require(count(day, shift) >= 2 for day in x for shift in ("early", "late"))
    m.minimize(
        sum(rng.randint(0, 3) * (cell == s) for cell in x.reshape(-1) for s in ("early", "late"))
    )
    return m


@pytest.mark.parametrize("make", [from_file, by_value])
def test_alone_it_comes_near_the_optimum_of_a_roster(make):
    solved = 0
    for seed in range(3):
        print("seed", seed)
        component = component_of(make(seed))
        subsolver = ColumnGeneration(component, seed, 0)
        while subsolver.weight and subsolver._dives < 3 and not component.settled:
            subsolver.advance(400_000)
        if subsolver._dives:  # Or else someone's contract cannot be kept.
            found = component.incumbent
            assert component.candidate_at(found.positions).cost == found.cost
            assert component.bound <= found.cost <= 1.1 * component.bound + 2
            solved += 1
    assert solved > 1


def test_its_bound_proves_that_there_are_too_few_people():
    model = by_value(0)
    model.require(count(day, "early") >= 3 for day in model["x"])
    component = component_of(model)
    subsolver = ColumnGeneration(component, 0, 0)
    while subsolver.weight and not subsolver._dives and not component.settled:
        subsolver.advance(400_000)
    assert component.infeasible


def test_the_blocks_of_a_roster_are_its_people():
    model = from_file(0)
    d, blocks = decomposed(model)
    on = np.array([variable.index for variable in model["on"].reshape(-1)]).reshape(6, -1)
    variables = [set(d.soft.program.atoms[block.columns, 0] - 1) for block in blocks]
    owners = [[p for p in range(6) if own & set(on[p])] for own in variables]
    assert sorted(filter(None, owners)) == [[person] for person in range(6)]


def test_a_program_with_no_sequences_is_left_to_the_others():
    m, rng = Model(), np.random.default_rng(0)
    x = m.vars("x", (40, 4), range(2))
    m.require([x.sum(axis=1) == 1, (x * rng.integers(5, 25, x.shape)).sum(axis=0) <= 130])
    m.minimize((x * rng.integers(10, 50, x.shape)).sum())
    subsolver = ColumnGeneration(component_of(m), 0, 0)
    scheduler.advance(subsolver), scheduler.advance(subsolver)
    assert subsolver.weight == 0
