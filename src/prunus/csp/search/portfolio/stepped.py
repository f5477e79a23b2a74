"""Subsolvers that ask their solver a series of questions, and so are written as generators."""

from __future__ import annotations

from collections.abc import Generator, Iterator

from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, REFUTED
from prunus.csp.model.runtime import lazy
from prunus.csp.search.portfolio.complete import EngineSubsolver
from prunus.csp.search.portfolio.subsolver import Candidate, Reward

STEP = 200_000
_PYTHON_TICKS = 1000


class SteppedSubsolver(EngineSubsolver):
    def steps(self) -> Iterator[int]:
        """Yield a status after each short step. A solution or an exhausted search ends the turn."""
        raise NotImplementedError

    @lazy
    def _steps(self) -> Iterator[int]:
        return self.steps()

    def search(self, ticks: int) -> int:
        e, status = self.solver.engine, PAUSED
        stop = e.ticks + ticks
        while status == PAUSED and e.ticks < stop:
            status = next(self._steps)
            e.ticks += _PYTHON_TICKS
        return status

    def search_for(self, ticks: float, quietly: bool = False) -> Generator[int, None, int]:
        """Return the last status. If `quietly`, the turn goes on whatever that is."""
        e, status = self.solver.engine, PAUSED
        stop = e.ticks + ticks
        while status == PAUSED and e.ticks < stop:
            status = self.solver.search(int(min(STEP, stop - e.ticks + 1)))
            yield PAUSED if quietly or status == REFUTED else status
        return status


class ScopedSubsolver(SteppedSubsolver):
    """It searches only within scopes, so it proves nothing and offers its solutions itself.

    It takes no news: what holds of better solutions need not hold of the one that it works on.
    """

    is_useful = True
    _reward: Reward
    _offers = 0

    def toll(self) -> int:
        return self.component.program_ticks

    def applies(self) -> bool:
        return True

    def advance(self, ticks: int) -> int:
        self.is_useful = self.applies()
        if not self.is_useful:
            return 0
        e = self.solver.engine
        before, offers = e.ticks, self._offers
        if self.search(ticks) == EXHAUSTED:
            self.component.exhaust(None)
        self._reward.update(e.ticks - before, self._offers > offers)
        self.nodes, self.conflicts = e.nodes, e.conflicts
        return e.ticks - before

    def settle_root(self) -> Iterator[int]:
        while (status := self.solver.propagate(STEP)) in (PAUSED, EXHAUSTED):
            yield status

    def offer(self, found: Candidate) -> None:
        if self.component.offer(found):
            self.to_beat, self._offers = found, self._offers + 1
