"""A problem as the textbook sees it: variables, and small constraints between them.

A variable is its index, and a value is its code. Only the steps speak of names and users' values.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import And
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.survey import survey

Scope = tuple[int, ...]
Codes = Mapping[int, int]

MAX_PAIRS = 300_000
"""In one problem. A global constraint that would split into more is kept whole."""


@dataclass(frozen=True, eq=False)
class Rule:
    """A constraint of the model, or one of the parts that it splits into."""

    condition: Expression
    scope: Scope
    source: Constraint

    def holds(self, codes: Codes) -> bool:
        return bool(Assignment(codes)(self.condition))

    @cached_property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def text(self) -> str:
        given = self.source.given_name
        return repr(self.condition) if given is None else f"{self.condition!r} ({given})"


@dataclass(frozen=True, eq=False)
class Relation:
    """All the rules on one set of variables.

    The textbook has one constraint for each pair of queens. Three separate ones would prune less.
    """

    scope: Scope
    rules: list[Rule]

    def holds(self, codes: Codes) -> bool:
        value_of = Assignment(codes)
        return all(value_of(rule.condition) for rule in self.rules)


class Network:
    def __init__(self, problem: Problem, check_time: Callable[[], None]) -> None:
        self.variables, self.cost, self.check_time = problem.variables, problem.cost, check_time
        self.domains: dict[int, Sequence[int]] = {}
        self.relations_of: dict[int, list[Relation]] = {}
        for x in problem.indices.tolist():
            check_time()
            self.domains[x], self.relations_of[x] = self.variables.block_of(x).domain.codes, []

        self._pairs_left = MAX_PAIRS
        self._scopes: dict[Expression, Scope] = {}
        rules: dict[Scope, list[Rule]] = defaultdict(list)
        for constraint in problem.constraints:
            for part in self._parts(constraint.condition):
                check_time()
                scope = _scope(part)
                rules[scope].append(Rule(part, scope, constraint))

        self.relations = [Relation(*item) for item in rules.items()]
        self.relations.sort(key=lambda relation: len(relation.scope) > 1)  # node consistency first
        for relation in self.relations:
            check_time()
            for x in relation.scope:
                self.relations_of[x].append(relation)

    def scope_of(self, expression: Expression) -> Scope:
        if expression not in self._scopes:
            found: set[int] = set()
            for term in expression.children() if isinstance(expression, Sum) else [expression]:
                self.check_time()
                found.update(_scope(term))
            self._scopes[expression] = tuple(sorted(found))
        return self._scopes[expression]

    def _parts(self, condition: Expression) -> Iterator[Expression]:
        if isinstance(condition, And):
            for child in condition.children():
                yield from self._parts(child)
        elif isinstance(condition, LinearRows):
            yield from condition.each()
        elif (
            isinstance(condition, Global)
            and (pairs := condition.pairs()) is not None
            and self._may_split(len(condition.arrays[0]))
        ):
            yield from pairs  # One at a time, so that the clock is read.
        else:
            yield condition

    def _may_split(self, size: int) -> bool:
        if (pairs := math.comb(size, 2)) > self._pairs_left:
            return False
        self._pairs_left -= pairs
        return True


def _scope(expression: Expression) -> Scope:
    return tuple(survey(expression).scope().tolist())
