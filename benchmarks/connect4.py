"""Connect Four: CPU seconds to solve Pons' sets, each position from an empty table, no book."""

import itertools
import sys
from functools import partial

import bitbully

from benchmarks.common import pons_positions, require_exact, show, timed
from prunus.games import solve

SETS = {"L3_R1": 500, "L2_R1": 500, "L2_R2": 500, "L1_R1": 500, "L1_R2": 100, "L1_R3": 20}


def run():
    peer = bitbully.BitBully(opening_book=None)
    totals = [0.0, 0.0]
    for _, game, _ in pons_positions("L1_R1", 5):
        solve(game)  # Compile.
    for name, count in SETS.items():
        # Each program takes a whole set in turn, so that neither clears the other's caches.
        positions, ours = list(pons_positions(name, count)), 0.0
        for _, game, score in positions:
            result, seconds = timed(partial(solve, game))
            require_exact(game, result, score)
            ours += seconds
        drivers = {"mtdf": 0.0, "null_window": 0.0}
        for (moves, _, score), driver in itertools.product(positions, drivers):
            # Prunus pays for making its table. BitBully is not charged for clearing its own.
            peer.reset_transposition_table()
            board = bitbully.Board([int(column) - 1 for column in moves])
            value, seconds = timed(partial(getattr(peer, driver), board))
            if value != score:
                sys.exit(f"BitBully gives {value} for {moves}, not {score}")
            drivers[driver] += seconds
        theirs, best = min((seconds, driver) for driver, seconds in drivers.items())
        totals = [totals[0] + ours, totals[1] + theirs]
        show(f"{name}, {count} positions", f"{_figures(ours, theirs)}  {best}")
    show("all", _figures(*totals), totals[0] <= totals[1])


def _figures(ours, theirs):
    return f"Prunus {ours:6.2f}  BitBully {theirs:6.2f}  ratio {ours / theirs:5.2f}"
