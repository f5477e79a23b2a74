"""Getting a game's rules ready: compiled if they can be, or else interpreted with a warning."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from prunus.compiler.codegen.emitter import Fault
from prunus.compiler.introspection import attributes
from prunus.games.core.abi import Stop
from prunus.games.core.errors import InterpretedWarning
from prunus.games.core.game import Game
from prunus.games.core.position import describe
from prunus.games.core.reflection.parts import parts
from prunus.games.core.reflection.reach import Reach
from prunus.games.core.scores import TIMED
from prunus.games.evaluation.weights import Evaluator, weights_of
from prunus.games.search.runtime import faults
from prunus.games.search.runtime.builds import Build, Builder
from prunus.games.search.runtime.plan import Plan
from prunus.games.search.runtime.rules import CompiledRules, InterpretedRules, compare
from prunus.games.search.runtime.worker import Rules, Worker
from prunus.native.locks import process_lock

_PACKAGE = str(Path(__file__).parents[3])
_MOST_ADMISSIONS = 8
_lock = process_lock()


class MisdealError(Exception):
    """The compiled rules do not take a resampled position."""

    def __init__(self, world: Game) -> None:
        self.world = world


class LoadedRules:
    """The rules that a search runs on."""

    def __init__(
        self,
        game: Game,
        weights: Evaluator,
        *,
        compile: bool,
        quiet: bool = False,
        resamples: bool = False,
    ) -> None:
        """With `resamples`, compiled rules get a `deal` hook if they can."""
        self._quiet, compile = quiet, compile and game.compiles
        self._builder = Builder(game, weights, resamples=resamples)
        with _lock:
            self._use(
                *(self._builder.find() if compile else (self._builder.without_compiling(), None))
            )

    def recover(
        self, failed: Worker, plan: Plan, root: tuple[Game, list[Any]] | None = None
    ) -> None:
        """Change what made a worker fail, or raise the error if the game is at fault.

        `root` is the position that it searched, and the moves to that, if it was not the plan's.
        """
        fault, (game, moves) = failed.shared.fault, root or (plan.game, [])
        if fault == Stop.PAYOFF_TOO_FINE and plan.scale == TIMED:
            self.build.has_fine_payoffs = True
        elif fault == Stop.WRONG_WIDTH and self.build.width is None:
            self.build.width = failed.frames[failed.shared.fault_ply].width
        elif error := faults.rules_error(failed, game, plan.weights, plan.game, moves):
            raise error
        else:
            self.widen(failed)

    def widen(self, failed: Worker) -> None:
        """Find rules to go on with, after compiled ones gave up where Python does not."""
        if not self.make_room(failed):
            # Another position of the game may stay within 64 bits, so the build itself stands.
            self._use(self.build, None, str(self._fault_of(failed).obstacle))

    def make_room(self, failed: Worker) -> bool:
        """Widen a guess about the position, if that is why a worker failed."""
        with _lock:
            wider = self._builder.widen(self.build, self._fault_of(failed), failed.shared.misfit)
        if wider:
            self._use(*wider)
        return bool(wider)

    def _fault_of(self, failed: Worker) -> Fault:
        assert isinstance(self.rules, CompiledRules)
        return self.rules.program.faults[int(failed.shared.site)]

    def admit(self, position: Game) -> None:
        """Find rules that take one more position, which the present ones do not."""
        self._builder.others.append(position)
        with _lock:
            if len(self._builder.others) <= _MOST_ADMISSIONS:
                self._use(*self._builder.find())
            else:
                self._use(self.build, None, "resample() keeps giving attributes of new kinds")

    def _use(self, build: Build, compiled: CompiledRules | None, reason: str = "") -> None:
        self.build = build
        self.rules: Rules = compiled or InterpretedRules()
        self.meaning = build if compiled else self._interpreted_meaning(build)
        """Equal for rules whose positions may share a table."""
        if reason := reason or ("" if self._quiet else build.reason):
            name = type(self._builder.game).__name__
            reason = f"\n{indent(reason, '  ')}" if "\n" in reason else f" {reason}"
            warn(f"{name} runs interpreted, about 100 times slower:{reason}", InterpretedWarning)

    def _interpreted_meaning(self, build: Build) -> object:
        game = self._builder.game
        # A key() may leave out a function that stays the same while what it holds does not.
        functions = {
            name: describe(value, (id(game),))
            for name, value in attributes(game).items()
            if name not in build.changing and any(map(callable, parts(value, {id(game): game})))
        }
        constants = self._builder.constants(build.changing)
        return build.signature, constants, functions, Reach(game).state()


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@dataclass(frozen=True)
class Audit:
    compiled: bool
    reason: str | None = None
    disagreement: str | None = None


def audit_compilation(game: Game, lines: Sequence[Sequence[int]]) -> Audit:
    """Say whether a game compiles, and whether it then plays these lines as Python does."""
    if not game.compiles:
        return Audit(False, "the class sets compiles = False")
    builder = Builder(game.copy(), weights_of(game, None))
    with _lock:
        build, rules = builder.find()
        while rules is not None:
            found = compare(rules, builder.game, builder.weights, lines)
            if found.fault is None:
                return Audit(not found.disagreement, found.disagreement, found.disagreement)
            if not (wider := builder.widen(build, found.fault, found.misfit)):
                return Audit(False, str(found.fault.obstacle))
            build, rules = wider
    return Audit(False, build.reason, build.disagreement)
