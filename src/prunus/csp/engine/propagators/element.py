"""result = entries[index]: the index keeps only entries that can match, and bounds the result."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    View,
    at_least,
    at_most,
    differs,
    equals,
    high,
    is_fixed,
    low,
    negated,
    next_value,
)
from prunus.csp.engine.cdcl.layout import QUICK, SLOW, Engine
from prunus.csp.engine.cdcl.trail import because, conclude, is_worthwhile
from prunus.csp.engine.flat import ANY_CHANGE, Flat, Lookup, Selection
from prunus.csp.engine.propagators.equal import make_equal, state_if_apart
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_SHORT = 16


class Element(Struct):
    size: int
    index: Pair
    result: Pair
    entries: Pointer[Pair]


def element(e: Engine, c: Element, tag: int) -> bool:
    place = low(e, c.index)
    while place <= high(e, c.index):
        e.ticks += 1
        if state_if_apart(e, c.entries[place], c.result):
            if not conclude(e, differs(c.index, place)):
                return False
        place = next_value(e, c.index, max(place, low(e, c.index) - 1))
    if is_fixed(e, c.index):
        chosen = low(e, c.index)
        return make_equal(e, c.entries[chosen], c.result, equals(c.index, chosen))
    return _raise_result(e, c, False) and _raise_result(e, c, True)


@inline
def _facing(view: View, downward: bool) -> View:
    return negated(view) if downward else view


@routine
def _raise_result(e: Engine, c: Element, downward: bool) -> bool:
    first, last, result = low(e, c.index), high(e, c.index), _facing(c.result, downward)
    least, place = high(e, result), first
    while place <= last and least > low(e, result):
        least = min(least, low(e, _facing(c.entries[place], downward)))
        place = next_value(e, c.index, place)
    if not is_worthwhile(e, at_least(result, least)):
        return True
    while first > 0 and low(e, _facing(c.entries[first - 1], downward)) >= least:
        first -= 1
    while last < c.size - 1 and low(e, _facing(c.entries[last + 1], downward)) >= least:
        last += 1
    because(e, at_least(c.index, first))
    because(e, at_most(c.index, last))
    e.ticks += last - first
    for place in range(first, last + 1):
        entry = _facing(c.entries[place], downward)
        because(e, at_least(entry, least) if low(e, entry) >= least else differs(c.index, place))
    return conclude(e, at_least(result, least))


def post_element(flat: Flat, index: View, entries: Sequence[View], result: View) -> None:
    """No view is negated, and the index is within the entries."""
    flat.give_holes(index, always=True)
    record = flat.image.record(
        Element, size=len(entries), index=index, result=result, entries=list(entries)
    )
    watched = index, result, *(entry for entry in entries if entry[0] and flat.width(entry) > 1)
    priority = QUICK if len(entries) <= _SHORT else SLOW
    flat.propagator(element, record, priority, [(watched, ANY_CHANGE)])
    if len(watched) == 2:
        flat.relate(Lookup(index, [flat.lows[side] + at for side, at in entries], result))
    else:
        flat.relate(Selection(index, list(entries), result))
