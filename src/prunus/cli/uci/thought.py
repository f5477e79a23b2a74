"""One `go`, from the command to its `bestmove`."""

from __future__ import annotations

import math
import threading
import time
from typing import Any

from prunus.cli.uci import info
from prunus.cli.uci.go import Go
from prunus.cli.uci.lines import Voice
from prunus.cli.uci.options import Settings
from prunus.cli.uci.positions import playing_on
from prunus.games import Result, Searcher
from prunus.games.rules import Chess

_FIRST_DEPTH_SECONDS = 0.2
"""How long an early `stop` waits for depth 1, which endless captures can put out of reach."""


class Thought:
    """`run` belongs to the thinking thread. `stop` and `hit` may come before it, or during it."""

    def __init__(
        self, game: Chess | None, go: Go, settings: Settings, received: float, voice: Voice
    ) -> None:
        self._game, self._go, self._settings, self._voice = game, go, settings, voice
        self._clock_start = received
        self._changed = threading.Condition()
        self._searcher: Searcher | None = None
        self._pondering, self._stopped = go.ponder, False

    @property
    def is_endless(self) -> bool:
        return self._pondering or not self._go.has_limit

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._interrupt()

    def hit(self, received: float) -> None:
        """The opponent has played the move that was pondered on."""
        with self._changed:
            if self._pondering:
                self._pondering, self._clock_start = False, received
                self._interrupt()

    def _interrupt(self) -> None:
        if self._searcher is not None:
            self._searcher.stop()
        self._changed.notify_all()

    def run(self, searcher: Searcher) -> None:
        line = [] if self._game is None else self._think(playing_on(self._game), searcher)
        with self._changed:  # Even a proof must wait.
            self._changed.wait_for(
                lambda: self._stopped or not (self._pondering or self._go.infinite)
            )
        self._voice.say(info.best_move(line))

    def _think(self, game: Chess, searcher: Searcher) -> list[str]:
        line = (self._go.among or list(game.moves()))[:1]
        if (outcome := game.outcome()) is not None:
            self._voice.say(f"info depth 0 score {'mate' if outcome else 'cp'} 0")
        else:
            try:
                line = list(self._best(game, searcher).line)
            except Exception as error:  # Any legal move is better than a GUI left waiting.
                self._voice.complain(error)
        return [game.notation(move) for move in line]

    def _best(self, game: Chess, searcher: Searcher) -> Result:
        reporter = info.Reporter(game, self._voice)
        pondered = None
        if self._pondering:
            pondered = self._search(game, searcher, reporter, pondering=True)
            with self._changed:
                self._changed.wait_for(lambda: self._stopped or not self._pondering)
        # After a hit the search starts again with the clock, and the table makes up the depth.
        if pondered and self._stopped:
            result = pondered
        else:
            result = self._search(game, searcher, reporter, pondering=False)
        if pondered and pondered.depth > result.depth and not result.proven:
            result = pondered
        reporter.show(result)
        return result

    def _search(
        self, game: Chess, searcher: Searcher, reporter: info.Reporter, *, pondering: bool
    ) -> Result:
        def progress(result: Result) -> None:
            reporter.show(result)
            # This also catches a command that came just before the search began.
            is_over = self._stopped or (pondering and not self._pondering)
            has_had_its_chance = result.depth or result.seconds >= _FIRST_DEPTH_SECONDS
            if has_had_its_chance and (is_over or self._is_wanted_mate(reporter.mate_in(result))):
                searcher.stop()

        with self._changed:
            self._searcher = searcher
        try:
            return searcher.best_move(
                game,
                lines=self._settings.multipv,
                among=self._go.among or None,
                progress=progress,
                **({"seconds": math.inf} if pondering else self._limits(game)),
            )
        finally:
            with self._changed:
                self._searcher = None

    def _limits(self, game: Chess) -> dict[str, Any]:
        waited = time.perf_counter() - self._clock_start
        return self._go.limits(game.player, self._settings.move_overhead / 1000, waited)

    def _is_wanted_mate(self, moves: int | None) -> bool:
        return moves is not None and 0 < moves <= (self._go.mate or 0)
