"""Posting tables of allowed or forbidden rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.cdcl.domains import View, negation
from prunus.csp.engine.flat import WIDEST_WITH_HOLES, Allowed
from prunus.csp.engine.propagators import compact_table
from prunus.csp.engine.propagators.element import post_element
from prunus.csp.model.constraints.extensional import Table
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.variables import Variable
from prunus.csp.transform import sums, tabulation
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener

MISSING = -1
_CELLS_PER_CLAUSE = 4096


class Axis(NamedTuple):
    """How a column's codes become the values of a view that counts from 0."""

    scattered: Sequence[int] | None
    low: int
    high: int

    def values(self, codes: Integers) -> Integers:
        if self.scattered is not None:
            known = np.array(self.scattered)
            ranks = known.searchsorted(codes)
            codes = np.where(known[ranks.clip(max=len(known) - 1)] == codes, ranks, MISSING)
        return np.where((codes >= self.low) & (codes <= self.high), codes - self.low, MISSING)


def column_of(f: Flattener, cell: Expression) -> tuple[View, Axis]:
    if isinstance(cell, Variable) and not isinstance(cell.block.domain.codes, range):
        view, scattered = f.position(cell), cell.block.domain.codes
    else:
        view, scattered = f.upright(cell), None
    low, high = f.flat.low(view), f.flat.high(view)
    return (view[0], view[1] - low), Axis(scattered, low, high)


def _firsts(views: Sequence[View]) -> tuple[int, ...]:
    """For each column, the first that has its variable."""
    firsts: dict[int, int] = {}
    return tuple(firsts.setdefault(view[0], place) for place, view in enumerate(views))


def possible_rows(f: Flattener, columns: list[Integers], firsts: tuple[int, ...]) -> Integers:
    """One column for each variable, and only the rows that could match. Equal tables are one."""
    fit = np.ones(len(columns[0]), bool)
    for place, first in enumerate(firsts):
        fit &= columns[place] != MISSING if first == place else columns[place] == columns[first]
    kept = [columns[first] for first in sorted(set(firsts))]
    rows = np.stack(kept if fit.all() else [column[fit] for column in kept], axis=1)
    return f.once(("rows", rows.shape, rows.tobytes()), lambda: rows)


@post_global.register(Table)
def post_table(node: Table, f: Flattener) -> None:
    views, axes = zip(*(column_of(f, cell) for cell in node.arrays[0]), strict=True)
    firsts = _firsts(views)

    def translate() -> tuple[Integers, Table]:
        columns = [axis.values(codes) for axis, codes in zip(axes, node.rows.T, strict=True)]
        return possible_rows(f, columns, firsts), node  # The node keeps the key's id in use.

    rows = f.once(("translated", id(node.rows), axes, firsts), translate)[0]
    (allow if node.allowed else forbid)(f, [views[at] for at in sorted(set(firsts))], rows)


def allow(f: Flattener, views: list[View], rows: Integers) -> None:
    """The rows come from `possible_rows`."""
    flat = f.flat
    if not len(rows):
        flat.clause([])
        return
    for place, view in enumerate(views):
        if flat.width(view) > WIDEST_WITH_HOLES and view[0] >> 1 not in flat.holes:
            columns = list(rows.T)
            values, columns[place] = np.unique(rows[:, place], return_inverse=True)
            rows = possible_rows(f, columns, tuple(range(len(views))))
            views[place] = flat.new_witness(len(values) - 1)
            post_element(flat, views[place], [(0, value) for value in values.tolist()], view)

    def supports() -> compact_table.Supports:
        return compact_table.supports_of(flat, rows, (rows.max(axis=0) + 1).tolist())

    compact_table.post_table(flat, views, f.once(("supports", id(rows)), supports))
    flat.relate(Allowed(views, rows))


def forbid(f: Flattener, views: list[View], rows: Integers) -> None:
    shape = [f.flat.width(view) for view in views]
    fits = math.prod(shape) <= min(tabulation.MOST_CELLS, _CELLS_PER_CLAUSE * len(rows))
    if fits and len(rows) > len(views) and max(shape) <= tabulation.LONGEST_AXIS:
        verdicts = np.ones(math.prod(shape), bool)
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        verdicts[rows @ strides] = False
        wide = [place for place, width in enumerate(shape) if width > 1]
        poster = tabulation.poster_of(f, verdicts.reshape([shape[place] for place in wide]))
        poster([views[place] for place in wide])
        return
    for row in rows.tolist():
        f.step()
        f.flat.clause([negation(sums.is_equal(f, *pair)) for pair in zip(views, row, strict=True)])
