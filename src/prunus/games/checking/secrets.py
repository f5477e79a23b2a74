"""Whether a game keeps its hidden information hidden, and whether it starts at random."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from prunus.compiler.introspection import attributes
from prunus.games.checking.watching import (
    GENERATORS,
    Fault,
    Snapshot,
    differences,
    listed,
    run,
    snapshot,
)
from prunus.games.core.errors import RulesError
from prunus.games.core.game import Game, Move
from prunus.games.core.hidden import Dealer, is_hidden, resampled, seen_by
from prunus.games.core.position import describe
from prunus.games.core.reflection.reach import Reach, restoring, restoring_shared_data

_TRIES = 12
_SOURCES = {"random", "secrets", "urandom", "Random", "default_rng", "SystemRandom"}
_DRAWS = {
    *("shuffle", "sample", "choice", "choices", "randint", "randrange", "getrandbits"),
    *("permutation", "integers", "randbelow", "uniform"),
}


class Secrecy:
    """Compares each position with the first that looked the same to its mover."""

    def __init__(self) -> None:
        self._moves: dict[tuple[int, str], str] = {}
        self._worlds: dict[tuple[int, str], Snapshot] = {}

    def require_same_moves(self, game: Game, moves: list[Move]) -> None:
        if self._moves.setdefault(_view(game), describe(moves)) != describe(moves):
            raise Fault(
                "observation",
                "moves() differs between two positions that look the same to the mover. "
                "Put all that it depends on into observation().",
            )

    def require_blind_resampling(self, game: Game) -> None:
        other = _resampled(game, seed=1)
        self.require_same_moves(other, run("moves", lambda: list(other.moves())))
        for position in (game, other):
            world = snapshot(_resampled(position, seed=0))
            if leaks := differences(self._worlds.setdefault(_view(game), world), world):
                raise Fault(
                    "resample",
                    f"with the same luck, resample() leaves different values in {listed(leaks)} "
                    "for two positions that look the same to the player, so a search would see "
                    "them. Draw them anew from what the player knows, put them into "
                    "observation(), or keep them sorted if only their order differs.",
                )


def _view(game: Game) -> tuple[int, str]:
    return game.player, _obeying("observation", seen_by, game, game.player)


def _resampled(game: Game, seed: int) -> Game:
    return _obeying("resample", resampled, game, game.player, Dealer(seed))  # type: ignore[no-any-return]


def _obeying(hook: str, function: Any, *arguments: Any) -> Any:
    def call() -> Any:
        try:
            return function(*arguments)
        except RulesError as error:
            raise Fault(hook, f"{error}.") from None

    return run(hook, call)


def random_start(game: Game, make: Callable[[], Game] | None = None) -> str | None:
    """Return a note if the start is random, and no `observation` hides what was drawn.

    `make` gives another start. Without it, that takes a class that needs no arguments.
    """
    if is_hidden(game) or not _may_draw(game) or (varying := drawn_at_start(game, make)) == []:
        return None
    if varying is None:
        finding = f"seems random: {type(game).__name__}.__init__ draws random numbers"
    else:
        finding = f"is random: {listed(varying)} is not the same each time"
    drawn = "it" if varying else "them"
    return (
        f"the start {finding}. A search sees all of {drawn}, such as the order of a deck, so its "
        "answer holds for this one deal and for players who can see it too. Draw each card when it "
        "is needed: set player = CHANCE and list the events in chances()."
    )


def drawn_at_start(game: Game, make: Callable[[], Game] | None) -> list[str] | None:
    """The attributes that differ between starts. `None` if that is likely, but cannot be tried."""
    if make is None and not _may_draw(game):
        return []
    reach = Reach(game, ["__init__"])
    if make is None and _needs_arguments(type(game)):
        return [] if reach.names.isdisjoint(_DRAWS) else None
    return _varying(make or type(game), reach)


def _may_draw(game: Game) -> bool:
    if type(game).__module__.startswith("prunus."):
        return False
    return not Reach(game, ["__init__"]).names.isdisjoint(_SOURCES | _DRAWS)


def _needs_arguments(cls: type) -> bool:
    try:
        inspect.signature(cls).bind()
    except (TypeError, ValueError):
        return True
    return False


def _varying(make: Callable[[], Game], reach: Reach) -> list[str]:
    # Counting the games that were made is no luck, so all but the generators is put back each time.
    data = [each for each in reach.outside.values() if not isinstance(each, GENERATORS)]
    starts, varying = [], set[str]()
    with restoring_shared_data(reach), suppress(Exception):
        for _ in range(_TRIES):
            with restoring(data, reach.places.values()):
                game = make()
                held = attributes(game)
                spelled = snapshot(game).items()
            starts.append({n: text for n, text in spelled if not isinstance(held[n], GENERATORS)})
            varying.update(differences(starts[0], starts[-1]))
    return sorted(varying)
