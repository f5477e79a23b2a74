"""The checks of the arguments that questions to a model share."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

from prunus.csp.model.domain import is_integer
from prunus.csp.model.errors import MAX_THREADS

_NO_GAP = Fraction(0)


def checked_threads(threads: int) -> int:
    if not is_integer(threads) or not 1 <= threads <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {threads!r}")
    return int(threads)


def checked_seed(seed: int | None) -> int:
    if seed is not None and not is_integer(seed):
        raise ValueError(f"the seed must be an integer, not {seed!r}")
    return int(seed or 0)


def checked_gap(gap: float | None) -> Fraction:
    if gap is None:
        return _NO_GAP
    if isinstance(gap, bool) or not isinstance(gap, Real) or not 0 <= gap <= 1:
        raise ValueError(f"the gap must be a number from 0 to 1, as 0.01 is for 1%, not {gap!r}")
    return Fraction(str(gap))  # As it was written: the float 0.3 is a little less than 3/10.


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and not (is_integer(limit) and limit >= 0):
        raise ValueError(f"the limit must be an integer that is not negative, not {limit!r}")
    return limit


def checked_size(n: int) -> int:
    if not (is_integer(n) and n >= 0):
        raise ValueError(f"the size of a sample must be an integer that is not negative, not {n!r}")
    return int(n)


def checked_signs(maximize: Any, objectives: Sequence[object]) -> list[int]:
    """For each objective of a front, what to multiply it by so that less is better."""
    if len(objectives) < 2:
        raise TypeError("a front takes two or more objectives, as in `pareto(cost, time)`")
    flags = list(maximize) if isinstance(maximize, list | tuple) else [maximize] * len(objectives)
    if len(flags) != len(objectives) or not all(isinstance(flag, bool) for flag in flags):
        raise ValueError(
            f"maximize must be True, False or a list of one for each objective, not {maximize!r}"
        )
    return [-1 if flag else 1 for flag in flags]
