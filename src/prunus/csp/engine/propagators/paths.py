"""Routes from a depot: entering each stop once, levels along the arcs, and a vehicle for each."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    Literal,
    View,
    at_least,
    at_most,
    contains,
    differs,
    equals,
    high,
    is_false,
    is_fixed,
    is_true,
    low,
    negated,
    negation,
    next_value,
)
from prunus.csp.engine.cdcl.layout import QUICK, SLOW, Engine
from prunus.csp.engine.cdcl.trail import because, conclude, is_worthwhile, store
from prunus.csp.engine.flat import ANY_CHANGE, BOUNDS, FIXING, Flat
from prunus.csp.model.domain import Integers
from prunus.native.memory import Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_NOBODY = -1
_UNSEEN = -(1 << 62)


class Entrances(Struct):
    """A stop is entered from one place. From the depot means that it is first."""

    size: int
    depot: int
    successors: Pointer[Pair]
    firsts: Pointer[Pair]
    sources: Pointer[int]  # by stop: the place that it is known to be entered from
    is_closed: Pointer[int]  # by stop: whether its other arcs have been removed
    supports: Pointer[Pair]  # by stop: two places that could enter it when it was last looked at


@inline
def _arc(c: Entrances, source: int, stop: int) -> Literal:
    return at_least(c.firsts[stop], 1) if source == c.depot else equals(c.successors[source], stop)


def entered_at_most_once(e: Engine, c: Entrances, tag: int) -> bool:
    e.ticks += c.size
    for stop in range(c.size):
        c.sources[stop] = c.depot if low(e, c.firsts[stop]) > 0 else _NOBODY
    for source in range(c.size):
        stop = low(e, c.successors[source])
        if is_fixed(e, c.successors[source]) and source != c.depot and stop != c.depot:
            if c.sources[stop] != _NOBODY:
                because(e, _arc(c, source, stop))
                because(e, _arc(c, c.sources[stop], stop))
                return conclude(e, FALSE)
            c.sources[stop] = source
    for stop in range(c.size):
        if c.sources[stop] != _NOBODY and not c.is_closed[stop] and not _close(e, c, stop):
            return False
    return True


@inline
def _close(e: Engine, c: Entrances, stop: int) -> bool:
    e.ticks += c.size
    store(e, c.is_closed + stop, True)
    for other in range(c.size):
        if other != c.sources[stop] and not is_false(e, _arc(c, other, stop)):
            because(e, _arc(c, c.sources[stop], stop))
            if not conclude(e, negation(_arc(c, other, stop))):
                return False
    return True


def entered_at_least_once(e: Engine, c: Entrances, tag: int) -> bool:
    """A clause for each stop, with two watched arcs, that is never written out."""
    e.ticks += c.size
    for stop in range(c.size):
        if stop != c.depot and not c.is_closed[stop]:
            one, other = c.supports[stop]
            if one == other or is_false(e, _arc(c, one, stop)) or is_false(e, _arc(c, other, stop)):
                if not _find_supports(e, c, stop):
                    return False
    return True


@routine
def _find_supports(e: Engine, c: Entrances, stop: int) -> bool:
    found, source = _NOBODY, c.supports[stop][0]
    for _ in range(c.size):
        e.ticks += 1
        if not is_false(e, _arc(c, source, stop)):
            if found != _NOBODY:
                c.supports[stop] = found, source
                return True
            found = source
        source = source - 1 if source else c.size - 1
    if found != _NOBODY and is_true(e, _arc(c, found, stop)):
        return True
    for source in range(c.size):
        if source != found:
            because(e, negation(_arc(c, source, stop)))
    return conclude(e, FALSE if found == _NOBODY else _arc(c, found, stop))


def post_entrances(flat: Flat, successors: list[View], firsts: list[View], depot: int) -> None:
    size = len(successors)
    record = flat.image.record(
        Entrances,
        size=size,
        depot=depot,
        successors=successors,
        firsts=firsts,
        sources=Zeros(size),
        is_closed=Zeros(size),
        supports=[(stop, stop) for stop in range(size)],
    )
    flat.propagator(entered_at_most_once, record, QUICK, [([*successors, *firsts], FIXING)])
    flat.propagator(entered_at_least_once, record, SLOW, [([*successors, *firsts], ANY_CHANGE)])


class Levels(Struct):
    """Along each arc but a loop or one into the depot, the level rises by at least the step."""

    size: int
    depot: int
    successors: Pointer[Pair]
    levels: Pointer[Pair]
    steps: Pointer[int]
    stride: int  # from one place's steps to the next's, or 0 if all have the same
    seen_lows: Pointer[int]  # the bounds for which a place's arcs were last pruned
    seen_highs: Pointer[int]  # negated


def follow_arcs(e: Engine, c: Levels, tag: int) -> bool:
    """Lower bounds go forwards along fixed arcs, and upper bounds backwards."""
    e.ticks += c.size
    for place in range(c.size):
        if is_fixed(e, c.successors[place]):
            after = low(e, c.successors[place])
            if after != place and after != c.depot:
                arc, step = equals(c.successors[place], after), c.steps[place * c.stride + after]
                earlier, later = c.levels[place], c.levels[after]
                if not _push(e, arc, earlier, later, step):
                    return False
                if not _push(e, arc, negated(later), negated(earlier), step):
                    return False
    return True


@inline
def _push(e: Engine, arc: Literal, source: View, target: View, step: int) -> bool:
    reached = min(low(e, source) + step, high(e, target) + 1)
    if not is_worthwhile(e, at_least(target, reached)):
        return True
    because(e, arc)
    because(e, at_least(source, reached - step))
    return conclude(e, at_least(target, reached))


def prune_arcs(e: Engine, c: Levels, tag: int) -> bool:
    """Remove the arcs that would overshoot: out of a level that rose, and into one that fell."""
    e.ticks += c.size
    for place in range(c.size):
        level, successor = c.levels[place], c.successors[place]
        if low(e, level) > c.seen_lows[place] and not is_fixed(e, successor):
            store(e, c.seen_lows + place, low(e, level))
            after = low(e, successor)
            while after <= high(e, successor):
                if not _prune(e, c, place, after):
                    return False
                after = next_value(e, successor, max(after, low(e, successor) - 1))
        if -high(e, level) > c.seen_highs[place]:
            store(e, c.seen_highs + place, -high(e, level))
            e.ticks += c.size >> 1
            for before in range(c.size):
                if contains(e, c.successors[before], place) and not _prune(e, c, before, place):
                    return False
    return True


@inline
def _prune(e: Engine, c: Levels, place: int, after: int) -> bool:
    e.ticks += 1
    step, most = c.steps[place * c.stride + after], high(e, c.levels[after])
    if low(e, c.levels[place]) + step <= most or after == place or after == c.depot:
        return True
    because(e, at_least(c.levels[place], most - step + 1))
    because(e, at_most(c.levels[after], most))
    return conclude(e, differs(c.successors[place], after))


def post_levels(
    flat: Flat, successors: list[View], levels: list[View], steps: Integers, depot: int
) -> None:
    """`steps` is a matrix, or has the step into each place."""
    size = len(successors)
    record = flat.image.record(
        Levels,
        size=size,
        depot=depot,
        successors=successors,
        levels=levels,
        steps=steps,
        stride=size * (steps.ndim - 1),
        seen_lows=[_UNSEEN] * size,
        seen_highs=[_UNSEEN] * size,
    )
    flat.propagator(follow_arcs, record, QUICK, [(successors, FIXING), (levels, BOUNDS)])
    flat.propagator(prune_arcs, record, SLOW, [(levels, BOUNDS)])


class Departures(Struct):
    size: int
    firsts: Pointer[Pair]
    vehicles: Pointer[Pair]


def leave_once(e: Engine, c: Departures, tag: int) -> bool:
    """No two first stops have one vehicle."""
    e.ticks += c.size
    for stop in range(c.size):
        if low(e, c.firsts[stop]) > 0 and is_fixed(e, c.vehicles[stop]):
            e.ticks += c.size >> 1
            for other in range(c.size):
                if other != stop and not _keep_apart(e, c, stop, other):
                    return False
    return True


@inline
def _keep_apart(e: Engine, c: Departures, stop: int, other: int) -> bool:
    vehicle, first, own = low(e, c.vehicles[stop]), c.firsts[other], c.vehicles[other]
    if high(e, first) == 0 or not contains(e, own, vehicle):
        return True
    if low(e, first) == 0 and not is_fixed(e, own):
        return True
    because(e, at_least(c.firsts[stop], 1))
    because(e, equals(c.vehicles[stop], vehicle))
    because(e, equals(own, vehicle) if is_fixed(e, own) else at_least(first, 1))
    return conclude(e, at_most(first, 0) if is_fixed(e, own) else differs(own, vehicle))


def post_departures(flat: Flat, firsts: Sequence[View], vehicles: Sequence[View]) -> None:
    for view in vehicles:
        flat.give_holes(view)
    record = flat.image.record(Departures, size=len(firsts), firsts=firsts, vehicles=vehicles)
    flat.propagator(leave_once, record, SLOW, [([*firsts, *vehicles], FIXING)])


class Bins(Struct):
    size: int
    count: int
    vehicles: Pointer[Pair]
    demands: Pointer[int]
    rooms: Pointer[int]
    left: Pointer[int]  # by vehicle


def pack(e: Engine, c: Bins, tag: int) -> bool:
    """The stops that are sure to have a vehicle must fit into it."""
    e.ticks += c.size + (c.count >> 2)
    for vehicle in range(c.count):
        c.left[vehicle] = c.rooms[vehicle]
    for stop in range(c.size):
        vehicle = low(e, c.vehicles[stop])
        if is_fixed(e, c.vehicles[stop]) and 0 <= vehicle < c.count:
            c.left[vehicle] -= c.demands[stop]
            if c.left[vehicle] < 0:
                for other in range(stop + 1):
                    if c.demands[other] and is_true(e, equals(c.vehicles[other], vehicle)):
                        because(e, equals(c.vehicles[other], vehicle))
                return conclude(e, FALSE)
    return True


def post_packing(flat: Flat, vehicles: list[View], demands: Integers, rooms: Integers) -> None:
    record = flat.image.record(
        Bins,
        size=len(vehicles),
        count=len(rooms),
        vehicles=vehicles,
        demands=demands,
        rooms=rooms,
        left=Zeros(len(rooms)),
    )
    flat.propagator(pack, record, QUICK, [(vehicles, FIXING)])
