"""NumPy arrays as strided views: indexing, slicing, and elementwise results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from prunus.games.compile import array_prelude, integers, lists, numbers
from prunus.games.compile.conversion import get, in_memory, item_size, number, put
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.lists import ONE, ZERO
from prunus.games.compile.signals import UnsupportedError
from prunus.games.compile.values import (
    NONE,
    Array,
    Const,
    Float,
    Indexed,
    Int,
    Slice,
    Tuple,
    Union,
    Value,
    literal,
    type_name,
    types_of,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

Make = Callable[[Sequence[Int]], Value]


def as_array(t: Translator, value: Value) -> Array | None:
    if isinstance(value, Const) and isinstance(value.obj, np.ndarray):
        value = in_memory(t, value)
    return value if isinstance(value, Array) else None


def to_array(t: Translator, value: Value) -> Array:
    """`np.asarray`, for lists and tuples too."""
    if array := as_array(t, value):
        return array
    items = lists.as_list(t, value)
    if items is None:
        if value == NONE:
            t.fail()
        raise UnsupportedError(f"a {type_name(value)} does not compile as an array")
    size = lists.length(t, items)
    t.require(numbers.truth(t, size))  # An empty list would make an array of floats.
    first = lists.item(t, items, ZERO)
    if isinstance(number(first), Int | Float):
        return build(t, [size], lambda at: lists.item(t, items, at[0]))
    inner = to_array(t, first).dims

    def element(at: Sequence[Int]) -> Value:
        row = to_array(t, lists.item(t, items, at[0]))
        for dim, other in zip(row.dims, inner, strict=True):
            t.require(integers.compare(t, "eq", dim, other))
        return element_at(t, row, at[1:])

    return build(t, [size, *inner], element)


def size(t: Translator, dims: Sequence[Int]) -> Int:
    return functools.reduce(lambda a, b: integers.multiply(t, a, b), dims, ONE)


def shifted(t: Translator, array: Array, axis: int, by: Int) -> str:
    offset = t.f.let(f"mul i64 {by.reg}, {array.strides[axis].reg}")
    return t.f.element(array.ptr, offset, item_size(array.cell))


def _without(t: Translator, array: Array, axis: int, at: Int) -> Array:
    dims, strides = (row[:axis] + row[axis + 1 :] for row in (array.dims, array.strides))
    return Array(array.cell, array.dtype, dims, strides, shifted(t, array, axis, at))


def _scalar_if_due(t: Translator, array: Array) -> Value:
    return array if array.dims else get(t, array.ptr, array.cell)


def along(t: Translator, array: Array, axis: int, at: Int) -> Value:
    """The part of an array at an index of one axis, which is known to be in range."""
    return _scalar_if_due(t, _without(t, array, axis, at))


def _place(t: Translator, array: Array, at: Sequence[Int]) -> str:
    for index in at:
        array = _without(t, array, 0, index)
    return array.ptr


def element_at(t: Translator, array: Array, at: Sequence[Int]) -> Value:
    return get(t, _place(t, array, at), array.cell)


def each_index(t: Translator, dims: Sequence[Int], body: Callable[[Sequence[Int]], object]) -> None:
    def nest(chosen: tuple[Int, ...]) -> None:
        if len(chosen) == len(dims):
            body(chosen)
        else:
            t.count(lambda: dims[len(chosen)], lambda at: nest((*chosen, at)))

    nest(())


def flat(t: Translator, array: Array) -> Indexed:
    def item(at: Int) -> Value:
        indices = []
        for dim in reversed(array.dims[1:]):
            indices.append(integers.divide(t, at, dim, remainder=True))
            at = integers.divide(t, at, dim, remainder=False)
        return element_at(t, array, [at, *reversed(indices)])

    count = size(t, array.dims)
    return Indexed(lambda: count, item)


def contiguous_strides(t: Translator, dims: Sequence[Int]) -> tuple[Int, ...]:
    return tuple(size(t, dims[axis + 1 :]) for axis in range(len(dims)))


def build(t: Translator, dims: Sequence[Int], make: Make, dtype: type | None = None) -> Array:
    """A new array of `make(indices)`. Without a dtype, it has that of its items."""
    cell = t.new_cell()
    _, start = lists.reserve(t, cell, size(t, dims))
    array = Array(cell, dtype or np.float64, tuple(dims), contiguous_strides(t, dims), start)

    def one(at: Sequence[Int]) -> None:
        value = make(at)
        _store(t, replace(array, dtype=dtype or _natural_dtype(value)), at, value)

    each_index(t, dims, one)
    if dtype is None and cell.traits.shape is not None:
        return replace(array, dtype=_natural_dtype(cell.traits.shape))
    return array


def _natural_dtype(value: Value) -> type:
    kinds = [
        int if issubclass(kind, int) and kind is not bool else kind for kind in types_of(value)
    ]
    dtypes = {np.dtype(kind).type for kind in kinds}
    if len(dtypes) > 1 or not issubclass(next(iter(dtypes)), np.integer | np.bool_ | np.float64):
        raise UnsupportedError(f"an array of {type_name(value)} does not compile", "give a dtype")
    return dtypes.pop()


def cast(t: Translator, value: Value, dtype: type) -> Value:
    """A number as an item of an array."""

    def one(option: Value) -> Value:
        found = number(option)
        if not isinstance(found, Int | Float):
            t.fail()
        kinds = frozenset({dtype})
        if dtype is np.float64:
            return Float(kinds, numbers.to_float(t, found))
        if dtype is np.bool_:
            return integers.from_bit(t, numbers.truth(t, found), kinds)
        return replace(numbers.fit(t, numbers.to_int(t, found), kinds), kinds=kinds)

    return t.split(value, one)


def _store(t: Translator, array: Array, at: Sequence[Int], value: Value) -> None:
    value = cast(t, value, array.dtype)
    t.lattice.accept(array.cell, value)
    put(t, _place(t, array, at), array.cell, value)


def _broadcast(t: Translator, operands: Sequence[Value]) -> tuple[Sequence[Int], list[Make]]:
    """The common dimensions, and how to read each operand at an index of them."""
    arrays = [None if isinstance(number(x), Int | Float) else to_array(t, x) for x in operands]
    rank = max(len(array.dims) for array in arrays if array)
    dims = [ONE] * rank
    for array in filter(None, arrays):
        for axis, dim in enumerate(array.dims, rank - len(array.dims)):
            if dims[axis] == ONE:
                dims[axis] = dim
            elif dim != ONE:
                t.require(integers.compare(t, "eq", dims[axis], dim))

    def reader(operand: Value, array: Array | None) -> Make:
        if array is None:
            return lambda at: operand
        own = array.dims
        return lambda at: element_at(
            t,
            array,
            [ZERO if d == ONE else i for d, i in zip(own, at[rank - len(own) :], strict=True)],
        )

    return dims, list(map(reader, operands, arrays))


def elementwise(t: Translator, function: Callable[..., Value], *operands: Value) -> Value:
    if all(isinstance(number(operand), Int | Float) for operand in operands):
        return function(*operands)
    dims, readers = _broadcast(t, operands)
    return build(t, dims, lambda at: function(*(read(at) for read in readers)))


def _view(t: Translator, array: Array, key: Value) -> Array:
    key = unpacked(key)
    axis = 0
    for part in key.items if isinstance(key, Tuple) else (key,):
        t.require(axis < len(array.dims))
        if isinstance(part, Union):
            part = t.split(
                part, lambda option: x if isinstance(x := number(option), Int) else t.fail()
            )
        if isinstance(part, Slice):
            first, count = lists.slice_bounds(t, array.dims[axis], part.start, part.stop, part.step)
            stride = integers.multiply(t, array.strides[axis], literal(part.step))
            dims, strides = list(array.dims), list(array.strides)
            dims[axis], strides[axis] = count, stride
            array = Array(
                array.cell, array.dtype, tuple(dims), tuple(strides), shifted(t, array, axis, first)
            )
            axis += 1
        elif isinstance(index := number(part), Int) and not index.kinds & {bool, np.bool_}:
            array = _without(t, array, axis, lists.in_range(t, index, array.dims[axis]))
        else:
            raise UnsupportedError(
                f"indexing an array with a {type_name(part)} here does not compile",
                "use ints and slices",
            )
    return array


def _selector(t: Translator, key: Value) -> Array | None:
    """A key that is a mask, or an array or a list of indices."""
    return to_array(t, key) if types_of(key) <= {np.ndarray, list} else None


def get_item(t: Translator, array: Array, key: Value) -> Value:
    selector = _selector(t, key)
    if selector is None:
        return _scalar_if_due(t, _view(t, array, key))
    if selector.dtype is np.bool_:
        return t.call(Const(array_prelude.masked), array, selector)
    rank = len(selector.dims)

    def element(at: Sequence[Int]) -> Value:
        return element_at(t, _view(t, array, element_at(t, selector, at[:rank])), at[rank:])

    return build(t, [*selector.dims, *array.dims[1:]], element, array.dtype)


def set_item(t: Translator, array: Array, key: Value, value: Value) -> None:
    lists.changed(t, array.cell)
    if selector := _selector(t, key):
        if selector.dtype is not np.bool_ or not types_of(value).isdisjoint(
            {np.ndarray, list, tuple}
        ):
            raise UnsupportedError("this assignment to an array does not compile", "use a loop")
        t.call(Const(array_prelude.assign_masked), array, selector, value)
        return
    view = _view(t, array, key)
    if not view.dims or types_of(value).isdisjoint({np.ndarray, list, tuple}):
        each_index(t, view.dims, lambda at: _store(t, view, at, value))
        return
    # NumPy reads the source whole before it writes, even where the two overlap.
    dims, (_, read) = _broadcast(t, [view, elementwise(t, lambda x: x, value)])
    t.require(
        len(dims) == len(view.dims)
        and all(a is b or a == b == ONE for a, b in zip(dims, view.dims, strict=True))
    )
    each_index(t, dims, lambda at: _store(t, view, at, read(at)))


def may_overwrite(old: Value, result: Value) -> bool:
    """Whether NumPy allows `old op= ...` to store this result."""
    source, target = (
        x.obj.dtype.type if isinstance(x, Const) else getattr(x, "dtype", None)
        for x in (result, old)
    )
    return bool(np.can_cast(source, target, "same_kind"))
