"""Training an efficiently updatable network on the samples of recent rounds."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.games.core.abi import SHORT, WORD
from prunus.games.core.errors import DivergenceError
from prunus.games.core.game import Game, defines
from prunus.games.core.hidden import is_hidden
from prunus.games.core.limits import MAX_MOVES
from prunus.games.evaluation import file
from prunus.games.evaluation.layout import Changes
from prunus.games.evaluation.network import Singles, aligned
from prunus.games.evaluation.nnue import Nnue, NnueShape
from prunus.games.evaluation.slots import OBSERVATION
from prunus.games.learning import layout
from prunus.games.learning.factors import Factors
from prunus.games.learning.kernels.fitting import fit
from prunus.games.learning.self_play import Batch
from prunus.games.learning.trainer import SWINGS_TO_A_WIN
from prunus.native.kernel import native
from prunus.native.structs import Pointer

_BY_SEARCH, _BY_ADVANTAGE = (0.005, 0.2), (0.002, 3.0)
"""The learning rate, and the weight of the policy's loss beside the value's."""
_FEW_PATTERNS = 70
"""More of them take smaller steps, since they all push the same way at once."""
_SAMPLES_AT_ONCE = 1 << 15
_RUNAWAY, _SURVEYED = 30, 2000
_REHEARSALS = 1.8
"""How often a sample is trained on. Any more, and the games' results are learned by heart."""
_CHEAP_NODES = 100
"""A sample that took more nodes than this is worth more rehearsals."""
_WINDOW, _WINDOW_WITH_BASE, _MOST_BYTES = 0.08, 0.6, 1 << 31
"""The share of all samples so far that are kept, and the most memory for them. A player that is
strong from the start changes slowly, so its samples keep for longer."""
_FIRST_DELTA = 0.01
_ARRAYS = ("numbers", "mean", "square")


class NnueTrainer:
    def __init__(self, shape: NnueShape, usual: Any, temperature: float, refining: bool) -> None:
        """With a `temperature`, an estimate is worth tanh(estimate / temperature) of a win."""
        self.shape, self.temperature, self.refining = shape, temperature, refining
        self.usual = np.asarray(usual, np.int16)
        usual_rows = shape.tables[0].rows(self.usual[: shape.inputs.size]).astype(np.int32)
        factors = Factors(shape, usual_rows)
        count = factors.count
        self._wide = wide = shape.table_rows * shape.hidden
        size = count * shape.hidden + shape.size - wide
        self.numbers, self.mean, self.square = (aligned(size, np.float32) for _ in range(3))
        self._folded = aligned(shape.size, np.float32)
        self._net = shape.record(self._folded)
        self._net.layers = self.numbers[count * shape.hidden :].ctypes.data
        self._used = [self._touched(rows) for rows in (shape.table_rows, count)]
        self._arrays = {
            "usual": self.usual,
            "table": self._folded,
            "table_gradient": aligned(wide, np.float32),
            "starts": factors.starts,
            "factors": factors.factors,
            "partners": factors.partners,
            "rows": np.zeros(len(usual_rows) + 1, np.int32),
            "patterns": np.zeros(len(usual_rows), np.int32),
            "numbers": self.numbers,
            "gradient": aligned(size, np.float32),
            "mean": self.mean,
            "square": self.square,
            "changes": np.zeros(1, np.dtype(Changes)),
            "usual_rows": usual_rows,
            "activations": aligned(shape.hidden, np.float32),
            "activity": aligned(shape.hidden, np.float32),
            "deltas": aligned(shape.hidden, np.float32),
            "logits": np.zeros(MAX_MOVES, np.float32),
        }
        self._rate, weight = _BY_ADVANTAGE if shape.inputs.view == OBSERVATION else _BY_SEARCH
        self._fitting = layout.Fitting(
            net=self._net,
            table_rows=shape.table_rows,
            first_pattern=factors.first_pattern,
            used_rows=self._used[0][0],
            used_factors=self._used[1][0],
            stamp=1,
            partners_start=factors.first_partner * shape.hidden,
            heads_start=count * shape.hidden,
            size=size,
            delta_square=_FIRST_DELTA**2,
            pattern_share=min(_FEW_PATTERNS / (len(shape.patterns) + 1), 1) ** 1.5,
            squashed=shape.squashed or temperature > 0,
            unit=1.0 if temperature else shape.unit,
            policy_weight=weight,
            **{name: array.ctypes.data for name, array in self._arrays.items()},
        )

    @staticmethod
    def _touched(rows: int) -> tuple[layout.Touched, object]:
        stamps, listed = memory = np.zeros((2, rows), np.int32)
        return layout.Touched(stamps=stamps.ctypes.data, rows=listed.ctypes.data), memory

    @classmethod
    def calibrated(
        cls, game: Game, network: Nnue, batch: Batch, temperature: float | None, seed: int
    ) -> NnueTrainer:
        """Take all scales from a first batch, whose targets are the results of its games."""
        shape, refining = network.shape, bool(network.numbers.any())
        usual = [np.bincount(codes, minlength=1).argmax() for codes in _slots(shape, batch).T]
        if not refining:
            shape, temperature = _scaled(game, shape, batch)
        self = cls(shape, usual, temperature or 0.0, refining)
        if not refining:
            self.initialise(batch, seed)
            return self
        table, own = shape.tables[0], shape.layers(start := network.numbers.copy())
        bases = own.rows[table.rows(usual[: shape.inputs.size])]
        own.rows[:] -= np.repeat(bases, table.counts, 0)
        own.bias[:] += bases.sum(0)
        self._take(start)
        return self

    def initialise(self, batch: Batch, seed: int) -> None:
        """The policy and the patterns start at 0, and the outputs near it."""
        shape, chance = self.shape, np.random.default_rng(seed)
        own, slots = shape.layers(start := np.zeros(shape.size, np.float32)), _slots(shape, batch)
        active = (slots != self.usual).sum() / max(len(slots), 1)
        rows = own.rows[: self._fitting.first_pattern]
        rows[:] = chance.normal(0, 0.5 / math.sqrt(active + 1), rows.shape)
        first, last = own.heads[:, : shape.hidden], own.heads[:, shape.hidden + 1 : -1]
        first[:] = chance.normal(0, math.sqrt(2 / shape.hidden), first.shape[1:])
        last[:] = chance.normal(0, 0.02, last.shape[1:])
        self._take(start)

    def _take(self, numbers: Singles) -> None:
        self.numbers[: self._wide] = numbers[: self._wide]
        self.numbers[self._fitting.heads_start :] = numbers[self._wide :]

    def snapshot(self) -> Nnue:
        native(fit).call(ctypes.addressof(self._fitting), 0)
        self._folded[self._wide :] = self.numbers[self._fitting.heads_start :]
        return Nnue(self.shape, self._folded)

    def has_use_for(self, replay: Sequence[Batch], samples: int) -> bool:
        """Whether the oldest of several rounds is worth keeping."""
        window = _WINDOW_WITH_BASE if self.shape.base else _WINDOW
        is_recent = sum(len(batch.samples) for batch in replay[1:]) < window * samples
        return is_recent and sum(batch.inputs.nbytes for batch in replay) < _MOST_BYTES

    def rehearse(self, replay: Sequence[Batch], chance: np.random.Generator, rate: float) -> float:
        """Train on recent samples, in proportion to those of the new round."""
        # An image under a symmetry is worth less than a new position.
        effort = max(replay[-1].moves, replay[-1].nodes / _CHEAP_NODES)
        count = math.ceil(_REHEARSALS * math.sqrt(len(replay[-1].samples) * effort))
        return self.train(
            replay, chance.integers(sum(len(b.samples) for b in replay), size=count), rate
        )

    def content(self) -> dict[str, Any]:
        """For a checkpoint."""
        return {
            "shape": file.to_plain(self.shape),
            "usual": self.usual.tolist(),
            "temperature": self.temperature,
            "refining": self.refining,
            "steps": self._fitting.steps,
            "delta_square": self._fitting.delta_square,
            **{name: file.packed(getattr(self, name)) for name in _ARRAYS},
        }

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> NnueTrainer:
        shape = file.from_plain(content["shape"])
        if not isinstance(shape, NnueShape) or len(content["usual"]) != shape.inputs.room:
            raise ValueError("its network is of another kind")
        self = cls(shape, content["usual"], content["temperature"], content["refining"])
        self._fitting.steps = content["steps"]
        self._fitting.delta_square = content["delta_square"]
        for name in _ARRAYS:
            getattr(self, name)[:] = file.unpacked(content[name], len(self.numbers))
        return self

    def error(self, batch: Batch) -> float:
        """The root of the mean square, in units of a typical payoff."""
        return self.train([batch], np.arange(len(batch.samples)), 0.0)

    def train(self, batches: Sequence[Batch], order: NDArray[np.int64], rate: float) -> float:
        """Take samples by their places in all the batches, at a multiple of the usual rate."""
        arrays = [(b.samples, b.targets, b.inputs) for b in batches]
        shelves = np.array([[array.ctypes.data for array in own] for own in arrays], np.int64)
        starts = np.cumsum([0, *(len(batch.samples) for batch in batches)])
        shelf = np.searchsorted(starts, order, "right") - 1
        order, fitting = shelf << 32 | order - starts[shelf], self._fitting
        fitting.shelves, fitting.error = Pointer(layout.Shelf, shelves.ctypes.data), 0
        fitting.rate = rate * self._rate
        for start in range(0, len(order), _SAMPLES_AT_ONCE):
            fitting.order = order[start:].ctypes.data
            native(fit).call(ctypes.addressof(fitting), min(len(order) - start, _SAMPLES_AT_ONCE))
        error = math.sqrt(fitting.error / max(len(order) * self.shape.outputs, 1))
        if not (error < _RUNAWAY and np.abs(self.numbers).max() < _RUNAWAY**2):
            raise DivergenceError(
                f"learning diverged: its error is {error:.3g} times a typical payoff, or its "
                "weights have run away. Try a lower rate"
            )
        return error


def _slots(shape: NnueShape, batch: Batch) -> NDArray[np.uint16]:
    """Of some of the positions."""
    starts = batch.samples["first"][:_SURVEYED, None] * (WORD // SHORT)
    return np.asarray(batch.inputs.view(np.uint16)[starts + np.arange(shape.inputs.room)])


def _scaled(game: Game, shape: NnueShape, batch: Batch) -> tuple[NnueShape, float]:
    """Where a game is simply won or lost, the outputs are squashed."""
    payoffs = batch.payoffs
    if not np.isfinite(payoffs).all():
        raise DivergenceError("a payoff is infinite, so there is no scale to learn on")
    if not (game.margin or defines(game, "chances") or is_hidden(game) or shape.outputs > 1):
        temperature = SWINGS_TO_A_WIN * (game.swing or 0)
        return replace(shape, squashed=not temperature, unit=temperature or 1.0), temperature
    stakes = np.unique(np.abs(payoffs[payoffs != 0]))
    if len(stakes) == 1 and payoffs.min() < 0 and not game.margin:
        return replace(shape, squashed=True, unit=float(stakes[0])), 0.0
    centre = 0.0 if shape.heads == 1 else float(payoffs.mean())
    return replace(
        shape, centre=centre, unit=float(np.sqrt(np.mean((payoffs - centre) ** 2))) or 1.0
    ), 0.0
