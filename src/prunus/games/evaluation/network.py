"""A network's shape and numbers, and its estimate in plain NumPy."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.game import Payoff, defines
from prunus.games.core.limits import MAX_ACTIVE_INPUTS
from prunus.games.evaluation import layout
from prunus.games.evaluation.inputs import Inputs

Singles = NDArray[np.float32]

_CACHE_LINE = 64


@dataclass(frozen=True)
class Shape:
    inputs: Inputs
    hidden: int
    """With none, the estimate is the weighted sum of the inputs."""
    heads: int = 1
    outputs: int = 1
    squashed: bool = False
    unit: float = 1.0

    @property
    def size(self) -> int:
        rows = self.heads * self.outputs
        return (
            (self.inputs.size + 1 + rows) * self.hidden + rows if self.hidden else self.inputs.size
        )

    def layers(self, numbers: Singles) -> tuple[Singles, Singles, Singles]:
        """Views of the hidden layer with its biases last, the heads, and their biases."""
        rows = self.heads * self.outputs
        weights = numbers[:-rows].reshape(-1, self.hidden)
        heads = weights[-rows:].reshape(self.heads, self.outputs, self.hidden)
        return weights[:-rows], heads, numbers[-rows:].reshape(self.heads, self.outputs)


def aligned(size: int, kind: Any) -> NDArray[Any]:
    """Zeros that begin a cache line, so that no vector lies across two."""
    room = np.zeros(size + _CACHE_LINE, kind)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + size]


class Network:
    def __init__(self, shape: Shape, numbers: Any) -> None:
        self.shape = shape
        self.numbers: Singles = aligned(shape.size, np.float32)
        self.numbers[:] = numbers
        net = layout.Net(numbers=self.numbers.ctypes.data, squashed=shape.squashed, unit=shape.unit)
        net.inputs, net.hidden = shape.inputs.size, shape.hidden
        self._net, net.heads, net.outputs = net, shape.heads, shape.outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.shape, self.numbers)

    def holding(self, numbers: Any) -> Network:
        return Network(self.shape, numbers)

    def stored(self) -> Network:
        """As it is after it has been saved and loaded."""
        return self

    @property
    def address(self) -> int:
        return ctypes.addressof(self._net)

    def estimate(self, game: Any) -> Payoff:
        shape, inputs = self.shape, np.zeros(self.shape.inputs.size)
        for index, amount in observed(game, shape.inputs):
            inputs[index] += amount
        if not shape.hidden:
            return float(inputs @ self.numbers)
        first, heads, biases = shape.layers(self.numbers)
        head = game.player + 1 if shape.heads > 1 else 0
        values = heads[head] @ np.maximum(inputs @ first[:-1] + first[-1], 0) + biases[head]
        values = shape.unit * (np.tanh(values) if shape.squashed else values)
        if shape.outputs > 1:
            return tuple(values.tolist())
        return float(-values[0] if viewpoint_of(game) else values[0])


def has_viewpoint(game: Any, view: str = "features") -> bool:
    """It is that of the game's `inputs()` or, if there are none, of its `features()`."""
    return defines(game, "viewpoint") and view == (
        "inputs" if defines(game, "inputs") else "features"
    )


def viewpoint_of(game: Any, view: str = "features") -> int:
    """1 if a network sees the position from the side of player 1."""
    side = game.viewpoint() if has_viewpoint(game, view) else 0
    if side not in (0, 1):
        raise RulesError(f"viewpoint() must give 0 or 1, not {side!r}")
    return int(side)


def observed(game: Any, inputs: Inputs) -> Iterator[tuple[int, float]]:
    """The inputs that are not 0."""
    count = 0
    for index, amount in inputs.of(game, 0):
        if not (isinstance(index, int | np.integer) and 0 <= index < inputs.size):
            raise RulesError(f"the features here are not the {inputs.size} that there were before")
        if count == MAX_ACTIVE_INPUTS:
            raise LimitError(
                f"a position has more than the limit of {count:,} inputs that are not 0"
            )
        if amount:
            count += 1
            yield int(index), float(amount)
