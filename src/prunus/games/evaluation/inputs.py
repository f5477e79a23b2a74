"""What a plain network sees of a position: the `(index, amount)` pairs whose amounts are not 0.

The rules compiler compiles these methods along with the game, so they are plain Python. New
networks of this kind see a game's `Features`. The other parts are those of stored weights of
version 1, each of which describes one value with `size` inputs from `at` on.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from prunus.games.core.position import describe

Pairs = Iterator[tuple[int, float]]


@dataclass(frozen=True)
class Features:
    """The game's own."""

    size: int
    sparse: bool

    def of(self, game: Any, at: int) -> Pairs:
        if self.sparse:
            yield from game.sparse_features()
        else:
            count = 0
            for amount in game.features():
                yield count, amount
                count += 1
            if count != self.size:
                yield -1, 0.0


@dataclass(frozen=True)
class Whole:
    """An integer: the band that it is in, unless that is the usual one; its size; and its bits."""

    low: int
    step: int
    bands: int
    usual: int
    scale: float
    bits: int

    @property
    def size(self) -> int:
        return self.bands + 1 + self.bits

    def of(self, value: Any, at: int) -> Pairs:
        number = int(value)
        if self.bands:
            band = min(max((number - self.low) // self.step, 0), self.bands - 1)
            yield at + band, float(band != self.usual)
        if self.scale:
            yield at + self.bands, number * self.scale
        if self.bits:
            rest = number & (1 << self.bits) - 1
            while rest:
                yield at + self.bands + (rest ^ (rest - 1)).bit_length(), 1.0
                rest &= rest - 1


@dataclass(frozen=True)
class Real:
    scale: float
    size = 1

    def of(self, value: Any, at: int) -> Pairs:
        yield at, value * self.scale


@dataclass(frozen=True)
class Choice:
    """One of a few values, other than the usual one."""

    values: tuple[Any, ...]
    usual: str | int | None

    @property
    def size(self) -> int:
        return len(self.values)

    def of(self, value: Any, at: int) -> Pairs:
        for place, known in enumerate(self.values):
            if value == known:
                yield at + place, 1.0


@dataclass(frozen=True)
class Maybe:
    part: Part

    @property
    def size(self) -> int:
        return 1 + self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        if value is not None:
            yield at, 1.0
            yield from self.part.of(value, at + 1)


@dataclass(frozen=True)
class Row:
    """A list, tuple or array of like values."""

    length: int
    part: Part

    @property
    def size(self) -> int:
        return self.length * self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        for place in range(self.length):
            yield from self.part.of(value[place], at + place * self.part.size)


@dataclass(frozen=True)
class Member:
    """An attribute or an item of a value, and then its other members."""

    key: str | int
    part: Part
    rest: Member | None

    @property
    def size(self) -> int:
        return self.part.size + (0 if self.rest is None else self.rest.size)

    def of(self, value: Any, at: int) -> Pairs:
        key = self.key
        yield from self.part.of(getattr(value, key) if isinstance(key, str) else value[key], at)
        if self.rest is not None:
            yield from self.rest.of(value, at + self.part.size)


@dataclass(frozen=True)
class Bag:
    """Anything else, such as a set or a string, by hashes of what it holds."""

    size: int

    def of(self, value: Any, at: int) -> Pairs:
        for item in contents(value):
            yield at + checksum(item) % self.size, 1.0


def checksum(item: Any) -> int:
    """Stored weights depend on it. `compiling.spelling` has the twin that compiles."""
    return zlib.crc32(describe(item).encode(errors="replace"))


def contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return list(value)
    return list(enumerate(value)) if hasattr(value, "__len__") else [value]


Part = Whole | Real | Choice | Maybe | Row | Member | Bag
Inputs = Features | Member
