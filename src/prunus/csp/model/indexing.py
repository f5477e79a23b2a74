"""Indexing an array by expressions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from prunus.csp.model import operations
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array, array, broadcast_cells, is_nested
from prunus.csp.model.expressions import OPERATIONS, Expression
from prunus.csp.model.logic import Condition


def look_up(table: Array, parts: tuple[Any, ...]) -> Any:
    """Index by expressions, or arrays of them. Shapes are as if NumPy had their values."""
    if table.ndim == len(parts) == 1 and isinstance(parts[0], Expression):
        return operations.look_up(table.tolist(), parts[0])
    parts = _for_each_axis(parts, table.ndim)
    axes = [axis for axis, part in enumerate(parts) if not isinstance(part, slice)]
    sliced = table[tuple(part if isinstance(part, slice) else slice(None) for part in parts)]
    sliced = sliced.transpose(*axes, *(axis for axis in range(table.ndim) if axis not in axes))
    indices = [_index(parts[axis]) for axis in axes]
    keys, rest = broadcast_cells(indices), sliced.shape[len(axes) :]
    found = np.empty((keys[0].size, math.prod(rest)), object)
    for row, key in enumerate(zip(*(x.flat for x in keys), strict=True)):
        found[row] = np.fromiter(_pick(sliced, key), object)
    shape = keys[0].shape
    found = found.reshape(shape + rest)
    if axes[-1] - axes[0] < len(axes):  # The axes of adjacent indices stay where those were.
        found = np.moveaxis(found, range(len(shape)), range(axes[0], axes[0] + len(shape)))
    return Array(found) if found.ndim else found[()]


def _for_each_axis(parts: tuple[Any, ...], axes: int) -> tuple[Any, ...]:
    if any(part is None for part in parts):
        raise TypeError("beside an expression, an index cannot add an axis; reshape the result")
    gap = next((at for at, part in enumerate(parts) if part is ...), len(parts))
    given = len(parts) - (gap < len(parts))
    if given > axes:
        raise IndexError(f"too many indices: the array has {axes} axes, but got {given}")
    return (*parts[:gap], *[slice(None)] * (axes - given), *parts[gap + 1 :])


def _index(part: Any) -> Any:
    if not is_nested(part):
        return part
    indices = array(part)
    if any(isinstance(cell, Condition | bool | np.bool_) for cell in indices.cells.flat):
        raise TypeError(
            "a mask cannot select elements before the model is solved; "
            "multiply by it, or use where(mask, values, 0)"
        )
    return indices


def _pick(table: Array, key: tuple[Any, ...]) -> list[Any]:
    """The elements of `table[key]`, where some of the leading axes are indexed by expressions."""
    unknown = [part for part in key if isinstance(part, Expression)]
    narrowed = table[(*(slice(None) if isinstance(x, Expression) else x for x in key), ...)]
    cells = array(narrowed).cells
    if not unknown:
        return list(cells.flat)
    lengths, index = cells.shape[: len(unknown)], unknown[0]
    if len(unknown) > 1:
        strides = tuple(math.prod(lengths[axis + 1 :]) for axis in range(len(lengths)))
        index = Sum(tuple(map(operations.index_into, unknown, lengths)), strides)
    columns = cells.reshape(math.prod(lengths), math.prod(cells.shape[len(unknown) :])).T
    return [operations.look_up(entries, index) for entries in columns.tolist()]


OPERATIONS.update(index=look_up)
