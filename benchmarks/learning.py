"""Learning from bare rules with the defaults on all cores, and then matches by the clock."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

from bitbully import BitBully, Board

from benchmarks.bare_rules import Four, Reversi
from benchmarks.common import data, show
from prunus.games import Searcher, learn, legal_moves
from prunus.games.core.hidden import is_hidden
from prunus.games.learning.deals import Deals
from prunus.games.learning.judging import Entrant, Score, TimedMatch
from prunus.games.rules import Othello

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from corpus import everyday

PARTS = os.environ.get("PARTS", "connect4 games othello").split()
BARE = "amazons lines_of_action small_go cant_stop blokus_three crazy_eights"
GAMES = os.environ.get("GAMES", BARE).split()
MATCH_SECONDS, OTHELLO_PAIRS, POSITIONS = 60, 100, 300


def shown(score):
    return f"{score.share:.0%} ({score.low:.0%} to {score.high:.0%})"


def value_after(oracle, moves):
    """For the player who made the last move: 1, 0 or -1."""
    board = Board(moves)
    if board.has_win() or board.is_full():
        return int(board.has_win())
    if board.can_win_next():
        return -1
    score = -oracle.negamax(board, -1, 1)
    return (score > 0) - (score < 0)


def choices():
    """Early positions in which some move gives the value away, with the moves that keep it."""
    oracle = BitBully(opening_book="12-ply-dist")
    for name in ("L1_R2", "L1_R3"):
        for line in (
            data("games", "connect4", f"Test_{name}.txt").read_text().splitlines()[:POSITIONS]
        ):
            game, moves = Four(), [int(column) - 1 for column in line.split()[0]]
            for move in moves:
                game.play(move)
            values = {move: value_after(oracle, [*moves, move]) for move in game.moves()}
            if len(set(values.values())) > 1:
                yield game, {move for move in values if values[move] == max(values.values())}


def connect4():
    positions, weights = list(choices()), learn(Four(), seconds=120)
    for label, given in (("untrained", None), ("after 120 s", weights)):
        searcher = Searcher(weights=given)
        searcher.prepare(Four())
        kept = mean(searcher.best_move(game, seconds=0.01).move in good for game, good in positions)
        figures = f"keeps the value in {kept:.1%} of {len(positions)} positions at 10 ms"
        show(f"Connect Four, {label}", figures, kept >= 0.97 if given else None)


def handicapped(game, weights, first_round):
    is_duel, opening = weights._network.shape.outputs == 1, 0 if is_hidden(game) else 2
    match = TimedMatch(
        game, Deals.of(game), is_duel=is_duel, opening=opening, first_round=first_round
    )
    match.prepare([weights, None])
    return match.play(Entrant(weights, 0.01), Entrant(None, 0.1), MATCH_SECONDS)


def games():
    shares = []
    for name in GAMES:
        game = everyday.game_class(name)()
        weights = learn(game, seconds=60)
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            halves = pool.map(partial(handicapped, game, weights), (0, 10**6))
            score = Score.of([share for half in halves for share in half])
        own = shown(Score(*weights.history[-1][3:]))
        show(name, f"{shown(score)} by {weights.algorithm}; its own verdict {own}")
        shares.append(score.share)
    show("10 ms against 100 ms, the mean", f"{mean(shares):.0%}", mean(shares) >= 0.65)


def othello_game(searchers, naive_side, opening):
    """Return the naive player's points. The two classes play the same game side by side."""
    naive, bundled = Reversi(), Othello()
    for searcher in searchers:
        searcher.clear()
    while (outcome := bundled.outcome()) is None:
        named = {bundled.notation(move): move for move in legal_moves(bundled)}
        own = {f"{'abcdefgh'[m[1]]}{m[0] + 1}" if m else "pass": m for m in naive.moves()}
        if opening:
            name = sorted(named)[opening.pop() % len(named)]
        elif bundled.player == naive_side:
            move = searchers[0].best_move(naive, seconds=0.01).move
            name = next(name for name in own if own[name] == move)
        else:
            name = bundled.notation(searchers[1].best_move(bundled, seconds=0.01).move)
        naive.play(own[name])
        bundled.play(named[name])
    return 0.5 + ((outcome > 0) - (outcome < 0)) * (0.5 - naive_side)


def othello_match(weights, pairs):
    searchers = Searcher(weights=weights), Searcher()
    openings = ([(pair * 7919 >> 3 * ply) % 31 for ply in range(6)] for pair in range(pairs))
    return Score.of(
        [mean(othello_game(searchers, side, own[:]) for side in (0, 1)) for own in openings]
    )


def othello():
    score = othello_match(learn(Reversi(), seconds=1200), OTHELLO_PAIRS)
    show(
        "Othello after 20 minutes",
        f"{shown(score)} against the bundled one at 10 ms",
        score.high >= 0.5,
    )


def run():
    for part in PARTS:
        {"connect4": connect4, "games": games, "othello": othello}[part]()
