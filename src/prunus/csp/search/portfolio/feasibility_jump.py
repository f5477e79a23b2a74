"""The subsolver that runs Feasibility Jump, for a model that is wholly linear."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.layout import PAUSED, SOLVED
from prunus.csp.engine.memory import load
from prunus.csp.engine.relaxation.program import Program
from prunus.csp.model.domain import Integers
from prunus.csp.search.portfolio.complete import fixing
from prunus.csp.search.portfolio.jumps import NOWHERE, Column, Jumps, Link, Row, jump
from prunus.csp.search.portfolio.stepped import STEP, ScopedSubsolver
from prunus.csp.search.portfolio.subsolver import Component, Reward
from prunus.csp.search.slacks import SoftProgram
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.memory import records
from prunus.native.prng import first_word

_FIRST_COST_WEIGHT = 3.0


class JumpSearch:
    """It searches the soft program, so a soft constraint is met or broken in one move."""

    def __init__(self, program: Program, seed: int) -> None:
        soft = self._soft = SoftProgram(program, program.rows)
        self._program, self._searched, self._arena = program, soft.columns, Arena()
        self.constant = soft.constant
        self._all_rows = records(Row, len(soft.rows) + 1)  # The last only says where the links end.
        rows = self._rows = self._all_rows[:-1]
        rows["low"], rows["high"] = soft.rows.lows, soft.rows.highs
        rows["free_low"], rows["free_high"] = soft.free_lows, soft.free_highs
        rows["price_below"], rows["price_above"] = soft.prices_below, soft.prices_above

        self._all_columns = records(Column, len(self._searched) + 1)
        columns = self._columns = self._all_columns[:-1]
        for name, values in ("low", program.lows), ("high", program.highs), ("cost", program.costs):
            columns[name] = values[self._searched]
        columns["value"] = np.clip(0, columns["low"], columns["high"])
        columns["place"] = rows["place"] = NOWHERE
        s = self.record = Jumps(random=first_word(seed), width=len(columns), height=len(rows))
        self._arena.hold(s, columns=columns, rows=rows, links=self._links())
        self._arena.reserve(s, candidates=len(columns), violated=len(rows))
        prices = np.abs(program.costs[program.costs != 0])
        s.best, s.increment = math.inf, 1.0
        s.cost_weight = _FIRST_COST_WEIGHT / prices.mean() if len(prices) else 0.0

    def _links(self) -> NDArray[np.void]:
        program, given, rows, columns = self._program, self._soft.rows, self._rows, self._columns
        local, size = self._searched.searchsorted(given.columns), len(given.columns)
        order, links = local.argsort(kind="stable"), records(Link, 2 * size)
        links["other"] = np.append(local, given.numbers[order])
        links["coefficient"] = np.append(given.coefficients, given.coefficients[order])
        self._all_rows["first"] = given.starts
        self._all_columns["first"] = size + local[order].searchsorted(np.arange(len(columns) + 1))
        sizes = np.abs(given.coefficients)
        swings = np.zeros(len(rows))
        np.maximum.at(
            swings,
            given.numbers,
            (sizes * (program.highs - program.lows)[given.columns]).astype(float),
        )
        rows["swing"] = swings
        rows["unit"] = np.maximum(given.totals(sizes) / np.maximum(np.diff(given.starts), 1), 1)
        rows["weight"] = 1 / rows["unit"]
        return links

    def solution(self) -> tuple[Integers, Integers]:
        """Some of the engine's variables, and their values in the best one. The rest follow."""
        known, values = self._soft.with_slacks(self._columns["best"].astype(np.int64))
        return self._program.atoms[known, 0], values


class FeasibilityJump(ScopedSubsolver):
    """Its solver only checks and completes what the jumps find."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.03, half_life=1e7, at_first=0.5)

    @property
    def weight(self) -> float:
        return self.is_useful * (self._reward.weight + 2 * (self.component.incumbent is None))

    def applies(self) -> bool:
        return self.component.is_linear

    def steps(self) -> Iterator[int]:
        component, solver = self.component, self.solver
        assert component.program is not None
        load([jump], component.budget)
        search = JumpSearch(component.program, self.seed)
        s = search.record
        yield from self.settle_root()
        while True:
            if component.incumbent is not None:
                s.best = min(s.best, component.incumbent.cost - search.constant)
            improved = native(jump).call(s.address, STEP)
            solver.engine.ticks += STEP
            if improved:
                solver.open_scope(fixing(*search.solution()))
                if (yield from self.search_for(math.inf, quietly=True)) == SOLVED:
                    self.offer(self.candidate())
                solver.close_scope()
            yield PAUSED
