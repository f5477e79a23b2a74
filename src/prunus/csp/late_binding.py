"""Noticing lambdas that were made in a loop, and all see the loop variable's last value."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable
from typing import Any

from prunus.csp.predicates import Predicate


def warn_of_late_binding(predicates: Iterable[Predicate]) -> None:
    """Warn if functions with the same code saw different values of a name that they now share."""
    first_seen: dict[tuple[int, int, str], Any] = {}
    for call in predicates:
        function = call.function
        for name, (home, value) in call.surroundings.items():
            earlier = first_seen.setdefault((id(function.__code__), home, name), value)
            if earlier is not value and earlier != value:
                warnings.warn_explicit(
                    f"{name!r} was {earlier!r} and then {value!r} as this predicate was required, "
                    "but each copy sees only its last value. "
                    f"Bind it, as in `lambda ..., {name}={name}:`",
                    UserWarning,
                    inspect.getfile(function),
                    function.__code__.co_firstlineno,
                )
                return
