"""Facts that count as the root's until their scope is closed.

Under assumptions, every learned clause would name the thousands of variables that a neighbourhood
fixes. In a scope it names none of them, and is dropped at the end.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.clauses import drop_watches, release_if_empty
from prunus.csp.engine.cdcl.domains import TRUE, is_bound
from prunus.csp.engine.cdcl.layout import FACT, Engine
from prunus.csp.engine.cdcl.levels import backtrack, undo
from prunus.csp.engine.cdcl.trail import post
from prunus.native.structs import inline


@inline
def open_scope(e: Engine) -> bool:
    """Make the assumptions facts. The solver is at a fixpoint of the root, and has not learned."""
    e.scope_trail, e.scope_saved, e.cause = e.size, e.saved_count, FACT
    count, e.assumption_count = e.assumption_count, 0
    e.ticks += count >> 1
    for place in range(count):  # noqa: SIM110 - kernels have no generators
        if not post(e, e.assumptions[place], 0):
            return False
    return True


@inline
def close_scope(e: Engine) -> None:
    backtrack(e, 0)
    for index in range(e.size - 1, e.scope_trail - 1, -1):
        if is_bound(e.trail[index].head):
            e.floors[e.trail[index].head] = e.trail[index].old
    e.ticks += (e.size - e.scope_trail + e.saved_count - e.scope_saved) >> 1
    undo(e, e.scope_trail, e.scope_saved)
    for number in range(e.given_clauses, e.clause_count):
        clause = e.clauses[number]
        for place in range(2 if clause.size > 1 else 0):
            drop_watches(e, e.literals[clause.start + place], e.given_clauses)
    for number in range(e.clause_count - 1, e.given_clauses - 1, -1):
        e.literal_count = e.clauses[number].start
        for place in range(e.literal_count, e.literal_count + e.clauses[number].size):
            release_if_empty(e, e.literals[place])
    e.clause_count, e.goal = e.given_clauses, TRUE
    e.scope_trail = e.premise_count = e.reason_start = e.assumption_count = 0
    e.levels[0].cursor = e.levels[0].member = 0
