"""A machine that does one task at a time, where tasks may be optional (Vilím, 2004).

Both propagators take O(n log n) steps, and narrow the starts in both directions of time. A task
that may yet be absent pushes no other, and keeps its start, which its alternatives may share. It is
made absent once it would be pushed too far.

The leaves of the Θ-Λ tree are the tasks in order of release. A leaf is white (in Θ), grey (in Λ) or
empty. A node knows the earliest end of its white tasks, and of those with any one grey task.
"""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    Literal,
    View,
    at_least,
    at_most,
    high,
    low,
    negated,
    negation,
)
from prunus.csp.engine.cdcl.layout import OPTIONAL, SLOW, Engine
from prunus.csp.engine.cdcl.trail import because, conclude
from prunus.csp.engine.flat import BOUNDS, RISE, Flat
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.native.memory import Place, Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_NEVER = -(1 << 62)
_EMPTY, _GREY, _WHITE = range(3)


class Task(Struct):
    start_view: Pair
    duration_view: Pair  # at least 1 if it is present
    presence: Pair  # a bound
    # As `read_tasks` found them:
    start: Pair  # or, looking backward, the negated end of the least duration
    duration: int  # 0 if it is absent
    is_present: int
    leaf: int


class Node(Struct):
    work: int
    end: int
    grey_work: int
    grey_end: int


class Direction(Struct):
    """Each order is by the keys before it."""

    size: int
    backward: int
    tasks: Pointer[Task]
    releases: Pointer[int]
    by_release: Pointer[int]
    lates: Pointer[int]  # the latest starts, or for edge finding the latest ends
    by_late: Pointer[int]
    ends: Pointer[int]  # the earliest
    by_end: Pointer[int]
    nodes: Pointer[Node]  # from 1, with the children of n at 2n and 2n + 1
    owners: Pointer[int]  # by node: the task of a leaf
    first_leaf: int
    leaf_end: int


class Machine(Struct):
    forward: Direction
    backward: Direction


def machine_of(
    flat: Flat, tasks: Sequence[tuple[View, View, Literal]]
) -> tuple[Place, list[tuple[Sequence[View], int]]]:
    """From starts, durations and presences: the record, and the events to wake on."""
    size, rows = len(tasks), [(*a, *b, *c, 0, 0, 0, 0, 0) for a, b, c in tasks]
    forward, backward = (
        flat.image.record(
            Direction,
            size=size,
            backward=backward,
            tasks=rows,
            **dict.fromkeys(("releases", "lates", "ends"), Zeros(size)),
            **dict.fromkeys(("by_release", "by_late", "by_end"), range(size)),
            **dict.fromkeys(("nodes", "owners"), Zeros(4 * size)),
        )
        for backward in (0, 1)
    )
    sizes = [view for task in tasks for view in task[1:] if flat.width(view) > 1]
    record = flat.image.record(Machine, forward=forward, backward=backward)
    return record, [([start for start, _, _ in tasks], BOUNDS), (sizes, RISE)]


def post_disjunctive(
    flat: Flat, tasks: Sequence[tuple[View, View, Literal]], *, is_redundant: bool
) -> None:
    """It is redundant if Booleans order all the pairs."""
    kernels = [(edge_finding, OPTIONAL), (detect_precedences, SLOW)]
    for kernel, priority in kernels[:1] if is_redundant else kernels:
        record, watched = machine_of(flat, tasks)  # Each keeps its own orders nearly sorted.
        flat.propagator(kernel, record, priority, watched)


@routine
def read_tasks(e: Engine, c: Direction, by_deadline: bool) -> None:
    """Give a leaf to each task that is not absent."""
    count = 0
    for place in range(c.size):
        task = c.tasks[place]
        duration, (side, offset) = max(low(e, task.duration_view), 1), task.start_view
        task.start = negated((side, offset + duration)) if c.backward else (side, offset)
        head, value = task.presence
        task.is_present = e.lows[head] >= value
        task.duration = duration if value + e.lows[head ^ 1] <= 0 else 0
        c.releases[place] = low(e, task.start)
        c.ends[place] = c.releases[place] + duration
        c.lates[place] = high(e, task.start) + duration * by_deadline
        count += task.duration > 0
    sort_by(e, c.by_release, c.releases, c.size)
    sort_by(e, c.by_late, c.lates, c.size)
    c.first_leaf = 1
    while c.first_leaf < count:
        c.first_leaf *= 2
    c.leaf_end = c.first_leaf
    for rank in range(c.size):
        place = c.by_release[rank]
        if c.tasks[place].duration:
            c.tasks[place].leaf, c.owners[c.leaf_end] = c.leaf_end, place
            c.leaf_end += 1
    for number in range(1, 2 * c.first_leaf):
        node = c.nodes[number]
        node.work, node.end, node.grey_work, node.grey_end = 0, _NEVER, 0, _NEVER
    e.ticks += c.size


@inline
def _paint(c: Direction, place: int, colour: int) -> int:
    task = c.tasks[place]
    node, end = c.nodes[task.leaf], c.ends[place]
    node.work, node.end = (task.duration, end) if colour == _WHITE else (0, _NEVER)
    node.grey_work, node.grey_end = (task.duration, end) if colour != _EMPTY else (0, _NEVER)
    return task.leaf


@inline
def _join(c: Direction, number: int, with_grey: bool) -> None:
    node, left, right = c.nodes[number], c.nodes[2 * number], c.nodes[2 * number + 1]
    node.work, node.end = left.work + right.work, max(left.end + right.work, right.end)
    if with_grey:
        node.grey_work = max(left.grey_work + right.work, left.work + right.grey_work)
        node.grey_end = max(left.grey_end + right.work, left.end + right.grey_work, right.grey_end)


@inline
def _repaint(e: Engine, c: Direction, place: int, colour: int, with_grey: bool) -> None:
    number, depth = _paint(c, place, colour) >> 1, 0
    while number:
        _join(c, number, with_grey)
        number, depth = number >> 1, depth + 1
    e.ticks += depth + 1 >> 2 - with_grey


@inline
def _critical_leaf(c: Direction, number: int) -> int:
    """The last one from which the white tasks below a node take until its earliest end."""
    while number < c.first_leaf:
        number = 2 * number + (c.nodes[2 * number + 1].end == c.nodes[number].end)
    return number


@inline
def _release_of(c: Direction, leaf: int) -> int:
    return c.releases[c.owners[leaf]]


@inline
def state_duration(e: Engine, task: Task) -> None:
    if task.duration > 1:
        because(e, at_least(task.duration_view, task.duration))


@routine
def _state_white(e: Engine, c: Direction, first: int, latest: int, by_deadline: bool) -> None:
    """That the white tasks from this leaf on start no earlier than it, and start or end by then."""
    e.ticks += c.leaf_end - first >> 1
    for leaf in range(first, c.leaf_end):
        if c.nodes[leaf].work:
            task = c.tasks[c.owners[leaf]]
            because(e, at_least(task.start, _release_of(c, first)))
            because(e, at_most(task.start, latest - task.duration * by_deadline))
            because(e, task.presence)
            state_duration(e, task)


@inline
def can_push(e: Engine, task: Task, bound: int) -> bool:
    return bound > (low(e, task.start) if task.is_present else high(e, task.start))


@routine
def push(e: Engine, task: Task, release: int, bound: int) -> bool:
    """The premises so far put it at the bound, if it is present and starts from its release on."""
    because(e, at_least(task.start, release))
    state_duration(e, task)
    if task.is_present:
        because(e, task.presence)
        return conclude(e, at_least(task.start, bound))
    because(e, at_most(task.start, bound - 1))
    return conclude(e, negation(task.presence))


def detect_precedences(e: Engine, c: Machine, tag: int) -> bool:
    """A task comes after all those that must start before it can end."""
    return _detect(e, c.forward) and _detect(e, c.backward)


@routine
def _detect(e: Engine, c: Direction) -> bool:
    read_tasks(e, c, False)
    sort_by(e, c.by_end, c.ends, c.size)
    begun = 0
    for rank in range(c.size):
        place = c.by_end[rank]
        task, end = c.tasks[place], c.ends[place]
        if not task.duration:
            continue
        is_white = c.nodes[task.leaf].work > 0
        if is_white:
            _repaint(e, c, place, _EMPTY, False)
        while begun < c.size and c.lates[c.by_late[begun]] < end:
            other, begun = c.by_late[begun], begun + 1
            if other == place:
                is_white = task.is_present != 0
            elif c.tasks[other].is_present:
                _repaint(e, c, other, _WHITE, False)
        if can_push(e, task, c.nodes[1].end):
            first, latest = _critical_leaf(c, 1), _NEVER
            for leaf in range(first, c.leaf_end):
                latest = max(latest, c.lates[c.owners[leaf]]) if c.nodes[leaf].work else latest
            _state_white(e, c, first, latest, False)
            if not push(e, task, latest + 1 - task.duration, c.nodes[1].end):
                return False
        if is_white:
            _repaint(e, c, place, _WHITE, False)
    return True


def edge_finding(e: Engine, c: Machine, tag: int) -> bool:
    """Overload checking, and edge finding (Carlier and Pinson, 1989).

    A task that cannot fit before the deadline of a set of others comes after them all.
    """
    return _find_edges(e, c.forward) and _find_edges(e, c.backward)


@routine
def _find_edges(e: Engine, c: Direction) -> bool:
    read_tasks(e, c, True)
    for leaf in range(c.first_leaf, c.leaf_end):
        _paint(c, c.owners[leaf], _WHITE if c.tasks[c.owners[leaf]].is_present else _GREY)
    for number in range(c.first_leaf - 1, 0, -1):
        _join(c, number, True)
    root = c.nodes[1]
    for rank in range(c.size - 1, -1, -1):
        last = c.by_late[rank]
        if not c.tasks[last].duration:
            continue
        if root.end > c.lates[last]:
            _state_white(e, c, _critical_leaf(c, 1), root.end - 1, True)
            return conclude(e, FALSE)
        while root.grey_end > c.lates[last]:
            first, grey = _grey_leaves(c)
            if not _put_last(e, c, c.owners[grey], first):
                return False
            _repaint(e, c, c.owners[grey], _EMPTY, True)
        if c.tasks[last].is_present:
            _repaint(e, c, last, _GREY, True)
    return True


@inline
def _grey_leaves(c: Direction) -> tuple[int, int]:
    """Of the tasks that take until the root's grey end: the first, and the grey one."""
    number = 1
    while number < c.first_leaf:
        end, left, right = c.nodes[number].grey_end, c.nodes[2 * number], c.nodes[2 * number + 1]
        if end != right.grey_end and end != left.grey_end + right.work:
            grey, extra = 2 * number + 1, right.grey_work - right.work
            while grey < c.first_leaf:
                grey = 2 * grey + (c.nodes[2 * grey].grey_work - c.nodes[2 * grey].work != extra)
            return _critical_leaf(c, 2 * number), grey
        number = 2 * number + (end == right.grey_end)
    return number, number


@inline
def _put_last(e: Engine, c: Direction, place: int, first: int) -> bool:
    """It ends no earlier than the overrun, by which all the white tasks are over."""
    task, overrun, bound = c.tasks[place], c.nodes[1].grey_end, c.nodes[1].end
    if not task.is_present and c.lates[place] < overrun:
        _state_white(e, c, first, overrun - 1, True)
        return push(e, task, _release_of(c, first), overrun - task.duration)
    if not can_push(e, task, bound):
        return True
    _state_white(e, c, first, overrun - 1, True)
    _state_white(e, c, _critical_leaf(c, 1), overrun - 1, True)
    return push(e, task, _release_of(c, first), bound)
