"""Posting tables, and automata as chains of them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from prunus.csp.constraints.sequences import Regular
from prunus.csp.constraints.table import Table
from prunus.csp.domain import Integers
from prunus.csp.engine.core.literals import View, negation
from prunus.csp.engine.flat import WIDEST_WITH_HOLES
from prunus.csp.engine.flatten import sums, tabulating
from prunus.csp.engine.propagators import table
from prunus.csp.engine.propagators.element import post_element
from prunus.csp.expressions import Expression
from prunus.csp.variables import Variable

if TYPE_CHECKING:
    from prunus.csp.engine.flatten.flattener import Flattener

_MISSING = -1
_CELLS_PER_CLAUSE = 4096


def _column(f: Flattener, cell: Expression, codes: Integers) -> tuple[View, Integers]:
    """A view that counts from 0, and its value for each code, or `_MISSING`."""
    if isinstance(cell, Variable) and not isinstance(cell.block.domain.codes, range):
        known = np.array(cell.block.domain.codes)
        view, ranks = f.position(cell), known.searchsorted(codes)
        codes = np.where(known[ranks.clip(max=len(known) - 1)] == codes, ranks, _MISSING)
    else:
        view = f.upright(cell)
    low, high = f.flat.low(view), f.flat.high(view)
    inside = (codes >= low) & (codes <= high)
    return (view[0], view[1] - low), np.where(inside, codes - low, _MISSING)


def _distinct(views: list[View], rows: Integers) -> tuple[list[View], Integers]:
    """One column for each variable, and only the rows that could match."""
    firsts: dict[int, int] = {}
    possible = np.all(rows != _MISSING, axis=1)
    for place, view in enumerate(views):
        possible &= rows[:, place] == rows[:, firsts.setdefault(view[0], place)]
    places = list(firsts.values())
    return [views[place] for place in places], rows[possible][:, places]


def post_table(f: Flattener, node: Table) -> None:
    columns = [_column(f, cell, node.rows[:, at]) for at, cell in enumerate(node.arrays[0])]
    views, rows = _distinct([v for v, _ in columns], np.stack([c for _, c in columns], axis=1))
    (_allow if node.allowed else _forbid)(f, views, rows)


def _allow(f: Flattener, views: list[View], rows: Integers) -> None:
    flat = f.flat
    if not len(rows):
        flat.clause([])
        return
    for place, view in enumerate(views):
        if flat.width(view) > WIDEST_WITH_HOLES and view[0] >> 1 not in flat.holes:
            values, rows[:, place] = np.unique(rows[:, place], return_inverse=True)
            views[place] = flat.new_variable(0, len(values) - 1)
            post_element(flat, views[place], [(0, value) for value in values.tolist()], view)
    widths = (rows.max(axis=0) + 1).tolist()
    key = "rows", rows.shape, rows.tobytes()
    table.post_table(flat, views, f.once(key, lambda: table.supports_of(flat, rows, widths)))


def _forbid(f: Flattener, views: list[View], rows: Integers) -> None:
    shape = [f.flat.width(view) for view in views]
    fits = math.prod(shape) <= min(tabulating.MOST_CELLS, _CELLS_PER_CLAUSE * len(rows))
    if fits and len(rows) > len(views) and max(shape) <= tabulating.LONGEST_AXIS:
        verdicts = np.ones(math.prod(shape), bool)
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        verdicts[rows @ strides] = False
        wide = [place for place, width in enumerate(shape) if width > 1]
        poster = tabulating.poster_of(f, verdicts.reshape([shape[place] for place in wide]))
        poster([views[place] for place in wide])
        return
    for row in rows.tolist():
        f.step()
        f.flat.clause([negation(sums.is_equal(f, *pair)) for pair in zip(views, row, strict=True)])


def post_regular(f: Flattener, node: Regular) -> None:
    """A variable for each state on the way, and a table for each step. That is arc consistent."""
    dead_end = len(node.moves) - 1
    sources, symbols = np.nonzero(node.moves != dead_end)
    targets, codes = node.moves[sources, symbols], node.symbols[symbols]
    state = f.flat.new_variable(0, 0)
    for letter in node.arrays[0]:
        f.step()
        following = f.flat.new_variable(0, dead_end - 1)
        view, values = _column(f, letter, codes)
        _allow(
            f, *_distinct([state, view, following], np.stack([sources, values, targets], axis=1))
        )
        state = following
    f.flat.clause([sums.is_equal(f, state, final) for final in np.flatnonzero(node.final).tolist()])
