"""How far the mean of some simulations can be trusted (Agresti and Coull's interval).

The usual interval has no width when a few simulations all agree. This one first adds about two at
each end of the range, so it starts as the whole range and narrows with the evidence.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from prunus.games.core.result import Candidate

_Z = 1.96
"""Standard deviations, for 95%."""


class Rewards(NamedTuple):
    """The range of what one simulation can bring."""

    least: float
    most: float

    @classmethod
    def within(cls, known: tuple[float, float], seen: tuple[float, float], count: int) -> Rewards:
        """Where no range is `known`, allow for more than what `count` rewards have shown."""
        low, high = map(float, seen) if count else (0.0, 0.0)
        if known[0] < known[1] and math.isfinite(known[1] - known[0]):
            return cls(min(known[0], low), max(known[1], high)) if count else cls(*known)
        spare = 2 * (high - low) / count if low < high else 1 + abs(high)
        return cls(low - spare, high + spare)

    def tempered(self, mean: float, count: float) -> float:
        """Keep a mean off the ends of the range, where it would read as a certain win or loss."""
        gap = (self.most - self.least) / (2 * count + 2)
        return min(max(mean, self.least + gap), self.most - gap) if math.isfinite(gap) else mean

    def widest(self, mean: float) -> float:
        """The greatest mean square that rewards with this mean can have."""
        return mean * (self.least + self.most) - self.least * self.most

    def interval(self, count: float, mean: float, square: float) -> tuple[float, float]:
        """From the mean of some rewards, and the mean of their squares."""
        least, most = self
        if not math.isfinite(most - least):
            return -math.inf, math.inf
        share, total = _Z**2 / (count + _Z**2), count + _Z**2
        middle, radius = (least + most) / 2, (most - least) / 2
        centre = mean + share * (middle - mean)
        variance = (1 - share) * (max(square - mean * mean, 0) + share * (middle - mean) ** 2)
        reach = _Z * math.sqrt((variance + share * radius**2) / total)
        return max(centre - reach, least), min(centre + reach, most)

    def candidate(
        self,
        index: int,
        count: float,
        means: Sequence[float],
        squares: Sequence[float],
        *,
        is_tuple: bool,
    ) -> Candidate:
        """From each player's mean and mean square."""
        values = tuple([self.tempered(mean, count) for mean in means])
        ends = [self.interval(count, *pair) for pair in zip(means, squares, strict=True)]
        parts = values, *zip(*ends, strict=True)
        value, low, high = parts if is_tuple else (part[0] for part in parts)
        return Candidate(move=index, visits=int(count), value=value, low=low, high=high)
