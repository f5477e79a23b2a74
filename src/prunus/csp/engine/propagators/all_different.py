"""A fixed member's value leaves the others. `hall_intervals` and `matching` see further."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.core.changes import because, remove
from prunus.csp.engine.core.domains import BITS, LAST_BIT, LOG_BITS, high, is_fixed, low
from prunus.csp.engine.core.layout import IMMEDIATE, Engine
from prunus.csp.engine.core.literals import View, equals
from prunus.csp.engine.core.propagation import EVERYTHING
from prunus.csp.engine.flat import FIXING, Flat
from prunus.native.primitives import lowest_bit
from prunus.native.structs import Pair, Pointer, Struct, inline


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
    if len(members) == 2:
        flat.unequal.append((members[0], members[1]))
