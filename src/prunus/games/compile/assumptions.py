"""What compiled code took for granted: globals, class attributes and functions, as they were.

Code is reused only while all of it still holds, so edited rules are never served stale.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Hashable
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType
from typing import Any

_SELF_EVIDENT = (int, str, NoneType, type, ModuleType, BuiltinFunctionType, property)
_BY_IDENTITY = (type, ModuleType, FunctionType, staticmethod, classmethod, property)


class _Fingerprinter(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.code: list[object] = []

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, _BY_IDENTITY) and obj is not int:
            self.code.append(obj)
            return int, ()
        return NotImplemented


def fingerprint(obj: Any) -> object:
    """Something that compares equal for objects that would compile alike."""
    if isinstance(obj, FunctionType):
        defaults = (obj.__defaults__, obj.__kwdefaults__)
        return obj, obj.__code__, any(defaults) and fingerprint(defaults)
    if isinstance(obj, _SELF_EVIDENT + _BY_IDENTITY):
        return type(obj), obj
    pickler = _Fingerprinter(file := io.BytesIO())
    try:
        pickler.dump(obj)
    except Exception:
        return object()
    return file.getvalue(), pickler.code


class Assumptions:
    def __init__(self) -> None:
        self._watched: dict[Hashable, tuple[Callable[[], Any], object]] = {}

    def read(self, key: Hashable, getter: Callable[[], Any]) -> Any:
        """Return `getter()`, and assume that it will go on giving the same."""
        value = getter()
        if key not in self._watched:
            self._watched[key] = getter, fingerprint(value)
        return value

    def hold(self) -> bool:
        return all(fingerprint(getter()) == then for getter, then in self._watched.values())
