"""Tours and vehicle routing: the files of TSPLIB and VRPLIB, and Solomon's.

The package `vrplib` is not used. It drops the numbers of the rows, so rows out of order are
misread; it reads a decimal in Solomon's format as -1; and it lacks most of TSPLIB's distances.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp import ModelError
from prunus.csp.formats.source import Source
from prunus.csp.problems.routing import TravellingSalesman, VehicleRouting

Numbers = NDArray[np.float64]

MAX_PLACES, MAX_NUMBER, MAX_DECIMALS = 5000, 10**12, 6

ROUNDINGS: dict[str, tuple[int, float]] = {
    "whole": (0, 0.5),
    "tenths": (1, 1e-9),
    "thousandths": (3, 0.5),
}
"""For EUC_2D: the decimals that are kept, and what is added before the rest are cut off."""

_TOURS = ("TSP", "ATSP")
_TYPES = (*_TOURS, "CVRP", "ACVRP", "DCVRP", "VRPTW", "CVRPTW", "TSPTW", "PCVRPTW", "HFVRP")
_IGNORED = ("NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE")
_FLEET = ("CAPACITY", "VEHICLES", "DISTANCE", "SERVICE_TIME")
_KEYS = ("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", *_FLEET, *_IGNORED)
_FLEET_SECTIONS = ("DEMAND", "TIME_WINDOW", "SERVICE_TIME", "PRIZE", "CAPACITY")
_SECTIONS = ("NODE_COORD", "DISPLAY_DATA", "EDGE_WEIGHT", "DEPOT", *_FLEET_SECTIONS)

_LAYOUTS: dict[str, tuple[Callable[..., Any], int]] = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
}
"""Half of a symmetric matrix. One half by columns is the other by rows."""

_KEYWORD = re.compile(r"([A-Za-z][A-Za-z_0-9]*+)\s*+:?\s*+(.*)")
_NUMBERS = re.compile(r"([-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?(\s++|$))++", re.ASCII)
_TSPLIB_PI, _EARTH_RADIUS = 3.141592, 6378.388


class Row(NamedTuple):
    line: int
    numbers: Numbers


@dataclass
class Instance:
    """A file's keys, with their lines and values; and its sections, with their lines and rows."""

    source: Source
    keys: dict[str, tuple[int, str]] = field(default_factory=dict)
    sections: dict[str, tuple[int, list[Row]]] = field(default_factory=dict)
    numbered_from: int = 1

    def word(self, key: str, known: tuple[str, ...], default: str) -> str:
        line, text = self.keys.get(key, (None, default))
        if (word := (text.upper().split() or [""])[0]) not in known:
            raise self.source.error(
                f"the {key} {text[:40]!r} is not supported; those are {', '.join(known)}", line
            )
        return word

    def number(self, key: str) -> float | None:
        if key not in self.keys:
            return None
        line, text = self.keys[key]
        if len(numbers := _row(self.source, text, line).numbers) != 1 or numbers[0] < 0:
            raise self.source.error(f"{key} must be one number, of 0 or more", line)
        return float(numbers[0])

    def count(self, key: str, most: int) -> int | None:
        if (number := self.number(key)) is not None and not (
            number.is_integer() and 0 < number <= most
        ):
            raise self.source.error(f"{key} must be from 1 to {most:,}", self.keys[key][0])
        return None if number is None else int(number)

    def table(self, name: str, size: int, width: int | None) -> Numbers | None:
        """A row for each place, wherever the section has it. `width` leaves its number out."""
        if name not in self.sections:
            return None
        line, rows = self.sections[name]
        if len(rows) != size:
            raise self.source.error(f"{name}_SECTION must have {size} rows, not {len(rows)}", line)
        width = width or max(len(rows[0].numbers) - 1, 1)
        table, first = np.full((size, width), np.nan), self.numbered_from
        for line, numbers in rows:
            if len(numbers) != 1 + width:
                raise self.source.error(f"this row must have {1 + width} numbers", line)
            place = numbers[0] - first
            if place not in range(size) or not np.isnan(table[int(place), 0]):
                wanted = f"the rows must be numbered from {first} to {first + size - 1}, each once"
                raise self.source.error(f"{wanted}, but this is {numbers[0]:g}", line)
            table[int(place)] = numbers[1:]
        return table

    def stream(self, name: str) -> Numbers:
        """All of a section's numbers, however they are broken into lines."""
        if name not in self.sections:
            raise self.source.error(f"{name}_SECTION is missing")
        return np.concatenate([[], *(row.numbers for row in self.sections[name][1])])


def read(source: Source, rounding: str | None = None) -> TravellingSalesman | VehicleRouting:
    if rounding not in (None, *ROUNDINGS):
        raise ValueError(f"rounding must be one of {', '.join(ROUNDINGS)}, not {rounding!r}")
    is_solomons = re.search(r"(?im)^\s*CUST\s*(NO|#)", source.text)
    given = _solomons(source) if is_solomons else _keyed(source)
    if (size := given.count("DIMENSION", MAX_PLACES)) is None or size < 2:
        raise source.error("it must give the number of places, 2 or more, as DIMENSION")
    has_fleet = given.keys.keys() & _FLEET or given.sections.keys() & _FLEET_SECTIONS
    kind = given.word("TYPE", _TYPES, "CVRP" if has_fleet else "TSP")
    has_windows = "TIME_WINDOW" in given.sections
    if ("TW" in kind and not has_windows) or ("CVRP" in kind and "DEMAND" not in given.sections):
        lacking = "TIME_WINDOW" if "TW" in kind and not has_windows else "DEMAND"
        raise source.error(f"a problem of the TYPE {kind} needs a {lacking}_SECTION")
    distances, points = _distances(given, size, rounding, "tenths" if has_windows else "whole")
    is_tour = kind in _TOURS and not has_fleet
    times = {} if is_tour else _times(given, size)
    decimals = max(_decimals(source, values) for values in (distances, *times.values()))
    scaled = {name: _whole(values, decimals) for name, values in times.items()}
    common = {"coordinates": points, "decimals": decimals, "numbered_from": given.numbered_from}
    rules: dict[str, Any] = common | (
        {} if is_tour else scaled | _fleet(given, size, "TSP" in kind)
    )
    try:
        return (TravellingSalesman if is_tour else VehicleRouting)(
            _whole(distances, decimals), **rules
        )
    except ModelError as error:
        raise source.error(f"{error} (places are counted from 0 there)") from None


def _row(source: Source, text: str, line: int) -> Row:
    if not _NUMBERS.fullmatch(" ".join(cells := text.split())):
        wrong = next((cell for cell in cells if not _NUMBERS.fullmatch(cell)), "")
        raise source.error(f"expected a number such as 12 or 3.5, not {wrong[:40]!r}", line)
    numbers = np.array(cells, float)
    if np.abs(numbers).max() > MAX_NUMBER:
        raise source.error(f"a number is beyond the limit of {MAX_NUMBER:,}", line)
    return Row(line, numbers)


def _lines(source: Source) -> list[tuple[int, str]]:
    return [(line, text) for line, text in source.lines() if not text.startswith("#")]


def _keyed(source: Source) -> Instance:
    given, lines = Instance(source), _lines(source)
    rows: list[Row] | None = None
    for at, (line, text) in enumerate(lines):
        if not (match := _KEYWORD.fullmatch(text)):
            if rows is None:
                raise source.error("expected a line such as `DIMENSION : 10`", line)
            rows.append(_row(source, text, line))
            if source.breaks_off_at(line) and text != "-1":
                source.warn("the file has neither EOF nor a last line break; is it whole?", line)
            continue
        word, value, rows = match[1].upper(), match[2], None
        name = word.removesuffix("_SECTION")
        if word == "EOF":
            if at + 1 < len(lines) and lines[at + 1][1].upper() != word:
                raise source.error("there is more after EOF", lines[at + 1][0])
        elif name not in (_KEYS if name == word else _SECTIONS):
            raise source.error(f"{match[1][:40]} is not supported", line)
        elif name in (given.keys if name == word else given.sections) and name not in _IGNORED:
            raise source.error(f"{word} is given twice", line)
        elif name == word:
            given.keys[name] = line, value
        else:
            rows = [_row(source, value, line)] if value else []
            given.sections[name] = line, rows
    numbered = [
        rows for name, (_, rows) in given.sections.items() if name in ("NODE_COORD", "DEMAND")
    ]
    given.numbered_from = int(all(row.numbers[0] for rows in numbered for row in rows))
    return given


def _solomons(source: Source) -> Instance:
    """A name, the fleet under its headings, and a row for each place, from the depot on."""
    lines = _lines(source)
    start = next(at for at, (_, text) in enumerate(lines) if re.match(r"(?i)CUST\s*(NO|#)", text))
    if not re.search(r"(?i)X.*Y.*DEMAND.*READY.*DUE.*SERVICE", lines[start][1][:200]):
        columns = "XCOORD., YCOORD., DEMAND, READY TIME, DUE DATE and SERVICE TIME"
        raise source.error(f"the columns must be CUST NO., {columns}", lines[start][0])
    heading = next((at for at in range(start) if "CAPACITY" in lines[at][1].upper()), start)
    if heading + 1 >= start or len(fleet := lines[heading + 1][1].split()) != 2:
        raise source.error("the NUMBER and the CAPACITY of the vehicles must come first")
    rows = [_row(source, text, line) for line, text in lines[start + 1 :]]
    for line, numbers in rows:
        if len(numbers) != 7:
            raise source.error("this row must have 7 numbers", line)
    line = lines[heading + 1][0]
    given = Instance(source, {"VEHICLES": (line, fleet[0]), "CAPACITY": (line, fleet[1])})
    given.keys["DIMENSION"] = lines[start][0], str(len(rows))
    given.numbered_from = int(all(row.numbers[0] for row in rows))
    parts = {"NODE_COORD": [1, 2], "DEMAND": [3], "TIME_WINDOW": [4, 5], "SERVICE_TIME": [6]}
    for name, own in parts.items():
        given.sections[name] = line, [Row(row.line, row.numbers[[0, *own]]) for row in rows]
    return given


def _distances(
    given: Instance, size: int, rounding: str | None, usual: str
) -> tuple[Numbers, Numbers | None]:
    """As TSPLIB defines them, and the points to draw the places at."""
    kinds = ("EUC_2D", "CEIL_2D", "FLOOR_2D", "MAN_2D", "MAX_2D", "ATT", "GEO", "EXPLICIT")
    is_listed, source = "EDGE_WEIGHT" in given.sections, given.source
    kind = given.word("EDGE_WEIGHT_TYPE", kinds, "EXPLICIT" if is_listed else "EUC_2D")
    if rounding is not None and kind != "EUC_2D":
        raise ValueError(f"rounding is for EUC_2D, and {kind} has its own")
    points = given.table("NODE_COORD", size, 2)
    shown = given.table("DISPLAY_DATA", size, 2) if "DISPLAY_DATA" in given.sections else points
    if kind == "EXPLICIT":
        return _listed(given, size), shown
    if points is None or is_listed:
        raise source.error(f"{kind} needs a NODE_COORD_SECTION, and no EDGE_WEIGHT_SECTION")
    if kind == "GEO":
        return _on_the_globe(points), points[:, ::-1] if shown is points else shown
    x, y = (np.abs(axis[:, None] - axis) for axis in points.T)
    if kind in ("MAN_2D", "MAX_2D"):
        return np.floor((x + y if kind == "MAN_2D" else np.maximum(x, y)) + 0.5), shown
    lengths = np.sqrt((x * x + y * y) / (10 if kind == "ATT" else 1))
    if kind != "EUC_2D":
        return np.floor(lengths) if kind == "FLOOR_2D" else np.ceil(lengths), shown
    decimals, nudge = ROUNDINGS[rounding or usual]
    if rounding is None and 0 < lengths.max() * 10**decimals < 10:
        line = given.sections["NODE_COORD"][0]
        source.warn(
            "rounding leaves little of so short distances; see the setting `rounding`", line
        )
    return np.floor(lengths * 10**decimals + nudge) / 10**decimals, shown


def _on_the_globe(points: Numbers) -> Numbers:
    """In kilometres. The decimals of a latitude or a longitude are its minutes."""
    degrees = np.trunc(points)
    latitude, longitude = (_TSPLIB_PI * (degrees + 5 * (points - degrees) / 3) / 180).T
    across = np.cos(longitude[:, None] - longitude)
    apart, together = np.cos(latitude[:, None] - latitude), np.cos(latitude[:, None] + latitude)
    cosines = ((1 + across) * apart - (1 - across) * together) / 2
    return np.asarray(np.floor(_EARTH_RADIUS * np.arccos(cosines.clip(-1, 1)) + 1))


def _listed(given: Instance, size: int) -> Numbers:
    layout = given.word("EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_LAYOUTS), "FULL_MATRIX")
    half, diagonal = _LAYOUTS.get(layout, (None, 0))
    weights = given.stream("EDGE_WEIGHT")
    wanted = size * size if half is None else size * (size + 1) // 2 - size * abs(diagonal)
    if len(weights) != wanted:
        needs = f"a {layout} of {size} places has {wanted:,} weights, not {len(weights):,}"
        raise given.source.error(needs, given.sections["EDGE_WEIGHT"][0])
    if half is None:
        matrix = weights.reshape(size, size)
    else:
        matrix, (rows, columns) = np.zeros((size, size)), half(size, diagonal)
        matrix[rows, columns] = matrix[columns, rows] = weights
    np.fill_diagonal(matrix, 0)
    return matrix


def _times(given: Instance, size: int) -> dict[str, Numbers]:
    """All that is in the distances' unit. DISTANCE limits a route's travel and service together."""
    found = {"windows": given.table("TIME_WINDOW", size, 2)}
    for name, section in (("service", "SERVICE_TIME"), ("prizes", "PRIZE")):
        found[name] = None if (table := given.table(section, size, 1)) is None else table[:, 0]
    for key, name, section in (
        ("SERVICE_TIME", "service", "SERVICE_TIME"),
        ("DISTANCE", "windows", "TIME_WINDOW"),
    ):
        if (number := given.number(key)) is not None:
            if found[name] is not None:
                both = f"{key} beside a {section}_SECTION is not supported"
                raise given.source.error(both, given.keys[key][0])
            found[name] = np.array(number if name == "service" else [(0, number)] * size)
    if found["windows"] is None:
        found["service"] = None
    if found["prizes"] is not None and found["prizes"].min() < 0:
        raise given.source.error("a prize may not be negative", given.sections["PRIZE"][0])
    return {name: values for name, values in found.items() if values is not None}


def _fleet(given: Instance, size: int, is_alone: bool) -> dict[str, Any]:
    source, vehicles = given.source, given.count("VEHICLES", MAX_NUMBER) or is_alone or None
    rules: dict[str, Any] = {"vehicles": vehicles and min(int(vehicles), size - 1)}
    if "DEPOT" in given.sections:
        depots = [place - given.numbered_from for place in given.stream("DEPOT") if place != -1]
        if len(depots) != 1 or depots[0] not in range(size):
            wanted = "several depots are not supported" if len(depots) > 1 else "it names no place"
            raise source.error(f"DEPOT_SECTION: {wanted}", given.sections["DEPOT"][0])
        rules["depot"] = int(depots[0])
    capacity: Any = given.number("CAPACITY")
    if "CAPACITY" in given.sections:
        line, rows = given.sections["CAPACITY"]
        if capacity is not None or not rows:
            raise source.error("give either CAPACITY, or a row of it for each vehicle", line)
        rules["vehicles"] = vehicles = vehicles or len(rows)
        capacity = Instance(source, sections=given.sections).table("CAPACITY", vehicles, None)
    demands = given.table("DEMAND", size, None)
    if (demands is None) != (capacity is None):
        raise source.error("CAPACITY and DEMAND_SECTION go together, but one is missing")
    if demands is not None:
        if demands.min() < 0 or np.any(demands % 1) or np.any(capacity % 1):
            raise source.error("demands and capacities must be whole numbers, of 0 or more")
        rules["demands"] = demands[:, 0] if demands.shape[1] == 1 else demands
        rules["capacity"] = capacity[:, 0] if np.shape(capacity)[1:] == (1,) else capacity
    return rules


def _decimals(source: Source, values: Numbers) -> int:
    for decimals in range(MAX_DECIMALS + 1):
        if np.array_equal(values.round(decimals), values):
            return decimals
    raise source.error(f"a distance or a time has more than {MAX_DECIMALS} decimals, the limit")


def _whole(values: Numbers, decimals: int) -> Any:
    return np.rint(values * 10**decimals).astype(np.int64)
