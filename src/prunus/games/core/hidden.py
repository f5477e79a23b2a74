"""Hidden information: what a player knows, and the positions that they cannot tell apart."""

from __future__ import annotations

import inspect
import random
from collections.abc import MutableSequence, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from prunus.compiler.introspection import attributes
from prunus.games.core.errors import AlgorithmError, RulesError
from prunus.games.core.game import CHANCE, Game, Move, after, defines, legal_moves
from prunus.games.core.position import describe

_TRIALS = 12
"""Resamplings that are taken to show whether a player is in doubt."""
_MOST_TRIALS, _MOST_MOVES_TRIED = 200, 2000
"""A move that is wrongly taken to be evident gives a secret away, so it gets more."""
_SWEEPS = 3


class Dealer(random.Random):
    """Sorts whatever it draws from, so that the true order of hidden cards leaves no trace."""

    def shuffle(self, x: MutableSequence[Any]) -> None:
        items = _in_order(x)
        super().shuffle(items)
        for place, item in enumerate(items):
            x[place] = item

    def choice(self, seq: Any) -> Any:
        return super().choice(_in_order(seq))

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        ordered = _in_order(population) if counts is None else population
        return super().sample(ordered, k, counts=counts)


def _in_order(items: Sequence[Any]) -> Any:
    if isinstance(items, range):
        return items
    return sorted(items) if {int}.issuperset(map(type, items)) else sorted(items, key=describe)


def is_hidden(game: Game) -> bool:
    return defines(game, "observation")


def refuse_hidden(game: Game, who: str) -> None:
    """Stop an algorithm that looks at the whole position."""
    if is_hidden(game):
        raise AlgorithmError(
            f"{who} would see what the players cannot: {type(game).__name__} has observation(), "
            "so its information is hidden. best_move plays it by mcts or sampling."
        )


def seen_by(game: Any, player: int) -> str:
    """Return text that two positions share only if they look the same to a player."""
    if (observation := game.observation(player)) is None:
        raise RulesError("observation() returned None; return all that the player knows")
    return describe(observation)


def picture_for(game: Any, player: int) -> str:
    """Draw a position without giving away what the player cannot see."""
    if not is_hidden(game) or player == CHANCE or game.outcome() is not None:
        return str(game.picture())
    if inspect.signature(game.picture).parameters:
        return str(game.picture(player))
    return f"player {player} sees {game.observation(player)}"


def resampled(game: Game, player: int, dealer: Dealer) -> Game:
    """Return a random position that the player cannot tell from this one."""
    world: Any = game.copy()
    known, returned = seen_by(world, player), world.resample(player, dealer)
    if isinstance(returned, Game) and returned is not world:
        raise RulesError("resample() returned a new position, but it must change self")
    if seen_by(world, player) != known:
        raise RulesError(
            f"resample() changed observation({player}) from {known} to {seen_by(world, player)}: "
            "it may change only what that player does not know"
        )
    if game.player == player != world.player:
        raise RulesError("resample() changed whose turn it is, which the mover knows")
    return world  # type: ignore[no-any-return]


def redealt(game: Game, dealer: Dealer) -> Game:
    """Return a random position that shares with this one only what all the players know.

    Each in turn draws what they cannot see again, which is Gibbs sampling.
    """
    world: Any = game.copy()
    for player in [*range(game.players)] * (_SWEEPS if game.players > 1 else 1):
        world.resample(player, dealer)
    return world  # type: ignore[no-any-return]


def require_same_moves(game: Game, world: Game) -> None:
    ours, theirs = (legal_moves(position.copy()) for position in (game, world))
    if describe(ours) != describe(theirs):
        raise RulesError(
            "moves() differs between two positions that look the same to the mover: "
            f"{ours[:20]} and {theirs[:20]}. Put all that it depends on into observation()."
        )


def everything(game: Game) -> str:
    """Return text that spells out a position in full, whatever its `key` leaves out."""
    return describe(dict(sorted(attributes(game).items())), (id(game),))


def secrets(game: Game) -> list[str]:
    """Some attributes for which a player takes another value to be possible, if there are any."""
    truth, dealer = _spelled(game), Dealer(0)
    for player in [*range(game.players)] * _TRIALS:
        if (world := _spelled(resampled(game, player, dealer))) != truth:
            return sorted(name for name in truth | world if truth.get(name) != world.get(name))
    return []


def _spelled(game: Game) -> dict[str, str]:
    return {name: describe(value, (id(game),)) for name, value in attributes(game).items()}


def is_evident(game: Game, move: Move, player: int) -> bool:
    """Whether a player can tell, from what they see after a move, which move it was."""
    if not is_hidden(game) or game.player == player:
        return True
    name, seen, dealer = game.notation(move), seen_by(after(game, move), player), Dealer(0)
    affordable = _MOST_MOVES_TRIED // len(legal_moves(game))
    trials = min(max(affordable, _TRIALS), _MOST_TRIALS) if defines(game, "resample") else 0
    with suppress(AlgorithmError):  # An adapted game may find no other world.
        for world in chain([game], (resampled(game, player, dealer) for _ in range(trials))):
            for other in legal_moves(world):
                if world.notation(other) != name and seen_by(after(world, other), player) == seen:
                    return False
    return True
