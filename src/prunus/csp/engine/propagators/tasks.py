"""What the scheduling propagators know of tasks. They narrow starts in both directions of time."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.core.changes import because
from prunus.csp.engine.core.domains import high, low
from prunus.csp.engine.core.layout import Engine
from prunus.csp.engine.core.literals import View, at_least, at_most, negated
from prunus.csp.engine.flat import BOUNDS, RISE, Flat
from prunus.native.image import Place, Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine


class Task(Struct):
    start_view: Pair
    duration_view: Pair
    demand_view: Pair
    # As `read_tasks` found them:
    start: Pair  # or, looking backward, the negated end of the least duration
    duration: int
    demand: int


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
        task.duration, task.demand = (duration, demand) if duration and demand else (0, 0)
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
    state_size(e, task)


def resource_of(
    flat: Flat,
    starts: Sequence[View],
    durations: Sequence[View],
    demands: Sequence[View],
    capacity: View,
) -> tuple[Place, list[tuple[Sequence[View], int]]]:
    """Return the record, and the events to wake on."""
    size = len(starts)
    rows = [(*a, *b, *c, 0, 0, 0, 0) for a, b, c in zip(starts, durations, demands, strict=True)]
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
    sizes = [view for view in (*durations, *demands, negated(capacity)) if flat.width(view) > 1]
    record = flat.image.record(Resource, forward=forward, backward=backward)
    return record, [(starts, BOUNDS), (sizes, RISE)]
