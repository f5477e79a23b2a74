"""`prunus uci` against Stockfish at UCI_Elo 2000, at 5 s + 0.05 s, from paired openings."""

import shlex
import sys

from benchmarks.common import data, show
from prunus.games.match import play_match
from prunus.games.rules import Chess

GAMES = 100
CLOCK = "5+0.05"


def run():
    standing = play_match(
        Chess(),
        "uci:" + shlex.join([sys.executable, "-m", "prunus", "uci"]),
        "uci:stockfish,UCI_Elo=2000",
        games=GAMES,
        clock=CLOCK,
        openings=data("games", "chess", "openings-8moves.pgn"),
    )
    if standing.interrupted:
        raise KeyboardInterrupt
    low, high = standing.interval
    tally = f"+{standing.wins} ={standing.draws} -{standing.losses} ({standing.score:.1%})"
    show(f"{GAMES} games", tally, standing.score >= 0.5)
    show("Elo", f"{standing.elo:+.0f} (95%: {low:+.0f} to {high:+.0f})")
    forfeits = [game for game in standing.games if game.detail]
    ours = [game for game in forfeits if game.score == 0]
    show("forfeits", f"Prunus {len(ours)}  Stockfish {len(forfeits) - len(ours)}", not ours)
    for game in ours:
        show(f"game {game.number}", f"{game.reason}: {game.detail}")
