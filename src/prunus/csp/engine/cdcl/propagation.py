"""Propagation to a fixpoint: clauses and edges first, and then propagators, the cheap ones first.

Edges are difference constraints, which scheduling is made of. They are too many to be propagators.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.clause_deletion import compact_root_trail
from prunus.csp.engine.cdcl.clauses import list_of, propagate_watches
from prunus.csp.engine.cdcl.domains import (
    FALSE,
    Literal,
    differs,
    has_bit,
    is_bound,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.explanations import locate
from prunus.csp.engine.cdcl.layout import (
    EDGE,
    FACT,
    IMMEDIATE,
    OPTIONAL,
    PAUSED,
    PRIORITIES,
    RUNNING,
    STATED,
    Engine,
    Entry,
    Propagator,
)
from prunus.csp.engine.cdcl.trail import because, conclude, post_bound, store
from prunus.native.primitives import invoke
from prunus.native.structs import inline, routine

_LONGEST_CYCLE = 1 << 16

EVERYTHING = -1
"""The tag for a propagator that is not told what changed."""

NOBODY = -1

FULL_MERIT = 1 << 20
_MEMORY = 7
"""Merit is the share of the last 2**_MEMORY or so runs that met a conflict."""
_ENOUGH_MERIT = FULL_MERIT // 16
_LONGEST_SLEEP = 255

_ROOT_ENTRIES = 1 << 16
_CYCLE_CHECKS = 1021
"""Entries of one level between looks for a cycle. A prime, so as not to keep step with one."""


@inline
def relax_edges(e: Engine, side: int) -> bool:
    """Follow the edges that have this side as their source or in their guard."""
    lows, e.cause = e.lows, EDGE
    e.ticks += (e.first_edge[side + 1] - e.first_edge[side]) >> 1
    for number in range(e.first_edge[side], e.first_edge[side + 1]):
        edge = e.edges[number]
        reach, guard = lows[edge.source] + edge.weight, edge.guard
        if lows[guard[0]] >= guard[1]:
            if not post_bound(e, (edge.target, reach), number):
                return False
        elif reach + lows[edge.target ^ 1] > 0 and not post_bound(e, negation(guard), number):
            return False
    return True


@routine
def has_no_cycle(e: Engine, index: int) -> bool:
    """Fail if edges raised a bound from an earlier bound of the same side.

    They would go on doing so for as long as the domain is wide.
    """
    side = e.trail[index].head
    for _ in range(_LONGEST_CYCLE):
        entry = e.trail[index]
        if index == 0 or entry.cause != EDGE or entry.head != e.edges[entry.hint].target:
            break
        edge = e.edges[entry.hint]
        because(e, edge.guard)
        if edge.source == side:
            e.cause = STATED
            return conclude(e, FALSE)
        index = locate(e, (edge.source, entry.value - edge.weight))[0]
        if e.trail[index].value != entry.value - edge.weight:
            break
    e.premise_count = e.reason_start
    return True


@inline
def enqueue(e: Engine, number: int) -> None:
    if not e.needs_no_call[number]:
        propagator = e.propagators[number]
        queue = e.queues[propagator.priority]
        e.needs_no_call[number], propagator.next = 1, NOBODY
        if queue.first == NOBODY:
            queue.first = number
        else:
            e.propagators[queue.last].next = number
        queue.last = number


@inline
def retire(e: Engine) -> None:
    """The running propagator holds whatever values are taken. It rests until backtracking."""
    store(e, e.needs_no_call + e.cause, 1)


@inline
def _dequeue(e: Engine) -> int:
    for priority in range(PRIORITIES):
        number = e.queues[priority].first
        if number != NOBODY:
            e.queues[priority].first = e.propagators[number].next
            e.needs_no_call[number] = 0
            return number
    return NOBODY


@routine
def clear_queues(e: Engine) -> None:
    while _dequeue(e) != NOBODY:
        pass


@inline
def post_fact(e: Engine, bound: Literal) -> bool:
    """Post what holds at the root, wherever the search is."""
    index, e.cause = e.size, FACT
    consistent = post_bound(e, bound, 0)
    e.trail[index].level = 0
    return consistent


@routine
def propagate(e: Engine) -> bool:
    """Return false at a conflict, or with a status that says why it must stop for now."""
    if not post_fact(e, e.goal):
        return False
    while e.status == RUNNING:
        if e.ticks >= e.tick_limit:
            e.status = PAUSED
        elif e.head < e.size:
            if e.level == 0 and e.head > _ROOT_ENTRIES and not e.scope_trail:
                compact_root_trail(e)
            e.head += 1
            if not _spread(e, e.head - 1):
                return False
        else:
            number = _dequeue(e)
            if number == NOBODY:
                return True
            if not _take_turn(e, number):
                return False
    return False


@inline
def _spread(e: Engine, index: int) -> bool:
    entry = e.trail[index]
    event, domain = (entry.head, entry.value), e.domains[variable_of(entry.head)]
    e.ticks += 2
    if is_bound(entry.head):
        if domain.watched and not _visit_passed_values(e, entry):
            return False
        if e.latest[entry.head] != index:
            return True  # A later entry says more.
        if not relax_edges(e, entry.head):
            return False
        in_level = index - e.levels[e.level].trail
        if in_level >= _CYCLE_CHECKS and in_level % _CYCLE_CHECKS == 0:
            if not has_no_cycle(e, index):
                return False
    elif not domain.holes:
        return True
    if e.clause_count and list_of(e, event).size and not propagate_watches(e, event):
        return False
    return _wake(e, event[0])


@inline
def _visit_passed_values(e: Engine, entry: Entry) -> bool:
    variable = variable_of(entry.head)
    for passed in range(entry.old, entry.value):
        value = -passed if entry.head & 1 else passed
        event = differs(view_of(variable), value)
        if list_of(e, event).size and has_bit(e.present, e.domains[variable].bit_origin + value):
            if not propagate_watches(e, event):
                return False
    return True


@inline
def _wake(e: Engine, head: int) -> bool:
    e.ticks += (e.first_wake[head + 1] - e.first_wake[head]) >> 1
    for place in range(e.first_wake[head], e.first_wake[head + 1]):
        number, tag = e.wakes[place]
        if e.propagators[number].priority != IMMEDIATE:
            enqueue(e, number)
        elif not _run(e, number, tag):
            return False
    return True


@inline
def _run(e: Engine, number: int, tag: int) -> bool:
    propagator = e.propagators[number]
    e.cause = number
    e.ticks += 2
    if e.lows[propagator.guard[0]] < propagator.guard[1]:
        return True
    return invoke(propagator.propagate, e, propagator.record, tag) != 0


@inline
def _take_turn(e: Engine, number: int) -> bool:
    propagator = e.propagators[number]
    if propagator.sleep and e.level > e.assumption_count:
        propagator.sleep -= 1
        return True
    consistent = _run(e, number, EVERYTHING)
    if propagator.priority == OPTIONAL:
        _appraise(propagator, consistent)
    return consistent


@inline
def _appraise(propagator: Propagator, consistent: bool) -> None:
    propagator.merit += ((0 if consistent else FULL_MERIT) - propagator.merit) >> _MEMORY
    shortfall = _ENOUGH_MERIT // max(propagator.merit, 1)
    propagator.sleep = min(shortfall * shortfall, _LONGEST_SLEEP) if consistent else 0
