"""An efficiently updatable neural network (NNUE, after Yu Nasu), with a value and a policy.

    slots -> `hidden` rectified units -> 32 more, apart for each head -> the payoffs
                                      -> a logit for each move

The first layer is a sum of rows, one for each slot's code and each pattern's. A search keeps that
sum in 16-bit integers, and exchanges only the rows that have changed. Integers add up the same in
any order, so an estimate does not depend on the way to its position.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.games.core.game import Payoff
from prunus.games.core.options import ALPHA_BETA, MONTE_CARLO
from prunus.games.evaluation import layout
from prunus.games.evaluation.network import Singles, aligned, viewpoint_of
from prunus.games.evaluation.patterns import Pattern
from prunus.games.evaluation.slots import Encoding, Part, filled
from prunus.native.lanes import HALF
from prunus.native.structs import inline

PLAYOUTS, UNAIDED = "playouts", "unaided"
SEARCHES = ALPHA_BETA, MONTE_CARLO, PLAYOUTS, UNAIDED
"""MCTS judges a leaf by its estimate, or by `PLAYOUTS` that follow the policy. A network that has
played worse than none is left `UNAIDED`."""

_GREATEST_SUM = 32767
_CLEAR_LEAD, _FADE = 0.9, 0.4
"""In the network's units."""
_serials = itertools.count(1)


class Layers(NamedTuple):
    """Views of a network's numbers, in their order."""

    rows: Singles
    bias: Singles
    policy: Singles
    """By player, row and hidden unit."""
    heads: Singles
    """For each: a row for each hidden unit, its biases, a row for each output, and theirs."""


class Table:
    """Where the rows of a part's codes lie: those of each slot in turn, and of each pattern."""

    def __init__(self, part: Part, patterns: Sequence[Pattern] = ()) -> None:
        self.tops = np.array(part.counts()) - 1
        self.groups = [*((slot,) for slot in range(part.size)), *patterns]
        links, counts = [], []
        for group, slots in enumerate(self.groups):
            strides = np.cumprod([1, *self.tops[list(slots)] + 1]).tolist()
            links += [(slot, group, stride) for slot, stride in zip(slots, strides, strict=False)]
            counts.append(strides[-1])
        self.links = np.array(sorted(links)).T
        """A slot, a group that it is in, and what a step of its code adds to that group's row."""
        self.counts, self.size = np.array(counts), sum(counts)
        self.firsts = np.cumsum(counts) - counts

    def rows(self, codes: Any) -> NDArray[np.int64]:
        """A count that is greater than any that the survey met is taken for the greatest."""
        slots, groups, strides = self.links
        steps = np.minimum(codes, self.tops)[slots] * strides
        return np.asarray(self.firsts + np.bincount(groups, steps), np.int64)


@dataclass(frozen=True)
class NnueShape:
    inputs: Encoding
    hidden: int
    players: int
    heads: int
    """1 with a viewpoint. Otherwise there is one for chance, and one for each player to move."""
    outputs: int
    squashed: bool = False
    unit: float = 1.0
    centre: float = 0.0
    patterns: tuple[Any, ...] = ()
    base: tuple[Any, ...] = ()
    """Weights of the game's features, to whose sum the network adds what they miss."""

    @cached_property
    def tables(self) -> tuple[Table, Table]:
        return Table(self.inputs.position, self.patterns), Table(self.inputs.move)

    @property
    def table_rows(self) -> int:
        """The rows that are `hidden` wide."""
        return self.tables[0].size + 1 + self.players * self.tables[1].size

    @property
    def size(self) -> int:
        return self.table_rows * self.hidden + self.heads * (self.hidden + self.outputs + 2) * HALF

    def layers(self, numbers: Singles) -> Layers:
        rows, wide = self.tables[0].size, self.table_rows * self.hidden
        table = numbers[:wide].reshape(-1, self.hidden)
        policy = table[rows + 1 :].reshape(self.players, -1, self.hidden)
        heads = numbers[wide:].reshape(self.heads, -1, HALF)
        return Layers(table[:rows], table[rows], policy, heads)

    def _arrays(self) -> dict[str, NDArray[np.int32]]:
        (position, move), slots = self.tables, np.arange(self.inputs.size)
        starts = np.searchsorted(position.links[0], [slots, slots + 1])
        arrays = {
            "slots": np.stack([position.tops, *starts], 1),
            "links": position.links[1:].T,
            "firsts": position.firsts,
            "move_spans": np.stack([move.firsts, move.firsts + move.tops], 1),
        }
        return {name: np.ascontiguousarray(array, np.int32) for name, array in arrays.items()}

    def record(self, numbers: Singles) -> layout.Nnue:
        """What training and search both need."""
        layers, arrays = self.layers(numbers), self._arrays()
        record = layout.Nnue(
            room=self.inputs.room,
            move_slots=self.inputs.move.size,
            groups=len(self.tables[0].groups),
            **{name: array.ctypes.data for name, array in arrays.items()},
            hidden=self.hidden,
            heads=self.heads,
            outputs=self.outputs,
            squashed=self.squashed,
            unit=self.unit,
            centre=self.centre,
            has_base=bool(self.base),
            last_row=len(layers.rows),
            policy=layers.policy.ctypes.data,
            policy_rows=self.tables[1].size,
            layers=layers.heads.ctypes.data,
        )
        vars(record)["kept"] = arrays
        return record


@inline
def squash(number: float) -> float:
    """Much like tanh, but several times quicker."""
    steeper = number + number * number * number / 6
    return steeper / math.sqrt(1 + steeper * steeper)


@inline
def say_beside(base: float) -> float:
    """How much a network counts for. Where its base shows a clear lead, it is not worth asking."""
    return min(max((_CLEAR_LEAD - abs(base)) / _FADE, 0.0), 1.0)


class Nnue:
    def __init__(self, shape: NnueShape, numbers: Any, search: str = ALPHA_BETA) -> None:
        """`search` is the one of `SEARCHES` that it plays best with."""
        self.shape, self.search = shape, search
        self.numbers = aligned(shape.size, np.float32)
        self.numbers[:] = numbers
        self._records: list[tuple[layout.Nnue, object, object]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Nnue, (self.shape, self.numbers, self.search)

    def holding(self, numbers: Any) -> Nnue:
        return Nnue(self.shape, numbers, self.search)

    def stored(self) -> Nnue:
        """As it is after it has been saved and loaded."""
        return self.holding(self.numbers.astype(np.float16))

    @cached_property
    def _quantised(self) -> tuple[NDArray[np.int16], Singles]:
        """Each unit gets the finest scale at which no position can overflow its sum."""
        layers, table = self.shape.layers(self.numbers), self.shape.tables[0]
        greatest = np.maximum.reduceat(np.abs(layers.rows), table.firsts).sum(0) + abs(layers.bias)
        scales = aligned(self.shape.hidden, np.float32)
        scales[:] = np.maximum(greatest, 1e-6) / (_GREATEST_SUM - len(table.firsts) - 1)
        rows = aligned((table.size + 1) * len(scales), np.int16).reshape(-1, len(scales))
        rows[:-1] = np.rint(layers.rows / scales)
        rows[-1] = np.rint(layers.bias / scales) + rows[table.firsts].sum(0)
        return rows, scales

    @property
    def address(self) -> int:
        """Of the kernels' record. If two threads make one at once, both use the first."""
        if not self._records:
            record, (rows, scales) = self.shape.record(self.numbers), self._quantised
            record.serial, record.rows = next(_serials), rows.ctypes.data
            record.scales = scales.ctypes.data
            self._records.append((record, rows, scales))
        return self._records[0][0].address

    def _activations(self, game: Any) -> Singles:
        (rows, scales), table = self._quantised, self.shape.tables[0]
        active = rows[table.rows(filled(self.shape.inputs.of(game), self.shape.inputs.size))]
        sums = rows[-1] + active.sum(0) - rows[table.firsts].sum(0)
        return np.asarray(np.maximum(sums, 0) * scales, np.float32)

    def estimate(self, game: Any) -> Payoff:
        """In plain NumPy, as `logits` is. It leaves out the base."""
        shape = self.shape
        head = shape.layers(self.numbers).heads[game.player + 1 if shape.heads > 1 else 0]
        first, bias, last = np.split(head, [shape.hidden, shape.hidden + 1])
        second = np.maximum(self._activations(game) @ first + bias[0], 0)
        outputs = (last[:-1] @ second + last[-1, : shape.outputs]).tolist()
        values = [shape.centre + shape.unit * (squash(x) if shape.squashed else x) for x in outputs]
        if shape.outputs > 1:
            return tuple(values)
        return float(-values[0] if viewpoint_of(game, shape.inputs.view) else values[0])

    def logits(self, game: Any, moves: Iterable[Any]) -> list[float]:
        table, part = self.shape.tables[1], self.shape.inputs.move
        scores = self.shape.layers(self.numbers).policy[game.player] @ self._activations(game)
        return [float(scores[table.rows(filled(part.of(x, 0), part.size))].sum()) for x in moves]
