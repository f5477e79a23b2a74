"""What each technique of the selective search is worth in chess: Elo of on against off."""

import os

from benchmarks.common import data, show
from prunus.games.match import play_match
from prunus.games.rules import Chess

# Most change what the nodes are spent on. Staging changes their cost, and pacing needs a clock.
TRIALS = {
    "reductions": (100, {"nodes": 20_000}),
    "futility": (200, {"nodes": 10_000}),
    "null_move": (200, {"nodes": 20_000}),
    "check_extensions": (400, {"nodes": 10_000}),
    "counter_moves": (400, {"nodes": 10_000}),
    "aspiration": (400, {"nodes": 10_000}),
    "singular_extensions": (300, {"nodes": 30_000}),
    "staging": (300, {"seconds": 0.01}),
    "pacing": (200, {"clock": "1+0.01"}),
}


def run():
    openings = data("games", "chess", "openings-8moves.pgn")
    for switch in os.environ.get("SWITCHES", "").split() or TRIALS:
        games, limit = TRIALS[switch]
        on, off = f"search:{switch}=on", f"search:{switch}=off"
        match = play_match(Chess(), on, off, games=games, openings=openings, max_plies=200, **limit)
        low, high = match.interval
        setting = " ".join(f"{name} {value}" for name, value in limit.items())
        show(switch, f"{match.elo:+4.0f} ({low:+.0f} to {high:+.0f}), {games} games, {setting}")
