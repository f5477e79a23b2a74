"""A decomposed program: the master's memory, its solutions, and the bound that it proves."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.relaxation.program import Rows
from prunus.csp.model.domain import Integers
from prunus.csp.search.decomposition.master import (
    POOL,
    Line,
    Link,
    Master,
    Option,
    Pool,
    Row,
    balance,
    generate,
)
from prunus.csp.search.decomposition.packing import packed
from prunus.csp.search.decomposition.partition import Block
from prunus.csp.search.decomposition.pricing import DEAREST, least_cost
from prunus.csp.search.slacks import SoftProgram
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.memory import address_of, records
from prunus.native.prng import first_word

KERNELS = generate, balance, least_cost

_ROUNDING = 0.5


class Decomposition:
    """Options are numbered through all the stages of all the blocks. Each column has a base value,
    from which its option *flips* it to its other end."""

    def __init__(self, soft: SoftProgram, blocks: list[Block], seed: int) -> None:
        program, self.soft, self._arena = soft.program, soft, Arena()
        self._bases, is_left = program.lows.copy(), soft.matters.copy()
        flipped = []
        for diagram, columns, own in blocks:
            self._bases[columns[diagram.is_set]] += 1
            is_left[own[diagram.holds]] = False
            flipped += [np.append(0, columns[layer.columns]) for layer in diagram.layers[:-1]]
        self._flipped = np.concatenate(flipped)
        """By option: its column. Column 0 is fixed, so that flipping it changes nothing."""
        self._flips = program.lows + program.highs - 2 * self._bases
        self.costs = (program.costs * self._flips)[self._flipped]
        self.constant = soft.constant + int(program.costs[soft.columns] @ self._bases[soft.columns])
        sizes = [len(each) for each in flipped]
        self.first_options = np.cumsum([0, *sizes[:-1]])
        """Of each stage."""
        self.stage_of = np.repeat(np.arange(len(sizes)), sizes)
        lengths = [len(diagram.layers) - 1 for diagram, *_ in blocks]
        self.first_stages = np.cumsum([0, *lengths[:-1]])
        reach = np.maximum.reduceat(np.abs(self._flips[self._flipped]), self.first_options)
        self.is_loose = reach > 1
        """By stage: whether it is a column with more than two values."""

        m = self.master = Master(random=first_word(seed), size=len(blocks))
        self._prices = np.zeros(len(self.costs), np.int32)
        self._arena.hold(m, pricing=packed([x.diagram for x in blocks], self._prices, self._arena))
        m.pricing.random = first_word(~seed)
        self._lay_out_rows(soft.rows.only(is_left), is_left)
        self._lay_out_pools(np.array(lengths))

    def _lay_out_rows(self, left: Rows, is_left: NDArray[np.bool_]) -> None:
        soft, m = self.soft, self.master
        shifts = left.totals(left.coefficients * self._bases[left.columns])
        changes = left.coefficients * self._flips[left.columns]
        least, most = left.totals(np.minimum(changes, 0)), left.totals(np.maximum(changes, 0))
        ends = left.lows, soft.free_lows[is_left], soft.free_highs[is_left], left.highs
        self._ends = np.stack(ends) - shifts
        # A penalty less a multiple of the total is least at one of these.
        self._corners = self._ends.clip(
            np.maximum(self._ends[0], least), np.minimum(self._ends[3], most)
        )
        self._slopes = soft.prices_below[is_left], soft.prices_above[is_left]
        rows = self.rows = records(Row, len(left))
        rows["low"], rows["free_low"], rows["free_high"], rows["high"] = self._ends
        rows["price_below"], rows["price_above"] = self._slopes
        sizes = np.abs(left.coefficients)
        self.units = np.maximum(left.totals(sizes) / np.maximum(np.diff(left.starts), 1), 1)
        """By row: a typical coefficient."""

        option_of = np.zeros(len(self._flips), np.int64)
        option_of[self._flipped] = np.arange(len(self._flipped))
        order = option_of[left.columns].argsort(kind="stable")
        self._links = option_of[left.columns][order], left.numbers[order], changes[order]
        links, options = records(Link, len(order)), records(Option, len(self._flipped) + 1)
        links["row"], links["coefficient"] = self._links[1:]
        self._first_links = self._links[0].searchsorted(np.arange(len(options)))
        options["first_link"], self.options = self._first_links, options[:-1]
        self.options["cost"] = self.costs
        m.height = len(rows)
        self._arena.hold(m, rows=rows, links=links, options=options)

    def _lay_out_pools(self, lengths: Integers) -> None:
        blocks, lines = records(Pool, len(lengths)), records(Line, len(lengths) * POOL)
        blocks["last_stage"] = (lengths + 1).cumsum() - 1
        blocks["first_stage"] = blocks["last_stage"] - lengths
        blocks["lines"] = address_of(lines) + POOL * Line.SIZE * np.arange(len(blocks))
        sizes = self._along_dearest(np.diff(self._first_links)) + 1
        self._kept: list[NDArray[Any]] = [lines]
        for field, counts, kind in ("links", sizes, "2i8"), ("options", lengths, "i4"):
            ends = np.repeat(counts, POOL).cumsum()
            self._kept.append(room := np.zeros(ends[-1], kind))
            lines[field] = address_of(room) + room.strides[0] * np.append(0, ends[:-1])
        self.taken = np.zeros(lengths.sum(), np.int64)
        """By stage: the option of its block's heaviest line."""
        self._arena.hold(self.master, pools=blocks, taken=self.taken)

    def _along_dearest(self, amounts: NDArray[Any]) -> NDArray[Any]:
        """By block: the sum of each stage's largest amount."""
        return np.add.reduceat(np.maximum.reduceat(amounts, self.first_options), self.first_stages)

    @property
    def work(self) -> int:
        return self.master.work + self.master.pricing.work

    def _penalties(self, totals: NDArray[Any]) -> NDArray[Any]:
        (_, lows, highs, _), (below, above) = self._ends, self._slopes
        penalties: NDArray[Any] = below * (lows - totals).clip(0) + above * (totals - highs).clip(0)
        return penalties

    def bound(self, check_time: Callable[[], None]) -> int | None:
        """No solution costs less. Any duals give a Lagrangian bound, so they are rounded, and it is
        worked out in integers. There is none if those would be too large."""
        (options, numbers, changes), duals = self._links, self.rows["dual"]
        sizes = np.abs(self.costs) + np.bincount(
            options, np.abs(changes) * (np.abs(duals[numbers]) + 1), len(self.costs)
        )
        scale = int(DEAREST / (self._along_dearest(sizes).max() + 1) / 2)
        reach = np.abs(self._corners).max(axis=0) @ (np.abs(duals) + 1)
        reach += self._penalties(self._corners.astype(float)).sum()
        if scale < 1 or not scale * reach < 1 << 61:
            return None
        duals, prices = np.rint(duals * scale).astype(np.int64), self.costs * scale
        np.add.at(prices, options, changes * duals[numbers])
        self._prices[:], self.master.pricing.is_strict = prices, False
        least = int((scale * self._penalties(self._corners) - duals * self._corners).min(0).sum())
        for block in range(self.master.size):
            check_time()
            least += native(least_cost).call(self.master.pricing.address, block)
        return self.constant - -least // scale

    def cost_as_rounded(self) -> float:
        """Roughly, with each block at its heaviest line. It is infinite if that breaks a row."""
        options, numbers, changes = self._links
        shares = self._rounded(self.taken, self.options["share"])
        totals = np.bincount(numbers, changes * shares[options], len(self.rows))
        if (np.maximum(self._ends[0] - totals, totals - self._ends[3]) >= _ROUNDING).any():
            return np.inf
        return float(self.constant + self.costs @ shares + self._penalties(totals).sum())

    def _rounded(self, taken: Integers, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        rounded = shares * self.is_loose[self.stage_of]
        rounded[taken[~self.is_loose]] = 1
        return rounded

    def values(self, taken: Integers, shares: NDArray[np.float64]) -> Integers:
        """Of the soft program's columns, with these options taken and the loose ones shared so."""
        values, changes = self._bases.copy(), self._flips[self._flipped]
        values[self._flipped] += np.rint(changes * self._rounded(taken, shares)).astype(np.int64)
        return values[self.soft.columns]
