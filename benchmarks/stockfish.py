"""`prunus uci` against Stockfish at UCI_Elo 2000, at 5 s + 0.05 s, from paired openings."""

import shlex
import sys

from benchmarks.common import data, show
from prunus.games.match import play_match
from prunus.games.rules import Chess

CLOCK = "5+0.05"


def run():
    match("stockfish", "uci:stockfish,UCI_Elo=2000", 100, 0.5)


def match(name, opponent, games, target):
    standing = play_match(
        Chess(),
        "uci:" + shlex.join([sys.executable, "-m", "prunus", "uci"]),
        opponent,
        games=games,
        concurrency=2,
        clock=CLOCK,
        openings=data("games", "chess", "openings-8moves.pgn"),
    )
    if standing.interrupted:
        raise KeyboardInterrupt
    low, high = standing.interval
    tally = f"+{standing.wins} ={standing.draws} -{standing.losses} ({standing.score:.1%})"
    show(f"{games} games against {name}", tally, target and standing.score >= target)
    show("Elo", f"{standing.elo:+.0f} (95%: {low:+.0f} to {high:+.0f})")
    forfeits = [game for game in standing.games if game.detail]
    ours = [game for game in forfeits if game.score == 0]
    show("forfeits", f"Prunus {len(ours)}  {name} {len(forfeits) - len(ours)}", not ours)
    for game in ours:
        show(f"game {game.number}", f"{game.reason}: {game.detail}")
