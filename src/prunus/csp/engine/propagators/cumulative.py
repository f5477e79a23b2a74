"""Scheduling on a shared resource: time-tabling and overload checking.

Time-tabling narrows the starts in both directions of time. A task that may yet be absent loads
nothing, and is made absent once it fits nowhere.
"""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    Literal,
    View,
    at_least,
    at_most,
    high,
    is_fixed,
    low,
    negated,
    negation,
)
from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.cdcl.trail import because, conclude
from prunus.csp.engine.flat import BOUNDS, RISE, Flat
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.native.memory import Place, Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_NOBODY = -1
_FAILED = -(1 << 62)


class Task(Struct):
    start_view: Pair
    duration_view: Pair
    demand_view: Pair
    presence: Pair  # a bound
    # As `read_tasks` found them:
    start: Pair  # or, looking backward, the negated end of the least duration
    duration: int
    demand: int
    is_present: int


class Tasks(Struct):
    """One direction's view of the tasks, with two orders of them and the keys of each."""

    size: int
    backward: int
    capacity: Pair
    tasks: Pointer[Task]
    first_keys: Pointer[int]
    first_order: Pointer[int]
    second_keys: Pointer[int]
    second_order: Pointer[int]
    scratch: Pointer[Pair]


class Resource(Struct):
    forward: Tasks
    backward: Tasks


@routine
def read_tasks(e: Engine, c: Tasks) -> None:
    """A task that may take no time or demand nothing counts as doing neither."""
    e.ticks += c.size
    for place in range(c.size):
        task = c.tasks[place]
        duration, demand = low(e, task.duration_view), low(e, task.demand_view)
        head, value = task.presence
        counts = duration and demand and value + e.lows[head ^ 1] <= 0
        task.duration, task.demand = (duration, demand) if counts else (0, 0)
        task.is_present = e.lows[head] >= value
        side, offset = task.start_view
        task.start = negated((side, offset + task.duration)) if c.backward else (side, offset)


@inline
def latest_end(e: Engine, task: Task) -> int:
    return high(e, task.start) + task.duration


@routine
def state_size(e: Engine, task: Task) -> None:
    because(e, at_least(task.duration_view, task.duration))
    because(e, at_least(task.demand_view, task.demand))


@routine
def state_window(e: Engine, task: Task, earliest: int, latest: int) -> None:
    """That the task starts in this window, and is as large as it was read."""
    because(e, at_least(task.start, earliest))
    because(e, at_most(task.start, latest))
    because(e, task.presence)
    state_size(e, task)


def resource_of(
    flat: Flat,
    starts: Sequence[View],
    durations: Sequence[View],
    demands: Sequence[View],
    capacity: View,
    presences: Sequence[Literal],
) -> tuple[Place, list[tuple[Sequence[View], int]]]:
    """Return the record, and the events to wake on."""
    size = len(starts)
    tasks = zip(starts, durations, demands, presences, strict=True)
    rows = [(*a, *b, *c, *d, 0, 0, 0, 0, 0) for a, b, c, d in tasks]
    forward, backward = (
        flat.image.record(
            Tasks,
            size=size,
            backward=backward,
            capacity=capacity,
            tasks=rows,
            first_keys=Zeros(size),
            first_order=list(range(size)),
            second_keys=Zeros(size),
            second_order=list(range(size)),
            scratch=Zeros(2 * size + 1),
        )
        for backward in (0, 1)
    )
    sizes = [x for x in (*durations, *demands, negated(capacity), *presences) if flat.width(x) > 1]
    record = flat.image.record(Resource, forward=forward, backward=backward)
    return record, [(starts, BOUNDS), (sizes, RISE)]


def time_tabling(e: Engine, c: Resource, tag: int) -> bool:
    """Time-tabling for cumulative: no task may overload the parts of others that are certain.

    A task is certain to run from its latest start to its earliest end. The reasons are those of
    Schutt and others (2011), which name a single moment where they can.
    """
    return _sweep(e, c.forward) and _sweep(e, c.backward)


@routine
def _sweep(e: Engine, c: Tasks) -> bool:
    steps, peak = _build_profile(e, c)
    if steps == 0:
        return True
    moment, load = c.scratch[peak]
    if load > low(e, c.capacity):
        load = min(load, high(e, c.capacity) + 1)
        moment += (c.scratch[peak + 1][0] - moment) // 2
        _state_load(e, c, moment, moment + 1, load, _NOBODY)
        if not conclude(e, at_least(c.capacity, load)):
            return False
    for place in range(c.size):
        task = c.tasks[place]
        if task.demand and task.demand + c.scratch[peak][1] > high(e, c.capacity):
            if not task.is_present:
                if _postpone(e, c, place, steps, False) > high(e, task.start):
                    because(e, at_most(task.start, _postpone(e, c, place, steps, True) - 1))
                    if not conclude(e, negation(task.presence)):
                        return False
            elif not is_fixed(e, task.start) and _postpone(e, c, place, steps, True) == _FAILED:
                return False
    return True


@inline
def _build_profile(e: Engine, c: Tasks) -> tuple[int, int]:
    """Fill `scratch` with each time that the load may change, and the load from then on.

    Return the number of these steps, and which is the highest.
    """
    read_tasks(e, c)
    begins, ends = c.first_keys, c.second_keys
    for place in range(c.size):
        task = c.tasks[place]
        begins[place] = high(e, task.start)
        ends[place] = low(e, task.start) + task.duration * task.is_present
    sort_by(e, c.first_order, begins, c.size)
    sort_by(e, c.second_order, ends, c.size)
    begun, ended, steps, load = 0, 0, 0, 0
    while ended < c.size:
        rising = begun < c.size and begins[c.first_order[begun]] < ends[c.second_order[ended]]
        place = c.first_order[begun] if rising else c.second_order[ended]
        begun, ended = begun + rising, ended + (not rising)
        if begins[place] < ends[place]:
            moment = begins[place] if rising else ends[place]
            load += c.tasks[place].demand if rising else -c.tasks[place].demand
            steps += steps == 0 or c.scratch[steps - 1][0] != moment
            c.scratch[steps - 1] = moment, load
    peak = 0
    for step in range(steps):
        peak = step if c.scratch[step][1] > c.scratch[peak][1] else peak
    return steps, peak


@routine
def _postpone(e: Engine, c: Tasks, place: int, steps: int, explains: bool) -> int:
    """Return its earliest start. Only a task that is present moves, one step at a time."""
    task, room = c.tasks[place], high(e, c.capacity) - c.tasks[place].demand
    start = low(e, task.start)
    if explains and not task.is_present:
        because(e, at_least(task.start, start))
    for step in range(steps - 1):
        (begin, load), end = c.scratch[step], c.scratch[step + 1][0]
        if begin >= start + task.duration or start > high(e, task.start):
            break
        own = c.first_keys[place] <= begin < c.second_keys[place]
        if load > room and end > start and not own:
            moment, start = min(end, start + task.duration) - 1, end
            if explains:
                because(e, at_most(c.capacity, room + task.demand))
                state_size(e, task)
                _state_load(e, c, moment, end, room + 1, place)
            if task.is_present:
                because(e, at_least(task.start, moment + 1 - task.duration))
                because(e, task.presence)
                if not conclude(e, at_least(task.start, end)):
                    return _FAILED
                start = low(e, task.start)
    e.ticks += steps >> 2
    return start


@routine
def _state_load(e: Engine, c: Tasks, begin: int, end: int, load: int, other_than: int) -> None:
    """That tasks which demand this much are certain to run from `begin` to `end`."""
    e.ticks += c.size >> 2
    for place in range(c.size):
        certain = c.first_keys[place] <= begin and end <= c.second_keys[place]
        if load > 0 and certain and place != other_than:
            task = c.tasks[place]
            state_window(e, task, end - task.duration, begin)
            load -= task.demand


@routine
def _read_windows(e: Engine, c: Tasks) -> None:
    """The first keys are release times, in order, and the second are deadlines."""
    read_tasks(e, c)
    for place in range(c.size):
        task = c.tasks[place]
        c.first_keys[place], c.second_keys[place] = low(e, task.start), latest_end(e, task)
    sort_by(e, c.first_order, c.first_keys, c.size)
    e.ticks += c.size * c.size >> 2


@inline
def _is_due(c: Tasks, place: int, deadline: int) -> bool:
    task = c.tasks[place]
    return c.second_keys[place] <= deadline and task.duration * task.is_present > 0


@routine
def _state_set(e: Engine, c: Tasks, first: int, deadline: int, release: int, end: int) -> None:
    """That the due tasks from rank `first` on lie between `release` and `end`."""
    for rank in range(first, c.size):
        place = c.first_order[rank]
        if _is_due(c, place, deadline):
            state_window(e, c.tasks[place], release, end - c.tasks[place].duration)


def overload(e: Engine, resource: Resource, tag: int) -> bool:
    """Overload checking: the work between a release time and a deadline bounds the capacity."""
    c = resource.forward
    _read_windows(e, c)
    for last in range(c.size):
        deadline, work = c.second_keys[last], 0
        for rank in range(c.size - 1, -1, -1):
            place = c.first_order[rank]
            if not _is_due(c, place, deadline):
                continue
            work += c.tasks[place].duration * c.tasks[place].demand
            span = deadline - c.first_keys[place]
            if float(work) >= float(span) * low(e, c.capacity):
                needed = -(-work // span)
                if needed > low(e, c.capacity):
                    _state_set(e, c, rank, deadline, c.first_keys[place], deadline)
                    if not conclude(e, at_least(c.capacity, needed)):
                        return False
    return True
