"""What makes a call cheap must not show: kept threads and memory, and moves that are named late."""

import dataclasses
import pickle
import threading

import pytest
from corpus import GAMES
from corpus.everyday import game_class

from prunus.games import Game, Searcher, best_move, solve
from prunus.games.core.game import CHANCE
from prunus.games.rules import Connect4, Kalah, Nim
from prunus.games.search.runtime.rules import CompiledRules
from prunus.native.memory import Spares
from prunus.native.supervisor import together


def timeless(result):
    return dataclasses.replace(result, seconds=0)


@pytest.mark.parametrize("algorithm", ["alpha-beta", "mcts"])
@pytest.mark.parametrize("name", GAMES)
def test_compiled_rules_name_the_moves_that_python_does(name, algorithm, monkeypatch):
    game = GAMES[name]()
    while game.player == CHANCE:
        game.play(next(iter(game.chances()))[0])
    quick = best_move(game, nodes=5000, algorithm=algorithm)
    monkeypatch.setattr(CompiledRules, "reads_moves", False)
    plain = best_move(game, nodes=5000, algorithm=algorithm)
    assert [game.notation(each.move) for each in quick.candidates] == [
        game.notation(each.move) for each in plain.candidates
    ]
    assert repr((quick.move, quick.line)) == repr((plain.move, plain.line))


def test_a_frozen_dataclass_is_made_from_its_bytes(monkeypatch):
    game = game_class("quarto")()
    quick = best_move(game, nodes=3000, algorithm="mcts")
    monkeypatch.setattr(CompiledRules, "reads_moves", False)
    assert timeless(quick) == timeless(best_move(game, nodes=3000, algorithm="mcts"))


def test_a_line_outlasts_the_position_and_the_rules(monkeypatch):
    expected = timeless(best_move(Connect4(), nodes=3000, algorithm="mcts"))
    result = best_move(game := Connect4(), nodes=3000, algorithm="mcts")
    game.setup("111111")
    monkeypatch.setattr(Connect4, "sufficient_moves", lambda self: [7])
    assert timeless(pickle.loads(pickle.dumps(result))) == expected
    assert len(result.line) > 1 and len(result.candidates) == 7


@pytest.mark.parametrize("algorithm", ["alpha-beta", "mcts"])
def test_used_memory_leaves_no_trace(algorithm):
    def search(**limits):
        return timeless(best_move(Kalah(), nodes=40_000, seed=3, algorithm=algorithm, **limits))

    first = search()
    best_move(Kalah(6, 6), nodes=90_000, algorithm=algorithm)
    solve(Nim([40, 41]), nodes=50_000)
    assert search() == first
    in_a_thread = []  # Such a caller does the work itself.
    thread = threading.Thread(target=lambda: in_a_thread.append(search()))
    thread.start()
    thread.join()
    assert in_a_thread == [first]


class Trap(Game):
    """The second move never ends, in a position that no sample game comes to."""

    def __init__(self, plies):
        self.player, self.plies = 0, plies

    def moves(self):
        return [0, 1]

    def play(self, move):
        self.plies += 1

    def outcome(self):
        return None

    def evaluate(self):
        while self.plies >= 200:
            pass
        return 0


def test_a_brief_search_ends_though_the_rules_hang():
    best_move(Trap(0), depth=1)
    result = best_move(Trap(199), seconds=0.002)
    assert (result.compiled, result.depth, result.move) == (True, 0, 0)


@pytest.mark.parametrize("algorithm", ["alpha-beta", "mcts"])
def test_no_time_at_all_is_enough_for_a_win_in_one(algorithm, monkeypatch):
    monkeypatch.setattr("prunus.native.supervisor._GRACE", 60)  # However busy the machine is.
    game = GAMES["nested_connect4"]()
    for move in 3, 0, 3, 0, 3, 1:
        game.play(move)
    assert Searcher(algorithm=algorithm).best_move(game, seconds=0).move == 3


def test_a_spare_block_comes_back_blank_and_only_when_it_is_let_go():
    spares = Spares(1 << 16)
    held = spares.take(4096)
    address, held.bytes[0] = held.address, 7
    assert spares.take(4096).address != address
    del held
    again = [spares.take(4096) for _ in range(2)]
    assert address in [block.address for block in again]
    assert [block.bytes[0] for block in again] == [0, 0]


def test_an_error_in_a_lent_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        together([int, lambda: 1 / 0])
