"""One variable as a box: its name, and each of its values or else how many are left."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from prunus.drawing import markup as svg
from prunus.drawing.markup import Markup, Point, width_of

_MOST_CHIPS, _LONGEST_VALUE, _LONGEST_NAME = 20, 9, 18
_HEAD, _CHIP, _PAD, _FONT = 24, 19, 6, 11
_TINTS = {"red": "#f4968e", "green": "#8fd6a0", "blue": "#93bdf2", "yellow": "#f6dc72"}
_TINTS |= {"purple": "#cfa6e8", "orange": "#f7b577", "brown": "#c9a488", "grey": "#c4c4c4"}


class VariableBox:
    def __init__(self, name: str, values: Sequence[Any]) -> None:
        self._name, self._values = svg.shortened(name, _LONGEST_NAME), values
        self._is_listed = len(values) <= _MOST_CHIPS
        if self._is_listed:
            self._chip = max(width_of(_brief(value), _FONT) for value in values) + 7
            self._columns = min(len(values), 3 if len(values) in (6, 9) or self._chip > 30 else 5)
            inner, rows = self._columns * self._chip, math.ceil(len(values) / self._columns)
        else:
            inner, rows = width_of(f"{_summary(values)}00", _FONT), 1
        self.width = max(inner, width_of(self._name)) + 2 * _PAD
        self.height = _HEAD + rows * _CHIP + _PAD

    def draw(self, left: Sequence[Any] | None, is_set: bool, lit: Sequence[Any]) -> list[Markup]:
        """About the origin. `left` is `None` where nothing has been removed."""
        left, top = self._values if left is None else left, -self.height / 2
        look = "shape assigned" if is_set else "shape" if left else "shape broken"
        parts = [
            svg.box(look, (0, 0), self.width, self.height, 9),
            svg.text("strong", (0, top + _HEAD / 2 + 1), self._name),
        ]
        if not self._is_listed:
            return [*parts, svg.text("", (0, top + _HEAD + _CHIP / 2), _summary(left), _FONT)]
        for place, value in enumerate(self._values):
            row, column = divmod(place, self._columns)
            at = (column - (self._columns - 1) / 2) * self._chip, top + _HEAD + (row + 0.5) * _CHIP
            parts.append(svg.group("value" if value in left else "gone", self._value(value, at)))
            if value in lit and value not in left:
                (x, y), reach = at, self._chip / 2 - 1
                parts.append(svg.line("slash", (x - reach, y + 4), (x + reach, y - 4)))
        return parts

    def _value(self, value: Any, at: Point) -> list[Markup]:
        if (tint := _TINTS.get(str(value))) is None:
            return [svg.text("", at, _brief(value), _FONT)]
        chip = svg.tag("g", "", svg.box("", at, self._chip - 2, _CHIP - 2, 5), fill=tint)
        return [chip, svg.text("on-light", at, value, _FONT)]


def _brief(value: Any) -> str:
    return svg.shortened(str(value), _LONGEST_VALUE)


def _summary(values: Sequence[Any]) -> str:
    if len(values) <= 2:
        return ", ".join(map(_brief, values)) or "none"
    return f"{_brief(values[0])} … {_brief(values[-1])} ({len(values):,})"
