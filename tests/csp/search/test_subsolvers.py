"""Each subsolver by itself, and what they share, against a list of all solutions."""

import itertools
import math
import os
import random
from collections import Counter

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, Case
from csp.harness import assignments, holds, lower

from prunus.csp import Model, all_different, array, circuit, linear
from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.solver import BY_LITERAL
from prunus.csp.search.portfolio import complete, feasibility_jump, lns
from prunus.csp.search.portfolio.branch_and_cut import BranchAndCut
from prunus.csp.search.portfolio.complete import CDCL, fixing
from prunus.csp.search.portfolio.cores import CoreGuided
from prunus.csp.search.portfolio.feasibility_jump import FeasibilityJump, JumpSearch
from prunus.csp.search.portfolio.jumps import jump
from prunus.csp.search.portfolio.lns import LNS
from prunus.csp.search.portfolio.subsolver import Component
from prunus.native.kernel import native

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "35")))


def mixture(seed):
    """Any kinds of constraint, some of them soft."""
    case = Case(seed)
    kinds = [name for name in KINDS if name not in ("labels", *LARGE)]
    for number in range(3):
        condition = KINDS[case.random.choice(kinds)](case)[0]
        if number:
            case.model.prefer(condition, weight=case.random.randint(1, 9))
        else:
            case.model.require(condition)
    numeric = [x for x in case.variables if not x.labelled]
    case.model.minimize(sum(case.random.randint(-3, 3) * x for x in numeric))
    return case.model


def staffing(seed):
    """Linear rows, with slacks that cost, and a total that an equation defines."""
    rng, m = random.Random(seed), Model()
    x, level = m.vars("x", (3, 4), range(2)), m.var("level", range(-1, 6))
    cost = linear([rng.randint(-4, 6) for _ in range(12)], x) + rng.randint(-2, 2) * level
    for person in x:
        m.require(linear([rng.randint(1, 5) for _ in person], person) <= level + 2)
    for number, day in enumerate(x.T):
        short, spare = (m.var(f"{name}{number}", range(rng.randint(1, 3))) for name in "ab")
        m.require(day.sum() + short - spare == rng.randint(1, 2))
        cost += rng.randint(0, 9) * short + rng.randint(-1, 3) * spare
    total = m.var("total", range(rng.choice([-99, 0]), 200))
    m.require(total == cost)
    m.minimize(total)
    return m


def placement(seed):
    """It takes hundreds of conflicts, and has literals for values."""
    rng, m = random.Random(seed), Model()
    x = m.vars("x", 7, range(7))
    m.require(all_different(x))
    pairs = rng.sample(list(itertools.combinations(x, 2)), 9)
    prices = [array([rng.randint(0, 9) for _ in x])[each] for each in x]
    m.minimize(sum(rng.randint(1, 5) * abs(a - b) for a, b in pairs) + sum(prices))
    return m


def tour(seed):
    """Two far towns, within which the cheapest arcs make subtours."""
    rng, m = random.Random(seed), Model()
    places = [(rng.random() + 3 * (n % 2), rng.random()) for n in range(8)]
    m.require(circuit(x := m.vars("x", 8, range(8))))
    far = [array([round(30 * math.dist(a, b)) for b in places]) for a in places]
    m.minimize(sum(row[following] for row, following in zip(far, x, strict=True)))
    return m


def solutions_and_costs(model):
    encoding = lower(model, with_cost=True, enumerating=True)
    rows = assignments(encoding, lambda: False)
    return rows, [encoding.cost_of(values) for values in rows]


def run(model, kinds, turns=math.inf, ticks=3000):
    """Give them turns. Every solution must be one, and no bound may pass the optimum."""
    best = min(solutions_and_costs(model)[1], default=None)
    component = Component(model._problem(True), Budget(None), lambda: None)
    subsolvers = itertools.cycle([kind(component, seed, 0) for seed, kind in enumerate(kinds)])
    while not component.settled and (turns := turns - 1) >= 0:
        subsolver = next(subsolvers)
        if subsolver.weight and (
            not isinstance(subsolver, CDCL) or LNS not in kinds or not component.incumbent
        ):
            subsolver.advance(ticks)
        assert best is None or component.bound <= best
        if (found := component.incumbent) is not None:
            assert component.candidate_at(found.positions).cost == found.cost
    return component, best


def cases():
    yield from ((mixture, seed) for seed in SEEDS)
    yield from ((staffing, seed) for seed in SEEDS)
    yield from ((make, seed) for make in (placement, tour) for seed in SEEDS[: len(SEEDS) // 8])


@pytest.mark.filterwarnings("ignore:no variable can be")
@pytest.mark.parametrize(
    "kinds",
    [[CDCL], [CoreGuided], [BranchAndCut], [CDCL, CoreGuided, BranchAndCut, CDCL]],
    ids=lambda kinds: "+".join(kind.__name__ for kind in kinds),
)
def test_complete_subsolvers_prove_the_optimum(kinds, monkeypatch):
    monkeypatch.setattr(complete, "_FIRST_SWITCH", 5000)
    for make, seed in cases():
        print(make.__name__, seed)
        component, best = run(make(seed), kinds, turns=10**5)
        if best is None:
            assert component.infeasible or len(component.program.rows) == 0
        elif component.settled or kinds != [BranchAndCut] or len(component.program.rows):
            assert component.incumbent.cost == component.bound == best


@pytest.mark.filterwarnings("ignore:no variable can be")
def test_neighbourhoods_lead_to_the_optimum(monkeypatch):
    monkeypatch.setattr(lns, "_ROUNDS_TO_KICK", 5)
    reached = Counter()
    for make, seed in cases():
        print(make.__name__, seed)
        component, best = run(make(seed), [CDCL, LNS], turns=300)
        reached[best is None or component.incumbent.cost == best] += 1
    assert reached[True] > 20 * reached[False]


def test_jumps_find_the_optimum_of_linear_models(monkeypatch):
    monkeypatch.setattr(feasibility_jump, "STEP", 20_000)
    reached = Counter()
    for seed in SEEDS:
        print("seed", seed)
        component, best = run(staffing(seed), [FeasibilityJump], turns=20)
        assert component.is_linear
        reached[best == (component.incumbent and component.incumbent.cost)] += 1
    assert reached[True] > 10 * reached[False]


def test_jumps_keep_their_cost_and_scores_right():
    solved = 0
    for seed in SEEDS:
        print("seed", seed)
        component = Component(staffing(seed)._problem(True), Budget(None), lambda: None)
        search = JumpSearch(component.program, seed)
        if native(jump).call(search.record.address, 5000):
            solver = component.encoding.solver(learning=True)
            solver.assume(fixing(*search.solution()))
            assert solver.search(10**6) == SOLVED
            assert (
                component.encoding.cost_of(solver.values()) == search.record.best + search.constant
            )
            solved += 1
        rows, columns = search._all_rows, search._all_columns
        for column, following in itertools.pairwise(columns):
            links = [search.record.links[at] for at in range(column["first"], following["first"])]
            own = rows[[link.other for link in links]]
            totals = own["total"] + np.outer([0, column["jump"]], [x.coefficient for x in links])
            before, after = np.abs(totals - totals.clip(own["low"], own["high"])) @ own["weight"]
            assert column["violation"] == pytest.approx(
                after - before, abs=1e-6 * search.record.increment
            )
    assert solved > len(SEEDS) // 2


@pytest.mark.filterwarnings("ignore:no variable can be")
def test_a_scope_has_just_its_own_solutions_and_leaves_nothing_behind():
    for make, seed in cases():
        print(make.__name__, seed)
        rng, encoding = random.Random(seed), lower(make(seed), with_cost=True, enumerating=True)
        rows, solver = assignments(encoding, lambda: False), encoding.solver(learning=True)
        costs = np.array([encoding.cost_of(values) for values in rows])
        if solver.propagate(10**9) == EXHAUSTED or not len(rows):
            continue
        root = solver.lows.tolist()
        for _ in range(6):
            kept = np.flatnonzero([rng.random() < 0.2 for _ in rows[0]])
            facts = fixing(kept, rng.choice(rows)[kept])
            inside = np.all([holds(fact, rows) for fact in [(0, 0), *facts]], axis=0)
            solver.open_scope(facts)
            solver.restart(BY_LITERAL)
            solver.engine.learned_limit, best = 3, None
            while (status := solver.search(5000)) != EXHAUSTED:
                if status != PAUSED:
                    best = encoding.cost_of(solver.values())
                    solver.engine.goal = at_most(encoding.cost, best - 1)
            assert best == costs[inside].min()
            solver.close_scope()
            assert solver.lows.tolist() == solver.floors.tolist() == root


def test_clauses_that_one_solver_learns_hold_and_help_another():
    encoding = lower(placement(0), with_cost=True, enumerating=True)
    rows = assignments(encoding, lambda: False)
    goal = at_most(encoding.cost, min(map(encoding.cost_of, rows)) - 1)
    teacher, alone, taught = (encoding.solver(learning=True, seed=seed) for seed in (0, 1, 1))
    teacher.exported()
    for solver in (teacher, alone, taught):
        solver.engine.goal = goal
        assert solver.search(10**9) == EXHAUSTED
        if solver is teacher:
            taught.receive([teacher.exported()])
    assert taught.engine.inbox_size == 0
    assert taught.engine.conflicts < alone.engine.conflicts


def test_subtour_cuts_close_the_gap_between_two_towns():
    component, best = run(tour(0), [BranchAndCut], turns=1, ticks=10**7)
    assert component.bound >= 0.95 * best


def test_a_complete_hint_is_an_answer_before_anything_is_flattened(monkeypatch):
    m = Model()
    m.require(all_different(x := m.vars("x", 30, range(30))))
    m.hint(x, range(29, -1, -1))
    monkeypatch.delattr(Component, "encoding")
    assert m.solve()[x].tolist() == list(range(29, -1, -1))


def test_bounds_that_chase_each_other_do_not_make_a_branch_long():
    m = Model()
    x, y, z = m.vars("x", 3, range(1 << 20))
    m.require(m.var("b", range(2)).implies((x + z < y + 1) & (y + 2 * z < x)))
    solver = lower(m).solver(learning=True)
    solver.assume([(8, 1)])
    longest = 0
    while solver.propagate(1000) == PAUSED:
        longest = max(longest, solver.engine.size)
    assert 1000 < longest < 10_000
