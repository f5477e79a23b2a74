"""How bad a move is beside the best one."""

from __future__ import annotations

import math
from dataclasses import dataclass

from prunus.games import Game, Result, wording

_MARKS = {"??": 3.0, "?": 1.5, "?!": 0.75}
"""The least loss that earns each mark, in the game's swings."""

_DECIDED = 8.0
"""In swings. From here on a greater lead hardly wins more often, so it counts for no more."""

_SWINGS_IN_BOUNDS = 32


@dataclass(frozen=True)
class Judgement:
    mark: str | None = None
    loss: float | None = 0
    """What the mover gave up. `None` where a win or a loss stands against an estimate."""
    reason: str = ""


class Judge:
    def __init__(self, start: Game, paranoid: bool) -> None:
        self._swing = _swing(start)
        self._speaks_for_mover = paranoid and wording.pays_tuples(start)

    def __call__(self, game: Game, best: Result, played: Result) -> Judgement:
        could, got = self._standing(game, best), self._standing(game, played)
        if got >= could:
            return Judgement()
        ended = math.isinf(could) or math.isinf(got)
        mark = self._mark(could, got)
        if best.proven and played.proven and _sign(could) != _sign(got):
            mark = "??"
        if not ended:
            return Judgement(mark, could - got, f"loses {wording.number(round(could - got, 2))}")
        return Judgement(
            mark or "?!", None, "allows a loss" if got == -math.inf else "misses a win"
        )

    def _standing(self, game: Game, result: Result) -> float:
        """The value for the mover. Where a win outranks any estimate, it is infinite."""
        if isinstance(result.value, tuple):
            return result.value[game.player]
        value = result.value if game.player == 0 or self._speaks_for_mover else -result.value
        ranks_apart = not (game.margin or self._speaks_for_mover or hasattr(game, "chances"))
        if value and ranks_apart and (result.proven or result.ends_in is not None):
            return math.copysign(math.inf, value)
        return value

    def _mark(self, could: float, got: float) -> str | None:
        if self._swing is None:  # Estimates have no known scale, so only results count.
            return "??" if math.isinf(could - got) else None
        could, got = (max(-_DECIDED, min(value / self._swing, _DECIDED)) for value in (could, got))
        return next((mark for mark, least in _MARKS.items() if could - got >= least), None)


def _swing(start: Game) -> float | None:
    if start.swing is not None:
        return start.swing
    if start.margin and callable(bounds := getattr(start, "bounds", None)):
        least, most = bounds()
        if 0 < most - least < math.inf:
            return float(most - least) / _SWINGS_IN_BOUNDS
    return None


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)
