"""Bounds consistency for all_different (Puget, 1998; López-Ortiz and others, 2003).

A Hall interval has as many members within it as it has values, so the others must start beyond it.
Members are taken by their upper bounds, and each gets the least free value from its lower bound on.
The values in use form runs; a run that ends at the current upper bound is a Hall interval.
"""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.core.changes import because, conclude
from prunus.csp.engine.core.domains import high, low
from prunus.csp.engine.core.layout import OPTIONAL, Engine
from prunus.csp.engine.core.literals import FALSE, View, at_least, at_most, negated
from prunus.csp.engine.flat import BOUNDS, Flat
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.native.image import Place, Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine


class Run(Struct):
    """By the rank of a member's lower bound. Runs that touch are joined, under the first."""

    parent: int
    last: int  # the last rank in it
    free: int  # the value after it


class Direction(Struct):
    size: int
    members: Pointer[Pair]
    lows: Pointer[int]
    highs: Pointer[int]
    by_low: Pointer[int]
    by_high: Pointer[int]
    ranks: Pointer[int]
    runs: Pointer[Run]
    halls: Pointer[Pair]  # the greatest Hall intervals so far, in order


class HallIntervals(Struct):
    upward: Direction
    downward: Direction


def hall_intervals(e: Engine, c: HallIntervals, tag: int) -> bool:
    return _raise_lows(e, c.upward) and _raise_lows(e, c.downward)


@routine
def _raise_lows(e: Engine, c: Direction) -> bool:
    _prepare(e, c)
    halls = 0
    for turn in range(c.size):
        member = c.by_high[turn]
        if c.lows[member] < c.highs[member] and not _leave_hall(e, c, member, halls):
            return False
        root = _root(c, c.ranks[member])
        start, end = c.lows[c.by_low[root]], c.highs[member]
        if c.runs[root].free > end:
            _state_members(e, c, start, end, -1)
            return conclude(e, FALSE)
        _take_value(c, root)
        if c.runs[root].free > end:
            while halls and c.halls[halls - 1][0] >= start:
                halls -= 1
            c.halls[halls] = start, end
            halls += 1
    return True


@inline
def _prepare(e: Engine, c: Direction) -> None:
    e.ticks += c.size
    for member in range(c.size):
        c.lows[member], c.highs[member] = low(e, c.members[member]), high(e, c.members[member])
    sort_by(e, c.by_low, c.lows, c.size)
    sort_by(e, c.by_high, c.highs, c.size)
    first = 0
    for rank in range(c.size):
        member = c.by_low[rank]
        first = first if c.lows[member] == c.lows[c.by_low[first]] else rank
        c.ranks[member] = c.runs[rank].parent = first
        c.runs[first].last, c.runs[first].free = rank, c.lows[member]


@inline
def _root(c: Direction, rank: int) -> int:
    while c.runs[rank].parent != rank:
        c.runs[rank].parent = c.runs[c.runs[rank].parent].parent
        rank = c.runs[rank].parent
    return rank


@inline
def _take_value(c: Direction, root: int) -> None:
    run = c.runs[root]
    run.free += 1
    following = run.last + 1
    if following < c.size and c.lows[c.by_low[following]] == run.free:
        c.runs[following].parent = root
        run.last, run.free = c.runs[following].last, c.runs[following].free


@inline
def _leave_hall(e: Engine, c: Direction, member: int, halls: int) -> bool:
    while halls and c.halls[halls - 1][0] > c.lows[member]:
        halls -= 1
    if halls == 0:
        return True
    start, end = c.halls[halls - 1]
    if not c.lows[member] <= end < c.highs[member]:
        return True
    because(e, at_least(c.members[member], start))
    _state_members(e, c, start, end, member)
    return conclude(e, at_least(c.members[member], end + 1))


@routine
def _state_members(e: Engine, c: Direction, start: int, end: int, outsider: int) -> None:
    e.ticks += c.size >> 1
    for member in range(c.size):
        if start <= c.lows[member] and c.highs[member] <= end and member != outsider:
            because(e, at_least(c.members[member], start))
            because(e, at_most(c.members[member], end))


def post_hall_intervals(flat: Flat, members: Sequence[View]) -> None:
    def direction(views: list[View]) -> Place:
        size = len(views)
        return flat.image.record(
            Direction,
            size=size,
            members=views,
            by_low=sorted(range(size), key=lambda member: flat.low(views[member])),
            by_high=sorted(range(size), key=lambda member: flat.high(views[member])),
            **dict.fromkeys(("lows", "highs", "ranks", "runs", "halls"), Zeros(size)),
        )

    upward, downward = direction(list(members)), direction([negated(x) for x in members])
    record = flat.image.record(HallIntervals, upward=upward, downward=downward)
    flat.propagator(hall_intervals, record, OPTIONAL, [(members, BOUNDS)])
