"""A player's time in a game."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass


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
