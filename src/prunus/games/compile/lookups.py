"""Constant dicts and sets, looked up by keys that are known only at run time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from prunus.games.compile import integers, lists
from prunus.games.compile.conversion import number
from prunus.games.compile.flow import Label
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.values import (
    INTEGERS,
    Array,
    Const,
    Int,
    Object,
    Tuple,
    Value,
    constant_of,
    literal,
    parts,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_FEW_KEYS = 8
_LARGEST_GRID = 1 << 16


def contains(t: Translator, keys: Collection[Any], key: Value) -> Value:
    return look_up(t, dict.fromkeys(keys, True), key, lambda: Const(False))


def look_up(
    t: Translator, table: dict[Any, Any], key: Value, missing: Callable[[], Value]
) -> Value:
    return t.split(key, lambda option: _look_up(t, table, option, missing))


def _look_up(
    t: Translator, table: dict[Any, Any], key: Value, missing: Callable[[], Value]
) -> Value:
    if constant := constant_of(key):
        if not isinstance(constant.obj, Hashable):
            t.fail()
        return Const(table[constant.obj]) if constant.obj in table else missing()
    if any(
        isinstance(part, Array | Object) or getattr(part, "cls", None) is list
        for part in parts(key)
    ):
        t.fail()
    if len(table) > _FEW_KEYS and (index := _by_grid(t, list(table), key)):
        values = lists.as_list(t, Const(tuple(table.values())))
        assert values is not None
        present = integers.compare(t, "ge", index, lists.ZERO)
        return t.choose(present, lambda: lists.item(t, values, index), missing)

    def one_by_one(end: Label) -> Value:
        for candidate, value in table.items():
            t.leave_if(t.equal(key, Const(candidate)), end, Const(value))
        return missing()

    return t.region(one_by_one)


def _by_grid(t: Translator, keys: Sequence[Any], key: Value) -> Int | None:
    """The key's place among the keys, or -1, where they are points of a small grid."""
    key = unpacked(key)
    if isinstance(key, Tuple) and all(
        isinstance(k, tuple) and len(k) == len(key.items) for k in keys
    ):
        points, coordinates = list(keys), [number(item) for item in key.items]
    else:
        points, coordinates = [(k,) for k in keys], [number(key)]
    if not all(isinstance(x, INTEGERS) for point in points for x in point):
        return None
    axes = [range(int(min(axis)), int(max(axis)) + 1) for axis in zip(*points, strict=True)]
    if math.prod(axis.stop - axis.start for axis in axes) > _LARGEST_GRID:
        return None
    numbers = [x for x in coordinates if isinstance(x, Int)]
    if len(numbers) < len(coordinates):
        return None
    places = {tuple(point): place for place, point in enumerate(points)}
    grid = lists.as_list(
        t, Const(tuple(places.get(point, -1) for point in itertools.product(*axes)))
    )
    assert grid is not None

    def search(end: Label) -> Value:
        at = lists.ZERO
        for x, axis in zip(numbers, axes, strict=True):
            t.leave_if(t.f.negate(integers.inside(t, x, axis[0], axis[-1])), end, literal(-1))
            step = integers.subtract(t, integers.assume(t, x, axis[0], axis[-1]), literal(axis[0]))
            at = integers.add(t, integers.multiply(t, at, literal(len(axis))), step)
        return lists.item(t, grid, at)

    index = t.region(search)
    assert isinstance(index, Int)
    return index
