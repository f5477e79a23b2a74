"""The NumPy functions and array methods that compile."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.games.compile import array_prelude, integers, iteration, lists, operators, views
from prunus.games.compile.conversion import number
from prunus.games.compile.lists import ONE, ZERO
from prunus.games.compile.signals import Obstacle, UnsupportedError
from prunus.games.compile.values import (
    NONE,
    Array,
    Const,
    Float,
    Int,
    Method,
    Native,
    Slice,
    Tuple,
    Value,
    constant_of,
    literal,
    types_of,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_DTYPES = (
    np.bool_,
    np.int8,
    np.int16,
    np.int32,
    np.int64,
    np.uint8,
    np.uint16,
    np.uint32,
    np.uint64,
    np.float64,
)
_METHODS = (
    *("all", "any", "argmax", "argmin", "copy", "diagonal", "dot", "max", "mean", "min"),
    *("nonzero", "ravel", "sum", "trace", "transpose"),
)
_BACKWARDS = Slice(NONE, NONE, -1)
_WHOLE = Slice(NONE, NONE, 1)


def _known(value: Value, what: str) -> Any:
    if constant := constant_of(value):
        return constant.obj
    raise UnsupportedError(f"{what} must be a constant to compile", "use a loop")


def _dtype(value: Value, default: type | None) -> type | None:
    dtype = default if value == NONE else np.dtype(_known(value, "a dtype")).type
    if dtype not in (*_DTYPES, None):
        raise UnsupportedError(
            "this dtype does not compile", "use an integer dtype, bool or float64"
        )
    return dtype


def _dims(t: Translator, shape: Value) -> list[Int]:
    sizes = [number(size) for size in iteration.known_items(shape) or [shape]]
    dims = [integers.narrow(t, size, 0, 1 << 25) for size in sizes if isinstance(size, Int)]
    if len(dims) < len(sizes):
        raise UnsupportedError("an array's shape must be an int or a tuple of ints")
    return [replace(dim, kinds=ZERO.kinds) for dim in dims]


def _full(t: Translator, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    return views.build(t, _dims(t, shape), lambda at: fill_value, _dtype(dtype, None))


def _filled(value: float) -> Native:
    return Native(lambda t, shape, dtype=NONE: _full(t, shape, Const(value), dtype))


def _array(t: Translator, source: Value, dtype: Value = NONE) -> Array:
    array = views.to_array(t, source)
    return views.build(
        t, array.dims, lambda at: views.element_at(t, array, at), _dtype(dtype, array.dtype)
    )


def _asarray(t: Translator, source: Value, dtype: Value = NONE) -> Array:
    array = views.to_array(t, source)
    return array if _dtype(dtype, array.dtype) is array.dtype else _array(t, array, dtype)


def _transpose(t: Translator, source: Value) -> Array:
    array = views.to_array(t, source)
    return replace(array, dims=array.dims[::-1], strides=array.strides[::-1])


def _flip(t: Translator, source: Value, axis: Value = NONE) -> Value:
    array = views.to_array(t, source)
    axes = range(len(array.dims))
    chosen = axes if axis == NONE else [_axis(t, array, axis)]
    return views.get_item(
        t, array, Tuple(tuple(_BACKWARDS if a in chosen else _WHOLE for a in axes))
    )


def _axis(t: Translator, array: Array, axis: Value) -> int:
    chosen = _known(axis, "an axis")
    if not isinstance(chosen, int):
        raise UnsupportedError("an axis must be one int to compile")
    t.require(-len(array.dims) <= chosen < len(array.dims))
    return chosen % len(array.dims)


def _diagonal(t: Translator, source: Value, offset: Value = ZERO) -> Array:
    array = views.to_array(t, source)
    if len(array.dims) != 2:
        raise UnsupportedError("only the diagonal of a 2-D array compiles")
    corner = t.call(Const(array_prelude.corner), array, offset)
    assert isinstance(corner, Array)
    dims, strides = integers.smaller(t, *corner.dims), integers.add(t, *corner.strides)
    return replace(corner, dims=(dims,), strides=(strides,))


def _reshape(t: Translator, source: Value, *shape: Value) -> Array:
    """Only a contiguous array is reshaped, since of others NumPy makes a view or a copy."""
    array = views.to_array(t, source)
    for stride, expected in zip(
        array.strides, views.contiguous_strides(t, array.dims), strict=True
    ):
        gaps = Obstacle("an array with gaps is reshaped or ravelled", "use flatten()")
        t.require(integers.compare(t, "eq", stride, expected), gaps)
    sizes = list(iteration.known_items(shape[0]) or shape)
    total, open_axes = views.size(t, array.dims), [constant_of(s) == Const(-1) for s in sizes]
    dims = _dims(
        t, Tuple(tuple(ONE if free else s for s, free in zip(sizes, open_axes, strict=True)))
    )
    if any(open_axes):
        dims[open_axes.index(True)] = integers.divide(
            t, total, views.size(t, dims), remainder=False
        )
    t.require(integers.compare(t, "eq", views.size(t, dims), total))
    return replace(array, dims=tuple(dims), strides=views.contiguous_strides(t, dims))


def _flatten(t: Translator, source: Value) -> Array:
    return _reshape(t, _array(t, source), Const(-1))


def _flat(t: Translator, array: Array) -> Value:
    def run(body: iteration.Body) -> None:
        views.each_index(t, array.dims, lambda at: body(views.element_at(t, array, at)))

    return iteration.new_stream(t, run, views.flat(t, array))


def _reduction(reduce: Callable[..., object]) -> Native:
    def translate(t: Translator, source: Value, axis: Value = NONE) -> Value:
        if isinstance(number(source), Int | Float):
            source = Tuple((source,))
        array = views.to_array(t, source)
        along = None if axis == NONE else _axis(t, array, axis)
        if along is None or len(array.dims) == 1:
            return t.call(Const(reduce), array)

        def lane(at: Sequence[Int]) -> Value:
            key = Tuple((*at[:along], _WHOLE, *at[along:]))
            return t.call(Const(reduce), views.get_item(t, array, key))

        return views.build(t, array.dims[:along] + array.dims[along + 1 :], lane)

    return Native(translate)


def _argwhere(t: Translator, source: Value) -> Value:
    array = views.to_array(t, source)

    def produce(add: Callable[[Value], None]) -> None:
        def consider(at: Sequence[Int]) -> None:
            t.choose(
                operators.truth(t, views.element_at(t, array, at)), lambda: add(Tuple(tuple(at)))
            )

        views.each_index(t, array.dims, consider)

    found = lists.build(t, views.size(t, array.dims).hi, produce, tuple)
    dims = [lists.length(t, found), literal(len(array.dims))]
    return views.build(t, dims, lambda at: t.item(lists.item(t, found, at[0]), at[1]), np.int64)


def _nonzero(t: Translator, source: Value) -> Value:
    found = _transpose(t, _argwhere(t, source))
    return Tuple(tuple(iteration.unpack(t, found, found.dims[0].hi)))


def _where(t: Translator, condition: Value, *choices: Value) -> Value:
    return (
        _mapped(array_prelude.choose).translate(t, condition, *choices) or NONE
        if choices
        else _nonzero(t, condition)
    )


def _mapped(function: Callable[..., object]) -> Native:
    return Native(
        lambda t, *operands: views.elementwise(t, lambda *x: t.call(Const(function), *x), *operands)
    )


def _common(t: Translator, value: Value, *peers: Value) -> Value:
    """A number in the dtype that NumPy gives it among others."""
    specimens = [
        kind(1) if kind in (int, float, bool) or issubclass(kind, np.generic) else 1
        for x in (value, *peers)
        for kind in types_of(x)
    ]
    return views.cast(t, value, np.result_type(*specimens).type)


def _tolist(t: Translator, array: Array) -> Value:
    def item(at: Int) -> Value:
        part = views.along(t, array, 0, at)
        return _tolist(t, part) if isinstance(part, Array) else _item(t, part)

    return lists.tabulate(t, array.dims[0], item, list)


def _item(t: Translator, scalar: Value) -> Value:
    (kind,) = {type(kind(1).item()) for kind in types_of(scalar)}
    return t.call(Const(kind), scalar)


def attribute(t: Translator, value: Value, name: str) -> Value | None:
    if isinstance(value, Const) and isinstance(value.obj, np.dtype):
        return Const(getattr(value.obj, name))
    if name == "item" and all(issubclass(kind, np.generic) for kind in types_of(value)):
        return Native(lambda t: _item(t, value))
    if types_of(value) != {np.ndarray} or not (array := views.as_array(t, value)):
        return None
    attributes: dict[str, Callable[[], Value]] = {
        "T": lambda: _transpose(t, array),
        "astype": lambda: Method(Native(_array), array),
        "dtype": lambda: Const(np.dtype(array.dtype)),
        "fill": lambda: Native(lambda t, x: views.set_item(t, array, Tuple(()), x)),
        "flat": lambda: _flat(t, array),
        "flatten": lambda: Method(Native(_flatten), array),
        "ndim": lambda: Const(len(array.dims)),
        "reshape": lambda: Method(Native(_reshape), array),
        "shape": lambda: Tuple(array.dims),
        "size": lambda: views.size(t, array.dims),
        "tolist": lambda: Method(Native(_tolist), array),
    }
    if name in _METHODS:
        return Method(FUNCTIONS[getattr(np, name)], array)
    if name not in attributes:
        raise UnsupportedError(f"an array's .{name} does not compile", "write it with a loop")
    return attributes[name]()


def _scalar(dtype: type) -> Native:
    return Native(lambda t, value: views.cast(t, value, dtype))


FUNCTIONS: dict[Any, Value] = {
    np.argwhere: Native(_argwhere),
    np.array: Native(_array),
    np.asarray: Native(_asarray),
    np.copy: Native(_array),
    np.diag: Native(lambda t, v, k=ZERO: _diagonal(t, v, k)),
    np.diagonal: Native(_diagonal),
    np.flip: Native(_flip),
    np.fliplr: Native(lambda t, m: _flip(t, m, ONE)),
    np.flipud: Native(lambda t, m: _flip(t, m, ZERO)),
    np.full: Native(_full),
    np.nonzero: Native(_nonzero),
    np.ones: _filled(1.0),
    np.ravel: Native(lambda t, a: _reshape(t, a, Const(-1))),
    np.reshape: Native(_reshape),
    np.transpose: Native(_transpose),
    np.where: Native(_where),
    np.zeros: _filled(0.0),
    array_prelude.common: Native(_common),
    **{dtype: _scalar(dtype) for dtype in _DTYPES},
    **{
        getattr(np, name): _reduction(function)
        for name, function in array_prelude.REDUCTIONS.items()
    },
    **{
        getattr(np, name): _mapped(function) for name, function in array_prelude.ELEMENTWISE.items()
    },
    **{getattr(np, name): Const(function) for name, function in array_prelude.OTHERS.items()},
}
