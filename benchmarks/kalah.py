"""Kalah written naively on a list, checks on: nodes a CPU second, and easyAI on the same rules."""

import sys
from pathlib import Path

from easyAI import AI_Player, Negamax, TwoPlayerGame

from benchmarks import numba_kalah
from benchmarks.common import show, timed
from prunus.games import Options, Searcher, best_move
from prunus.games.search.runtime import tiering

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from corpus.naive_kalah import NaiveKalah

PASS = "pass"


class EasyKalah(TwoPlayerGame):
    """NaiveKalah's own methods under easyAI's names. An extra turn is a pass by the opponent."""

    nodes = 0
    player = 0  # Hides a property of easyAI's that its search does not use.
    moves, sow, outcome, evaluate = (
        NaiveKalah.moves,
        NaiveKalah.play,
        NaiveKalah.outcome,
        NaiveKalah.evaluate,
    )

    def __init__(self, players):
        NaiveKalah.__init__(self)
        self.players, self.current_player = players, 1

    def possible_moves(self):
        return list(self.moves()) if self.player == self.current_player - 1 else [PASS]

    def make_move(self, move):
        EasyKalah.nodes += 1  # Passes count too, in easyAI's favour.
        if move != PASS:
            self.sow(move)

    def is_over(self):
        return self.outcome() is not None

    def scoring(self):
        outcome = self.outcome()
        value = self.evaluate() if outcome is None else outcome
        return value if self.current_player == 1 else -value


class CopyingKalah(EasyKalah):
    def copy(self):
        twin = CopyingKalah.__new__(CopyingKalah)
        twin.__dict__.update(self.__dict__)
        twin.board = self.board[:]
        return twin


def easyai_speed(kind, depth):
    search = Negamax(depth)
    EasyKalah.nodes = 0
    _, seconds = timed(lambda: search(kind([AI_Player(search), AI_Player(search)])))
    return EasyKalah.nodes / seconds


def prunus_speed(search):
    result, seconds = timed(search)
    return result.nodes / seconds


def beside_numba(label, depth, options, entries):
    """Both deepen to one depth. The best of three runs, once both are compiled for this game."""

    def search(**limit):
        return Searcher(options=options).best_move(NaiveKalah(), **limit)

    for _ in range(2):
        search(seconds=tiering.BUILD_AFTER)
        tiering.wait()
    ours, theirs = [], []
    for _ in range(3):
        ours.append(timed(lambda: search(depth=depth)))
        theirs.append(timed(lambda: numba_kalah.deepen(depth, entries)))
    (result, seconds), ((value, nodes), peer) = (
        min(x, key=lambda run: run[1]) for x in (ours, theirs)
    )
    if not entries and result.value != value:
        sys.exit(f"the value at depth {depth} is {result.value}, but {value} by hand")
    ratio = result.nodes / seconds / (nodes / peer)
    figures = (
        f"Prunus {result.nodes / seconds:,.0f}  by hand {nodes / peer:,.0f}  ratio {ratio:.2f}"
    )
    show(label, figures, ratio >= 0.8)
    show(f"  seconds to depth {depth}", f"Prunus {seconds:.2f}  by hand {peer:.2f}")


def run():
    if not best_move(NaiveKalah(), depth=1).compiled:
        sys.exit("NaiveKalah did not compile")
    beside_numba("Numba, with a table of 256 MiB", 20, Options(), 1 << 24)
    beside_numba("Numba, with no table", 18, Options(table=False, extensions=False), 0)
    # The best of three, since a virtual machine can take a second to hand out fresh memory.
    ours = max(prunus_speed(lambda: best_move(NaiveKalah(), seconds=3)) for _ in range(3))
    plain = Searcher(options=Options(compile=False))
    default = max(easyai_speed(EasyKalah, 11) for _ in range(3))
    copying = max(easyai_speed(CopyingKalah, 13) for _ in range(3))
    show("Prunus", f"{ours:12,.0f}")
    show(
        "easyAI as it comes",
        f"{default:12,.0f}  ratio {ours / default:4.0f}",
        ours >= 100 * default,
    )
    show("easyAI with a hand-written copy()", f"{copying:12,.0f}  ratio {ours / copying:4.0f}")
    show(
        "Prunus, rules interpreted",
        f"{prunus_speed(lambda: plain.best_move(NaiveKalah(), seconds=3)):12,.0f}",
    )
