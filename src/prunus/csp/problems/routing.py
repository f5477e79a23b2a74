"""The travelling salesman and vehicle routing, with their routes as text, as files and as maps."""

from __future__ import annotations

import textwrap
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.csp import Routes, circuit, travel
from prunus.csp.problems.puzzle import Answer, Puzzle, require_whole
from prunus.files.saving import PathLike, save_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS, _MOST_LABELLED, _MOST_IN_LEGEND = 100, 60, 10
_GOLDEN_RATIO = 0.618034


class _Mapped(Puzzle):
    _suffixes = (".sol", ".tour")

    def __init__(
        self, distances: Any, coordinates: Any, depot: int, decimals: int, numbered_from: int
    ) -> None:
        super().__init__()
        require_whole("decimals and the first place's number", [decimals, numbered_from])
        self._distances, self._depot = np.asarray(distances), depot
        self._decimals, self._numbered_from = decimals, numbered_from
        self._points = None if coordinates is None else np.array(coordinates, float)
        if self._points is not None and self._points.shape != (len(self._distances), 2):
            raise ValueError("the coordinates must be a pair for each place")

    def _in_units(self, value: Any) -> Any:
        return value * Decimal(1).scaleb(-self._decimals) if self._decimals else value

    def routes(self, solution: Answer) -> list[list[int]]:
        """The stops of each route in order, by their rows in the matrix, without the depot.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            A list for each route. If the vehicles differ, one that stays at home has an empty list.
        """
        raise NotImplementedError

    def _length(self, stops: list[int]) -> int:
        places = [self._depot, *stops, self._depot]
        return int(self._distances[places[:-1], places[1:]].sum()) if stops else 0

    def _skipped(self, routes: list[list[int]]) -> list[int]:
        return sorted(set(range(len(self._distances))).difference([self._depot], *routes))

    def _cost(self, routes: list[list[int]]) -> int:
        return sum(map(self._length, routes))

    def _listed(self, places: list[int], between: str) -> str:
        text = between.join(str(place + self._numbered_from) for place in places)
        return textwrap.fill(text, _COLUMNS, initial_indent="  ", subsequent_indent="  ")

    def _heading(self, solution: Answer, number: int, stops: list[int]) -> str:
        return f"Tour of length {self._in_units(self._length(stops))}"

    def picture(self, solution: Answer) -> str:
        """Show each route with its length, and its places in order.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            The text, without a final line break.
        """
        routes, lines = self.routes(solution), []
        for number, stops in enumerate(routes, 1):
            if stops:
                lines.append(self._heading(solution, number, stops))
                lines.append(self._listed([self._depot, *stops, self._depot], " > "))
        if skipped := self._skipped(routes):
            lines += ["Skipped", self._listed(skipped, ", ")]
        return "\n".join(lines) or "There is no stop to visit."

    def save(self, solution: Answer, path: PathLike) -> None:
        """Write a VRPLIB solution or, if the name ends in `.tour`, a TSPLIB tour for each route.

        Whatever the places' numbers, VRPLIB counts them from 0, and TSPLIB from 1.

        Args:
            solution: A solution, or a result that has one.
            path: The file to write or replace.

        Raises:
            OSError: The file cannot be written.
        """
        routes = self.routes(solution)
        cost = self._in_units(self._cost(routes))
        if Path(path).suffix.lower() == ".tour":
            lines = [
                f"COMMENT : Length {cost}",
                "TYPE : TOUR",
                f"DIMENSION : {len(self._distances)}",
            ]
            tours = (
                [*(place + 1 for place in (self._depot, *stops)), -1] for stops in routes if stops
            )
            lines += ["TOUR_SECTION", *(str(place) for tour in tours for place in tour), "EOF"]
        else:
            lines = [
                f"Route #{number}: {' '.join(map(str, stops))}"
                for number, stops in enumerate(routes, 1)
            ]
            lines.append(f"Cost {cost}")
        save_text(path, "\n".join(lines) + "\n")

    def draw(self, solution: Answer, figure: Figure) -> None:
        """Draw a map of the routes. With no coordinates, places lie about as far apart as they are.

        Args:
            solution: A solution, or a result that has one.
            figure: An empty Matplotlib figure, which is resized to suit.
        """
        routes = self.routes(solution)
        points = _scaled_to_fit(self._distances) if self._points is None else self._points
        used, skipped = [x for x in enumerate(routes, 1) if x[1]], self._skipped(routes)
        length = self._in_units(sum(map(self._length, routes)))
        title = f"{len(used)} route{'s' * (len(used) != 1)} of length {length}"
        figure.set_size_inches(9, 8)
        axes = figure.subplots(
            subplot_kw={"title": title, "aspect": "equal", "adjustable": "datalim"}
        )
        if self._points is None:
            axes.set(xticks=[], yticks=[], xlabel="The places are laid out from their distances.")
        for number, stops in used:
            self._draw_route(axes, points, number, stops, len(used))
        if skipped:
            axes.plot(*points[skipped].T, "x", color="0.55", markersize=5, label="skipped")
        axes.plot(*points[self._depot], "ks", markersize=8, label="start")
        for place, (x, y) in enumerate(points.tolist() if len(points) <= _MOST_LABELLED else ()):
            text = str(place + self._numbered_from)
            axes.annotate(text, (x, y), xytext=(4, 4), textcoords="offset points", fontsize=8)
        figure.legend(loc="outside right upper", frameon=False)

    def _draw_route(
        self, axes: Axes, points: Any, number: int, stops: list[int], count: int
    ) -> None:
        """Of many routes, the legs to and from the depot would hide the rest, so they are faint."""
        from matplotlib.colors import hsv_to_rgb

        colour = hsv_to_rgb(
            ((0.58 + (number - 1) * _GOLDEN_RATIO) % 1, 0.85, 0.85 - number % 3 / 8)
        )
        is_few, size = count <= _MOST_IN_LEGEND, min(4, 60 / len(points) ** 0.5)
        label = f"route {number}" if is_few else None
        axes.plot(*points[stops].T, "o-", color=colour, linewidth=1.2, markersize=size, label=label)
        for leg in ([self._depot, stops[0]], [stops[-1], self._depot]):
            axes.plot(*points[leg].T, color=colour, linewidth=1.2, alpha=1 if is_few else 0.2)
        start, end = points[[self._depot, stops[0]]]
        arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": 0}
        axes.annotate("", 0.3 * start + 0.7 * end, start, arrowprops=arrow)


def _scaled_to_fit(distances: Any) -> Any:
    """Points in the plane, by classical multidimensional scaling."""
    squares = np.minimum(distances, distances.T).astype(float) ** 2
    np.fill_diagonal(squares, 0)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(-squares / 2)
    return directions[:, [-1, -2]] * np.sqrt(spreads[[-1, -2]].clip(0))


class TravellingSalesman(_Mapped):
    """The shortest tour of all places. The array `next` has the place after each.

    Args:
        distances: A square matrix of integers, from each place to each other.
        coordinates: A pair for each place, to draw it at.
        decimals: How many of the distances' last digits are decimals.
        numbered_from: The number that is shown for the first place.

    Raises:
        ValueError: There are fewer than two places, or the shapes do not fit together.
        TypeError: A distance is not an integer.
    """

    def __init__(
        self, distances: Any, coordinates: Any = None, decimals: int = 0, numbered_from: int = 0
    ) -> None:
        super().__init__(distances, coordinates, 0, decimals, numbered_from)
        rows, size = self._distances.copy(), len(self._distances)
        if size < 2 or rows.shape != (size, size):
            raise ValueError("a tour needs a square matrix of two places or more")
        # The diagonal is never taken, and must not lower the bound.
        np.fill_diagonal(rows, np.diagonal(np.roll(rows, 1, axis=1)))
        after = self.vars("next", size, range(size))
        self.require(circuit(after), name="one tour visits all places")
        self.minimize(self._in_units(travel(rows, after)))

    def routes(self, solution: Answer) -> list[list[int]]:
        after = solution["next"].tolist()
        stops = [after[0]]
        while after[stops[-1]]:
            stops.append(after[stops[-1]])
        return [stops]


class VehicleRouting(_Mapped):
    """The shortest routes from a depot that serve the stops.

    Args:
        distances: A square matrix of integers, from each place to each other.
        coordinates: A pair for each place, to draw it at.
        decimals: How many of the last digits of distances, times and prizes are decimals.
        numbered_from: The number that is shown for the first place.
        prizes: For each place, what skipping it adds to the cost. One with 0 may not be skipped.
        **rules: Those of `Routes`, such as `vehicles`, `demands`, `capacity` and `windows`.

    Attributes:
        fleet: The `Routes`, for further rules about the stops.

    Raises:
        ValueError: There are fewer than two places, or as for `Routes`.
        TypeError: A number is not an integer.
    """

    def __init__(
        self,
        distances: Any,
        coordinates: Any = None,
        decimals: int = 0,
        numbered_from: int = 0,
        prizes: Any = None,
        **rules: Any,
    ) -> None:
        super().__init__(distances, coordinates, rules.get("depot", 0), decimals, numbered_from)
        size = len(self._distances)
        self._prizes = np.zeros(size, np.int64) if prizes is None else np.asarray(prizes)
        require_whole("prizes", self._prizes.tolist())
        if size < 2 or len(self._prizes) != size:
            raise ValueError("routes need two places or more, and any prizes one for each place")
        fleet = self.fleet = Routes(self, distances, **{"optional": self._prizes > 0, **rules})
        self._has_loads = rules.get("demands") is not None
        self._is_mixed = np.ndim(rules.get("capacity", 0)) >= np.ndim(rules.get("demands", 0)) > 0
        priced = np.flatnonzero(self._prizes)
        self.minimize(self._in_units(fleet.distance + self._prizes[priced] @ fleet.skipped[priced]))

    def routes(self, solution: Answer) -> list[list[int]]:
        return [stops for stops in self.fleet.of(solution) if stops or self._is_mixed]

    def _cost(self, routes: list[list[int]]) -> int:
        return super()._cost(routes) + int(self._prizes[self._skipped(routes)].sum())

    def _heading(self, solution: Answer, number: int, stops: list[int]) -> str:
        heading = f"Route {number}: length {self._in_units(self._length(stops))}"
        if self._has_loads:
            loads = np.max(solution[self.fleet.load[stops]], axis=0)
            heading += f", load {' and '.join(map(str, np.ravel(loads)))}"
        return heading
