"""What the benchmarks share."""

import os
import sys
import time
from pathlib import Path

from prunus.games.rules import Connect4


def timed(action, clock=time.process_time):
    """Return what `action` returns, and its CPU time or that of another clock."""
    start = clock()
    result = action()
    return result, clock() - start


def show(label, figures, met=None):
    verdict = "" if met is None else "  [target met]" if met else "  [TARGET MISSED]"
    print(f"  {label:<34} {figures}{verdict}", flush=True)


def data(*parts):
    if "PRUNUS_DATA" not in os.environ:
        sys.exit(f"set PRUNUS_DATA to the folder that holds {'/'.join(parts)}")
    return Path(os.environ["PRUNUS_DATA"], *parts)


def pons_positions(name, count):
    """Yield the moves, position and score of `count` lines spread evenly over one of Pons' sets."""
    lines = data("games", "connect4", f"Test_{name}.txt").read_text().splitlines()
    for line in lines[:: len(lines) // count][:count]:
        moves, score = line.split()
        game = Connect4()
        game.setup(moves)
        yield moves, game, int(score)


def require_exact(game, result, score):
    if not (result.proven and result.compiled and result.value == score * (1 - 2 * game.player)):
        sys.exit(f"wrong answer: {result} where the score is {score} for\n{game.picture()}")
