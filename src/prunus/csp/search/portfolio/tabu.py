"""The subsolver for shops: a greedy schedule at once, and then tabu search on the makespan.

Each run of the search starts between two of the best schedules so far, as in path relinking (Peng,
Lü and Cheng, 2015). It sees only machines and precedences, so the engine completes its schedules.
If they keep breaking other constraints, it stops.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.cdcl.domains import TRUE
from prunus.csp.engine.cdcl.layout import PAUSED, SOLVED
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.memory import load
from prunus.csp.engine.propagators.calendar import breaks_in
from prunus.csp.model.domain import Integers
from prunus.csp.model.runtime import lazy
from prunus.csp.search.local.schedules import NO_PATH, NOBODY, Arc, Line, Mode, Shop, Task, dispatch
from prunus.csp.search.local.tabu_search import improve
from prunus.csp.search.portfolio.shops import SINK, Structure, find_shop
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward, Subsolver
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.memory import Image, address_of, records
from prunus.native.prng import first_word

_EAGERNESS = 6
_LEAST_TENURE, _STAY, _PATIENCE_PER_TASK, _MOST_PAIRS = 3, 6, 30, 1 << 21
_MOST_THRIFT = 32
"""Each run draws how much it minds extra work, which matters where machines are busy."""
_LARGEST_POOL, _NEAR = 30, 0.1
_CACHED_TASKS = 1500
_FEW_TASKS, _FEW_MODES, _HEAD_START = 225, 30, 1_000_000
"""A plain shop this small is often proved, and the smallest before this many ticks."""
_NO_PROOF_SOON = 2e8
_PYTHON_TICKS, _TICKS_PER_VARIABLE, _SEARCH_PER_OFFER = 20_000, 10, 4
_STEP, _FEW_CONFLICTS, _FEW_REFUSALS = 1 << 20, 100, 3


class Schedule(NamedTuple):
    makespan: int
    starts: Integers
    modes: Integers


class DisjunctiveGraph:
    """The kernels' memory. The structure's task `n` is their task `n + 1`."""

    def __init__(self, flat: Flat, structure: Structure, seed: int) -> None:
        size, arena = len(structure.starts) + 2, Arena()
        self._arena, self.shop = arena, Shop(size=size, sink=size - 1, random=first_word(seed))
        self._tasks, shop = records(Task, size + 1), self.shop
        self._tasks["first_mode"][2:] = np.cumsum([*map(len, structure.modes), 0])
        self._tasks["end"][NOBODY] = self._tasks["tail"][NOBODY] = NO_PATH
        self._tasks["release"][shop.sink] = NO_PATH
        self._sides, self._offsets = np.array(structure.starts).T
        self.latest = np.array(structure.latest)
        self._lay_out_modes(flat, structure)
        self._lay_out_arcs(structure)
        shop.tabu_mask = min(1 << (size * size).bit_length(), _MOST_PAIRS) - 1
        arena.hold(shop, tasks=self._tasks)
        arena.reserve(shop, order=size, line=size, path=size, spans=size, tabu=shop.tabu_mask + 1)
        shop.tenure = _LEAST_TENURE + size // shop.machine_count // max(shop.machine_count, 4)
        shop.stay, shop.thrift = _STAY, _MOST_THRIFT // 2
        shop.patience = _PATIENCE_PER_TASK * size

    def _lay_out_modes(self, flat: Flat, structure: Structure) -> None:
        given, image = [mode for own in structure.modes for mode in own], Image()
        machines, places, presences, works, releases, calendars = zip(*given, strict=True)
        self._presences, modes = np.array(presences), records(Mode, len(given))
        self._machines = np.array(machines)
        modes["machine"], modes["work"], modes["release"] = machines, works, releases
        breaks = {x: breaks_in(image, x.spans, x.pauses) for x in dict.fromkeys(calendars) if x}
        self._breaks = image.copy()
        modes["calendar"] = [
            address_of(self._breaks) + breaks[own].offset if own else 0 for own in calendars
        ]
        tables = [
            np.empty((0, 0), np.int64) if m.setups is None else m.setups for m in flat.machines
        ]
        firsts = np.cumsum([1, *(table.size for table in tables)])[self._machines]
        widths = np.array([len(table) for table in tables])[self._machines]
        modes["column"] = np.where(widths, places, 0)
        modes["row"] = np.where(widths, firsts + widths * places, 0)
        lines = records(Line, len(tables))
        lines["first"][1:] = np.bincount(machines, minlength=len(lines)).cumsum()[:-1]
        self.shop.machine_count, self.shop.has_calendars = len(lines), bool(breaks)
        setups = np.concatenate([[0], *map(np.ravel, tables)])
        self._arena.hold(self.shop, modes=modes, machines=lines, setups=setups)
        self._arena.reserve(self.shop, lines=len(modes))

    def _lay_out_arcs(self, structure: Structure) -> None:
        """Those into each task, and then those out of each."""
        earlier, later, lags, from_ends = np.array(structure.precedences, np.int64).reshape(-1, 4).T
        earlier, later = earlier + 1, np.where(later == SINK, self.shop.sink, later + 1)
        into, out_of, numbers = later.argsort(), earlier.argsort(), np.arange(len(self._tasks))
        self._tasks["first_before"] = later[into].searchsorted(numbers)
        self._tasks["first_after"] = len(lags) + earlier[out_of].searchsorted(numbers)
        arcs, both = records(Arc, 2 * len(lags)), np.append(into, out_of)
        arcs["task"] = np.append(earlier[into], later[out_of])
        arcs["lag"], arcs["from_end"] = lags[both], from_ends[both]
        self._arena.hold(self.shop, arcs=arcs)

    def dispatch(self, priorities: Integers, modes: Integers | None = None) -> bool:
        """Without modes it is greedy, and the priorities only break ties."""
        tasks = self._tasks[1:-2]
        tasks["priority"][:, 0] = NO_PATH if modes is None else priorities
        tasks["priority"][:, 1], tasks["mode"] = priorities, 0 if modes is None else modes
        return native(dispatch).call(self.shop.address, modes is None) != 0

    def best(self) -> Schedule:
        tasks = self._tasks[1:-2]
        return Schedule(self.shop.best, tasks["best_head"].copy(), tasks["best_mode"].copy())

    def bounds_of(self, schedule: Schedule) -> Integers:
        """The engine's literals that say so."""
        values = schedule.starts - self._offsets
        starts = np.stack([self._sides, values, self._sides ^ 1, -values], axis=1).reshape(-1, 2)
        return np.concatenate([self._presences[schedule.modes], starts])

    def adopt(self, values: Integers) -> bool:
        """From a solution's values of the engine's variables, if it leaves no task out."""
        sides, least = self._presences.T
        modes = np.flatnonzero(np.where(sides & 1, -1, 1) * values[sides >> 1] >= least)
        starts = values[self._sides >> 1] + self._offsets
        return len(modes) == len(starts) and self.dispatch(starts, modes)

    def distance(self, a: Schedule, b: Schedule) -> float:
        """The share of the tasks that have another machine or another task before them."""
        before = []
        for schedule in (a, b):
            order = np.lexsort((schedule.starts, self._machines[schedule.modes]))
            before.append(np.empty_like(order))
            before[-1][order] = np.roll(order, 1)
        return float(np.mean((a.modes != b.modes) | (before[0] != before[1])))


class Pool:
    """The best schedules that differ. It grows, since it is not known how long the search has."""

    def __init__(self, graph: DisjunctiveGraph, seed: int) -> None:
        self._graph, self._random = graph, np.random.default_rng(seed % 2**64)
        self._members: list[Schedule] = []
        self._runs = 0

    @property
    def _has_room(self) -> bool:
        return len(self._members) < min(1 + math.isqrt(2 * self._runs), _LARGEST_POOL)

    def admit(self, new: Schedule) -> None:
        """It takes the place of a near twin, or else of the worst."""
        members, self._runs = self._members, self._runs + 1
        twins = [at for at, old in enumerate(members) if self._graph.distance(new, old) < _NEAR]
        if not twins and self._has_room:
            members.append(new)
            return
        rival = max(twins or range(len(members)), key=lambda at: members[at].makespan)
        if new.makespan <= members[rival].makespan:
            members[rival] = new

    def start_run(self) -> None:
        """From a new greedy schedule, or between two members, which keeps what both order alike."""
        graph, random = self._graph, self._random
        graph.shop.thrift = int(random.integers(_MOST_THRIFT))
        if self._has_room:
            graph.dispatch(random.permutation(len(graph.latest)))
            return
        a, b = (self._members[at] for at in random.choice(len(self._members), 2, replace=False))
        share = random.uniform(0.3, 0.7)
        ranks = (a.starts + share * (b.starts - a.starts)).argsort().argsort()
        graph.dispatch(ranks, np.where(random.random(len(ranks)) < share, b.modes, a.modes))


class TabuSearch(Subsolver):
    _useful = True
    _is_hard = _has_makespan = _is_running = False
    _known: Candidate | None = None
    """The last incumbent that it made or took up."""
    _best: Schedule | None = None
    _offered: Schedule | None = None
    _reached: int | None = None
    """The cost of its best schedule that was not refused."""
    _size = _offer_at = _refusals = 0
    _freshness = 1.0
    """The share of its work that came before its last gain."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.01, half_life=1e4 * len(component.problem.indices))

    @property
    def weight(self) -> float:
        """While none does better, its share of a hard shop grows as a proof fails to come."""
        best, extra = self.component.incumbent, 0.0
        if self._is_hard and best is not None and best.cost == self._reached:
            extra = min(self.component.ticks / _NO_PROOF_SOON, 1.0) ** 2 * self._freshness**0.5
        return _EAGERNESS * (self._reward.weight + extra) * self._useful

    @property
    def drag(self) -> float:
        return 1 + math.log2(1 + self._size / _CACHED_TASKS)

    def toll(self) -> int:
        """The engine schedules a small shop as soon, and has no more kernels to load."""
        flat = self.component.encoding.flat
        presences = [presence for machine in flat.machines for _, _, presence in machine.tasks]
        is_plain = all(machine.setups is None for machine in flat.machines) and not flat.calendars
        self._useful = bool(presences)
        self._is_hard = len(presences) > _FEW_TASKS or not is_plain or set(presences) != {TRUE}
        is_small = len(presences) <= (_FEW_MODES if self._is_hard else _FEW_TASKS)
        return round(_HEAD_START * self.weight) * is_small

    @lazy
    def _graph(self) -> DisjunctiveGraph | None:
        component = self.component
        if not self._useful or (found := find_shop(component.encoding, component.budget)) is None:
            return None
        self._size = len(found.starts)
        self._has_makespan = any(arc.later == SINK for arc in found.precedences)
        load([dispatch, improve] if self._has_makespan else [dispatch], component.budget)
        return DisjunctiveGraph(component.encoding.flat, found, self.seed)

    def advance(self, ticks: int) -> int:
        if (graph := self._graph) is None:
            self._useful = False
            return 0
        shop, start = graph.shop, graph.shop.ticks
        if not start:
            self._pool = Pool(graph, self.seed)
            if not graph.dispatch(graph.latest):
                self._useful = False
                return 0
            self._is_running = True
            self._note(graph)
        while start and shop.ticks < start + ticks:
            self._search(graph, start + ticks - shop.ticks)
        gained = shop.ticks >= self._offer_at and self._offer(graph)
        self._useful = self._has_makespan and self._refusals < _FEW_REFUSALS
        self._freshness = 1.0 if gained else self._freshness * start / shop.ticks
        self._reward.update(shop.ticks - start, gained)
        self.nodes = shop.steps
        return shop.ticks - start

    def _search(self, graph: DisjunctiveGraph, ticks: int) -> None:
        if not self._is_running:
            graph.shop.ticks += _PYTHON_TICKS
            best = self.component.incumbent
            values = None if best is None or best is self._known else best.values
            if values is None or not graph.adopt(values):
                self._pool.start_run()
            self._known = best
        self._is_running = native(improve).call(graph.shop.address, ticks) != 0
        self._note(graph)
        if not self._is_running:
            self._pool.admit(graph.best())

    def _note(self, graph: DisjunctiveGraph) -> None:
        """The kernels know no deadline."""
        if self._best is None or graph.shop.best < self._best.makespan:
            found = graph.best()
            self._best = found if (found.starts <= graph.latest).all() else self._best

    def _offer(self, graph: DisjunctiveGraph) -> bool:
        component, encoding, schedule = self.component, self.component.encoding, self._best
        if schedule is None or schedule is self._offered:
            return False
        self._offered, best = schedule, component.incumbent
        cost = schedule.makespan + (encoding.cost[1] if encoding.cost else 0)
        if self._has_makespan and best is not None and cost >= best.cost:
            self._reached = cost
            return False
        solver = encoding.solver_given(graph.bounds_of(schedule))
        e = solver.engine
        while (status := solver.search(_STEP)) == PAUSED and e.conflicts < _FEW_CONFLICTS:
            component.budget.check()
        ticks = e.ticks + _PYTHON_TICKS + _TICKS_PER_VARIABLE * encoding.flat.variables
        graph.shop.ticks += ticks
        self._offer_at = graph.shop.ticks + _SEARCH_PER_OFFER * ticks
        if status == SOLVED:
            values = solver.values()
            found = Candidate(encoding.positions(values), encoding.cost_of(values), values)
            if component.offer(found):
                self._known, self._reached, self._refusals = found, cost, 0
                return True
        self._best, self._refusals = None, self._refusals + 1
        return False
