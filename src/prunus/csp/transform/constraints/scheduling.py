"""Posting no_overlap, no_overlap_2d and cumulative."""

from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import NamedTuple

from prunus.csp.engine.cdcl.domains import FALSE, TRUE, Literal, View, at_least, negation
from prunus.csp.engine.cdcl.layout import OPTIONAL, SLOW
from prunus.csp.engine.propagators.cumulative import (
    edge_finding,
    overload,
    resource_of,
    time_tabling,
)
from prunus.csp.model.constraints.scheduling import Cumulative, NoOverlap
from prunus.csp.model.expressions import Expression
from prunus.csp.transform import numbers, sums
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener
from prunus.csp.transform.sums import Form

_MOST_ORDERED = 64
"""More tasks than this get no Boolean for each pair."""

_MOST_FOR_ENERGY = 200
"""Nor, beyond this, the propagators that take n * n steps."""

_ONE: View = (0, 1)


class Task(NamedTuple):
    start: View
    end: Form
    """If it is present."""
    negated_start: Form
    presence: Literal
    """Whether it takes any time."""


class Box(NamedTuple):
    ends: tuple[Form, Form]
    negated_starts: tuple[Form, Form]
    empty: tuple[Literal, Literal]
    """Whether it has no width, and whether it has no height."""


@post_global.register(NoOverlap)
def post_no_overlap(node: NoOverlap, f: Flattener) -> None:
    if len(node.arrays) > 2:
        _post_rectangles(f, node)
        return
    starts, durations = map(f.views, node.arrays)
    if all(f.flat.width(duration) == 1 for duration in durations):
        lengths = zip(starts, map(f.flat.low, durations), strict=True)
        if len(lasting := [task for task in lengths if task[1]]) > 1 and f.flat.guard == TRUE:
            f.flat.machines.append(lasting)
    ones = [_ONE] * len(starts)
    if len(starts) > _MOST_ORDERED:
        _post_resource(f, starts, durations, ones, _ONE)
        return
    tasks = [_task(f, *parts) for parts in zip(starts, node.arrays[1], durations, strict=True)]
    for a, b in combinations([task for task in tasks if task.presence != FALSE], 2):
        f.step()
        (_order if a.presence == b.presence == TRUE else _order_if_present)(f, a, b)
    if len(starts) > 2:
        record, watched = resource_of(f.flat, starts, durations, ones, _ONE)
        f.flat.propagator(edge_finding, record, OPTIONAL, watched)


def _task(f: Flattener, start: View, length: Expression, duration: View) -> Task:
    """One that lasts a multiple of a Boolean is optional, and has one length if it is present."""
    flat, form = f.flat, numbers.form(f, length)
    presence = flat.simplified(at_least(duration, 1))
    if len(form.coefficients) == 1 and form.bounds(flat)[0] == 0:
        ((variable, factor),) = form.coefficients.items()
        if flat.width(side := (2 * variable + (factor < 0), 0)) == 2:
            presence, form = at_least(side, flat.high(side)), Form({}, abs(factor))
    begin = Form.of(flat, (1, start))
    return Task(start, begin + form, begin.negated(), presence)


def _order(f: Flattener, a: Task, b: Task) -> None:
    """One Boolean says which of two tasks comes first."""
    flat, a_first, b_first = f.flat, a.end + b.negated_start, b.end + a.negated_start
    if a_first.bounds(flat)[0] > 0 or b_first.bounds(flat)[0] > 0:
        sums.post_not_positive(f, a_first if b_first.bounds(flat)[0] > 0 else b_first)
        return
    order = _choice_of(f, a_first, a, b)
    sums.post_not_positive(f, b_first, negation(order))


def _order_if_present(f: Flattener, a: Task, b: Task) -> None:
    """A Boolean for each order, which holds just when both tasks are present and in that order."""
    flat, orders = f.flat, []
    for first, second in ((a, b), (b, a)):
        overrun = first.end + second.negated_start
        if overrun.bounds(flat)[0] <= 0:
            orders.append(_choice_of(f, overrun, first, second))
            for task in (a, b):
                flat.clause([negation(orders[-1]), task.presence])
    flat.clause([*orders, negation(a.presence), negation(b.presence)])


def _choice_of(f: Flattener, overrun: Form, first: Task, second: Task) -> Literal:
    order = at_least(f.flat.new_witness(1), 1)
    with f.flat.defining():  # The order implies the guard.
        sums.post_not_positive(f, overrun, order)
    f.flat.orders.append((order[0] >> 1, first.start, second.start))
    return order


def _post_rectangles(f: Flattener, node: NoOverlap) -> None:
    xs, widths, ys, heights = map(f.views, node.arrays)
    boxes = [_box(f, *cells) for cells in zip(*node.arrays, strict=True)]
    for a, b in combinations([box for box in boxes if TRUE not in box.empty], 2):
        f.step()
        overruns = [
            first.ends[axis] + second.negated_starts[axis]
            for axis in range(2)
            for first, second in ((a, b), (b, a))
        ]
        if all(overrun.bounds(f.flat)[1] > 0 for overrun in overruns):
            ways = [sums.is_not_positive(f, overrun) for overrun in overruns]
            f.flat.clause([*ways, *a.empty, *b.empty])
    for sides in ((xs, widths, ys, heights), (ys, heights, xs, widths)) if len(xs) > 2 else ():
        if f.flat.guard == TRUE:
            f.afterwards.append(partial(_post_cuts, f, *sides))
        else:
            _post_cuts(f, *sides)


def _box(f: Flattener, *cells: Expression) -> Box:
    x, width, y, height = (numbers.form(f, cell) for cell in cells)
    empty = sums.is_not_positive(f, width), sums.is_not_positive(f, height)
    return Box((x + width, y + height), (x.negated(), y.negated()), empty)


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
    f.flat.timed.update(side >> 1 for side, _ in starts)
