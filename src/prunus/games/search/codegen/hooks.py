"""The functions that the kernels call (see `games.core.abi`), written around the game's own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from prunus.compiler.codegen import integers
from prunus.compiler.codegen.emitter import BACKWARDS, LOCALS_SIZE, Use
from prunus.compiler.codegen.flow import Label
from prunus.compiler.codegen.memory import WORD
from prunus.compiler.frontend import calls
from prunus.compiler.frontend.translator import Translator
from prunus.compiler.objects import hashing, iteration
from prunus.compiler.objects.blame import line_of
from prunus.compiler.signals import Obstacle
from prunus.compiler.types.values import (
    NONE,
    SIGNED,
    UNSIGNED,
    Bit,
    Const,
    Float,
    Int,
    Value,
    is_a,
    literal,
)
from prunus.games.core import abi
from prunus.games.core.abi import Frame
from prunus.games.core.game import CHANCE, defines
from prunus.games.core.limits import MAX_ACTIVE_INPUTS, MAX_MOVES, MAX_PLAYERS
from prunus.games.evaluation.inputs import Inputs
from prunus.games.evaluation.layout import INPUT_SIZE, Input
from prunus.games.evaluation.network import has_viewpoint
from prunus.games.evaluation.slots import INPUTS, OBSERVATION, Encoding
from prunus.games.search.codegen.calling import Caller, Wanted
from prunus.games.search.codegen.dealer import Dealer
from prunus.games.search.codegen.encoder import Encoder
from prunus.games.search.codegen.moves import UNORDERED, Moves

HOOKS = (
    *("moves", "play", "outcome", "chances", "evaluate", "features", "bounds", "key"),
    *("noisy_moves", "sufficient_moves", "move_priority"),
    *("quiet_moves", "null_moves", "in_check", "sparse_features", "viewpoint"),
    *("observation", "playout_move", "resample", "plies_to_draw", "inputs"),
)
_PARAMETERS = "ptr noalias %worker, ptr noalias %frame, ptr %a, i64 %b"
_ARGUMENTS = "ptr %worker, ptr %frame, ptr %a, i64 %b"
_INLINE = "alwaysinline"
_SET_ORDER = Obstacle(
    "the result depends on the order of a set, which Python leaves open", "sort it first"
)
_SMALL_STATE = 128
"""The bytes that are quicker to copy onto themselves than to branch around."""


class Estimates(Caller):
    def estimate(self) -> None:
        f = self._t.f
        if self._wanted.features is not None and defines(self._game, "sparse_features"):
            self._call("sparse_features", then=self._weigh_sparse)
        elif self._wanted.features is not None:
            self._call("features", then=self._weigh)
        elif defines(self._game, "evaluate"):
            self._call("evaluate", then=self._payoff)
        else:
            f.store("i64", self._t.from_worker("width"), "%frame", Frame.offset_of("width"))
            f.clear(f.offset("%frame", Frame.offset_of("payoff")), self._wanted.players * WORD)

    def observe(self, inputs: Inputs) -> None:
        t, f, last = self._t, self._t.f, inputs.size - 1
        start, count = f.load("ptr", "%worker", abi.Worker.offset_of("inputs")), f.stack(WORD)
        f.store("i64", 0, count)

        def add(pair: Value) -> None:
            index, given = iteration.unpack(t, pair, 2)
            at, amount, listed = t.as_int(index), self._real(given), f.load("i64", count)
            t.require(integers.inside(t, at, 0, last))
            t.require(f.let(f"icmp ult i64 {listed}, {MAX_ACTIVE_INPUTS}"))
            place, at = f.element(start, listed, INPUT_SIZE), integers.assume(t, at, 0, last)
            f.store("i32", f.let(f"trunc i64 {at.reg} to i32"), place, Input.offset_of("index"))
            f.store(
                "float",
                f.let(f"fptrunc double {amount} to float"),
                place,
                Input.offset_of("amount"),
            )
            # The next one overwrites a zero, which spares a branch that would be hard to predict.
            counts = f.let(f"zext i1 {f.let(f'fcmp une double {amount}, 0.0')} to i64")
            f.store("i64", f.let(f"add i64 {listed}, {counts}"), count)

        def add_all(pairs: Value) -> None:
            iteration.iterate(t, pairs, lambda pair: t.split(pair, add))

        t.file, t.line = line_of(type(self._game), "play")
        arguments = t.state.itself(t), literal(0)
        calls.call(t, t.attribute(Const(inputs), "of"), arguments, {}, add_all)
        f.store("i64", f.load("i64", count), "%worker", abi.Worker.offset_of("input_count"))
        if has_viewpoint(self._game):
            self._call("viewpoint", then=self._viewpoint)

    def encode(self, encoding: Encoding, moves: Moves) -> None:
        t, f, room = self._t, self._t.f, encoding.room * abi.SHORT
        f.clear(start := f.load("ptr", "%worker", abi.Worker.offset_of("inputs")), room)
        fill = partial(Encoder(t, start).fill, encoding.position)
        t.file, t.line = line_of(type(self._game), "play")
        if encoding.view == OBSERVATION:
            mover = Int(CHANCE, self._wanted.players - 1, reg=self._field("player"))
            self._call(OBSERVATION, integers.larger(t, mover, literal(0)), then=fill)
        elif encoding.view == INPUTS:
            self._call(INPUTS, then=fill)
            if defines(self._game, "viewpoint"):
                self._call("viewpoint", then=self._viewpoint)
        else:
            fill(t.state.itself(t))

        def one(at: Int, record: str) -> None:
            size = encoding.move.size * abi.SHORT
            f.clear(place := f.element(f.offset(start, room), at.reg, size), size)
            Encoder(t, place).fill(encoding.move, moves.read(record))

        t.choose(f.let("icmp ne i64 %b, 0"), lambda: moves.each("0", one))

    def _viewpoint(self, answer: Value) -> None:
        t, side = self._t, self._t.as_int(answer)
        t.require(integers.inside(t, side, 0, 1))
        t.f.store(
            "i64", integers.assume(t, side, 0, 1).reg, "%worker", abi.Worker.offset_of("viewpoint")
        )

    def _weigh(self, features: Value) -> None:
        t, f, size = self._t, self._t.f, literal(self._wanted.features or 0)
        weights = f.load("ptr", "%worker", abi.Worker.offset_of("weights"))
        total, count = f.stack(WORD), f.stack(WORD)
        f.store("double", "0.0", total)
        f.store("i64", 0, count)

        def add(feature: Value) -> None:
            at = f.load("i64", count)
            t.require(f.let(f"icmp ult i64 {at}, {size.reg}"))
            weight = f.load("double", f.element(weights, at, WORD))
            term = f.let(f"fmul double {weight}, {self._real(feature)}")
            f.store("double", f.let(f"fadd double {f.load('double', total)}, {term}"), total)
            f.store("i64", f.let(f"add i64 {at}, 1"), count)

        iteration.iterate(t, features, add)
        t.require(f.let(f"icmp eq i64 {f.load('i64', count)}, {size.reg}"))
        self._payoff(Float(reg=f.load("double", total)))

    def _weigh_sparse(self, features: Value) -> None:
        """Two sums take turns, so that an addition need not wait for the one before."""
        t, f, last = self._t, self._t.f, (self._wanted.features or 0) - 1
        weights = f.load("ptr", "%worker", abi.Worker.offset_of("weights"))
        due, resting = f.stack(WORD), f.stack(WORD)
        f.store("double", "0.0", due)
        f.store("double", "0.0", resting)

        def add(pair: Value) -> None:
            index, amount = iteration.unpack(t, pair, 2)
            at = t.as_int(index)
            t.require(integers.inside(t, at, 0, last))
            weight = f.load("double", f.element(weights, integers.assume(t, at, 0, last).reg, WORD))
            term = f.let(f"fmul double {weight}, {self._real(amount)}")
            total = f.let(f"fadd double {f.load('double', due)}, {term}")
            f.store("double", f.load("double", resting), due)
            f.store("double", total, resting)

        iteration.iterate(t, features, lambda pair: t.split(pair, add))
        total = f.let(f"fadd double {f.load('double', due)}, {f.load('double', resting)}")
        self._payoff(Float(reg=total))


class Hooks(Caller):
    def __init__(self, t: Translator, wanted: Wanted) -> None:
        super().__init__(t, wanted)
        self.moves, self._estimates = Moves(t, wanted), Estimates(t, wanted)
        self.names: list[str] = []

    def write(self) -> None:
        for source, method in enumerate(abi.SOURCES):
            if defines(self._game, method):
                digest = None if source == abi.PLAYOUT else self.moves.digest
                uses = self._hook(method, partial(self.moves.list, source), digest)
                if uses & Use.SET_ORDER:
                    self._t.knowledge.mark(UNORDERED)
        self._hook("step", self._step, self._digest_of_step)
        self._hook("estimate", self._estimates.estimate)
        if isinstance(self._wanted.inputs, Encoding):
            self._hook("observe", partial(self._estimates.encode, self._wanted.inputs, self.moves))
        elif self._wanted.inputs is not None:
            self._hook("observe", partial(self._estimates.observe, self._wanted.inputs))
        if defines(self._game, "move_priority"):
            self._hook("prioritise", self.moves.prioritise)
        self._t.define(f"i64 @advance({_PARAMETERS})", "advance", self._advance)
        self.names.remove("step")
        self.names.append("advance")
        if self._wanted.resamples:
            self._hook("resample", self._resample)
            self._t.define("i64 @deal(ptr %worker, ptr %frame, ptr %a, i64 %b)", "deal", self._deal)
            self.names[-1] = "deal"

    def _hook(
        self, name: str, body: Callable[[], None], digest: Callable[[], str] | None = None
    ) -> Use:
        """The position is a parameter of an inner function, so that it can be `noalias`.

        A hook whose answer must not depend on the order of a set has a `digest` of that answer.
        """
        t = self._t

        def inner() -> None:
            # How to begin depends on what the body does, so that is written last.
            opening, t.f.current = t.f.current, t.f.new_block()
            first = t.f.current
            try:
                t.region(lambda end: body())
                if name != "step":
                    t.state.close(t, keep_numbers=name != "resample" and self.moves.hold_pieces())
            finally:
                last, variables, t.f.current, t.variables = t.f.current, t.variables, opening, {}
                with t.attempt():
                    t.state.open(t)
                    t.f.go(first)
                t.f.current, t.variables = last, variables

        def outer() -> None:
            state = t.f.load("ptr", "%frame", Frame.offset_of("state"))
            self._both_ways(name, state, digest) if digest and uses & Use.SET_ORDER else self._run(
                name, state
            )

        parameters = f"{_PARAMETERS}, ptr noalias %state, ptr noalias %locals"
        t.set_order_at = "", 0
        uses = t.define(f"i64 @{name}.body({parameters}) {_INLINE}", name, inner)
        if digest and uses & Use.SET_ORDER:
            t.module.functions[-1] = t.module.functions[-1].replace(_INLINE, "noinline", 1)
        t.define(f"i64 @{name}({_PARAMETERS}) {_INLINE}", "outer", outer)
        self.names.append(name)
        return uses

    def _run(self, name: str, state: str, *, backwards: bool = False) -> None:
        t = self._t
        t.f.store("i64", int(backwards), own := t.f.stack(LOCALS_SIZE), BACKWARDS)
        t.propagate(t.f.let(f"call i64 @{name}.body({_ARGUMENTS}, ptr {state}, ptr {own})"))

    def _both_ways(self, name: str, state: str, digest: Callable[[], str]) -> None:
        """Run a hook on a copy with every set backwards, and then for real. They must agree."""
        t, f, listed = self._t, self._t.f, self._field("count")
        twin = f.let(f"alloca i8, i64 {t.from_worker('state_size')}, align 16")
        f.copy(twin, state, t.state.size(t, state))
        self._run(name, twin, backwards=True)
        backward = digest(), self._hash(*self._content(twin))
        f.store("i64", listed, "%frame", Frame.offset_of("count"))
        self._run(name, state)
        with t.blaming(*t.set_order_at):
            for a, b in zip(backward, (digest(), self._hash(*self._content(state))), strict=True):
                t.require(f.let(f"icmp eq i64 {a}, {b}"), _SET_ORDER)

    def _content(self, state: str) -> tuple[str, int | str]:
        """The start and the size of the bytes that say what a position is."""
        t, size = self._t, self._t.state.size(self._t, state)
        rest = size if isinstance(size, int) else t.f.let(f"sub i64 {size}, {t.state.head}")
        return t.f.offset(state, t.state.head), rest

    def _digest_of_step(self) -> str:
        t, size = (
            self._t,
            Frame.offset_of("payoff") + MAX_PLAYERS * WORD - Frame.offset_of("player"),
        )
        return self._hash(t.f.offset("%frame", Frame.offset_of("player")), size)

    def _advance(self) -> None:
        """With no move it serves as `inspect`."""
        t, f = self._t, self._t.f
        stays = f.either(self._flag(abi.IN_PLACE), f.let("icmp eq ptr %a, null"))
        parent = f.offset("%frame", f.select(stays, "i64", 0, -abi.FRAME_SIZE))
        new, old = (f.load("ptr", frame, Frame.offset_of("state")) for frame in ("%frame", parent))
        size = t.state.size(t, old)
        is_small = isinstance(size, int) and size <= _SMALL_STATE
        t.choose(is_small or f.negate(stays), partial(f.copy, new, old, size))
        t.propagate(f.let(f"call i64 @step({_ARGUMENTS})"))

    def _step(self) -> None:
        """Play a move, if there is one, and inspect. That way the position is unpacked once."""
        t, f = self._t, self._t.f
        t.choose(f.let("icmp ne ptr %a, null"), self._play)
        t.region(self._inspect)
        t.state.close(t, keep_numbers=False)
        if not defines(self._game, "key"):
            is_due = f.both(
                f.let(f"icmp eq i64 {self._field('finished')}, 0"),
                self._flag(abi.KEYED),
            )
            t.choose(f.both(is_due, f.negate(self._is_observed())), self._key_by_bytes)

    def _flag(self, flag: int) -> str:
        f = self._t.f
        return f.let(f"icmp ne i64 {f.let(f'and i64 %b, {flag}')}, 0")

    def _play(self) -> None:
        self._call("play", self.moves.read("%a"), then=lambda result: None)

    def _inspect(self, end: Label) -> None:
        t, f = self._t, self._t.f

        def judge(outcome: Value) -> None:
            if outcome != NONE:
                f.store("i64", 1, "%frame", Frame.offset_of("finished"))
                self._payoff(outcome)
                t.jump(end)

        self._call("outcome", then=lambda outcome: t.split(outcome, judge))
        f.store("i64", 0, "%frame", Frame.offset_of("finished"))
        player = self._player()
        f.store("i64", player.reg, "%frame", Frame.offset_of("player"))
        if defines(self._game, "bounds"):
            wanted = f.let(f"icmp ne i64 {self._t.from_worker('use_bounds')}, 0")
            t.choose(wanted, lambda: self._call("bounds", then=self._bounds))
        if defines(self._game, "in_check"):
            self._call("in_check", then=self._in_check)
        if defines(self._game, "key"):
            t.choose(self._flag(abi.KEYED), lambda: self._key_by("key", player))
        if defines(self._game, "plies_to_draw"):
            t.choose(self._flag(abi.KEYED), partial(self._call, "plies_to_draw", then=self._count))
        t.choose(self._is_observed(), lambda: self._observation(player))

    def _is_observed(self) -> Bit:
        if not defines(self._game, "observation"):
            return False
        is_mover = self._t.f.let(f"icmp ne i64 {self._field('player')}, {CHANCE}")
        return self._t.f.both(self._flag(abi.OBSERVED), is_mover)

    def _player(self) -> Int:
        t = self._t
        player = t.as_int(t.attribute(t.state.itself(t), "player"))
        least = CHANCE if defines(self._game, "chances") else 0
        t.require(integers.inside(t, player, least, self._wanted.players - 1))
        return integers.assume(t, player, least, self._wanted.players - 1)

    def _bounds(self, bounds: Value) -> None:
        def one(option: Value) -> None:
            self._t.require(is_a(option, tuple | list))
            least, most = iteration.unpack(self._t, option, 2)
            self._t.f.store("double", self._real(least), "%frame", Frame.offset_of("least"))
            self._t.f.store("double", self._real(most), "%frame", Frame.offset_of("most"))

        self._t.split(bounds, one)

    def _in_check(self, answer: Value) -> None:
        t = self._t
        flag = t.as_int(t.call(Const(bool), answer))
        t.f.store("i64", flag.reg, "%frame", Frame.offset_of("in_check"))

    def _count(self, answer: Value) -> None:
        t = self._t
        plies = t.call(Const(min), t.as_int(answer), Const(abi.NO_COUNTDOWN))
        plies = t.call(Const(max), plies, Const(1))
        t.f.store("i64", t.as_int(plies).reg, "%frame", Frame.offset_of("countdown"))

    def _key_by_bytes(self) -> None:
        t, player = self._t, Int(*SIGNED, reg=self._field("player"))
        self._store_key(hashing.of_memory(t, *self._content("%state"), player))

    def _observation(self, player: Int) -> None:
        mover = integers.assume(self._t, player, 0, self._wanted.players - 1)
        self._key_by("observation", mover, mover)

    def _key_by(self, method: str, player: Int, *arguments: Value) -> None:
        def keep(key: Value) -> None:
            if key == NONE:
                self._t.fail()
            self._store_key(hashing.of_key(self._t, method, key, player))

        self._call(method, *arguments, then=keep)

    def _store_key(self, hashed: str) -> None:
        f = self._t.f
        # The table is indexed by the low bits of `key`, and only the high ones are well mixed.
        mixed = f.call("i64", "llvm.bswap.i64", f"i64 {f.load('i64', hashed, WORD)}")
        f.store("i64", mixed, "%frame", Frame.offset_of("key"))
        f.store("i64", f.load("i64", hashed), "%frame", Frame.offset_of("key2"))

    def _resample(self) -> None:
        t = self._t
        mover = integers.make(0, self._wanted.players - 1, "%b")
        t.file, t.line = line_of(type(self._game), "resample")
        seed = Int(*UNSIGNED, reg=self._field("random"))
        self._call("resample", mover, t.call(Const(Dealer), seed), then=lambda result: None)

    def _deal(self) -> None:
        """Write `b` resamplings of the frame's position in a row from `a` on.

        Each must look the same to the mover, as the frame after this one finds out.
        """
        t, f = self._t, self._t.f
        child, size = (
            f.offset("%frame", abi.FRAME_SIZE),
            self._t.from_worker("state_size"),
        )
        root, own = (f.load("ptr", frame, Frame.offset_of("state")) for frame in ("%frame", child))

        def run(hook: str, frame: str, b: int | str) -> None:
            t.propagate(
                f.let(f"call i64 @{hook}(ptr %worker, ptr {frame}, ptr null, i64 {b}) noinline")
            )

        def one(at: Int) -> None:
            f.copy(own, root, t.state.size(t, root))
            luck = Int(*UNSIGNED, reg=f.let(f"add i64 {self._field('random')}, {at.reg}"))
            f.store("i64", hashing.spread(t, luck).reg, child, Frame.offset_of("random"))
            run("resample", child, mover)
            run("advance", child, abi.OBSERVED)
            for field in ("finished", "player", "key", "key2"):
                theirs = f.load("i64", child, Frame.offset_of(field))
                t.require(f.let(f"icmp eq i64 {theirs}, {self._field(field)}"))
            f.copy(f.offset("%a", f.let(f"mul i64 {at.reg}, {size}")), own, t.state.size(t, own))

        run("advance", "%frame", abi.OBSERVED)
        mover = self._field("player")
        t.count(lambda: Int(0, MAX_MOVES, reg="%b"), one)
