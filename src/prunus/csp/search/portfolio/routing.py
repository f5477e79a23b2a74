"""Local search over tours and routes as a subsolver.

The kernels know the usual rules, and at first search as if there were no others. Once a solution
of theirs breaks one, or if the cost has terms that they do not know, a `Judge` sees every solution
that they would accept.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from threading import Lock

from prunus.csp.engine.memory import load
from prunus.csp.model.constraints.paths import MultipleCircuit
from prunus.csp.model.constraints.permutations import Subcircuit
from prunus.csp.model.domain import Integers
from prunus.csp.model.problem import Problem
from prunus.csp.model.runtime import lazy
from prunus.csp.search.local.routing.annealing import anneal
from prunus.csp.search.local.routing.plan import NEVER
from prunus.csp.search.local.routing.searches import PlanSearch, RoutingSearch, TourSearch
from prunus.csp.search.local.routing.structure import (
    Structure,
    candidates,
    reading_ticks,
    structure_of,
)
from prunus.csp.search.local.routing.tour import FEWEST_PLACES, improve_tour
from prunus.csp.search.portfolio.judge import Judge
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward, Subsolver

_SMALL = 12
"""The engine soon settles so few places, and nothing more need be compiled for them."""
_VAST = 1200**2
"""With more arcs the engine would take gigabytes, so the others wait for as long as this runs."""
_LEAD = 60
"""Ticks for each arc before the others join in. The engine takes about as long to set up."""
_EAGERNESS, _LEAST_WEIGHT, _HALF_LIFE = 12, 0.05, 500
_HARD_TO_PROVE = {TourSearch: 600, PlanSearch: 80}
"""With so many places a proof is unlikely, so the search keeps its share without gains."""
_UNSOLVED, _OUTDONE = 0.5, 0.15
"""What is left of that share while there is no solution, or while another has a better one."""
_FIRST_RUN, _GROWTH = 20_000, 1.7
"""The ticks for each stop in the first run of annealing, and how much longer each next run is."""
_HEATS, _COLDEST = (1, 3), 0.05
"""The first temperatures of the runs in turn, and the last of each, in usual detours."""
_CHECK_SHARE, _SPARE_EVERY = 0.05, 3


def has_routes(problem: Problem) -> bool:
    return any(isinstance(x, MultipleCircuit | Subcircuit) for x in candidates(problem))


def route_searches(component: Component, seeds: list[int], later: float) -> list[RouteSearch]:
    """One for each seed, if the model might have routes."""
    found = candidates(component.problem)
    if not found:
        return []
    size = max(len(each.arrays[0]) for each in found)
    arcs = min(size**2, int(component.problem.sizes.clip(max=size).sum()))
    start = later if size <= _SMALL else -math.inf if arcs > _VAST else -_LEAD * arcs
    start += reading_ticks(component.problem, size)
    find, lock = cache(partial(structure_of, component.problem, component.budget.check)), Lock()

    def structure() -> Structure | None:
        with lock:
            return find()

    return [RouteSearch(component, seed, start, size, structure) for seed in seeds]


class RouteSearch(Subsolver):
    """It anneals in runs of growing length, each from the best solution, as no end is known."""

    def __init__(
        self,
        component: Component,
        seed: int,
        start: float,
        size: int,
        structure: Callable[[], Structure | None],
    ) -> None:
        super().__init__(component, seed, start)
        self._structure = structure
        self._reward = Reward(least=0, half_life=_HALF_LIFE * size**2, at_first=1)
        self._useful, self._share = True, 0.0
        self._search: RoutingSearch | None = None
        self._own: Candidate | None = None
        """The incumbent, if the search has been there."""
        self._checked = NEVER
        self._before_sparing = -NEVER
        """While a run tries to do with one vehicle less: the best cost until then."""
        self._next_check = self._runs = self._run_start = self._run_length = 0

    @property
    def weight(self) -> float:
        best = self.component.incumbent
        standing = _UNSOLVED if best is None else 1 if best is self._own else _OUTDONE
        claim = max(self._reward.weight, self._share * standing)
        return self._useful * (_LEAST_WEIGHT + _EAGERNESS * claim)

    @lazy
    def _judge(self) -> Judge | None:
        structure = self._structure()
        return None if structure is None else Judge(self.component, structure, self.seed)

    def advance(self, ticks: int) -> int:
        judge = self._judge
        if judge is None:
            self._useful = False
            return 0
        search = self._search or self._begin(judge, None)
        record, before = search.record, search.record.ticks
        if record.ticks >= self._run_start + self._run_length:
            self._restart(judge, search)
        elif record.best < self._before_sparing:
            self._spare(search)
        done = (record.ticks - self._run_start) / self._run_length
        heat = _HEATS[self._runs % len(_HEATS)] ** (1 - done) * _COLDEST**done
        record.temperature = search.hottest * judge.structure.detour * heat
        search.run(min(ticks, self._run_length // 16) if self.nodes else ticks // 4)
        self.nodes, used, spent = max(record.steps, 1), record.ticks - before, judge.ticks
        improved = record.ticks >= self._next_check and self._offer(judge, search)
        used += judge.ticks - spent
        self._reward.update(used, improved)
        return used

    def _begin(self, judge: Judge, order: Integers | None) -> RoutingSearch:
        problem = judge.structure.coding.problem
        is_tour = problem.is_plain_tour and problem.size >= FEWEST_PLACES and not judge.is_needed
        load([improve_tour if is_tour else anneal], self.component.budget)
        search: RoutingSearch
        if is_tour:
            search = self._search = TourSearch(problem, self.seed)
        else:
            verdict = judge.verdict if judge.is_needed else None
            search = self._search = PlanSearch(problem, self.seed, verdict, judge.suspects())
        self._share = min(problem.size / _HARD_TO_PROVE[type(search)], 1) ** 3
        self._checked, self._before_sparing, self._own, self._next_check = NEVER, -NEVER, None, 0
        self._run_start, self._run_length = 0, _FIRST_RUN * problem.size * (1 + 4 * judge.is_needed)
        search.adopt(order)
        return search

    def _restart(self, judge: Judge, search: RoutingSearch) -> None:
        record, component = search.record, self.component
        if component.incumbent is None and (repaired := judge.repaired()) is not None:
            component.offer(repaired)
        if (best := component.incumbent) is not None and best is not self._own:
            search.adopt(judge.order_of(best))
            self._own = best if record.best < self._checked else None
        elif record.best < NEVER:
            search.adopt(search.best_order())
        self._runs, self._before_sparing = self._runs + 1, -NEVER
        if self._runs % _SPARE_EVERY == 1 and record.best < NEVER:
            self._spare(search)
        self._run_start, self._run_length = record.ticks, math.ceil(_GROWTH * self._run_length)

    def _spare(self, search: RoutingSearch) -> None:
        best = search.record.best
        self._before_sparing = best if search.spare_a_vehicle() else -NEVER

    def _offer(self, judge: Judge, search: RoutingSearch) -> bool:
        """Checking takes long enough that it waits for several improvements."""
        record, spent = search.record, judge.ticks
        if record.best >= self._checked:
            return False
        order, self._checked = search.best_order(), record.best
        found = judge.solution(order)
        self._next_check = record.ticks + round((judge.ticks - spent) / _CHECK_SHARE)
        if found is None:
            best = self.component.incumbent
            if judge.learn(order):
                self._begin(judge, order if best is None else judge.order_of(best))
            return False
        improved, best = self.component.offer(found), self.component.incumbent
        if best is not None and best.cost == found.cost:
            self._own = best
        return improved
