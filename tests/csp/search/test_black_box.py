"""Python functions as objectives."""

import _thread
import itertools
import math
import threading
from fractions import Fraction

import numpy as np
import pytest

from prunus.csp import Model, PredicateError, all_different, circuit


@pytest.fixture
def m():
    model = Model()
    model.require(model.vars("x", 3, range(6)).sum() == 7)
    return model


@pytest.mark.parametrize("seed", range(8))
def test_a_small_space_is_tried_in_full(m, seed):
    x, table, seen = m["x"], np.random.default_rng(seed).normal(size=(6, 12)), []
    m.var("unread", range(10**9))
    m.prefer(x[2] > 2, weight=0.5, name="many")
    sign = (-1) ** seed

    def score(a, b):
        seen.append((a, b))
        return table[a, b]

    (m.minimize if sign > 0 else m.maximize)(score, x[0], x[1] + x[0])
    result = m.solve(assume=x[0] != 1)
    allowed = [p for p in itertools.product(range(6), repeat=3) if sum(p) == 7 and p[0] != 1]
    best = min(sign * table[a, a + b] + 0.5 * (c <= 2) for a, b, c in allowed)
    assert (result.status, result.objective, result.bound) == ("optimal", sign * best, sign * best)
    assert sorted(seen) == [(a, a + b) for a, b, _ in allowed]
    assert result.violated == ("many",) * (result[x[2]] <= 2)


@pytest.mark.parametrize("as_circuit", [False, True])
def test_a_tour_is_found_but_not_called_optimal(as_circuit, monkeypatch):
    monkeypatch.setattr("prunus.csp.search.black_box._PATIENCE", 0)
    monkeypatch.setattr("prunus.csp.search.black_box._WORTH_A_PROOF", 0)
    m, n = Model(), 12
    angles = np.random.default_rng(0).permutation(n) * math.tau / n
    places = [(math.cos(angle), math.sin(angle)) for angle in angles]
    tour, seen = m.vars("tour", n, range(n)), []
    m.require(circuit(tour) if as_circuit else all_different(tour))

    def length(stops):
        assert len(set(stops)) == n
        legs = enumerate(stops) if as_circuit else itertools.pairwise(stops + stops[:1])
        return sum(math.dist(places[a], places[b]) for a, b in legs)

    m.minimize(length, tour)
    result = m.solve(progress=seen.append)
    assert (result.status, result.bound, result.gap) == ("satisfied", None, None)
    assert result.objective == length(tuple(result[tour]))
    assert result.objective == pytest.approx(2 * n * math.sin(math.pi / n))
    values = [each.objective for each in seen if each]
    assert values == sorted(values, reverse=True) != []


def test_wide_domains():
    m = Model()
    x = m.vars("x", 2, range(-(10**9), 10**9))
    m.minimize(lambda v: math.hypot(v[0] - 123456789, v[1] + 42), x)
    result = m.solve()
    assert (result.status, result[x].tolist()) == ("satisfied", [123456789, -42])


def test_what_is_undefined_is_no_solution(m):
    x = m["x"]
    m.maximize(lambda a, b: Fraction(a, b) if a < 5 else math.nan, x[0], x[1])
    assert m.solve().objective == Fraction(4)
    m.minimize(lambda a: math.inf, x[0])
    result = m.solve()
    assert (result.objective, result.gap) == (math.inf, 0)
    m.minimize(lambda a: a, 2.5)
    assert (m.solve().status, m.solve().objective) == ("optimal", 2.5)
    m.minimize(lambda a: 1 / 0, x[0])
    assert m.solve().status == "unsatisfiable"
    assert m.solve(assume=x[0] > 9).core == ("x[0] > 9",)


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda a: [1][a], r"the objective.*IndexError.*x\[0\]="), (lambda a: None, "no number")],
)
def test_an_exception_names_the_values(m, function, message):
    m.minimize(function, m["x"][0])
    with pytest.raises(PredicateError, match=message):
        m.solve()


@pytest.mark.parametrize("interrupts", [False, True])
def test_a_function_that_hangs_does_not_lose_the_best(m, interrupts):
    calls, released = [], threading.Event()

    def score(values):
        calls.append(values[0])
        if len(calls) == 4:
            if interrupts:
                _thread.interrupt_main()
            released.wait(60)
        return values[0]

    m.maximize(score, m["x"])
    result = m.solve(seconds=None if interrupts else 1.5)
    released.set()
    assert (result.status, result.interrupted) == ("satisfied", interrupts)
    assert result.objective == max(calls[:3])
