"""What each kind of rule means, as totals that must stay within bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import product
from typing import Any

from prunus.csp import Expression, all_of, any_of, linear, maximum, minimum
from prunus.csp.problems.timetables import sequences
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
    Stretch,
)
from prunus.csp.problems.timetables.quotas import Quota

_TOTALS = {
    **dict.fromkeys(["lesson", "need", "limit"], "has {}"),
    "share": "has {} of {}",
    "fair": "they differ by {}",
    "budget": "it comes to {}",
}


# What goes without saying: nobody and nothing is in two places at once, and classes fit.


def clashes(tallies: Tallies) -> Iterator[Requirement]:
    """Each is named after the row that brings in the person, class, room or shift."""
    plan, bookings = tallies.plan, tallies.bookings
    for name, shift in plan.shifts.items():
        origin = _saying(shift.origin, "it ends before the next shift starts")
        rule = Rule(origin, "rest", tuple(plan.people), ((name,),), shift.days, amount=Amount(0))
        yield Requirement(origin, list(sequences.rest(rule, bookings)))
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
    step = 60 if rule.amount.unit == "hours" and rule.kind in ("limit", "fair") else 1
    return Requirement(rule.origin, bounds, rule.weight, step, _TOTALS.get(rule.kind, ""), rule)


def _lesson(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    own = [booking for booking in tallies.bookings.all if booking.lesson is rule]
    for stretch in _stretches(rule, tallies.plan):
        quota = tallies.quotas.of(rule, rule.who, rule.what[0], stretch)
        held = tallies.of([b for b in own if b.day in stretch.days])
        yield Bound(held, quota.low, quota.high, days=stretch.days, note=quota.note)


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


def _share(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """Of those on each shift. It is missed by as many people as would have to swap."""
    plan, amount, out_of = tallies.plan, rule.amount, rule.amount.out_of
    for day in sorted(rule.days):
        shifts = tuple(shift for shift in rule.what[0] if day in plan.shifts[shift].days)
        for what in [shifts] if amount.per == "day" else [(shift,) for shift in shifts]:
            part, whole = shown = tuple(
                tallies.of(tallies.bookings.among(who, what, (day,)))
                for who in (rule.who, rule.others)
            )
            for share, low, high in ((amount.low, 0, None), (amount.high, None, 0)):
                if share is not None:
                    surplus = linear([out_of, -share], [part, whole])
                    which = "" if amount.per == "day" else what[0]
                    yield Bound(surplus, low, high, "", (day,), which, scale=out_of, shown=shown)


def _limit(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    for stretch, what, name in product(_stretches(rule, tallies.plan), rule.what, rule.who):
        quota, days = tallies.quotas.of(rule, (name,), what, stretch), stretch.days
        measure = _measure(rule, tallies, name, what, days)
        implied: tuple[Expression, ...] = ()
        if rule.amount.unit in ("hours", "weekends") and not tallies.plan.is_school:
            found = _chosen(rule, tallies, (name,), what, days)
            implied = tuple(_in_shifts(rule, tallies, quota, found))
        measure = _with_leave(measure, quota, name, tallies)
        which = _which(rule, what)
        yield Bound(measure, quota.low, quota.high, name, days, which, implied, note=quota.note)


def _with_leave(worked: Expression, quota: Quota, name: str, tallies: Tallies) -> Expression:
    """Leave that is only wished for counts if it is granted."""
    if not (quota.leave or quota.wished):
        return worked
    off = [sequences.has(tallies.bookings, name, (day, None), (OFF,)) for day in quota.wished]
    return linear([1, quota.leave, *quota.wished.values()], [worked, 1, *off])


def _in_shifts(
    rule: Rule, tallies: Tallies, quota: Quota, found: list[Booking]
) -> Iterator[Expression]:
    """A weekend holds two shifts, and 44 hours hold five of eight, not five and a half."""
    if rule.amount.unit == "weekends":
        if quota.high is not None and not any(booking.on_call for booking in found):
            yield tallies.of([b for b in found if b.day.weekday() >= SATURDAY]) <= 2 * quota.high
        return
    found = [booking for booking in found if booking.minutes or not booking.on_call]
    lengths = [booking.minutes for booking in found]
    if quota.high is not None and min(lengths, default=0):
        yield tallies.of(found) <= (quota.high - quota.leave) // min(lengths)
    if quota.low is not None and max(lengths, default=0):
        least = quota.low - quota.leave - sum(quota.wished.values())
        yield tallies.of(found) >= -(-least // max(lengths))


def _breaks(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """At most five days in a row leaves one in six free, in each week and over the whole plan."""
    plan, most, what = tallies.plan, rule.amount.high, rule.what[0]
    calendar, past = plan.calendar, max(plan.fixed, default=date.min)
    if most is None or OFF in what or plan.mixes(what) or len(rule.days) < len(calendar.days):
        return
    stretches = (tuple(d for d in days if d > past) for days in [*calendar.weeks(), calendar.days])
    for days in dict.fromkeys(filter(None, stretches)):
        length = (days[-1] - days[0]).days + 1
        for name in rule.who:
            worked = tallies.of(tallies.bookings.among((name,), what, days))
            yield Bound(worked, None, length - length // (most + 1), name, days)


def _fair(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """The difference between whoever is furthest above their share and whoever is furthest below.

    Within one is always possible, by the method of largest remainders.
    """
    for stretch, what in product(_stretches(rule, tallies.plan), rule.what):
        quotas = {name: tallies.quotas.of(rule, (name,), what, stretch) for name in rule.who}
        quotas = {name: quota for name, quota in quotas.items() if quota.share}
        if len(quotas) < 2:
            continue
        counts = [
            _with_leave(_measure(rule, tallies, name, what, stretch.days), quota, name, tallies)
            for name, quota in quotas.items()
        ]
        shares, scale = _whole([quota.share for quota in quotas.values()])[0], 1
        if len(set(shares)) > 1:
            together, common = tallies.named(total(counts)), math.gcd(*shares)
            scale = sum(shares) // common
            counts = [
                linear([scale, -share // common], [count, together])
                for count, share in zip(counts, shares, strict=True)
            ]
        spread, most = maximum(maximum(counts) - minimum(counts), 0), rule.amount.high or 0
        yield Bound(spread, None, most * scale, "", stretch.days, _which(rule, what), scale=scale)


def _together(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """All or none of them are on each shift; or they share so many shifts."""
    bookings = tallies.bookings

    def shifts(days: Days) -> Iterator[tuple[date, str, list[Expression]]]:
        for day, shift in product(sorted(rule.days.intersection(days)), rule.what[0]):
            if found := bookings.among(rule.who, (shift,), (day,)):
                held = [booking.held for booking in found]
                yield day, shift, held if len(held) == len(rule.who) else [*held, any_of([])]

    if not rule.amount.per:
        for day, shift, held in shifts(tallies.plan.calendar.days):
            some = linear([1, -1], [any_of(held), all_of(held)])
            yield Bound(some, None, 0, days=(day,), what=shift)
        return
    for stretch in _stretches(rule, tallies.plan):
        quota = tallies.quotas.of(rule, rule.who, rule.what[0], stretch)
        shared = total(all_of(held) for _, _, held in shifts(stretch.days))
        yield Bound(shared, quota.low, quota.high, days=stretch.days, note=quota.note)


def _only_with(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    for name, day in product(rule.who, sorted(rule.days)):
        others = tuple(other for other in rule.others if other != name)
        for own in tallies.bookings.among((name,), rule.what[0], (day,)):
            company = any_of([b.held for b in tallies.bookings.among(others, (own.what,), (day,))])
            yield Bound(linear([1, -1], [own.held, company]), None, 0, name, (day,), own.what)


def _budget(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """What all of these people are paid together."""
    for stretch in _stretches(rule, tallies.plan):
        found = _chosen(rule, tallies, rule.who, rule.what[0], stretch.days)
        cost, scale = pay(found, tallies.plan, rule.amount.out_of)
        most = (rule.amount.high or 0) * scale // rule.amount.out_of
        yield Bound(cost, None, most, days=stretch.days, scale=scale)


def pay(found: list[Booking], plan: Plan, out_of: int = 1) -> tuple[Expression, int]:
    """What the bookings cost, as a whole number, and what that must be divided by."""
    paid = {b: price for b in found if (price := plan.prices.get((b.who[0], b.what, b.day)))}
    prices, scale = _whole([*paid.values()], out_of)
    return linear(prices, [booking.held for booking in paid]), scale


def _whole(numbers: list[Fraction], out_of: int = 1) -> tuple[list[int], int]:
    scale = math.lcm(out_of, *(number.denominator for number in numbers))
    return [int(number * scale) for number in numbers], scale


def _exactly(rule: Rule, tallies: Tallies) -> Iterator[Bound]:
    """These duties and no others, as in the previous roster."""
    (name,), (had,) = rule.who, rule.what
    for day in sorted(rule.days):
        for same in tallies.bookings.as_in(name, day, had):
            yield Bound(total([same]), 1, None, name, (day,))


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


def _stretches(rule: Rule, plan: Plan) -> list[Stretch]:
    stretches = plan.calendar.stretches(rule.amount)
    return [stretch for stretch in stretches if not rule.days.isdisjoint(stretch.days)]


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
    is_many = tallies.plan.is_school or len({booking.on_call for booking in found}) > 1
    return total([number >= 1]) if is_many else number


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
    if unit == "days" and (plan.is_school or plan.mixes(what)):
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
    "share": _share,
    "together": _together,
    "only with": _only_with,
    "budget": _budget,
    "exactly": _exactly,
    "previous": _exactly,
    "weekly rest": sequences.weekly_rest,
}
_SEQUENCES = {
    "in a row": sequences.in_a_row,
    "sequence": sequences.sequence,
    "rest": sequences.rest,
    "only after": sequences.after,
    "never after": sequences.after,
}
