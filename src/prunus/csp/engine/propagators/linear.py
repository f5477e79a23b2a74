"""A weighted sum that is at most a bound, or that differs from a value, under a condition."""

from __future__ import annotations

from collections.abc import Mapping

from prunus.csp.engine.cdcl.domains import (
    TRUE,
    Literal,
    View,
    contains,
    differs,
    equals,
    is_bound,
    is_fixed,
    is_true,
    negation,
    view_of,
)
from prunus.csp.engine.cdcl.explanations import low_then
from prunus.csp.engine.cdcl.layout import QUICK, Engine
from prunus.csp.engine.cdcl.propagation import EVERYTHING, enqueue
from prunus.csp.engine.cdcl.trail import because, conclude, is_worthwhile, post, post_bound, store
from prunus.csp.engine.columns import Term
from prunus.csp.engine.flat import FIXING, RISE, Flat
from prunus.native.structs import Pair, Pointer, Struct, inline

_THE_CONDITION = -1


class Linear(Struct):
    """Its terms follow it in memory. `linear_rows` lays it out."""

    size: int
    bound: int
    condition: Pair  # a bound
    # For a long sum: the slack, and then two words for each term. One is by how much it could vary
    # at first, which falls from term to term. The other is the lower bound that is in the slack.
    state: Pointer[int]


HEADER_BYTES, TERM_BYTES = Linear.SIZE, Term.SIZE


@inline
def term_of(c: Linear, place: int) -> Term:
    return Term(c.address + HEADER_BYTES + place * TERM_BYTES)


def sum_at_most_zero(sides: list[int]) -> list[int]:
    """The words of a short `Linear` with no condition, whose coefficients are all 1."""
    return [len(sides), 0, *TRUE, 0, *(word for side in sides for word in (side, 1))]


def at_most_bound(e: Engine, c: Linear, tag: int) -> bool:
    """The coefficients are positive. The hint is the number of the term that was narrowed."""
    side, value = c.condition
    if value + e.lows[side ^ 1] > 0:
        return True
    slack, widest = c.bound, 0
    e.ticks += c.size >> 2
    for place in range(c.size):
        term = term_of(c, place)
        slack -= term.coefficient * e.lows[term.side]
        widest = max(widest, -term.coefficient * (e.lows[term.side] + e.lows[term.side ^ 1]))
    if slack < 0:
        return post(e, negation(c.condition), _THE_CONDITION)
    if widest <= slack or e.lows[side] < value:
        return True
    for place in range(c.size):  # noqa: SIM110 - kernels have no generators
        if not _fit(e, c, place, slack):
            return False
    return True


@inline
def _fit(e: Engine, c: Linear, place: int, slack: int) -> bool:
    side, coefficient = term_of(c, place).side, term_of(c, place).coefficient
    if -coefficient * (e.lows[side] + e.lows[side ^ 1]) <= slack:
        return True
    room = slack if coefficient == 1 else slack // coefficient
    bound = side ^ 1, -(e.lows[side] + room)
    return not is_worthwhile(e, bound) or post_bound(e, bound, place)


def keep_slack(e: Engine, c: Linear, tag: int) -> bool:
    """For a long sum. It queues the next propagator, `at_most_slack`, if that may have work."""
    first, stop = (0, c.size) if tag == EVERYTHING else (tag, tag + 1)
    for place in range(first, stop):
        term, seen = term_of(c, place), c.state + (2 * place + 2)
        if e.lows[term.side] > seen[0]:
            store(e, c.state, c.state[0] - term.coefficient * (e.lows[term.side] - seen[0]))
            store(e, seen, e.lows[term.side])
    if c.state[0] < c.state[1]:
        enqueue(e, e.cause + 1)
    return True


def at_most_slack(e: Engine, c: Linear, tag: int) -> bool:
    """Like `at_most_bound`, but it looks only at the terms that were ever wider than the slack."""
    slack = c.state[0]
    if slack < 0:
        return post(e, negation(c.condition), _THE_CONDITION)
    place = 0 if is_true(e, c.condition) else c.size
    while place < c.size and c.state[2 * place + 1] > slack:
        if not _fit(e, c, place, slack):
            return False
        place += 1
    e.ticks += place >> 3
    return True


def explain_at_most(e: Engine, c: Linear, hint: int, head: int, value: int) -> int:
    """The other terms' lower bounds, less those that the excess over the bound makes needless."""
    excess = -c.bound - 1
    e.ticks += c.size
    for place in range(c.size):
        term = term_of(c, place)
        excess += term.coefficient * (1 - value if place == hint else low_then(e, (term.side, 0)))
    if hint != _THE_CONDITION:
        because(e, c.condition)
    last = _THE_CONDITION
    for place in range(c.size):
        term = term_of(c, place)
        if place != hint:
            gain = term.coefficient * max(low_then(e, (term.side, 0)) - e.floors[term.side], 0)
            if gain <= excess:
                excess -= gain
                continue
            if last != _THE_CONDITION:
                because(e, (term_of(c, last).side, low_then(e, (term_of(c, last).side, 0))))
            last = place
    if last != _THE_CONDITION:
        term = term_of(c, last)
        because(e, (term.side, low_then(e, (term.side, 0)) - excess // term.coefficient))
    return 0


def at_most_one(e: Engine, c: Linear, tag: int) -> bool:
    """Of some bounds: each term has, in place of a coefficient, the value that its side may reach.

    The hint is the number of the one that holds.
    """
    first, stop = (0, c.size) if tag == EVERYTHING else (tag, tag + 1)
    for chosen in range(first, stop):
        if e.lows[term_of(c, chosen).side] >= term_of(c, chosen).coefficient:
            e.ticks += c.size >> 2
            for place in range(c.size):
                term = term_of(c, place)
                if place != chosen:
                    if not post_bound(e, negation((term.side, term.coefficient)), chosen):
                        return False
    return True


def explain_at_most_one(e: Engine, c: Linear, hint: int, head: int, value: int) -> int:
    because(e, (term_of(c, hint).side, term_of(c, hint).coefficient))
    return 0


class Unequal(Struct):
    size: int
    bound: int
    condition: Pair  # a bound
    terms: Pointer[Term]


def unequal(e: Engine, c: Unequal, tag: int) -> bool:
    """The sides are not negated here, and the coefficients may be."""
    rest, free = c.bound, -1
    for place in range(c.size):
        term = c.terms[place]
        if is_fixed(e, (term.side, 0)):
            rest -= term.coefficient * e.lows[term.side]
        elif free >= 0:
            return True
        else:
            free = place
    if free < 0:
        conclusion = negation(c.condition)
        if rest != 0 or is_true(e, conclusion):
            return True
    else:
        view, coefficient = (c.terms[free].side, 0), c.terms[free].coefficient
        conclusion = differs(view, rest // coefficient)
        if rest % coefficient or not contains(e, view, conclusion[1]):
            return True
        if not is_true(e, c.condition):
            return True
        because(e, c.condition)
    for place in range(c.size):
        if place != free:
            because(e, equals((c.terms[place].side, 0), e.lows[c.terms[place].side]))
    return conclude(e, conclusion)


def post_unequal(
    flat: Flat, coefficients: Mapping[int, int], value: int, condition: Literal = TRUE
) -> None:
    terms = [(2 * variable, c) for variable, c in coefficients.items()]
    views = [view_of(variable) for variable in coefficients]
    record = flat.image.record(
        Unequal, size=len(terms), bound=value, condition=condition, terms=terms
    )
    flat.propagator(unequal, record, QUICK, [(views, FIXING), *waking_on(condition)])


def waking_on(condition: Literal) -> list[tuple[list[View], int]]:
    """The events by which a condition, which is a bound, becomes true."""
    assert is_bound(condition[0])
    return [] if condition == TRUE else [([(condition[0], 0)], RISE)]
