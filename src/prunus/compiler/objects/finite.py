"""Functions of values that have only a few possibilities: Python works out a table of the results.

That is how every method of a string or an enum compiles for a `Symbol`, at the cost of one load.
"""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from prunus.compiler.codegen import integers
from prunus.compiler.codegen.flow import Label
from prunus.compiler.codegen.marshalling import integer_bytes
from prunus.compiler.codegen.memory import int_size, load
from prunus.compiler.introspection import is_plain
from prunus.compiler.objects import lists
from prunus.compiler.types.sampling import MOST_SYMBOLS, is_symbol
from prunus.compiler.types.values import (
    INT,
    Const,
    Int,
    Symbol,
    Tuple,
    Value,
    constant_of,
    literal,
    parts,
)

if TYPE_CHECKING:
    from prunus.compiler.frontend.translator import Translator

_MOST_NUMBERS = 128
_WIDEST_ENUM = 1 << 12
_DEEPEST = 3


@dataclass(frozen=True)
class _Domain:
    objects: Sequence[Any]
    key: Hashable
    place: Callable[[], Int]
    """Writes the code that finds which of the objects the value is."""


def _domain(t: Translator, value: Value) -> _Domain | None:
    if known := constant_of(value):
        key: Any = (type(known.obj), repr(known.obj)) if is_plain(known.obj) else id(known.obj)
        return _Domain([known.obj], key, lambda: lists.ZERO)
    if isinstance(value, Symbol):
        numbers = sorted(value.members)
        return _Domain(value.objects, value.members, lambda: _rank(t, value.code, numbers))
    if isinstance(value, Int) and len(value.kinds) == 1:
        kind: Any = next(iter(value.kinds))
        if issubclass(kind, enum.IntEnum):
            members = sorted(member for member in kind if value.lo <= member <= value.hi)
        else:
            span = (
                range(max(value.lo, 0), min(value.hi, 1) + 1)
                if kind is bool
                else range(value.lo, value.hi + 1)
            )
            members = (
                [] if span[_MOST_NUMBERS:] or issubclass(kind, enum.Enum) else list(map(kind, span))
            )
        if members and int(members[-1]) - int(members[0]) < _WIDEST_ENUM:
            numbers = list(map(int, members))
            return _Domain(members, (kind, *numbers), lambda: _rank(t, value, numbers))
    if isinstance(value, Tuple) and value.cls is tuple:
        return _product(t, value.items)
    return None


def _product(t: Translator, values: Sequence[Value]) -> _Domain | None:
    domains = [domain for value in values if (domain := _domain(t, value))]
    if len(domains) < len(values) or math.prod(len(d.objects) for d in domains) > MOST_SYMBOLS:
        return None

    def place() -> Int:
        at = lists.ZERO
        for domain in domains:
            at = integers.add(
                t, integers.multiply(t, at, literal(len(domain.objects))), domain.place()
            )
        return at

    objects = list(itertools.product(*(domain.objects for domain in domains)))
    return _Domain(objects, tuple(domain.key for domain in domains), place)


def _rank(t: Translator, number: Int, numbers: list[int]) -> Int:
    number = integers.assume(
        t, integers.exact(t, replace(number, kinds=INT)), numbers[0], numbers[-1]
    )
    offset = integers.subtract(t, number, literal(numbers[0]))
    if numbers[-1] - numbers[0] < len(numbers):
        return offset
    ranks = {each: rank for rank, each in enumerate(numbers)}
    return number_at(t, [ranks.get(each, 0) for each in range(numbers[0], numbers[-1] + 1)], offset)


def number_at(t: Translator, numbers: Sequence[int], at: Int) -> Int:
    shape = Int(min(numbers), max(numbers))
    table = t.module.constant([integer_bytes(numbers, shape)] if shape.lo < shape.hi else [])
    return t.as_int(load(t.f, t.f.element(table, at.reg, int_size(shape)), shape, False))


@dataclass(frozen=True)
class _Table:
    results: tuple[Any, ...]
    """Where the function raises, any other result holds the place."""
    errors: list[type | None]
    rows: Sequence[Any]
    """Kept so that their `id`s stay their own."""


def _tabulate(function: Callable[..., Any], rows: Sequence[Any]) -> _Table:
    results, errors = dict[int, Any](), list[type | None]()
    for at, row in enumerate(rows):
        try:
            results[at] = function(*row)
            errors.append(None)
        except Exception as error:
            errors.append(type(error))
    filler = next(iter(results.values()), None)
    return _Table(tuple(results.get(at, filler) for at in range(len(rows))), errors, rows)


def apply(
    t: Translator, function: Callable[..., Any], *operands: Value, grows: bool = False
) -> Value | None:
    """`function(*operands)`, which must change nothing, or `None` if they are too many.

    With `grows` the result may be a longer string than any operand.
    """
    depths = (part.depth for each in operands for part in parts(each) if isinstance(part, Symbol))
    depth = max(depths, default=0) + grows
    if depth > _DEEPEST or (domain := _product(t, operands)) is None:
        return None
    if (key := (function, domain.key)) not in t.knowledge.results:
        t.knowledge.results[key] = _tabulate(function, domain.objects)
    table, at = t.knowledge.results[key], domain.place()
    for error in dict.fromkeys(filter(None, table.errors)):
        is_clear = number_at(t, [int(each is not error) for each in table.errors], at)
        t.demand(integers.compare(t, "ne", is_clear, lists.ZERO), error)
    found = item_at(t, table.results, at)
    return replace(found, depth=depth) if isinstance(found, Symbol) else found


def item_at(t: Translator, objects: tuple[Any, ...], at: Int) -> Value:
    """An item of a constant tuple, at a place that is in range."""
    first, kinds = objects[0], frozenset(map(type, objects))
    if at.lo == at.hi or all(each is first for each in objects):
        return Const(objects[at.lo])
    if len(kinds) == 1 and is_symbol(first):
        if len((symbol := t.knowledge.symbols.shape(objects)).members) == 1:
            return Const(first)
        code = number_at(t, list(map(symbol.table.number, objects)), at)
        return replace(symbol, code=replace(symbol.code, reg=code.reg))
    items = lists.as_list(t, Const(objects))
    assert items is not None
    return lists.item(t, items, at)


def each(t: Translator, symbol: Symbol, action: Callable[[Value], Value | None]) -> Value:
    """Write an action once for each object that a symbol may be."""

    def whole(end: Label) -> Value | None:
        *others, last = symbol.objects
        for obj in others:
            is_this = integers.compare(t, "eq", symbol.code, literal(symbol.table.number(obj)))
            t.choose(is_this, lambda obj=obj: t.jump(end, action(Const(obj))))  # type: ignore[misc]
        return action(Const(last))

    return t.region(whole)
