"""Go on 9x9 with komi 7.5: a match at 1 s a move against GNU Go at level 10."""

from benchmarks.common import show
from prunus.games.match import play_match
from prunus.games.rules import Go

GAMES = 40
# Our rules count every stone as alive, so it must capture the dead ones.
GNU_GO = "gtp:gnugo --mode gtp --level 10 --chinese-rules --positional-superko --capture-all-dead"


def run():
    match = play_match(
        Go(), "search:seconds=1", GNU_GO, games=GAMES, opening_plies=2, concurrency=2
    )
    figures = f"{match.score:.0%} (+{match.wins} ={match.draws} -{match.losses})"
    forfeits = sum(game.reason not in ("rules", "resignation") for game in match.games)
    show(f"{GAMES} games", f"{figures}, {forfeits} forfeits", match.score >= 0.5 and not forfeits)
