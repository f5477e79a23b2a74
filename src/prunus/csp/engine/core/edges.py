"""Difference constraints, which scheduling is made of. They are too many to be propagators."""

from __future__ import annotations

from prunus.csp.engine.core.changes import because, conclude, post_bound
from prunus.csp.engine.core.layout import EDGE, STATED, Engine
from prunus.csp.engine.core.literals import FALSE, negation
from prunus.csp.engine.core.reasons import locate
from prunus.native.structs import inline, routine

_LONGEST_CYCLE = 1 << 16


@inline
def relax_edges(e: Engine, side: int) -> bool:
    """Follow the edges that have this side as their source or in their guard."""
    lows, e.cause = e.lows, EDGE
    e.ticks += (e.first_edge[side + 1] - e.first_edge[side]) >> 1
    for number in range(e.first_edge[side], e.first_edge[side + 1]):
        edge = e.edges[number]
        reach, guard = lows[edge.source] + edge.weight, edge.guard
        if lows[guard[0]] >= guard[1]:
            if not post_bound(e, (edge.target, reach), number):
                return False
        elif reach + lows[edge.target ^ 1] > 0 and not post_bound(e, negation(guard), number):
            return False
    return True


@routine
def has_no_cycle(e: Engine, index: int) -> bool:
    """Fail if edges raised a bound from an earlier bound of the same side.

    They would go on doing so for as long as the domain is wide.
    """
    side = e.trail[index].head
    for _ in range(_LONGEST_CYCLE):
        entry = e.trail[index]
        if index == 0 or entry.cause != EDGE or entry.head != e.edges[entry.hint].target:
            break
        edge = e.edges[entry.hint]
        because(e, edge.guard)
        if edge.source == side:
            e.cause = STATED
            return conclude(e, FALSE)
        index = locate(e, (edge.source, entry.value - edge.weight))[0]
        if e.trail[index].value != entry.value - edge.weight:
            break
    e.premise_count = e.reason_start
    return True
