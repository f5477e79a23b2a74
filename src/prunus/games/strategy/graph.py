"""A strategy as a graph with a node for each position. Node 0 is the start."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

from prunus.games.errors import RulesError
from prunus.games.game import CHANCE, Game, Move
from prunus.games.position import describe


@dataclass(slots=True)
class Node:
    following: dict[str, int] = field(default_factory=dict)
    """The node after each move, by notation. Empty where the game is over."""

    position: str | None = None
    """Where the strategy's player moves, the position's fingerprint. There is then one move."""


@dataclass(slots=True)
class Branch:
    move: Move
    probability: float


def fingerprint(game: Game) -> str:
    """Identify a position by all its attributes: `key()` may merge mirror images."""
    return digest(describe(game))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def branches(game: Game) -> dict[str, Branch]:
    """Return what can happen in an unfinished position, by notation."""
    if game.player == CHANCE:
        pairs = [pair for pair in game.chances() if pair[1] > 0]  # type: ignore[attr-defined]
    else:
        pairs = [(move, 0.0) for move in game.moves()]
    if not pairs:
        raise RulesError("a position has no moves, but outcome() is None")
    found: dict[str, Branch] = {}
    for move, probability in pairs:
        name = game.notation(move)
        branch = found.setdefault(name, Branch(move, 0.0))
        if branch.move is not move and describe(branch.move) != describe(move):
            raise RulesError(f"notation() writes both {branch.move!r} and {move!r} as {name}")
        branch.probability += probability
    return found
