"""Sheets as people fill them in and save them, and what is said of their mistakes."""

import csv
import io
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from prunus.csp.formats import FormatError, Source, read, timetable
from prunus.csp.problems.timetables.plan import Amount

EXAMPLES = Path(__file__).parents[3] / "examples" / "timetables"
BASE = """Rule|Who|What|Days|Time|Amount|Wish|Groups|Where
days|||2027-03-01 to 2027-03-28
person|Zoë||||||senior
person|Ash Grove
shift||Early||07:00-15:00
"""


def plan_of(data, **settings):
    data = data.encode() if isinstance(data, str) else data
    return timetable.read(Source("sheet", data), **settings)._plan


def meaning(plan):
    """All but where the rows stand and how they are written."""
    things = (plan.people, plan.rooms, plan.shifts, plan.periods)
    named = [{name: replace(x, origin=None) for name, x in each.items()} for each in things]
    return plan.calendar, named, [vars(rule) | {"origin": None} for rule in plan.rules]


def workbook(merge=(), **tabs):
    book = Workbook()
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    for cells in merge:
        book.worksheets[-1].merge_cells(cells)
    book.save(data := io.BytesIO())
    return data.getvalue()


def cells_of(text, separator="|"):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


DEFINING = ("person", "shift", "class", "teacher", "room", "period", "lesson")
UNITS = {"Days": "(dd/mm/yyyy)", "Time": "[hh:mm]", "Wish": "-"}
SAVINGS = {
    "semicolons": lambda rows: written(rows, delimiter=";").replace("7.5", "7,5"),
    "utf-16 with tabs": lambda rows: written(rows, delimiter="\t").encode("utf-16"),
    "mark and quotes": lambda rows: written(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "windows dashes": lambda rows: written(rows).replace(":00-", ":00 \u2013 ").encode("cp1252"),
    "sep line": lambda rows: "sep=;\r\n" + written(rows, delimiter=";"),
    "title": lambda rows: written([["Ward 4, March; draft"], [], *rows, [], ["", ""]]),
    "spaces": lambda rows: written([["", *(f" {cell}\xa0" for cell in row)] for row in rows]),
    "capitals": lambda rows: written(
        [row if row[0] in DEFINING else map(str.upper, row) for row in rows]
    ),
    "totals": lambda rows: written([*rows, ["Total:", *[""] * 4, "37,5", "", "10"]]),
    "units": lambda rows: written([rows[0], [UNITS.get(x, "") for x in rows[0]], *rows[1:]]),
    "two notes": lambda rows: written([[*rows[0], "Remarks"], *([*row, "ok"] for row in rows[1:])]),
    "fenced": lambda rows: f"```csv\n{written(rows)}```",
    "no last line break": lambda rows: written(rows).rstrip(),
    "columns reversed": lambda rows: written([row[::-1] for row in rows]),
    "workbook": lambda rows: workbook(Plan=[["March"], [], *rows], Notes=[["Ask about May"]]),
}


@pytest.mark.parametrize("example", ["ward.csv", "school.csv"])
@pytest.mark.parametrize("saving", SAVINGS)
def test_however_it_is_saved_it_means_the_same(example, saving):
    text = (EXAMPLES / example).read_text()
    assert meaning(plan_of(SAVINGS[saving](cells_of(text, ",")))) == meaning(plan_of(text))


def test_tabs_named_after_rules_mean_what_rows_do():
    plans = (plan_of((EXAMPLES / f"ward.{kind}").read_bytes()) for kind in ("csv", "xlsx"))
    assert meaning(next(plans)) == meaning(next(plans))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *((text, [4]) for text in ["2027-03-04", "2027/3/4", "20270304", "2027-03-04 00:00:00"]),
        *((text, [4]) for text in ["4 Mar", "4th of March", "04-MAR-27", "Mar. 4, 2027"]),
        *((text, [4]) for text in ["Thu 4 Mar", "Thu, 4 Mar", "Thursday, March 4, 2027"]),
        *((text, [14]) for text in ["14/03/2027", "3/14/27", "14.3.", "14-03-2027"]),
        *((text, [2, 3, 4]) for text in ["2-4 Mar", "March 2-4", "2027-03-02 - 2027-03-04"]),
        ("Tue, 2 Mar to Thu, 4 Mar", [2, 3, 4]),
        ("03/03/2027", [3]),
        ("04/03/2027, 14/03/2027", [4, 14]),
        ("03/04/2027; 03/14/2027", [4, 14]),
        ("2 Mar, 2027-03-04", [2, 4]),
        ("20 Feb to 2 Mar", [1, 2]),
        ("Mondays, 4 Mar", [1, 4, 8, 15, 22]),
        ("Sun-Mon except 1 Mar to 20 Mar", [21, 22, 28]),
        ("Mon to Tue, 4 Mar except 8 Mar to 30 Apr", [1, 2, 4]),
        ("except weekdays, Sat", [7, 14, 21, 28]),
        ("holidays and 2 Mar", [2, 26]),
    ],
)
def test_days(text, days):
    rule = plan_of(f"{BASE}days|||26 Mar||||Holidays\noff|Zoë||{text}").rules[0]
    assert sorted(rule.days) == [date(2027, 3, day) for day in days]


def test_a_shift_may_be_called_day_on_its_own_tab():
    rules = [["Rule", "Who", "Days"], ["days", None, "Mon to Tue"], ["person", "Ash"]]
    shifts = [["Shifts"], ["Name"], ["Day"], ["Night"]]
    assert list(plan_of(workbook(Rules=rules, Shifts=shifts)).shifts) == ["Day", "Night"]


def test_the_order_of_day_and_month_may_be_stated():
    sheet = BASE.replace("2027-03-01 to 2027-03-28", "01/02/2027 to 03/02/2027")
    assert len(plan_of(sheet, dates="day-first").calendar.days) == 3
    assert len(plan_of(f"{sheet}dates||Month first").calendar.days) == 60
    with pytest.raises(FormatError, match=r"row 2: .* could be 3 February or 2 March"):
        plan_of(sheet)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("7-15", 7, 15),
        ("7.30 to 15.00", 7.5, 15),
        ("22:00-06:00", 22, 30),
        ("9am - 5:30 p.m.", 9, 17.5),
        ("12pm-12am", 12, 24),
        ("16:00-24:00", 16, 24),
        ("08:00-08:00", 8, 32),
        ("22:00-6:00", 22, 30),
        ("05-09", 5, 9),
        ("5pm-9pm", 17, 21),
        ("8h-12h", 8, 12),
        ("10:00-12:00", 10, 12),
        ("8:00-12:00", 8, 12),  # The other shift shows that the clock has 24 hours.
    ],
)
def test_times(text, start, end):
    assert plan_of(f"{BASE}shift||Odd||{text}").shifts["Odd"].hours == (60 * start, 60 * end)


@pytest.mark.parametrize("row", ["off|Zoë|||@", "shift||Odd||@"])
@pytest.mark.parametrize(
    "text",
    ["5-9", "1-5", "9-5", "7-3", "8 to 12", "10-11", "12-4", "5:30-9", "1.00-5.00", "9:00-05:00"],
)
def test_hours_that_fit_both_halves_of_the_day(row, text):
    with pytest.raises(FormatError, match="could be morning or evening"):
        plan_of(BASE + row.replace("@", text))


def test_an_hour_without_its_zero_needs_a_school_or_a_shift_in_the_afternoon():
    school = "Rule|Who|What|Days|Time|Amount\ndays|||Mon\nteacher|Ash\nlesson|Ash|Art|||1\n"
    assert plan_of(f"{school}period||P1||8:30-9:15").periods["P1"].hours == (510, 555)
    for sheet in (BASE.replace("07:00-15:00", "6:00-10:00"), f"{BASE}off|Zoë|||6:00-10:00"):
        with pytest.raises(FormatError, match="could be morning or evening"):
            plan_of(sheet)


def test_units_and_totals_on_tabs_that_have_no_rule_column():
    shifts = [["Name", "Time", "Amount"], [None, "hh:mm", "(hours)"], ["Late", "14-22", 7.5]]
    people = [["Name", "Groups"], ["Sum Lee"], ["Total", 1]]
    plan = plan_of(
        workbook(Plan=cells_of(BASE), Shifts=[*shifts, ["Total", None, 7.5]], People=people)
    )
    assert list(plan.shifts) == ["Early", "Late"]
    assert list(plan.people) == ["Zoë", "Ash Grove", "Sum Lee"]


def test_a_sheet_whose_last_row_was_cut():
    text = (EXAMPLES / "ward.csv").read_text()
    with pytest.raises(FormatError, match="line 39: the file seems cut short"):
        plan_of(text[: text.index(",Wed,17:00")])


def test_a_decimal_comma_that_makes_two_cells():
    sheet = "Rule,Who,What,Days,Amount,Groups\ndays,,,Mon,,\nperson,Ash,,,,\nshift,,Day,,7,5,\n"
    with pytest.raises(FormatError, match=r'row 4: .* "7,5" may be one cell'):
        plan_of(sheet)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("at most 37,5 hours per week", (None, 2250, "hours", "week")),
        ("Max 37:30h/week", (None, 2250, "hours", "week")),
        ("between 2 and 4 days a month", (2, 4, "days", "month")),
        (">= 1 weekend in total", (1, None, "weekends", "total")),
        ("exactly 3.0 shifts in any 10 days", (3, 3, "shifts", 10)),
    ],
)
def test_amounts(text, amount):
    assert plan_of(f"{BASE}limit|||||{text}").rules[0].amount == Amount(*amount)


WARD = BASE.replace("Where", "With") + "shift||Late||14:00-22:00\non call||Call||22:00-07:00\n"
SAME = [
    (
        "limit|||||@",
        "at most 48 hours per week averaged over 4 weeks",
        "max 48 hrs/week (on average over four weeks)",
        "at most an average of 48 hours a week over 28 days",
    ),
    (
        "limit|||||@",
        "at most 48 hours per week, averaged over any 2 weeks",
        "at most 48 hours a week over a rolling fortnight",
    ),
    ("limit|||||at most 75 hours @", "per fortnight", "a fortnight", "in 2 weeks", "every 14 days"),
    ("limit|||||at least 3 shifts @", "per week (pro rata)", "pro-rata a week", "weekly, prorated"),
    (
        "@",
        "rest|||||35 hours per week",
        "weekly rest|||||35h",
        "rest|||||35 consecutive hours/week",
    ),
    ("rest|||||@", "1 day in any 7 days", "one day off in 7"),
    ("need|senior||||at least @", "a quarter", "25%", "1/4", "one in four", "25 % of the staff"),
    ("@", "together|Zoë, Ash Grove", "pair|Zoë with Ash Grove", "together|Zoë|||||||Ash Grove"),
    ("@", "only with|Ash Grove with senior", "supervised|Ash Grove|||||||Zoë"),
    ("@", "only after||Call after Early", "Rule|What|After\nonly after|Call|Early"),
    ("@", "on call||Backup after Late", "Rule|Name|After\non-call|Backup|Late"),
    ("pay|||||@", "€18.50 per hour", "18,50 €/h", "EUR 18.50 p/h", "€148 a shift"),
    ("pay|||||10 hourly\npay||Late|||@", "plus 50%", "x1.5", "time and a half", "5 extra per hour"),
    ("pay|||||£9/h\nbudget|||||@ per week", "£12,345.50", "at most 12 345,5", "12.345,50"),
    ("full time|||||37.5 hours\ncontract|Zoë||||@", "60%", "0,6", ".6 WTE", "22.5 hours per week"),
    ("@", "person|Bo||||0.5\npay|Bo||||9 per hour", "Rule|Name|FTE|Hourly rate\nperson|Bo|50%|9"),
    ("leave|Zoë||1-7 Mar||@", "6 hours a day", "42 hours per week", "counts as 42 in total"),
    ("leave counts|||weekdays||@\nsick|Zoë||5-8 Mar", "7.5 hours per day", "37.5 hours per week"),
]


@pytest.mark.parametrize("ways", SAME, ids=lambda ways: ways[1])
def test_ways_to_say_the_same(ways):
    plans = [plan_of(WARD + ways[0].replace("@", way) + "\n") for way in ways[1:]]
    first, *others = (
        (meaning(plan), plan.prices, [(at, each.minutes) for at, each in plan.leave.items()])
        for plan in plans
    )
    assert first[0] != meaning(plan_of(WARD)) or first[1]
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("rows", "minutes"),
    [
        ("leave|Zoë||27 Feb to 2 Mar||30 hours in total", [450, 450]),
        ("leave|Zoë||1 Mar|08:00-12:00|4 hours", [240]),
        (
            "leave counts|||weekdays||8 per day\nleave|Zoë||5-6 Mar\nunpaid leave|Zoë||8 Mar",
            [480, 0, None],
        ),
        ("leave counts|||||8 per day pro rata\ncontract|Zoë||||50%\nholiday|Zoë||5 Mar", [240]),
        (
            "leave counts|||||8 per day\nleave|Zoë||5 Mar||5\nsick|Zoë||6 Mar\noff|Zoë||7 Mar",
            [300, 480],
        ),
    ],
)
def test_what_leave_counts_as(rows, minutes):
    assert [each.minutes for each in plan_of(f"{WARD}{rows}\n").leave.values()] == minutes


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("leave|Zoë||1-5 Mar||7.5 hours", '"7.5 hours per day" or "7.5 hours in total"'),
        ("leave|Zoë||1-5 Mar||37.5 hours per week", "needs whole weeks of leave"),
        ("leave counts|||||37.5 hours per week", "five days or seven"),
        ("paid leave|Zoë||1 Mar", "needs an Amount"),
        ("limit|||||at most 48 hours averaged over 4 weeks", 'with "per week" in it'),
        ("limit|||||at most 48 hours in any week", '"per week" for each week or "in any 7 days"'),
        ("need||Early|||at least 2 pro rata", '"pro rata" does not go with this rule'),
        ("rest|||||2 days per week", "together or apart"),
        ("need|senior||||at least 1:3", '"1 in 3" or "1 in 4"'),
        ("need|senior||||at least 0.3", 'write a share like "30%"'),
        ("need|||||at least 30%", "some of the people, and not all"),
        ("share||Late|||within 1", '"fair" shares work evenly'),
        ("together|Zoë", "two or more"),
        ("only with|Zoë, Ash Grove", "who works only with whom"),
        ("never||Late then Call", 'for the same day, write "Call after Late"'),
        ("contract|Zoë||||30", '"30 hours per week" or "30%"'),
        ("contract|Zoë||||30 hours", 'the Rule "full time"'),
        ("pay|||||18.50", '"18.50 per hour" or "18.50 per shift"'),
        ("pay|||||30%", "on top of the rate or not"),
        ("pay|||||1.250 per shift", "thousands or a fraction"),
        ("pay|||||£9 per hour\npay|Zoë||||$9 per hour", "row 8 has another currency"),
        ("pay|senior||||20 per hour\npay||Late|||15 per hour", "row 8 and row 9 disagree"),
        ("budget|||||900 per week", 'needs rows with the rule "pay"'),
    ],
)
def test_what_could_mean_two_things_is_refused(row, message):
    with pytest.raises(FormatError, match=r"^sheet, row [89]: ") as caught:
        plan_of(f"{WARD}{row}\n")
    assert message in str(caught.value)


def test_a_cell_that_shows_a_percentage_is_one():
    book = load_workbook(io.BytesIO(workbook(Plan=[*cells_of(BASE), ["contract", "Zoë"]])))
    book["Plan"]["F6"], book["Plan"]["F6"].number_format = 0.6, "0%"
    book.save(data := io.BytesIO())
    book["Plan"]["A6"], book["Plan"]["B6"] = "pay", None
    book.save(refused := io.BytesIO())
    assert plan_of(data.getvalue()).people["Zoë"].contract == Fraction(3, 5)
    with pytest.raises(FormatError, match='"60%" could be on top'):
        plan_of(refused.getvalue())


def test_weeks_start_where_the_sheet_says():
    weeks = plan_of(f"{BASE}week starts|||Sunday").calendar.weeks()
    assert [week[0].day for week in weeks] == [1, 7, 14, 21, 28]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("off|Zoe", 'no person or group "Zoe"; did you mean "Zoë"?'),
        ("off|Grove", 'did you mean "Ash Grove"?'),
        ("never||Erly", 'no shift or group "Erly"; did you mean "Early"?'),
        ("limt|||||at most 3 shifts", 'no rule "limt"; did you mean "limit"?'),
        ("off|Zoë||Wendesday", 'did you mean "Wednesday"?'),
        ("Rule|Who|Amuont", 'no column "Amuont"; did you mean "Amount"?'),
        ("Rule|Days|When", '"Days" and "When" mean the same'),
        ("|Zoë||Mon", "the Rule is empty"),
        ("off|Zoë||||||||stray", '"stray" is in a column that has no heading'),
        ("off|Zoë||||3", '"3" is under Amount'),
        ("|||||(minutes)", "the Rule is empty"),
        ("total|Zoë||||at most 3 shifts", 'no rule "total"'),
        ("off|#REF!", "shows the error #REF!"),
        ("off", "neither who nor what nor when"),
        ("need||Early", "needs Amount"),
        ("need||Early|||3", 'could be "at least 3", "at most 3" or "exactly 3"'),
        ("need||Early|||2027-04-02", "has turned into the date"),
        ("need||Early|||4 to 2", "is no range"),
        ("need||Early|||at least 2.5", "whole number"),
        ("limit|||||at most 5 per week", "must say what it counts"),
        ("limit|||||at most 5 shifts", '"at most 5 shifts per week" or'),
        ("limit|||||at most 5 shifts per wek", 'did you mean "week"?'),
        ("limit|||||at most 1.500 hours in total", "thousands or a fraction"),
        ("off|Zoë||||| high", "must be a whole number"),
        ("off|Zoë||04/03/2027", "could be 4 March or 3 April"),
        ("off|Zoë||14/03/2027, 03/15/2027", "day first in row 6 but month first"),
        ("off|Zoë||4 Apr", "not among the days of the plan"),
        ("off|Zoë||30 Feb 2027", "there is no date"),
        ("off|Zoë||Mon, 4 Mar", "is a Thursday"),
        ("off|Zoë||9 Mar to 2 Mar", "ends before it starts"),
        ("off|Zoë||46450", "format the cell as a date"),
        ("shift||Office||9-5", "morning or evening"),
        ("shift||Office||09:00-25:00", "not on the clock"),
        ("person|ZOË", "has a row already"),
        ("person|Grove, Ash", "one name"),
        ("person|Senior", "both a person and a group"),
        ("shift||Off", "cannot be a name"),
        ("days|||Mon to Fri", 'a "days" row already'),
        ("room||||||||Theatre", "belongs in a school timetable"),
        ("in a row|||||at most 999 days", "beyond the limit"),
        ('off|"Zoë', "quotation mark"),
        ("shift||Odd||09:00-5:00", "could be morning or evening"),
    ],
)
def test_a_mistake_is_named_with_its_row(row, message):
    with pytest.raises(FormatError) as caught:
        plan_of(f"{BASE}{row}\n")
    assert str(caught.value).startswith("sheet, row 6: ")
    assert message in str(caught.value)


def test_only_rows_that_start_with_a_hash_are_left_out():
    plan = plan_of(f"{BASE}# off|Zoë\nNote|Rule|Who|# Phone\n#1 priority|off|Zoë|123\nremember")
    assert [str(rule.origin) for rule in plan.rules] == ['row 8: off | Zoë - "#1 priority"']
    with pytest.raises(FormatError, match="row 1: this rule has no headings above it"):
        plan_of(f"off|Zoë\n{BASE}")


def test_excel_cells():
    plan = plan_of(
        workbook(
            Plan=cells_of(BASE),
            People=[["People"], ["Name"], [17.0]],
            Shifts=[
                ["Name", "From", "To", "Amount"],
                ["Late", time(16), timedelta(1), time(7, 30)],
            ],
            Leave=[["Who", "Days"], ["Zoë", datetime(2027, 3, 4)], [None, date(2027, 3, 9)], []],
            merge=["A2:A4"],
        )
    )
    assert list(plan.people) == ["Zoë", "Ash Grove", "17"]
    assert (plan.shifts["Late"].hours, plan.shifts["Late"].minutes) == ((960, 1440), 450)
    assert [str(rule.origin) for rule in plan.rules] == [
        'sheet "Leave", row 2: leave | Zoë | 2027-03-04',
        'sheet "Leave", row 3: leave | Zoë | 2027-03-09',
    ]


@pytest.mark.parametrize("shown", ["[h]:mm", "h:mm"])
@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
def test_hours_beyond_a_day(shown, epoch):
    book = load_workbook(io.BytesIO(workbook(Plan=[*cells_of(BASE), ["rest"]])))
    book.epoch, cell = epoch, book["Plan"]["F6"]
    cell.value, cell.number_format = 2.25, shown
    book.save(data := io.BytesIO())
    assert plan_of(data.getvalue()).rules[0].amount.low == 54 * 60


def rezipped(data, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w", 8) as out,
    ):
        for name in old.namelist():
            out.writestr(name, change(name, old.read(name)))
    return new.getvalue()


def test_a_formula_counts_as_its_saved_result():
    data = workbook(Plan=[*cells_of(BASE), ["off", "Zoë", None, None, None, None, "=1+1"]])
    with pytest.raises(FormatError, match='sheet "Plan", row 6: cell G6 has a formula'):
        plan_of(data)

    def saved(_, part):
        return part.replace(b"<v></v>", b"<v>2</v>").replace(b"<v />", b"<v>2</v>")

    assert plan_of(rezipped(data, saved)).rules[0].weight == 2


def with_entity(name, part):
    if "worksheets/sheet2" not in name:
        return part
    return b'<!DOCTYPE worksheet [<!ENTITY a "x">]>' + part[part.index(b"<worksheet") :]


BAD_FILES = {
    "could not be told; name it with --format": lambda: b"Dear all,\nthe rota is late.\n",
    r"old \.xls": lambda: b"\xd0\xcf\x11\xe0" + bytes(100),
    "damaged": lambda: workbook(Plan=cells_of(BASE))[:900],
    "cannot be read": lambda: rezipped(workbook(Plan=cells_of(BASE)), with_entity),
    "unpacks to more than": lambda: rezipped(workbook(), lambda _, part: part + b" " * 3_000_000),
    "more than 100 columns": lambda: workbook(Plan=[["x"] * 101]),
    'sheet "Old", row 1: the sheet has no row of headings': lambda: workbook(Old=[["a", "b"]]),
    "more than 10,000 rows": lambda: (BASE + "off|Zoë\n" * 10_000).encode(),
    "longer than 371 days": lambda: BASE.replace("2027-03-28", "2029-03-28").encode(),
    "choices, the limit": lambda: (
        BASE + "".join(f"shift||S{n}\nperson|P{n}\n" for n in range(200))
    ).encode(),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_file_that_cannot_be_used_is_refused(message, tmp_path):
    (path := tmp_path / "file").write_bytes(BAD_FILES[message]())
    with pytest.raises(FormatError, match=message):
        read(path)
