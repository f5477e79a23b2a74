"""The workbook to start from."""

import re
from datetime import date

import pytest
from openpyxl import load_workbook

from prunus.csp.formats import read


def test_it_solves_as_it_stands_and_its_own_commands_work(prunus, tmp_path):
    assert prunus("csp", "template", "roster", "--weeks", "1").status == 0
    first = read("ward.xlsx")._plan.calendar.days[0]
    assert (first.weekday(), 0 < (first - date.today()).days <= 7) == (0, True)
    lines = [row[0] or "" for row in load_workbook("ward.xlsx")["Read me"].values]
    commands = [line for line in lines if line.startswith("    prunus ")]
    said = [prunus(*(w.strip('"') for w in re.findall(r'".*"|\S+', c)[1:])).out for c in commands]
    assert "keeps every rule and meets every wish" in said[0]
    assert "It makes no changes." in said[1]
    assert (tmp_path / "repaired.xlsx").exists()


def test_all_its_examples_can_be_used(prunus):
    prunus("csp", "template", "roster", "--start", "3 Mar 2027", "--weeks", "1", "-o", "a.xlsx")
    book = load_workbook("a.xlsx")
    for cell in book["Rules"]["A"]:
        cell.value = cell.value and cell.value.removeprefix("# ")
    book.save("a.xlsx")
    model = read("a.xlsx")
    assert {"share", "together", "only after", "budget"} < {r.kind for r in model._plan.rules}
    assert model.explain() == []


def test_it_never_writes_over_a_file(prunus, tmp_path):
    (tmp_path / "ward.xlsx").write_text("mine")
    run = prunus("csp", "template", "roster")
    assert (run.status, (tmp_path / "ward.xlsx").read_text()) == (2, "mine")
    assert "exists already" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["school"], "there is roster"),
        (["roster", "-o", "a.csv"], "written as .xlsx"),
        (["roster", "--start", "03/04/2027"], 'like "1 Mar 2027"'),
        (["roster", "--weeks", "0"], "from 1 to 53 weeks"),
    ],
)
def test_bad_arguments(prunus, tmp_path, arguments, message):
    run = prunus("csp", "template", *arguments)
    assert (run.status, message in run.err, list(tmp_path.iterdir())) == (2, True, [])
