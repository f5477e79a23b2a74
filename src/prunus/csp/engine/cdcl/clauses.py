"""Clauses, with two watched literals each (Moskewicz and others, 2001).

A list holds the watches that one event falsifies: a rise of one side, a variable taking one value,
or a variable losing one. A full list moves to the end of a shared pool.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    Literal,
    is_bound,
    is_equality,
    is_false,
    is_true,
    negation,
    variable_of,
)
from prunus.csp.engine.cdcl.layout import CLAUSE, FULL, Clause, Engine, Watch, Watches
from prunus.csp.engine.cdcl.trail import fail, post
from prunus.native.structs import inline, routine

_FIRST_CAPACITY = 4


@inline
def list_of(e: Engine, event: Literal) -> Watches:
    head, value = event
    if is_bound(head):
        return e.lists[2 * e.slots + head]
    slot = e.domains[variable_of(head)].slot_origin + value
    return e.lists[2 * slot + is_equality(head)]


@inline
def _copy(target: Watch, source: Watch) -> None:
    target.value, target.clause = source.value, source.clause
    target.blocker_head, target.blocker_value = source.blocker_head, source.blocker_value


@routine
def _watch(e: Engine, literal: Literal, blocker: Literal, clause: int) -> None:
    event = negation(literal)
    watches = list_of(e, event)
    if watches.size == watches.capacity:
        capacity = max(2 * watches.capacity, _FIRST_CAPACITY)
        if e.watch_count + capacity > e.watch_limit:
            e.status = FULL
            return
        for place in range(watches.size):
            _copy(e.watches[e.watch_count + place], e.watches[watches.start + place])
        watches.start, watches.capacity = e.watch_count, capacity
        e.watch_count += capacity
    if not is_bound(literal[0]) and is_equality(literal[0]):
        e.domains[variable_of(literal[0])].watched = 1
    watch = e.watches[watches.start + watches.size]
    watch.value, watch.clause = event[1], clause
    watch.blocker_head, watch.blocker_value = blocker
    watches.size += 1


@routine
def attach(e: Engine, number: int) -> None:
    clause = e.clauses[number]
    if clause.size > 1:
        first, second = e.literals[clause.start], e.literals[clause.start + 1]
        _watch(e, first, second, ~number if clause.size == 2 else number)
        _watch(e, second, first, ~number if clause.size == 2 else number)


@inline
def drop_watches(e: Engine, literal: Literal, first: int) -> None:
    """From the list that watches a literal, those of all clauses from `first` on."""
    watches, kept = list_of(e, negation(literal)), 0
    pool = e.watches + watches.start
    for place in range(watches.size):
        if max(pool[place].clause, ~pool[place].clause) < first:
            _copy(pool[kept], pool[place])
            kept += 1
    e.ticks += watches.size >> 2
    watches.size = kept


@inline
def release_if_empty(e: Engine, literal: Literal) -> None:
    """Packing the pool finds its lists through the clauses, so none may keep room without one."""
    watches = list_of(e, negation(literal))
    watches.capacity *= watches.size > 0


@routine
def attach_at_root(e: Engine, number: int) -> bool:
    """Attach a clause that was not learned here, and so may have false literals anywhere."""
    clause = e.clauses[number]
    literals, open_count = e.literals + clause.start, 0
    for place in range(clause.size):
        if not is_false(e, literals[place]):
            literals[open_count], literals[place] = literals[place], literals[open_count]
            open_count += 1
    clause.size, e.cause = open_count, CLAUSE
    attach(e, number)
    return open_count > 1 or (open_count == 1 and post(e, literals[0], number))


@routine
def propagate_watches(e: Engine, event: Literal) -> bool:
    """Find new watches for the clauses that an event hits, or make their last literal true."""
    watches, consistent = list_of(e, event), True
    pool, kept = e.watches + watches.start, 0
    e.cause = CLAUSE
    e.ticks += watches.size >> 2
    for place in range(watches.size):
        watch = pool[place]
        if consistent and watch.value <= event[1]:
            if not is_true(e, (watch.blocker_head, watch.blocker_value)):
                watched = negation((event[0], watch.value))
                if watch.clause >= 0 and _moves_on(e, watch, watched):
                    continue
                consistent = _force(e, watch)
        if kept < place:
            _copy(pool[kept], watch)
        kept += 1
    watches.size = kept
    return consistent


@inline
def _moves_on(e: Engine, watch: Watch, watched: Literal) -> bool:
    """Watch another literal if there is one. If not, the blocker is the only one left."""
    clause: Clause = e.clauses[watch.clause]
    literals = e.literals + clause.start
    e.ticks += 2
    if literals[0] == watched:
        literals[0], literals[1] = literals[1], watched
    watch.blocker_head, watch.blocker_value = literals[0]
    if is_true(e, literals[0]):
        return False
    for place in range(2, clause.size):
        other = literals[place]
        if not is_false(e, other):
            literals[1], literals[place] = other, watched
            _watch(e, other, literals[0], watch.clause)
            e.ticks += place >> 2
            return True
    e.ticks += clause.size >> 2
    return False


@inline
def _force(e: Engine, watch: Watch) -> bool:
    number = max(watch.clause, ~watch.clause)
    last = watch.blocker_head, watch.blocker_value
    return fail(e, number) if is_false(e, last) else post(e, last, number)
