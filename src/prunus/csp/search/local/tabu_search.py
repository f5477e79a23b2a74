"""Tabu search over the machines of tasks and their order there (Nowicki and Smutnicki, 1996).

A move takes a task of the critical path to one end of its *block*, a run of the path on one
machine, or else to the best place on another of its machines (Mastrolilli and Gambardella, 2000).
It is judged by an estimate from the heads and tails around it (Balas and Vazacopoulos, 1998).
"""

from __future__ import annotations

from prunus.csp.search.local.schedules import (
    NEVER,
    NO_PATH,
    NOBODY,
    Mode,
    Shop,
    Task,
    move,
    remember,
    timed,
)
from prunus.native.prng import random_below
from prunus.native.structs import inline, routine

_FARTHEST = 64
"""From an end of a block, since a move takes as many steps to judge as it passes tasks."""


def improve(shop: Shop, ticks: int) -> int:
    """Return whether this run goes on: it has a move, and has not lost its patience."""
    deadline = shop.ticks + ticks
    while shop.ticks < deadline:
        shop.steps += 1
        if shop.steps > shop.improved_at + shop.patience or not _choose(shop):
            return 0
        _make(shop)
        if shop.tasks[shop.sink].head < shop.best:
            remember(shop)
    return 1


@inline
def _trace_path(shop: Shop) -> int:
    """Return its length. Where several paths are critical, take any."""
    tasks, number, length = shop.tasks, shop.sink, 0
    while number != NOBODY:
        shop.path[length], length = number, length + 1
        task = tasks[number]
        free = tasks[task.before].end + task.setup
        chosen, ready = task.before if free >= task.own_head else NOBODY, max(free, task.own_head)
        for at in range(task.first_before, tasks[number + 1].first_before):
            arc = shop.arcs[at]
            earlier = tasks[arc.task]
            if (earlier.end if arc.from_end else earlier.head) + arc.lag == ready and (
                chosen == NOBODY or random_below(shop, 2)
            ):
                chosen = arc.task
        number = chosen
    shop.ticks += length
    return length


@inline
def _choose(shop: Shop) -> bool:
    length, last = _trace_path(shop), 0
    shop.estimate, shop.ties = NEVER, 0
    while last < length:
        first = last
        while first + 1 < length and shop.tasks[shop.path[first]].before == shop.path[first + 1]:
            first += 1
        if first > last:
            _try_block(shop, first, last, length)
        last = first + 1
    for place in range(1, length):
        number = shop.path[place]
        for mode in range(shop.tasks[number].first_mode, shop.tasks[number + 1].first_mode):
            if mode != shop.tasks[number].mode:
                _try_mode(shop, number, mode)
    return shop.ties > 0


@inline
def _try_block(shop: Shop, first: int, last: int, length: int) -> None:
    """By places in the path. Another task at either end of the path would seldom shorten it.

    Moves within a block can shorten it only by their set-ups.
    """
    opens, closes = first == length - 1, last <= 1
    has_setups = shop.tasks[shop.path[first]].row > 0
    for place in range(last, first + 1):
        if last < place <= last + _FARTHEST and (opens or not closes or has_setups):
            _try_move(shop, place, last, True)
        may_lead = has_setups or ((closes or not opens) and (first > last + 1 or closes))
        if first - _FARTHEST <= place < first and may_lead:
            _try_move(shop, first, place, False)
        for _ in range(2 * has_setups):
            other = place
            if first - last <= _FARTHEST:
                other = last + random_below(shop, first - last + 1)
            elif random_below(shop, 2 * (first - last)) < _FARTHEST:
                other = _cheapest_place(shop, place, first, last)
            if other != place:
                _try_move(shop, max(place, other), min(place, other), place > other)


@inline
def _cheapest_place(shop: Shop, place: int, first: int, last: int) -> int:
    """The one that a task should move past, by set-ups alone. In a long block, chance is poor."""
    tasks, setups, task = shop.tasks, shop.setups, shop.tasks[shop.path[place]]
    cheapest, least = place, NEVER
    shop.ticks += first - last >> 1
    for other in range(last, first + 1):
        passed = tasks[shop.path[other]]
        before = shop.path[other] if other < place else passed.before
        after = passed.after if other < place else shop.path[other]
        entry = _pair(shop, shop.path[min(place, other)], shop.path[max(place, other)])
        extra = setups[tasks[before].row + task.column] if before != NOBODY else 0
        if after != NOBODY:
            extra += setups[task.row + tasks[after].column] - tasks[after].setup * (
                before != NOBODY
            )
        if extra < least and other != place and shop.tabu[entry] <= shop.steps:
            cheapest, least = other, extra
    return cheapest


@inline
def _own_tail(task: Task, duration: int) -> int:
    return max(task.start_tail, duration + task.end_tail)


@inline
def _pair(shop: Shop, first: int, second: int) -> int:
    return first * shop.size + second & shop.tabu_mask


@routine
def _try_move(shop: Shop, first: int, last: int, forward: bool) -> None:
    """The first of these tasks goes after the last if `forward`, or else the last before it."""
    early, late = shop.tasks[shop.path[first]], shop.tasks[shop.path[last]]
    if first > last + 1:
        if forward and late.tail + early.duration < _own_tail(early, early.duration):
            return  # It could close a cycle.
        if not forward and early.end < late.own_head:
            return
    count, moved, is_tabu = first - last + 1, shop.path[first if forward else last], False
    for at in range(count - 1):
        other = shop.line[at + (not forward)] = shop.path[first - at - forward]
        entry = _pair(shop, other, moved) if forward else _pair(shop, moved, other)
        is_tabu |= shop.tabu[entry] > shop.steps
    shop.line[count - 1 if forward else 0] = moved
    estimate = _longest_through(shop, count, early.before, late.after)
    before, after = (shop.path[last], late.after) if forward else (early.before, shop.path[first])
    _consider(shop, estimate, is_tabu, (moved, shop.tasks[moved].mode), (before, after))


@inline
def _longest_through(shop: Shop, count: int, before: int, after: int) -> int:
    previous, following = shop.tasks[before], shop.tasks[after]
    free, tail, longest = previous.end, following.tail, NO_PATH
    shop.ticks += 1 + (count >> 1)
    for at in range(count):
        task = shop.tasks[shop.line[at]]
        ready = max(free + shop.setups[previous.row + task.column], task.own_head)
        shop.spans[at] = timed(task.calendar, ready, task.work)
        free, previous = shop.spans[at][1], task
    for at in range(count - 1, -1, -1):
        task, (start, end) = shop.tasks[shop.line[at]], shop.spans[at]
        tail += end - start + shop.setups[task.row + following.column]
        tail, following = max(tail, _own_tail(task, end - start)), task
        longest = max(longest, start + tail)
    return longest


@routine
def _try_mode(shop: Shop, number: int, own: int) -> None:
    """What ends before the task is ready stays before it. What has a short tail stays after it."""
    tasks, task, mode = shop.tasks, shop.tasks[number], shop.modes[own]
    least = max(task.own_head, mode.release) + _own_tail(task, mode.work) + _waste(shop, task, mode)
    if least > shop.estimate or (mode.tabu > shop.steps and least >= shop.best and shop.ties):
        return
    if mode.machine == shop.modes[task.mode].machine:
        _try_between(shop, number, own, task.before, task.after)
        return
    machine = shop.machines[mode.machine]
    line, at, stop = shop.lines + machine.first, 0, machine.size
    while at < stop:
        middle = at + stop >> 1
        at, stop = (at, middle) if tasks[line[middle]].end > task.own_head else (middle + 1, stop)
    rest = _own_tail(task, task.duration) - task.duration
    while mode.row and at > 0 and tasks[line[at - 1]].tail <= rest:
        at -= 1
    shop.ticks += 3
    before = line[at - 1] if at else NOBODY
    while True:
        after = line[at] if at < machine.size else NOBODY
        _try_between(shop, number, own, before, after)
        if after == NOBODY or (tasks[after].tail <= rest and tasks[after].end > task.own_head):
            break
        before, at = after, at + 1


@inline
def _waste(shop: Shop, task: Task, mode: Mode) -> int:
    return (mode.work - task.work) * shop.thrift >> 4


@inline
def _try_between(shop: Shop, number: int, own: int, before: int, after: int) -> None:
    tasks, task, mode = shop.tasks, shop.tasks[number], shop.modes[own]
    free = tasks[before].end + shop.setups[tasks[before].row + mode.column]
    start, end = timed(mode.calendar, max(task.own_head, mode.release, free), mode.work)
    tail = shop.setups[mode.row + tasks[after].column] + tasks[after].tail
    estimate = max(start + _own_tail(task, end - start), end + tail) + _waste(shop, task, mode)
    _consider(shop, estimate, mode.tabu > shop.steps, (number, own), (before, after))
    shop.ticks += 1


@inline
def _consider(
    shop: Shop, estimate: int, is_tabu: bool, moved: tuple[int, int], between: tuple[int, int]
) -> None:
    if is_tabu and estimate >= shop.best:
        estimate = NEVER  # If all are tabu, any will do.
    if estimate <= shop.estimate:
        shop.ties = 1 if estimate < shop.estimate else shop.ties + 1
        if shop.ties == 1 or random_below(shop, shop.ties) == 0:
            shop.estimate, shop.moved, shop.between = estimate, moved, between


@inline
def _make(shop: Shop) -> None:
    """Make the chosen move, and forbid the orders that it reverses or the mode that it leaves."""
    (number, mode), (before, after), tasks = shop.moved, shop.between, shop.tasks
    task, until = tasks[number], shop.steps + shop.tenure + random_below(shop, shop.tenure)
    if mode != task.mode:
        shop.modes[task.mode].tabu = shop.steps + shop.stay + random_below(shop, shop.stay)
    elif before != NOBODY and tasks[before].rank > task.rank:
        other = task.after
        while other != after:
            shop.tabu[_pair(shop, number, other)], other = until, tasks[other].after
    else:
        other = task.before
        while other != before:
            shop.tabu[_pair(shop, other, number)], other = until, tasks[other].before
    if not move(shop, number, mode, before, after):  # Unusual precedences can close a cycle.
        shop.modes[mode].tabu = until
        shop.tabu[_pair(shop, before, number)] = shop.tabu[_pair(shop, number, after)] = until
