"""all_different at three strengths: on values, on bounds, and arc consistent."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    BITS,
    FALSE,
    LAST_BIT,
    LOG_BITS,
    TRUE,
    View,
    at_least,
    at_most,
    differs,
    equals,
    high,
    is_fixed,
    low,
    negated,
    window,
)
from prunus.csp.engine.cdcl.explanations import high_then, low_then, was_true
from prunus.csp.engine.cdcl.layout import IMMEDIATE, OPTIONAL, Engine
from prunus.csp.engine.cdcl.propagation import EVERYTHING
from prunus.csp.engine.cdcl.trail import because, conclude, fail, remove
from prunus.csp.engine.flat import ANY_CHANGE, BOUNDS, FIXING, Flat
from prunus.csp.engine.propagators.sorting import sort_by
from prunus.native.memory import Place, Zeros
from prunus.native.primitives import highest_bit, lowest_bit
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_NONE = -1


# Value consistency: a fixed member's value leaves the others.


class AllDifferent(Struct):
    size: int
    members: Pointer[Pair]


def exclude_fixed(e: Engine, c: AllDifferent, tag: int) -> bool:
    first, stop = (0, c.size) if tag == EVERYTHING else (tag, tag + 1)
    for owner in range(first, stop):
        if is_fixed(e, c.members[owner]):
            value = low(e, c.members[owner])
            e.ticks += c.size >> 2
            for block in range((c.size + LAST_BIT) >> LOG_BITS):
                holders = _holders(e, c, block * BITS, value)
                while holders:
                    place, holders = block * BITS + lowest_bit(holders), holders & holders - 1
                    if place != owner and not remove(e, c.members[place], value, owner):
                        return False
    return True


@inline
def _holders(e: Engine, c: AllDifferent, first: int, value: int) -> int:
    """A bit for each of up to 64 members whose bounds hold the value. A branch on each would be
    mispredicted too often."""
    holders = 0
    for bit in range(min(c.size - first, BITS)):
        member = c.members[first + bit]
        holders |= ((low(e, member) <= value) & (value <= high(e, member))) << bit
    return holders


def explain_exclusion(e: Engine, c: AllDifferent, hint: int, head: int, value: int) -> int:
    because(e, equals(c.members[hint], low(e, c.members[hint])))
    return 0


def post_exclusion(flat: Flat, members: Sequence[View]) -> None:
    record = flat.image.record(AllDifferent, size=len(members), members=list(members))
    flat.propagator(exclude_fixed, record, IMMEDIATE, [(members, FIXING)], explain_exclusion)
    if len(members) == 2 and flat.guard == TRUE:
        flat.unequal.append((members[0], members[1]))


# Bounds consistency for all_different (Puget, 1998; López-Ortiz and others, 2003).
#
# A Hall interval has as many members within it as it has values, so the others must start beyond
# it. Members are taken by their upper bounds, and each gets the least free value from its lower
# bound on. The values in use form runs; a run that ends at the current upper bound is a Hall
# interval.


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


# Arc consistency for all_different (Régin, 1994), for up to 64 values and 64 members.
#
# Each member is matched to a value of its own. One member *leans on* another if it could take that
# one's value. If none of those that a member leans on, directly or not, could take a free value,
# they are a Hall set, and no outsider can have that member's value.


class Member(Struct):
    variable: Pair  # a view
    matched: int
    values: int
    reach: int  # the members that it leans on, and itself


class Value(Struct):
    owner: int
    wanted_by: int  # during the search for an augmenting path


class Matching(Struct):
    size: int
    least: int  # the value of bit 0
    members: Pointer[Member]
    values: Pointer[Value]


def matching(e: Engine, c: Matching, tag: int) -> bool:
    """The hint is the Hall set, or a set with too few values, as a bit for each member."""
    taken = 0
    for place in range(c.size):
        member = c.members[place]
        member.values = window(e, member.variable, c.least)
        if member.matched != _NONE and not member.values >> member.matched & 1:
            member.matched = _NONE
        taken |= 0 if member.matched == _NONE else 1 << member.matched
    for place in range(c.size):
        if c.members[place].matched == _NONE:
            value, visited = _find_free_value(c, place, taken)
            if value == _NONE:
                return fail(e, visited)
            taken |= 1 << value
            _augment(c, value)
    return _prune(e, c, _close(e, c, taken))


@inline
def _find_free_value(c: Matching, start: int, taken: int) -> Pair:
    visited, waiting, seen = 0, 1 << start, 0
    while waiting:
        place = lowest_bit(waiting)
        visited, waiting = visited | 1 << place, waiting & waiting - 1
        fresh = c.members[place].values & ~seen
        seen |= fresh
        while fresh:
            value = lowest_bit(fresh & ~taken or fresh)
            fresh &= ~(1 << value)
            c.values[value].wanted_by = place
            if not taken >> value & 1:
                return value, visited
            waiting |= 1 << c.values[value].owner
    return _NONE, visited


@inline
def _augment(c: Matching, value: int) -> None:
    while value != _NONE:
        place = c.values[value].owner = c.values[value].wanted_by
        c.members[place].matched, value = value, c.members[place].matched


@inline
def _close(e: Engine, c: Matching, taken: int) -> int:
    """Fill in each member's reach (Warshall). Return the members that could take a free value."""
    loose = 0
    for place in range(c.size):
        member = c.members[place]
        loose |= (member.values & ~taken != 0) << place
        member.reach, rivals = 0, member.values & taken
        while rivals:
            member.reach |= 1 << c.values[lowest_bit(rivals)].owner
            rivals &= rivals - 1
    for middle in range(c.size):
        through = c.members[middle].reach
        if through & through - 1:
            e.ticks += c.size >> 2
            for place in range(c.size):
                c.members[place].reach |= through & -(c.members[place].reach >> middle & 1)
    e.ticks += c.size
    return loose


@inline
def _prune(e: Engine, c: Matching, loose: int) -> bool:
    for place in range(c.size):
        hall, value = c.members[place].reach, c.members[place].matched
        if not hall & loose:
            for other in range(c.size):
                outsider = c.members[other]
                if outsider.values >> value & 1 and not hall >> other & 1:
                    if not remove(e, outsider.variable, c.least + value, hall):
                        return False
    return True


def explain_matching(e: Engine, c: Matching, hint: int, head: int, value: int) -> int:
    """The members of the set had no values beyond those that they had between them."""
    union = 0
    for place in range(c.size):
        if hint >> place & 1:
            view = c.members[place].variable
            for candidate in range(low_then(e, view), high_then(e, view) + 1):
                union |= (not was_true(e, differs(view, candidate))) << candidate - c.least
    first, last = lowest_bit(union), highest_bit(union)
    for place in range(c.size):
        if hint >> place & 1:
            view = c.members[place].variable
            e.ticks += last - first
            because(e, at_least(view, c.least + first))
            because(e, at_most(view, c.least + last))
            for bit in range(first, last):
                if not union >> bit & 1:
                    because(e, differs(view, c.least + bit))
    return 0


def fits_a_word(flat: Flat, members: Sequence[View]) -> bool:
    span = max(map(flat.high, members)) - min(map(flat.low, members))
    return len(members) <= BITS and span < BITS


def post_matching(flat: Flat, members: Sequence[View]) -> None:
    record = flat.image.record(
        Matching,
        size=len(members),
        least=min(map(flat.low, members)),
        members=[(*view, _NONE, 0, 0) for view in members],
        values=Zeros(BITS),
    )
    flat.propagator(matching, record, OPTIONAL, [(members, ANY_CHANGE)], explain_matching)
