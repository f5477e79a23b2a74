"""Keeping the translation of large rules on disk, since making it takes seconds.

A record holds the program, and each thing that the compiler read on the way: where it was, and a
description of its value. Another process uses the record only if it finds all of them the same.
Rules that read something with no address, such as a variable of a closure, get no record.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import hashlib
import io
import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from prunus.games.compile.assumptions import Assumptions, fingerprint, itself
from prunus.games.compile.program import Program
from prunus.native import cache

_LARGE = 700
"""Lines of IR. Smaller rules translate in about a tenth of a second."""
_VARIANTS = 6
"""Records for one class, whose constants may differ, such as the size of its board."""


def keep(cls: type, signature: object, program: Program, made: Assumptions, notes: Any) -> None:
    if program.text.count("\n") < _LARGE:
        return
    with contextlib.suppress(Exception):  # Much cannot be pickled, and a record only saves time.
        describer, file = _Describer(), io.BytesIO()
        reads = [read for read in made.watched.values() if read[0] is not itself]
        record = [(getter, arguments, describer.of(then)) for getter, arguments, then in reads]
        called = {read[1][0] for read in made.watched.values() if read[0] is itself}
        if all(f in describer.functions or f.__module__.startswith(__package__) for f in called):
            _Writer(file).dump((record, replace(program), notes))
            cache.write(min(_paths(cls, signature), key=cache.last_used), file.getvalue())


def restore(cls: type, signature: object) -> Iterator[tuple[Program, Assumptions, Any]]:
    """Yield each program, what it assumes in this process, and the notes that were kept with it."""
    paths = []
    with contextlib.suppress(Exception):
        paths = sorted(_paths(cls, signature), key=cache.last_used, reverse=True)
    return filter(None, map(_restored, paths))


def _restored(path: Path) -> tuple[Program, Assumptions, Any] | None:
    with contextlib.suppress(Exception):
        record, program, notes = _Reader(io.BytesIO(cache.read(path) or b"")).load()
        describer, assumptions = _Describer(), Assumptions()
        for getter, arguments, then in record:
            if describer.of(fingerprint(assumptions.read(getter, *arguments))) != then:
                return None
        for function in describer.functions:
            assumptions.read(itself, function)
        return program, assumptions, notes
    return None


def _paths(cls: type, signature: object) -> list[Path]:
    facts = sys.version, np.__version__, _compiler_digest(), repr(_Describer().of(cls))
    return [cache.path_for([*facts, repr(signature), str(n)]) for n in range(_VARIANTS)]


@functools.cache
def _compiler_digest() -> str:
    here = Path(__file__).parent
    sources = [*here.glob("*.py"), *here.parent.glob("*.py"), here.parents[1] / "native/source.py"]
    sources += [here.parent / "kernels/layout.py", here.parent / "evaluation/inputs.py"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()


class _Describer:
    """Turns fingerprints, which know code by identity, into data that any process can compare."""

    def __init__(self) -> None:
        self.functions: set[FunctionType] = set()
        self._sources: dict[str, bytes] = {}

    def of(self, obj: Any) -> Any:
        match obj:
            case str() | int() | None:
                return obj
            case bytes():
                return hashlib.sha256(obj).digest()
            case tuple():
                return tuple(map(self.of, obj))
            case FunctionType():
                self.functions.add(obj)
                return obj.__module__, self.of(fingerprint(obj)[1:])  # type: ignore[index]
            case CodeType():
                constants = [_constant(self, constant) for constant in obj.co_consts]
                names = obj.co_names, obj.co_varnames, obj.co_freevars
                return obj.co_filename, obj.co_firstlineno, obj.co_code, constants, names
            case type():
                return [self._class(base) for base in obj.__mro__]
            case ModuleType():
                return obj.__name__
            case property():
                return self.of((obj.fget, obj.fset))
            case functools.cached_property():
                return self.of(obj.func)
        if hasattr(obj, "__wrapped__"):
            return type(obj).__name__, self.of(obj.__wrapped__)
        return self.of(pickle.dumps(obj))

    def _class(self, cls: type) -> Any:
        """The compiler takes a class's fields and members for granted, as they cannot change."""
        members = vars(cls)
        fields = [*members.get("__dataclass_fields__", ()), *members.get("_fields", ())]
        options = repr(members.get("__dataclass_params__")), repr(members.get("__slots__"))
        values = [(x.name, repr(x.value)) for x in cls] if issubclass(cls, enum.Enum) else None
        return (
            cls.__module__,
            cls.__qualname__,
            self._source(cls.__module__),
            fields,
            options,
            values,
        )

    def _source(self, module: str) -> bytes:
        if module not in self._sources:
            file = getattr(sys.modules[module], "__file__", None)
            is_text = file is not None and file.endswith(".py")
            self._sources[module] = self.of(Path(file or "").read_bytes()) if is_text else b""
        return self._sources[module]


def _constant(describer: _Describer, constant: Any) -> Any:
    """By `repr`, since 1, 1.0 and True are equal."""
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return describer.of(constant) if isinstance(constant, CodeType) else repr(constant)


class _Writer(pickle.Pickler):
    """Writes a module, and its dictionary of globals, by name."""

    def persistent_id(self, obj: Any) -> tuple[str, bool] | None:
        is_globals = type(obj) is dict and "__name__" in obj and "__builtins__" in obj
        if not (is_globals or isinstance(obj, ModuleType)):
            return None
        names = obj if is_globals else vars(obj)
        if vars(sys.modules[names["__name__"]]) is not names:
            raise pickle.PicklingError("the module is not the one that its name stands for")
        return names["__name__"], is_globals


class _Reader(pickle.Unpickler):
    def persistent_load(self, name: tuple[str, bool]) -> Any:
        module = sys.modules[name[0]]
        return vars(module) if name[1] else module

    def find_class(self, module: str, name: str) -> Any:
        if module not in sys.modules and not module.startswith(("numpy", "prunus")):
            raise pickle.UnpicklingError("reading a record must not run the user's imports")
        return super().find_class(module, name)
