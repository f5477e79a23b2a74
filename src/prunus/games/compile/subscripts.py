"""`container[key]`, read and written."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from prunus.games.compile import integers, iteration, lists, lookups, prelude, views
from prunus.games.compile.conversion import NEW_LENGTH, number
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.sampling import STRINGS
from prunus.games.compile.signals import NUMBERS_CURE, UnsupportedError
from prunus.games.compile.values import (
    NONE,
    Const,
    Float,
    Int,
    List,
    Slice,
    Stream,
    Tuple,
    Value,
    constant_of,
    literal,
    type_name,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_PICKED = 4
"""Up to this length, an item of a tuple is picked by comparisons and not from memory."""


def get_item(t: Translator, container: Value, key: Value, *, borrow: bool = False) -> Value:
    return t.split(container, lambda c: t.split(key, lambda k: _get_item(t, c, k, borrow)))


def _get_item(t: Translator, container: Value, key: Value, borrow: bool) -> Value:
    if method := t.special(container, "__getitem__"):
        return t.call(method, key)
    if array := views.as_array(t, container):
        return views.get_item(t, array, key)
    if isinstance(container, Const) and isinstance(container.obj, dict):
        if isinstance(container.obj, defaultdict):
            raise UnsupportedError("a defaultdict grows when it is read", "use dict.get()")
        return lookups.look_up(t, container.obj, key, t.fail)
    if known := _known_item(t, container, key):
        return known
    if isinstance(container, Const) and isinstance(container.obj, str):
        raise UnsupportedError(*STRINGS)
    if isinstance(key, Slice) and (items := lists.as_list(t, container)):
        return lists.take_slice(t, items, key.start, key.stop, key.step, borrow=borrow)
    if isinstance(container, Const) and not isinstance(container.obj, list | tuple | bytes | range):
        container = number(container)
    elif isinstance(index := number(key), Int) and not isinstance(container, Stream):
        if isinstance(small := unpacked(container), Tuple) and 0 < len(small.items) <= _PICKED:
            return _pick(t, small.items, lists.in_range(t, index, literal(len(small.items))))
        if indexed := iteration.as_indexed(t, container):
            return indexed.item(lists.in_range(t, index, indexed.length()))
    if NONE in (container, key) or isinstance(container, Int | Float | List | Tuple):
        t.fail()
    raise UnsupportedError(f"indexing a {type_name(container)} does not compile", NUMBERS_CURE)


def _known_item(t: Translator, container: Value, key: Value) -> Value | None:
    """An item or a slice of a tuple, or an item of a constant, at a place that is known now."""
    parts = (key.start, key.stop) if isinstance(key, Slice) else (key,)
    known = [constant.obj for constant in map(constant_of, parts) if constant]
    if len(known) < len(parts):
        return None
    place = slice(*known, key.step) if isinstance(key, Slice) else known[0]
    try:
        if isinstance(container, Tuple) and issubclass(container.cls, tuple):
            return (
                Tuple(container.items[place]) if isinstance(key, Slice) else container.items[place]
            )
        if isinstance(container, Const) and isinstance(container.obj, tuple | str | range | bytes):
            return Const(container.obj[place])
        if isinstance(container, Const) and isinstance(container.obj, list):
            return None if isinstance(key, Slice) else Const(container.obj[place])
    except (IndexError, TypeError):
        t.fail()
    return None


def _pick(t: Translator, items: tuple[Value, ...], index: Int, at: int = 0) -> Value:
    if at == len(items) - 1:
        return items[at]
    here = integers.compare(t, "eq", index, literal(at))
    return t.choose(here, lambda: items[at], lambda: _pick(t, items, index, at + 1))


def set_item(t: Translator, container: Value, key: Value, value: Value) -> None:
    t.split(container, lambda c: t.split(key, lambda k: _set_item(t, c, k, value)))


def _set_item(t: Translator, container: Value, key: Value, value: Value) -> None:
    if method := t.special(container, "__setitem__"):
        t.call(method, key, value)
    elif isinstance(container, Const) and not (
        container == NONE or isinstance(container.obj, tuple)
    ):
        t.change_constant(container.obj)
    elif array := views.as_array(t, container):
        views.set_item(t, array, key, value)
    elif isinstance(container, List) and isinstance(key, Slice):
        values = t.split(value, lambda option: iteration.collect(t, option, list))
        assert isinstance(values, List)
        first, count = lists.slice_bounds(
            t, lists.length(t, container), key.start, key.stop, key.step
        )
        t.require(integers.compare(t, "eq", count, lists.length(t, values)), NEW_LENGTH)
        t.call(Const(prelude.assign_slice), container, first, Const(key.step), values)
    elif isinstance(container, List) and isinstance(index := number(key), Int):
        lists.set_item(t, container, index, value)
    else:
        t.fail()
