"""Variables that are equal, but for a sign and a constant, give way to one of them.

Each stays tied to that one by an equation, so every solution has all its values as it is found.
"""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import TRUE, Literal, View, at_least, is_bound, negated
from prunus.csp.engine.columns import (
    NO_ORIGIN,
    ROW,
    TERM,
    Columns,
    Disjunction,
    Row,
    Store,
    add_row,
    add_term,
    matrix,
    restrict,
)
from prunus.csp.model.domain import Integers
from prunus.native.memory import address_of
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

_SAFE = 1 << 58
"""A row's terms may not be able to pass this, whichever variables come to stand in them."""


class Equation(Struct):
    """`first + second == total`, between sides."""

    first: int
    second: int
    total: int


def substitute_equivalents(columns: Columns) -> int:
    rows, terms = matrix(columns.rows, ROW), matrix(columns.terms, TERM)
    equations, sides = _equations(rows, terms, len(columns.lows)), len(columns.lows)
    if not (count := len(equations)):
        return 0
    if int(rows[:, 1].max()) * int(terms[:, 1].max()) * -min(columns.lows) >= _SAFE:
        return 0
    links, places = np.zeros((sides, 2), np.int64), np.zeros(sides, np.int64)
    links[:, 0] = np.arange(sides)
    arguments = address_of(equations), count, address_of(links), address_of(places)
    return columns.run(substitute, *arguments, room=(2 * count, 4 * count, 0, 0, 0))


def _equations(rows: Integers, terms: Integers, side_count: int) -> Integers:
    """The pairs of rows `a + b <= k` and `-a - b <= -k`."""
    rows = rows[(rows[:, 1] == 2) & (rows[:, 3] == 0) & (rows[:, 4] == 0)]
    first, second = terms[rows[:, 0]], terms[rows[:, 0] + 1]
    plain = (first[:, 1] == 1) & (second[:, 1] == 1)
    a, b, bounds = first[plain, 0], second[plain, 0], rows[plain, 2]
    a, b = np.minimum(a, b), np.maximum(a, b)
    keys, opposites = a * side_count + b, (a ^ 1) * side_count + (b ^ 1)
    order = np.argsort(keys, kind="stable")
    other = order[np.searchsorted(keys[order], opposites).clip(max=len(keys) - 1)]
    paired = (keys[other] == opposites) & (bounds[other] == -bounds) & (keys < opposites)
    return np.stack([a[paired], b[paired], bounds[paired]], axis=1)


def substitute(
    s: Store, equations: Pointer[Equation], count: int, links: Pointer[Pair], places: Pointer[int]
) -> int:
    """`links` is a forest in which each side equals the view that is its parent.

    Return how many variables gave way.
    """
    for number in range(count):
        equation = equations[number]
        other = _find(links, equation.second ^ 1)
        _unite(s, links, _find(links, equation.first), (other[0], other[1] + equation.total))
        if s.impossible:
            return 0
    for number in range(s.row_count):
        _rewrite_row(s, s.rows[number], links, places)
    for number in range(s.clause_count):
        _rewrite_clause(s, s.clauses[number], links, places)
    replaced = 0
    for side in range(s.side_count):
        root, offset = _find(links, side)
        if root != side:
            row = add_row(s, offset, TRUE, NO_ORIGIN)
            add_term(s, row, side, 1)
            add_term(s, row, root ^ 1, 1)
            replaced += side & 1
    return replaced


@routine
def _find(links: Pointer[Pair], side: int) -> View:
    root, total = side, 0
    while links[root][0] != root:
        root, total = links[root][0], total + links[root][1]
    rest = total
    while side != root:
        parent, step = links[side]
        links[side] = root, rest
        side, rest = parent, rest - step
    return root, total


@inline
def _unite(s: Store, links: Pointer[Pair], a: View, b: View) -> None:
    """The earlier variable stays, so that the model's own stand for those made from them."""
    if a[0] >> 1 == b[0] >> 1:
        return
    if b[0] < a[0]:
        a, b = b, a
    for _ in range(2):
        links[b[0]] = a[0], a[1] - b[1]
        restrict(s, at_least(a, s.lows[b[0]] + b[1]))
        a, b = negated(a), negated(b)


@inline
def _replaced(links: Pointer[Pair], bound: Literal) -> Literal:
    return at_least(_find(links, bound[0]), bound[1])


@inline
def _rewrite_row(s: Store, row: Row, links: Pointer[Pair], places: Pointer[int]) -> None:
    """`places` has, by variable, 1 more than the place of its term. It is left as zeros."""
    terms, size = s.terms + row.start, 0
    row.condition = _replaced(links, row.condition)
    for place in range(row.size):
        coefficient, (side, offset) = terms[place].coefficient, _find(links, terms[place].side)
        row.bound -= coefficient * offset
        if not places[side >> 1]:
            terms[size].side, terms[size].coefficient = side, 0
            size += 1
            places[side >> 1] = size
        term = terms[places[side >> 1] - 1]
        term.coefficient += coefficient if term.side == side else -coefficient
        if term.coefficient < 0:
            term.side, term.coefficient = side, -term.coefficient
    row.size = size
    for place in range(size):
        places[terms[place].side >> 1] = 0


@inline
def _rewrite_clause(
    s: Store, clause: Disjunction, links: Pointer[Pair], places: Pointer[int]
) -> None:
    """Of two bounds on one side the weaker stays. Here `places` is by side."""
    literals, size = s.literals + clause.start, 0
    for place in range(clause.size):
        head, value = literals[place]
        if is_bound(head):
            head, value = _replaced(links, (head, value))
            if places[head]:
                literals[places[head] - 1] = head, min(value, literals[places[head] - 1][1])
                continue
            places[head] = size + 1
        literals[size] = head, value
        size += 1
    clause.size = size
    for place in range(size):
        places[max(literals[place][0], 0)] = 0
