"""Tighter bounds and smaller coefficients, from the least and the most that a row can add up to.

Both are from Savelsbergh, *Preprocessing and Probing Techniques for Mixed Integer Programming
Problems* (1994).
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import negation
from prunus.csp.engine.columns import Row, Store, restrict, span_of
from prunus.native.structs import inline


def tighten_bounds(s: Store, backward: int) -> int:
    """One sweep over the rows. Return how many bounds moved."""
    moved = 0
    for turn in range(s.row_count):
        moved += _propagate(s, s.rows[s.row_count - 1 - turn if backward else turn])
    return moved


@inline
def _propagate(s: Store, row: Row) -> int:
    terms, slack, (head, value) = s.terms + row.start, row.bound, row.condition
    if value + s.lows[head ^ 1] > 0 or s.impossible:
        return 0
    for place in range(row.size):
        slack -= terms[place].coefficient * s.lows[terms[place].side]
    if slack < 0:
        restrict(s, negation(row.condition))
        return 1
    moved = 0
    for place in range(row.size if s.lows[head] >= value else 0):
        side, coefficient = terms[place].side, terms[place].coefficient
        if coefficient * span_of(s, side) > slack:
            restrict(s, (side ^ 1, -(s.lows[side] + slack // coefficient)))
            moved += 1
    return moved


def tighten_coefficients(s: Store) -> int:
    """No coefficient need be more than the row can exceed its bound by, as a big M often is.

    Return how many were. The integer solutions stay, and the relaxation loses fractional ones.
    """
    changed = 0
    for number in range(s.row_count):
        row = s.rows[number]
        terms, excess = s.terms + row.start, -row.bound
        for place in range(row.size):
            excess -= terms[place].coefficient * s.lows[terms[place].side ^ 1]
        for place in range(row.size if excess > 0 else 0):
            term = terms[place]
            if term.coefficient > excess:
                row.bound += (term.coefficient - excess) * s.lows[term.side ^ 1]
                term.coefficient = excess
                changed += 1
    return changed
