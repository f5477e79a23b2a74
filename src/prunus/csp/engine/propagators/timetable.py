"""Time-tabling for cumulative: no task may overload the parts of others that are certain.

A task is certain to run from its latest start to its earliest end. The reasons are those of Schutt
and others (2011), which name a single moment where they can.
"""

from __future__ import annotations

from prunus.csp.engine.core.changes import because, conclude
from prunus.csp.engine.core.domains import high, is_fixed, low
from prunus.csp.engine.core.layout import Engine
from prunus.csp.engine.core.literals import at_least, at_most
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.csp.engine.propagators.tasks import (
    Resource,
    Tasks,
    read_tasks,
    state_size,
    state_window,
)
from prunus.native.structs import inline, routine

_NOBODY = -1


def timetable(e: Engine, c: Resource, tag: int) -> bool:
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
        if task.demand + c.scratch[peak][1] > high(e, c.capacity) and not is_fixed(e, task.start):
            if not _postpone(e, c, place, steps):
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
        begins[place], ends[place] = high(e, task.start), low(e, task.start) + task.duration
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


@inline
def _postpone(e: Engine, c: Tasks, place: int, steps: int) -> bool:
    task, room = c.tasks[place], high(e, c.capacity) - c.tasks[place].demand
    for step in range(steps - 1):
        (begin, load), end = c.scratch[step], c.scratch[step + 1][0]
        earliest_end = low(e, task.start) + task.duration
        if begin >= earliest_end:
            break
        own = c.first_keys[place] <= begin < c.second_keys[place]
        if load > room and end > low(e, task.start) and not own:
            moment = min(end, earliest_end) - 1
            because(e, at_most(c.capacity, room + task.demand))
            because(e, at_least(task.start, moment + 1 - task.duration))
            state_size(e, task)
            _state_load(e, c, moment, end, room + 1, place)
            if not conclude(e, at_least(task.start, end)):
                return False
    e.ticks += steps >> 2
    return True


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
