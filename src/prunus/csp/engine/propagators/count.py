"""total = the number of true literals. It is arc consistent where the variables are distinct."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.engine.cdcl.domains import (
    Literal,
    View,
    at_least,
    at_most,
    high,
    is_false,
    is_true,
    low,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.explanations import high_then, low_then, was_true
from prunus.csp.engine.cdcl.layout import QUICK, Engine
from prunus.csp.engine.cdcl.trail import because, post, post_bound
from prunus.csp.engine.flat import ANY_CHANGE, BOUNDS, Cardinality, Flat
from prunus.native.structs import Pair, Pointer, Struct

_AT_LEAST, _NO_MORE, _AT_MOST, _ALL_THE_REST = range(4)
"""The hints. True literals explain the first two, and false ones the others."""


class Count(Struct):
    size: int
    total: Pair
    literals: Pointer[Pair]


def count(e: Engine, c: Count, tag: int) -> bool:
    sure, possible = 0, 0
    e.ticks += c.size >> 1
    for place in range(c.size):
        if not is_false(e, c.literals[place]):
            possible += 1
            sure += is_true(e, c.literals[place])
    if not post_bound(e, at_least(c.total, sure), _AT_LEAST):
        return False
    if not post_bound(e, at_most(c.total, possible), _AT_MOST):
        return False
    full = high(e, c.total) == sure
    if sure == possible or not (full or low(e, c.total) == possible):
        return True
    for place in range(c.size):
        literal = c.literals[place]
        if not (is_true(e, literal) or is_false(e, literal)):
            posted = (
                post(e, negation(literal), _NO_MORE) if full else post(e, literal, _ALL_THE_REST)
            )
            if not posted:
                return False
    return True


def explain_count(e: Engine, c: Count, hint: int, head: int, value: int) -> int:
    """Enough of the literals that were true, or of those that were false."""
    if hint == _AT_LEAST:
        wanted = value + c.total[1]
    elif hint == _AT_MOST:
        wanted = c.size - (c.total[1] - value)
    elif hint == _NO_MORE:
        wanted = high_then(e, c.total)
        because(e, at_most(c.total, wanted))
    else:
        wanted = c.size - low_then(e, c.total)
        because(e, at_least(c.total, c.size - wanted))
    e.ticks += c.size
    for place in range(c.size):
        literal = c.literals[place] if hint <= _NO_MORE else negation(c.literals[place])
        if wanted > 0 and was_true(e, literal):
            because(e, literal)
            wanted -= 1
    return 0


def post_count(flat: Flat, literals: Sequence[Literal], total: View) -> None:
    record = flat.image.record(Count, size=len(literals), total=total, literals=list(literals))
    views = [view_of(variable_of(head)) for head, _ in literals]
    flat.propagator(count, record, QUICK, [(views, ANY_CHANGE), ((total,), BOUNDS)], explain_count)
    flat.relate(Cardinality(literals, total))
