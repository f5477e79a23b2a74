"""What every algorithm shares: the steps of a search, the root's moves, and the report."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from prunus.compiler.introspection import is_plain
from prunus.games.core import abi
from prunus.games.core.abi import NO_MOVE
from prunus.games.core.game import CHANCE, Game, Move, Payoff
from prunus.games.core.move_identity import MoveFinder, own_line
from prunus.games.core.position import describe
from prunus.games.core.reflection.parts import is_constant
from prunus.games.core.result import Candidate, Result, completed, deferred, tidy
from prunus.games.search.runtime import faults
from prunus.games.search.runtime.loading import LoadedRules
from prunus.games.search.runtime.plan import Limits, Plan, payoff_range
from prunus.games.search.runtime.playouts import refusing_randomness
from prunus.games.search.runtime.rules import CompiledRules
from prunus.games.search.runtime.worker import Worker
from prunus.native.supervisor import Supervisor, can_stay, get_ready, until

_NO_COMPILATION = 0.005
"""Seconds within which a search is ready if it has nothing to compile."""

Progress = Callable[[Result], None]
Tallies = Callable[[], Sequence[Candidate]]
"""Gives candidates whose `move` is an index."""


class Search(ABC):
    """One call of one algorithm: `compile`, and then `run`."""

    def __init__(self, plan: Plan, limits: Limits, progress: Progress | None) -> None:
        self._plan, self._limits = plan, limits
        self._progress = progress and (lambda result: progress(completed(result)))
        self._stopped = False
        self.loaded: LoadedRules | None = None
        """One search may hand these to the next one of the same position."""
        self.choice = abi.LEGAL, NO_MOVE
        """The list that the latest result's move is from, and its index there."""

    def compile(self) -> None:  # noqa: B027 - not every algorithm has anything to compile
        """Get the rules and the kernels ready. The clock has not started yet."""

    def answer(self, start: float) -> Result:
        """Compile and run. Time since `start` counts against the limit, unless rules compiled."""
        self.compile()
        if (spent := time.perf_counter() - start) < _NO_COMPILATION:
            self._limits = self._limits.less(min(spent, self._limits.seconds / 2), 0)
        return self.run()

    @abstractmethod
    def run(self) -> Result:
        """Search until a limit, a proof or a call of `stop`."""

    def warm_up(self) -> None:
        """Compile all that a run might come to need."""
        self.compile()

    def stop(self) -> None:
        """End the search, even one that has yet to start. Any thread may call this."""
        self._stopped = True
        self._halt()

    def _halt(self) -> None:  # noqa: B027 - a search in Python looks at `_stopped` itself
        """Interrupt the kernels that are running."""

    def _load(self, *, resamples: bool = False) -> LoadedRules:
        plan = self._plan
        self.loaded = self.loaded or LoadedRules(
            plan.game, plan.weights, compile=plan.options.compile, resamples=resamples
        )
        return self.loaded

    def _adapt(self, loaded: LoadedRules) -> None:
        """Take up the rules, and do now whatever takes long only the first time."""
        plan = self._plan = self._plan.adapted(loaded.build, loaded.rules)
        payoff_range(plan.game)  # It reads the source.
        Worker.get_ready(loaded.rules.state_size, plan.threads)
        get_ready(plan.threads - 1, stays=self._stays(self._limits.seconds))

    def _stays(self, seconds: float) -> bool:
        """Whether to search in the caller's thread. Only compiled rules are sure to heed a halt."""
        plan = self._plan
        is_native = plan.rules.compiled and not plan.is_blind and self._progress is None
        return is_native and can_stay(seconds)

    def _supervise(
        self,
        supervisor: Supervisor,
        work: Callable[[], None],
        deadline: float,
        heartbeat: Callable[[], None],
        *,
        here: bool,
    ) -> None:
        left = until(deadline)
        if self._plan.rules.compiled:
            supervisor.run(work, left, heartbeat, here=here)
        else:
            with refusing_randomness(active=self._progress is None):
                supervisor.run(work, left, heartbeat)
        self._stopped |= supervisor.interrupted

    def _result(
        self, variation: Variation, tallies: Tallies | None = None, **effort: Any
    ) -> Result:
        self.choice = self._plan.source, variation.first
        return result_of(self._plan, variation, tallies, interrupted=self._stopped, **effort)


class RootMoves:
    """Which of the root's moves a search may choose, by their indices."""

    def __init__(self, plan: Plan) -> None:
        """Raises `ValueError` unless `plan.among` is some of the legal moves."""
        self._plan = plan
        self.barred: set[int] = set()
        if plan.barred is not None:
            self.barred = plan.barred
        elif plan.among is not None:
            if not plan.among:
                raise ValueError("among must hold at least one move")
            finder = MoveFinder(self._position, self._moves)
            self.barred = set(range(len(self._moves)))
            for move in plan.among:
                if not (places := finder.places_of(move)):
                    raise ValueError(f"among holds {move!r}, which is not a legal move")
                self.barred -= set(places)

    @cached_property
    def _position(self) -> Game:
        """The caller's, if that is where the pieces in `among` come from."""
        return self._plan.game.copy() if is_plain(self._plan.among) else self._plan.original

    @cached_property
    def _moves(self) -> list[Move]:
        game = self._position
        return [] if game.player == CHANCE else self._plan.rules.moves(game, self._plan.source)

    @property
    def count(self) -> int:
        return len(self._moves) - len(self.barred)

    @property
    def first(self) -> int:
        return min(set(range(len(self.barred) + 1)) - self.barred)


class Variation(NamedTuple):
    """A principal variation as the kernels give it: indices of moves, and the hero's value."""

    value: Payoff
    proven: bool = False
    line: tuple[int, ...] = ()
    depth: int = 0
    score: int = 0
    ends_in: int | None = None
    alternatives: tuple[Variation, ...] = ()
    is_direct: bool = False
    """Whether the line is known to be a quickest way to the value."""

    @classmethod
    def nothing(cls, plan: Plan) -> Variation:
        return cls((0.0,) * plan.width if plan.is_maxn else 0.0)

    @property
    def first(self) -> int:
        return self.line[0] if self.line else NO_MOVE


def gain_of(value: Payoff, player: int) -> float:
    """A value as a player sees it. A plain number pits player 0 against all the others."""
    if isinstance(value, tuple):
        return value[max(player, 0)]
    return value if player <= 0 else -value


def result_of(
    plan: Plan, variation: Variation, tallies: Tallies | None = None, **effort: Any
) -> Result:
    """Report in the caller's own moves. `effort` is the fields that speak of the search itself."""
    namer = _Namer(plan, variation.line, tallies)
    later = {"move": namer.move, "line": namer.line, "candidates": namer.candidates}
    return deferred(
        later,
        None if namer.is_lasting else namer.prepare,
        value=tidy(variation.value),
        proven=variation.proven,
        depth=variation.depth,
        ends_in=variation.ends_in,
        alternatives=tuple([result_of(plan, other, **effort) for other in variation.alternatives]),
        algorithm=plan.algorithm,
        **effort,
    )


class _Namer:
    """Finds the moves that a search's indices stand for, which can take longer than the search."""

    def __init__(self, plan: Plan, indices: tuple[int, ...], tallies: Tallies | None) -> None:
        self._plan, self._indices, self._tallies, self._source = plan, indices, tallies, plan.source
        self._line: tuple[Move, ...] | None = () if plan.game.player == CHANCE else None
        self._first: tuple[Move, ...] = ()
        self._rules = rules = plan.rules if isinstance(plan.rules, CompiledRules) else None
        if rules and rules.reads_moves and self._line is None:
            self._first = rules.read_line(self._source, indices[:1])
        self.is_lasting = bool(self._first)
        """Whether the compiled rules tell the moves, so that no later edit or move can matter."""

    def prepare(self) -> None:
        self.line()
        if self._tallies is not None and self._plan.game.player != CHANCE:
            self._moves  # noqa: B018 - it is kept

    def move(self) -> Move | None:
        return next(iter(self._first or self.line()), None)

    def line(self) -> tuple[Move, ...]:
        if self._rules and self.is_lasting:
            return self._rules.read_line(self._source, self._indices)
        if self._line is None:
            self._line = self._replay()
        return self._line

    def _replay(self) -> tuple[Move, ...]:
        plan, source = self._plan, self._source
        indices = self._indices or (RootMoves(plan).first,)
        line = tuple(faults.replay(plan.rules, plan.game, [(source, index) for index in indices]))
        if plan.is_blind and not is_plain(line):  # The rest holds an imagined position's pieces.
            line, indices = line[:1], indices[:1]
        if is_constant(line):
            return line
        return own_line(plan.original, line, indices, lambda game: plan.rules.moves(game, source))

    def candidates(self) -> tuple[Candidate, ...]:
        if self._tallies is None or self._plan.game.player == CHANCE:
            return ()
        is_read = self._rules and self.is_lasting
        moves = self._rules.read_moves(self._source) if self._rules and is_read else self._moves
        return tuple([replace(each, move=moves[each.move]) for each in self._tallies()])

    @cached_property
    def _moves(self) -> list[Move]:
        plan = self._plan
        if self._rules and not plan.is_hidden:  # They list any copy's moves in one order.
            return self._rules.moves(plan.original, self._source)
        if is_constant(tuple(moves := plan.rules.moves(plan.game.copy(), self._source))):
            return moves
        # Each copy of a set of objects has an order of its own.
        own = plan.rules.moves(plan.original, self._source)
        alike = defaultdict[str, deque[Move]](deque)
        for move in own:
            alike[describe(move)].append(move)
        found = (alike[describe(move)] for move in moves)
        return [same.popleft() if same else move for same, move in zip(found, own, strict=True)]
