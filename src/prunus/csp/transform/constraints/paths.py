"""Posting multiple_circuit, along, and the fleet of `Routes`."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import at_least, negated
from prunus.csp.engine.flat import Cardinality, Load, Tour
from prunus.csp.engine.propagators.circuit import confine_to_places, post_no_cycle
from prunus.csp.engine.propagators.paths import (
    post_departures,
    post_entrances,
    post_levels,
    post_packing,
)
from prunus.csp.model.constraints.paths import Along, Fleet, MultipleCircuit, Packing
from prunus.csp.transform import sums
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.constraints.permutations import forbid_loops
from prunus.csp.transform.flattener import Flattener

_MOST_FOR_ROWS = 200
"""Places. The linear relaxation has a column for each arc."""


@post_global.register(MultipleCircuit)
def post_multiple_circuit(node: MultipleCircuit, f: Flattener) -> None:
    (successors, firsts), flat, depot = map(f.views, node.arrays), f.flat, node.depot
    stops = [place for place in range(len(firsts)) if place != depot]
    flat.confine(successors[depot], depot, depot)
    flat.confine(firsts[depot], 0, 0)
    post_no_cycle(flat, successors)
    post_entrances(flat, successors, firsts, depot)
    forbid_loops(f, successors, [stop for stop in stops if not node.optional[stop]])
    flat.relate(Tour(successors, depot, firsts, np.flatnonzero(node.optional).tolist()))
    for stop in stops if len(stops) < _MOST_FOR_ROWS else ():
        arcs = [sums.is_equal(f, successors[place], stop) for place in stops]
        flat.relate(Cardinality([*arcs, at_least(firsts[stop], 1)], (0, 1)))


@post_global.register(Along)
def post_along(node: Along, f: Flattener) -> None:
    (successors, levels, firsts), flat, depot = map(f.views, node.arrays), f.flat, node.depot
    confine_to_places(flat, successors)
    post_levels(flat, successors, levels, node.steps, depot)
    if node.exact:
        post_levels(flat, successors, list(map(negated, levels)), -node.steps, depot)
    for part in node.ends():
        f.post(part)
    if firsts and node.steps.ndim == 1 and node.steps.min() >= 0:
        capacity = max(map(flat.high, levels)) - flat.low(levels[depot])
        flat.relate(Load(successors, depot, firsts, node.steps, capacity))


@post_global.register(Fleet)
def post_fleet(node: Fleet, f: Flattener) -> None:
    _, firsts, vehicles = node.arrays
    for part in (node.keeping, *node.by_place()):
        f.post(part)
    if node.size is not None:
        post_departures(f.flat, f.views(firsts), f.views(vehicles))
        f.post(firsts.sum() <= node.size)


@post_global.register(Packing)
def post_vehicle_loads(node: Packing, f: Flattener) -> None:
    post_packing(f.flat, f.views(node.arrays[0]), node.demands, node.rooms)
