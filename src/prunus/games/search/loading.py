"""Getting a game's rules ready: compiled if they can be, and otherwise interpreted with a warning."""

from __future__ import annotations

import math
import sys
import threading
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from prunus.games.compile.assumptions import Assumptions, fingerprint
from prunus.games.compile.cells import Decisions
from prunus.games.compile.hooks import Wanted
from prunus.games.compile.program import Program, compile_rules
from prunus.games.compile.signals import RandomnessError, UnsupportedError
from prunus.games.contract import weights_of
from prunus.games.errors import InterpretedWarning
from prunus.games.game import Game, defines
from prunus.games.position import attributes
from prunus.games.search.compiled import CompiledRules, compare
from prunus.games.search.interpreted import InterpretedRules
from prunus.games.search.playouts import generator_states, play_out, randomness_error
from prunus.games.search.worker import Rules, Worker

_HOOKS = (
    *("moves", "play", "outcome", "chances", "evaluate", "features", "bounds", "key"),
    *("noisy_moves", "sufficient_moves", "move_priority"),
)
_MOST_WIDENINGS = 8
_COMPARISON_SECONDS = 0.1
_PACKAGE = str(Path(__file__).parents[2])


@dataclass(eq=False)
class _Build:
    """One try at compiling a class, and how it went."""

    signature: object
    changing: set[str]
    ranges: dict[str, tuple[int, int]]
    widenings: int
    assumptions: Assumptions = field(default_factory=Assumptions)
    program: Program | None = None
    reason: str = ""
    disagreement: str | None = None
    constants: object = None


_builds: deque[_Build] = deque(maxlen=64)
_lock = threading.RLock()


@dataclass(frozen=True)
class Loaded:
    rules: Rules
    meaning: object
    """Equal for rules whose positions may share a table."""
    game: Game
    weights: tuple[float, ...] | None
    build: _Build | None = None

    def instead(self, failed: Worker) -> Loaded:
        """The rules to go on with, after compiled ones gave up where Python does not."""
        assert self.build is not None
        with _lock:
            return _announced(_after_fault(self.build, failed, self.game, self.weights))

    @contextmanager
    def watching_for_randomness(self) -> Iterator[None]:
        """Catch the draws that the sample games missed. Compiled rules cannot make any."""
        alone = not self.rules.compiled and threading.active_count() == 1
        before = alone and generator_states()
        yield
        if alone and generator_states() != before:
            raise randomness_error()


@dataclass(frozen=True)
class Audit:
    compiled: bool
    reason: str | None
    disagreement: str | None


def load_rules(game: Game, weights: tuple[float, ...] | None, compile: bool) -> Loaded:
    if not compile:
        return _interpreted(game, weights, play_out(game, weights).changing())
    with _lock:
        return _announced(_load(game, weights))


def audit_compilation(game: Game, lines: Sequence[Sequence[int]]) -> Audit:
    """Say whether a game compiles, and whether it then plays these lines as Python does."""
    game, weights = game.copy(), weights_of(game, None)
    with _lock:
        loaded = _verified(_load(game, weights), lines, math.inf)
    assert loaded.build is not None
    return Audit(loaded.rules.compiled, loaded.build.reason or None, loaded.build.disagreement)


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _announced(loaded: Loaded) -> Loaded:
    if loaded.build and not loaded.rules.compiled:
        name = type(loaded.game).__name__
        warn(
            f"{name} runs interpreted, about 100 times slower: {loaded.build.reason}",
            InterpretedWarning,
        )
    return loaded


def _load(game: Game, weights: tuple[float, ...] | None) -> Loaded:
    signature = _signature(game, weights)
    ranges: dict[str, tuple[int, int]] = {}
    for build in list(_builds):
        if build.signature == signature and build.assumptions.hold():
            if build.program and (root := build.program.layout.pack(game)) is not None:
                return Loaded(CompiledRules(build.program, root), build, game, weights, build)
            if not build.program and build.constants == _constants(game, build.changing):
                return _interpreted(game, weights, build.changing, build)
            ranges = build.ranges | ranges
    return _build(game, weights, ranges, 0)


def _signature(game: Game, weights: tuple[float, ...] | None) -> object:
    hooks = [defines(game, hook) for hook in _HOOKS]
    return type(game), _wanted(game, weights), bool(game.checked), hooks


def _wanted(game: Game, weights: tuple[float, ...] | None) -> Wanted:
    return Wanted(None if weights is None else len(weights), int(game.players))


def _constants(game: Game, changing: set[str]) -> object:
    return {
        name: type(value) if name in changing else fingerprint(value)
        for name, value in attributes(game).items()
    }


def _interpreted(
    game: Game, weights: tuple[float, ...] | None, changing: set[str], build: _Build | None = None
) -> Loaded:
    meaning = type(game), build, _constants(game, changing)
    return Loaded(InterpretedRules(), meaning, game, weights, build)


def _build(
    game: Game,
    weights: tuple[float, ...] | None,
    ranges: dict[str, tuple[int, int]],
    widenings: int,
) -> Loaded:
    playouts = play_out(game, weights)
    build = _Build(_signature(game, weights), playouts.changing(), ranges, widenings)
    decisions = Decisions(mutable=set(build.changing), ranges=ranges)
    try:
        program = compile_rules(
            playouts.positions, _wanted(game, weights), decisions, build.assumptions
        )
    except RandomnessError as error:
        raise randomness_error(f"{error}: ") from None
    except UnsupportedError as error:
        _builds.appendleft(build)
        return _refused(build, game, weights, str(error.obstacle))
    _builds.appendleft(build)
    root = program.layout.pack(game)
    if root is None:
        return _refused(
            build,
            game,
            weights,
            "an attribute cannot be read the same way twice; use numbers and lists",
        )
    build.program = program
    loaded = Loaded(CompiledRules(program, root), build, game, weights, build)
    return _verified(loaded, playouts.lines, _COMPARISON_SECONDS)


def _refused(build: _Build, game: Game, weights: tuple[float, ...] | None, reason: str) -> Loaded:
    build.program, build.reason, build.constants = None, reason, _constants(game, build.changing)
    return _interpreted(game, weights, build.changing, build)


def _verified(loaded: Loaded, lines: Sequence[Sequence[int]], seconds: float) -> Loaded:
    while isinstance(loaded.rules, CompiledRules) and loaded.build:
        comparison = compare(loaded.rules, loaded.game, loaded.weights, lines, seconds)
        if comparison.disagreement:
            loaded.build.disagreement = comparison.disagreement
            reason = f"{comparison.disagreement}; run `prunus game check`, and report it if that finds nothing else"
            return _refused(loaded.build, loaded.game, loaded.weights, reason)
        if not comparison.faulted:
            break
        loaded = _after_fault(loaded.build, comparison.faulted, loaded.game, loaded.weights)
    return loaded


def _after_fault(
    build: _Build, failed: Worker, game: Game, weights: tuple[float, ...] | None
) -> Loaded:
    """Compile again with wider attributes if that can help, and otherwise interpret."""
    program = next(kept for kept in failed.keepsakes if isinstance(kept, Program))
    fault, ranges = program.faults[failed.shared.site], dict(build.ranges)
    for name in fault.attributes:
        number = min(int(failed.shared.misfit), (1 << 64) - 1)
        lo, hi = ranges.get(name, (0, 0))
        ranges[name] = min(lo, number), max(hi, number)
    if build in _builds:
        _builds.remove(build)
    if ranges != build.ranges and build.widenings < _MOST_WIDENINGS:
        return _build(game, weights, ranges, build.widenings + 1)
    # Another position of the same game may well stay within 64 bits, so this is not remembered.
    _builds.appendleft(build)
    once = _Build(build.signature, build.changing, ranges, build.widenings)
    return _refused(once, game, weights, str(fault.obstacle))
