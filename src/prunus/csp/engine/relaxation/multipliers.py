"""Multipliers for the rows, by restarted Halpern primal-dual hybrid gradient (Lu and Yang, 2024).

Any multipliers at all give a true bound, so convergence matters only to its strength.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.relaxation.rows import Rows, Terms

Floats = NDArray[np.float64]

_PRECISION = 2**40
"""Multipliers are rounded to whole multiples of one over this, relative to the largest."""

_FIRST_PERIOD, _LONGEST_PERIOD = 40, 400
_SCALING_ROUNDS = 4
_NEGLIGIBLE = 0.02


class Multipliers:
    def __init__(self, rows: Rows, objective: Terms) -> None:
        self._given, self._objective = rows, objective
        self._exact = np.array(rows.exact, bool)
        self._row = np.repeat(np.arange(len(rows.rows)), [len(row) for row in rows.rows])
        self._column = np.array([column for row in rows.rows for column, _ in row], np.int64)
        self._integers = np.array([c for row in rows.rows for _, c in row], object)
        self._equilibrate()
        self._costs = np.zeros(len(rows.lows))
        for column, coefficient in objective:
            self._costs[column] += coefficient * self._column_scale[column]
        self._lows, self._highs = (
            np.array(bounds, float) / self._column_scale for bounds in (rows.lows, rows.highs)
        )
        self._x, self._y = (self._lows + self._highs) / 2, np.zeros(len(rows.rows))
        self._start, self._step, self._period = (self._x, self._y), 0, _FIRST_PERIOD
        self._balance = max(float(np.abs(self._costs[1:]).max(initial=0)), 1.0)
        self.drift = self._y
        """How the multipliers moved in the last period. If there is no solution, this shows it."""
        self.settled = self._y

    @property
    def size(self) -> int:
        return len(self._row)

    def _equilibrate(self) -> None:
        """Scale so that the matrix has a norm of at most 1 (Ruiz; Pock and Chambolle)."""
        self._entries = self._integers.astype(float)
        self._row_scale, self._column_scale = (
            np.ones(len(self._exact)),
            np.ones(len(self._given.lows)),
        )
        for turn in range(_SCALING_ROUNDS + 1):
            sizes = np.abs(self._entries) * (self._column != 0)
            combine: Any = np.add if turn == _SCALING_ROUNDS else np.maximum
            for places, scale in ((self._row, self._row_scale), (self._column, self._column_scale)):
                norms = np.zeros(len(scale))
                combine.at(norms, places, sizes)
                factors = 1 / np.sqrt(np.where(norms > 0, norms, 1))
                scale *= factors
                self._entries = self._entries * factors[places]

    def _by_rows(self, x: Floats) -> Any:
        return np.bincount(self._row, self._entries * x[self._column], len(self._exact))

    def _by_columns(self, y: Floats) -> Any:
        return np.bincount(self._column, self._entries * y[self._row], len(self._lows))

    def iterate(self) -> bool:
        """Take a step. Return whether it ended a period, and so `settled` and `drift` are new."""
        pull = (self._costs + self._by_columns(self._y)) / self._balance
        x = np.clip(self._x - pull, self._lows, self._highs)
        y = self._allowed(self._y + self._balance * self._by_rows(2 * x - self._x))
        self._step += 1
        if self._step < self._period:
            share = self._step / (self._step + 1)
            self._x = share * (2 * x - self._x) + (1 - share) * self._start[0]
            self._y = share * (2 * y - self._y) + (1 - share) * self._start[1]
            return False
        moved = np.linalg.norm(x - self._start[0]), np.linalg.norm(y - self._start[1])
        if min(moved) > 1e-9:
            ratio = min(max(float(moved[1] / moved[0]) / self._balance, 0.1), 10)
            self._balance = min(self._balance * math.sqrt(ratio), 1e30)
        self.settled, self.drift = y, self._allowed(y - self._start[1])
        self._x, self._y = self._start = x, y
        self._step, self._period = 0, min(self._period + self._period // 4, _LONGEST_PERIOD)
        return True

    def _allowed(self, y: Floats) -> Floats:
        return np.where(self._exact, y, np.maximum(y, 0))

    def positions(self, count: int) -> Floats:
        """The values of the first columns, in the relaxation's solution so far."""
        return np.asarray(self._start[0] * self._column_scale)[:count]

    def needless(self) -> set[int]:
        """The constraints that have rows, none of which plays much of a part in `drift`."""
        origins, sizes = np.array(self._given.origins), np.abs(self.drift)
        return set(origins.tolist()) - set(origins[sizes > _NEGLIGIBLE * sizes.max()].tolist())

    def estimate(self, y: Floats, with_objective: bool) -> float:
        """About what `prove` would give."""
        slopes = self._by_columns(y) + self._costs * with_objective
        return float(np.minimum(slopes * self._lows, slopes * self._highs).sum())

    def prove(self, y: Floats, with_objective: bool) -> int:
        """A lower bound on the objective, or on 0: the least that it can be with the rows added."""
        real = y * self._row_scale
        scale = max(1, int(_PRECISION / max(float(np.abs(real).max(initial=0)), 2.0**-20)))
        multipliers = np.array([round(each * scale) for each in real.tolist()], object)
        slopes = np.zeros(len(self._lows), object)
        np.add.at(slopes, self._column, self._integers * multipliers[self._row])
        for column, coefficient in self._objective if with_objective else ():
            slopes[column] += coefficient * scale
        bounds = zip(slopes.tolist(), self._given.lows, self._given.highs, strict=True)
        return int(-(-sum(min(slope * low, slope * high) for slope, low, high in bounds) // scale))
