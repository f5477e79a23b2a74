"""Many linear sums as one matrix in compressed sparse rows (CSR)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers

_NONE = np.empty(0, np.int64)


def starts_of(lengths: Any) -> Integers:
    """Where each of some consecutive runs starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def places_in(firsts: Integers, starts: Integers) -> Integers:
    """The places of runs that begin at `firsts`, and are as long as those that `starts` bounds."""
    places: Integers = np.repeat(firsts - starts[:-1], np.diff(starts))
    places += np.arange(len(places))
    return places


def distinct(indices: Integers) -> Integers:
    """Each once, in order. They are not negative."""
    if len(indices) and indices.max() < 8 * len(indices):
        return np.flatnonzero(np.bincount(indices))
    ordered = np.sort(indices)  # `np.unique` goes by hashes, which is ten times as slow.
    return np.compress(np.diff(ordered, prepend=-1) != 0, ordered)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Row `r` is `constants[r]` plus the terms from `starts[r]` up to `starts[r + 1]`.

    A term is a coefficient times the variable with an index. Every operation leaves a variable
    at most once in a row, and that with a coefficient of 0 if its terms cancel. The caller sees
    to it that nothing overflows.
    """

    starts: Integers
    indices: Integers
    coefficients: Integers
    constants: Integers

    @classmethod
    def of_constants(cls, constants: Integers) -> Matrix:
        return cls(np.broadcast_to(np.int64(0), len(constants) + 1), _NONE, _NONE, constants)

    @classmethod
    def of_variables(cls, indices: Integers, constants: Integers) -> Matrix:
        ones = np.broadcast_to(np.int64(1), len(indices))
        return cls(np.arange(len(indices) + 1), indices, ones, constants)

    def __len__(self) -> int:
        return len(self.constants)

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)

    def take(self, rows: Integers, factors: Integers | None = None) -> Matrix:
        """Some rows, perhaps each times a factor."""
        if factors is None and len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return self
        firsts, constants = self.starts[rows], self.constants[rows]
        lengths = self.starts[rows + 1] - firsts
        if factors is not None:
            lengths[factors == 0] = 0
            constants *= factors
        starts = starts_of(lengths)
        places = places_in(firsts, starts)
        coefficients = self.coefficients[places]
        if factors is not None:
            coefficients *= np.repeat(factors, lengths)
        return Matrix(starts, self.indices[places], coefficients, constants)

    def plus(self, other: Matrix, sign: int) -> Matrix:
        """Row by row, with the other's terms, times `sign`, after these."""
        constants = self.constants + sign * other.constants
        if not len(other.indices):
            return replace(self, constants=constants)
        starts = self.starts + other.starts
        indices, coefficients = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int64)
        for part, firsts, factor in (
            (self, starts[:-1], 1),
            (other, starts[:-1] + self.lengths, sign),
        ):
            places = places_in(firsts, part.starts)
            indices[places], coefficients[places] = part.indices, factor * part.coefficients
        return Matrix(starts, indices, coefficients, constants).merged()

    def grouped(self, count: int, size: int) -> Matrix:
        """The sums of `count` runs of `size` rows."""
        starts = self.starts[np.arange(count + 1) * size]
        constants = self.constants.reshape(count, size).sum(axis=1)
        return Matrix(starts, self.indices, self.coefficients, constants).merged()

    def merged(self) -> Matrix:
        """With the terms of one variable in a row added to the first of them."""
        if not len(self.indices):
            return self
        keys = np.repeat(np.arange(len(self)) * (int(self.indices.max()) + 1), self.lengths)
        keys += self.indices
        if (keys[1:] > keys[:-1]).all():
            return self
        if (is_first := np.diff(np.sort(keys), prepend=-1) != 0).all():
            return self
        order, firsts = keys.argsort(kind="stable"), np.flatnonzero(is_first)
        coefficients, kept = np.empty(len(keys), np.int64), np.zeros(len(keys), bool)
        coefficients[order[firsts]] = np.add.reduceat(self.coefficients[order], firsts)
        kept[order[firsts]] = True
        return replace(self, coefficients=coefficients).keeping(kept)

    def without_zeros(self) -> Matrix:
        return self.keeping(self.coefficients != 0)

    def keeping(self, kept: NDArray[np.bool_]) -> Matrix:
        """With only some of the terms."""
        if kept.all():
            return self
        starts = starts_of(kept)[self.starts]
        return Matrix(starts, self.indices[kept], self.coefficients[kept], self.constants)

    def totals(self, values: Any) -> Integers:
        """For each row, the sum of the values of its terms. The first axis runs over the terms."""
        # A running total may wrap around, but differences that fit in 64 bits are still exact.
        running = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
        np.cumsum(values, axis=0, out=running[1:])
        return np.diff(running[self.starts], axis=0)

    def evaluate(self, codes: Integers) -> Integers:
        """The first axis runs over all variables in `codes`, and over the rows in the result."""
        across = (-1, *[1] * (codes.ndim - 1))
        products = codes[self.indices] * self.coefficients.reshape(across)
        return self.totals(products) + self.constants.reshape(across)
