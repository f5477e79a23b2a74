"""Names against days, as wards keep them: as requests, and as the roster to repair."""

import csv
import io
from datetime import date, timedelta

import pytest
from openpyxl import Workbook

from prunus.csp.formats import FormatError, read

RULES = """Rule|Who|What|Days|Time|Amount|Wish|Groups
days|||22 Feb 2027 to 7 Mar 2027
person|Amy O'Neil
person|Ben Ng
person|May
shift||Early||07:00-15:00
shift||Late||14:00-22:00
shift||Long day||07:00-19:30
shift||Night||21:00-07:00|||graveyard
"""
DAYS = [date(2027, 2, 22) + timedelta(n) for n in range(14)]
SHIFTS = {"E": "Early", "L": "Late", "D": "Long day", "N": "Night"}
ROSTER = {"Amy O'Neil": "EE.LL.D..NN..E", "Ben Ng": "..NN...aaaaa.L", "May": "L.E..DD.E..LL."}
EXPECTED = {
    (name, day): (SHIFTS[letter],) if letter in SHIFTS else ()
    for name, letters in ROSTER.items()
    for day, letter in zip(DAYS, letters, strict=True)
}


def people(codes=None, part=slice(None)):
    codes = SHIFTS | {".": "", "a": "AL"} | (codes or {})
    return [[name, *(codes[x] for x in letters[part])] for name, letters in ROSTER.items()]


def head(form, label="Name", part=slice(None)):
    return [label, *(form(day) if callable(form) else day.strftime(form) for day in DAYS[part])]


def number(day):
    return day.day


FIRST, SECOND = slice(7), slice(7, None)
MONTHS = ["", "February", *[""] * 6, "March"]
LAYOUTS = {
    "iso dates": lambda: [head("%Y-%m-%d"), *people()],
    "day first": lambda: [head("%d/%m/%Y"), *people()],
    "month first": lambda: [head("%m/%d"), *people()],
    "order from the run": lambda: [
        *[head("%d/%m", part=SECOND), *people(part=SECOND)],
        *[head("%d/%m", part=FIRST), *people(part=FIRST)],
    ],
    "as excel shows them": lambda: [head("%d-%b", ""), *people()],
    "counts of days": lambda: [["Name", *range(46440, 46454)], *people()],
    "weekday and date": lambda: [head("%A, %B %d"), *people()],
    "weekday over number": lambda: [head("%a\n%d"), *people()],
    "numbers": lambda: [head(number, "Staff"), *people()],
    "weekday row": lambda: [head("%a", ""), head(number), *people()],
    "letter row": lambda: [head(number, "Date"), head(lambda d: f"{d:%a}"[0], "Day"), *people()],
    "months": lambda: [["Ward 4 off duty"], [], MONTHS, head(number), head("%a", ""), *people()],
    "weekdays only": lambda: [head("%a"), *people()],
    "weeks under each other": lambda: [
        *[["Week 1"], head("%A", part=FIRST), *people(part=FIRST), []],
        *[["Week 2"], head("%A", part=SECOND), *people(part=SECOND)],
    ],
    "weeks commencing": lambda: [
        *[["W/C 1 March 2027"], head("%a", part=SECOND), *people(part=SECOND), []],
        *[["Week ending", "28/02/2027"], head("%a", part=FIRST), *people(part=FIRST)],
    ],
    "teams": lambda: [
        *[head(number), ["Nurses"], *people()[:2], ["Total", *[1] * 14]],
        *[head(number, "Assistants"), people()[2]],
    ],
    "a note between teams": lambda: [head(number), people()[0], ["Notes", "-"], *people()[1:]],
    "the day of printing": lambda: [["Printed 15 January 2027"], head(number), *people()],
    "a form of 31 days": lambda: [
        *[["February"], ["Name", *range(22, 32)], *people(part=FIRST)],
        *[["March"], head(number, part=SECOND), *people(part=SECOND)],
    ],
    "a row for nights": lambda: [
        *[head(number), *people({"N": ""})],
        ["Nights", *(", ".join(n for n in ROSTER if ROSTER[n][at] == "N") for at in range(14))],
    ],
    "initials": lambda: [head("%d %b"), *people({"E": "e", "L": "L", "D": "LD", "N": "N"})],
    "words": lambda: [head("%d %b"), *people({".": "OFF", "a": "A/L", "N": "Graveyard"})],
    "hours": lambda: [head("%d %b"), *people({"E": "7-15", "N": "21:00 - 07:00", ".": "-"})],
    "totals and a key": lambda: [
        [*head("%a %d"), "Hours", "Notes"],
        *([*row, 37.5, "Ring first"] for row in people()),
        ["On Early", 1, 1, 1, 0],
        ["Hours", 7.5, 11.5, 7.5],
        ["Key", "E", "Early"],
        ["", "N", "Night"],
    ],
    "more columns first": lambda: [
        ["No.", "Band", *head("%d %b")],
        *([n, "RN", *row] for n, row in enumerate(people(), 1)),
    ],
    "surname first": lambda: [
        head("%d %b"),
        *([", ".join(row[0].split()[::-1]), *row[1:]] for row in people()),
    ],
    "names in two cells": lambda: [
        ["First", *head("%d %b", "Last")],
        *([*f"{row[0]} ".split(" ")[:2], *row[1:]] for row in people()),
    ],
    "days beyond the plan": lambda: [
        ["Name", 20, 21, *head(number)[1:], 8],
        *([row[0], "Early", "?", *row[1:], "Late"] for row in people()),
    ],
    "days down the side": lambda: [
        ["Ward 4"],
        *zip(head("%a %d %b", "Date"), *people(), strict=True),
    ],
}


def saved(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def workbook(path, merge=(), **tabs):
    book = Workbook()
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append([None if cell == "" else cell for cell in row])
    for cells in merge:
        tab.merge_cells(cells)
    book.save(path)
    return path


def rules(more=""):
    return list(csv.reader(io.StringIO(RULES + more), delimiter="|"))


@pytest.fixture
def ward(tmp_path):
    return lambda more="", **settings: read(saved(tmp_path / "ward.csv", rules(more)), **settings)


def leave(model):
    return sorted(day.day for _, day in model._plan.leave)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", [",", ";", "xlsx"])
def test_however_it_is_laid_out_it_is_the_same_roster(layout, kind, ward, tmp_path):
    rows = LAYOUTS[layout]()
    if kind == "xlsx":
        path = workbook(tmp_path / "rota.xlsx", Rota=rows)
    else:
        path = saved(tmp_path / "rota.csv", rows, delimiter=kind)
    model = ward(previous=path)
    assert (model._plan.previous, leave(model)) == (EXPECTED, [1, 2, 3, 4, 5])
    asked = {
        (rule.who[0], day): rule.what[0]
        for rule in ward(requests=path)._plan.rules
        for day in rule.days
        if rule.kind == "always"
    }
    assert asked == {cell: duties for cell, duties in EXPECTED.items() if duties}
    if layout != "days down the side":
        with pytest.raises(FormatError, match=r"looks like a roster.*prunus csp template roster"):
            read(path)


def test_a_workbook_with_merged_cells_date_cells_and_formulas(ward, tmp_path):
    rows = [[*row, "=COUNTA(B4:O4)"] for row in people()]
    rows[1][9:13] = [""] * 4
    months = ["Name", date(2027, 2, 1), *[""] * 6, date(2027, 3, 1)]
    merge = ["A1:A3", "B1:H1", "I1:O1", "I5:M5"]
    path = workbook(
        tmp_path / "a.xlsx", merge, Rota=[months, head("%a", ""), head(number, ""), *rows]
    )
    model = ward(previous=path)
    assert (model._plan.previous, leave(model)) == (EXPECTED, [1, 2, 3, 4, 5])
    rows[0][2] = "=B2"
    with pytest.raises(FormatError, match="cell C2 has a formula"):
        ward(previous=workbook(path, Rota=[head(lambda day: day), *rows]))


def test_a_tab_for_each_month(ward, tmp_path):
    january = [["Name", *range(1, 32)], ["May", *["Early"] * 31]]
    february, march = ([head(number, part=p), *people(part=p)] for p in (FIRST, SECOND))
    path = workbook(tmp_path / "year.xlsx", Jan=january, Feb=february, Mar=march)
    assert ward(previous=path)._plan.previous == EXPECTED


def test_tabs_beside_the_rules(tmp_path):
    asked = [head("%d %b", part=SECOND), ["May", "", "OFF"], ["Ben Ng", "", "", "", "", "", "N"]]
    tabs = {"Rules": rules("already worked|||22-28 Feb\nrequests||||||must"), "Requests": asked}
    model = read(workbook(tmp_path / "a.xlsx", **tabs, Previous=LAYOUTS["numbers"]()))
    assert model._plan.fixed == set(DAYS[:7])
    assert [(c["who"], c["day"], c["now"]) for c in model.values(model.solve())["changes"]] == [
        ("May", "2027-03-02", None),
        ("Ben Ng", "2027-03-06", "Night"),
    ]
    with pytest.raises(FormatError, match=r'sheet "March", row 1: .* call it "Requests"'):
        read(workbook(tmp_path / "b.xlsx", Rules=rules(), March=asked))


def test_requests_are_wishes_and_leave_is_firm(ward, tmp_path):
    rows = [head("%d %b"), ["May", "E/L", "not N", "off", "AL", "sick"]]
    path = saved(tmp_path / "asked.csv", rows)
    model = ward("always|May|Night|22-24 Feb\nrequests||||||2", requests=path)
    unmet = model.values(model.solve())["unmet"]
    assert [(wish["row"], wish["text"], wish["cost"]) for wish in unmet] == [
        ("asked.csv, row 2", f"May asks for {text}", 2) for text in rows[1][1:4]
    ]
    assert ward("always|May||25 Feb", requests=path).explain()[1] == "asked.csv, row 2: May has AL"


def test_one_week_of_requests_stands_for_every_week(ward, tmp_path):
    path = saved(tmp_path / "week.csv", [head("%a", part=FIRST), ["May", "", "off"]])
    assert ward(requests=path)._plan.rules[0].days == {DAYS[1], DAYS[8]}
    with pytest.raises(FormatError, match="the columns are one week, and the plan is longer"):
        ward(previous=path)


@pytest.mark.parametrize("wish", ["", "5"])
def test_sickness_typed_into_the_published_roster(wish, ward, tmp_path):
    rows = LAYOUTS["numbers"]()
    rows[1][10] = "sick"
    model = ward(
        f"need||Night|3 Mar||exactly 1|{wish}", previous=saved(tmp_path / "rota.csv", rows)
    )
    assert "Changes:\n  Wed 3 Mar, May: off -> Night\n" in model.report(model.solve())


def test_a_name_that_is_misspelt_in_one_week_is_pointed_out(ward, tmp_path):
    rows = LAYOUTS["weeks under each other"]()
    rows[-2][0] = "Ben Nq"
    with pytest.warns(UserWarning, match=r"lacks Ben Ng \(Mon 1 Mar to Sun 7 Mar\).* has Ben Nq"):
        ward(previous=saved(tmp_path / "rota.csv", rows))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_repair_can_be_repaired(suffix, ward, tmp_path):
    more = "on call||Call||22:00-07:00\nalways|May|Call|22 Feb\npay|||||10 per hour\n"
    model = ward(more, previous=saved(tmp_path / "rota.csv", LAYOUTS["numbers"]()))
    model.save(model.solve(), path := tmp_path / f"repaired.{suffix}")
    again = ward(more, previous=path)
    assert again._plan.previous == EXPECTED | {("May", DAYS[0]): ("Late", "Call")}
    assert (again.solve().objective, leave(again)) == (0, [1, 2, 3, 4, 5])
    with pytest.raises(FormatError, match="looks like a roster"):
        read(path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [head("%d %b"), ["May", "Erly"]],
            'row 2: there is no shift "Erly"; did you mean "Early"?',
        ),
        ([head("%d %b"), ["May", "E+L"]], "two shifts in a day"),
        ([head("%d %b"), ["May"], ["Ben Ngg", "E"]], 'row 3: there is no person "Ben Ngg"; did'),
        ([["", "1 Mar", "2 Mra", "3 Mar"], ["May", "", "E"]], "its heading is no day"),
        (
            [head("%d %b"), ["May", "E"], ["", "", "N"]],
            "row 3: the row has shifts or time off, but",
        ),
        ([head("%d %b"), ["May"], ["Night", "May", "Mai"]], 'no person or group "Mai"'),
        ([head("%d %b"), ["Zed", "E"]], "no roster of these people and days"),
        ([["Name", "1 Jun", "2 Jun"], ["May", "E"]], "days from Mon 22 Feb to Sun 7 Mar"),
        ([["June"], head(number), ["May", "E"]], "no roster of these people and days"),
        ([["", "Tue", "Wed"], ["", "1 Mar", "2 Mar"], ["May", "E"]], "is a Monday, but"),
        ([["", "Mon 1", "Mon 2"], ["May", "E"]], "fit no month with these weekdays"),
        ([["Name", *range(1, 29)], ["May", "E"]], "fit more than one month"),
        ([head("%a", part=slice(10)), ["May", "E"]], "10 weekdays are not the plan's 14 days"),
    ],
)
def test_what_is_unclear_is_refused(rows, message, ward, tmp_path):
    with pytest.raises(FormatError) as caught:
        ward(requests=saved(tmp_path / "asked.csv", rows))
    assert message in str(caught.value)


def test_a_code_that_fits_two_shifts(ward, tmp_path):
    path = saved(tmp_path / "asked.csv", [head("%d %b"), ["May", "E"]])
    with pytest.raises(FormatError, match='"E" could be Early or Evening'):
        ward("shift||Evening", requests=path)
    assert ward("shift||Evening|||||E", requests=path)._plan.rules[0].what == (("Evening",),)


def test_a_code_for_leave_that_is_also_a_choice_of_shifts(ward, tmp_path):
    path = saved(tmp_path / "asked.csv", [head("%d %b"), ["May", "S/L"]])
    assert leave(ward(requests=path)) == [22]
    with pytest.raises(FormatError, match='"S/L" could be time off, or else Short or Late'):
        ward("shift||Short", requests=path)
