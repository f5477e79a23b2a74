"""A workbook to start from: a small ward that solves as it stands."""

from __future__ import annotations

import io
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.properties import PageSetupProperties

from prunus.csp.formats.timetable.dates import MAX_DAYS, Dates, orders_shown
from prunus.csp.formats.timetable.sheets import Mistake, key, letters
from prunus.csp.formats.timetable.vocabulary import KINDS
from prunus.csp.problems.timetables.plan import MONTHS, SATURDAY, Days, days_from

_SPARE_ROWS = 100
_OF_SCHOOLS = ("teacher", "class", "room", "period", "lesson")
_DARK, _PALE, _GREY = "FF1F4E79", "FFEAF1F8", "FF7F7F7F"

_READ_ME = """\
A roster for a ward
Change the tabs to fit your ward, save, and run:
    prunus csp solve NAME --output roster.xlsx
You get a roster that keeps every rule, or else the rows that cannot all hold.

The tabs
People: one row each. Groups are your own words, for rules to use. Contract is a share of full time.
Shifts: their times. Amount is the paid hours, if those differ from the length.
Rules: the days to plan, and one rule in each row. Rows that start with # are more examples: \
remove the # to use one.
Leave: who is away, and when. The row "leave counts" in Rules says how many hours a day counts as.
Requests: type a shift or its initial for a wish to work it, OFF for a wish to be off, and AL for \
leave.
A blank there asks for nothing. If you change the days in Rules, change these dates too.

The columns of Rules
Who: people or groups, with commas between. Empty means everyone. "senior except Ash" works too.
What: shifts. Empty means any.
Days: "4 Mar", "4 Mar to 9 Mar", "Mon", "weekdays" or "weekends". Empty means every day.
Amount: "at least", "at most" or "exactly" so many. "pro rata" scales it to each person's contract.
Wish: empty for a rule that must hold. A number makes it a wish, and greater numbers count for more.
Note: your own words, which are quoted back to you.

When someone falls ill
Add a row to Leave. Then name the roster that you published, and the days that are past:
    prunus csp solve NAME --set previous=roster.xlsx --set "fixed=PAST" --output repaired.xlsx
As few cells change as possible, and the changes are listed."""

_PEOPLE = """\
Name|Groups|Contract
Ash|senior|100%
Birch|senior|100%
Cedar|senior|100%
Elm|senior|80%
Fir||100%
Hazel||100%
Larch||100%
Maple||100%
Oak||60%
Pine||60%"""

_SHIFTS = """\
Name|Time|Amount|Note
Early|07:00-15:00|7.5 hours|Half an hour is unpaid
Late|14:00-22:00|7.5 hours|
Night|21:30-07:30|9.5 hours|"""

_RULES = """\
Rule|Who|What|Days|Time|Amount|Wish|Note
days|||PLAN||||The days to plan
need||Early, Late|||exactly 2||People on each of these shifts
need||Night|||exactly 1||
need|senior|Early|||at least 1||A senior leads the morning
limit|||||at most 40 hours per week pro rata||Less for those who work part time
limit|||||at least 22.5 hours per week on average pro rata||Over the whole plan
leave counts|||weekdays||7.5 hours per day pro rata||Towards the limits on hours
rest|||||11 hours||Between shifts
rest|||||35 hours per week||One unbroken rest in each week
in a row|||||at most 5 days||
in a row||Night|||at most 3 days||
never|Oak|Night|||||Oak works no nights
fair|except Oak|Night|||within 2 shifts pro rata|2|A wish: share the nights
# need|senior|Late|Mon||at least 30%||A share of those on the shift
# limit|||||at most 36 hours per week averaged over 4 weeks||
# limit|||||at most 2 weekends in total|3|
# in a row||off|||at least 2 days|1|No single days off
# never||Night then off then Early|||||
# always|Ash|Early|Mon||||A fixed duty
# off|Hazel||Wed|17:00-21:00||2|A wish to be free at these hours
# together|Larch, Maple||||||They work the same shifts
# only with|Pine with senior||||||Never on a shift without one of them
# apart|Fir, Hazel||||||Never on the same shift
# on call||Call||22:00-07:00|||A duty on top of the day's shift
# need||Call|||exactly 1||Goes with the row above
# only after||Call after Late|||||Goes with the rows above
# pay|||||18.50 per hour||With rates, the cheapest roster is sought
# pay|senior||||23.75 per hour||The narrower row holds
# pay||Night|||plus 30%||
# budget|||||at most 6500 per week||Goes with the rates"""


def write_roster(path: Path, start: str | None = None, weeks: int = 4) -> None:
    """From the next Monday, unless `start` is given. A file that exists is left alone."""
    if path.suffix.lower() != ".xlsx":
        raise ValueError(f"a template is written as .xlsx, and {path} is none")
    if not 0 < weeks <= MAX_DAYS // 7:
        raise ValueError(f"a plan has from 1 to {MAX_DAYS // 7} weeks, not {weeks}")
    _workbook(days_from(_first_day(start), 7 * weeks), path.name).save(data := io.BytesIO())
    try:
        with path.open("xb") as file:
            file.write(data.getvalue())
    except FileExistsError:
        raise ValueError(f"{path} exists already; give another name with --output") from None


def _first_day(text: str | None) -> date:
    today = date.today()
    if text is None:
        return today + timedelta(7 - today.weekday())
    try:
        day = Dates(next(iter(orders_shown([text])), None)).read(key(text).replace(",", ""))
    except Mistake:
        day = None
    if day is None:
        raise ValueError(f'the start must be a plain date like "1 Mar 2027", not "{text}"')
    return day


def _workbook(days: Days, name: str) -> Workbook:
    def said(first: date, last: date) -> str:
        return " to ".join(f"{d.day} {MONTHS[d.month - 1][:3]} {d.year}" for d in (first, last))

    book = Workbook()
    book.remove(book.worksheets[0])
    text = _READ_ME.replace("PAST", said(days[0], days[2]))
    _read_me(
        book.create_sheet("Read me"), text.replace("NAME", f'"{name}"' if " " in name else name)
    )
    leave = f"Who|Days|Amount|Note\nBirch|{said(days[2], days[4])}||On a course"
    rules = _RULES.replace("PLAN", said(days[0], days[-1]))
    for title, rows in {
        "People": _PEOPLE,
        "Shifts": _SHIFTS,
        "Rules": rules,
        "Leave": leave,
    }.items():
        _table(book.create_sheet(title), [row.split("|") for row in rows.split("\n")])
    kinds = ",".join(["off", *(kind for kind in KINDS if kind not in _OF_SCHOOLS)])
    book["Rules"].add_data_validation(
        DataValidation("list", f'"{kinds}"', sqref=f"A2:A{2 * _SPARE_ROWS}")
    )
    _requests(book.create_sheet("Requests"), days)
    for tab in book.worksheets:
        tab.page_setup.orientation, tab.page_setup.fitToHeight = "landscape", 0
        tab.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    return book


def _read_me(tab: Any, text: str) -> None:
    lines = text.split("\n")
    for number, (above, line) in enumerate(zip(["", *lines], lines, strict=False), 1):
        cell = tab.cell(number, 1, line or None)
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        if not above:
            cell.font = Font(name="Calibri", size=16 if number == 1 else 12, bold=True, color=_DARK)
        elif line.startswith(" "):
            cell.font = Font(name="Courier New", size=10)
    tab.column_dimensions["A"].width = 125
    tab.sheet_view.showGridLines = False


def _table(tab: Any, rows: list[list[str]]) -> None:
    """The cells are text, or a spreadsheet would turn 2-4 into a date and +30% into 0.3."""
    spare = [[""] * len(rows[0])] * _SPARE_ROWS
    for number, row in enumerate(rows + spare, 1):
        for column, text in enumerate(row, 1):
            cell = tab.cell(number, column, int(text) if text.isdigit() else text or None)
            cell.number_format = "General" if rows[0][column - 1] == "Wish" else "@"
            if row[0].startswith("#"):
                cell.font = Font(name="Calibri", size=11, color=_GREY)
    for at, texts in enumerate(zip(*rows, strict=True)):
        tab.column_dimensions[letters(at)].width = max(*map(len, texts), 10) + 3
    _head(tab[1])
    tab.freeze_panes = "A2"


def _requests(tab: Any, days: Days) -> None:
    people = [row.partition("|")[0] for row in _PEOPLE.split("\n")[1:]]
    asked = {("Cedar", 5): "OFF", ("Cedar", 6): "OFF", ("Fir", 1): "Early", ("Hazel", 3): "N"}
    side = Side("thin", color="FFD0D0D0")
    tab.append(["Name", *days])
    for name in people:
        tab.append([name, *(asked.get((name, n)) for n in range(len(days)))])
    for at, day in enumerate(days, 1):
        tab.column_dimensions[letters(at)].width = 11
        tab.cell(1, at + 1).number_format = "ddd d mmm"
        for (cell,) in tab.iter_rows(1, len(people) + 1, at + 1, at + 1):
            cell.alignment = Alignment(horizontal="center")
            cell.border = Border(left=side, right=side, top=side, bottom=side)
            if day.weekday() >= SATURDAY:
                cell.fill = PatternFill("solid", fgColor=_PALE)
    tab.column_dimensions["A"].width = 22
    _head(tab[1])
    tab.freeze_panes = "B2"


def _head(cells: Any) -> None:
    for cell in cells:
        cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFFFF")
        cell.fill = PatternFill("solid", fgColor=_DARK)
