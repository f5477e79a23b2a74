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
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.memory import records
from prunus.native.prng import first_word

_FIRST_COST_WEIGHT = 3.0


class JumpSearch:
    """A column that only takes up the slack of one row is no part of the search: the row has its
    price instead. So a soft constraint is met or broken in one move."""

    def __init__(self, program: Program, seed: int) -> None:
        self._program, given, self._arena = program, program.rows, Arena()
        self._all_rows = records(Row, len(given) + 1)  # The last only says where the links end.
        rows = self._rows = self._all_rows[:-1]
        rows["low"], rows["high"] = given.lows, given.highs
        self._cheapest = np.where(program.costs < 0, program.highs, program.lows)
        self._slacks = self._absorb_slacks()
        is_searched = program.costs != 0
        is_searched[given.columns] = True
        is_searched[given.columns[self._slacks]] = False
        self._searched = np.flatnonzero(is_searched & (program.lows < program.highs))
        self.constant = program.constant + int((program.costs * self._cheapest).sum())
        self.constant -= int((program.costs * self._cheapest)[self._searched].sum())

        self._all_columns = records(Column, len(self._searched) + 1)
        columns = self._columns = self._all_columns[:-1]
        for name, values in ("low", program.lows), ("high", program.highs), ("cost", program.costs):
            columns[name] = values[self._searched]
        columns["value"] = np.clip(0, columns["low"], columns["high"])
        columns["place"] = rows["place"] = NOWHERE
        s = self.record = Jumps(random=first_word(seed), width=len(columns), height=len(rows))
        self._arena.hold(s, columns=columns, rows=rows, links=self._links(is_searched))
        self._arena.reserve(s, candidates=len(columns), violated=len(rows))
        prices = np.abs(program.costs[program.costs != 0])
        s.best, s.increment = math.inf, 1.0
        s.cost_weight = _FIRST_COST_WEIGHT / prices.mean() if len(prices) else 0.0

    def _absorb_slacks(self) -> Integers:
        """Return their terms. A row has at most one that raises its total and one that lowers."""
        program, given, rows = self._program, self._program.rows, self._rows
        alone = np.bincount(given.columns, minlength=len(program.costs))[given.columns] == 1
        terms = np.flatnonzero(alone & (np.abs(given.coefficients) == 1))
        raises = (given.coefficients[terms] > 0) == (program.costs[given.columns[terms]] >= 0)
        firsts = np.unique(2 * given.numbers[terms] + raises, return_index=True)[1]
        terms, raises = terms[firsts], raises[firsts]
        numbers, columns = given.numbers[terms], given.columns[terms]
        shifts = np.bincount(
            numbers, given.coefficients[terms] * self._cheapest[columns], len(rows)
        )
        for end in ("low", "high"):
            rows[end] = rows[f"free_{end}"] = rows[end] - shifts
        spans, prices = (program.highs - program.lows)[columns], np.abs(program.costs[columns])
        rows["low"][numbers[raises]] -= spans[raises]
        rows["high"][numbers[~raises]] += spans[~raises]
        rows["price_below"][numbers[raises]] = prices[raises]
        rows["price_above"][numbers[~raises]] = prices[~raises]
        self._raises = raises
        return terms

    def _links(self, is_searched: NDArray[np.bool_]) -> NDArray[np.void]:
        program, rows, columns = self._program, self._rows, self._columns
        given = program.rows.only(np.ones(len(rows), bool), is_searched[program.rows.columns])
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
        program, given, values = self._program, self._program.rows, self._cheapest.copy()
        values[self._searched] = self._columns["best"]
        totals = given.totals(given.coefficients * values[given.columns])
        numbers, columns = given.numbers[self._slacks], given.columns[self._slacks]
        wanted = (np.clip(totals, given.lows, given.highs) - totals)[numbers]
        values[columns] += (
            given.coefficients[self._slacks] * wanted * ((wanted > 0) == self._raises)
        )
        known = np.append(self._searched, columns)
        return program.atoms[known, 0], values[known]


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
