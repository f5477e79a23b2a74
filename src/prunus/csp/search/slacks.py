"""An integer program whose soft constraints are rows with prices, in place of slack columns."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.relaxation.linearisation import LARGEST, UNBOUNDED
from prunus.csp.engine.relaxation.program import Program, Rows
from prunus.csp.model.domain import Integers

_DEEPEST, _MOST_GROWTH = 3, 3


class SoftProgram:
    """A column that only takes up the slack of one row is left out, and the row is wider instead.

    A total between the free low and the free high costs nothing. Each step beyond has a price.
    """

    def __init__(self, program: Program, given: Rows) -> None:
        """`given` are the program's rows, or others that say the same."""
        self.program, self._given = program, given
        self._cheapest = np.where(program.costs < 0, program.highs, program.lows)
        self._slacks, self._raises = terms, raises = _slack_terms(given, program.costs)
        numbers, columns = given.numbers[terms], given.columns[terms]

        is_kept = program.costs != 0
        is_kept[given.columns] = True
        is_kept[columns] = False
        self.columns = np.flatnonzero(is_kept & (program.lows < program.highs))
        costs = program.costs * self._cheapest
        self.constant = program.constant + int(costs.sum()) - int(costs[self.columns].sum())

        rows = self.rows = given.only(np.ones(len(given), bool), is_kept[given.columns])
        shifts, self.prices_below, self.prices_above = np.zeros((3, len(rows)), np.int64)
        np.add.at(shifts, numbers, given.coefficients[terms] * self._cheapest[columns])
        self.free_lows, self.free_highs = rows.lows - shifts, rows.highs - shifts
        rows.lows, rows.highs = self.free_lows.copy(), self.free_highs.copy()
        spans, prices = (program.highs - program.lows)[columns], np.abs(program.costs[columns])
        rows.lows[numbers[raises]] -= spans[raises]
        rows.highs[numbers[~raises]] += spans[~raises]
        self.prices_below[numbers[raises]] = prices[raises]
        self.prices_above[numbers[~raises]] = prices[~raises]

    @cached_property
    def matters(self) -> NDArray[np.bool_]:
        """By row: whether some values of the columns break it or have a price."""
        rows, program = self.rows, self.program
        ends = rows.coefficients * np.stack([program.lows, program.highs])[:, rows.columns]
        least, most = rows.totals(ends.min(axis=0)), rows.totals(ends.max(axis=0))
        lows = np.where(self.prices_below > 0, self.free_lows, self.rows.lows)
        highs = np.where(self.prices_above > 0, self.free_highs, self.rows.highs)
        return (least < lows) | (most > highs)

    def with_slacks(self, own: Integers) -> tuple[Integers, Integers]:
        """From the values of `columns`: those and the slack columns, and their values."""
        given, values = self._given, self._cheapest.copy()
        values[self.columns] = own
        totals = given.totals(given.coefficients * values[given.columns])
        numbers, columns = given.numbers[self._slacks], given.columns[self._slacks]
        wanted = (np.clip(totals, given.lows, given.highs) - totals)[numbers]
        values[columns] += (
            given.coefficients[self._slacks] * wanted * ((wanted > 0) == self._raises)
        )
        known = np.append(self.columns, columns)
        return known, values[known]


def _slack_terms(rows: Rows, costs: Integers) -> tuple[Integers, Integers]:
    """And whether each raises its row's total. A row has at most one that does and one that not."""
    alone = np.bincount(rows.columns, minlength=len(costs))[rows.columns] == 1
    terms = np.flatnonzero(alone & (np.abs(rows.coefficients) == 1))
    raises = (rows.coefficients[terms] > 0) == (costs[rows.columns[terms]] >= 0)
    firsts = np.unique(2 * rows.numbers[terms] + raises, return_index=True)[1]
    return terms[firsts], raises[firsts]


def terms_of(rows: Rows, numbers: Integers) -> Integers:
    """Of these rows, one after another."""
    lengths = rows.starts[numbers + 1] - rows.starts[numbers]
    shifts: Integers = (rows.starts[numbers + 1] - lengths.cumsum()).repeat(lengths)
    return np.arange(len(shifts)) + shifts


def inlined(program: Program) -> Rows:
    """The rows with sums written out where a column stood for them, which leaves it a slack.

    That is how `maximum(0, need - count)` becomes one row with a price.
    """
    rows, width = program.rows, len(program.costs)
    sizes = np.maximum(-program.lows, program.highs).astype(float)
    for _ in range(_DEEPEST):
        is_shared = np.bincount(rows.columns, minlength=width) > 1
        is_sum = (is_shared & (program.highs - program.lows > 1))[rows.columns]
        defines = (rows.lows == rows.highs) & (rows.totals(is_sum * 1) == 1)
        own = np.flatnonzero(is_sum & defines[rows.numbers] & (np.abs(rows.coefficients) == 1))
        definitions = np.full(width, -1)
        definitions[rows.columns[own]] = own
        sources = definitions[rows.columns]
        uses = np.flatnonzero((sources >= 0) & (sources != np.arange(len(sources))))
        # Each use adds a multiple of the equation to its row.
        targets, equations = rows.numbers[uses], rows.numbers[sources[uses]]
        factors = -rows.coefficients[uses] * rows.coefficients[sources[uses]]
        lengths = np.diff(rows.starts)[equations]
        reach = np.bincount(rows.numbers, np.abs(rows.coefficients) * sizes[rows.columns])
        if (
            not 0 < lengths.sum() <= _MOST_GROWTH * len(program.rows.columns)
            or np.bincount(targets, np.abs(factors) * reach[equations]).max() >= LARGEST
        ):
            break
        terms = terms_of(rows, equations)
        keys = np.append(rows.numbers, targets.repeat(lengths)) * width
        keys, ranks = np.unique(keys + np.append(rows.columns, rows.columns[terms]), False, True)
        coefficients, shifts = np.zeros(len(keys), np.int64), np.zeros(len(rows), np.int64)
        added = factors.repeat(lengths) * rows.coefficients[terms]
        np.add.at(coefficients, ranks, np.append(rows.coefficients, added))
        np.add.at(shifts, targets, factors * rows.lows[equations])
        lows, highs = (
            ends + shifts * (np.abs(ends) < UNBOUNDED) for ends in (rows.lows, rows.highs)
        )
        numbers, columns = np.divmod(keys[coefficients != 0], width)
        rows = Rows(numbers, columns, coefficients[coefficients != 0], lows, highs, rows.origins)
    return rows
