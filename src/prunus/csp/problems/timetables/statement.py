"""From a plan to the variables of a model, and to what each row requires of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cache
from itertools import permutations, product

from prunus.csp import Expression, Model, linear
from prunus.csp.problems.timetables.bookings import Booking, Bookings, Tallies, by_period
from prunus.csp.problems.timetables.bounds import Bound, Requirement, total
from prunus.csp.problems.timetables.plan import OFF, SATURDAY, Days, Names, Origin, Plan, Rule
from prunus.csp.problems.timetables.repair import Repair
from prunus.csp.problems.timetables.rules import clashes, requirement
from prunus.csp.problems.timetables.sequences import has

BOOKKEEPING = "bookkeeping"
"""The name of what ties the variables together. No row asks for it, so it takes no blame."""

_MOST_TERMS = 500_000
"""Implied constraints are only an aid, so a sheet with very many different limits gets fewer."""


class Statement:
    def __init__(self, model: Model, plan: Plan, only: Collection[Origin] | None = None) -> None:
        """Declare the variables and require the bookkeeping, for all the rows or `only` some."""
        self.bookings = Bookings(model, plan)
        tallies = Tallies(model, self.bookings)
        rules = [rule for rule in plan.rules if only is None or rule.origin in only]
        self.rules = [requirement(rule, tallies) for rule in rules]
        self.clashes = [r for r in clashes(tallies) if only is None or r.origin in only]
        self.repair = Repair(tallies, self.clashes + self.rules)
        implied = [*balances(tallies, rules), *cycles(model, self.bookings, rules, self.rules)]
        definitions = [variable == amount for variable, amount in tallies.definitions]
        model.require([*definitions, *implied], name=BOOKKEEPING)
        self.musts = [r for r in self.clashes + self.rules if r.weight is None and r.conditions]
        soft = [r for r in self.rules if r.weight is not None]
        self.wishes = [r for r in soft if r.kind != "previous"]
        self.kept = [r for r in soft if r.kind == "previous"]
        """The wishes that each cell of the previous roster stays."""


def cycles(
    model: Model, bookings: Bookings, rules: list[Rule], requirements: list[Requirement]
) -> Iterator[Expression]:
    """Implied constraints: at most 3 days on and then at least 2 off make at most 3 in any 5.

    The linear relaxation does not see that. It takes two rows, and either may be left out when a
    conflict is explained, so each row gets a further bound: a flag that says that it is in force.
    """
    plan = bookings.plan
    firm = {
        rule: own
        for rule, own in zip(rules, requirements, strict=True)
        if rule.kind == "in a row" and rule.weight is None and not plan.is_school
    }

    @cache
    def in_force(rule: Rule, name: str) -> Expression:
        flag = model.var(f"rule {rules.index(rule)} holds for {name}", range(2))
        firm[rule].bounds.append(Bound(flag, 1, None, name, tuple(sorted(rule.days))))
        return flag

    terms, every = 0, sorted([OFF, *plan.work])
    for short, long in permutations(firm, 2):
        most, least = short.amount.high, long.amount.low or 0
        if most is None or least < 2 or sorted(long.what[0] + short.what[0]) != every:
            continue
        who = [name for name in short.who if name in long.who]
        days = (short.days & long.days) - plan.fixed
        terms += len(who) * len(days) * (most + least)
        if terms > _MOST_TERMS:
            return
        runs = [run for run in plan.calendar.runs(most + least) if days >= {*run}] if who else []
        for name, run in product(who, runs):
            inside = total(has(bookings, name, (day, None), short.what[0]) for day in run)
            yield inside <= most + least * (2 - in_force(short, name) - in_force(long, name))


def balances(tallies: Tallies, rules: list[Rule]) -> Iterator[Expression]:
    """Implied constraints: sums that count the same bookings in two ways.

    The shifts that the people work add up to those that the days are given. Saying so shows at once
    that there are too few people, which search would take an age to find.
    """
    if not tallies.plan.is_school:
        yield from _of_shifts(tallies, rules)
        return
    for week in tallies.plan.calendar.weeks():
        lessons = [booking for booking in tallies.bookings.all if booking.day in week]
        for name in tallies.plan.people:
            yield from _of_lessons(tallies, [b for b in lessons if name in b.who])
        for rooms in dict.fromkeys(tuple(b.rooms) for b in lessons if b.rooms):
            yield from _of_rooms(tallies, rooms, lessons)


def _of_shifts(tallies: Tallies, rules: list[Rule]) -> Iterator[Expression]:
    """For each group that is needed, what its people work is what its shifts are given."""
    terms, counted = 0, dict.fromkeys(_counted(tallies.plan, rules))
    for who in dict.fromkeys(r.who for r in rules if r.kind == "need" and len(r.who) > 1):
        for what, days, in_hours in counted:
            terms += len(who) * len(what) * len(days)
            if terms > _MOST_TERMS:
                return
            found = tallies.bookings.among(who, what, days)
            people, shifts = (
                _parts(found, lambda b: b.who),
                _parts(found, lambda b: (b.day, b.what)),
            )
            tally = tallies.minutes if in_hours else tallies.of
            yield total(map(tally, people)) == total(map(tally, shifts))


def _counted(plan: Plan, rules: list[Rule]) -> Iterator[tuple[Names, Days, bool]]:
    """Each day's shifts and whichever the rules count, and whether that is in hours."""
    calendar = plan.calendar
    for kind in filter(None, (plan.work, plan.on_call)):
        yield from ((kind, (day,), False) for day in calendar.days)
    for rule in rules:
        if rule.kind == "in a row" and rule.amount.high is not None and OFF not in rule.what[0]:
            yield from ((rule.what[0], days, False) for days in [*calendar.weeks(), calendar.days])
        if rule.kind == "weekly rest" and rule.weight is None:
            stretches = calendar.stretches(rule.amount)
            yield from ((plan.work, stretch.days, False) for stretch in stretches)
        if rule.kind not in ("limit", "fair"):
            continue
        first = SATURDAY if rule.amount.unit == "weekends" else 0
        for stretch in calendar.stretches(rule.amount):
            if days := tuple(d for d in stretch.days if d in rule.days and d.weekday() >= first):
                yield from ((what, days, False) for what in rule.what)
                yield from ((what, days, rule.amount.unit == "hours") for what in rule.what)


def _of_lessons(tallies: Tallies, found: list[Booking]) -> Iterator[Expression]:
    """Lessons fill as many periods as they take."""
    lessons = _parts(found, lambda booking: booking.lesson)
    if len(lessons) > 1:
        taken = linear([len(own[0].periods) for own in lessons], map(tallies.of, lessons))
        yield taken == total(map(tallies.of, by_period(found).values()))


def _of_rooms(tallies: Tallies, rooms: Names, lessons: list[Booking]) -> Iterator[Expression]:
    """The lessons that can use no other rooms fill some of these."""
    confined = [b for b in lessons if b.rooms and b.rooms.keys() <= set(rooms)]
    yield from _of_lessons(tallies, confined)
    users = {room: by_period(b for b in lessons if room in b.rooms) for room in rooms}
    for at, found in by_period(confined).items():
        yield tallies.of(found) <= total(tallies.in_room(users[room][at], room) for room in rooms)


def _parts(found: list[Booking], key: Callable[[Booking], Hashable]) -> list[list[Booking]]:
    parts: dict[Hashable, list[Booking]] = defaultdict(list)
    for booking in found:
        parts[key(booking)].append(booking)
    return list(parts.values())
