"""Copies of functions that can reach nothing that would tell a symbol from a number."""

from __future__ import annotations

import dis
import functools
from collections import ChainMap
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from prunus.csp.late_binding import globals_read
from prunus.csp.tracing import views
from prunus.csp.tracing.path import Untraceable
from prunus.csp.tracing.substitutes import SUBSTITUTES
from prunus.csp.tracing.symbols import PLAIN, is_plain

_MAX_ITEMS = 1 << 21
_COPIED_AT_ONCE = 64

_TELLING = ("IS_OP", "NONE", "MATCH_", "PUSH_EXC_INFO", "IMPORT_", "_GLOBAL", "_ATTR", "WITH")
"""Parts of the names of instructions that test identity or type, catch errors, or have effects."""

_READING = ("LOAD_GLOBAL", "LOAD_ATTR")
_TABLES = (np.int64, np.float64, np.bool_)
_VIEWS: dict[type, Any] = {
    list: views.List,
    tuple: views.Tuple,
    set: views.Set,
    frozenset: frozenset,
}


class Sandbox:
    def __init__(self) -> None:
        self._admitted: dict[int, tuple[Any, Any]] = {}
        """Each original is kept beside its stand-in, so that no other object gets its id."""

        self._items = 0

    def admit(self, value: Any) -> Any:
        """What traced code sees in place of a value from its surroundings."""
        if is_plain(value):
            return value
        if id(value) in SUBSTITUTES:
            return SUBSTITUTES[id(value)]
        if id(value) not in self._admitted:
            self._admitted[id(value)] = value, self._stand_in(value)
        return self._admitted[id(value)][1]

    def _stand_in(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self._function(value)
        if value is range:
            return views.Range
        if type(value) is range:
            return views.Range(value.start, value.stop, value.step)
        if isinstance(value, MethodType):
            return functools.partial(self.admit(value.__func__), self.admit(value.__self__))
        if type(value) is functools.partial:
            given = map(self.admit, value.args)
            return functools.partial(self.admit(value.func), *given, **self.admit(value.keywords))
        if type(value) is np.ndarray and value.ndim and value.dtype in _TABLES:
            return views.Table(value)
        if type(value) is dict or type(value) in _VIEWS:
            return self._collection(value)
        return views.Attributes(value, self.admit)

    def _collection(self, value: Any) -> Any:
        self._items += len(value)
        if self._items > _MAX_ITEMS:
            raise Untraceable
        if isinstance(value, dict):
            return views.Dict({self.admit(key): self.admit(item) for key, item in value.items()})
        if set(map(type, value)) <= PLAIN:
            return _VIEWS[type(value)](value)
        if isinstance(value, list | tuple) and len(value) > _COPIED_AT_ONCE:
            return views.Rows(value, self.admit)
        return _VIEWS[type(value)](map(self.admit, value))

    def _function(self, function: FunctionType) -> FunctionType:
        if not _is_innocent(function.__code__):
            raise Untraceable
        names: dict[str, Any] = {"__builtins__": {}}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, names, None, None, cells)
        self._admitted[id(function)] = function, copy  # It may call itself.
        scope = ChainMap(function.__globals__, function.__builtins__)  # type: ignore[attr-defined, unused-ignore]
        for name in globals_read(function.__code__):
            names[name] = self.admit(scope[name])
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.admit(original.cell_contents)
        copy.__defaults__ = tuple(map(self.admit, function.__defaults__ or ()))
        copy.__kwdefaults__ = dict(self.admit(function.__kwdefaults__ or {}))
        return copy


@functools.lru_cache(maxsize=1024)
def _is_innocent(code: CodeType) -> bool:
    for step in dis.get_instructions(code):
        if step.opname not in _READING and any(part in step.opname for part in _TELLING):
            return False
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval.startswith("_"):
            return False  # Such as `a.__class__`.
        if step.opname in ("STORE_DEREF", "DELETE_DEREF") and step.argval in code.co_freevars:
            return False  # `nonlocal`
    return all(_is_innocent(inner) for inner in code.co_consts if isinstance(inner, CodeType))
