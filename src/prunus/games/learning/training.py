"""Learning by self-play, a round at a time, or by fitting to recorded games."""

from __future__ import annotations

import hashlib
import math
import os
import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from prunus.files.saving import PathLike, require_writable
from prunus.games.core.contract import number_of
from prunus.games.core.digest import RulesDigest
from prunus.games.core.errors import AlgorithmError
from prunus.games.core.game import after, legal_moves
from prunus.games.core.hidden import everything, is_hidden
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.patterns import boards_of
from prunus.games.evaluation.weights import Weights, network_of
from prunus.games.learning import checkpoints
from prunus.games.learning.checkpoints import Progress
from prunus.games.learning.judging import at_equal_effort
from prunus.games.learning.nnue_trainer import NnueTrainer
from prunus.games.learning.run import CHECKUPS, INTERPRETED_NODES_A_MOVE, NODES_A_MOVE, TrainingRun
from prunus.games.learning.self_play import ActorPool, Batch, Job
from prunus.games.learning.shaping import with_patterns
from prunus.games.learning.symmetries import symmetries_of
from prunus.games.records import BadRecord, Record, read_records
from prunus.games.search.runtime.networks import has_policy

FEWEST_GAMES = 16

_SAMPLES, _INTERPRETED_SAMPLES = 8192, 1024
_FEWEST_ROUNDS = 100
_GROWTH, _MOST_GROWTH = 1 / 64, 16
"""Later rounds are longer: the weights change less by then, and distant workers wait less."""

_RESULTS = {"1-0": 1, "2-0": 1, "0-1": -1, "0-2": -1, "1/2-1/2": 0, "½-½": 0, "1-1": 0}

_DECAY, _HIDDEN_DECAY, _LONGEST_DECAY, _HORIZONS = 0.85, 0.7, 0.96, 5
_DECAY_WITH_BASE = 0.6
"""Its searches know enough already, and what happens later is mostly noise to learn by heart."""
_DISCOUNT, _MANY_DRAWS = 0.995, 0.25
"""For each ply, where play can go in circles. Without, the leader learns to wait and draws. But it
makes every lead look smaller, so it applies only while this share of the games is drawn."""
_BRISK_SAMPLES = 30_000_000
"""Later steps shrink with the root of the samples, so that they average over more of them."""
_FIRST_ROUND_SHARE = 0.2
LEAST_RATE = 0.02
_FEWEST_NODES, _NODES_GROWTH, _MOST_NODES, _DEEPEST = 15, 0.2, 2000, 60
_SHAPING_SHARE, _SHAPING_SAMPLES = 0.1, 400_000
_GAMES_A_CHALLENGE, _SHORTEST, _LONGEST = 100, 40, 300
"""A challenge has a round for so many games played, within these limits."""
_CHECKPOINT_SECONDS = 1.0
_PASSES, _HELD_OUT = 30, 10


def next_round(last: Batch, played: int, limit: int | None) -> int:
    """How many games to play next. Clock and workers play no part, so a seed repeats a run."""
    samples = _SAMPLES if last.compiled else _INTERPRETED_SAMPLES
    least = samples * last.games // max(len(last.samples), last.games, 1)
    games = min(max(least, int(played * _GROWTH)), _MOST_GROWTH * least)
    return max(games if limit is None else min(games, limit // _FEWEST_ROUNDS), FEWEST_GAMES)


def scripted(job: Job, records: PathLike | Iterable[Record], most: int | None) -> Iterator[Job]:
    """A game needs an ending on the board or, if it is simply won or lost, a `Result` tag."""
    source = str(records) if isinstance(records, str | os.PathLike) else "the records"
    read = (
        read_records(records, job.game.copy) if isinstance(records, str | os.PathLike) else records
    )
    left_out = []
    for record in islice(read, most):
        if isinstance(record, BadRecord):
            left_out.append(f"line {record.line}: {record.message}")
            continue
        game, script = record.start, []
        for move in record.moves:
            if not (moves := legal_moves(game)):
                break  # People play on where the rules here draw at once.
            script.append(moves.index(move))
            game = after(game, move)
        tagged = None if game.margin else _RESULTS.get(record.tags.get("Result", "").strip())
        result = game.outcome() if tagged is None else tagged
        if result is None or not script:
            left_out.append(f"line {record.line}: the game has no moves or no result")
            continue
        result = number_of(result, "outcome()")
        yield replace(
            job,
            game=record.start,
            deals=None,
            script=tuple(script),
            result=result,
            numbers=range(1),
        )
    if left_out:
        warnings.warn(
            f"{len(left_out):,} left out of {source}, first at {left_out[0]}", stacklevel=4
        )


class SelfPlayRun(TrainingRun):
    """Rounds of games. While one is played, the network is trained on those before."""

    _player: Network | Nnue

    def run(self, threads: int | None, executor: Any, checkpoint: PathLike | None) -> Weights:
        if checkpoint is not None:
            require_writable(checkpoint)
            rules = RulesDigest.of(self._game)
            run = self._identity(), rules.without_start() if self._deals else rules
            if saved := checkpoints.load(checkpoint, *run, from_default=self._given is None):
                self._resume(saved)
        self._job = replace(self._job, symmetries=self._symmetries())
        with self._working(threads, executor) as actors:
            progress, due = self._progress or self._first_round(actors), 0.0
            while self._share_done() < 1:
                self._play_round(actors, progress)
                if not self._standing.is_shaped and self._is_time_to_shape(progress):
                    self._shape(actors, progress)
                if self._standing.checkups < int(self._share_done() * CHECKUPS) < CHECKUPS:
                    self._standing.checkups = int(self._share_done() * CHECKUPS)
                    self._challenge(actors, progress)
                    self._glance(self._player)
                if checkpoint is not None and time.perf_counter() >= due:
                    began = time.perf_counter()
                    checkpoints.save(checkpoint, *run, progress)
                    due = began + max(_CHECKPOINT_SECONDS, 30 * (time.perf_counter() - began))
            self._player = self._train(progress, 1.0)
            self._challenge(actors, progress)
            self._judge()
        assert self._progress is not None
        if self._interrupted:
            return self._weights(
                self._request.method, self._players(self._player.stored())[0]._network
            )
        if checkpoint is not None:
            Path(checkpoint).unlink(missing_ok=True)
        return self._weights(self._request.method, self._progress.champion or self._player)

    def _resume(self, saved: Progress) -> None:
        self._progress, self._standing = saved, saved.standing
        self._player = saved.trainer.snapshot()
        network_of(self._as_weights(self._player, {}), self._game)
        self._job = replace(self._job, learner=self._player)
        for checkup in self._standing.history:
            self._report(checkup)

    def _symmetries(self) -> tuple[tuple[int, ...], ...]:
        game, learner = self._game, self._job.learner
        if isinstance(learner, Nnue) and has_policy(game, learner) and not self._deals:
            return symmetries_of(game, learner.shape.inputs)
        return ()

    def _next_job(self, learner: Network | Nnue, games: float, **changes: Any) -> Job:
        standing = self._standing
        last = min(standing.games + games, self._request.games or math.inf)
        if self._deepens:
            changes |= {"depth": _DEEPEST, "nodes": self._nodes(learner)}
        return replace(
            self._job,
            learner=learner,
            numbers=range(standing.games, int(last)),
            opening=(0, standing.opening),
            temperature=self._progress.trainer.temperature if self._progress else 0.0,
            **{"depth": standing.depth, "seconds": self._left(), **changes},
        )

    def _nodes(self, learner: Network | Nnue) -> int:
        """The better the player, the more search it takes to teach it something."""
        fewest = NODES_A_MOVE if self._compiled else INTERPRETED_NODES_A_MOVE
        if isinstance(learner, Nnue) and not learner.shape.base:
            fewest = _FEWEST_NODES
        return min(max(int(_NODES_GROWTH * math.sqrt(self._standing.games)), fewest), _MOST_NODES)

    def _first_round(self, actors: ActorPool) -> Progress:
        """Its targets are the results, since estimates have no scale yet."""
        share = (self._request.games or math.inf) * _FIRST_ROUND_SHARE
        games, seconds = min(self._standing.round_games, max(share, FEWEST_GAMES)), self._left()
        seconds = seconds and seconds * _FIRST_ROUND_SHARE
        batch = actors.share(self._next_job(self._job.learner, games, seconds=seconds))
        if not batch.games:
            raise TimeoutError(f"no game ended within {seconds:.2g} s; allow more time")
        learner = self._player = self._job.learner
        progress = self._calibrated(batch)
        if isinstance(learner, Nnue) and not (progress.trainer.refining or is_hidden(self._game)):
            self._standing.is_shaped = not boards_of(learner.shape.inputs.position)
        self._count(progress, batch)
        self._player = progress.trainer.snapshot()
        return progress

    def _play_round(self, actors: ActorPool, progress: Progress) -> None:
        training = actors.own.submit(self._train, progress, self._share_done())
        job = self._next_job(
            self._player,
            self._standing.round_games,
            decay=self._decay() if self._request.method == "td" else 1.0,
            discount=_DISCOUNT if self._dithers() else 1.0,
            exploration=self._standing.exploration,
        )
        batch = actors.share(job)
        self._player = training.result()
        self._count(progress, batch)

    def _count(self, progress: Progress, batch: Batch) -> None:
        standing, replay = self._standing, progress.replay
        standing.round_games = next_round(batch, standing.games, self._request.games)
        standing.games += batch.games
        standing.samples += len(batch.samples)
        if batch.games:
            standing.length = batch.moves / batch.games
            standing.draws = float(np.mean(~batch.payoffs.any(1)))
        replay.append(batch)
        while (
            standing.is_shaped
            and len(replay) > 1
            and not progress.trainer.has_use_for(replay, standing.samples)
        ):
            del replay[0]

    def _is_time_to_shape(self, progress: Progress) -> bool:
        is_due = self._share_done() > _SHAPING_SHARE or self._standing.samples > _SHAPING_SAMPLES
        return is_due and len(progress.replay) > 1

    def _shape(self, actors: ActorPool, progress: Progress) -> None:
        assert isinstance(progress.trainer, NnueTrainer)
        hidden, seed = self._request.hidden, self._request.seed
        progress.trainer = with_patterns(
            progress.trainer, progress.replay, hidden, seed, actors.own
        )
        self._standing.is_shaped, self._player = True, progress.trainer.snapshot()

    def _train(self, progress: Progress, done: float) -> Network | Nnue:
        """The learning rate decays as the run goes on."""
        if progress.replay and len(progress.replay[-1].samples):
            chance = np.random.default_rng([self._request.seed, self._standing.games])
            rate = self._request.rate * max(1 - done, LEAST_RATE)
            rate /= math.sqrt(max(self._standing.samples / _BRISK_SAMPLES, 1))
            self._standing.error = progress.trainer.rehearse(progress.replay, chance, rate)
        return progress.trainer.snapshot()

    def _challenge(self, actors: ActorPool, progress: Progress) -> None:
        """A later player is likely to be better, so it may lose by up to one standard error."""
        found, seconds = None, self._request.seconds
        if progress.champion is not None:
            rounds = min(self._standing.games // _GAMES_A_CHALLENGE + _SHORTEST, _LONGEST)
            job = self._next_job(self._player, 0, rival=progress.champion)
            found = at_equal_effort(actors, replace(job, seconds=seconds and seconds / 100), rounds)
        if not (found and found.share + found.high < 1):
            progress.champion = self._player.stored()

    def _decay(self) -> float:
        """The lambda of TD(lambda). With no search to look ahead, a long game needs a long one."""
        if is_hidden(self._game):
            return _HIDDEN_DECAY
        if isinstance(self._player, Nnue) and self._player.shape.base:
            return _DECAY_WITH_BASE
        if self._deepens or not isinstance(self._player, Nnue):
            return _DECAY
        return min(max(1 - _HORIZONS / max(self._standing.length, 1), _DECAY), _LONGEST_DECAY)

    def _dithers(self) -> bool:
        can_circle = self._game.repetition is not None and not self._game.margin
        return can_circle and self._standing.draws > _MANY_DRAWS

    def _identity(self) -> dict[str, Any]:
        rival = self._start.rival
        assert not isinstance(rival, tuple)
        numbers = b"" if rival is None else rival.numbers.tobytes()
        return {
            "game": type(self._game).__name__,
            **asdict(self._request),
            "position": ""
            if self._deals
            else _digest(everything(self._game).encode(errors="replace")),
            "start": _digest(numbers + b"[]"),  # As version 1 wrote it.
        }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class SupervisedRun(TrainingRun):
    """Fits the weights to the results of recorded games."""

    def run(
        self, records: PathLike | Iterable[Record], threads: int | None, executor: Any
    ) -> Weights:
        """A tenth of the games are held out, and the weights that suit those best are kept."""
        if self._start.learner.shape.outputs > 1:
            raise ValueError("records give one result, but this game's payoffs are tuples")
        if is_hidden(self._game):
            raise AlgorithmError("a game with hidden information is learned by self-play only")
        jobs = list(scripted(self._job, records, self._request.games))
        if len(jobs) < _HELD_OUT:
            raise ValueError(f"fitting needs {_HELD_OUT} games with results, and has {len(jobs)}")
        with self._working(threads, executor) as actors:
            games = actors.each(jobs)
            held_out = Batch.joined(games[::_HELD_OUT])
            batch = Batch.joined([each for at, each in enumerate(games) if at % _HELD_OUT])
            progress, standing = self._calibrated(batch), self._standing
            trainer, progress.champion = progress.trainer, progress.trainer.snapshot().stored()
            standing.games, standing.error = len(games), trainer.error(held_out)
            for turn in range(_PASSES):
                done = max(turn / _PASSES, self._share_done(games=0))
                order = np.random.default_rng([self._request.seed, turn]).permutation(
                    len(batch.samples)
                )
                trainer.train([batch], order, self._request.rate * max(1 - done, LEAST_RATE))
                if (error := trainer.error(held_out)) < standing.error:
                    progress.champion, standing.error = trainer.snapshot().stored(), error
                if self._share_done(games=0) >= 1:
                    break
            self._judge()
        assert self._progress is not None
        return self._weights("records", self._progress.champion or self._job.learner)
