"""What every search demands of a game, and the errors that say what is missing."""

from __future__ import annotations

import numbers
import operator
from math import inf
from typing import Any

import numpy as np

from prunus.games.core.abi import NO_COUNTDOWN
from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.faithful_copies import require_faithful_copies
from prunus.games.core.game import CHANCE, Game, Payoff, defines
from prunus.games.core.limits import MAX_PLAYERS
from prunus.games.core.position import identity

_EXACT = 2**53
_NEEDS = {"quiet_moves": "noisy_moves", "sparse_features": "features", "resample": "observation"}
_CHECKED = frozenset(
    {"moves", "play", "outcome", "key", "plies_to_draw", *_NEEDS, *_NEEDS.values()}
)
SEQUENCES = (tuple, list, np.ndarray)


def defined(game: Game, hooks: frozenset[str]) -> set[str]:
    """Those of the hooks that a game `defines`. Most are missing, which is slow to ask for."""
    cls = type(game)
    return {
        hook
        for base in cls.__mro__[:-1]
        if base is not Game
        for hook in hooks.intersection(base.__dict__)
        if callable(getattr(cls, hook, None))
    }


def require_game(game: Game) -> Any:
    """Raise `RulesError` unless `game` is a position with all that a search needs.

    Return its outcome, which can take as long to find as a small search does.
    """
    outcome = require_contract(game)
    require_faithful_copies(game)
    return outcome


def require_contract(game: Game) -> Any:
    """The checks of `require_game` that play no moves."""
    if isinstance(game, type):
        raise RulesError(f"pass a position, such as {game.__name__}(), and not the class itself")
    name = type(game).__name__
    if not isinstance(game, Game):
        raise RulesError(f"{name} is not a subclass of prunus.games.Game")
    hooks = defined(game, _CHECKED)
    for method in ("moves", "play", "outcome"):
        if method not in hooks or getattr(type(game), method) is getattr(Game, method):
            raise RulesError(f"{name} has no {method}() method")
        if not callable(getattr(game, method)):
            raise RulesError(f"{name}'s attribute {method!r} hides its {method}() method")
    if not isinstance(game.players, (int, numbers.Integral)) or game.players < 1:
        raise RulesError(f"{name}.players must say how many play, but it is {game.players!r}")
    if game.players > MAX_PLAYERS:
        raise LimitError(f"{name} has {game.players} players; the limit is {MAX_PLAYERS}")
    if not hasattr(game, "player"):
        raise RulesError(f"{name} has no `player`: set it to who moves, 0, 1, ... or CHANCE")
    if (outcome := game.outcome()) is False:
        raise RulesError("outcome() returned False; while the game goes on it must return None")
    if outcome is None:
        player_of(game)
        if "key" in hooks and game.key() is None:  # type: ignore[attr-defined]
            identity(game)  # It has the words for this.
    if game.repetition is not None:
        payoff_of(game, game.repetition, "repetition")
    elif "plies_to_draw" in hooks:
        raise RulesError(f"{name} has plies_to_draw(), so set `repetition` to that draw's payoff")
    for hook, needed in _NEEDS.items():
        if hook in hooks and needed not in hooks:
            raise RulesError(f"{name} has {hook}(), so it also needs {needed}()")
    if not (game.swing is None or (isinstance(game.swing, numbers.Real) and 0 < game.swing < inf)):
        raise RulesError(f"{name}.swing must be a positive number or None, not {game.swing!r}")
    return outcome


def player_of(game: Game) -> int:
    """Return who moves in an unfinished position."""
    player = game.player
    if type(player) is int and 0 <= player < game.players:
        return player
    if not isinstance(player, numbers.Integral | np.bool_) or not CHANCE <= player < game.players:
        raise RulesError(
            f"`player` is {player!r}, but must be CHANCE or from 0 to {game.players - 1} "
            "(for more players, set `players` on the class)"
        )
    if player == CHANCE and not defines(game, "chances"):
        raise RulesError(
            f"`player` is CHANCE ({CHANCE}), but {type(game).__name__} has no chances() method"
        )
    return int(player)


def countdown_of(game: Any) -> int:
    if not isinstance(plies := game.plies_to_draw(), numbers.Integral):
        raise RulesError(f"plies_to_draw() gave {plies!r} where a whole number is needed")
    return max(min(int(plies), NO_COUNTDOWN), 1)


def ends_at_repetition(game: Game) -> bool:
    """A game that counts its own `recurrences`, as chess does, says in `outcome` when it ends."""
    return game.repetition is not None and not hasattr(game, "recurrences")


def number_of(value: Any, source: str) -> float:
    """Return a number that the rules gave, as a float that equals it."""
    if type(value) in (int, float) and -_EXACT <= value <= _EXACT:
        return float(value)
    if not isinstance(value, numbers.Real | np.bool_):
        raise RulesError(f"{source} gave {value!r} where a number is needed")
    if isinstance(value, int | np.integer) and (
        abs(whole := operator.index(value)) >= 2**1023 or float(whole) != whole
    ):
        raise LimitError(f"{source} gave {value}; integers are exact only up to 2**53")
    if value != value:
        raise RulesError(f"{source} gave NaN")
    return float(value)


def payoff_of(game: Game, value: Any, source: str) -> Payoff:
    if not isinstance(value, SEQUENCES):
        return number_of(value, source)
    if len(value) != game.players:
        raise RulesError(f"{source} gave {len(value)} numbers, but `players` is {game.players}")
    return tuple(number_of(part, source) for part in value)
