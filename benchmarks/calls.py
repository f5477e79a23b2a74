"""A call of `best_move`: its microseconds besides the search, and how it keeps to a short limit."""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.common import show, timed
from prunus.games import Searcher, best_move
from prunus.games.rules import Chess, Connect4

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from corpus.everyday import game_class
from corpus.nested_connect4 import NestedConnect4

TARGET = 200e-6
CALLS = 200
EVERYDAY = ["quarto", "typed_hex", "dobutsu", "royal_ur", "pentago"]


def run():
    games = [Connect4(), Chess(), NestedConnect4(), *(_started(game_class(n)()) for n in EVERYDAY)]
    for game in games:
        figures = {}
        for algorithm in "alpha-beta", "mcts", None:
            # The few nodes take a microsecond or two each, and reading the move is counted.
            limits = {"nodes": 4, "seconds": 0.01}
            fresh = _median(partial(best_move, game, algorithm=algorithm, **limits))
            kept = _median(partial(Searcher(algorithm=algorithm).best_move, game, **limits))
            figures[algorithm or "default"] = fresh, kept
        text = "  ".join(
            f"{n} {a * 1e6:4.0f}, kept {b * 1e6:4.0f}" for n, (a, b) in figures.items()
        )
        show(type(game).__name__, text, max(map(max, figures.values())) <= TARGET)
    for game in games[0], games[2]:
        rate = best_move(game, seconds=0.1).nodes / 0.1
        for seconds in 0.001, 0.005, 0.01:
            runs = [
                timed(partial(best_move, game, seconds=seconds), time.perf_counter)
                for _ in range(30)
            ]
            taken = statistics.median(spent for _, spent in runs)
            share = statistics.median(result.nodes for result, _ in runs) / seconds / rate
            label = f"{type(game).__name__}, {seconds * 1e3:.0f} ms"
            show(label, f"took {taken * 1e3:5.2f} ms, at {share:4.0%} of the rate of 100 ms")


def _started(game):
    while game.player < 0:
        game.play(next(iter(game.chances()))[0])
    return game


def _median(search):
    search()  # Compile.
    return statistics.median(
        timed(lambda: search().move, time.perf_counter)[1] for _ in range(CALLS)
    )
