"""Things that several games have on the table."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.drawing import markup as svg
from prunus.drawing.markup import Markup, Point

RIM = 24
"""The room beside a grid for the names of its rows and columns."""

_CORNERS, _MIDDLE = ((-1, -1), (1, 1), (-1, 1), (1, -1)), ((0, 0),)
_PIPS = (
    _MIDDLE,
    _CORNERS[2:],
    _CORNERS[2:] + _MIDDLE,
    _CORNERS,
    _CORNERS + _MIDDLE,
    (*_CORNERS, (-1, 0), (1, 0)),
)


class Grid:
    """Square cells, with the names of the rows on the left and those of the columns below."""

    def __init__(self, rows: Sequence[object], columns: Sequence[object], side: float) -> None:
        self._rows, self._columns, self.side = rows, columns, side
        self.width, self.height = len(columns) * side + 2 * RIM, len(rows) * side + 1.5 * RIM

    def centre(self, row: float, column: float) -> Point:
        return RIM + (column + 0.5) * self.side, RIM / 2 + (row + 0.5) * self.side

    def ground(self, look: str, radius: float = 6) -> Markup:
        return svg.rect(look, RIM, RIM / 2, self.width - 2 * RIM, self.height - 1.5 * RIM, radius)

    def names(self) -> list[Markup]:
        left, below = RIM / 2, self.height - RIM / 2
        return [
            *(
                svg.text("soft", (left, self.centre(at, 0)[1]), n, 12)
                for at, n in enumerate(self._rows)
            ),
            *(
                svg.text("soft", (self.centre(0, at)[0], below), n, 12)
                for at, n in enumerate(self._columns)
            ),
        ]


def die(pips: int, centre: Point, side: float) -> Markup:
    dots = [
        svg.circle("on-light", (x * side / 4, y * side / 4), side / 11) for x, y in _PIPS[pips - 1]
    ]
    return svg.group("", svg.box("face", (0, 0), side, side, side / 6), dots, at=centre)


def card(face: str | None, centre: Point, width: float, height: float) -> Markup:
    """Face down for `None`."""
    if face is None:
        return svg.box("back", centre, width, height, 7)
    words = svg.text("on-light strong", centre, face, width / 2)
    return svg.joined(svg.box("face", centre, width, height, 7), words)
