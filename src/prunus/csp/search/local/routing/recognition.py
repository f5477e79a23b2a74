"""Finding the routes that a circuit of some kind stands for, however the model states them.

Any term or rule that depends on one successor alone is evaluated for each of its values, which
gives a row of costs or of forbidden arcs. Where a resource starts afresh, there is a depot.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from prunus.csp.model.constraints.base import Global
from prunus.csp.model.constraints.paths import Along, Fleet, MultipleCircuit
from prunus.csp.model.constraints.permutations import Circuit, Inverse, Subcircuit
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.problem import Problem
from prunus.csp.search.local.routing.arcs import Arcs
from prunus.csp.search.local.routing.coding import Coding, Reading
from prunus.csp.search.local.routing.formulas import Formulas
from prunus.csp.search.local.routing.problem import FEWEST_STOPS, Mask, RoutingProblem
from prunus.csp.search.local.routing.resources import Cells, Resource
from prunus.csp.search.local.routing.rules import Rules
from prunus.csp.search.local.routing.statements import Statements

G = TypeVar("G", bound=Global)

CIRCUITS = Circuit, Subcircuit, MultipleCircuit


def read_circuit(
    model: Problem, conditions: Sequence[Expression], circuit: Global, check: Callable[[], None]
) -> Reading | None:
    """`check` is called now and then, and may raise to end it."""
    depot = circuit.depot if isinstance(circuit, MultipleCircuit) else None
    successors = Cells.of(circuit.arrays[0])
    firsts = None if depot is None else Cells.of(circuit.arrays[1])
    if successors is None or (depot is not None and firsts is None):
        return None
    fleet, vehicles = next(iter(_beside(successors, conditions, Fleet, 0, 2)), (None, None))
    alongs = _beside(successors, conditions, Along, 0, 1)
    inverses = [x for at in (0, 1) for _, x in _beside(successors, conditions, Inverse, at, 1 - at)]
    predecessors = inverses[0] if inverses else None
    given = successors, predecessors, firsts, vehicles, *(levels for _, levels in alongs)
    formulas = Formulas(
        model.variables, conditions, {i for x in given if x for i in x.indices.tolist()}
    )
    arcs = Arcs(formulas, circuit, successors, predecessors, firsts)

    said = Statements(model.variables, formulas, arcs)
    for condition in (*conditions, *formulas.limits()):
        check()
        if not (
            isinstance(condition, (*CIRCUITS, Along, Fleet, Inverse)) or formulas.is_idle(condition)
        ):
            said.add(condition)
    resources = [said.stated(*x) for x in alongs if depot in (None, x[0].depot)] + said.linked()
    size, limit = len(arcs.allowed), None if fleet is None else fleet.size
    if depot is None:
        ends, vehicles = _ends(arcs.allowed, resources), None
    else:
        ends = np.full((limit or size - 1, 2), depot)
    if len(stops := np.setdiff1d(np.arange(size), ends)) < FEWEST_STOPS:
        return None
    for resource in resources:
        resource.anchor(ends.item(0))

    problem = RoutingProblem(np.zeros((size, size), np.int64), stops, ends, depot is not None)
    coding = Coding(
        problem, successors, None, predecessors, firsts, vehicles, bool(limit), resources
    )
    rules = Rules(said, coding)
    rules.read(conditions)
    check()
    unknown = [] if model.cost is None else rules.read_cost(model.cost)
    coding.formulas = formulas.in_order()
    return Reading(coding, arcs.allowed, unknown)


def _beside(
    successors: Cells, conditions: Sequence[Expression], kind: type[G], own: int, other: int
) -> list[tuple[G, Cells]]:
    """The globals of a kind that have the successors as one array, each with another of them."""
    found = []
    for each in (x for x in conditions if isinstance(x, kind)):
        mine, theirs = Cells.of(each.arrays[own]), Cells.of(each.arrays[other])
        if mine is not None and theirs is not None and mine.key == successors.key:
            found.append((each, theirs))
    return found


def _ends(allowed: Mask, resources: list[Resource]) -> Integers:
    """Where one circuit passes through all depots. At each, one route ends, and the next starts at
    the same place, or at the only one that it may lead to."""
    breaks = np.zeros(len(allowed), bool)
    for resource in resources:
        breaks |= resource.breaks(allowed)
    if not breaks.any():
        return np.full((1, 2), np.diagonal(allowed).argmin())
    forced = np.argwhere(allowed & (allowed.sum(axis=1, keepdims=True) == 1)).tolist()
    depots, taken = [], set[int]()
    for pair in (*forced, *([place, place] for place in range(len(allowed)))):
        if breaks[pair].any() and taken.isdisjoint(pair):
            depots.append(pair)
            taken.update(pair)
    tails, heads = np.array(sorted(depots)).T
    for way in (1, -1):  # Each route must end where its vehicle does.
        ends = np.stack([heads, np.roll(tails, -way)], axis=1)[::way]
        if not any(np.ptp(x.lows[ends], axis=1).any() for x in resources if x.is_label):
            break
    return np.ascontiguousarray(ends)
