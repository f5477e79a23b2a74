"""Othello: CPU seconds to solve the FFO endgames, and a match against GRhino."""

from functools import partial

from benchmarks.common import data, require_exact, show, timed
from prunus.games import solve
from prunus.games.match import play_match
from prunus.games.records import read_records
from prunus.games.rules import Othello

MOST_EMPTY = 22
SECONDS = 60
GAMES = 100


def run():
    solve(Othello(), nodes=1000)  # Compile.
    _endgames()
    _match()


def _endgames():
    slowest = 0.0
    for number, game, score in _ffo_positions():
        if (empty := game.empty.bit_count()) <= MOST_EMPTY:
            result, seconds = timed(partial(solve, game))
            require_exact(game, result, score)
            slowest = max(slowest, seconds)
            show(f"FFO {number}, {empty} empty", f"{seconds:6.2f} s {result.nodes:13,} nodes")
    show("slowest", f"{slowest:6.2f} s", slowest <= SECONDS)


def _ffo_positions():
    """A file such as `fforum-20-39.obf` holds its whole range, or an evenly spaced excerpt."""
    for path in sorted(data("games", "othello").glob("fforum-*.obf")):
        first, last = map(int, path.stem.split("-")[1:])
        records = list(read_records(path, Othello))
        for at, record in enumerate(records):
            number = first + at * round((last - first + 1) / len(records))
            yield number, record.start, record.expected.value * (1 - 2 * record.start.player)


def _match():
    match = play_match(
        Othello(), "search:seconds=0.1", "gtp:gtp-rhino -l 3 -b 0", games=GAMES, concurrency=1
    )
    figures = f"{match.score:.0%} (+{match.wins} ={match.draws} -{match.losses})"
    forfeits = sum(game.reason != "rules" for game in match.games)
    met = match.score >= 0.75 and not forfeits
    show("against gtp-rhino -l 3, 0.1 s", f"{figures}, {forfeits} forfeits", met)
