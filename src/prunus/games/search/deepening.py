"""Iterative deepening, and the judgement of when its answer is proven."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from prunus.games.abi import AT_LEAST, AT_MOST, EXACT, NO_MOVE
from prunus.games.game import CHANCE, Payoff
from prunus.games.kernels.scores import plies_to_end, to_value
from prunus.games.limits import MAX_DEPTH
from prunus.games.search.payoff_range import payoff_range
from prunus.games.search.plan import Plan
from prunus.games.search.team import Pass, Team

_STEADY_GROWTH = 1.15
_STEADY_FROM = 32
"""From this depth, passes that hardly grow are taken in strides: the game is narrow or cyclic."""


@dataclass(frozen=True)
class Finding:
    """The best answer so far. Its value is the hero's, and its line is indices of moves."""

    value: Payoff
    proven: bool = False
    line: tuple[int, ...] = ()
    depth: int = 0

    @classmethod
    def nothing(cls, plan: Plan) -> Finding:
        return cls((0.0,) * plan.width if plan.is_maxn else 0.0)

    @property
    def first(self) -> int:
        return self.line[0] if self.line else NO_MOVE


class Deepening:
    """Searches ever deeper. It can be paused by a budget and taken up again."""

    def __init__(self, team: Team, limit: int | None, report: Callable[[Finding], None]) -> None:
        self._team, self._plan, self._report = team, team.plan, report
        self._limit = limit or MAX_DEPTH
        self._depth = 1 if self._plan.options.deepening or limit is None else limit
        self._cost, self._stride = 0, 1
        self.best = Finding.nothing(self._plan)
        self.latest: Pass | None = None
        self.done = False

    def run(self, budget: float = math.inf) -> None:
        end = self._team.nodes + budget
        while not self.done and self.step(end - self._team.nodes):
            pass

    def step(self, budget: float) -> bool:
        """Search the next depth, and return whether that pass came to its end."""
        before = self._team.nodes
        result = self._team.search(self._depth, first=self.best.first, budget=budget)
        if not result.complete:
            self._salvage(result)
            return False
        self.latest = result
        finding = self._judge(result)
        # A deeper pass can lose a proof that the table has dropped, but never refute it.
        self.best = finding if finding.proven or not self.best.proven else self.best
        self._report(self.best)
        no_quicker_win = result.sure == EXACT or self._depth >= plies_to_end(
            result.score, self._plan.scale
        )
        self.done = self._depth >= self._limit or (self.best.proven and no_quicker_win)
        cost = self._team.nodes - before
        steady = self._depth >= _STEADY_FROM and cost <= self._cost * _STEADY_GROWTH**self._stride
        self._cost, self._stride = cost, self._depth // 4 if steady else 1
        self._depth = min(self._depth + self._stride, self._limit)
        return True

    def _salvage(self, result: Pass) -> None:
        """The last best move was searched first, so one that has overtaken it is better."""
        overtaken = result.line and result.line[0] != self.best.first and not self.best.proven
        if overtaken and not (self._plan.is_maxn and self.best.line):
            value = result.values if self._plan.is_maxn else self.value_of(result.move_score)
            self.best = replace(self.best, value=value, line=result.line)
            self._report(self.best)

    def _judge(self, result: Pass) -> Finding:
        if self._plan.is_maxn:
            return Finding(result.values, result.sure == EXACT, result.line, self._depth)
        least, most = self.certain_range()
        value = to_value(result.score, self._plan.scale)
        if self._plan.game.player == CHANCE:
            attained = bool(result.sure & AT_LEAST)
        else:
            attained = result.move_is_sure and result.move_score >= result.score
        capped = bool(result.sure & AT_MOST)
        proven = (attained and (capped or value >= most)) or (capped and value <= least)
        return Finding(self.value_of(result.score), proven, result.line, self._depth)

    def certain_range(self) -> tuple[float, float]:
        """The least that any move gives the root's player, and the most that the best one can."""
        plan, root = self._plan, self._team.leader.root
        least, most = payoff_range(plan.game) if not plan.width else (-math.inf, math.inf)
        if plan.sign < 0:
            least, most = -most, -least
        if plan.uses_bounds:
            most = min(most, root.most if plan.sign > 0 else -root.least)
        return least, most

    def value_of(self, score: int) -> float:
        return self._plan.sign * to_value(score, self._plan.scale)
