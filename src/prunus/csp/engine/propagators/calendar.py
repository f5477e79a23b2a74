"""A task that keeps to a calendar, on bounds. Looking backward, the end is the start."""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import View, at_least, at_most, high, low, negated
from prunus.csp.engine.cdcl.layout import QUICK, Engine
from prunus.csp.engine.cdcl.trail import because, conclude
from prunus.csp.engine.flat import BOUNDS, Flat
from prunus.csp.model.domain import Integers
from prunus.native.memory import Image, Place
from prunus.native.structs import Pair, Pointer, Struct, inline, routine


class Breaks(Struct):
    size: int
    pauses: int
    spans: Pointer[Pair]  # in order, and apart


class Shifts(Struct):
    """Rows keep the end at least the duration from the start, and just that if it cannot pause."""

    start: Pair
    duration: Pair
    end: Pair
    forward: Breaks
    backward: Breaks


def breaks_in(image: Image, spans: Integers, pauses: bool) -> Place:
    return image.record(Breaks, size=len(spans), pauses=pauses, spans=spans)


@inline
def _first_after(breaks: Breaks, time: int) -> int:
    """The first that is not over by then."""
    first, last = 0, breaks.size
    while first < last:
        middle = first + last >> 1
        first, last = (first, middle) if breaks.spans[middle][1] > time else (middle + 1, last)
    return first


@routine
def first_fit(breaks: Breaks, start: int, duration: int) -> int:
    """The earliest time from this one on at which a task of positive duration may start."""
    at, unbroken = _first_after(breaks, start), 1 if breaks.pauses else duration
    while at < breaks.size and breaks.spans[at][0] < start + unbroken:
        start, at = breaks.spans[at][1], at + 1
    return start


@routine
def end_of(breaks: Breaks, start: int, duration: int) -> int:
    """From a start that fits."""
    at, end = _first_after(breaks, start), start + duration
    while at < breaks.size and breaks.spans[at][0] < end:
        end, at = end + breaks.spans[at][1] - breaks.spans[at][0], at + 1
    return end


def keep_to_calendar(e: Engine, c: Shifts, tag: int) -> bool:
    e.ticks += 12
    return low(e, c.duration) == 0 or (
        _narrow(e, c.forward, c.start, c.duration, c.end)
        and _narrow(e, c.backward, negated(c.end), c.duration, negated(c.start))
    )


@routine
def _narrow(e: Engine, breaks: Breaks, start: View, duration: View, end: View) -> bool:
    least, most = low(e, duration), high(e, duration)
    earliest = first_fit(breaks, low(e, start), least)
    if earliest > low(e, start):
        because(e, at_least(start, low(e, start)))
        because(e, at_least(duration, least))
        if not conclude(e, at_least(start, earliest)):
            return False
    if not breaks.pauses:
        return True
    because(e, at_least(start, earliest))
    because(e, at_least(duration, least))
    if not conclude(e, at_least(end, end_of(breaks, earliest, least))):
        return False
    because(e, at_most(start, high(e, start)))
    because(e, at_most(duration, most))
    return conclude(e, at_most(end, end_of(breaks, first_fit(breaks, high(e, start), 1), most)))


def post_calendar(flat: Flat, start: View, duration: View, end: View, *breaks: Place) -> None:
    """The breaks are given looking forward, and then looking backward."""
    record = flat.image.record(
        Shifts, start=start, duration=duration, end=end, forward=breaks[0], backward=breaks[1]
    )
    flat.propagator(keep_to_calendar, record, QUICK, [((start, duration, end), BOUNDS)])
