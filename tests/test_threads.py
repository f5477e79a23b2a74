"""Searches and solves that run at once give what they give alone."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from prunus.csp import Model
from prunus.csp.problems import australia, cryptarithm, queens
from prunus.games import Equilibrium, Options, Searcher, best_move, learn, perft, solve
from prunus.games.rules import Connect4, Kalah, Kuhn, Leduc, Mastermind, Nim, Pig, TicTacToe
from prunus.games.textbook import alphabeta


def timeless(search):
    return lambda: replace(search(), seconds=0)


def test_a_mixture_on_shared_positions_and_models():
    kalah, board, puzzle = Kalah(), queens(8), cryptarithm()
    board.minimize(board["q"][0] * board["q"][3] - board["q"][5])
    called = Model()
    x = called.vars("x", 3, range(30))
    called.require(lambda a, b, c: str(a * b) == str(c)[::-1], *x.tolist())
    searches = [
        partial(best_move, kalah, depth=9),
        partial(solve, Kalah(4, 3)),
        partial(solve, Nim([2, 5, 6])),
        partial(best_move, Pig(), depth=5),
        partial(best_move, Connect4(), algorithm="mcts", nodes=20_000, seed=1),
        partial(best_move, Mastermind(), seed=2),
        lambda: Searcher(options=Options(compile=False)).best_move(kalah, depth=4),
        partial(alphabeta, kalah, depth=3),
        partial(solve, Kuhn()),
        board.solve,
        puzzle.solve,
        partial(queens(40).solve, method="min-conflicts", seed=3),
    ]
    jobs = [
        *map(timeless, searches),
        partial(perft, kalah, 6),
        lambda: Equilibrium.solve(Leduc(), iterations=50).bounds,
        partial(learn, TicTacToe(), games=300, seed=1, threads=1),
        board.count,
        called.count,
        australia(2).explain,
    ]
    order = random.Random(0).sample(list(range(len(jobs))) * 4, 4 * len(jobs))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:  # Together first, so that they also race to load what they need.
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(lambda at: jobs[at](), order))
    finally:
        sys.setswitchinterval(interval)
    alone = [job() for job in jobs]
    for at, answer in zip(order, together, strict=True):
        assert answer == alone[at]
