import csv
import itertools
from pathlib import Path

import pytest
from csp.shift_rosters import roster_text

from benchmarks.shift_checker import checked_penalty, is_allowed, penalty, sections
from prunus.csp.formats import FormatError, read

WARD = Path(__file__).parents[3] / "examples" / "files" / "ward.txt"


def written(tmp_path, text):
    (path := tmp_path / "ward.txt").write_text(text)
    return path


@pytest.mark.parametrize("seed", range(12))
def test_the_rosters_are_those_that_the_rules_allow(seed, tmp_path):
    days = 6 + seed % 3
    path = written(tmp_path, roster_text(seed, 1, days))
    instance, problem = sections(path), read(path, "shifts")
    lines = [
        x for x in itertools.product(["", "E", "L"], repeat=days) if is_allowed(instance, "p0", x)
    ]
    found = [tuple(problem.values(each)["shifts"]["p0"]) for each in problem.solutions()]
    assert sorted(found) == lines
    costs = [penalty(instance, {"p0": line}) for line in lines]
    assert problem.solve().objective == min(costs, default=None)


def test_a_public_roster_is_proved_optimal(data):
    path = data / "csp" / "practice" / "roster" / "Instance3.txt"
    problem = read(path)
    result = problem.solve()
    values = problem.values(result)
    assert (result.status, result.objective) == ("optimal", 1001)
    assert checked_penalty(sections(path), values["shifts"]) == 1001
    assert sum(values["penalties"].values()) == 1001


def test_it_is_shown_saved_and_drawn(tmp_path):
    problem = read(written(tmp_path, WARD.read_text().replace("Fay", "=Fay")))
    result = problem.solve()
    problem.save(result, tmp_path / "out.csv")
    problem.plot(result, tmp_path / "out.svg")
    head, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert head == ["name", *map(str, range(14))] and rows[-1][0] == "'=Fay"
    assert [row[1:] for row in rows] == list(problem.values(result)["shifts"].values())
    assert problem.report(result).splitlines()[1].split()[1:] == [x or "." for x in rows[0][1:]]
    assert "Ash" in (tmp_path / "out.svg").read_text()


def test_a_conflict_is_in_the_words_of_one_contract(tmp_path):
    text = WARD.read_text().replace("Cal,8,9", "Cal,0,1,2,3,4,7,8,9")
    assert read(written(tmp_path, text)).explain() == [
        "Cal works one shift a day at most",
        "Cal works at least 3360 minutes",
        "Cal is off on days 0, 1, 2, 3, 4, 7, 8, 9",
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , ").replace("|", " | "),
        lambda text: text.replace("\n", ",,,\r\n"),
        lambda text: "Ward 7\n" + text.replace("SECTION_STAFF", "Section staff"),
        lambda text: text.replace("E,480,\n", '"E",480.0 # early\n'),
    ],
)
def test_a_file_as_people_save_it_means_the_same(change, tmp_path):
    clean, changed = read(WARD), read(written(tmp_path, change(WARD.read_text())))
    parts = "_shifts", "_staff", "_requests", "_cover"
    assert [getattr(changed, x) for x in parts] == [getattr(clean, x) for x in parts]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Ash,3\n", "Ash,14\n", "line 22: there is no day 14: the 14 days count from 0"),
        ("Ash,3\n", "Asha,3\n", "'Asha' is not in SECTION_STAFF"),
        ("L,480,E", "L,480,N", "'N' is not in SECTION_SHIFTS"),
        ("L,480,E", "E,480,E", "'E' is listed twice"),
        ("L,480,E", "L,7.5,E", "not a whole number"),
        ("Ash,E=14|L=5", "Ash,E=14|L", "should be a shift and its limit"),
        ("Ash,E=14|L=5", "Ash,E=14|E=5", "E has two limits"),
        ("5,4320,3360", "5,4,320,3360", "this row has 9 cells"),
        ("13,L,1,100,1\n", "", "no row for L on day 13"),
        ("13,L,1,100,1\n", "13,E,1,100,1\n", "E on day 13 is given twice"),
        ("SECTION_DAYS_OFF", "SECTION_LEAVE", "there is no SECTION_LEAVE"),
        ("SECTION_DAYS_OFF", "SECTION_STAFF", "a second SECTION_STAFF"),
        ("HORIZON\n14", "HORIZON", "SECTION_HORIZON is missing or empty"),
        ("HORIZON\n14", "HORIZON\n99999", "days must be from 1 to 3,660"),
    ],
)
def test_mistakes_are_named(old, new, message, tmp_path):
    assert old in WARD.read_text()
    with pytest.raises(FormatError, match=message):
        read(written(tmp_path, WARD.read_text().replace(old, new)), "shifts")
