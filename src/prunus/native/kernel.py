"""Loading a kernel: a Python function that is compiled at its first use, and then cached.

A kernel takes integers and structs, and may call primitives and the helpers that are marked
`inline` or `routine`. It never allocates or raises, so its machine code needs nothing of Numba's
runtime, and Numba is imported only when the cache lacks that code.
"""

from __future__ import annotations

import ctypes
import enum
import importlib
import importlib.util
import pkgutil
import sys
import typing
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from prunus.native import background, structs
from prunus.native.cache import last_used, path_for
from prunus.native.locks import process_lock
from prunus.native.machine import Library, key_of
from prunus.native.supervisor import cores

_TOOLCHAIN = ("contexts", "lanes", "linking", "lowering", "machine", "primitives")

_lock = process_lock()
_loaded: dict[Callable[..., Any], Kernel] = {}
_awaited: dict[Callable[..., Any], Callable[[], None] | None] = {}
"""How to wait for each function that is being built ahead."""


class NotCompiledError(Exception):
    """The cache lacks the machine code, and there is no time to make it."""


class Kernel:
    """A function's machine code. It takes a struct by its address, and returns an integer."""

    def __init__(self, function: Any, *, may_compile: bool = True) -> None:
        self.function, name = function, function.__name__

        def translate() -> str:
            if not may_compile:
                raise NotCompiledError(name)
            announce()
            return ir_of(function, name)

        quick = _is_quick(function)
        self._library = Library(ingredients_of(function), [name], translate, quick=quick)
        self._point_to(self._library.addresses[name], function.__code__.co_argcount)

    def _point_to(self, address: int, arguments: int) -> None:
        self.address = address
        words = [ctypes.c_int64] * (arguments + 1)
        self.call: Callable[..., int] = ctypes.CFUNCTYPE(*words)(self.address)
        self.call_holding_gil: Callable[..., int] = ctypes.PYFUNCTYPE(*words)(self.address)
        """For a search that keeps calling Python. Taking the GIL back at each call would be slower,
        and can starve the thread that keeps time."""


load: Callable[[Any], Kernel] = Kernel
"""How `native` gets a function at its first use."""


def native(function: Callable[..., Any]) -> Kernel:
    if function not in _loaded:
        with _lock:
            if function not in _loaded:
                if wait := _awaited.pop(function, None):
                    announce()
                    wait()
                _loaded[function] = load(function)
    return _loaded[function]


def loaded_at(address: int) -> Kernel | None:
    return next((each for each in _loaded.copy().values() if each.address == address), None)


def short_loops(function: structs.F) -> structs.F:
    """Mark a kernel whose loops turn a few times, as over moves or players.

    Unrolling and vectorising those gains nothing, and takes a third of the time to compile.
    """
    function.__dict__["short_loops"] = True
    return function


def _is_quick(function: Any) -> bool:
    return hasattr(function, "short_loops")


def is_built(function: Any) -> bool:
    if function in _loaded:
        return True
    return last_used(path_for(key_of(ingredients_of(function), _is_quick(function)))) > 0


def build_ahead(functions: Iterable[Any], busy: int = 1) -> None:
    """Have idle cores compile those that the cache lacks, while `busy` threads do other work."""
    new = [each for each in functions if each not in _loaded and each not in _awaited]
    if not new or load is not Kernel or cores() <= busy:
        return
    with _lock:
        _awaited.update(dict.fromkeys(new))
        if missing := [each for each in new if not is_built(each)]:
            _awaited.update(dict.fromkeys(missing, background.start(partial(_build, missing))))


def _build(functions: list[Any]) -> None:
    for function in functions:
        Kernel(function)


def ir_of(function: Any, name: str) -> str:
    from prunus.native.linking import export

    return export(_parts(function), name)


def ingredients_of(function: Any) -> list[str]:
    return [*_toolchain(), *map(_describe, _parts(function))]


def kernels_in(package: ModuleType) -> Iterator[Callable[..., int]]:
    """The functions that a package defines, but for those that are marked as helpers."""
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        for value in vars(importlib.import_module(found.name)).values():
            is_own = isinstance(value, FunctionType) and value.__module__ == found.name
            if is_own and not hasattr(value, "native"):
                yield value


class _Announcer:
    is_due = True

    def __call__(self) -> None:
        if self.is_due and sys.stderr is not None:
            print("prunus: compiling the search, which is done only once ...", file=sys.stderr)
        self.is_due = False


announce = _Announcer()


@cache
def _toolchain() -> list[str]:
    """What every cache key holds. Numba's version is far quicker to read than to import."""
    numba = importlib.util.find_spec("numba")
    assert numba is not None and numba.origin is not None
    files = [Path(__file__).with_name(f"{name}.py") for name in _TOOLCHAIN]
    files.append(Path(numba.origin).with_name("_version.py"))
    return [sys.version, *(path.read_text(encoding="utf-8") for path in files)]


def _parts(function: FunctionType) -> list[Any]:
    """The function, and the functions and structs that it can reach."""
    annotated = map(_struct_in, typing.get_type_hints(function).values())
    found: list[Any] = list(dict.fromkeys([function, *filter(None, annotated)]))
    for part in found:
        found += [each for each in _reached(part) if each not in found]
    return found


@cache
def _reached(part: Any) -> list[Any]:
    if structs.is_struct(part):
        reached = [_struct_in(field.kind) for field in part.FIELDS.values()]
    else:
        reached = [x for _, x in _globals(part) if structs.is_struct(x) or _is_helper(x)]
    return [each for each in dict.fromkeys(reached) if each is not None]


def _is_helper(value: Any) -> bool:
    return isinstance(value, FunctionType) and hasattr(value, "native")


def _struct_in(kind: Any) -> Any:
    while (item := structs.item_of(kind)) is not None:
        kind = item
    return kind if structs.is_struct(kind) else None


def _globals(function: FunctionType) -> list[tuple[str, Any]]:
    """What its names may stand for, in its own module or in one of ours that it names."""
    names = function.__code__.co_names
    found = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    modules = [x for _, x in found if type(x) is ModuleType and x.__name__.startswith("prunus.")]
    return found + [(name, vars(x)[name]) for x in modules for name in names if name in vars(x)]


@cache
def _describe(part: Any) -> str:
    """All that the machine code depends on, so that an edit elsewhere recompiles nothing."""
    if structs.is_struct(part):
        return f"{part.__module__}.{part.__name__} {part.FIELDS} {part.SIZE}"
    code: CodeType = part.__code__
    named = [(name, _describe_global(value)) for name, value in _globals(part)]
    facts = code.co_code, code.co_consts, code.co_names, part.__annotations__, part.__dict__, named
    return f"{part.__module__}.{part.__name__} {facts}"


def _describe_global(value: Any) -> Any:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, enum.EnumType):
        return value.__members__
    if isinstance(value, type) and issubclass(value, tuple):
        return value.__annotations__
    return f"{value.__module__}.{value.__name__}" if callable(value) else value
