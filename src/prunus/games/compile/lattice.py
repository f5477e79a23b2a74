"""The least shape that covers two others, and what that does to the cells involved."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from prunus.games.compile.cells import Cell, Decisions, Knowledge, Traits
from prunus.games.compile.sampling import (
    STRINGS,
    Owner,
    is_record,
    roomy,
    sequence_shape,
    shape_of,
    sort_of,
)
from prunus.games.compile.signals import NUMBERS_CURE, Restart, UnsupportedError
from prunus.games.compile.values import (
    INTEGERS,
    LONGEST_LIST,
    SIGNED,
    UNSIGNED,
    WIDE,
    Array,
    Const,
    Float,
    Int,
    List,
    Object,
    Poison,
    Tuple,
    Union,
    Value,
    cells_of,
    field_names,
    has_references,
    literal,
    parts,
    type_name,
)
from prunus.games.position import describe


def unpacked(value: Value) -> Value:
    """A constant tuple or record as a `Tuple` of constants. Anything else stays as it is."""
    if isinstance(value, Const):
        obj = value.obj
        if is_record(type(obj)):
            return Tuple(tuple(Const(getattr(obj, n)) for n in field_names(type(obj))), type(obj))
        if type(obj) is tuple:
            return Tuple(tuple(map(Const, obj)))
    return value


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


def sort_of_value(value: Value) -> Hashable:
    match value:
        case Const(obj):
            return (tuple, len(obj)) if type(obj) is tuple else sort_of(obj)
        case Int():
            return int
        case Float():
            return float
        case Tuple(items, cls):
            return (tuple, len(items)) if cls is tuple else cls
        case List() | Object():
            return value.cls
        case Array():
            return np.ndarray, value.dtype, len(value.dims)
    return id(value)


def matching_option(value: Value, shape: Value) -> int | None:
    """The index of the option of `shape` that would hold `value`."""
    sorts, sort = [sort_of_value(option) for option in options_of(shape)], sort_of_value(value)
    if sort not in sorts and _is_plain_tuple(value):
        sort = tuple
    return sorts.index(sort) if sort in sorts else None


def _is_plain_tuple(value: Value) -> bool:
    if isinstance(value, Const):
        return type(value.obj) is tuple
    return isinstance(value, Tuple) and value.cls is tuple


def widened(old: Value, new: Value) -> Value:
    """Stretch each range that has grown to a whole machine word, so that loops settle quickly."""
    if new == old:
        return new
    if isinstance(new, Int):
        was = old if isinstance(old, Int) else Int(0, 0)
        if new.within((-1, 1)):
            return new
        lo = new.lo if new.lo >= min(was.lo, 0) else SIGNED[0] if new.lo >= SIGNED[0] else WIDE[0]
        tops = (was.hi, SIGNED[1], UNSIGNED[1], WIDE[1])
        return Int(min(lo, 0), next(top for top in tops if top >= new.hi), new.kinds)
    old = unpacked(old)
    if isinstance(new, Tuple) and isinstance(old, Tuple):
        return Tuple(tuple(map(widened, old.items, new.items)), new.cls)
    if isinstance(new, List) and isinstance(old, List) and new.length.hi > old.length.hi:
        return replace(new, length=Int(0, LONGEST_LIST))
    if isinstance(new, List) and isinstance(old, List) and new.length != old.length:
        return replace(new, length=Int(0, new.length.hi))
    if isinstance(new, Union):
        found = [(option, matching_option(option, old)) for option in new.options]
        return Union(tuple(o if at is None else widened(options_of(old)[at], o) for o, at in found))
    return new


class Lattice:
    def __init__(self, decisions: Decisions, knowledge: Knowledge) -> None:
        self._decisions, self._knowledge = decisions, knowledge

    def join(self, a: Value, b: Value) -> Value:
        if a is b or a == b:
            return b
        for value in (a, b):
            if isinstance(value, Poison):
                raise UnsupportedError(value.problem, value.cure)
        options = list(options_of(a))
        for option in options_of(b):
            at = matching_option(option, Union(tuple(options)))
            if at is None:
                options.append(option)
            else:
                options[at] = self._join_alike(options[at], option)
        for listed in [o for o in options if isinstance(o, List) and o.cls is tuple]:
            options.remove(listed)
            for absorbed in [option for option in options if _is_plain_tuple(option)]:
                options.remove(absorbed)
                listed = self._join_lists(listed, absorbed)
            options.append(listed)
        return options[0] if len(options) == 1 else self._union(options)

    def join_all(self, values: Iterable[Value]) -> Value:
        shape, *others = values
        for other in others:
            shape = self.join(shape, other)
        return shape

    def _union(self, options: list[Value]) -> Union:
        if sum(isinstance(o, Const) and isinstance(o.obj, str) for o in options) > 1:
            raise UnsupportedError(*STRINGS)
        for option in options:
            if not isinstance(option, Const | Int | Float | Tuple | List | Array | Object):
                raise UnsupportedError(
                    f"which {type_name(option)} this is depends on the position",
                    "use it in each branch, or make it a list",
                )
        return Union(tuple(options))

    def _join_alike(self, a: Value, b: Value) -> Value:
        if a == b:
            return b
        if isinstance(a, List) and _is_plain_tuple(b):
            return self._join_lists(a, b)
        a, b = self.typed(a), self.typed(b)
        match a, b:
            case Int(), Int():
                return Int(min(a.lo, b.lo), max(a.hi, b.hi), a.kinds | b.kinds)
            case Float(), Float():
                return Float(a.kinds | b.kinds)
            case Tuple(), Tuple():
                return Tuple(tuple(map(self.join, a.items, b.items)), a.cls)
            case List(), List():
                return self._join_lists(a, b)
            case Array(), Array():
                self.unify(a.cell, b.cell)
                dims, strides = map(_span, a.dims, b.dims), map(_span, a.strides, b.strides)
                return Array(a.cell, a.dtype, tuple(dims), tuple(strides))
            case Object(), Object() if [f[0] for f in a.fields] == [f[0] for f in b.fields]:
                for (_, mine), (_, theirs) in zip(a.fields, b.fields, strict=True):
                    self.unify(mine, theirs)
                return a
        raise UnsupportedError(f"a {type_name(a)} that varies does not compile", NUMBERS_CURE)

    def _join_lists(self, a: List, b: Value) -> List:
        if isinstance(b, List):
            self.unify(a.cell, b.cell)
            return replace(a, length=_span(a.length, b.length))
        b = unpacked(b)
        assert isinstance(b, Tuple)
        for item in b.items:
            self.accept(a.cell, item)
        return replace(a, length=_span(a.length, literal(len(b.items))))

    def typed(self, value: Value) -> Value:
        """The shape that a constant has once it is in registers or memory."""
        value = unpacked(value)
        if not isinstance(value, Const):
            return value
        if isinstance(value.obj, INTEGERS):
            return literal(int(value.obj), frozenset({type(value.obj)}))
        if isinstance(value.obj, float):
            return Float(frozenset({type(value.obj)}))
        return self.table_shape(value.obj)

    def table_shape(self, obj: Any) -> Value:
        """The shape of a constant in memory. Equal constants share one, from pass to pass."""
        known = self._knowledge
        if id(obj) not in known.names:
            known.names[id(obj)] = obj, describe(obj)
        origins = frozenset(self._origins(obj))
        key = known.names[id(obj)][1], origins
        if key not in known.constants:
            owner = Owner(Traits(constants=origins))
            shape = sequence_shape([obj], owner) if type(obj) is tuple else shape_of([obj], owner)
            assert shape is not None
            known.constants[key] = shape
        return known.constants[key]

    def _origins(self, obj: Any) -> set[str]:
        if id(obj) in self._knowledge.origins or type(obj) is not tuple:
            return {self._knowledge.origins.get(id(obj), "")}
        parts = (item for item in obj if not isinstance(item, int | float))
        return {origin for item in parts for origin in self._origins(item)}

    def accept(self, cell: Cell, value: Value, *, escapes: bool = True) -> None:
        """Make room in a cell for a value."""
        traits, old = cell.traits, cell.traits.shape
        if traits.inline and (has_references(value) or has_references(self._stored(value))):
            self.box(traits.attributes)
        value = self._stored(value)
        if traits.attributes:
            value = _clipped(value, old)
        new = value if old is None else self.join(old, value)
        if traits.inline and has_references(new) and not has_references(old):
            self.box(traits.attributes)
        if new != cell.traits.shape:
            cell.traits.shape = new if old is None or traits.attributes else widened(old, new)
            self._knowledge.changed = True
        if escapes:
            self.let_escape(new)

    def _stored(self, value: Value) -> Value:
        """A changeable constant keeps its identity in memory only as a reference."""
        if isinstance(value, Tuple):
            return Tuple(tuple(map(self._stored, value.items)), value.cls)
        if isinstance(value, Union):
            return Union(tuple(map(self._stored, value.options)))
        if isinstance(value, Const) and not isinstance(sort_of(value.obj), tuple):
            return self._stored(self.typed(value))
        if isinstance(value, Const) and isinstance(value.obj, np.ndarray):
            return self.typed(value)
        if not isinstance(value, Const | Int | Float | List | Array | Object):
            raise UnsupportedError(f"storing this {type_name(value)} does not compile")
        return value

    def let_escape(self, shape: Value) -> None:
        for cell in cells_of(shape):
            if not cell.traits.escapes:
                cell.traits.escapes = self._knowledge.changed = True

    def unify(self, a: Cell, b: Cell) -> None:
        if a == b:
            return
        if b.traits.attributes:
            a, b = b, a
        mine, theirs = a.traits, b.traits
        if has_references(mine.shape) or has_references(theirs.shape):
            alike = mine.inline and theirs.inline and _extent(mine.shape) == _extent(theirs.shape)
            if (mine.inline or theirs.inline) and not alike:
                self.box(mine.attributes | theirs.attributes)
        b.merge_into(a)
        self._knowledge.changed = True
        mine.inline &= theirs.inline or not theirs.attributes
        mine.attributes |= theirs.attributes
        mine.constants |= theirs.constants
        mine.mutated |= theirs.mutated
        mine.grows |= theirs.grows
        mine.escapes |= theirs.escapes
        if theirs.shape is not None:
            guess = mine.attributes and not theirs.attributes
            shape = _clipped(theirs.shape, mine.shape) if guess else theirs.shape
            a.traits.shape = shape if mine.shape is None else self.join(mine.shape, shape)
        self._review(a.traits)

    def mutate(self, cell: Cell, *, grows: bool = False) -> None:
        traits = cell.traits
        if not traits.mutated or (grows and not traits.grows):
            traits.mutated = self._knowledge.changed = True
            traits.grows |= grows
        self._review(traits)

    def _review(self, traits: Traits) -> None:
        """Act on what a cell's traits imply together."""
        if traits.mutated and traits.constants:
            self.unfreeze(traits.constants)
        fixed = traits.attributes - self._decisions.boxed
        if fixed and traits.mutated and fixed != traits.attributes:
            self.box(fixed)
        if fixed and traits.grows:
            raise UnsupportedError(
                f"the list in self.{min(fixed)} changes its length",
                "give it a fixed length, and keep a count of the items in use",
            )

    def unfreeze(self, origins: frozenset[str]) -> NoReturn:
        """The rules change something that was taken for a constant."""
        if attributes := origins - {""} - self._decisions.mutable:
            self._decisions.mutable |= attributes
            raise Restart
        raise UnsupportedError(
            "this may change data of the module or the class, which all positions share",
            "copy it first, or keep it in an attribute of the instance",
        )

    def box(self, attributes: frozenset[str]) -> NoReturn:
        self._decisions.boxed |= attributes
        raise Restart


def _span(a: Int, b: Int) -> Int:
    return a if a == b else Int(min(a.lo, b.lo), max(a.hi, b.hi))


def _extent(shape: Value | None) -> list[object]:
    """What decides where the lists of an inline shape lie."""
    return [
        (sort_of_value(part), getattr(part, "length", None), getattr(part, "dims", None))
        for part in (parts(shape) if shape else ())
    ]


def _clipped(value: Value, guess: Value | None) -> Value:
    """A value's shape with its ranges cut to those guessed for an attribute, where they can be."""
    if isinstance(value, Union):
        return Union(tuple(_clipped(option, guess) for option in value.options))
    at = None if guess is None else matching_option(value, guess)
    old = None if guess is None or at is None else options_of(guess)[at]
    if isinstance(value, Int):
        if isinstance(old, Int) and value.lo <= old.hi and old.lo <= value.hi:
            return replace(old, kinds=value.kinds)
        nearest = min(max(value.lo, 0), value.hi)
        small = not isinstance(old, Int) or old.hi < 256
        return Int(*roomy(nearest, nearest, small=small), value.kinds)
    if isinstance(value, Tuple):
        olds = old.items if isinstance(old, Tuple) else (None,) * len(value.items)
        return (
            value
            if isinstance(old, List)
            else Tuple(tuple(map(_clipped, value.items, olds)), value.cls)
        )
    if isinstance(value, List):
        tuples = [o for o in options_of(guess or value) if isinstance(o, Tuple) and o.cls is tuple]
        if isinstance(old, List):
            return replace(value, length=old.length)
        if value.cls is tuple and tuples:
            return replace(value, length=literal(len(tuples[0].items)))
    if isinstance(value, Array) and isinstance(old, Array):
        return replace(value, dims=old.dims)
    return value
