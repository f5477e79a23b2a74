"""From the simplex's multipliers to facts, in integers alone (Neumaier and Shcherbina, 2004).

Any multiples of the rows add up to a true inequality, so the multipliers are simply rounded. If the
current bounds violate the sum, that is a conflict. If they leave it little slack, the sum narrows
them, which is reduced-cost fixing. The bounds that it rests on are the reason.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.cdcl.trail import because, fail, is_worthwhile, post, store
from prunus.csp.engine.relaxation.layout import Column, Relaxation, reaching
from prunus.csp.engine.relaxation.linearisation import HIDDEN, PLAIN
from prunus.csp.engine.simplex.factors import NONE
from prunus.native.structs import inline, routine

_SAFE = float(1 << 59)
"""Sums stay below this by an estimate in floats. The integers have room for sixteen times it."""
_ROUND = 720720
"""Many numbers divide it, so that multipliers which are simple fractions stay exact."""


@inline
def choose(r: Relaxation, place: int, multiplier: float) -> None:
    """A row of the simplex, with a multiplier for it as it is scaled there."""
    row = r.rows[r.active[place]]
    row.multiplier, r.chosen[r.chosen_count] = multiplier * row.scale, r.active[place]
    r.chosen_count += 1


@inline
def choose_inverse_row(r: Relaxation, sign: float) -> None:
    s, r.chosen_count = r.simplex, 0
    for at in range(s.inverse_row.count):
        place = s.inverse_row.indices[at]
        choose(r, s.factors.row_at[place], sign * s.inverse_row.values[place])


@routine
def combine(r: Relaxation, other_reach: float, largest_scale: float) -> int:
    """Add up the chosen rows in the columns' totals. Return what the multipliers were scaled by."""
    for at in range(r.listed_count):
        r.columns[r.listed[at]].total = r.columns[r.listed[at]].is_listed = 0
    r.listed_count, reach = 0, other_reach
    for at in range(r.chosen_count):
        reach += abs(r.rows[r.chosen[at]].multiplier) * r.rows[r.chosen[at]].reach
    room = _SAFE / (2 * reach + 1)  # Rounding at most doubles a multiplier.
    scale = int(min(room, largest_scale)) if room >= 1 else 0
    scale -= scale % _ROUND if scale > _ROUND else 0
    for at in range(r.chosen_count):
        row = r.rows[r.chosen[at]]
        weight = row.weight = round(row.multiplier * scale) if scale else 0
        for place in range(row.first, row.stop if weight else row.first):
            add_to_total(r, r.terms[place].column, weight * r.terms[place].coefficient)
        r.simplex.factors.work += 6 + 2 * (row.stop - row.first)
    return scale


@inline
def add_to_total(r: Relaxation, number: int, amount: int) -> None:
    column = r.columns[number]
    column.total += amount
    if not column.is_listed:
        column.is_listed, r.listed[r.listed_count] = True, number
        r.listed_count += 1


@inline
def combined_bound(r: Relaxation) -> int:
    bound = 0
    for at in range(r.chosen_count):
        row = r.rows[r.chosen[at]]
        bound += row.weight * (row.high if row.weight > 0 else row.low)
    return bound


@routine
def refute(e: Engine, r: Relaxation) -> bool:
    """By Farkas's lemma. Return false if it does prove a conflict."""
    choose_inverse_row(r, r.simplex.direction)
    combine(r, 0.0, _SAFE)
    return _enforce(e, r, combined_bound(r))


@routine
def bound_cost(e: Engine, r: Relaxation) -> bool:
    """The rows times their duals, plus the objective less the engine's variable for it."""
    s, r.chosen_count = r.simplex, 0
    for place in range(s.height):
        slack = s.variables[s.width + place]
        if slack.place == NONE and slack.reduced != 0:
            choose(r, place, slack.reduced / r.cost_scale)
    scale = combine(r, r.cost_reach, _SAFE)
    for number in range(s.width):
        if r.columns[number].given.cost:
            add_to_total(r, number, scale * r.columns[number].given.cost)
    add_to_total(r, s.width, -scale)
    s.factors.work += s.height + 2 * s.width
    return _enforce(e, r, combined_bound(r) + scale * (r.cost_offset - r.constant))


@inline
def _span(column: Column) -> int:
    return abs(column.total) * (column.high - column.low)


@routine
def _enforce(e: Engine, r: Relaxation, bound: int) -> bool:
    """The columns times their totals are at most the bound."""
    slack, widest = bound, 0
    for at in range(r.listed_count):
        column = r.columns[r.listed[at]]
        slack -= column.total * (column.low if column.total > 0 else column.high)
        # Below the root, a better bound on the cost itself leads to nothing.
        if column.given.kind != HIDDEN and (r.listed[at] < r.simplex.width or e.level == 0):
            widest = max(widest, _span(column))
    r.simplex.factors.work += 3 * r.listed_count
    first = r.premise_count[0]
    has_room = first + 2 * (r.simplex.width + 2) < r.premise_limit
    if slack >= widest or not (has_room or slack < 0):
        return True
    stop = _record(r, first, slack)
    if slack < 0:
        return fail(e, first)
    if e.level > 0:
        store(e, r.premise_count, stop)
    for place in range(first + 1, stop):
        premise = r.premises[place]
        side, value = premise.literal
        if premise.is_plain:
            limit = side ^ 1, -(value + slack // premise.coefficient)
            if is_worthwhile(e, limit) and not post(e, limit, place):
                return False
        elif premise.gain == 0 and not post(e, premise.literal, place):
            return False
    return True


@inline
def _record(r: Relaxation, first: int, slack: int) -> int:
    """The terms that have risen since the root, and those to narrow. An indicator that is to be
    narrowed has as its literal the one that will then hold."""
    stop = first + 1
    for at in range(r.listed_count):
        column = r.columns[r.listed[at]]
        downward = column.total < 0
        rise = column.ceiling - column.high if downward else column.low - column.floor
        is_narrowed = 0 <= slack < _span(column) and column.given.kind != HIDDEN
        if is_narrowed or (rise and column.total):
            premise = r.premises[stop]
            premise.is_plain, premise.proof = column.given.kind == PLAIN, first
            premise.coefficient, premise.gain = abs(column.total), abs(column.total) * rise
            value = column.high if downward else column.low
            turned = is_narrowed and not premise.is_plain
            premise.literal = reaching(column.given, value, downward != turned)
            stop += 1
    r.premises[first].literal, r.premises[first].proof = (slack, stop), first
    r.simplex.factors.work += 4 * r.listed_count
    return stop


def explain_bound(e: Engine, r: Relaxation, hint: int, head: int, value: int) -> int:
    """The proof's premises, less as many as it can spare: those that give least go first."""
    own = r.premises[hint]
    slack, stop = r.premises[own.proof].literal
    spare, count = -slack - 1, stop - own.proof
    if hint != own.proof:
        spare += own.coefficient * (1 - value - own.literal[1] if own.is_plain else 1)
    small = spare
    while small > 0 and _total_gain(r, hint, stop, small) > spare:
        small >>= 2
        e.ticks += count >> 2
    spare -= _total_gain(r, hint, stop, small)
    for place in range(own.proof + 1, stop):
        premise = r.premises[place]
        if place == hint or premise.gain <= small:
            continue
        if premise.gain <= spare:
            spare -= premise.gain
        elif premise.is_plain and spare >= premise.coefficient:
            because(e, (premise.literal[0], premise.literal[1] - spare // premise.coefficient))
            spare %= premise.coefficient
        else:
            because(e, premise.literal)
    e.ticks += count
    return 0


@inline
def _total_gain(r: Relaxation, hint: int, stop: int, largest: int) -> int:
    total = 0
    for place in range(r.premises[hint].proof + 1, stop):
        gain = r.premises[place].gain
        total += gain if gain <= largest and place != hint else 0
    return total
