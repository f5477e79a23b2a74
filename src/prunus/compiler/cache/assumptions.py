"""What compiled code took for granted: globals, class attributes and functions, as they were.

Code is reused only while all of it still holds, so edited rules are never served stale.
"""

from __future__ import annotations

import builtins
import enum
import functools
import gc
import io
import logging
import operator
import pickle
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import (
    Callable,
    Collection,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    ValuesView,
)
from itertools import chain, starmap
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from prunus.compiler.introspection import (
    ATOMS,
    Marker,
    attributes,
    changeable_parts,
    is_plain,
    is_plain_instance,
    slots_of,
)

_VIEWS = (MappingProxyType, KeysView, ValuesView, ItemsView)
_CACHED = type(functools.cache(len))
_SELF_EVIDENT = (int, str, NoneType, BuiltinFunctionType, Marker)
_BY_IDENTITY = (
    *(type, ModuleType, FunctionType, _CACHED, logging.Logger),
    *(staticmethod, classmethod, property, functools.cached_property),
)
_COLLECTIONS = frozenset({list, set, deque})
_MAPPINGS = frozenset({dict, defaultdict, OrderedDict, Counter, MappingProxyType})
_BUILT_IN = ATOMS | {tuple, frozenset, list, set, dict}
_UNCHANGING = (
    *(*_SELF_EVIDENT, *_BY_IDENTITY, enum.Enum, complex),
    *(np.number, np.bool_, np.dtype, np.ufunc, type(np.sum)),
    *(WrapperDescriptorType, MethodDescriptorType, MemberDescriptorType, GetSetDescriptorType),
    type(vars(namedtuple("Row", "field"))["field"]),
)
_DEEPEST = 5

Read = tuple[Callable[..., Any], tuple[Any, ...], object]
"""A getter, its arguments, and the fingerprint of what it gave."""


class _Fingerprinter(pickle.Pickler):
    """Writes what `pickle` does, but code by identity and objects with all their attributes."""

    def __init__(self, file: io.BytesIO, own: object) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.code: list[object] = []
        self._own = own

    def reducer_override(self, obj: Any) -> Any:
        if obj is self._own:
            return int, (0,)
        if _closes_over(obj, self._own):  # Each copy of the position has its own.
            self.code.append(obj.__code__)
            return int, (), ([contents(cell) for cell in obj.__closure__ or ()], obj.__defaults__)
        if isinstance(obj, MethodType):
            return int, (), (obj.__func__, obj.__self__)
        if (isinstance(obj, _BY_IDENTITY) and obj is not int) or type(obj) is object:
            self.code.append(obj)
            return int, ()
        if isinstance(obj, enum.Enum) or is_plain_instance(obj):
            return int, (), (type(obj), attributes(obj))
        if isinstance(obj, _VIEWS):
            return int, (), (type(obj), dict(obj) if isinstance(obj, Mapping) else list(obj))
        return NotImplemented


def _closes_over(obj: object, own: object) -> bool:
    if own is None or not isinstance(obj, FunctionType):
        return False
    return any(part is own for part in changeable_parts(obj, beyond=own))


def fingerprint(obj: Any, own: object = None) -> Hashable:
    """Something that compares equal for objects that would compile alike.

    Of `own`, the object that has this one as an attribute, it notes only where it is referred to.
    """
    if type(obj) is int:
        return int, obj
    if _closes_over(obj, own):
        obj = [obj]
    if isinstance(obj, FunctionType):
        rest = (obj.__defaults__, obj.__kwdefaults__)
        return obj, obj.__code__, any(rest) and fingerprint(rest)
    if isinstance(obj, _SELF_EVIDENT + _BY_IDENTITY):
        return type(obj), obj
    pickler = _Fingerprinter(file := io.BytesIO(), own)
    try:
        pickler.dump(obj)
    except Exception:
        return object()
    return file.getvalue(), tuple(pickler.code)


def built_in_parts(values: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """Open built-in containers, at the speed of C. Return all that is met, and what stays shut."""
    level, met, shut = list(values), list[Any](), list[Any]()
    for _ in range(_DEEPEST):
        if ATOMS.issuperset(kinds := set(map(type, level))):
            return met, shut
        met += level
        if not _BUILT_IN.issuperset(kinds):
            others = {kind for kind in kinds - _BUILT_IN if not issubclass(kind, enum.Enum)}
            shut += [part for part in level if type(part) in others] if others else ()
            level = [part for part in level if type(part) in _BUILT_IN]
        level = gc.get_referents(*level)
    return met, shut + level


class _Snapshot:
    """Each reference that some reads rest on. While all lead to the same objects, the reads hold.

    Comparing them runs no Python for most reads, and so is far quicker than any fingerprint.
    """

    def __init__(self, reads: Iterable[Read]) -> None:
        self._calls: list[tuple[Any, ...]] = []
        self._views: list[Collection[Any]] = []
        self._arrays: list[Any] = []
        self._seen: dict[int, object] = {}
        self._opaque = [read for read in reads if not self._covers(read[0], read[1])]
        self._objects, self._measures = list(self._references()), self._measure()

    def holds(self) -> bool:
        return (
            self._measure() == self._measures
            and all(map(operator.is_, self._references(), self._objects))
            and all(fingerprint(get(*arguments)) == then for get, arguments, then in self._opaque)
        )

    def _references(self) -> Iterator[Any]:
        return chain(starmap(operator.call, self._calls), *self._views)

    def _measure(self) -> tuple[object, object]:
        arrays = [(array.dtype, array.shape, array.tobytes()) for array in self._arrays]
        return list(map(len, self._views)), arrays

    def _covers(self, getter: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
        pending = [value := getter(*arguments)]
        if getter is member:
            self._watch_class(arguments[0])
        elif getter is global_name:
            self._calls.append((dict.get, *arguments, Marker.ABSENT))
            if arguments[1] not in arguments[0]:
                self._calls.append((getattr, builtins, arguments[1], Marker.ABSENT))
        elif getter(*arguments) is not value:
            return False
        elif getter is not itself:
            self._calls.append((getter, *arguments))
        is_clear = True
        while pending:
            if type(part := pending.pop()) not in ATOMS and id(part) not in self._seen:
                self._seen[id(part)] = part
                is_clear &= (held := self._watch(part)) is not None
                pending += held or ()
        return is_clear

    def _watch_class(self, cls: type) -> None:
        for base in cls.__mro__[:-1]:
            if id(base.__mro__) not in self._seen:
                self._seen[id(base.__mro__)] = base.__mro__
                self._calls.append((getattr, base, "__mro__"))
                self._views += vars(base), vars(base).values()

    def _watch(self, part: Any) -> Iterable[Any] | None:
        """Return what a value holds, or `None` if it can change in ways that do not show."""
        cls: Any = type(part)
        if cls is FunctionType:
            return self._watch_attributes(part, "__code__", "__defaults__", "__kwdefaults__")[1:]
        if isinstance(part, _UNCHANGING) or cls is object:
            return ()
        if cls is frozenset or (isinstance(part, tuple) and not cls.__dictoffset__):
            return part  # type: ignore[no-any-return]
        if cls is slice:
            return part.start, part.stop, part.step
        if cls in _COLLECTIONS:
            self._views.append(part)
            return part  # type: ignore[no-any-return]
        if cls in _MAPPINGS:
            self._views += part, part.values()
            factory = self._watch_attributes(part, "default_factory") if cls is defaultdict else ()
            return *part, *part.values(), *factory
        if cls is np.ndarray and not part.dtype.hasobject:
            self._arrays.append(part)
            return ()
        if is_plain_instance(part):
            own = ("__dict__",) if cls.__dictoffset__ else ()
            return self._watch_attributes(part, "__class__", *own, *slots_of(cls))
        return None

    def _watch_attributes(self, part: object, *names: str) -> list[Any]:
        self._calls += [(getattr, part, name, None) for name in names]
        return [getattr(part, name, None) for name in names]


class Assumptions:
    def __init__(self) -> None:
        self.watched: dict[Hashable, Read] = {}
        self._frozen: dict[Hashable, Any] = {}
        """The values that cannot change, and so need only be the same objects."""
        self._snapshot: _Snapshot | None = None

    def read(self, getter: Callable[..., Any], *arguments: Any) -> Any:
        """Return `getter(*arguments)`, and assume that it will go on giving the same."""
        value = getter(*arguments)
        key = getter, *(part if isinstance(part, str) else id(part) for part in arguments)
        if key not in self.watched:
            self.watched[key], self._snapshot = (getter, arguments, fingerprint(value)), None
            if is_plain(value) or isinstance(value, Marker):
                self._frozen[key] = value
        return value

    def hold(self) -> bool:
        if self._snapshot is not None and self._snapshot.holds():
            return True
        self._snapshot = None
        if self._read_alike():
            snapshot = _Snapshot(self.watched.values())
            # Another thread may have changed something while that was taken.
            self._snapshot = snapshot if self._read_alike() else None
        return self._snapshot is not None

    def _read_alike(self) -> bool:
        for key, (getter, arguments, then) in self.watched.items():
            value = getter(*arguments)
            if value is not self._frozen.get(key, self) and fingerprint(value) != then:
                return False
        return True


def global_name(names: dict[str, Any], name: str) -> Any:
    """The getter that watches a global, or the built-in that it would hide."""
    return names[name] if name in names else getattr(builtins, name, Marker.ABSENT)


def member(cls: type, name: str, after: type | None) -> Any:
    """The getter that watches what a class, or its bases beyond `after`, define under a name."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    return next((vars(base)[name] for base in bases if name in vars(base)), Marker.ABSENT)


def itself(function: FunctionType) -> FunctionType:
    """The getter that watches a function's own code and defaults."""
    return function


def contents(cell: CellType) -> Any:
    """The getter that watches a variable of a closure."""
    try:
        return cell.cell_contents
    except ValueError:
        return Marker.ABSENT
