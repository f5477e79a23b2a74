"""Half-reified constraints against brute force."""

import pytest
from csp.cases import KINDS, LARGE, Case
from csp.harness import SEEDS, check, lower, vary

from prunus.csp import Model, all_different, cumulative
from prunus.csp.model.constraints.base import Global

GUARDED = [
    name
    for name, make in KINDS.items()
    if name in ("linear", "linear_rows", "difference")
    or (name not in LARGE and isinstance(make(Case(0))[0], Global))
]

pytestmark = pytest.mark.filterwarnings("ignore:no variable can be")


def premise(case):
    """A Boolean, a bound, or a single value, perhaps of one of the constraint's own variables."""
    numeric = [x for x in case.variables if not x.labelled]
    style = case.random.randrange(4)
    if style == 0 or not numeric:
        return case.variable(range(2))
    x = case.random.choice(numeric)
    value = case.random.choice(x.domain)
    if style == 1:
        return x >= value, lambda v: v[x.index] >= value
    if style == 2:
        return x == value, lambda v: v[x.index] == value
    return x != value, lambda v: v[x.index] != value


def implied(case, condition, holds):
    switch, is_on = premise(case)
    case.model.require(switch.implies(condition))
    return lambda v: not is_on(v) or holds(v), lambda v: 0


def either(case, condition, holds):
    other, also = KINDS[case.random.choice(["all_different", "lex", "table"])](case)
    case.model.require(condition | other if case.random.random() < 0.5 else other | condition)
    return lambda v: holds(v) or also(v), lambda v: 0


def nested(case, condition, holds):
    (a, is_a), (b, is_b), (c, is_c) = (premise(case) for _ in range(3))
    shared = b.implies(condition) & (b | c)
    case.model.require(a | shared)
    case.model.require(c | shared)
    return (
        lambda v: (is_a(v) and is_c(v)) or (holds(v) if is_b(v) else is_c(v)),
        lambda v: 0,
    )


def preferred(case, condition, holds):
    weight = case.random.randint(1, 6)
    case.model.prefer(condition, weight=weight)
    return lambda v: True, lambda v: 0 if holds(v) else weight


@pytest.mark.parametrize("kind", GUARDED)
def test_under_a_guard(kind, monkeypatch):
    for seed in SEEDS:
        print("seed", seed)
        vary(monkeypatch, seed)
        case = Case(f"guarded {kind} {seed}")
        use = case.random.choice([implied, implied, either, nested, preferred])
        oracle, penalty = use(case, *KINDS[kind](case))
        check(case, oracle, seed, penalty)


@pytest.mark.parametrize("use", ["implies", "or", "prefer", "maximize"])
def test_a_large_global_is_not_decomposed(use):
    m = Model()
    b, fits = m.var("b", range(2)), cumulative(m.vars("s", 100, range(200)), 3, 2, 4)
    if use in ("implies", "or"):
        m.require(b.implies(fits) if use == "implies" else (b == 0) | fits)
        m.maximize(b)
    else:
        (m.prefer if use == "prefer" else m.maximize)(fits)
    assert lower(m, with_cost=True).flat.variables <= 103
    assert m.solve().objective == (use != "prefer")


def test_a_shared_formula_is_not_repeated_for_each_use():
    m = Model()
    formula = all_different(m.vars("x", 3, range(3)))
    for a, b in m.vars("b", (30, 2), range(2)):
        formula = (a | formula) & (b | formula)
    m.require(formula)
    assert lower(m).flat.variables < 500
    assert lower(m, enumerating=True).flat.variables < 500


def test_explaining_through_two_guards():
    m = Model()
    b, x = m.var("b", range(2)), m.vars("x", 3, range(3))
    m.require(b.implies(all_different(x)), name="apart")
    m.require(x[0] <= x[1], name="needless")
    m.require(b == 1, name="on")
    m.require(x.sum() <= 2, name="low")
    assert m.explain() == ["apart", "on", "low"]
