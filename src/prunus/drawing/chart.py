"""A chart of values that change in steps."""

from __future__ import annotations

import math
from collections.abc import Sequence

from prunus.drawing.markup import Markup, Point, joined, line, text, width_of

_TOP, _RIGHT, _BOTTOM = 30, 18, 40
_TICKS = 5


class Chart:
    def __init__(self, width: float, height: float, points: Sequence[Point]) -> None:
        """Its axes take in all the points."""
        self.width, self.height = width, height
        xs, ys = zip(*points, strict=True)
        self._last = max(xs) or 1
        self._across = [x for x in _ticks(0, self._last, 0) if x <= self._last]
        self._up = _ticks(min(ys), max(ys), 1)
        self._left = 16 + max(width_of(_label(y), 11) for y in self._up)

    def place(self, x: float, y: float) -> Point:
        rise = (y - self._up[0]) / (self._up[-1] - self._up[0])
        return (
            self._left + x / self._last * (self.width - self._left - _RIGHT),
            self.height - _BOTTOM - rise * (self.height - _TOP - _BOTTOM),
        )

    def axes(self, across: str, up: str) -> Markup:
        parts = [
            text("soft", (8, 12), up, 12, "start"),
            text("soft", (self.width - _RIGHT, self.height - 10), across, 12, "end"),
        ]
        for value in self._up:
            (left, y), right = self.place(0, value), self.place(self._last, value)
            parts.append(line("rule", (left, y), right))
            parts.append(text("soft", (left - 8, y), _label(value), 11, "end"))
        for value in self._across:
            x, y = self.place(value, self._up[0])
            parts.append(text("soft", (x, y + 13), _label(value), 11))
        return joined(parts)

    def curve(self, look: str, points: Sequence[Point]) -> Markup:
        """Each value holds until the next."""
        corners = list(points[:1])
        for x, y in points[1:]:
            if y != corners[-1][1]:
                corners += [(x, corners[-1][1]), (x, y)]
        return line(f"curve {look}", *(self.place(*point) for point in [*corners, *points[-1:]]))


def _ticks(low: float, high: float, finest: float) -> list[float]:
    """Round numbers from at most `low` to at least `high`."""
    rough = max((high - low) / _TICKS, finest)
    unit = 10 ** math.floor(math.log10(rough))
    gap = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    first = int(low // gap)
    return [at * gap for at in range(first, max(int(-(-high // gap)), first + 1) + 1)]


def _label(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:g}"
