"""Two threads against one: wall seconds to solve and to reach a depth, and a match."""

import time
from functools import partial

from benchmarks.common import pons_positions, require_exact, show, timed
from prunus.games import best_move, solve
from prunus.games.match import play_match
from prunus.games.rules import Checkers, Chess, Kalah, Othello

TARGET = 1.6
DEPTHS = {Kalah: 21, Othello: 13, Checkers: 19, Chess: 15}
GAMES, SECONDS = 400, 0.01


def run():
    solving()
    deepening()
    playing()


def solving():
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


def deepening():
    for kind, depth in DEPTHS.items():
        best_move(kind(), depth=1)
        searches = (partial(best_move, kind(), depth=depth, threads=n) for n in (1, 2))
        one, two = (timed(search, time.perf_counter)[1] for search in searches)
        _show(f"{kind.__name__} to depth {depth}", one, two, target=1)


def playing(games=GAMES):
    match = play_match(
        Othello(), "search:threads=2", "search", games=games, seconds=SECONDS, concurrency=1
    )
    low, high = match.interval
    figures = f"{match.elo:+4.0f} Elo ({low:+.0f} to {high:+.0f}) in {games} games"
    show(f"Othello at {SECONDS * 1e3:.0f} ms a move", figures, low > 0)


def _show(label, one, two, target=TARGET):
    show(label, f"one {one:6.2f}  two {two:6.2f}  speed-up {one / two:4.2f}", one / two >= target)
