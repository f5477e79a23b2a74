"""The functions that the kernels call (see `prunus.games.abi`), written around the game's own."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from prunus.games import abi
from prunus.games.abi import Frame
from prunus.games.compile import calls, integers, iteration, numbers
from prunus.games.compile.conversion import number
from prunus.games.compile.flat import Freezer, thaw
from prunus.games.compile.flow import Label
from prunus.games.compile.lattice import unpacked
from prunus.games.compile.memory import WORD, size_of
from prunus.games.compile.translator import Translator
from prunus.games.compile.values import (
    NONE,
    SIGNED,
    Const,
    Float,
    Int,
    List,
    Position,
    Tuple,
    Value,
    literal,
)
from prunus.games.game import CHANCE, defines
from prunus.games.limits import MAX_MOVES

_PARAMETERS = "ptr noalias %worker, ptr noalias %frame, ptr %a, i64 %b"


@dataclass(frozen=True)
class Wanted:
    """What a search needs of the rules beyond their methods' existence."""

    features: int | None
    """How many there are, if the estimate is their weighted sum."""
    players: int


class Hooks:
    def __init__(self, t: Translator, wanted: Wanted) -> None:
        self._t, self._wanted, self._game = t, wanted, t.state.game
        self._move = t.knowledge.cell("move")
        self.names: list[str] = []

    @property
    def move_shape(self) -> Value | None:
        return self._move.traits.shape

    @property
    def move_size(self) -> int:
        size = size_of(self.move_shape, True)
        return abi.MOVE_HEAD + size + -size % WORD

    def write(self) -> None:
        for source, method in enumerate(abi.SOURCES):
            if defines(self._game, method):
                self._hook(method, partial(self._list, source))
        self._hook("play", self._play)
        self._hook("inspect", self._inspect)
        self._hook("estimate", self._estimate)
        if defines(self._game, "move_priority"):
            self._hook("prioritise", self._prioritise)
        self._t.define(f"i64 @advance({_PARAMETERS})", "advance", self._advance)
        self.names.remove("play")
        self.names.append("advance")

    def _hook(self, name: str, body: Callable[[], None]) -> None:
        """The position is a parameter of an inner function, which lets us say nothing aliases it."""
        t = self._t

        def inner() -> None:
            t.f.store(
                "i64", self._field("worker", abi.Worker.heap), "%worker", abi.Worker.heap_top.offset
            )
            t.state.open(t)
            body()
            t.state.close(t)

        def outer() -> None:
            state = t.f.load("ptr", "%frame", Frame.state.offset)
            t.propagate(
                t.f.let(
                    f"call i64 @{name}.body(ptr %worker, ptr %frame, ptr %a, i64 %b, ptr {state})"
                )
            )

        t.define(f"i64 @{name}.body({_PARAMETERS}, ptr noalias %state) alwaysinline", name, inner)
        t.define(f"i64 @{name}({_PARAMETERS}) alwaysinline", "outer", outer)
        self.names.append(name)

    def _field(self, record: str, field: Any) -> str:
        return self._t.f.load("i64", f"%{record}", field.offset)

    def _call(self, method: str, *arguments: Value, then: Callable[[Value], object]) -> None:
        t = self._t
        calls.call(t, t.attribute(Position(type(self._game)), method), arguments, {}, then)

    def _advance(self) -> None:
        f = self._t.f
        parent = f.load("ptr", "%frame", Frame.state.offset - abi.FRAME_SIZE)
        f.copy(f.load("ptr", "%frame", Frame.state.offset), parent, self._t.state.size)
        for step in ("play", "inspect"):
            self._t.propagate(f.let(f"call i64 @{step}(ptr %worker, ptr %frame, ptr %a, i64 %b)"))

    def _read_move(self, record: str) -> Value:
        if self._move.traits.shape is None:
            self._t.fail()
        return thaw(self._t, self._t.f.offset(record, abi.MOVE_HEAD), self._move.traits.shape)

    def _play(self) -> None:
        self._call("play", self._read_move("%a"), then=lambda result: None)

    def _list(self, source: int) -> None:
        t, f = self._t, self._t.f
        start = f.load("ptr", "%frame", Frame.moves.offset)

        def count() -> Int:
            so_far = t.variables["count"]
            assert isinstance(so_far, Int)
            return so_far

        def record(full: Label, move: Value) -> None:
            at = integers.assume(t, count(), 0, MAX_MOVES)
            t.variables["count"] = integers.add(t, at, literal(1))
            t.leave_if(integers.compare(t, "eq", at, literal(MAX_MOVES)), full)
            if source == abi.EVENTS:
                pair = t.split(move, lambda option: Tuple(tuple(iteration.unpack(t, option, 2))))
                move, probability = iteration.unpack(t, pair, 2)
            t.lattice.accept(self._move, move, escapes=False)
            assert self._move.traits.shape is not None
            place = f.element(start, at.reg, self.move_size)
            if source == abi.EVENTS:
                f.store("double", self._real(probability), place, abi.Move.weight.offset)
            f.store("i64", self._code(move).reg, place, abi.Move.code.offset)
            Freezer(t).write(f.offset(place, abi.MOVE_HEAD), move, self._move.traits.shape)

        def everything(full: Label) -> None:
            self._call(
                abi.SOURCES[source],
                then=lambda moves: iteration.iterate(t, moves, partial(record, full)),
            )

        t.variables["count"] = Int(0, MAX_MOVES + 1, reg="0")
        t.region(everything)
        f.store("i64", count().reg, "%frame", Frame.count.offset)

    def _code(self, move: Value) -> Int:
        t = self._t

        def one(option: Value) -> Int:
            option, code = number(unpacked(option)), "0"
            if isinstance(option, Int):
                code = integers.as_type(t, option, "i64")
            elif isinstance(option, Tuple):
                for item in option.items:
                    code = t.f.let(
                        f"add i64 {t.f.let(f'mul i64 {code}, 1021')}, {self._code(item).reg}"
                    )
            elif isinstance(option, List):
                key = t.site("code")
                t.variables[key] = Int(*SIGNED, reg=code)
                iteration.iterate(
                    t,
                    option,
                    lambda item: t.variables.update({key: one(Tuple((t.variables[key], item)))}),
                )
                return one(t.variables.pop(key))
            return Int(*SIGNED, reg=code)

        result = t.split(move, one)
        assert isinstance(result, Int)
        return result

    def _prioritise(self) -> None:
        t, f = self._t, self._t.f
        start = f.load("ptr", "%frame", Frame.moves.offset)
        count = Int(0, MAX_MOVES, reg=self._field("frame", Frame.count))

        def one(at: Int) -> None:
            record = f.element(start, at.reg, self.move_size)
            self._call(
                "move_priority",
                self._read_move(record),
                then=lambda priority: f.store(
                    "double", self._real(priority, exactly=False), record, abi.Move.weight.offset
                ),
            )

        t.count(lambda: count, one)

    def _real(self, value: Value, *, exactly: bool = True) -> str:
        t = self._t

        def one(option: Value) -> Value:
            if isinstance(option, Const) and isinstance(option.obj, Fraction):
                option = Const(float(option.obj))
            found = number(option)
            if not isinstance(found, Int | Float):
                t.fail()
            return Float(reg=numbers.to_float(t, found, exactly=exactly))

        result = t.split(value, one)
        assert isinstance(result, Float)
        return result.reg

    def _payoff(self, value: Value) -> None:
        t, players = self._t, self._wanted.players

        def one(option: Value) -> None:
            plain = isinstance(number(option), Int | Float) or option == NONE
            items = [option] if plain else iteration.unpack(t, option, players)
            t.f.store("i64", 0 if plain else players, "%frame", Frame.width.offset)
            for player, item in enumerate(items):
                t.f.store("double", self._real(item), "%frame", Frame.payoff.offset + player * WORD)

        t.split(value, one)

    def _inspect(self) -> None:
        t, f = self._t, self._t.f

        def judge(end: Label, outcome: Value) -> None:
            if outcome != NONE:
                f.store("i64", 1, "%frame", Frame.finished.offset)
                self._payoff(outcome)
                t.jump(end)

        def whole(end: Label) -> None:
            self._call("outcome", then=lambda outcome: t.split(outcome, partial(judge, end)))
            f.store("i64", 0, "%frame", Frame.finished.offset)
            player = self._player()
            f.store("i64", player.reg, "%frame", Frame.player.offset)
            if defines(self._game, "bounds"):
                wanted = f.let(f"icmp ne i64 {self._field('worker', abi.Worker.use_bounds)}, 0")
                t.choose(wanted, lambda: self._call("bounds", then=self._bounds))
            t.choose(f.let("icmp ne i64 %b, 0"), lambda: self._key(player))

        t.region(whole)

    def _player(self) -> Int:
        t = self._t
        found = t.attribute(Position(type(self._game)), "player")
        player = t.split(
            found, lambda option: x if isinstance(x := number(option), Int) else t.fail()
        )
        assert isinstance(player, Int)
        least = CHANCE if defines(self._game, "chances") else 0
        t.require(integers.inside(t, player, least, self._wanted.players - 1))
        return integers.assume(t, player, least, self._wanted.players - 1)

    def _bounds(self, bounds: Value) -> None:
        def one(option: Value) -> None:
            for field, bound in zip(
                (Frame.least, Frame.most), iteration.unpack(self._t, option, 2), strict=True
            ):
                self._t.f.store("double", self._real(bound), "%frame", field.offset)

        self._t.split(bounds, one)

    def _key(self, player: Int) -> None:
        t = self._t
        if not defines(self._game, "key"):
            t.state.close(t)
            self._hash("%state", t.state.size, player)
            return
        cell = t.knowledge.cell("key")

        def hashed(key: Value) -> None:
            t.lattice.accept(cell, key, escapes=False)
            assert cell.traits.shape is not None
            size = size_of(cell.traits.shape, True)
            flat = t.f.stack(size := size + -size % WORD)
            t.f.clear(flat, size)
            Freezer(t).write(flat, key, cell.traits.shape)
            self._hash(flat, size, player)

        self._call("key", then=hashed)

    def _hash(self, start: str, size: int, player: Int) -> None:
        """A multilinear hash: the sum of each word times a random odd number, modulo 2**128."""
        t, f = self._t, self._t.f
        stream = bytearray(hashlib.shake_128(b"prunus").digest(2 * (size + WORD)))
        stream[:: 2 * WORD] = bytes(byte | 1 for byte in stream[:: 2 * WORD])
        factors, total = t.module.constant([bytes(stream)]), f.stack(2 * WORD)

        def term(word: str, at: str) -> str:
            factor = f.load("i128", f.element(factors, at, 2 * WORD))
            return f.let(f"mul i128 {f.let(f'zext i64 {word} to i128')}, {factor}")

        def add(at: Int) -> None:
            product = term(f.load("i64", f.element(start, at.reg, WORD)), at.reg)
            f.store("i128", f.let(f"add i128 {f.load('i128', total)}, {product}"), total)

        f.store("i128", term(f.let(f"add i64 {player.reg}, 2"), str(size // WORD)), total)
        t.count(lambda: literal(size // WORD), add)
        # The table is indexed by the low bits of `key`, and only the high ones are well mixed.
        high = f.load("i64", total, WORD)
        mixed = f.call("i64", "llvm.bswap.i64", f"i64 {high}")
        f.store("i64", mixed, "%frame", Frame.key.offset)
        f.store("i64", f.load("i64", total), "%frame", Frame.key2.offset)

    def _estimate(self) -> None:
        t, f = self._t, self._t.f
        if self._wanted.features is not None:
            self._call("features", then=self._weigh)
        elif defines(self._game, "evaluate"):
            self._call("evaluate", then=self._payoff)
        else:
            f.store("i64", self._field("worker", abi.Worker.width), "%frame", Frame.width.offset)
            f.clear(f.offset("%frame", Frame.payoff.offset), self._wanted.players * WORD)

    def _weigh(self, features: Value) -> None:
        t, f, size = self._t, self._t.f, literal(self._wanted.features or 0)
        weights = f.load("ptr", "%worker", abi.Worker.weights.offset)
        total, count = f.stack(WORD), f.stack(WORD)
        f.store("double", "0.0", total)
        f.store("i64", 0, count)

        def add(feature: Value) -> None:
            at = f.load("i64", count)
            t.require(f.let(f"icmp ult i64 {at}, {size.reg}"))
            term = f.let(
                f"fmul double {f.load('double', f.element(weights, at, WORD))}, {self._real(feature)}"
            )
            f.store("double", f.let(f"fadd double {f.load('double', total)}, {term}"), total)
            f.store("i64", f.let(f"add i64 {at}, 1"), count)

        iteration.iterate(t, features, add)
        t.require(f.let(f"icmp eq i64 {f.load('i64', count)}, {size.reg}"))
        self._payoff(Float(reg=f.load("double", total)))
