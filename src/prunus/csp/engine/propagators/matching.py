"""Arc consistency for all_different (Régin, 1994), for up to 64 values and 64 members.

Each member is matched to a value of its own. One member *leans on* another if it could take that
one's value. If none of those that a member leans on, directly or not, could take a free value, they
are a Hall set, and no outsider can have that member's value.
"""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.core.changes import because, fail, remove
from prunus.csp.engine.core.domains import BITS, window
from prunus.csp.engine.core.layout import OPTIONAL, Engine
from prunus.csp.engine.core.literals import View, at_least, at_most, differs
from prunus.csp.engine.core.reasons import high_then, low_then, was_true
from prunus.csp.engine.flat import ANY_CHANGE, Flat
from prunus.native.image import Zeros
from prunus.native.primitives import highest_bit, lowest_bit
from prunus.native.structs import Pair, Pointer, Struct, inline

_NONE = -1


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
