"""Every kind of constraint against brute force, in every way that the engine can treat it."""

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, Case
from csp.harness import SEEDS, check, vary
from csp.routing_cases import ROUTING_KINDS

from prunus.csp import Model, all_of, textbook
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.logic import Condition
from prunus.csp.model.survey import survey


@pytest.mark.filterwarnings("ignore:no variable can be")
@pytest.mark.parametrize("kind", KINDS)
def test_alone_negated_and_reified(kind, monkeypatch):
    for seed in SEEDS:
        print("seed", seed)
        vary(monkeypatch, seed)
        case = Case(f"{kind} {seed}")
        condition, holds = KINDS[kind](case)
        if seed % 7 == 3:
            case.model.require(~condition)
            check(case, lambda v, holds=holds: not holds(v), seed)
        elif seed % 7 == 5:
            switch, is_on = case.variable(range(2))
            case.model.require(condition == switch)
            check(case, lambda v, holds=holds, is_on=is_on: bool(holds(v)) == is_on(v), seed)
        else:
            case.model.require(condition)
            check(case, holds, seed)


def mixture(seed, count):
    case, oracles = Case(seed), {}
    for number in range(count):
        kind = case.random.choice([name for name in KINDS if name not in ("labels", *LARGE)])
        condition, oracles[f"c{number}"] = KINDS[kind](case)
        case.model.require(condition, name=f"c{number}")
    return case, oracles


def test_mixtures(monkeypatch):
    for seed in SEEDS:
        print("seed", seed)
        vary(monkeypatch, seed)
        case, oracles = mixture(seed, 3)
        check(case, lambda v, oracles=oracles: all(holds(v) for holds in oracles.values()), seed)


def test_explanations_are_minimal_conflicts(monkeypatch):
    conflicts = 0
    for seed in SEEDS:
        print("seed", seed)
        vary(monkeypatch, seed)
        case, oracles = mixture(seed, 6)
        broken = {
            frozenset(name for name, holds in oracles.items() if not holds(values))
            for values in case.assignments()
        }
        names = set(case.model.explain())
        assert (not names) == (frozenset() in broken)
        if names:
            conflicts += 1
            assert all(names & each for each in broken)
            assert all(any(names & each == {name} for each in broken) for name in names)
    assert conflicts > len(SEEDS) // 4


class Rising(Global):
    """No solver has anything for it but its decomposition."""

    title = "rising"

    def holds(self, *codes):
        return np.all(np.diff(codes[0], axis=0) > 0, axis=0)

    def decompose(self):
        return all_of(self.arrays[0][:-1] < self.arrays[0][1:])


@pytest.mark.parametrize("method", ["auto", "branching", "backtracking", "min-conflicts"])
def test_a_global_with_no_propagator(method):
    m = Model()
    m.require(Rising(x := m.vars("x", 4, range(4))))
    assert m.solve(method=method, seconds=30)[x].tolist() == [0, 1, 2, 3]
    assert m.count() == 1


def test_a_definition_is_enough_for_text_negation_and_the_textbook():
    m = Model()
    rising = Rising(x := m.vars("x", 3, range(3)))
    opposite = m.copy()
    opposite.require(~rising)
    assert opposite.count() == 26
    m.require(rising)
    assert textbook.ac3(m).domains == {"x[0]": (0,), "x[1]": (1,), "x[2]": (2,)}
    m.require(x[0] > 0)
    assert m.explain() == ["rising(x)", "x[0] > 0"]


def test_a_global_without_a_decomposition_is_refused():
    with pytest.raises(TypeError, match="Vague must define `decompose`"):

        class Vague(Global):
            title, holds = "vague", Rising.holds


@pytest.mark.parametrize("method", ["branching", "min-conflicts"])
def test_a_kind_of_condition_that_no_solver_knows_is_an_error(method):
    class Strange(Condition):
        pass

    m = Model()
    m.require(Strange((m.var("x", range(3)),)))
    with pytest.raises(NotImplementedError, match="a Strange"):
        m.solve(method=method, seconds=30)


def test_every_global_has_a_case():
    conditions = (
        make(Case(seed))[0] for make in (KINDS | ROUTING_KINDS).values() for seed in range(3)
    )
    tested = {type(node) for x in conditions for node in survey(all_of(x)).nodes}
    bundled = {kind for kind in Global.__subclasses__() if kind.__module__.startswith("prunus")}
    assert bundled <= tested
