"""A solution in the sheet's own terms: who does what, and which wishes are not met."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import product
from typing import Any

from prunus.csp.problems.puzzle import Answer
from prunus.csp.problems.timetables.bookings import Booking
from prunus.csp.problems.timetables.bounds import Bound, Requirement
from prunus.csp.problems.timetables.plan import Names, Origin, figure, in_cents
from prunus.csp.problems.timetables.statement import Statement


@dataclass(frozen=True)
class Unmet:
    origin: Origin
    details: list[str]
    cost: int


@dataclass(frozen=True)
class Change:
    who: str
    day: date
    was: str | None
    now: str | None
    on_call: bool

    @property
    def words(self) -> tuple[str, str]:
        none = "not on call" if self.on_call else "off"
        return self.was or none, self.now or none


class Outcome:
    def __init__(self, statement: Statement, solution: Answer) -> None:
        self.plan = plan = statement.bookings.plan
        periods, shifts = list(plan.periods), list(plan.shifts)
        self.held = sorted(
            (booking for booking in statement.bookings.all if solution[booking.held]),
            key=lambda b: (b.day, periods.index(b.periods[0]) if periods else shifts.index(b.what)),
        )
        self.rooms = {
            booking: room
            for booking in self.held
            for room, used in booking.rooms.items()
            if solution[used]
        }
        self._diaries: dict[tuple[str, date], list[Booking]] = defaultdict(list)
        for booking in self.held:
            for name in booking.who:
                self._diaries[name, booking.day].append(booking)
        self._solution, self._kept = solution, statement.kept
        self.unmet = self._missed(statement.wishes)
        self.past = self._missed(statement.repair.past)
        """The rules that the fixed days broke."""
        self.broken = self._missed(statement.repair.floors + statement.repair.debts)
        """Those that the fixed days have put out of reach."""
        self.changes = sorted(self._changes(), key=lambda change: change.day)

    def _changes(self) -> Iterator[Change]:
        kinds = (False, self.plan.work), (True, self.plan.on_call)
        for ((name, day), before), (on_call, kind) in product(self.plan.previous.items(), kinds):
            was, now = (
                next((d for d in x if d in kind), None) for x in (before, self.duties(name, day))
            )
            if was != now:
                yield Change(name, day, was, now, on_call)

    def of(self, name: str, day: date) -> list[Booking]:
        return self._diaries.get((name, day), [])

    def duties(self, name: str, day: date) -> Names:
        return tuple(b.what for b in sorted(self.of(name, day), key=lambda b: b.on_call))

    def pay(self, name: str | None = None) -> Fraction:
        """Of one person, or of all."""
        own = (b for b in self.held if name in (None, b.who[0]))
        return Fraction(sum(self.plan.prices.get((b.who[0], b.what, b.day), 0) for b in own))

    def _missed(self, requirements: list[Requirement]) -> list[Unmet]:
        return [each for requirement in requirements for each in self._unmet(requirement)]

    def _unmet(self, wish: Requirement) -> Iterator[Unmet]:
        details, misses = [], 0
        for bound in wish.bounds:
            value = int(self._solution[bound.total])
            if miss := bound.miss_at(value, wish.step):
                misses += miss
                days = self.plan.calendar.names(bound.days)
                where = ", ".join(filter(None, [bound.who, days, bound.what]))
                found = wish.counts.format(*self._figures(wish, bound, value))
                found += f" ({bound.note})" if bound.note else ""
                details.append(f"{where}: {found.strip()}" if found else where)
        if misses:
            yield Unmet(wish.origin, details, misses * (wish.weight or 0))

    def _figures(self, wish: Requirement, bound: Bound, value: int) -> list[Any]:
        if wish.rule and wish.rule.amount.unit == "money":
            return [self.plan.money(Fraction(value, bound.scale))]
        shown = [int(self._solution[part]) for part in bound.shown]
        return shown or [figure(value / wish.step / bound.scale)]

    def to_dict(self) -> dict[str, Any]:
        plan, kind = self.plan, "lessons" if self.plan.is_school else "shifts"
        found: dict[str, Any] = {kind: [self._entry(booking) for booking in self.held]}
        found["unmet"] = [_row(u) | {"cost": u.cost} for u in self.unmet + self._missed(self._kept)]
        if plan.previous:
            found["changes"] = [
                {"who": c.who, "day": plan.calendar.label(c.day), "was": c.was, "now": c.now}
                for c in self.changes
            ]
            found["broken"] = [*map(_row, self.broken)]
            found["broken_before"] = [*map(_row, self.past)]
        if plan.prices:
            found["pay"] = in_cents(self.pay())
        return found

    def _entry(self, booking: Booking) -> dict[str, Any]:
        day = self.plan.calendar.label(booking.day)
        if not self.plan.is_school:
            return {"who": booking.who[0], "day": day, "shift": booking.what}
        return {
            "who": list(booking.who),
            "day": day,
            "periods": list(booking.periods),
            "subject": booking.what,
            "room": self.rooms.get(booking),
        }


def _row(unmet: Unmet) -> dict[str, Any]:
    return {"row": unmet.origin.place, "text": unmet.origin.text, "details": unmet.details}
