"""Checks of `bounds()` against how a game goes on."""

from __future__ import annotations

import math
from typing import Any

from prunus.games.checking.values import is_number, show
from prunus.games.checking.watching import Fault


def require_bounds(bounds: Any) -> tuple[float, float]:
    if not (isinstance(bounds, tuple | list) and len(bounds) == 2 and all(map(is_number, bounds))):
        problem = "is not two numbers"
    elif bounds[0] > bounds[1]:
        problem = "has the greater first"
    else:
        return bounds[0], bounds[1]
    raise Fault(
        "bounds",
        f"bounds() gives {show(bounds)}, which {problem}. "
        "Give the least and the greatest payoff still possible for player 0.",
    )


class Promises:
    """The tightest bounds given so far in one game, each with the words for its origin.

    With `about_value`, bounds need only hold the value under best play. A move that may be a
    blunder then voids the bound that protects its player.
    """

    def __init__(self, *, about_value: bool) -> None:
        self._about_value = about_value
        self._least, self._most = (-math.inf, ""), (math.inf, "")

    def add(self, ply: int, least: float, most: float) -> None:
        self._require_overlap(least, most, f"bounds() gives ({least}, {most})")
        origin = f"({least}, {most}) {f'after move {ply}' if ply else 'at the start'}"
        if least > self._least[0]:
            self._least = least, origin
        if most < self._most[0]:
            self._most = most, origin

    def allow_for_a_blunder(self, player: int) -> None:
        if self._about_value and player != 1:
            self._least = -math.inf, ""
        if self._about_value and player != 0:
            self._most = math.inf, ""

    def require_kept(self, payoff: float) -> None:
        self._require_overlap(payoff, payoff, f"the payoff is {payoff}")

    def _require_overlap(self, least: float, most: float, now: str) -> None:
        if most < self._least[0] or least > self._most[0]:
            _, origin = self._least if most < self._least[0] else self._most
            raise Fault(
                "bounds",
                f"{now}, but bounds() gave {origin}. "
                "Widen the bounds to hold every payoff still possible for player 0.",
            )
