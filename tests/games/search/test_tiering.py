"""A kernel that is compiled together with the rules does exactly what the general one does."""

import os
import subprocess
import sys
import weakref

import pytest
from corpus.dice_duel import DiceDuel
from corpus.naive_kalah import NaiveKalah

from prunus.games import Options, RulesError, Searcher, best_move, solve
from prunus.games.rules import TicTacToe
from prunus.games.search.runtime import tiering
from prunus.games.search.runtime.worker import Worker
from prunus.native import background
from prunus.native.specialising import Specialised


@pytest.fixture
def both_tiers(monkeypatch):
    """Do a job in general code, and again once every pass of it has specialised code."""
    monkeypatch.setattr(tiering, "_variants", weakref.WeakKeyDictionary())
    monkeypatch.setattr(background, "start", lambda work, yields: work)
    plain, used = Worker.run, set()

    def run(worker, kernel, *arguments):
        tiering.wait()
        if worker.shared.recurse == kernel.address or isinstance(kernel, Specialised):
            used.add(type(kernel) is Specialised)
        return plain(worker, kernel, *arguments)

    def both(job):
        monkeypatch.setattr(Worker, "run", run)
        with monkeypatch.context() as patch:
            patch.setattr(tiering, "_LONGEST_RULES", 0)
            general = job()
        for threshold in ("FEW_NODES", "LOAD_AFTER", "BUILD_AFTER"):
            monkeypatch.setattr(tiering, threshold, 0)
        switching = job()
        used.clear()
        specialised = job()
        assert used == {True}
        assert general == switching == specialised
        return general

    return both


def facts(result):
    return result.value, result.proven, result.line, result.nodes


@pytest.mark.parametrize(
    "job",
    [
        lambda: Searcher(options=Options(table=False)).best_move(NaiveKalah(), depth=8),
        lambda: best_move(NaiveKalah(), nodes=20_000, lines=2, seed=3),
        lambda: best_move(DiceDuel(), depth=7),
        lambda: solve(TicTacToe()),
    ],
)
def test_values_lines_and_nodes_are_the_same(both_tiers, job):
    assert both_tiers(lambda: facts(job()))[-1] > 100


class Faulty(NaiveKalah):
    """Each fault lies some plies deep, so that a kernel is the one to meet it."""

    def __init__(self, fault):
        super().__init__()
        self.fault, self.plies = fault, 0

    def is_due(self, fault):
        return self.fault == fault and self.plies == 6 and self.board[6] > 3

    def moves(self):
        return [] if self.is_due(0) else super().moves()

    def play(self, move):
        self.board[14 * self.is_due(1)] += 0
        self.plies += 1
        super().play(move)

    def evaluate(self):
        return super().evaluate() // (1 - self.is_due(2))


@pytest.mark.parametrize(
    ("fault", "kind"), [(0, RulesError), (1, IndexError), (2, ZeroDivisionError)]
)
def test_faults_are_reported_alike(both_tiers, fault, kind):
    def job():
        with pytest.raises(kind) as raised:
            best_move(Faulty(fault), depth=12)
        return str(raised.value), raised.value.__notes__

    assert "after the moves" in both_tiers(job)[1][0]


SCRIPT = """
import sys
from prunus.games import best_move
from prunus.games.rules import Kalah
from prunus.games.search.runtime import tiering
from prunus.native import background

tiering.FEW_NODES = tiering.LOAD_AFTER = tiering.BUILD_AFTER = 0
best_move(Kalah(), depth=2)
while tiering._Variant.loader.is_alive() and not (background._running and sys.argv[1] == "leave"):
    tiering._Variant.loader.join(0.01)
print(*[process.pid for process in background._running])
print(any(each.fast for of_game in tiering._variants.values() for each in of_game.values()))
"""


@pytest.mark.skipif(os.name != "posix", reason="it looks for a process by a signal")
def test_a_build_ends_with_the_program_or_else_fills_the_cache(tmp_path):
    def run(mode):
        done = subprocess.run(
            [sys.executable, "-W", "error", "-c", SCRIPT, mode],
            env=os.environ | {"PRUNUS_CACHE": str(tmp_path)},
            capture_output=True,
            text=True,
            check=True,
        )
        assert not [line for line in done.stderr.splitlines() if "compiling the" not in line]
        return done.stdout.splitlines()

    builder, is_fast = run("leave")
    assert is_fast == "False" and {path.suffix for path in tmp_path.iterdir()} == {".code"}
    with pytest.raises(ProcessLookupError):
        os.kill(int(builder), 0)
    assert run("wait") == run("leave") == ["", "True"]
