"""The relaxation's rows, cuts and reasons against a list of all solutions."""

import os
import random

import numpy as np
import pytest
from csp.cases import KINDS, Case
from csp.harness import PROPAGATE, Walk, assignments, holds, lower

from prunus.csp import Model, array, circuit, linear
from prunus.csp.engine.cdcl import search
from prunus.csp.engine.cdcl.domains import at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, SOLVED
from prunus.csp.engine.relaxation.linearisation import BOUND, EQUALITY, HIDDEN
from prunus.csp.engine.relaxation.program import Program
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.engine.simplex.factors import NONE
from prunus.csp.transform import tabulation

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "35")))


@pytest.fixture(autouse=True)
def no_tables(monkeypatch):
    """Small constraints would all be tabulated."""
    monkeypatch.setattr(tabulation, "_CHEAP_CELLS", 0)


def integer_program(seed, scale=1):
    rng, m = random.Random(seed), Model()
    starts = [rng.choice([0, 0, -2, 3]) for _ in range(10)]
    x = [m.var(f"x{n}", range(low, low + rng.choice([2, 2, 2, 4]))) for n, low in enumerate(starts)]
    point = [rng.choice(each.domain) for each in x]
    for _ in range(rng.randint(1, 7)):
        weights = [rng.choice([0, 1, 1, -1]) * rng.randint(1, 19 * scale) for _ in x]
        total, reached = linear(weights, x), int(np.dot(weights, point))
        m.require(total == reached if rng.random() < 0.15 else total <= reached + 3 * scale)
    m.minimize(linear([rng.randint(-20 * scale, 20 * scale) for _ in x], x))
    return m


def with_objective(kind, seed):
    case = Case(f"{kind} {seed}")
    condition = KINDS[kind](case)[0]
    case.model.require(condition)
    numeric = [x for x in case.variables if not x.labelled]
    terms = [*numeric, *(x == x.domain[len(x.domain) // 2] for x in numeric)]
    case.model.minimize(sum(case.random.randint(-3, 3) * term for term in terms))
    return case.model


class RelaxedWalk(Walk):
    def do(self, command, a=0, b=0):
        consistent = super().do(command, a, b)
        if command == PROPAGATE and consistent:
            self.solver._run(search.ENQUEUE, self.relaxation.record.number)
            return super().do(PROPAGATE)
        return consistent


def columns_of(program, solutions):
    variables, kinds, values = program.atoms.T
    taken = solutions[:, variables]
    return np.select([kinds == EQUALITY, kinds == BOUND], [taken == values, taken >= values], taken)


def check_rows(program, solutions, costs):
    columns, rows = columns_of(program, solutions), program.rows
    matrix = np.zeros((len(rows), len(program.atoms)), np.int64)
    matrix[rows.numbers, rows.columns] = rows.coefficients
    known = ~matrix[:, program.atoms[:, 1] == HIDDEN].any(axis=1)
    totals = columns @ matrix[known].T
    assert np.all((rows.lows[known] <= totals) & (totals <= rows.highs[known]))
    assert np.array_equal(columns @ program.costs + program.constant, costs)


def check_cuts(relaxation, program, solutions):
    r, count = relaxation.record, 0
    loaded = relaxation.columns["local"] != NONE
    columns, kinds = columns_of(program, solutions)[:, loaded], program.atoms[loaded, 1]
    for row in (r.rows[number] for number in range(r.row_count)):
        terms = [r.terms[place] for place in range(row.first, row.stop)]
        if all(kinds[term.column] != HIDDEN for term in terms):
            totals = sum(term.coefficient * columns[:, term.column] for term in terms)
            assert np.all((row.low <= totals) & (totals <= row.high))
            count += row.given == NONE
    return count


def check(model, seed):
    """Return how many cuts and conflicts the relaxation gave."""
    encoding = lower(model, with_cost=True, assuming=True)
    solutions = assignments(encoding, lambda: False)
    costs = np.array([encoding.cost_of(values) for values in solutions], np.int64)
    program = Program(encoding.flat, encoding.arrays.lows, encoding.cost, lambda: None)
    check_rows(program, solutions, costs)

    cuts = conflicts = 0
    for cut_rounds in (0, 10):
        goal = at_most(encoding.cost, int(np.quantile(costs, 0.05)) if len(costs) else 0)
        walk = RelaxedWalk(encoding, solutions[holds(goal, solutions)], seed)
        walk.relaxation = LinearRelaxation(walk.solver, program, encoding.cost, seed)
        walk.relaxation.branch(cut_rounds)
        walk.e.goal = goal
        walk.run(dives=8)
        if walk.relaxation.record.is_loaded:
            cuts += check_cuts(walk.relaxation, program, walk.solutions)

        solver, best = encoding.solver(learning=True), None
        relaxation = LinearRelaxation(solver, program, encoding.cost, seed)
        relaxation.branch(cut_rounds)
        while (status := solver.search(300)) != EXHAUSTED:
            if status == SOLVED:
                best = encoding.cost_of(solver.values())
                solver.engine.goal = at_most(encoding.cost, best - 1)
        assert best == min(costs, default=None)
        conflicts += relaxation.record.refutations + walk.relaxation.record.refutations
    return cuts, conflicts


@pytest.mark.parametrize("scale", [1, 10**5, 10**11, 10**14])
def test_integer_programs(scale):
    found = np.zeros(2, int)
    for seed in SEEDS:
        print("seed", seed)
        found += check(integer_program(seed, scale), seed)
    assert scale > 10**5 or found.min() > len(SEEDS) // 4


def test_tours():
    cuts = 0
    for seed in SEEDS[: len(SEEDS) // 3]:
        print("seed", seed)
        rng, m = random.Random(seed), Model()
        m.require(circuit(x := m.vars("x", 7, range(7))))
        prices = [[rng.randint(0, 9) + 9 * ((a + b) % 2) for b in range(7)] for a in range(7)]
        m.minimize(sum(array(row)[each] for row, each in zip(prices, x, strict=True)))
        cuts += check(m, seed)[0]
    assert cuts > len(SEEDS) // 3


@pytest.mark.filterwarnings("ignore:no variable can be")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_constraint(kind):
    for seed in SEEDS[: len(SEEDS) // 3]:
        print("seed", seed)
        check(with_objective(kind, seed), seed)
