"""What a sheet says, with every name and date looked up."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
SATURDAY = 5
MINUTES_A_DAY = 24 * 60

Days = tuple[date, ...]

OFF = ""
"""Stands among shifts or subjects for having none."""

Names = tuple[str, ...]
Hours = tuple[int, int]
"""A start and an end, from one midnight. An overnight shift ends after 24 hours."""


# The days of a plan: real dates, or the weekdays of a week that repeats.


@dataclass(frozen=True)
class Stretch:
    """Days that are counted together, such as those of a week."""

    days: Days
    whole: Days = ()
    """If the plan holds only part of it: all its days, with those outside the plan."""


@dataclass(frozen=True)
class Calendar:
    days: Days
    repeats: bool = False
    """If so, the dates stand only for their weekdays."""
    week_start: int = 0

    @property
    def span(self) -> Days:
        """From the first day to the last, with those between on which nothing is planned."""
        length = 7 if self.repeats else (self.days[-1] - self.days[0]).days + 1
        return days_from(self.days[0], length)

    def after(self, day: date, days: int) -> date:
        if self.repeats:
            return self.days[0] + timedelta(((day - self.days[0]).days + days) % 7)
        return day + timedelta(days)

    def runs(self, length: int) -> list[Days]:
        """Every stretch of so many days. In a week that repeats they go round the end."""
        starts = self.span if self.repeats else self.span[: max(len(self.span) - length + 1, 0)]
        return [tuple(self.after(day, n) for n in range(length)) for day in starts]

    def weeks(self) -> list[Days]:
        if self.repeats:
            return [self.days]
        weeks = groupby(self.days, lambda day: (day.toordinal() - 1 - self.week_start) // 7)
        return [tuple(days) for _, days in weeks]

    def stretches(self, amount: Amount) -> list[Stretch]:
        first, per, length = self.days[0], amount.per, amount.length
        if isinstance(per, int):
            return [*map(Stretch, self.runs(per))] or [Stretch(self.days, days_from(first, per))]
        if per == "day":
            return [Stretch((day,)) for day in self.days]
        if per == "total" or self.repeats:
            return [Stretch(self.days)]

        def start(day: date) -> date:
            if per == "week":
                return day - timedelta((day.weekday() - self.week_start) % 7)
            if per == "month":
                return day.replace(day=1)
            return day - timedelta((day - first).days % length)

        longest = max(length, 31)
        found = [
            self._stretch(tuple(days), tuple(d for d in days_from(at, longest) if start(d) == at))
            for at, days in groupby(self.days, start)
        ]
        return [*dict.fromkeys(map(self._moved_in, found))] if amount.is_average else found

    def _moved_in(self, part: Stretch) -> Stretch:
        """For an average. Over the two days that four weeks leave of a month, it would be none."""
        if not part.whole:
            return part
        span, length = self.span, len(part.whole)
        near = span[:length] if part.whole[0] < span[0] else span[-length:]
        days = tuple(day for day in self.days if day in near)
        return Stretch(days, days_from(span[0], length) if len(span) < length else ())

    def _stretch(self, days: Days, whole: Days) -> Stretch:
        """A plan of working days lacks nothing of a week that ends for it on Friday."""
        planned = {day.weekday() for day in self.days}
        if len(self.span) < 7:
            planned.update(range(SATURDAY))
        first, last = self.days[0], self.days[-1]
        is_whole = all(first <= day <= last for day in whole if day.weekday() in planned)
        return Stretch(days, () if is_whole else whole)

    def name(self, day: date) -> str:
        weekday = WEEKDAYS[day.weekday()][:3]
        return weekday if self.repeats else f"{weekday} {day.day} {MONTHS[day.month - 1][:3]}"

    def label(self, day: date) -> str:
        """For programs to read."""
        return self.name(day) if self.repeats else day.isoformat()

    def title(self, first: date, last: date) -> str:
        return f"{self.name(first)} to {self.name(last)} {last.year}"

    def names(self, days: Iterable[date]) -> str:
        """Such as `Mon 1 Mar to Wed 3 Mar, Sat 6 Mar`."""
        runs = groupby(enumerate(sorted(set(days))), lambda pair: pair[1].toordinal() - pair[0])
        parts = [[self.name(day) for _, day in run] for _, run in runs]
        return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in parts)


def days_from(first: date, length: int) -> Days:
    return tuple(first + timedelta(n) for n in range(length))


def figure(number: float) -> int | float:
    rounded = round(number, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def in_cents(money: Fraction) -> Decimal:
    """Half a cent is rounded up."""
    return Decimal(math.floor(100 * money + Fraction(1, 2))).scaleb(-2)


def clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


# What a sheet says, with every name and date looked up. Times are in minutes.


@dataclass(frozen=True)
class Origin:
    """A row, as its author would know it."""

    place: str
    text: str
    order: int

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


@dataclass(frozen=True)
class Resource:
    """A person, a class with its pupils, or a room with its seats."""

    origin: Origin
    kind: str
    size: int | None = None
    contract: Fraction = Fraction(1)
    """As a share of full time."""


@dataclass(frozen=True)
class Slot:
    """A shift, or a period of the school day."""

    origin: Origin
    days: frozenset[date]
    hours: Hours | None
    minutes: int | None
    """What it counts towards a limit on hours."""
    on_call: bool = False
    """Whether it is a duty that may be held on the same day as a shift, and is not work."""


@dataclass(frozen=True)
class Amount:
    low: int | None = None
    high: int | None = None
    unit: str = ""
    """`hours`, for which the numbers are minutes; `days`, `weekends`, `periods`, `gaps`,
    `doubles`; a `share` or `money`; or else single shifts or lessons."""
    per: str | int = ""
    """`day`, `week`, `month`, `total`, each `block` in turn, or any stretch of so many days."""
    length: int = 0
    """Of a block, in days."""
    out_of: int = 1
    """The denominator of both numbers."""
    is_average: bool = False
    """Whether the numbers are for a week, on average over the stretch."""
    pro_rata: bool = False
    is_worked: bool = False
    """Whether it leaves out the hours that leave counts as."""


@dataclass(frozen=True)
class Leave:
    """Of one person on one day."""

    origin: Origin
    minutes: int | None
    """What it counts as, if the sheet says so."""
    is_firm: bool = True
    is_all_day: bool = True


@dataclass(frozen=True, eq=False)
class Rule:
    origin: Origin
    kind: str
    who: Names
    what: tuple[Names, ...]
    """Sets of shifts or subjects: each counted by itself, or the steps of a sequence."""
    days: frozenset[date]
    periods: Names = ()
    hours: Hours | None = None
    rooms: Names = ()
    amount: Amount = Amount()
    weight: int | None = None
    """Of a wish."""
    others: Names = ()
    """The people of whom `who` is a share, or with whom they work."""


@dataclass
class Plan:
    calendar: Calendar
    people: dict[str, Resource] = field(default_factory=dict)
    """With the classes."""
    rooms: dict[str, Resource] = field(default_factory=dict)
    shifts: dict[str, Slot] = field(default_factory=dict)
    periods: dict[str, Slot] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    leave: dict[tuple[str, date], Leave] = field(default_factory=dict)
    prices: dict[tuple[str, str, date], Fraction] = field(default_factory=dict)
    """What it costs that someone has a shift on a day."""
    currency: str = "{}"
    """How to write a sum of money."""
    previous: dict[tuple[str, date], Names] = field(default_factory=dict)
    """The duties in the roster that is being repaired."""
    fixed: frozenset[date] = frozenset()
    """The days of that roster which stay as they are."""
    absences: dict[tuple[str, date], str] = field(default_factory=dict)
    """Its words for leave. No row of the sheet need say as much, so the new roster keeps them."""
    upset: set[date] = field(default_factory=set)
    """The days on which it shows someone as sick, and so no longer the cover that it had."""
    change_weight: int | None = None
    """What a change to it costs, if that is weighed against the wishes."""

    @property
    def is_school(self) -> bool:
        return bool(self.periods)

    @property
    def is_repair(self) -> bool:
        """Whether a previous roster could change, and is not just carried on from."""
        return any(day not in self.fixed for _, day in self.previous)

    @property
    def on_call(self) -> Names:
        return tuple(name for name, shift in self.shifts.items() if shift.on_call)

    @property
    def work(self) -> Names:
        """The shifts that are not on call."""
        return tuple(name for name, shift in self.shifts.items() if not shift.on_call)

    def mixes(self, what: Names) -> bool:
        """Whether someone could have two of these in a day."""
        calls = set(self.on_call)
        return not calls.isdisjoint(what) and not calls.issuperset(what)

    def money(self, amount: Fraction) -> str:
        return self.currency.format(f"{in_cents(amount):,}")

    def periods_on(self, day: date) -> list[str]:
        return [name for name, period in self.periods.items() if day in period.days]
