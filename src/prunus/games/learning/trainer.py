"""Training linear weights, or a network on features, on one round's samples at a time."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.games.core.errors import DivergenceError
from prunus.games.core.game import Game, defines
from prunus.games.evaluation import file
from prunus.games.evaluation.network import Network, Singles
from prunus.games.learning import layout
from prunus.games.learning.kernels.backpropagation import train
from prunus.games.learning.self_play import Batch
from prunus.native.kernel import native

_BATCH = 128
# Adam's rate and epsilon. With a large epsilon a weight moves only as far as the evidence for it
# goes, so that a few games cannot spoil good weights of rare features.
_NEW_NETWORK, _REFINING_NETWORK = (0.004, 1e-5), (0.001, 1e-5)
_NEW_LINEAR, _REFINING_LINEAR = (0.002, 1e-3), (0.0006, 0.02)

SWINGS_TO_A_WIN = 5
"""A lead of this many times the game's `swing` is worth tanh(1) of a win."""

_RUNAWAY = 30
"""An error of this many times the largest payoff comes from no reasonable weights."""

_ARRAYS, _NUMBERS = ("reach", "mean", "square"), ("temperature", "unit", "refining", "steps")
_INTERPRETED_PASSES = 4
_COMMON = 0.05
_SAMPLES_AT_ONCE = 512 * _BATCH


@dataclass
class Trainer:
    network: Network
    reach: Singles
    """For each number, the step that changes a typical prediction by about 1."""
    mean: Singles
    square: Singles
    temperature: float
    """If not 0, an estimate is worth tanh(estimate / temperature) of a win."""
    unit: float
    """A typical payoff."""
    refining: bool
    """Whether the numbers were not all 0 at the start."""
    steps: int = 0

    @classmethod
    def calibrated(
        cls, game: Game, network: Network, batch: Batch, temperature: float | None, seed: int
    ) -> Trainer:
        """Take all scales from a first batch, whose targets are the results of its games."""
        ranked = not (game.margin or defines(game, "chances") or network.shape.outputs > 1)
        unit = 1.0 if ranked else float(np.sqrt(np.mean(batch.payoffs**2))) or 1.0
        if not math.isfinite(unit):
            raise DivergenceError("a payoff is infinite, so there is no scale to learn on")
        reach, mean, square = np.zeros((3, network.shape.size), np.float32)
        refining = bool(network.numbers.any())
        swung = SWINGS_TO_A_WIN * (game.swing or 0) * ranked
        self = cls(
            network.holding(network.numbers),
            reach,
            mean,
            square,
            temperature or swung,
            unit,
            refining,
        )
        sizes = _largest_amounts(batch, network.shape.inputs.size)
        if not network.shape.hidden:
            if ranked and not temperature:
                self._fit_temperature(batch)
            self.reach[:] = (self.temperature or unit) / sizes
            return self
        if not refining:
            self._initialise(game, batch, sizes, ranked, seed)
        self.reach[:] = 1
        self.network.shape.layers(self.reach)[0][:-1] /= sizes[:, None]
        return self

    def _initialise(self, game: Game, batch: Batch, sizes: Any, ranked: bool, seed: int) -> None:
        """The outputs start at 0. Where a game is simply won or lost, they go through tanh."""
        stakes = np.unique(np.abs(batch.payoffs[batch.payoffs != 0]))
        squashed = not self.temperature and (ranked or (len(stakes) == 1 and not game.margin))
        if squashed and not ranked:
            self.unit = float(stakes[0])
        shape = replace(self.network.shape, squashed=squashed, unit=self.temperature or self.unit)
        self.network = Network(shape, 0)
        rows = shape.layers(self.network.numbers)[0][:-1]
        active = max(len(batch.inputs) / max(len(batch.samples), 1), 1)
        rows[:] = np.random.default_rng(seed).normal(size=rows.shape) / sizes[:, None]
        rows *= 0.5 / math.sqrt(active)

    def _fit_temperature(self, batch: Batch) -> None:
        """So that the weights keep the units that their author gave them."""

        def error_at(temperature: float) -> float:
            self.temperature = temperature
            return self.error(batch)

        if self.refining:
            # A few games can make any estimate look worthless, and the best temperature endless.
            terms = self.network.numbers[batch.inputs["index"]] * batch.inputs["amount"]
            owners = np.repeat(np.arange(len(batch.samples)), batch.samples["count"])
            usual = math.sqrt(np.sum(np.bincount(owners, terms) ** 2) / max(len(batch.samples), 1))
            centre, leeway = (self.temperature, 2) if self.temperature else (usual or 1.0, 10)
            candidates = np.geomspace(centre / leeway, centre * leeway, 25)
            self.temperature = min(candidates.tolist(), key=error_at)
        self.temperature = self.temperature or 1.0

    def error(self, batch: Batch) -> float:
        """The root of the mean square, in units of a typical payoff."""
        return self._run(batch, np.arange(len(batch.samples)), 0.0)

    def snapshot(self) -> Network:
        return Network(self.network.shape, self.network.numbers)

    def has_use_for(self, replay: Sequence[Batch], samples: int) -> bool:
        """Whether the oldest of several rounds is worth keeping."""
        return False

    def rehearse(self, replay: Sequence[Batch], chance: np.random.Generator, rate: float) -> float:
        """Train on a new round. Samples that were dear to find are gone through several times."""
        count, passes = len(replay[-1].samples), 1 if replay[-1].compiled else _INTERPRETED_PASSES
        errors = [self.train(replay, chance.permutation(count), rate) for _ in range(passes)]
        return errors[0]

    def content(self) -> dict[str, Any]:
        """For a checkpoint."""
        return {
            **file.network_content(self.network),
            **{name: file.packed(getattr(self, name)) for name in _ARRAYS},
            **{name: getattr(self, name) for name in _NUMBERS},
        }

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> Trainer:
        if not isinstance(network := file.network_from(content), Network):
            raise TypeError("its network is of another kind")
        arrays: dict[str, Any] = {x: file.unpacked(content[x], network.shape.size) for x in _ARRAYS}
        return cls(network, **arrays, **{name: content[name] for name in _NUMBERS})

    def train(
        self, batches: Sequence[Batch], order: NDArray[np.int64], rate_factor: float
    ) -> float:
        """Take the samples in this order, at a multiple of the usual rate. Return their error."""
        (batch,) = batches
        error = self._run(batch, order, rate_factor)
        stakes = max(float(np.abs(batch.payoffs).max(initial=0)) / self.unit, 1)
        if not (error < _RUNAWAY * stakes and self._is_sane()):
            raise DivergenceError(
                f"learning diverged: its error is {error:.3g} times a typical payoff, or its "
                "weights have outgrown their inputs. Try a lower rate, and keep features finite"
            )
        return error

    def _is_sane(self) -> bool:
        """Behind tanh the error stays small however large the weights are."""
        with np.errstate(all="ignore"):
            return bool(np.abs(self.network.numbers / self.reach).max() < _RUNAWAY**3)

    def _run(self, batch: Batch, order: NDArray[np.int64], rate_factor: float) -> float:
        shape = self.network.shape
        if shape.hidden:
            rate, epsilon = _REFINING_NETWORK if self.refining else _NEW_NETWORK
        else:
            rate, epsilon = _REFINING_LINEAR if self.refining else _NEW_LINEAR
        gradient, activations = np.zeros(shape.size, np.float32), np.zeros(shape.hidden, np.float32)
        training = layout.Training(
            net=self.network.address,
            samples=batch.samples.ctypes.data,
            targets=batch.targets.ctypes.data,
            inputs=batch.inputs.ctypes.data,
            activations=activations.ctypes.data,
            size=shape.size,
            batch=_BATCH,
            steps=self.steps,
            rate=rate_factor * rate,
            epsilon=epsilon,
            slope=1.0 if shape.hidden else 1 / (self.temperature or self.unit),
            squashed=shape.squashed or self.temperature > 0,
            unit=self.unit,
            gradient=gradient.ctypes.data,
            mean=self.mean.ctypes.data,
            square=self.square.ctypes.data,
            reach=self.reach.ctypes.data,
        )
        for start in range(0, len(order), _SAMPLES_AT_ONCE):  # So that Ctrl-C is heard.
            part = np.ascontiguousarray(order[start : start + _SAMPLES_AT_ONCE], np.int64)
            training.order = part.ctypes.data
            native(train).call(ctypes.addressof(training), len(part))
        self.steps = training.steps
        return math.sqrt(training.error / max(len(order) * shape.outputs, 1))


def _largest_amounts(batch: Batch, size: int) -> NDArray[np.float64]:
    """Of each input. Steps are scaled by them, so units do not matter."""
    index, amount = batch.inputs["index"], batch.inputs["amount"].astype(float)
    if not np.isfinite(amount).all():
        raise DivergenceError(f"input {index[~np.isfinite(amount)][0]} is not a finite number")
    counts, largest = np.bincount(index, None, size), np.zeros(size)
    np.maximum.at(largest, index, np.abs(amount))
    usual = np.median(largest[counts > 0]) if len(index) else 1.0
    # A rare input may have been seen only where it is slight.
    return np.where(counts > _COMMON * len(batch.samples), largest, np.maximum(largest, usual))
