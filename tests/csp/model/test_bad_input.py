"""Each mistake gets a message that names its cause, and leaves the model as it was."""

import numpy as np
import pytest

from prunus import csp
from prunus.csp import Model, ModelError

STRANGE = [
    *["z > 0", "x < z", "q + z > 0", "q + w > 0", "q[z] > 0", "w[x] > 0", "x.isin([z])"],
    *["[x > 0, z > 0]", "all_different(w)", "all_different(x, z)", "count(q, z) > 0"],
    *["count(w, x) > 0", "cardinality(q, {1: z})", "no_overlap(q, w)", "lex(q, [x, x, x, z])"],
    *["cumulative(q, 1, 1, z)", "where(x > 0, z, 1) > 0", "predicate(max, x, z)", "z - z == 0"],
]
MISTAKES = {
    **{f"m.require({rule})": (ModelError, "another model") for rule in STRANGE},
    "m.prefer(z > 0)": (ModelError, "z belongs to another model"),
    "m.minimize(z)": (ModelError, "objective.*z belongs to another model"),
    "m.solve()[z]": (ModelError, "z belongs to another model"),
    "m.solve()[w]": (ModelError, "w belongs to another model"),
    "m.var('v', [])": (ModelError, "domain of v is empty"),
    "m.vars('v', 2, range(3, 3))": (ModelError, "domain of v is empty"),
    "m.var('v', 5)": (TypeError, "domain of v must be a range"),
    "m.var('v', [[1], [2]])": (TypeError, "values of v must be hashable"),
    "m.var('v', [x, y])": (TypeError, "values of v.*not x"),
    "m.var('v', [np.float32('nan')])": (ModelError, "v holds NaN"),
    "m.var('v', range(2**61))": (ModelError, r"domain of v.*2\*\*60"),
    "m.var('v', np.array([2**63], np.uint64))": (ModelError, r"domain of v.*2\*\*60"),
    "m.var('q', [1])": (ModelError, "already a variable named 'q'"),
    "m.var(range(3), 'v')": (TypeError, "name must be a string"),
    "m.vars('v', -1, [1])": (ModelError, "shape of v"),
    "m.vars('v', (10**5, 10**5), [1])": (ModelError, "v takes the model past"),
    "m.require(x > 0, name='taken')": (ModelError, "already a constraint named 'taken'"),
    "m.require(x > 0, y > 0)": (TypeError, "name="),
    "m.require(x > 0 and y > 0)": (TypeError, r"\(a\) & \(b\)"),
    "m.require(0 < x < 2)": (TypeError, r"\(a < b\) & \(b < c\)"),
    "m.require(x in [1, 2])": (TypeError, "isin"),
    "m.require(max(x, y) > 1)": (TypeError, "maximum"),
    "m.require(x == 1 | y == 2)": (TypeError, "bracket"),
    "m.require(x + y, name='new')": (TypeError, r"'new'.*condition, not x \+ y"),
    "m.require(None)": (TypeError, "condition, not None$"),
    "m.require([lambda a: a])": (TypeError, r"predicate\(function"),
    "m.require({'a': x > 0})": (TypeError, "values"),
    "m.require(lambda a: a, x, y)": (TypeError, "cannot take 2 arguments"),
    "m.require(lambda a, *, b: a, x)": (TypeError, "cannot take 1 argument"),
    "m.require(lambda a, b: a, 'x', 'y')": (TypeError, r"model\['x'\]"),
    "m.require(len, {'a': x})": (TypeError, "values"),
    "m.require(len, {x, y})": (TypeError, "no order"),
    "x * np.nan": (TypeError, "finite number.*nan"),
    "q + np.ones(3) * np.inf": (TypeError, "finite number.*inf"),
    "q[x * 0.5]": (TypeError, r"0.5 \* x` is not an integer"),
    "no_overlap(q, 1.5)": (TypeError, "1.5` is not an integer"),
    "all_different(x / 2, y)": (TypeError, "not an integer"),
    "m.require(lambda a: a, x / 2)": (TypeError, "not an integer"),
    "x * (1 / 3) >= 1": (ModelError, r"0.3333333333333333 has so many.*Fraction"),
    "x * (0.1 + 0.2) + y * 0.7 <= 1": (ModelError, "0.30000000000000004 has so many"),
    "x * 1e-12 + y * 10**9 <= 1": (ModelError, r"scaled by.*2\*\*60"),
    "x / 0": (ZeroDivisionError, "x` is divided by zero"),
    "2 / x": (TypeError, "//"),
    "2**x": (TypeError, "exponent must be a constant"),
    "c + 1": (TypeError, "c has values that are not numbers"),
    "x < 'a'": (TypeError, "cannot be ordered against 'a'"),
    "x == {1, 2}": (TypeError, "isin"),
    "x == iter([1])": (TypeError, "one plain value"),
    "x.isin(3)": (TypeError, "collection"),
    "count(q, [1, 2])": (TypeError, "one value"),
    "[1, 2, 3][x]": (TypeError, r"array\(values\)\[x\]"),
    "q[q > 0]": (TypeError, "mask"),
    "q[x, y]": (IndexError, "too many indices"),
    "q[:0][x]": (ModelError, "empty array"),
    "q + [1, 2]": (ModelError, r"\(3,\) and \(2,\)"),
    "q + range(10**12)": (ModelError, "too long"),
    "array([[1], [2, 3]])": (ModelError, "same length"),
    "table(q, [(1, 2)])": (ModelError, "needs 3 values"),
    "no_overlap(q, [1, 2])": (ModelError, "3 starts, 2 durations"),
    "no_overlap(q, x - 1)": (ModelError, "x - 1 can be"),
    "regular(q, {(0, 1): 0}, 0, 0)": (TypeError, "collection of accepting states"),
    "m.minimize(q)": (TypeError, "its sum"),
    "m.minimize(lambda: 1)": (TypeError, "followed by its variables"),
    "m.minimize(x, max)": (TypeError, "one of several objectives"),
    "m.minimize(z / 2)": (ModelError, "objective.*z belongs to another model"),
    "m.remove('taken', 'token')": (ModelError, "no constraint named 'token'; did you mean 'taken'"),
    "m.interval('t', start=z, duration=2)": (ModelError, "z belongs to another model"),
    "m.interval('t', start=range(3), end=z)": (ModelError, "z belongs to another model"),
    "m.interval('t', start=x, duration={1: z})": (ModelError, "z belongs to another model"),
    "m.interval('t', start=x / 2, duration=1)": (TypeError, "not an integer"),
    "m.interval('t', start=c, duration=1)": (TypeError, "not numbers"),
    "m.interval('t', start=x, duration=1), m.var('t', [1])": (ModelError, "an interval named 't'"),
    "m.replace('taken', z > 0)": (ModelError, "another model"),
    "m.replace('taken', x > 0, weight=2)": (ModelError, "hard constraint"),
    "m.replace('x < y', x > 0)": (ModelError, "no constraint named"),
    "m.prefer(q > 0, weight=[1, 2])": (ModelError, r"\(2,\) do not fit.*\(3,\)"),
    "m.prefer([x > 0], weight=[1, 2])": (ModelError, "2 weights for 1 conditions"),
    "m.prefer(x > 0, weight=[1, 2])": (ModelError, "one weight"),
    "m.prefer(q > 0, weight=q)": (ModelError, "weight must be a number"),
    "m.prefer(x > 0, weight=-0.5)": (ModelError, "weight"),
    "m.prefer(x > 0, weight=2**61)": (ModelError, r"weight.*2\*\*60"),
    "m.require(x * 2**60 > y, name='new')": (ModelError, r"'new'.*\* x.*2\*\*60"),
    "m.require(abs((x * 2**40) ** 2) > 1)": (ModelError, r"2\*\*60"),
    "m.require((q * 2**58).sum() > 1)": (ModelError, r"2\*\*60"),
    "m.require(array([0, 2**60 + 1])[x] == c)": (ModelError, r"2\*\*60"),
    "m.minimize(x * 10**30 - x * 10**30)": (ModelError, r"objective.*2\*\*60"),
    "m.minimize(0 * (1 // (x * 2**62)))": (ModelError, r"objective.*2\*\*60"),
    "m.solve()[x * 2**62]": (ModelError, r"2\*\*60"),
}


@pytest.mark.parametrize("source", MISTAKES)
def test_a_mistake_is_named_and_does_no_harm(source):
    m, other = Model(), Model()
    names = {"x": m.var("x", range(3)), "y": m.var("y", range(3)), "c": m.var("c", "ab")}
    names |= {"q": m.vars("q", 3, range(3)), "m": m, "np": np}
    names |= {"z": other.var("z", range(3)), "w": other.vars("w", 3, range(3))}
    m.require(names["x"] < names["y"], name="taken")
    error, message = MISTAKES[source]
    with pytest.raises(error, match=message):
        eval(source, {name: getattr(csp, name) for name in csp.__all__} | names)
    m.require(m.var("v", range(2)), name="new")
    assert m.count() == 3 * 2 * 27
    assert m.solve().status == "satisfied"


def test_weights_that_add_up_past_the_limit():
    model = Model()
    for x in model.vars("x", 2, range(2)):
        model.prefer(x, weight=2**60)
    with pytest.raises(ModelError, match=r"weights.*2\*\*60"):
        model.solve()


def test_nesting_past_the_limit():
    model = Model()
    nested = model.var("x", range(3))
    for _ in range(5000):
        nested = abs(nested)
    with pytest.raises(ModelError, match="nests more than 100"):
        model.require(nested > 0)
