"""The memory of one solver's relaxation."""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import Literal, is_false, is_true, negation
from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.relaxation.linearisation import HIDDEN, PLAIN
from prunus.csp.engine.simplex.dual import Simplex
from prunus.native.prng import Xorshift
from prunus.native.structs import Int32, Pair, Pointer, Struct, inline

INTEGRALITY = 1e-5


class Term(Struct):
    coefficient: int
    column: int


class GivenColumn(Struct):
    """Of the whole program."""

    literal: Pair  # for a plain one, its variable's side
    kind: int
    cost: int
    is_used: Int32  # by a row or the objective
    is_derived: Int32  # a sum or the like, which is a poor choice to branch on
    local: int  # its number among the loaded ones, or `NONE` if it was fixed by then
    value: int  # if it was
    root_value: float  # in the last solution at the root
    # Pseudocosts: what the objective has gained by branching on it, for each unit of change.
    gain_down: float
    gain_up: float
    trials_down: Int32
    trials_up: Int32


class GivenRow(Struct):
    first: int  # of its terms; the end is the next row's first
    low: int
    high: int
    was_tight: int  # in an earlier solution, and so it is active from the start


class Column(Struct):
    """One that was open when the program was loaded. It has the same number in the simplex."""

    given: GivenColumn
    low: int
    high: int
    floor: int  # its bounds at the root
    ceiling: int
    total: int  # its coefficient in the combination of rows
    is_listed: int


class Row(Struct):
    """One that was not sure to hold when the program was loaded, or a cut."""

    first: int
    stop: int
    low: int
    high: int
    scale: float  # the simplex has its coefficients times this
    reach: float  # no partial sum of its terms and a bound is greater
    multiplier: float
    weight: int  # the same, scaled and rounded
    given: int  # or `NONE` for a cut
    place: int  # in the simplex, or `NONE`
    last_tight: int  # the number of that solve


class Premise(Struct):
    """A term of a proof, by the bound that makes it least."""

    literal: Pair
    coefficient: int  # positive
    gain: int  # how much of the proof it supplies beyond what holds at the root
    proof: int  # the place of the proof's first premise, which holds its slack and its end
    is_plain: int


class Circuit(Struct):
    size: int
    depot: int  # or `NONE`
    capacity: int
    demands: Pointer[int]
    arcs: Pointer[int]  # by tail and head: a given column, or `NONE`
    weights: Pointer[float]  # likewise
    ties: Pointer[float]  # by place
    order: Pointer[int]
    is_covered: Pointer[int]


class Relaxation(Xorshift):
    given_columns: Pointer[GivenColumn]
    given_rows: Pointer[GivenRow]
    given_terms: Pointer[Term]
    given_width: int
    given_height: int
    first_column: Pointer[int]  # by variable
    given_constant: int
    circuits: Pointer[Circuit]
    circuit_count: int
    cost: GivenColumn  # the engine's own variable for the objective, as a side
    cost_offset: int
    number: int  # of its propagator

    is_loaded: int
    columns: Pointer[Column]  # and after them the cost's
    rows: Pointer[Row]
    row_count: int
    row_limit: int
    terms: Pointer[Term]
    term_count: int
    term_limit: int
    constant: int
    cost_scale: float  # the simplex has the costs times this
    cost_reach: float
    simplex: Simplex
    active: Pointer[int]  # by place in the simplex, the row

    status: int  # of the last solve
    solves: int
    refutations: int
    seen_trail: int  # the solution meets the entries before this one
    seen_conflicts: int
    seen_goal: int
    separated_at: int  # the work done by then
    root_bound: float
    cut_rounds: int  # that are left
    stalled_rounds: int
    cut_bound: float  # before the last round
    uncut_bound: float  # and before the first

    chosen: Pointer[int]  # the rows that are combined
    chosen_count: int
    listed: Pointer[int]  # the columns that the combination has
    listed_count: int
    premises: Pointer[Premise]
    premise_count: Pointer[int]
    premise_limit: int

    is_whole: int  # whether the solution has no fractional column to branch on
    dives: int  # whether to round up the greatest fraction, and not to branch for a proof
    branched: int  # the column of the last decision, or `NONE`
    branched_by: float  # how far that moved it
    branched_from: float  # the objective before
    mean_gain: float
    branchings: int


@inline
def bounds_of(e: Engine, column: GivenColumn) -> Pair:
    if column.kind == PLAIN:
        return e.lows[column.literal[0]], -e.lows[column.literal[0] ^ 1]
    if column.kind == HIDDEN:
        return 0, 1
    return int(is_true(e, column.literal)), int(not is_false(e, column.literal))


@inline
def reaching(column: GivenColumn, value: int, downward: bool) -> Literal:
    """That it is at least the value, or at most. For an indicator, that must fix it."""
    if column.kind == PLAIN:
        return (column.literal[0] ^ 1, -value) if downward else (column.literal[0], value)
    return negation(column.literal) if downward else column.literal


@inline
def fraction_of(value: float) -> float:
    """How far it is from a whole number."""
    return abs(value - round(value))
