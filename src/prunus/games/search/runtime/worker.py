"""The memory of one search thread, the rules that fill it, and the game's earlier positions."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from prunus.games.core import abi
from prunus.games.core.abi import FRAME_SIZE, HISTORY_SIZE, LINE_SIZE, REPLIES_SIZE, WORD
from prunus.games.core.game import Game
from prunus.games.core.limits import MAX_ACTIVE_INPUTS
from prunus.games.evaluation.layout import INPUT_SIZE, SCRATCH_SIZE
from prunus.games.evaluation.weights import Evaluator
from prunus.games.search.codegen.program import Program
from prunus.games.search.runtime import networks
from prunus.native.kernel import Kernel
from prunus.native.memory import Block
from prunus.native.supervisor import CLOCK

FIRST_NODES = 16
"""Searched before the first look at the clock, so that a late start still tries some moves."""

_FRAMES = LINE_SIZE + 1
_MOVE_BYTES = 64 << 20
_HEAP_BYTES = 32 << 20
_OVERREAD = 64
"""Compiled rules read whole vectors, past the end of a list."""
_FRAME_TYPE = np.dtype(abi.Frame)
_IDLE_LIMIT = 8
_FEW_FRAMES = 8
_NEVER = 2.0**32
_Key = ctypes.c_int64 * 2
_SLOTS_PER_KEY = 4
_acquisitions = itertools.count()


@lru_cache(maxsize=256)
def _callable_at(hook: int) -> Any:
    return abi.HOOK(hook)


class Rules(Protocol):
    """A game's hooks as addresses that a kernel can call."""

    @property
    def compiled(self) -> bool: ...

    @property
    def state_size(self) -> int: ...

    @property
    def dealer(self) -> int:
        """The address of the `deal` hook, or 0."""

    @property
    def is_unordered(self) -> bool:
        """Whether they may list moves in another order than Python does."""

    def attach(self, worker: Worker, game: Game, weights: Evaluator) -> None:
        """Give a worker the hooks, and `game` as its root position."""

    def key_of(self, game: Game) -> tuple[int, int] | None:
        """A position's key as a kernel sees it, or `None` if these rules cannot come to it."""

    def moves(self, game: Game, source: int, luck: int = 0) -> list[Any]:
        """One of a position's lists of moves, in the order that a kernel's indices refer to."""

    def start_at(self, worker: Worker, game: Game) -> bool:
        """Give an attached worker another root. Return whether the rules take it."""

    def shelve(self, worker: Worker, game: Game, shelf: int, number: int) -> bool:
        """Put a position where `path.shelve` will fetch it. Return whether the rules take it."""


class Worker:
    """`shared` and `frames` are the records that a kernel reads and writes."""

    _idle: list[Worker] = []  # noqa: RUF012 - one pool for the process

    def __init__(self) -> None:
        self._frames = Block(_FRAMES * FRAME_SIZE)
        self._lines = Block(_FRAMES * LINE_SIZE * WORD)
        self._history = Block(HISTORY_SIZE * WORD)
        self._replies = Block(REPLIES_SIZE * abi.SHORT)
        self._estimates = Block(abi.ESTIMATES_SIZE * abi.ESTIMATE_SIZE)
        self._moves = Block(_MOVE_BYTES)
        self._heap = Block(_HEAP_BYTES + _OVERREAD)
        self._inputs = Block(MAX_ACTIVE_INPUTS * INPUT_SIZE)
        self._activations = Block(SCRATCH_SIZE)
        self._head = Block(ctypes.sizeof(abi.Worker))
        self._states = Block(WORD)
        self._state_size = -1
        self.rules: Rules
        self.shared = abi.Worker.from_address(self._head.address)
        self.frames = (abi.Frame * _FRAMES).from_address(self._frames.address)
        self.root: abi.Frame = self.frames[0]
        self._frame_bytes = memoryview(self.frames).cast("B")
        self._head_bytes = memoryview(self.shared).cast("B")
        self._blank_bytes = memoryview(bytearray(_FRAMES * FRAME_SIZE))
        self._blank = np.frombuffer(self._blank_bytes, _FRAME_TYPE)
        self._lay_out()
        self._blank_head = bytes(self._head_bytes)
        self._program: Program | None = None
        self._installed = b""
        self._line = (ctypes.c_int64 * LINE_SIZE).from_address(self._lines.address)
        self.table: Block | None = None
        self.kept_alive: list[object] = []
        """What the hooks' addresses point into, held for as long as they may be called."""

    @classmethod
    def acquire(cls, rules: Rules, game: Game, weights: Evaluator) -> Worker:
        """Return a worker at the root position. Fresh memory costs more than a small search."""
        try:
            worker = cls._idle.pop()
        except IndexError:
            worker = cls()
        worker._reset(size := rules.state_size)
        worker.rules = rules
        rules.attach(worker, game, weights)
        shared, serial = worker.shared, next(_acquisitions) % (1 << 23)
        # No two workers give out the same ticket.
        shared.state_size, shared.serial, shared.ticket = size, serial, serial << 40
        shared.own_estimate = shared.estimate
        if weights is not None and not isinstance(weights, tuple):
            networks.install(shared, game, weights)
            worker.kept_alive.append(weights)
        return worker

    @classmethod
    def get_ready(cls, state_size: int, count: int) -> None:
        """Make the memory that a search is about to acquire, before its clock starts."""
        if count == 1 and (idle := cls._idle[-1:]) and idle[0]._state_size == state_size:
            return
        for _ in range(min(count, _IDLE_LIMIT) - len(cls._idle)):
            cls._idle.append(cls())
        if any(worker._state_size != state_size for worker in cls._idle[-count:]):
            with suppress(IndexError):  # Other threads take them too.
                for worker in [cls._idle.pop() for _ in range(min(count, _IDLE_LIMIT))]:
                    worker._reset(state_size)
                    cls._idle.append(worker)

    def release(self) -> None:
        """Give the memory back. No thread may still be using it."""
        self.kept_alive.clear()
        self.table = None
        if len(self._idle) < _IDLE_LIMIT:
            self._idle.append(self)

    def _reset(self, state_size: int) -> None:
        if state_size != self._state_size:
            self._state_size, self._states = state_size, Block(_FRAMES * state_size + _OVERREAD)
            self._blank["state"] = self._states.address + state_size * self._blank["ply"]
            used = _FRAMES
        else:
            # A search gives each frame a place for its moves before it enters that.
            used = _FEW_FRAMES
            while used < _FRAMES and self.frames[used].moves:
                used = min(2 * used, _FRAMES)
        self._frame_bytes[: used * FRAME_SIZE] = self._blank_bytes[: used * FRAME_SIZE]
        if self.shared.use_counter_moves:  # Or else the last search left them blank.
            ctypes.memset(self._replies.address, 0, self._replies.size)
        if self.shared.recurse:  # Only the kernels that recurse keep a history.
            ctypes.memset(self._history.address, 0, self._history.size)
        self._head_bytes[:] = self._blank_head

    def _lay_out(self) -> None:
        """Fill in what every search starts from."""
        blank, shared = self._blank, self.shared
        blank["ply"], blank["moves"][0] = np.arange(_FRAMES), self._moves.address
        blank["killer"] = blank["killer2"] = -1
        blank["excluded"], blank["countdown"] = abi.NO_MOVE, abi.NO_COUNTDOWN
        shared.threads, shared.clock = 1, CLOCK
        shared.lines, shared.history = self._lines.address, self._history.address
        shared.inputs, shared.activations = self._inputs.address, self._activations.address
        shared.replies, shared.estimates = self._replies.address, self._estimates.address
        shared.moves_end = self._moves.address + self._moves.size
        shared.heap, shared.heap_end = self._heap.address, self._heap.address + _HEAP_BYTES

    def install(self, program: Program, root: bytes) -> None:
        """Take up compiled rules, which are most often the same as last time."""
        if program is self._program:
            self._head_bytes[:] = self._installed
        else:
            program.install(self.shared)
            self._program, self._installed = program, bytes(self._head_bytes)
        self._states.bytes[: len(root)] = root

    def record(self, index: int) -> bytes:
        """The bytes of one of the root's moves."""
        size = self.shared.move_size
        return self._moves.bytes[index * size : (index + 1) * size].tobytes()

    def end_at(self, deadline: float) -> None:
        """Have kernels stop by themselves at a time on the `time.perf_counter` clock."""
        self.shared.deadline = max(int(deadline * 1e9), 1) if deadline < _NEVER else 0

    def run(self, kernel: Kernel, *arguments: int) -> int:
        """Run a kernel on the root."""
        call = kernel.call if self.rules.compiled else kernel.call_holding_gil
        return call(self.shared.address, self.root.address, *arguments)

    def call(self, hook: int, ply: int, a: int = 0, b: int = 0) -> bool:
        """Run one hook as a kernel would, and return whether it succeeded."""
        return not _callable_at(hook)(self.shared.address, self.frames[ply].address, a, b)

    def list_moves(self, ply: int, source: int) -> bool:
        """Fill a frame's list of moves as a kernel would, and return whether that succeeded."""
        lists = self.shared.lists
        if source == abi.QUIET and not self.call(lists[abi.NOISY], ply):
            return False
        return self.call(lists[source], ply)

    def line(self) -> tuple[int, ...]:
        """The best line from the root, as indices of moves."""
        return tuple(self._line[: self.root.length])

    def path(self, ply: int) -> list[tuple[int, int]]:
        """The source and index of each move that led to the frame at `ply`."""
        return [(frame.source, frame.playing) for frame in self.frames[:ply]]

    def path_has_cycle(self) -> bool:
        keys = [(frame.key, frame.key2) for frame in self.frames[:LINE_SIZE]]
        return len(set(keys)) < len(keys)


class HistoryKeys:
    """The positions before the root, as a hash set that kernels probe to find a repetition."""

    def __init__(self, keys: Iterable[tuple[int, int] | None]) -> None:
        self.keys = frozenset(key for key in keys if key)
        self.mask = (1 << (_SLOTS_PER_KEY * len(self.keys)).bit_length()) - 1
        self._slots = slots = (_Key * (self.mask + 1))()
        self.address = ctypes.addressof(slots) if self.keys else 0
        for key in self.keys:
            at = key[0] & self.mask
            while any(slots[at]):
                at = at + 1 & self.mask
            slots[at] = _Key(*key)


def keys_at(address: int, mask: int) -> set[tuple[int, int]]:
    slots = (_Key * (mask + 1)).from_address(address) if address else ()
    return {(key, key2) for key, key2 in slots if key or key2}
