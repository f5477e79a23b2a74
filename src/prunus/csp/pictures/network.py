"""The constraint graph: a box for each variable, with its values.

A condition on two variables is a line, and one on more is a small square with a line to each.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.csp.errors import ModelError
from prunus.csp.pictures.layout import arrange
from prunus.csp.pictures.scene import Moment, Slot
from prunus.csp.pictures.variables import VariableBox
from prunus.drawing import markup as svg
from prunus.drawing.markup import Markup, Point
from prunus.drawing.picture import Picture

if TYPE_CHECKING:
    from prunus.csp.graph import Graph, GraphConstraint

MOST_VARIABLES, MOST_CONDITIONS, MOST_SQUARES = 100, 2000, 150
_MARGIN, _ROOM, _SQUARE = 20, 26, 11
_BROKEN, _HALO, _ARC, _BOXES = range(4)


class NetworkScene:
    def __init__(self, graph: Graph) -> None:
        require_drawable(graph)
        domains = [b.domain.values for b in graph._blocks for _ in range(b.start, b.stop)]
        self._boxes = {n: VariableBox(n, d) for n, d in zip(graph.variables, domains, strict=True)}
        self._scopes: dict[tuple[str, ...], list[GraphConstraint]] = {}
        for constraint in graph.constraints:
            for scope in (scope for scope in constraint.scopes if len(scope) > 1):
                self._scopes.setdefault(tuple(scope), []).append(constraint)
        # Only a constraint of one condition tells, by its name, where it is broken.
        self._named = {
            c.name: scope for scope, cs in self._scopes.items() for c in cs if len(c._parts) == 1
        }
        self._shown: dict[str, object] = {}

        shapes = [block.shape for block in graph._blocks]
        self._is_table = len(shapes) == 1 and len(shapes[0]) == 2 and graph._size > 16
        self._places: dict[Any, Point] = {}
        width, height = self._lay_out(shapes[0][1] if self._is_table else None)
        ties = [] if self._is_table else [self._tie(scope, "") for scope in self._scopes]
        self.backdrop = Picture(width, height, "The constraint graph", svg.joined(ties))

    def _lay_out(self, columns: int | None) -> tuple[float, float]:
        """A table of variables, such as a sudoku, keeps its rows and shows only the current arc."""
        squares = [] if columns else [scope for scope in self._scopes if len(scope) > 2]
        _require_at_most(MOST_SQUARES, len(squares), "conditions on over two variables")
        nodes = [*self._boxes, *squares]
        if not nodes:
            return 2 * _MARGIN, 2 * _MARGIN
        boxes = [(box.width, box.height) for box in self._boxes.values()]
        sizes = np.array(boxes + [(_SQUARE, _SQUARE)] * len(squares), float)
        if columns:
            centres = np.array([divmod(at, columns)[::-1] for at in range(len(nodes))])
            centres = centres * (sizes.max(axis=0) + 8)
        else:
            at = {node: number for number, node in enumerate(nodes)}
            edges = [(at[scope[0]], at[scope[1]]) for scope in self._scopes if len(scope) == 2]
            edges += [(at[scope], at[name]) for scope in squares for name in scope]
            centres = arrange(sizes + _ROOM, edges, float(np.mean(boxes)) + 76)
        centres += _MARGIN - (centres - sizes / 2).min(axis=0)
        self._places = {node: (x, y) for node, (x, y) in zip(nodes, centres.tolist(), strict=True)}
        width, height = ((centres + sizes / 2).max(axis=0) + _MARGIN).tolist()
        return width, height

    def _tie(self, scope: tuple[str, ...], look: str) -> Markup:
        constraints = self._scopes[scope]
        title = svg.tag("title", "", "\n".join(svg.shortened(c.name, 100) for c in constraints[:9]))
        edge = f"edge {look} {'wish' * all(each.soft for each in constraints)}"
        if len(scope) == 2:
            return svg.group("", title, svg.line(edge, *map(self.place, scope)))
        middle = self._places[scope]
        spokes = [svg.line(edge, middle, self.place(name)) for name in scope]
        return svg.group("", title, spokes, svg.box(f"shape {look}", middle, _SQUARE, _SQUARE, 2))

    def place(self, variable: str) -> Point:
        return self._places[variable]

    def slots(self, moment: Moment) -> Iterator[Slot]:
        broken = sorted({self._named[name] for name in moment.broken if name in self._named})
        ties = [] if self._is_table else [self._tie(scope, "broken") for scope in broken]
        yield _BROKEN, "broken", svg.joined(ties)
        for name, box in self._boxes.items():
            left: Sequence[Any] | None = moment.domains.get(name)
            is_set = name in moment.assignment
            left = (moment.assignment[name],) if is_set else left
            state = left, is_set, moment.values if name == moment.variable else ()
            if self._shown.get(name) != state:
                self._shown[name] = state
                yield _BOXES, name, svg.group("variable", box.draw(*state), at=self.place(name))
        lit = [] if moment.variable is None else [moment.variable]
        yield (
            _HALO,
            "halo",
            svg.joined(map(self._halo, lit + list(moment.arc[1:]) * self._is_table)),
        )
        arrows = [] if self._is_table else [self._arrow(moment.arc[0], y) for y in moment.arc[1:]]
        yield _ARC, "arc", svg.joined(arrows)

    def _halo(self, name: str) -> Markup:
        box = self._boxes[name]
        return svg.box("halo", self.place(name), box.width + 10, box.height + 10, 13)

    def _arrow(self, tail: str, head: str) -> Markup:
        """It ends at the edge of the head's box."""
        start, end = complex(*self.place(tail)), complex(*self.place(head))
        way, box = (end - start) / (abs(end - start) or 1), self._boxes[head]
        reach = (box.width / 2, way.real), (box.height / 2, way.imag)
        tip = end - way * min(half / abs(part) if part else math.inf for half, part in reach)
        corners = [tip - way * offset for offset in (0, 15 + 7j, 15 - 7j, 12)]
        *point, neck = [(corner.real, corner.imag) for corner in corners]
        return svg.joined(svg.line("arc", self.place(tail), neck), svg.polygon("arrowhead", *point))


def require_drawable(graph: Graph) -> None:
    _require_at_most(MOST_VARIABLES, graph._size, "variables")
    parts = sum(len(constraint._parts) for constraint in graph.constraints)
    _require_at_most(MOST_CONDITIONS, parts, "conditions")


def _require_at_most(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise ModelError(f"the model has {size:,} {what}, and a picture has room for {limit:,}")
