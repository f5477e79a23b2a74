"""Arrays of variables do what NumPy would do with their values."""

import gc

import numpy as np
import pytest

from prunus import csp
from prunus.csp import Model, ModelError, Solution, array

MATRIX = np.arange(12).reshape(3, 4) * 7 % 5
CUBE = np.arange(36).reshape(3, 4, 3)


def outcomes(function, seed):
    """Of the function on variables, read from a solution; and on that solution's values."""
    model = Model()
    variables = model.vars("g", (3, 4), range(3)), model.vars("q", 3, range(3))
    variables += (model.var("x", range(3)),)
    solution = Solution(model._variables, np.random.default_rng(seed).integers(0, 3, 16))
    return solution[function(array, *variables)], function(np.array, *solution[variables])


@pytest.mark.parametrize(
    "source",
    [
        *["g[1]", "g[-1, 2]", "g[:, ::-2]", "g[..., None]", "g[[0, 2], [1, 3]]", "g[MATRIX > 2]"],
        *["g.T", "g.ravel()[5:]", "g.reshape(2, -1)", "g.diagonal(1)", "g[np.int8(1), 0]", "g[:0]"],
        *["g + MATRIX", "MATRIX - g", "q - range(3)", "q + range(9, 0, -3)", "[1, 2, 3] + q"],
        *["g + q[:, None]", "q[:, None] - q", "np.int64(2) * q", "np.array(2) + q", "x + MATRIX"],
        *[
            "q - np.array([200, 1, 0], np.uint8)",
            "q + np.array([True, False, True])",
            "q + (1, 2, 3)",
        ],
        *["q + range(2**58, 2**58 + 3 * 2**54, 2**54 + 1)", "q + range(0, 2**59 + 1, 2**58)"],
        *[
            "MATRIX // (g + 1)",
            "g % 2",
            "abs(1 - g)",
            "-g",
            "g**2",
            "MATRIX < g",
            "np.int64(1) == q",
        ],
        *["q[:-1] <= q[1:]", "(q > 0) & ~(q > x)", "(g == 1) ^ (MATRIX > 1)", "(q + 1)[::-1] - 2"],
        *["g.sum()", "g.sum(axis=0)", "g.sum(-1)", "g.sum((0, 1))", "sum(g)", "np.sum(g, axis=1)"],
        *["np.sum(q)", "g[:0].sum(0)", "q[:0].sum()", "g.max(0)", "np.min(g)", "(g > 0).all(1)"],
        *["np.any(g > 1)", "q @ g", "g @ [1, 2, 3, 4]", "MATRIX.T @ q", "q @ q", "g @ g.T"],
        *["np.dot([3, 1, 2], q)", "np.concatenate([q, g[0]])", "np.diff(q)", "q[:0] @ q[:0]"],
        *["q[x]", "q[q]", "g[x]", "g[x, 1]", "g[:, x]", "g[..., x]", "g[x, q[0]]", "g[x, 1:3]"],
        *["g[q]", "g[:, q]", "g[q, x]", "g[q[:, None], q]", "q[[x, 0]]", "q[q[:0]]", "g[x][x]"],
        *["g[range(3), q]", "g[np.arange(3), q]", "a(MATRIX)[q, -1]", "a(MATRIX)[g, x]"],
        *["a(CUBE)[q, :, q]", "a(CUBE)[:, q, x]", "a(CUBE)[0, :, q[:2]]", "a(CUBE)[:, q[:2]]"],
        *["a([[x, 1], [2, x]]).T", "a([q, q + 1])[1]", "a(x) + 1"],
    ],
)
def test_as_in_numpy(source):
    for seed in range(3):
        ours, expected = outcomes(eval(f"lambda a, g, q, x: {source}"), seed)
        assert np.shape(ours) == np.shape(expected)
        assert np.array_equal(ours, expected)


@pytest.mark.parametrize(
    "amounts",
    [
        2**63,
        np.uint64(2**64 - 1),
        np.array([2**63, 0], np.uint64),
        np.array([-(2**63), 0]),
        [2**63, -1],
        range(2**63 - 1, 2**63 + 1),
        range(0, 2**64, 2**63),
    ],
)
def test_shifts_never_wrap_around(amounts):
    model = Model()
    q = model.vars("q", 2, range(3))
    for shifted in (q + amounts, q - amounts):
        with pytest.raises(ModelError, match=r"q\[.\].*2\*\*60"):
            model.require(csp.all_different(shifted))


def test_shifted_variables_get_no_objects():
    model = Model()
    q = model.vars("q", 100_000, range(100_000))
    model.require(csp.all_different(q + range(100_000)))
    model.require(csp.all_different((q - np.arange(100_000))[::2]))
    assert not model._variables._objects


def test_an_error_in_a_large_array_leaves_the_collector_running():
    with pytest.raises(TypeError, match="finite number"):
        Model().vars("q", 20_000, range(2)) * np.nan
    assert gc.isenabled()


def test_a_large_table_has_a_node_for_each_distinct_value():
    x, y = Model().vars("x", 2, range(300))
    entry = array(np.arange(90_000).reshape(300, 300) % 7)[x, y]
    assert (len(entry.children()), entry.low, entry.high) == (1 + 7, 0, 6)


def test_any_collection_of_variables_will_do():
    model = Model()
    shifts = {day: model.var(day, range(3)) for day in ("Mon", "Tue", "Wed")}
    days = {variable: day for day, variable in shifts.items()}
    assert [days[model[day]] for day in shifts] == list(shifts)
    model.require(csp.all_different(shifts.values()))
    model.require(csp.all_different(set(days)))
    model.require(a < b for a, b in [(shifts["Mon"], shifts["Tue"])])
    model.require(csp.maximum(x for x in days) == csp.linear(iter([2]), [csp.minimum(*days) + 1]))
    assert model.count() == 3


def test_empty_arrays():
    model = Model()
    none = model.vars("none", (0, 2), range(3))
    model.require([none > 5, csp.all_different(none), none.sum() == 0, ~csp.any_of(none == 1)])
    model.require([csp.no_overlap(none, 1), csp.cumulative([], [], [], 0), csp.lex(none, [])])
    model.require([csp.circuit(none), csp.inverse([], []), csp.count(none, 1) == 0])
    assert model.count() == 1
    assert model.solve()[none].shape == (0, 2)
