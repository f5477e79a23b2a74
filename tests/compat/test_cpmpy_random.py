"""Seeded random CPMpy models, against CPMpy's own definitions on every assignment."""

import itertools
import operator
import os
import random

import cpmpy as cp
import numpy as np
import pytest
from cpmpy.exceptions import IncompleteFunctionError
from cpmpy.expressions.core import Comparison, Operator
from cpmpy.expressions.utils import argval

from prunus.compat.cpmpy import CPM_prunus
from prunus.compat.cpmpy.counterparts import COUNTERPARTS, OPERATORS

CASES = int(os.environ.get("PRUNUS_CASES", "4"))


class Maker:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        lows = [self.chance.choice([-3, -1, 0, 0, 1]) for _ in range(3)]
        self.integers = [cp.intvar(low, low + self.chance.randint(2, 4)) for low in lows]
        self.booleans = list(cp.boolvar(shape=2))
        self.depth = 0

    def nested(self, kinds, kind=None):
        self.depth += 1
        made = kinds[kind or self.chance.choice(list(kinds))](self)
        self.depth -= 1
        return made

    def goes_deeper(self):
        return self.chance.random() < 0.25 / (1 + self.depth)

    def number(self):
        if self.goes_deeper():
            return self.nested(NUMBERS)
        return self.chance.choice(self.integers)

    def condition(self):
        if self.goes_deeper():
            return self.nested(CONDITIONS)
        chosen = self.chance.choice(self.booleans)
        return self.chance.choice([chosen, ~chosen, self.nested(CONDITIONS, "comparison")])

    def constant(self):
        return self.chance.randint(-1, 3)

    def term(self):
        return self.constant() if self.chance.random() < 0.25 else self.number()

    def terms(self, length=3):
        return [self.term() for _ in range(length)]

    def word(self):
        return [self.number() for _ in range(3)]

    def values(self):
        return self.chance.sample(range(-1, 4), 2)

    def rows(self, *more):
        return [self.chance.choices([-1, 0, 1, 2, *more], k=2) for _ in range(6)]

    def tasks(self):
        sizes = [self.chance.choice([0, 1, 2, 2, self.number()]) for _ in range(3)]
        ends = self.terms() if self.chance.random() < 0.2 else None
        return self.word(), sizes, ends

    def presence(self):
        return [self.chance.choice([True, self.condition(), self.condition()]) for _ in range(3)]

    def automaton(self):
        moves = [(s, v, self.chance.choice("abc")) for s in "abc" for v in range(-1, 3)]
        return self.chance.sample(moves, 10), "a", ["b", "c", "unreached"]

    def diagram(self):
        layers = itertools.pairwise(["r", "ab", "cd", "t"])
        return [
            (node, value, self.chance.choice(after))
            for before, after in layers
            for node in before
            for value in self.chance.sample(range(-1, 3), 3)
        ]


NUMBERS = {
    "sum": lambda m: Operator("sum", [m.number(), m.term(), m.condition()]),
    "wsum": lambda m: Operator("wsum", [[m.constant(), m.constant()], [m.number(), m.number()]]),
    "sub": lambda m: Operator("sub", [m.term(), m.number()]),
    "-": lambda m: Operator("-", [m.number()]),
    "abs": lambda m: cp.Abs(m.number()),
    "min": lambda m: cp.Minimum(m.terms()),
    "max": lambda m: cp.Maximum(m.terms()),
    "mul": lambda m: cp.Multiplication(m.term(), m.number()),
    "div": lambda m: cp.Division(m.term(), m.term()),
    "mod": lambda m: cp.Modulo(m.term(), m.term()),
    "pow": lambda m: cp.Power(m.number(), m.chance.choice([0, 2, 3])),
    "element": lambda m: cp.Element(m.terms(), m.number()),
    "nd_element": lambda m: cp.NDElement([m.terms(), m.terms()], [m.number(), m.number()]),
    "count": lambda m: cp.Count(m.terms(), m.term()),
    "among": lambda m: cp.Among(m.terms(), m.values()),
    "nvalue": lambda m: cp.NValue(m.word()),
    "nvalue_except": lambda m: cp.NValueExcept(m.word(), m.constant()),
}
CONDITIONS = {
    "comparison": lambda m: Comparison(
        m.chance.choice(sorted(Comparison.allowed)), m.term(), m.number()
    ),
    "boolval": lambda m: cp.BoolVal(m.constant() > 0),
    "and": lambda m: m.condition() & m.condition(),
    "or": lambda m: m.condition() | m.condition(),
    "not": lambda m: Operator("not", [m.condition()]),
    "->": lambda m: Operator("->", [m.chance.choice([True, m.condition()]), m.condition()]),
    "xor": lambda m: cp.Xor(m.presence()),
    "ite": lambda m: cp.IfThenElse(m.condition(), m.condition(), m.condition()),
    "indomain": lambda m: cp.InDomain(Operator("sum", [m.number()]), m.values()),
    "alldifferent": lambda m: cp.AllDifferent(m.terms()),
    "alldifferent_except_0": lambda m: cp.AllDifferentExcept0(m.terms()),
    "alldifferent_except_n": lambda m: cp.AllDifferentExceptN(m.terms(), m.values()),
    "allequal_except_n": lambda m: cp.AllEqualExceptN(m.word(), m.values()),
    "gcc": lambda m: cp.GlobalCardinalityCount(m.terms(), m.values(), m.terms(2), m.constant() > 1),
    "circuit": lambda m: cp.Circuit(m.chance.sample(m.integers, 2), m.term()),
    "inverse": lambda m: cp.Inverse(m.terms(2), m.terms(2)),
    "table": lambda m: cp.Table(m.terms(2), m.rows()),
    "negative_table": lambda m: cp.NegativeTable(m.terms(2), m.rows()),
    "short_table": lambda m: cp.ShortTable(m.word()[:2], m.rows("*")),
    "regular": lambda m: cp.Regular(m.word(), *m.automaton()),
    "mdd": lambda m: cp.MDD(m.word(), m.diagram()),
    "lex_less": lambda m: cp.LexLess(m.terms(), m.terms()),
    "lex_lesseq": lambda m: cp.LexLessEq(m.terms(), m.terms()),
    "lex_chain_less": lambda m: cp.LexChainLess([m.word(), m.word(), m.word()]),
    "increasing": lambda m: cp.Increasing(m.terms()),
    "precedence": lambda m: cp.Precedence(m.word(), m.values()),
    "reservoir": lambda m: cp.Reservoir(m.word(), [2, -1, -2], -1, 1),
    "no_overlap": lambda m: cp.NoOverlap(*m.tasks()),
    "no_overlap_optional": lambda m: cp.NoOverlapOptional(*m.tasks(), m.presence()),
    "cumulative": lambda m: cp.Cumulative(*m.tasks(), m.terms(), m.term()),
    "cumulative_optional": lambda m: cp.CumulativeOptional(
        *m.tasks(), m.terms(), m.term(), m.presence()
    ),
}
CONTEXTS = [
    lambda condition, other: condition,
    lambda condition, other: other.implies(condition),
    lambda condition, other: ~condition,
    operator.eq,
]


def by_definition(variables, constraint, objective):
    """Each solution, with its objective or `None` if that is undefined."""
    found = {}
    for values in itertools.product(*(range(x.lb, x.ub + 1) for x in variables)):
        for variable, value in zip(variables, values, strict=True):
            variable._value = bool(value) if variable.is_bool() else value
        if argval(constraint):
            try:
                found[values] = argval(objective)
            except IncompleteFunctionError:
                found[values] = None
    return found


def check(maker, constraint, objective):
    variables = [*maker.integers, *maker.booleans]
    expected = by_definition(variables, constraint, objective)
    solver = CPM_prunus(cp.Model(constraint, [x >= x.lb for x in variables]))
    listed = []
    solver.solveAll(display=lambda: listed.append(tuple(x.value() for x in variables)))
    assert sorted(listed) == sorted(expected), constraint
    solver.maximize(objective)
    solver.solve()
    best = max((value for value in expected.values() if value is not None), default=None)
    assert solver.objective_value() == best, (constraint, objective)


def test_every_counterpart_is_tried():
    assert {*OPERATORS, *COUNTERPARTS} <= {*NUMBERS, *CONDITIONS, *Comparison.allowed}


@pytest.mark.parametrize("kind", NUMBERS)
def test_a_function(kind):
    for case in range(CASES):
        maker = Maker(f"{kind} {case}")
        number = maker.nested(NUMBERS, kind)
        compared = Comparison("==" if case % 2 else "<=", number, maker.term())
        check(maker, CONTEXTS[case % 4](compared, maker.condition()), number + maker.number())


@pytest.mark.parametrize("kind", CONDITIONS)
def test_a_condition(kind):
    for case in range(CASES):
        maker = Maker(f"{kind} {case}")
        constraint = CONTEXTS[case % 4](maker.nested(CONDITIONS, kind), maker.condition())
        check(maker, constraint, cp.sum(np.array([2, -3, 1]) * cp.cpm_array(maker.integers)))
