"""Floats, decimals and fractions in models, against the same arithmetic in Python's fractions."""

import itertools
import math
import operator
import pickle
import random
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from prunus.csp import Model, ModelError, circuit, element, linear, maximum, minimum, where
from prunus.csp.search import exhaustive

VALUES = range(-2, 3)
POINTS = list(itertools.product(VALUES, repeat=3))
RELATIONS = [getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")]


def exact(number):
    return Fraction(str(number))


def short(rng):
    cents = rng.randrange(-300, 300, rng.choice([1, 25]))
    return rng.choice([cents / 100, Decimal(cents) / 100, Fraction(cents, 75), cents // 100])


def long(rng):
    return rng.choice([math.sqrt(rng.randrange(9)), rng.randrange(-9, 9) * 0.1, 1 / 3, 2])


def formula(rng, x, number, depth=2):
    """An expression, and a function that gives its exact value at a point."""
    c, at = number(rng), rng.randrange(3)
    if not depth:
        return c * x[at], lambda p: exact(c) * p[at]
    (a, f), (b, g) = formula(rng, x, number, depth - 1), formula(rng, x, number, depth - 1)
    table = [number(rng) for _ in VALUES]
    choices = [
        lambda: (a + b - c, lambda p: f(p) + g(p) - exact(c)),
        lambda: (c - a + x[at], lambda p: exact(c) - f(p) + p[at]),
        lambda: (a * x[at] + b, lambda p: f(p) * p[at] + g(p)),
        lambda: (a / -3 + b, lambda p: f(p) / -3 + g(p)),
        lambda: (abs(a) - b, lambda p: abs(f(p)) - g(p)),
        lambda: (maximum(a, b, c), lambda p: max(f(p), g(p), exact(c))),
        lambda: (-minimum(a, b), lambda p: -min(f(p), g(p))),
        lambda: (where(x[at] > 0, a, c) + b, lambda p: (f(p) if p[at] > 0 else exact(c)) + g(p)),
        lambda: (element(table, x[at] + 2) + a, lambda p: exact(table[p[at] + 2]) + f(p)),
        lambda: (element([a, b], x[at] % 2), lambda p: (f, g)[p[at] % 2](p)),
        lambda: (linear(table[:3], x), lambda p: sum(map(operator.mul, map(exact, table), p))),
    ]
    if number is short:
        choices.append(
            lambda: (a // 0.75 + b % 0.4, lambda p: f(p) // exact(0.75) + g(p) % exact(0.4))
        )
        choices.append(lambda: (a**2, lambda p: f(p) ** 2))
    return rng.choice(choices)()


@pytest.fixture
def m():
    model = Model()
    model.vars("x", 3, VALUES)
    return model


@pytest.mark.parametrize("seed", range(60))
def test_comparisons_are_exact(m, seed):
    rng = random.Random(seed)
    (a, f), (b, g) = formula(rng, m["x"], short), formula(rng, m["x"], short, 1)
    if seed % 2:  # A limit that some point meets exactly.
        b = f(rng.choice(POINTS))
        g = lambda _: b  # noqa: E731
    relation = RELATIONS[seed // 2 % 6]
    m.require(relation(a, b))
    assert set(map(tuple, m.table().tolist())) == {p for p in POINTS if relation(f(p), g(p))}


@pytest.mark.parametrize("seed", range(80))
def test_objectives_and_their_bounds_are_exact(m, seed, monkeypatch):
    if seed % 4 < 2:
        monkeypatch.setattr(exhaustive, "is_tiny", lambda *_: False)
    rng, sign = random.Random(seed), 1 if seed % 3 else -1
    objective, value = formula(rng, m["x"], long if seed % 2 else short)
    m.require(m["x"].sum() != 2)
    (m.minimize if sign > 0 else m.maximize)(objective)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        result = m.solve()
    best = sign * min(sign * value(p) for p in POINTS if sum(p) != 2)
    found = value(result["x"].tolist())
    assert result.objective == result[objective]
    assert float(result.objective) == pytest.approx(float(found), rel=1e-15)
    if result.status == "optimal":
        assert (found, result.bound, said) == (best, result.objective, [])
    else:
        assert seed % 2
        assert "too many digits" in str(said[0].message)
        assert sign * result.bound <= sign * float(best)
        assert result.gap < 1e-5


@pytest.mark.parametrize(
    ("price", "total"),
    [(12.49, 24.98), (Decimal("12.50"), Decimal("25.00")), (Fraction(1, 3), Fraction(2, 3))],
)
def test_values_come_back_in_the_users_kind_of_number(m, price, total):
    m.maximize(cost := price * m["x"][0])
    seen = []
    result = m.solve(progress=seen.append)
    for value in (result.objective, result.bound, result[cost], seen[-1].objective):
        assert repr(value) == repr(total)
    assert (result.status, result.gap) == ("optimal", 0)
    assert pickle.loads(pickle.dumps(m)).solve().objective == total


def test_a_float_is_the_decimal_that_it_prints_as(m):
    x, y, z = m["x"]
    m.require(0.1 * x + 0.2 * y == 0.3)
    m.require(np.float32(1.1) * z == Decimal("2.2"))
    m.require(m["x"] @ np.array([0.1, 0.2, 0.7], np.float32) == 1.7)
    assert sorted(m.table().tolist()) == [[-1, 2, 2], [1, 1, 2]]


def test_so_it_is_in_a_look_up_and_in_a_domain():
    m = Model()
    z, p = m.var("z", range(2)), m.var("p", [0.1, 0.3])
    m.require(
        [element(np.float32([0.1, 0.3]), z) <= 0.1, p <= Decimal("0.1"), p == Fraction(1, 10)]
    )
    m.require(~(element([0.1, 0.3], z) < np.float32(0.1)))
    assert m.table().tolist() == [[0, 0.1]]


def test_a_rounded_float_serves_where_its_last_digits_cannot_matter(m):
    x, y, z = m["x"]
    m.require([1.5 * x <= 10 / 7, y >= x + math.sqrt(2), z * (1 / 3) >= 0.5, 0.5 * z < math.inf])
    assert sorted(m.table().tolist()) == [[a, b, 2] for a in range(-2, 1) for b in range(a + 2, 3)]
    with pytest.raises(ModelError, match="cannot be decided exactly"):
        m.require(0.1 * x >= 0.1 + 0.2)


def test_texts_are_in_the_users_units(m):
    x, y, z = m["x"]
    rules = {
        "12.49 * x[0] + 0.5 * x[1] >= 25.5": 12.49 * x + 0.5 * y >= 25.5,
        "maximum(1.5 * x[1], x[2]) - 1/3 * x[0] < 2": maximum(1.5 * y, z) - x / 3 < 2,
    }
    m.require(list(rules.values()))
    assert m.explain() == list(rules)
    assert repr(2 * element([0.5, 1.25], z)) == "2 * [0.5, 1.25][x[2]]"


def test_membership(m):
    x, y, _ = m["x"]
    m.require([(x / 2).isin(range(10**12)), (1.5 * y).isin({-1.5, 3})])
    assert {(a, b) for a, b, _ in m.table().tolist()} == {(0, -1), (0, 2), (2, -1), (2, 2)}


def test_a_variable_over_prices():
    m = Model()
    price, sold = m.var("price", [9.99, 12, 14.5]), m.var("sold", range(100))
    m.require(sold <= 100 - 5 * price)
    m.maximize(price * sold)
    result = m.solve()
    assert (result.objective, result[price], result[sold]) == (499.5, 9.99, 50)
    assert repr(price * sold) == "price * sold"


def test_what_is_undefined_stays_so(m):
    x, y, _ = m["x"]
    m.require((0.5 * element([1.5, 2.5], x) < 9) | (y == 2))
    assert m.count() == (2 * 4 + 5) * 5
    m.minimize(where(y != 0, 1.5 * (2 // y), 0.25) + 0 * element([0.5], x))
    result = m.solve()
    assert (result.objective, result[x], result[y]) == (-3.0, 0, -1)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, np.ndarray.tolist])
def test_large_arrays_of_prices_make_no_objects(wrap):
    rng, m = np.random.default_rng(0), Model()
    cents, x = rng.integers(1, 999, (30, 40)), m.vars("x", (30, 40), range(3))
    limits = cents.sum(axis=1) * 10 - 5
    spent = (wrap(cents / 100) * x + 0.5 * x).sum(axis=1) - x.sum(axis=1) * 0.5
    m.require(rule := spent <= limits / 1000)
    assert not m._variables._objects
    for solution in m.solutions(limit=3):
        paid = (cents * solution[x]).sum(axis=1)
        assert (10 * paid <= limits).all()
        assert solution[spent].tolist() == (paid / 100).tolist()
    assert repr(rule[0]).endswith(f"<= {limits[0] / 1000}")
    assert not m.solve(assume=x[0] == 1)
    assert m.solve(assume=[x[0, 1:] == 1, x[0, 0] == 0])


def test_a_tour_of_square_roots_is_proven():
    places = np.random.default_rng(1).integers(0, 100, (7, 2))
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    m = Model()
    after = m.vars("after", 7, range(7))
    m.require(circuit(after))
    m.minimize(sum(element(row, to) for row, to in zip(distances, after, strict=True)))
    tours = ([0, *order, 0] for order in itertools.permutations(range(1, 7)))
    best = min(sum(exact(distances[a, b]) for a, b in itertools.pairwise(tour)) for tour in tours)
    result = m.solve()
    assert (result.status, result.objective) == ("optimal", float(best))


def test_the_last_digit_decides(m):
    x, y, _ = m["x"]
    m.require(x + y == 0)
    m.minimize(10**6 * (0.1 + 0.2) * x + 10**6 * 0.3 * y + 1e9 * m["x"][2] ** 2)
    result = m.solve()
    assert (result.status, result[x]) == ("optimal", -2)


def test_the_gap_is_in_the_users_units():
    rng, m = np.random.default_rng(0), Model()
    take, weights = m.vars("take", 60, range(2)), rng.integers(1, 999, (5, 60))
    m.require(weights @ take <= weights.sum(axis=1) // 2)
    m.maximize(weights.sum(axis=0) / 100 @ take - 700.5)
    result = m.solve(gap=0.1)
    assert result.gap == (result.bound - result.objective) / result.objective <= 0.1


def test_weights(m):
    x = m["x"]
    m.require(x.sum() == 2)
    m.prefer(x == 2, weight=[0.25, 0.1, 0.2], name="two")
    m.prefer(x[0] < 2, Decimal("0.07"))
    result = m.solve()
    assert (result.objective, result[x].tolist()) == (0.17, [2, -2, 2])
    assert result.violated == ("two", "x[0] < 2")
