"""Matches that say how good a learned player is."""

from __future__ import annotations

import itertools
import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prunus.games.core.contract import ends_at_repetition, payoff_of
from prunus.games.core.game import CHANCE, Game, Payoff, after, legal_moves
from prunus.games.core.options import Options
from prunus.games.core.position import identity
from prunus.games.evaluation.weights import Given, weights_of
from prunus.games.learning.deals import FIRST_DEALS, Deals
from prunus.games.learning.layout import LONGEST_GAME
from prunus.games.learning.self_play import ActorPool, Job
from prunus.games.match import statistics
from prunus.games.match.openings import roll
from prunus.games.search.runtime.loading import LoadedRules
from prunus.games.search.searcher import Searcher

_APART = 1 << 40
"""Keeps the numbers of a match's games from those of self-play."""
_MEMORY = 16
_SURE_FROM = 6
"""The rounds after which a clear lead may end a match that only has to pick a winner."""


class Score(NamedTuple):
    """A share of the points, and its 95% interval."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, rounds: Sequence[float]) -> Score:
        """A round is some games with one opening and the same luck, which are not independent."""
        share = float(np.mean(rounds))
        counts = np.bincount(np.rint(4 * np.array(rounds)).astype(int), minlength=5).tolist()
        low, high = statistics.interval(share, counts)
        return cls(share, statistics.score_of(low), statistics.score_of(high))


def seatings(players: int, is_duel: bool) -> list[int]:
    """For each game of a round, a bit for each player whose moves the first entrant makes.

    Between two sides it plays each. In any other game it takes one seat at a time, after a game
    without it to compare with.
    """
    return [1, ~1] if is_duel else [0, *(1 << player for player in range(players))]


def share_of(payoffs: Sequence[Sequence[float]], is_duel: bool) -> float:
    """The first entrant's in a round, from its games' payoffs in the order of `seatings`."""
    if is_duel:
        return float(0.5 + (np.sign(payoffs[0][0]) - np.sign(payoffs[1][0])) / 4)
    before, *later = payoffs
    return float(0.5 + np.mean([np.sign(own[p] - before[p]) for p, own in enumerate(later)]) / 2)


def at_equal_effort(actors: ActorPool, job: Job, rounds: int) -> Score | None:
    """The learner against its rival, by the searches of self-play. The clock plays no part."""
    opening, first = -(-job.opening[1] // 2), _APART + job.numbers.start
    job = replace(job, numbers=range(first, first + rounds), opening=(opening, opening))
    is_duel = job.learner.shape.outputs == 1 and job.game.players > 1
    batches = actors.each(replace(job, seats=own) for own in seatings(job.game.players, is_duel))
    games = zip(*(batch.payoffs for batch in batches), strict=False)
    shares = [share_of(payoffs, is_duel) for payoffs in games]
    return Score.of(shares) if shares else None


class Entrant(NamedTuple):
    weights: Given
    seconds: float
    """For each move."""


class _OutOfTimeError(Exception):
    pass


class TimedMatch:
    """Two players as `best_move` makes them, each with its time for a move.

    It plays one game at a time. A brief search comes back to Python after each depth, and on two
    threads it would spend much of its time waiting for the other's Python.
    """

    def __init__(
        self, game: Game, deals: Deals | None, *, is_duel: bool, opening: int, first_round: int = 0
    ) -> None:
        self._game, self._is_duel, self._opening = game, is_duel, opening
        self._numbers, self._deals = itertools.count(first_round), deals

    def _searcher(self, weights: Given) -> Searcher:
        """The run has warned already if the rules do not compile."""
        game = self._game.copy()
        loaded = LoadedRules(game, weights_of(game, weights), compile=True, quiet=True)
        return Searcher(
            weights=weights, memory=_MEMORY, options=Options(compile=loaded.rules.compiled)
        )

    def prepare(self, players: Sequence[Given]) -> None:
        """Compile what they need, which is no part of the time."""
        searchers, dice = list(map(self._searcher, players)), random.Random(0)
        for game in map(self._deals, range(FIRST_DEALS)) if self._deals else [self._game]:
            while game.player == CHANCE and legal_moves(game.copy()):
                game = after(game, roll(game, dice))
            for searcher in searchers:
                searcher.prepare(game)

    def play(
        self,
        first: Entrant,
        second: Entrant,
        seconds: float,
        *,
        at_most: float = math.inf,
        picks: bool = False,
    ) -> list[float]:
        """Play for `seconds` or, until a round has ended, `at_most`. Return the rounds' shares."""
        searchers = [(self._searcher(each.weights), each.seconds) for each in (second, first)]
        seats, shares = seatings(self._game.players, self._is_duel), list[float]()
        start = time.perf_counter()

        def is_over() -> bool:
            return time.perf_counter() - start > (seconds if shares else at_most)

        with suppress(_OutOfTimeError):
            while not (picks and _is_clear(shares)):
                number = next(self._numbers)
                payoffs = [self._one(number, own, searchers, is_over) for own in seats]
                shares.append(share_of(payoffs, self._is_duel))
        return shares

    def _one(
        self,
        number: int,
        seats: int,
        searchers: Sequence[tuple[Searcher, float]],
        is_over: Callable[[], bool],
    ) -> Sequence[float]:
        game, seen, opening = self._game, dict[str, Game](), self._opening
        dice, chooser = random.Random(f"{number} dice"), random.Random(number)
        if self._deals:
            game = self._deals(f"match {number}")
        for searcher, _ in searchers:
            searcher.clear()
        for _ in range(LONGEST_GAME):
            if is_over():
                raise _OutOfTimeError
            if (outcome := game.copy().outcome()) is not None:
                return _listed(game, outcome)
            if ends_at_repetition(game) and (key := identity(game)) in seen:
                return _listed(game, game.repetition or 0)
            if game.player == CHANCE:
                move = roll(game, dice)
            elif (opening := opening - 1) >= 0:
                move = chooser.choice(legal_moves(game.copy()))
            else:
                searcher, seconds = searchers[seats >> game.player & 1]
                seed = chooser.getrandbits(32)
                result = searcher.best_move(game, seconds=seconds, history=seen.values(), seed=seed)
                if result.interrupted:
                    raise KeyboardInterrupt
                move = result.move
            if ends_at_repetition(game):
                seen[key] = game
            game = after(game, move)
        return _listed(game, 0)


def _listed(game: Game, payoff: Payoff) -> Sequence[float]:
    found = payoff_of(game, payoff, "outcome()")
    return found if isinstance(found, tuple) else [found] * game.players


def _is_clear(shares: Sequence[float]) -> bool:
    if len(shares) < _SURE_FROM:
        return False
    score = Score.of(shares)
    return not score.low < 0.5 < score.high
