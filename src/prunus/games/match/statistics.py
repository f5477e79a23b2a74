"""Elo, its interval, and the sequential test.

The two games of an opening are not independent, so the pair is the unit throughout.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
"""The shares of its two points that a pair can give."""

LLR_BOUND = math.log(0.95 / 0.05)
"""Wald's bound for errors of 5% either way."""

_Z = 1.959964
_PRIOR_SPREAD = 0.5
"""What one lost and one won pair add to a sum of squares."""
_UNSEEN = 1e-3
"""The count that stands in for a score that no pair has had."""


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def interval(score: float, pairs: Sequence[int]) -> tuple[float, float]:
    """Wilson's 95% interval in Elo, for as many coin tosses as would vary like these pairs.

    With many pairs it is the usual pentanomial interval. With few, or with all alike, the prior
    keeps it from shrinking to a point.
    """
    if not (count := sum(pairs)):
        return -math.inf, math.inf
    squares = sum(n * (x - score) ** 2 for n, x in zip(pairs, PAIR_SCORES, strict=True))
    tosses = count * (count * score * (1 - score) + _PRIOR_SPREAD) / (squares + _PRIOR_SPREAD)
    pull = _Z**2 / tosses
    centre = (score + pull / 2) / (1 + pull)
    radius = math.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    low = 0 if score == 0 else centre - radius
    high = 1 if score == 1 else centre + radius
    return elo_of(low), elo_of(high)


def log_likelihood_ratio(pairs: Sequence[int], elo0: float, elo1: float) -> float:
    """The generalised ratio: each hypothesis gets the likeliest distribution that has its mean."""
    if not any(pairs):
        return 0.0
    counts = [count or _UNSEEN for count in pairs]
    return _log_likelihood(counts, score_of(elo1)) - _log_likelihood(counts, score_of(elo0))


def _log_likelihood(counts: Sequence[float], mean: float) -> float:
    """Up to a constant. That distribution divides each frequency by 1 + tilt * (score - mean)."""
    gaps = [(count, score - mean) for count, score in zip(counts, PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    for _ in range(45):
        tilt = (low + high) / 2
        if sum(count * gap / (1 + tilt * gap) for count, gap in gaps) > 0:
            low = tilt
        else:
            high = tilt
    return -sum(count * math.log1p(tilt * gap) for count, gap in gaps)
