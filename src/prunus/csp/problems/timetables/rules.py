"""What each kind of rule means, as totals that must stay within bounds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial
from typing import Any

from prunus.csp import Expression, any_of, linear, maximum, minimum
from prunus.csp.problems.timetables.bookings import Booking, Bookings, Tallies, by_period
from prunus.csp.problems.timetables.bounds import Bound, Requirement, total
from prunus.csp.problems.timetables.plan import (
    MINUTES_A_DAY,
    OFF,
    SATURDAY,
    Amount,
    Days,
    Names,
    Origin,
    Plan,
    Resource,
    Rule,
)

Step = tuple[date, str | None]
"""A day, or a period of it."""

Pattern = Sequence[tuple[Names, bool]]
"""For each step, some shifts or subjects, and whether it has one of them."""

_OUTSIDE_SCHOOL_HOURS = ""

_TOTALS = {"lesson": "has {}", "need": "has {}", "limit": "has {}", "fair": "they differ by {}"}


# The rules on what follows what: from day to day, or from period to period.


def sequence(rule: Rule, bookings: Bookings) -> Iterator[Bound]:
    pattern = [(what, True) for what in rule.what]
    yield from _forbid(rule, bookings, pattern, bookings.plan.is_school)


def in_a_row(rule: Rule, bookings: Bookings) -> Iterator[Bound]:
    amount, by_period = rule.amount, rule.amount.unit == "periods"
    inside, outside = (rule.what[0], True), (rule.what[0], False)
    if amount.high is not None:
        yield from _forbid(rule, bookings, [inside] * (amount.high + 1), by_period)
    for length in range(1, amount.low or 0):
        pattern = [outside, *[inside] * length, outside]
        yield from _forbid(rule, bookings, pattern, by_period, margin=1)


def rest(rule: Rule, bookings: Bookings) -> Iterator[Bound]:
    """A shift excludes those of each later day that start too soon after it."""
    plan, least = bookings.plan, rule.amount.low or 0
    hours = {name: shift.hours for name, shift in plan.shifts.items() if shift.hours}
    for shift in (shift for shift in rule.what[0] if shift in hours):
        for days in range(1, (hours[shift][1] + least) // MINUTES_A_DAY + 1):
            ready = hours[shift][1] + least - days * MINUTES_A_DAY
            too_soon = tuple(name for name, (start, _) in hours.items() if start < ready)
            if too_soon:
                between = [((), False)] * (days - 1)
                pattern = [((shift,), True), *between, (too_soon, True)]
                yield from _forbid(rule, bookings, pattern, by_period=False)


def _forbid(
    rule: Rule, bookings: Bookings, pattern: Pattern, by_period: bool, margin: int = 0
) -> Iterator[Bound]:
    """The pattern, apart from a `margin` at each end, may not start on any of the row's days."""
    runs = _runs(bookings.plan, len(pattern), by_period, margin)
    chosen = [run for run in runs if run[margin][0] in rule.days]
    signs = [1 if wanted else -1 for _, wanted in pattern]
    for name in rule.who:
        held = cache(partial(has, bookings, name))
        for run in chosen:
            met = linear(signs, [held(at, step[0]) for at, step in zip(run, pattern, strict=True)])
            days = tuple(dict.fromkeys(day for day, _ in run))
            periods = [period for _, period in run if period]
            what = " to ".join(dict.fromkeys(periods[:1] + periods[-1:]))
            yield Bound(met, None, signs.count(1) - 1, name, days, what)


def _runs(plan: Plan, length: int, by_period: bool, margin: int) -> Iterator[Sequence[Step]]:
    if not by_period:
        yield from ([(day, None) for day in run] for run in plan.calendar.runs(length))
        return
    edge = [_OUTSIDE_SCHOOL_HOURS] * margin
    for day in plan.calendar.days:
        periods = [*edge, *plan.periods_on(day), *edge]
        for start in range(len(periods) - length + 1):
            yield [(day, period) for period in periods[start : start + length]]


def has(bookings: Bookings, name: str, step: Step, what: Names) -> Any:
    """1 if someone has one of these shifts or subjects then, and otherwise 0."""
    day, period = step
    if period == _OUTSIDE_SCHOOL_HOURS:
        return 0
    then = [b for b in bookings.of(name, day) if period is None or period in b.periods]
    if period is None and bookings.plan.is_school:
        wanted = any_of([b.held for b in then if b.what in what])
        return wanted | ~any_of([b.held for b in then]) if OFF in what else wanted
    terms = bookings.terms([b for b in then if (b.what in what) != (OFF in what)])
    count = terms[0] if len(terms) == 1 else total(terms)
    return 1 - count if OFF in what else count


# What goes without saying: nobody and nothing is in two places at once, and classes fit.


def clashes(tallies: Tallies) -> Iterator[Requirement]:
    """Each is named after the row that brings in the person, class, room or shift."""
    plan, bookings = tallies.plan, tallies.bookings
    for name, shift in plan.shifts.items():
        origin = _saying(shift.origin, "it ends before the next shift starts")
        rule = Rule(origin, "rest", tuple(plan.people), ((name,),), shift.days, amount=Amount(0))
        yield Requirement(origin, list(rest(rule, bookings)))
    if not plan.is_school:
        return
    for name, person in plan.people.items():
        own = (booking for day in plan.calendar.days for booking in bookings.of(name, day))
        yield _one_at_a_time(
            person, {at: tallies.of(found) for at, found in by_period(own).items()}
        )
    for name, room in plan.rooms.items():
        there = by_period(booking for booking in bookings.all if name in booking.rooms)
        yield _one_at_a_time(room, {at: tallies.in_room(there[at], name) for at in there})
        yield Requirement(_saying(room.origin, "the pupils must fit"), _seats(name, bookings))


def _one_at_a_time(resource: Resource, uses: dict[tuple[date, str], Expression]) -> Requirement:
    bounds = [Bound(n, None, 1, days=(day,), what=period) for (day, period), n in uses.items()]
    return Requirement(_saying(resource.origin, "one lesson at a time"), bounds)


def _seats(room: str, bookings: Bookings) -> list[Bound]:
    plan, bounds = bookings.plan, []
    seats = plan.rooms[room].size
    for booking in (b for b in bookings.all if room in b.rooms):
        sizes = {name: size for name in booking.who if (size := plan.people[name].size)}
        if seats is not None and sum(sizes.values()) > seats:
            who = f"{' and '.join(sizes)} with {sum(sizes.values())} pupils"
            bounds.append(Bound(booking.rooms[room], None, 0, who, (booking.day,)))
    return bounds


def _saying(origin: Origin, remark: str) -> Origin:
    return replace(origin, text=f"{origin.text} ({remark})")


# What each kind of rule means. Rosters and school timetables share them.


def requirement(rule: Rule, tallies: Tallies) -> Requirement:
    if rule.kind in _SEQUENCES:
        bounds = list(_SEQUENCES[rule.kind](rule, tallies.bookings))
    else:
        bounds = list(_COUNTS[rule.kind](rule, tallies))
    if rule.kind == "in a row" and rule.weight is None and not tallies.plan.is_school:
        bounds += _breaks(rule, tallies)
    step = 60 if rule.amount.unit == "hours" and rule.kind != "rest" else 1
    return Requirement(rule.origin, bounds, rule.weight, step, _TOTALS.get(rule.kind, ""))


def _lesson(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    own = [booking for booking in tallies.bookings.all if booking.lesson is rule]
    for days, low in _stretches(rule, tallies.plan):
        yield Bound(tallies.of([b for b in own if b.day in days]), low, rule.amount.high, days=days)


def _need(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """So many people on each shift, or so many lessons in each period; or else in each day."""
    plan, amount = tallies.plan, rule.amount
    for day in sorted(rule.days):
        found = _chosen(rule, tallies, rule.who, rule.what[0], (day,))
        if amount.per == "day":
            parts = {"": found}
        elif plan.is_school:
            periods = [p for p in plan.periods_on(day) if p in (rule.periods or plan.periods)]
            parts = {period: [b for b in found if period in b.periods] for period in periods}
        else:
            shifts = [shift for shift in rule.what[0] if day in plan.shifts[shift].days]
            parts = {shift: [b for b in found if b.what == shift] for shift in shifts}
        for what, part in parts.items():
            yield Bound(
                _tally(rule, tallies, part), amount.low, amount.high, days=(day,), what=what
            )


def _limit(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    for days, low in _stretches(rule, tallies.plan):
        for what in rule.what:
            for name in rule.who:
                measure = _measure(rule, tallies, name, what, days)
                bound = Bound(measure, low, rule.amount.high, name, days, _which(rule, what))
                if rule.amount.unit in ("hours", "weekends") and not tallies.plan.is_school:
                    found = _chosen(rule, tallies, (name,), what, days)
                    bound = replace(bound, implied=tuple(_in_shifts(rule, tallies, bound, found)))
                yield bound


def _in_shifts(
    rule: Rule, tallies: Tallies, bound: Bound, found: list[Booking]
) -> Iterator[Expression]:
    """A weekend holds two shifts, and 44 hours hold five of eight, not five and a half."""
    if rule.amount.unit == "weekends":
        if bound.high is not None:
            yield tallies.of([b for b in found if b.day.weekday() >= SATURDAY]) <= 2 * bound.high
        return
    lengths = [booking.minutes for booking in found]
    if bound.high is not None and min(lengths, default=0):
        yield tallies.of(found) <= bound.high // min(lengths)
    if bound.low is not None and max(lengths, default=0):
        yield tallies.of(found) >= -(-bound.low // max(lengths))


def _breaks(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """At most five days in a row leaves one in six free, in each week and over the whole plan."""
    calendar, most, what = tallies.plan.calendar, rule.amount.high, rule.what[0]
    if most is None or OFF in what or len(rule.days) < len(calendar.days):
        return
    for days in dict.fromkeys([*calendar.weeks(), calendar.days]):
        length = (days[-1] - days[0]).days + 1
        for name in rule.who:
            worked = tallies.of(tallies.bookings.among((name,), what, days))
            yield Bound(worked, None, length - length // (most + 1), name, days)


def _fair(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """The difference between whoever has most and whoever has least."""
    for days, _ in _stretches(rule, tallies.plan):
        for what in rule.what:
            shares = [_measure(rule, tallies, name, what, days) for name in rule.who]
            spread = maximum(shares) - minimum(shares)
            yield Bound(
                maximum(spread, 0), None, rule.amount.high, days=days, what=_which(rule, what)
            )


def _never(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    seen: set[Booking] = set()  # A lesson is one fault, however many attend it.
    for name in rule.who:
        for day in tallies.plan.calendar.days:
            found = _chosen(rule, tallies, (name,), rule.what[0], (day,))
            if found := [booking for booking in found if booking not in seen]:
                seen.update(found)
                yield Bound(_number(rule, tallies, found), None, 0, name, (day,))


def _always(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    for name in rule.who:
        for day in sorted(rule.days):
            found = _chosen(rule, tallies, (name,), rule.what[0], (day,))
            for period in rule.periods or ("",):
                then = [b for b in found if not period or period in b.periods]
                yield Bound(_any(rule, tallies, then), 1, None, name, (day,), period)


def _stretches(rule: Rule, plan: Plan) -> Iterator[tuple[Days, int | None]]:
    """Each with its least amount: none where the rest of a week or month may make up for it."""
    for days, is_whole in plan.calendar.stretches(rule.amount.per):
        if rule.days.intersection(days):
            yield days, rule.amount.low if is_whole else None


def _which(rule: Rule, what: Names) -> str:
    return what[0] if len(rule.what) > 1 else ""


def _chosen(rule: Rule, tallies: Tallies, who: Names, what: Names, days: Days) -> list[Booking]:
    """The bookings that a row speaks of."""
    return [
        booking
        for booking in tallies.bookings.among(who, what, days)
        if _is_then(rule, booking, tallies.plan)
        and (not rule.periods or not set(rule.periods).isdisjoint(booking.periods))
        and (not rule.rooms or not set(rule.rooms).isdisjoint(booking.rooms))
    ]


def _is_then(rule: Rule, booking: Booking, plan: Plan) -> bool:
    """A shift belongs to the day on which it starts, unless the row gives hours."""
    if rule.hours is None:
        return booking.day in rule.days
    start, end = plan.shifts[booking.what].hours or (0, 0)
    return any(
        plan.calendar.after(booking.day, days) in rule.days
        and start < rule.hours[1] + days * MINUTES_A_DAY
        and end > rule.hours[0] + days * MINUTES_A_DAY
        for days in (-1, 0, 1)
    )


def _held(rule: Rule, booking: Booking) -> Expression:
    if not rule.rooms:
        return booking.held
    return total(booking.rooms[room] for room in rule.rooms if room in booking.rooms)


def _number(rule: Rule, tallies: Tallies, found: list[Booking]) -> Expression:
    return total([_held(rule, b) for b in found] if rule.rooms else tallies.bookings.terms(found))


def _tally(rule: Rule, tallies: Tallies, found: list[Booking]) -> Expression:
    return _number(rule, tallies, found) if rule.rooms else tallies.of(found)


def _any(rule: Rule, tallies: Tallies, found: list[Booking]) -> Expression:
    """1 or 0, for bookings of one person and day."""
    number = _number(rule, tallies, found)
    return total([number >= 1]) if tallies.plan.is_school else number


def _measure(rule: Rule, tallies: Tallies, name: str, what: Names, days: Days) -> Expression:
    plan, unit = tallies.plan, rule.amount.unit
    found = _chosen(rule, tallies, (name,), what, days)
    if unit == "hours" and not rule.rooms:
        return tallies.minutes(found)
    if unit == "hours":
        return linear([b.minutes for b in found], [_held(rule, b) for b in found])
    if unit == "periods":
        lengths = [sum(p in (rule.periods or b.periods) for p in b.periods) for b in found]
        return linear(lengths, [_held(rule, b) for b in found])
    if unit == "gaps":
        return total(gap for day in days for gap in _gaps(rule, found, day, plan))
    if unit == "days" and plan.is_school:
        return total(_any(rule, tallies, [b for b in found if b.day == day]) for day in days)
    if unit == "weekends":
        weekends: dict[date, list[Booking]] = {}
        for booking in (b for b in found if b.day.weekday() >= SATURDAY):
            saturday = plan.calendar.after(booking.day, SATURDAY - booking.day.weekday())
            weekends.setdefault(saturday, []).append(booking)
        return total(any_of(tallies.bookings.terms(weekend)) for weekend in weekends.values())
    return _tally(rule, tallies, found)


def _gaps(rule: Rule, found: list[Booking], day: date, plan: Plan) -> Iterator[Any]:
    """For each period, whether it is free between two that are not."""
    busy = [
        any_of([booking.held for booking in found if booking.day == day and p in booking.periods])
        for p in plan.periods_on(day)
        if p in (rule.periods or plan.periods)
    ]
    for n in range(1, len(busy) - 1):
        yield any_of(busy[:n]) & ~busy[n] & any_of(busy[n + 1 :])


_COUNTS = {
    "lesson": _lesson,
    "need": _need,
    "limit": _limit,
    "fair": _fair,
    "never": _never,
    "always": _always,
}
_SEQUENCES = {"in a row": in_a_row, "sequence": sequence, "rest": rest}
