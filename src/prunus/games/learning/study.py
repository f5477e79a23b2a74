"""Fitting to the results of recorded games."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from prunus.files.saving import PathLike
from prunus.games.evaluation.weights import Weights
from prunus.games.learning.batch import Batch
from prunus.games.learning.course import Course
from prunus.games.learning.scripts import scripted
from prunus.games.records import Record

_PASSES, _HELD_OUT = 30, 10


class Study(Course):
    def run(
        self, records: PathLike | Iterable[Record], threads: int | None, executor: Any
    ) -> Weights:
        """A tenth of the games are held out, and the weights that suit those best are kept."""
        if self._start.learner.shape.outputs > 1:
            raise ValueError("records give one result, but this game's payoffs are tuples")
        jobs = list(scripted(self._job, records, self._request.games))
        if len(jobs) < _HELD_OUT:
            raise ValueError(f"fitting needs {_HELD_OUT} games with results, and has {len(jobs)}")
        with self._working(threads, executor) as crew:
            games = crew.each(jobs)
            held_out = Batch.joined(games[::_HELD_OUT])
            batch = Batch.joined([each for at, each in enumerate(games) if at % _HELD_OUT])
            trainer, stage = self._calibrated(batch), self._stage
            stage.games, stage.error = len(games), trainer.error(held_out)
            best = trainer.network.numbers.copy()
            try:
                for turn in range(_PASSES):
                    self._train(batch, 1, max(turn / _PASSES, self._share_done(games=0)), turn)
                    if (error := trainer.error(held_out)) < stage.error:
                        best, stage.error = trainer.network.numbers.copy(), error
                    if self._share_done(games=0) >= 1:
                        break
            finally:
                trainer.network.numbers[:] = best
            self._check_up(crew)
        return self._weights("records")
