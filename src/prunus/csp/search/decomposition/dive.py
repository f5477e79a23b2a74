"""Column generation, and the way from its mixture to a solution.

The dive fixes nothing. Each option is made cheaper by its share of the mixture, ever more so, until
every block has one line. So an early leaning that turns out badly can still be undone.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from prunus.csp.model.domain import Integers
from prunus.csp.search.decomposition.layout import Decomposition
from prunus.csp.search.decomposition.master import balance, generate
from prunus.csp.search.decomposition.pricing import MOST_ROOM
from prunus.native.kernel import native

_SWEEPS, _BATCH = 15, 16
_ROUNDS, _FEWEST_ROUNDS, _MOST_EFFORT, _UNCOUNTED = 40, 10, 6, 0.6
_BUDGET = 150_000_000.0
"""A large program takes fewer rounds, so that the first dive takes a few times this much work."""
_ROOM, _PLANES = 10_000_000, 12
"""For the quotas of all the blocks together, and of each."""
_SETTLED, _NEARLY_DONE, _REVISITED = 0.99, 0.03, 0.25

# These are in typical costs.
_STIFFNESS = 0.7, 6.0
_FIRST_PULL, _LAST_PULL, _GROWTH, _NOISE = 0.01, 1000.0, 1.05, 0.2
_FINE, _MOST_HASTE = 4.0, 10


class Dives:
    """Its generators yield after each short piece of work."""

    def __init__(self, decomposition: Decomposition, seed: int) -> None:
        d = self.decomposition = decomposition
        self._random, self._effort = np.random.default_rng(seed % 2**64), 0
        sizes = np.abs(np.concatenate([d.costs, d.rows["price_below"], d.rows["price_above"]]))
        self._unit = float(np.exp(np.log(sizes[sizes > 0]).mean())) if sizes.any() else 1.0
        self._stiffness, self._budget = self._unit, _BUDGET
        self.best: Integers | None = None
        """The options of the best solution of the latest dive."""
        self.shares = d.options["share"].copy()
        self.has_lines = True

    def relax(self) -> Iterator[None]:
        """Solve the linear program, for longer each time. Quotas that are not counted are rows."""
        d, m = self.decomposition, self.decomposition.master
        self._effort = min(self._effort + 1, _MOST_EFFORT)
        self._stiffness = self._unit * float(np.exp(self._random.uniform(*np.log(_STIFFNESS))))
        d.options["cost"], m.fine, m.pricing.is_strict = d.costs, 0.0, False
        rounds, done, self._budget = _ROUNDS * (2 + self._effort) // 2, 0.0, 3 * self._budget
        m.pricing.most_room = 0
        while done < 1 and self.has_lines:
            if done >= _UNCOUNTED:
                m.pricing.most_room = self._room
            # Stiff rows bring the duals to their level quickly, and soft ones let them settle.
            before = d.work
            yield from self._round(range(m.size), self._stiffness * 4 ** (1 - 1.5 * done))
            done += max(1 / rounds, min((d.work - before) / self._budget, 1 / _FEWEST_ROUNDS))

    @property
    def _room(self) -> int:
        m = self.decomposition.master
        largest = max(m.pricing.blocks[number].room for number in range(m.size))
        return min(MOST_ROOM, self._effort * min(_ROOM // m.size, _PLANES * largest))

    def dive(self) -> Iterator[None]:
        d, m = self.decomposition, self.decomposition.master
        is_rounded = ~d.is_loose
        leaning = (1 + _NOISE * self._random.standard_normal(len(d.costs))) * is_rounded[d.stage_of]
        pull, blocks, least = _FIRST_PULL * self._unit, np.arange(m.size), np.inf
        m.pricing.is_strict, m.pricing.most_room, self.best = True, self._room, None
        while pull < _LAST_PULL * self._unit:
            m.fine = _FINE * max(self._unit, 8 * pull)
            d.options["cost"] = d.costs - pull * leaning * d.options["share"]
            before = d.work
            yield from self._round(blocks.tolist(), max(self._stiffness, pull / 4))
            is_open = (d.options["share"][d.taken] < _SETTLED) & is_rounded
            if (cost := d.cost_as_rounded()) < least:
                self.best, least = d.taken.copy(), cost
                self.shares = d.options["share"].copy()
            if cost < np.inf and not is_open.any():
                return
            is_due = np.logical_or.reduceat(is_open, d.first_stages)
            blocks = np.flatnonzero(is_due | (self._random.random(m.size) < _REVISITED))
            haste = min(_ROUNDS * (d.work - before) / self._budget, _MOST_HASTE)
            pull *= _GROWTH ** max(haste, 1 if is_open.mean() > _NEARLY_DONE else 3)

    def _round(self, blocks: Iterable[int], stiffness: float) -> Iterator[None]:
        d, m = self.decomposition, self.decomposition.master
        d.rows["stiffness"] = stiffness / d.units**2
        for count, block in enumerate(blocks, 1):
            if not native(generate).call(m.address, block):
                self.has_lines = False
                return
            if count % _BATCH == 0:
                yield
        native(balance).call(m.address, _SWEEPS)
        yield
