"""The cost as a linear form, in which soft global constraints are half-reified."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import (
    Literal,
    View,
    is_bound,
    is_equality,
    variable_of,
)
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import Not
from prunus.csp.transform import implications, numbers, sums
from prunus.csp.transform.flattener import Flattener
from prunus.csp.transform.sums import Form


class Objective:
    """The engine may pay for a soft constraint that holds. So its cost is at least the true one,
    and for each solution it can be just that."""

    def __init__(self, f: Flattener, cost: Expression) -> None:
        self._problem = f.problem
        self._soft: list[tuple[Expression, Literal, int]] = []
        """Conditions, the literals that imply them, and what their holding saves."""
        self.form = Form({})
        terms, factors, constant = cost.merged() if type(cost) is Sum else ((cost,), (1,), 0)
        if type(cost) is Sum and cost.is_linear:
            numbers.add_to(f, self.form, cost, 1)
        else:
            self.form.constant = constant
            for term, factor in zip(terms, factors, strict=True):
                self._add(f, term, factor)
        self.view: View = 0, 0

    def _add(self, f: Flattener, term: Expression, factor: int) -> None:
        condition, saving = (term.operands[0], factor) if type(term) is Not else (term, -factor)
        if saving <= 0 or not implications.has_global(f, condition):
            numbers.add_to(f, self.form, term, factor)
            return
        literal = implications.sufficient(f, condition)
        self._soft.append((condition, literal, saving))
        held = sums.indicator(f, literal)
        self.form += Form.of(f.flat, (-saving, held), constant=saving * (type(term) is Not))

    def define(self, f: Flattener) -> None:
        """Make the variable for the cost. Before presolve, its equation would lock every term."""
        slopes, lows = self.form.coefficients, f.flat.lows
        for variable in [x for x in slopes if lows[2 * x] + lows[2 * x + 1] == 0]:
            self.form.constant += slopes.pop(variable) * lows[2 * variable]
        self.view = sums.view_of_form(f, self.form)

    def true_cost(self, values: Integers) -> int:
        """Of a solution, given by the values of all the engine's variables."""
        cost = _value(self.view, values)
        unclaimed = [soft for soft in self._soft if not _holds(soft[1], values)]
        if not unclaimed:
            return cost
        variables, indices = self._problem.variables, self._problem.indices
        codes = np.zeros(len(variables), np.int64)
        codes[indices] = variables.codes(indices, values[1 : 1 + len(indices)])
        assignment = Assignment(codes)
        return cost - sum(saving for condition, _, saving in unclaimed if assignment(condition))


def _value(view: View, values: Integers) -> int:
    side, offset = view
    return int(values[side >> 1]) * (-1 if side & 1 else 1) + offset


def _holds(literal: Literal, values: Integers) -> bool:
    head, value = literal
    if is_bound(head):
        return _value((head, 0), values) >= value
    return bool(values[variable_of(head)] == value) == is_equality(head)
