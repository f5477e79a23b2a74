"""No command writes over what it reads, and no failure costs the file that was there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from prunus.files.saving import replacing
from prunus.ui.cli.app import app

EXAMPLES = Path(__file__).parents[3] / "examples"

READER = """
from pathlib import Path
from prunus.csp import Model

try:
    size = int(Path("size.json").read_text())
except Exception:
    size = 1
model = Model()
model.var("x", range(size))
"""

SAVER = """
from prunus.csp.problems import Puzzle

class Own(Puzzle):
    def __init__(self, fails=False):
        super().__init__()
        self.var("x", [7])
        self.fails = fails

    def save(self, solution, path):
        old = path.read_text()
        with open(path, "w") as file:
            if self.fails:
                raise OSError("the disk is full")
            file.write(old + str(solution["x"]))
"""


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def files(prunus, pile):
    pile(after="open('notes.pgn').close()")
    texts = {
        "shop.svg": "1 1\n0 5\n",
        "size.json": "3",
        "reader.py": READER,
        "notes.pgn": "1. e4 *",
    }
    texts |= dict.fromkeys(["w.svg", "w.pgn", "kalah.weights", "next.checkpoint"], "[1]")
    for name, text in (texts | {"roster.csv": "Name\n"}).items():
        Path(name).write_text(text)
    shutil.copy(EXAMPLES / "timetables" / "ward.csv", "ward.csv")
    Path("soft.svg").symlink_to("shop.svg")
    Path("dangling.svg").symlink_to("new.svg")
    Path("here").symlink_to(".")
    os.link("shop.svg", "hard.svg")
    return contents()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("game solve pile.py --strategy pile.py", "is a program"),
        ("game solve pile.py:Pile --strategy notes.pgn", "is an input"),
        ("game tree pile.py --dot -o ./pile.py", "is a program"),
        ("game tree kalah --weights w.svg -o w.svg", "is an input"),
        ("game match chess random random --openings notes.pgn --export notes.pgn", "is an input"),
        ("game match chess random random --openings notes.pgn --journal notes.pgn", "is an input"),
        ("game match chess search:weights=w.pgn,depth=1 random --export w.pgn", "is an input"),
        ("game match chess random random --journal new.pgn --export here/new.pgn", "two outputs"),
        ("game learn chess --records notes.pgn -o notes.pgn", "is an input"),
        ("game learn kalah --weights kalah.weights", "is an input"),
        ("game learn kalah --weights w.svg --plot w.svg", "is an input"),
        ("game learn kalah --weights next.checkpoint -o next", "is an input"),
        ("game learn kalah -o new.svg --plot new.svg", "two outputs"),
        ("csp graph shop.svg -o shop.svg", "is an input"),
        ("csp graph shop.svg -o soft.svg", "is an input"),
        ("csp graph soft.svg -o hard.svg", "is an input"),
        ("csp solve shop.svg --plot here/shop.svg", "is an input"),
        ("csp solve shop.svg -o new.svg --plot dangling.svg", "two outputs"),
        ("csp solve reader.py:model -o size.json", "is an input"),
        ("csp solve ward.csv --set previous=roster.csv -o roster.csv", "is an input"),
        ("csp solve ward.csv --set requests=roster.csv -o roster.csv", "is an input"),
        ("csp template roster -o reader.py", "is a program"),
        ("csp solve ward.csv --all -o ward.csv", "is an input"),
        ("csp count ward.csv -o here/ward.csv", "is an input"),
    ],
)
def test_an_output_is_no_input_and_no_other_output(prunus, files, command, cause):
    run = prunus(*command.split())
    assert (run.status, run.out) == (2, "") and cause in run.err
    assert contents() == files


def test_every_output_option_is_among_those_above():
    def file_options(command):
        yield from (f"{command.name} {p.opts[0]}" for p in command.params if p.metavar == "FILE")
        for each in getattr(command, "commands", {}).values():
            yield from file_options(each)

    inputs = {"match --openings", "learn --records", "check --strategy"}
    found = {each for each in file_options(get_command(app)) if "--positions" not in each}
    assert found - inputs == {
        *(f"{name} --output" for name in ("solve", "count", "graph", "tree", "learn", "template")),
        *("solve --plot", "learn --plot", "solve --strategy", "match --journal", "match --export"),
    }


@pytest.mark.parametrize(("stream", "problem"), [("stdin", "-"), ("stdout", "queens")])
def test_a_redirection_counts_too(files, stream, problem):
    command = [sys.executable, "-m", "prunus", "csp", "graph", problem, "-o", "shop.svg"]
    with Path("shop.svg").open("r+") as file:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **{stream: file})
    assert done.returncode == 2 and "another name" in done.stderr
    assert contents() == files


def test_an_earlier_output_is_replaced(csp, files):
    assert csp("solve", "reader.py", "-o", "one.json").status == 0
    Path("size.json").write_text("1")
    Path("one.json").write_text("old")
    assert csp("solve", "reader.py", "-o", "one.json").status == 0
    assert Path("one.json").read_text() == '{"x": 0}\n'


def test_a_puzzle_that_fails_to_save_leaves_the_old_file(csp):
    Path("own.py").write_text(SAVER)
    Path("log").write_text("old ")
    before = contents()
    assert "disk is full" in csp("solve", "own.py", "--set", "fails=true", "-o", "log").err
    assert contents() == before
    assert csp("solve", "own.py", "-o", "log").status == 0
    assert contents() == before | {Path("log"): b"old 7"}


def test_part_of_a_list_of_sudokus_does_not_replace_a_file(csp, monkeypatch):
    from prunus.csp.problems import Sudoku

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Sudoku, "is_unique", interrupt)
    Path("many").write_text("1234341221434..1\n" * 3)
    Path("old").write_text("kept")
    assert csp("solve", "many", "--format", "sudoku", "-o", "old").status == 130
    assert csp("solve", "many", "--format", "sudoku", "-o", "new").status == 130
    assert (Path("old").read_text(), Path("new").read_text()) == ("kept", "1234341221434321\n")


def test_an_interrupted_draft_is_private_and_leaves_no_trace(tmp_path):
    (path := tmp_path / "roster").write_text("kept")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        assert not draft.stat().st_mode & 0o077
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["kept"]


def test_a_match_that_is_stopped_before_any_game_exports_nothing(game, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("prunus.games.match.scheduling.Boards.run", interrupt)
    Path("old.pgn").write_text("kept")
    assert game("match", "chess", "random", "random", "--export", "old.pgn").status == 130
    assert Path("old.pgn").read_text() == "kept"
