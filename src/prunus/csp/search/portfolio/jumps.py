"""Feasibility Jump (Luteberget and Sartor, 2023): weighted local search on linear rows.

Each column has one move in store, its *jump*, whose effect on the weighted violations and on the
cost is kept up to date. At a local minimum the violated rows gain weight or, if there are none, the
cost does.
"""

from __future__ import annotations

import math

from prunus.native.prng import Xorshift, random_below
from prunus.native.structs import Int32, Pointer, Struct, inline, routine

NOWHERE = -1
_SAMPLES = 16
_GAIN = 1e-9
_WORK_PER_TICK = 3
_HEAVIEST = 1e12
_MINIMA_PER_DECAY, _ROWS_PER_MINIMUM, _GROWTH = 50, 100, 1.05
_TOO_DEAR, _CHEAP_ENOUGH, _UNSOLVED = 1.01, 0.99, 0.9
"""At each decay, how the weight of the cost changes beside the increment."""


class Link(Struct):
    coefficient: float
    other: int


class Column(Struct):
    jump: float
    violation: float  # the change that the jump would make to the weighted violations
    price: float  # and to the cost
    place: int  # among the candidates
    value: float
    low: float
    high: float
    cost: float
    best: float  # its value in the best solution
    moved_at: int
    first: int  # of its links; the end is the next column's first


class Row(Struct):
    """Between `low` and `free_low` a slack makes up the difference at a price, and so above."""

    total: float
    weight: float
    low: float
    high: float
    free_low: float
    free_high: float
    price_below: float
    price_above: float
    swing: float  # no jump changes the total by more
    unit: float  # what a typical jump changes it by
    place: int  # among the violated
    first: int


class Jumps(Xorshift):
    width: int
    height: int
    columns: Pointer[Column]
    rows: Pointer[Row]
    links: Pointer[Link]
    candidates: Pointer[Int32]  # they include every column whose jump gains
    candidate_count: int
    violated: Pointer[Int32]
    violated_count: int
    cost: float
    best: float
    cost_weight: float
    increment: float
    moves: int
    work: int
    is_started: int
    minima: int


@inline
def _excess(row: Row, total: float) -> float:
    return max(total - row.high, row.low - total, 0.0)


@inline
def _price(row: Row, total: float) -> float:
    return max(
        (total - row.free_high) * row.price_above, (row.free_low - total) * row.price_below, 0.0
    )


@inline
def _gains(s: Jumps, column: Column) -> float:
    return -column.violation - s.cost_weight * column.price


@inline
def _consider(s: Jumps, number: int) -> None:
    column = s.columns[number]
    if column.place == NOWHERE and _gains(s, column) > _GAIN * s.increment:
        column.place, s.candidates[s.candidate_count] = s.candidate_count, number
        s.candidate_count += 1


@routine
def _score(s: Jumps, number: int, jump: float) -> None:
    column, violation, price = s.columns[number], 0.0, 0.0
    for at in range(column.first, s.columns[number + 1].first):
        row = s.rows[s.links[at].other]
        after = row.total + s.links[at].coefficient * jump
        violation += row.weight * (_excess(row, after) - _excess(row, row.total))
        price += _price(row, after) - _price(row, row.total)
    column.jump, column.violation, column.price = jump, violation, price + column.cost * jump
    s.work += 4 + 2 * (s.columns[number + 1].first - column.first)


@routine
def _choose_jump(s: Jumps, number: int) -> None:
    """The score is convex in the value, so steps that double and then halve find its best."""
    column = s.columns[number]
    up, down = column.high - column.value, column.value - column.low
    _score(s, number, 1.0 if up else -1.0)
    if up + down > 1:
        best, greatest = column.jump, _gains(s, column)
        if up and down:
            _score(s, number, -1.0)
            if _gains(s, column) > greatest:
                best, greatest = -1.0, _gains(s, column)
        step = best
        while abs(step) >= 1 and greatest > 0:
            _score(s, number, min(max(best + step, -down), up))
            if _gains(s, column) > greatest:
                best, greatest, step = column.jump, _gains(s, column), 2 * step
            else:
                step /= 2
        _score(s, number, best)
    _consider(s, number)


@inline
def _note_violation(s: Jumps, number: int) -> None:
    row = s.rows[number]
    if _excess(row, row.total) > 0:
        if row.place == NOWHERE:
            row.place, s.violated[s.violated_count] = s.violated_count, number
            s.violated_count += 1
    elif row.place != NOWHERE:
        s.violated_count -= 1
        last = s.violated[row.place] = s.violated[s.violated_count]
        s.rows[last].place, row.place = row.place, NOWHERE


@routine
def _start(s: Jumps) -> None:
    """From the columns' values and the rows' weights."""
    s.cost = 0.0
    for number in range(s.height):
        row = s.rows[number]
        row.total = 0.0
        for at in range(row.first, s.rows[number + 1].first):
            row.total += s.links[at].coefficient * s.columns[s.links[at].other].value
        s.cost += _price(row, row.total)
        _note_violation(s, number)
    for number in range(s.width):
        s.cost += s.columns[number].cost * s.columns[number].value
        _choose_jump(s, number)
    s.is_started = True


@inline
def _is_bent(row: Row, before: float) -> bool:
    """Whether some jump from the old total or the new one passes a change of slope."""
    least, most = min(before, row.total) - row.swing, max(before, row.total) + row.swing
    is_hard = least < row.low < most or least < row.high < most
    return is_hard or least < row.free_low < most or least < row.free_high < most


@inline
def _move(s: Jumps, number: int) -> None:
    column = s.columns[number]
    jump = column.jump
    column.value, column.moved_at = column.value + jump, s.moves
    s.cost, s.moves = s.cost + column.cost * jump, s.moves + 1
    for at in range(column.first, s.columns[number + 1].first):
        row = s.rows[s.links[at].other]
        before = row.total
        row.total += s.links[at].coefficient * jump
        s.cost += _price(row, row.total) - _price(row, before)
        _note_violation(s, s.links[at].other)
        if _is_bent(row, before):
            _rescore(s, row, before, s.rows[s.links[at].other + 1].first)
    s.work += 10 + 4 * (s.columns[number + 1].first - column.first)
    _choose_jump(s, number)


@inline
def _rescore(s: Jumps, row: Row, before: float, stop: int) -> None:
    now, is_priced = row.total, row.price_below + row.price_above > 0
    excess, price = _excess(row, now) - _excess(row, before), _price(row, now) - _price(row, before)
    for at in range(row.first, stop):
        column = s.columns[s.links[at].other]
        change = s.links[at].coefficient * column.jump
        column.violation += row.weight * (
            _excess(row, now + change) - _excess(row, before + change) - excess
        )
        if is_priced:
            column.price += _price(row, now + change) - _price(row, before + change) - price
        _consider(s, s.links[at].other)
    s.work += 2 * (stop - row.first)


@inline
def _best_candidate(s: Jumps) -> int:
    """Of a few that are drawn at random."""
    best, greatest, drawn = NOWHERE, 0.0, 0
    while drawn < min(_SAMPLES, 2 * s.candidate_count):
        number = s.candidates[random_below(s, s.candidate_count)]
        column = s.columns[number]
        if _gains(s, column) > _GAIN * s.increment:
            drawn += 1
            if _gains(s, column) > greatest:
                best, greatest = number, _gains(s, column)
        else:
            s.candidate_count -= 1
            last = s.candidates[column.place] = s.candidates[s.candidate_count]
            s.columns[last].place, column.place = column.place, NOWHERE
        s.work += 3
    return best


@inline
def _weigh_violations(s: Jumps) -> None:
    for place in range(s.violated_count):
        row, stop = s.rows[s.violated[place]], s.rows[s.violated[place] + 1].first
        more, excess = s.increment / row.unit, _excess(row, row.total)
        row.weight += more
        for at in range(row.first, stop):
            number, column = s.links[at].other, s.columns[s.links[at].other]
            if column.high - column.low > 1:
                _choose_jump(s, number)
            else:
                change = s.links[at].coefficient * column.jump
                column.violation += more * (_excess(row, row.total + change) - excess)
                _consider(s, number)
        s.work += 5 + 2 * (stop - row.first)


@inline
def _weigh_cost(s: Jumps, factor: float) -> None:
    s.cost_weight = min(s.cost_weight * factor, _HEAVIEST * s.increment)
    if s.increment > _HEAVIEST:
        for number in range(s.height):
            s.rows[number].weight /= s.increment
        s.cost_weight, s.increment = s.cost_weight / s.increment, 1.0
        _start(s)
    for number in range(s.width):
        _consider(s, number)
    s.work += 10 + s.width


@inline
def _decay(s: Jumps) -> None:
    """Old weights fade as the increment grows. Or else a few rows trade a violation for ever."""
    s.increment *= _GROWTH
    factor = _TOO_DEAR if s.cost >= s.best else _CHEAP_ENOUGH if s.best < math.inf else _UNSOLVED
    _weigh_cost(s, _GROWTH * factor)


def jump(s: Jumps, ticks: int) -> int:
    """Return whether it has found a solution that costs less than `best` did."""
    stop, best = s.work + _WORK_PER_TICK * ticks, s.best
    if not s.is_started:
        _start(s)
    while s.work < stop:
        number = _best_candidate(s)
        if number != NOWHERE:
            _move(s, number)
        elif s.violated_count:
            _weigh_violations(s)
            s.minima += 1
            if s.minima % max(_MINIMA_PER_DECAY, s.height // _ROWS_PER_MINIMUM) == 0:
                _decay(s)
        else:
            if s.cost < s.best:
                s.best = s.cost
                for number in range(s.width):
                    s.columns[number].best = s.columns[number].value
            _weigh_cost(s, _GROWTH)
    return s.best < best
