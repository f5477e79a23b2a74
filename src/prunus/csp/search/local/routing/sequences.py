"""Finding a tour that is stated as the places in the order of their visits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from prunus.csp.model.constraints.permutations import AllDifferent
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.problem import Problem
from prunus.csp.search.local.routing.coding import Coding, Reading
from prunus.csp.search.local.routing.formulas import Formulas, Terms, total
from prunus.csp.search.local.routing.problem import FEWEST_STOPS, RoutingProblem
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells


def read_sequence(
    model: Problem, conditions: Sequence[Expression], distinct: AllDifferent
) -> Reading | None:
    """If the members are a permutation, and each costs the same function of itself and the next.

    Unless the last leads back to the first, one more place stands before and after them all.
    """
    cells = Cells.of(distinct.arrays[0])
    if cells is None or model.cost is None:
        return None
    is_open = cells.indices != NO_VARIABLE
    members = [model.variables[index] for index in cells.indices[is_open].tolist()]
    size = len(members)
    if (
        size <= FEWEST_STOPS
        or np.any(cells.offsets[is_open])
        or any(len(x.domain) > 2 * size for x in members)
    ):
        return None
    every = set[int]().union(*{x.block.domain.codes for x in members})
    values = np.array(sorted(every - set(cells.offsets[~is_open].tolist())))
    if len(values) != size:
        return None
    indices = [x.index for x in members]
    if len(set(indices)) < size:
        return None
    formulas = Formulas(model.variables, conditions, set(indices))
    by_roots: dict[frozenset[int], Terms] = defaultdict(list)
    for term in formulas.expanded(model.cost)[0]:
        by_roots[formulas.roots(term[0])].append(term)

    def on(expression: Expression, *given: tuple[int, Integers]) -> Any:
        return formulas.values(expression, {indices[at]: codes for at, codes in given})

    def cost(*given: tuple[int, Integers]) -> Any:
        return on(total(by_roots[frozenset(indices[at] for at, _ in given)]), *given)

    steps = [frozenset((indices[at - 1], indices[at])) for at in range(size)]
    is_closed, ends = steps[0] in by_roots, [frozenset([indices[at]]) for at in (0, -1)]
    if not set(steps[1:]) <= by_roots.keys() <= {*steps, *(() if is_closed else ends)}:
        return None
    middle, others = size // 2, np.roll(values, 1)
    costs = cost((middle - 1, values[:, None]), (middle, values))
    usual = costs[np.arange(size), np.roll(np.arange(size), 1)]
    if any((cost((at - 1, values), (at, others)) != usual).any() for at in range(2, size - 1)):
        return None

    allowed = ~np.eye(size + 1, dtype=bool)
    lines = {steps[middle]: allowed[:-1, :-1], ends[0]: allowed[-1, :-1], ends[1]: allowed[:-1, -1]}
    for at in (0, -1):
        lines[ends[at]] &= np.isin(values, members[at].block.domain.codes)
    for condition in conditions:
        if (roots := formulas.roots(condition)) == steps[middle]:
            lines[roots] &= on(condition, (middle - 1, values[:, None]), (middle, values)) != 0
        elif roots in ends:
            lines[roots] &= on(condition, (-ends.index(roots), values)) != 0
    if is_closed:
        depot, allowed = int(allowed[-1].argmax()), allowed[:-1, :-1]
    else:
        depot, costs = size, np.pad(costs, (0, 1))
        costs[-1, :-1], costs[:-1, -1] = cost((0, values)), cost((-1, values))
    problem = RoutingProblem(costs, np.delete(np.arange(len(costs)), depot), np.full((1, 2), depot))
    decisions = Cells(cells.indices[is_open], cells.offsets[is_open])
    return Reading(Coding(problem, decisions, values, formulas=formulas.in_order()), allowed, [])
