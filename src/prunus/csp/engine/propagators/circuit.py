"""Which cycles successors may form. That no place is entered twice is posted apart."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    View,
    contains,
    differs,
    equals,
    high,
    is_fixed,
    low,
    next_value,
)
from prunus.csp.engine.cdcl.layout import OPTIONAL, QUICK, Engine
from prunus.csp.engine.cdcl.trail import because, conclude
from prunus.csp.engine.flat import ANY_CHANGE, FIXING, Flat
from prunus.native.memory import Place, Zeros
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_UNSEEN, _ENTERED, _SEEN = range(3)


class Circuit(Struct):
    size: int
    successors: Pointer[Pair]
    states: Pointer[int]
    stack: Pointer[int]


def no_subtour(e: Engine, c: Circuit, tag: int) -> bool:
    """A fixed path may not close until it is the whole tour (Caseau and Laburthe, 1997)."""
    _mark_entered(e, c)
    for state in range(_UNSEEN, _SEEN):  # Paths, and then what is left, which lies on cycles.
        for start in range(c.size):
            if c.states[start] == state:
                end, length = _walk(e, c, start)
                if length < c.size and not _keep_open(e, c, start, end, TRUE):
                    return False
    return True


def one_circuit(e: Engine, c: Circuit, tag: int) -> bool:
    """A path may close only if all other places can be skipped (Francis and Stuckey, 2014)."""
    _mark_entered(e, c)
    for state in range(_UNSEEN, _SEEN):
        for start in range(c.size):
            if c.states[start] == state:
                end, length = _walk(e, c, start)
                if length > 1 and not _settle_the_rest(e, c, start, end):
                    return False
    return True


def no_cycle(e: Engine, c: Circuit, tag: int) -> bool:
    """No path may close. A place that follows itself, such as a depot, is on none."""
    _mark_entered(e, c)
    for place in range(c.size):
        if is_fixed(e, c.successors[place]) and low(e, c.successors[place]) == place:
            c.states[place] = _SEEN
    for state in range(_UNSEEN, _SEEN):
        for start in range(c.size):
            if c.states[start] == state:
                end, length = _walk(e, c, start)
                if length > 1 and not _keep_open(e, c, start, end, TRUE):
                    return False
    return True


@inline
def _mark_entered(e: Engine, c: Circuit) -> None:
    e.ticks += c.size
    for place in range(c.size):
        c.states[place] = _UNSEEN
    for place in range(c.size):
        if is_fixed(e, c.successors[place]):
            c.states[low(e, c.successors[place])] = _ENTERED


@inline
def _walk(e: Engine, c: Circuit, start: int) -> Pair:
    """The end of the fixed path from here, and how many places it has."""
    end, length = start, 1
    c.states[start] = _SEEN
    while is_fixed(e, c.successors[end]) and c.states[low(e, c.successors[end])] != _SEEN:
        end, length = low(e, c.successors[end]), length + 1
        c.states[end] = _SEEN
    return end, length


@inline
def _state_path(e: Engine, c: Circuit, start: int, end: int) -> None:
    while start != end:
        because(e, equals(c.successors[start], low(e, c.successors[start])))
        start = low(e, c.successors[start])


@inline
def _keep_open(e: Engine, c: Circuit, start: int, end: int, premise: Literal) -> bool:
    if not contains(e, c.successors[end], start):
        return True
    because(e, premise)
    _state_path(e, c, start, end)
    return conclude(e, differs(c.successors[end], start))


@inline
def _settle_the_rest(e: Engine, c: Circuit, start: int, end: int) -> bool:
    """Keep the path open for a place that must be visited or, if it is closed, skip all others."""
    if not contains(e, c.successors[end], start):
        return True
    e.ticks += c.size
    for place in range(c.size):
        c.stack[place] = False
    place, c.stack[end] = start, True
    while place != end:
        c.stack[place], place = True, low(e, c.successors[place])
    for place in range(c.size):
        if not c.stack[place] and not contains(e, c.successors[place], place):
            return _keep_open(e, c, start, end, differs(c.successors[place], place))
    for place in range(c.size if is_fixed(e, c.successors[end]) else 0):
        if not c.stack[place] and not is_fixed(e, c.successors[place]):
            because(e, equals(c.successors[end], start))
            _state_path(e, c, start, end)
            if not conclude(e, equals(c.successors[place], place)):
                return False
    return True


def connected(e: Engine, c: Circuit, tag: int) -> bool:
    """Every place can be reached from the first, and from the last."""
    return _reaches_all(e, c, 0) and _reaches_all(e, c, c.size - 1)


@routine
def _reaches_all(e: Engine, c: Circuit, start: int) -> bool:
    for place in range(c.size):
        c.states[place] = _UNSEEN
    c.states[start], c.stack[0] = _SEEN, start
    done, found = 0, 1
    while done < found < c.size:
        successor = c.successors[c.stack[done]]
        place, done = low(e, successor), done + 1
        while place <= high(e, successor):
            e.ticks += 1
            if c.states[place] == _UNSEEN:
                c.states[place], c.stack[found] = _SEEN, place
                found += 1
            place = next_value(e, successor, place)
    if found == c.size:
        return True
    for inside in range(found):
        for place in range(c.size):
            if c.states[place] == _UNSEEN:
                because(e, differs(c.successors[c.stack[inside]], place))
    return conclude(e, FALSE)


def post_circuit(flat: Flat, successors: Sequence[View]) -> None:
    record = _record(flat, successors)
    flat.propagator(no_subtour, record, QUICK, [(successors, FIXING)])
    if len(successors) <= 1000:  # Its reasons have a literal for each missing step.
        flat.propagator(connected, record, OPTIONAL, [(successors, ANY_CHANGE)])


def post_subcircuit(flat: Flat, successors: Sequence[View]) -> None:
    flat.propagator(one_circuit, _record(flat, successors), QUICK, [(successors, FIXING)])


def post_no_cycle(flat: Flat, successors: Sequence[View]) -> None:
    flat.propagator(no_cycle, _record(flat, successors), QUICK, [(successors, FIXING)])


def confine_to_places(flat: Flat, successors: Sequence[View]) -> None:
    for view in successors:
        flat.confine(view, 0, len(successors) - 1)
        flat.give_holes(view)


def _record(flat: Flat, successors: Sequence[View]) -> Place:
    confine_to_places(flat, successors)
    size = len(successors)
    return flat.image.record(
        Circuit, size=size, successors=list(successors), states=Zeros(size), stack=Zeros(size)
    )
