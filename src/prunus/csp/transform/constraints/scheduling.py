"""Posting no_overlap, no_overlap_2d and cumulative."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from prunus.csp.engine.cdcl.domains import FALSE, TRUE, View, at_least, negation
from prunus.csp.engine.cdcl.layout import OPTIONAL, SLOW
from prunus.csp.engine.flat import Resource
from prunus.csp.engine.propagators.cumulative import (
    edge_finding,
    overload,
    resource_of,
    time_tabling,
)
from prunus.csp.model.constraints.scheduling import Cumulative, NoOverlap
from prunus.csp.transform import sums
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener
from prunus.csp.transform.sums import Form

_MOST_ORDERED = 64
"""More tasks than this get no Boolean for each pair."""

_MOST_FOR_ENERGY = 200
"""Nor, beyond this, the propagators that take n * n steps."""

_ONE: View = (0, 1)


@post_global.register(NoOverlap)
def post_no_overlap(node: NoOverlap, f: Flattener) -> None:
    if len(node.arrays) > 2:
        _post_rectangles(f, node)
        return
    starts, durations = map(f.views, node.arrays)
    if all(f.flat.width(duration) == 1 for duration in durations):
        tasks = zip(starts, map(f.flat.low, durations), strict=True)
        if len(lasting := [task for task in tasks if task[1]]) > 1 and f.flat.guard == TRUE:
            f.flat.machines.append(lasting)
    ones = [_ONE] * len(starts)
    if len(starts) > _MOST_ORDERED:
        _post_resource(f, starts, durations, ones, _ONE)
        return
    for first, second in combinations(range(len(starts)), 2):
        f.step()
        lengths = durations[first], durations[second]
        if max(map(f.flat.width, lengths)) > 1:
            f.post(node.apart(first, second))
        elif min(map(f.flat.low, lengths)) > 0:
            _order(f, starts[first], starts[second], *map(f.flat.low, lengths))
    f.flat.relate(Resource(starts, durations, ones, _ONE))
    if len(starts) > 2:
        record, watched = resource_of(f.flat, starts, durations, ones, _ONE)
        f.flat.propagator(edge_finding, record, OPTIONAL, watched)


def _order(f: Flattener, a: View, b: View, a_length: int, b_length: int) -> None:
    """One Boolean says which of two tasks comes first."""
    flat = f.flat
    a_first = Form.of(flat, (1, a), (-1, b), constant=a_length)
    b_first = Form.of(flat, (1, b), (-1, a), constant=b_length)
    if a_first.bounds(flat)[0] > 0 or b_first.bounds(flat)[0] > 0:
        sums.post_not_positive(f, a_first if b_first.bounds(flat)[0] > 0 else b_first)
        return
    order = at_least(flat.new_witness(1), 1)
    with flat.guarded_by(order):  # It implies the outer guard.
        sums.post_not_positive(f, a_first)
    sums.post_not_positive(f, b_first, negation(order))
    flat.orders.append((order[0] >> 1, a, b))


def _post_rectangles(f: Flattener, node: NoOverlap) -> None:
    xs, widths, ys, heights = map(f.views, node.arrays)
    for first, second in combinations(range(len(xs)), 2):
        f.post(node.apart(first, second))
    for sides in ((xs, widths, ys, heights), (ys, heights, xs, widths)) if len(xs) > 2 else ():
        if f.flat.guard == TRUE:
            f.afterwards.append(partial(_post_cuts, f, *sides))
        else:
            _post_cuts(f, *sides)


def _post_cuts(
    f: Flattener, starts: list[View], lengths: list[View], across: list[View], sizes: list[View]
) -> None:
    """What any line across the rectangles cuts must fit within their extent along it."""
    flat = f.flat
    ends = [flat.high(at) + flat.high(size) for at, size in zip(across, sizes, strict=True)]
    places = {frozenset((across[i][0], sizes[i][0])): i for i in range(len(across))}
    for source, target, weight in flat.unguarded_edges().tolist():  # Such as `y + height <= 20`.
        if (i := places.get(frozenset((source, target ^ 1)))) is not None:
            ends[i] = min(ends[i], across[i][1] + sizes[i][1] - weight)
    _post_resource(f, starts, lengths, sizes, (0, max(max(ends) - min(map(flat.low, across)), 0)))


@post_global.register(Cumulative)
def post_cumulative(node: Cumulative, f: Flattener) -> None:
    starts, durations, demands, (capacity,) = map(f.views, node.arrays)
    f.flat.clause([at_least(capacity, 0)])
    for duration, demand in zip(durations, demands, strict=True):
        f.step()
        takes_time = f.flat.simplified(at_least(duration, 1))
        if takes_time != FALSE:
            sums.post_not_positive(f, Form.of(f.flat, (1, demand), (-1, capacity)), takes_time)
    if starts:
        _post_resource(f, starts, durations, demands, capacity)


def _post_resource(
    f: Flattener, starts: list[View], durations: list[View], demands: list[View], capacity: View
) -> None:
    record, watched = resource_of(f.flat, starts, durations, demands, capacity)
    f.flat.propagator(time_tabling, record, SLOW, watched)
    if len(starts) <= _MOST_FOR_ENERGY:
        f.flat.propagator(overload, record, OPTIONAL, watched)
    f.flat.relate(Resource(starts, durations, demands, capacity))
    f.flat.timed.update(side >> 1 for side, _ in starts)
