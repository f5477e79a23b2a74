"""Turning each linear row into what propagates it best: a clause, an at-most-one, or a sum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import TRUE, negation
from prunus.csp.engine.cdcl.layout import IMMEDIATE, QUICK, Propagator
from prunus.csp.engine.cdcl.propagation import EVERYTHING
from prunus.csp.engine.columns import ROW, TERM, Row, Store, Term, is_at_most_one, span_of
from prunus.csp.engine.flat import RISE, WAKE, Flat, Wake
from prunus.csp.engine.propagators import linear
from prunus.csp.engine.propagators.linear import HEADER_BYTES, TERM_BYTES, Linear, term_of
from prunus.csp.model.domain import Integers
from prunus.native.kernel import native
from prunus.native.memory import address_of, records
from prunus.native.primitives import words_at
from prunus.native.structs import WORD, Pair, Pointer, Struct, inline, routine

SHORT = 12
"""A longer sum keeps its slack up to date, and does not add up its terms at each call."""

_STATE_FIELD = Linear.offset_of("state")

KERNELS = (
    linear.at_most_bound,
    linear.explain_at_most,
    linear.keep_slack,
    linear.at_most_slack,
    linear.at_most_one,
    linear.explain_at_most_one,
)
_SUM, _EXPLAIN_SUM, _KEEP_SLACK, _SLACK, _ONE, _EXPLAIN_ONE = range(len(KERNELS))


class Output(Struct):
    image: int  # the address of the room for records
    propagators: Pointer[Propagator]
    wakes: Pointer[Wake]
    sizes: Pointer[int]
    literals: Pointer[Pair]
    pointers: Pointer[int]  # the words of the image that hold offsets
    kernels: Pointer[int]
    short: int
    first_offset: int  # in the image
    propagator_count: int
    image_bytes: int
    wake_count: int
    clause_count: int
    literal_count: int
    pointer_count: int


class Lowered(NamedTuple):
    propagators: NDArray[np.void]
    wakes: Integers
    clause_sizes: Integers
    clause_words: Integers


def lower_rows(flat: Flat) -> Lowered:
    """The records go into the image. The propagators follow blanks for the model's others."""
    first = len(flat.propagators)
    rows, terms = len(flat.rows) // ROW, len(flat.terms) // TERM
    image = np.empty(rows * (HEADER_BYTES // WORD + 1) + 4 * terms, np.int64)
    propagators, wakes = (
        records(Propagator, first + 2 * rows),
        np.empty(WAKE * (rows + terms), np.int64),
    )
    sizes, literals = np.empty(rows, np.int64), np.empty(2 * (rows + terms), np.int64)
    if not rows:
        return Lowered(propagators, wakes, sizes, literals)
    kernels = np.array([native(kernel).address for kernel in KERNELS], np.int64)
    pointers = np.empty(rows, np.int64)
    rooms = map(address_of, (image, propagators, wakes, sizes, literals, pointers, kernels))
    words = np.array([*rooms, SHORT, flat.image.size, first, 0, 0, 0, 0, 0])
    flat.run(lay_out_rows, address_of(words))
    count, image_bytes, wake_count, clause_count, literal_count, pointer_count = words[-6:].tolist()
    flat.image.extend(image[: image_bytes // WORD], pointers[:pointer_count])
    return Lowered(
        propagators[:count],
        wakes[: WAKE * wake_count],
        sizes[:clause_count],
        literals[: 2 * literal_count],
    )


def lay_out_rows(s: Store, out: Output) -> int:
    for number in range(s.row_count):
        _lay_out(s, out, s.rows[number])
    return 0


@inline
def _lay_out(s: Store, out: Output, row: Row) -> None:
    c = Linear(out.image + out.image_bytes)
    c.size, c.bound, c.condition = row.size, row.bound, row.condition
    slack, total, smallest, involved = row.bound, 0, 1 << 62, False
    for place in range(row.size):
        side, coefficient = s.terms[row.start + place].side, s.terms[row.start + place].coefficient
        term = term_of(c, place)
        term.side, term.coefficient = side, coefficient
        slack -= coefficient * s.lows[side]
        total += coefficient * span_of(s, side)
        smallest = min(smallest, coefficient)
        involved |= side >> 1 == row.condition[0] >> 1
    if total <= slack:
        return
    if total - smallest <= slack and not involved:
        _add_clause(s, out, c)
    elif is_at_most_one(s, row):
        _add_at_most_one(s, out, c)
    elif c.size <= out.short:
        _add_short(out, c)
    else:
        _add_long(s, out, c, slack)


@inline
def _add_clause(s: Store, out: Output, c: Linear) -> None:
    """The row fails only if all its sides are at their highest."""
    first = out.literal_count
    if c.condition != TRUE:
        out.literals[out.literal_count] = negation(c.condition)
        out.literal_count += 1
    for place in range(c.size):
        opposite = term_of(c, place).side ^ 1
        out.literals[out.literal_count] = opposite, s.lows[opposite] + 1
        out.literal_count += 1
    out.sizes[out.clause_count] = out.literal_count - first
    out.clause_count += 1


@inline
def _add_at_most_one(s: Store, out: Output, c: Linear) -> None:
    number = _add_propagator(out, IMMEDIATE, _ONE, _EXPLAIN_ONE)
    for place in range(c.size):
        term = term_of(c, place)
        term.coefficient = s.lows[term.side] + 1
        _add_wake(out, term.side, number, place)
    out.image_bytes += HEADER_BYTES + c.size * TERM_BYTES


@inline
def _add_short(out: Output, c: Linear) -> None:
    number = _add_propagator(out, QUICK, _SUM, _EXPLAIN_SUM)
    for place in range(c.size):
        _add_wake(out, term_of(c, place).side, number, EVERYTHING)
    if c.condition != TRUE:
        _add_wake(out, c.condition[0], number, EVERYTHING)
    out.image_bytes += HEADER_BYTES + c.size * TERM_BYTES


@inline
def _add_long(s: Store, out: Output, c: Linear, slack: int) -> None:
    _sort_by_span(s, c)
    number = _add_propagator(out, IMMEDIATE, _KEEP_SLACK, _EXPLAIN_SUM)
    _add_propagator(out, QUICK, _SLACK, _EXPLAIN_SUM)
    length = HEADER_BYTES + c.size * TERM_BYTES
    offset, state = out.first_offset + out.image_bytes, words_at(c.address + length)
    words_at(c.address + _STATE_FIELD)[0] = offset + length
    out.pointers[out.pointer_count] = (offset + _STATE_FIELD) // WORD
    out.pointer_count += 1
    state[0] = slack
    for place in range(c.size):
        term = term_of(c, place)
        state[2 * place + 1], state[2 * place + 2] = _span(s, term), s.lows[term.side]
        _add_wake(out, term.side, number, place)
    if c.condition != TRUE:
        _add_wake(out, c.condition[0], number + 1, EVERYTHING)
    out.image_bytes += length + (2 * c.size + 1) * WORD


@inline
def _span(s: Store, term: Term) -> int:
    return term.coefficient * span_of(s, term.side)


@inline
def _sort_by_span(s: Store, c: Linear) -> None:
    """Shell's sort, the widest first. It moves nothing where all are alike."""
    gap = 1
    while 3 * gap + 1 < c.size:
        gap = 3 * gap + 1
    while gap:
        for last in range(gap, c.size):
            place = last
            while place >= gap:
                a, b = term_of(c, place - gap), term_of(c, place)
                if _span(s, a) >= _span(s, b):
                    break
                a.side, b.side = b.side, a.side
                a.coefficient, b.coefficient = b.coefficient, a.coefficient
                place -= gap
        gap //= 3


@routine
def _add_propagator(out: Output, priority: int, propagate: int, explain: int) -> int:
    added = out.propagators[out.propagator_count]
    added.propagate, added.explain = out.kernels[propagate], out.kernels[explain]
    added.record, added.priority = out.first_offset + out.image_bytes, priority
    out.propagator_count += 1
    return out.propagator_count - 1


@routine
def _add_wake(out: Output, side: int, propagator: int, tag: int) -> None:
    wake = out.wakes[out.wake_count]
    wake.side, wake.event, wake.propagator, wake.tag = side, RISE, propagator, tag
    out.wake_count += 1
