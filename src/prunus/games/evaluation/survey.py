"""Choosing a game's encoding, from the values that its positions and moves take in random games."""

from __future__ import annotations

import dis
import enum
import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from types import FunctionType
from typing import Any, TypeVar

from prunus.compiler.introspection import attributes, is_plain, is_plain_instance, is_record
from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.game import CHANCE, Game, after, defines, legal_moves
from prunus.games.core.hidden import is_hidden
from prunus.games.core.limits import MAX_MOVE_SLOTS, MAX_SLOTS
from prunus.games.core.position import describe
from prunus.games.evaluation.codes import (
    DICT,
    NONE,
    NUMBER,
    PRIME,
    SEQUENCE,
    SET,
    TEXT,
    Among,
    Bit,
    Case,
    Code,
    Digest,
    Field,
    Hashed,
    Level,
    Only,
    kind_of,
)
from prunus.games.evaluation.slots import (
    ATTRIBUTES,
    INPUTS,
    OBSERVATION,
    Branch,
    Cell,
    Counts,
    Digits,
    Encoding,
    Entries,
    Entry,
    Items,
    Length,
    Part,
    When,
)

T = TypeVar("T")

_POSITIONS, _GAMES, _LONGEST_GAME = 1500, 12, 300
_MOST_VALUES = 6000
"""Of one part, to look at. A large board shows all its kinds of cell in a few positions."""
_DEEPEST = 5
_RARE = 8
"""A value is rare if it comes this many times less often than the average one."""

_LEVELS = 64
_CELL_CODES, _ITEM_CODES, _MOVE_CODES = 128, 512, 4096
"""The most codes of a cell, of the items of a collection, and of a move."""
_FEW_FIELDS, _SHORT_LIST, _LATEST = 4, 10, 2
_LARGEST_COUNT, _MOST_BITS = 1 << 14, 512
"""A larger integer is taken for a set of bits."""
_HASH_BITS = 12
"""An attribute is taken for a hash if every change of it flips about this many bits, or more."""


def random_games(game: Game, deals: Callable[[int], Game] | None = None) -> list[list[Game]]:
    chooser, games = random.Random(0), list[list[Game]]()
    while sum(map(len, games)) < _POSITIONS or len(games) < _GAMES:
        games.append(line := [deals(len(games)) if deals else game])
        while len(line) < _LONGEST_GAME and (moves := _possible(line[-1].copy())):
            line.append(after(line[-1], chooser.choice(in_order(moves))))
    return games


def in_order(moves: list[Any]) -> list[Any]:
    """Moves that come from a set of strings have another order in each process."""
    return sorted(moves, key=repr if is_plain(moves[0]) else describe)


def _possible(game: Any) -> list[Any]:
    if game.outcome() is None and game.player == CHANCE:
        return [event for event, probability in game.chances() if probability > 0]
    return legal_moves(game)


def encoding_of(
    games: list[list[Game]], unread: Collection[str] = ()
) -> tuple[Encoding, dict[str, str]]:
    """The encoding; and the numbers and words that never change, such as the size of the board."""
    game = games[0][0]
    positions: list[Any] = [each for line in games for each in line[: max(len(line) - 1, 1)]]
    names = [
        name
        for name in sorted(attributes(positions[-1]))
        if not isinstance(getattr(type(game), name, None), cached_property) and hasattr(game, name)
    ]
    columns = {name: [getattr(each, name) for each in positions] for name in names}
    movers = [each for each in positions if each.player != CHANCE]
    survey = _Survey(positions)
    if is_hidden(game):
        view, part = OBSERVATION, survey.part([each.observation(each.player) for each in movers])
    elif defines(game, "inputs"):
        view, part = INPUTS, survey.part([each.inputs() for each in positions])
    else:
        # Whose turn it is chooses the network's head.
        wanted = [n for n in names if n != "player" and n not in unread and not _is_hash(games, n)]
        view, part = ATTRIBUTES, _branches([(n, survey.part(columns[n])) for n in wanted])
    if part is None and all(len(line) <= 2 for line in games):
        raise RulesError(f"{type(game).__name__} ends after one move, so nothing can be learned")
    if part is None:
        what = "no attribute" if view == ATTRIBUTES else f"nothing in {view}()"
        raise RulesError(f"{what} of {type(game).__name__} changes, so nothing can be learned")
    if part.size > MAX_SLOTS:
        raise LimitError(
            f"a position takes {part.size:,} inputs, and the limit is {MAX_SLOTS:,}: "
            "let inputs() return the part that matters"
        )
    moves = [
        move
        for each in _some(movers, _POSITIONS // 3)
        for move in in_order(legal_moves(each.copy()))
    ]
    settings = {
        name: repr(values[0])
        for name, values in columns.items()
        if type(values[0]) in (int, str, bool) and _is_constant(values) and not _is_set(game, name)
    }
    return Encoding(view, part, survey.move(moves)), settings


def _is_set(game: Game, name: str) -> bool:
    """Whether a method may change an attribute, though no random game did."""
    members = (item for base in type(game).__mro__ for item in vars(base).items())
    return any(
        step.opname == "STORE_ATTR" and step.argval == name
        for title, member in members
        if isinstance(member, FunctionType) and title not in ("__init__", "__post_init__", "copy")
        for step in dis.get_instructions(member)
    )


def _is_hash(games: list[list[Game]], name: str) -> bool:
    """A bitboard changes by a few bits early in a game. A hash, or a list of them, never does."""
    flips = []
    for line in games:
        values = [getattr(position, name) for position in line[:3]]
        for a, b in pairwise(x if type(x) in (list, tuple) else [x] for x in values):
            pairs = zip(a, b, strict=False)
            flips += [(x ^ y).bit_count() for x, y in pairs if type(x) is type(y) is int and x != y]
    return bool(flips) and min(flips) > _HASH_BITS


def _some(values: Sequence[T], most: int = _MOST_VALUES) -> Sequence[T]:
    return values if len(values) <= most else random.Random(0).sample(values, most)


def _by_kind(values: Sequence[Any]) -> dict[str, list[Any]]:
    """`None` comes first, so that it has the code of a slot that nothing fills."""
    groups: dict[str, list[Any]] = {}
    for value in values:
        groups.setdefault(kind_of(value), []).append(value)
    return dict(sorted(groups.items(), key=lambda group: (group[0] != NONE, group[0])))


def _branches(parts: Sequence[tuple[Any, Part | None]]) -> Branch | None:
    rest = None
    for key, part in reversed(parts):
        rest = rest if part is None else Branch(key, part, rest)
    return rest


def _fields(values: Sequence[Any]) -> dict[Any, list[Any]]:
    """The attributes of objects of one class, or the items of short sequences."""
    if isinstance(values[0], enum.Enum):
        key = "value" if all(type(value.value) is int for value in values) else "name"
        return {key: [getattr(value, key) for value in values]}
    if isinstance(values[0], complex):
        return {key: [getattr(value, key) for value in values] for key in ("real", "imag")}
    if kind_of(values[0]) == SEQUENCE:
        longest = max(map(len, values))
        return {at: [v[at] for v in values if at < len(v)] for at in range(longest)}
    if values[0] is None or not is_plain_instance(values[0]):
        return {}
    names = sorted(set.intersection(*(set(attributes(value)) for value in values)))
    return {name: [getattr(value, name) for value in values] for name in names}


def _level(numbers: Sequence[Any], most: int = _LEVELS) -> Level:
    """With room to spare past a rare extreme, since good play goes where random play does not."""
    tally = Counter(number for number in numbers if math.isfinite(number)) or Counter([0])
    if not all(number == int(number) for number in tally):
        low, high = float(min(tally)), float(max(tally))
        return Level(low - (high - low) / 8, 1.25 * ((high - low) or 1) / most, most)
    low, high = int(min(tally)), int(max(tally))
    span = high - low
    spare = min(span // 2, (most - 1 - span) // 2) if span < most else span // 3
    below, above = (spare * (_RARE * span * tally[end] < len(numbers)) for end in (low, high))
    low, high = low - below if low < 0 else max(low - below, 0), high + above
    step = (high - low) // most + 1
    return Level(low, step, (high - low) // step + 1)


def _number(numbers: Sequence[Any], most: int, exact: bool) -> Code | None:
    tally = Counter(numbers)
    if len(tally) == 1:
        return Only()
    if not all(math.isfinite(number) and number == int(number) for number in tally):
        return _level(numbers)
    whole = [int(number) for number in tally]
    span = max(whole) - min(whole)
    if span >= _LEVELS and all(number.bit_count() <= 1 and number >= 0 for number in whole):
        return Bit(max(whole).bit_length() + 2)
    if span < (most if exact else _LEVELS):
        return _level(numbers, max(span + 1, _LEVELS))
    if len(whole) <= _LEVELS // 4:
        return _among(Counter(map(int, numbers)))
    return None if exact or span > _LARGEST_COUNT else _level(numbers)


def _among(tally: Counter[Any]) -> Among:
    """The commonest comes first, since it stands for any value that is not among them."""
    usual = max(values := sorted(tally), key=tally.__getitem__)
    return Among((usual, *(value for value in values if value != usual)))


def _compact(code: Code, values: Sequence[Any], most: int) -> Hashed:
    """The fewest codes that keep the values apart, with room for those that are yet to come."""
    distinct = {code.of(value) for value in values}
    counts = range(min(2 * len(distinct), most // 2) | 1, most, 2)
    return Hashed(code, max(counts, key=lambda n: (len({each % n for each in distinct}), -n)))


def _is_constant(values: Sequence[Any]) -> bool:
    first = describe(values[0])
    return all(value is values[0] or describe(value) == first for value in values)


class _Survey:
    def __init__(self, positions: Sequence[Any]) -> None:
        self._known = {id(position) for position in positions}
        """Objects that have their slots. Another reference to one need only say which it is."""
        self._path: list[type] = []

    @contextmanager
    def _fields(self, values: Sequence[Any]) -> Iterator[dict[Any, list[Any]]]:
        fields, kind = _fields(values) if len(self._path) < _DEEPEST else {}, type(values[0])
        is_circular = kind in self._path and kind_of(values[0]) != SEQUENCE
        if is_circular or all(id(value) in self._known for value in values):
            fields = {key: own for key, own in fields.items() if all(map(is_plain, own[:20]))}
        self._path.append(kind)
        yield {key: own for key, own in fields.items() if not callable(own[0])}
        self._path.pop()

    def code(self, values: Sequence[Any], most: int, *, exact: bool = True) -> Code | None:
        """`None` if there would be more than `most`. Unless `exact`, near numbers may share one."""
        rest = None
        for kind, group in reversed(_by_kind(values).items()):
            if (code := self._code(kind, group, most, exact)) is None:
                return None
            rest = Case(kind, code, rest)
        return rest if rest is None or rest.count <= most else None

    def _code(self, kind: str, values: list[Any], most: int, exact: bool) -> Code | None:
        if kind == NUMBER:
            return _number(values, most, exact)
        if kind == TEXT:
            return _among(Counter(map(str.__str__, values)))
        if kind in (SET, DICT) or (kind == SEQUENCE and max(map(len, values)) > _FEW_FIELDS):
            return None
        rest = None
        with self._fields(values) as fields:
            for key, column in reversed(fields.items()):
                padded = column if len(column) == len(values) else [None, *column]
                if (code := self.code(padded, most)) is None:
                    return None
                rest = rest if code.count == 1 else Field(key, code, rest)
        return rest or Only()

    def _hash(self, values: Sequence[Any]) -> Code:
        """A code of any size. It may have to take two values for one."""
        if code := self.code(values, PRIME):
            return code
        rest = None
        for kind, group in _by_kind(values).items():
            code = Hashed(None, PRIME) if kind == NUMBER else Only()
            if kind in (SEQUENCE, SET, DICT, TEXT):
                if items := _some([item for value in group for item in value]):
                    code = Digest(self._hash(items), kind in (SEQUENCE, TEXT))
            elif kind != NUMBER:
                with self._fields(group) as fields:
                    field = None
                    for key, column in fields.items():
                        field = Field(key, self._hash(column), field)
                        if field.count > PRIME**2:
                            break
                code = Hashed(field, PRIME) if field else code
            rest = Case(kind, code, rest)
        assert rest is not None
        return Hashed(rest, PRIME)

    def _item(self, items: Sequence[Any], most: int = _ITEM_CODES) -> Code:
        items = _some(items, 4 * _MOST_VALUES)
        return self.code(items, most) or _compact(self._hash(items), items, most)

    def part(self, values: Sequence[Any], *, may_lack: bool = False) -> Part | None:
        """`None` if the values are all alike. With `may_lack`, no value at all is told apart."""
        if not values or callable(values[0]) or (not may_lack and _is_constant(values)):
            return None
        values = (
            values if is_plain(values[0]) and len(values) < 50 * _MOST_VALUES else _some(values)
        )
        groups = _by_kind([None, *values] if may_lack else values)
        if not any(_is_board(kind, group) for kind, group in groups.items()):
            code = self.code([None, *values] if may_lack else values, _CELL_CODES, exact=False)
            if code is not None:
                return Cell(code) if code.count > 1 else None
        kinds = None
        for kind in reversed(groups):
            kinds = Case(kind, Only(), kinds)
        assert kinds is not None
        parts: list[Part | None] = [Cell(kinds) if len(groups) > 1 else None]
        for kind, group in groups.items():
            if kind != NONE and (part := self._part(kind, _some(group))):
                parts.append(When(kind, part))
        return _together(parts)

    def _part(self, kind: str, values: Sequence[Any]) -> Part | None:
        if kind == NUMBER:
            if code := _number(values, _CELL_CODES, False):
                return Cell(code)
            bits = min(max(int(value).bit_length() for value in values), _MOST_BITS)
            return Digits(-(-bits // 8) * 2, 4)
        if kind == DICT:
            return self._entries(values)
        if kind == SET:
            return self._counts(values)
        lengths = set(map(len, values)) if kind in (SEQUENCE, TEXT) else set()
        if len(lengths) > 1:
            return self._growing(values, max(lengths))
        if lengths and not _is_record(values):
            part = self.part([item for value in values for item in value])
            return part and Items(lengths.pop(), part)
        with self._fields(values) as fields:
            if not (lengths or is_record(type(values[0]))):
                self._known.update(map(id, values))
            return _branches([(key, self.part(own)) for key, own in fields.items()])

    def _counts(self, values: Sequence[Any]) -> Counts | None:
        if not (items := [item for value in values for item in value]):
            return None
        code = self._item(items)
        tallies = (Counter(map(code.of, value)) for value in _some(values, _POSITIONS // 3))
        return Counts(code, min(max(max(tally.values(), default=1) for tally in tallies), _LEVELS))

    def _growing(self, values: Sequence[Any], longest: int) -> Part | None:
        """A hand, a pile, a column of stones or a history: there is no telling which."""
        items = [item for value in values for item in value]
        is_codable = self.code(_some(items), _ITEM_CODES) is not None
        each = self.part(items, may_lack=True)
        is_ordered = not all(map(_is_sorted, _some(values, _POSITIONS // 3)))
        length = min(longest, MAX_SLOTS // (2 * each.size) + 1) if each else 0
        first = length if not is_codable or longest <= (_SHORT_LIST if is_ordered else 3) else 0
        last = min(_LATEST, longest - 1) if is_ordered else 0
        return _together(
            [
                Length(_level(list(map(len, values)))),
                self._counts(values) if is_codable else None,
                Items(first, each) if each and first else None,
                Items(-last, each) if each and last else None,
            ]
        )

    def _entries(self, values: Sequence[Any]) -> Part | None:
        if not (keys := [key for value in values for key in value]):
            return None
        lacks = len(set(map(frozenset, values))) > 1
        names = list(values[0])
        if not lacks and len(names) <= _SHORT_LIST and all(type(name) is str for name in names):
            parts = {name: self.part([value[name] for value in values]) for name in names}
            return _together([part and Entry(name, part) for name, part in parts.items()])
        part = self.part([item for value in values for item in value.values()], may_lack=lacks)
        return part and Entries(self._item(keys), part)

    def move(self, moves: Sequence[Any]) -> Part:
        """One slot if that is affordable, or else one for each of the move's few parts."""
        moves = _some(moves, 4 * _MOST_VALUES) or [None]
        if code := self.code(moves, _MOVE_CODES):
            return Cell(code)
        parts: list[Part | None] = []
        for kind, group in _by_kind(moves).items():
            part: Part | None = None
            if kind == NUMBER and (bits := int(max(group)).bit_length()) <= 3 * MAX_MOVE_SLOTS:
                part = Digits(-(-bits // 6), 6)
            elif kind == SET and max(map(len, group)) > 2:
                part = Cell(self._item(group, _MOVE_CODES))
            elif kind not in (NUMBER, TEXT, SET, DICT, NONE):
                with self._fields(group) as fields:
                    few = list(fields.items())[:MAX_MOVE_SLOTS]
                    part = _branches([(key, self.move(column)) for key, column in few])
            parts.append(part and When(kind, part))
        whole = _together(parts)
        if whole is None or whole.size > MAX_MOVE_SLOTS:
            return Cell(self._item(moves, _MOVE_CODES))
        return whole


def _together(parts: Sequence[Part | None]) -> Part | None:
    found = [part for part in parts if part]
    return found[0] if len(found) == 1 else _branches([(None, part) for part in found])


def _is_sorted(items: Any) -> bool:
    try:
        return list(items) == sorted(items)
    except (TypeError, ValueError):
        return False


def _is_board(kind: str, values: list[Any]) -> bool:
    """Whether its items are better seen one by one, even if all its values could be listed."""
    if kind == TEXT:
        lengths = set(map(len, values))
        return len(lengths) == 1 and min(lengths) > 5 and len(set(values)) > _LEVELS // 4
    return kind == SEQUENCE and max(map(len, values)) > 2


def _is_record(values: Sequence[Any]) -> bool:
    """Whether the items of a tuple each mean something else, as those of an observation do."""
    if not isinstance(values[0], tuple) or len(values[0]) > 3 * _SHORT_LIST:
        return False
    columns = list(zip(*values, strict=True))
    kinds = {frozenset(map(kind_of, column)) - {NONE} for column in columns} - {frozenset()}
    items = [item for column in columns for item in column if item is not None]
    if hasattr(values[0], "_fields") or len(kinds) != 1:
        return True
    if kinds == {frozenset([NUMBER])}:
        return len(columns) <= _SHORT_LIST and max(items) - min(items) > _LEVELS // 4
    return kinds == {frozenset([SEQUENCE])} and len(set(map(len, items))) > 1
