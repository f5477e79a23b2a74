"""Each pass of presolve against brute force, on linear models that give it something to do."""

import operator
from collections import Counter

import numpy as np
import pytest
from csp.cases import Case
from csp.harness import SEEDS, check, lower, vary

from prunus.csp import Model, all_different, any_of
from prunus.csp.engine.budget import Budget
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.memory import FlatArrays
from prunus.csp.engine.solver import Solver
from prunus.csp.transform.presolve import cliques, passes
from prunus.csp.transform.presolve.normalisation import settle


def comparison(terms, relation, bound):
    def holds(v):
        return relation(sum(c * v[x.index] for c, x in terms), bound)

    return relation(sum(c * x for c, x in terms), bound), holds


def at_most_one(random, booleans, numbers):
    chosen = random.sample(booleans, random.choice([2, 2, 2, 3]))
    terms = [(-1 if x.index == 1 or random.random() < 0.1 else 1, x) for x in chosen]
    yield comparison(terms, operator.le, 1 - sum(c < 0 for c, _ in terms))


def big_m(random, booleans, numbers):
    x, b = random.choice(numbers), random.choice(booleans)
    yield comparison([(1, x), (random.choice([-20, -3, 20]), b)], operator.le, random.randint(0, 2))


def equation(random, booleans, numbers):
    x, y = random.sample(random.choice([booleans, booleans + numbers]), 2)
    sign = random.choice([1, -1])
    total = random.choice(x.domain) + sign * random.choice(y.domain)
    yield comparison([(1, x), (sign, y)], operator.eq, total)


def parallel_rows(random, booleans, numbers):
    terms = [(random.choice([-3, -1, 1, 2]), x) for x in random.sample(booleans + numbers, 3)]
    for factor in (1, random.choice([1, 2])):
        random.shuffle(terms)
        scaled = [(factor * c, x) for c, x in terms]
        yield comparison(scaled, operator.le, factor * random.randint(0, 3))


def conditional(random, booleans, numbers):
    b, (condition, holds) = random.choice(booleans), next(parallel_rows(random, booleans, numbers))
    yield b.implies(condition), lambda v: not v[b.index] or holds(v)


def clause(random, booleans, numbers):
    relations = [operator.le, operator.ge, operator.ge, operator.eq, operator.ne]
    chosen = random.sample(booleans + numbers, random.choice([2, 3, 4]))
    atoms = [(x, random.choice(relations), random.choice(x.domain)) for x in chosen]
    yield (
        any_of(relation(x, value) for x, relation, value in atoms),
        lambda v: any(relation(v[x.index], value) for x, relation, value in atoms),
    )


def distinct(random, booleans, numbers):
    yield all_different(numbers), lambda v: len({v[x.index] for x in numbers}) == len(numbers)


RULES = [
    *[at_most_one] * 5,
    big_m,
    equation,
    equation,
    parallel_rows,
    conditional,
    clause,
    distinct,
]


def program(seed):
    case, oracles = Case(f"program {seed}"), {}
    booleans = [case.variable(range(2))[0] for _ in range(case.random.randint(4, 6))]
    numbers = [case.variable(case.domain(-1, 3))[0] for _ in range(2)]
    for _ in range(case.random.randint(3, 10)):
        for condition, holds in case.random.choice(RULES)(case.random, booleans, numbers):
            case.model.require(condition, name=(name := f"c{len(oracles)}"))
            oracles[name] = holds
    return case, oracles


@pytest.fixture
def always(monkeypatch):
    monkeypatch.setattr(passes, "FEWEST_TERMS", 0)


@pytest.mark.parametrize(
    "enabled", [[], *([name] for name in passes.PASSES), [*passes.PASSES]], ids=str
)
def test_against_brute_force(enabled, monkeypatch):
    changes = Counter()
    for seed in range(max(len(SEEDS), 35)):  # Fewer would leave some pass with nothing to do.
        print("seed", seed)
        vary(monkeypatch, seed)
        monkeypatch.setattr(passes, "FEWEST_TERMS", 0)
        monkeypatch.setattr(passes, "ENABLED", enabled)
        if seed % 7 == 6:
            monkeypatch.setattr(cliques, "_WORK", 2 * seed)
        case, oracles = program(seed)
        broken = {
            frozenset(name for name, holds in oracles.items() if not holds(values))
            for values in case.assignments()
        }
        if names := set(case.model.explain()):
            assert all(names & each for each in broken)
            assert all(any(names & each == {name} for each in broken) for name in names)
        check(case, lambda v, oracles=oracles: all(holds(v) for holds in oracles.values()), seed)
        changes.update(lower(case.model, with_cost=True).reductions)
    assert set(+changes) == set(enabled)


def rows_of(encoding):
    starts, sides, coefficients, bounds, *_ = (x.tolist() for x in encoding.flat.linear_rows())
    terms = list(zip(sides, coefficients, strict=True))
    return [(sorted(terms[starts[i] : starts[i + 1]]), bound) for i, bound in enumerate(bounds)]


def test_pairs_become_one_clique(always):
    m = Model()
    x = m.vars("x", 5, range(2)).tolist()
    m.require(x[i] + x[j] <= 1 if i % 2 else ~x[i] | ~x[j] for i in range(5) for j in range(i))
    encoding = lower(m)
    assert rows_of(encoding) == [([(side, 1) for side in range(2, 12, 2)], 1)]
    assert not encoding.flat.edges and not encoding.flat.clauses


def test_probing_sees_through_a_global(always):
    m = Model()
    b, c, x = m.var("b", range(2)), m.var("c", range(2)), m.vars("x", 3, range(5))
    m.require(all_different(x))
    m.require(b.implies(x[0] + x[1] <= 0))
    m.require([c.implies(x[2] >= 2), (~c).implies(x[2] >= 3)])
    flat = lower(m).flat
    assert (flat.high((2, 0)), flat.low((10, 0))) == (0, 2)


def test_a_big_m_shrinks(always):
    m = Model()
    x, b = m.var("x", range(8)), m.var("b", range(2))
    m.require(x <= 1000 * b)
    assert rows_of(lower(m)) == [([(2, 1), (5, 7)], 0)]


def test_dual_fixing_spares_hints_and_assumptions(always):
    m = Model()
    x, y, z = m.vars("x", 3, range(4))
    m.require(x + y + z >= 4)
    m.minimize(x)
    assert lower(m, with_cost=True).reductions["dual fixing"] == 3
    assert lower(m, with_cost=True, assuming=True).reductions["dual fixing"] == 0
    m.hint({x: 0, y: 2, z: 2})
    assert m.solve()[y] == 2


def test_rows_in_bulk():
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        matrix = random.integers(-2, 3, (5, 4)) * (random.random((5, 4)) < 0.6) * (1 + seed % 2)
        bounds, sizes = random.integers(-1, 6, 5), random.integers(1, 4, 4)
        flat, (rows, columns) = Flat(sizes), np.nonzero(matrix)
        if guarded := seed % 3 == 0:
            flat.guard = flat.new_boolean()
        flat.add_rows(rows.searchsorted(np.arange(6)), columns + 1, matrix[rows, columns], bounds)
        settle(flat, Budget(None))
        solver = Solver(FlatArrays(flat, Budget(None)), learning=False, implied=False)
        solver.engine.enumerating = True
        solver.start()
        solver.search(10**9)
        points = np.indices(sizes).reshape(4, -1)
        count = np.all(matrix @ points <= bounds[:, None], axis=0).sum()
        assert solver.engine.solutions == count + guarded * sizes.prod()
