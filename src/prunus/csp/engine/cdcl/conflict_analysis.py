"""Conflict analysis: first-UIP learning (Marques-Silva and Sakallah, 1999; Zhang and others, 2001).

A conflict is resolved back to the first unique implication point of its level. The nogood is then
minimised, and stored as a clause with its LBD.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import Literal, is_bound, is_equality, negation, variable_of
from prunus.csp.engine.cdcl.explanations import explain, locate
from prunus.csp.engine.cdcl.layout import CLAUSE, DECISION, FULL, Engine
from prunus.csp.engine.cdcl.trail import because
from prunus.csp.engine.cdcl.vsids import bump_activity, bump_value, decay_activities
from prunus.native.structs import inline, routine

_UNSEEN, _KEPT, _RESOLVED, _REDUNDANT, _IMPLIED, _NOT_IMPLIED = range(6)
"""The states of a mark. A redundant entry is one of the nogood that the others imply."""

_MINIMISING_STEPS = 400


@inline
def _set_mark(e: Engine, index: int, state: int) -> None:
    e.marks[index].state = state
    e.marked[e.marked_count] = index
    e.marked_count += 1


@inline
def _clear_marks(e: Engine, start: int) -> None:
    for place in range(start, e.marked_count):
        e.marks[e.marked[place]].state = _UNSEEN
    e.marked_count = start


@inline
def deepest_level(e: Engine, start: int) -> int:
    """Of the premises from `start` on."""
    level = 0
    for place in range(start, e.premise_count):
        level = max(level, e.trail[locate(e, e.premises[place])[0]].level)
    return level


@routine
def _absorb(e: Engine, start: int, level: int) -> int:
    """Take the premises from `start` on into the nogood. Return how many are new at this level."""
    added = 0
    e.ticks += 3 * (e.premise_count - start)
    for place in range(start, e.premise_count):
        premise = e.premises[place]
        index, need = locate(e, premise)
        entry, mark = e.trail[index], e.marks[index]
        if entry.level == 0:
            continue
        if mark.state == _UNSEEN:
            _set_mark(e, index, _KEPT)
            mark.need = need
            mark.premise = (
                premise if e.domains[variable_of(entry.head)].holes else (entry.head, need)
            )
            added += entry.level == level
            _bump_once(e, (entry.head, need))
        elif premise != mark.premise:
            mark.need = max(mark.need, need)
            mark.premise = entry.head, mark.need
    e.premise_count = start
    return added


@inline
def _bump_once(e: Engine, premise: Literal) -> None:
    head, value = premise
    variable = variable_of(head)
    if e.by_value and not is_bound(head) and e.domains[variable].holes:
        bump_value(e, variable, value)
    elif e.domains[variable].stamp != e.stamp:
        e.domains[variable].stamp = e.stamp
        bump_activity(e, variable)
        e.choices[variable].pivot = 1 - value if is_bound(head) and head & 1 else value


@inline
def _resolve(e: Engine, index: int, level: int) -> int:
    start = e.premise_count
    if e.trail[index].cause == CLAUSE:
        e.clauses[e.trail[index].hint].used = e.conflicts
    e.marks[index].state = _RESOLVED
    explain(e, index, e.marks[index].need)
    return _absorb(e, start, level)


@inline
def new_stamp(e: Engine) -> None:
    e.stamp = e.stamp % ((1 << 31) - 1) + 1


@routine
def analyse_final(e: Engine, start: int) -> int:
    """Stamp the levels whose decisions imply the premises from `start` on. Return the deepest.

    This is MiniSat's `analyzeFinal`. Under assumptions, those decisions are an unsatisfiable core.
    """
    new_stamp(e)
    _absorb(e, start, 0)
    deepest = 0
    for index in range(e.size - 1, 0, -1):
        entry = e.trail[index]
        if e.marks[index].state == _KEPT and entry.cause == DECISION:
            e.levels[entry.level].stamp, deepest = e.stamp, max(deepest, entry.level)
        elif e.marks[index].state == _KEPT:
            _resolve(e, index, 0)
    e.ticks += e.size >> 2
    _clear_marks(e, 0)
    return deepest


@routine
def learn_first_uip(e: Engine, start: int, level: int) -> int:
    """Turn conflicting premises into a clause, which is left just beyond the last one.

    Its first literal is the only one of `level`. Return the level of the second, the next deepest.
    """
    new_stamp(e)
    pending, index = _absorb(e, start, level), e.size - 1
    while e.marks[index].state != _KEPT or pending > 1:
        if e.marks[index].state == _KEPT:
            pending += _resolve(e, index, level) - 1
        index -= 1
    members = e.marked_count
    _minimise(e, index)
    second = _write_clause(e, index, members)
    _clear_marks(e, 0)
    decay_activities(e)
    return second


@inline
def _minimise(e: Engine, point: int) -> None:
    """Find the entries of the nogood that its others imply (Sörensson and Biere, 2009)."""
    members = e.marked_count
    for place in range(members):
        if e.marks[e.marked[place]].state == _KEPT:
            e.levels[e.trail[e.marked[place]].level].stamp = e.stamp
    for place in range(members):
        index = e.marked[place]
        if index != point and e.marks[index].state == _KEPT and _is_implied(e, index):
            e.marks[index].state = _REDUNDANT


@inline
def _is_implied(e: Engine, index: int) -> bool:
    if e.trail[index].cause == DECISION:
        return False
    start, marked, steps = e.premise_count, e.marked_count, 0
    explain(e, index, e.marks[index].need)
    while e.premise_count > start:
        e.premise_count -= 1
        steps += 1
        premise = e.premises[e.premise_count]
        index, need = locate(e, premise)
        entry, mark = e.trail[index], e.marks[index]
        if entry.level == 0 or mark.state == _IMPLIED or _is_covered(e, index, premise, need):
            continue
        hopeless = entry.cause == DECISION or e.levels[entry.level].stamp != e.stamp
        if hopeless or mark.state != _UNSEEN or steps + e.premise_count - start > _MINIMISING_STEPS:
            e.ticks += 2 * (steps + e.premise_count - start)
            e.premise_count = start
            _clear_marks(e, marked)
            if mark.state == _UNSEEN:
                _set_mark(e, index, _NOT_IMPLIED)
            return False
        _set_mark(e, index, _IMPLIED)
        explain(e, index, entry.value)
    e.ticks += 2 * steps
    return True


@inline
def _is_covered(e: Engine, index: int, premise: Literal, need: int) -> bool:
    mark = e.marks[index]
    if mark.state != _KEPT and mark.state != _REDUNDANT:
        return False
    return premise == mark.premise or (mark.premise[0] == e.trail[index].head and need <= mark.need)


@inline
def _is_subsumed(e: Engine, index: int) -> bool:
    """Whether the nogood has a stronger literal on the same variable."""
    head = e.marks[index].premise[0]
    if is_bound(head) and e.strongest[head] != index:
        return True
    fixing = e.domains[variable_of(head)].fixed_at
    if fixing == index or fixing >= e.size or e.marks[fixing].state != _KEPT:
        return False
    fixed = e.marks[fixing].premise[0]
    return not is_bound(fixed) and is_equality(fixed) and variable_of(fixed) == variable_of(head)


@inline
def _write_clause(e: Engine, point: int, members: int) -> int:
    if e.literal_count + members > e.literal_limit or e.clause_count >= e.clause_limit:
        e.status = FULL
        return 0
    for turn in range(2):  # Clear what earlier conflicts left, and then take the latest entries.
        for place in range(members):
            index = e.marked[place]
            head = e.marks[index].premise[0]
            if e.marks[index].state == _KEPT and is_bound(head):
                e.strongest[head] = turn * max(e.strongest[head], index)
    clause, literals = e.clauses[e.clause_count], e.literals + e.literal_count
    clause.start, clause.size, clause.lbd, clause.used = e.literal_count, 1, 1, e.conflicts
    literals[0], second = negation(e.marks[point].premise), 0
    new_stamp(e)
    for place in range(members):
        index = e.marked[place]
        if index == point or e.marks[index].state != _KEPT or _is_subsumed(e, index):
            continue
        level, size = e.trail[index].level, clause.size
        literals[size], clause.size = negation(e.marks[index].premise), size + 1
        clause.lbd += e.levels[level].stamp != e.stamp
        e.levels[level].stamp = e.stamp
        if level > second:
            literals[1], literals[size], second = literals[size], literals[1], level
    return second


@inline
def analyse_failed_assumption(e: Engine, refuted: Literal) -> None:
    start = e.premise_count
    because(e, negation(refuted))
    analyse_final(e, start)
