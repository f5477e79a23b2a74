"""One search of a flat problem: its memory, and the calls that advance it."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl import search
from prunus.csp.engine.cdcl.domains import TRUE, Literal, View
from prunus.csp.engine.cdcl.layout import (
    ABORTED,
    FULL,
    PRIORITIES,
    Choice,
    Clause,
    Domain,
    Engine,
    Level,
    Propagator,
    Queue,
)
from prunus.csp.engine.cdcl.propagation import EVERYTHING, FULL_MERIT, NOBODY
from prunus.csp.engine.flat import Kernel
from prunus.csp.engine.memory import FlatArrays
from prunus.csp.engine.user_branching import Strategy, user_branch
from prunus.csp.model.domain import Integers
from prunus.native.arena import Arena, array_at
from prunus.native.kernel import native
from prunus.native.memory import Place, address_of, records
from prunus.native.prng import first_word

_SPARE_ENTRIES = 8
_WIDE_ENTRIES = 1 << 21
"""Room on the trail for steps of variables that have too many values to allow for each."""

_PREMISES, _CLAUSES, _LITERALS, _WATCHES, _SAVED = 1 << 22, 1 << 18, 1 << 22, 1 << 22, 1 << 21
_OUTBOX = 2048
SPARE_VARIABLES = 1 << 14

_FIRST_LEARNED_LIMIT = 2000
_NEVER = 1 << 62
_CANDIDATES = 256

_LEVELS_ESTIMATED = 200
_FIRST_SHARE = 0.3
"""The first values that are tried tend to have far more than an even share of the work."""


class Style(NamedTuple):
    """How a search that learns chooses its decisions. Each suits some problems far better."""

    by_value: bool
    restart_unit: int
    decay: float
    defers_wide: bool
    """Whether variables with no literal for each value wait until all the others are fixed."""


BY_VARIABLE = Style(by_value=False, restart_unit=100, decay=0.95, defers_wide=False)
BY_LITERAL = Style(by_value=True, restart_unit=25, decay=0.97, defers_wide=True)
"""As a SAT solver would, with a Boolean for each value."""


class Added(NamedTuple):
    """A propagator that one solver has, beyond those of the model."""

    propagate: Kernel
    explain: Kernel
    record: int
    priority: int
    sides: Sequence[int]
    """It wakes when they rise."""


class Solver:
    """The CDCL solver as Python sees it. It owns the memory that `engine` points to."""

    def __init__(
        self, arrays: FlatArrays, *, learning: bool, implied: bool, facts: Sequence[Literal] = ()
    ) -> None:
        flat = self._flat = arrays.flat
        self._arena = Arena()
        self._kept: dict[str, Any] = {}
        self._initial = arrays.lows
        self._deferred: tuple[NDArray[Any], NDArray[Any]] | None = None
        e = self.engine = Engine()
        e.variables, e.primary, e.learning = flat.variables, flat.primary, learning
        e.slots = arrays.slots
        e.size = e.head = 1
        e.goal, e.increment, e.growth = TRUE, 1.0, 1 / BY_VARIABLE.decay
        e.restart_unit = e.next_restart = BY_VARIABLE.restart_unit
        e.learned_limit, e.candidates = _FIRST_LEARNED_LIMIT, _CANDIDATES

        self.lows = self._hold("lows", arrays.lows.copy())
        self.floors = self._hold("floors", arrays.lows.copy())
        self._hold_choices(records(Choice, arrays.slots + flat.variables))
        self.choices["phase"] = self.choices["pivot"] = self.lows[0::2]
        self._hold("domains", arrays.domains.copy())
        self._hold("present", arrays.present.copy())
        self._hold("edges", arrays.edges)
        self._hold("first_edge", arrays.first_edge)
        self._hold_wakes(arrays.wakes, arrays.first_wake)
        self._load_propagators(arrays)
        sizes, words = arrays.clauses(implied)
        if facts:
            sizes, words = np.append(sizes, [1] * len(facts)), np.append(words, facts)
        self._load_clauses(arrays, sizes, words)

        kernel = native(search.run)
        self._call = kernel.call_holding_gil if flat.callbacks else kernel.call

    def _hold(self, field: str, array: NDArray[Any]) -> NDArray[Any]:
        self._kept[field] = array
        setattr(self.engine, field, address_of(array))
        return array

    def _hold_choices(self, choices: NDArray[Any]) -> None:
        self._all_choices = choices
        self.choices = self._hold("choices", choices[self.engine.slots :])

    def _hold_wakes(self, wakes: Integers, first: NDArray[np.int32]) -> None:
        self._first_wake = first
        self._hold("wakes", wakes)
        self._hold("first_wake", first[2 * self._flat.variables :])

    def _load_propagators(self, arrays: FlatArrays) -> None:
        image = self._kept["image"] = arrays.flat.image.copy()
        propagators = self._hold("propagators", arrays.propagators.copy())
        propagators["record"] += address_of(image)
        propagators["merit"] = FULL_MERIT // 4
        self.engine.propagator_count = len(propagators)
        self._hold("needs_no_call", np.zeros(len(propagators), np.int64))
        self._hold("queues", records(Queue, PRIORITIES))["first"] = NOBODY

    def _load_clauses(self, arrays: FlatArrays, sizes: Integers, words: Integers) -> None:
        e = self.engine
        e.clause_count = e.given_clauses = len(sizes)
        e.literal_count = len(words) // 2
        self._reserve_stacks(arrays)
        clauses = records(Clause, len(sizes))
        clauses["size"], clauses["start"] = sizes, np.cumsum(sizes) - sizes
        ctypes.memmove(e.clauses.address, address_of(clauses), clauses.nbytes)
        ctypes.memmove(e.literals.address, address_of(words), words.nbytes)

    def _reserve_stacks(self, arrays: FlatArrays) -> None:
        """Kernels cannot allocate, so they get ample room, which costs nothing until it is used."""
        e, variables = self.engine, arrays.flat.variables + SPARE_VARIABLES
        steps = np.minimum(-(arrays.lows[0::2] + arrays.lows[1::2]), _WIDE_ENTRIES)
        narrow = 16 * variables + 2 * arrays.slots
        e.trail_limit = min(4 * int(steps.sum()) + 4 * variables, _WIDE_ENTRIES + narrow)
        e.premise_limit, e.saved_limit = (
            _PREMISES + narrow,
            _SAVED + narrow + 16 * len(arrays.wakes),
        )
        e.clause_limit = 2 * e.clause_count + _CLAUSES + variables
        e.literal_limit = 2 * e.literal_count + _LITERALS + narrow
        e.watch_limit = 8 * e.literal_count + _WATCHES + narrow
        entries = e.trail_limit + _SPARE_ENTRIES
        self._arena.reserve(
            e,
            latest=2 * variables,
            strongest=2 * variables,
            heap=variables + arrays.slots + 1,
            removed_at=arrays.slots,
            lists=2 * (variables + arrays.slots),
            trail=entries,
            marks=entries,
            marked=entries,
            levels=entries,
            premises=e.premise_limit + _SPARE_ENTRIES,
            saved=e.saved_limit,
            clauses=e.clause_limit + 1,
            literals=e.literal_limit,
            watches=e.watch_limit,
        )

    def _run(self, command: int, argument: int = 0) -> int:
        status = self._call(self.engine.address, command, argument)
        if status == ABORTED:
            raise self._flat.errors[0]
        if status == FULL:
            raise MemoryError("the search outgrew the room reserved for its trail and its reasons")
        return status

    def start(self) -> None:
        self._run(search.START)

    def search(self, ticks: int) -> int:
        """Go on for about this much work, and return the status."""
        return self._run(search.SEARCH, ticks)

    def propagate(self, ticks: int) -> int:
        """Like `search`, but it is `SOLVED` as soon as a decision of its own is due."""
        return self._run(search.PROPAGATE, ticks)

    def open_scope(self, facts: Integers) -> int:
        """After `propagate`, and before anything is learned."""
        self.assume(facts)
        return self._run(search.OPEN_SCOPE)

    def restart(self, style: Style) -> None:
        """From the root, among the variables that are open there."""
        e = self.engine
        e.by_value, e.restart_unit, e.growth = style.by_value, style.restart_unit, 1 / style.decay
        e.restarts, e.next_restart = 0, e.conflicts + e.restart_unit
        if self._deferred is None:
            spans, always = (
                -(self._initial[0::2] + self._initial[1::2]),
                self.choices["deferred"].copy(),
            )
            is_wide = (spans > 1) & (self._kept["domains"]["holes"][: len(spans)] == 0)
            is_wide[list(self._flat.timed)] = False  # Nothing but their own bounds orders those.
            self._deferred = always, always | is_wide
        self.choices["deferred"] = self._deferred[style.defers_wide]
        self._run(search.SET_LEARNING, True)

    def close_scope(self) -> None:
        """Forget its facts, its goal and all that followed from them."""
        self._run(search.CLOSE_SCOPE)
        self.engine.learned_limit = _FIRST_LEARNED_LIMIT

    def add_variables(self, lows: Integers, highs: Integers) -> int:
        """Return the first of them. A solver has room for `SPARE_VARIABLES` in all."""
        self._run(search.REWIND)
        first, kept = self.engine.variables, self._kept
        bounds = np.stack([lows, -highs], axis=1).ravel()
        self.lows = self._hold("lows", np.append(self.lows, bounds))
        self.floors = self._hold("floors", np.append(self.floors, bounds))
        self._hold_choices(np.append(self._all_choices, records(Choice, len(lows))))
        self.choices["phase"][first:] = self.choices["pivot"][first:] = lows
        self._hold("domains", np.append(kept["domains"], records(Domain, len(lows))))
        self._hold("first_edge", np.pad(kept["first_edge"], (0, len(bounds)), "edge"))
        self._hold_wakes(kept["wakes"], np.pad(self._first_wake, (0, len(bounds)), "edge"))
        self.engine.variables += len(lows)
        self._run(search.SET_LEARNING, True)
        return first

    def add_propagators(self, added: Sequence[Added]) -> int:
        """Outside any scope. Return the number of the first. Those that can wake also run now."""
        self._run(search.REWIND)
        first, table, kept = (
            self.engine.propagator_count,
            records(Propagator, len(added)),
            self._kept,
        )
        table["propagate"] = [native(each.propagate).address for each in added]
        table["explain"] = [native(each.explain).address for each in added]
        table["record"] = [each.record for each in added]
        table["priority"] = [each.priority for each in added]
        self._hold("propagators", np.append(kept["propagators"], table))
        self._hold("needs_no_call", np.pad(kept["needs_no_call"], (0, len(added))))
        self.engine.propagator_count += len(added)
        wakes = [
            (side, first + n, EVERYTHING) for n, each in enumerate(added) for side in each.sides
        ]
        if wakes:
            rows = np.array(sorted(wakes))
            keys, starts = rows[:, 0] + 2 * self._flat.variables, self._first_wake.copy()
            merged = np.insert(kept["wakes"], starts[keys + 1], rows[:, 1:], axis=0)
            starts[1:] += np.bincount(keys, minlength=len(starts) - 1).cumsum()
            self._hold_wakes(merged, starts)
            self._run(search.ENQUEUE, first)
        return first

    def exported(self) -> Integers:
        """The short clauses that it has learned since the last call."""
        e = self.engine
        if not e.outbox_limit:
            e.outbox_limit = len(self._hold("outbox", np.empty((_OUTBOX, 2), np.int64)))
        clauses: Integers = self._kept["outbox"][: e.outbox_size].copy()
        e.outbox_size = 0
        return clauses

    def receive(self, clauses: Sequence[Integers]) -> None:
        """They are added when it is next at the root."""
        e = self.engine
        waiting = [self._kept["inbox"][-e.inbox_size :]] if e.inbox_size else []
        e.inbox_size = len(self._hold("inbox", np.concatenate([*waiting, *clauses])))

    def set_learning(self, learning: bool) -> None:
        if learning != self.engine.learning:
            self._run(search.SET_LEARNING, learning)

    def set_starts(self, starts: Integers) -> None:
        self._hold("starts", starts)
        self.engine.start_count = len(starts)

    def set_strategy(self, strategy: Place, seed: int) -> None:
        """Branch by the strategy, for as long as it has a member that is not fixed."""
        e = self.engine
        e.user_branch = native(user_branch).address
        e.strategy = address_of(self._kept["image"]) + strategy.offset
        Strategy(e.strategy).random = first_word(seed)
        e.next_restart = _NEVER

    def assume(self, literals: Sequence[Literal] | Integers) -> None:
        """Start from the root again, and from now on decide these first."""
        self._run(search.REWIND)
        self._hold("assumptions", np.array(literals, np.int64))
        self.engine.assumption_count = len(literals)

    def unsat_core(self) -> list[int]:
        """After `REFUTED`: the places of assumptions that cannot all hold."""
        e = self.engine
        levels = array_at(e.levels.address, records(Level, 0), e.level + 1)[1:]
        return [*np.flatnonzero(levels["stamp"] == e.stamp).tolist(), e.level]

    def guiding_path(self) -> list[tuple[Literal, bool]]:
        """Of an enumeration: the decisions down to the last flipped one, and which are flipped.

        All that has been counted lies beyond the negations of the flipped ones.
        """
        e, depth = self.engine, self.engine.floor
        while e.projecting and depth > 0 and e.levels[depth - 1].member >= e.projected:
            depth -= 1
        levels = (e.levels[number] for number in range(1, depth + 1))
        return [(level.decision, bool(level.flipped)) for level in levels]

    def collect_rows(self, limit: int) -> Integers:
        """Have an enumeration write up to this many solutions, and return the room for them."""
        self.engine.row_count, self.engine.row_limit = 0, limit
        return self._hold("rows", np.empty((limit, self._flat.primary), np.int64))

    def values(self) -> Integers:
        """After `SOLVED`: of all the variables."""
        return self.lows[0 : 2 * self._flat.variables : 2].copy()

    def root_low(self, view: View) -> int:
        return int(self.floors[view[0]]) + view[1]

    def progress(self) -> float:
        """An estimate of how much of a depth-first search is behind it (Knuth, 1975)."""
        done, share, tried = 0.0, 1.0, 0
        for number in range(1, min(self.engine.level, _LEVELS_ESTIMATED) + 1):
            level = self.engine.levels[number]
            first = 1 - level.share if level.flipped else level.share
            first = max(first, _FIRST_SHARE / (tried + 1))
            if level.flipped:
                done, share, tried = done + share * first, share * (1 - first), tried + 1
            else:
                share, tried = share * first, 0
        return done
