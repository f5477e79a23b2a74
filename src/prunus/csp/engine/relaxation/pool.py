"""The rows that the simplex may need. It is given only those that its solutions violate."""

from __future__ import annotations

import math

from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.columns import gcd
from prunus.csp.engine.relaxation.layout import Relaxation, Row, bounds_of
from prunus.csp.engine.simplex.dual import PRIMAL_TOLERANCE, Variable, rows_changed, set_bounds
from prunus.csp.engine.simplex.factors import NONE
from prunus.native.prng import random_below
from prunus.native.structs import inline, routine

_PERTURBATION = 2e-6
"""Ties among costs make the dual simplex stall. Proofs use the true costs."""
_IDLE_SOLVES = 30
_DRAWS = 1 << 20


@routine
def load(e: Engine, r: Relaxation) -> None:
    """The program at the root, less its fixed columns and the rows that are sure to hold."""
    s = r.simplex
    _load_columns(e, r)
    r.row_count = r.term_count = s.height = 0
    for number in range(r.given_height):
        given, constant, end = r.given_rows[number], 0, r.term_count
        for at in range(given.first, r.given_rows[number + 1].first):
            term = r.given_terms[at]
            column = r.given_columns[term.column]
            if column.local == NONE:
                constant += term.coefficient * column.value
            else:
                r.terms[end].column, r.terms[end].coefficient = column.local, term.coefficient
                end += 1
        is_needed = add_row(r, end, given.low - constant, given.high - constant, number)
        if is_needed and given.was_tight:
            activate(r, r.row_count - 1)
    s.factors.work += 2 * r.given_rows[r.given_height].first + 4 * r.given_width
    rows_changed(s)
    r.is_loaded, r.branched, r.stalled_rounds, r.cut_bound = True, NONE, 0, -math.inf


@inline
def _load_columns(e: Engine, r: Relaxation) -> None:
    s, logarithms, costly = r.simplex, 0.0, 0
    s.width, r.constant, r.cost_reach = 0, r.given_constant, 1.0
    for number in range(r.given_width):
        given = r.given_columns[number]
        low, high = bounds_of(e, given)
        given.local, given.value, given.root_value = NONE, low, low
        if low == high or not given.is_used:
            r.constant += given.cost * low
            continue
        given.local, column = s.width, r.columns[s.width]
        column.given, column.low, column.high, column.floor, column.ceiling = (
            given,
            low,
            high,
            low,
            high,
        )
        s.width += 1
        if given.cost:
            logarithms, costly = logarithms + math.log(abs(given.cost)), costly + 1
            r.cost_reach += abs(given.cost) * float(max(-low, high))
    r.cost_scale = math.exp(-logarithms / max(costly, 1))
    for number in range(s.width):
        column, variable = r.columns[number], s.variables[number]
        cost = column.given.cost * r.cost_scale
        noise = _PERTURBATION * (1 + random_below(r, _DRAWS) / _DRAWS) * (0.5 + abs(cost))
        noise /= math.sqrt(column.high - column.low)
        variable.cost = cost + noise if cost >= 0 else cost - noise
        variable.low, variable.high, variable.value = column.low, column.high, column.low
        variable.place, variable.weight = NONE, 1.0
    cost_column = r.columns[s.width]
    cost_column.given = r.cost
    cost_column.floor, cost_column.ceiling = bounds_of(e, r.cost)
    r.cost_reach += abs(r.constant - r.cost_offset) + max(-cost_column.floor, cost_column.ceiling)


@routine
def add_row(r: Relaxation, stop: int, low: int, high: int, given: int) -> bool:
    """Its terms lie beyond the last row's, up to `stop`. Return whether it was worth adding."""
    least, most, largest, reach, divisor = 0, 0, 0, 1.0, 0
    for at in range(r.term_count, stop):
        coefficient, column = r.terms[at].coefficient, r.columns[r.terms[at].column]
        ends = coefficient * column.floor, coefficient * column.ceiling
        least, most = least + min(ends), most + max(ends)
        largest, reach = max(largest, abs(coefficient)), reach + max(-min(ends), max(ends))
        divisor = gcd(divisor, abs(coefficient))
    low, high = max(low, least), min(high, most)
    if (low == least and high == most) or low > high:  # Propagation sees to one that cannot hold.
        return False
    if divisor > 1 and -(-low // divisor) <= high // divisor:
        low, high, largest = -(-low // divisor), high // divisor, largest // divisor
        for at in range(r.term_count, stop):
            r.terms[at].coefficient //= divisor
    row = r.rows[r.row_count]
    row.first, row.stop, row.low, row.high = r.term_count, stop, low, high
    row.scale, row.reach, row.given, row.place = 1 / largest, 2 * reach, given, NONE
    r.row_count, r.term_count = r.row_count + 1, stop
    r.simplex.factors.work += 10 + 4 * (stop - row.first)
    return True


@routine
def activate(r: Relaxation, number: int) -> None:
    """`rows_changed` must follow."""
    s, row = r.simplex, r.rows[number]
    slack = s.variables[s.width + s.height]
    slack.low, slack.high = -row.high * row.scale, -row.low * row.scale
    slack.cost, slack.reduced, slack.place, slack.weight = 0.0, 0.0, 0, 1.0
    row.last_tight = r.solves
    _append(r, number)


@inline
def _append(r: Relaxation, number: int) -> None:
    s, row = r.simplex, r.rows[number]
    elements = s.rows.elements + (s.rows.starts[s.height] - row.first)
    for at in range(row.first, row.stop):
        elements[at].index, elements[at].value = (
            r.terms[at].column,
            r.terms[at].coefficient * row.scale,
        )
    s.rows.starts[s.height + 1] = s.rows.starts[s.height] + row.stop - row.first
    row.place, r.active[s.height] = s.height, number
    s.height += 1


@routine
def follow_bounds(e: Engine, r: Relaxation) -> None:
    s = r.simplex
    for number in range(s.width + 1):
        column = r.columns[number]
        low, high = bounds_of(e, column.given)
        if e.level == 0:
            column.floor, column.ceiling = low, high
        if number < s.width and (low != column.low or high != column.high):
            set_bounds(s, number, low, high)
        column.low, column.high = low, high
    s.factors.work += 2 * s.width


@inline
def note_tight_rows(r: Relaxation) -> None:
    s = r.simplex
    r.solves += 1
    for place in range(s.height):
        if s.variables[s.width + place].place == NONE:
            r.rows[r.active[place]].last_tight = r.solves
    s.factors.work += s.height


@routine
def remember_root(r: Relaxation) -> None:
    for number in range(r.simplex.width):
        r.columns[number].given.root_value = r.simplex.variables[number].value
    for number in range(r.row_count):
        row = r.rows[number]
        if row.given != NONE:
            r.given_rows[row.given].was_tight = row.place != NONE and row.last_tight == r.solves


@inline
def activity(r: Relaxation, row: Row) -> float:
    total = 0.0
    for at in range(row.first, row.stop):
        total += r.terms[at].coefficient * r.simplex.variables[r.terms[at].column].value
    r.simplex.factors.work += 3 + row.stop - row.first
    return total


@routine
def separate(r: Relaxation) -> bool:
    """Give the simplex the rows that its solution violates, if there are any."""
    s, count = r.simplex, 0
    for number in range(r.row_count):
        row = r.rows[number]
        if row.place == NONE:
            total = activity(r, row)
            if max(total - row.high, row.low - total) * row.scale > 10 * PRIMAL_TOLERANCE:
                r.chosen[count] = number
                count += 1
    if count:
        _drop_idle_rows(r)
        for place in range(count):
            activate(r, r.chosen[place])
        rows_changed(s)
    r.separated_at = s.factors.work
    return count > 0


@inline
def _drop_idle_rows(r: Relaxation) -> None:
    s = r.simplex
    height, s.height = s.height, 0
    for place in range(height):
        row, slack = r.rows[r.active[place]], s.variables[s.width + place]
        patience = _IDLE_SOLVES if row.given != NONE else _IDLE_SOLVES // 10
        if slack.place != NONE and r.solves - row.last_tight > patience:
            row.place = NONE
        elif s.height < place:
            _copy(s.variables[s.width + s.height], slack)
            _append(r, r.active[place])
        else:
            s.height += 1


@inline
def _copy(target: Variable, source: Variable) -> None:
    target.low, target.high, target.value = source.low, source.high, source.value
    target.place, target.weight, target.reduced = source.place, source.weight, source.reduced
