import json
import shlex
import sys
import textwrap

import pytest

from prunus.csp import Interrupted, Model, OutOfTime
from prunus.csp.problems import Sudoku
from prunus.ui.cli.console import Output

SUDOKU = "079200005060400000000080007900700020708000904020009006500090000000007010100002870"

PAIR = """
def pair(top=3):
    model = Model()
    x, y = model.var("x", range(top)), model.var("y", range(top))
    model.require(x < y, name="rising")
    return model
"""


@pytest.fixture
def script(tmp_path):
    def write(*parts):
        text = "\n".join(["from prunus.csp import *", *map(textwrap.dedent, parts)])
        (tmp_path / "mine.py").write_text(text, "utf-8")
        return "mine.py"

    return write


def test_queens_show_a_board(csp):
    run = csp("solve", "queens", "--set", "n=6")
    board, verdict = run.out.split("\n\n")
    assert (run.status, run.err) == (0, "")
    assert [sorted(row.split()) for row in board.splitlines()] == [[*".....Q"]] * 6
    assert verdict.split()[:2] == ["status", "satisfied"]


def test_a_cryptarithm(csp):
    assert "  MONEY      10652" in csp("solve", "send + more = money").out
    (answer,) = csp("solve", "SEND+MORE=MONEY", "--json").objects
    assert (answer["status"], answer["objective"]) == ("satisfied", None)
    assert answer["solution"] == dict(zip("SENDMORY", [9, 5, 6, 7, 1, 0, 8, 2], strict=True))
    assert {"bound", "violated", "nodes", "conflicts", "seconds", "interrupted"} < set(answer)


@pytest.mark.parametrize(
    "words",
    [
        [SUDOKU],
        [SUDOKU.replace("0", ".")],
        ["sudoku", "--set", f"puzzle=3{SUDOKU[1:]}"],
        ["sudoku", "--set", f"puzzle=.{SUDOKU[1:]}"],
    ],
)
def test_a_sudoku_stays_text(csp, words):
    (answer,) = csp("solve", *words, "--json").objects
    assert answer["solution"]["grid"][0] == [3, 7, 9, 2, 6, 1, 4, 8, 5]


@pytest.mark.parametrize("method", ["backtracking", "min-conflicts", "hill-climbing", "annealing"])
def test_methods(csp, method):
    options = ["--method", method, "--seed", 3, "--seconds", 60, "--json"]
    (answer,) = csp("solve", "australia", *options).objects
    colour = answer["solution"]
    assert {colour["WA"], colour["NT"], colour["SA"]} == {"red", "green", "blue"}


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_no_solution_points_to_a_command_that_explains(csp, options):
    run = csp("solve", "australia", "--set", "colours=['a', 'b']", *options)
    assert run.status == 0
    explained = csp(*shlex.split(run.out.rpartition("prunus csp ")[2]))
    assert explained.out.count(" borders ") == 3
    (answer,) = csp("solve", "queens", "--set", "n=3", "--json", *options).objects
    assert (answer["status"], answer["solution"]) == ("unsatisfiable", None)


def test_giving_up_is_an_answer(csp):
    run = csp("solve", "queens", "--set", "n=3", "--method=annealing", "--seconds=0.05", "--json")
    assert (run.status, run.objects[0]["status"]) == (0, "unknown")


def test_an_objective_and_soft_constraints(csp, script):
    file = script(PAIR, "m = pair(); m.maximize(5 * m['x']); m.prefer(m['y'] == 1, name='low y')")
    lines = csp("solve", file, "--threads", 2).out.splitlines()
    assert lines[:2] == ["x = 1", "y = 2"]
    assert [line.split()[:2] for line in lines[3:6]] == [
        ["status", "optimal:"],
        ["objective", "4"],
        ["violated", "low"],
    ]


def test_streaming(csp):
    every = csp("solve", "queens", "--set", "n=6", "--all", "--json").objects
    assert len({tuple(answer["solution"]["q"]) for answer in every}) == len(every) == 4
    assert len(csp("solve", "queens", "--limit", 3, "--json").objects) == 3
    assert csp("solve", "australia", "--all").out.endswith("18 solutions, and there are no more.\n")
    assert "there may be more" in csp("solve", "australia", "--limit", 1).out
    cut = csp("solve", "queens", "--set", "n=20", "--all", "--seconds", 0.05, "--json")
    assert (cut.status, cut.objects[-1]["status"]) == (0, "unknown")


def test_count(csp):
    assert csp("count", "queens").out == "92 solutions\n"
    (answer,) = csp("count", "australia", "--json").objects
    assert (answer["count"], answer["complete"]) == (18, True)
    cut = csp("count", "queens", "--set", "n=20", "--seconds", 0.05)
    assert (cut.status, cut.out[:8]) == (0, "at least")


def test_a_count_too_long_for_str(csp, script):
    file = script("m = Model(); m.vars('x', 5000, range(10)); m.var('y', range(3))")
    limit = sys.get_int_max_str_digits()
    assert csp("count", file).out == "about 3.000e5000 solutions\n"
    assert json.loads(csp("count", file, "--json").out, parse_int=str)["count"] == "3" + "0" * 5000
    assert sys.get_int_max_str_digits() == limit


def test_explain_lists_the_members_at_fault(csp, script):
    file = script(
        "m = Model(); x = m.vars('x', 5, range(9)); m.require(x <= 3, name='low'); "
        "m.require(x[2] > 5)"
    )
    assert csp("explain", file).out.endswith("\n  low\n    x[2] <= 3\n  x[2] > 5\n")
    (answer,) = csp("explain", file, "--json").objects
    assert (answer["conflict"], answer["members"]) == (["low", "x[2] > 5"], {"low": ["x[2] <= 3"]})


def test_a_gap(csp, script):
    file = script(
        "from prunus.csp import all_different\n"
        "m = Model(); x = m.vars('x', 18, range(1000)); m.require(x[:-1] < x[1:])\n"
        "m.require(all_different(b - a for i, a in enumerate(x) for b in x[i + 1 :]))\n"
        "m.minimize(x[-1] + 10_000)"
    )
    (answer,) = csp("solve", file, "--gap", "0.1", "--json").objects
    assert answer["status"] == "satisfied"
    assert 0 < answer["gap"] == (answer["objective"] - answer["bound"]) / answer["objective"] <= 0.1
    assert "from 0 to 1" in csp("solve", file, "--gap", "5").err
    assert "leave out --gap" in csp("solve", file, "--gap", "0.1", "--all").err


def test_explain(csp, script):
    (answer,) = csp("explain", script(PAIR), "--set", "top=1", "--json").objects
    assert (answer["status"], answer["conflict"]) == ("unsatisfiable", ["rising"])
    (answer,) = csp("explain", "queens", "--json").objects
    assert (answer["status"], answer["conflict"], answer["complete"]) == ("satisfied", [], True)


@pytest.mark.parametrize("stop", [OutOfTime, Interrupted])
@pytest.mark.parametrize(
    ("command", "partial", "fields", "words"),
    [
        ("count", 7, {"count": 7}, "at least 7 solutions"),
        ("explain", None, {"status": "unknown", "conflict": None}, "unknown whether"),
        ("explain", ["a"], {"status": "unsatisfiable", "conflict": ["a"]}, "Fewer might too"),
    ],
)
def test_partial_answers(csp, monkeypatch, stop, command, partial, fields, words):
    def stopped(*_, **__):
        raise stop("stopped", partial)

    monkeypatch.setattr(Model, command, stopped)
    run = csp(command, "queens", "--json")
    assert run.status == 0
    assert run.objects == [{**fields, "complete": False, "interrupted": stop is Interrupted}]
    assert words in csp(command, "queens").out


def test_graph(csp, script):
    assert "components  2\n" in csp("graph", "australia").out
    assert "too many to list" in csp("graph", "queens", "--set", "n=2000").out
    file = script(PAIR, "print('noise')")
    assert csp("graph", file, "--dot").out.startswith("graph constraints {")
    assert csp("graph", file, "--json").objects == [
        {
            "variables": ["x", "y"],
            "constraints": [{"name": "rising", "variables": ["x", "y"], "soft": False}],
            "components": [["x", "y"]],
        }
    ]


def test_values_that_json_lacks(csp, script):
    file = script("""
        from datetime import date
        from fractions import Fraction
        m = Model()
        values = [date(2024, 2, 29), Fraction(1, 3), (1, "a"), None, True, 0.5, float("inf")]
        for name, value in zip("abcdefg", values):
            m.var(name, [value])
        m.vars("h", (1, 2), [b"x"])
    """)
    (answer,) = csp("solve", file, "--json").objects
    expected = ["2024-02-29", "1/3", [1, "a"], None, True, 0.5, "Infinity", [["b'x'", "b'x'"]]]
    assert list(answer["solution"].values()) == expected


def test_large_solutions_are_abbreviated(csp, script):
    file = script("""
        m = Model()
        for shape in [(1,), (0,), (5000,), (2, 2), (100, 100), (20, 2, 2)]:
            m.vars(f"a{shape}", shape, [7])
        for i in range(300):
            m.var(f"x{i}", ["on"])
    """)
    out = csp("solve", file).out
    assert "= 7 7 7 7 7 7 7 7 7 7 ... 7\n" in out
    assert "... and 106 more" in out
    assert len(out) < 5000


@pytest.mark.parametrize("base", ["Model", "Puzzle"])
def test_a_subclass_may_use_any_names_and_needs_no_picture(csp, script, base):
    file = script(f"""
        from prunus.csp.problems import Puzzle

        class Knapsack({base}):
            values, patience, report, announce, save_all = [3, 4], 0, 1, 2, 3

            def __init__(self):
                super().__init__()
                self.maximize(self.var("x", self.values))
    """)
    assert csp("solve", file).out.startswith("x = 4\n")
    assert csp("solve", file, "--json").objects[0]["solution"] == {"x": 4}
    assert csp("count", file, "-o", "all.csv").status == 0


@pytest.mark.parametrize(("puzzles", "status"), [(1, 0), (3, 130)])
@pytest.mark.parametrize(
    ("command", "method"),
    [
        ("count", "count"),
        ("explain", "explain"),
        ("solve --all", "solutions"),
        ("solve", "is_unique"),
    ],
)
def test_ctrl_c_ends_a_file_of_problems(csp, monkeypatch, command, method, puzzles, status):
    def stopped(*_, **__):
        raise Interrupted("stopped", 0 if method == "count" else None)

    monkeypatch.setattr(Sudoku, method, stopped)
    run = csp(*command.split(), "-", "--json", typed=f"{SUDOKU}\n" * puzzles)
    assert (run.status, len(run.objects)) == (status, 1)


def test_a_model_may_draw_itself(csp, script):
    file = script("""
        class Die(Model):
            def __init__(self, face=3):
                super().__init__()
                self.var("pips", [face])

            def picture(self, solution):
                return "*" * solution["pips"]
    """)
    assert csp("solve", file, "--set", "face=5").out.startswith("*****\n")


@pytest.mark.parametrize(
    ("more", "suffix", "settings", "solutions"),
    [
        ("", "", [], 3),
        ("def helper(): raise SystemExit\ndef main(): Model()", "", [], 3),
        ("model = same = pair(4)", "", [], 6),
        ("model = pair(4)", "", ["--set", "top=5"], 10),
        ("model = pair(4)", ":pair", [], 3),
        ("a, b = pair(2), pair(4)", ":b", [], 6),
    ],
)
def test_finding_the_model(csp, script, more, suffix, settings, solutions):
    run = csp("count", script(PAIR, more) + suffix, *settings)
    assert run.out == f"{solutions} solutions\n"


@pytest.mark.parametrize(
    ("code", "words", "message"),
    [
        ("", ["solve", "nothing"], "one of queens, australia, sudoku"),
        ("", ["solve", "n" * 300], "there is no problem"),
        ("", ["solve", "mine"], "Did you mean mine.py?"),
        ("", ["solve", "other.py"], "no file other.py"),
        ("", ["solve", "mine.py"], "has no prunus.csp.Model"),
        (PAIR, ["solve", "mine.py:par"], "it has pair"),
        ("a, b = Model(), Model()", ["count", "mine.py"], "mine.py:a, mine.py:b"),
        ("def build(): Model()", ["count", "mine.py"], "returned None"),
        ("m = Model()", ["count", "mine.py", "--set", "n=1"], "--set needs a function"),
        ("", ["solve", "queens", "--set", "size=4"], "no setting 'size'; it has n"),
        ("", ["solve", "queens", "--set", "n=many"], "whole number"),
        ("", ["solve", SUDOKU[1:]], "this one has 80"),
        ("", ["solve", "x" + SUDOKU[1:]], "row 1, column 1"),
        ("", ["solve", "A+=B"], "a word is missing"),
        ("", ["solve", "queens", "--method", "magic"], "min-conflicts"),
        ("", ["solve", "queens", "--seconds", "-1"], "not negative"),
        ("", ["solve", "queens", "--threads", "0"], "threads must be"),
        ("", ["solve", "queens", "--limit", "0"], "--limit"),
        ("", ["solve", "queens", "--all", "--method", "annealing"], "leave out --method"),
        ("", ["graph", "queens", "--dot", "--json"], "only one of"),
        ("", ["graph", "queens", "--dot", "--set", "n=100000"], "more than the limit"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input(csp, script, code, words, message):
    script(code)
    run = csp(*words)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert "Traceback" not in run.err


def test_a_mistake_in_the_model_shows_its_line(csp, script):
    run = csp("solve", script("m = Model()\nm.var('x', [])"))
    assert run.status == 2
    assert all(part in run.err for part in ("line 3", "m.var('x', [])", "domain of x is empty"))


@pytest.mark.parametrize("command", ["solve", "count", "explain"])
def test_a_predicate_that_raises_shows_its_name_and_its_line(csp, script, command):
    file = script("""
        def price(item):
            return {}[item]
        m = Model()
        m.require(lambda item: price(item) < 5, m.var("item", ["tea", "jam"]), name="cheap")
    """)
    run = csp(command, file)
    assert (run.status, run.out) == (2, "")
    assert all(part in run.err for part in ("'cheap' raised KeyError", "return {}[item]"))
    assert "predicates.py" not in run.err


def test_json_is_not_written_under_another_suffix(csp, script):
    run = csp("solve", script(PAIR), "-o", "pair.xlsx")
    assert run.status == 2 and "written as .json" in run.err


def test_the_file_is_written_though_nobody_reads_the_answer(csp, script, monkeypatch, tmp_path):
    def broken(*_):
        raise BrokenPipeError

    monkeypatch.setattr(Output, "answer", broken)
    with pytest.raises(BrokenPipeError):
        csp("solve", script(PAIR), "-o", "pair.json")
    assert set(json.loads((tmp_path / "pair.json").read_text())) == {"x", "y"}
