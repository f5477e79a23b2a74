"""What comes back: sheets, pictures, and rows that conflict."""

import csv
import json
import re
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from defusedxml import ElementTree
from openpyxl import load_workbook

from prunus.csp import Model, OutOfTime, Result
from prunus.csp.formats import Source, read, timetable

EXAMPLES = Path(__file__).parents[3] / "examples" / "timetables"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """The details of a conflict must not depend on the speed of the machine."""
    monkeypatch.setattr("prunus.csp.problems.timetables.model._SECONDS_TO_NARROW", 600)


def model_of(*rows):
    text = "\n".join(["Rule;Who;What;Days;Amount;Wish;Where", *rows])
    return timetable.read(Source("sheet", text.encode()))


def solve(*arguments):
    command = [sys.executable, "-m", "prunus", "csp", "solve", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_ward_gets_a_sheet_that_keeps_its_rules(tmp_path):
    said = solve(EXAMPLES / "ward.xlsx", "--output", tmp_path / "out.csv").stdout
    assert 'off | Birch | 6 Mar - "Football" (costs 1)' in said
    assert "no roster does better" in said
    rows = rows_in(tmp_path / "out.csv")
    roster = {row[0]: "".join((cell or ".")[0] for cell in row[1:15]) for row in rows[1:11]}
    for day, shifts in enumerate(zip(*roster.values(), strict=True)):
        assert [shifts.count(s) for s in "ELN"] == [3 if day % 7 < 5 else 2, 2, 1]
        assert {"E", "L"} <= set(shifts[:4])
    assert not any(re.search(r"LE|N[EL]|N\.E|N{4}|\w{6}", duties) for duties in roster.values())
    assert (roster["Birch"][2:5], roster["Ash"][::7], "N" in roster["Oak"]) == ("...", "EE", False)
    assert rows[-1][2:] == ["Birch, Sat 6 Mar", "1"]


def test_the_school_gets_a_timetable_without_clashes():
    answer = json.loads(solve(EXAMPLES / "school.csv", "--json").stdout)
    lessons = answer["solution"]["lessons"]
    uses = Counter(
        (name, lesson["day"], period)
        for lesson in lessons
        for name in [*lesson["who"], lesson["room"]]
        for period in lesson["periods"]
    )
    assert (answer["status"], answer["objective"], len(lessons)) == ("optimal", 1, 43)
    assert max(uses.values()) == 1
    assert {tuple(each["who"][:1]) for each in lessons if each["room"] == "Room 2"} <= {("7B",)}
    doubles = {tuple(each["periods"]) for each in lessons if each["subject"] == "Science"}
    assert doubles <= {("P1", "P2"), ("P3", "P4")}


def test_a_conflict_is_told_in_the_rows_own_words():
    said = solve(EXAMPLES / "ward-conflict.csv").stdout
    assert re.findall(r"row \d+", said) == ["row 22", "row 31", "row 40", "row 41"]
    assert 'row 41: leave | Elm | 1 Mar to 7 Mar - "Holiday" [Thu 4 Mar]' in said
    assert any("refitted" in name for name in read(EXAMPLES / "school-conflict.csv").explain())


def test_a_shortage_is_narrowed_to_one_week():
    people = [f"person;P{number}" for number in range(12)]
    rules = ["need;;;;at least 9", "limit;;;;at most 5 shifts per week", "off;P1;;9 Mar;;1"]
    assert model_of("days;;;1-28 Mar 2027", "shift;;Day", *people, *rules).explain() == [
        "row 16: need | at least 9 [Mon 1 Mar to Sun 7 Mar; Day]",
        "row 17: limit | at most 5 shifts per week [Mon 1 Mar to Sun 7 Mar]",
    ]


def test_a_shortage_that_takes_two_rules_on_runs_to_show():
    people = [f"person;P{number}" for number in range(14)]
    rules = ["need;;;;exactly 9", "in a row;;;;at most 3 days", "in a row;;off;;at least 2 days"]
    model = model_of("days;;;1-10 Mar 2027", "shift;;Day", *people, *rules)
    assert model.explain() == [
        "row 18: need | exactly 9 [Mon 1 Mar to Fri 5 Mar; Day]",
        "row 19: in a row | at most 3 days",
        "row 20: in a row | off | at least 2 days",
    ]


@pytest.mark.parametrize(("short", "long"), [("", "off"), ("off", ""), ("Day", "off")])
@pytest.mark.parametrize(("most", "least"), [(1, 2), (3, 2), (2, 3)])
@pytest.mark.parametrize("days", ["", "3-9 Mar"])
def test_two_rules_on_runs_allow_what_both_do(short, long, most, least, days):
    ward = ["days;;;1-9 Mar 2027", "person;A", "shift;;Day", "shift;;Late"]
    rules = [
        f"in a row;;{short};{days};at most {most} days",
        f"in a row;;{long};;at least {least} days",
    ]
    first, second, both = (
        set(map(tuple, model_of(*ward, *some).table()[:, :9].tolist()))
        for some in (rules[:1], rules[1:], rules)
    )
    assert both == first & second


def test_a_room_that_is_too_small_takes_the_blame():
    school = [
        "days;;;Mon",
        "period;;P1",
        "class;7A;;;30",
        "room;;;;24;;Lab",
        "lesson;7A;Art;;1;;Lab",
    ]
    assert model_of(*school).explain() == [
        "row 5: room | 24 | Lab (the pupils must fit) [7A with 30 pupils]",
        "row 6: lesson | 7A | Art | 1 | Lab",
    ]


def test_a_row_that_is_impossible_alone_is_blamed_alone():
    ward = ["days;;;Mon", "person;A", "person;B", "person;C", "shift;;Early", "shift;;Late"]
    model = model_of(*ward, "need;;;;at least 2", "need;;Late;;at most 1")
    assert model.explain() == ["row 8: need | at least 2"]


def test_constraints_of_a_program_are_blamed_too():
    model = model_of("days;;;Mon", "person;A", "shift;;Day", "always;A;Day;Mon")
    model.require(model["A, Mon"] == 0, name="mine")
    assert model.explain() == ["row 5: always | A | Day | Mon", "mine"]


def test_out_of_time_there_is_no_conflict_yet():
    with pytest.raises(OutOfTime) as caught:
        read(EXAMPLES / "ward-conflict.csv").explain(seconds=1e-9)
    assert caught.value.partial is None


def test_rows_that_do_less_than_they_seem_to_are_pointed_out():
    rules = ["limit;;;;at least 4 shifts per week", "need;;Clinic;Sat;at least 1"]
    model = model_of("days;;;1-9 Mar 2027", "person;A", "shift;;Clinic;weekdays", *rules)
    said = model.report(model.solve())
    assert "row 5 is asked pro rata of Mon 8 Mar to Tue 9 Mar" in said
    assert "nothing in this plan comes under row 6" in said


def on_leave(*rows):
    ward = ["days;;;1-7 Mar 2027", "person;A", "shift;;Day;;12 hours"]
    return model_of(*ward, *rows)


def test_a_minimum_that_meets_leave_is_told_the_cure():
    model = on_leave("limit;;;;at least 36 hours", "leave;A;;1-5 Mar")
    said = model.conflict_text(model.explain(), complete=True)
    assert 'add "pro rata" to the Amount in row 5' in said
    assert "To count leave as hours, give row 6 an Amount" in said
    model = on_leave("limit;;;;exactly 36 hours", "leave;A;;1-5 Mar;24 hours in total")
    assert model.count() == 2
    assert re.search(r"Hours +Leave\nA .* 1 +12 +24\n", model.report(model.solve()))


def test_a_conflict_says_what_leave_and_contracts_have_made_of_a_row():
    rows = ["limit;;;;at most 60 hours pro rata", "leave;A;;1 Mar;7.5", "contract;A;;;50%"]
    assert on_leave(*rows, "always;A;;6-7 Mar").explain()[0] == (
        "row 5: limit | at most 60 hours pro rata "
        "[A; here at most 30, with 7.5 hours of leave from row 6]"
    )


def test_leave_that_is_only_wished_for_counts_if_it_is_granted():
    rows = ["limit;;;;exactly 24 hours", "leave;A;;1 Mar;12 hours;5", "off;A;;3-7 Mar"]
    assert on_leave(*rows).table()[:, :2].tolist() in ([[0, 1], [1, 1]], [[1, 1], [0, 1]])


def test_a_part_week_asks_nothing_of_someone_who_is_away_for_all_of_it():
    ward = ["days;;;4-14 Mar 2027", "person;A", "person;B", "shift;;Day", "leave;B;;4-7 Mar"]
    rules = ["limit;;;;at least 4 shifts per week", "limit;;;;at most 0 shifts in total;1"]
    model = model_of(*ward, *rules)
    worked = Counter(duty["who"] for duty in model.values(model.solve())["shifts"])
    assert worked == {"A": 2 + 4, "B": 4}


def test_pay_is_exact_and_comes_after_the_wishes(tmp_path):
    ward = ["days;;;1-3 Mar 2027", "person;A", "person;B", "shift;;Day;;7.5", "need;;;;exactly 1"]
    model = model_of(*ward, "pay;;;;£12.49 per hour", "pay;B;;;£200 per shift", "off;A;;Mon;;1")
    result = model.solve()
    assert (result.objective, model.values(result)["pay"]) == (
        (0, Decimal("387.35")),
        Decimal("387.35"),
    )
    assert "Pay comes to £387.35, and no roster does better." in model.report(result)
    model.save(result, tmp_path / "out.csv")
    assert [row[-1] for row in rows_in(tmp_path / "out.csv")[:3]] == ["Pay", "187.35", "200.00"]


NAMED = {
    "roster": ["person;=1+1", "shift;;$<b>$", "always;=1+1;;Mon"],
    "school": ["class;=1+1", "period;;P1", "lesson;=1+1;$<b>$;;1"],
}


@pytest.mark.parametrize("kind", NAMED)
def test_names_stay_text(kind, tmp_path):
    model = model_of("days;;;Mon", *NAMED[kind])
    result = model.solve()
    model.save(result, tmp_path / "out.csv")
    model.save(result, tmp_path / "out.xlsx")
    model.plot(result, tmp_path / "out.svg")
    assert "'=1+1" in rows_in(tmp_path / "out.csv")[1]
    cells = [c for tab in load_workbook(tmp_path / "out.xlsx") for row in tab for c in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    texts = "\n".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    assert "=1+1" in texts
    assert "$<b>$" in texts


def test_a_school_workbook_has_every_lesson_in_each_view(tmp_path):
    model = read(EXAMPLES / "school.csv")
    model.save(model.solve(), tmp_path / "out.XLSX")
    book = load_workbook(tmp_path / "out.XLSX")
    assert book.sheetnames == ["Classes", "Teachers", "Rooms", "List", "Unmet wishes"]
    for tab in book.worksheets[:4]:
        assert sum(str(cell).startswith("Maths") for row in tab.values for cell in row) == 15


def test_an_unknown_kind_of_output_is_refused(tmp_path):
    run = solve(EXAMPLES / "ward.csv", "--output", tmp_path / "out.xls")
    assert (run.returncode, run.stdout) == (2, "")
    assert ".xlsx, .csv or .txt" in run.stderr


def test_the_tables_of_the_manual_are_sheets():
    manual = (EXAMPLES.parents[1] / "docs/constraints/timetables.md").read_text().replace("`", "")
    tables = re.findall(
        r"^\| Rule \| (?:Who|What|Amount) .*?\n\n", manual, re.MULTILINE | re.DOTALL
    )
    first, *rules, lessons = (
        re.sub(r"(?m)^\| ---.*\n", "", table).replace("meaning", "Note") for table in tables
    )
    assert timetable.read(Source("first", first.encode())).solve().objective == 0
    for example, table in [*(("ward.csv", table) for table in rules), ("school.csv", lessons)]:
        rows = rows_in(EXAMPLES / example)
        sheet = "".join("|".join(row) + "\n" for row in rows) + table
        names = [
            rule.origin.text for rule in timetable.read(Source("", sheet.encode()))._plan.rules
        ]
        assert table.split("|")[-2].strip() in names[-1]


SHOP = """Rule,Who,What,Days,Amount
days,,,1 Mar 2027 to 5 Mar 2027
shift,,Day
person,Ash
person,Elm
person,=Fir
need,,,,exactly 1
limit,,,,at most 2 shifts in total
"""


@pytest.fixture(params=["csv", "xlsx"])
def published(request, tmp_path):
    """Ash, Ash, Elm, Elm and Fir work in turn. Gives the model with more rows and settings."""
    sheet, roster = tmp_path / "shop.csv", tmp_path / f"roster.{request.param}"
    sheet.write_text(f"{SHOP}always,Ash,,1-2 Mar\nalways,Elm,,3-4 Mar")
    (model := read(sheet)).save(model.solve(), roster)

    def again(row, **settings):
        sheet.write_text(SHOP + row)
        return read(sheet, **{"previous": roster} | settings)

    return again


def test_a_published_roster_changes_as_little_as_it_can(published):
    model = published("sick,Elm,,4 Mar")
    result = model.solve()
    assert (result.status, result.objective) == ("optimal", 2)
    workers = [duty["who"] for duty in model.values(result)["shifts"]]
    assert workers == ["Ash", "Ash", "Elm", "=Fir", "=Fir"]
    assert "Thu 4 Mar, Elm: Day -> off\n  Thu 4 Mar, =Fir: off -> Day" in model.report(result)
    assert [wish["text"] for wish in model.values(result)["unmet"]] == [
        "Elm was to have Day",
        "=Fir was to have the day off",
    ]


def test_days_that_are_past_stay_as_they_were(published):
    rows = "sick,Elm,,4 Mar\nsick,=Fir,,4 Mar"
    assert published(rows).solve().objective == 4
    model = published(rows, fixed="1 Mar to 3 Mar")
    values = model.values(model.solve())
    assert [duty["who"] for duty in values["shifts"]] == ["Ash", "Ash", "Elm", "=Fir"]
    assert [(row["row"], row["details"]) for row in values["broken"]] == [
        ("row 7", ["Thu 4 Mar, Day: has 0"])  # Ash has had two shifts, and gets no third.
    ]
    assert any("row 2: Ash had Day" in name for name in model.explain())


def test_a_repair_that_runs_out_of_time_keeps_what_it_has_and_claims_no_proof(
    published, monkeypatch
):
    solves = iter([Model.solve, lambda *_, **__: Result(status="unknown")])
    monkeypatch.setattr(Model, "solve", lambda model, **options: next(solves)(model, **options))
    result = published("sick,Elm,,4 Mar").solve(seconds=60)
    assert (result.status, result.objective, result.bound) == ("satisfied", 2, None)


def test_days_to_come_that_conflict_by_themselves_are_still_a_conflict(published):
    model = published("sick,everyone,,4 Mar", fixed="1 Mar to 3 Mar")
    assert model.solve().status == "unsatisfiable"
    assert [name[:5] for name in model.explain()] == ["row 7", "row 9"]


def test_a_repair_makes_changes_for_cover_but_not_for_other_wishes(published, tmp_path):
    def changes(row, **settings):
        model = published(row, **settings)
        return len(model.values(model.solve())["changes"])

    wishes = "Rule,Who,Days,Amount,Wish\noff,Elm,4 Mar,,50"
    assert (changes(wishes), changes(wishes, change=1), changes(wishes, change=30)) == (0, 2, 0)
    (sheet := tmp_path / "soft.csv").write_text(
        SHOP.replace("Amount", "Amount,Wish").replace("exactly 1", "1 to 1,1") + "sick,Elm,,4 Mar\n"
    )
    model = read(sheet, previous=next(tmp_path.glob("roster.*")))
    result = model.solve()
    assert (result.objective, result.bound, len(model.values(result)["shifts"])) == (2, 2, 5)


def test_a_block_of_nights_that_sickness_cuts_short(tmp_path):
    (before := tmp_path / "before.csv").write_text("Name,1,2,3,4,5\nA,,N,N,N,\nB,N,,,,N\n")
    rows = ["days;;;1-5 Mar 2027", "person;A", "person;B", "shift;;Night", "need;;;;exactly 1"]
    rows += ["in a row;;Night;;2 to 3 days", "sick;A;;3 Mar"]
    text = "\n".join(["Rule;Who;What;Days;Amount", *rows, ""]).encode()
    model = timetable.read(Source("sheet", text), previous=before, fixed="1-2 Mar")
    assert model.report(model.solve()).endswith(
        "Rules that cannot be kept after the days already worked:\n"
        "  row 7: in a row | Night | 2 to 3 days\n      A, Mon 1 Mar to Wed 3 Mar\n\n"
        "Changes:\n  Wed 3 Mar, A: Night -> off\n  Wed 3 Mar, B: off -> Night\n"
        "  Thu 4 Mar, A: Night -> off\n  Thu 4 Mar, B: off -> Night\n\n"
        "This roster keeps every other rule. It makes 4 changes, and no repair makes fewer."
    )


def test_a_wrong_previous_roster(published, tmp_path):
    (other := tmp_path / "other.csv").write_text("Name;Mon 1 Mar\nAsh;Dai")
    for settings, words in [
        ({"previous": other}, 'row 2: there is no shift "Dai"'),
        ({"previous": tmp_path / "shop.csv"}, "no roster of these people and days"),
        ({"previous": None, "fixed": "1 Mar"}, "fixed needs previous"),
        ({"fixed": "9 Mar"}, "in the setting fixed"),
    ]:
        with pytest.raises(ValueError, match=words):
            published("", **settings)
    other.write_text("Week 9\nName;Mon 1 Mar\nAsh;Day\nElm")
    with pytest.warns(UserWarning, match="lacks =Fir"):
        assert published("", previous=other).solve().objective == 0
    with pytest.raises(ValueError, match="lacks days that are to be fixed: Tue 2 Mar"):
        published("", previous=other, fixed="1-2 Mar")


def test_a_previous_roster_has_the_size_limit_of_any_sheet(published, tmp_path):
    (large := tmp_path / "large.csv").write_text("Name,Mon 1 Mar\nAsh,Day" + "\n" * (8 << 20))
    with pytest.raises(ValueError, match="more than 8 MiB"):
        published("", previous=large)
