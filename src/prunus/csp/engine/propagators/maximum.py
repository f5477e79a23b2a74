"""Some member reaches the result. Edges keep the members from passing it."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.core.changes import because, conclude, is_worthwhile
from prunus.csp.engine.core.domains import high, low
from prunus.csp.engine.core.layout import QUICK, Engine
from prunus.csp.engine.core.literals import View, at_least, at_most, negated
from prunus.csp.engine.flat import RISE, Flat
from prunus.native.structs import Pair, Pointer, Struct


class Maximum(Struct):
    size: int
    result: Pair
    members: Pointer[Pair]


def maximum(e: Engine, c: Maximum, tag: int) -> bool:
    least, highest, able = low(e, c.result), 0, 0
    e.ticks += c.size >> 2
    for place in range(c.size):
        able += high(e, c.members[place]) >= least
        if high(e, c.members[place]) > high(e, c.members[highest]):
            highest = place
    most = max(high(e, c.members[highest]), least - 1)
    if most < least or is_worthwhile(e, at_most(c.result, most)):
        for place in range(c.size):
            because(e, at_most(c.members[place], most))
        if not conclude(e, at_most(c.result, most)):
            return False
    if able > 1 or not is_worthwhile(e, at_least(c.members[highest], least)):
        return True
    because(e, at_least(c.result, least))
    for place in range(c.size):
        if place != highest:
            because(e, at_most(c.members[place], least - 1))
    return conclude(e, at_least(c.members[highest], least))


def post_maximum(flat: Flat, members: Sequence[View]) -> View:
    """Return a new variable that is the greatest of the members."""
    result = flat.new_variable(max(map(flat.low, members)), max(map(flat.high, members)))
    for member in members:
        flat.edge(member, result)
    record = flat.image.record(Maximum, size=len(members), result=result, members=list(members))
    flat.propagator(maximum, record, QUICK, [((result, *map(negated, members)), RISE)])
    return result
