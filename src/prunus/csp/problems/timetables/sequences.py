"""The rules on what follows what: from day to day, or from period to period."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, partial
from itertools import product
from typing import Any

from prunus.csp import Expression, all_of, any_of, linear
from prunus.csp.problems.timetables.bookings import Bookings, Tallies
from prunus.csp.problems.timetables.bounds import Bound, total
from prunus.csp.problems.timetables.plan import MINUTES_A_DAY, OFF, Days, Names, Plan, Rule

Step = tuple[date, str | None]
"""A day, or a period of it."""

Pattern = Sequence[tuple[Names, bool]]
"""For each step, some shifts or subjects, and whether it has one of them."""

Window = frozenset[tuple[date, str]]
"""A time of rest, as the shifts that would break it."""

_OUTSIDE_SCHOOL_HOURS = ""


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


def after(rule: Rule, bookings: Bookings) -> Iterator[Bound]:
    """`only after` and `never after`. On call follows a shift of the same day; all else follows
    the day before."""
    plan, (later, earlier) = bookings.plan, rule.what
    same_day = later[0] in plan.on_call and not set(earlier) & set(plan.on_call)
    sign = -1 if rule.kind == "only after" else 1
    for name, run in product(rule.who, plan.calendar.runs(1 if same_day else 2)):
        if run[-1] in rule.days:
            steps = [has(bookings, name, (run[-1], None), later)]
            steps += [has(bookings, name, (run[0], None), earlier)]
            yield Bound(linear([1, sign], steps), None, max(sign, 0), name, run)


def rest(rule: Rule, bookings: Bookings) -> Iterator[Bound]:
    """A shift excludes those that start too soon after it. Being on call only may not overlap."""
    plan, least = bookings.plan, rule.amount.low or 0
    hours = {name: shift.hours for name, shift in plan.shifts.items() if shift.hours}
    for shift, kind in product(rule.what[0], [plan.work] if least else [plan.work, plan.on_call]):
        start, end = hours.get(shift, (0, -least))
        for days in range(shift in kind, (end + least) // MINUTES_A_DAY + 1):
            starts = {name: hours[name][0] + days * MINUTES_A_DAY for name in kind if name in hours}
            too_soon = tuple(name for name in starts if start <= starts[name] < end + least)
            if too_soon and days:
                between = [((), False)] * (days - 1)
                pattern = [((shift,), True), *between, (too_soon, True)]
                yield from _forbid(rule, bookings, pattern, by_period=False)
            elif too_soon:
                for name, day in product(rule.who, sorted(rule.days)):
                    both = [has(bookings, name, (day, None), w) for w in ((shift,), too_soon)]
                    yield Bound(total(both), None, 1, name, (day,))


def weekly_rest(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """Each stretch holds an unbroken rest. What is outside the plan is taken to be free."""
    plan, bookings = tallies.plan, tallies.bookings
    for stretch in plan.calendar.stretches(rule.amount):
        if rule.days.isdisjoint(stretch.days):
            continue
        windows = _windows(rule, plan, stretch.whole or stretch.days)
        days_off = min((_days_off(window, stretch.days, plan) for window in windows), default=0)
        for name in rule.who:
            rests = any_of([_is_free(bookings, name, window) for window in windows])
            worked = bookings.among((name,), plan.work, stretch.days)
            most = len({booking.day for booking in worked}) - days_off
            implied = (tallies.of(worked) <= most,) if days_off and not plan.fixed else ()
            yield Bound(total([rests]), 1, None, name, stretch.days, implied=implied)


def _windows(rule: Rule, plan: Plan, days: Days) -> list[Window]:
    """A rest may as well start when a shift ends. One that asks more than another is left out."""
    calendar, least = plan.calendar, rule.amount.low or 0
    if rule.amount.per == "week":  # It is a whole week, even if the plan has only weekdays.
        start = calendar.days[0].weekday() if calendar.repeats else calendar.week_start
        first, length = calendar.after(days[0], -((days[0].weekday() - start) % 7)), 7
    elif length := rule.amount.length:
        first = calendar.after(days[0], -((days[0] - calendar.days[0]).days % length))
    else:
        first, length = days[0], len(days)
    in_days = rule.amount.unit == "days"
    least *= MINUTES_A_DAY if in_days else 1
    # A week that repeats has no edges, so its rest may run from Sunday into Monday.
    last = length * MINUTES_A_DAY - (1 if calendar.repeats and rule.amount.per == "week" else least)
    times = [
        (n * MINUTES_A_DAY + start, n * MINUTES_A_DAY + end, day, shift)
        for n in range(-1, length * (1 + calendar.repeats))
        for day in [calendar.after(first, n)]
        for shift in rule.what[0]
        for start, end in [(0, MINUTES_A_DAY) if in_days else plan.shifts[shift].hours or (0, 0)]
        if day in plan.shifts[shift].days or day in plan.fixed
    ]
    windows = dict.fromkeys(
        frozenset((day, shift) for start, end, day, shift in times if start - least < at < end)
        for at in sorted({0, *(end for _, end, _, _ in times)})
        if 0 <= at <= last
    )
    return [window for window in windows if not any(other < window for other in windows)]


def _days_off(window: Window, days: Days, plan: Plan) -> int:
    """On how many of the days it leaves no shift to work."""
    shifts = ({(day, s) for s in plan.work if day in plan.shifts[s].days} for day in days)
    return sum(bool(running) and window >= running for running in shifts)


def _is_free(bookings: Bookings, name: str, window: Window) -> Expression:
    days = sorted({day for day, _ in window})
    breaking = [b for day in days for b in bookings.of(name, day) if (day, b.what) in window]
    return all_of([~term for term in bookings.terms(breaking)])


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
    calls = bookings.terms([b for b in then if b.on_call and b.what in what])
    terms = bookings.terms([b for b in then if not b.on_call and (b.what in what) != (OFF in what)])
    if not terms and OFF not in what:
        terms, calls = calls, []
    count = terms[0] if len(terms) == 1 else total(terms)
    count = 1 - count if OFF in what else count
    return any_of([count >= 1, *calls]) if calls else count
