"""Choosing a network's patterns, by how well each family predicts games that it has not seen.

A list of lists need not be a board, and a board's lines need not matter. Patterns make a network
several times dearer to train, so they must show a gain.
"""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain

import numpy as np

from prunus.games.core.limits import MAX_WEIGHTS
from prunus.games.evaluation.nnue import NnueShape
from prunus.games.evaluation.patterns import Family, boards_of
from prunus.games.learning.nnue_trainer import NnueTrainer
from prunus.games.learning.self_play import Batch

_HIDDEN = 64
"""With patterns, each unit costs more and fewer are needed."""
_GAIN = 0.005
"""Of the error, most of which is the luck of the games. The gain grows as the run goes on."""
_STAGES, _HELD_OUT = 4, 6


def with_patterns(
    plain: NnueTrainer, replay: Sequence[Batch], hidden: int | None, seed: int, threads: Executor
) -> NnueTrainer:
    """A trainer whose network has the patterns that help, and has seen the samples; or `plain`."""
    held_out, batches = (
        replay[::-_HELD_OUT],
        [b for at, b in enumerate(replay[::-1]) if at % _HELD_OUT],
    )
    count = sum(len(batch.samples) for batch in batches)

    def shaped(patterns: Family) -> NnueShape:
        return (
            replace(plain.shape, hidden=hidden or _HIDDEN, patterns=patterns)
            if patterns
            else plain.shape
        )

    def trial(patterns: Family) -> tuple[NnueTrainer, float]:
        trainer = NnueTrainer(shaped(patterns), plain.usual, plain.temperature, False)
        trainer.initialise(batches[0], seed)
        orders = np.array_split(np.random.default_rng(seed).permutation(count), _STAGES)
        for stage, order in enumerate(orders):
            trainer.train(batches, order, 1 - stage / _STAGES)
        return trainer, trainer.error(Batch.joined(held_out))

    boards = boards_of(plain.shape.inputs.position)
    boards = [own for own in boards if shaped(sum(own, ())).size <= MAX_WEIGHTS]
    if not (count and boards):
        return plain
    families = [*chain(*boards), ()]
    trials = dict(zip(families, threads.map(trial, families), strict=True))
    gains = {own: 1 - error / (trials[()][1] or 1) for own, (_, error) in trials.items()}
    board = max(boards, key=lambda own: max(gains[family] for family in own))
    # A family that gains far less than another has little to add to it.
    helpful = [family for family in board if gains[family] > max(_GAIN, max(gains.values()) / 2)]
    if len(helpful) > 1:
        return trial(sum(helpful, ()))[0]
    return trials[helpful[0]][0] if helpful else plain
