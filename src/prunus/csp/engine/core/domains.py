"""Reading domains. A variable's bounds are always values that it still has."""

from __future__ import annotations

from prunus.csp.engine.core.layout import Engine
from prunus.csp.engine.core.literals import (
    Literal,
    View,
    is_bound,
    is_equality,
    negation,
    variable_of,
    view_of,
)
from prunus.native.primitives import highest_bit, lowest_bit, popcount, shift_right
from prunus.native.structs import Pointer, inline

BITS, LOG_BITS, LAST_BIT = 64, 6, 63


@inline
def has_bit(words: Pointer[int], bit: int) -> bool:
    return words[bit >> LOG_BITS] >> (bit & LAST_BIT) & 1 != 0


@inline
def flip_bit(words: Pointer[int], bit: int) -> None:
    words[bit >> LOG_BITS] ^= 1 << (bit & LAST_BIT)


@inline
def low(e: Engine, view: View) -> int:
    return e.lows[view[0]] + view[1]


@inline
def high(e: Engine, view: View) -> int:
    return view[1] - e.lows[view[0] ^ 1]


@inline
def is_fixed(e: Engine, view: View) -> bool:
    return e.lows[view[0]] + e.lows[view[0] ^ 1] == 0


@inline
def has_holes(e: Engine, view: View) -> bool:
    return e.domains[view[0] >> 1].holes != 0


@inline
def contains(e: Engine, view: View, value: int) -> bool:
    """Like all below that deal in single values, it is only for a view that is not negated."""
    if not low(e, view) <= value <= high(e, view):
        return False
    domain = e.domains[view[0] >> 1]
    return domain.holes == 0 or has_bit(e.present, domain.bit_origin + value - view[1])


@inline
def is_true(e: Engine, literal: Literal) -> bool:
    head, value = literal
    if is_bound(head):
        return e.lows[head] >= value
    view = view_of(variable_of(head))
    if is_equality(head):
        return low(e, view) == value and high(e, view) == value
    return not contains(e, view, value)


@inline
def is_false(e: Engine, literal: Literal) -> bool:
    return is_true(e, negation(literal))


@inline
def next_value(e: Engine, view: View, value: int) -> int:
    """The least value above this one, which is within the bounds; or more than `high`."""
    domain = e.domains[view[0] >> 1]
    if domain.holes == 0 or value >= high(e, view):
        return value + 1
    origin = domain.bit_origin - view[1]
    return next_bit(e.present, origin + value + 1) - origin


@inline
def next_bit(words: Pointer[int], bit: int) -> int:
    """The first set bit from this one on. There must be one."""
    index = bit >> LOG_BITS
    word = words[index] & -1 << (bit & LAST_BIT)
    while word == 0:
        index += 1
        word = words[index]
    return (index << LOG_BITS) + lowest_bit(word)


@inline
def previous_bit(words: Pointer[int], bit: int) -> int:
    index = bit >> LOG_BITS
    word = words[index] & shift_right(-1, LAST_BIT - (bit & LAST_BIT))
    while word == 0:
        index -= 1
        word = words[index]
    return (index << LOG_BITS) + highest_bit(word)


@inline
def window(e: Engine, view: View, start: int) -> int:
    """A bit for each of the 64 values from `start` on, set if the view has that value."""
    first, last = max(low(e, view), start), min(high(e, view), start + LAST_BIT)
    if first > last:
        return 0
    bits = shift_right(-1, LAST_BIT - (last - first))
    domain = e.domains[view[0] >> 1]
    if domain.holes:
        bit = domain.bit_origin + first - view[1]
        words, shift = e.present + (bit >> LOG_BITS), bit & LAST_BIT
        bits &= shift_right(words[0], shift) | words[1] << 1 << (LAST_BIT - shift)
    return bits << (first - start)


@inline
def size_of(e: Engine, view: View) -> int:
    if not has_holes(e, view):
        return high(e, view) - low(e, view) + 1
    size, start = 0, low(e, view)
    while start <= high(e, view):
        size += popcount(window(e, view, start))
        start += BITS
    return size
