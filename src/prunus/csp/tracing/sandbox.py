"""Copies of functions that can reach nothing that would tell a symbol from a number."""

from __future__ import annotations

import dis
import enum
import functools
import operator
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, NoReturn

import numpy as np

from prunus.csp.tracing import symbols
from prunus.csp.tracing.symbols import Symbol, Untraceable

_MAX_ITEMS = 100_000

_TELLING = ("IS_OP", "NONE", "MATCH_", "PUSH_EXC_INFO", "IMPORT_", "_GLOBAL", "STORE_ATTR", "WITH")
"""Parts of the names of instructions that test identity or type, catch errors, or have effects."""

_OPERATORS = "add sub mul floordiv truediv mod neg abs lt le gt ge eq ne and_ or_ xor not_"
_HARMLESS = (
    *(abs, all, any, dict, enumerate, filter, iter, len, list, map, next, pow, range, reversed),
    *(frozenset, set, sorted, sum, tuple, zip, functools.reduce),
    *(getattr(operator, name) for name in _OPERATORS.split()),
)
_SUBSTITUTES: dict[int, Any] = {id(function): function for function in _HARMLESS} | {
    id(max): functools.partial(symbols.extreme, 1),
    id(min): functools.partial(symbols.extreme, -1),
    id(int): symbols.integer,
    id(bool): symbols.boolean,
    id(divmod): lambda a, b: (a // b, a % b),
}


def admit(value: Any, copies: dict[int, Any] | None = None) -> Any:
    """What traced code sees in place of a value from its surroundings."""
    if value is None or type(value) in (int, bool, float, str, range):
        return value
    if id(value) in _SUBSTITUTES:
        return _SUBSTITUTES[id(value)]
    copies = {} if copies is None else copies
    if id(value) in copies:
        return copies[id(value)]
    if len(copies) > _MAX_ITEMS:
        raise Untraceable
    if isinstance(value, FunctionType):
        return _copy_function(value, copies)
    if isinstance(value, MethodType):
        return functools.partial(admit(value.__func__, copies), admit(value.__self__, copies))
    if type(value) is functools.partial:
        inner, given = admit(value.func, copies), admit(value.args, copies)
        return functools.partial(inner, *given, **admit(value.keywords, copies))
    if isinstance(value, np.int64) or (type(value) is np.ndarray and value.dtype == np.int64):
        return int(value) if value.ndim == 0 else _Table(value)
    if type(value) in (list, tuple, set, frozenset, dict):
        if len(value) > _MAX_ITEMS:
            raise Untraceable
        return _copy_collection(value, copies)
    return value if isinstance(value, enum.Enum) else _Attributes(value, copies)


def _copy_collection(value: Any, copies: dict[int, Any]) -> Any:
    if isinstance(value, dict):
        return {admit(key, copies): admit(item, copies) for key, item in value.items()}
    items = [admit(item, copies) for item in value]
    kinds: dict[type, Any] = {list: _List, tuple: _Tuple}
    return kinds.get(type(value), type(value))(items)


def _copy_function(function: FunctionType, copies: dict[int, Any]) -> FunctionType:
    names: dict[str, Any] = {"__builtins__": {}}
    cells = tuple(CellType() for _ in function.__closure__ or ())
    copy = copies[id(function)] = FunctionType(function.__code__, names, None, None, cells)
    for name in _globals_read(function.__code__):
        scope = function.__globals__ if name in function.__globals__ else function.__builtins__  # type: ignore[attr-defined]
        names[name] = admit(scope[name], copies)
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = admit(original.cell_contents, copies)
    copy.__defaults__ = tuple(admit(value, copies) for value in function.__defaults__ or ())
    copy.__kwdefaults__ = admit(function.__kwdefaults__, copies)
    return copy


@functools.lru_cache(maxsize=1024)
def _globals_read(code: CodeType) -> frozenset[str]:
    names: set[str] = set()
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            names.add(step.argval)
        elif any(part in step.opname for part in _TELLING):
            raise Untraceable
    if any(name.startswith("_") and name not in names for name in code.co_names):
        raise Untraceable  # Such as `a.__class__`.
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return frozenset(names).union(*map(_globals_read, inner))


def _look_up(items: Any, key: Any, plain: Any) -> Any:
    if isinstance(key, Symbol):
        if items and all(type(item) is int for item in items):
            return symbols.pick(list(items), key)
        if items and all(isinstance(row, _List | _Tuple) for row in items):
            return _Row(list(items), key)
    return plain(items, key)


class _List(list[Any]):
    def __getitem__(self, key: Any) -> Any:
        return _look_up(self, key, list.__getitem__)


class _Tuple(tuple[Any, ...]):
    def __getitem__(self, key: Any) -> Any:
        return _look_up(self, key, tuple.__getitem__)


class _Opaque:
    """Refuses whatever a plain object would answer by default."""

    def _refuse(self, *_: object) -> NoReturn:
        raise Untraceable

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = __str__ = __format__ = __iter__ = _refuse


class _Row(_Opaque):
    """`rows[index]`, waiting for the second index."""

    def __init__(self, rows: list[Any], index: Symbol) -> None:
        self._rows, self._index = rows, index

    def __getitem__(self, column: Any) -> Any:
        if not isinstance(column, Symbol):
            return _List(row[column] for row in self._rows)[self._index]
        height, width = len(self._rows), len(self._rows[0])
        if any(len(row) != width for row in self._rows):
            raise Untraceable
        row, place = _List(range(height))[self._index], _List(range(width))[column]
        return _List(item for line in self._rows for item in line)[row * width + place]


class _Table(_Opaque):
    """A NumPy array, of which only single elements may be read."""

    def __init__(self, values: Any) -> None:
        if values.size > _MAX_ITEMS or values.ndim > 2:
            raise Untraceable
        self._items, self._axes = admit(values.tolist()), values.ndim

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) != self._axes or not all(type(k) in (int, Symbol) for k in keys):
            raise Untraceable
        return functools.reduce(operator.getitem, keys, self._items)


class _Attributes(_Opaque):
    """Any other object, of which only attributes may be read."""

    def __init__(self, target: Any, copies: dict[int, Any]) -> None:
        self._target, self._copies = target, copies

    def __getattr__(self, name: str) -> Any:
        return admit(getattr(self._target, name), dict(self._copies))
