"""The dual simplex method, with steepest-edge pricing and bound flips (Koberstein, 2005).

It minimises `cost . x` where `row . x + slack = 0` for each row. Every variable, slacks included,
has two bounds. So any basis is dual feasible once each nonbasic variable is at its cheaper bound,
and bounds and rows may change between solves with no first phase.
"""

from __future__ import annotations

from prunus.csp.engine.simplex.factors import (
    NONE,
    Factors,
    can_update,
    factorise,
    new_factors,
    solve,
    solve_transposed,
    update,
)
from prunus.csp.engine.simplex.sparse import (
    LOG_BITS,
    Matrix,
    Vector,
    add,
    add_line,
    clear,
    gather,
    new_matrix,
    new_vector,
    set_bit,
    transpose,
    words_for,
)
from prunus.native.arena import Arena
from prunus.native.primitives import lowest_bit
from prunus.native.structs import Pointer, Struct, inline, routine

OPTIMAL, INFEASIBLE, CUT_OFF, UNFINISHED = range(4)

PRIMAL_TOLERANCE = 1e-6
_DUAL_TOLERANCE, _FLIP_TOLERANCE = 1e-9, 1e-7
_LEAST_PIVOT = 1e-8
_MUCH_SMALLER = 1e-3
_AGREEMENT = 1e-6
_LEAST_WEIGHT = 1e-4
_INFINITY = 1e300


class Variable(Struct):
    low: float
    high: float
    value: float
    cost: float
    reduced: float  # its reduced cost
    weight: float  # if it is basic, the squared norm of its row of the inverse
    place: int  # in the basis, or `NONE`


class Breakpoint(Struct):
    """A nonbasic variable whose reduced cost reaches zero at some step of the dual."""

    variable: int
    distance: float
    rate: float
    reach: float  # how much of the violation it removes by going to its other bound


class Simplex(Struct):
    width: int
    height: int
    variables: Pointer[Variable]  # the columns, and then a slack for each row
    rows: Matrix
    columns: Matrix
    factors: Factors
    objective: float  # of the dual, so it is a lower bound
    is_factorised: int
    factorised_at: int  # the work done by then
    factorising_work: int
    suspects: Pointer[int]  # a bit for each place whose variable may be out of bounds
    inverse_row: Vector  # after `INFEASIBLE`, this times `direction` is a Farkas proof
    direction: float
    pivot_row: Vector  # by variable
    pivot_column: Vector
    moved: Vector  # what nonbasic variables have added to the rows since the basic ones followed
    breakpoints: Pointer[Breakpoint]


def new_simplex(arena: Arena, height: int, width: int, elements: int) -> Simplex:
    """With room for so many rows, columns and coefficients."""
    s, both = Simplex(), width + height
    arena.reserve(s, variables=both, breakpoints=both, suspects=words_for(height))
    arena.hold(
        s,
        rows=new_matrix(arena, height, elements),
        columns=new_matrix(arena, width, elements),
        factors=new_factors(arena, height, width, elements),
        inverse_row=new_vector(arena, height),
        pivot_row=new_vector(arena, both),
        pivot_column=new_vector(arena, height),
        moved=new_vector(arena, height),
    )
    return s


# Changing the program.


@inline
def set_bounds(s: Simplex, number: int, low: float, high: float) -> None:
    variable = s.variables[number]
    variable.low, variable.high = low, high
    if s.is_factorised and variable.place == NONE:
        _move(s, number, _cheaper_bound(variable))
    elif s.is_factorised:
        set_bit(s.suspects, variable.place)


@routine
def rows_changed(s: Simplex) -> None:
    """After rows have come or gone, each with a slack that is basic."""
    gather(s.moved, s.factors.size)
    clear(s.moved)
    transpose(s.rows, s.height, s.columns, s.width)
    count = 0
    for number in range(s.width + s.height):
        if s.variables[number].place != NONE:
            s.factors.basis[count] = number
            count += 1
    s.factors.work += 4 * s.rows.starts[s.height] + 2 * s.width
    s.is_factorised = False


@inline
def _cheaper_bound(variable: Variable) -> float:
    if abs(variable.reduced) > _FLIP_TOLERANCE:
        return variable.low if variable.reduced > 0 else variable.high
    return variable.high if 2 * variable.value > variable.low + variable.high else variable.low


@routine
def _add_column(s: Simplex, vector: Vector, number: int, factor: float) -> None:
    f = s.factors
    if number >= s.width:
        add(vector, f.place_of_row[number - s.width], factor)
        return
    for at in range(s.columns.starts[number], s.columns.starts[number + 1]):
        element = s.columns.elements[at]
        add(vector, f.place_of_row[element.index], factor * element.value)
    f.work += 2 * (s.columns.starts[number + 1] - s.columns.starts[number])


@inline
def _move(s: Simplex, number: int, value: float) -> None:
    variable = s.variables[number]
    if value != variable.value:
        _add_column(s, s.moved, number, value - variable.value)
        s.objective += variable.reduced * (value - variable.value)
        variable.value = value


@routine
def _follow(s: Simplex, solved: Vector, factor: float) -> None:
    """The basic variables make up for a change in the others."""
    for at in range(solved.count):
        place = solved.indices[at]
        s.variables[s.factors.basis[place]].value -= factor * solved.values[place]
        set_bit(s.suspects, place)
    s.factors.work += 2 * solved.count


@routine
def _follow_moves(s: Simplex) -> None:
    solve(s.factors, s.moved)
    _follow(s, s.moved, 1.0)
    clear(s.moved)


@routine
def _refactorise(s: Simplex) -> None:
    """Also compute all values afresh, which ends any drift."""
    f, start = s.factors, s.factors.work
    factorise(f, s.rows, s.height, s.columns, s.width)
    clear(s.inverse_row)
    for number in range(s.width + s.height):
        s.variables[number].place = NONE
    for place in range(s.height):
        variable = s.variables[f.basis[place]]
        variable.place, variable.value = place, 0.0
        if variable.cost != 0:
            add(s.inverse_row, place, variable.cost)
    solve_transposed(f, s.inverse_row)
    _price(s)
    for word in range(words_for(s.height)):
        s.suspects[word] = 0
    for number in range(s.width + s.height):
        variable = s.variables[number]
        if variable.place == NONE:
            variable.reduced = variable.cost - s.pivot_row.values[number]
            variable.value = _cheaper_bound(variable)
            if variable.value != 0:
                _add_column(s, s.moved, number, variable.value)
        else:
            variable.reduced = 0.0
            set_bit(s.suspects, variable.place)
    _follow_moves(s)
    s.objective = 0.0
    for number in range(s.width):
        s.objective += s.variables[number].cost * s.variables[number].value
    f.work += 6 * (s.width + s.height)
    s.is_factorised, s.factorised_at, s.factorising_work = True, f.work, f.work - start


# Solving it.


@routine
def optimise(s: Simplex, cutoff: float, work_limit: int) -> int:
    """Go on until the objective passes `cutoff`, or `factors.work` passes the limit."""
    f = s.factors
    if s.is_factorised:
        _follow_moves(s)
    while True:
        if not s.is_factorised or _is_worn(s):
            _refactorise(s)
        if s.objective > cutoff:
            return CUT_OFF
        place = _most_violated(s)
        if place == NONE:
            return OPTIMAL
        if f.work >= work_limit:
            return UNFINISHED
        if not _iterate(s, place):
            return INFEASIBLE


@inline
def _is_worn(s: Simplex) -> bool:
    """Whether the updates have by now cost more than factorising does."""
    f = s.factors
    return not can_update(f) or f.etas.starts[f.updates] * f.updates > s.factorising_work


@inline
def _violation(variable: Variable) -> float:
    return variable.value - min(max(variable.value, variable.low), variable.high)


@inline
def _most_violated(s: Simplex) -> int:
    best, steepest = NONE, 0.0
    for word in range(words_for(s.height)):
        bits = s.suspects[word]
        while bits:
            bit = lowest_bit(bits)
            bits &= bits - 1
            variable = s.variables[s.factors.basis[(word << LOG_BITS) + bit]]
            violation = _violation(variable)
            s.factors.work += 2
            if not abs(violation) > PRIMAL_TOLERANCE:
                s.suspects[word] ^= 1 << bit
            elif violation * violation > steepest * variable.weight:
                best, steepest = variable.place, violation * violation / variable.weight
    return best


@routine
def invert_row(s: Simplex, place: int) -> None:
    clear(s.inverse_row)
    add(s.inverse_row, place, 1.0)
    solve_transposed(s.factors, s.inverse_row)


@routine
def _price(s: Simplex) -> None:
    """`pivot_row` becomes the sum of the rows, weighted by `inverse_row`."""
    f, weights = s.factors, s.inverse_row
    clear(s.pivot_row)
    for at in range(weights.count):
        row, weight = f.row_at[weights.indices[at]], weights.values[weights.indices[at]]
        f.work += 4 + add_line(s.pivot_row, s.rows, row, weight)
        add(s.pivot_row, s.width + row, weight)
    gather(s.pivot_row, s.width + s.height)
    f.work += 6 * s.pivot_row.count + words_for(s.width)


@inline
def _iterate(s: Simplex, place: int) -> bool:
    """Take a violated variable out of the basis. Return false if none can replace it."""
    f, leaving = s.factors, s.variables[s.factors.basis[place]]
    violation = _violation(leaving)
    bound = leaving.high if violation > 0 else leaving.low
    s.direction = -1.0 if violation > 0 else 1.0
    invert_row(s, place)
    _price(s)
    number, flips = _ratio_test(s, _list_breakpoints(s), abs(violation))
    if number == NONE:
        return False
    column, entering = s.pivot_column, s.variables[number]
    clear(column)
    _add_column(s, column, number, 1.0)
    solve(f, column)
    pivot = s.pivot_row.values[number]
    if not abs(column.values[place] - pivot) <= _AGREEMENT * abs(pivot) and f.updates:
        s.is_factorised = False
        return True
    column.values[place] = pivot
    _update_weights(s, place, entering)
    for at in range(flips):
        flipped = s.variables[s.breakpoints[at].variable]
        other = flipped.high if flipped.value == flipped.low else flipped.low
        _move(s, s.breakpoints[at].variable, other)
    if flips:
        _follow_moves(s)
    step = (leaving.value - bound) / pivot
    dual_step = entering.reduced / pivot if entering.reduced * pivot * violation > 0 else 0.0
    _follow(s, column, step)
    s.objective += dual_step * pivot * step
    for at in range(s.pivot_row.count):
        variable = s.variables[s.pivot_row.indices[at]]
        if variable.place == NONE:
            variable.reduced -= dual_step * s.pivot_row.values[s.pivot_row.indices[at]]
    leaving.value, leaving.reduced, leaving.place = bound, -dual_step, NONE
    entering.value, entering.reduced, entering.place = entering.value + step, 0.0, place
    update(f, place, number, column)
    f.work += 100
    return True


@inline
def _list_breakpoints(s: Simplex) -> int:
    count = 0
    for at in range(s.pivot_row.count):
        number = s.pivot_row.indices[at]
        variable = s.variables[number]
        sign = 1.0 if variable.value == variable.low else -1.0
        rate = -s.direction * sign * s.pivot_row.values[number]
        if rate > _LEAST_PIVOT and variable.place == NONE and variable.low < variable.high:
            point = s.breakpoints[count]
            point.variable, point.rate, point.distance = number, rate, sign * variable.reduced
            point.reach = rate * (variable.high - variable.low)
            count += 1
    return count


@inline
def _swap(a: Breakpoint, b: Breakpoint) -> None:
    a.variable, b.variable, a.rate, b.rate = b.variable, a.variable, b.rate, a.rate
    a.distance, b.distance, a.reach, b.reach = b.distance, a.distance, b.reach, a.reach


@inline
def _ratio_test(s: Simplex, count: int, violation: float) -> tuple[int, int]:
    """The variable to enter, and how many of the first breakpoints flip to their other bound.

    Breakpoints are passed in groups that lie within the tolerance of each other, and the largest
    pivot of the last group enters (Harris, 1973).
    """
    points, passed, near = s.breakpoints, 0, 0
    chosen, largest, horizon = (NONE, 0), 0.0, 0.0
    while passed < count:
        if passed == near:  # Most breakpoints are far off, and are looked at only a few times.
            horizon = max(_first_step(s, passed, count), 4 * horizon) * 4
            near = _bring_forward(s, passed, count, horizon)
        stop = _bring_forward(s, passed, near, _first_step(s, passed, near))
        best = points[passed]
        for at in range(passed, stop):
            violation -= points[at].reach
            best = points[at] if points[at].rate > best.rate else best
        if best.rate > _MUCH_SMALLER * largest:
            chosen, largest = (best.variable, passed), best.rate
        if violation <= PRIMAL_TOLERANCE:
            return chosen
        passed = stop
    return NONE, 0


@inline
def _first_step(s: Simplex, first: int, stop: int) -> float:
    step = _INFINITY
    for at in range(first, stop):
        point = s.breakpoints[at]
        step = min(step, (max(point.distance, 0.0) + _DUAL_TOLERANCE) / point.rate)
    s.factors.work += 2 * (stop - first)
    return step


@inline
def _bring_forward(s: Simplex, first: int, stop: int, step: float) -> int:
    """Those that a step passes. Return where they end: rounding never leaves them none."""
    end = first
    for at in range(first, stop):
        if s.breakpoints[at].distance <= step * s.breakpoints[at].rate * (1 + 1e-12):
            _swap(s.breakpoints[at], s.breakpoints[end])
            end += 1
    return max(end, first + 1)


@inline
def _update_weights(s: Simplex, place: int, entering: Variable) -> None:
    """Forrest and Goldfarb, 1992. It spoils `inverse_row`."""
    row, column, norm = s.inverse_row, s.pivot_column, 0.0
    for at in range(row.count):
        norm += row.values[row.indices[at]] ** 2
    solve(s.factors, row)
    for at in range(column.count):
        other = column.indices[at]
        ratio = column.values[other] / column.values[place]
        variable = s.variables[s.factors.basis[other]]
        weight = variable.weight + ratio * (ratio * norm - 2 * row.values[other])
        variable.weight = weight if weight > _LEAST_WEIGHT else _LEAST_WEIGHT
    entering.weight = max(norm / column.values[place] ** 2, _LEAST_WEIGHT)
    s.factors.work += 3 * column.count
