"""Searching sampled positions with all cards open (PIMC, as in GIB).

Perfect-information Monte Carlo plays the best move on average. Each search assumes that everyone
will know the position from then on, so this never bluffs, and never plays a move in order to learn
something.
"""

from __future__ import annotations

import math
import time
from functools import partial
from typing import Any

import numpy as np

from prunus.games.core import abi
from prunus.games.core.contract import payoff_of
from prunus.games.core.game import Game, Payoff, after, defines
from prunus.games.core.hidden import Dealer, everything, require_same_moves, resampled
from prunus.games.core.options import ALPHA_BETA
from prunus.games.core.position import describe
from prunus.games.core.result import Candidate, Result
from prunus.games.core.scores import RANKED
from prunus.games.search.alphabeta.driver import AlphaBetaSearch
from prunus.games.search.alphabeta.transposition_table import TableCache
from prunus.games.search.base import Progress, RootMoves, Search, Variation, gain_of
from prunus.games.search.runtime.interpreted import read_moves
from prunus.games.search.runtime.intervals import Rewards
from prunus.games.search.runtime.plan import Limits, Plan, payoff_range

_ENOUGH, _MOST = 16, 256
"""Samples. The budget is split among the first number, and quick ones leave time for more."""
_PATIENCE = 2
"""How many more exact searches may fail than succeed, before the rest are only estimated."""
_HEARTBEAT = 0.25

Values = list[Payoff]


class SamplingSearch(Search):
    def __init__(
        self, plan: Plan, limits: Limits, tables: TableCache, progress: Progress | None
    ) -> None:
        super().__init__(plan, limits, progress)
        self._tables = tables
        barred, count = RootMoves(plan).barred, len(read_moves(plan.game.copy(), abi.LEGAL))
        self._indices = [index for index in range(count) if index not in barred]
        self._samples: list[Values] = []
        self._current: Search | None = None
        self._nodes, self._credit, self._start = 0, _PATIENCE, 0.0
        self._compiled = False

    def compile(self) -> None:
        for solving in (True, False):
            plan = self._open(self._plan.game, solving=solving)
            (search := AlphaBetaSearch(plan, Limits(), self._tables, None)).compile()
        loaded = search.loaded
        assert loaded is not None
        self._plan = self._plan.adapted(loaded.build, self._plan.rules)  # Its indices are Python's.
        self._compiled = loaded.rules.compiled

    def run(self) -> Result:
        self._start = time.perf_counter()
        try:
            self._sample()
        except KeyboardInterrupt:
            self._stopped = True
        return self._describe()

    def _halt(self) -> None:
        if search := self._current:
            search.stop()

    def _sample(self) -> None:
        game, dealer, known = self._plan.game, Dealer(self._plan.seed), dict[str, Values | None]()
        is_limited = min(self._limits.seconds, self._limits.nodes) < math.inf
        shown = self._start
        for _ in range(_MOST if is_limited and len(self._indices) > 1 else _ENOUGH):
            if self._stopped or self._left().seconds <= 0 or self._left().nodes <= 0:
                return
            require_same_moves(game, world := resampled(game, game.player, dealer))
            if (name := everything(world)) not in known:
                known[name] = self._values(world)
            if (values := known[name]) is not None:
                self._samples.append(values)
            if self._progress is not None and time.perf_counter() > shown + _HEARTBEAT:
                shown = time.perf_counter()
                self._progress(self._describe())

    def _values(self, world: Game) -> Values | None:
        """What each move is worth in an open position, or `None` if the search was cut short."""
        if self._credit > 0 and self._limits.depth is None:
            values = self._solve(world)
            self._credit += -1 if values is None else 1
            if values is not None:
                return values
        return self._estimate(world)

    def _solve(self, world: Game) -> Values | None:
        moves, values, share = read_moves(world.copy(), abi.LEGAL), Values(), self._share()
        for index in self._indices:
            child = after(world, moves[index])
            if (outcome := child.copy().outcome()) is not None:
                values.append(payoff_of(child, outcome, "outcome()"))
                continue
            result = self._search(self._open(child, solving=True), share)
            if not result.proven:
                return None
            values.append(result.value)
            share = share.less(result.seconds, result.nodes)
        return values

    def _estimate(self, world: Game) -> Values | None:
        moves = read_moves(world.copy(), abi.LEGAL)
        among = tuple(moves[index] for index in self._indices)
        plan = self._open(world, solving=False).but(lines=len(among), among=among)
        best = self._search(plan, self._share())
        found = {describe(line.move): line for line in (best, *best.alternatives) if line.depth}
        if not all(describe(move) in found for move in among):
            return None
        return [self._on_payoff_scale(found[describe(move)]) for move in among]

    def _on_payoff_scale(self, line: Result) -> Payoff:
        """Without `margin`, an estimate has no unit, and must count for less than a win."""
        game, value = self._plan.game, line.value
        is_payoff = line.proven or line.ends_in or game.margin or defines(game, "chances")
        return value if is_payoff or isinstance(value, tuple) else math.tanh(math.asinh(value) / 4)

    def _open(self, game: Game, *, solving: bool) -> Plan:
        plan = self._plan.but(game=game, original=game, algorithm=ALPHA_BETA, solving=solving)
        ranking = RANKED if solving else plan.ranking
        return plan.but(lines=1, among=None, ranking=ranking, shortens_wins=False)

    def _search(self, plan: Plan, limits: Limits) -> Result:
        search = self._current = AlphaBetaSearch(plan, limits, self._tables, None)
        if self._stopped:
            search.stop()
        search.compile()
        result = search.run()
        self._nodes, self._compiled = self._nodes + result.nodes, result.compiled
        self._stopped |= result.interrupted
        return result

    def _left(self) -> Limits:
        return self._limits.less(time.perf_counter() - self._start, self._nodes)

    def _share(self) -> Limits:
        left, share = self._left(), self._limits.share(1 / _ENOUGH)
        return left._replace(
            seconds=min(left.seconds, share.seconds), nodes=min(left.nodes, share.nodes)
        )

    def _describe(self) -> Result:
        plan, variation = self._plan, Variation.nothing(self._plan)
        tallies = None
        if self._samples:
            means = np.mean(self._samples, axis=0).tolist()
            found = [
                Variation(tuple(mean) if isinstance(mean, list) else mean, False, (index,))
                for index, mean in zip(self._indices, means, strict=True)
            ]
            found.sort(key=lambda line: -gain_of(line.value, plan.game.player))
            variation = found[0]._replace(alternatives=tuple(found[1 : plan.lines]))
            tallies = partial(self._candidates, np.array(self._samples), found)
        return self._result(
            variation,
            tallies,
            nodes=self._nodes,
            seconds=time.perf_counter() - self._start,
            compiled=self._compiled,
            samples=len(self._samples),
        )

    def _candidates(self, samples: Any, ranked: list[Variation]) -> list[Candidate]:
        rewards = Rewards.within(
            payoff_range(self._plan.game), (samples.min(), samples.max()), samples.size
        )
        places = {index: place for place, index in enumerate(self._indices)}
        columns = (samples[:, places[line.first]].reshape(len(samples), -1) for line in ranked)
        return [
            rewards.candidate(
                line.first,
                len(samples),
                column.mean(0).tolist(),
                np.square(column).mean(0).tolist(),
                is_tuple=samples.ndim > 2,
            )
            for line, column in zip(ranked, columns, strict=True)
        ]
