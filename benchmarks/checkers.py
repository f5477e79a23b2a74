"""Checkers, one thread: nodes a CPU second, and OpenSpiel's alpha-beta on its checkers."""

import sys

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from benchmarks.common import show, timed
from prunus.games import Options, Searcher, best_move, perft
from prunus.games.rules import Checkers

TARGET = 5e6
POSITIONS = [
    "B:W21-32:B1-12",
    "B:W17,20,21,23,26,27,28,30,32:B1,3,6,7,9,10,11,12,14",
    "B:W13,21,24,K11,K15:B5,12,20,K22,K26",
]
PERFT_DEPTH, PERFT_COUNT = 11, 85_242_128
OPENSPIEL_DEPTH = 9


def search_speed(options):
    nodes, seconds, depths = 0, 0, []
    for position in POSITIONS:
        searcher, game = Searcher(options=options), Checkers(position)
        result, used = timed(lambda s=searcher, g=game: s.best_move(g, seconds=1))
        nodes, seconds = nodes + result.nodes, seconds + used
        depths.append(str(result.depth))
    return nodes / seconds, "/".join(depths)


def material(state):
    board = str(state)
    men, kings = board.count("o") - board.count("+"), board.count("8") - 1 - board.count("*")
    return (men + 1.3 * kings) / 16  # The 1 is the label of rank 8.


class Counting:
    """A state that counts its moves. It is slower, so the timed search goes without."""

    nodes = 0

    def __init__(self, state):
        self.state = state

    def __getattr__(self, name):
        return getattr(self.state, name)

    def __str__(self):
        return str(self.state)

    def clone(self):
        return Counting(self.state.clone())

    def apply_action(self, action):
        Counting.nodes += 1
        self.state.apply_action(action)


def openspiel_speed():
    """Its search is Python on rules in C++. Each hop of a jump is a node, in its favour."""
    game = pyspiel.load_game("checkers")

    def search(state):
        return alpha_beta_search(game, state, material, OPENSPIEL_DEPTH)

    Counting.nodes = 0
    search(Counting(game.new_initial_state()))
    _, seconds = timed(lambda: search(game.new_initial_state()))
    return Counting.nodes / seconds


def run():
    if not best_move(Checkers(), depth=1).compiled:
        sys.exit("Checkers did not compile")
    ours, depths = search_speed(Options())
    show("Prunus", f"{ours:12,.0f}  depths {depths} in a second", ours >= TARGET)
    full, depths = search_speed(Options(selective=False))
    show("Prunus, no selective search", f"{full:12,.0f}  depths {depths} in a second")
    theirs = openspiel_speed()
    show("OpenSpiel's alpha_beta_search", f"{theirs:12,.0f}  ratio {ours / theirs:4.0f}")
    perft(Checkers(), 1)
    count, seconds = timed(lambda: perft(Checkers(), PERFT_DEPTH))
    if count != PERFT_COUNT:
        sys.exit(f"wrong answer: perft({PERFT_DEPTH}) is {PERFT_COUNT}, not {count}")
    show(f"Prunus, leaves of perft({PERFT_DEPTH})", f"{count / seconds:12,.0f}")
