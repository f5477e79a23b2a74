"""Aspiration windows: the next depth's value is likely to be near the last one's."""

from __future__ import annotations

from prunus.games.kernels.scores import INFINITY, estimate_score, is_decisive, to_value
from prunus.games.search.plan import Plan
from prunus.games.search.team import Pass

_FIRST_WIDTH, _WIDEST = 0.25, 8
"""To each side, in swings."""


class Window:
    def __init__(self, plan: Plan, last: Pass | None) -> None:
        self._scale, self._swing, self._width = plan.scale, plan.swing, _FIRST_WIDTH
        self.alpha, self.beta = -INFINITY, INFINITY
        if last and plan.swing and plan.options.aspiration:
            self.alpha, self.beta = self._edge(last.score, -1), self._edge(last.score, 1)

    def widen(self, score: int) -> bool:
        """Make room on the side where a score fell outside. Return whether it did."""
        self._width *= 2
        if score <= self.alpha != -INFINITY:
            self.alpha = self._edge(score, -1)
        elif score >= self.beta != INFINITY:
            self.beta = self._edge(score, 1)
        else:
            return False
        return True

    def _edge(self, score: int, direction: int) -> int:
        if self._width > _WIDEST or is_decisive(score, self._scale):
            return direction * INFINITY
        value = to_value(score, self._scale) + direction * self._width * self._swing
        return estimate_score(value, self._scale) + direction
