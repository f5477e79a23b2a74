"""Whether a game with hidden information keeps it hidden."""

from __future__ import annotations

from typing import Any

from prunus.games.checking.watching import Fault, Snapshot, differences, listed, run, snapshot
from prunus.games.errors import RulesError
from prunus.games.game import Game, Move
from prunus.games.hidden import Dealer, resampled, seen_by
from prunus.games.position import describe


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
