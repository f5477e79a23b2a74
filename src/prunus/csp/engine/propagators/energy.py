"""Reasoning on the work that must be done between a release time and a deadline.

`overload` bounds a capacity by it. `edge_finding` is for a resource that does one task at a time:
a task that cannot fit before the deadline of a set of others comes after them all (Carlier and
Pinson, 1989).
"""

from __future__ import annotations

from prunus.csp.engine.core.changes import because, conclude
from prunus.csp.engine.core.domains import low
from prunus.csp.engine.core.layout import Engine
from prunus.csp.engine.core.literals import FALSE, at_least
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.csp.engine.propagators.tasks import (
    Resource,
    Tasks,
    latest_end,
    read_tasks,
    state_size,
    state_window,
)
from prunus.native.structs import inline, routine

_NEVER = -(1 << 62)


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
    return c.second_keys[place] <= deadline and c.tasks[place].duration > 0


@routine
def _state_set(e: Engine, c: Tasks, first: int, deadline: int, release: int, end: int) -> None:
    """That the due tasks from rank `first` on lie between `release` and `end`."""
    for rank in range(first, c.size):
        place = c.first_order[rank]
        if _is_due(c, place, deadline):
            state_window(e, c.tasks[place], release, end - c.tasks[place].duration)


def overload(e: Engine, resource: Resource, tag: int) -> bool:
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


def edge_finding(e: Engine, resource: Resource, tag: int) -> bool:
    return _sweep(e, resource.forward) and _sweep(e, resource.backward)


@routine
def _sweep(e: Engine, c: Tasks) -> bool:
    _read_windows(e, c)
    for last in range(c.size):
        if c.tasks[last].duration and not _find_edges(e, c, c.second_keys[last]):
            return False
    return True


@inline
def _find_edges(e: Engine, c: Tasks, deadline: int) -> bool:
    if not _sum_up(e, c, deadline):
        return False
    best, best_end = -1, _NEVER  # The rank so far from which the due tasks end latest.
    for rank in range(c.size):
        place = c.first_order[rank]
        end = c.first_keys[place] + c.scratch[rank][0]
        if _is_due(c, place, deadline):
            if end > best_end:
                best, best_end = rank, end
        elif c.tasks[place].duration and c.scratch[0][0]:
            first, end = (best, best_end) if best_end >= end else (rank, end)
            overrun = end + c.tasks[place].duration
            if overrun > deadline and not _put_last(e, c, place, first, deadline, overrun):
                return False
    return True


@inline
def _sum_up(e: Engine, c: Tasks, deadline: int) -> bool:
    """For each rank: the due work from there on, and the rank from which it ends latest."""
    work, critical, end = 0, -1, _NEVER
    for rank in range(c.size - 1, -1, -1):
        place = c.first_order[rank]
        if _is_due(c, place, deadline):
            work += c.tasks[place].duration
            if c.first_keys[place] + work > end:
                critical, end = rank, c.first_keys[place] + work
            if end > deadline:
                _state_set(e, c, rank, deadline, c.first_keys[place], end - 1)
                return conclude(e, FALSE)
        c.scratch[rank] = work, critical
    return True


@inline
def _put_last(e: Engine, c: Tasks, place: int, first: int, deadline: int, overrun: int) -> bool:
    task, critical = c.tasks[place], c.scratch[first][1]
    if critical < 0:
        return True
    release, later_release = (
        c.first_keys[c.first_order[first]],
        c.first_keys[c.first_order[critical]],
    )
    bound = later_release + c.scratch[critical][0]
    if bound <= low(e, task.start):
        return True
    because(e, at_least(task.start, release))
    state_size(e, task)
    _state_set(e, c, first, deadline, release, overrun - 1)
    _state_set(e, c, critical, deadline, later_release, overrun - 1)
    return conclude(e, at_least(task.start, bound))
