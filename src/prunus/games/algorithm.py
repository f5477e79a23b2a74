"""The algorithms that choose a move, and the settings of Monte Carlo tree search."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields

from prunus.games.arguments import positive

ALPHA_BETA, MONTE_CARLO, SAMPLING, ADVICE = NAMES = ("alpha-beta", "mcts", "sampling", "advice")


@dataclass(frozen=True, kw_only=True)
class MCTS:
    """Monte Carlo tree search, with settings of its own."""

    exploration: float = 0.7
    """The constant of UCT, for rewards from -1 to 1."""

    rave: float = 50
    """The most visits that a move's success later in simulations can count for. 0 is plain UCT."""

    prior: float = 4
    """How many visits the game's `move_priority` counts for."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if positive(field.name, getattr(self, field.name), or_zero=True) == math.inf:
                raise ValueError(f"{field.name} must be finite")


Algorithm = str | MCTS | None


def name_of(algorithm: object) -> str | None:
    """Return one of `NAMES`, or `None` where the choice is left open."""
    if algorithm is None or algorithm == "auto":
        return None
    if isinstance(algorithm, MCTS):
        return MONTE_CARLO
    if not isinstance(algorithm, str) or algorithm not in NAMES:
        raise ValueError(f"there is no algorithm {algorithm!r}; there are auto, {', '.join(NAMES)}")
    return algorithm
