"""A game's rules at work, compiled or interpreted, and the comparison of the two."""

from __future__ import annotations

import ctypes
import math
import random
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from prunus.compiler.codegen.emitter import Fault
from prunus.compiler.codegen.marshalling import MisfitError, Reader, reader_of
from prunus.games.core import abi
from prunus.games.core.errors import RulesError
from prunus.games.core.game import CHANCE, Game, after, defines
from prunus.games.core.limits import MAX_DEPTH, MAX_MOVES
from prunus.games.evaluation.weights import Evaluator, linear_part
from prunus.games.search.codegen.program import Program
from prunus.games.search.runtime.interpreted import Callbacks, hashed, read_moves
from prunus.games.search.runtime.keys import Keys
from prunus.games.search.runtime.simulator import Simulator
from prunus.games.search.runtime.worker import Worker

_TOLERANCE = 1e-9
"""NumPy adds floats in an order of its own."""
_MOST_VECTORS = 8
_LISTS = (abi.PLAYOUT, abi.NULL, abi.NOISY, abi.QUIET, abi.SUFFICIENT, abi.LEGAL)


class OrderError(RulesError):
    """Which moves there are depends on the order of a set."""


_NO_GAME = Game()
"""Compiled rules bring their root with them."""
_vectors: dict[int, tuple[object, Any]] = {}


def _vector_of(weights: tuple[float, ...]) -> Any:
    """Known by the tuple's identity, so that a search pays nothing for each weight."""
    if (known := _vectors.get(id(weights))) is None:
        if len(_vectors) >= _MOST_VECTORS:
            _vectors.clear()
        known = _vectors[id(weights)] = weights, (ctypes.c_double * len(weights))(*weights)
    return known[1]


@lru_cache(maxsize=64)
def _reader_for(program: Program) -> Reader | None:
    return reader_of(program.move_shape, abi.MOVE_HEAD)


@dataclass(frozen=True)
class CompiledRules:
    program: Program
    root: bytes
    compiled = True

    @property
    def state_size(self) -> int:
        return self.program.layout.size

    @property
    def is_unordered(self) -> bool:
        return self.program.is_unordered

    def attach(self, worker: Worker, game: Game, weights: Evaluator) -> None:
        worker.install(self.program, self.root)
        if (linear := linear_part(weights)) is not None:
            worker.kept_alive.append(vector := _vector_of(linear))
            worker.shared.weights = ctypes.addressof(vector)

    @property
    def reads_moves(self) -> bool:
        """Whether the bytes of a move say all that there is to it."""
        return _reader_for(self.program) is not None

    def read_line(self, source: int, indices: Sequence[int]) -> tuple[Any, ...]:
        """The moves that a kernel's line stands for, whatever has become of the class since."""
        worker, read, line = Worker.acquire(self, _NO_GAME, None), _reader_for(self.program), []
        shared, moves = worker.shared, worker.root.moves
        for ply, index in enumerate(indices):
            if ply:
                worker.frames[ply].moves = moves
                if not worker.call(
                    shared.advance, ply, moves + indices[ply - 1] * shared.move_size
                ):
                    break
            if not (read and worker.list_moves(ply, source)):
                break
            line.append(read(worker.record(index)))
        worker.release()
        return tuple(line)

    def read_moves(self, source: int) -> list[Any]:
        """One of the root's lists of moves, which a kernel has had before."""
        worker, read = Worker.acquire(self, _NO_GAME, None), _reader_for(self.program)
        count = worker.root.count if worker.list_moves(0, source) else 0
        moves = [read(worker.record(index)) for index in range(count) if read]
        worker.release()
        return moves

    def key_of(self, game: Game) -> tuple[int, int] | None:
        if (root := self.program.layout.pack(game)) is None:
            return None
        worker = Worker.acquire(replace(self, root=root), game, None)
        ran = worker.call(worker.shared.inspect, 0, 0, abi.KEYED) and not worker.root.finished
        key = worker.root.key, worker.root.key2
        worker.release()
        return key if ran else None

    def moves(self, game: Game, source: int, luck: int = 0) -> list[Any]:
        moves = read_moves(game, source, luck)
        if not self.is_unordered or source == abi.PLAYOUT:
            return moves
        if (listed := self._listed(game, source)) is None:
            return moves  # No search has got past this position.
        plain = [move[0] for move in moves] if source == abi.EVENTS else moves
        by_bytes = defaultdict[bytes, deque[Any]](deque)
        with suppress(MisfitError):
            records = self.program.layout.pack_moves(game, plain, self.program.move_shape)
            for packed, move in zip(records, moves, strict=True):
                by_bytes[packed.rstrip(b"\0")].append(move)
        try:
            return [by_bytes[record].popleft() for record in listed]
        except IndexError:
            raise OrderError(
                f"{abi.SOURCES[source]}() gave other moves in Python than compiled: "
                "sort any set that it depends on"
            ) from None

    def _listed(self, game: Game, source: int) -> list[bytes] | None:
        """The bytes of each move that the compiled rules list."""
        if (root := self.program.layout.pack(game)) is None:
            return None
        worker = Worker.acquire(replace(self, root=root), game, None)
        frame, size, ran = worker.root, self.program.move_size, worker.list_moves(0, source)
        starts = range(frame.moves, frame.moves + min(frame.count, MAX_MOVES) * size, size)
        listed = [ctypes.string_at(at, size)[abi.MOVE_HEAD :].rstrip(b"\0") for at in starts if ran]
        worker.release()
        return listed if ran else None

    @property
    def dealer(self) -> int:
        return self.program.library.addresses.get("deal", 0)

    def start_at(self, worker: Worker, game: Game) -> bool:
        return self.shelve(worker, game, worker.root.state, 0)

    def shelve(self, worker: Worker, game: Game, shelf: int, number: int) -> bool:
        if (state := self.program.layout.pack(game)) is not None:
            ctypes.memmove(shelf + number * len(state), state, len(state))
        return state is not None


class InterpretedRules:
    compiled = is_unordered = False
    state_size = dealer = 0

    def __init__(self) -> None:
        self._keys: Keys | None = None

    def attach(self, worker: Worker, game: Game, weights: Evaluator) -> None:
        self._keys = self._keys or Keys(game)
        worker.kept_alive.append(Callbacks(worker, game, weights, self._keys))

    def key_of(self, game: Game) -> tuple[int, int]:
        self._keys = self._keys or Keys(game)
        return hashed(self._keys(game))

    def moves(self, game: Game, source: int, luck: int = 0) -> list[Any]:
        return read_moves(game, source, luck)

    def start_at(self, worker: Worker, game: Game) -> bool:
        _callbacks_of(worker).positions[worker.root.address] = game
        return True

    def shelve(self, worker: Worker, game: Game, shelf: int, number: int) -> bool:
        """A worker that is given positions to start from is one that runs simulations."""
        callbacks = _callbacks_of(worker)
        callbacks.simulator = callbacks.simulator or Simulator(callbacks, worker.root, game)
        callbacks.simulator.shelve(game, number)
        return True


def _callbacks_of(worker: Worker) -> Callbacks:
    return next(kept for kept in worker.kept_alive if isinstance(kept, Callbacks))


@dataclass(frozen=True)
class Comparison:
    disagreement: str | None = None
    fault: Fault | None = None
    """Where the compiled rules gave up while Python went on."""
    misfit: float = 0


def compare(
    rules: CompiledRules,
    game: Game,
    weights: Evaluator,
    lines: Sequence[Sequence[int]],
    seconds: float = math.inf,
) -> Comparison:
    """Play the lines both ways, and ask every hook at every position."""
    deadline = time.perf_counter() + seconds
    fast = Worker.acquire(rules, game, weights)
    for line in lines:
        position, played, move = game.copy(), list[Any](), 0
        for ply, index in enumerate((*line[:MAX_DEPTH], None)):
            plain = Worker.acquire(InterpretedRules(), position, weights)
            answers = _answers(plain, game, 0, 0, ply), _answers(fast, game, ply, move, ply)
            for (hook, expected), (_, found) in zip(*answers, strict=False):
                if expected is None or time.perf_counter() > deadline:
                    index = None  # The rules themselves are at fault, which is not our concern.
                    break
                if found is None:
                    return Comparison(
                        None, rules.program.faults[fast.shared.site], fast.shared.misfit
                    )
                if rules.is_unordered and hook.removesuffix("()") in abi.SOURCES:
                    expected, found = sorted(expected), sorted(found)
                if not _agree(expected, found):
                    return Comparison(
                        f"after the moves {played}, {hook} gives {found} compiled "
                        f"but {expected} in Python"
                    )
            plain.release()
            frame = fast.frames[ply]
            if index is None or frame.finished or index >= min(frame.count, MAX_MOVES):
                break
            try:
                chosen = rules.moves(position, frame.source)[index]
                played.append(chosen[0] if frame.source == abi.EVENTS else chosen)
                position, move = (
                    after(position, played[-1]),
                    frame.moves + index * fast.shared.move_size,
                )
            except OrderError as error:
                return Comparison(f"after the moves {played}, {error}")
            except Exception:
                break
    fast.release()
    return Comparison()


def _agree(expected: list[float], found: list[float]) -> bool:
    pairs = zip(expected, found, strict=False)
    close = (math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE) for a, b in pairs)
    return len(expected) == len(found) and all(close)


def _answers(
    worker: Worker, game: Game, ply: int, move: int, seed: int
) -> Iterator[tuple[str, list[float] | None]]:
    """Play a move, if one is given. Yield the name and answer of each hook; `None` if it failed."""
    shared, frame = worker.shared, worker.frames[ply]
    shared.use_bounds = defines(game, "bounds")
    frame.moves, frame.random = worker.root.moves, random.Random(seed).getrandbits(abi.RANDOM_BITS)
    ran = worker.call(shared.advance if move else shared.inspect, ply, move, abi.OBSERVED)
    yield "outcome()", ([1, *_payoff(frame)] if frame.finished else []) if ran else None
    if frame.finished:
        return
    yield "`player`", [frame.player]
    if shared.use_bounds:
        yield "bounds()", [frame.least, frame.most]
    if defines(game, "in_check"):
        yield "in_check()", [frame.in_check]
    yield "the estimate", _payoff(frame) if worker.call(shared.estimate, ply) else None
    chance = frame.player == CHANCE
    for frame.source in (abi.EVENTS,) if chance else _LISTS:
        if defines(game, abi.SOURCES[frame.source]):
            yield f"{abi.SOURCES[frame.source]}()", _listed(worker, ply, chance)


def _payoff(frame: abi.Frame) -> list[float]:
    return list(frame.payoff[: frame.width or 1])


def _listed(worker: Worker, ply: int, chance: bool) -> list[float] | None:
    """The number of moves, and their probabilities or priorities."""
    shared, frame = worker.shared, worker.frames[ply]
    if not worker.call(shared.lists[frame.source], ply):
        return None
    if frame.count > MAX_MOVES or not (chance or shared.prioritise):
        return [frame.count]
    if not chance and not worker.call(shared.prioritise, ply):
        return None
    records = (
        abi.Move.from_address(frame.moves + at * shared.move_size) for at in range(frame.count)
    )
    return [frame.count, *(record.weight for record in records)]
