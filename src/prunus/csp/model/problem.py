"""What a solver is given: a model as it stands at the call, or an independent part of one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prunus.csp.model import affine
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.guidance import NO_GUIDANCE, Guidance
from prunus.csp.model.logic import RELATIONS, And, Comparison
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.runtime import in_bulk, lazy
from prunus.csp.model.sparse import Matrix
from prunus.csp.model.survey import linear_scope, survey
from prunus.csp.model.variables import Variables


@dataclass(eq=False, slots=True)
class Constraint:
    condition: Expression
    given_name: str | None
    scope: Integers
    """The indices of its variables, in order."""

    predicates: Sequence[Predicate] = ()
    origin: Constraint | None = None
    """The user's constraint, if this is one of several conditions in it."""

    @property
    def name(self) -> str:
        return repr(self.condition) if self.given_name is None else self.given_name


def constraint_of(condition: Expression, origin: Constraint | None = None) -> Constraint:
    name = None if origin is None else origin.given_name
    if (scope := linear_scope(condition)) is not None:
        return Constraint(condition, name, scope, (), origin)
    found = survey(condition)
    return Constraint(condition, name, found.scope(), found.predicates, origin)


def is_list(condition: Expression) -> bool:
    return type(condition) in (And, LinearRows)


def members_of(condition: Expression) -> Iterator[Expression]:
    """The single conditions in a list, however it is nested."""
    for part in condition.members() if type(condition) is LinearRows else condition.children():
        yield from members_of(part) if is_list(part) else (part,)


@dataclass(frozen=True, eq=False)
class Problem:
    variables: Variables
    indices: Integers
    """The variables to give values to, in order. The constraints and the cost use no others."""

    constraints: Sequence[Constraint]
    cost: Expression | None = None
    """What to minimise, with the weights of broken soft constraints in it. It is always defined."""

    guidance: Guidance = NO_GUIDANCE

    @cached_property
    def sizes(self) -> Integers:
        """The number of values of each of `indices`."""
        return self.variables.sizes(self.indices)

    @property
    def is_whole(self) -> bool:
        """Whether a variable's place in `indices` is its index."""
        return len(self.indices) == 0 or bool(self.indices[-1] < len(self.indices))

    def under(self, more: Sequence[Constraint]) -> Problem:
        return replace(self, constraints=[*self.constraints, *more]) if more else self

    @lazy
    def _as_rows(self) -> tuple[dict[str, Matrix], list[Constraint]]:
        return as_rows(self.constraints)

    def first_broken(self, assignment: Assignment) -> Constraint | None:
        """By the plain definitions."""
        constraints = self.constraints
        if assignment.single_code is not None:
            codes: Any = assignment.codes
            matrices, others = self._as_rows
            if all(
                RELATIONS[name](rows.evaluate(codes), 0).all() for name, rows in matrices.items()
            ):
                constraints = others
        for constraint in constraints:
            holds = assignment(constraint.condition)
            if not (holds.all() if isinstance(holds, np.ndarray) else holds):
                return constraint
        return None

    def verify(self, assignment: Assignment, cost: int | None = None) -> None:
        """Check a solver's solutions."""
        if (broken := self.first_broken(assignment)) is not None:
            raise _disagreement(f"the constraint {broken.name!r}")
        if cost is not None and self.cost is not None and assignment(self.cost) != cost:
            raise _disagreement("the objective")


def as_rows(constraints: Sequence[Constraint]) -> tuple[dict[str, Matrix], list[Constraint]]:
    """Many linear comparisons as rows, by their relation with zero; and the other constraints."""
    if len(constraints) < affine.FEWEST_TERMS:
        return {}, list(constraints)
    comparisons: dict[str, list[Comparison]] = defaultdict(list)
    others = []
    for constraint in constraints:
        if affine.is_row(condition := constraint.condition):
            comparisons[condition.relation].append(condition)
        else:
            others.append(constraint)
    with in_bulk(len(constraints)):
        return {name: affine.differences(own) for name, own in comparisons.items()}, others


def _disagreement(what: str) -> Exception:
    return RuntimeError(
        f"a solution failed its check against {what}. Either a predicate gave different answers "
        "for the same values, or this is a fault in Prunus"
    )


def scopes_in(constraints: Sequence[Constraint], *more: Integers) -> tuple[Integers, Integers]:
    """The variables of each constraint or row of one, end to end, and how many each has.

    The rows come last, after the scopes in `more`.
    """
    matrices = [c.condition.matrix for c in constraints if type(c.condition) is LinearRows]
    scopes = [c.scope for c in constraints if type(c.condition) is not LinearRows] + [*more]
    lengths = np.fromiter(map(len, scopes), np.int64, len(scopes))
    members = np.concatenate([np.empty(0, np.int64), *scopes, *(x.indices for x in matrices)])
    return members, np.concatenate([lengths, *(x.lengths for x in matrices)])


def component_labels(size: int, members: Integers, lengths: Integers) -> Integers:
    """For each variable, the first one that the scopes, as `scopes_in` gives them, tie it to."""
    label, lengths = np.arange(size), lengths[lengths > 0]
    firsts = np.repeat(members[lengths.cumsum() - lengths], lengths)
    # Hook each root to a lesser one, then flatten the trees (Shiloach and Vishkin).
    while (apart := label[members] != label[firsts]).any():
        members, firsts = members[apart], firsts[apart]
        a, b = label[members], label[firsts]
        np.minimum.at(label, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := label[label], label):
            label = above
    return label
