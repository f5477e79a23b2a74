"""The code that fills a network's slots. It does what the `of` methods in `evaluation` do.

Those call each other through parts of parts, which the compiler would take for recursion. Here the
parts are walked while compiling, so nothing of them is left in the code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from prunus.compiler.codegen import integers
from prunus.compiler.frontend.translator import Translator
from prunus.compiler.objects import comparisons, finite, iteration, subscripts
from prunus.compiler.types.values import Bit, Const, Int, Symbol, Value, literal
from prunus.games.core.abi import SHORT
from prunus.games.evaluation import codes, slots
from prunus.games.evaluation.codes import PRIME, Code, kind_of
from prunus.games.evaluation.slots import Part

_ZERO, _ONE = literal(0), literal(1)


class Encoder:
    def __init__(self, t: Translator, start: str) -> None:
        """`start` is the address of the first slot."""
        self._t, self._start = t, start

    @contextmanager
    def _inside(self, *name: object) -> Iterator[None]:
        """Loops in different parts must not share their counters."""
        with self._t.within(self._t.site(("part", *name))):
            yield

    def fill(self, part: Part, value: Value, at: Int = _ZERO) -> None:
        with self._inside(type(part).__name__):
            self._t.split(value, lambda option: self._fill(part, option, at))

    def _fill(self, part: Part, value: Value, at: Int) -> None:
        t = self._t
        match part:
            case slots.Cell():
                self._add(at, self._code(part.code, value))
            case slots.Length():
                self._add(at, self._code(part.code, self._length(value)))
            case slots.Digits():
                for place in range(part.size):
                    rest = integers.shift_right(t, self._whole(value), literal(part.bits * place))
                    self._add(
                        self._past(at, _ONE, place),
                        integers.mask(t, rest, literal((1 << part.bits) - 1)),
                    )
            case slots.Items():
                self._items(part, value, at)
            case slots.Counts():
                iteration.iterate(
                    t, value, lambda x: self._add(self._past(at, self._code(part.code, x), 1), _ONE)
                )
            case slots.Entries():
                iteration.iterate(
                    t, t.call(t.attribute(value, "items")), lambda x: self._entry(part, x, at)
                )
            case slots.Entry():
                key = Const(part.key)
                has_it = comparisons.contains(t, value, key)
                t.choose(
                    has_it, lambda: self.fill(part.part, subscripts.get_item(t, value, key), at)
                )
            case slots.When():
                t.choose(self._is(value, part.of_kind), lambda: self.fill(part.part, value, at))
            case slots.Branch():
                self._branches(part, value, at)

    def _items(self, part: slots.Items, value: Value, at: Int) -> None:
        t = self._t

        def one(place: Int) -> None:
            index = place if part.length > 0 else integers.invert(t, place)
            item = subscripts.get_item(t, value, index, borrow=True)
            self.fill(part.part, item, self._past(at, place, part.part.size))

        t.count(lambda: integers.smaller(t, self._length(value), literal(abs(part.length))), one)

    def _entry(self, part: slots.Entries, pair: Value, at: Int) -> None:
        key, item = iteration.unpack(self._t, pair, 2)
        self.fill(part.part, item, self._past(at, self._code(part.key, key), part.part.size))

    def _branches(self, first: slots.Branch, value: Value, at: Int) -> None:
        branch: slots.Branch | None = first
        while branch is not None:
            own = branch
            with self._inside(own.size):
                self._member(value, own.key, partial(self.fill, own.part, at=at))
            branch, at = own.rest, self._past(at, _ONE, own.part.size)

    def _member(
        self, value: Value, key: str | int | None, then: Callable[[Value], Value | None]
    ) -> Value:
        """A missing item gives 0."""
        t = self._t
        if not isinstance(key, int):
            return then(value if key is None else t.attribute(value, key)) or _ZERO
        has_it = integers.compare(t, "gt", self._length(value), literal(key))
        return t.choose(
            has_it,
            lambda: then(subscripts.get_item(t, value, literal(key), borrow=True)) or _ZERO,
            lambda: _ZERO,
        )

    def _code(self, code: Code, value: Value) -> Int:
        t = self._t

        def one(option: Value) -> Int:
            table = finite.apply(t, code.of, option) if isinstance(option, Symbol | Const) else None
            return t.as_int(table or self._worked_out(code, option))

        with self._inside(type(code).__name__):
            return integers.assume(t, t.split_to(Int, value, one), 0, code.count - 1)

    def _worked_out(self, code: Code, value: Value) -> Value:
        t = self._t
        match code:
            case codes.Case(rest=rest):
                return t.choose(
                    self._is(value, code.of_kind),
                    lambda: self._code(code.code, value),
                    lambda: (
                        self._past(self._code(rest, value), _ONE, code.code.count)
                        if rest
                        else _ZERO
                    ),
                )
            case codes.Field(rest=rest):
                with self._inside("first"):
                    own = t.as_int(self._member(value, code.key, partial(self._code, code.code)))
                return self._past(self._code(rest, value), own, rest.count) if rest else own
            case codes.Hashed():
                whole = self._code(code.code, value) if code.code else self._whole(value)
                return integers.divide(t, whole, literal(code.count), remainder=True)
            case codes.Digest():
                return self._digest(code, value)
        return t.call(t.attribute(Const(code), "of"), value)

    def _digest(self, code: codes.Digest, value: Value) -> Int:
        t, f = self._t, self._t.f
        f.store("i64", 0, total := f.stack(8))

        def add(item: Value) -> None:
            so_far = Int(0, PRIME - 1, reg=f.load("i64", total))
            mixed = t.call(t.attribute(Const(code), "mix"), so_far, self._code(code.item, item))
            f.store("i64", t.as_int(mixed).reg, total)

        iteration.iterate(t, value, add)
        return Int(0, PRIME - 1, reg=f.load("i64", total))

    def _is(self, value: Value, kind: str) -> Bit:
        return comparisons.equal(self._t, self._t.call(Const(kind_of), value), Const(kind))

    def _length(self, value: Value) -> Int:
        return self._t.as_int(self._t.call(Const(len), value))

    def _whole(self, value: Value) -> Int:
        return self._t.as_int(self._t.call(Const(int), value))

    def _past(self, at: Int, count: Int, size: int) -> Int:
        return integers.add(self._t, at, integers.multiply(self._t, count, literal(size)))

    def _add(self, slot: Int, amount: Int) -> None:
        f = self._t.f
        place, short = (
            f.element(self._start, slot.reg, SHORT),
            f.let(f"trunc i64 {amount.reg} to i16"),
        )
        f.store("i16", f.let(f"add i16 {f.load('i16', place)}, {short}"), place)
