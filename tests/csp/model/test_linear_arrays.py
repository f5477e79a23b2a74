"""Linear arithmetic on whole arrays, against the same arithmetic cell by cell and in NumPy."""

import itertools
import operator
import pickle
import random

import numpy as np
import pytest

from prunus.csp import Model, ModelError, all_of, any_of, array
from prunus.csp.engine.budget import Budget
from prunus.csp.model import affine
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.expressions import Assignment
from prunus.csp.search.components import split
from prunus.csp.search.local import LocalSearch

NEVER = 10**9
DOMAINS = [range(2), range(2), range(3), range(-1, 2), range(1, 6, 2), [0, 1, 5], range(4, 5)]
RELATIONS = [operator.eq, operator.le, operator.le, operator.lt, operator.ge, operator.gt]


@pytest.fixture
def fewest(monkeypatch):
    """Sets how many terms an array must have to be worked on as a whole."""
    return lambda count: monkeypatch.setattr(affine, "FEWEST_TERMS", count)


def random_side(rng, x, y, z, wrap, depth=2):
    """Of the shape (2, 3). The operands are variables, or their values."""

    def numbers(*shape):
        return np.array([rng.randint(-2, 2) for _ in range(np.prod(shape))]).reshape(shape)

    def inner():
        return random_side(rng, x, y, z, wrap, depth - 1)

    if not depth:
        return rng.choice([x, x[::-1], x[:, [0, 0, 2]], x.T.reshape(2, 3), x + 1, x - y[:, None]])
    return rng.choice(
        [
            lambda: inner() + inner(),
            lambda: inner() - inner(),
            lambda: -inner(),
            lambda: inner() * numbers(3),
            lambda: numbers(2, 1).tolist() * inner(),
            lambda: rng.randint(-2, 3) * inner() + (numbers(2, 3) > 0),
            lambda: numbers(2, 3) - inner(),
            lambda: inner() + 2 * z - y[0],
            lambda: inner().sum(axis=0) + numbers(2, 1),
            lambda: inner().sum(axis=-1)[:, None] - inner(),
            lambda: inner().sum() + numbers(2, 3),
            lambda: inner() @ numbers(3, 3),
            lambda: numbers(2, 2) @ inner(),
            lambda: (inner() @ numbers(3)).reshape(2, 1) + x,
            lambda: inner() + wrap([z, 1, y[1] - z]),
            lambda: inner() * wrap(numbers(3).tolist()),
        ]
    )()


def random_rows(seed, x, y, z, wrap=array):
    rng = random.Random(seed)
    left = random_side(rng, x, y, z, wrap, rng.randint(0, 2))
    right = rng.choice([random_side(rng, x, y, z, wrap, 1), rng.randint(-1, 4), z, y[:, None]])
    rows = rng.choice(RELATIONS)(left, right)
    return rng.choice([rows, rows[0], rows[:, 1:].T, rows[1:, :1]])


def random_model(seed):
    rng, model = random.Random(-seed), Model()
    x = model.vars("x", (2, 3), rng.choice(DOMAINS[:3]))
    y, z = model.vars("y", 2, rng.choice(DOMAINS)), model.var("z", rng.choice(DOMAINS))
    return model, x, y, z


def verdicts(seed, point):
    point = np.array(point)
    return random_rows(seed, point[:6].reshape(2, 3), point[6:8], point[8], np.array)


@pytest.mark.parametrize("seed", range(150))
def test_rows_mean_what_numpy_means(seed, fewest):
    fewest(1)
    model, *variables = random_model(seed)
    rows = random_rows(seed, *variables)
    node, rng = all_of(rows), random.Random(seed)
    assert type(node) is LinearRows
    points = np.array([[rng.choice(x.domain) for x in model.variables] for _ in range(12)])
    wanted = [verdicts(seed, point) for point in points]
    for point, truths in zip(points, wanted, strict=True):
        value_of = Assignment(point)
        assert [bool(value_of(x)) for x in node.members()] == truths.ravel().tolist()
        assert value_of(node) == Assignment(dict(enumerate(point.tolist())))(node) == truths.all()
    assert Assignment(points.T)(node).tolist() == [truths.all() for truths in wanted]


@pytest.mark.parametrize("seed", range(120))
def test_a_model_has_the_answers_that_it_has_cell_by_cell(seed, fewest):
    def answers(count):
        fewest(count)
        model, x, y, z = random_model(seed)
        rows, more = (random_rows(seed + shift, x, y, z) for shift in (0, 1000))
        model.require([rows, ~all_of(rows), any_of(rows.all(), z > 0), [rows, z >= 0]][seed % 4])
        model.prefer(more, weight=3)
        model.minimize((x * [1, -2, 1]).sum() - z)
        result, graph = model.solve(), model.graph()
        problem = model._problem()
        local = LocalSearch(problem, "min-conflicts", seed, Budget(None)).run(2_000_000, None)
        if local:
            problem.verify(Assignment(problem.variables.codes(problem.indices, local[0])))
        return (
            sorted(model.table().tolist()),
            (model.count(), result.status, result.objective, bool(local), bool(model.explain())),
            [(each.variables, each.scopes) for each in graph.constraints],
            model.solve(method="backtracking").objective,
        )

    assert answers(1) == answers(NEVER)


@pytest.mark.parametrize("method", ["auto", "min-conflicts", "annealing"])
@pytest.mark.parametrize("relation", RELATIONS[:1] + RELATIONS[2:])
def test_a_large_array_is_solved_with_no_object_for_a_term(method, relation):
    model = Model()
    x = model.vars("x", (40, 30), range(-1, 6, 2))
    model.require(relation(x.sum(axis=1), 40))
    model.require(x[1:] - x[:-1] <= 4)
    values = model.solve(method=method)["x"]
    assert relation(values.sum(axis=1), 40).all()
    assert (np.diff(values, axis=0) <= 4).all()
    assert not model._variables._objects


@pytest.mark.parametrize("seed", range(40))
def test_comparisons_that_were_stated_singly_are_checked_as_rows(seed, fewest):
    fewest(NEVER)
    model, *variables = random_model(seed)
    for cell in random_rows(seed, *variables).flat:
        model.require(cell)
    fewest(1)
    problem, rng = model._problem(), random.Random(seed)
    for _ in range(20):
        point = np.array([rng.choice(x.domain) for x in model.variables])
        truths, broken = verdicts(seed, point).ravel(), problem.first_broken(Assignment(point))
        assert broken is (None if truths.all() else problem.constraints[truths.argmin()])
    found = LocalSearch(problem, "min-conflicts", seed, Budget(None)).run(2_000_000, None)
    assert bool(found) == bool(model.solve())
    assert not found or verdicts(seed, problem.variables.codes(problem.indices, found[0])).all()


def test_local_search_computes_the_variables_that_rows_define():
    model = Model()
    x, total = model.vars("x", (30, 30), range(3)), model.vars("total", 30, range(1000))
    model.require(total == (x * np.arange(30)).sum(axis=1))
    model.require(total[:, None] + 9 * x >= 600)
    result = model.solve(method="min-conflicts")
    assert (result[total][:, None] + 9 * result[x] >= 600).all()
    assert result[total].tolist() == (result[x] @ np.arange(30)).tolist()


def test_rows_are_written_as_their_cells_are(fewest):
    def texts(count):
        fewest(count)
        _, x, y, z = random_model(0)
        wide = x.ravel()[:, None] - 2 * x.ravel() + z
        rules = [y[::-1] + y * [0, 3] > 2, x.sum(1) == y, wide <= 3, wide[0, :1] <= y[0], x == True]  # noqa: E712
        return [(repr(rule), repr(all_of(rule))) for rule in rules]

    assert texts(1) == texts(NEVER)


def test_rows_fall_into_independent_parts():
    model = Model()
    x, y = model.vars("x", (3, 400), range(2)), model.vars("y", (2, 200), range(2))
    model.require(x[:, 1:] <= x[:, :-1])
    model.require([y[0] + y[1] + 0 * y <= 1, x - x <= 0])
    parts, free, _ = split(model._problem(), Budget(None))
    assert [len(part.indices) for part in parts] == [0] + [2] * 200 + [400] * 3
    assert not len(free)
    assert all(type(part.constraints[0].condition) is LinearRows for part in parts[-3:])
    assert model.count() == 401**3 * 3**200


def test_rows_whose_terms_cancel_may_still_fail():
    model = Model()
    x = model.vars("x", 600, range(2))
    model.require(x - x + np.arange(600) < 599)
    assert model.solve().status == "unsatisfiable"


def test_the_limit_holds_for_rows_as_for_cells():
    model = Model()
    x = model.vars("x", 600, range(2))
    for beyond in (x * 2**60 + x, x * 2**40 * 2**40, x * np.full(600, 2**63, np.uint64)):
        with pytest.raises(ModelError, match="beyond the limit"):
            model.require(beyond <= 1)
    with pytest.raises(ModelError, match="beyond the limit"):
        model.require((x * np.full((2, 1), 2**52)).sum(axis=1) >= 1)
    # The running total over all rows wraps around many times.
    model.require(rows := all_of(x[1:] * 2**59 + x[:-1] * 2**59 >= 2**60))
    assert type(rows) is LinearRows
    assert model.solve()[x].all()


def test_rows_refuse_what_cells_refuse():
    model, other = Model(), Model()
    x, stranger = model.vars("x", 600, range(2)), other.vars("x", 600, range(2))
    with pytest.raises(ModelError, match="another model"):
        x + stranger
    with pytest.raises(ModelError, match="another model"):
        other.require(x <= 1)
    with pytest.raises(ModelError, match="do not fit"):
        x + x[1:]
    with pytest.raises(TypeError, match="finite number"):
        x * np.full(600, np.inf)
    with pytest.raises(TypeError, match="not numbers"):
        model.vars("colour", 600, "rgb") + x


def test_rows_keep_the_numbers_that_they_were_given():
    model, limits = Model(), np.zeros(600, np.int64)
    x = model.vars("x", 600, range(2))
    rows = x > limits
    limits[:] = 5
    model.require(rows)
    assert model.solve()[x].all()


def test_rows_survive_pickling_and_copying():
    model = Model()
    x = model.vars("x", 300, range(2))
    model.require(x[1:] <= x[:-1])
    twin = model.copy()
    twin.require(x >= twin.var("y", range(2)))
    assert [pickle.loads(pickle.dumps(each)).count() for each in (model, twin)] == [301, 302]


def test_a_sum_of_one_truth_value_is_a_number():
    model = Model()
    flags = model.vars("flags", (600, 1), [False, True])
    model.require(flags >= 1)
    assert model.solve()[flags.sum(axis=1)].dtype == np.int64


def test_a_cell_is_one_node_in_every_slice():
    x = Model().vars("x", (30, 30), range(3))
    ones = x == 1
    assert all(a is b for a, b in zip(ones[:, 4], ones.T[4], strict=True))


@pytest.mark.parametrize("length", [2, 47, 48, 49, 200])
def test_sums_of_any_length_merge_their_terms(length):
    xs = Model().vars("x", length, range(-1, 3)).tolist()
    for again, factor in itertools.product((0, length - 1), (1, -1)):
        whole = sum(xs) + 4
        total = whole + factor * xs[again] - (whole - 1) * 2 + whole * 2
        wanted = [(x.index, 1 + factor * (x.index == again)) for x in xs]
        terms, coefficients, constant = total.merged()
        found = [(x.index, c) for x, c in zip(terms, coefficients, strict=True)]
        assert (found, constant) == ([pair for pair in wanted if pair[1]], 6)
        assert (whole.low, whole.high) == (4 - length, 4 + 2 * length)
