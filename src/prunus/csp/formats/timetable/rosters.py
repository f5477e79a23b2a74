"""What the cells of a ward's own roster mean: as requests, or as the roster to repair."""

from __future__ import annotations

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from functools import cache
from itertools import product
from pathlib import Path

from prunus.csp.formats.timetable import amounts
from prunus.csp.formats.timetable.contracts import Absences
from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.grids import Line
from prunus.csp.formats.timetable.sheets import MAX_ROWS, Mistake, key
from prunus.csp.formats.timetable.vocabulary import items, listed, suggestion
from prunus.csp.problems.timetables.plan import Days, Names, Origin, Rule

_OFF = {
    *("off", "day off", "free", "rest", "rest day", "do", "d/o", "rd", "rdo", "o", "x"),
    *("-", "--", ".", "/", "unavailable", "n/a", "toil"),
}
_SICK = {"sick", "sick leave", "off sick", "ill", "sl", "s/l"}
_LEAVE = {
    *("al", "a/l", "leave", "annual leave", "holiday", "hol", "hols", "vacation", "vac", "pto"),
    *_SICK,
    *("study", "study day", "study leave", "sd"),
    *("training", "course", "mat", "ml", "m/l", "maternity", "maternity leave", "bh", "ph"),
}
_UNPAID = {"unpaid", "unpaid leave", "ul"}


@dataclass(frozen=True)
class Entry:
    """What a cell says."""

    kind: str
    """`all` of the shifts, `any` of them, `none` of them, `leave` or `unpaid leave`."""
    shifts: Names = ()


class Codes:
    """A shift goes by its name, a group's, its initials, its hours, or the start of its name."""

    def __init__(self, known: Definitions) -> None:
        self._known, self._plan = known, known.plan
        self.read = cache(self._entry)

    def duty(self, label: str) -> str | None:
        """The shift that a row's label names, if it does."""
        if key(label).replace("-", " ") == "on call" and len(self._plan.on_call) == 1:
            return self._plan.on_call[0]
        with suppress(Mistake):
            if len(shifts := self.read(label).shifts) == 1:
                return shifts[0]
        return None

    def _entry(self, text: str) -> Entry:
        said = key(text)
        if entry := self._word(said) or self._word(said.removeprefix("'")):
            return entry
        if match := re.fullmatch(r"(?:not?|never) (.*)", said):
            kind, parts = "none", re.split(r" ?[/,;] ?| n?or ", match[1])
        elif len(parts := re.split(r" ?[+&] ?| and ", said)) > 1:
            kind = "all"
        else:
            kind, parts = "any", re.split(r" ?[/,;] ?| or ", said)
        entries = [self._word(part) for part in parts]
        if not all(entry and entry.kind in ("all", "any") and entry.shifts for entry in entries):
            hint = suggestion(text, list(self._plan.shifts))
            raise Mistake(
                f'there is no shift "{text}"{hint} Time off is OFF, AL or sick. To give a shift '
                "a code of its own, put that under its Groups."
            )
        named = {shift for entry in entries if entry for shift in entry.shifts}
        shifts = tuple(shift for shift in self._plan.shifts if shift in named)
        calls = sum(shift in self._plan.on_call for shift in shifts)
        if kind == "any" and (calls, len(shifts)) == (1, 2) and not re.search("/| or ", said):
            kind = "all"
        if kind == "all" and max(calls, len(shifts) - calls) > 1:
            raise Mistake(f'"{text}" is two shifts in a day; for a double, make a longer shift')
        return Entry(kind, shifts)

    def _word(self, said: str) -> Entry | None:
        plan, names = self._plan, {key(name): name for name in self._plan.shifts}
        if said in self._known.activities:
            shifts = self._known.activities.find(said)
            return Entry("all" if len(shifts) == 1 else "any", shifts)
        if said == "x" and len(plan.shifts) == 1:
            raise Mistake(f'"X" could be on or off; write "{plan.work[0]}" or "OFF"')
        absence = "all" if said in _OFF else "leave" if said in _LEAVE else ""
        absence = "unpaid leave" if said in _UNPAID else absence
        found = [name for spelling, name in names.items() if said == _initials(spelling)]
        if absence and re.fullmatch("./.", said):  # With Short and Long shifts, S/L is a choice.
            halves = [[n for s, n in names.items() if s[0] == half] for half in said[::2]]
            if all(halves):
                raise Mistake(
                    f'"{said.upper()}" could be time off, or else {halves[0][0]} or '
                    f"{halves[1][0]}; write it out"
                )
        if not found and not absence and said:
            found = [name for spelling, name in names.items() if spelling.startswith(said)]
            found = found or [name for each, name in names.items() if said == f"{each}s"]
        if not found and amounts.is_hours(said):
            with suppress(Mistake):
                hours = amounts.hours(said, by_day=True)
                found = [name for name, shift in plan.shifts.items() if shift.hours == hours]
        if len(found) + bool(absence) > 1:
            meanings = listed([*found, *["time off"] * bool(absence)]).replace(" and ", " or ")
            raise Mistake(
                f'"{said.upper()}" could be {meanings}; write it out, or put the code under the '
                "Groups of the shift that it means"
            )
        if said in ("on", "work", "any", "yes") and not found:
            return Entry("all" if len(plan.work) == 1 else "any", plan.work)
        return Entry("all", (found[0],)) if found else Entry(absence) if absence else None


def _initials(name: str) -> str:
    return "".join(word if word.isdigit() else word[0] for word in re.findall(r"[^\W_]+", name))


def _filled(line: Line) -> list[tuple[Days, str]]:
    return [(days, text) for days, text in line.cells if text.strip(",;- ")]


class Rosters:
    """It adds to the plan what grids say."""

    def __init__(self, known: Definitions, path: str) -> None:
        """`path` is that of the rules, whose own tabs need no file's name."""
        self._known, self._plan, self._path = known, known.plan, path
        self._codes = Codes(known)
        self._leave: list[tuple[Origin, str, date, bool]] = []

    def add_requests(self, lines: list[Line], weight: int | None) -> None:
        """A blank asks for nothing. Leave is firm."""
        for line in self._by_person(lines):
            if line.person is None:
                self._refuse_stranger(line)
                continue
            for (entry, text), days in self._entries(line).items():
                self._request(line, line.person, entry, text, days, weight)

    def _by_person(self, lines: list[Line]) -> Iterator[Line]:
        """A row such as On call, with a name under each day, is a line for each of those named."""
        for above, line in zip([None, *lines], lines, strict=False):
            is_next = above and above.person and above.number + 1 == line.number
            if is_next and not line.label and self._has_codes(line):
                raise line.sheet.error("the row has shifts or time off, but no name", line.number)
            duty = None if line.person else self._codes.duty(line.label)
            if duty and any(items(text)[0] in self._known.people for _, text in _filled(line)):
                own = defaultdict[str, list[tuple[Days, str]]](list)
                with line.sheet.blamed(line.number):
                    for days, text in _filled(line):
                        for name in self._known.people.find(text):
                            own[name].append((days, duty))
                yield from (replace(line, person=name, cells=own[name]) for name in own)
            else:
                yield line

    def _has_codes(self, line: Line) -> bool:
        for _, text in _filled(line):
            with suppress(Mistake):
                return bool(self._codes.read(text))
        return False

    def _refuse_stranger(self, line: Line) -> None:
        if line.label and self._has_codes(line):
            hint = suggestion(line.label, list(self._plan.people))
            raise line.sheet.error(f'there is no person "{line.label}"{hint}', line.number)

    def _request(
        self, line: Line, name: str, entry: Entry, text: str, days: set[date], weight: int | None
    ) -> None:
        if "leave" in entry.kind:
            self._away(line, name, entry, f"{name} has {text}", days)
            return
        origin = self._origin(line, f"{name} asks for {text}")
        if entry.kind == "none" or not entry.shifts:
            self._add(origin, "never", name, entry.shifts or tuple(self._plan.shifts), days, weight)
        elif entry.kind == "all" and len(entry.shifts) > 1:
            self._add(origin, "exactly", name, entry.shifts, days, weight)
        else:
            self._add(origin, "always", name, entry.shifts, days, weight)

    def _away(self, line: Line, name: str, entry: Entry, text: str, days: set[date]) -> None:
        origin = self._origin(line, text)
        self._leave += [(origin, name, day, entry.kind == "leave") for day in days]
        self._add(origin, "never", name, tuple(self._plan.shifts), days, None)

    def add_previous(self, lines: list[Line]) -> None:
        """A blank is a day off. People who are not in the plan are passed over."""
        plan, places = self._plan, dict[tuple[str, date], Line]()
        for line in self._by_person(lines):
            if name := line.person:
                with line.sheet.blamed(line.number):
                    self._read_previous(line, name)
                places |= {(name, days[0]): line for days, _ in line.cells}
        shown = sorted({day for _, day in places})
        gaps = {name: [day for day in shown if (name, day) not in places] for name in plan.people}
        if absent := {name: days for name, days in gaps.items() if days}:
            names = ", ".join(
                name if days == shown else f"{name} ({plan.calendar.names(days)})"
                for name, days in absent.items()
            )
            said = f"{lines[0].sheet.path} lacks {names}, taken to have had no shifts"
            strangers = [line.label for line in lines if line.person is None]
            close = [label for name in absent for label in get_close_matches(name, strangers, 1)]
            hint = f"; it has {listed(close)}, whom the plan lacks" if close else ""
            warnings.warn(said + hint, stacklevel=1)
        same: dict[tuple[Line | None, str, Names, bool], set[date]] = defaultdict(set)
        for name, day in product(plan.people, shown):
            had = plan.previous.setdefault((name, day), ())
            same[places.get((name, day)), name, had, day in plan.fixed].add(day)
        for (row, name, had, is_past), days in same.items():
            text = (
                f"{name} {'had' if is_past else 'was to have'} {' + '.join(had) or 'the day off'}"
            )
            origin = self._origin(row, text)
            self._add(origin, "previous", name, had, days, None if is_past else 1)

    def _read_previous(self, line: Line, name: str) -> None:
        plan = self._plan
        if any(len(days) > 1 for days, _ in line.cells):
            raise Mistake(
                "the columns are one week, and the plan is longer; head them with dates, "
                'like "1 Mar"'
            )
        for (entry, text), days in self._entries(line).items():
            if entry.kind in ("any", "none"):
                raise Mistake(f'"{text}" does not say which shift {name} had')
            if entry.kind != "all":
                self._away(line, name, entry, f"{name} was down for {text}", days)
                plan.absences |= {(name, day): text for day in days}
                plan.upset.update(days if key(text) in _SICK else ())
            for day in days:
                had = {*plan.previous.get((name, day), ()), *entry.shifts}
                if len(had - {*plan.on_call}) > 1 or len(had - {*plan.work}) > 1:
                    raise Mistake(f"{name} has two shifts on {plan.calendar.name(day)}")
                plan.previous[name, day] = tuple(each for each in plan.shifts if each in had)

    def add_leave(self, absences: Absences) -> None:
        for origin, name, day, is_paid in self._leave:
            absences.add(origin, name, day, is_paid=is_paid)

    def _entries(self, line: Line) -> dict[tuple[Entry, str], set[date]]:
        found: dict[tuple[Entry, str], set[date]] = defaultdict(set)
        for days, text in filter(lambda cell: cell[1], line.cells):
            try:
                found[self._codes.read(text), text].update(days)
            except Mistake as mistake:
                day = self._plan.calendar.name(days[0])
                raise line.sheet.error(f"{mistake} ({day})", line.number) from None
        return found

    def _origin(self, line: Line | None, text: str) -> Origin:
        place = "the previous roster" if line is None else line.sheet.place(line.number)
        if line is not None and line.sheet.path != self._path:
            place = f"{Path(line.sheet.path).name}, {place}"
        return Origin(place, text, MAX_ROWS + len(self._plan.rules))

    def _add(
        self,
        origin: Origin,
        kind: str,
        name: str,
        what: Names,
        days: set[date],
        weight: int | None,
    ) -> None:
        rule = Rule(origin, kind, (name,), (what,), frozenset(days), weight=weight)
        self._plan.rules.append(rule)
