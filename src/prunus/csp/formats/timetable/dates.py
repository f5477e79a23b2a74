"""Cells that hold days: dates, weekdays, ranges of either, and groups of them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.formats.timetable.vocabulary import halves, items, suggestion
from prunus.csp.problems.timetables.plan import MONTHS, WEEKDAYS, Calendar, Days

ORDERS = ("day first", "month first")

_WEEKDAYS = {
    spelling: number
    for number, name in enumerate(map(str.lower, WEEKDAYS))
    for spelling in (f"{name}s", *(name[:length] for length in range(2, 10)))
}
_MONTHS = {
    name[:length].lower(): number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)
}
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?:[ /-](?P<year>\d{4}|\d\d))?"
_FIGURES = r"(?P<a>\d\d?)(?P<mark>[/.-]) ?(?P<b>\d\d?)(?:(?P=mark) ?(?P<year>\d{4}|\d\d)|\.)?"
_FORMS = [
    re.compile(form + r"(?:[ t](?:0?0:00(?::00(?:\.0+)?)?z?|12:00(?::00)? am))?")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}(?: of |[ /-])?{_MONTH}{_YEAR}",
        rf"{_MONTH} {_DAY}(?: (?P<year>\d{{4}}))?",
        rf"{_MONTH}-{_DAY}-(?P<year>\d{{4}})",
        _FIGURES,
    )
]

MAX_DAYS = 371

_WEEKDAY_GROUPS = {
    **dict.fromkeys(["weekdays", "weekday"], range(5)),
    **dict.fromkeys(["weekends", "weekend"], range(5, 7)),
    **dict.fromkeys(["every day", "all", "any", "daily"], range(7)),
}
_A_MONDAY = date(2001, 1, 1)
_BEFORE_YEAR = re.compile(
    r"([a-z]\.? \d\d?(?:st|nd|rd|th)?|\d [a-z]+), ?(?=\d{4}(?![\d/.]|-\d\d?-))"
)
_BEFORE_DATE = re.compile(
    r"\b(?:mo|tu|we|th|fr|sa|su)[a-z]*(?: to | ?- ?)[a-z]+"  # "Mon to Fri" is whole as it is.
    r"|\b([a-z]+)(?<!days)\.?, ?(?=\d|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z.]* \d)"
)


# Single dates and weekdays, however they are spelt.


def weekday(text: str) -> int | None:
    return _WEEKDAYS.get(text.rstrip("."))


def month_named(text: str) -> int | None:
    return _MONTHS.get(text.rstrip("."))


def order_named(text: str) -> str:
    order = key(text).replace("-", " ").replace("_", " ")
    if order not in ORDERS:
        raise Mistake(f'dates are "day first" or "month first", not "{text}"')
    return order


def orders_shown(texts: Iterable[str]) -> set[str]:
    """28/02/2027 shows that the day comes first."""
    figures = r"(?<![\d/.])(?<!\d{4}-)(\d\d?)(?:[/.] ?(\d\d?)(?!\d)|-(\d\d?)-\d\d)"
    pairs = {(int(a), int(b or c)) for text in texts for a, b, c in re.findall(figures, text)}
    return {ORDERS[b > 12] for a, b in pairs if (a > 12) != (b > 12)}


@dataclass(frozen=True)
class Dates:
    order: str | None
    span: Days = ()
    """The plan's days, which give a date without a year its year."""

    def read(self, text: str, year: int | None = None) -> date | None:
        """`None` if it does not look like a date."""
        name, _, rest = text.partition(" ")
        named = weekday(name)
        match = next(
            filter(None, (f.fullmatch(text if named is None else rest) for f in _FORMS)), None
        )
        parts = {} if match is None else match.groupdict()
        if not parts or (parts.get("mark") == "-" and not parts["year"]):
            return None
        if "a" in parts:
            day, month = self._day_and_month(text, int(parts["a"]), int(parts["b"]))
        elif parts["month"].isdigit() or parts["month"] in _MONTHS:
            day, month = int(parts["day"]), _MONTHS.get(parts["month"]) or int(parts["month"])
        else:
            return None
        if written := parts["year"]:
            year = int(written) + 2000 * (len(written) == 2)
        found = self._date(text, day, month, year)
        if named not in (None, found.weekday()):
            raise Mistake(
                f'"{text}" is a {WEEKDAYS[found.weekday()]}; to mean both, put ";" between'
            )
        return found

    def _day_and_month(self, text: str, a: int, b: int) -> tuple[int, int]:
        if self.order is None and a != b and 1 <= min(a, b) <= max(a, b) <= 12:
            raise Mistake(
                f'"{text}" could be {a} {MONTHS[b - 1]} or {b} {MONTHS[a - 1]}; write the month\'s '
                'name, or add a row with the Rule "dates" and the What "day first" or "month first"'
            )
        return (b, a) if self.order == ORDERS[1] or (self.order is None and b > 12) else (a, b)

    def _date(self, text: str, day: int, month: int, year: int | None) -> date:
        if year is None and not self.span:
            raise Mistake(f'"{text}" needs a year')
        years = [year] if year is not None else range(self.span[0].year - 1, self.span[-1].year + 2)
        dates = []
        for each in years:
            try:
                dates.append(date(each, month, day))
            except ValueError:
                continue
        if not dates or (year is not None and not 1900 < year < 3000):
            order = f" (read {self.order})" if self.order and re.fullmatch(_FIGURES, text) else ""
            raise Mistake(f'there is no date "{text}"{order}')
        if sum(found in self.span for found in dates) > 1:
            raise Mistake(f'"{text}" needs a year')
        middle = self.span[len(self.span) // 2] if self.span else dates[0]
        return min(dates, key=lambda found: abs(found - middle))


# Cells that list days: dates, weekdays, ranges of either, and groups such as weekends.


class DayReader:
    def __init__(self, order: str | None, text: str, week_start: int) -> None:
        """`text` gives the days of the plan."""
        self.order, self._dates = order, Dates(order)
        self._groups: dict[str, set[date]] = {}
        parts = _items(halves(text)[0]) or ["all"]
        weekdays = [_weekdays(part) for part in parts]
        if all(weekdays):
            first = _A_MONDAY + timedelta(weekdays[0][0])
            self.calendar = Calendar(tuple(first + timedelta(n) for n in range(7)), repeats=True)
        else:
            if any(weekdays):
                raise Mistake(
                    'the days of a plan are either dates or weekdays; "except" joins them'
                )
            ends = [end for part in parts for end in self._range(part)]
            if (max(ends) - min(ends)).days >= MAX_DAYS:
                raise Mistake(f"the plan is longer than {MAX_DAYS} days, the limit")
            self.calendar = Calendar(Calendar((min(ends), max(ends))).span, week_start=week_start)
            self._dates = Dates(order, self.calendar.days)
        self.calendar = replace(self.calendar, days=tuple(sorted(self.find(text))))

    def add_group(self, name: str, days: frozenset[date]) -> None:
        if _weekdays(key(name)):
            raise Mistake(f'"{name}" has a meaning already; choose another name')
        self._groups.setdefault(key(name), set()).update(days)

    def find(self, text: str) -> frozenset[date]:
        """An empty cell means all. A range may reach beyond the plan."""
        wanted, unwanted = halves(text)
        found: set[date] = set()
        for item in _items(wanted) or ["all"]:
            if not (days := self._one(item)):
                first, last = map(
                    self.calendar.name, (self.calendar.days[0], self.calendar.days[-1])
                )
                year = "" if self.calendar.repeats else f" {self.calendar.days[-1].year}"
                raise Mistake(
                    f'"{item}" is not among the days of the plan, {first} to {last}{year}'
                )
            found |= days
        found -= {day for item in _items(unwanted) for day in self._one(item)}
        if not found:
            raise Mistake(f'"{text}" leaves no day')
        return frozenset(found)

    def outside(self, text: str) -> int:
        """How many days the cell's ranges of dates reach beyond the plan."""
        wanted = [item for item in _items(halves(text)[0]) if item not in self._groups]
        ranges = [self._range(item) for item in wanted if not _weekdays(item)]
        first, last = self.calendar.days[0], self.calendar.days[-1]
        return sum(max((first - a).days, 0) + max((b - last).days, 0) for a, b in ranges)

    def _one(self, item: str) -> set[date]:
        if item in self._groups:
            return self._groups[item]
        if weekdays := _weekdays(item):
            return {day for day in self.calendar.days if day.weekday() in weekdays}
        if self.calendar.repeats:
            if re.search(r"\d", item):
                raise Mistake(f'the plan has weekdays and no dates, so "{item}" is not in it')
            raise self._unknown(item)
        first, last = self._range(item)
        return {day for day in self.calendar.days if first <= day <= last}

    def _range(self, item: str) -> tuple[date, date]:
        # The ends of "1-5 Mar" or "2027-03-01-2027-03-05" may be at any dash.
        if single := self._dates.read(item):
            return single, single
        for joint in re.finditer(r" (?:to|until|through) | ?- ?| ?\.\. ?", item):
            start, end = item[: joint.start()].removeprefix("from "), item[joint.end() :]
            if ends := self._ends(start, end):
                if ends[0] > ends[1]:
                    raise Mistake(f'"{item}" ends before it starts')
                return ends
        raise self._unknown(item)

    def _ends(self, start: str, end: str) -> tuple[date, date] | None:
        if re.fullmatch(r"\d{4}(-\d\d?)?", start):
            return None
        if re.fullmatch(r"\d\d?", end) and (month := re.fullmatch(r"([a-z.]+) \d\d?", start)):
            end = f"{month[1]} {end}"
        if re.fullmatch(r"\d\d?(st|nd|rd|th)?", start):
            if not (month := re.fullmatch(r"\d\d?\w* ([a-z.]+( \d{4})?)", end)):
                return None
            start = f"{start} {month[1]}"
        if not (last := self._dates.read(end)):
            return None
        first = self._dates.read(start, None if self._dates.span else last.year)
        return (first, last) if first else None

    def _unknown(self, item: str) -> Mistake:
        if re.match(r"\d{5}\b", item):
            return Mistake(f'"{item}" is how a spreadsheet counts days; format the cell as a date')
        if re.search(r"\d", item):
            return Mistake(f'"{item}" is not understood as a date; write it like "1 Mar 2027"')
        known = [*WEEKDAYS, "weekdays", "weekends", *self._groups]
        return Mistake(f'there is no day "{item}"{suggestion(item, known)}')


def _items(text: str) -> list[str]:
    """The commas of "Monday, March 1, 2027" part nothing."""
    text = _BEFORE_YEAR.sub(r"\1 ", key(text))
    text = _BEFORE_DATE.sub(
        lambda m: f"{m[1]} " if m[1] and weekday(m[1]) is not None else m[0], text
    )
    return items(re.sub(" (and|&) ", ",", text))


def _weekdays(item: str) -> list[int]:
    if item in _WEEKDAY_GROUPS:
        return list(_WEEKDAY_GROUPS[item])
    ends = [weekday(end) for end in re.split(" (?:to|until|through) | ?- ?", item)]
    first, last = ends[0], ends[-1]
    if first is None or last is None or len(ends) > 2:
        return []
    return [(first + n) % 7 for n in range((last - first) % 7 + 1)]
