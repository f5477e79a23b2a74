"""From a model's expressions to nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeGuard

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.arithmetic import (
    Absolute,
    Choice,
    Constant,
    Element,
    Elementwise,
    Extreme,
    Product,
    Quotient,
    Remainder,
    Sum,
)
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.constraints.counting import Count
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.constraints.paths import Lookup
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And, Comparison, Condition, Junction, Not
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.problem import Constraint, Problem, as_rows
from prunus.csp.model.runtime import lazy
from prunus.csp.model.sparse import Matrix
from prunus.csp.model.survey import scope_of, survey
from prunus.csp.model.variables import Variable
from prunus.csp.search.local.builder import (
    FACTOR,
    HIGH,
    LOW,
    NODE,
    OFFSET,
    Builder,
    Term,
    Terms,
    rows_of,
)
from prunus.csp.search.local.records import (
    ABSOLUTE,
    DISTANCE,
    ELEMENT,
    INSIDE,
    LOOKUP,
    MAXIMUM,
    MINIMUM,
    OUTSIDE,
    PRODUCT,
    QUOTIENT,
    REMAINDER,
    SUM,
    UNBOUNDED,
    Words,
)
from prunus.csp.search.local.violations.counting import add_count
from prunus.csp.search.local.violations.predicates import Callbacks
from prunus.csp.search.local.violations.registry import has_violations, violations_of

_BINARY = {Product: PRODUCT, Quotient: QUOTIENT, Remainder: REMAINDER}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_DIFFERENCES = {
    "==": (0, 0),
    "!=": (0, 0),
    "<": (-UNBOUNDED, -1),
    "<=": (-UNBOUNDED, 0),
    ">": (1, UNBOUNDED),
    ">=": (0, UNBOUNDED),
}
"""Where the left side minus the right must lie or, for `!=`, must not."""

_FAN_IN = 8
"""A longer minimum or maximum becomes a tree, so that a change reads few operands again."""


class Definition(NamedTuple):
    """A variable that an equation defines, as in `total == sum(...)`.

    Searching over such a variable would break the equation at almost every move, so the network
    computes it instead.
    """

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
        if index not in taken and index not in (used := scope_of(definition.formula).tolist()):
            found.append(definition)
            taken.update(used, [index])
    return found


def _candidates(problem: Problem) -> Iterator[Definition]:
    for constraint in problem.constraints:
        condition = constraint.condition
        for part in condition.children() if isinstance(condition, And) else (condition,):
            for equation in part.each() if _may_define(part) else (part,):
                if isinstance(equation, Comparison) and equation.relation == "==":
                    for side, other in (equation.operands, equation.operands[::-1]):
                        if isinstance(side, Variable) and _can_define(side, other):
                            yield Definition(equation, side, other)


def _may_define(rows: Expression) -> TypeGuard[LinearRows]:
    """Whether they are equations that may have a variable alone on one side."""
    if not isinstance(rows, LinearRows) or rows.relation != "==":
        return False
    return any(side.rows.has_bare_variable for side in (rows.source.left, rows.source.right))


def _can_define(variable: Variable, formula: Expression) -> bool:
    is_interval = len(variable.block.domain) == variable.high - variable.low + 1
    is_compound = bool(formula.operands or formula.arrays)
    return is_interval and is_compound and not (variable.labelled or formula.labelled)


class Translation:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.builder = Builder(problem, budget)
        self.callbacks = Callbacks(budget)
        self._indices, self._budget = problem.indices, budget
        self._variables = problem.variables
        self._values: dict[Expression, Term] = {}
        self._violations: dict[tuple[Expression, bool], Term] = {}
        self._defined: dict[int, Term] = {}
        self._met: set[Expression] = set()

    def define(self, definition: Definition) -> None:
        """Compute a variable from its formula. All that is left to require is that it fits."""
        builder, (equation, variable, formula) = self.builder, definition
        term = self.value(formula)
        if term.low < variable.low or term.high > variable.high:
            builder.require(builder.of_total(DISTANCE, [term], variable.low, variable.high))
            term = self._extreme(MAXIMUM, [term, builder.constant(variable.low)])
            term = self._extreme(MINIMUM, [term, builder.constant(variable.high)])
        elif term.offset:  # A large coefficient times the offset alone might overflow.
            term = builder.add(SUM, [term], term.low, term.high)
        self._values[variable] = self._defined[variable.index] = term
        self._met.add(equation)

    def require_all(self, constraints: Sequence[Constraint]) -> None:
        """Each conjunct and each row becomes a root, so that it has a weight of its own."""
        met = set(map(id, self._met))
        matrices, others = as_rows([each for each in constraints if id(each.condition) not in met])
        for relation, matrix in matrices.items():
            self._require_rows(relation, matrix)
        for condition in (constraint.condition for constraint in others):
            if isinstance(condition, LinearRows) and not _may_define(condition):
                self._require_rows(condition.relation, condition.matrix.without_zeros())
            else:
                self.require(condition)

    def require(self, condition: Expression) -> None:
        for part in self._conjuncts(condition, True, set()):
            self.builder.require(part)

    def _require_rows(self, relation: str, matrix: Matrix) -> None:
        self._budget.check()
        terms = self._variable_terms[self._indices.searchsorted(matrix.indices)]
        self.builder.require_rows(matrix, terms, *_DIFFERENCES[relation])

    @lazy
    def _variable_terms(self) -> Terms:
        """For each variable, once all definitions are known."""
        terms = np.zeros((len(self._indices), len(Term._fields)), np.int64)
        terms[:, NODE], terms[:, FACTOR] = np.arange(len(terms)), 1
        for domain, run in self._variables.runs(self._indices):
            terms[run, LOW], terms[run, HIGH] = domain.ends
        terms[self._indices.searchsorted(list(self._defined))] = rows_of([*self._defined.values()])
        return terms

    def value(self, expression: Expression) -> Term:
        if (term := self._values.get(expression)) is None:
            term = self._values[expression] = self._new_value(expression)
        return term

    def violation(self, condition: Expression, wanted: bool = True) -> Term:
        """A term that is zero if the condition has the wanted truth value, and else positive."""
        key = condition, wanted
        if key not in self._violations:
            parts = list(self._conjuncts(condition, wanted, set()))
            total = parts[0] if len(parts) == 1 else self.builder.of_total(DISTANCE, parts, most=0)
            self._violations[key] = total
        return self._violations[key]

    def _conjuncts(
        self, condition: Expression, wanted: bool, opened: set[tuple[Expression, bool]]
    ) -> Iterator[Term]:
        """Violations that are all zero just when the condition has the wanted truth value."""
        if (condition, wanted) in opened:
            return
        opened.add((condition, wanted))
        self._budget.check()
        if condition in self._met:
            yield self.builder.constant(int(not wanted))
        elif isinstance(condition, Not):
            yield from self._conjuncts(condition.operands[0], not wanted, opened)
        elif isinstance(condition, Junction) and isinstance(condition, And) == wanted:
            for part in condition.children():
                yield from self._conjuncts(part, wanted, opened)
        elif isinstance(condition, Junction):
            yield self._any([self.violation(part, wanted) for part in condition.children()])
        elif isinstance(condition, Comparison):
            yield self._comparison(condition, wanted)
        elif isinstance(condition, Predicate) and (formula := _formula(condition)) is not None:
            yield from self._conjuncts(formula, wanted, opened)
        elif isinstance(condition, Predicate) and wanted:
            operands = rows_of([self.value(operand) for operand in condition.operands])
            yield self.callbacks.add(self.builder, condition, operands)
        elif isinstance(condition, Global) and not has_violations(condition):
            yield from self._conjuncts(condition.decomposition, wanted, opened)
        elif isinstance(condition, Global) and wanted:
            yield from violations_of(self.builder, condition, *map(self._terms, condition.arrays))
        elif isinstance(condition, Condition) and wanted:
            raise NotImplementedError(f"local search cannot measure a {type(condition).__name__}")
        else:
            truth = self.value(condition)
            yield truth.scaled(-1, 1) if wanted else truth

    def _any(self, violations: list[Term]) -> Term:
        if all(violation.high <= 1 for violation in violations):
            return self.builder.of_total(DISTANCE, violations, most=len(violations) - 1)
        return self._extreme(MINIMUM, violations)

    def _comparison(self, comparison: Comparison, wanted: bool, graded: bool = True) -> Term:
        relation = comparison.relation if wanted else _OPPOSITE[comparison.relation]
        left, right = comparison.operands
        # The codes of values that are not integers are no nearer for being close.
        graded &= not (left.labelled or right.labelled)
        kind = INSIDE if relation == "!=" else DISTANCE if graded else OUTSIDE
        difference = self._summands(left) + [term.scaled(-1) for term in self._summands(right)]
        return self.builder.of_total(kind, difference, *_DIFFERENCES[relation])

    def _summands(self, expression: Expression) -> list[Term]:
        if not isinstance(expression, Sum):
            return [self.value(expression)]
        terms, factors, constant = expression.merged()
        scaled = map(Term.scaled, map(self.value, terms), factors)
        return [*scaled, self.builder.constant(constant)]

    def _new_value(self, expression: Expression) -> Term:
        builder, low, high = self.builder, expression.low, expression.high
        self._budget.check()
        if isinstance(expression, Variable):
            return Term(int(self._indices.searchsorted(expression.index)), 1, 0, low, high)
        if isinstance(expression, Constant):
            return builder.constant(low)
        if isinstance(expression, Sum):
            return builder.of_total(SUM, self._summands(expression))
        if isinstance(expression, Absolute):
            return builder.of_total(ABSOLUTE, self._summands(expression.operands[0]))
        if isinstance(expression, Condition):
            return self._truth(expression)
        if isinstance(expression, Element) and all(
            type(entry) is Constant for entry in expression.children()[1:]
        ):  # A table of distances has a million entries, which need no terms.
            index, *entries = expression.operands
            return self._look_up(self.value(index), [entry.low for entry in entries], low, high)
        operands = list(map(self.value, expression.operands))
        if isinstance(expression, Count):
            return add_count(builder, self._terms(expression.arrays[0]), operands[0])
        if isinstance(expression, Lookup):
            return self._look_up(operands[0], expression.entries.tolist(), low, high)
        if isinstance(expression, Extreme):
            return self._extreme(MAXIMUM if expression.sign > 0 else MINIMUM, operands)
        if isinstance(expression, Choice):
            test, then, otherwise = operands
            return self._element(test, [otherwise, then], low, high)
        if isinstance(expression, Element):
            return self._element(operands[0], operands[1:], low, high)
        return builder.add(_BINARY[type(expression)], operands, low, high)

    def _truth(self, condition: Condition) -> Term:
        if isinstance(condition, Comparison):
            return self._comparison(condition, wanted=False, graded=False)
        if isinstance(condition, Not):
            return self.value(condition.operands[0]).scaled(-1, 1)
        violation = self.violation(condition)
        if violation.high <= 1:
            return violation.scaled(-1, 1)
        return self.builder.of_total(INSIDE, [violation], most=0)

    def _extreme(self, kind: int, terms: list[Term]) -> Term:
        pick = max if kind == MAXIMUM else min
        while len(terms) > _FAN_IN:
            starts = range(0, len(terms), _FAN_IN)
            terms = [self._extreme(kind, terms[at : at + _FAN_IN]) for at in starts]
        return self.builder.add(
            kind, terms, pick(x.low for x in terms), pick(x.high for x in terms)
        )

    def _element(self, index: Term, entries: list[Term], low: int, high: int) -> Term:
        if any(entry.low < entry.high for entry in entries):
            return self.builder.add(ELEMENT, [index, *entries], low, high)
        return self._look_up(index, [entry.low for entry in entries], low, high)

    def _look_up(self, index: Term, numbers: list[int], low: int, high: int) -> Term:
        arena = self.builder.arena
        table = arena.record(Words, size=len(numbers), items=arena.words(numbers))
        return self.builder.add(LOOKUP, [index], low, high, state=table.address)

    def _terms(self, array: Array) -> Terms:
        if array.shifted is None:
            return rows_of([self.value(cell) for cell in array.cells])
        shifted, codes = array.shifted, array.shifted.block.domain.codes
        terms = np.empty((len(array), len(Term._fields)), np.int64, order="F")
        terms[:, NODE] = self._indices.searchsorted(shifted.indices)
        terms[:, FACTOR], terms[:, OFFSET] = 1, shifted.offsets
        terms[:, LOW], terms[:, HIGH] = shifted.offsets + codes[0], shifted.offsets + codes[-1]
        if self._defined:
            for row, index in enumerate(shifted.indices.tolist()):
                if index in self._defined:
                    terms[row] = self._defined[index].scaled(1, int(shifted.offsets[row]))
        return terms


def _formula(predicate: Predicate) -> Expression | None:
    """The traced predicate, if nodes can compute it."""
    formula = predicate.formula
    if formula is None or any(isinstance(node, Elementwise) for node in survey(formula).nodes):
        return None
    return formula
