"""The normal form of rows and clauses, and moving them to the columns that suit them.

The passes see each edge, and each clause of two Booleans, as a row. They drop a row by leaving it
no terms and a bound of 0, and normalising then closes up the gaps.
"""

from __future__ import annotations

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    is_bound,
    is_equality,
    negation,
    variable_of,
)
from prunus.csp.engine.columns import (
    CLAUSE,
    EDGE,
    Columns,
    Row,
    Store,
    add_row,
    add_term,
    gcd,
    restrict,
    span_of,
)
from prunus.csp.engine.memory import load
from prunus.native.structs import Pair, Pointer, inline, routine


def open_edges(columns: Columns) -> None:
    most = len(columns.edges) // EDGE + len(columns.clauses) // CLAUSE
    columns.run(edges_to_rows, room=(most, 2 * most, 0, 0, 0))


def settle(columns: Columns, budget: Budget) -> None:
    """Leave as rows only those that are neither clauses on two bounds nor edges."""
    if columns.rows:
        load([normalise_rows], budget)
        if short := columns.run(normalise_rows):
            load([rows_to_edges], budget)
            columns.run(rows_to_edges, room=(0, 0, short, short, 2 * short))


@inline
def drop(row: Row) -> None:
    row.size = row.bound = 0


def normalise_rows(s: Store) -> int:
    """Take out fixed variables, common factors, and the rows that bounds can stand for.

    Return how many rows are left with one term or two.
    """
    count, short = s.row_count, 0
    s.row_count = s.term_count = 0
    for number in range(count):
        start, size = s.rows[number].start, s.rows[number].size
        row = _moved_up(s, s.rows[number])
        for place in range(start, start + size):
            side, coefficient = s.terms[place].side, s.terms[place].coefficient
            if span_of(s, side) == 0 or coefficient == 0:
                row.bound -= coefficient * s.lows[side]
            else:
                add_term(s, row, side, coefficient)
        if _stays(s, row):
            short += row.size <= 2
        else:
            s.row_count, s.term_count = s.row_count - 1, row.start
    return short


@inline
def _moved_up(s: Store, row: Row) -> Row:
    return add_row(s, row.bound, row.condition, row.origin)


@inline
def _stays(s: Store, row: Row) -> bool:
    terms, row.condition = s.terms + row.start, _simplified(s, row.condition)
    least, most, factor = 0, 0, 0
    for place in range(row.size):
        term = terms[place]
        least += term.coefficient * s.lows[term.side]
        most -= term.coefficient * s.lows[term.side ^ 1]
        if factor != 1:
            factor = gcd(factor, term.coefficient)
    if most <= row.bound or row.condition == FALSE:
        return False
    if least > row.bound:
        restrict(s, negation(row.condition))
        return False
    if factor > 1:
        row.bound //= factor
        for place in range(row.size):
            terms[place].coefficient //= factor
    if row.size > 1:
        return True
    (head, value), bound = negation(row.condition), (terms[0].side ^ 1, -row.bound)
    if row.condition == TRUE:
        restrict(s, bound)
    elif head == bound[0]:
        restrict(s, (head, min(value, bound[1])))
    return row.condition != TRUE and head != bound[0]


@routine
def _simplified(s: Store, literal: Literal) -> Literal:
    head, value = literal
    if is_bound(head):
        if s.lows[head] >= value:
            return TRUE
        return FALSE if value + s.lows[head ^ 1] > 0 else literal
    side = 2 * variable_of(head)
    inside = s.lows[side] <= value <= -s.lows[side ^ 1]
    if inside and span_of(s, side):
        return literal
    return TRUE if inside == is_equality(head) else FALSE


def normalise_clauses(s: Store) -> int:
    """Take out false literals, and the clauses that are true or that bounds can stand for."""
    count = s.clause_count
    s.clause_count = s.literal_count = 0
    for number in range(count):
        old, kept = s.clauses[number], s.literals + s.literal_count
        size, holds = 0, False
        for place in range(old.start, old.start + old.size):
            literal = _simplified(s, s.literals[place])
            holds |= literal == TRUE
            if literal != FALSE:
                kept[size] = literal
                size += 1
        if not holds and not (size <= 1 and _restricts(s, kept[0] if size else FALSE)):
            _close_clause(s, size, old.origin)
    return 0


@inline
def _restricts(s: Store, literal: Literal) -> bool:
    head, value = literal
    if is_bound(head):
        restrict(s, literal)
    elif is_equality(head):
        restrict(s, (2 * variable_of(head), value))
        restrict(s, (2 * variable_of(head) + 1, -value))
    return is_bound(head) or is_equality(head)


@inline
def _close_clause(s: Store, size: int, origin: int) -> None:
    """Its literals have been written after those of the last."""
    clause = s.clauses[s.clause_count]
    clause.start, clause.size, clause.origin = s.literal_count, size, origin
    s.clause_count += 1
    s.literal_count += size


def edges_to_rows(s: Store) -> int:
    for number in range(s.edge_count):
        edge = s.edges[number]
        _add_pair(s, (edge.source, edge.target ^ 1), -edge.weight, edge.guard, edge.origin)
    count = s.clause_count
    s.edge_count = s.clause_count = s.literal_count = 0
    for number in range(count):
        old = s.clauses[number]
        literals = s.literals + old.start
        if old.size == 2 and _are_booleans(s, literals):
            (first, a), (second, b) = literals[0], literals[1]
            _add_pair(s, (first ^ 1, second ^ 1), 1 - a - b, TRUE, old.origin)
        else:
            for place in range(old.size):
                s.literals[s.literal_count + place] = literals[place]
            _close_clause(s, old.size, old.origin)
    return 0


@inline
def _are_booleans(s: Store, literals: Pointer[Pair]) -> bool:
    """Whether the first two are open bounds of different variables that have two values."""
    for place in range(2):
        head, value = literals[place]
        if not is_bound(head) or span_of(s, head) != 1 or value != s.lows[head] + 1:
            return False
    return literals[0][0] >> 1 != literals[1][0] >> 1


@routine
def _add_pair(s: Store, sides: Pair, bound: int, condition: Literal, origin: int) -> None:
    row = add_row(s, bound, condition, origin)
    add_term(s, row, sides[0], 1)
    add_term(s, row, sides[1], 1)


def rows_to_edges(s: Store) -> int:
    """Of normal rows."""
    count = s.row_count
    s.row_count = s.term_count = 0
    for number in range(count):
        old = s.rows[number]
        terms, size = s.terms + old.start, old.size
        if size == 1:
            s.literals[s.literal_count] = negation(old.condition)
            s.literals[s.literal_count + 1] = terms[0].side ^ 1, -old.bound
            _close_clause(s, 2, old.origin)
        elif _is_an_edge(s, old):
            edge = s.edges[s.edge_count]
            edge.source, edge.target, edge.weight = terms[0].side, terms[1].side ^ 1, -old.bound
            edge.guard, edge.origin = old.condition, old.origin
            s.edge_count += 1
        else:
            row = _moved_up(s, old)
            for place in range(size):
                add_term(s, row, terms[place].side, terms[place].coefficient)
    return 0


@inline
def _is_an_edge(s: Store, row: Row) -> bool:
    if row.size != 2:
        return False
    first, second, third = s.terms[row.start], s.terms[row.start + 1], row.condition[0] >> 1
    is_apart = third != first.side >> 1 and third != second.side >> 1
    return first.coefficient == second.coefficient and is_apart
