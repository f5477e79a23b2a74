"""What a match gives back."""

from __future__ import annotations

from dataclasses import dataclass, field

from prunus.games.game import Payoff


@dataclass(frozen=True, kw_only=True)
class PlayedGame:
    """One finished game."""

    number: int
    """From 1. Games 1 and 2 are a pair, and so on. In odd ones the first player is player 0."""

    start: str
    """The position before `moves`, as text. Empty for the one that the match was given."""

    moves: tuple[str, ...]
    """Moves and chance events in the game's notation, those of the opening too."""

    opening: int
    """How many of `moves` are the opening."""

    score: float
    """For the match's first player: 1, 0.5 or 0."""

    payoff: Payoff | None
    """Player 0's, if the rules ended the game."""

    reason: str
    """`rules`, `repetition`, `length`, `resignation`, `time`, `illegal`, `crash` or `hang`."""

    detail: str
    """What the loser did, unless the rules or the length ended the game."""

    seconds: tuple[float, float]
    """How long the first and the second player of the match thought."""


@dataclass(frozen=True, kw_only=True)
class Standing:
    """The state of a match. Every number speaks for its first player."""

    players: tuple[str, str]
    games: tuple[PlayedGame, ...] = field(repr=False)
    wins: int
    draws: int
    losses: int

    pairs: tuple[int, ...]
    """How many finished pairs scored 0, 0.5, 1, 1.5 and 2 points."""

    score: float
    """The share of the points, from 0 to 1."""

    elo: float
    """The difference in rating that `score` implies. It is infinite at 0 and at 1."""

    interval: tuple[float, float]
    """The 95% interval of `elo`."""

    llr: float | None
    """The log-likelihood ratio of the sequential test, if there is one."""

    accepted: str | None
    """`H0` or `H1`, once the sequential test has decided."""

    interrupted: bool = False
    """Whether Ctrl-C ended the match."""
