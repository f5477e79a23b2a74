"""The linear rows, edges and clauses of a flat model, as words that grow at their ends.

    rows     | start size bound condition origin | ...     terms     | side coefficient | ...
    edges    | source target weight guard origin | ...
    clauses  | start size origin | ...                     literals  | head value | ...

Python appends to them, NumPy reads them, and kernels rewrite them in place. An origin is the number
of the problem's constraint that gave rise to the item, or `NO_ORIGIN`.
"""

from __future__ import annotations

import operator
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from prunus.csp.engine.cdcl.domains import TRUE, Literal
from prunus.csp.model.domain import Integers
from prunus.native.kernel import native
from prunus.native.structs import WORD, Pair, Pointer, Struct, inline

NO_ORIGIN = -1
_HUGE = 1 << 62


class Term(Struct):
    side: int
    coefficient: int


class Row(Struct):
    """The condition implies that the terms add up to at most the bound.

    The coefficients are positive, and no variable has two terms.
    """

    start: int
    size: int
    bound: int
    condition: Pair  # a bound
    origin: int


class Difference(Struct):
    """An edge: the guard, a bound of some third variable, implies `target >= source + weight`."""

    source: int
    target: int
    weight: int
    guard: Pair
    origin: int


class Disjunction(Struct):
    start: int
    size: int
    origin: int


class Store(Struct):
    """The columns as a kernel sees them. Rows and clauses lie in the order of their contents."""

    lows: Pointer[int]
    rows: Pointer[Row]
    terms: Pointer[Term]
    edges: Pointer[Difference]
    clauses: Pointer[Disjunction]
    literals: Pointer[Pair]
    side_count: int
    row_count: int
    term_count: int
    edge_count: int
    clause_count: int
    literal_count: int
    impossible: int


ROW, TERM, EDGE, CLAUSE, LITERAL = _WIDTHS = 6, 2, 6, 3, 2
"""The words of each."""


@inline
def span_of(s: Store, side: int) -> int:
    """By how much a side can vary."""
    return -(s.lows[side] + s.lows[side ^ 1])


@inline
def restrict(s: Store, bound: Literal) -> None:
    if bound[1] + s.lows[bound[0] ^ 1] > 0:
        s.impossible = 1
    else:
        s.lows[bound[0]] = max(s.lows[bound[0]], bound[1])


@inline
def add_row(s: Store, bound: int, condition: Literal, origin: int) -> Row:
    row = s.rows[s.row_count]
    row.start, row.size, row.bound = s.term_count, 0, bound
    row.condition, row.origin = condition, origin
    s.row_count += 1
    return row


@inline
def add_term(s: Store, last: Row, side: int, coefficient: int) -> None:
    term = s.terms[s.term_count]
    term.side, term.coefficient = side, coefficient
    s.term_count += 1
    last.size += 1


@inline
def is_at_most_one(s: Store, row: Row) -> bool:
    """Whether its sides have two values each, and any one but no two may have the higher."""
    if row.condition != TRUE or row.size < 2:
        return False
    slack, smallest, second, largest = row.bound, _HUGE, _HUGE, 0
    for place in range(row.start, row.start + row.size):
        side, coefficient = s.terms[place].side, s.terms[place].coefficient
        if span_of(s, side) != 1:
            return False
        slack -= coefficient * s.lows[side]
        second = min(second, max(smallest, coefficient))
        smallest, largest = min(smallest, coefficient), max(largest, coefficient)
    return largest <= slack < smallest + second


class Columns:
    def __init__(self, lows: array[int]) -> None:
        self.lows = lows
        """By side, its lower bound."""
        self.rows, self.terms, self.edges = array("q"), array("q"), array("q")
        self.clauses, self.literals = array("q"), array("q")
        self.impossible = False

    def run(self, kernel: Callable[..., int], *arguments: int, room: tuple[int, ...] = ()) -> int:
        """Call a kernel on the `Store`. It may add as many of each kind as `room` says."""
        columns = self.rows, self.terms, self.edges, self.clauses, self.literals
        counts = list(map(operator.floordiv, map(len, columns), _WIDTHS))
        for column, width, more in zip(columns, _WIDTHS, room, strict=False):
            column.frombytes(bytes(more * width * WORD))
        addresses = [column.buffer_info()[0] for column in (self.lows, *columns)]
        store = array("q", [*addresses, len(self.lows), *counts, self.impossible])
        result = native(kernel).call(store.buffer_info()[0], *arguments)
        *left, impossible = store[-6:]
        if room or left != counts:
            for column, width, count in zip(columns, _WIDTHS, left, strict=True):
                del column[count * width :]
        self.impossible = bool(impossible)
        return result


def matrix(column: array[int], width: int) -> Integers:
    """A copy, since a column cannot grow while there is a view of it."""
    return np.frombuffer(column, np.int64).reshape(-1, width).copy()


def joined(column: array[int], words: Integers) -> Integers:
    """A column's words, and then these."""
    return np.concatenate([np.frombuffer(column, np.int64), words]) if column else words


def append(column: array[int], words: Any) -> None:
    """Add the words of a NumPy array."""
    column.frombytes(np.ascontiguousarray(words, np.int64).reshape(-1).data.cast("B"))


@inline
def gcd(a: int, b: int) -> int:
    """Of two that are not negative. `math.gcd` can raise, which a kernel may not."""
    while b and a != 1:
        a, b = b, a % b
    return a
