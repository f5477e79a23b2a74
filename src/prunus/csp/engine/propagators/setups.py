"""Set-up times on a machine that has too many tasks for a Boolean on each pair.

A task that cannot come before another comes after it, by their set-up or by way of a third task.
"""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import Literal, View, at_least, at_most, negation
from prunus.csp.engine.cdcl.layout import SLOW, Engine
from prunus.csp.engine.cdcl.trail import because
from prunus.csp.engine.flat import RISE, Flat
from prunus.csp.engine.propagators.disjunctive import (
    Direction,
    Machine,
    can_push,
    machine_of,
    push,
    read_tasks,
    state_duration,
)
from prunus.csp.model.domain import Integers
from prunus.native.structs import Pointer, Struct, inline, routine


class Changeovers(Struct):
    machine: Machine
    setups: Pointer[int]
    gaps: Pointer[int]  # the least, whatever runs between


def post_setups(
    flat: Flat, tasks: Sequence[tuple[View, View, Literal]], setups: Integers, gaps: Integers
) -> None:
    machine, watched = machine_of(flat, tasks)
    record = flat.image.record(Changeovers, machine=machine, setups=setups, gaps=gaps)
    absences = [negation(presence) for _, _, presence in tasks if flat.width(presence) > 1]
    flat.propagator(keep_setups, record, SLOW, [*watched, (absences, RISE)])


def keep_setups(e: Engine, c: Changeovers, tag: int) -> bool:
    return _sweep(e, c, c.machine.forward) and _sweep(e, c, c.machine.backward)


@inline
def _cell(way: Direction, first: int, second: int) -> int:
    return second * way.size + first if way.backward else first * way.size + second


@routine
def _sweep(e: Engine, c: Changeovers, way: Direction) -> bool:
    """The latest go first, so that a task is pushed once and not by each in turn."""
    read_tasks(e, way, False)
    for rank in range(way.size - 1, -1, -1):
        first = way.by_release[rank]
        task, end = way.tasks[first], way.ends[first]
        if not task.is_present:
            continue
        e.ticks += way.size >> 2
        for second in range(way.size):
            other, back = way.tasks[second], c.gaps[_cell(way, second, first)]
            if way.ends[second] + back <= way.lates[first] or second == first or not other.duration:
                continue
            setup = c.setups[_cell(way, first, second)]
            if not can_push(e, other, end + setup):
                continue
            bound = _by_way_of_others(e, c, way, (first, second), end + setup, False)
            if can_push(e, other, bound):
                _by_way_of_others(e, c, way, (first, second), bound, True)
                because(e, task.presence)
                because(e, at_least(task.start, way.releases[first]))
                because(e, at_most(task.start, way.lates[first]))
                state_duration(e, task)
                if not push(e, other, way.lates[first] + 1 - other.duration - back, bound):
                    return False
    return True


@routine
def _by_way_of_others(
    e: Engine, c: Changeovers, way: Direction, pair: tuple[int, int], bound: int, explains: bool
) -> int:
    """Lower the bound to what a task between the two allows, or state why none can."""
    (first, second), end = pair, way.ends[pair[0]]
    if end + c.gaps[_cell(way, first, second)] >= bound:
        return bound
    e.ticks += way.size >> 1
    for third in range(way.size):
        task, ready = way.tasks[third], end + c.gaps[_cell(way, first, third)]
        rest = task.duration + c.gaps[_cell(way, third, second)]
        if third in pair:
            continue
        if not explains:
            if task.duration and way.lates[third] >= end:
                bound = min(bound, max(ready, way.releases[third]) + rest)
        elif not task.duration:
            because(e, negation(task.presence))
        else:
            state_duration(e, task)
            if ready + rest < bound:
                is_before = way.lates[third] < end
                because(
                    e,
                    at_most(task.start, end - 1)
                    if is_before
                    else at_least(task.start, bound - rest),
                )
    return bound
