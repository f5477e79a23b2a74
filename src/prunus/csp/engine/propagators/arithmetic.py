"""The maximum and the product, on bounds."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import View, at_least, at_most, high, low, negated
from prunus.csp.engine.cdcl.layout import QUICK, Engine
from prunus.csp.engine.cdcl.trail import because, conclude, is_worthwhile
from prunus.csp.engine.flat import BOUNDS, RISE, Flat, Maximum, Product
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_HUGE = 1 << 62


class Greatest(Struct):
    """Some member reaches the result. Edges keep the members from passing it."""

    size: int
    result: Pair
    members: Pointer[Pair]


def maximum(e: Engine, c: Greatest, tag: int) -> bool:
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


def post_maximum(flat: Flat, members: Sequence[View], into: View | None = None) -> View:
    """Return a variable that is the greatest of the members: `into`, if that can be."""
    least, most = max(map(flat.low, members)), max(map(flat.high, members))
    result = flat.variable_within(least, most, into, *members)
    for member in members:
        flat.edge(member, result)
    record = flat.image.record(Greatest, size=len(members), result=result, members=list(members))
    flat.propagator(maximum, record, QUICK, [((result, *map(negated, members)), RISE)])
    flat.relate(Maximum(list(members), result))
    return result


class Factors(Struct):
    """z = x * y, on bounds. Negating views turns each case of signs into the positive one."""

    x: Pair
    y: Pair
    z: Pair


def product(e: Engine, c: Factors, tag: int) -> bool:
    e.ticks += 6
    return (
        _narrow(e, c.x, c.y, c.z)
        and _narrow(e, c.y, c.x, c.z)
        and _narrow(e, negated(c.x), c.y, negated(c.z))
        and _narrow(e, negated(c.y), c.x, negated(c.z))
    )


@routine
def _narrow(e: Engine, x: View, y: View, z: View) -> bool:
    return _multiply(e, x, y, z) and _divide(e, x, y, z) and _divide(e, x, negated(y), negated(z))


@inline
def _times(a: int, b: int) -> int:
    """Saturating. The bounds of a quotient and its divisor can multiply to more than 64 bits."""
    if abs(float(a) * float(b)) < _HUGE:
        return a * b
    return _HUGE if (a < 0) == (b < 0) else -_HUGE


@routine
def _multiply(e: Engine, x: View, y: View, z: View) -> bool:
    """Raise the lower bound of z."""
    x_low, x_high, y_low, y_high = low(e, x), high(e, x), low(e, y), high(e, y)
    least = min(
        _times(x_low, y_low), _times(x_low, y_high), _times(x_high, y_low), _times(x_high, y_high)
    )
    least = min(least, high(e, z) + 1)
    if not is_worthwhile(e, at_least(z, least)):
        return True
    because(e, at_least(x, x_low))
    because(e, at_least(y, 0 if x_low < 0 <= y_low else y_low))
    if x_low < 0:
        because(e, at_most(y, y_high))
    if y_low < 0:
        because(e, at_most(x, x_high))
    return conclude(e, at_least(z, least))


@routine
def _divide(e: Engine, x: View, y: View, z: View) -> bool:
    """Raise the lower bound of x, if y is not negative."""
    divisor = high(e, y) if low(e, z) > 0 else low(e, y)
    if low(e, y) < 0 or divisor == 0:
        return True
    bound = at_least(x, -(-low(e, z) // divisor))
    if not is_worthwhile(e, bound):
        return True
    because(e, at_least(z, low(e, z)))
    if low(e, z) > 0:
        because(e, at_least(y, 0))
        because(e, at_most(y, divisor))
    else:
        because(e, at_least(y, divisor))
    return conclude(e, bound)


def post_product(flat: Flat, x: View, y: View, z: View) -> None:
    record = flat.image.record(Factors, x=x, y=y, z=z)
    flat.propagator(product, record, QUICK, [((x, y, z), BOUNDS)])
    flat.relate(Product(x, y, z))
