"""Choosing a move within the time."""

from __future__ import annotations

from prunus.games import Clock, Searcher
from prunus.games.arguments import positive, whole_number
from prunus.games.rules import Go
from prunus.games.rules.go.rules import PASS

_SPARE_MOVES = 15
"""However few points are vacant, the clock is taken to have so many moves to last."""


class Player:
    def __init__(
        self, seconds: float | None, nodes: int | None, threads: int, memory: int, seed: int | None
    ) -> None:
        self._seconds = None if seconds is None else positive("seconds", seconds)
        self._nodes = None if nodes is None else whole_number("nodes", nodes, 1, float("inf"))
        self._searcher, self._seed = Searcher(threads=threads, memory=memory), seed

    def prepare(self, game: Go) -> None:
        self._searcher.clear()
        self._searcher.prepare(game)

    def choose(self, game: Go, time_left: tuple[float, int] | None) -> int:
        """`time_left` is the seconds, and the stones that they are for, or 0 for all."""
        is_ahead = game.score() > 0 if game.player == 0 else game.score() < 0
        if game.outcome() is not None or (game.passes and is_ahead):
            return PASS
        clock = None
        if time_left is not None:
            moves = time_left[1] or max(len(list(game.moves())) // 2, _SPARE_MOVES)
            clock = Clock(time_left[0], moves=moves)
        result = self._searcher.best_move(
            game, seconds=self._seconds, nodes=self._nodes, clock=clock, seed=self._seed
        )
        return PASS if result.move is None else int(result.move)
