"""What a model means: undefined values, labels, large numbers, results, and large models."""

import enum
import functools
import itertools
import math
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from prunus import csp
from prunus.csp import Model, ModelError, array, where
from prunus.csp.model.errors import MAX_NESTING
from prunus.csp.model.expressions import Assignment

LIMIT = 2**60
RELATIONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
Colour = enum.Enum("Colour", "RED GREEN")
Access = enum.Flag("Access", "READ WRITE")
Size = enum.IntEnum("Size", "SMALL LARGE")


def check(rule, oracle, *domains):
    """The rule, its negation and its cost as a soft constraint, against plain Python."""
    everything = set(itertools.product(*domains))
    expected = {values for values in everything if oracle(*values)}
    for wanted in (expected, everything - expected):
        model = Model()
        xs = [model.var(f"x{place}", domain) for place, domain in enumerate(domains)]
        condition = csp.all_of(rule(*xs))
        model.require(condition if wanted is expected else ~condition)
        assert set(map(tuple, model.table().tolist())) == wanted
    model = Model()
    xs = [model.var(f"x{place}", domain) for place, domain in enumerate(domains)]
    model.prefer(rule(*xs), weight=3)
    result = model.solve()
    assert result.objective == (0 if tuple(result[xs]) in expected else 3) == 3 * (not expected)


TABLE = [[1, 0], [2, 3]]
UNDEFINED = {
    "or": (lambda x, y: (y == 0) | (x // y > 1), lambda x, y: y == 0 or x // y > 1),
    "unequal": (lambda x, y: x % y != 1, lambda x, y: y and x % y != 1),
    "cancelled": (lambda x, y: x // y * 0 + (x % y) ** 0 == 1, lambda x, y: y),
    "constant zero": (lambda x, y: (x // 0 == 0) | (y == 1), lambda x, y: y == 1),
    "counted": (lambda x, y: (x // y > 0) + (y // x > 0) == 0, lambda x, y: x * y <= 0),
    "as a condition": (lambda x, y: ~array([0, 1])[x], lambda x, y: x != 1),
    "where": (lambda x, y: where(x > 0, x // y, 1) >= -9, lambda x, y: x <= 0 or y),
    "isin": (lambda x, y: (x // y).isin(range(-4, 5, 2)), lambda x, y: y and x // y % 2 == 0),
    "maximum": (lambda x, y: csp.maximum(x // y, 9) == 9, lambda x, y: y),
    "two indices": (
        lambda x, y: array(TABLE)[x, y] >= 1,
        lambda x, y: x in (0, 1) and y in (0, 1) and TABLE[x][y],
    ),
    "index of index": (
        lambda x, y: array([5, 6])[array([1, 2, -1])[x]] > y,
        lambda x, y: x == 0,
    ),
    "global": (lambda x, y: csp.all_different(x // y, 1), lambda x, y: y and x // y != 1),
    "count": (lambda x, y: csp.count([1, x // y], 1) >= 1, lambda x, y: y),
    "circuit": (lambda x, y: csp.circuit([array([1, 0])[x], 0]), lambda x, y: x == 0),
    "predicate": (lambda x, y: csp.predicate(lambda a: a < 9, x // y), lambda x, y: y),
}


@pytest.mark.parametrize("case", UNDEFINED)
def test_the_undefined_makes_the_nearest_comparison_false(case):
    check(*UNDEFINED[case], range(-1, 3), range(-1, 3))


def test_a_solve_leaves_shared_expressions_as_they_were():
    model = Model()
    x = model.var("x", range(4))
    step = array([1, 0])[x]
    model.require(~csp.circuit([step, 0]))
    assert model.count() == 3
    model.require(step >= 0)
    assert model.table().tolist() == [[1]]


def test_an_objective_must_be_defined():
    model = Model()
    y = model.var("y", range(4))
    model.maximize(6 // y - 9 * y)
    result = model.solve()
    assert (result[y], result.objective, model.count()) == (1, -3, 4)
    with pytest.raises(ModelError, match="undefined"):
        result[y // (y - 1)]


@pytest.mark.parametrize(
    "bound", [10**30, -(2**63), 1.5, -0.5, 2.0, math.inf, Fraction(5, 2), Decimal("0.1")]
)
def test_comparisons_with_any_number_are_exact(bound):
    for relation in RELATIONS:
        model = Model()
        x = model.var("x", range(-3, 4))
        for value in x.domain:
            sample = Assignment({0: value})
            assert sample(relation(x, bound)) == relation(value, bound)
            assert sample(relation(array([bound]), x)[0]) == relation(bound, value)
        model.require(relation(x, bound))
        assert model.count() == sum(relation(value, bound) for value in x.domain)


EDGES = [-LIMIT, -1, LIMIT - 1, LIMIT]
LARGE = {
    "order": (operator.lt, operator.lt, EDGES, EDGES),
    "labels": (operator.eq, operator.eq, [*EDGES, "a", "b"], EDGES),
    "one label": (operator.ne, operator.ne, [-LIMIT, "a"], [LIMIT, "a"]),
    "all different": (csp.all_different, operator.ne, [-LIMIT, "a", None], [-LIMIT, LIMIT, "a"]),
    "a label's code": (
        lambda x, y: (x == LIMIT + 1) | csp.cardinality([x, y], {LIMIT + 1: 1}),
        lambda x, y: False,
        ["a", "b"],
        ["a", "b"],
    ),
    "long steps": (
        lambda x, y: x + y == 0,
        lambda x, y: x + y == 0,
        range(-LIMIT // 2, LIMIT // 2, LIMIT // 4),
        range(0, 1, 10**30),
    ),
    "cancelling": (lambda x, y: x + 10**30 - y - 10**30 > 0, operator.gt, range(3), range(3)),
    "narrow types": (
        lambda x, y: np.int8(100) * x * np.uint8(200) - np.uint64(3) > y * np.int16(20_000),
        operator.gt,
        range(3),
        range(3),
    ),
    "division": (
        lambda x, y: x // y > x % y,
        lambda x, y: y and x // y > x % y,
        EDGES,
        [-LIMIT, -1, 0, 3, LIMIT],
    ),
    "far tasks": (
        lambda x, y: csp.cumulative([x, y], 2, 2**40, 2**41 - 1),
        lambda x, y: abs(x - y) >= 2,
        [-LIMIT // 4, 0, LIMIT // 4],
        [-LIMIT // 4, 1, LIMIT // 4 - 1],
    ),
}


@pytest.mark.parametrize("case", LARGE)
def test_large_numbers_are_exact(case):
    check(*LARGE[case])


def test_the_widest_domain():
    model = Model()
    x = model.var("x", range(-LIMIT, LIMIT + 1))
    assert model.count() == 2 * LIMIT + 1
    model.require(x != LIMIT)
    model.maximize(x)
    assert model.solve().objective == LIMIT - 1


SPOTS = [(0, 0), (0, 1), (1, 0)]
LABELLED = {
    "equal numbers": (operator.eq, operator.eq, [1.0, 2.5, "1"], [True, False]),
    "order": (lambda x, y: (x < y) & (y <= "b"), lambda x, y: x < y <= "b", "abc", "abc"),
    "flags": (
        lambda x, y: csp.all_different(x, y, Access.READ),
        lambda x, y: False,
        Access,
        Access,
    ),
    "range": (lambda x, y: x.isin(range(10**12)), lambda x, y: x == 1, ["a", 1, -1], [None]),
    "tuple among variables": (
        lambda x, y: csp.all_different(x, y, (0, 0)),
        lambda x, y: len({x, y, (0, 0)}) == 3,
        SPOTS,
        SPOTS,
    ),
    "list of tuples": (
        lambda x, y: array([x, y]) == SPOTS[:2],
        lambda x, y: [x, y] == SPOTS[:2],
        SPOTS,
        SPOTS,
    ),
    "tuple looked up": (
        lambda x, y: csp.element(SPOTS, y) == x,
        lambda x, y: SPOTS[y] == x,
        SPOTS,
        range(3),
    ),
    "tuple chosen": (
        lambda x, y: where(y == 0, (0, 1), (1, 0)) == x,
        lambda x, y: x == ((1, 0) if y else (0, 1)),
        SPOTS,
        range(2),
    ),
    "tuple counted": (
        lambda x, y: csp.count(SPOTS[1:], x) == y,
        lambda x, y: SPOTS[1:].count(x) == y,
        SPOTS,
        range(2),
    ),
    "tuple as a row": (
        lambda x, y: array([x, y]) == ("a", "b"),
        lambda x, y: x + y == "ab",
        "ab",
        "ab",
    ),
    "no variables": (
        lambda x, y: [csp.count([], "a") == 0, csp.all_different("a", "b"), array([x, "a"]) == "a"],
        lambda x, y: x == "a",
        "ab",
        "ab",
    ),
    "known mask": (
        lambda x, y: where(np.array([True, False]), "a", "b") == [x, y],
        lambda x, y: x + y == "ab",
        "ba",
        "ab",
    ),
}


@pytest.mark.parametrize("case", LABELLED)
def test_values_that_are_not_integers(case):
    check(*LABELLED[case])


@pytest.mark.parametrize(
    "value", [3, True, 1.0, "a", None, (1, 2.0), frozenset("a"), Colour.RED, Size.LARGE]
)
def test_a_value_comes_back_as_it_was_given(value):
    model, seen = Model(), set()
    model.var("equal", [1, (1, 2)])
    x, q = model.var("x", [value]), model.vars("q", 2, [value])
    model.require(lambda a, bs: not seen.update(map(repr, (a, *bs))), x, q)
    result = model.solve()
    found = [result[x], result["x"], *result[q].tolist(), *model.table()[0, 1:]]
    assert {*map(repr, found), *seen} == {repr(value)}


def test_a_table_is_int64_where_all_values_are_integers():
    model = Model()
    model.var("x", np.array([5, 2], np.uint8))
    model.var("b", [False, True])
    model.vars("none", 0, "ab")
    assert model.table().dtype == np.int64
    model.var("c", "ab")
    assert (model.table().dtype, model.table().shape) == (object, (8, 3))


def test_reading_a_result():
    model = Model()
    x, q = model.var("x", [4]), model.vars("q", (1, 2), range(1, 3))
    model.require(q[0, 0] > q[0, 1])
    result = model.solve()
    assert result
    assert result[q + x].tolist() == [[6, 5]]
    assert result[[[x, 7], [x > 3]]] == [[4, 7], [True]]
    assert result[{"first": q[0, 0], x: x}] == {"first": 2, x: 4}
    assert result.solution.to_dict() == {"x": 4, "q": [[2, 1]]}
    pending = model.solutions()
    late = model.var("late", [1])
    assert list(next(pending)) == ["x", "q"]
    with pytest.raises(ModelError, match="late was declared after"):
        result[late]
    model.require(x < 0)
    assert not model.solve()
    with pytest.raises(csp.NoSolutionError, match="explain"):
        model.solve()[x]


def test_long_chains_need_no_recursion():
    model, size = Model(), 5000
    xs = list(model.vars("x", size, range(1, 3)))
    chains = [
        sum(xs) == size,
        sum(1 // (x - 2) for x in xs) == -size,
        functools.reduce(operator.and_, (x == 1 for x in xs)),
        functools.reduce(lambda rest, x: (x == 2) | rest, xs, False) == 0,
    ]
    model.require(chains)
    ones, twos = Assignment(np.full(size, 1)), Assignment(np.full(size, 2))
    assert all(ones(chain) and not twos(chain) and repr(chain) for chain in chains)


def test_a_shared_sum_is_opened_once():
    model = Model()
    q = model.vars("q", 20, range(2))
    total = q.sum()
    for _ in range(50):
        total = total + total
    model.require(total == 2**50)
    assert model.count() == 20


@pytest.mark.parametrize("method", ["auto", "backtracking", "min-conflicts"])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda e, x: abs(e - x),
        lambda e, x: where(e > 0, x, 0),
        lambda e, x: ((e == 1) | (x == 1)) & (x < 2),
    ],
)
def test_the_deepest_nesting_allowed_can_be_solved(wrap, method):
    model = Model()
    x = nested = model.var("x", range(10**6))
    for _ in range(MAX_NESTING):
        nested = wrap(nested, x)
        try:
            model.minimize(nested)
        except ModelError:
            break
        deepest = nested
    model.minimize(0)
    model.require(deepest.operands[0] <= x)
    assert model.solve(method=method).status == "optimal"


def test_arguments_by_position_as_the_manual_gives_them():
    m = Model()
    x = m.var("x", range(5))
    m.require(x > 0, "positive")
    m.prefer(x == 1, 2)
    m.prefer(x == 4, 3.0, "large")
    m.branch([x], "first_fail", "max")
    assert (m.solve().objective, m.table(2).tolist()) == (2, [[4], [3]])
    m.require(x == 0, "zero")
    assert m.explain() == ["positive", "zero"]


def test_floats_that_are_whole():
    m = Model()
    x = m.var("x", range(1, 5))
    m.minimize(1249.0 * x + np.float32(2) - x // 2.0 + csp.linear(np.ones(2), [x, x]))
    assert m.solve().objective == 1253
    assert type(m.solve().objective) is int
    with pytest.raises(ModelError, match="probably been rounded"):
        m.require(x * 2.0**53 == 2**53 + 1)
