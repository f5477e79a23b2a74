"""Counting games as they come in, in any order and from any thread."""

from __future__ import annotations

import threading
from collections import Counter

from prunus.games.match import statistics
from prunus.games.match.results import PlayedGame, Standing

_WIDEST_HYPOTHESIS = 1000


class Tally:
    def __init__(self, players: tuple[str, str], sprt: tuple[float, float] | None) -> None:
        if sprt is not None and not -_WIDEST_HYPOTHESIS <= sprt[0] < sprt[1] <= _WIDEST_HYPOTHESIS:
            raise ValueError(
                f"the sequential test needs two Elo differences within {_WIDEST_HYPOTHESIS} of 0, "
                f"the smaller first, not {sprt[0]:g} and {sprt[1]:g}"
            )
        self._players, self._sprt = players, sprt
        self._games: dict[int, PlayedGame] = {}
        self._scores: Counter[float] = Counter()
        self._pairs = [0] * len(statistics.PAIR_SCORES)
        self._llr = None if sprt is None else 0.0
        self.accepted: str | None = None
        self._lock = threading.Lock()

    def add(self, game: PlayedGame) -> None:
        with self._lock:
            self._add(game)

    def standing(self, *, interrupted: bool = False) -> Standing:
        with self._lock:
            return self._standing(interrupted)

    def _add(self, game: PlayedGame) -> None:
        self._games[game.number] = game
        self._scores[game.score] += 1
        if twin := self._games.get(game.number + (1 if game.number % 2 else -1)):
            self._pairs[round(2 * (game.score + twin.score))] += 1
            self._test()

    def _test(self) -> None:
        """The test ends at the first crossing, whatever the games that were under way bring."""
        if self._sprt is not None and self.accepted is None:
            self._llr = statistics.log_likelihood_ratio(self._pairs, *self._sprt)
            if abs(self._llr) >= statistics.LLR_BOUND:
                self.accepted = "H1" if self._llr > 0 else "H0"

    def _standing(self, interrupted: bool) -> Standing:
        wins, draws, losses = self._scores[1], self._scores[0.5], self._scores[0]
        score = (wins + draws / 2) / len(self._games) if self._games else 0.5
        return Standing(
            players=self._players,
            games=tuple(map(self._games.__getitem__, sorted(self._games))),
            wins=wins,
            draws=draws,
            losses=losses,
            pairs=tuple(self._pairs),
            score=score,
            elo=statistics.elo_of(score),
            interval=statistics.interval(score, self._pairs),
            llr=self._llr,
            accepted=self.accepted,
            interrupted=interrupted,
        )
