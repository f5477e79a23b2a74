"""Two threads against one: wall seconds to solve."""

import time
from functools import partial

from benchmarks.common import pons_positions, require_exact, show, timed
from prunus.games import best_move, solve
from prunus.games.rules import Kalah


def run():
    hard = list(pons_positions("L1_R3", 10))
    best_move(hard[0][1], depth=1)  # Compile.
    seconds = {1: 0.0, 2: 0.0}
    for _, game, score in hard:
        for threads in seconds:
            result, spent = timed(partial(solve, game, threads=threads), time.perf_counter)
            require_exact(game, result, score)
            seconds[threads] += spent
    _show("Connect Four, 10 of L1_R3", *seconds.values())

    game = Kalah(houses=6, seeds=3)
    best_move(game, depth=1)
    (one, first), (two, second) = (
        timed(partial(solve, game, threads=n), time.perf_counter) for n in (1, 2)
    )
    if not (one.proven and two.proven and one.value == two.value):
        raise SystemExit(f"the answers differ: {one} and {two}")
    _show("Kalah, 6 houses of 3", first, second)


def _show(label, one, two):
    show(label, f"one {one:6.2f}  two {two:6.2f}  speed-up {one / two:4.2f}", one / two >= 1.5)
