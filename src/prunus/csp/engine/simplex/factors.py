"""The basis as L times U, by Markowitz's rule (Suhl and Suhl, 1990), with product-form updates.

Factorising renumbers the basis and the rows by the order of their pivots. Vectors are indexed by
that *place*, in which both factors are plainly triangular.
"""

from __future__ import annotations

from prunus.csp.engine.simplex.sparse import (
    LOG_BITS,
    NEGLIGIBLE,
    Element,
    Matrix,
    Vector,
    add,
    add_line,
    gather,
    new_matrix,
    transpose,
    words_for,
)
from prunus.native.arena import Arena
from prunus.native.primitives import highest_bit, lowest_bit
from prunus.native.structs import Pointer, Struct, inline, routine

NONE = -1
MOST_UPDATES = 200

_STABILITY = 0.05
"""A pivot is at least this share of the largest value in its column."""
_LEAST_PIVOT = 1e-9
_LINES_SEARCHED = 4
_SPARE = 4


class Line(Struct):
    """A row or a column of what is still to be eliminated. Rows hold no values."""

    start: int
    size: int
    room: int
    previous: int  # among the lines of its kind and size
    next: int


class Factors(Struct):
    size: int
    work: int
    basis: Pointer[int]  # by place: a column, or the number of columns plus a row for its slack
    row_at: Pointer[int]
    place_of_row: Pointer[int]
    pivots: Pointer[float]
    lower: Matrix  # by columns
    lower_rows: Matrix
    upper: Matrix  # by rows, without the pivots
    upper_columns: Matrix
    etas: Matrix  # each starts with its pivot
    updates: int
    room: int  # for the elements of each matrix

    # While factorising. Line 2i is row i, and line 2j + 1 is column j.
    lines: Pointer[Line]
    pool: Pointer[Element]
    pool_size: int
    first_of_size: Pointer[int]  # by twice the size, plus 1 for columns
    place_of_column: Pointer[int]
    multipliers: Pointer[float]  # by row
    seen: Pointer[int]  # by row


def new_factors(arena: Arena, height: int, width: int, elements: int) -> Factors:
    room = 8 * elements + 16 * height + (1 << 18)
    f = Factors(room=room)
    by_row = ("basis", "row_at", "place_of_row", "pivots", "multipliers", "seen")
    arena.reserve(
        f,
        lines=2 * max(height, width),
        pool=4 * room,
        first_of_size=2 * height + 4,
        place_of_column=width,
        **dict.fromkeys(by_row, height),
    )
    for name in ("lower", "lower_rows", "upper", "upper_columns", "etas"):
        arena.hold(f, **{name: new_matrix(arena, height + MOST_UPDATES, room)})
    return f


# Solving.


@inline
def _substitute(f: Factors, matrix: Matrix, v: Vector, forward: bool, divides: bool) -> None:
    words, work = words_for(f.size), 0
    for turn in range(words):
        word, done = turn if forward else words - 1 - turn, 0
        while v.bits[word] != done:
            pending = v.bits[word] & ~done
            bit = lowest_bit(pending) if forward else highest_bit(pending)
            done |= 1 << bit
            place = (word << LOG_BITS) + bit
            if abs(v.values[place]) > NEGLIGIBLE:
                if divides:
                    v.values[place] /= f.pivots[place]
                work += 3 + add_line(v, matrix, place, -v.values[place])
    f.work += work + words


@routine
def solve(f: Factors, v: Vector) -> None:
    """FTRAN: multiply by the inverse of the basis."""
    _substitute(f, f.lower, v, True, False)
    _substitute(f, f.upper_columns, v, False, True)
    for update in range(f.updates):
        first, stop = f.etas.starts[update], f.etas.starts[update + 1]
        pivot = f.etas.elements[first]
        if abs(v.values[pivot.index]) > NEGLIGIBLE:
            value = v.values[pivot.index] = v.values[pivot.index] / pivot.value
            for place in range(first + 1, stop):
                add(v, f.etas.elements[place].index, -value * f.etas.elements[place].value)
            f.work += stop - first
    gather(v, f.size)
    f.work += f.updates + 2 * v.count


@routine
def solve_transposed(f: Factors, v: Vector) -> None:
    """BTRAN: multiply by the inverse of the transposed basis."""
    for update in range(f.updates - 1, -1, -1):
        first, stop = f.etas.starts[update], f.etas.starts[update + 1]
        pivot = f.etas.elements[first]
        value = v.values[pivot.index]
        for place in range(first + 1, stop):
            value -= v.values[f.etas.elements[place].index] * f.etas.elements[place].value
        v.values[pivot.index] = 0.0
        if value != 0:
            add(v, pivot.index, value / pivot.value)
    _substitute(f, f.upper, v, True, True)
    _substitute(f, f.lower_rows, v, False, False)
    gather(v, f.size)
    f.work += f.etas.starts[f.updates] // 2 + 2 * v.count


@inline
def update(f: Factors, place: int, variable: int, column: Vector) -> None:
    """A variable enters the basis. `column` is its own, solved."""
    end = f.etas.starts[f.updates]
    _put(f.etas.elements[end], place, column.values[place])
    for at in range(column.count):
        index = column.indices[at]
        if index != place:
            end += 1
            _put(f.etas.elements[end], index, column.values[index])
    f.updates += 1
    f.etas.starts[f.updates], f.basis[place] = end + 1, variable


@inline
def can_update(f: Factors) -> bool:
    return f.updates < MOST_UPDATES and f.etas.starts[f.updates] + f.size < f.room


@inline
def _put(element: Element, index: int, value: float) -> None:
    element.index, element.value = index, value


# Factorising.


@routine
def factorise(f: Factors, rows: Matrix, height: int, columns: Matrix, width: int) -> None:
    """Reorder `basis`. Slacks replace columns that are dependent, or that there is no room for."""
    f.size, f.updates, f.pool_size = height, 0, 0
    for row in range(height):
        f.place_of_row[row], f.seen[row] = NONE, NONE
    for column in range(width):
        f.place_of_column[column] = NONE
    done = left = 0
    for place in range(height):  # Slacks are pivots as they stand. The columns move to the front.
        variable = f.basis[place]
        if variable < width:
            f.basis[left], f.place_of_column[variable] = variable, height
            left += 1
        else:
            f.place_of_row[variable - width], f.row_at[done] = done, variable - width
            done += 1
    _load(f, columns, left)
    for place in range(done):
        _take_slack(f, place, f.row_at[place], width)
        _copy_upper_row(f, rows, place)
    for column in range(width):
        f.place_of_column[column] = NONE
    while left > 0:
        row, column = _choose_pivot(f)
        if row == NONE or not _has_room(f, done, row, column):
            break
        _eliminate(f, done, row, column)
        done, left = done + 1, left - 1
    for row in range(height):
        if f.place_of_row[row] == NONE:
            _take_slack(f, done, row, width)
            done += 1
    _renumber(f, f.lower, f.place_of_row, f.lower_rows)
    _renumber(f, f.upper, f.place_of_column, f.upper_columns)
    f.work += 20 * height + width


@inline
def _take_slack(f: Factors, place: int, row: int, width: int) -> None:
    f.basis[place], f.row_at[place], f.place_of_row[row] = width + row, row, place
    f.pivots[place] = 1.0
    f.lower.starts[place + 1] = f.lower.starts[place]
    f.upper.starts[place + 1] = f.upper.starts[place]


@inline
def _copy_upper_row(f: Factors, rows: Matrix, place: int) -> None:
    first, stop = rows.starts[f.row_at[place]], rows.starts[f.row_at[place] + 1]
    for at in range(first, stop):
        if f.place_of_column[rows.elements[at].index] != NONE:
            _append(f.upper, place, rows.elements[at].index, rows.elements[at].value)
    f.work += stop - first


@inline
def _append(matrix: Matrix, line: int, index: int, value: float) -> None:
    _put(matrix.elements[matrix.starts[line + 1]], index, value)
    matrix.starts[line + 1] += 1


@inline
def _load(f: Factors, columns: Matrix, count: int) -> None:
    """Lay out the basic columns, less the rows that slacks have taken."""
    for size in range(2 * f.size + 4):
        f.first_of_size[size] = NONE
    for row in range(f.size):
        f.lines[2 * row].size = f.lines[2 * row].room = 0
    for place in range(count):
        column = f.basis[place]
        f.lines[2 * column + 1].size = f.lines[2 * column + 1].room = 0
        for at in range(columns.starts[column], columns.starts[column + 1]):
            element = columns.elements[at]
            if f.place_of_row[element.index] == NONE:
                _push(f, 2 * column + 1, element.index, element.value)
                _push(f, 2 * element.index, column, 0.0)
        f.work += 6 * (columns.starts[column + 1] - columns.starts[column])
        _link(f, 2 * column + 1)
    for row in range(f.size):
        if f.place_of_row[row] == NONE:
            _link(f, 2 * row)


@routine
def _push(f: Factors, number: int, index: int, value: float) -> None:
    line = f.lines[number]
    if line.size == line.room:
        for at in range(line.size):
            old = f.pool[line.start + at]
            _put(f.pool[f.pool_size + at], old.index, old.value)
        line.start, line.room = f.pool_size, 2 * line.size + _SPARE
        f.pool_size += line.room
    _put(f.pool[line.start + line.size], index, value)
    line.size += 1


@inline
def _find(f: Factors, line: Line, index: int) -> Element:
    at = line.start
    while f.pool[at].index != index:
        at += 1
    f.work += (at - line.start) >> 1
    return f.pool[at]


@inline
def _pop(f: Factors, line: Line, index: int) -> float:
    element, last = _find(f, line, index), f.pool[line.start + line.size - 1]
    value = element.value
    _put(element, last.index, last.value)
    line.size -= 1
    return value


@inline
def _link(f: Factors, number: int) -> None:
    line, key = f.lines[number], 2 * f.lines[number].size + (number & 1)
    line.previous, line.next, f.first_of_size[key] = NONE, f.first_of_size[key], number
    if line.next != NONE:
        f.lines[line.next].previous = number


@inline
def _unlink(f: Factors, number: int) -> None:
    line = f.lines[number]
    if line.previous == NONE:
        f.first_of_size[2 * line.size + (number & 1)] = line.next
    else:
        f.lines[line.previous].next = line.next
    if line.next != NONE:
        f.lines[line.next].previous = line.previous


@inline
def _least_pivot(f: Factors, column: Line) -> float:
    largest = 0.0
    for at in range(column.start, column.start + column.size):
        largest = max(largest, abs(f.pool[at].value))
    f.work += column.size
    return max(_STABILITY * largest, _LEAST_PIVOT)


@inline
def _choose_pivot(f: Factors) -> tuple[int, int]:
    """Among the shortest lines, the stable element that can cause the least fill."""
    best, least, searched = (NONE, NONE), 1 << 62, 0
    for turn in range(2, 2 * f.size + 2):
        number, size = f.first_of_size[turn ^ 1], turn >> 1
        while number != NONE:
            line = f.lines[number]
            limit = _least_pivot(f, line) if number & 1 else _LEAST_PIVOT
            for at in range(line.start, line.start + size):
                other = f.pool[at].index
                crossing = f.lines[2 * other + 1 - (number & 1)]
                fill = (size - 1) * (crossing.size - 1)
                if fill < least and number & 1:
                    if abs(f.pool[at].value) >= limit:
                        best, least = (other, number >> 1), fill
                elif fill < least:
                    limit = _least_pivot(f, crossing) if size > 1 else limit
                    if abs(_find(f, crossing, number >> 1).value) >= limit:
                        best, least = (number >> 1, other), fill
            searched += 1
            if least <= (size - 1) ** 2 or (best[0] != NONE and searched >= _LINES_SEARCHED):
                return best
            number = line.next
    return best


@inline
def _has_room(f: Factors, place: int, row: int, column: int) -> bool:
    across, down = f.lines[2 * row], f.lines[2 * column + 1]
    needed = across.size * down.size  # Lines at most double, and so do all their moves together.
    for at in range(across.start, across.start + across.size):
        needed += f.lines[2 * f.pool[at].index + 1].size + _SPARE
    for at in range(down.start, down.start + down.size):
        needed += f.lines[2 * f.pool[at].index].size + _SPARE
    used = max(f.lower.starts[place], f.upper.starts[place])
    return f.pool_size + 8 * needed < 4 * f.room and used + f.size < f.room


@inline
def _eliminate(f: Factors, place: int, row: int, column: int) -> None:
    across, down = f.lines[2 * row], f.lines[2 * column + 1]
    _unlink(f, 2 * row)
    _unlink(f, 2 * column + 1)
    _take_slack(f, place, row, 0)
    f.basis[place], f.place_of_column[column] = column, place
    pivot = f.pivots[place] = _pop(f, down, row)
    _pop(f, across, column)
    for at in range(down.start, down.start + down.size):
        other = f.pool[at].index
        _unlink(f, 2 * other)
        _pop(f, f.lines[2 * other], column)
        f.multipliers[other] = f.pool[at].value / pivot
        _append(f.lower, place, other, f.multipliers[other])
    for at in range(across.start, across.start + across.size):
        other = f.pool[at].index
        _unlink(f, 2 * other + 1)
        value = _pop(f, f.lines[2 * other + 1], row)
        _append(f.upper, place, other, value)
        if down.size:
            _subtract(f, other, down, value, f.upper.starts[place + 1])
        _link(f, 2 * other + 1)
    for at in range(down.start, down.start + down.size):
        f.multipliers[f.pool[at].index] = 0.0
        _link(f, 2 * f.pool[at].index)
    f.work += 30 + 10 * (down.size + across.size)


@inline
def _subtract(f: Factors, column: int, down: Line, factor: float, stamp: int) -> None:
    """Take a multiple of the pivot's column from another."""
    line = f.lines[2 * column + 1]
    for at in range(line.start, line.start + line.size):
        element = f.pool[at]
        element.value -= factor * f.multipliers[element.index]
        f.seen[element.index] = stamp
    for at in range(down.start, down.start + down.size):
        row = f.pool[at].index
        if f.seen[row] != stamp:
            _push(f, 2 * column + 1, row, -factor * f.multipliers[row])
            _push(f, 2 * row, column, 0.0)
    f.work += line.size + 2 * down.size


@routine
def _renumber(f: Factors, matrix: Matrix, places: Pointer[int], transposed: Matrix) -> None:
    kept = first = 0
    for line in range(f.size):
        stop = matrix.starts[line + 1]
        for at in range(first, stop):
            old = matrix.elements[at]
            if places[old.index] != NONE and abs(old.value) > NEGLIGIBLE:
                _put(matrix.elements[kept], places[old.index], old.value)
                kept += 1
        first, matrix.starts[line + 1] = stop, kept
    transpose(matrix, f.size, transposed, f.size)
    f.work += 5 * kept
