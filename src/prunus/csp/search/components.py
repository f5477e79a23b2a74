"""Splitting a problem into parts that share no variable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model import affine
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And
from prunus.csp.model.problem import Constraint, Problem, component_labels, constraint_of, scopes_in
from prunus.csp.model.runtime import in_bulk
from prunus.csp.model.survey import scope_of
from prunus.csp.model.variables import Variable


def split(problem: Problem, budget: Budget) -> tuple[list[Problem], Integers, int]:
    """The parts of a whole problem, small ones first; its variables in none; the cost in none."""
    with in_bulk(len(problem.indices) + len(problem.constraints)):
        return _split(problem, budget)


def _split(problem: Problem, budget: Budget) -> tuple[list[Problem], Integers, int]:
    constraints: list[Constraint] = []
    origins: list[Constraint] = []
    for given in budget.each(problem.constraints):
        if type(given.condition) is And:  # What was given together need not share variables.
            constraints += [
                constraint_of(x, given) for x in budget.each(given.condition.children())
            ]
        else:
            constraints.append(given)
        origins += [given] * (len(constraints) - len(origins))
    cost = Sum(() if problem.cost is None else (problem.cost,), (1,) * (problem.cost is not None))
    terms, _, constant = cost.merged()
    scopes = {
        id(x): scope_of(x) for x in budget.each([x for x in terms if type(x) is not Variable])
    }
    label = component_labels(len(problem.indices), *scopes_in(constraints, *scopes.values()))

    def home(scope: Integers) -> int:
        return label.item(scope.item(0)) if len(scope) else -1

    rules: dict[int, list[Constraint]] = defaultdict(list)
    for constraint, origin in budget.each(zip(constraints, origins, strict=True)):
        if type(constraint.condition) is LinearRows:
            for first, part in budget.each(_divided(constraint, origin, label)):
                rules[first].append(part)
        else:
            rules[home(constraint.scope)].append(constraint)
    firsts = [label.item(x.index) if type(x) is Variable else home(scopes[id(x)]) for x in terms]
    costs = _costs(cost, firsts, budget)

    order = np.argsort(label, kind="stable")
    homes = sorted({*rules, *costs})
    starts, stops = (label[order].searchsorted(homes, side).tolist() for side in ("left", "right"))
    guidance = problem.guidance.divided(label)
    parts = [
        Problem(
            problem.variables,
            order[start:stop],
            rules[first],
            costs.get(first),
            guidance[first],
        )
        for first, start, stop in budget.each(zip(homes, starts, stops, strict=True))
    ]
    free = np.flatnonzero(~np.isin(label, homes))
    return sorted(parts, key=lambda part: len(part.indices)), free, constant


def _divided(
    whole: Constraint, origin: Constraint, label: Integers
) -> Iterator[tuple[int, Constraint]]:
    """The rows that lie in each part, with its label. Rows with no variable have the label -1."""
    rows = whole.condition
    assert isinstance(rows, LinearRows)
    matrix = rows.matrix
    lengths, homes = matrix.lengths, np.full(len(matrix), -1)
    homes[lengths > 0] = label[matrix.indices[matrix.starts[:-1][lengths > 0]]]
    if (homes == homes[0]).all():
        yield homes.item(0), whole
        return
    order = homes.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(homes[order], prepend=-2))
    sizes = np.add.reduceat(lengths[order], starts)
    for start, stop, size in zip(starts, [*starts[1:], len(order)], sizes, strict=True):
        own, first = order[start:stop], homes.item(order[start])
        parts = [rows.take(own)] if size >= affine.FEWEST_TERMS else map(rows.member, own.tolist())
        for part in parts:
            yield first, constraint_of(part, origin)


def _costs(cost: Sum, homes: list[int], budget: Budget) -> dict[int, Expression]:
    """The terms of the cost that lie in each part, by its label."""
    terms, factors, _ = cost.merged()
    if len(set(homes)) == 1:
        return {homes[0]: Sum(terms, factors)}
    parts: dict[int, tuple[list[Expression], list[int]]] = defaultdict(lambda: ([], []))
    for home, term, factor in budget.each(zip(homes, terms, factors, strict=True)):
        own_terms, own_factors = parts[home]
        own_terms.append(term)
        own_factors.append(factor)
    return {home: Sum(tuple(a), tuple(b)) for home, (a, b) in budget.each(parts.items())}
