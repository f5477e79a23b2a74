"""Decision levels: making decisions, and taking them back."""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    Literal,
    flip_bit,
    is_bound,
    is_equality,
    is_fixed,
    low,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import DECISION, Engine
from prunus.csp.engine.cdcl.propagation import clear_queues
from prunus.csp.engine.cdcl.trail import post
from prunus.csp.engine.cdcl.vsids import bring_back, insert_variable
from prunus.native.structs import inline, routine


@routine
def decide(e: Engine, literal: Literal, share: float) -> None:
    """Open a level with a literal that is not false."""
    e.level += 1
    e.nodes += 1
    level = e.levels[e.level]
    level.decision, level.share, level.flipped = literal, share, 0
    level.trail, level.premises, level.saved = e.size, e.premise_count, e.saved_count
    level.cursor, level.member = e.levels[e.level - 1].cursor, e.levels[e.level - 1].member
    e.cause = DECISION
    post(e, literal, 0)


@routine
def backtrack(e: Engine, to_level: int) -> None:
    """Keep only the first `to_level` decisions, and what followed from them."""
    if to_level >= e.level:
        return
    level = e.levels[to_level + 1]
    if e.learning:
        _save_phases(e, level.trail)
        e.ticks += e.size - level.trail
    undo(e, level.trail, level.saved)
    e.premise_count = e.reason_start = level.premises
    e.level = to_level


@inline
def undo(e: Engine, trail: int, saved: int) -> None:
    """Take the trail and the propagators' saved words back to these sizes."""
    for index in range(e.size - 1, trail - 1, -1):
        entry = e.trail[index]
        if is_bound(entry.head):
            e.lows[entry.head], e.latest[entry.head] = entry.old, entry.previous
        elif not is_equality(entry.head) and e.domains[variable_of(entry.head)].holes:
            flip_bit(e.present, e.domains[variable_of(entry.head)].bit_origin + entry.value)
    for index in range(e.saved_count - 1, saved - 1, -1):
        e.saved[index].words[0] = e.saved[index].old
    e.size = e.head = trail
    e.saved_count = saved
    clear_queues(e)


@inline
def _save_phases(e: Engine, start: int) -> None:
    """Phase saving (Pipatsrisawat and Darwiche, 2007) for the variables about to be freed.

    They also return to the VSIDS heap. In solution-guided search the phases stay as they are.
    """
    for index in range(start, e.size):
        variable = variable_of(e.trail[index].head)
        if e.choices[variable].aside:
            bring_back(e, variable)
        if is_fixed(e, view_of(variable)):
            insert_variable(e, variable)
            if not e.guided:
                e.choices[variable].phase = low(e, view_of(variable))


@routine
def flip(e: Engine, from_level: int) -> bool:
    """All below a level is done: go to the next branch. Return false if none is left."""
    while from_level > 0 and e.levels[from_level].flipped:
        from_level -= 1
    if from_level == 0:
        return False
    level = e.levels[from_level]
    backtrack(e, from_level - 1)
    decide(e, negation(level.decision), 1 - level.share)
    level.flipped, e.floor = 1, from_level
    return True
