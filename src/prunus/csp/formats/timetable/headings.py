"""The headings of a roster as wards keep it, and which day each of its columns is.

A heading may give a date, or only a day of the month or a weekday. Titles, the other columns and
the plan's own days then have to settle the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import pairwise

from prunus.csp.formats.timetable.dates import ORDERS, Dates, month_named, weekday
from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.problems.timetables.plan import WEEKDAYS, Calendar, Days, days_from

_LETTERS = {"m": {0}, "t": {1, 3}, "w": {2}, "r": {3}, "f": {4}, "s": {5, 6}, "u": {6}}
_NUMBER = re.compile(r"(0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th|\.)?")
_DATE = re.compile(r"(?=.*\d)(.*\D|\d{8}$)")
_SERIAL, _EPOCH = re.compile(r"[45]\d{4}"), date(1899, 12, 30)
_STAMP = re.compile(r"(?i)\b(printed|updated|issued|revised|created|as (at|of))\b.*")
"""It dates the file, and not the days in it."""
_LONGEST_GAP, _FEWEST_LETTERS, _MOST_TITLE_WORDS, _NEARBY = 4, 5, 12, 62
_USE_DATES = 'head the columns with dates, like "1 Mar"'


@dataclass
class Marks:
    """What a row of headings says of each column."""

    dates: dict[int, date] = field(default_factory=dict)
    numbers: dict[int, int] = field(default_factory=dict)
    weekdays: dict[int, set[int]] = field(default_factory=dict)

    @property
    def columns(self) -> list[int]:
        return sorted({*self.dates, *self.numbers, *self.weekdays})


def marks_of(cells: list[str], dates: Dates) -> Marks:
    """Day numbers and single letters count only in their order, which totals are not in."""
    marks, rests, letters = Marks(), dict[int, str](), dict[int, set[int]]()
    serials: dict[int, date] = {}
    for at, cell in enumerate(cells):
        words = re.sub(r"[,()]|(?<=^[a-z]{2})(?=\d)", " ", key(cell)).split()
        if len(words) in (1, 2) and words[0] in _LETTERS:
            letters[at] = _LETTERS[words.pop(0)]
        for end in (0, -1):
            if words and (day := weekday(words[end])) is not None and at not in marks.weekdays:
                marks.weekdays[at] = {day}
                del words[end]
        rests[at] = " ".join(words)
        if _SERIAL.fullmatch(rests[at]):  # A date that has lost its format, and is a count of days.
            serials[at] = _EPOCH + timedelta(int(rests[at]))
    numbers = {at: int(match[1]) for at in rests if (match := _NUMBER.fullmatch(rests[at]))}
    if all(0 < b - a <= _LONGEST_GAP or (a > 24 and b < 5) for a, b in pairwise(numbers.values())):
        marks.numbers = numbers if len(numbers) > 1 or marks.weekdays else {}
    marks.dates = _dates_of({at: text for at, text in rests.items() if _DATE.match(text)}, dates)
    if len(serials) > 1 and _follow(serials):
        marks.dates |= serials
    both = [days for _, days in sorted((letters | marks.weekdays).items())]
    in_turn = all(any((day + 1) % 7 in b or day == 4 for day in a) for a, b in pairwise(both))
    if in_turn and len(both) >= _FEWEST_LETTERS:
        marks.weekdays |= letters
    dated = marks.dates.keys() | marks.numbers
    marks.weekdays = {at: d for at, d in marks.weekdays.items() if at in dated or not rests[at]}
    return marks


def _follow(dates: dict[int, date]) -> bool:
    return all(0 < (b - a).days <= _LONGEST_GAP for a, b in pairwise(dates.values()))


def _dates_of(texts: dict[int, str], dates: Dates) -> dict[int, date]:
    """01/03, 02/03 and 03/03 show their own order, by following one another."""
    readings: dict[str, dict[int, date]] = {order: {} for order in ORDERS}
    for order, found in readings.items():
        for at, text in texts.items():
            with suppress(Mistake):
                found |= {at: day} if (day := Dates(order, dates.span).read(text)) else {}
    first, second = readings.values()
    if first == second and not any(re.match(r"\d\d?[./]\d", texts[at]) for at in first):
        return first
    fits = [
        order
        for order, found in readings.items()
        if len(found) == max(len(first), len(second)) and _follow(found)
    ]
    order = fits[0] if len(fits) == 1 or (fits and first == second) else dates.order or ""
    return readings[order] if order in fits else {}


@dataclass
class Headings:
    """The rows above some people: those that mark the days, and the titles."""

    marks: Marks
    titles: list[str]

    @classmethod
    def of(cls, rows: list[list[str]], dates: Dates) -> Headings | None:
        """A row with a date for each week or month is a title of the row with one for each day."""
        found = [marks_of(cells, dates) for cells in rows]
        most = max((len(marks.columns) for marks in found), default=0)
        merged, titles = Marks(), list[str]()
        for cells, marks in zip(rows, found, strict=True):
            is_heading = 2 * len(marks.columns) > most
            used = set(marks.columns) if is_heading else ()
            title = " ".join(c for at, c in enumerate(cells) if c and at not in used)
            titles.append(_STAMP.sub("", title))
            if is_heading:
                merged.dates |= marks.dates
                merged.numbers |= marks.numbers
                merged.weekdays |= marks.weekdays
        return cls(merged, list(filter(None, titles))) if most else None

    def dated(self, dates: Dates, earlier: date | None) -> dict[int, date] | None:
        """The date of each column, which may be outside the plan, or `None` if nothing says.

        `earlier` is the first day under the headings before these.
        """
        marks = self.marks
        if marks.dates and len(marks.dates) >= len(marks.numbers):
            for at, day in marks.dates.items():
                if day.weekday() not in marks.weekdays.get(at, range(7)):
                    name = WEEKDAYS[day.weekday()]
                    raise Mistake(f"{day} is a {name}, but its heading has another weekday")
            return marks.dates
        if marks.numbers:
            return self._numbered(dates, earlier)
        for title, day in self._dates_in_titles(dates):
            if re.search(r"\bend(s|ing)?\b|\bw/e\b", title):
                day -= self.walk(day)[marks.columns[-1]] - self.walk(day)[marks.columns[0]]
            if day.weekday() in marks.weekdays[marks.columns[0]]:
                return self.walk(day)
        return None

    def walk(self, start: date) -> dict[int, date]:
        """Each column as the next day with its weekday, from `start` on."""
        found, weekdays = {}, sorted(self.marks.weekdays.items())
        for n, (at, days) in enumerate(weekdays):
            if n == 0 and len(days) > 1 and len(weekdays) > 1:  # S before M is Sunday.
                days = {day for day in days if (day + 1) % 7 in weekdays[1][1]} or days
            found[at] = next(day for day in days_from(start, 7) if day.weekday() in days)
            start = found[at] + timedelta(1)
        return found

    def _numbered(self, dates: Dates, earlier: date | None) -> dict[int, date]:
        marks, span = self.marks, dates.span
        reach = _NEARBY + len(marks.numbers)
        starts = days_from(span[0] - timedelta(reach), len(span) + reach + _NEARBY)
        choices = [found for start in starts if (found := _counted_from(start, marks.numbers))]
        if months := set(self._months(dates)):
            named = [sum(_has_month(each, *month) for month in months) for each in choices]
            choices = [c for c, n in zip(choices, named, strict=True) if n == max(named) > 0]
            if not choices:  # A form may have 31 columns for every month.
                *others, (_, last) = marks.numbers.items()
                shorter = replace(self, marks=replace(marks, numbers=dict(others)))
                return shorter._numbered(dates, earlier) if others and last > 28 else {}
        choices = [
            choice
            for choice in choices
            if all(d.weekday() in marks.weekdays.get(at, range(7)) for at, d in choice.items())
        ]
        if not choices:
            raise Mistake(f"the day numbers fit no month with these weekdays; {_USE_DATES}")
        # 28 and then 1 is February, unless other days are left out too.
        lengths = [max(choice.values()) - min(choice.values()) for choice in choices]
        choices = [c for c, n in zip(choices, lengths, strict=True) if n == min(lengths)]
        if earlier and not months:
            return next((c for c in choices if min(c.values()) >= earlier), {})
        inside = [choice for choice in choices if not set(span).isdisjoint(choice.values())]
        if len(inside) > 1:
            inside = [c for c in inside if not {*span} - {*c.values()} or {*c.values()} <= {*span}]
            if len(inside) != 1:
                raise Mistake(f"the day numbers fit more than one month; name it, or {_USE_DATES}")
        return (inside or choices)[0]

    def _months(self, dates: Dates) -> Iterator[tuple[int, int | None]]:
        yield from ((day.month, day.year) for _, day in self._dates_in_titles(dates))
        for title in self.titles:
            words = re.findall(r"[^\W\d_]+", title)
            years = {int(year) for year in re.findall(r"\b20\d\d\b", title)}
            for word in words if len(words) <= _MOST_TITLE_WORDS else ():
                if (month := month_named(word.lower())) and (word != "may" or len(words) == 1):
                    yield month, min(years) if len(years) == 1 else None

    def _dates_in_titles(self, dates: Dates) -> Iterator[tuple[str, date]]:
        for title in map(key, self.titles):
            words = re.sub("[,:()]", " ", title).split()[:_MOST_TITLE_WORDS]
            phrases = (" ".join(words[n : n + k]) for n in range(len(words)) for k in (3, 2, 1))
            for phrase in phrases:
                with suppress(Mistake):
                    if day := dates.read(phrase):
                        yield title, day
                        break


def _counted_from(start: date, numbers: dict[int, int]) -> dict[int, date] | None:
    found: dict[int, date] = {}
    for at, number in numbers.items():
        near = days_from(start, _LONGEST_GAP if found else 1)
        if (day := next((day for day in near if day.day == number), None)) is None:
            return None
        found[at], start = day, day + timedelta(1)
    return found


def _has_month(days: dict[int, date], month: int, year: int | None) -> bool:
    return any(day.month == month and year in (None, day.year) for day in days.values())


def by_weekday(weeks: list[Headings], calendar: Calendar) -> list[dict[int, Days]]:
    """For successive weeks that have no dates: they must be all the plan's, or else just one."""
    first = calendar.days[0]
    opening = weeks[0].walk(first - timedelta(6))
    start, walks = min(opening.values()), []
    start += timedelta(7 * (max(opening.values()) < first))
    for headings in weeks:
        walks.append(headings.walk(start))
        start = max(walks[-1].values()) + timedelta(1)
    days = [day for walk in walks for day in walk.values()]
    shown = {day.weekday() for day in days}
    covers = {day for day in calendar.days if day.weekday() in shown} <= set(days)
    if covers and (days[-1] - calendar.days[-1]).days < 7:
        return [{at: (day,) for at, day in walk.items()} for walk in walks]
    if len(days) > len(shown):
        raise Mistake(
            f"its {len(days)} weekdays are not the plan's {len(calendar.days)} days; {_USE_DATES}"
        )
    return [
        {
            at: tuple(d for d in calendar.days if d.weekday() == day.weekday())
            for at, day in w.items()
        }
        for w in walks
    ]
