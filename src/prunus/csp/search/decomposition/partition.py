"""A program's blocks, and whether they are worth decomposing it for."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.relaxation.program import Program
from prunus.csp.model.domain import Integers
from prunus.csp.search.decomposition.communities import communities
from prunus.csp.search.decomposition.diagrams import NONE, Diagram, UnfitError, diagram_of
from prunus.csp.search.slacks import SoftProgram, inlined, terms_of

_LARGEST_MATRIX = 1 << 23
_LEAST_OWN = 0.5
"""The share of the terms that must be in the blocks' own rows."""
_FEWEST_STAGES, _LEAST_WIDTH = 7, 2.5
"""Blocks with less of a sequence to them are better left to the linear relaxation."""


class Block(NamedTuple):
    diagram: Diagram
    columns: Integers
    rows: Integers


class Partition:
    """A column with more than two values is a *loose* block by itself: its mixture of its two ends
    is never rounded. A row with a price is no block's own.

    Raises:
        UnfitError: The program does not fall into blocks that are sequences.
    """

    def __init__(self, program: Program, check_time: Callable[[], None]) -> None:
        soft = self.soft = SoftProgram(program, inlined(program))
        rows, self._check_time = soft.rows, check_time
        is_wide = program.highs - program.lows > 1
        is_hard = (soft.prices_below == 0) & (soft.prices_above == 0)
        is_hard &= (rows.totals(is_wide[rows.columns] * 1) == 0) & (np.diff(rows.starts) > 0)
        is_hard &= soft.matters
        least_own = _LEAST_OWN * soft.matters[rows.numbers].sum()
        if is_hard[rows.numbers].sum() <= least_own:
            raise UnfitError
        check_time()
        labels = communities(rows.only(is_hard), len(program.costs))
        check_time()
        homes = np.append(labels[rows.columns], NONE)[rows.starts[:-1]]
        is_own = is_hard & (rows.totals((labels[rows.columns] != homes[rows.numbers]) * 1) == 0)
        self._rows = np.flatnonzero(is_own)[homes[is_own].argsort(kind="stable")]
        self._columns = soft.columns[labels[soft.columns].argsort(kind="stable")]
        names, firsts = np.unique(labels[self._columns], return_index=True)
        self._first_columns = np.append(firsts, len(self._columns))
        self._first_rows = np.append(homes[self._rows].searchsorted(names), len(self._rows))
        widths, heights = np.diff(self._first_columns), np.diff(self._first_rows)
        self.size, areas = len(widths), widths * heights
        if (
            np.count_nonzero(heights) < 2
            or is_own[rows.numbers].sum() < least_own
            or areas.max() > _LARGEST_MATRIX
        ):
            raise UnfitError
        self._require_sequence(
            int(areas.argsort()[np.sort(areas).cumsum().searchsorted(areas.sum() / 2)])
        )

    def _require_sequence(self, typical: int) -> None:
        (diagram, _, own), lengths = self.block(typical), np.diff(self.soft.rows.starts)
        widths = [len(layer.children) for layer in diagram.layers[1:]]
        if (
            len(widths) < _FEWEST_STAGES
            or np.mean(widths) < _LEAST_WIDTH
            or np.average(diagram.holds, weights=lengths[own]) < _LEAST_OWN
        ):
            raise UnfitError

    def block(self, number: int) -> Block:
        rows, lows = self.soft.rows, self.soft.program.lows
        columns = self._columns[slice(*self._first_columns[number : number + 2])]
        own = self._rows[slice(*self._first_rows[number : number + 2])]
        terms, matrix = terms_of(rows, own), np.zeros((len(own), len(columns)), np.int64)
        places = own.searchsorted(rows.numbers[terms]), columns.searchsorted(rows.columns[terms])
        matrix[places] = rows.coefficients[terms]
        shifts = matrix @ lows[columns]
        bounds = rows.lows[own] - shifts, rows.highs[own] - shifts
        return Block(diagram_of(matrix, *bounds, self._check_time), columns, own)
