"""A run of learning: its settings, its checkups, and the verdict on it."""

from __future__ import annotations

import math
import operator
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prunus.games.core.errors import AlgorithmError, positive, whole_number
from prunus.games.core.game import Game, defines
from prunus.games.core.hidden import is_hidden
from prunus.games.core.limits import MAX_DEPTH, MAX_HIDDEN
from prunus.games.core.options import ALPHA_BETA, MONTE_CARLO
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.nnue import PLAYOUTS, UNAIDED, Nnue
from prunus.games.evaluation.weights import Checkup, Given, Weights, resolved
from prunus.games.learning.checkpoints import Progress, Standing
from prunus.games.learning.deals import start_of
from prunus.games.learning.judging import Entrant, Score, TimedMatch
from prunus.games.learning.kernels.backpropagation import train
from prunus.games.learning.kernels.fitting import fit
from prunus.games.learning.nnue_trainer import NnueTrainer
from prunus.games.learning.self_play import ActorPool, Batch, Job, actor_pool, play, prepare
from prunus.games.learning.start import InitialWeights
from prunus.games.learning.trainer import Trainer
from prunus.games.search.runtime.networks import has_policy
from prunus.native.kernel import native
from prunus.native.lanes import LANES

METHODS = ("td", "fit")
CHECKUPS = 10

_DEFAULT_SECONDS = 60.0

NODES_A_MOVE, INTERPRETED_NODES_A_MOVE = 150, 30
_DEEPEST, _TRIAL_GAMES = 8, 4
_WITHOUT_DICE, _WITH_DICE = (8, 2.0), (2, 1.0)
"""Random moves: at most so many to begin with, and about so many later."""
_MOST_EXPLORATION = 0.3

_CHECKUP, _CHOICE, _VERDICT = (0.004, 3.0), (0.03, 20.0), (0.06, 30.0)
"""The share of a run's time that such matches get, and their most seconds."""
_LEAST_VERDICT_SECONDS, _VERDICT_GAMES = 0.2, 50
_A_MOVE, _INTERPRETED_A_MOVE = (0.003, 0.01), (0.005, 0.1)
"""The least and the most seconds. Any less, and a match would measure the cost of a call."""


@dataclass(frozen=True)
class Request:
    """The arguments that decide what a run learns."""

    seconds: float | None
    games: int | None
    seed: int
    hidden: int | None
    method: str
    depth: int | None
    rate: float

    @classmethod
    def checked(
        cls,
        seconds: float | None,
        games: int | None,
        seed: int | None,
        hidden: int | None,
        method: str,
        depth: int | None,
        rate: float,
    ) -> Request:
        if method not in METHODS:
            raise ValueError(f"method must be {' or '.join(METHODS)}, not {method!r}")
        if hidden is not None and whole_number("hidden", hidden, 0, MAX_HIDDEN) % LANES:
            raise ValueError(f"hidden must be 0 or a multiple of {LANES}, not {hidden}")
        if seconds is None and games is None:
            seconds = _DEFAULT_SECONDS
        if math.inf in (seconds, rate):
            raise ValueError("seconds and rate must be finite")
        return cls(
            None if seconds is None else positive("seconds", seconds),
            None if games is None else whole_number("games", games, 1, math.inf),
            operator.index(seed or 0) % 2**63,
            None if hidden is None else int(hidden),
            method,
            None if depth is None else whole_number("depth", depth, 1, MAX_DEPTH),
            positive("rate", rate),
        )

    @property
    def training_seconds(self) -> float:
        """What the final matches leave."""
        seconds = self.seconds or math.inf
        return seconds - sum(min(share * seconds, most) for share, most in (_CHOICE, _VERDICT))

    def share_done(self, seconds: float, games: int) -> float:
        return max(seconds / self.training_seconds, games / (self.games or math.inf))


def affordable_depth(job: Job) -> int:
    """Many quick games teach more than a few deep ones. Dice make any look ahead dear."""
    depth, learner = 1, job.learner
    if not learner.numbers.any():  # Equal estimates would cut off far more than real ones.
        noise = np.random.default_rng(0).normal(size=learner.shape.size)
        job = replace(job, learner=learner.holding(noise))
    while depth < _DEEPEST and not (defines(job.game, "chances") or is_hidden(job.game)):
        trial = play(replace(job, depth=depth + 1, numbers=range(_TRIAL_GAMES)))
        allowed = NODES_A_MOVE if trial.compiled else INTERPRETED_NODES_A_MOVE
        if trial.nodes > allowed * trial.moves or trial.games < _TRIAL_GAMES:
            break
        depth += 1
    return depth


class TrainingRun:
    """What learning by self-play and learning from records share."""

    def __init__(
        self,
        given: Game | Callable[[], Game],
        request: Request,
        weights: Given,
        report: Callable[[Checkup], object] | None,
    ) -> None:
        game, self._deals = start_of(given)
        if game.copy().outcome() is not None:
            raise ValueError("the game is over, so there is nothing to learn from this position")
        if is_hidden(game) and not defines(game, "resample"):
            raise AlgorithmError(
                f"a player must imagine what it cannot see, so {type(game).__name__} needs "
                "resample(player, random)"
            )
        self._game, self._request, self._report = game, request, report or (lambda _: None)
        self._given = resolved(weights, game)
        self._start = InitialWeights(self._game, self._given, request.hidden, self._deals)
        self._job = Job(
            game=self._game, learner=self._start.learner, seed=request.seed, deals=self._deals
        )
        self._standing = Standing(request.depth or 1)
        self._progress: Progress | None = None
        self._origin, self._interrupted = 0.0, False
        self._a_move = 0.0

    @cached_property
    def _deepens(self) -> bool:
        """Whether self-play searches to a number of nodes, and not to a depth."""
        game, learner = self._game, self._job.learner
        is_plain = not (defines(game, "chances") or is_hidden(game) or learner.shape.outputs > 1)
        is_selective = isinstance(learner, Nnue) or bool(game.swing)
        return is_selective and is_plain and self._request.depth is None

    @contextmanager
    def _working(self, threads: int | None, executor: Any) -> Iterator[ActorPool]:
        job = self._job = replace(self._job, nodes=int(self._deepens))
        self._compiled = prepare(job, quiet=False)[0].rules.compiled
        native(fit if isinstance(job.learner, Nnue) else train)
        with actor_pool(threads, executor, self._compiled) as actors:
            actors.warm_up(job)
            self._match().prepare([self._given, *self._players(job.learner)])
            self._origin = time.perf_counter() - self._standing.seconds
            try:
                if self._progress is None:
                    self._try_out()
                yield actors
            except KeyboardInterrupt:
                if self._progress is None:
                    raise
                self._interrupted = True

    def _try_out(self) -> None:
        """A short game needs more random moves, or self-play would settle into a few lines."""
        job, standing = replace(self._job, seconds=self._left()), self._standing
        trial = play(replace(job, numbers=range(_TRIAL_GAMES)))
        length = standing.length = max(trial.moves // max(trial.games, 1), 1)
        opening, surprises = _WITH_DICE if defines(job.game, "chances") else _WITHOUT_DICE
        standing.opening = min(max(length // 3, 1), opening)
        standing.exploration = min(surprises / length, _MOST_EXPLORATION)
        if not (self._request.depth or self._deepens or isinstance(job.learner, Nnue)):
            standing.depth = affordable_depth(replace(job, opening=(0, standing.opening)))

    def _share_done(self, games: int | None = None) -> float:
        standing = self._standing
        standing.seconds = time.perf_counter() - self._origin
        return self._request.share_done(
            standing.seconds, standing.games if games is None else games
        )

    def _left(self) -> float | None:
        """For training."""
        left = self._request.training_seconds - (time.perf_counter() - self._origin)
        return None if left == math.inf else max(left, 0)

    def _calibrated(self, batch: Batch) -> Progress:
        earlier, learner, seed = self._start.earlier, self._start.learner, self._job.seed
        temperature = None if earlier is None else earlier.training.get("temperature")
        trainer: Trainer | NnueTrainer
        if isinstance(learner, Nnue):
            trainer = NnueTrainer.calibrated(self._game, learner, batch, temperature, seed)
        else:
            trainer = Trainer.calibrated(self._game, learner, batch, temperature, seed)
        self._progress = Progress(self._standing, trainer, learner if trainer.refining else None)
        return self._progress

    def _as_weights(self, network: Network | Nnue, training: dict[str, Any]) -> Weights:
        return Weights(network, type(self._game).__name__, self._start.settings, training)

    def _players(self, network: Network | Nnue) -> list[Weights]:
        """A network with each of the searches that can use it, the likeliest first."""
        if isinstance(network, Network):
            return [self._as_weights(network, {})]
        searches = [ALPHA_BETA, MONTE_CARLO, PLAYOUTS]
        if is_hidden(self._game):
            searches = [MONTE_CARLO, PLAYOUTS]
        elif not has_policy(self._game, network):
            searches = [ALPHA_BETA]
        elif defines(self._game, "chances") or network.shape.outputs > 1:
            searches = [MONTE_CARLO, ALPHA_BETA, PLAYOUTS]
        return [self._as_weights(Nnue(network.shape, network.numbers, x), {}) for x in searches]

    def _match(self) -> TimedMatch:
        is_duel = self._job.learner.shape.outputs == 1 and self._game.players > 1
        is_varied = is_hidden(self._game) and (self._deals or defines(self._game, "chances"))
        opening = 0 if is_varied else -(-self._standing.opening // 2)
        return TimedMatch(
            self._game,
            self._deals,
            is_duel=is_duel,
            opening=opening,
            first_round=self._standing.games,
        )

    def _allowance(self, kind: tuple[float, float]) -> float:
        share, most = kind
        return min(share * (self._request.seconds or self._standing.seconds), most)

    def _check_up(self, player: Weights, a_move: float, seconds: float) -> None:
        """Play the starting player at equal time. With a time limit, that may bring no result."""
        limit = math.inf if self._request.seconds is None else 2 * seconds
        entrants = Entrant(player, a_move), Entrant(self._given, a_move)
        found = self._match().play(*entrants, seconds, at_most=limit)
        if found:
            standing, self._a_move = self._standing, a_move
            self._share_done()
            standing.history.append(
                Checkup(standing.seconds, standing.games, standing.error, *Score.of(found))
            )
            self._report(standing.history[-1])

    @property
    def _move_seconds(self) -> tuple[float, float]:
        return _A_MOVE if self._compiled else _INTERPRETED_A_MOVE

    def _glance(self, network: Network | Nnue) -> None:
        a_move = self._move_seconds[0]
        self._check_up(self._players(network)[0], a_move, self._allowance(_CHECKUP))

    def _judge(self) -> None:
        """Find the search that suits the champion, and give the verdict on the two."""
        assert self._progress is not None and self._progress.champion is not None
        best, *others = self._players(self._progress.champion)
        seconds = max(self._allowance(_VERDICT), _LEAST_VERDICT_SECONDS)
        least, most = self._move_seconds
        affordable = seconds / (_VERDICT_GAMES * max(self._standing.length, 1))
        a_move = min(max(round(affordable, 3), least), most)
        for other in others:
            each = self._allowance(_CHOICE) / len(others)
            entrants = Entrant(other, a_move), Entrant(best, a_move)
            found = self._match().play(*entrants, each, at_most=each, picks=True)
            # A handful of games should not overturn what is likelier.
            score = Score.of(found or [0.0])
            best = other if score.share + score.low > 1 else best
        self._progress.champion, rows = best._network, len(self._standing.history)
        self._share_done()
        left = (self._request.seconds or math.inf) - self._standing.seconds
        self._check_up(best, a_move, max(min(seconds, left), seconds / 2))
        is_weaker = any(row.high < 0.5 for row in self._standing.history[rows:])
        if is_weaker and self._given is None and isinstance(network := best._network, Nnue):
            self._progress.champion = Nnue(network.shape, network.numbers, UNAIDED)

    def _weights(self, method: str, network: Network | Nnue) -> Weights:
        assert self._progress is not None
        standing = self._standing
        training = {
            "method": method,
            "seed": self._request.seed,
            "depth": standing.depth,
            "games": standing.games,
            "seconds": round(standing.seconds, 2),
            "interrupted": self._interrupted,
            "temperature": self._progress.trainer.temperature,
            "move_seconds": self._a_move,
            "history": [[round(figure, 4) for figure in row] for row in standing.history],
        }
        return self._as_weights(network, training)
