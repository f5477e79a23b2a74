"""The code and data outside the position that rules can touch, and putting that data back.

Reach goes by names: if any reachable function mentions `.score`, then `score` is reachable in every
class and module that has been met. So it errs on the side of too much.
"""

from __future__ import annotations

import dis
import random
import sys
import types
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from logging import Logger
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from prunus.compiler.cache.assumptions import fingerprint
from prunus.compiler.introspection import Marker, attributes
from prunus.games.core import abi
from prunus.games.core.reflection.parts import (
    captured,
    cell_contents,
    is_constant,
    is_global,
    is_machinery,
    is_outside,
    is_python_class,
    is_unchanging_class,
    own_attributes,
    parts,
)

HOOKS = frozenset(abi.SOURCES) | {
    *("play", "outcome", "player", "copy", "key", "bounds", "in_check", "move_priority"),
    *("evaluate", "features", "sparse_features", "viewpoint", "observation", "resample"),
    *("plies_to_draw", "inputs"),
}
"""What a search calls."""

_BY_ANY_NAME = {"getattr", "hasattr", "vars", "__dict__", "attrgetter", "methodcaller"}
_UNTRACEABLE = {"globals", "eval", "exec", "open", "input", "__import__", "import_module"}
_CONSTRUCTING = {"type", "__class__", "replace", "__init__"}

Undo = Callable[[], object]


@dataclass(frozen=True)
class Place:
    """A name in a class or a module, which need not be bound."""

    owner: type | dict[str, Any]
    name: str

    @property
    def value(self) -> Any:
        return _namespace(self.owner).get(self.name, Marker.ABSENT)


class Reach:
    def __init__(self, game: object, entries: Iterable[str] = HOOKS) -> None:
        self.names = set(entries)
        """The attributes and the globals that are mentioned."""
        self.functions: list[FunctionType] = []
        self.classes: dict[type, None] = {}
        self.places: dict[tuple[int, str], Place] = {}
        self.inside: dict[int, Any] = {}
        """The parts of the position, by id."""
        self.outside: dict[int, Any] = {}
        """The parts of what the places hold, by id."""
        self.modules: dict[ModuleType, None] = {}
        self._read: set[FunctionType] = set()
        self._visit(game, self.inside)
        extent = None
        while extent != (extent := (len(self.names), len(self.places), len(self.outside))):
            self._look_up_names()

    def _visit(self, value: Any, seen: dict[int, Any]) -> None:
        for part in parts(value, seen):
            if isinstance(part, FunctionType):
                self._read_function(part)
                if seen is self.inside and is_global(part):
                    self._visit(part, self.outside)
            elif isinstance(part, ModuleType):
                self.modules[part] = None
            elif (cls := part if isinstance(part, type) else type(part)) not in self.classes:
                self.classes.update(dict.fromkeys(cls.__mro__))

    def _read_function(self, function: FunctionType) -> None:
        if function in self._read or is_machinery(function.__globals__.get("__name__")):
            return
        self._read.add(function)
        self.functions.append(function)
        names, own_globals, imports = mentions(function.__code__)
        self.names |= names
        for name in own_globals:
            self._add(function.__globals__, name)
        package = function.__globals__.get("__package__")
        for name in imports:
            for spelling in (name, name.partition(".")[0], f"{package}.{name}".rstrip(".")):
                self._visit(sys.modules.get(spelling), self.outside)

    def _add(self, owner: type | dict[str, Any], name: str) -> None:
        if (id(owner), name) not in self.places:
            place = self.places[id(owner), name] = Place(owner, name)
            # A library's data is watched, but leads to no rules.
            if isinstance(owner, type) or not is_machinery(owner.get("__name__")):
                self._visit(place.value, self.outside)

    def _look_up_names(self) -> None:
        takes_all = not self.names.isdisjoint(_BY_ANY_NAME)
        for cls in [cls for cls in self.classes if not is_machinery(cls.__module__)]:
            is_made = id(cls) in self.outside or not self.names.isdisjoint(_CONSTRUCTING)
            for name, member in list(vars(cls).items()):
                if _is_special(name):
                    is_due = isinstance(member, FunctionType) and (name != "__init__" or is_made)
                else:
                    is_due = name in self.names or (takes_all and name != "_abc_impl")
                if is_due:
                    self._add(cls, name)
        for module in list(self.modules):
            is_whole = takes_all and not is_machinery(module.__name__)
            for name in list(vars(module)) if is_whole else self.names.intersection(vars(module)):
                if not _is_special(name):
                    self._add(vars(module), name)

    @cached_property
    def fields(self) -> Mapping[str, list[Any]]:
        """The values that the attributes of objects have, by name."""
        found = defaultdict(list)
        for part in (self.outside | self.inside).values():
            cls: Any = type(part)
            if not is_unchanging_class(cls):
                for name, value in own_attributes(part).items():
                    found[name].append(value)
        return dict(found)

    def state(self) -> object:
        """Equal to an earlier state only if nothing that is reached outside has changed since."""
        if not self.names.isdisjoint(_UNTRACEABLE):
            return object()
        values = {key: _fingerprint(place.value) for key, place in self.places.items()}
        functions = {
            function: (fingerprint(function), _fingerprint(captured(function) | vars(function)))
            for function in self.functions
            if id(function) in self.outside
        }
        own_classes = (cls for cls in self.classes if not is_machinery(cls.__module__))
        return values, functions, {cls: cls.__mro__ for cls in own_classes}


def _fingerprint(value: Any) -> object:
    if isinstance(value, Logger) or is_outside(value):
        return id(value)
    return fingerprint(value)


def _namespace(owner: type | dict[str, Any]) -> Mapping[str, Any]:
    return vars(owner) if isinstance(owner, type) else owner


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


@lru_cache(maxsize=4096)
def mentions(code: CodeType) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """All the names in some code, those of them that are globals, and the modules it imports."""
    names, own_globals, imports = set(code.co_names), set[str](), set[str]()
    steps = list(dis.get_instructions(code))
    for step in steps:
        if step.opname.endswith(("_GLOBAL", "LOAD_NAME")):
            own_globals.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            imports.add(step.argval)
    if any(step.opname == "MATCH_CLASS" for step in steps):  # Its attributes are constants.
        names.add("getattr")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            for found, more in zip((names, own_globals, imports), mentions(inner), strict=True):
                found |= more
    return frozenset(names), frozenset(own_globals), frozenset(imports)


@contextmanager
def restoring(objects: Iterable[Any], places: Iterable[Place] = ()) -> Iterator[None]:
    """At the end, undo changes to the objects themselves, and to what the places are bound to."""
    undos = [undo for each in objects for undo in _undos(each)]
    undos += [partial(_rebind, place, place.value) for place in places]
    try:
        yield
    finally:
        for undo in undos:
            undo()


@contextmanager
def restoring_shared_data(reach: Reach) -> Iterator[None]:
    """The same for all that the rules reach outside the position, and the shared generators."""
    owners: list[Any] = [cls for cls in reach.classes if not is_machinery(cls.__module__)]
    owners += [vars(module) for module in reach.modules if not is_machinery(module.__name__)]
    names = [name for name in reach.names if not name.startswith("__")]
    places = [Place(owner, name) for owner in owners for name in names]
    numpy_random: Any = np.random.shuffle
    generators = (random.random.__self__, numpy_random.__self__)  # type: ignore[attr-defined]
    with restoring([*reach.outside.values(), *generators], [*reach.places.values(), *places]):
        yield


def _undos(value: Any) -> Iterator[Undo]:
    if is_constant(value):
        return
    if isinstance(value, list | deque | set | dict | bytearray):
        yield partial(_refill, value, _contents(value))
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        yield partial(np.copyto, value, value.copy())
    elif isinstance(value, types.CellType):
        for item in cell_contents(value):
            yield partial(setattr, value, "cell_contents", item)
    elif isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        yield partial(value.setstate, value.getstate())
    elif type(value).__module__.startswith("numpy.random"):
        if isinstance(value, np.random.RandomState):
            yield partial(value.set_state, value.get_state(legacy=False))
        elif isinstance(value, np.random.Generator):
            yield partial(setattr, value.bit_generator, "state", value.bit_generator.state)
    is_record = isinstance(value, types.SimpleNamespace | types.FunctionType)
    cls: Any = type(value)
    if is_record or (is_python_class(cls) and not is_machinery(cls.__module__)):
        yield partial(_reset, value, dict(attributes(value)))


def _contents(container: Any) -> list[Any]:
    if isinstance(container, dict):
        return [part for pair in container.items() for part in pair]
    return list(container)


def _refill(container: Any, items: list[Any]) -> None:
    now = _contents(container)
    if len(now) == len(items) and all(a is b for a, b in zip(now, items, strict=True)):
        return
    container.clear()
    if isinstance(container, dict):
        for key, item in zip(items[::2], items[1::2], strict=True):
            container[key] = item
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


def _reset(instance: object, before: dict[str, Any]) -> None:
    now = dict(attributes(instance))
    for name in now.keys() - before.keys():
        object.__delattr__(instance, name)
    for name, value in before.items():
        if now.get(name, Marker.ABSENT) is not value:
            object.__setattr__(instance, name, value)


def _rebind(place: Place, value: Any) -> None:
    owner, name = place.owner, place.name
    if place.value is value:
        return
    if isinstance(owner, type):
        delattr(owner, name) if value is Marker.ABSENT else setattr(owner, name, value)
    elif value is Marker.ABSENT:
        del owner[name]
    else:
        owner[name] = value
