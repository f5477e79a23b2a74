"""A solution laid out in tables: for a terminal, a plot and a spreadsheet."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from prunus.csp.problems.timetables.outcome import Outcome, Unmet
from prunus.csp.problems.timetables.plan import (
    SATURDAY,
    WEEKDAYS,
    Days,
    Names,
    Slot,
    clock,
    figure,
    in_cents,
)
from prunus.files.figures import tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Table = list[list[Any]]

_WEEKS_ACROSS = 5

_INCHES_A_LETTER, _MOST_INCHES = 0.065, 60
_ON_LEAVE: dict[str, Any] = {"fill": False, "hatch": "////", "edgecolor": "0.7", "linewidth": 0}


@dataclass(frozen=True)
class Week:
    """Of one class, teacher or room. A cell has a subject, then the others there, and the room."""

    name: str
    days: Days
    cells: dict[str, list[list[str]]]
    """For each period and day."""


def duties(outcome: Outcome, days: Days) -> dict[str, list[Names]]:
    """For each person and day, the shift and then what they are on call for, if anything."""
    return {name: [outcome.duties(name, day) for day in days] for name in outcome.plan.people}


def totals(outcome: Outcome) -> dict[str, dict[str, Any]]:
    """By person. Hours are given if every shift has them."""
    plan, days = outcome.plan, outcome.plan.calendar.days
    own = {n: [b for day in days for b in outcome.of(n, day)] for n in plan.people}
    columns: dict[str, dict[str, Any]] = {}
    columns["Shifts"] = {n: sum(not b.on_call for b in own[n]) for n in own}
    if plan.on_call:
        columns["Calls"] = {n: sum(b.on_call for b in own[n]) for n in own}
    if all(shift.minutes is not None for shift in plan.shifts.values()):
        columns["Hours"] = {n: figure(sum(b.minutes for b in own[n]) / 60) for n in own}
    leave = dict.fromkeys(own, 0)
    for (name, day), each in plan.leave.items():
        is_taken = each.is_firm or all(booking.on_call for booking in outcome.of(name, day))
        leave[name] += (each.minutes or 0) * is_taken
    if any(leave.values()):
        columns["Leave"] = {n: figure(leave[n] / 60) for n in own}
    if plan.prices:
        columns["Pay"] = {n: in_cents(outcome.pay(n)) for n in own}
    return columns


def roster(outcome: Outcome) -> Table:
    plan, sums = outcome.plan, totals(outcome)
    rows = duties(outcome, plan.calendar.days)
    table: Table = [["Name", *map(plan.calendar.name, plan.calendar.days), *sums]]
    for name, row in rows.items():
        away = (plan.absences.get((name, day), "") for day in plan.calendar.days)
        cells = [" + ".join(cell) or word for cell, word in zip(row, away, strict=True)]
        table.append([name, *cells, *(column[name] for column in sums.values())])
    table.append([])
    days = list(zip(*rows.values(), strict=True))
    for shift in plan.shifts:
        table.append([f"On {shift}", *(sum(shift in cell for cell in day) for day in days)])
    if plan.prices:
        table.append(["Total pay", *[""] * (len(table[0]) - 2), in_cents(outcome.pay())])
    return table


def listing(outcome: Outcome) -> Table:
    """A row for each shift that is worked, or each period of a lesson."""
    plan, label = outcome.plan, outcome.plan.calendar.label
    if not plan.is_school:
        shifts: Table = [
            [label(b.day), b.what, hours(plan.shifts[b.what]), b.who[0]] for b in outcome.held
        ]
        return [["Day", "Shift", "Time", "Who"], *shifts]
    lessons: Table = [
        [
            label(b.day),
            p,
            hours(plan.periods[p]),
            b.what,
            ", ".join(b.who),
            outcome.rooms.get(b, ""),
        ]
        for b in outcome.held
        for p in b.periods
    ]
    return [["Day", "Period", "Time", "Subject", "Who", "Room"], *lessons]


def accounts(outcome: Outcome) -> dict[str, Table]:
    """Those that have any rows, by their titles."""
    name = outcome.plan.calendar.name
    tables: dict[str, Table] = {
        "Changes": [
            ["Change on", "Who", "Was", "Now"],
            *([name(c.day), c.who, *c.words] for c in outcome.changes),
        ],
        "Rules not kept": [
            ["Rule not kept", "What it says", "Where it is broken"],
            *(_row(each) for each in outcome.past + outcome.broken),
        ],
        "Unmet wishes": [
            ["Wish not met", "What it says", "Where it is missed", "Cost"],
            *([*_row(each), each.cost] for each in outcome.unmet),
        ],
    }
    return {title: table for title, table in tables.items() if table[1:]}


def _row(unmet: Unmet) -> list[Any]:
    return [unmet.origin.place, unmet.origin.text, "; ".join(unmet.details)]


def hours(slot: Slot) -> str:
    return "-".join(map(clock, slot.hours or ()))


def weeks(outcome: Outcome, kind: str) -> list[Week]:
    """Of each `class`, `teacher` or `room`."""
    plan = outcome.plan
    names = [
        name for name in plan.people if (plan.people[name].kind == "class") == (kind == "class")
    ]
    chosen = plan.rooms if kind == "room" else names
    return [week for name in chosen for week in _weeks(outcome, name, kind == "room")]


def main_weeks(outcome: Outcome) -> list[Week]:
    """Enough to show every lesson: the classes', and those of anyone who has one with no class."""
    people = outcome.plan.people
    alone = [b for b in outcome.held if all(people[name].kind != "class" for name in b.who)]
    names = {name for booking in alone for name in booking.who}
    return weeks(outcome, "class") + [w for w in weeks(outcome, "teacher") if w.name in names]


def _weeks(outcome: Outcome, name: str, is_room: bool) -> list[Week]:
    cells: dict[tuple[date, str], list[str]] = {}
    for booking in outcome.held:
        room = outcome.rooms.get(booking, "")
        if name in ([room] if is_room else booking.who):
            others = ", ".join(other for other in booking.who if is_room or other != name)
            lines = list(filter(None, [booking.what, others, "" if is_room else room]))
            cells |= {(booking.day, period): lines for period in booking.periods}
    plan = outcome.plan
    return [
        Week(name, days, {p: [cells.get((day, p), []) for day in days] for p in plan.periods})
        for days in plan.calendar.weeks()
    ]


def activities(outcome: Outcome) -> dict[str, int]:
    """A number for each shift or subject, by which to colour it."""
    plan = outcome.plan
    subjects = (rule.what[0][0] for rule in plan.rules if rule.kind == "lesson")
    return {name: number for number, name in enumerate(plan.shifts or dict.fromkeys(subjects))}


def initials(names: list[str]) -> dict[str, str]:
    """The shortest beginnings that tell the names apart."""
    short = {}
    for name in names:
        beginnings = (name[:length] for length in range(1, len(name)))
        own = (b for b in beginnings if sum(other.startswith(b) for other in names) == 1)
        short[name] = next(own, name)
    return short


# Rosters and timetables for a terminal.


def picture(outcome: Outcome) -> str:
    plan = outcome.plan
    if plan.is_school:
        return "\n\n".join(_week(outcome, week) for week in main_weeks(outcome))
    short, weeks = initials(list(plan.shifts)), plan.calendar.weeks()
    blocks = [
        _roster(outcome, weeks[n : n + _WEEKS_ACROSS], short, n + _WEEKS_ACROSS >= len(weeks))
        for n in range(0, len(weeks), _WEEKS_ACROSS)
    ]
    legend = (f"{short[name]} = {name} {hours(slot)}" for name, slot in plan.shifts.items())
    return "\n\n".join([*blocks, ", ".join([*map(str.strip, legend), ". = off"])])


def _roster(outcome: Outcome, weeks: list[Days], short: dict[str, str], with_totals: bool) -> str:
    calendar, names = outcome.plan.calendar, list(outcome.plan.people)
    columns = [["", "", *names]]
    for week in weeks:
        columns.append([""])
        rows = duties(outcome, week).values()
        for day, shifts in zip(week, zip(*rows, strict=True), strict=True):
            top = ["" if calendar.repeats else str(day.day), WEEKDAYS[day.weekday()][:2]]
            columns.append([*top, *("+".join(short[s] for s in cell) or "." for cell in shifts)])
    for heading, sums in totals(outcome).items() if with_totals else ():
        columns += [[""], ["", heading, *map(str, sums.values())]]
    title = "" if calendar.repeats else calendar.title(weeks[0][0], weeks[-1][-1])
    return f"{title}\n{_aligned(columns, ' ')}".lstrip("\n")


def _week(outcome: Outcome, week: Week) -> str:
    rows = [[week.name, *map(outcome.plan.calendar.name, week.days)]]
    for period, cells in week.cells.items():
        lines = [[period], *([c[0], ", ".join(c[1:])] if c else ["."] for c in cells)]
        rows += [list(row) for row in zip_longest(*lines, fillvalue="") if any(row)]
    rows.insert(1, ["-" * max(map(cell_len, column)) for column in zip(*rows, strict=True)])
    return _aligned([list(column) for column in zip(*rows, strict=True)], "  ")


def _aligned(columns: list[list[str]], gap: str) -> str:
    widths = [max(map(cell_len, column)) for column in columns]
    return "\n".join(
        gap.join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in zip_longest(*columns, fillvalue="")
    )


# The plot: people against days, or a week for each class.


def draw(outcome: Outcome, figure: Figure) -> None:
    (_school if outcome.plan.is_school else _draw_roster)(outcome, figure)


def _draw_roster(outcome: Outcome, figure: Figure) -> None:
    from matplotlib.patches import Patch, Rectangle

    plan, calendar = outcome.plan, outcome.plan.calendar
    short, colours = initials(list(plan.shifts)), activities(outcome)
    letters = max(map(len, short.values())) * (1 + bool(plan.on_call)) + 2 * bool(plan.on_call)
    width = max(0.3, 0.1 + _INCHES_A_LETTER * letters)
    _resize(figure, max(2.5 + width * len(calendar.days), 6), 1.5 + 0.26 * len(plan.people))
    axes = figure.subplots()
    for y, shifts in enumerate(duties(outcome, calendar.days).values()):
        for x, cell in enumerate(shifts):
            if cell:
                _tile(axes, x, y, "+".join(short[shift] for shift in cell), colours[cell[0]])
    away = [at for at, leave in plan.leave.items() if leave.is_all_day and not outcome.of(*at)]
    for name, day in away:
        x, y = calendar.days.index(day), list(plan.people).index(name)
        axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, **_ON_LEAVE))
    for change in outcome.changes:
        x, y = calendar.days.index(change.day), list(plan.people).index(change.who)
        axes.add_artist(Rectangle((x - 0.45, y - 0.45), 0.9, 0.9, fill=False, linewidth=1.2))
    for x, day in enumerate(calendar.days):
        if day.weekday() >= SATURDAY:
            axes.axvspan(x - 0.5, x + 0.5, color="0.92", linewidth=0, zorder=0)
    days = [
        WEEKDAYS[d.weekday()][:2] + f"\n{d.day}" * (not calendar.repeats) for d in calendar.days
    ]
    _frame(axes, days, list(plan.people))
    columns = totals(outcome)
    sums = columns[heading := "Hours" if "Hours" in columns else "Shifts"]
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(sums)), [f"{n} {heading.lower()}" for n in sums.values()])
    right.tick_params(length=0)
    if not calendar.repeats:
        axes.set_title(calendar.title(calendar.days[0], calendar.days[-1]))
    labels = [f"{name} {hours(shift)}" for name, shift in plan.shifts.items()]
    patches = [Patch(color=tint(number)) for number in colours.values()]
    if away:
        patches, labels = [*patches, Patch(**_ON_LEAVE)], [*labels, "Leave"]
    figure.legend(patches, labels, loc="outside lower center", ncols=4, frameon=False)


def _school(outcome: Outcome, figure: Figure) -> None:
    weeks, colours = main_weeks(outcome), activities(outcome)
    lines = [line for week in weeks for row in week.cells.values() for c in row for line in c]
    width = max(0.9, 0.2 + _INCHES_A_LETTER * max(map(len, lines), default=0))
    across = max(math.isqrt(len(weeks)), 1)
    down = max(math.ceil(len(weeks) / across), 1)
    days = max(map(len, outcome.plan.calendar.weeks()))
    _resize(figure, across * (0.6 + width * days), down * (0.7 + 0.5 * len(outcome.plan.periods)))
    for place, week in enumerate(weeks, 1):
        axes = figure.add_subplot(down, across, place)
        for y, cells in enumerate(week.cells.values()):
            for x, cell in enumerate(cells):
                if cell:
                    _tile(axes, x, y, "\n".join(cell), colours[cell[0]])
        _frame(axes, [outcome.plan.calendar.name(day) for day in week.days], list(week.cells))
        axes.set_title(week.name, fontweight="bold")


def _resize(figure: Figure, width: float, height: float) -> None:
    figure.set_size_inches(min(width, _MOST_INCHES), min(height, _MOST_INCHES))


def _tile(axes: Axes, x: int, y: int, text: str, colour: int) -> None:
    from matplotlib.patches import Rectangle

    axes.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=tint(colour), edgecolor="white"))
    axes.text(x, y, text, ha="center", va="center", fontsize=7.5, in_layout=False)


def _frame(axes: Axes, columns: list[str], rows: list[str]) -> None:
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
