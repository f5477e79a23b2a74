"""The variables: each shift that could be worked or lesson that could be held, and their totals."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby, pairwise, product

from prunus.csp import Expression, Model, Variable, any_of, linear
from prunus.csp.problems.timetables.bounds import total
from prunus.csp.problems.timetables.plan import OFF, Names, Plan, Rule
from prunus.csp.problems.timetables.quotas import Quotas

LONGEST_BREAK = 15
"""In minutes, between the halves of a double lesson."""


@dataclass(frozen=True, eq=False)
class Booking:
    who: Names
    what: str
    day: date
    minutes: int
    held: Expression
    periods: Names = ()
    rooms: dict[str, Expression] = field(default_factory=dict)
    """For each room that it may use, whether it does."""
    lesson: Rule | None = None
    on_call: bool = False


class Bookings:
    def __init__(self, model: Model, plan: Plan) -> None:
        self.plan = plan
        self._any: dict[tuple[Names, date, bool], tuple[Expression, int]] = {}
        self.duties: dict[tuple[str, date, bool], tuple[Variable, Names]] = {}
        """For each person and day, at work and on call: the variable, and what its values mean."""
        self.all = list(_lessons(model, plan) if plan.is_school else self._shifts(model))
        self._diaries: dict[tuple[str, date], list[Booking]] = defaultdict(list)
        for booking in self.all:
            for name in booking.who:
                self._diaries[name, booking.day].append(booking)

    def _shifts(self, model: Model) -> Iterator[Booking]:
        """A variable for each person and day, so nobody works two shifts in a day; and another
        for being on call."""
        plan = self.plan
        kinds = [(False, plan.work), (True, plan.on_call)]
        for name, day, (on_call, names) in product(plan.people, plan.calendar.days, kinds):
            had = plan.previous.get((name, day), ()) if day in plan.fixed else ()
            shifts = [shift for shift in names if day in plan.shifts[shift].days or shift in had]
            if on_call and not shifts:
                continue
            label = f"{name}, {plan.calendar.label(day)}{', on call' * on_call}"
            duty = model.var(label, range(len(shifts) + 1))
            self.duties[name, day, on_call] = duty, (OFF, *shifts)
            self._any[(name,), day, on_call] = duty >= 1, len(shifts)
            for number, shift in enumerate(shifts, 1):
                minutes = plan.shifts[shift].minutes or 0
                yield Booking((name,), shift, day, minutes, duty == number, on_call=on_call)

    def of(self, name: str, day: date) -> list[Booking]:
        return self._diaries.get((name, day), [])

    def among(self, who: Names, what: Names, days: Iterable[date]) -> list[Booking]:
        found = (b for day in days for name in who for b in self.of(name, day) if b.what in what)
        return list(dict.fromkeys(found))

    def as_in(self, name: str, day: date, duties: Names) -> Iterator[Expression]:
        """Whether someone has just the shift among these duties; and then, just the call."""
        for on_call, kind in ((False, self.plan.work), (True, self.plan.on_call)):
            wanted = next((duty for duty in duties if duty in kind), OFF)
            duty, choices = self.duties.get((name, day, on_call), (None, (OFF,)))
            if wanted not in choices:
                yield any_of([])
            elif duty is not None:
                yield duty == choices.index(wanted)

    def terms(self, found: Sequence[Booking]) -> list[Expression]:
        """Conditions that add up to how many are held. All of someone's day makes just one."""
        if self.plan.is_school:
            return [booking.held for booking in found]
        terms = []
        for at, group in groupby(found, lambda b: (b.who, b.day, b.on_call)):
            held, (some, choices) = [booking.held for booking in group], self._any[at]
            terms += [some] if len(held) == choices else held
        return terms


def _lessons(model: Model, plan: Plan) -> Iterator[Booking]:
    """A variable for each lesson and time: 0 if it is not held then, or else its room."""
    for lesson in (rule for rule in plan.rules if rule.kind == "lesson"):
        subject = lesson.what[0][0]
        for day, periods in _times_for(lesson, plan):
            label = f"{subject} ({lesson.origin.place}), {plan.calendar.label(day)}, {periods[0]}"
            room = model.var(label, range(max(len(lesson.rooms), 1) + 1))
            rooms = {name: room == number for number, name in enumerate(lesson.rooms, 1)}
            minutes = sum(plan.periods[period].minutes or 0 for period in periods)
            yield Booking(lesson.who, subject, day, minutes, room >= 1, periods, rooms, lesson)


def _times_for(lesson: Rule, plan: Plan) -> Iterator[tuple[date, Names]]:
    for day in sorted(lesson.days):
        periods = plan.periods_on(day)
        choices: list[Names] = [(period,) for period in periods]
        if lesson.amount.unit == "doubles":
            choices = [pair for pair in pairwise(periods) if _adjoin(plan, *pair)]
        for choice in choices:
            if not lesson.periods or set(choice) <= set(lesson.periods):
                yield day, choice


def _adjoin(plan: Plan, first: str, second: str) -> bool:
    earlier, later = plan.periods[first].hours, plan.periods[second].hours
    return earlier is None or later is None or later[0] - earlier[1] <= LONGEST_BREAK


def by_period(lessons: Iterable[Booking]) -> dict[tuple[date, str], list[Booking]]:
    found: dict[tuple[date, str], list[Booking]] = defaultdict(list)
    for booking in lessons:
        for period in booking.periods:
            found[booking.day, period].append(booking)
    return found


class Tallies:
    """Variables that count bookings, so that rules on the same bookings share one total."""

    def __init__(self, model: Model, bookings: Bookings) -> None:
        self._model, self.bookings, self.plan = model, bookings, bookings.plan
        self._known: dict[tuple[str, frozenset[Booking]], Expression] = {}
        self.quotas = Quotas(self.plan)
        self.definitions: list[tuple[Variable, Expression]] = []
        slots = (self.plan.shifts or self.plan.periods).values()
        self._grain = math.gcd(*(slot.minutes or 0 for slot in slots)) or 1

    def of(self, found: Sequence[Booking]) -> Expression:
        """How many of these are held."""
        if (key := ("held", frozenset(found))) not in self._known:
            self._known[key] = self._variable(self.bookings.terms(found))
        return self._known[key]

    def in_room(self, found: Sequence[Booking], room: str) -> Expression:
        if (key := (f"in {room}", frozenset(found))) not in self._known:
            self._known[key] = self._variable([booking.rooms[room] for booking in found])
        return self._known[key]

    def minutes(self, found: Sequence[Booking]) -> Expression:
        """How long those take that are held."""
        lengths = [booking.minutes // self._grain for booking in found]
        if len(set(lengths)) == 1:
            return linear([found[0].minutes], [self.of(found)])
        if (key := ("minutes", frozenset(found))) not in self._known:
            self._known[key] = self._variable([booking.held for booking in found], lengths)
        return linear([self._grain], [self._known[key]])

    def named(self, amount: Expression) -> Expression:
        """A variable that stands for a sum which many others use."""
        values = range(amount.low, amount.high + 1)
        variable = self._model.var(f"total {len(self.definitions)}", values)
        self.definitions.append((variable, amount))
        return variable

    def _variable(self, terms: list[Expression], factors: list[int] | None = None) -> Expression:
        amount = total(terms) if factors is None else linear(factors, terms)
        return amount if len(terms) < 2 else self.named(amount)
