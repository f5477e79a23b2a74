"""The subsolvers that need no engine: local search, and the textbook's backtracking."""

from __future__ import annotations

import numpy as np

from prunus.csp.model.runtime import lazy
from prunus.csp.search.local import LocalSearch, load
from prunus.csp.search.portfolio.subsolver import (
    Candidate,
    Component,
    Reward,
    Subsolver,
    flattening_ticks,
)

_PATIENCE, _PATIENCE_PER_VARIABLE = 300_000_000, 3000
"""With no time limit, the ticks without improvement after which local search alone gives up."""


class LocalSubsolver(Subsolver):
    def __init__(self, component: Component, seed: int, method: str, start: float = 0) -> None:
        super().__init__(component, seed, start)
        self._method = method
        self._idle = 0

    @lazy
    def _search(self) -> LocalSearch:
        return LocalSearch(self.component.problem, self._method, self.seed, self.component.budget)

    @property
    def weight(self) -> float:
        patience = _PATIENCE + _PATIENCE_PER_VARIABLE * len(self.component.problem.indices)
        return float(self.component.budget.limited or self._idle < patience)

    def advance(self, ticks: int) -> int:
        best = self.component.incumbent
        found = self._search.run(ticks, None if best is None else best.cost - 1)
        improved = found is not None and self.component.offer(Candidate(*found))
        self._idle = 0 if improved else self._idle + ticks
        self.nodes = self._search.moves
        return ticks


class BackgroundLocalSearch(LocalSubsolver):
    """Beside complete searches. It is often the first to solve a large, loose problem."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        method = "min-conflicts" if component.problem.cost is None else "annealing"
        super().__init__(component, seed, method, start)
        if component.budget.limited:  # A pause for compiling is best taken at the start.
            with component.budget.paused():
                load(component.problem)
        self._useful = True
        self._reward = Reward(
            least=0.03, half_life=2e6 + 1000 * len(component.problem.indices), at_first=0.7, most=8
        )

    @property
    def weight(self) -> float:
        return self._useful * (self._reward.weight + 0.2 * (self.component.incumbent is None))

    def toll(self) -> int:
        return flattening_ticks(self.component.problem) if self.clock else 0

    def advance(self, ticks: int) -> int:
        # Feasibility Jump is far quicker on linear rows.
        self._useful = not (self.component.is_encoded and self.component.is_linear)
        if not self._useful:
            return 0
        super().advance(ticks)
        self._reward.update(ticks, self._idle == 0)
        return ticks


class CompleteHint(Subsolver):
    """Hints for every variable are checked as they stand, before anything is flattened."""

    @property
    def weight(self) -> float:
        return float(not self.has_paid)

    def advance(self, ticks: int) -> int:
        problem = self.component.problem
        positions = np.array([problem.guidance.hints[index] for index in problem.indices.tolist()])
        if (found := self.component.candidate_at(positions)) is not None:
            self.component.offer(found)
        return 0


class Backtracking(Subsolver):
    def __init__(self, component: Component) -> None:
        from prunus.csp.textbook.search import improving_solutions

        super().__init__(component, 0)
        self._solutions = improving_solutions(component.problem, component.budget, self._count)

    def _count(self, nodes: int, dead_ends: int) -> None:
        self.nodes += nodes
        self.conflicts += dead_ends

    def advance(self, ticks: int) -> int:
        found = next(self._solutions, None)
        if found is None:
            self.component.exhaust(self.component.incumbent)
        else:
            self.component.offer(Candidate(*found))
        return ticks
