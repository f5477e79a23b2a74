"""A position, or a move, as a row of *slots* that each hold a code.

A move changes few slots, and that is all that a network has to catch up with. Each part describes
one value with `size` slots from `at` on. The slots start at 0, and `of` yields `(slot, amount)`
pairs to add to them. `codegen.encoder` writes the same as machine code.

`counts` says how many codes each slot has, and `meanings` lists the traits of each. Those overlap,
so that what is learned of a piece on one square carries over to the others.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from prunus.games.core.game import defines
from prunus.games.evaluation.codes import NUMBER, TEXT, Case, Code, Level, Traits, kind_of
from prunus.native.lanes import LANES

Pairs = Iterator[tuple[int, int]]
Meanings = list[list[Traits]]

ATTRIBUTES, OBSERVATION, INPUTS = VIEWS = "attributes", "observation", "inputs"
"""What is encoded: the position itself, or what the method of that name returns."""

_ANYWHERE = "*"


def _named(name: Hashable, meanings: Meanings) -> Meanings:
    return [[[((name, trait), x) for trait, x in code] for code in slot] for slot in meanings]


def _shared(names: list[Traits], meanings: Meanings) -> Meanings:
    """The same slots several times, each time under all of its names.

    Past the first two, a name goes only with a code's first trait, which is the code itself.
    """
    return [
        [
            [
                ((name, trait), x * y)
                for place, (name, y) in enumerate(own)
                for trait, x in (code if place < 2 else code[:1])
            ]
            for code in slot
        ]
        for own in names
        for slot in meanings
    ]


def _keyed(key: Code, meanings: Meanings) -> Meanings:
    names = [[((at,), 1.0), (_ANYWHERE, 1.0), *key.traits(at)] for at in range(key.count)]
    return _shared(names, meanings)


def _codes(code: Code) -> list[Traits]:
    return [[((each,), 1.0), *code.traits(each)] for each in range(code.count)]


@dataclass(frozen=True)
class Cell:
    code: Code
    size = 1

    def of(self, value: Any, at: int) -> Pairs:
        yield at, self.code.of(value)

    def counts(self) -> list[int]:
        return [self.code.count]

    def meanings(self) -> Meanings:
        return [_codes(self.code)]


@dataclass(frozen=True)
class Digits:
    """An integer such as a bitboard, a few bits to a slot."""

    size: int
    bits: int

    def of(self, value: Any, at: int) -> Pairs:
        for place in range(self.size):
            yield at + place, int(value) >> self.bits * place & (1 << self.bits) - 1

    def counts(self) -> list[int]:
        return [1 << self.bits] * self.size

    def meanings(self) -> Meanings:
        digits: list[Traits] = [
            [((digit,), 1.0), *((bit, 1.0) for bit in range(self.bits) if digit >> bit & 1)]
            for digit in range(1 << self.bits)
        ]
        return [
            [
                [*(((place, name), x) for name, x in own), (_ANYWHERE, digit.bit_count())]
                for digit, own in enumerate(digits)
            ]
            for place in range(self.size)
        ]


@dataclass(frozen=True)
class Items:
    """The first items of a sequence or, if the length is negative, the last ones."""

    length: int
    part: Part

    @property
    def size(self) -> int:
        return abs(self.length) * self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        for place in range(min(abs(self.length), len(value))):
            item = value[place] if self.length > 0 else value[-1 - place]
            yield from self.part.of(item, at + place * self.part.size)

    def counts(self) -> list[int]:
        return self.part.counts() * abs(self.length)

    def meanings(self) -> Meanings:
        names: list[Traits] = [[(at, 1.0), (_ANYWHERE, 1.0)] for at in range(abs(self.length))]
        return _shared(names, self.part.meanings())


@dataclass(frozen=True)
class Length:
    code: Level
    size = 1

    def of(self, value: Any, at: int) -> Pairs:
        yield at, self.code.of(len(value))

    def counts(self) -> list[int]:
        return [self.code.count]

    def meanings(self) -> Meanings:
        return [_codes(self.code)]


@dataclass(frozen=True)
class Counts:
    """How often a collection holds each value, up to `most` times."""

    code: Code
    most: int

    @property
    def size(self) -> int:
        return self.code.count

    def of(self, value: Any, at: int) -> Pairs:
        for item in value:
            yield at + self.code.of(item), 1

    def counts(self) -> list[int]:
        return [self.most + 1] * self.size

    def meanings(self) -> Meanings:
        times = range(self.most + 1)
        slots = _keyed(self.code, [[[("times", count / self.most**0.5)] for count in times]])
        if self.most > 1:
            for at, slot in enumerate(slots):
                for count in times:
                    slot[count].append(((at, count), 1.0))
        return slots


@dataclass(frozen=True)
class Entries:
    """A dict, with slots for each key that it may have."""

    key: Code
    part: Part

    @property
    def size(self) -> int:
        return self.key.count * self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        for key, item in value.items():
            yield from self.part.of(item, at + self.key.of(key) * self.part.size)

    def counts(self) -> list[int]:
        return self.part.counts() * self.key.count

    def meanings(self) -> Meanings:
        return _keyed(self.key, self.part.meanings())


@dataclass(frozen=True)
class Entry:
    """One item of a dict that serves as a record."""

    key: str
    part: Part

    @property
    def size(self) -> int:
        return self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        if self.key in value:
            yield from self.part.of(value[self.key], at)

    def counts(self) -> list[int]:
        return self.part.counts()

    def meanings(self) -> Meanings:
        return self.part.meanings()


@dataclass(frozen=True)
class Branch:
    """An attribute or an item of a value or, with no key, all of it; and then its other parts."""

    key: str | int | None
    part: Part
    rest: Branch | None

    @property
    def size(self) -> int:
        return self.part.size + (0 if self.rest is None else self.rest.size)

    def of(self, value: Any, at: int) -> Pairs:
        key = self.key
        if key is None:
            yield from self.part.of(value, at)
        elif isinstance(key, str):
            yield from self.part.of(getattr(value, key), at)
        elif key < len(value):
            yield from self.part.of(value[key], at)
        if self.rest is not None:
            yield from self.rest.of(value, at + self.part.size)

    def counts(self) -> list[int]:
        return self.part.counts() + ([] if self.rest is None else self.rest.counts())

    def meanings(self) -> Meanings:
        rest = [] if self.rest is None else self.rest.meanings()
        return _named(len(rest), self.part.meanings()) + rest


@dataclass(frozen=True)
class When:
    """A part that applies only to values of one kind."""

    of_kind: str
    part: Part

    @property
    def size(self) -> int:
        return self.part.size

    def of(self, value: Any, at: int) -> Pairs:
        if kind_of(value) == self.of_kind:
            yield from self.part.of(value, at)

    def counts(self) -> list[int]:
        return self.part.counts()

    def meanings(self) -> Meanings:
        return self.part.meanings()


Part = Cell | Digits | Items | Length | Counts | Entries | Entry | Branch | When


@dataclass(frozen=True)
class Encoding:
    """All that a network sees of a game."""

    view: str
    position: Part
    move: Part

    @property
    def room(self) -> int:
        """The position's slots, made up to whole vectors."""
        return -(-self.position.size // LANES) * LANES

    @property
    def size(self) -> int:
        return self.position.size

    def of(self, game: Any) -> Pairs:
        if self.view == OBSERVATION:
            yield from self.position.of(game.observation(max(game.player, 0)), 0)
        elif self.view == INPUTS:
            yield from self.position.of(game.inputs(), 0)
        else:
            yield from self.position.of(game, 0)


def misfit(encoding: Encoding, game: Any) -> str | None:
    """What the game had when it was surveyed, if this one plainly differs."""
    view = encoding.view
    if (view == OBSERVATION) != defines(game, OBSERVATION):
        return "observation()" if view == OBSERVATION else "nothing hidden"
    if view == ATTRIBUTES:
        return _misfit(encoding.position, game, "self")
    return None if defines(game, view) else f"{view}(), which this lacks"


def _misfit(part: Part | None, value: Any, where: str) -> str | None:
    match part:
        case Branch(key=str(key)):
            if not hasattr(value, key):
                return f"{where}.{key}, which this lacks"
            own = _misfit(part.part, getattr(value, key), f"{where}.{key}")
            return own or _misfit(part.rest, value, where)
        case When(part=Items() as items) if kind_of(value) == part.of_kind:
            if len(value) != items.length:
                return f"{items.length} items in {where}, and this has {len(value)}"
            return _misfit(items.part, value[0], f"{where}[0]")
        case When() if kind_of(value) == part.of_kind:
            return _misfit(part.part, value, where)
        case Cell(code=Case(rest=None) as code) if {code.of_kind, kind_of(value)} == {NUMBER, TEXT}:
            return f"{code.of_kind} in {where}, and this has {value!r:.40}: learn them again"
    return None


def filled(pairs: Pairs, size: int) -> list[int]:
    codes = [0] * size
    for slot, amount in pairs:
        codes[slot] += amount
    return codes
