"""What an amount comes to for one person and stretch: with leave, on average, and pro rata."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction
from functools import cached_property, lru_cache

from prunus.csp.problems.timetables.plan import (
    SATURDAY,
    Amount,
    Leave,
    Names,
    Plan,
    Rule,
    Stretch,
    figure,
)

_MINUTES_A_YEAR = 366 * 24 * 60


@dataclass(frozen=True)
class Quota:
    low: int | None
    high: int | None
    share: Fraction = Fraction(1)
    """Of what is due to someone who works full time and is never away."""
    leave: int = 0
    """The minutes that count without being worked."""
    wished: dict[date, int] = field(default_factory=dict)
    """The minutes that each of these days counts as, if it is given off."""
    note: str = ""


class Quotas:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._counted: dict[tuple[Rule, Names], tuple[set[date], set[int]]] = {}

    def of(self, rule: Rule, who: Names, what: Names, stretch: Stretch) -> Quota:
        """For one person, or for several who do these things together."""
        plan, amount = self._plan, rule.amount
        paid = self._paid(rule, who[0], what, stretch)
        if not (paid or stretch.whole or amount.pro_rata or amount.is_average):
            return Quota(amount.low, amount.high)
        leave = sum(each.minutes or 0 for each in paid.values() if each.is_firm)
        wished = {day: each.minutes or 0 for day, each in paid.items() if not each.is_firm}

        if (rule, what) not in self._counted:
            self._counted[rule, what] = self._days_counted(rule, what)
        counted, weekdays = self._counted[rule, what]
        days = [day for day in stretch.days if day in counted]
        full = sum(day.weekday() in weekdays for day in stretch.whole) or len(days)
        contract, away = Fraction(1), set[date]()
        if amount.pro_rata:
            contract = min(plan.people[name].contract for name in who)
            away = {day for day in days if day not in paid and self._is_away(who, day)}
        a_day = contract / amount.out_of / ((len(weekdays) if amount.is_average else full) or 1)
        here = len(days) - len(away)
        lengths = self._lengths(rule, what)

        low = high = None
        if amount.high is not None:
            # The rest of a week may be spent resting, so a part of it gets the whole maximum.
            most = amount.high * a_day * (here if amount.is_average else full - len(away))
            high = max(math.floor(most), leave)
        if amount.low is not None:
            least = amount.low * a_day * here - leave
            if stretch.whole:
                free = sum(day not in away and not self._is_barred(who, day, what) for day in days)
                least = min(least, amount.low * a_day * free)
            low = max(math.ceil(least), 0) if amount.unit == "hours" else math.floor(least)
            is_scaled = a_day * here != 1
            is_out_of_reach = high is not None and _in_whole(high - leave, lengths) < low
            if stretch.whole or away or (is_scaled and is_out_of_reach):
                low = _in_whole(max(math.floor(least), 0), lengths)
            low += leave
        quota = Quota(low, high, contract * here / (len(days) or 1), leave, wished)
        return replace(quota, note=_note(rule, quota, paid))

    def _paid(self, rule: Rule, name: str, what: Names, stretch: Stretch) -> dict[date, Leave]:
        """The leave that counts. It is no shift in particular, so a row on nights ignores it."""
        plan, amount = self._plan, rule.amount
        if not plan.leave or amount.unit != "hours" or amount.is_worked:
            return {}
        if not set(what) >= set(plan.work):
            return {}
        found = {day: plan.leave.get((name, day)) for day in stretch.days if day in rule.days}
        return {day: each for day, each in found.items() if each and each.minutes is not None}

    def _days_counted(self, rule: Rule, what: Names) -> tuple[set[date], set[int]]:
        """The days on which the row has anything to count, and the weekdays that are like them."""
        plan, first = self._plan, SATURDAY if rule.amount.unit == "weekends" else 0
        days = {day for day in rule.days if day.weekday() >= first}
        if not plan.is_school:
            days &= set().union(*(plan.shifts[shift].days for shift in what))
        unseen = set(range(first, 7)) - {day.weekday() for day in plan.calendar.span}
        if not any(stretch.whole for stretch in plan.calendar.stretches(Amount(per="week"))):
            unseen.clear()  # Monday to Friday is a week.
        return days, unseen | {day.weekday() for day in days}

    def _is_away(self, who: Names, day: date) -> bool:
        leaves = (self._plan.leave.get((name, day)) for name in who)
        return any(each and each.is_firm and each.is_all_day for each in leaves)

    def _is_barred(self, who: Names, day: date, what: Names) -> bool:
        shifts = self._plan.shifts
        running = {each for each in what if each not in shifts or day in shifts[each].days}
        return any(running <= self._barred[name, day] for name in who)

    @cached_property
    def _barred(self) -> dict[tuple[str, date], set[str]]:
        barred = defaultdict[tuple[str, date], set[str]](set)
        for rule in self._plan.rules:
            is_narrow = rule.hours or rule.periods or rule.rooms
            if rule.kind == "never" and rule.weight is None and not is_narrow:
                for name in rule.who:
                    for day in rule.days:
                        barred[name, day].update(rule.what[0])
        return barred

    def _lengths(self, rule: Rule, what: Names) -> frozenset[int]:
        if rule.amount.unit != "hours":
            return frozenset([1])
        slots = self._plan.periods.values() or [self._plan.shifts[shift] for shift in what]
        return frozenset(slot.minutes for slot in slots if slot.minutes)


@lru_cache
def _in_whole(most: int, lengths: frozenset[int]) -> int:
    """The greatest sum up to `most` that shifts of these lengths make."""
    if most > _MINUTES_A_YEAR:
        return most
    sums, mask = 1, (2 << most) - 1  # A bit for each sum.
    for length in lengths:
        while length <= most:
            sums |= (sums << length) & mask
            length *= 2
    return sums.bit_length() - 1


def _note(rule: Rule, quota: Quota, paid: dict[date, Leave]) -> str:
    amount, step = rule.amount, 60 if rule.amount.unit == "hours" else 1
    sides = [("at least", amount.low, quota.low), ("at most", amount.high, quota.high)]
    notes = [
        f"{words} {figure(own / step)}"
        for words, said, own in sides
        if own is not None and own * amount.out_of != said
    ]
    notes = [f"here {' and '.join(notes)}"] if notes else []
    if quota.leave:
        rows = dict.fromkeys(each.origin.place for each in paid.values() if each.minutes)
        notes.append(f"with {figure(quota.leave / 60)} hours of leave from {' and '.join(rows)}")
    return ", ".join(notes)
