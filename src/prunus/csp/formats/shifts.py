"""Curtois and Qu's shift scheduling benchmarks: sections of rows, with commas between the cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator

from prunus.csp.formats.numbers import require_at_most, whole
from prunus.csp.formats.source import FormatError, Source
from prunus.csp.problems.shift_rosters import Contract, Cover, Request, Shift, ShiftRoster

MAX_DAYS, MAX_CHOICES, MAX_NUMBER, MAX_MEBIBYTES = 3660, 2_000_000, 10**6, 16

_COLUMNS = {
    "HORIZON": ["days"],
    "SHIFTS": ["shift", "minutes", "shifts that may not follow"],
    "STAFF": [
        *("person", "most of each shift", "most minutes", "least minutes", "most days in a row"),
        *("least days in a row", "least days off in a row", "most weekends"),
    ],
    "DAYS_OFF": ["person", "days"],
    "SHIFT_ON_REQUESTS": ["person", "day", "shift", "weight"],
    "SHIFT_OFF_REQUESTS": ["person", "day", "shift", "weight"],
    "COVER": ["day", "shift", "people wanted", "weight for too few", "weight for too many"],
}
_NEEDED = ("HORIZON", "SHIFTS", "STAFF", "COVER")
_HEADING = re.compile(r"SECTION[_ ](.*)", re.IGNORECASE)


class _Row:
    def __init__(self, source: Source, line: int, cells: list[str]) -> None:
        self._source, self.line, self.cells = source, line, cells

    def error(self, message: str) -> FormatError:
        return self._source.error(message, self.line)

    def number(self, cell: str) -> int:
        number = (
            0 if cell == "-0" else whole(self._source, cell, self.line)
        )  # Public files have it.
        if number > MAX_NUMBER:
            raise self.error(f"{cell} is more than {MAX_NUMBER:,}, the limit")
        return number

    def day(self, cell: str, days: int) -> int:
        if (day := self.number(cell)) >= days:
            raise self.error(f"there is no day {day}: the {days} days count from 0")
        return day

    def known(self, cell: str, names: dict[str, int], section: str) -> int:
        if cell not in names:
            raise self.error(f"{cell[:40]!r} is not in SECTION_{section}")
        return names[cell]


def read(source: Source) -> ShiftRoster:
    source.require_size(MAX_MEBIBYTES)
    rows = _sections(source)
    horizon, *more = rows["HORIZON"]
    if more:
        raise more[0].error("SECTION_HORIZON has only one number")
    days = horizon.number(horizon.cells[0])
    require_at_most(source, days, MAX_DAYS, "days", horizon.line)
    kinds, people = _numbered(rows["SHIFTS"]), _numbered(rows["STAFF"])
    choices = days * len(kinds) * len(people)
    require_at_most(source, choices, MAX_CHOICES, "people times days times shifts", horizon.line)

    shifts = [
        Shift(name, row.number(minutes), [*{row.known(x, kinds, "SHIFTS") for x in _parts(after)}])
        for row in rows["SHIFTS"]
        for name, minutes, after in [row.cells]
    ]
    staff = [
        Contract(row.cells[0], _quotas(row, kinds), *map(row.number, row.cells[2:]))  # type: ignore[arg-type]
        for row in rows["STAFF"]
    ]
    for row in rows["DAYS_OFF"]:
        own = staff[row.known(row.cells[0], people, "STAFF")]
        own.days_off |= {row.day(cell, days) for cell in row.cells[1:] if cell}
    requests = [
        Request(
            row.known(person, people, "STAFF"),
            row.day(day, days),
            row.known(shift, kinds, "SHIFTS"),
            row.number(weight),
            section == "SHIFT_ON_REQUESTS",
        )
        for section in ("SHIFT_ON_REQUESTS", "SHIFT_OFF_REQUESTS")
        for row in rows[section]
        for person, day, shift, weight in [row.cells]
    ]
    return ShiftRoster(days, shifts, staff, requests, _cover(source, rows["COVER"], days, kinds))


def _sections(source: Source) -> dict[str, list[_Row]]:
    """What comes before the first heading is a title."""
    rows: dict[str, list[_Row]] = {}
    section = None
    for row in _rows(source):
        if heading := _HEADING.fullmatch(row.cells[0]):
            section = heading[1].upper().replace(" ", "_")
            if section not in _COLUMNS:
                known = ", ".join(f"SECTION_{name}" for name in _COLUMNS)
                raise row.error(f"there is no {row.cells[0][:40]}; there are {known}")
            if section in rows:
                raise row.error(f"a second SECTION_{section}; a file holds one roster")
            rows[section] = []
        elif section is not None:
            columns = _COLUMNS[section]
            row.cells += [""] * (section == "SHIFTS" and len(row.cells) == 2)
            if section != "DAYS_OFF" and len(row.cells) != len(columns):
                raise row.error(
                    f"this row has {len(row.cells)} cells, and one of SECTION_{section} has "
                    f"{len(columns)}: {', '.join(columns)}"
                )
            rows[section].append(row)
    for section in _NEEDED:
        if not rows.get(section):
            raise source.error(f"SECTION_{section} is missing or empty")
    return {section: rows.get(section, []) for section in _COLUMNS}


def _rows(source: Source) -> Iterator[_Row]:
    """Without comments, and without the empty cells that a spreadsheet adds at the end."""
    for line, text in source.lines():
        if not text.lstrip('"').startswith("#"):
            text = re.sub(r"\s#.*", "", text)
            separator = next((mark for mark in ";," if mark in text), "\t")
            try:
                (cells,) = csv.reader([text], delimiter=separator, skipinitialspace=True)
            except csv.Error as error:
                raise source.error(str(error), line) from None
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield _Row(source, line, cells)


def _numbered(rows: list[_Row]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for row in rows:
        if not (name := row.cells[0]) or name in numbers:
            raise row.error(f"{name[:40]!r} is listed twice" if name else "this row has no name")
        numbers[name] = len(numbers)
    return numbers


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in cell.split("|") if part.strip()]


def _quotas(row: _Row, kinds: dict[str, int]) -> dict[int, int]:
    quotas = {}
    for part in _parts(row.cells[1]):
        name, equals, most = map(str.strip, part.rpartition("="))
        if not equals:
            raise row.error(f"{part[:40]!r} should be a shift and its limit, such as N=5")
        if (shift := row.known(name, kinds, "SHIFTS")) in quotas:
            raise row.error(f"{name} has two limits")
        quotas[shift] = row.number(most)
    return quotas


def _cover(source: Source, rows: list[_Row], days: int, kinds: dict[str, int]) -> list[Cover]:
    cover: dict[tuple[int, int], Cover] = {}
    for row in rows:
        day, shift, *numbers = row.cells
        at = row.day(day, days), row.known(shift, kinds, "SHIFTS")
        if at in cover:
            raise row.error(f"the cover of {shift} on day {day} is given twice")
        cover[at] = Cover(*at, *map(row.number, numbers))
    if len(cover) < days * len(kinds):
        # A forgotten row, or a file that was cut short, would leave a shift free to staff or not.
        lacking = ((d, n) for d in range(days) for n in kinds if (d, kinds[n]) not in cover)
        when, name = next(lacking)
        raise source.error(
            f"SECTION_COVER has no row for {name} on day {when}; "
            f"if any number of people will do, write {when},{name},0,0,0"
        )
    return list(cover.values())
