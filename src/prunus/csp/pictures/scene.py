"""A model's variables as a picture, and the state in which they are shown."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from prunus.drawing.markup import Markup, Point
from prunus.drawing.picture import Picture

Slot = tuple[int, Hashable, Markup]
"""A layer, a key, and what to show there."""


@dataclass(frozen=True)
class Moment:
    assignment: Mapping[str, Any] = field(default_factory=dict)
    domains: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Empty in local search, where only the assignment counts."""
    variable: str | None = None
    values: Sequence[Any] = ()
    """Those of that variable that the step is about."""
    arc: tuple[str, ...] = ()
    broken: frozenset[str] = frozenset()


class Scene(Protocol):
    backdrop: Picture

    def slots(self, moment: Moment) -> Iterator[Slot]:
        """All that may differ from the moment before."""

    def place(self, variable: str) -> Point: ...
