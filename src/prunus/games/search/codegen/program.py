"""Compiling a game: passes until the shapes settle, then machine code."""

from __future__ import annotations

import copy
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from prunus.compiler.cache.assumptions import Assumptions
from prunus.compiler.codegen.emitter import Fault, Host
from prunus.compiler.codegen.marshalling import MisfitError
from prunus.compiler.codegen.memory import WORD
from prunus.compiler.frontend import liveness, outlining
from prunus.compiler.frontend.translator import Translator
from prunus.compiler.introspection import attributes
from prunus.compiler.objects.blame import line_of
from prunus.compiler.objects.layout import MAX_BYTES, Layout
from prunus.compiler.objects.sharing import Sharing
from prunus.compiler.objects.state import State
from prunus.compiler.signals import RandomnessError, Restart, TooLargeError, UnsupportedError
from prunus.compiler.types.cells import Decisions, Knowledge
from prunus.compiler.types.values import Value
from prunus.games.core import abi
from prunus.games.core.game import Game, defines
from prunus.games.evaluation import inputs
from prunus.games.evaluation.inputs import Member
from prunus.games.evaluation.slots import Branch
from prunus.games.search.codegen import spelling
from prunus.games.search.codegen.calling import Wanted
from prunus.games.search.codegen.hooks import HOOKS, Hooks
from prunus.games.search.codegen.moves import LARGEST_MOVE
from prunus.native.machine import Library

_SYNONYMS = {Game.copy: copy.deepcopy, inputs.checksum: spelling.checksum}
_MOST_PASSES = 60
_MOST_RESTARTS = 200
_LONG = 6000
"""Lines of IR, for which LLVM needs most of a second."""
_PATIENCE = 1.2
"""Seconds. Finding all the reasons gets as long again."""
_LONGEST = 30
_THOROUGH_PASSES = 6
_MEASURED, _SPARE, _LEAST_ROOM = 4, 3, 256
"""A few samples say how much room to give. Only what is in use is ever copied or hashed."""
_FIRST_MOVE_SIZE = 96
_FRAMES = 5000
_TOO_INTRICATE = "the rules are too intricate to compile", "use loops, and nest data and calls less"


@dataclass(frozen=True, eq=False)
class Program:
    text: str
    """The LLVM IR."""
    hooks: Sequence[str]
    layout: Layout
    move_shape: Value | None
    move_size: int
    is_frugal: bool
    has_long_moves: bool
    is_unordered: bool
    """Whether moves may be listed in another order than Python's, since they come from a set."""
    faults: Sequence[Fault]
    """By the number that a failed hook leaves in `worker.site`."""

    @cached_property
    def lines(self) -> int:
        return self.text.count("\n")

    @cached_property
    def library(self) -> Library:
        # The text says all there is to the code, so the cache cannot serve edited rules.
        quick = self.is_frugal and self.lines > _LONG
        return Library([self.text], self.hooks, lambda: self.text, quick=quick)

    def enlarged(self) -> Program | None:
        """The same code with more room for what varies in size, if it can have more."""
        room = min(4 * self.layout.room, MAX_BYTES - self.layout.fixed_size)
        size = min(2 * self.move_size, LARGEST_MOVE) if self.has_long_moves else self.move_size
        if (room, size) == (self.layout.room, self.move_size):
            return None
        return replace(self, layout=replace(self.layout, room=room), move_size=size)

    def install(self, shared: abi.Worker) -> None:
        hooks = self.library.addresses
        shared.advance = shared.inspect = hooks["advance"]
        shared.estimate = hooks["estimate"]
        shared.lists[:] = [hooks.get(method, 0) for method in abi.SOURCES]
        shared.observe = hooks.get("observe", 0)
        shared.prioritise, shared.move_size = hooks.get("prioritise", 0), self.move_size


class ResampleError(Exception):
    """The rules did not compile, and may without `resample`, which Python can do instead."""


def compile_rules(
    samples: Sequence[Game], wanted: Wanted, decisions: Decisions, assumptions: Assumptions
) -> Program:
    """Compile the rules of `samples[0]`, or raise `UnsupportedError`.

    A failure of the compiler itself is one too, so that the game still runs, with that failure as
    its `__cause__`.
    """
    compilation = _Compilation(samples, wanted, decisions, assumptions)
    try:
        with _deep_recursion():
            return compilation.run()
    except (UnsupportedError, RandomnessError, ResampleError):
        raise
    except (RecursionError, TooLargeError):
        raise compilation.refusal(*_TOO_INTRICATE) from None
    except Exception as error:
        summary = f"{type(error).__name__}: {error}".partition("\n")[0]
        problem = f"the compiler failed here ({summary})"
        raise compilation.refusal(problem, "please report it") from error


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Each level of nesting in the rules takes some tens of the compiler's own frames."""
    sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES)
    try:
        yield
    finally:  # Another thread may have added its own meanwhile.
        sys.setrecursionlimit(sys.getrecursionlimit() - _FRAMES)


@dataclass
class _Compilation:
    samples: Sequence[Game]
    wanted: Wanted
    decisions: Decisions
    assumptions: Assumptions
    latest: Translator | None = None
    started: float = field(default_factory=time.thread_time)

    @cached_property
    def _sharing(self) -> Sharing:
        return Sharing(self.samples)

    def run(self) -> Program:
        game = self.samples[0]
        self.decisions.settled = liveness.settled(game, self.decisions.mutable)
        self.decisions.mutable -= self.decisions.settled.keys()
        # Positions that differ only in what no rule reads are the same, but are no repetition.
        if game.repetition is None or defines(game, "key"):
            called = (*HOOKS, "player", *_names_in(self.wanted.inputs))
            self.decisions.unread = liveness.unread(self.samples, self.decisions.mutable, called)
        for _ in range(_MOST_RESTARTS):
            try:
                return self._link(*self._settle())
            except Restart:
                self.decisions.frugal |= bool(self.latest and self.latest.is_frugal)
            except UnsupportedError as error:
                if self.wanted.resamples:
                    raise ResampleError from None
                raise self._with_all_reasons(error) from None
        raise self.refusal(*_TOO_INTRICATE)

    def _economise(self, t: Translator) -> None:
        if not t.is_frugal:
            self.decisions.frugal = True
            raise Restart

    def refusal(self, problem: str, cure: str) -> UnsupportedError:
        place = self.latest and self.latest.crashed_at
        return UnsupportedError(problem, cure, *(place or line_of(type(self.samples[0]), "play")))

    def _translator(self, state: State, knowledge: Knowledge) -> Translator:
        host = Host(abi.Worker, _SYNONYMS, bool(state.game.safety_checks))
        self.latest = Translator(state, self.decisions, knowledge, self.assumptions, host)
        return self.latest

    def _settle(self) -> tuple[Translator, Hooks]:
        knowledge, self.latest = Knowledge(self.samples[0]), None
        state = State(self._sharing, self.decisions, knowledge)
        self.decisions.frugal |= state.is_costly
        for _ in range(_MOST_PASSES):
            if self.decisions.frugal and time.thread_time() > self.started + _LONGEST:
                break
            knowledge.changed = False
            hooks = Hooks(t := self._translator(state, knowledge), self.wanted)
            try:
                hooks.write()
            except TooLargeError:
                self._economise(t)
                raise
            if t.module.size > outlining.LARGE:
                self._economise(t)
            # A later pass may know better, but that is not worth waiting long for.
            is_hopeless = t.refusals and time.thread_time() > self.started + _PATIENCE
            if knowledge.changed and not is_hopeless:
                continue
            if t.refusals:
                raise UnsupportedError.of(*t.refusals)
            return t, hooks
        raise self.refusal(
            "the types of the rules' data do not settle", "nest tuples and lists less"
        )

    def _with_all_reasons(self, error: UnsupportedError) -> UnsupportedError:
        """Go over the rules again, past each obstacle, to find those that lie behind it."""
        found = [error.obstacle, *error.others]
        state, knowledge = (
            (self.latest.state, self.latest.knowledge) if self.latest else (None, None)
        )
        for _ in range(_THOROUGH_PASSES):
            if time.thread_time() > self.started + 2 * _PATIENCE:
                break
            with suppress(Restart, TooLargeError, RecursionError, UnsupportedError):
                if not (state and knowledge):
                    knowledge = Knowledge(self.samples[0])
                    state = State(self._sharing, self.decisions, knowledge)
                t, previous = self._translator(state, knowledge), (state, knowledge)
                t.is_thorough, state, knowledge.changed = True, None, False
                Hooks(t, self.wanted).write()
                found, state = [*found, *t.refusals], previous[0]
                if not knowledge.changed:
                    break
        distinct = {(x.file, x.line, x.problem): x for x in reversed(found) if x.problem}
        return UnsupportedError.of(*(distinct[key] for key in sorted(distinct)))

    def _link(self, t: Translator, hooks: Hooks) -> Program:
        layout = t.state.layout()
        if layout.boxed:
            sizes = [
                _size_in(layout, sample) for sample in (self.samples[0], *self.samples[-_MEASURED:])
            ]
            layout = replace(layout, room=min(_SPARE * max(sizes) + _LEAST_ROOM, MAX_BYTES) & -WORD)
        program = Program(
            t.module.text(hooks.names),
            hooks.names,
            layout,
            hooks.moves.shape,
            hooks.moves.size or _FIRST_MOVE_SIZE,
            t.is_frugal,
            hooks.moves.size is None,
            hooks.moves.is_unordered,
            list(t.faults),
        )
        assert program.library.addresses  # LLVM's complaints count as failures of the compiler.
        return program


def _size_in(layout: Layout, sample: Game) -> int:
    try:
        return len(layout.write(sample)[0])
    except MisfitError:
        return 0


def _names_in(part: object) -> Iterator[str]:
    """The attributes that a network looks at."""
    if isinstance(part, Member | Branch) and isinstance(part.key, str):
        yield part.key
    for inner in attributes(part).values():
        yield from _names_in(inner)
