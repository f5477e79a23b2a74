"""Whether a game is one whose equilibrium can be found."""

from __future__ import annotations

import random
import statistics

from prunus.games.contract import require_game
from prunus.games.equilibrium.layout import MOST_POSITIONS, MOST_SITUATIONS, PLAYERS
from prunus.games.errors import AlgorithmError, LimitError
from prunus.games.game import CHANCE, Game, after, defines, legal_moves
from prunus.games.hidden import is_hidden, secrets, seen_by
from prunus.games.limits import MAX_DEPTH

_PROBES, _BEYOND_DOUBT = 5, 100 * MOST_POSITIONS
_INSTEAD = "best_move plays it by mcts or sampling"


def require_fit(game: Game) -> None:
    require_game(game)
    name = type(game).__name__
    if not is_hidden(game):
        raise AlgorithmError(f"{name} has no observation(), so nothing is hidden: use solve")
    if game.players != PLAYERS:
        raise AlgorithmError(f"cfr is for two players, and {name} has {game.players}; {_INSTEAD}")
    if game.repetition is not None:
        raise AlgorithmError(f"cfr needs a game that ends, but {name} can repeat; {_INSTEAD}")
    if game.outcome() is None and may_hold_secrets(game):
        raise AlgorithmError(
            "cfr would take this position to be known to both players, but one of them does not "
            f"see all of it: start before anything is hidden, or else {_INSTEAD}{_doubts(game)}"
        )
    if statistics.median(_probe(game, seed) for seed in range(_PROBES)) > _BEYOND_DOUBT:
        raise too_large(game)


def may_hold_secrets(game: Game) -> bool:
    if defines(game, "resample"):
        return bool(secrets(game))
    return game.player != CHANCE and seen_by(game, 0) != seen_by(game, 1)


def _doubts(game: Game) -> str:
    if not defines(game, "resample"):
        return ""
    names = ", ".join(f"self.{name}" for name in secrets(game))
    return f". Here resample() changes {names}; if their order is no secret, have it sort them"


def _probe(game: Game, seed: int) -> int:
    """Knuth's estimate of a tree's leaves, from one random line. It is right on average."""
    dice, leaves = random.Random(seed), 1
    for _ in range(MAX_DEPTH):
        if leaves > _BEYOND_DOUBT or not (moves := legal_moves(game)):
            break
        if game.player == CHANCE:
            moves = [event for event, chance in game.chances() if chance > 0] or moves  # type: ignore[attr-defined]
        game, leaves = after(game, dice.choice(moves)), leaves * len(moves)
    return leaves


def too_large(game: Game) -> LimitError:
    return LimitError(
        f"{type(game).__name__} is too large for cfr, whose limits are {MOST_POSITIONS:,} "
        f"positions, {MOST_SITUATIONS:,} situations and {MAX_DEPTH:,} plies; {_INSTEAD}"
    )
