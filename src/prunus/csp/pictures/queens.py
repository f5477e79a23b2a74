"""Queens on their board, with the squares that are ruled out and the lines of attack."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from prunus.csp.pictures.scene import Moment, Slot
from prunus.drawing import markup as svg
from prunus.drawing.chessmen import chessman
from prunus.drawing.markup import Point
from prunus.drawing.picture import Picture

MOST_QUEENS = 32
_ACROSS, _LEFT, _TOP = 416, 46, 24
_HALO, _CROSSES, _ATTACKS, _QUEENS = range(4)


class QueensScene:
    def __init__(self, size: int) -> None:
        self._size, self._side = size, _ACROSS / size
        self._rows = {f"q[{row}]": row for row in range(size)}
        self._shown: dict[str, object] = {}
        font, parts = min(12, self._side * 0.7), []
        for row, column in product(range(size), repeat=2):
            look = "dark-square" if (row + column) % 2 else "light-square"
            parts.append(svg.box(look, self._centre(row, column), self._side, self._side))
        for name, at in self._rows.items():
            x, y = self._centre(at, at)
            parts.append(svg.text("soft", (_LEFT - 6, y), name, font, "end"))
            parts.append(svg.text("soft", (x, _TOP / 2), at, font))
        size_of = _LEFT + _ACROSS + 12, _TOP + _ACROSS + 12
        self.backdrop = Picture(*size_of, f"{size} queens", svg.joined(parts))

    def place(self, variable: str) -> Point:
        return self._centre(self._rows[variable], (self._size - 1) / 2)

    def _centre(self, row: float, column: float) -> Point:
        return _LEFT + (column + 0.5) * self._side, _TOP + (row + 0.5) * self._side

    def slots(self, moment: Moment) -> Iterator[Slot]:
        side, queens = self._side, []
        for name, row in self._rows.items():
            column, left = moment.assignment.get(name), moment.domains.get(name)
            queens += [] if column is None else [(row, column)]
            if self._shown.get(name) != (column, left):
                self._shown[name] = column, left
                queen = None if column is None else chessman("q", self._centre(row, column), side)
                gone = [] if queen or left is None else sorted(set(range(self._size)) - set(left))
                yield _QUEENS, name, svg.joined(queen)
                yield _CROSSES, name, self._crosses(row, gone)
        attacks = [
            svg.line("attack", self._centre(*a), self._centre(*b))
            for a, b in combinations(queens, 2)
            if abs(a[1] - b[1]) in (0, b[0] - a[0])
        ]
        yield _ATTACKS, "attacks", svg.joined(attacks)
        lit = []
        if moment.variable is not None:
            row = self._rows[moment.variable]
            lit = [svg.box("spot last", self.place(moment.variable), _ACROSS, side)]
            lit += [
                svg.box("spot picked hinted", self._centre(row, at), side, side)
                for at in moment.values
            ]
        yield _HALO, "halo", svg.joined(lit)

    def _crosses(self, row: int, columns: list[int]) -> svg.Markup:
        r, centres = self._side / 7, (self._centre(row, column) for column in columns)
        d, w = round(2 * r, 1), round(r, 1)
        strokes = "".join(f"M{x - w:.1f} {y - w:.1f}l{d} {d}m0 -{d}l-{d} {d}" for x, y in centres)
        return svg.tag("path", "ruled-out", d=strokes) if columns else svg.Markup()
