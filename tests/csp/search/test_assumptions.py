"""Solving under assumptions and to within a gap, against brute force, call after call."""

import copy
import itertools
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, RELATIONS, Case

from prunus.csp import Model, ModelError, NoSolutionError, all_different, facade, linear, predicate
from prunus.csp.engine import flat
from prunus.csp.engine.budget import Budget
from prunus.csp.formats import read
from prunus.csp.problems import GraphColouring
from prunus.csp.search import assumptions, incremental
from prunus.csp.search.portfolio import scheduler

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "60")))
MIXABLE = [name for name in KINDS if name not in ("labels", *LARGE)]


class Dialogue:
    """A random model, and questions about it."""

    def __init__(self, seed):
        case = self.case = Case(seed)
        self.random, self.model = case.random, case.model
        self.general = [KINDS[self.random.choice(MIXABLE)](case) for _ in range(4)]
        case.variable(range(6))
        self.rows, self.factors = list(case.assignments()), None
        self.numeric = [x for x in case.variables if not x.labelled]
        self.sums = [[self.random.randint(-2, 2) for _ in self.numeric] for _ in range(2)]
        self.require(self.general.pop())

    def total(self, factors, row):
        return sum(c * row[x.index] for c, x in zip(factors, self.numeric, strict=True))

    def require(self, pair):
        self.model.require(pair[0])
        self.rows = list(filter(pair[1], self.rows))

    def set_objective(self):
        self.factors = [self.random.randint(-9, 9) for _ in self.numeric]
        self.model.minimize(linear(self.factors, self.numeric) + 7)

    def condition(self):
        style, relation = self.random.random(), self.random.choice(RELATIONS)
        x, value = self.random.choice(self.numeric), self.random.randint(-3, 4)
        if style < 0.4:
            return relation(x, value), lambda v: relation(v[x.index], value)
        if style < 0.5:
            return ~relation(1 - x, value), lambda v: not relation(1 - v[x.index], value)
        if style < 0.75:
            factors = self.random.choice(self.sums)
            condition = relation(linear(factors, self.numeric), value)
            return condition, lambda v: relation(self.total(factors, v), value)
        if style < 0.85:
            (a, f), (b, g) = self.condition(), self.condition()
            return a & b, lambda v: f(v) and g(v)
        return self.random.choice(self.general)

    def ask(self, **options):
        pairs = [self.condition() for _ in range(self.random.randint(0, 3))]
        rows = [row for row in self.rows if all(holds(row) for _, holds in pairs)]
        result = self.model.solve(assume=[condition for condition, _ in pairs], **options)
        if not rows:
            assert result.status == "unsatisfiable"
            blamed = [holds for condition, holds in pairs if repr(condition) in result.core]
            assert not any(all(holds(row) for holds in blamed) for row in self.rows)
            return result
        assert tuple(result[self.case.variables]) in rows
        assert result.core == ()
        if self.factors is not None:
            best = min(self.total(self.factors, row) for row in rows) + 7
            assert result.bound <= best <= result.objective
            assert result.gap <= options.get("gap", 0)
            assert (result.status == "optimal") == (result.gap == 0)
        return result


@pytest.mark.parametrize("patience", ["usual", "little"])
def test_a_sequence_of_calls(patience, monkeypatch):
    statuses = set()
    for seed in SEEDS:
        print("seed", seed)
        monkeypatch.undo()
        if patience == "little":  # So that the whole portfolio takes over at any point.
            monkeypatch.setattr(incremental, "_PATIENCE", 1 + seed % 5 * 100)
            monkeypatch.setattr(incremental, "flattening_ticks", lambda _: 0)
            monkeypatch.setattr(incremental, "_FEW_CONFLICTS", 0)
            monkeypatch.setattr(scheduler, "_TURN", 200)
        if seed % 5 == 0:
            monkeypatch.setattr(flat, "WIDEST_WITH_HOLES", 0)
            monkeypatch.setattr(assumptions, "_MOST_UNUSED", 1)
        dialogue = Dialogue(seed)
        for _ in range(16):
            match dialogue.random.randrange(14):
                case 0:
                    dialogue.require(dialogue.condition())
                case 1 | 2:
                    dialogue.set_objective()
                case 3:
                    x = dialogue.random.choice(dialogue.numeric)
                    dialogue.model.hint(x, dialogue.random.choice(x.domain))
            options = [{}, {}, {}, {"gap": 0.3}, {"method": "branching"}, {"threads": 2}]
            statuses.add(dialogue.ask(**dialogue.random.choice(options)).status)
    assert statuses == {"optimal", "satisfied", "unsatisfiable"}


@pytest.fixture
def encodings(monkeypatch):
    made, original = [], assumptions.Encoding

    def counted(*given, **options):
        made.append(original(*given, **options))
        return made[-1]

    monkeypatch.setattr(assumptions, "Encoding", counted)
    return made


def rising():
    m = Model()
    x = m.vars("x", 4, range(10))
    m.require(x[:-1] < x[1:])
    m.maximize(x[0] - x[3])
    return m, x


def test_the_model_is_encoded_once_for_each_new_kind_of_question(encodings):
    m, x = rising()
    either = (x[0] == 5) | (x[3] == 4)
    for value in range(1, 6):
        assert m.solve(assume=[x[0] == value, x[3] > value + 3]).objective == -4
    assert len(encodings) == 1
    for value in range(1, 6):
        m.solve(assume=x[1] != value)
        m.solve(assume=[x.sum() <= 9 * value, x[0] + 2 * x[1] > value, either])
    assert len(encodings) == 3


def test_what_was_learned_is_kept():
    m = Model()
    x = m.vars("x", (6, 6), range(2))
    m.require(row.any() for row in x)
    m.require(~(a & b) for column in x.T for a, b in itertools.combinations(column, 2))
    first, second = (m.solve(assume=x[:, 0] == 0) for _ in range(2))
    assert first.status == second.status == "unsatisfiable"
    assert second.conflicts == 0 < first.conflicts


def test_the_core_leaves_out_what_plays_no_part():
    m, x = rising()
    result = m.solve(assume=[x[3] >= 8, x[2] <= 5, x[1] >= 5])
    assert result.core == ("x[2] <= 5", "x[1] >= 5")
    with pytest.raises(NoSolutionError, match=r"x\[2\] <= 5 and x\[1\] >= 5"):
        result[x]
    assert m.explain(assume=[x[3] >= 8, x[2] <= 5, x[1] >= 5]) == ["x[1] < x[2]", *result.core]
    assert m.explain() == []


def test_values_that_are_no_numbers():
    m = Model()
    a, b = m.vars("colour", 2, ["red", "green", "blue"])
    m.require(a != b)
    assert m.solve(assume=[a == "red", b != "green"])[b] == "blue"
    assert m.solve(assume=[a != "green", a != "red", b == "blue"]).status == "unsatisfiable"
    assert m.solve(assume=a == b).core == ("colour[0] == colour[1]",)
    with pytest.warns(UserWarning, match="misspelt"):
        assert not m.solve(assume=a == "rde")


def test_every_change_of_the_model_is_noticed():
    m, x = rising()
    assert m.solve(assume=[]).objective == -3
    m.minimize(x[0] - x[3])
    assert m.solve(assume=[]).objective == -9
    m.prefer(x[3] < 9, weight=5)
    assert m.solve(assume=[]).objective == -8
    y = m.var("y", range(3))
    assert m.solve(assume=y == 2)[y] == 2
    m.require(x[0] > y)
    assert m.solve(assume=y == 2).objective == -5


def test_a_hint_comes_back():
    m = Model()
    m.require(all_different(x := m.vars("x", 5, range(9))))
    for values in [3, 1, 8, 0, 5], [3, 7, 2, 6, 1]:
        m.hint(x, values)
        assert m.solve(assume=x[0] == 3)[x].tolist() == values


@pytest.mark.parametrize("copied", [Model.copy, copy.deepcopy, pickle.dumps])
def test_a_copy_has_its_own_solver(copied, encodings):
    m, x = rising()
    assert m.solve(assume=x[0] == 2).objective == -3
    twin = pickle.loads(made) if isinstance(made := copied(m), bytes) else made
    assert twin.solve(assume=twin["x"][0] == 7).status == "unsatisfiable"
    assert m.solve(assume=x[0] == 6).objective == -3
    assert len(encodings) == 2


@pytest.mark.parametrize("place", ["require", "prefer", "assume"])
def test_a_predicate_whose_data_changes(place):
    m, least = Model(), [0]
    x = m.var("x", range(9))
    rule = predicate(lambda a: a >= least[0], x)
    m.minimize(x)
    if place != "assume":
        m.require(rule) if place == "require" else m.prefer(rule, weight=99)
    for least[0] in 5, 2, 7:
        assert m.solve(assume=[rule] * (place == "assume"))[x] == least[0]


def test_calls_from_several_threads():
    m, x = rising()

    def span(number):
        return m.solve(assume=[x[0] <= number % 3, x[3] >= 6 + number % 4]).objective

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(span, range(200))) == [n % 3 - 6 - n % 4 for n in range(200)]


def test_a_call_that_is_cut_short_does_not_spoil_the_next():
    m = Model()
    marks = m.vars("marks", 14, range(400))
    m.require(marks[:-1] < marks[1:])
    m.require(all_different(b - a for a, b in itertools.combinations(marks, 2)))
    m.minimize(marks[-1])
    for seconds in 0, 0.01, 0.2:
        assert m.solve(assume=marks[0] == 0, seconds=seconds).status in ("unknown", "satisfied")
    assert m.solve(assume=marks[-1] == 399).objective == 399


def test_a_question_that_only_the_portfolio_can_answer():
    m = Model()
    works, other = m.vars("works", (12, 13), range(2)), m.var("other", range(2))
    m.require(works.sum(axis=0) >= 6)
    result = m.solve(assume=[other == 1, works.sum(axis=1) <= 6])
    assert result.status == "unsatisfiable"
    assert len(result.core) == 12


def test_symmetry_breaking_gives_way_to_assumptions():
    problem = GraphColouring(3, [(1, 2), (2, 3), (1, 3)], 3)
    vertices = problem.variables[:3]
    assert problem.solve(assume=[])
    for colours in itertools.permutations(vertices[0].domain):
        assert problem.solve(assume=[x == c for x, c in zip(vertices, colours, strict=True)])


def test_a_limit_that_the_problem_guessed_proves_nothing_under_assumptions():
    problem = GraphColouring(3, [(1, 2), (2, 3)])
    apart = all_different(problem.variables[:3])
    with pytest.warns(UserWarning, match="nothing is proven"):
        result = problem.solve(assume=apart)
    assert (result.status, result.core) == ("unknown", ())
    with pytest.raises(ModelError, match="may not be real"):
        problem.explain(assume=apart)


def test_nor_does_a_bound_that_was_made_up(tmp_path):
    (path := tmp_path / "free.fzn").write_text("var int: x :: output_var; solve satisfy;")
    problem = read(path)
    result = problem.solve(assume=problem.variables[0] > 2**59)
    assert (result.status, result.core) == ("unknown", ())


def test_bad_assumptions():
    m, x = rising()
    for assume in {x[0]: 1}, x[0] + 5, [lambda: True], "x":
        with pytest.raises(TypeError, match="condition"):
            m.solve(assume=assume)
    with pytest.raises(ModelError, match="another model"):
        m.solve(assume=rising()[1][0] == 1)


def test_a_gap_is_of_the_whole_objective():
    early = 0
    for seed in SEEDS:
        print("seed", seed)
        rng, m, terms, best = random.Random(seed), Model(), [], 0
        for part in range(rng.randint(1, 3)):
            x = m.vars(f"x{part}", 8, range(2))
            weights, profits = ([rng.randint(1, 30) for _ in x] for _ in range(2))
            m.require(linear(weights, x) <= 50)
            terms.append(linear(profits, x))
            best += max(
                sum(itertools.compress(profits, taken))
                for taken in itertools.product((0, 1), repeat=8)
                if sum(itertools.compress(weights, taken)) <= 50
            )
        shift, gap = rng.choice([0, -best, -300, 1000]), rng.choice([0, 0.05, Fraction(1, 3), 1])
        m.maximize(sum(terms) + shift)
        result = m.solve(gap=gap)
        assert result.objective <= best + shift <= result.bound
        assert result.bound - result.objective <= gap * max(1, abs(result.objective))
        assert (result.status == "optimal") == (result.bound == result.objective)
        early += result.status == "satisfied"
    assert early


@pytest.mark.parametrize("gap", [-0.1, 5, float("nan"), "1%", True])
def test_a_bad_gap(gap):
    with pytest.raises(ValueError, match="gap must be a number from 0 to 1"):
        rising()[0].solve(gap=gap)


def test_a_later_call_does_not_run_on_the_clock_of_an_earlier_one(monkeypatch):
    m = Model()
    a, b = (m.var(name, [f"n{i:04}" for i in range(300)]) for name in "ab")
    m.require(a < b)
    budgets = []
    monkeypatch.setattr(facade, "Budget", lambda s: budgets.append(Budget(s)) or budgets[-1])
    assert m.solve(assume=[a == "n0005"])
    budgets[0].halt()
    assert m.solve(assume=[a == "n0007"]).status == "satisfied"


@pytest.mark.parametrize("seed", range(3))
def test_branch_and_cut_is_kept_too(seed):
    rng, m = np.random.default_rng(seed), Model()
    x, weights = m.vars("x", 30, range(3)), rng.integers(10, 100, (2, 30))
    m.require(weights @ x <= weights.sum(axis=1))
    m.maximize(rng.integers(10, 100, 30) @ x)
    for _ in range(8):
        some = x[rng.permutation(30)[: rng.integers(1, 25)]]
        assume = [*(some >= rng.integers(1, 3)), x[:9].sum() <= rng.integers(5, 12)]
        (fresh := m.copy()).require(assume)
        result, wanted = m.solve(assume=assume), fresh.solve()
        assert (result.status, result.objective) == (wanted.status, wanted.objective)
        if not result:
            assert not m.copy().solve(assume=[a for a in assume if str(a) in result.core])
    assert m._kept[0].is_relaxed
