"""A player's time in a game."""

from __future__ import annotations

import math
import numbers
import re
from dataclasses import dataclass

_SECONDS = r"(\d{1,9}\.?\d*|\.\d+)"
_CONTROL = re.compile(rf"(?:([1-9]\d{{0,8}})/)?{_SECONDS}(?:\+{_SECONDS})?", re.ASCII)


@dataclass(frozen=True)
class Clock:
    """The seconds `remaining`, the `increment` after each move, and the `moves` they must last.

    With `moves=None` the time is for the rest of the game.
    """

    remaining: float
    increment: float = 0.0
    moves: int | None = None

    def __post_init__(self) -> None:
        for name, seconds in (("remaining", self.remaining), ("increment", self.increment)):
            if not (isinstance(seconds, numbers.Real) and 0 <= seconds < math.inf):
                raise ValueError(f"{name} must be a number of seconds, not {seconds!r}")
        if not (
            self.moves is None or (isinstance(self.moves, numbers.Integral) and self.moves > 0)
        ):
            raise ValueError(f"moves must be a whole number from 1 up, not {self.moves!r}")


def clock_of(given: Clock | str) -> Clock:
    """Text is `[MOVES/]SECONDS[+INCREMENT]`, the form of PGN's TimeControl tag."""
    if isinstance(given, Clock):
        return given
    parts = _CONTROL.fullmatch("".join(str(given).split()))
    if not parts or not float(parts[2]):
        raise ValueError(
            f"a clock is [MOVES/]SECONDS[+INCREMENT], such as 5+0.05 or 40/60, not {given!r}"
        )
    return Clock(float(parts[2]), float(parts[3] or 0), int(parts[1]) if parts[1] else None)
