"""The CDCL loop: propagate, then branch, or else learn from the conflict and backjump.

Without learning it is depth first. Enumeration may learn too, but never jumps back over a flipped
decision, so it needs no clause to keep a solution from being found twice (Gebser and others, 2007).
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.branching import branch
from prunus.csp.engine.cdcl.clause_deletion import needs_reduction, reduce_clause_database
from prunus.csp.engine.cdcl.clauses import attach, attach_at_root
from prunus.csp.engine.cdcl.conflict_analysis import (
    analyse_failed_assumption,
    analyse_final,
    deepest_level,
    learn_first_uip,
)
from prunus.csp.engine.cdcl.domains import TRUE, is_false, low, view_of
from prunus.csp.engine.cdcl.explanations import explain_conflict
from prunus.csp.engine.cdcl.layout import CLAUSE, EXHAUSTED, FULL, REFUTED, RUNNING, SOLVED, Engine
from prunus.csp.engine.cdcl.levels import backtrack, decide, flip
from prunus.csp.engine.cdcl.propagation import enqueue, propagate, relax_edges
from prunus.csp.engine.cdcl.scopes import close_scope, open_scope
from prunus.csp.engine.cdcl.sharing import export_clause, import_clauses
from prunus.csp.engine.cdcl.trail import post
from prunus.csp.engine.cdcl.vsids import refill_heap
from prunus.native.primitives import highest_bit
from prunus.native.structs import inline, routine

START, REWIND, SET_LEARNING, SEARCH, PROPAGATE, ENQUEUE, OPEN_SCOPE, CLOSE_SCOPE = range(8)


def run(e: Engine, command: int, argument: int) -> int:
    """The one entry point, so that all of this is compiled once. It returns the status."""
    if command == CLOSE_SCOPE:
        close_scope(e)
    elif e.status == EXHAUSTED or e.status == FULL:
        return e.status
    e.status = RUNNING
    if command == START:
        _conclude(e, start(e))
    elif command == REWIND:
        backtrack(e, 0)
    elif command == SET_LEARNING:
        backtrack(e, e.floor if e.learning else e.level)
        _set_learning(e, argument)
    elif command == ENQUEUE:
        for number in range(argument, e.propagator_count):
            enqueue(e, number)
    elif command == OPEN_SCOPE:
        _conclude(e, open_scope(e))
    elif command != CLOSE_SCOPE:
        e.tick_limit = e.ticks + argument
        while e.status == RUNNING:
            _step(e, command == SEARCH)
    return e.status


@inline
def _conclude(e: Engine, may_go_on: bool) -> None:
    if not may_go_on and e.status == RUNNING:
        e.status = EXHAUSTED


@inline
def start(e: Engine) -> bool:
    for number in range(e.propagator_count):
        enqueue(e, number)
    _set_learning(e, e.learning)
    for number in range(e.clause_count):
        if not attach_at_root(e, number):
            return False
    for side in range(2 * e.variables):  # noqa: SIM110 - kernels have no generators
        if not relax_edges(e, side):
            return False
    return True


@routine
def _set_learning(e: Engine, learning: int) -> None:
    e.learning = learning
    if learning:
        refill_heap(e)


@inline
def _step(e: Engine, branches: bool) -> None:
    if not propagate(e):
        _conclude(e, e.status != RUNNING or _resolve_conflict(e))
    elif needs_reduction(e):
        reduce_clause_database(e)
        if needs_reduction(e):
            e.status = FULL
    elif e.learning and e.conflicts >= e.next_restart:
        _restart(e)
    elif e.inbox_size and e.level == 0:
        _conclude(e, import_clauses(e))
    elif e.level < e.assumption_count:
        _assume(e)
    elif not branches:
        e.status = SOLVED
    elif not branch(e):
        _accept(e)


@inline
def _restart(e: Engine) -> None:
    """Restarts follow the Luby sequence (Luby, Sinclair and Zuckerman, 1993)."""
    e.restarts += 1
    e.next_restart = e.conflicts + e.restart_unit * _luby(e.restarts)
    backtrack(e, 0 if e.inbox_size else max(e.floor, e.assumption_count))


@inline
def _luby(turn: int) -> int:
    """1, 1, 2, 1, 1, 2, 4, 1, ..."""
    while turn & turn + 1:
        turn -= (1 << highest_bit(turn)) - 1
    return turn + 1 >> 1


@inline
def _assume(e: Engine) -> None:
    assumption = e.assumptions[e.level]
    if not is_false(e, assumption):
        decide(e, assumption, 1.0)
    elif e.lenient:
        decide(e, TRUE, 1.0)
    else:
        analyse_failed_assumption(e, assumption)
        e.status = REFUTED if e.status == RUNNING else e.status


@inline
def _accept(e: Engine) -> None:
    """Every variable is fixed."""
    if not e.enumerating:
        e.status = SOLVED
        return
    e.solutions += 1
    if e.row_limit:
        row = e.rows + e.row_count * e.primary
        for column in range(e.primary):
            row[column] = low(e, view_of(column + 1))
        e.row_count += 1
        if e.row_count == e.row_limit:
            e.status = SOLVED
    level = e.level
    while e.projecting and level > 0 and e.levels[level - 1].member >= e.projected:
        level -= 1
    if not flip(e, level):
        e.status = EXHAUSTED


@inline
def _resolve_conflict(e: Engine) -> bool:
    """Get out of a conflict. Return false if there is nowhere left to look."""
    e.conflicts += 1
    if not e.learning or e.level == 0:
        return flip(e, e.level)
    start = e.premise_count
    explain_conflict(e)
    level = deepest_level(e, start)
    if level <= e.floor:
        return flip(e, analyse_final(e, start))
    second = learn_first_uip(e, start, level)
    if e.status == RUNNING:
        e.total_lbd += e.clauses[e.clause_count].lbd
        e.total_depth += level
        backtrack(e, max(second, e.floor))
        _assert_learned(e)
    return True


@inline
def _assert_learned(e: Engine) -> None:
    number = e.clause_count
    e.clause_count += 1
    e.literal_count += e.clauses[number].size
    attach(e, number)
    export_clause(e, e.clauses[number])
    e.cause = CLAUSE
    post(e, e.literals[e.clauses[number].start], number)
