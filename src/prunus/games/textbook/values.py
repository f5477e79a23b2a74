"""What a leaf is worth, and which of two values is the better.

Floats are read as the fractions that they stand for, so that equal expectations come out equal.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Rational, Real
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from prunus.games.core.errors import RulesError
from prunus.games.core.game import Payoff, defines
from prunus.games.evaluation.weights import Given, Weights, estimate_of, network_of, resolved

Number = float | Fraction

_TYPED_DIGITS, _SHOWN_DIGITS = 12, 6
_LARGEST_DENOMINATOR, _LARGEST_SHOWN = 10**7, 10**4
_ROUNDING = 2 * sys.float_info.epsilon

WIN, LOSS = 1, -1


class Score(NamedTuple):
    """Player 0's value. Scores compare as tuples do, and that order is the ranking."""

    tier: int
    """`WIN` or `LOSS` where those outrank estimates, and otherwise 0."""

    value: Number

    distance: float = 0
    """Minus the plies from the root to a win, or plus the plies to a loss."""


LOWEST = Score(LOSS - 1, -math.inf)
HIGHEST = Score(WIN + 1, math.inf)

Vector = tuple[Number, ...]
"""A value for each player."""

V = TypeVar("V", Score, Vector)
V_co = TypeVar("V_co", covariant=True)


class Judge(Protocol[V_co]):
    """Turns what the rules say of a leaf into a value that the search can compare."""

    def payoff(self, payoff: Any, source: str, ply: int) -> V_co: ...

    def estimate(self, game: Any) -> V_co: ...


class ScoreJudge:
    """The judge of games with one payoff, which player 0 maximises and the others minimise."""

    def __init__(self, game: Any, weights: Given) -> None:
        weights = resolved(weights, game)
        learned = game.weights if weights is None and not defines(game, "evaluate") else weights
        self.network = network_of(learned, game) if isinstance(learned, Weights) else None
        if weights is not None and self.network is None and not defines(game, "features"):
            raise ValueError(f"weights were given, but {type(game).__name__} has no features()")
        self.has_chance = defines(game, "chances")
        self.wins_outrank = not (game.margin or self.has_chance)
        self.evaluates = weights is None and defines(game, "evaluate")
        self.weights = game.weights if weights is None else weights

    def payoff(self, payoff: Any, source: str, ply: int) -> Score:
        return self._ranked(_scalar(payoff, source), ply)

    def estimate(self, game: Any) -> Score:
        score = Score(0, _comparable(self._guess(game), self.has_chance))
        if not defines(game, "bounds"):
            return score
        least, most = (_number(bound, "bounds()") for bound in game.bounds())
        if least > most:
            raise RulesError(f"bounds() gave {least}, {most}: the least payoff must come first")
        # A bound says nothing of when: a win or a loss that it promises is as far off as can be.
        return min(max(score, self._ranked(least, math.inf)), self._ranked(most, math.inf))

    def _ranked(self, payoff: Number, ply: float) -> Score:
        if self.wins_outrank and payoff > 0:
            return Score(WIN, payoff, -ply)
        if self.wins_outrank and payoff < 0:
            return Score(LOSS, payoff, ply)
        return Score(0, _comparable(payoff, self.has_chance))

    def _guess(self, game: Any) -> Number:
        if self.network is not None and self.network.shape.hidden:
            return _scalar(estimate_of(game, self.network), "the network")
        if self.evaluates:
            return _scalar(game.evaluate(), "evaluate()")
        if not defines(game, "features"):
            return 0
        features = [_number(feature, "features()") for feature in game.features()]
        weights = [0.0] * len(features) if self.weights is None else self.weights
        if len(weights) != len(features):
            raise RulesError(f"there are {len(weights)} weights for {len(features)} features")
        total = 0.0
        for weight, feature in zip(weights, features, strict=True):
            total += float(weight) * feature
        return _number(total, "the weighted sum of features()")


class VectorJudge:
    """The judge of games with a payoff for each player."""

    def __init__(self, game: Any) -> None:
        self.players: int = game.players
        self.has_chance = defines(game, "chances")

    def payoff(self, payoff: Any, source: str, ply: int) -> Vector:
        return self._vector(payoff, source)

    def estimate(self, game: Any) -> Vector:
        if defines(game, "evaluate"):
            return self._vector(game.evaluate(), "evaluate()")
        return (0,) * self.players

    def _vector(self, values: Any, source: str) -> Vector:
        if not isinstance(values, tuple | list | np.ndarray):
            raise ValueError(
                f"{source} gave {values!r}, but maxn needs a tuple with a number for each player: "
                "for single payoffs use minimax, alphabeta or expectiminimax"
            )
        if len(values) != self.players:
            raise RulesError(f"{source} gave {len(values)} numbers, but players = {self.players}")
        return tuple(_comparable(_number(value, source), self.has_chance) for value in values)


def in_payoff_units(value: Score | Vector) -> Payoff:
    return plain(value.value) if isinstance(value, Score) else tuple(map(plain, value))


def plain(number: Number) -> float:
    """Callers get the float nearest to a fraction."""
    return float(number) if isinstance(number, Fraction) else number


def _comparable(number: Number, has_chance: bool) -> Number:
    """A leaf's 0.3 must tie with an expectation of 3/10."""
    return exact(number) if has_chance and isinstance(number, float) else number


def expectation(probabilities: Sequence[Number], values: Sequence[Number]) -> Number:
    total: Number = sum(p * value for p, value in zip(probabilities, values, strict=True))
    if total != total:
        raise RulesError("chance leads to both inf and -inf, which have no average")
    return total


def _scalar(value: Any, source: str) -> Number:
    if isinstance(value, tuple | list | np.ndarray):
        raise ValueError(f"{source} gave {value!r}: for a payoff for each player, use maxn")
    return _number(value, source)


def _number(value: Any, source: str) -> Number:
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if not isinstance(value, Real):
        raise RulesError(f"{source} gave {value!r}, which is not a number")
    if math.isnan(value):
        raise RulesError(f"{source} gave NaN")
    return value if isinstance(value, Fraction) else float(value)


@lru_cache(maxsize=4096, typed=True)
def exact(number: Any, slack: float = 0.0) -> Number:
    """Read 0.3 as 3/10, and the float nearest to 1/6, or within `slack` of that, as 1/6."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    if math.isinf(value := float(number)):
        return value
    if not _fits(value, _TYPED_DIGITS):
        simple = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
        if simple and abs(float(simple) - value) <= slack:
            return simple
    return Fraction(repr(value))


def exact_probability(probability: Any) -> Number:
    """One such as `1 - 0.7` has been rounded more than once."""
    return exact(probability, _ROUNDING)


def readable(number: Number) -> str:
    """As a short decimal, or else a short fraction, or else rounded."""
    if isinstance(number, int):
        return str(number)
    value, fraction = float(number), exact(number)
    is_short = isinstance(fraction, Fraction) and fraction.denominator <= _LARGEST_SHOWN
    return str(fraction) if is_short and not _fits(value, _SHOWN_DIGITS) else f"{value:g}"


def _fits(value: float, digits: int) -> bool:
    return float(f"{value:.{digits}g}") == value
