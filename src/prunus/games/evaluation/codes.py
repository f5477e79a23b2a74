"""Codes: a small value, such as a cell, a card or a square, as a number below `count`.

The rules compiler compiles the simpler `of` methods, so they are plain Python. Every value gets a
code, even one of a kind that the survey never met. `traits` says what a code has in common with
others, such as a card's suit, so that training can learn them together.
"""

from __future__ import annotations

import enum
import math
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

Traits = list[tuple[Hashable, float]]

NONE, NUMBER, TEXT, SEQUENCE, SET, DICT = "None", "a number", "text", "a list", "a set", "a dict"

PRIME = 32749
"""The count of a hash. Four of them still combine within 63 bits."""


def kind_of(value: Any) -> str:
    """One of the kinds above, or else the name of the class."""
    if value is None:
        return NONE
    if isinstance(value, int | float | np.number | np.bool_):
        return NUMBER
    if isinstance(value, enum.Enum):
        return type(value).__name__
    if isinstance(value, str):
        return TEXT
    if isinstance(value, list | tuple | deque | bytes | bytearray | np.ndarray):
        return SEQUENCE
    if isinstance(value, set | frozenset):
        return SET
    return DICT if isinstance(value, dict) else type(value).__name__


@dataclass(frozen=True)
class Level:
    """A number, by the step of a ladder that it is on."""

    low: float
    step: float
    count: int

    def of(self, value: Any) -> int:
        if isinstance(value, float | np.floating) or isinstance(self.step, float):
            steps = (value - self.low) / self.step
            return int(min(steps, self.count - 1)) if steps > 0 else 0
        return int(min(max(int(value) - self.low, 0) // self.step, self.count - 1))

    def traits(self, code: int) -> Traits:
        """Its size, and its nearness to a few evenly spaced knots."""
        if self.count < 4:
            return []
        knot, part = divmod(code / math.sqrt(self.count), 1)
        return [("size", 2 * code / self.count), (knot, 1 - part), (knot + 1, part)]


@dataclass(frozen=True)
class Among:
    """One of some words or numbers. Any other is taken for the first."""

    values: tuple[Any, ...]

    @property
    def count(self) -> int:
        return len(self.values)

    def of(self, value: Any) -> int:
        return self.values.index(value) if value in self.values else 0

    def traits(self, code: int) -> Traits:
        """Words such as `e4` and `QS` are made of their letters."""
        word = self.values[code]
        is_short = isinstance(word, str) and len(word) in range(2, 6) and self.count > 8
        return [(letter, 1.0) for letter in enumerate(word)] if is_short else []


@dataclass(frozen=True)
class Bit:
    """An integer that stands for a set with one member, such as a square of a bitboard."""

    count: int

    def of(self, value: Any) -> int:
        return min(int(value).bit_length(), self.count - 1)

    def traits(self, code: int) -> Traits:
        return []


@dataclass(frozen=True)
class Hashed:
    """What is left of a code with too many values or, with none, of an integer."""

    code: Code | None
    count: int

    def of(self, value: Any) -> int:
        return (int(value) if self.code is None else self.code.of(value)) % self.count

    def traits(self, code: int) -> Traits:
        return []


@dataclass(frozen=True)
class Digest:
    """A hash of the items of a collection, such as an edge given by its two ends."""

    item: Code
    is_ordered: bool
    count = PRIME

    def of(self, value: Any) -> int:
        total = 0
        for item in value:
            total = self.mix(total, self.item.of(item))
        return total

    def mix(self, total: int, code: int) -> int:
        return ((total * 251 if self.is_ordered else total) + (code + 2) ** 3) % PRIME

    def traits(self, code: int) -> Traits:
        return []


@dataclass(frozen=True)
class Field:
    """An attribute or an item of a value, combined with its other fields. A missing item is 0."""

    key: str | int
    code: Code
    rest: Field | None

    @property
    def count(self) -> int:
        return self.code.count * (1 if self.rest is None else self.rest.count)

    def of(self, value: Any) -> int:
        key = self.key
        if isinstance(key, str):
            own = self.code.of(getattr(value, key))
        else:
            own = self.code.of(value[key]) if key < len(value) else 0
        return own if self.rest is None else own * self.rest.count + self.rest.of(value)

    def traits(self, code: int) -> Traits:
        if self.rest is None:
            return self.code.traits(code)
        own, others = divmod(code, self.rest.count)
        rest = self.rest.traits(others)
        if self.rest.rest is None:
            rest = [*rest, ((self.rest.key, others), 1.0)]
        named = [((self.key, name), amount) for name, amount in self.code.traits(own)]
        return [((self.key, own), 1.0), *named, *rest]


@dataclass(frozen=True)
class Case:
    """A value of one kind, with codes before those of the other kinds."""

    of_kind: str
    code: Code
    rest: Case | None

    @property
    def count(self) -> int:
        return self.code.count + (0 if self.rest is None else self.rest.count)

    def of(self, value: Any) -> int:
        if kind_of(value) == self.of_kind:
            return self.code.of(value)
        return 0 if self.rest is None else self.code.count + self.rest.of(value)

    def traits(self, code: int) -> Traits:
        if self.rest is not None and code >= self.code.count:
            return self.rest.traits(code - self.code.count)
        return [((self.of_kind, name), amount) for name, amount in self.code.traits(code)]


@dataclass(frozen=True)
class Only:
    """A kind that has one value."""

    count = 1

    def of(self, value: Any) -> int:
        return 0

    def traits(self, code: int) -> Traits:
        return []


Code = Level | Among | Bit | Hashed | Digest | Field | Case | Only
