"""The relaxation's part in the search: it is solved before each decision, which it then makes."""

from __future__ import annotations

import math

from prunus.csp.engine.cdcl.domains import TRUE, is_false, is_true, variable_of
from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.cdcl.levels import decide
from prunus.csp.engine.cdcl.propagation import enqueue
from prunus.csp.engine.relaxation.cuts import add_cuts
from prunus.csp.engine.relaxation.layout import (
    INTEGRALITY,
    Relaxation,
    bounds_of,
    fraction_of,
    reaching,
)
from prunus.csp.engine.relaxation.linearisation import EQUALITY, HIDDEN, PLAIN
from prunus.csp.engine.relaxation.pool import (
    follow_bounds,
    load,
    note_tight_rows,
    remember_root,
    separate,
)
from prunus.csp.engine.relaxation.proofs import bound_cost, refute
from prunus.csp.engine.relaxation.subtours import cut_subtours
from prunus.csp.engine.simplex.dual import CUT_OFF, INFEASIBLE, OPTIMAL, UNFINISHED, optimise
from prunus.csp.engine.simplex.factors import NONE
from prunus.native.structs import inline

WORK_PER_TICK = 5
_CUTOFF_MARGIN = 1e-5
_STALLED_ROUNDS, _LEAST_PROGRESS = 3, 0.02
_LEAST_GAIN, _DEPTH = 1e-6, 50
_SMALL_FRACTION = 0.3
"""Rounding up settles more, so it goes first unless the fraction is less than this."""


def relax(e: Engine, r: Relaxation, tag: int) -> bool:
    """The propagator. When its work outlasts the turn, it queues itself to go on in the next."""
    f, start = r.simplex.factors, r.simplex.factors.work
    if not r.is_loaded:
        load(e, r)
    follow_bounds(e, r)
    consistent = _solve(e, r, f.work + WORK_PER_TICK * (e.tick_limit - e.ticks))
    e.ticks += (f.work - start) // WORK_PER_TICK + 20
    r.refutations += not consistent
    if r.status == UNFINISHED:
        enqueue(e, r.number)
    return consistent


@inline
def estimate(r: Relaxation) -> float:
    """About the least that the cost can be."""
    return r.simplex.objective / r.cost_scale + r.constant


@inline
def _solve(e: Engine, r: Relaxation, work_limit: int) -> bool:
    s, most = r.simplex, r.columns[r.simplex.width].high + r.cost_offset
    cutoff = (most - r.constant) * r.cost_scale
    cutoff += _CUTOFF_MARGIN * (abs(cutoff) + r.cost_scale)
    r.seen_trail, r.seen_conflicts, r.seen_goal = e.size, e.conflicts, e.goal[1]
    while True:
        r.status = optimise(s, cutoff, work_limit)
        if r.status == UNFINISHED:  # The duals so far give a bound too.
            return e.level > 0 or bound_cost(e, r)
        _note_gain(r)
        if r.status == INFEASIBLE:
            return refute(e, r)
        if r.status == CUT_OFF:
            if not bound_cost(e, r):
                return False
            follow_bounds(e, r)
            cutoff = math.inf  # The perturbed costs promised too much.
            continue
        note_tight_rows(r)
        if _should_separate(e, r) and _separate(r):
            continue
        if e.level == 0:
            r.root_bound = estimate(r)
            remember_root(r)
        if not _cut(e, r):
            break
    _set_phases(e, r)
    return (e.goal == TRUE and e.level > 0) or bound_cost(e, r)


@inline
def _should_separate(e: Engine, r: Relaxation) -> bool:
    """Below the root, looking through the pool takes no more than a share of the time."""
    return e.level == 0 or r.simplex.factors.work - r.separated_at > 2 * r.term_count


@inline
def _separate(r: Relaxation) -> bool:
    if separate(r):
        return True
    count = r.row_count
    cut_subtours(r)
    return r.row_count > count and separate(r)


@inline
def _cut(e: Engine, r: Relaxation) -> bool:
    if e.level > 0 or r.cut_rounds == 0 or r.stalled_rounds == _STALLED_ROUNDS:
        return False
    bound = estimate(r)
    if r.cut_bound == -math.inf:
        r.uncut_bound = bound
    elif bound - r.cut_bound <= _LEAST_PROGRESS * (bound - r.uncut_bound) + INTEGRALITY:
        r.stalled_rounds += 1
    r.cut_rounds, r.cut_bound = r.cut_rounds - 1, bound
    return add_cuts(r) and separate(r)


@inline
def _set_phases(e: Engine, r: Relaxation) -> None:
    """Where the relaxation leaves the decision to VSIDS, that follows its solution."""
    for number in range(r.simplex.width):
        given, value = r.columns[number].given, r.simplex.variables[number].value
        if given.kind == PLAIN:
            e.choices[given.literal[0] >> 1].phase = round(value)
        elif given.kind == EQUALITY and value > 0.5:
            e.choices[variable_of(given.literal[0])].phase = given.literal[1]
    r.simplex.factors.work += 2 * r.simplex.width


@inline
def _note_gain(r: Relaxation) -> None:
    if r.branched == NONE:
        return
    given = r.columns[r.branched].given
    gain = max(estimate(r) - r.branched_from, 0.0) / abs(r.branched_by)
    gain = gain if r.status != INFEASIBLE else max(gain, 2 * r.mean_gain)
    if r.branched_by > 0:
        given.trials_up += 1
        given.gain_up += (gain - given.gain_up) / given.trials_up
    else:
        given.trials_down += 1
        given.gain_down += (gain - given.gain_down) / given.trials_down
    r.branchings += 1
    r.mean_gain, r.branched = r.mean_gain + (gain - r.mean_gain) / r.branchings, NONE


def branch_on_fraction(e: Engine, r: Relaxation) -> bool:
    """Have the relaxation solved if it is out of date, or else decide on a fractional column.

    Return false if there is none, and so the engine is to choose.
    """
    if not r.is_loaded or not _is_current(e, r):
        r.branched = r.branched if r.seen_conflicts == e.conflicts else NONE
        r.is_whole = False
        enqueue(e, r.number)
        return True
    # Deeper than that, it is walking a wide domain by single steps.
    is_of_use = r.status == OPTIMAL and not r.is_whole and e.level < _DEPTH + 2 * r.simplex.width
    number = _most_promising(e, r) if is_of_use else NONE
    if number == NONE:
        r.is_whole = True
        return False
    given, value = r.columns[number].given, r.simplex.variables[number].value
    below = math.floor(value)
    downward = not r.dives and value - below < _SMALL_FRACTION
    r.branched, r.branched_from = number, estimate(r)
    r.branched_by = below - value if downward else below + 1 - value
    decide(e, reaching(given, below if downward else below + 1, downward), 0.5)
    return True


@inline
def _is_current(e: Engine, r: Relaxation) -> bool:
    """Whether the solution is within the bounds, which have only narrowed since it was found."""
    if r.seen_conflicts != e.conflicts or r.seen_goal != e.goal[1] or r.seen_trail > e.size:
        return False
    for index in range(r.seen_trail, e.size):
        variable = variable_of(e.trail[index].head)
        if index > r.seen_trail and variable == variable_of(e.trail[index - 1].head):
            continue
        e.ticks += 1 + ((r.first_column[variable + 1] - r.first_column[variable]) >> 1)
        for number in range(r.first_column[variable], r.first_column[variable + 1]):
            given = r.given_columns[number]
            if given.local != NONE:
                (low, high), value = bounds_of(e, given), r.simplex.variables[given.local].value
                if not low - INTEGRALITY <= value <= high + INTEGRALITY:
                    return False
    r.seen_trail = e.size
    return True


@inline
def _most_promising(e: Engine, r: Relaxation) -> int:
    """By the product of the gains that the pseudocosts expect (Achterberg, 2007)."""
    s, best, greatest = r.simplex, NONE, 0.0
    for place in range(s.height):
        number = s.factors.basis[place]
        if number >= s.width or fraction_of(s.variables[number].value) <= INTEGRALITY:
            continue
        given, value = r.columns[number].given, s.variables[number].value
        below = math.floor(value)
        literal = reaching(given, below, True)
        if given.kind == HIDDEN or is_true(e, literal) or is_false(e, literal):
            continue
        down = (value - below) * (given.gain_down if given.trials_down else r.mean_gain)
        up = (below + 1 - value) * (given.gain_up if given.trials_up else r.mean_gain)
        score = max(down, _LEAST_GAIN * (value - below)) * max(
            up, _LEAST_GAIN * (below + 1 - value)
        )
        if r.dives:
            score = value - below
        if given.is_derived:
            score *= 1e-12
        if score > greatest:
            best, greatest = number, score
    e.ticks += s.height >> 1
    return best
