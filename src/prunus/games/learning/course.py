"""What learning by self-play and learning from records share."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from prunus.games.contract import require_game
from prunus.games.evaluation.naming import resolved
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.weights import Checkup, Given, Weights
from prunus.games.game import Game
from prunus.games.hidden import refuse_hidden
from prunus.games.kernels import KERNELS
from prunus.games.learning.batch import Batch
from prunus.games.learning.checkpoints import Stage
from prunus.games.learning.checkups import strength
from prunus.games.learning.crew import Crew, hired
from prunus.games.learning.playing import Job, prepare
from prunus.games.learning.request import Request
from prunus.games.learning.start import Start, affordable_depth, variety
from prunus.games.learning.trainer import Trainer

_LAST_PACE = 0.02
CHECKUPS, _LEAST_CHECKUP_SECONDS = 10, 0.05
_CHECKUP_SHARE, _INTERPRETED_CHECKUP_SHARE = 0.005, 0.01
"""Of the time limit, for each side of a checkup's match."""


class Course:
    def __init__(
        self,
        game: Game,
        request: Request,
        weights: Given,
        progress: Callable[[Checkup], object] | None,
    ) -> None:
        require_game(game)
        refuse_hidden(game, "self-play")
        if game.copy().outcome() is not None:
            raise ValueError("the game is over, so there is nothing to learn from this position")
        given = resolved(weights, game)
        self._game, self._request, self._progress = game.copy(), request, progress
        self._start = Start(self._game, given, request.hidden)
        self._job = Job(
            game=self._game,
            learner=self._start.learner,
            rival=self._start.rival,
            seed=request.seed,
        )
        self._compiled = prepare(self._job, quiet=False)[0].rules.compiled
        KERNELS.load(["train"])
        self._stage = Stage(request.depth or 1)
        self._trainer: Trainer | None = None
        self._origin, self._interrupted = 0.0, False

    @contextmanager
    def _working(self, threads: int | None, executor: Any) -> Iterator[Crew]:
        with hired(threads, executor, self._compiled) as crew:
            crew.warm_up(self._job)
            self._origin = time.perf_counter() - self._stage.seconds
            try:
                if self._trainer is None:
                    self._try_out()
                yield crew
            except KeyboardInterrupt:
                if self._trainer is None:
                    raise
                self._interrupted = True

    def _try_out(self) -> None:
        job = replace(self._job, seconds=self._left())
        self._stage.opening, self._stage.exploration = variety(job)
        job = replace(job, opening=(0, self._stage.opening))
        self._stage.depth = self._request.depth or affordable_depth(job)

    def _share_done(self, games: int | None = None) -> float:
        stage = self._stage
        stage.seconds = time.perf_counter() - self._origin
        return self._request.share_done(stage.seconds, stage.games if games is None else games)

    def _left(self) -> float | None:
        seconds = self._request.seconds
        return None if seconds is None else max(seconds - (time.perf_counter() - self._origin), 0)

    def _current_job(self, **changes: Any) -> Job:
        learner = self._trainer.network if self._trainer else self._job.learner
        temperature = self._trainer.temperature if self._trainer else 0.0
        changes |= {"depth": self._stage.depth, "opening": (0, self._stage.opening)}
        return replace(self._job, learner=learner, temperature=temperature, **changes)

    def _calibrated(self, batch: Batch) -> Trainer:
        earlier, learner = self._start.earlier, self._start.learner
        temperature = None if earlier is None else earlier.training.get("temperature")
        self._trainer = Trainer.calibrated(self._game, learner, batch, temperature, self._job.seed)
        return self._trainer

    def _train(self, batch: Batch, passes: int, done: float, turn: int) -> float:
        """The pace falls as the run goes on. Return the error of the first pass."""
        assert self._trainer is not None
        pace = self._request.rate * max(1 - done, _LAST_PACE)
        chance = np.random.default_rng([self._request.seed, turn])
        orders = [chance.permutation(len(batch.samples)) for _ in range(passes)]
        errors = [self._trainer.train(batch, order, pace) for order in orders]
        return errors[0]

    def _check_up(self, crew: Crew) -> None:
        stage, seconds = self._stage, self._request.seconds
        stage.checkups = int(min(self._share_done(), 1) * CHECKUPS)
        share = _CHECKUP_SHARE if self._compiled else _INTERPRETED_CHECKUP_SHARE
        allowed = None if seconds is None else max(share * seconds, _LEAST_CHECKUP_SECONDS)
        if found := strength(crew, self._current_job(seconds=allowed)):
            stage.history.append(Checkup(stage.seconds, stage.games, stage.error, *found))
            self._report(stage.history[-1])

    def _report(self, checkup: Checkup) -> None:
        if self._progress is not None:
            self._progress(checkup)

    def _weights(self, method: str) -> Weights:
        assert self._trainer is not None
        stage, network = self._stage, self._trainer.network
        training = {
            "method": method,
            "seed": self._request.seed,
            "depth": stage.depth,
            "games": stage.games,
            "seconds": round(stage.seconds, 2),
            "interrupted": self._interrupted,
            "temperature": self._trainer.temperature,
            "history": [[round(figure, 4) for figure in row] for row in stage.history],
        }
        final = Network(network.shape, network.numbers)
        return Weights(final, type(self._game).__name__, self._start.settings, training)
