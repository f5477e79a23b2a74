"""Arrays of expressions, with NumPy's indexing and broadcasting."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp import operations
from prunus.csp.arithmetic import Extreme, Sum
from prunus.csp.domain import Integers, is_integer
from prunus.csp.errors import ModelError
from prunus.csp.expressions import OPERATIONS, Assignment, Expression, Operators
from prunus.csp.limits import MAX_MAGNITUDE
from prunus.csp.logic import And, Or
from prunus.csp.variables import Block, Variables

Cells = NDArray[Any]


@dataclass(frozen=True)
class Shifted:
    """Variables of one block plus constants. It needs no object for each element."""

    owner: Variables
    block: Block
    indices: Integers
    offsets: Integers

    def reshaped(self, change: Callable[[Any], Any]) -> Shifted:
        indices, offsets = np.asarray(change(self.indices)), np.asarray(change(self.offsets))
        return replace(self, indices=indices, offsets=offsets)

    def bounds(self) -> tuple[int, int]:
        codes = self.block.domain.codes
        if not self.offsets.size:
            return codes[0], codes[-1]
        return codes[0] + int(self.offsets.min()), codes[-1] + int(self.offsets.max())

    def cell(self, index: int, offset: int) -> Expression:
        variable = self.owner[index]
        return Sum((variable,), (1,), offset) if offset else variable


class Array(Operators):
    """Expressions or values in any shape. `Model.vars` and `array` make them."""

    def __init__(self, content: Shifted | Cells) -> None:
        self.shifted = content if isinstance(content, Shifted) else None
        self._cells = None if isinstance(content, Shifted) else content
        self.shape: tuple[int, ...] = (
            content.indices.shape if isinstance(content, Shifted) else content.shape
        )

    @property
    def cells(self) -> Cells:
        if self._cells is None:
            assert self.shifted is not None
            indices, offsets = self.shifted.indices.ravel(), self.shifted.offsets.ravel()
            made = map(self.shifted.cell, indices.tolist(), offsets.tolist())
            self._cells = np.fromiter(made, object, self.size).reshape(self.shape)
        return self._cells

    @functools.cached_property
    def owner(self) -> Variables | None:
        if self.shifted is not None:
            return self.shifted.owner
        return self._together.owner

    @functools.cached_property
    def needs(self) -> Expression | None:
        return None if self.shifted is not None else self._together.needs

    @functools.cached_property
    def _together(self) -> Expression:
        return Expression(tuple(x for x in self.cells.flat if isinstance(x, Expression)), 0, 0)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(list(self.cells))
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, Operators) for part in parts):
            return self._look_up(parts)
        if self._cells is not None and len(parts) == self.ndim and all(map(is_integer, parts)):
            return self._cells[key]
        return self._reshaped(lambda content: content[key])

    def _look_up(self, parts: tuple[Any, ...]) -> Any:
        """Index by expressions. Constants and slices go first, and leave one flat list."""
        rest = self[tuple(slice(None) if isinstance(p, Operators) else p for p in parts)]
        kept = [part for part in parts if not is_integer(part)]
        if any(not isinstance(part, Operators | slice) for part in kept):
            raise TypeError("beside an expression, an index may hold only integers and slices")
        axes = [axis for axis, part in enumerate(kept) if isinstance(part, Operators)]
        lengths = [rest.shape[axis] for axis in axes]
        moved = np.moveaxis(rest.cells, axes, range(len(axes)))
        columns = moved.reshape(math.prod(lengths), *moved.shape[len(axes) :])

        def flat_index(*indices: Any) -> Any:
            if len(indices) == 1:
                return indices[0]
            safe = map(operations.index_into, indices, lengths)
            strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
            return Sum(tuple(safe), tuple(strides))

        index = _broadcast(flat_index, [kept[axis] for axis in axes])
        if isinstance(index, Array):
            index = index.reshape(*index.shape, *[1] * (columns.ndim - 1))
        entries = Array(columns)._reduce(tuple, 0)
        if not isinstance(entries, Array):
            entries = Array(_boxed(entries))
        return _broadcast(operations.look_up, [entries, index])

    def _reshaped(self, change: Callable[[Any], Any]) -> Any:
        if self.shifted is None:
            changed = change(self.cells)
            return Array(changed) if isinstance(changed, np.ndarray) else changed
        shifted = self.shifted.reshaped(change)
        if shifted.indices.ndim:
            return Array(shifted)
        return shifted.cell(int(shifted.indices), int(shifted.offsets))

    def reshape(self, *shape: Any) -> Array:
        return array(self._reshaped(lambda content: content.reshape(*shape)))

    def ravel(self) -> Array:
        return self if self.ndim == 1 else self.reshape(-1)

    flatten = ravel

    @property
    def flat(self) -> Array:
        return self.ravel()

    def transpose(self, *axes: Any) -> Array:
        return array(self._reshaped(lambda content: content.transpose(*axes)))

    @property
    def T(self) -> Array:
        return self.transpose()

    def diagonal(self, offset: int = 0) -> Array:
        return array(self._reshaped(lambda content: content.diagonal(offset)))

    def tolist(self) -> Any:
        return self.cells.tolist()

    def _reduce(self, combine: Callable[[list[Any]], Any], axis: Any) -> Any:
        axes = range(self.ndim) if axis is None else np.atleast_1d(axis).tolist()
        moved = np.moveaxis(self.cells, axes, range(-len(axes), 0))
        shape = moved.shape[: self.ndim - len(axes)]
        rows = moved.reshape(math.prod(shape), math.prod(moved.shape[len(shape) :])).tolist()
        if not shape:
            return combine(rows[0])
        return Array(np.fromiter(map(combine, rows), object, len(rows)).reshape(shape))

    # `out` is there because `numpy.sum(array)` and its kin pass it.
    def sum(self, axis: Any = None, out: None = None) -> Any:
        return self._reduce(_total, axis)

    def min(self, axis: Any = None, out: None = None) -> Any:
        return self._reduce(functools.partial(extreme, sign=-1), axis)

    def max(self, axis: Any = None, out: None = None) -> Any:
        return self._reduce(functools.partial(extreme, sign=1), axis)

    def all(self, axis: Any = None, out: None = None) -> Any:
        return self._reduce(lambda row: And(tuple(map(operations.condition, row))), axis)

    def any(self, axis: Any = None, out: None = None) -> Any:
        return self._reduce(lambda row: Or(tuple(map(operations.condition, row))), axis)

    def __matmul__(self, other: Any) -> Any:
        return _matrix_product(self, array(other))

    def __rmatmul__(self, other: Any) -> Any:
        return _matrix_product(array(other), self)

    def evaluate(self, assignment: Assignment) -> Integers:
        """The codes of a flat array of expressions. The first axis runs over the elements."""
        if self.shifted is not None and isinstance(assignment.codes, np.ndarray):
            offsets = self.shifted.offsets.reshape(-1, *[1] * (assignment.codes.ndim - 1))
            return assignment.codes[self.shifted.indices] + offsets
        codes = list(map(assignment, self.cells))
        if any(isinstance(code, np.ndarray) for code in codes):
            codes = list(np.broadcast_arrays(*codes))
        return np.array(codes, np.int64)


def _total(row: list[Any]) -> Expression:
    return Sum(tuple(map(operations.number, row)), (1,) * len(row))


def extreme(row: list[Any], sign: int) -> Expression:
    if not row:
        raise ModelError("there is no least or greatest of no values")
    return Extreme(tuple(map(operations.number, row)), sign)


def _matrix_product(left: Array, right: Array) -> Any:
    if not (0 < left.ndim <= 2 and 0 < right.ndim <= 2) or left.shape[-1] != right.shape[0]:
        raise ModelError(f"`@` cannot multiply the shapes {left.shape} and {right.shape}")
    return (left * right).sum(-1) if right.ndim == 1 else (left[..., None] * right).sum(-2)


def array(values: Any) -> Array:
    """An array of values or expressions, from nested lists or NumPy. Variables can index it."""
    if isinstance(values, Array):
        return values
    if isinstance(values, np.ndarray):
        return Array(values.astype(object))
    if not _is_nested(values):
        return Array(_boxed(values))
    if isinstance(values, Mapping):
        raise TypeError("expected a list, not a mapping; pass its .values()")
    items = list(values)
    if not any(map(_is_nested, items)):
        return Array(np.fromiter(items, object, len(items)))
    rows = [array(item).cells for item in items]
    if len({row.shape for row in rows}) > 1:
        raise ModelError("the rows of an array must have the same length")
    return Array(np.stack(rows))


def flat_array(*values: Any) -> Array:
    """All the elements of some arrays and lists, however nested, in one row."""
    if len(values) == 1 and isinstance(values[0], Array):
        return values[0].ravel()
    items = list(_leaves(values))
    return Array(np.fromiter(items, object, len(items)))


def _leaves(values: Iterable[Any]) -> Iterator[Any]:
    if isinstance(values, Mapping):
        raise TypeError("expected a list, not a mapping; pass its .values()")
    for value in values:
        if _is_nested(value):
            yield from _leaves(value)
        else:
            yield value


def _is_nested(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | frozenset)


def _boxed(value: Any) -> Cells:
    box = np.empty((), object)
    box[()] = value
    return box


def _broadcast(function: Callable[..., Any], operands: list[Any]) -> Any:
    if not any(isinstance(operand, Array) for operand in operands):
        return function(*operands)
    cells = [x.cells if isinstance(x, Array) else _boxed(x) for x in operands]
    try:
        cells = list(np.broadcast_arrays(*cells))
    except ValueError:
        shapes = " and ".join(str(x.shape) for x in cells)
        raise ModelError(f"arrays of the shapes {shapes} do not fit together") from None
    made = np.fromiter(map(function, *(x.flat for x in cells)), object, cells[0].size)
    return Array(made.reshape(cells[0].shape)) if cells[0].ndim else made[0]


def apply(name: str, *operands: Any) -> Any:
    """An operator on expressions, or element by element on arrays."""
    if all(isinstance(operand, Expression | int) for operand in operands):
        return operations.SCALAR[name](*operands)
    if name in ("+", "-") and (shifted := _shift(name, *operands)) is not None:
        return Array(shifted)
    # To a variable whose values are tuples, a tuple is one value.
    kinds = (list, range, np.ndarray, *(() if any(map(_has_labels, operands)) else (tuple,)))
    arrays = [array(x) if isinstance(x, kinds) else x for x in operands]
    return _broadcast(operations.SCALAR[name], arrays)


def _has_labels(operand: Any) -> bool:
    if not isinstance(operand, Array):
        return isinstance(operand, Expression) and operand.labelled
    if operand.shifted is not None:
        return operand.shifted.block.domain.labelled
    return any(map(_has_labels, operand.cells.flat))


def _shift(name: str, left: Any, right: Any) -> Shifted | None:
    """Add constants to plain variables without making an object for each, if that applies."""
    if name == "+" and not isinstance(left, Array):
        left, right = right, left
    if not isinstance(left, Array) or left.shifted is None or _has_labels(left):
        return None
    if isinstance(right, range):
        right = np.arange(right.start, right.stop, right.step)
    elif is_integer(right) or (isinstance(right, list) and all(map(is_integer, right))):
        right = np.array(right)
    if not isinstance(right, np.ndarray) or right.dtype.kind not in "iub" or not right.size:
        return None
    reach = max(map(abs, left.shifted.bounds())) + max(-int(right.min()), int(right.max()))
    if reach > MAX_MAGNITUDE or right.shape != left.shape[left.ndim - right.ndim :]:
        return None
    amounts = right.astype(np.int64) * (1 if name == "+" else -1)
    return replace(left.shifted, offsets=left.shifted.offsets + amounts)


def _is_in(operand: Any, values: Iterable[Any]) -> Any:
    listed = values if isinstance(values, range) else list(values)
    return _broadcast(lambda cell: operations.is_in(cell, listed), [operand])


OPERATIONS.update(apply=apply, isin=_is_in)
