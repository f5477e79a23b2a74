"""Under a condition, two views are equal: in their bounds and in their holes."""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    BITS,
    TRUE,
    Literal,
    View,
    at_least,
    at_most,
    contains,
    differs,
    equals,
    has_holes,
    high,
    is_false,
    is_fixed,
    is_true,
    low,
    negated,
    negation,
    window,
)
from prunus.csp.engine.cdcl.layout import QUICK, Engine
from prunus.csp.engine.cdcl.trail import because, conclude, is_worthwhile
from prunus.csp.engine.flat import ANY_CHANGE, Flat
from prunus.csp.engine.propagators.linear import waking_on
from prunus.native.primitives import lowest_bit
from prunus.native.structs import Pair, Struct, inline, routine


class Equal(Struct):
    first: Pair
    second: Pair
    condition: Pair


def equal(e: Engine, c: Equal, tag: int) -> bool:
    if is_false(e, c.condition):
        return True
    if is_true(e, c.condition):
        return make_equal(e, c.first, c.second, c.condition)
    if state_if_apart(e, c.first, c.second):
        return conclude(e, negation(c.condition))
    return True


@inline
def make_equal(e: Engine, first: View, second: View, condition: Literal) -> bool:
    return _copy(e, first, second, condition) and _copy(e, second, first, condition)


@routine
def _copy(e: Engine, source: View, target: View, condition: Literal) -> bool:
    holes = has_holes(e, source) and has_holes(e, target)
    return (
        _copy_low(e, source, target, condition)
        and _copy_low(e, negated(source), negated(target), condition)
        and (not holes or _copy_holes(e, source, target, condition))
    )


@routine
def _copy_low(e: Engine, source: View, target: View, condition: Literal) -> bool:
    bound = at_least(target, low(e, source))
    if not is_worthwhile(e, bound):
        return True
    because(e, condition)
    because(e, at_least(source, low(e, source)))
    return conclude(e, bound)


@inline
def _copy_holes(e: Engine, source: View, target: View, condition: Literal) -> bool:
    for start in range(low(e, target), high(e, target) + 1, BITS):
        e.ticks += 2
        missing = window(e, target, start) & ~window(e, source, start)
        while missing:
            value, missing = start + lowest_bit(missing), missing & missing - 1
            because(e, condition)
            because(e, differs(source, value))
            if not conclude(e, differs(target, value)):
                return False
    return True


@inline
def state_if_apart(e: Engine, first: View, second: View) -> bool:
    """If it is plain that the views differ, state why and return true."""
    return _state_if_beyond(e, first, second) or _state_if_beyond(e, second, first)


@inline
def _state_if_beyond(e: Engine, a: View, b: View) -> bool:
    if is_fixed(e, a) and not contains(e, b, low(e, a)):
        because(e, equals(a, low(e, a)))
        because(e, differs(b, low(e, a)))
        return True
    if low(e, a) > high(e, b):
        because(e, at_least(a, high(e, b) + 1))
        because(e, at_most(b, high(e, b)))
        return True
    return False


def post_equal(flat: Flat, first: View, second: View, condition: Literal = TRUE) -> None:
    record = flat.image.record(Equal, first=first, second=second, condition=condition)
    flat.propagator(equal, record, QUICK, [((first, second), ANY_CHANGE), *waking_on(condition)])
    for a, b in ((first, second), (second, first)):
        flat.note_row([a[0], 1, b[0] ^ 1, 1], b[1] - a[1], condition)
