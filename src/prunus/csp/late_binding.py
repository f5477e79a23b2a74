"""Noticing predicates that were meant to see different values of a name, as in a loop."""

from __future__ import annotations

import contextlib
import dis
import enum
import functools
import inspect
import reprlib
import warnings
from collections.abc import Iterable
from types import CodeType
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from prunus.csp.predicates import Predicate

_LOOPED_OVER = (int, float, str, tuple, list, set, frozenset, dict, range, enum.Enum, np.generic)


def surroundings(function: Any) -> dict[str, tuple[int, Any]]:
    """The plain values that a function now reads from outside, each with the id of where it is."""
    if not inspect.isfunction(function):
        return {}
    code, known = function.__code__, function.__globals__
    found = {name: (id(known), known[name]) for name in globals_read(code) if name in known}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It has no value yet.
            found[name] = id(cell), cell.cell_contents
    return {name: seen for name, seen in found.items() if isinstance(seen[1], _LOOPED_OVER)}


@functools.lru_cache(maxsize=1024)
def globals_read(code: CodeType) -> tuple[str, ...]:
    """By the code, and by the comprehensions and functions inside it."""
    names = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += globals_read(constant)
    return tuple(dict.fromkeys(names))


def warn_of_late_binding(predicates: Iterable[Predicate]) -> None:
    """Warn if functions saw different values of a name that they now share."""
    first_seen: dict[tuple[int, str], Any] = {}
    for call in predicates:
        function = call.function
        for name, (home, value) in call.surroundings.items():
            earlier = first_seen.setdefault((home, name), value)
            # By their text, since `==` on collections of variables or arrays has no truth value.
            if earlier is not value and (was := reprlib.repr(earlier)) != reprlib.repr(value):
                warnings.warn_explicit(
                    f"{name!r} was {was} and then {reprlib.repr(value)} as predicates were "
                    "required, but each of them sees only its last value. "
                    f"Bind it, as in `lambda ..., {name}={name}:`",
                    UserWarning,
                    inspect.getfile(function),
                    function.__code__.co_firstlineno,
                )
                return
