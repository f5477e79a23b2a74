"""Solving: searches to the end of the game, in turns with iterative deepening.

Going straight to the end is far quicker where it works. It gets lost where a short win hides among
long lines, and has no move to show when time runs out, so deepening keeps a share of the nodes.
"""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prunus.games.abi import AT_MOST, EXACT, FULL_DEPTH, Stop
from prunus.games.errors import RulesError
from prunus.games.game import Payoff
from prunus.games.kernels.scores import INFINITY, fits, payoff_score, to_value
from prunus.games.search.deepening import Deepening, Finding
from prunus.games.search.plan import Limits
from prunus.games.search.team import Pass, Team

_FIRST_BUDGET = 128
_ROUND_GROWTH = 4
_SHARE, _SHARE_WITH_BOUNDS = 8, 256
"""Nodes for the proof to each one for deepening. Bounds tend to cut long lines short anyway."""

_NULL_WINDOW_PASSES = 24
_LAST_TRY_NODES = 20_000_000
_SETTLED, _SETTLING_PASSES, _SETTLING_DEPTH = 1e-9, 4, 40
_PATIENCE = 10.0
"""Seconds to go on for, if the game cannot be searched to its end and no limit is set."""


class Solving:
    def __init__(self, team: Team, report: Callable[[Finding], None]) -> None:
        self._team, self._plan, self._report = team, team.plan, report
        self._deepening = Deepening(team, None, lambda _: self._publish())
        self._passes = 0
        self._proof: Finding | None = None
        # The root's true score lies in [_low, _high], and `_line` attains `_low`.
        self._low, self._high = -INFINITY, INFINITY
        self._line: tuple[int, ...] = ()
        self._stuck = False
        self._cyclic = False
        self.too_deep = False
        """Whether a line without a cycle ran into the depth limit."""

    def run(self) -> None:
        if not self._plan.options.deepening:
            self._prove(math.inf)
        share = _SHARE_WITH_BOUNDS if self._plan.uses_bounds else _SHARE
        budget = _FIRST_BUDGET
        while not (self._proof or self._stuck or self._team.exhausted):
            self._deepening.run(budget)
            if self._deepening.best.proven:
                return
            self._prove(_LAST_TRY_NODES if self._deepening.done else budget * share)
            self._stuck |= self._deepening.done
            budget *= _ROUND_GROWTH
        if self._proof:
            self._lengthen_line(self._proof)
        else:
            self._deepen_only()

    def _deepen_only(self) -> None:
        """The end is out of reach, but a forced win may still be found, or an average settle."""
        patience = threading.Timer(_PATIENCE, self._team.halt)
        patience.daemon = True
        if self._team.limits == Limits():
            patience.start()
        deepening, values = self._deepening, deque[Payoff](maxlen=_SETTLING_PASSES)
        try:
            while not (deepening.done or self._team.exhausted) and deepening.step(math.inf):
                values.append(deepening.best.value)
                averaging = self._cyclic and self._plan.has_chance
                if (
                    averaging
                    and deepening.best.depth >= _SETTLING_DEPTH
                    and np.ptp(values, axis=0).max() < _SETTLED
                ):
                    return
        finally:
            patience.cancel()

    def _prove(self, budget: float) -> None:
        end = self._team.nodes + budget
        if self._plan.is_maxn or self._plan.has_chance:
            result = self._search(-INFINITY, INFINITY, end)
            if result.complete:
                self._conclude_at_once(result)
            return
        self._take_known_bounds()
        while self._low < self._high:
            alpha, beta = self._window()
            result = self._search(alpha, beta, end)
            if not result.complete:
                return
            self._passes += 1
            self._narrow(result, alpha, beta)
            self._publish()
        line = self._line or self._deepening.best.line
        self._proof = Finding(self._deepening.value_of(self._low), True, line, self._team.deepest)
        self._publish()

    def _search(self, alpha: int, beta: int, end: float) -> Pass:
        first = self._line[0] if self._line else self._deepening.best.first
        budget = end - self._team.nodes
        result = self._team.search(FULL_DEPTH, alpha=alpha, beta=beta, first=first, budget=budget)
        if result.stop == Stop.TOO_DEEP:
            self._stuck = True
            self._cyclic = self._team.leader.path_has_cycle()
            self.too_deep = not self._cyclic
        return result

    def _conclude_at_once(self, result: Pass) -> None:
        value = result.values if self._plan.is_maxn else self._deepening.value_of(result.score)
        self._proof = Finding(value, result.sure == EXACT, result.line, self._team.deepest)
        self._publish()

    def _take_known_bounds(self) -> None:
        least, most = self._deepening.certain_range()
        if fits(least, self._plan.scale) and fits(most, self._plan.scale):
            self._low = max(self._low, self._score(least)) if least > -math.inf else self._low
            self._high = min(self._high, self._score(most))
        latest = self._deepening.latest
        if latest and latest.move_is_sure and latest.move_score > self._low:
            self._low, self._line = latest.move_score, latest.line
        if latest and latest.sure & AT_MOST:
            self._high = min(self._high, latest.score)

    def _window(self) -> tuple[int, int]:
        """Ask whether the value reaches some target: null windows prune the most (MTD)."""
        if self._passes >= _NULL_WINDOW_PASSES:
            return self._low, self._high
        target = min(max(self._score(self._next_target()), self._low + 1), self._high)
        return target - 1, target

    def _next_target(self) -> float:
        root = self._team.leader.root
        low, high = (to_value(score, self._plan.scale) for score in (self._low, self._high))
        if self._plan.uses_bounds:
            low = max(low, root.least if self._plan.sign > 0 else -root.most)
        if not math.isfinite(high - low):
            return 0.0
        # Extreme targets are quick to refute, so lean away from 0.
        middle = (low + high) / 2
        target = min(middle, low / 2) if middle <= 0 else max(middle, high / 2)
        return math.floor(target) + 1 if low.is_integer() and high.is_integer() else target

    def _narrow(self, result: Pass, alpha: int, beta: int) -> None:
        if result.line and result.move_score > alpha:
            self._low, self._line = result.move_score, result.line
            if result.move_score < beta:
                self._high = self._low
        else:
            self._high = min(result.score, alpha)
        if self._high < max(self._low, self._team.leader.root.floor):
            raise RulesError("the game's value lies outside what bounds() said was possible")

    def _lengthen_line(self, proof: Finding) -> None:
        """Null windows yield a move but no line. The table makes one cheap, or we do without."""
        if self._plan.is_maxn or self._plan.has_chance:
            return
        result = self._team.search(
            FULL_DEPTH,
            alpha=self._low - 1,
            beta=self._low + 1,
            first=proof.first,
            budget=2000 + self._team.nodes // 64,
        )
        if result.line and result.move_score == self._low and len(result.line) > len(proof.line):
            self._proof = replace(proof, line=result.line)
            self._publish()

    def _score(self, payoff: float) -> int:
        return payoff_score(payoff, self._plan.scale, 0)

    def _publish(self) -> None:
        best = self._proof or self._deepening.best
        if not (self._proof or best.proven or isinstance(best.value, tuple)):
            # What has been proved so far overrules the estimate.
            estimate = self._plan.sign * best.value
            if self._line and (self._low > 0 or to_value(self._low, self._plan.scale) >= estimate):
                best = replace(best, value=self._deepening.value_of(self._low), line=self._line)
            elif to_value(self._high, self._plan.scale) < estimate:
                best = replace(best, value=self._deepening.value_of(self._high))
        self._report(best)
