"""Tabu search as a subsolver: it reorders the tasks on machines, where the cost is the makespan.

It sees only the machines and the precedences. If a schedule of its own breaks any other constraint,
it stops.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.flat import Flat
from prunus.csp.model.domain import Integers
from prunus.csp.model.runtime import lazy
from prunus.csp.search.local.tabu_search import NO_PATH, NOBODY, Shop, Task, improve
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward, Subsolver
from prunus.native.kernel import native
from prunus.native.memory import address_of, records
from prunus.native.prng import first_word

_MOST_PAIRS = 1 << 23
_EAGERNESS = 6
_LEAST_TENURE = 3


class DisjunctiveGraph:
    """The kernel's memory. Task `v` is the engine's variable `v` plus its offset as a start."""

    def __init__(self, flat: Flat, sink: int, seed: int) -> None:
        size = flat.primary + 2
        # What is not the model's own is left out, except the cost, which comes last.
        self._sink_variable, self._last = sink, size - 1
        self.tasks = records(Task, size + 1)
        self.offsets = np.zeros(size, np.int64)
        self.machines = [np.array([s[0] >> 1 for s, _ in tasks]) for tasks in flat.machines]
        pairs = 0
        for members, tasks in zip(self.machines, flat.machines, strict=True):
            self.offsets[members] = [start[1] for start, _ in tasks]
            self.tasks["duration"][members] = [duration for _, duration in tasks]
            self.tasks["column"][members] = np.arange(len(members))
            self.tasks["row"][members] = pairs + len(members) * np.arange(len(members))
            pairs += len(members) ** 2
        self.tasks["release"][:size] = self.offsets + np.append(
            flat.lows[0::2][: size - 1], NO_PATH
        )
        self.tasks["head"][NOBODY] = self.tasks["tail"][NOBODY] = NO_PATH

        self._kept: dict[str, NDArray[Any]] = {"tasks": self.tasks, "arcs": self._arcs(flat)}
        self._kept |= {
            name: np.zeros(size, np.int64) for name in ("order", "path", "line", "starts")
        }
        self._kept["tabu"] = np.zeros(pairs, np.int64)
        self._header = records(Shop, 1)
        for name, array in self._kept.items():
            self._header[name] = address_of(array)
        shop = self.shop = Shop(address_of(self._header))
        shop.size, shop.sink, shop.random = size, min(sink, self._last), first_word(seed)
        shop.tenure = _LEAST_TENURE + max(map(len, self.machines)) // max(len(self.machines), 4)

    def _arcs(self, flat: Flat) -> Integers:
        """Those into each task, and then those out of each."""
        edges = flat.unguarded_edges()
        mirrored = edges[:, 0] & 1 == 1
        edges[mirrored, :2] = edges[mirrored, 1::-1] ^ 1
        ends = edges[:, :2] >> 1
        known = (edges[:, :2] & 1 == 0) & ((ends < self._last) | (ends == self._sink_variable))
        kept = np.all(known & (ends > 0), axis=1)
        earlier, later = np.minimum(ends[kept], self._last).T
        gaps = edges[kept, 2] + self.offsets[later] - self.offsets[earlier]
        into, out_of, numbers = later.argsort(), earlier.argsort(), np.arange(len(self.tasks))
        self.tasks["first_before"] = later[into].searchsorted(numbers)
        self.tasks["first_after"] = len(gaps) + earlier[out_of].searchsorted(numbers)
        others = np.append(earlier[into], later[out_of])
        return np.stack([others, np.append(gaps[into], gaps[out_of])], axis=1)

    def adopt(self, positions: Integers) -> None:
        for members in self.machines:
            order = members[np.argsort(positions[members - 1] + self.offsets[members])]
            self.tasks["best_before"][order] = [NOBODY, *order[:-1]]
            self.tasks["best_after"][order] = [*order[1:], NOBODY]

    def positions(self) -> Integers:
        return np.array(self.tasks["best_head"][1 : self._last] - self.offsets[1:-1], np.int64)


def _is_a_shop(flat: Flat, cost_side: int) -> bool:
    starts = [start[0] for tasks in flat.machines for start, _ in tasks]
    return (
        0 < len(starts) == len(set(starts))
        and cost_side % 2 == 0
        and all(side % 2 == 0 and 0 < side <= 2 * flat.primary for side in starts)
        and sum(len(tasks) ** 2 for tasks in flat.machines) <= _MOST_PAIRS
    )


class TabuSearch(Subsolver):
    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.01, half_life=1e4 * len(component.problem.indices))
        self._useful = True
        self._own: Candidate | None = None

    @property
    def weight(self) -> float:
        return (
            _EAGERNESS
            * self._reward.weight
            * (self._useful and self.component.incumbent is not None)
        )

    @lazy
    def _graph(self) -> DisjunctiveGraph | None:
        encoding = self.component.encoding
        if encoding.cost is None or not _is_a_shop(encoding.flat, encoding.cost[0]):
            return None
        with self.component.budget.paused():
            native(improve)
        return DisjunctiveGraph(encoding.flat, encoding.cost[0] >> 1, self.seed)

    def advance(self, ticks: int) -> int:
        graph, best = self._graph, self.component.incumbent
        if graph is None or best is None:
            self._useful = False
            return 0
        shop, fresh = graph.shop, best is not self._own
        if fresh:
            graph.adopt(best.positions)
        before, self._own = shop.best, best
        self._useful = native(improve).call(shop.address, ticks, fresh) != 0
        improved = (self._useful or shop.steps > 0) and shop.best != before and self._offer(graph)
        self._reward.update(ticks, improved)
        self.nodes = shop.steps
        return ticks

    def _offer(self, graph: DisjunctiveGraph) -> bool:
        found = self.component.candidate_at(graph.positions())
        self._useful &= found is not None
        if improved := found is not None and self.component.offer(found):
            self._own = found
        return improved
