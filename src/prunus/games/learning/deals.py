"""Where the games of a run begin. A network would learn a single shuffled start by heart."""

from __future__ import annotations

import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from prunus.games.checking.secrets import drawn_at_start
from prunus.games.checking.watching import differences, snapshot
from prunus.games.core.contract import require_game
from prunus.games.core.game import Game, defines
from prunus.games.core.hidden import Dealer, is_hidden, redealt, secrets
from prunus.native.locks import process_lock

FIRST_DEALS = 4
"""Compiled rules that take this many starts are likely to take them all."""

_lock = process_lock()


@dataclass(frozen=True)
class Deals:
    """Other starts: from a constructor that draws them, or else with the secrets dealt again."""

    game: Game
    make: Callable[[], Game] | None = None

    @classmethod
    def of(cls, game: Game, make: Callable[[], Game] | None = None) -> Deals | None:
        """`None` if every game starts alike."""
        drawn = drawn_at_start(game, make)
        if drawn:
            deals = cls(game, make or type(game))
            # Otherwise it is a later position, or was made with other arguments.
            if make or set(differences(snapshot(game), snapshot(deals(0)))) <= set(drawn):
                return deals
        if drawn != []:
            warnings.warn(
                f"{type(game).__name__} seems to start at random, and the weights will suit only "
                "starts that look like this one. Give learn a function that makes a start",
                stacklevel=4,
            )
        return (
            cls(game) if is_hidden(game) and defines(game, "resample") and secrets(game) else None
        )

    def __call__(self, seed: int | str) -> Game:
        if self.make is None:
            return redealt(self.game, Dealer(f"deal {seed}"))
        with _lock:
            state = random.getstate()
            random.seed(f"deal {seed}")
            try:
                return self.make()
            finally:
                random.setstate(state)


def start_of(given: Game | Callable[[], Game]) -> tuple[Game, Deals | None]:
    """A copy of the position that `learn` was given, or one from its function."""
    make = given if callable(given) and not isinstance(given, Game) else None
    game = make() if make else cast(Game, given)
    require_game(game)
    return game.copy(), Deals.of(game.copy(), make)
