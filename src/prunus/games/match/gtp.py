"""A Go or Othello program that speaks the Go Text Protocol. Player 0 is Black."""

from __future__ import annotations

import inspect
import math
from dataclasses import dataclass
from typing import Any

from prunus.games.game import Game
from prunus.games.match.outside import OutsideEntrant, OutsidePlayer
from prunus.games.match.player import ForfeitError, Player, Turn
from prunus.games.match.process import quoted
from prunus.games.position import identity

_COLOURS = "black", "white"


@dataclass(frozen=True, kw_only=True)
class GtpEntrant(OutsideEntrant):
    kind: str = "gtp"

    def player(self) -> Player:
        return _GtpPlayer(self)

    def require_fit(self, start: Game) -> None:
        if identity(start) != identity(_cleared(start)):
            raise ValueError("a GTP program cannot be given a position; give openings as moves")


def _cleared(game: Game) -> Game:
    """The position that `clear_board` gives."""
    cls = type(game)
    taken = inspect.signature(cls).parameters
    keys = [key for key in ("size", "komi") if key in taken and hasattr(game, key)]
    if "size" not in keys:
        raise ValueError(f"GTP needs a game that takes and keeps a `size`; {cls.__name__} does not")
    return cls(**{key: getattr(game, key) for key in keys})


class _GtpPlayer(OutsidePlayer):
    def greet(self, game: Any) -> None:
        self._require(f"boardsize {game.size}", self._entrant.startup)
        if hasattr(game, "komi"):
            self._require(f"komi {game.komi}", self._entrant.startup)

    def begin(self, start: Game, seed: int) -> None:
        self._require("clear_board", self._entrant.startup)
        self._known, self._knows_clock = 0, False

    def inform(self, turn: Turn) -> None:
        patience = self._entrant.timeout
        for ply in turn.history[self._known :]:
            # Some Othello programs pass by themselves, and refuse to be told.
            tell = self._request if ply.name.lower() == "pass" else self._require
            tell(f"play {_COLOURS[ply.player]} {ply.name}", patience)
        self._known = len(turn.history) + 1  # It plays its own move itself.
        if clock := turn.clock:  # These commands are optional, and know no increment.
            if not self._knows_clock:
                self._request(f"time_settings {math.ceil(clock.remaining)} 0 0", patience)
                self._knows_clock = True
            colour = _COLOURS[turn.game.player]
            self._request(f"time_left {colour} {int(clock.remaining)} 0", patience)

    def ask(self, turn: Turn, seconds: float) -> str:
        move = self._require(f"genmove {_COLOURS[turn.game.player]}", seconds)
        if move.lower() == "resign":
            raise ForfeitError("resignation", "resigned")
        return move

    def _require(self, command: str, seconds: float) -> str:
        answer = self._request(command, seconds)
        if answer.startswith("?"):
            raise ForfeitError("illegal", f"refused {command!r}, saying {quoted(answer)}")
        return answer[1:].strip()

    def _request(self, command: str, seconds: float) -> str:
        """Return the first line of the answer, which starts with `=` or `?`."""
        self.process.send(command)
        return next(line for line in self.process.lines(seconds) if line.startswith(("=", "?")))
