"""A schedule of a shop as a disjunctive graph: building one greedily, and moving a task in it.

The precedences and the order on each machine form a graph, whose longest path to the sink is the
makespan. A topological order of it is kept, so a move retimes only what lies beyond it.
"""

from __future__ import annotations

from prunus.csp.engine.propagators.calendar import Breaks, end_of, first_fit
from prunus.native.prng import Xorshift
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

NOBODY = 0
"""Task 0 stands before and after the tasks of every machine."""

NO_PATH, NEVER = -(1 << 61), 1 << 62
_REQUEUES_PER_TASK = 200


class Usage(Struct):
    work: int  # the duration without breaks
    release: int
    calendar: int  # the address of its `Breaks`, or 0
    row: int  # plus the next task's `column`: the place in `setups`
    column: int


class Mode(Usage):
    """One way to run a task."""

    machine: int
    tabu: int  # the step until which it may not be taken


class Task(Usage):
    """It has a copy of what its mode says."""

    head: int  # the earliest start
    end: int
    duration: int
    tail: int  # the longest path to the sink from when it is ready
    own_head: int  # by precedences, and not by its machine
    start_tail: int  # likewise, by those from its start
    end_tail: int  # and by those from its end
    before: int  # on its machine
    after: int
    setup: int  # before it
    first_before: int  # in `arcs`; the end is the next task's
    first_after: int
    first_mode: int
    mode: int
    rank: int  # in `order`
    mark: int
    priority: Pair  # for `dispatch`
    best_head: int
    best_mode: int


class Arc(Struct):
    """The later task starts at least `lag` after the earlier one starts, or ends."""

    task: int
    lag: int
    from_end: int


class Line(Struct):
    """Where a machine's tasks are in `lines`."""

    first: int
    size: int


class Shop(Xorshift):
    size: int
    sink: int  # the last task, which takes no time and no machine
    machine_count: int
    has_calendars: int
    tasks: Pointer[Task]
    modes: Pointer[Mode]
    arcs: Pointer[Arc]
    machines: Pointer[Line]
    lines: Pointer[int]
    setups: Pointer[int]
    order: Pointer[int]  # topological
    line: Pointer[int]  # scratch: a heap, or some tasks in a row
    ticks: int
    best: int
    # The rest is the tabu search's.
    tabu: Pointer[int]  # by the hash of two tasks, the step until which that order is forbidden
    tabu_mask: int
    path: Pointer[int]  # critical, from the sink backwards
    spans: Pointer[Pair]
    tenure: int  # of an order
    stay: int  # and of a mode
    thrift: int  # in sixteenths, what a unit of extra work adds to a move's estimate
    patience: int  # steps without a gain
    steps: int
    improved_at: int
    moved: Pair  # the best move so far of this step: a task and its mode
    between: Pair
    estimate: int
    ties: int


@inline
def timed(calendar: int, ready: int, work: int) -> Pair:
    """The earliest start and end."""
    if not calendar:
        return ready, ready + work
    start = first_fit(Breaks(calendar), ready, work)
    return start, end_of(Breaks(calendar), start, work)


@inline
def _ready(shop: Shop, number: int, ready: int) -> int:
    for at in range(shop.tasks[number].first_before, shop.tasks[number + 1].first_before):
        arc = shop.arcs[at]
        earlier = shop.tasks[arc.task]
        ready = max(ready, (earlier.end if arc.from_end else earlier.head) + arc.lag)
    return ready


@inline
def _find_head(shop: Shop, number: int) -> None:
    task = shop.tasks[number]
    task.own_head = _ready(shop, number, task.release)
    ready = max(task.own_head, shop.tasks[task.before].end + task.setup)
    task.head, task.end = timed(task.calendar, ready, task.work)
    task.duration = task.end - task.head


@inline
def _find_tail(shop: Shop, number: int) -> None:
    tasks, task, from_start, from_end = shop.tasks, shop.tasks[number], NO_PATH, NO_PATH
    for at in range(task.first_after, tasks[number + 1].first_after):
        arc = shop.arcs[at]
        tail = arc.lag + tasks[arc.task].tail
        from_start = max(from_start, NO_PATH if arc.from_end else tail)
        from_end = max(from_end, tail if arc.from_end else NO_PATH)
    task.start_tail, task.end_tail, after = from_start, from_end, tasks[task.after]
    task.tail = max(from_start, task.duration + max(from_end, after.setup + after.tail))
    if task.calendar:
        task.tail += task.head - max(task.own_head, tasks[task.before].end + task.setup)


@routine
def _retime(shop: Shop, first: int, last: int) -> None:
    """The heads from this rank on, and the tails up to that one."""
    for rank in range(first, shop.size - 1):
        _find_head(shop, shop.order[rank])
    last = shop.size - 3 if shop.has_calendars else last
    for rank in range(last, -1, -1):
        _find_tail(shop, shop.order[rank])
    visited, arcs = shop.size - first + last, shop.tasks[shop.size].first_before
    shop.ticks += visited * (shop.size + arcs) * (1 + shop.has_calendars) // (3 * shop.size)


@routine
def remember(shop: Shop) -> None:
    shop.best, shop.improved_at = shop.tasks[shop.sink].head, shop.steps
    shop.ticks += shop.size >> 2
    for number in range(1, shop.size):
        task = shop.tasks[number]
        task.best_head, task.best_mode = task.head, task.mode


@inline
def _link(shop: Shop, before: int, after: int) -> None:
    first, second = shop.tasks[before], shop.tasks[after]
    first.after, second.before = after, before
    second.setup = shop.setups[first.row + second.column]


@routine
def _insert(shop: Shop, number: int, own: int, before: int, after: int) -> None:
    task, mode = shop.tasks[number], shop.modes[own]
    task.mode, task.work, task.release, task.calendar = own, mode.work, mode.release, mode.calendar
    task.row, task.column = mode.row, mode.column
    _link(shop, before, number)
    _link(shop, number, after)
    machine = shop.machines[mode.machine]
    line, at = shop.lines + machine.first, machine.size
    while at and line[at - 1] != before:
        line[at], at = line[at - 1], at - 1
    line[at] = number
    machine.size += 1


@inline
def _remove(shop: Shop, number: int) -> None:
    task = shop.tasks[number]
    _link(shop, task.before, task.after)
    machine = shop.machines[shop.modes[task.mode].machine]
    line, at, carried = shop.lines + machine.first, machine.size - 1, NOBODY
    while carried != number:
        line[at], carried, at = carried, line[at], at - 1
    machine.size -= 1


@routine
def move(shop: Shop, number: int, mode: int, before: int, after: int) -> bool:
    """Put a task between two neighbours on the machine of a mode, unless that closes a cycle."""
    tasks, rank = shop.tasks, shop.tasks[number].rank
    target = rank
    if before != NOBODY and tasks[before].rank > rank:
        target = tasks[before].rank
    elif after != NOBODY and tasks[after].rank < rank:
        target = tasks[after].rank
    if target != rank and not _carry(shop, number, target):
        return False
    _remove(shop, number)
    _insert(shop, number, mode, before, after)
    _retime(shop, min(rank, target), max(rank, target))
    return True


@inline
def _carry(shop: Shop, moved: int, target: int) -> bool:
    """Take a task past a rank of the order, along with all on the way that must stay beyond it."""
    tasks, start = shop.tasks, shop.tasks[moved].rank
    step, stamp = 1 if target > start else -1, -shop.steps - 1
    tasks[moved].mark = stamp
    shop.ticks += abs(target - start)
    for rank in range(start + step, target + step, step):
        number = shop.order[rank]
        task, following = tasks[number], tasks[number + 1]
        neighbour = task.before if step > 0 else task.after
        is_tied = neighbour != moved and tasks[neighbour].mark == stamp
        first = task.first_before if step > 0 else task.first_after
        for at in range(first, following.first_before if step > 0 else following.first_after):
            is_tied |= tasks[shop.arcs[at].task].mark == stamp
        task.mark = stamp if is_tied else 0
    if tasks[shop.order[target]].mark == stamp:
        return False
    free, carried = start, 0
    for rank in range(start, target + step, step):
        number = shop.order[rank]
        if tasks[number].mark == stamp:
            shop.line[carried], carried = number, carried + 1
        else:
            shop.order[free], tasks[number].rank, free = number, free, free + step
    for at in range(carried):
        shop.order[free], tasks[shop.line[at]].rank, free = shop.line[at], free, free + step
    return True


def dispatch(shop: Shop, is_greedy: int) -> int:
    """Hand out the tasks by priority, each once its predecessors are. Return false at a cycle.

    If greedy, the task that can start first goes first, on the machine that suits it best. If not,
    the modes are given.
    """
    tasks, waiting, done, requeues = shop.tasks, 0, 0, _REQUEUES_PER_TASK * shop.size
    for number in range(shop.machine_count):
        shop.machines[number].size = 0
    for number in range(1, shop.sink):
        tasks[number].mark = tasks[number + 1].first_before - tasks[number].first_before
        if tasks[number].mark == 0:
            waiting = _push(shop, waiting, number)
    while waiting:
        number, waiting = _pop(shop, waiting), waiting - 1
        task = tasks[number]
        if is_greedy:
            start = _choose_mode(shop, number)
            if start > task.priority[0] and requeues:
                task.priority, requeues = (start, task.priority[1]), requeues - 1
                waiting = _push(shop, waiting, number)
                continue
        _insert(shop, number, task.mode, _last_on(shop, shop.modes[task.mode]), NOBODY)
        _find_head(shop, number)
        shop.order[done], task.rank, done = number, done, done + 1
        for at in range(task.first_after, tasks[number + 1].first_after):
            later = shop.arcs[at].task
            tasks[later].mark -= later != shop.sink
            if tasks[later].mark == 0 and later != shop.sink:
                waiting = _push(shop, waiting, later)
    if done < shop.sink - 1:
        return 0
    shop.order[done] = shop.sink
    _retime(shop, done, done - 1)
    remember(shop)
    return 1


@inline
def _last_on(shop: Shop, mode: Mode) -> int:
    machine = shop.machines[mode.machine]
    return shop.lines[machine.first + machine.size - 1] if machine.size else NOBODY


@inline
def _choose_mode(shop: Shop, number: int) -> int:
    """Return its start. Work counts twice, since it holds up the machine as well as the job."""
    task, ready, least, chosen = shop.tasks[number], _ready(shop, number, NO_PATH), NEVER, 0
    for own in range(task.first_mode, shop.tasks[number + 1].first_mode):
        mode = shop.modes[own]
        last = shop.tasks[_last_on(shop, mode)]
        free = last.end + shop.setups[last.row + mode.column]
        start, end = timed(mode.calendar, max(ready, free, mode.release), mode.work)
        shop.ticks += 1
        if end + mode.work < least:
            task.mode, least, chosen = own, end + mode.work, start
    return chosen


@routine
def _push(shop: Shop, size: int, number: int) -> int:
    heap, hole, priority = shop.line, size, shop.tasks[number].priority
    while hole and shop.tasks[heap[hole - 1 >> 1]].priority > priority:
        heap[hole], hole = heap[hole - 1 >> 1], hole - 1 >> 1
    heap[hole] = number
    return size + 1


@inline
def _pop(shop: Shop, size: int) -> int:
    """The hole sinks to a leaf, where the last task is pushed."""
    heap, tasks, first, hole = shop.line, shop.tasks, shop.line[0], 0
    while 2 * hole + 1 < size - 1:
        child = 2 * hole + 1
        child += (
            child + 1 < size - 1 and tasks[heap[child + 1]].priority < tasks[heap[child]].priority
        )
        heap[hole], hole = heap[child], child
    _push(shop, hole, heap[size - 1])
    shop.ticks += 8
    return first
