"""Looping over any value. A generator is not suspended: the loop's body is written into it."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from prunus.games.compile import integers, lists, views
from prunus.games.compile.conversion import spill
from prunus.games.compile.flow import Label
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.lists import ONE, ZERO
from prunus.games.compile.signals import UnsupportedError
from prunus.games.compile.values import (
    INT,
    NONE,
    Const,
    Float,
    Indexed,
    Int,
    List,
    Range,
    Stream,
    Tuple,
    Value,
    literal,
    type_name,
)

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

Body = Callable[[Value], object]

_MOST_UNROLLED = 12
_MOST_COPIES = 32
"""Unrolling turns items into constants, but nested loops multiply the code."""

_VIEWS = (type({}.keys()), type({}.values()), type({}.items()))


def known_items(value: Value) -> Sequence[Value] | None:
    """The items of a tuple or a constant collection."""
    value = unpacked(value)
    if isinstance(value, Tuple) and issubclass(value.cls, tuple):
        return value.items
    if isinstance(value, Const):
        if isinstance(value.obj, (list, dict, set, frozenset, str, enum.EnumType, *_VIEWS)):
            return [Const(item) for item in value.obj]
    return None


def as_range(value: Value) -> Range | None:
    if isinstance(value, Const) and isinstance(value.obj, range):
        return Range(*map(literal, (value.obj.start, value.obj.stop, value.obj.step)))
    return value if isinstance(value, Range) else None


def as_indexed(t: Translator, value: Value) -> Indexed | None:
    if numbers := as_range(value):
        return _indexed_range(t, numbers)
    if isinstance(value, Stream):
        return value.indexed
    if array := views.as_array(t, value):
        return Indexed(lambda: array.dims[0], lambda at: views.along(t, array, 0, at))
    if isinstance(value, Const) and not isinstance(value.obj, list | tuple | bytes):
        items = known_items(value)
        value = value if items is None else Tuple(tuple(items))
    listed = lists.as_list(t, value)
    return listed and lists.indexed(t, listed)


def _indexed_range(t: Translator, numbers: Range) -> Indexed:
    start, stop, step = numbers.start, numbers.stop, numbers.step
    rising = integers.compare(t, "gt", step, ZERO)
    low, high = integers.pick(t, rising, start, stop), integers.pick(t, rising, stop, start)
    span = integers.larger(t, integers.subtract(t, high, low), ZERO)
    stride = integers.magnitude(t, step)
    rounded = integers.add(t, span, integers.subtract(t, stride, ONE))
    size = integers.narrow(
        t, integers.divide(t, rounded, stride, remainder=False), 0, (1 << 63) - 1
    )
    lo = start.lo if rising is True else min(start.lo, stop.lo + 1)
    hi = start.hi if rising is False else stop.hi - 1 if rising is True else max(start.hi, stop.hi)

    def item(at: Int) -> Int:
        # Within the range nothing can overflow, so the low bits are all that is needed.
        words = (integers.as_type(t, part, "i64") for part in (start, step))
        reg = t.f.let(f"add i64 {next(words)}, {t.f.let(f'mul i64 {at.reg}, {next(words)}')}")
        return integers.make(lo, max(lo, hi), reg)

    if Int(lo, hi).type != "i64":
        raise UnsupportedError("this range may go beyond 64 bits")
    return Indexed(lambda: size, item)


def new_stream(
    t: Translator, run: Callable[[Body], None], indexed: Indexed | None = None
) -> Stream:
    """An iterator can be run once. Its token is a variable that stands until then."""
    token = t.site(("stream", t.line))
    t.variables[token] = NONE
    return Stream(token, run, indexed)


def stream_over(t: Translator, indexed: Indexed) -> Stream:
    return new_stream(t, lambda body: walk(t, indexed, body), indexed)


def use_up(t: Translator, value: Value) -> None:
    if isinstance(value, Stream) and t.variables.pop(value.token, None) != NONE:
        raise UnsupportedError("an iterator is used more than once", "make it a list")


def walk(t: Translator, indexed: Indexed, body: Body) -> None:
    t.count(indexed.length, lambda at: body(indexed.item(at)))


def iterate(t: Translator, value: Value, body: Body) -> None:
    t.split(value, lambda option: _iterate(t, option, body))


def _iterate(t: Translator, value: Value, body: Body) -> None:
    items = known_items(value)
    if isinstance(value, Stream):
        use_up(t, value)
        value.run(body)
    elif method := t.special(value, "__iter__"):
        iterate(t, t.call(method), body)
    elif items is not None and _worth_unrolling(t, items):
        copies, t.copies = t.copies, t.copies * len(items)
        try:
            for item in items:
                with t.within(t.site(("unrolled", t.line))):
                    body(item)
        finally:
            t.copies = copies
    elif indexed := as_indexed(t, value):
        walk(t, indexed, body)
    elif value == NONE or isinstance(value, Int | Float):
        t.fail()
    else:
        raise UnsupportedError(f"a loop over a {type_name(value)} does not compile")


def _worth_unrolling(t: Translator, items: Sequence[Value]) -> bool:
    if len(items) <= 1 or (len(items) <= _MOST_UNROLLED and t.copies * len(items) <= _MOST_COPIES):
        return True
    storable = (int, float, tuple, list, np.generic, np.ndarray)
    first = items[0]
    return (
        len(items) <= _MOST_COPIES
        and isinstance(first, Const)
        and not isinstance(first.obj, storable)
    )


def most_items(t: Translator, value: Value) -> int | None:
    """A limit on the number of items, if one is known."""
    if (items := known_items(value)) is not None:
        return len(items)
    if isinstance(value, List):
        return None if value.cell.traits.grows else value.length.hi
    if isinstance(value, Stream) and value.indexed is None:
        return value.most
    indexed = as_indexed(t, value)
    return indexed and indexed.length().hi


def collect(t: Translator, value: Value, cls: type) -> Value:
    """`list(value)` or `tuple(value)`."""
    items = known_items(value)
    if items is not None and cls is tuple:
        return Tuple(tuple(items))
    if items is not None and len(items) <= _MOST_UNROLLED:
        return spill(t, list(items), t.new_cell(), cls)
    if not isinstance(value, Stream) and (indexed := as_indexed(t, value)):
        return lists.tabulate(t, indexed.length(), indexed.item, cls)
    return lists.build(t, most_items(t, value), lambda add: iterate(t, value, add), cls)


def unpack(t: Translator, value: Value, count: int) -> Sequence[Value]:
    """The items of something that must have exactly this many."""
    if (items := known_items(value)) is not None:
        t.require(len(items) == count)
        return items
    indexed = None if isinstance(value, Stream) else as_indexed(t, value)
    if indexed is None:
        return unpack(t, collect(t, value, tuple), count)
    t.require(integers.compare(t, "eq", indexed.length(), literal(count)))
    return [indexed.item(literal(at)) for at in range(count)]


def zipped(t: Translator, sources: Sequence[Value], *, strict: bool) -> Value:
    """One of the sources may be a generator. It drives the loop, and the others are indexed."""
    known = [known_items(source) for source in sources]
    if all(items is not None for items in known) and not any(isinstance(s, Const) for s in sources):
        t.require(not strict or len({len(items or ()) for items in known}) <= 1)
        rows = zip(*(items or () for items in known), strict=False)
        return new_stream(t, lambda body: iterate(t, Tuple(tuple(map(Tuple, rows))), body))
    columns = [as_indexed(t, source) for source in sources]
    drivers = [at for at, column in enumerate(columns) if column is None]
    if len(drivers) > 1:
        raise UnsupportedError(
            "zip() of two generators does not compile", "make one of them a list"
        )
    for source, column in zip(sources, columns, strict=True):
        if column:
            use_up(t, source)

    def shortest() -> Int:
        size, *others = (column.length() for column in columns if column)
        for other in others:
            t.require(not strict or integers.compare(t, "eq", size, other))
            size = integers.smaller(t, size, other)
        return size

    def row(at: Int, driven: Value = NONE) -> Value:
        return Tuple(tuple(column.item(at) if column else driven for column in columns))

    if not drivers:
        return stream_over(t, Indexed(shortest, row))
    return new_stream(t, lambda body: _drive(t, sources[drivers[0]], shortest, row, strict, body))


def _drive(
    t: Translator,
    source: Value,
    limit: Callable[[], Int],
    row: Callable[[Int, Value], Value],
    strict: bool,
    body: Body,
) -> None:
    key = t.site(("zip", t.line))

    def taken() -> Int:
        count = t.variables[key]
        assert isinstance(count, Int)
        return count

    def turn(end: Label, item: Value) -> None:
        at = taken()
        exhausted = integers.compare(t, "ge", at, limit())
        t.choose(exhausted, lambda: t.fail() if strict else t.jump(end))
        t.variables[key] = integers.add(t, at, ONE)
        body(row(at, item))

    t.variables[key] = ZERO
    t.region(lambda end: iterate(t, source, lambda item: turn(end, item)))
    t.require(not strict or integers.compare(t, "eq", taken(), limit()))


def backwards(t: Translator, value: Value) -> Stream:
    indexed = None if isinstance(value, Stream) else as_indexed(t, value)
    if indexed is None:
        raise UnsupportedError(f"reversed() of a {type_name(value)} does not compile")
    size = indexed.length()

    def item(at: Int) -> Value:
        mirrored = integers.subtract(t, integers.subtract(t, size, ONE), at)
        # A list that has shrunk meanwhile ends Python's loop; here it is a fault.
        t.require(indexed.length() is size or integers.compare(t, "lt", mirrored, indexed.length()))
        return indexed.item(integers.assume(t, mirrored, 0, max(size.hi - 1, 0)))

    return stream_over(t, Indexed(lambda: size, item))


def numbered(t: Translator, value: Value, start: Int) -> Value | None:
    """`enumerate`, where it can be indexed."""
    items = known_items(value)
    if items is not None and _worth_unrolling(t, items):
        pairs = [Tuple((integers.add(t, start, literal(n)), item)) for n, item in enumerate(items)]
        return new_stream(t, lambda body: iterate(t, Tuple(tuple(pairs)), body))
    indexed = as_indexed(t, value)
    if indexed is None:
        return None
    use_up(t, value)
    start = replace(start, kinds=INT)
    return stream_over(
        t, Indexed(indexed.length, lambda at: Tuple((integers.add(t, start, at), indexed.item(at))))
    )
