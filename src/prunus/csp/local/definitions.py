"""Variables that an equation defines, as in `total == sum(...)`.

Searching over such a variable would break the equation at almost every move, so the network
computes it instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from prunus.csp.budget import Budget
from prunus.csp.expressions import Expression
from prunus.csp.logic import And, Comparison
from prunus.csp.problem import Problem
from prunus.csp.survey import survey
from prunus.csp.variables import Variable


class Definition(NamedTuple):
    equation: Expression
    variable: Variable
    formula: Expression


def definitions_in(problem: Problem, budget: Budget) -> list[Definition]:
    """No formula uses its own variable, or that of a later definition."""
    found: list[Definition] = []
    taken: set[int] = set()
    for definition in _candidates(problem):
        budget.check()
        index = definition.variable.index
        if index not in taken and index not in (
            used := survey(definition.formula).scope().tolist()
        ):
            found.append(definition)
            taken.update(used, [index])
    return found


def _candidates(problem: Problem) -> Iterator[Definition]:
    for constraint in problem.constraints:
        condition = constraint.condition
        for part in condition.children() if isinstance(condition, And) else (condition,):
            if isinstance(part, Comparison) and part.relation == "==":
                for side, other in (part.operands, part.operands[::-1]):
                    if isinstance(side, Variable) and _can_define(side, other):
                        yield Definition(part, side, other)


def _can_define(variable: Variable, formula: Expression) -> bool:
    is_interval = len(variable.block.domain) == variable.high - variable.low + 1
    is_compound = bool(formula.operands or formula.arrays)
    return is_interval and is_compound and not (variable.labelled or formula.labelled)
