"""The strand that looks for counting arguments: that there is no solution, or none better."""

from __future__ import annotations

import math

from prunus.csp.engine.relaxation.multipliers import Multipliers
from prunus.csp.engine.relaxation.rows import Rows
from prunus.csp.lazy import lazy
from prunus.csp.portfolio.strand import Luck, Quest, Strand

_MOST_VARIABLES, _MOST_TERMS = 100_000, 1_000_000
_PERIODS_WITHOUT_GAIN, _SHARPENING_PERIODS = 25, 6
_TICKS_PER_STEP, _TICKS_TO_BUILD = 3000, 100


class Bounding(Strand):
    def __init__(self, quest: Quest, start: float) -> None:
        super().__init__(quest, 0, start)
        self._luck = Luck(least=0.1, half_life=5e6)
        self._hope = _PERIODS_WITHOUT_GAIN * (len(quest.problem.indices) <= _MOST_VARIABLES)

    @property
    def weight(self) -> float:
        return self._luck.weight if self._hope > 0 else 0.0

    @lazy
    def _multipliers(self) -> Multipliers:
        lowered = self.quest.lowered
        rows = Rows(lowered.flat, self.quest.budget.check)
        objective = [(0, lowered.objective.constant), *lowered.objective.coefficients.items()]
        multipliers = Multipliers(rows, objective)
        self.clock += _TICKS_TO_BUILD * multipliers.size
        return multipliers

    def advance(self, ticks: int) -> int:
        flat = self.quest.lowered.flat
        if len(flat.wakes) + len(flat.clause_words) + len(flat.edges) > _MOST_TERMS:
            self._hope = 0
            return 0
        multipliers, used, gained = self._multipliers, 0, False
        while used < ticks and self._hope > 0:
            used += _TICKS_PER_STEP + multipliers.size
            if multipliers.iterate():
                gained = self._draw_conclusions(multipliers)
                self._hope = _PERIODS_WITHOUT_GAIN if gained else self._hope - 1
        self._luck.update(used, gained)
        return used

    def _draw_conclusions(self, multipliers: Multipliers) -> bool:
        quest, drift, settled = self.quest, multipliers.drift, multipliers.settled
        if (
            0 < multipliers.estimate(drift, False) < math.inf
            and multipliers.prove(drift, False) > 0
        ):
            needless = self._sharpen(multipliers) if quest.explaining else set()
            quest.suspects = [
                c for n, c in enumerate(quest.problem.constraints) if n not in needless
            ]
            quest.exhaust(None)
            self._hope = 0
        elif quest.problem.cost is not None:
            before = quest.bound
            quest.relaxed = multipliers.positions(quest.lowered.flat.variables)
            if before + 1e-6 < multipliers.estimate(settled, True) < math.inf:
                quest.raise_bound(multipliers.prove(settled, True))
            return quest.bound > before
        return False

    def _sharpen(self, multipliers: Multipliers) -> set[int]:
        """The first proof that is found leans a little on everything. Later ones do not."""
        for _ in range(_SHARPENING_PERIODS):
            while not multipliers.iterate():
                self.quest.budget.check()
        return multipliers.needless()
