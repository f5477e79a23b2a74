"""Compiling a game, checking the code against Python, and remembering how that went."""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from prunus.compiler.cache import archive
from prunus.compiler.cache.assumptions import Assumptions, fingerprint
from prunus.compiler.codegen.emitter import NO_ROOM, Fault
from prunus.compiler.introspection import attributes
from prunus.compiler.signals import RandomnessError, UnsupportedError
from prunus.compiler.types.cells import Decisions, Guesses
from prunus.games.core.contract import defined
from prunus.games.core.game import Game, defines
from prunus.games.core.position import class_members
from prunus.games.evaluation.weights import Evaluator, linear_part
from prunus.games.search.codegen.calling import Wanted
from prunus.games.search.codegen.hooks import HOOKS
from prunus.games.search.codegen.program import Program, ResampleError, compile_rules
from prunus.games.search.runtime.playouts import play_out, randomness_error
from prunus.games.search.runtime.rules import CompiledRules, compare

_HOOKS = frozenset(HOOKS)
_MOST_WIDENINGS = 8
_COMPARISON_SECONDS = 0.1
_WORTH_KEEPING = 700
"""Lines of IR. Smaller rules translate in about a tenth of a second."""
_WORTH_REMEMBERING = 0.2
"""Seconds that it took to give up."""


@dataclass(eq=False)
class Build:
    """One try at compiling a class. It has a `program`, or else a `reason` why not."""

    signature: object
    changing: set[str]
    """The attributes that were seen to change."""
    width: int | None
    """How many numbers a payoff was seen to have."""
    guesses: Guesses = field(default_factory=Guesses)
    widenings: int = 0
    has_fine_payoffs: bool = False
    """Whether a payoff was seen that leaves no bits for the distance to it."""
    assumptions: Assumptions = field(default_factory=Assumptions)
    program: Program | None = None
    reason: str = ""
    disagreement: str | None = None
    constants: object = None


class Builder:
    """Finds or makes the build for one position."""

    _recent: deque[Build] = deque(maxlen=64)  # noqa: RUF012 - one memory for the process

    def __init__(self, game: Game, weights: Evaluator, *, resamples: bool = False) -> None:
        self.game, self.weights = game, weights
        self.others: list[Game] = []
        """Further positions that the code must take."""
        features = None if (linear := linear_part(weights)) is None else len(linear)
        inputs = None if weights is None or isinstance(weights, tuple) else weights.shape.inputs
        self._wanted = Wanted(
            features, int(game.players), inputs, resamples and defines(game, "resample")
        )
        hooks = list(map(defined(game, _HOOKS).__contains__, HOOKS))
        # The order of an array in memory decides whether `ravel` gives a view or a copy.
        orders = [a.strides for a in attributes(game).values() if isinstance(a, np.ndarray)]
        self._signature = type(game), self._wanted, bool(game.safety_checks), hooks, orders

    def find(self) -> tuple[Build, CompiledRules | None]:
        known = [build for build in self._recent if build.signature == self._signature]
        for build in known:
            if build.program is None:
                if build.constants == self.constants(build.changing) and build.assumptions.hold():
                    return build, None
            elif (root := self._pack(build.program)) is not None and build.assumptions.hold():
                return build, CompiledRules(build.program, root)
        guesses = Guesses()
        for build in known:
            guesses = Guesses(
                {**build.guesses.ranges, **guesses.ranges}, build.guesses.loose | guesses.loose
            )
        return self._restore() or self._build(guesses, 0)

    def _pack(self, program: Program) -> bytes | None:
        if None in map(program.layout.pack, self.others):
            return None
        return program.layout.pack(self.game)

    def _restore(self) -> tuple[Build, CompiledRules | None] | None:
        """Take up what an earlier process compiled, or gave up on."""
        for kept, assumptions in archive.restore(type(self.game), self._signature[1:]):
            program, changing, width, guesses, reason, constants = kept
            build = Build(self._signature, changing, width, guesses, 0, False, assumptions, program)
            if program is None:
                if constants is not None and constants == archive.description(
                    self._unchanging(changing)
                ):
                    return self._refuse(build, reason)
            elif (root := self._pack(program)) is not None:
                self._recent.appendleft(build)
                return build, CompiledRules(program, root)
        return None

    def without_compiling(self) -> Build:
        playouts = play_out(self.game, self.weights)
        return Build(self._signature, playouts.changing(), playouts.width())

    def constants(self, changing: set[str]) -> object:
        """What interpreted rules depend on besides the position, as far as can be told."""
        own = attributes(self.game)
        return {
            name: type(value) if name in changing else fingerprint(value)
            for name, value in (class_members(type(self.game)) | own).items()
        }

    def widen(
        self, build: Build, fault: Fault, misfit: float
    ) -> tuple[Build, CompiledRules | None] | None:
        """Find rules with room for what the position turned out to hold, if that helps."""
        if fault.obstacle.problem == NO_ROOM.problem:
            return self._enlarge(build)
        guesses = fault.widened(build.guesses, misfit)
        if guesses == build.guesses or build.widenings == _MOST_WIDENINGS:
            return None
        wider, rules = self._build(guesses, build.widenings + 1)
        if build in self._recent:
            self._recent.remove(build)
        return wider, rules

    def _enlarge(self, build: Build) -> tuple[Build, CompiledRules] | None:
        larger = build.program and build.program.enlarged()
        if larger is None or (root := self._pack(larger)) is None:
            return None
        build.program = larger
        return build, CompiledRules(larger, root)

    def _build(self, guesses: Guesses, widenings: int) -> tuple[Build, CompiledRules | None]:
        playouts = play_out(self.game, self.weights)
        playouts.positions += self.others
        build = Build(self._signature, playouts.changing(), playouts.width(), guesses, widenings)
        started = time.process_time()
        try:
            program = self._compile(build, playouts.positions)
        except RandomnessError as error:
            raise randomness_error(f"{error}: ") from None
        except UnsupportedError as error:
            self._refuse(build, "\n".join(map(str, (error.obstacle, *error.others))))
            if time.process_time() - started > _WORTH_REMEMBERING:
                self._keep(build)
            return build, None
        root = self._pack(program)
        if root is None:
            return self._refuse(
                build, "an attribute cannot be stored; keep the position in plain objects"
            )
        rules = CompiledRules(program, root)
        comparison = compare(rules, self.game, self.weights, playouts.lines, _COMPARISON_SECONDS)
        if comparison.disagreement:
            build.disagreement = comparison.disagreement
            return self._refuse(build, f"{build.disagreement}; see what `prunus game check` finds")
        build.program = program
        self._recent.appendleft(build)
        if program.text.count("\n") >= _WORTH_KEEPING:
            self._keep(build)
        # A fault that wider attributes do not cure may lie beyond what the search reaches.
        wider = comparison.fault and self.widen(build, comparison.fault, comparison.misfit)
        return wider or (build, rules)

    def _compile(self, build: Build, samples: list[Game]) -> Program:
        def attempt(wanted: Wanted) -> Program:
            decisions = Decisions(mutable=set(build.changing), guesses=build.guesses)
            return compile_rules(samples, wanted, decisions, build.assumptions)

        with suppress(ResampleError):
            return attempt(self._wanted)
        return attempt(replace(self._wanted, resamples=False))

    def _keep(self, build: Build) -> None:
        """Leave a program, or the reason why there is none, to later processes."""
        program = build.program and replace(build.program)
        constants = None if program else archive.description(self._unchanging(build.changing))
        kept = program, build.changing, build.width, build.guesses, build.reason, constants
        archive.keep(type(self.game), self._signature[1:], kept, build.assumptions)

    def _unchanging(self, changing: set[str]) -> tuple[object, ...]:
        own = sorted(attributes(self.game).items())
        return tuple((n, type(x) if n in changing else fingerprint(x, self.game)) for n, x in own)

    def _refuse(self, build: Build, reason: str) -> tuple[Build, None]:
        build.reason, build.constants = reason, self.constants(build.changing)
        self._recent.appendleft(build)
        return build, None
