"""What a solver is given: a model as it stands at the call, or an independent part of one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prunus.csp.domain import Integers
from prunus.csp.expressions import Assignment, Expression
from prunus.csp.predicates import Predicate
from prunus.csp.survey import survey
from prunus.csp.variables import Variables


@dataclass(frozen=True, eq=False)
class Constraint:
    condition: Expression
    given_name: str | None
    scope: Integers
    """The indices of its variables, in order."""

    predicates: Sequence[Predicate] = ()

    @property
    def name(self) -> str:
        return repr(self.condition) if self.given_name is None else self.given_name


def constraint_of(condition: Expression, name: str | None = None) -> Constraint:
    found = survey(condition)
    return Constraint(condition, name, found.scope(), found.predicates)


@dataclass(frozen=True, eq=False)
class Problem:
    variables: Variables
    indices: Integers
    """The variables to give values to, in order. The constraints and the cost use no others."""

    constraints: Sequence[Constraint]
    cost: Expression | None = None
    """What to minimise, with the weights of broken soft constraints in it. It is always defined."""

    @cached_property
    def sizes(self) -> Integers:
        """The number of values of each of `indices`."""
        return self.variables.sizes(self.indices)

    def first_broken(self, assignment: Assignment) -> Constraint | None:
        """By the plain definitions."""
        return next((c for c in self.constraints if not np.all(assignment(c.condition))), None)
