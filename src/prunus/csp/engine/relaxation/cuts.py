"""Cutting planes at the root: mixed-integer rounding (MIR) of single rows and of rows of the
tableau, which gives Gomory's cuts, and extended covers of knapsack rows.

Floats only choose which cut to make. It is then derived in integers, so it is exact.
"""

from __future__ import annotations

import math

from prunus.csp.engine.relaxation.layout import Column, Relaxation, Row, fraction_of
from prunus.csp.engine.relaxation.linearisation import LARGEST, UNBOUNDED
from prunus.csp.engine.relaxation.pool import add_row
from prunus.csp.engine.relaxation.proofs import (
    add_to_total,
    choose_inverse_row,
    combine,
    combined_bound,
)
from prunus.csp.engine.simplex.dual import invert_row
from prunus.csp.engine.simplex.factors import NONE
from prunus.native.prng import random_below
from prunus.native.structs import inline, routine

_LEAST_FRACTION, _LEAST_EFFICACY = 0.02, 1e-3
_MOST_GOMORY, _MOST_DIVISORS = 30, 6
_GOMORY_SCALE, _LARGEST_DIVISOR = 1e10, 1 << 50
_STEPS = 2520
"""A cut's coefficients are rounded down to multiples of one over this."""
_SPARSE, _DENSITY = 150, 8
_NOISE = 1 << 20


@routine
def add_cuts(r: Relaxation) -> bool:
    """To the pool. Return whether any were found."""
    s, before = r.simplex, r.row_count
    for place in range(s.height):
        row, slack = r.rows[r.active[place]], s.variables[s.width + place]
        if slack.place == NONE and row.scale < 1 and row.given != NONE:
            _cut_row(r, row, r.active[place], 1 if slack.value == slack.low else -1)
    tried, start = 0, random_below(r, max(s.height, 1))
    for turn in range(s.height):
        place = (start + turn) % s.height
        number = s.factors.basis[place]
        if number < s.width and fraction_of(s.variables[number].value) > _LEAST_FRACTION:
            invert_row(s, place)
            choose_inverse_row(r, 1.0)
            combine(r, 0.0, _GOMORY_SCALE)
            _round(r, abs(r.columns[number].total))
            tried += 1
            if tried == _MOST_GOMORY:
                break
    return r.row_count > before


@inline
def _cut_row(r: Relaxation, row: Row, number: int, sign: int) -> None:
    """The divisors to try are the coefficients of the columns that are between their bounds."""
    row.multiplier, r.chosen[0], r.chosen_count = sign, number, 1
    if combine(r, 0.0, 1.0) != 1:
        return
    best, greatest, tried = 0, _LEAST_EFFICACY, 0
    for at in range(r.listed_count):
        if tried < _MOST_DIVISORS and fraction_of(_value(r, r.listed[at])) > _LEAST_FRACTION:
            divisor, tried = abs(r.columns[r.listed[at]].total), tried + 1
            efficacy = _estimate(r, divisor)
            if efficacy > greatest:
                best, greatest = divisor, efficacy
    if tried:
        _cover(r)
    if best:
        combine(r, 0.0, 1.0)
        _round(r, best)


@inline
def _value(r: Relaxation, number: int) -> float:
    return r.simplex.variables[number].value


@inline
def _origin(r: Relaxation, number: int, divisor: int) -> tuple[int, int]:
    """The bound to measure a column from, and the direction. Rounding needs it not negative."""
    column = r.columns[number]
    if abs(column.total) < divisor // _NOISE:  # What should be zero then rounds to zero.
        downward = column.total < 0
    else:
        downward = 2 * _value(r, number) > column.floor + column.ceiling
    return (column.ceiling, -1) if downward else (column.floor, 1)


@inline
def _shifted_bound(r: Relaxation, divisor: int) -> int:
    bound = combined_bound(r)
    for at in range(r.listed_count):
        bound -= r.columns[r.listed[at]].total * _origin(r, r.listed[at], divisor)[0]
    return bound


@inline
def _rounded(coefficient: int, divisor: int, remainder: int) -> int:
    """The MIR function, times `_STEPS` and rounded down."""
    whole, rest = divmod(coefficient, divisor)
    return _STEPS * whole + _STEPS * max(rest - remainder, 0) // (divisor - remainder)


@routine
def _estimate(r: Relaxation, divisor: int) -> float:
    """How far the cut from a tight row would lie from the solution."""
    if not 1 < divisor < _LARGEST_DIVISOR:
        return 0.0
    whole, remainder = divmod(_shifted_bound(r, divisor), divisor)
    excess, norm = -float(whole) * _STEPS, 1.0
    for at in range(r.listed_count):
        origin, sign = _origin(r, r.listed[at], divisor)
        rounded = float(_rounded(sign * r.columns[r.listed[at]].total, divisor, remainder))
        excess += rounded * sign * (_value(r, r.listed[at]) - origin)
        norm += rounded * rounded
    r.simplex.factors.work += 15 * r.listed_count
    return excess / math.sqrt(norm)


@routine
def _round(r: Relaxation, divisor: int) -> None:
    """The combination is an equation, with an integer slack for each row. Round it, and then put
    the rows back in place of their slacks."""
    reach = 0.0
    for at in range(r.chosen_count):
        row = r.rows[r.chosen[at]]
        reach += (abs(row.weight) / max(divisor, 1) + 1) * row.reach
    if not 1 < divisor < _LARGEST_DIVISOR or 8 * _STEPS * reach > LARGEST:
        return
    shifted = _shifted_bound(r, divisor)
    for at in range(r.chosen_count):
        row = r.rows[r.chosen[at]]
        shifted += row.weight * (_nearer_end(r, row)[0] - (row.high if row.weight > 0 else row.low))
    whole, remainder = divmod(shifted, divisor)
    if not _LEAST_FRACTION < remainder / divisor < 1 - _LEAST_FRACTION / 10:
        return
    bound = _STEPS * whole
    for at in range(r.listed_count):
        column, (origin, sign) = r.columns[r.listed[at]], _origin(r, r.listed[at], divisor)
        column.total = sign * _rounded(sign * column.total, divisor, remainder)
        bound += column.total * origin
    for at in range(r.chosen_count):
        row = r.rows[r.chosen[at]]
        end, sign = _nearer_end(r, row)
        factor = -sign * _rounded(sign * row.weight, divisor, remainder) * (row.low < row.high)
        for place in range(row.first, row.stop if factor else row.first):
            add_to_total(r, r.terms[place].column, factor * r.terms[place].coefficient)
        bound += factor * end
        r.simplex.factors.work += 20 + 2 * (row.stop - row.first)
    r.simplex.factors.work += 20 * r.listed_count
    keep_cut(r, bound)


@inline
def _nearer_end(r: Relaxation, row: Row) -> tuple[int, int]:
    """And the sign that makes that end less the row's sum a slack which is not negative."""
    slack = r.simplex.variables[r.simplex.width + row.place]
    return (row.high, 1) if 2 * slack.value <= slack.low + slack.high else (row.low, -1)


@inline
def _level(r: Relaxation, number: int) -> float:
    """Of a column of a knapsack row: how far it is from the bound at which it weighs least."""
    column = r.columns[number]
    value = _value(r, number)
    return value - column.floor if column.total > 0 else column.ceiling - value


@inline
def _is_binary(column: Column) -> bool:
    return column.ceiling - column.floor == 1


@routine
def _cover(r: Relaxation) -> None:
    """The items that the solution takes any of do not all fit. At most so many fit, then, of them
    and the items that are as heavy as the heaviest of them (Balas, 1975)."""
    room, heaviest, taken = combined_bound(r), 0, 0
    for at in range(r.listed_count):
        column = r.columns[r.listed[at]]
        room -= column.total * (column.floor if column.total > 0 else column.ceiling)
        if _is_binary(column) and _level(r, r.listed[at]) > _LEAST_EFFICACY:
            room, taken = room - abs(column.total), taken + 1
            heaviest = max(heaviest, abs(column.total))
    if room >= 0:
        return
    bound = taken - 1
    for at in range(r.listed_count):
        column = r.columns[r.listed[at]]
        counts = abs(column.total) >= heaviest or _level(r, r.listed[at]) > _LEAST_EFFICACY
        column.total = (1 if column.total > 0 else -1) * (counts and _is_binary(column))
        bound += column.total * (column.floor if column.total > 0 else column.ceiling)
    r.simplex.factors.work += 10 * r.listed_count
    keep_cut(r, bound)


@routine
def keep_cut(r: Relaxation, bound: int) -> None:
    """The columns times their totals are at most the bound. Pool that if it is deep and sparse."""
    if r.row_count == r.row_limit or r.term_count + r.listed_count > r.term_limit:
        return
    stop, norm, excess = r.term_count, 1e-9, 0.0
    for at in range(r.listed_count):
        column = r.columns[r.listed[at]]
        if column.floor == column.ceiling:
            bound -= column.total * column.floor
        elif column.total:
            r.terms[stop].column, r.terms[stop].coefficient = r.listed[at], column.total
            stop, norm = stop + 1, norm + float(column.total) ** 2
            excess += column.total * _value(r, r.listed[at])
    is_sparse = stop - r.term_count <= _SPARSE + r.simplex.width // _DENSITY
    if (is_sparse or r.chosen_count <= 1) and excess - bound > _LEAST_EFFICACY * math.sqrt(norm):
        add_row(r, stop, -UNBOUNDED, bound, NONE)
