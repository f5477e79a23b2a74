"""Arrays of expressions, with NumPy's indexing and broadcasting."""

from __future__ import annotations

import enum
import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model import affine, operations, ratios
from prunus.csp.model.arithmetic import Extreme, Sum
from prunus.csp.model.domain import Integers, is_integer
from prunus.csp.model.errors import MAX_VARIABLES, ModelError
from prunus.csp.model.expressions import (
    ATOM,
    MOST_SHOWN,
    OPERATIONS,
    Assignment,
    Expression,
    Operators,
    Text,
    Writer,
)
from prunus.csp.model.frames import Labelled, aligned, is_frame, unframed
from prunus.csp.model.lazy_cells import Selection, Shifted
from prunus.csp.model.logic import And, Or
from prunus.csp.model.runtime import in_bulk
from prunus.csp.model.usercode.hashing import holds_expression
from prunus.csp.model.variables import Variables

Cells = NDArray[Any]

_SINGLE = (str, bytes, frozenset, enum.Enum)
"""Values that can be iterated, but that nobody means as a row."""


class Array(Operators):
    """Expressions or constants in any shape. `Model.vars` and `array` make them.

    An array indexes, slices, broadcasts and reshapes as in NumPy. It has `@`, and the operators of
    `Expression` element by element, so `q != 0` is an array of conditions. An index may be an
    expression, as in `costs[x]`, `costs[x, y]` or `costs[:, x]`. If such an index is negative or
    too large, the nearest comparison is false. Shapes that do not fit together raise a
    `ModelError`.

    Attributes:
        shape: The length of each axis, as a tuple.
    """

    def __init__(self, content: Shifted | Selection[Any] | Cells) -> None:
        self.shifted = content if isinstance(content, Shifted) else None
        self.lazy = None if isinstance(content, np.ndarray) else content
        self._cells = content if isinstance(content, np.ndarray) else None
        self.shape: tuple[int, ...] = content.shape

    @property
    def cells(self) -> Cells:
        if self._cells is None:
            assert self.lazy is not None
            with in_bulk(self.size):
                self._cells = np.fromiter(self.lazy.cells(), object, self.size).reshape(self.shape)
        return self._cells

    @property
    def _content(self) -> Any:
        return self._cells if self.lazy is None else self.lazy

    @functools.cached_property
    def owner(self) -> Variables | None:
        return self._together.owner if self.lazy is None else self.lazy.owner

    @functools.cached_property
    def needs(self) -> Expression | None:
        return self._together.needs if self.lazy is None else None

    @functools.cached_property
    def _together(self) -> Expression:
        return Expression(tuple(x for x in self.cells.flat if isinstance(x, Expression)), 0, 0)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Cells:
        return np.array(self.cells, dtype)

    def __iter__(self) -> Iterator[Any]:
        if self.ndim == 1:
            return iter(self.cells)
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if len(parts) == len(self.shape) and all(type(part) is int for part in parts):
            if self._cells is not None:
                return self._cells[key]
            if self.lazy is not None:
                return self.lazy.at(parts)
        if any(holds_expression(part) or getattr(part, "dtype", None) == "O" for part in parts):
            return OPERATIONS["index"](self, parts)
        return self._reshaped(lambda content: content[key])

    def _reshaped(self, change: Callable[[Any], Any]) -> Any:
        if self.lazy is None:
            changed = change(self.cells)
            return Array(changed) if isinstance(changed, np.ndarray) else changed
        return _array_or_cell(self.lazy.reshaped(change))

    def reshape(self, *shape: Any) -> Array:
        """The same elements in another shape.

        Args:
            *shape: The new lengths, one by one or as a tuple. One may be -1, for whatever is left.

        Returns:
            An array of that shape, filled row by row.

        Raises:
            ValueError: The shape has another number of elements.
        """
        return array(self._reshaped(lambda content: content.reshape(*shape)))

    def ravel(self) -> Array:
        """All the elements along one axis. `ravel` and `flatten` are the same.

        Returns:
            A one-dimensional array of the elements, row by row.
        """
        return self if self.ndim == 1 else self.reshape(-1)

    flatten = ravel

    @property
    def flat(self) -> Array:
        """All the elements along one axis, as `ravel()` gives them."""
        return self.ravel()

    def transpose(self, *axes: Any) -> Array:
        """The same elements with the axes in another order.

        Args:
            *axes: The old axes in their new order. With none, the order is reversed.

        Returns:
            The transposed array.

        Raises:
            ValueError: `axes` does not name each axis once.
        """
        return array(self._reshaped(lambda content: content.transpose(*axes)))

    @property
    def T(self) -> Array:
        """The array with its axes reversed, as `transpose()` gives it."""
        return self.transpose()

    def diagonal(self, offset: int = 0) -> Array:
        """A diagonal of the first two axes.

        Args:
            offset: How far it lies above the main diagonal or, if negative, below it.

        Returns:
            An array of the elements `[i, i + offset]`.

        Raises:
            ValueError: The array has fewer than two axes.
        """
        return array(self._reshaped(lambda content: content.diagonal(offset)))

    def tolist(self) -> Any:
        """The elements in Python lists.

        Returns:
            Nested lists of the expressions and constants, with a level for each axis.
        """
        return self.cells.tolist()

    def _axes(self, axis: Any) -> Sequence[int]:
        return range(self.ndim) if axis is None else np.atleast_1d(axis).tolist()

    def _reduce(self, combine: Callable[[list[Any]], Any], axis: Any) -> Any:
        axes = self._axes(axis)
        moved = np.moveaxis(self.cells, axes, range(-len(axes), 0))
        shape = moved.shape[: self.ndim - len(axes)]
        rows = moved.reshape(math.prod(shape), math.prod(moved.shape[len(shape) :])).tolist()
        if not shape:
            return combine(rows[0])
        return Array(np.fromiter(map(combine, rows), object, len(rows)).reshape(shape))

    def sum(self, axis: Any = None, out: None = None) -> Any:
        """The sum of the elements. A condition counts as 0 or 1.

        Args:
            axis: The axis or axes to reduce. By default, all of them.
            out: Ignored. It is there because `numpy.sum` passes it.

        Returns:
            An expression or, if any axis is left, an array of them.

        Raises:
            TypeError: An element has values that are not numbers.
        """
        sums = affine.total(self._content, self._axes(axis))
        return self._reduce(_total, axis) if sums is None else _array_or_cell(sums)

    def min(self, axis: Any = None, out: None = None) -> Any:
        """The least of the elements.

        Args:
            axis: The axis or axes to reduce. By default, all of them.
            out: Ignored. It is there because `numpy.min` passes it.

        Returns:
            An expression or, if any axis is left, an array of them.

        Raises:
            TypeError: An element has values that are not numbers.
            ModelError: There are no elements to choose from.
        """
        return self._reduce(functools.partial(extreme, sign=-1), axis)

    def max(self, axis: Any = None, out: None = None) -> Any:
        """The greatest of the elements.

        Args:
            axis: The axis or axes to reduce. By default, all of them.
            out: Ignored. It is there because `numpy.max` passes it.

        Returns:
            An expression or, if any axis is left, an array of them.

        Raises:
            TypeError: An element has values that are not numbers.
            ModelError: There are no elements to choose from.
        """
        return self._reduce(functools.partial(extreme, sign=1), axis)

    def all(self, axis: Any = None, out: None = None) -> Any:
        """The condition that every element holds.

        Args:
            axis: The axis or axes to reduce. By default, all of them.
            out: Ignored. It is there because `numpy.all` passes it.

        Returns:
            A condition or, if any axis is left, an array of them.

        Raises:
            TypeError: An element is not a condition.
        """
        if axis is None and (rows := OPERATIONS["rows"](self)) is not None:
            return rows
        return self._reduce(lambda row: And(tuple(map(operations.condition, row))), axis)

    def any(self, axis: Any = None, out: None = None) -> Any:
        """The condition that at least one element holds.

        Args:
            axis: The axis or axes to reduce. By default, all of them.
            out: Ignored. It is there because `numpy.any` passes it.

        Returns:
            A condition or, if any axis is left, an array of them.

        Raises:
            TypeError: An element is not a condition.
        """
        return self._reduce(lambda row: Or(tuple(map(operations.condition, row))), axis)

    def __matmul__(self, other: Any) -> Any:
        return _matrix_product(self, _factor(other))

    def __rmatmul__(self, other: Any) -> Any:
        return _matrix_product(_factor(other), self)

    def evaluate(self, assignment: Assignment) -> Integers:
        """The codes of a flat array of expressions. The first axis runs over the elements."""
        if self.shifted is not None and isinstance(assignment.codes, np.ndarray):
            offsets = self.shifted.offsets.reshape(-1, *[1] * (assignment.codes.ndim - 1))
            return assignment.codes[self.shifted.indices] + offsets
        codes = list(map(assignment, self.cells))
        if any(isinstance(code, np.ndarray) for code in codes):
            codes = list(np.broadcast_arrays(*codes))
        return np.array(codes, np.int64)

    def written(self, writer: Writer) -> Text:
        if self.shifted is not None and self.shifted.is_whole_block():
            name, offsets = self.shifted.block.name, self.shifted.offsets.ravel()
            shown = [x if x is ... else int(x) for x in _ends(offsets)]
            return f"{name} + [{writer.join(shown)}]" if offsets.any() else name, ATOM
        return f"[{writer.join(_ends(self))}]" if self.ndim else writer.text(self[()]), ATOM


def _array_or_cell(content: Shifted | Selection[Any]) -> Any:
    return Array(content) if content.shape else content.at(())


def _ends(values: Any) -> list[Any]:
    """The items to show. The others are not looked at, so they need no objects."""
    if len(values) <= MOST_SHOWN:
        return [values[place] for place in range(len(values))]
    return [values[0], values[1], values[2], ..., values[-1]]


def _total(row: list[Any]) -> Expression:
    terms = tuple(map(ratios.operand, row))
    return ratios.total(terms) if _has_ratio(terms) else Sum(terms, (1,) * len(row))


def _has_ratio(terms: Sequence[Expression]) -> bool:
    return ratios.Ratio in map(type, terms)


def weighted_total(weights: list[Any], values: list[Any]) -> Expression:
    for factors, terms in ((weights, values), (values, weights)):
        if all(map(is_integer, factors)) and not _has_ratio(own := (*map(ratios.operand, terms),)):
            return Sum(own, tuple(map(int, factors)))
    return _total(list(map(operations.SCALAR["*"], weights, values)))


def extreme(row: list[Any], sign: int) -> Expression:
    if not row:
        raise ModelError("there is no least or greatest of no values")
    if _has_ratio(terms := tuple(map(ratios.operand, row))):
        return ratios.lifted(lambda *parts: Extreme(parts, sign), terms)
    return Extreme(terms, sign)


def _factor(value: Any) -> Any:
    value = as_printed(unframed(value))
    return value if _is_numbers(value) else array(value)


def as_printed(value: Any) -> Any:
    """An array of short floats as the long ones that print alike: 12.49, and not 12.4899997."""
    is_short = type(value) is np.ndarray and value.dtype.kind == "f" and value.itemsize < 8
    return value.astype(str).astype(float) if is_short else value


def _is_numbers(value: Any) -> bool:
    """Whether it is an array that is best not turned into objects."""
    return type(value) is np.ndarray and value.dtype.kind in "iubf"


def _matrix_product(left: Any, right: Any) -> Any:
    if not (0 < left.ndim <= 2 and 0 < right.ndim <= 2) or left.shape[-1] != right.shape[0]:
        raise ModelError(f"`@` cannot multiply the shapes {left.shape} and {right.shape}")
    if left.ndim == right.ndim == 1:
        return weighted_total(left.tolist(), right.tolist())
    return (left * right).sum(-1) if right.ndim == 1 else (left[..., None] * right).sum(-2)


def array(values: Any) -> Array:
    """An array of constants or expressions, which variables can index: `array(costs)[x]`.

    Args:
        values: Nested lists or other collections, a NumPy array, a Series or a DataFrame. The
            labels of pandas are dropped, and a string is one value.

    Returns:
        An `Array` of that shape.

    Raises:
        ModelError: The rows differ in length, or a Series or a DataFrame has a missing cell.
        TypeError: `values` is a mapping.
    """
    return array_of(values, is_nested)


def array_of(values: Any, opens: Callable[[Any], bool]) -> Array:
    """`opens` tells the collections that make an axis from those that are single values."""
    if isinstance(values := unframed(values), Array):
        return values
    if isinstance(values, np.ndarray):
        return Array(np.asarray(values).astype(object))
    if not opens(values):
        return Array(boxed(values))
    items = _items(values)
    if set(map(type, items)) == {int} or not any(map(opens, items)):
        return Array(np.fromiter(items, object, len(items)))
    rows = [array_of(item, opens).cells for item in items]
    if len({row.shape for row in rows}) > 1:
        raise ModelError("the rows of an array must have the same length")
    return Array(np.stack(rows))


def is_nested(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, _SINGLE)


def is_nested_beside_tuples(value: Any) -> bool:
    """Where variables range over tuples, a tuple of constants is one value."""
    return holds_expression(value) if isinstance(value, tuple) else is_nested(value)


def flat_array(*values: Any, opens: Callable[[Any], bool] = is_nested, rows: bool = False) -> Array:
    """All the elements of some arrays and lists, however nested, in one row.

    If `rows`, a large array of linear comparisons gives one condition for them all.
    """
    if len(values) == 1 and isinstance(values[0], Array | Labelled) and not rows:
        return array(values[0]).ravel()
    if len(values) == 1 and type(values[0]) in (list, tuple) and _are_single(values[0], opens):
        return Array(np.fromiter(values[0], object, len(values[0])))
    items: list[Any] = []

    def gather(collection: Iterable[Any]) -> None:
        for value in collection:
            if type(value) is int or isinstance(value, Expression):
                items.append(value)
            elif rows and (whole := OPERATIONS["rows"](value)) is not None:
                items.append(whole)
            elif isinstance(value, Array | np.ndarray) or is_frame(value):
                items.extend(array(value).cells.flat)
            elif opens(value):
                gather(_items(value))
            else:
                items.append(value)

    gather(values)
    return Array(np.fromiter(items, object, len(items)))


def _are_single(values: Any, opens: Callable[[Any], bool]) -> bool:
    """Whether it is a flat collection of integers and expressions, as most are."""
    kinds = set(map(type, values))
    return all(kind is int or issubclass(kind, Expression) for kind in kinds) and opens(values)


def _items(values: Iterable[Any]) -> list[Any]:
    if isinstance(values, Mapping):
        raise TypeError("expected a list, not a mapping; pass its .values()")
    if isinstance(values, range) and values[MAX_VARIABLES:]:
        raise ModelError(f"{values} is too long for an array; the limit is {MAX_VARIABLES:,}")
    return list(values)


def boxed(value: Any) -> Cells:
    """An array with no axes, even if the value is a tuple."""
    box = np.empty((), object)
    box[()] = value
    return box


def has_tuples(cell: Any) -> bool:
    """Whether an expression, or one in an array, may have a tuple as its value."""
    if not isinstance(cell, Expression | Array):
        return False
    if cell.owner is None or not cell.owner.labels.has_tuples:
        return False
    if isinstance(cell, Expression):
        return cell.labelled and type(cell) is not ratios.Ratio
    if cell.lazy is not None:
        return cell.shifted is not None and cell.shifted.block.domain.labelled
    return any(map(has_tuples, cell.cells.flat))


def apply(name: str, *operands: Any) -> Any:
    """An operator on expressions, or element by element on arrays."""
    if any(map(isinstance, operands, repeat(Labelled))):
        return OPERATIONS["keyed"](name, *operands)
    operands = tuple(map(unframed, aligned(*operands)))
    if name in ("+", "-", "*", "/"):
        operands = tuple(map(as_printed, operands))
    if name in ("+", "-"):
        left, right = operands if name == "-" or isinstance(operands[0], Array) else operands[::-1]
        old = left.shifted if isinstance(left, Array) else None
        if old is not None and (new := affine.shift(old, right, 1 if name == "+" else -1)):
            return Array(new)
    whole_tuples = name == "where" or any(map(has_tuples, operands))
    opens = is_nested_beside_tuples if whole_tuples else is_nested
    rows = (list, tuple, range, np.ndarray)
    arrays = [
        array_of(x, opens) if isinstance(x, rows) and opens(x) and not _is_numbers(x) else x
        for x in operands
    ]
    if name in affine.OPERATORS:
        contents = (x._content if isinstance(x, Array) else x for x in arrays)
        if (combined := affine.combine(name, *contents)) is not None:
            return Array(combined)
    return _broadcast(operations.SCALAR[name], [array(x) if _is_numbers(x) else x for x in arrays])


def _broadcast(function: Callable[..., Any], operands: Sequence[Any]) -> Any:
    if not any(isinstance(operand, Array) for operand in operands):
        return function(*operands)
    cells = broadcast_cells(operands)
    with in_bulk(cells[0].size):
        made = np.fromiter(map(function, *(x.flat for x in cells)), object, cells[0].size)
    return Array(made.reshape(cells[0].shape)) if cells[0].ndim else made[0]


def broadcast_cells(operands: Sequence[Any]) -> list[Cells]:
    cells = [x.cells if isinstance(x, Array) else boxed(x) for x in operands]
    try:
        return list(np.broadcast_arrays(*cells))
    except ValueError:
        shapes = " and ".join(str(x.shape) for x in cells)
        raise ModelError(f"arrays of the shapes {shapes} do not fit together") from None


def _is_in(operand: Any, values: Iterable[Any]) -> Any:
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise TypeError(f"isin needs a collection of values, not {values!r}")
    listed = values if isinstance(values, range) else _listed(values)
    return _broadcast(lambda cell: operations.is_in(cell, listed), [operand])


def _listed(values: Iterable[Any]) -> list[Any]:
    return list(unframed(values).flat if is_frame(values) else values)


OPERATIONS.update(apply=apply, isin=_is_in)
