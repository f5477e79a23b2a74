"""`Model.sample`: distinct solutions, drawn at random.

Independent parts are drawn apart. A part is drawn uniformly if its solutions can be listed, or are
so dense that random assignments hit them. Otherwise each comes from a search with random choices.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.layout import SOLVED
from prunus.csp.engine.solver import Solver
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.guidance import Guidance, Phase
from prunus.csp.model.problem import Problem
from prunus.csp.model.result import Sample, Solution
from prunus.csp.model.runtime import lazy
from prunus.csp.search.components import split
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.enumeration import Enumeration
from prunus.csp.search.portfolio.scheduler import Portfolio, choose_subsolvers
from prunus.csp.search.portfolio.subsolver import Component, flattening_ticks

_FIRST_LOOK, _LISTING = 2_000_000, 100_000_000
"""The ticks of listing that each part gets, and those that the parts then share."""

_TIME_FOR_LISTING = 0.3
_CELLS_AT_ONCE, _CELLS_PER_HIT, _CELLS_PER_TICK = 1 << 18, 1 << 16, 2
"""A cell is the value of one variable of one constraint in one assignment."""

_TRIES_PER_HIT_OF_A_PREDICATE = 100
_DIVE, _TURN, _MOST_FOR_RANDOM_ORDER = 400_000, 400_000, 2000
_REPEATS, _FAILURES = 3, 7
"""After so many in a row, a solution that was listed will do."""


class _Part:
    """Solutions are rows of positions."""

    def __init__(
        self, problem: Problem, wanted: int, random: np.random.Generator, budget: Budget
    ) -> None:
        self.problem, self._wanted, self._random, self._budget = problem, wanted, random, budget
        self.listing, self.is_dense, self.is_uniform = Enumeration(problem, budget), False, True
        self._reservoir, self._keys = np.empty((0, len(problem.indices)), np.int64), np.empty(0)
        """Of the solutions listed so far, those with the least random keys, in their order."""
        self._slots: dict[int, int] = {}
        self._hits = self._reservoir
        self._given: set[bytes] = set()
        self._shown = shown_places(problem)
        self._dives = self._failed_dives = 0

    def list_more(self, ticks: float, reserve: float = -math.inf) -> None:
        listing, width = self.listing, len(self.problem.indices)
        while not listing.done and ticks > 0 and self._budget.left > reserve:
            before = listing.ticks
            rows = listing.positions_of_more(_CELLS_AT_ONCE)
            ticks -= listing.ticks - before + len(rows) * width // _CELLS_PER_TICK + 1
            keys = self._random.random(len(rows))
            is_low = keys < (self._keys[-1] if len(self._keys) == self._wanted else 1)
            keys = np.append(self._keys, keys[is_low])
            kept = keys.argsort()[: self._wanted]
            self._keys, self._reservoir = (
                keys[kept],
                np.vstack([self._reservoir, rows[is_low]])[kept],
            )

    def try_rejection(self) -> None:
        """See whether enough random assignments are solutions. Few of those must be repeats."""
        problem = self.problem
        if problem.guidance.over is not None or self.listing.count < 2 * self._wanted:
            return
        most_tries = max(_CELLS_PER_HIT // self._cells, 2)
        if any(constraint.predicates for constraint in problem.constraints):
            most_tries = min(most_tries, _TRIES_PER_HIT_OF_A_PREDICATE)
        self._hits = self._random_solutions(8 * most_tries)
        self.is_dense = len(self._hits) >= 8

    @lazy
    def _cells(self) -> int:
        return len(self.problem.indices) + flattening_ticks(self.problem) // 300 + 1

    def _random_solutions(self, tries: int) -> Integers:
        problem = self.problem
        positions = self._random.integers(problem.sizes[:, None], size=(len(problem.sizes), tries))
        codes = problem.variables.codes(problem.indices, positions)
        for constraint in self._budget.each(problem.constraints):
            if not codes.shape[1]:
                break
            own = (
                codes
                if problem.is_whole
                else dict(zip(problem.indices.tolist(), codes, strict=True))
            )
            holds = Assignment(own, self._budget.check)(constraint.condition) != 0
            if not np.all(holds):
                holds = np.broadcast_to(holds, codes.shape[1])
                codes, positions = codes[:, holds], positions[:, holds]
        return positions.T

    def draw(self, count: int) -> Integers:
        """There are fewer rows only if it turns out that the solutions can be listed after all."""
        if self.listing.done:
            # A rank names a solution. Which one is settled, at random, when it is first drawn.
            ranks, slots = self._random.integers(self.listing.count, size=count), self._slots
            places = [slots.setdefault(rank, len(slots)) for rank in ranks.tolist()]
            return self._reservoir.take(places, axis=0, mode="wrap")
        if not self.is_dense:
            self.is_uniform, row = False, self._another()
            return self._reservoir[:0] if row is None else row[None]
        while len(self._hits) < count:
            more = self._random_solutions(max(_CELLS_AT_ONCE // self._cells, 8))
            self._hits = np.vstack([self._hits, more])
        rows, self._hits = self._hits[:count], self._hits[count:]
        return rows

    def _another(self) -> Integers | None:
        """One that it has not given yet."""
        ticks, repeats, failures = _DIVE + flattening_ticks(self.problem), 0, 0
        while not self.listing.done:
            if (row := self._dive(ticks)) is None:
                row = self._solve(4 * ticks)
            repeats, failures = repeats + (row is not None), failures + (row is None)
            listed = self._reservoir if repeats >= _REPEATS or failures >= _FAILURES else ()
            for each in listed if row is None else [row, *listed]:
                if (key := each[self._shown].tobytes()) not in self._given:
                    self._given.add(key)
                    return each
            self.list_more(ticks)
            ticks *= 2
        return None

    @lazy
    def _diver(self) -> Solver:
        variables = self.problem.variables
        order = tuple(variables[x] for x in self._random.permutation(self.problem.indices).tolist())
        select = "random" if len(order) <= _MOST_FOR_RANDOM_ORDER else "input_order"
        problem = replace(self.problem, guidance=Guidance((Phase(order, select, "random"),)))
        encoding = Encoding(problem, self._budget, assuming=True)
        return encoding.solver(learning=True, seed=self._seed(), user_branching=True)

    def _seed(self) -> int:
        return int(self._random.integers(1, 1 << 31))

    def _dive(self, ticks: int) -> Integers | None:
        """Random variables get random values. This is the more varied way, but it may get stuck."""
        if self._failed_dives > self._dives + 1:
            return None
        self._diver.assume([])
        for _ in self._budget.each(range(ticks // _TURN)):
            if self._diver.search(_TURN) == SOLVED:
                self._dives += 1
                return self._diver.values()[1 : 1 + len(self.problem.indices)]
        self._failed_dives += 1
        return None

    def _solve(self, ticks: int) -> Integers | None:
        """The whole portfolio, from random hints."""
        problem, seed = self.problem, self._seed()
        values = self._random.integers(problem.sizes).tolist()
        hints = dict(zip(problem.indices.tolist(), values, strict=True))
        hints = {
            index: hints[index] for index in self._random.permutation(problem.indices).tolist()
        }
        part = Component(
            replace(problem, guidance=Guidance(hints=hints)), self._budget, lambda: None
        )
        portfolio = Portfolio([part], lambda _: choose_subsolvers(part, seed=seed), self._budget)
        portfolio.suffices = lambda: part.ticks >= ticks
        portfolio.run()
        self.listing.done |= part.infeasible
        return None if part.incumbent is None else part.incumbent.positions


def shown_places(problem: Problem) -> Integers:
    """Of the variables that tell solutions apart."""
    if (over := problem.guidance.over) is None:
        return np.arange(len(problem.indices))
    return problem.indices.searchsorted([variable.index for variable in over])


def sample(problem: Problem, wanted: int, seed: int | None, budget: Budget) -> Sample:
    found, random = Sample(), np.random.default_rng(None if seed is None else seed % 2**64)
    if wanted and not budget.run(lambda: _fill(found, problem, wanted, random, budget)):
        partial = Sample(found)
        partial.uniform, partial.total = found.uniform, found.total
        raise budget.cut_short("drawing solutions", partial)
    return found


def _fill(
    found: Sample, problem: Problem, wanted: int, random: np.random.Generator, budget: Budget
) -> None:
    reserve = (1 - _TIME_FOR_LISTING) * budget.left if budget.limited else -math.inf
    problems, free, _ = split(problem, budget)
    parts = [_Part(each, wanted, random, budget) for each in problems]
    for part in parts:
        part.list_more(_FIRST_LOOK)
        if part.listing.done and not part.listing.count:
            found.total = 0
            return
    unlisted = [part for part in parts if not part.listing.done]
    for part in unlisted:
        part.try_rejection()
        if not part.is_dense:
            part.list_more(_LISTING / len(unlisted), reserve)
            part.try_rejection()
    shown, seen = shown_places(problem), set[bytes]()
    sizes, repeats = np.unique(problem.sizes[np.intersect1d(free, shown)], return_counts=True)
    choices = math.prod(map(pow, sizes.tolist(), repeats.tolist()))
    while True:
        counts = [part.listing.count for part in parts if part.listing.done]
        if len(counts) == len(parts) or 0 in counts:
            found.total = choices * math.prod(counts)
            wanted = min(wanted, found.total)
        found.uniform = len(found) == found.total or all(part.is_uniform for part in parts)
        if len(found) == wanted:
            return
        is_quick = all(part.listing.done or part.is_dense for part in parts)
        count = min(wanted - len(found), 1 + is_quick * _CELLS_AT_ONCE // (1 + len(problem.sizes)))
        drawn = [part.draw(count) for part in budget.each(parts)]
        if any(len(rows) < count for rows in drawn):
            continue
        positions = np.empty((len(problem.indices), count), np.int64)
        positions[free] = random.integers(problem.sizes[free, None], size=(len(free), count))
        for part, rows in zip(parts, drawn, strict=True):
            positions[part.problem.indices] = rows.T
        codes = problem.variables.codes(problem.indices, positions)
        problem.verify(Assignment(codes if count > 1 else codes[:, 0], budget.check))
        for own in codes.T:
            if (key := own[shown].tobytes()) not in seen:
                seen.add(key)
                found.append(Solution(problem.variables, own))
