"""Passes over the tree, by one or more threads that share the transposition table (ABDADA)."""

from __future__ import annotations

import ctypes
import math
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from prunus.games.core.abi import AT_LEAST, LINE_SIZE, NO_MOVE, WORD, Stop
from prunus.games.core.limits import MAX_MOVES
from prunus.games.core.scores import INFINITY
from prunus.games.search.alphabeta.kernels.guided import guided
from prunus.games.search.alphabeta.kernels.maxn import maxn
from prunus.games.search.alphabeta.kernels.pvs import negamax
from prunus.games.search.alphabeta.kernels.retrograde import explore, find_cycle, follow, settle
from prunus.games.search.alphabeta.kernels.selective.search import selective
from prunus.games.search.alphabeta.kernels.transposition_table import rehash
from prunus.games.search.alphabeta.transposition_table import TranspositionTable, mask_of
from prunus.games.search.runtime import tiering
from prunus.games.search.runtime.networks import hooks_of
from prunus.games.search.runtime.plan import Limits, Plan
from prunus.games.search.runtime.worker import FIRST_NODES, Rules, Worker
from prunus.native.kernel import Kernel, native
from prunus.native.memory import Block
from prunus.native.supervisor import together

_SOLO_NODES = 1000
"""A thread is started only for at least this many nodes."""
_NO_PATH = memoryview(bytes(LINE_SIZE * WORD)).cast("q")

Task = tuple[int, int, int]
"""A depth, alpha and beta."""


def kernel_for(plan: Plan) -> Kernel:
    if plan.is_guided:
        return native(guided)
    return native(selective if plan.is_selective else maxn if plan.is_maxn else negamax)


def load_kernels(plan: Plan) -> None:
    """Load all that a search may call, so that none is compiled on its time."""
    kernel_for(plan)
    native(rehash)
    hooks_of(plan.game, plan.weights)
    if plan.may_wander and plan.game.repetition is None:
        native(find_cycle)
    if plan.solving and (plan.has_chance or plan.game.repetition is not None):
        for kernel in (explore, settle, follow):
            native(kernel)


class FaultError(Exception):
    """A worker could not go on. It still stands where that happened."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker


class Pass(NamedTuple):
    """What one pass found, for the player at the root."""

    stop: int
    """`RUNNING` if the pass came to its end. If not, only the best move's fields count."""
    score: int
    sure: int
    values: tuple[float, ...]
    line: tuple[int, ...]
    """Empty if no move beat alpha."""
    move_score: int
    move_is_sure: bool
    """Whether the true value of the line's first move is at least `move_score`."""

    @property
    def complete(self) -> bool:
        return not self.stop


class ThreadPool:
    """The workers of one search. All take the same root, and the first to finish stops the rest."""

    def __init__(
        self, plan: Plan, rules: Rules, table: TranspositionTable | None, limits: Limits
    ) -> None:
        self.plan, self.limits, self.table = plan, limits, table
        self._start = time.perf_counter()
        self._kernel, self._halted = kernel_for(plan), False
        self._barred: Any = ()
        self._barred_moves: Collection[int] = ()
        self.nodes = 0
        """Those of the runs that have ended."""
        self.workers = [Worker.acquire(rules, plan.game, plan.weights) for _ in range(plan.threads)]
        self._paths = Block(plan.threads * (LINE_SIZE + 1) * WORD) if plan.threads > 1 else None
        """A row of keys for each thread that is running, and then their workers' addresses."""
        for thread, worker in enumerate(self.workers):
            plan.configure(worker.shared)
            worker.shared.recurse, worker.shared.thread = self._kernel.address, thread
            worker.shared.paths = self._paths.address if self._paths else 0
            worker.shared.age = table.age if table else 0
            worker.end_at(self._start + limits.seconds)
        self.leader = self.workers[0]
        """The worker whose result the last pass took."""

    @property
    def nodes_so_far(self) -> int:
        return sum([worker.shared.nodes for worker in self.workers])

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def deepest(self) -> int:
        return max(int(worker.shared.deepest) for worker in self.workers)

    @property
    def exhausted(self) -> bool:
        return self._halted or self.nodes >= self.limits.nodes

    def halt(self) -> None:
        """Stop for good. Any thread may call this."""
        self._halted = True
        self._interrupt()

    def _interrupt(self) -> None:
        for worker in self.workers:
            worker.shared.stop = Stop.HALTED

    def release(self) -> None:
        for worker in self.workers:
            worker.release()

    def inspect_root(self) -> bool:
        """Fill in each worker's first frame. Return false if a halt cut that short."""
        for worker in self.workers:
            shared = worker.shared
            if not worker.call(shared.inspect, 0, 0, 1):
                if self._halted:
                    return False
                shared.fault, shared.failed_hook = Stop.HOOK_FAILED, shared.inspect
                raise FaultError(worker)
        return True

    def search(
        self,
        depth: int,
        *,
        alpha: int = -INFINITY,
        beta: int = INFINITY,
        first: int = NO_MOVE,
        barred: Collection[int] = (),
        budget: float = math.inf,
    ) -> Pass:
        """Search the root, with `first` first, until that is done or `budget` nodes are spent."""
        if barred is not self._barred_moves and (barred or self._barred):
            self._bar(barred)
        end, table = min(self.nodes + budget, self.limits.nodes), self.table
        start = self.nodes
        while True:
            if table is not None and table.room <= 0:
                table.review(self.limits.seconds - self.seconds, self.plan.threads)
                # A pause makes the pass start over, so each run must be longer than the last.
                table.room = max(table.room, self.nodes - start)
            before = self.nodes
            allowance = min(end - before, table.room if table else math.inf)
            if self.plan.threads > 1 and before < self.plan.threads * _SOLO_NODES:
                allowance = min(allowance, max(3 * before, 2 * _SOLO_NODES))  # Then add threads.
            is_last = before + allowance >= self.limits.nodes
            result = self._run((depth, alpha, beta), first, allowance, is_last=is_last)
            # Threads stop when the first has used its share. The rest is not worth starting for.
            is_spent = result.stop == Stop.OUT_OF_NODES and not is_last
            spent = allowance if is_spent else self.nodes - before
            if table is not None:
                table.room -= spent
            if result.stop != Stop.OUT_OF_NODES or before + spent >= end or self._halted:
                return result

    def _bar(self, moves: Collection[int]) -> None:
        self._barred, self._barred_moves = (ctypes.c_int64 * MAX_MOVES)() if moves else (), moves
        for index in moves:
            self._barred[index] = True
        for worker in self.workers:
            worker.shared.barred = ctypes.addressof(self._barred) if moves else 0

    def run_alone(
        self, kernel: Callable[..., int], argument: int, budget: float
    ) -> tuple[int, Stop]:
        """Run another kernel on the first worker. Return its result and why it stopped."""
        worker = self.workers[0]
        self._prepare(worker, NO_MOVE, min(budget, self.limits.nodes - self.nodes), 1)
        if self._halted:
            self._interrupt()
        result = worker.run(native(kernel), argument)
        self._take_stock(worker)
        return result, Stop(worker.shared.stop)

    def _run(self, task: Task, first: int, allowance: float, *, is_last: bool) -> Pass:
        worthwhile = int(min(self.nodes, allowance) // _SOLO_NODES)
        active = self.workers[: max(worthwhile, 1)]
        for worker in active:
            self._prepare(worker, first, allowance / len(active), len(active))
        if self._halted:  # Checked after the stop flags are cleared, so that no halt is lost.
            self._interrupt()
        if len(active) == 1:
            self.leader, result = (
                worker,
                self._read(worker, tiering.run(worker, self._kernel, *task)),
            )
        else:
            self.leader, result = self._run_together(active, task, first, is_last=is_last)
        self._take_stock(*active)
        return result

    def _run_together(
        self, active: list[Worker], task: Task, first: int, *, is_last: bool
    ) -> tuple[Worker, Pass]:
        """Unless the nodes are the search's last, the first to use up its share stops the rest."""
        assert self._paths is not None
        rows, endings = self._paths.bytes.cast("q"), list[tuple[Worker, Pass]]()
        for thread, worker in enumerate(active):
            rows[len(active) * LINE_SIZE + thread] = worker.shared.address
        is_over = False

        def work(worker: Worker) -> None:
            nonlocal is_over
            shared, start, best = worker.shared, worker.shared.thread * LINE_SIZE, first
            while True:
                rows[start : start + LINE_SIZE] = _NO_PATH
                result = self._read(worker, tiering.run(worker, self._kernel, *task))
                if result.stop != Stop.HALTED or shared.fault:
                    break
                shared.stop = Stop.RUNNING  # First, so that no halt is lost.
                if is_over or self._halted:
                    break
                # Another thread has called it off.
                best = result.line[0] if result.line else best
                worker.root.first, worker.root.length = best, 0
            endings.append((worker, result))
            if not (is_last and result.stop == Stop.OUT_OF_NODES):
                is_over = True
                self._interrupt()

        together([partial(work, worker) for worker in active])
        self._halted |= any(result.stop == Stop.OUT_OF_TIME for _, result in endings)
        # One that came to an end, or else the first to stop, for the reason that stopped them all.
        return min(endings, key=lambda ending: not ending[1].complete)

    def _take_stock(self, *workers: Worker) -> None:
        self.nodes = self.nodes_so_far
        for worker in workers:
            if worker.shared.fault:
                raise FaultError(worker)
            if worker.shared.stop == Stop.OUT_OF_TIME:
                self._halted = True

    def _prepare(self, worker: Worker, first: int, allowance: float, threads: int) -> None:
        shared = worker.shared
        shared.stop, shared.threads = Stop.RUNNING, threads
        limit = shared.node_limit = int(min(shared.nodes + allowance, INFINITY))
        shared.checkpoint = shared.nodes or min(FIRST_NODES, limit)
        worker.root.first, worker.root.length = first, 0
        if self.table is not None and worker.table is not self.table.block:
            # Held by the worker, since a later search may grow the table while this one unwinds.
            worker.table = self.table.block
            shared.table, shared.table_mask = worker.table.address, mask_of(worker.table)

    def _read(self, worker: Worker, score: int) -> Pass:
        shared, root, width = worker.shared, worker.root, self.plan.width
        values = tuple(root.value[:width]) if width else ()
        is_sure = bool(shared.root_sure & AT_LEAST)
        return Pass(
            shared.stop, score, root.sure, values, worker.line(), shared.root_score, is_sure
        )
