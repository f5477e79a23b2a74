"""The rows that say what there is: days, people, classes, rooms, shifts and periods."""

from __future__ import annotations

from collections.abc import Iterator

from prunus.csp.formats.source import Source
from prunus.csp.formats.timetable import amounts
from prunus.csp.formats.timetable.dates import DayReader, order_named, orders_shown, weekday
from prunus.csp.formats.timetable.rows import Row
from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.formats.timetable.vocabulary import Register, items
from prunus.csp.problems.timetables.plan import Origin, Plan, Resource, Slot

_GROUPS = {"person": "", "teacher": "teachers", "class": "classes"}
_ROSTER = (
    *("on call", "weekly rest", "leave counts", "together", "apart", "only with", "only after"),
    *("pay", "budget", "requests", "already worked"),
)
_SCHOOL = ("period", "lesson", "class", "room")


class Definitions:
    """They may come in any order, before or after the rules that use them."""

    def __init__(self, source: Source, rows: list[Row], date_order: str | None) -> None:
        self._source, self._rows = source, rows
        self._orders = {(row.sheet.name, row.number): order for order, row in enumerate(rows)}
        self.people, self.rooms = Register("person"), Register("room")
        self.periods = Register("period")
        self.activities = Register("subject" if self._is_school() else "shift")
        self.days = self._days(date_order)
        shifts = (row["time"] for row in self.of("shift"))
        self._by_day = self._is_school() or any(map(amounts.shows_afternoon, shifts))
        self.plan = Plan(self.days.calendar)
        for row in rows:
            with row.blamed():
                self._define(row)

    def origin(self, row: Row) -> Origin:
        return Origin(
            row.sheet.place(row.number), row.text, self._orders[row.sheet.name, row.number]
        )

    def of(self, *kinds: str) -> Iterator[Row]:
        return (row for row in self._rows if row.kind in kinds)

    def only(self, kind: str) -> Row | None:
        return self._only(list(self.of(kind)))

    def _only(self, rows: list[Row], advice: str = "keep one") -> Row | None:
        if len(rows) > 1:
            message = f'there is a "{rows[0].kind}" row already, {self.origin(rows[0]).place}'
            raise rows[1].sheet.error(f"{message}; {advice}", rows[1].number)
        return rows[0] if rows else None

    def _is_school(self) -> bool:
        shift, school = next(self.of("shift"), None), next(self.of(*_SCHOOL), None)
        if shift and school:
            raise school.sheet.error(
                f'"{school.kind}" belongs in a school timetable, but {self.origin(shift).place} '
                "has a shift; in a roster, give each place a shift of its own",
                school.number,
            )
        if school and (row := next(self.of(*_ROSTER), None)):
            raise row.sheet.error(f'"{row.kind}" is for rosters, and not for schools', row.number)
        for kinds in [("period",), ("lesson",)] if school else [("shift",), ("person", "teacher")]:
            if not any(self.of(*kinds)):
                raise self._source.error(f'it needs at least one row with the rule "{kinds[0]}"')
        return school is not None

    def _days(self, order: str | None) -> DayReader:
        if row := self.only("dates"):
            with row.blamed():
                order = order or order_named(row["what"])
        if order is None:
            order = self._order_shown()
        week_start = 0
        if row := self.only("week starts"):
            if (day := weekday(key(row["days"]))) is None:
                raise row.sheet.error(f'"{row["days"]}" must be a weekday', row.number)
            week_start = day
        plain = [row for row in self.of("days") if not row["groups"]]
        row = self._only(plain, "list all the days there, or name these under Groups")
        if row is None:
            raise self._source.error(
                'it needs a row with the rule "days", and under Days '
                'something like "1 Mar 2027 to 28 Mar 2027" or "Mon to Fri"'
            )
        with row.blamed():
            days = DayReader(order, row["days"], week_start)
        for row in self.of("days"):
            with row.blamed():
                for group in items(row["groups"]):
                    days.add_group(group, days.find(row["days"]))
        return days

    def _order_shown(self) -> str | None:
        first: dict[str, Row] = {}
        for row in self._rows:
            first = dict.fromkeys(orders_shown([row["days"]]), row) | first
            if len(first) > 1:
                places = " but ".join(
                    f"{o} in {self.origin(first[o]).place}" for o in sorted(first)
                )
                raise row.sheet.error(f"dates are written {places}", row.number)
        return next(iter(first), None)

    def _define(self, row: Row) -> None:
        plan, origin = self.plan, self.origin(row)
        if row.kind in _GROUPS:
            name = self.people.add(row["who"], f"{row['groups']},{_GROUPS[row.kind]}")
            pupils = _size(row, "pupils") if row.kind == "class" else None
            plan.people[name] = Resource(origin, row.kind, pupils)
        elif row.kind == "room":
            name = self.rooms.add(row["where"], row["groups"])
            plan.rooms[name] = Resource(origin, row.kind, _size(row, "seats"))
        elif row.kind in ("shift", "on call"):
            name = self.activities.add(row["what"], row["groups"])
            plan.shifts[name] = self._slot(row)
            self.activities.apart.update(plan.on_call)
        elif row.kind == "period":
            name, slot = self.periods.add(row["what"], row["groups"]), self._slot(row)
            for other, earlier in plan.periods.items():
                timed = slot.hours and earlier.hours and slot.hours[0] < earlier.hours[1]
                if timed and slot.days & earlier.days:
                    raise Mistake(f'"{name}" starts before "{other}" ends; list periods in order')
            plan.periods[name] = slot
        elif row.kind == "lesson":
            self.activities.add(row["what"], row["groups"], again=True)

    def _slot(self, row: Row) -> Slot:
        hours = amounts.hours(row["time"], self._by_day) if row["time"] else None
        on_call = row.kind == "on call"
        minutes = 0 if on_call else hours[1] - hours[0] if hours else None
        if row["amount"]:
            minutes = _size(row, "hours")
        return Slot(self.origin(row), self.days.find(row["days"]), hours, minutes, on_call)


def _size(row: Row, unit: str) -> int | None:
    return amounts.exactly(row["amount"], unit).low if row["amount"] else None
