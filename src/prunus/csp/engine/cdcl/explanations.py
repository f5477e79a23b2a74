"""Why a trail entry is true: literals that were true before it, and that imply it.

This is the lazy part of lazy clause generation. A propagator with an `explain` kernel states its
reason only here, from the domains as they stood at the entry. The others stated theirs at once.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    Literal,
    View,
    at_least,
    at_most,
    differs,
    equals,
    has_bit,
    high,
    is_bound,
    is_equality,
    is_true,
    low,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import (
    ASSIGNMENT,
    CLAUSE,
    EDGE,
    HOLES,
    MEETING,
    STAND_IN,
    STATED,
    Edge,
    Engine,
    Entry,
)
from prunus.csp.engine.cdcl.trail import START_BITS, because
from prunus.native.primitives import invoke
from prunus.native.structs import Pair, inline, routine


@routine
def locate(e: Engine, premise: Literal) -> Pair:
    """The entry that made a premise true, and how much of that entry's value the premise needs."""
    head, value = premise
    if not is_bound(head):
        view, domain = view_of(variable_of(head)), e.domains[variable_of(head)]
        if is_equality(head):
            return domain.fixed_at, value
        if value < e.floors[view[0]] or -value < e.floors[view[0] ^ 1]:
            return 0, value
        if domain.holes and not has_bit(e.present, domain.bit_origin + value):
            return e.removed_at[domain.slot_origin + value], value
        head, value = (
            at_most(view, value - 1) if high(e, view) < value else at_least(view, value + 1)
        )
    index = e.latest[head]
    while index and e.trail[index].old >= value:
        index, e.ticks = e.trail[index].previous, e.ticks + 1
    return index, value


@inline
def low_then(e: Engine, view: View) -> int:
    """The bound as it stood before the entry that is being explained."""
    value, index = low(e, view), e.latest[view[0]]
    while index >= e.then:
        value, index = e.trail[index].old + view[1], e.trail[index].previous
    return value


@inline
def high_then(e: Engine, view: View) -> int:
    return -low_then(e, (view[0] ^ 1, -view[1]))


@routine
def was_true(e: Engine, literal: Literal) -> bool:
    if not is_true(e, literal):
        return False
    head, view = literal[0], view_of(variable_of(literal[0]))
    if not is_bound(head) and is_equality(head):
        return low_then(e, view) == high_then(e, view)
    return locate(e, literal)[0] < e.then


@routine
def explain(e: Engine, index: int, need: int) -> None:
    """Add the premises of an entry. For a bound they may imply only `need`, and not its value."""
    entry = e.trail[index]
    if entry.cause == STAND_IN:
        # Clauses cannot speak of single values of a variable without holes, so look through these.
        if not is_equality(e.trail[entry.hint].head):
            because(e, (entry.head, entry.old))
        index = entry.hint
        entry = e.trail[index]
        need = entry.value
    view = view_of(variable_of(entry.head))
    if entry.cause >= 0:
        propagator = e.propagators[entry.cause]
        because(e, propagator.guard)
        e.then = index
        if propagator.explain:
            invoke(propagator.explain, e, propagator.record, entry.hint, entry.head, need)
        else:
            _repeat_stated(e, entry.hint)
    elif entry.cause == CLAUSE:
        _explain_clause(e, entry)
    elif entry.cause == EDGE:
        _explain_edge(e, e.edges[entry.hint], index, need)
    elif entry.cause == HOLES:
        because(e, (entry.head, entry.old))
        for skipped in range(entry.old, need):
            because(e, differs(view, -skipped if entry.head & 1 else skipped))
    elif entry.cause == MEETING:
        because(e, at_least(view, need))
        because(e, at_most(view, need))
    elif entry.cause == ASSIGNMENT:
        because(e, equals(view, low(e, view)))
    elif entry.cause == STATED:
        _repeat_stated(e, entry.hint)


@inline
def _repeat_stated(e: Engine, hint: int) -> None:
    for place in range(hint >> START_BITS, hint & (1 << START_BITS) - 1):
        because(e, e.premises[place])


@inline
def _explain_clause(e: Engine, entry: Entry) -> None:
    clause = e.clauses[entry.hint]
    for place in range(clause.start, clause.start + clause.size):
        head, value = e.literals[place]
        if head != entry.head or value != entry.value:
            because(e, negation((head, value)))


@inline
def _explain_edge(e: Engine, edge: Edge, index: int, need: int) -> None:
    if e.trail[index].head == edge.target:
        because(e, edge.guard)
        because(e, (edge.source, need - edge.weight))
    else:
        e.then = index
        ceiling = high_then(e, (edge.target, 0))
        because(e, (edge.target ^ 1, -ceiling))
        because(e, (edge.source, ceiling + 1 - edge.weight))


@inline
def explain_conflict(e: Engine) -> None:
    """Add premises that cannot all hold."""
    entry = e.trail[e.size]
    explain(e, e.size, entry.value)
    because(e, negation((entry.head, entry.value)))
