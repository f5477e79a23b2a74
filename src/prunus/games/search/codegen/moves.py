"""Lists of moves: a record for each, with the move itself packed behind its head."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from prunus.compiler.codegen import integers
from prunus.compiler.codegen.conversion import convert
from prunus.compiler.codegen.flow import Label
from prunus.compiler.codegen.memory import WORD, load, store
from prunus.compiler.frontend.translator import Translator
from prunus.compiler.objects import hashing, iteration
from prunus.compiler.objects.packing import Purpose, Tape, most_bytes
from prunus.compiler.signals import UnsupportedError
from prunus.compiler.types.values import (
    REPORTED,
    SIGNED,
    Int,
    Stream,
    Tuple,
    Value,
    has_references,
    literal,
    reachable_cells,
)
from prunus.games.core import abi
from prunus.games.core.abi import Frame
from prunus.games.core.limits import MAX_MOVES
from prunus.games.search.codegen.calling import Caller, Wanted

LARGEST_MOVE = 4096
_LONGEST_FIXED_MOVE = 64
UNORDERED = "moves come from a set"


class Moves(Caller):
    def __init__(self, t: Translator, wanted: Wanted) -> None:
        super().__init__(t, wanted)
        self._cell = t.knowledge.cell("move")

    @property
    def shape(self) -> Value | None:
        return self._cell.traits.shape

    @property
    def is_unordered(self) -> bool:
        """Whether moves may be listed in another order than Python's."""
        return UNORDERED in self._t.knowledge.marks

    @property
    def size(self) -> int | None:
        """The bytes of a move's record, if anything limits them."""
        if (size := most_bytes(self.shape)) > _LONGEST_FIXED_MOVE and has_references(self.shape):
            return None
        if size > LARGEST_MOVE:
            raise UnsupportedError("a move takes more than 4 KiB", "make moves ints or tuples")
        return int(abi.MOVE_HEAD + size + -size % WORD)

    @property
    def _room(self) -> int | str:
        return self.size or self._t.from_worker("move_size")

    def _record(self, start: str, index: str) -> str:
        f = self._t.f
        if self.size is not None:
            return f.element(start, index, self.size)
        return f.offset(start, f.let(f"mul i64 {index}, {self._t.from_worker('move_size')}"))

    def digest(self) -> str:
        """The same for the same moves in any order."""
        t, f = self._t, self._t.f
        start, total = f.load("ptr", "%frame", Frame.offset_of("moves")), f.stack(WORD)
        f.store("i64", 0, total)
        size = self._room

        def add(at: Int) -> None:
            mixed = hashing.spread(
                t, Int(*SIGNED, reg=self._hash(self._record(start, at.reg), size))
            )
            f.store("i64", f.let(f"add i64 {f.load('i64', total)}, {mixed.reg}"), total)

        count = Int(0, MAX_MOVES + 1, reg=self._field("count"))
        t.count(lambda: integers.smaller(t, count, literal(MAX_MOVES)), add)
        return f.load("i64", total)

    def _may_change(self) -> bool:
        """Whether a move holds a list that the rules change in place, before or after."""
        return any(cell.traits.mutated for cell in reachable_cells(self.shape))

    def _pieces(self) -> frozenset[str]:
        """The attributes that may hold the very lists and objects that moves do."""
        cells = [cell.traits for cell in reachable_cells(self.shape)]
        return frozenset(name for cell in cells if cell.mutated for name in cell.attributes)

    def hold_pieces(self) -> bool:
        return bool(self._pieces())

    def _tape(self, record: str) -> Tape:
        t, size = self._t, self._room
        if inline := self._pieces() - t.decisions.boxed:
            t.lattice.box(inline)
        ends = t.f.offset(record, abi.MOVE_HEAD), t.f.offset(record, size)
        return t.state.tape(t, Purpose.MOVE, *ends, holds_pieces=self.hold_pieces())

    def read(self, record: str) -> Value:
        t, shape = self._t, self.shape
        if shape is None:
            return REPORTED if t.is_thorough else t.fail()
        if not has_references(shape):
            return load(t.f, t.f.offset(record, abi.MOVE_HEAD), shape, False)
        if self._may_change() or t.state.boxed:  # The position may go on pointing into it.
            size = self._room
            record, original = t.allocate_on_heap(str(size)), record
            t.f.copy(record, original, size)
        return self._tape(record).read(shape)

    def _write(self, record: str, move: Value) -> None:
        t, shape = self._t, self.shape
        assert shape is not None
        code, move = hashing.of_move(t, move), convert(t, move, shape)
        if has_references(shape) or self.is_unordered:  # Its bytes will be compared.
            t.f.clear(record, self._room)
        t.f.store("i64", code.reg, record, abi.Move.offset_of("code"))
        if has_references(shape):
            self._tape(record).write(move)
        else:
            store(t.f, t.f.offset(record, abi.MOVE_HEAD), move)

    def list(self, source: int) -> None:
        t, f = self._t, self._t.f
        start = f.load("ptr", "%frame", Frame.offset_of("moves"))

        def record(full: Label, move: Value) -> None:
            at = integers.assume(t, t.counter("count"), 0, MAX_MOVES)
            t.variables["count"] = integers.add(t, at, literal(1))
            t.leave_if(integers.compare(t, "eq", at, literal(MAX_MOVES)), full)
            if source == abi.EVENTS:
                pair = t.split(move, lambda option: Tuple(tuple(iteration.unpack(t, option, 2))))
                move, probability = iteration.unpack(t, pair, 2)
            t.lattice.accept(self._cell, move, escapes=False)
            self._write(place := self._record(start, at.reg), move)
            if source == abi.EVENTS:
                f.store("double", self._real(probability), place, abi.Move.offset_of("weight"))

        def record_all(full: Label, moves: Value) -> None:
            if self._may_change() and isinstance(moves, Stream):
                # A move is what its list holds once the generator is done, not when it is yielded.
                moves = iteration.collect(t, moves, tuple)
            iteration.iterate(t, moves, partial(record, full))

        def ask(full: Label) -> None:
            if source == abi.PLAYOUT:
                luck = Int(0, (1 << abi.RANDOM_BITS) - 1, reg=self._field("random"))
                self._call(abi.SOURCES[source], luck, then=partial(record, full))
            else:
                self._call(abi.SOURCES[source], then=partial(record_all, full))

        listed = self._field("count") if source == abi.QUIET else "0"
        t.variables["count"] = Int(0, MAX_MOVES + 1, reg=listed)
        t.region(ask)
        f.store("i64", t.counter("count").reg, "%frame", Frame.offset_of("count"))

    def each(self, first: str, visit: Callable[[Int, str], None]) -> None:
        """Go over the records of the listed moves from one on, and count them from 0."""
        t, f = self._t, self._t.f
        start = self._record(f.load("ptr", "%frame", Frame.offset_of("moves")), first)
        count = Int(0, MAX_MOVES, reg=f.let(f"sub i64 {self._field('count')}, {first}"))
        t.count(lambda: count, lambda at: visit(at, self._record(start, at.reg)))

    def prioritise(self) -> None:
        def one(at: Int, record: str) -> None:
            def weigh(priority: Value) -> None:
                weight = self._real(priority, exactly=False)
                self._t.f.store("double", weight, record, abi.Move.offset_of("weight"))

            self._call("move_priority", self.read(record), then=weigh)

        self.each("%b", one)
