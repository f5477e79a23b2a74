"""Posting no_overlap, no_overlap_2d, cumulative, alternatives and calendars."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.cdcl.domains import FALSE, TRUE, Literal, View, at_least, at_most, negation
from prunus.csp.engine.cdcl.layout import OPTIONAL, SLOW
from prunus.csp.engine.flat import Machine
from prunus.csp.engine.propagators.calendar import breaks_in, post_calendar
from prunus.csp.engine.propagators.cumulative import overload, resource_of, time_tabling
from prunus.csp.engine.propagators.disjunctive import post_disjunctive
from prunus.csp.engine.propagators.setups import post_setups
from prunus.csp.model.arithmetic import Product, Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.calendars import Worked
from prunus.csp.model.constraints.scheduling import Cumulative, NoOverlap, Sequenced
from prunus.csp.model.constraints.tasks import Alternative
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And
from prunus.csp.transform import numbers, sums
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener
from prunus.csp.transform.sums import Form
from prunus.native.memory import Place

_MOST_ORDERED = 64
"""More tasks than this get no Boolean for each pair."""

_MOST_PAIRS, _OPTIONAL_PAIR = 40_000, 3
"""Nor do any, where a model has more pairs than this. Optional ones count several times."""

_MOST_FOR_ENERGY = 200
"""Beyond this, a resource gets no propagator that takes n * n steps."""


class Task(NamedTuple):
    start: View
    duration: View
    """If it is present."""
    presence: Literal
    """A bound: whether it is present and takes any time."""


class Span(NamedTuple):
    task: Task
    end: Form
    negated_start: Form


class Box(NamedTuple):
    ends: tuple[Form, Form]
    negated_starts: tuple[Form, Form]
    empty: tuple[Literal, Literal]
    """Whether it has no width, and whether it has no height."""


class Outlook:
    """What the model's other constraints tell about its machines."""

    def __init__(self, f: Flattener) -> None:
        self.pairs = 0
        self.options: dict[int, list[tuple[Expression, Expression]]] = {}
        """By the id of an option's start: its presence, and the start of its task."""
        for node in _conjuncts([constraint.condition for constraint in f.problem.constraints]):
            if type(node) is Alternative:
                for option in node.tasks[1:]:
                    known = self.options.setdefault(id(option.start), [])
                    known.append((option.present, node.tasks[0].start))
            elif isinstance(node, NoOverlap | Sequenced) and len(node.arrays) == 2:
                size, is_optional = len(node.arrays[1]), any(x.low == 0 for x in node.arrays[1])
                pairs = size * (size - 1) // 2 * (_OPTIONAL_PAIR if is_optional else 1)
                self.pairs += pairs * (size <= _MOST_ORDERED) * (1 + isinstance(node, Sequenced))


def _conjuncts(conditions: Sequence[Expression]) -> Iterator[Expression]:
    for node in conditions:
        yield from node.children() if type(node) is And else (node,)


def _outlook(f: Flattener) -> Outlook:
    return f.once("machines", lambda: Outlook(f))


def _switched(f: Flattener, size: Expression) -> tuple[Literal, View]:
    """A size that is a multiple of a condition: that condition, and the size where it holds."""
    if type(size) is Sum and not (merged := size.merged())[2] and merged[1] == (1,):
        size = merged[0][0]
    if type(size) is Product:
        for switch, rest in (size.operands, size.operands[::-1]):
            if switch.is_condition:
                return at_least(f.view(switch), 1), f.upright(rest)
    form = numbers.form(f, size)
    if len(form.coefficients) == 1 and form.bounds(f.flat)[0] == 0:
        ((variable, factor),) = form.coefficients.items()
        if f.flat.width(side := (2 * variable + (factor < 0), 0)) == 2:
            return at_least(side, f.flat.high(side)), (0, abs(factor))
    return TRUE, numbers.upright(f, sums.view_of_form(f, form))


def _starts(f: Flattener, starts: Array, presences: list[Literal]) -> list[View]:
    """An option goes by the start of its task, whose bounds then count before it is chosen."""
    if f.flat.guard != TRUE or not (options := _outlook(f).options):
        return f.views(starts)
    views = []
    for start, presence in zip(starts, presences, strict=True):
        own = options.get(id(start), ())
        same = (shared for on, shared in own if at_least(f.view(on), 1) == presence)
        views.append(f.upright(next(same, start)))
    return views


def _tasks(
    f: Flattener, starts: Array, durations: Array, demands: Array | None = None
) -> tuple[list[Task], list[View]]:
    """And their demands, where they are present."""
    lengths = [_switched(f, size) for size in durations]
    uses = (
        [(TRUE, (0, 1))] * len(lengths) if demands is None else [_switched(f, x) for x in demands]
    )
    switches = [sums.conjunction(f, [a, b]) for (a, _), (b, _) in zip(lengths, uses, strict=True)]
    tasks = [
        Task(start, duration, sums.conjunction(f, [switch, at_least(duration, 1)]))
        for start, (_, duration), switch in zip(
            _starts(f, starts, switches), lengths, switches, strict=True
        )
    ]
    return tasks, [demand for _, demand in uses]


@post_global.register(NoOverlap)
def post_no_overlap(node: NoOverlap, f: Flattener) -> None:
    if len(node.arrays) > 2:
        _post_rectangles(f, node)
    else:
        _post_machine(f, _tasks(f, *node.arrays)[0])


def _post_machine(f: Flattener, tasks: list[Task], sequence: Sequenced | None = None) -> None:
    flat = f.flat
    if sequence is None:
        tasks = [task for task in tasks if task.presence != FALSE]
    if flat.guard == TRUE and tasks:
        flat.machines.append(Machine(list(tasks), None if sequence is None else sequence.setups))
    is_ordered = len(tasks) <= _MOST_ORDERED and _outlook(f).pairs <= _MOST_PAIRS
    if not is_ordered:
        flat.timed.update(task.start[0] >> 1 for task in tasks)
        if sequence is not None:
            post_setups(flat, tasks, sequence.setups, sequence.least_gaps)
    elif sequence is not None:
        _order_with_setups(f, [_span(f, task) for task in tasks], sequence)
    else:
        for a, b in combinations([_span(f, task) for task in tasks], 2):
            _order(f, a, b, 0, 0)
    if len(tasks) > 1 + is_ordered:
        post_disjunctive(flat, tasks, is_redundant=is_ordered)


@post_global.register(Sequenced)
def post_sequenced(node: Sequenced, f: Flattener) -> None:
    _post_machine(f, _tasks(f, *node.arrays)[0], node)


def _order_with_setups(f: Flattener, spans: list[Span], node: Sequenced) -> None:
    """Each pair keeps the least gap. The whole set-up is due if their ranks are neighbours."""
    flat, gaps, before = f.flat, node.least_gaps.tolist(), {}
    for a, b in combinations(range(len(spans)), 2):
        before[a, b], before[b, a] = _order(f, spans[a], spans[b], gaps[a][b], gaps[b][a])

    def rank(b: int) -> View:
        earlier = [(1, sums.indicator(f, before[a, b])) for a in range(len(spans)) if a != b]
        return sums.view_of_form(f, Form.of(flat, *earlier))

    irregular = np.argwhere(node.least_gaps < node.setups)
    ranks = {task: rank(task) for task in np.unique(irregular).tolist()}
    flat.followers.update(side >> 1 for side, _ in ranks.values() if side > 2 * flat.primary + 1)
    for a, b in irregular.tolist():
        f.step()
        is_near = sums.is_not_positive(f, Form.of(flat, (1, ranks[b]), (-1, ranks[a]), constant=-1))
        overrun = spans[a].end + spans[b].negated_start + Form({}, int(node.setups[a, b]))
        sums.post_not_positive(f, overrun, sums.conjunction(f, [before[a, b], is_near]))


def _span(f: Flattener, task: Task) -> Span:
    """With one variable for the end, the order of a pair is an edge."""
    flat = f.flat

    def end() -> View:
        return sums.view_of_form(f, Form.of(flat, (1, task.start), (1, task.duration)))

    found = f.once(("end", *task), end) if flat.width(task.duration) > 1 else end()
    return Span(task, Form.of(flat, (1, found)), Form.of(flat, (-1, task.start)))


def _order(f: Flattener, a: Span, b: Span, a_gap: int, b_gap: int) -> tuple[Literal, Literal]:
    """Whether both tasks are present with the first first, and whether with the second first."""
    f.step()
    flat, a_first, b_first = f.flat, a.end + b.negated_start, b.end + a.negated_start
    a_first.constant += a_gap
    b_first.constant += b_gap
    a_may, b_may = a_first.bounds(flat)[0] <= 0, b_first.bounds(flat)[0] <= 0
    presences = a.task.presence, b.task.presence
    if presences == (TRUE, TRUE):
        if not (a_may and b_may):
            sums.post_not_positive(f, b_first if b_may else a_first)
            return (FALSE, TRUE) if b_may else (TRUE, FALSE)
        order = _choice_of(f, a_first, a, b)
        sums.post_not_positive(f, b_first, negation(order))
        return order, negation(order)
    orders = (
        _choice_of(f, a_first, a, b) if a_may else FALSE,
        _choice_of(f, b_first, b, a) if b_may else FALSE,
    )
    for order in orders:
        for presence in presences:
            flat.clause([negation(order), presence])
    flat.clause([*orders, *map(negation, presences)])
    return orders


def _choice_of(f: Flattener, overrun: Form, first: Span, second: Span) -> Literal:
    order = at_least(f.flat.new_witness(1), 1)
    with f.flat.defining():  # The order implies the guard.
        sums.post_not_positive(f, overrun, order)
    f.flat.orders.append((order[0] >> 1, first.task.start, second.task.start))
    return order


@post_global.register(Alternative)
def post_alternative(node: Alternative, f: Flattener) -> None:
    """Besides the decomposition: a task is short only while a short option is left."""
    f.post(node.decomposition)
    flat, (task, *options) = f.flat, node.tasks
    length, reasons = f.view(task.length), [negation(f.literal(task.present))]
    for option in sorted(options, key=lambda option: option.length.low):
        flat.clause([*reasons, at_least(length, option.length.low)])
        reasons.append(f.literal(option.present))
        if option.start is not task.start:
            flat.followers.add(f.view(option.start)[0] >> 1)
    flat.followers.update(f.view(x)[0] >> 1 for x in (task.start, task.length))


@post_global.register(Worked)
def post_worked(node: Worked, f: Flattener) -> None:
    flat, calendar = f.flat, node.calendar
    start, duration, length, end = f.views(node.arrays[0])
    sums.post_zero(f, Form.of(flat, (1, start), (1, length), (-1, end)))
    sums.post_not_positive(f, Form.of(flat, (1, start), (1, duration), (-1, end)))
    sums.post_not_positive(f, Form.of(flat, (1, duration), (-1, length)))
    if (unpaused := flat.simplified(at_most(duration, 0)) if calendar.pauses else TRUE) != FALSE:
        sums.post_not_positive(f, Form.of(flat, (1, length), (-1, duration)), unpaused)
    f.once(("end", start, length, flat.guard), lambda: end)
    if calendar.breaks:

        def both_ways() -> list[Place]:
            spans = calendar.spans, -calendar.spans[::-1, ::-1]
            return [breaks_in(flat.image, own, calendar.pauses) for own in spans]

        post_calendar(flat, start, duration, end, *f.once(calendar, both_ways))
        flat.calendars.append((start, flat.guard, calendar))
    if calendar.pauses:
        flat.followers.update((length[0] >> 1, end[0] >> 1))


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
    tasks = [Task(start, length, TRUE) for start, length in zip(starts, lengths, strict=True)]
    _post_resource(f, tasks, sizes, (0, max(max(ends) - min(map(flat.low, across)), 0)))


@post_global.register(Cumulative)
def post_cumulative(node: Cumulative, f: Flattener) -> None:
    flat, (capacity,) = f.flat, f.views(node.arrays[3])
    flat.clause([at_least(capacity, 0)])
    every = zip(*_tasks(f, *node.arrays[:3]), strict=True)
    used = [
        (task, demand) for task, demand in every if task.presence != FALSE and flat.high(demand)
    ]
    for task, demand in used:
        f.step()
        sums.post_not_positive(f, Form.of(flat, (1, demand), (-1, capacity)), task.presence)
    tasks, demands = [task for task, _ in used], [demand for _, demand in used]
    if all(2 * flat.low(demand) > max(flat.high(capacity), 0) for demand in demands):
        _post_machine(f, tasks)
    else:
        _post_resource(f, tasks, demands, capacity)


def _post_resource(f: Flattener, tasks: list[Task], demands: list[View], capacity: View) -> None:
    starts, durations, presences = zip(*tasks, strict=True)
    record, watched = resource_of(f.flat, starts, durations, demands, capacity, presences)
    f.flat.propagator(time_tabling, record, SLOW, watched)
    if len(starts) <= _MOST_FOR_ENERGY:
        f.flat.propagator(overload, record, OPTIONAL, watched)
    f.flat.timed.update(side >> 1 for side, _ in starts)
