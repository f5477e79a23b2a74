"""Rows in their normal form: no fixed variable, no common factor, and neither bounds nor edges."""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import TRUE, Literal, negation
from prunus.csp.engine.columns import ROW, Columns, Row, Store, restrict, span_of
from prunus.native.structs import inline, routine


def normalise(columns: Columns) -> None:
    if count := len(columns.rows) // ROW:
        columns.run(normalise_rows, room=(0, 0, count, count, 2 * count))


def normalise_rows(s: Store) -> int:
    count, s.row_count, s.term_count = s.row_count, 0, 0
    for number in range(count):
        old, row = s.rows[number], s.rows[s.row_count]
        start, size = old.start, old.size
        row.bound, row.condition, row.origin = old.bound, old.condition, old.origin
        row.start, row.size = s.term_count, 0
        for place in range(start, start + size):
            side, coefficient = s.terms[place].side, s.terms[place].coefficient
            if span_of(s, side) == 0 or coefficient == 0:
                row.bound -= coefficient * s.lows[side]
            else:
                term = s.terms[row.start + row.size]
                term.side, term.coefficient = side, coefficient
                row.size += 1
        if _stays(s, row):
            s.row_count += 1
            s.term_count += row.size
    return 0


@inline
def _stays(s: Store, row: Row) -> bool:
    """Unless it is needless, or can be said more plainly, which this does."""
    terms, (head, value) = s.terms + row.start, row.condition
    if value + s.lows[head ^ 1] > 0:
        return False
    if s.lows[head] >= value:
        row.condition = TRUE
    least, most, factor = 0, 0, 0
    for place in range(row.size):
        term = terms[place]
        least += term.coefficient * s.lows[term.side]
        most -= term.coefficient * s.lows[term.side ^ 1]
        if factor != 1:
            factor = _gcd(factor, term.coefficient)
    if most <= row.bound:
        return False
    if least > row.bound:
        restrict(s, negation(row.condition))
        return False
    if factor > 1:
        row.bound //= factor
        for place in range(row.size):
            terms[place].coefficient //= factor
    if row.size == 1:
        _add_either(s, negation(row.condition), (terms[0].side ^ 1, -row.bound), row.origin)
        return False
    if row.size > 2 or terms[0].coefficient != terms[1].coefficient:
        return True
    if row.condition[0] >> 1 == terms[0].side >> 1 or row.condition[0] >> 1 == terms[1].side >> 1:
        return True
    edge = s.edges[s.edge_count]
    edge.source, edge.target, edge.weight = terms[0].side, terms[1].side ^ 1, -row.bound
    edge.guard, edge.origin = row.condition, row.origin
    s.edge_count += 1
    return False


@inline
def _gcd(a: int, b: int) -> int:
    while a:
        a, b = b % a, a
    return b


@routine
def _add_either(s: Store, first: Literal, second: Literal, origin: int) -> None:
    """A clause of two bounds, of which only the first may be false."""
    if first[1] + s.lows[first[0] ^ 1] > 0:
        restrict(s, second)
    elif first[0] == second[0]:
        restrict(s, (first[0], min(first[1], second[1])))
    else:
        clause = s.clauses[s.clause_count]
        clause.start, clause.size, clause.origin = s.literal_count, 2, origin
        s.literals[clause.start], s.literals[clause.start + 1] = first, second
        s.clause_count += 1
        s.literal_count += 2
