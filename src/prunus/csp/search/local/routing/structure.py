"""Choosing what in a model to search as routes, and the costs that steer that search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.constraints.permutations import AllDifferent
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And
from prunus.csp.model.problem import Problem
from prunus.csp.search.local.routing.coding import Coding
from prunus.csp.search.local.routing.formulas import total
from prunus.csp.search.local.routing.problem import (
    FEWEST_STOPS,
    FORBIDDEN,
    UNLINKED,
    Mask,
    RoutingProblem,
)
from prunus.csp.search.local.routing.recognition import CIRCUITS, read_circuit
from prunus.csp.search.local.routing.searches import usual_detour
from prunus.csp.search.local.routing.sequences import read_sequence

_MOST_READ, _MOST_PLACES = 3, 5000
_ROWS_PER_PLACE, _TERMS_PER_ROW = 4, 4
"""An array of linear rows is read row by row only if it is no larger than this."""
_USUAL_PER_PLACE, _TICKS_TO_READ = 20, 3000
_WORTH_IN_DETOURS, _LEAST_WEIGHT, _HEAT_IF_GUIDED = 10, 4, 3
_DEAR = 5
"""Detours, for the shortest route."""
_LARGEST_TOTAL = FORBIDDEN >> 4


@dataclass
class Structure:
    coding: Coding
    conditions: list[Expression]
    """The model's constraints, taken apart."""
    unknown_cost: Sum
    """The terms that are no costs of arcs."""
    weight: float
    """The kernel's cost of one unit of the model's."""
    detour: float
    """The scale of a small change to the routes, in the kernel's costs."""


def _conjuncts(condition: Expression, most_rows: int = 0) -> Iterator[Expression]:
    if isinstance(condition, And):
        for part in condition.children():
            yield from _conjuncts(part, most_rows)
    elif (
        isinstance(condition, LinearRows)
        and len(condition.matrix) <= most_rows
        and len(condition.matrix.indices) <= _TERMS_PER_ROW * len(condition.matrix)
    ):
        yield from condition.each()
    else:
        yield condition


def reading_ticks(model: Problem, size: int) -> int:
    """For the conditions that are more than routes of this size usually have."""
    count = sum(1 for each in model.constraints for _ in _conjuncts(each.condition))
    return _TICKS_TO_READ * max(count - _USUAL_PER_PLACE * size, 0)


def candidates(model: Problem) -> list[Global]:
    """The circuits or, if there are none, the one all_different that might be a tour."""
    found = [
        part
        for constraint in model.constraints
        if isinstance(constraint.condition, And | Global)
        for part in _conjuncts(constraint.condition)
        if isinstance(part, (*CIRCUITS, AllDifferent))
        and FEWEST_STOPS < len(part.arrays[0]) <= _MOST_PLACES
    ]
    circuits: list[Global] = [x for x in found if isinstance(x, CIRCUITS)]
    return circuits[:_MOST_READ] or [*found] * (len(found) == 1 and model.cost is not None)


def structure_of(model: Problem, check_time: Callable[[], None]) -> Structure | None:
    tours = candidates(model)
    most_rows = _ROWS_PER_PLACE * max((len(x.arrays[0]) for x in tours), default=0)
    conditions = [x for each in model.constraints for x in _conjuncts(each.condition, most_rows)]
    readings = [
        read_sequence(model, conditions, x)
        if isinstance(x, AllDifferent)
        else read_circuit(model, conditions, x, check_time)
        for x in tours
    ]
    found = sorted(filter(None, readings), key=lambda x: (len(x[2]), -len(x.coding.resources)))
    for coding, allowed, terms in found:
        if scales := _steer(coding.problem, allowed, unknown := total(terms)):
            return Structure(coding, conditions, unknown, *scales)
    return None


def _steer(problem: RoutingProblem, allowed: Mask, unknown: Sum) -> tuple[float, float] | None:
    """Settle the kernel's costs. Return the `weight` and the `detour`, unless nothing would steer.

    Where the model pays for prizes, vehicles or time and not for arcs, short arcs still help.
    """
    stops, costs, weight, heat = problem.stops, problem.costs * allowed, 1.0, 1
    lengths = [costs, *(x.weights for x in problem.quotas), *(x.steps for x in problem.clocks)]
    guide = next((x for x in lengths if not _is_flat(x, allowed, stops)), None)
    if guide is None and not (problem.loads or problem.clocks):
        return None
    if guide is not None and not np.diagonal(allowed)[stops].any():
        # A limit on the length itself is met by shortening the routes, not by leaving stops out.
        inner = np.ix_(stops, stops)
        differ = (((x.weights != guide) & allowed)[inner].any() for x in problem.quotas)
        problem.quotas = list(compress(problem.quotas, differ))
    if guide is not None and guide is not costs:
        guide = np.where(allowed & (guide != UNLINKED), guide, 0)
        np.fill_diagonal(guide, 0)
        detour = usual_detour(np.where(allowed, guide, FORBIDDEN), stops)
        weight, heat = _weight_beside(detour, problem, costs, unknown), _HEAT_IF_GUIDED
        costs = costs * weight + guide

    nodes = len(problem.places)
    spans = sum(x.price * weight * float(x.steps.max()) for x in problem.clocks)
    shrink = min(1, _LARGEST_TOTAL / ((float(np.abs(costs).max()) + spans) * nodes + 1))
    costs = np.where(allowed, costs * shrink if shrink < 1 else costs, FORBIDDEN)
    problem.costs = costs = np.ascontiguousarray(costs, np.int64)
    problem.clocks = [x._replace(price=x.price * weight * shrink) for x in problem.clocks]
    detour, (head, tail) = usual_detour(costs, stops), problem.ends[0]
    problem.are_vehicles_dear = (costs[head, stops] + costs[stops, tail]).min() > _DEAR * detour
    return weight * shrink, heat * detour


def _weight_beside(detour: float, problem: RoutingProblem, costs: Integers, unknown: Sum) -> float:
    """Of the model's costs beside the guide's. A prize is worth several detours, so that annealing
    can still give it up, and a vehicle more than all that its absence could add to the routes."""
    count, paid = len(problem.stops), np.abs(costs[costs != 0])
    if len(paid):
        is_by_stop = costs[np.ix_(problem.stops, problem.stops)].any()
        unit = float(np.median(paid)) / (1 if is_by_stop else count)
    else:
        unit = max((x.price * detour for x in problem.clocks), default=0)
        unit = unit or (unknown.high - unknown.low + 1) / count
    return max(_WORTH_IN_DETOURS * detour / unit, _LEAST_WEIGHT)


def _is_flat(matrix: Integers, allowed: Mask, stops: Integers) -> bool:
    """Whether the order of the stops makes no difference, as each arc between them is worth
    something for leaving and something for arriving. A sample of squares of arcs tells."""
    a, b, c, d = np.random.default_rng(0).choice(stops, (4, 4096))
    arcs = (a, b), (c, d), (a, d), (c, b)
    is_real = np.all([allowed[x] & (x[0] != x[1]) & (matrix[x] != UNLINKED) for x in arcs], axis=0)
    twists = matrix[a, b] + matrix[c, d] - matrix[a, d] - matrix[c, b]
    if is_real.sum() < len(is_real) // 64:  # There are too few arcs for that.
        return not matrix[allowed].any()
    return not twists[is_real].any()
