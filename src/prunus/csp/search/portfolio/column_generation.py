"""The subsolver for programs that fall into blocks, as a roster falls into people."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np

from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.memory import load
from prunus.csp.engine.relaxation.linearisation import EQUALITY, PLAIN
from prunus.csp.search.decomposition.communities import relabel
from prunus.csp.search.decomposition.diagrams import UnfitError
from prunus.csp.search.decomposition.dive import Dives
from prunus.csp.search.decomposition.layout import KERNELS, Decomposition
from prunus.csp.search.decomposition.partition import Partition
from prunus.csp.search.portfolio.complete import fixing
from prunus.csp.search.portfolio.stepped import ScopedSubsolver
from prunus.csp.search.portfolio.subsolver import Component, Reward

_WORK_PER_TICK, _TICKS_PER_STEP, _TICKS_PER_STAGE = 5, 5_000, 40_000
_TICKS_TO_COMPLETE = 20_000_000
_FIRST_WEIGHT, _EAGERNESS = 30.0, 8.0


class ColumnGeneration(ScopedSubsolver):
    """Its solver only checks and completes what the dives find."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.02, half_life=2e8, at_first=0.3)
        self._is_fit, self._dives, self._failures = True, 0, 0
        self._partition: Partition | None = None

    @property
    def weight(self) -> float:
        """It has nothing to show until the end of a dive, and the first is most often the best.

        With no cost, other searches tend to be quicker to a solution or a proof.
        """
        if not self._dives:
            is_promising = self._partition is not None and self.component.problem.cost is not None
            return self.is_useful * (_FIRST_WEIGHT if is_promising else 1.0)
        return self.is_useful * _EAGERNESS * self._reward.weight / (1 + self._failures) ** 2

    def toll(self) -> int:
        """Finding the blocks takes about as long as making the program."""
        return 2 * super().toll()

    def applies(self) -> bool:
        if self._partition is None and (program := self.component.program) is not None:
            load([relabel], self.component.budget)
            try:
                self._partition = Partition(program, self.component.budget.check)
            except UnfitError:
                return False
        return self._is_fit and self._partition is not None

    def steps(self) -> Iterator[int]:
        try:
            decomposition = yield from self._decomposition()
            load(KERNELS, self.component.budget)
            yield from self.settle_root()
            dives = Dives(decomposition, self.seed)
            while dives.has_lines:
                yield from self._charged(dives.relax(), decomposition)
                if dives.has_lines:
                    yield from self._solve(dives)
        except UnfitError:
            pass
        self._is_fit = False
        while True:
            yield PAUSED

    def _decomposition(self) -> Generator[int, None, Decomposition]:
        assert self._partition is not None
        blocks = []
        for number in range(self._partition.size):
            blocks.append(block := self._partition.block(number))
            self.solver.engine.ticks += _TICKS_PER_STAGE * len(block.diagram.layers)
            yield PAUSED
        return Decomposition(self._partition.soft, blocks, self.seed)

    def _solve(self, dives: Dives) -> Iterator[int]:
        component, d = self.component, dives.decomposition
        if (bound := d.bound(component.budget.check)) is not None:
            if bound > (0 if (cost := component.problem.cost) is None else cost.high):
                yield EXHAUSTED
            component.raise_bound(bound)
        yield from self._charged(dives.dive(), d)
        self._dives += 1
        self._failures += 1
        if dives.best is None:
            return
        program, solver = d.soft.program, self.solver
        columns, values = d.soft.with_slacks(d.values(dives.best, dives.shares))
        variables, kinds, named = program.atoms[columns].T
        is_plain, is_named = kinds == PLAIN, (kinds == EQUALITY) & (values == 1)
        solver.choices["phase"][variables[is_plain]] = values[is_plain]
        is_chosen = np.isin(columns, d.soft.columns) & (program.highs - program.lows == 1)[columns]
        is_chosen &= is_plain | is_named
        solver.open_scope(
            fixing(variables[is_chosen], np.where(is_plain, values, named)[is_chosen])
        )
        if (yield from self.search_for(_TICKS_TO_COMPLETE, quietly=True)) == SOLVED:
            self.offer(self.candidate())
            self._failures = 0
        solver.close_scope()

    def _charged(self, steps: Iterator[None], decomposition: Decomposition) -> Iterator[int]:
        before = decomposition.work
        for _ in steps:
            work, before = decomposition.work - before, decomposition.work
            self.solver.engine.ticks += work // _WORK_PER_TICK + _TICKS_PER_STEP
            yield PAUSED
