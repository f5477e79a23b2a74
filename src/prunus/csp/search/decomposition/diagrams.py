"""A block's own rows as a decision diagram, whose paths take one option in each stage.

Rows in a few stages are in the nodes. One long row, such as a person's hours, is the *resource*,
which pricing always counts along a path. It counts the other long rows, the quotas, when it can.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers
from prunus.csp.search.decomposition.stages import NEAR, choices, in_order

NONE = -1
_WIDEST, _LARGEST_RESOURCE, _LARGEST_QUOTA = 500, 512, 63
_SPANS = (1 << 30, 16, 8, 4)
"""The rows in the nodes span at most the first of these that leaves a diagram narrow enough."""


class UnfitError(Exception):
    """The program has no decomposition that is worth the work."""


@dataclass
class Layer:
    """A stage. Its first option changes no column, and each other one flips one."""

    columns: Integers
    steps: Integers
    """What each option uses of the resource."""
    children: Integers
    """By node and option: a node of the next layer, or `NONE`."""
    least: int = 0
    most: int = 0
    """Of the resource, on coming here by a path that can go on."""


@dataclass
class Diagram:
    layers: list[Layer]
    """The last has one node and no options."""
    is_set: NDArray[np.bool_]
    """By column: whether it is 1 unless it is flipped."""
    holds: NDArray[np.bool_]
    """By row: whether every path meets it."""
    quotas: list[tuple[Integers, int]]
    """What each option uses of one, and its capacity."""


class _Capacities:
    """One-sided rows, of which each option uses some and none gives any back."""

    def __init__(self, effects: Integers, bounds: Integers, sizes: list[int]) -> None:
        """`effects` is by option and row. Each stage has so many options."""
        self.stages = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist())]
        least = np.array([effects[stage].min(axis=0) for stage in self.stages])
        self.uses = effects - least.repeat(sizes, axis=0)
        self.most = np.array([self.uses[stage].max(axis=0) for stage in self.stages])
        self.limits = np.minimum(bounds - least.sum(axis=0), self.most.sum(axis=0))
        self.binds = self.limits < self.most.sum(axis=0)

    def reduced(self, row: int) -> tuple[Integers, int, int]:
        """Its uses and its limit, divided by the unit that comes last."""
        unit = max(int(np.gcd.reduce(self.uses[:, row])), 1)
        limit = int(self.limits[row]) // unit
        return np.minimum(self.uses[:, row] // unit, limit + 1), limit, unit


def diagram_of(
    matrix: Integers, lows: Integers, highs: Integers, check_time: Callable[[], None]
) -> Diagram:
    """For `lows <= matrix @ columns <= highs`, where each column is 0 or 1."""
    height, width = matrix.shape
    groups = list(choices(matrix, lows, highs))
    is_set = np.zeros(width, bool)
    for group in groups:
        is_set[~group[group < 0]] = True
    stages = sorted((np.maximum(group, ~group) for group in groups), key=lambda own: own[0])
    touches = np.array([matrix[:, columns].any(axis=1) for columns in stages])
    order = in_order(touches)
    stages, touches = [stages[number] for number in order], touches[order]

    flips = np.concatenate([matrix.T * np.where(is_set, -1, 1)[:, None], 0 * matrix.T[:1]])
    effects = flips[np.concatenate([np.append(width, columns) for columns in stages])]
    shifts = matrix[:, is_set].sum(axis=1)
    rows = _Capacities(
        np.concatenate([effects, -effects], axis=1),
        np.append(highs - shifts, shifts - lows),
        [len(columns) + 1 for columns in stages],
    )
    if (rows.limits < 0).any():
        raise UnfitError

    spans = len(stages) - touches[::-1].argmax(axis=0) - touches.argmax(axis=0)
    for longest in _SPANS:
        holds = (touches.sum(axis=0) <= NEAR) & (spans <= longest)
        if tables := _tables(rows, np.tile(holds, 2) & rows.binds, check_time):
            break
    else:
        raise UnfitError

    steps, low, high = np.zeros(len(effects), np.int64), 0, 0
    for row in sorted(np.flatnonzero(~holds).tolist(), key=lambda r: -np.abs(matrix[r]).sum()):
        uses, limit, unit = rows.reduced(row)
        if limit <= _LARGEST_RESOURCE:
            steps, high, holds[row] = uses, limit, True
            low = -(int(rows.limits[row + height] - rows.most[:, row].sum()) // unit)
            break
    layers = [
        Layer(columns, steps[stage], children)
        for columns, stage, children in zip(stages, rows.stages, tables, strict=True)
    ]
    layers.append(Layer(steps[:0], steps[:0], steps[:0].reshape(1, 0), low, high))
    _reduce(layers)
    others = map(rows.reduced, np.flatnonzero(rows.binds & ~np.tile(holds, 2)).tolist())
    return Diagram(
        layers, is_set, holds, [(u, top) for u, top, _ in others if top <= _LARGEST_QUOTA]
    )


def _tables(
    rows: _Capacities, is_kept: NDArray[np.bool_], check_time: Callable[[], None]
) -> list[Integers] | None:
    """Each layer's children, unless one is too wide. A node is what is left of each open row."""
    most = rows.most[:, is_kept]
    kind = np.min_scalar_type(-1 - int(most.sum(axis=0).max(initial=0)))
    uses, limits = rows.uses[:, is_kept].astype(kind), rows.limits[is_kept].astype(kind)
    ahead = (most[::-1].cumsum(axis=0)[::-1] - most).astype(kind)
    is_open = (most.cumsum(axis=0) > 0) & (most + ahead > 0)
    left, open_rows, tables = np.zeros((1, 0), kind), np.empty(0, np.int64), []
    for number, stage in enumerate(rows.stages):
        check_time()
        earlier, open_rows = open_rows, is_open[number].nonzero()[0]
        states = limits[None, open_rows].repeat(len(left), axis=0)
        states[:, open_rows.searchsorted(earlier)] = left
        # With the rows along the first axis, NumPy's inner loops are long.
        after = np.ascontiguousarray(states.T)[:, None] - uses[stage, open_rows].T[:, :, None]
        fits = after.min(axis=0, initial=0) >= 0
        # More room than the rest of a row can use makes no difference.
        ceilings = ahead[number, open_rows]
        after = np.minimum(after[ceilings > 0], ceilings[ceilings > 0, None, None])
        left, ranks = _distinct(after[:, fits].T)
        if len(left) > _WIDEST:
            return None
        open_rows, children = open_rows[ceilings > 0], np.full(fits.shape, NONE)
        children[fits] = ranks
        tables.append(children.T)
    return tables


def _reduce(layers: list[Layer]) -> None:
    """Drop the dead ends, merge nodes with one future, and find where the resource can be."""
    last, classes = layers[-1], np.array([0, NONE])
    least = most = np.zeros(1, np.int64)  # What the rest of a path from each node uses.
    for layer in layers[-2::-1]:
        children = classes[layer.children]
        is_alive = (children != NONE).any(axis=1)
        if not is_alive.any():
            raise UnfitError
        classes = np.full(len(children) + 1, NONE)
        layer.children, classes[:-1][is_alive] = _distinct(children[is_alive])
        is_arc = layer.children != NONE
        least = np.where(is_arc, least[layer.children] + layer.steps, 1 << 62).min(axis=1)
        most = np.where(is_arc, most[layer.children] + layer.steps, 0).max(axis=1)
        layer.least, layer.most = max(last.least - int(most.max()), 0), last.most - int(least.min())
    reach = 0
    for layer in layers:
        layer.most = min(layer.most, reach)
        if layer.most < layer.least:
            raise UnfitError
        reach += int(layer.steps.max(initial=0))


def _distinct(table: Integers) -> tuple[Integers, Integers]:
    """Its distinct lines, and which of them each line is."""
    if not table.size:
        return table[:1], np.zeros(len(table), np.int64)
    table = np.ascontiguousarray(table)
    keys = table.view(f"V{table.shape[1] * table.itemsize}").ravel()
    _, firsts, ranks = np.unique(keys, return_index=True, return_inverse=True)
    return table[firsts], ranks
