"""Python's operators on values of any sort."""

from __future__ import annotations

import dataclasses
import enum
import operator
from collections.abc import Callable, Set
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.games.compile import integers, iteration, lists, lookups, numbers, prelude, views
from prunus.games.compile.conversion import number
from prunus.games.compile.integers import COMPARISONS
from prunus.games.compile.ir import Bit
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.sampling import STRINGS
from prunus.games.compile.signals import UnsupportedError
from prunus.games.compile.values import (
    BOOL,
    NONE,
    Const,
    Float,
    Int,
    List,
    Object,
    Position,
    Range,
    Tuple,
    Union,
    Value,
    cells_of,
    constant_of,
    type_name,
    types_of,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_SCALARS = (int, float, str, bytes, range, frozenset, type(None), np.generic, enum.Enum)
_LARGEST_FOLDED = 1 << 12
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def is_immutable(obj: Any) -> bool:
    return all(map(is_immutable, obj)) if type(obj) is tuple else isinstance(obj, _SCALARS)


def fold(t: Translator, function: Callable[..., Any], *operands: Value) -> Const | None:
    """Work out now what depends on nothing but immutable constants."""
    constants = [constant_of(operand) for operand in operands]
    objects = [constant.obj for constant in constants if constant]
    if len(objects) < len(operands) or not all(map(is_immutable, objects)):
        return None
    if function in (operator.pow, operator.lshift, operator.mul, pow) and any(
        isinstance(obj, int) and abs(obj) > _LARGEST_FOLDED for obj in objects[1:]
    ):
        return None
    try:
        with np.errstate(all="raise"):
            result = function(*objects)
    except Exception:
        t.fail()
    return Const(result) if is_immutable(result) else None


def _pairwise(t: Translator, a: Value, b: Value, action: Callable[[Value, Value], Value]) -> Value:
    return t.split(a, lambda x: t.split(b, lambda y: action(x, y)))


def _is_a(value: Value, cls: Any) -> bool:
    return all(issubclass(kind, cls) for kind in types_of(value))


def binary(t: Translator, name: str, left: Value, right: Value) -> Value:
    return _pairwise(t, left, right, lambda a, b: _binary(t, name, a, b))


def _binary(t: Translator, name: str, a: Value, b: Value) -> Value:
    if method := t.special(a, f"__{name.rstrip('_')}__"):
        return t.call(method, b)
    if method := t.special(b, f"__r{name.rstrip('_')}__"):
        return t.call(method, a)
    if folded := fold(t, getattr(operator, name), a, b):
        return folded
    if _is_a(a, np.ndarray) or _is_a(b, np.ndarray):
        if name == "matmul":
            return t.call(Const(np.dot), a, b)
        return views.elementwise(t, lambda x, y: _binary(t, name, x, y), a, b)
    x, y = number(a), number(b)
    if isinstance(x, Int | Float) and isinstance(y, Int | Float):
        return numbers.binary(t, name, x, y)
    if name == "add" and any(_is_a(a, cls) and _is_a(b, cls) for cls in (list, tuple)):
        return _concatenate(t, a, b)
    for items, times in ((a, y), (b, x)):
        if name == "mul" and isinstance(times, Int) and (listed := lists.as_list(t, items)):
            return lists.repeat(t, listed, times)
    if name == "or_" and isinstance(a, Const) and isinstance(b, Const) and _is_a(b, type):
        return Const(a.obj | b.obj)
    if NONE in (a, b):
        t.fail()
    raise UnsupportedError(f"this operator does not compile for {type_name(a)} and {type_name(b)}")


def _concatenate(t: Translator, a: Value, b: Value) -> Value:
    a, b = unpacked(a), unpacked(b)
    if isinstance(a, Tuple) and isinstance(b, Tuple) and t.loop_depth == 0:
        return Tuple(a.items + b.items)
    first, second = lists.as_list(t, a), lists.as_list(t, b)
    assert first and second
    return lists.concatenate(t, first, second)


def unary(t: Translator, name: str, operand: Value) -> Value:
    def one(a: Value) -> Value:
        if method := t.special(a, f"__{name}__"):
            return t.call(method)
        if _is_a(a, np.ndarray):
            return views.elementwise(t, one, a)
        if not (name == "invert" and _is_a(a, bool)) and (
            folded := fold(t, getattr(operator, name), a)
        ):
            return folded
        if isinstance(x := number(a), Int | Float):
            return numbers.unary(t, name, x)
        t.fail()

    return t.split(operand, one)


def truth(t: Translator, value: Value) -> Bit:
    if isinstance(value, Union):
        return truth(t, t.split(value, lambda option: integers.from_bit(t, truth(t, option))))
    if method := t.special(value, "__bool__") or t.special(value, "__len__"):
        return truth(t, t.call(method))
    if isinstance(value, Int | Float):
        return numbers.truth(t, value)
    if _is_a(value, np.ndarray):
        return truth(t, iteration.unpack(t, t.call(Const(np.ravel), value), 1)[0])
    if isinstance(value, Const):
        return bool(value.obj)
    if isinstance(value, Tuple):
        return bool(value.items) or not issubclass(value.cls, tuple)
    if isinstance(value, List | Range) and (indexed := iteration.as_indexed(t, value)):
        return numbers.truth(t, indexed.length())
    return True


def compare(t: Translator, relation: str, left: Value, right: Value) -> Value:
    return _pairwise(t, left, right, lambda a, b: _compare(t, relation, a, b))


def equal(t: Translator, a: Value, b: Value) -> Bit:
    return truth(t, compare(t, "eq", a, b))


def _compare(t: Translator, relation: str, a: Value, b: Value) -> Value:
    for mine, other, name in ((a, b, relation), (b, a, _MIRRORED[relation])):
        if method := t.special(mine, f"__{name}__"):
            return t.call(method, other)
    if folded := fold(t, COMPARISONS[relation], a, b):
        return folded
    if _is_a(a, np.ndarray) or _is_a(b, np.ndarray):
        return views.elementwise(t, lambda x, y: _compare(t, relation, x, y), a, b)
    x, y = number(a), number(b)
    if isinstance(x, Int | Float) and isinstance(y, Int | Float):
        kinds = numbers.result_kinds(relation, *(_plain_kinds(side) for side in (x, y)))
        return integers.from_bit(t, numbers.compare(t, relation, x, y), kinds)
    if relation == "ne":
        return integers.from_bit(t, t.f.negate(equal(t, a, b)))
    if any(_is_a(a, cls) and _is_a(b, cls) for cls in (list, tuple)):
        return _compare_sequences(t, relation, unpacked(a), unpacked(b))
    if relation == "eq":
        return _unlike_equal(t, unpacked(a), unpacked(b))
    if NONE in (a, b):
        t.fail()
    raise UnsupportedError(f"ordering a {type_name(a)} and a {type_name(b)} does not compile")


def _plain_kinds(value: Int | Float) -> frozenset[type]:
    return frozenset(int if issubclass(kind, enum.Enum) else kind for kind in value.kinds)


def _compare_sequences(t: Translator, relation: str, a: Value, b: Value) -> Value:
    if relation == "eq" and isinstance(a, Tuple) and isinstance(b, Tuple):
        if len(a.items) != len(b.items):
            return Const(False)
    if relation == "eq":
        return t.call(Const(prelude.all_equal), a, b)
    return t.call(Const(prelude.ordered), a, b, Const(COMPARISONS[relation]))


def _unlike_equal(t: Translator, a: Value, b: Value) -> Value:
    """Equality of things that are not both numbers, lists or tuples."""
    if isinstance(a, Tuple) and isinstance(b, Tuple) and a.cls is b.cls:
        fields = dataclasses.fields(a.cls)
        if a.cls.__dataclass_params__.eq and all(part.compare for part in fields):  # type: ignore[attr-defined]
            return t.call(Const(prelude.all_equal), Tuple(a.items), Tuple(b.items))
    elif isinstance(a, Object | Position) and a.cls.__eq__ is object.__eq__ and _is_a(b, a.cls):
        return integers.from_bit(t, identical(t, a, b))
    elif types_of(a) != types_of(b) and not any(
        _is_a(v, np.generic) and _is_a(w, list | tuple) for v, w in ((a, b), (b, a))
    ):
        if all(
            not isinstance(v, Const) or isinstance(v.obj, (*_SCALARS, list, tuple)) for v in (a, b)
        ):
            return Const(False)
    raise UnsupportedError(f"comparing a {type_name(a)} with a {type_name(b)} does not compile")


def identical(t: Translator, left: Value, right: Value) -> Bit:
    return truth(
        t, _pairwise(t, left, right, lambda a, b: integers.from_bit(t, _identical(t, a, b)))
    )


def _identical(t: Translator, a: Value, b: Value) -> Bit:
    shared = types_of(a) & types_of(b)
    if not shared:
        return False
    if isinstance(a, Const) and isinstance(b, Const) and not _is_a(a, tuple):
        return a.obj is b.obj
    x, y = number(a), number(b)
    if isinstance(x, Int) and isinstance(y, Int) and len(x.kinds | y.kinds) == 1:
        if x.kinds == BOOL or _is_a(x, enum.Enum):
            return integers.compare(t, "eq", x, y)
    if isinstance(a, List | Object) and isinstance(b, List | Object) and a.cls is not tuple:
        if not any(cell.traits.constants for value in (a, b) for cell in cells_of(value)):
            nonempty = truth(t, a) if isinstance(a, List) else True
            t.require(nonempty)  # Empty lists take no room, so two may share an address.
            return t.f.let(f"icmp eq ptr {a.ptr}, {b.ptr}")
    if isinstance(a, Position):
        return isinstance(b, Position)
    raise UnsupportedError(f"`is` does not compile for this {type_name(a)}", "use ==")


def contains(t: Translator, container: Value, item: Value) -> Bit:
    return truth(t, t.split(container, lambda option: _contains(t, option, item)))


def _contains(t: Translator, container: Value, item: Value) -> Value:
    if method := t.special(container, "__contains__"):
        return t.call(method, item)
    if folded := fold(t, operator.contains, container, item):
        return folded
    if isinstance(container, Const) and isinstance(container.obj, Set | dict):
        return lookups.contains(t, container.obj, item)
    if _is_a(container, str):
        raise UnsupportedError(*STRINGS)
    if _is_a(container, np.ndarray):
        return t.call(Const(np.any), compare(t, "eq", container, item))
    if (span := iteration.as_range(container)) and isinstance(number(item), Int):
        return t.call(Const(prelude.in_range), item, span.start, span.stop, span.step)
    return t.call(Const(prelude.contains), container, item)
