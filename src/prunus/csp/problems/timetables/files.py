"""The solution as a file: a workbook, CSV or text."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from prunus.csp.problems.timetables import wording
from prunus.csp.problems.timetables.outcome import Outcome
from prunus.csp.problems.timetables.views import (
    Table,
    Week,
    accounts,
    activities,
    hours,
    listing,
    picture,
    roster,
    weeks,
)
from prunus.files.figures import tint
from prunus.files.saving import PathLike, replacing, save_csv, save_text

_WIDEST_COLUMN = 60
_VIEWS = {"Classes": "class", "Teachers": "teacher", "Rooms": "room"}


def _save_text(outcome: Outcome, path: PathLike) -> None:
    parts = [picture(outcome), wording.account(outcome)]
    save_text(path, "\n\n".join(filter(None, parts)) + "\n")


def _save_csv(outcome: Outcome, path: PathLike) -> None:
    table = listing(outcome) if outcome.plan.is_school else roster(outcome)
    for account in accounts(outcome).values():
        table += [[], *account]
    save_csv(path, table, "utf-8-sig")  # Without the mark, Excel garbles accents.


def _save_workbook(outcome: Outcome, path: PathLike) -> None:
    from openpyxl import Workbook

    book, colours = Workbook(), activities(outcome)
    book.remove(book.worksheets[0])
    if not outcome.plan.is_school:
        _fill(book.create_sheet("Roster"), [roster(outcome)], colours)
        _mark_changes(book["Roster"], outcome)
    for title, kind in _VIEWS.items() if outcome.plan.is_school else ():
        if tables := [_table(outcome, week) for week in weeks(outcome, kind)]:
            _fill(book.create_sheet(title), tables, colours)
    _fill(book.create_sheet("List"), [listing(outcome)], {})
    for title, account in accounts(outcome).items():
        _fill(book.create_sheet(title), [account], {})
    with replacing(path) as draft:
        book.save(draft)


def _mark_changes(tab: Any, outcome: Outcome) -> None:
    from openpyxl.styles import Border, Side

    people, days = list(outcome.plan.people), outcome.plan.calendar.days
    side = Side("medium")
    for change in outcome.changes:
        cell = tab.cell(people.index(change.who) + 2, days.index(change.day) + 2)
        cell.border = Border(left=side, right=side, top=side, bottom=side)


def _table(outcome: Outcome, week: Week) -> Table:
    table: Table = [[week.name, *map(outcome.plan.calendar.name, week.days)]]
    for period, cells in week.cells.items():
        label = f"{period}\n{hours(outcome.plan.periods[period])}".strip()
        table.append([label, *map("\n".join, cells)])
    return table


def _fill(tab: Any, tables: list[Table], colours: dict[str, int]) -> None:
    """One table under another, each with its headings in bold."""
    from openpyxl.styles import Alignment, Font, PatternFill

    fills = {name: PatternFill("solid", fgColor=_hex(tint(n))) for name, n in colours.items()}
    top = 1
    for table in tables:
        for row, values in enumerate(table, top):
            for column, value in enumerate(values, 1):
                cell = tab.cell(row, column, None if value == "" else value)
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # Even if it starts with "=".
                elif isinstance(value, Decimal):
                    cell.number_format = "#,##0.00"
                centred = "center" if colours and column > 1 else None
                cell.alignment = Alignment(horizontal=centred, vertical="center", wrap_text=True)
                if row == top:
                    cell.font = Font(name="Calibri", size=11, bold=True)
                elif column > 1 and (fill := fills.get(re.split(r"\n| \+ ", str(value))[0])):
                    cell.fill = fill
        top += len(table) + 1
    _fit(tab)
    tab.freeze_panes = "B2" if len(tables) == 1 else None


def _fit(tab: Any) -> None:
    for column in tab.columns:
        lines = (line for cell in column for line in str(cell.value or "").split("\n"))
        width = min(max(map(len, lines)) + 2, _WIDEST_COLUMN)
        tab.column_dimensions[column[0].column_letter].width = width
    tab.page_setup.orientation = "landscape"
    tab.page_setup.fitToHeight = 0
    tab.sheet_properties.pageSetUpPr.fitToPage = True


def _hex(colour: tuple[float, float, float]) -> str:
    return "FF" + "".join(f"{round(part * 255):02X}" for part in colour)


WRITERS = {".xlsx": _save_workbook, ".csv": _save_csv, ".txt": _save_text}
