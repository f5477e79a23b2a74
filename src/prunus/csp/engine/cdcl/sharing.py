"""Learned clauses that are short enough to repay other solvers of the same problem for them."""

from __future__ import annotations

from prunus.csp.engine.cdcl.clause_deletion import needs_reduction
from prunus.csp.engine.cdcl.clauses import attach_at_root
from prunus.csp.engine.cdcl.layout import Clause, Engine
from prunus.native.structs import inline

_LONGEST, _LONGEST_WITH_GLUE, _GLUE = 3, 12, 3


@inline
def export_clause(e: Engine, clause: Clause) -> None:
    longest = _LONGEST_WITH_GLUE if clause.lbd <= _GLUE else _LONGEST
    if clause.size <= longest and e.outbox_size + clause.size < e.outbox_limit:
        e.outbox[e.outbox_size] = clause.size, clause.lbd
        for place in range(clause.size):
            e.outbox[e.outbox_size + 1 + place] = e.literals[clause.start + place]
        e.outbox_size += 1 + clause.size


@inline
def import_clauses(e: Engine) -> bool:
    """At the root. Return false if they leave no solution."""
    while e.inbox_size and not needs_reduction(e):
        size, lbd = e.inbox[0]
        clause = e.clauses[e.clause_count]
        clause.start, clause.size, clause.lbd, clause.used = e.literal_count, size, lbd, e.conflicts
        for place in range(size):
            e.literals[clause.start + place] = e.inbox[1 + place]
        e.inbox, e.inbox_size = e.inbox + (1 + size), e.inbox_size - 1 - size
        e.clause_count, e.literal_count = e.clause_count + 1, e.literal_count + size
        e.ticks += 4 * size
        if not attach_at_root(e, e.clause_count - 1):
            return False
    return True
