"""The subsolver that proves by the linear relaxation that there is no solution, or none better."""

from __future__ import annotations

import math

from prunus.csp.engine.relaxation.pdhg import Multipliers, take_steps
from prunus.csp.engine.relaxation.rows import Rows
from prunus.csp.model.runtime import lazy
from prunus.csp.search.portfolio.subsolver import Component, Reward, Subsolver
from prunus.native.kernel import native

_MOST_VARIABLES, _MOST_TERMS = 100_000, 1_000_000
_PERIODS_WITHOUT_GAIN, _SHARPENING_PERIODS = 25, 6
_TICKS_PER_CALL, _TICKS_TO_BUILD, _TERMS_PER_TICK = 3000, 100, 2
_STEPS_AT_ONCE = 10


class LinearRelaxation(Subsolver):
    """Until there is a solution it leaves out the cost, which would only slow a refutation."""

    def __init__(self, component: Component, start: float) -> None:
        super().__init__(component, 0, start)
        self._reward = Reward(least=0.1, half_life=5e6)
        self._bounding_periods = _PERIODS_WITHOUT_GAIN * (
            len(component.problem.indices) <= _MOST_VARIABLES
        )
        self._refuting_reward = Reward(least=0.1, half_life=3e7, at_first=1.0)
        self._refuting_periods = self._bounding_periods

    @property
    def weight(self) -> float:
        if self.component.incumbent is None:
            return self._refuting_reward.weight if self._refuting_periods > 0 else 0.0
        return self._reward.weight if self._bounding_periods > 0 else 0.0

    @lazy
    def _rows(self) -> Rows:
        with self.component.budget.paused():
            native(take_steps)
        rows = Rows(self.component.encoding.flat, self.component.budget.check)
        self.clock += _TICKS_TO_BUILD * sum(map(len, rows.rows))
        return rows

    @lazy
    def _refuter(self) -> Multipliers:
        return Multipliers(self._rows, [])

    @lazy
    def _bounder(self) -> Multipliers:
        cost = self.component.encoding.objective
        return Multipliers(self._rows, [(0, cost.constant), *cost.coefficients.items()])

    def advance(self, ticks: int) -> int:
        flat = self.component.encoding.flat
        if (
            len(flat.wakes) // 4 + len(flat.terms) // 2 + len(flat.literals) + len(flat.edges) // 6
            > _MOST_TERMS
        ):
            self._bounding_periods = self._refuting_periods = 0
            return 0
        refuting = self.component.incumbent is None
        multipliers, used, ended = self._refuter if refuting else self._bounder, 0, False
        while used < ticks and not ended:
            used += _TICKS_PER_CALL + _STEPS_AT_ONCE * multipliers.size // _TERMS_PER_TICK
            ended = multipliers.iterate(_STEPS_AT_ONCE)
        if refuting:
            self._refuting_reward.update(used, False)
            if ended:
                done = self._refute(multipliers) or multipliers.is_feasible
                self._refuting_periods = 0 if done else self._refuting_periods - 1
        else:
            gained = ended and self._raise_bound(multipliers)
            self._bounding_periods = (
                _PERIODS_WITHOUT_GAIN if gained else self._bounding_periods - ended
            )
            self._reward.update(used, gained)
        return used

    def _refute(self, multipliers: Multipliers) -> bool:
        component, drift = self.component, multipliers.drift
        if not 0 < multipliers.estimate(drift) < math.inf or multipliers.prove(drift) <= 0:
            return False
        needless = self._sharpen(multipliers) if component.explaining else set()
        component.suspects = [
            c for n, c in enumerate(component.problem.constraints) if n not in needless
        ]
        component.exhaust(None)
        return True

    def _raise_bound(self, multipliers: Multipliers) -> bool:
        component, before = self.component, self.component.bound
        component.relaxed = multipliers.positions(component.encoding.flat.variables)
        if before + 1e-6 < multipliers.estimate(multipliers.settled) < math.inf:
            component.raise_bound(multipliers.prove(multipliers.settled))
        return component.bound > before

    def _sharpen(self, multipliers: Multipliers) -> set[int]:
        """The first proof that is found leans a little on everything. Later ones do not."""
        for _ in range(_SHARPENING_PERIODS):
            while not multipliers.iterate(_STEPS_AT_ONCE):
                self.component.budget.check()
        return multipliers.needless()
