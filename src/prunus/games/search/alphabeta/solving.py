"""Solving: null-window searches to the end of the game (MTD), and retrograde analysis for cycles.

Going straight to the end is far quicker where it works. It gets lost where a short win hides among
long lines, and has no move to show when time runs out, so iterative deepening keeps a share of the
nodes. A game with cycles also gives a share to building its graph.
"""

from __future__ import annotations

import ctypes
import itertools
import math
import threading
from collections.abc import Callable
from functools import cached_property

import numpy as np

from prunus.games.core import abi
from prunus.games.core.abi import (
    AT_MOST,
    EDGE_SIZE,
    EXACT,
    FRAME_SIZE,
    FULL_DEPTH,
    NO_COUNTDOWN,
    NODE_SIZE,
    WORD,
    Stop,
)
from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.core.scores import INFINITY, fits, payoff_score, to_value
from prunus.games.search.alphabeta.iterative_deepening import IterativeDeepening
from prunus.games.search.alphabeta.kernels.retrograde import explore, follow, settle
from prunus.games.search.alphabeta.threads import FaultError, Pass, ThreadPool
from prunus.games.search.base import Variation
from prunus.games.search.runtime.plan import UNLIMITED, payoff_range
from prunus.native.memory import Block

_PYTHON_POSITION = 1000
"""About how many bytes an interpreted position takes."""

_FIRST_BUDGET = 128
_AT_A_GLANCE = 512
_ROUND_GROWTH = 4
_SHARE, _LARGE_SHARE = 8, 256
"""Nodes for the proof to each one for deepening. It is large where no line can lead astray."""

_NULL_WINDOW_PASSES = 24
PATIENCE = 10.0
"""Seconds to go on for, if the game cannot be searched to its end and no limit is set."""


class Graph:
    """The memory of a game's graph, and the runs of the kernels that fill and solve it."""

    def __init__(self, pool: ThreadPool, memory: int, *, counts: bool = False) -> None:
        """Nodes take up to `memory` bytes. Edges and the index can take as much again.

        Positions that differ only in `plies_to_draw` share a node, unless it `counts`.
        """
        state_size = pool.workers[0].shared.state_size
        nodes = max(2, min(memory // (NODE_SIZE + (state_size or _PYTHON_POSITION)), 1 << 28))
        slots, edges = 1 << (nodes * 5 // 4).bit_length(), max(memory // EDGE_SIZE * 3 // 4, 2)
        sizes = (nodes * NODE_SIZE, edges * EDGE_SIZE, nodes * state_size, slots * WORD)
        self._blocks = [Block(size) for size in sizes]
        self._head = head = abi.Graph(
            most_nodes=nodes, most_edges=min(edges, 1 << 30), index_mask=slots - 1
        )
        head.node_memory, head.edge_memory, head.states, head.index = (
            b.address for b in self._blocks
        )
        head.counts, head.has_chance = counts, pool.plan.has_chance
        head.least_merged = NO_COUNTDOWN
        self.solved = self.too_large = self.must_count = False

    def advance(self, pool: ThreadPool, budget: float) -> None:
        """Explore for up to `budget` nodes, and solve the graph if it is then whole."""
        try:
            stop = self._run(pool, explore, budget)[1]
        except FaultError as fault:
            self._retrace(pool, fault)
            raise
        self.too_large = stop == Stop.OUT_OF_MEMORY
        self.solved = stop == Stop.RUNNING and self._run(pool, settle, 0)[1] == Stop.RUNNING

    def variation(self, pool: ThreadPool) -> Variation | None:
        """The answer for the pool's root, if the solved graph has that position."""
        number, stop = self._run(pool, follow, math.inf)
        if number < 0 or stop != Stop.RUNNING:
            return None
        node, worker = self._node(number), pool.workers[0]
        self.must_count = not self._is_sound(pool, node)
        # From another countdown, the best move can lead to a key that the graph lacks.
        if self.must_count or not (worker.line() or node.player == CHANCE):
            return None
        proven, depth = not pool.plan.has_chance, len(self._lineage(self._head.nodes - 1))
        return Variation(node.value, proven, worker.line(), depth, is_direct=True)

    def _is_sound(self, pool: ThreadPool, node: abi.Node) -> bool:
        """Whether the root's value stands, though positions of different countdowns were merged."""
        worker, merged = pool.workers[0], self._head.least_merged
        if (countdown := worker.root.countdown) != node.countdown:
            merged = min(merged, countdown, node.countdown)
        if merged == NO_COUNTDOWN:
            return True
        # Below a merged node the count must play no part. To run out it has to pass every number.
        if self._countdowns.issuperset(range(1, merged)):
            return False
        # The true count can then only turn a win into a draw, and not if the win comes first.
        is_drawn = node.value == worker.shared.repetition[pool.plan.hero]
        return bool(is_drawn or node.distance < max(merged, countdown))

    @cached_property
    def _countdowns(self) -> set[int]:
        nodes = (abi.Node * self._head.nodes).from_address(self._head.node_memory)
        column = np.frombuffer(memoryview(nodes).cast("B"), np.dtype(abi.Node))["countdown"]
        return set(np.unique(column).tolist())

    def _run(self, pool: ThreadPool, kernel: Callable[..., int], budget: float) -> tuple[int, Stop]:
        return pool.run_alone(kernel, ctypes.addressof(self._head), budget)

    def _node(self, number: int) -> abi.Node:
        return abi.Node.from_address(self._head.node_memory + number * NODE_SIZE)

    def _lineage(self, number: int) -> list[abi.Node]:
        """The nodes on the shortest way to one, without the root."""
        nodes = []
        while number > 0:
            nodes.append(self._node(number))
            number = nodes[-1].parent
        return nodes[::-1]

    def _retrace(self, pool: ThreadPool, fault: FaultError) -> None:
        """Make the worker's frames show the whole way to the fault, as after a tree search."""
        worker, lineage = fault.worker, self._lineage(self._head.expanded)
        if len(lineage) >= MAX_DEPTH:
            raise LimitError(
                f"the rules fail more than {MAX_DEPTH} plies deep; run `prunus game check`"
            )
        # Exploring uses the two frames behind the root's. What follows `state` may move.
        start = abi.Frame.offset_of("moves")
        pair = [
            ctypes.string_at(worker.frames[ply].address + start, FRAME_SIZE - start)
            for ply in (1, 2)
        ]
        for ply, content in enumerate(pair, len(lineage)):
            ctypes.memmove(worker.frames[ply].address + start, content, len(content))
        for frame, node in zip(worker.frames, lineage, strict=False):
            chance = self._node(node.parent).player == CHANCE
            frame.source, frame.playing = abi.EVENTS if chance else pool.plan.source, node.move
        worker.shared.fault_ply += len(lineage) - 1


class ExactSolver:
    """Gives turns to deepening, to the proof and to the graph, with budgets that grow."""

    def __init__(self, pool: ThreadPool, report: Callable[[Variation], None]) -> None:
        self._pool, self._plan, self._report = pool, pool.plan, report
        self._deepening = IterativeDeepening(pool, None, lambda _: self._publish())
        self._scale, self._sign, self._passes = pool.plan.scale, pool.plan.sign, 0
        self._patience: threading.Timer | None = None
        self._proof: Variation | None = None
        # The root's true score lies in [_low, _high], and `_line` attains `_low`.
        self._low, self._high = -INFINITY, INFINITY
        self._line: tuple[int, ...] = ()
        self._graph: Graph | None = None
        self._stuck = False
        self._cyclic = False
        self.too_deep = False
        """Whether a line without a cycle ran into the depth limit."""

    def run(self) -> None:
        graph = self._pool.table and self._pool.table.graph
        try:
            if not (isinstance(graph, Graph) and self._conclude(graph.variation(self._pool))):
                self._take_turns()
        finally:
            del self._deepening  # It refers back to this, which would keep the table from its pool.
            if self._patience is not None:
                self._patience.cancel()

    def _take_turns(self) -> None:
        plan, deepening = self._plan, self._deepening
        share = _LARGE_SHARE if plan.uses_bounds else _SHARE
        if plan.uses_bounds and self._pool.limits.nodes > _SHARE * _AT_A_GLANCE and self._glance():
            return
        if not (plan.options.deepening or plan.game.repetition is not None):
            self._prove(math.inf)
        for budget in (_FIRST_BUDGET * _ROUND_GROWTH**turn for turn in itertools.count()):
            if self._proof or self._pool.exhausted:
                return
            deepening.run(budget)
            if deepening.best.proven:
                return
            if not self._stuck:
                self._prove(budget * share)
            exploring = not self._proof and self._explore(
                budget * (_LARGE_SHARE if self._stuck else _SHARE)
            )
            if self._stuck and deepening.done and not exploring:
                return
            out_of_reach = (self._stuck or deepening.done) and not exploring
            if out_of_reach and self._pool.limits == UNLIMITED and self._patience is None:
                self._patience = threading.Timer(PATIENCE, self._pool.halt)
                self._patience.daemon = True
                self._patience.start()

    def _glance(self) -> bool:
        """One open window gives a small tree's value and line for less than many passes cost."""
        game = self._plan.game
        is_scored = game.margin and payoff_range(game)[1] == math.inf
        # Where wins pay alike, it is deepening that finds a quick one.
        if not is_scored or self._plan.has_chance or game.repetition is not None:
            return False
        result = self._pool.search(FULL_DEPTH, budget=_AT_A_GLANCE)
        is_attained = result.line and result.move_is_sure and result.move_score == result.score
        if result.complete and result.sure == EXACT and is_attained:
            self._conclude_at_once(result)
        return self._proof is not None

    def _explore(self, budget: float) -> bool:
        """Work on the graph of a game with cycles. Return whether that is still under way."""
        plan, pool = self._plan, self._pool
        repeats = plan.game.repetition is not None
        # With both chance and a repetition rule, or max^n, a position has no one value.
        suited = self._cyclic and not repeats if plan.has_chance else repeats
        if plan.is_maxn or not suited or not plan.options.table:
            return False
        graph = self._graph = self._graph or Graph(pool, plan.memory)
        if not (graph.too_large or graph.solved):
            graph.advance(pool, budget)
        if graph.solved and self._conclude(graph.variation(pool)) and pool.table:
            pool.table.graph = graph
        elif graph.must_count:
            graph = self._graph = Graph(pool, plan.memory, counts=True)
        return not (graph.too_large or graph.solved)

    def _conclude(self, variation: Variation | None) -> bool:
        if variation is not None:
            self._proof = variation
            self._publish()
        return variation is not None

    def _prove(self, budget: float) -> None:
        end = self._pool.nodes + budget
        if self._plan.is_maxn or self._plan.has_chance:
            result = self._search(-INFINITY, INFINITY, end)
            if result.complete:
                self._conclude_at_once(result)
            return
        self._take_known_bounds()
        while self._low < self._high:
            alpha, beta = self._window()
            result = self._search(alpha, beta, end)
            if not result.complete:
                return
            self._passes += 1
            self._narrow(result, alpha, beta)
            self._publish()
        line = self._line or self._deepening.best.line
        proof = Variation(self._deepening.value_of(self._low), True, line, self._pool.deepest)
        self._conclude(proof)
        self._lengthen_line(proof)

    def _search(self, alpha: int, beta: int, end: float) -> Pass:
        first = self._line[0] if self._line else self._deepening.best.first
        budget = end - self._pool.nodes
        result = self._pool.search(FULL_DEPTH, alpha=alpha, beta=beta, first=first, budget=budget)
        if result.stop == Stop.TOO_DEEP:
            self._stuck = True
            self._cyclic = self._pool.leader.path_has_cycle()
            self.too_deep = not self._cyclic
        return result

    def _conclude_at_once(self, result: Pass) -> None:
        value = result.values if self._plan.is_maxn else self._deepening.value_of(result.score)
        self._conclude(Variation(value, result.sure == EXACT, result.line, self._pool.deepest))

    def _take_known_bounds(self) -> None:
        least, most = self._deepening.certain_range
        if fits(least, self._scale) and fits(most, self._scale):
            self._low = max(self._low, self._score(least)) if least > -math.inf else self._low
            self._high = min(self._high, self._score(most))
        latest = self._deepening.latest
        if latest and latest.move_is_sure and latest.move_score > self._low:
            self._low, self._line = latest.move_score, latest.line
        if latest and latest.sure & AT_MOST:
            self._high = min(self._high, latest.score)

    def _window(self) -> tuple[int, int]:
        """Ask whether the value reaches some target: null windows prune the most (MTD)."""
        if self._passes >= _NULL_WINDOW_PASSES:
            return self._low, self._high
        target = min(max(self._score(self._next_target()), self._low + 1), self._high)
        return target - 1, target

    def _next_target(self) -> float:
        root = self._pool.leader.root
        low, high = (to_value(score, self._scale) for score in (self._low, self._high))
        if self._plan.uses_bounds:
            low = max(low, root.least if self._sign > 0 else -root.most)
        if not math.isfinite(high - low):
            return 0.0
        # Extreme targets are quick to refute, so lean away from 0.
        middle = (low + high) / 2
        target = min(middle, low / 2) if middle <= 0 else max(middle, high / 2)
        return math.floor(target) + 1 if low.is_integer() and high.is_integer() else target

    def _narrow(self, result: Pass, alpha: int, beta: int) -> None:
        if result.line and result.move_score > alpha:
            self._low, self._line = result.move_score, result.line
            if result.move_score < beta:
                self._high = self._low
        else:
            self._high = min(result.score, alpha)
        if self._high < max(self._low, self._pool.leader.root.floor):
            raise RulesError("the game's value lies outside what bounds() said was possible")

    def _lengthen_line(self, proof: Variation) -> None:
        """Null windows yield a move but no line. The table makes one cheap, or we do without."""
        result = self._pool.search(
            FULL_DEPTH,
            alpha=self._low - 1,
            beta=self._low + 1,
            first=proof.first,
            budget=2000 + self._pool.nodes // 64,
        )
        if result.line and result.move_score == self._low and len(result.line) > len(proof.line):
            self._conclude(proof._replace(line=result.line))

    def _score(self, payoff: float) -> int:
        """ExactSolver never uses the TIMED scale, so a payoff has one score."""
        return payoff_score(payoff, self._scale, 0)

    def _publish(self) -> None:
        best = self._proof or self._deepening.best
        if not (self._proof or best.proven or isinstance(best.value, tuple)):
            # What has been proved so far overrules the estimate.
            estimate = self._sign * best.value
            if self._line and (self._low > 0 or to_value(self._low, self._scale) >= estimate):
                best = best._replace(value=self._deepening.value_of(self._low), line=self._line)
            elif to_value(self._high, self._scale) < estimate:
                best = best._replace(value=self._deepening.value_of(self._high))
        self._report(best)
