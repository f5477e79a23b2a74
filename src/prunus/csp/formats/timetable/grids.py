"""Names against days, as most wards keep their roster: finding the people and their cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice, pairwise, zip_longest

from prunus.csp.formats.source import Source
from prunus.csp.formats.timetable.dates import Dates
from prunus.csp.formats.timetable.headings import Headings, by_weekday, marks_of
from prunus.csp.formats.timetable.rows import is_heading
from prunus.csp.formats.timetable.sheets import MAX_COLUMNS, SEPARATORS, Mistake, Sheet, key
from prunus.csp.problems.timetables.plan import Days, Plan, days_from

_ANY_YEAR = Dates(None, days_from(date(2028, 1, 1), 1))
_ASIDE = re.compile(r"(key|legend|codes?|notes?) ?(:.*)?")
_ACCOUNT = ("wish not met", "rule not kept", "change on")
"""The headings of what `--output` writes beneath a roster."""
_TOTAL = re.compile(r"(on|totals?|hours|sum|count|cover|number|needed|required|staff on)\b.*")
_FIGURE = re.compile(r"[-+]?[\d.,:]*%?")
_OPENING_ROWS, _OPENING_CHARACTERS = 30, 50_000
_FEWEST_DAYS, _FEWEST_NUMBERS, _NAME_COLUMNS = 3, 7, 5


@dataclass(frozen=True, eq=False)
class Line:
    """The cells beside one name, for the days of the plan."""

    sheet: Sheet
    number: int
    label: str
    person: str | None
    """If the label is someone in the plan."""
    cells: list[tuple[Days, str]]


@dataclass
class _Block:
    number: int
    headings: Headings
    rows: list[tuple[int, str | None, list[str]]] = field(default_factory=list)

    @property
    def people(self) -> set[str]:
        return {person for _, person, _ in self.rows if person}


def opening_of(source: Source) -> tuple[str, list[list[str]]]:
    """Of a CSV file: the separator that parts most days from each other, and the first rows."""
    openings: dict[str, list[list[str]]] = {}
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(source.text[:_OPENING_CHARACTERS]), delimiter=separator)
        rows = islice((row for row in reader if any(row)), _OPENING_ROWS)
        openings[separator] = [[cell.strip() for cell in row[:MAX_COLUMNS]] for row in rows]

    def days(separator: str) -> int:
        rows = (row for row in openings[separator] if len(row) > 1)
        return max((len(marks_of(row, _ANY_YEAR).columns) for row in rows), default=0)

    separator = max(openings, key=days)
    return separator, openings[separator]


def is_grid(rows: list[list[str]], is_expected: bool = False) -> bool:
    """Whether it looks like names against days. If that is expected, it need only have no rules."""
    rows = rows[:_OPENING_ROWS]
    if any(is_heading(cells, needs_rule=sum(map(bool, cells)) < 2) for cells in rows):
        return False
    for at, cells in enumerate(rows):
        marks = marks_of(cells, _ANY_YEAR)
        if max(len(marks.dates), len(marks.weekdays)) >= _FEWEST_DAYS and marks.columns[0]:
            return True
        if len(marks.numbers) >= _FEWEST_NUMBERS and (first := marks.columns[0]):
            below = [row for row in rows[at + 1 :] if any(row[:first])]
            texts = [cell for row in below for cell in row[first:] if cell]
            is_named = any(len(cell) > 2 and cell[0].isalpha() for row in below for cell in row)
            if is_named and 2 * sum(cell.isdigit() for cell in texts) <= len(texts):
                return True
    return is_expected


def is_blank(sheet: Sheet) -> bool:
    """Whether it is a grid with nothing under its days, so that they do not matter."""
    first = None
    for _, cells in sheet.rows:
        if len(columns := marks_of(cells, _ANY_YEAR).columns) >= _FEWEST_DAYS:
            first = columns[0]
        elif first is not None and any(cells[first:]):
            return False
    return first is not None


def lines_of(sheet: Sheet, plan: Plan, order: str | None) -> list[Line]:
    """With days across the top, or else down the side."""
    names = {key(name): name for name in plan.people}
    dates = Dates(order, plan.calendar.span)
    if blocks := _blocks(sheet, names, dates):
        return list(_lines(sheet, blocks, plan, dates))
    for top, (_, cells) in enumerate(sheet.rows[:_OPENING_ROWS]):
        if sum(key(cell) in names for cell in cells) > 1:
            sheet.require_saved()
            turned = _turned(sheet, top)
            return list(_lines(turned, _blocks(turned, names, dates), plan, dates))
    return []


def _turned(sheet: Sheet, top: int) -> Sheet:
    columns = zip_longest(*(cells for _, cells in sheet.rows[top:]), fillvalue="")
    rows = [(number, list(cells)) for number, cells in enumerate(columns) if any(cells)]
    return replace(sheet, rows=rows, across={}, is_turned=True)


def _blocks(sheet: Sheet, names: dict[str, str], dates: Dates) -> list[_Block]:
    """Headings may come again, for another week or another team."""
    blocks, above = list[_Block](), list[list[str]]()
    is_open, is_aside, heading = False, False, None
    for number, cells in sheet.rows:
        label, person = key(next(filter(None, cells), "")), _person(cells, names)
        if not person and (label.startswith("#") or label in _ACCOUNT or _ASIDE.fullmatch(label)):
            if is_open and blocks[-1].people and not label.startswith("#"):
                is_open, is_aside = False, label not in _ACCOUNT
            continue
        if is_aside and person and person not in blocks[-1].people:  # It was between two teams.
            is_open, is_aside = True, False
        columns = [] if person or _TOTAL.fullmatch(label) else marks_of(cells, dates).columns
        if len(columns) > is_open and columns[-1] > 0:
            sheet.require_saved(number, range(columns[0], columns[-1] + 2))
            is_open, is_aside, heading = False, False, number
        elif heading is not None and (person or sum(map(bool, cells)) > 1):
            if headings := Headings.of(above, dates):
                headings.titles += [sheet.name or ""] * (not blocks)
                blocks.append(_Block(heading, headings))
            is_open, heading, above = bool(headings), None, []
        if is_open:
            blocks[-1].rows.append((number, person, cells))
        above = [] if person else [*above[-_OPENING_ROWS:], cells]
    return blocks if any(block.people for block in blocks) else []


def _person(cells: list[str], names: dict[str, str]) -> str | None:
    """In one of the first cells, or in two of them; the surname may come first."""
    # In CSV, a name that looks like a formula was written after an apostrophe.
    texts = [key(cell) for cell in cells[:_NAME_COLUMNS] if cell]
    texts += [text.removeprefix("'") for text in texts if text.startswith("'")]
    halves = [*pairwise(texts), *(text.split(", ") for text in texts if text.count(", ") == 1)]
    joined = [name for a, b in halves for name in (f"{a} {b}", f"{b} {a}")]
    bare = [re.sub(r" ?\(.*\)$", "", text) for text in texts]
    return next((names[text] for text in [*joined, *texts, *bare] if text in names), None)


def _lines(sheet: Sheet, blocks: list[_Block], plan: Plan, dates: Dates) -> Iterator[Line]:
    names = {key(name): name for name in plan.people}
    for block, columns in zip(blocks, _days(sheet, blocks, plan, dates), strict=True):
        first, last = block.headings.marks.columns[0], block.headings.marks.columns[-1]
        unmarked = sorted(set(range(first, last)) - set(block.headings.marks.columns))
        for number, _, cells in block.rows:
            person, cells = _person(cells[:first], names), [*cells, *[""] * (last + 1)]
            for merged in sheet.across.get(number, ()):
                if merged.start >= first:
                    cells[merged.start : merged.stop] = [cells[merged.start]] * len(merged)
            label = " ".join(filter(None, cells[:first]))
            own = [(days, cells[at]) for at, days in columns.items() if days]
            if person:
                sheet.require_saved(number, range(last + 1))
            for at in unmarked if person and own else ():
                if not _FIGURE.fullmatch(cells[at]):
                    message = f'"{cells[at]}" is among the days, but its heading is no day'
                    raise sheet.error(message, number)
            if person or not all(_FIGURE.fullmatch(text) for _, text in own):
                yield Line(sheet, number, label, person, own)


def _days(sheet: Sheet, blocks: list[_Block], plan: Plan, dates: Dates) -> list[dict[int, Days]]:
    """For each block and column, its days in the plan. A weekday may stand for several."""
    found: list[dict[int, Days]] = []
    undated: list[list[int]] = []  # For each week, its blocks.
    earlier, seen = None, set[str]()
    for at, block in enumerate(blocks):
        with sheet.blamed(block.number):
            if plan.calendar.repeats and not block.headings.marks.weekdays:
                raise Mistake("the plan has weekdays and no dates, so the columns need weekdays")
            dated = None if plan.calendar.repeats else block.headings.dated(dates, earlier)
        found.append({column: (day,) for column, day in (dated or {}).items()})
        earlier = min(dated.values()) if dated else earlier
        if dated is None:
            if not undated or seen & block.people:
                undated.append([])
                seen.clear()
            undated[-1].append(at)
            seen |= block.people
    if undated:
        with sheet.blamed(blocks[undated[0][0]].number):
            weeks = by_weekday([blocks[week[0]].headings for week in undated], plan.calendar)
        for week, columns in zip(undated, weeks, strict=True):
            for at in week:
                found[at] = columns
    planned = set(plan.calendar.days)
    return [
        {at: tuple(day for day in days if day in planned) for at, days in columns.items()}
        for columns in found
    ]
