"""Narrowing domains. Each change goes on the trail with its cause.

A function here returns false at a conflict. The literal that could not be made true is then in the
entry just beyond the trail's end.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    Literal,
    View,
    at_least,
    at_most,
    contains,
    differs,
    equals,
    flip_bit,
    has_holes,
    high,
    is_bound,
    is_equality,
    is_fixed,
    low,
    next_bit,
    previous_bit,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import ASSIGNMENT, FULL, HOLES, MEETING, STAND_IN, Engine
from prunus.native.structs import Pointer, inline, routine

START_BITS = 32
"""The hint of a stated reason holds its end in the premises, and above that its start."""

_LONG_BRANCH = 4000
_CREEP = 4
"""When the trail is crowded, a bound must gain 2**-_CREEP of the domain to be worth an entry."""


@inline
def _write(e: Engine, literal: Literal, cause: int, hint: int) -> None:
    entry = e.trail[e.size]
    entry.head, entry.value = literal
    entry.cause, entry.hint, entry.level = cause, hint, e.level


@inline
def _push(e: Engine, literal: Literal, cause: int, hint: int) -> int:
    _write(e, literal, cause, hint)
    e.size += 1
    return e.size - 1


@inline
def _push_bound(e: Engine, bound: Literal, cause: int, hint: int) -> None:
    side, value = bound
    entry = e.trail[e.size]
    entry.old, entry.previous = e.lows[side], e.latest[side]
    e.lows[side], e.latest[side] = value, _push(e, bound, cause, hint)
    if e.level == 0:
        e.floors[side] = value


@inline
def _conflict(e: Engine, literal: Literal, hint: int) -> bool:
    _write(e, literal, e.cause, hint)
    return False


@inline
def _has_room(e: Engine) -> bool:
    """The trail has a few entries beyond its limit, enough for any one change."""
    if e.size < e.trail_limit:
        return True
    e.status = FULL
    return False


@inline
def _skip_holes(e: Engine, side: int) -> None:
    """Move a bound on to a value that is present, and note if that fixes the variable."""
    domain, view = e.domains[side >> 1], view_of(side >> 1)
    origin = domain.bit_origin
    if side & 1:
        value = origin - previous_bit(e.present, origin - e.lows[side])
    else:
        value = next_bit(e.present, origin + e.lows[side]) - origin
    if value > e.lows[side]:
        _push_bound(e, (side, value), HOLES, 0)
    if is_fixed(e, view):
        domain.fixed_at = _push(e, equals(view, low(e, view)), MEETING, 0)


@routine
def _raise_bound(e: Engine, bound: Literal, hint: int) -> bool:
    side, value = bound
    if value + e.lows[side ^ 1] > 0 or not _has_room(e):
        return _conflict(e, bound, hint)
    _push_bound(e, bound, e.cause, hint)
    if e.domains[side >> 1].holes:
        _skip_holes(e, side)
    return True


@routine
def _remove(e: Engine, variable: int, value: int, hint: int) -> bool:
    view, domain = view_of(variable), e.domains[variable]
    if is_fixed(e, view) or not _has_room(e):
        return _conflict(e, differs(view, value), hint)
    at_low, at_high = value == low(e, view), value == high(e, view)
    if domain.holes:
        e.removed_at[domain.slot_origin + value] = _push(e, differs(view, value), e.cause, hint)
        flip_bit(e.present, domain.bit_origin + value)
        if at_low or at_high:
            _skip_holes(e, view[0] + at_high)
    elif at_low or at_high:
        removal = _push(e, differs(view, value), e.cause, hint)
        bound = at_least(view, value + 1) if at_low else at_most(view, value - 1)
        _push_bound(e, bound, STAND_IN, removal)
    return True


@routine
def _assign(e: Engine, variable: int, value: int, hint: int) -> bool:
    view = view_of(variable)
    if not contains(e, view, value) or not _has_room(e):
        return _conflict(e, equals(view, value), hint)
    if is_fixed(e, view):
        return True
    entry = e.domains[variable].fixed_at = _push(e, equals(view, value), e.cause, hint)
    cause = ASSIGNMENT if has_holes(e, view) else STAND_IN
    if value > low(e, view):
        _push_bound(e, at_least(view, value), cause, entry)
    if value < high(e, view):
        _push_bound(e, at_most(view, value), cause, entry)
    return True


@inline
def post_bound(e: Engine, bound: Literal, hint: int) -> bool:
    return e.lows[bound[0]] >= bound[1] or _raise_bound(e, bound, hint)


@inline
def remove(e: Engine, view: View, value: int, hint: int) -> bool:
    """A variable without holes can lose a value only at one of its bounds."""
    return not contains(e, view, value) or _remove(e, view[0] >> 1, value - view[1], hint)


@routine
def post(e: Engine, literal: Literal, hint: int) -> bool:
    head, value = literal
    if is_bound(head):
        return post_bound(e, literal, hint)
    if is_equality(head):
        return _assign(e, variable_of(head), value, hint)
    return remove(e, view_of(variable_of(head)), value, hint)


@inline
def fail(e: Engine, hint: int) -> bool:
    return _conflict(e, FALSE, hint)


@inline
def _is_crowded(e: Engine) -> bool:
    """Below the root it is so much sooner: finding a bound of the past walks all the later ones."""
    if e.level > 0 and e.size - e.levels[1].trail > _LONG_BRANCH + 16 * e.variables + 2 * e.slots:
        return True
    return e.size >= e.trail_limit // 2 or e.saved_count >= e.saved_limit // 2


@inline
def is_worthwhile(e: Engine, bound: Literal) -> bool:
    """Whether a bound is new. Bounds that chase each other across a wide domain would fill the
    trail, so once it is crowded, small steps are left to branching."""
    side, value = bound
    gain = value - e.lows[side]
    if gain <= 0 or not _is_crowded(e):
        return gain > 0
    return gain > -(e.lows[side] + e.lows[side ^ 1]) >> _CREEP


@routine
def because(e: Engine, premise: Literal) -> None:
    """Add a true literal to the reason being stated."""
    head, value = premise
    if e.premise_count >= e.premise_limit:
        e.status = FULL
    elif is_bound(head):
        if e.floors[head] < value:
            _add_premise(e, premise)
    elif is_equality(head) and not e.domains[variable_of(head)].holes:
        view = view_of(variable_of(head))
        _add_premise(e, at_least(view, value))
        _add_premise(e, at_most(view, value))
    else:
        _add_premise(e, premise)


@inline
def _add_premise(e: Engine, premise: Literal) -> None:
    e.premises[e.premise_count] = premise
    e.premise_count += 1


@routine
def conclude(e: Engine, literal: Literal) -> bool:
    """Post a literal, or `FALSE`, for the premises stated since the last conclusion."""
    size = e.size
    if e.status == FULL or not post(e, literal, e.reason_start << START_BITS | e.premise_count):
        return False
    if e.size == size or e.level == 0:
        e.premise_count = e.reason_start
    e.reason_start = e.premise_count
    return True


@inline
def store(e: Engine, words: Pointer[int], value: int) -> None:
    """Set `words[0]` until the search backtracks."""
    if e.saved_count >= e.saved_limit:
        e.status = FULL
    elif e.level > 0 or e.scope_trail:
        saved = e.saved[e.saved_count]
        saved.words, saved.old = words, words[0]
        e.saved_count += 1
    words[0] = value
