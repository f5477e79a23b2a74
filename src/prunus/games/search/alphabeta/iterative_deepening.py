"""Iterative deepening with aspiration windows, and the judgement of when an answer is proven."""

from __future__ import annotations

import math
from collections.abc import Callable

from prunus.games.core.abi import AT_LEAST, AT_MOST, EXACT, NO_MOVE
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.core.scores import (
    INFINITY,
    NEARNESS,
    estimate_score,
    is_decisive,
    plies_to_end,
    to_value,
)
from prunus.games.search.alphabeta.threads import Pass, ThreadPool
from prunus.games.search.alphabeta.time_management import TimeManager
from prunus.games.search.base import RootMoves, Variation
from prunus.games.search.runtime.plan import Plan, payoff_range

_FIRST_WIDTH, _WIDEST = 0.25, 8
"""Of an aspiration window, to each side, in swings."""
_ASPIRING_FROM = 5
_SLACK = 3
"""With reductions, how many times the length of a win to search for a quicker one."""
_STEADY_GROWTH = 1.15
_STEADY_FROM = 32
"""From this depth, passes that hardly grow are taken in strides: the game is narrow or cyclic."""


class AspirationWindow:
    """A narrow window, since the next depth's value is likely to be near the last one's."""

    def __init__(self, plan: Plan, last: Pass) -> None:
        self._scale, self._swing, self._width = plan.scale, plan.swing, _FIRST_WIDTH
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


class IterativeDeepening:
    """Searches ever deeper. It can be paused by a budget and taken up again."""

    def __init__(
        self, pool: ThreadPool, limit: int | None, report: Callable[[Variation], None]
    ) -> None:
        self._pool, self._plan, self._report = pool, pool.plan, report
        self._scale, self._sign = self._plan.scale, self._plan.sign
        self._aspires = bool(self._plan.swing and self._plan.options.aspiration)
        self.certain_range = self._range_of_root()
        """The least that any move gives the root's player, and the most that the best one can."""
        self._limit = limit or MAX_DEPTH
        self._depth = 1 if self._plan.options.deepening or limit is None else limit
        self._cost, self._stride = 0, 1
        self._root_moves = RootMoves(self._plan)
        self._time_manager = (
            TimeManager(pool.limits.clock, self._plan) if pool.limits.clock else None
        )
        self.best = Variation.nothing(self._plan)
        self.latest: Pass | None = None
        self.done = False

    def run(self, budget: float = math.inf) -> None:
        end = self._pool.nodes + budget
        while not self.done and self.step(end - self._pool.nodes):
            pass

    def step(self, budget: float) -> bool:
        """Search the next depth, and return whether that pass came to its end."""
        before = self._pool.nodes
        result = self._aspire(before + budget)
        if not result.complete:
            return False
        self.latest = result
        variation = self._judge(result)
        # A deeper pass can lose a proof that the table has dropped, but never refute it.
        self._adopt(variation if variation.proven or not self.best.proven else self.best)
        if self._plan.lines > 1 and not self._search_alternatives():
            return False
        self._report(self.best)
        self.done = self._depth >= self._limit or self._is_settled(result) or self._time_is_up()
        cost = self._pool.nodes - before
        steady = self._depth >= _STEADY_FROM and cost <= self._cost * _STEADY_GROWTH**self._stride
        self._cost, self._stride = cost, self._depth // 4 if steady else 1
        self._depth = min(self._depth + self._stride, self._limit)
        return True

    def _aspire(self, end: float) -> Pass:
        """Search in a window around the last score, wider each time that the score leaves it."""
        if not (self._aspires and self.latest and self._depth >= _ASPIRING_FROM):
            first, barred = self.best.first, self._root_moves.barred
            budget = end - self._pool.nodes
            result = self._pool.search(self._depth, first=first, barred=barred, budget=budget)
            if not result.complete:
                self._salvage(result)
            return result
        window = AspirationWindow(self._plan, self.latest)
        while True:
            result = self._pool.search(
                self._depth,
                alpha=window.alpha,
                beta=window.beta,
                first=self.best.first,
                barred=self._root_moves.barred,
                budget=end - self._pool.nodes,
            )
            # The root's bounds can lift its score into the window though no move got there.
            reached = result.score if result.line else min(result.score, window.alpha)
            if result.complete and not window.widen(reached):
                return result
            self._salvage(result)
            if not result.complete:
                return result

    def _search_alternatives(self) -> bool:
        """Find each further line by barring the first moves of the better ones."""
        earlier, found = self.best.alternatives, [self.best._replace(alternatives=())]
        while len(found) < min(self._plan.lines, self._root_moves.count):
            taken = {variation.first for variation in found}
            first = next((old.first for old in earlier if old.first not in taken), NO_MOVE)
            result = self._pool.search(
                self._depth, first=first, barred=taken | self._root_moves.barred
            )
            if not result.complete:
                return False
            found.append(self._judge(result))
        best, *others = found if self._plan.is_maxn else self._ranked(found)
        self.best = best._replace(alternatives=tuple(others))
        return True

    def _ranked(self, found: list[Variation]) -> list[Variation]:
        """Sort the lines, since a later search can see what an earlier one overlooked."""
        fixed = found[0].proven
        best, *others = found[:fixed] + sorted(found[fixed:], key=lambda line: -line.score)
        # A later line's proof says nothing of the unproven move that it overtakes.
        unbeatable = to_value(best.score, self._scale) >= self.certain_range[1]
        return [best._replace(proven=fixed or (best.proven and unbeatable)), *others]

    def _is_settled(self, result: Pass) -> bool:
        """Whether all is proven, and a deeper search would find no quicker win."""
        if not self.best.proven:
            return False
        plies = plies_to_end(result.score, self._scale)
        quickest = result.sure == EXACT or self._depth >= plies * (
            _SLACK if self._plan.prunes else 1
        )
        return quickest and all(line.proven for line in self.best.alternatives)

    def _time_is_up(self) -> bool:
        if self._time_manager is None:
            return False
        return self._root_moves.count == 1 or self._time_manager.is_enough(
            self.best, self._pool.seconds
        )

    def _adopt(self, variation: Variation) -> None:
        if self._plan.lines == 1:
            self.best = variation
            return
        others = [line for line in (self.best, *self.best.alternatives) if line.line]
        kept = [line._replace(alternatives=()) for line in others if line.first != variation.first]
        self.best = variation._replace(alternatives=tuple(kept[: self._plan.lines - 1]))

    def _salvage(self, result: Pass) -> None:
        """The last best move was searched first, so one that has overtaken it is better."""
        overtaken = result.line and result.line[0] != self.best.first and not self.best.proven
        if overtaken and not (self._plan.is_maxn and self.best.line):
            self._adopt(self._variation(result, result.move_score, False, self.best.depth))
            self._report(self.best)

    def _judge(self, result: Pass) -> Variation:
        if self._plan.is_maxn:
            return self._variation(result, 0, result.sure == EXACT, self._depth)
        least, most = self.certain_range
        value = to_value(result.score, self._scale)
        if self._plan.game.player == CHANCE:
            attained = bool(result.sure & AT_LEAST)
        else:
            attained = result.move_is_sure and result.move_score >= result.score
        capped = bool(result.sure & AT_MOST)
        proven = (attained and (capped or value >= most)) or (capped and value <= least)
        return self._variation(result, result.score, proven, self._depth)

    def _variation(self, result: Pass, score: int, proven: bool, depth: int) -> Variation:
        if self._plan.is_maxn:
            return Variation(result.values, proven, result.line, depth)
        plies = plies_to_end(score, self._scale)
        ends_in = plies if 0 < plies < NEARNESS else None
        return Variation(self.value_of(score), proven, result.line, depth, score, ends_in)

    def _range_of_root(self) -> tuple[float, float]:
        plan, root = self._plan, self._pool.leader.root
        least, most = payoff_range(plan.game) if not plan.width else (-math.inf, math.inf)
        if plan.sign < 0:
            least, most = -most, -least
        if plan.uses_bounds:
            most = min(most, root.most if plan.sign > 0 else -root.least)
        return least, most

    def value_of(self, score: int) -> float:
        return self._sign * to_value(score, self._scale)
