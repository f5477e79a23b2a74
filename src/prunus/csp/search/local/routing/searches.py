"""The two kernels as Python sees them: their memory, and the calls that advance them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from prunus.csp.model.domain import Integers
from prunus.csp.search.local.routing.annealing import ADOPT, ASKING, RESUME, SEARCH, anneal
from prunus.csp.search.local.routing.plan import (
    ABSENT,
    NEVER,
    Node,
    Plan,
    Route,
    Search,
    Spending,
    Timing,
)
from prunus.csp.search.local.routing.problem import FORBIDDEN, RoutingProblem
from prunus.csp.search.local.routing.ruin import SORTINGS
from prunus.csp.search.local.routing.tour import JOURNAL, Tour, improve_tour
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.memory import records
from prunus.native.prng import first_word

Judge = Callable[[Integers], tuple[int, int]]
"""From an order to what it costs beyond what the kernel sees, and the ticks that judging took."""

_NEAR_IN_A_TOUR, _NEAR_IN_A_PLAN, _NEAR_FOR_SCALE = 600, 64, 6
_BLINK, _BLINKS_IF_JUDGED = 100, (100, 20, 5)


def nearest(costs: Integers, among: Integers, count: int) -> Integers:
    """For each place the nearest others among some, from the nearest on."""
    own = costs[:, among]
    own[among, np.arange(len(among))] = NEVER
    count = min(count, len(among) - 1)
    found = np.argpartition(own, count, axis=1)[:, :count]
    ranks = np.take_along_axis(own, found, axis=1).argsort(axis=1, kind="stable")
    return np.ascontiguousarray(among[np.take_along_axis(found, ranks, axis=1)])


def usual_detour(costs: Integers, stops: Integers) -> float:
    """How much more an arc to a near stop costs than one to the nearest."""
    sample = stops[:: 1 + len(stops) // 200]
    rows = np.where(sample[:, None] == stops, FORBIDDEN, costs[np.ix_(sample, stops)])
    rows = np.sort(rows, axis=1)
    detours = np.where(rows < FORBIDDEN, rows - rows[:, :1], 0)
    return float(detours[:, : _NEAR_FOR_SCALE + 1].max(axis=1).mean() or detours.mean() or 1)


class RoutingSearch:
    record: Search
    hottest: float
    """The temperature to anneal from, as a share of the usual detour."""

    def __init__(self, problem: RoutingProblem, near: Integers, seed: int) -> None:
        self._problem, self._arena, record = problem, Arena(), self.record
        record.size, record.width, record.best = problem.size, near.shape[1], NEVER
        record.random = first_word(seed)
        # The word before each order is its length.
        self._order, self._best = np.zeros((2, 1 + len(problem.places)), np.int64)
        self._arena.hold(
            record, costs=problem.costs, near=near, order=self._order[1:], best_order=self._best[1:]
        )

    def adopt(self, order: Integers | None) -> None:
        """Go on from these routes or, if there are none, from some that are built greedily."""
        raise NotImplementedError

    def spare_a_vehicle(self) -> bool:
        """Go on from the best routes less the shortest, with no vehicle to replace it, if that
        might pay. Small steps would seldom empty a route."""
        return False

    def run(self, ticks: int) -> None:
        raise NotImplementedError

    def best_order(self) -> Integers:
        raise NotImplementedError


class TourSearch(RoutingSearch):
    hottest = 0.15

    def __init__(self, problem: RoutingProblem, seed: int) -> None:
        tour = self.record = Tour(is_symmetric=np.array_equal(problem.costs, problem.costs.T))
        size = problem.size
        super().__init__(problem, nearest(problem.costs, np.arange(size), _NEAR_IN_A_TOUR), seed)
        self._arena.reserve(tour, ranks=size, queue=size, is_queued=size, journal=JOURNAL)

    def adopt(self, order: Integers | None) -> None:
        places = -1 if order is None else self._problem.places[order[:-1]]
        self._order[1 : 1 + self._problem.size] = places
        native(improve_tour).call(self.record.address, ADOPT, 0)

    def run(self, ticks: int) -> None:
        native(improve_tour).call(self.record.address, SEARCH, self.record.ticks + ticks)

    def best_order(self) -> Integers:
        problem = self._problem
        places = self._best[1 : 1 + problem.size]
        stops = np.roll(places, -int(np.argmax(places == problem.ends[0, 0])))[1:]
        return np.concatenate([[problem.size], stops, [problem.size + 1]])


class PlanSearch(RoutingSearch):
    hottest = 1.0

    def __init__(
        self, problem: RoutingProblem, seed: int, judge: Judge | None, suspects: Integers
    ) -> None:
        costs, vehicles, nodes = problem.costs, len(problem.ends), len(problem.places)
        plan = self.record = self._plan = Plan(
            vehicles=vehicles, is_alike=problem.is_alike, is_judged=judge is not None, blink=_BLINK
        )
        transposed = costs if np.array_equal(costs, costs.T) else np.ascontiguousarray(costs.T)
        near = nearest(np.minimum(costs, transposed), problem.stops, _NEAR_IN_A_PLAN)
        super().__init__(problem, near, seed)
        self._judge, self._turns = judge, 0
        self._arena.hold(plan, transposed=transposed, fleet=np.arange(vehicles), keys=self._keys())
        self._arena.reserve(plan, touched=vehicles, choice=vehicles, journal=nodes, pending=nodes)
        self._arena.hold(plan, suspects=suspects)
        plan.suspect_count, plan.thrown = len(suspects), ABSENT
        self._lay_out_routes()
        self._lay_out_rules()

    def _lay_out_routes(self) -> None:
        problem, plan = self._problem, self._plan
        nodes, routes = records(Node, len(problem.places)), records(Route, plan.vehicles)
        routes["slot"], routes["saved_at"] = np.arange(plan.vehicles), -1
        routes["head"] = problem.size + 2 * routes["slot"]
        routes["tail"] = nodes["after"][routes["head"]] = routes["head"] + 1
        nodes["place"], nodes["route"] = problem.places, ABSENT
        prices = np.diagonal(problem.costs)[problem.stops]
        nodes["urgency"][problem.stops] = prices == FORBIDDEN
        nodes["price"][problem.stops] = np.where(prices == FORBIDDEN, 0, prices)
        plan.stop_count, plan.missing = len(problem.stops), int(nodes["urgency"].sum())
        ties = np.array(sorted(problem.ties), np.int64).reshape(-1, 3)
        nodes["first_tie"] = ties[:, 0].searchsorted(np.arange(len(nodes)))
        self._arena.hold(
            plan, nodes=nodes, routes=routes, stops=problem.stops, ties=ties[:, 1:].copy()
        )

    def _lay_out_rules(self) -> None:
        problem, plan, arena = self._problem, self._plan, self._arena
        plan.kinds, plan.has_bans = len(problem.loads), problem.bans is not None
        if problem.loads:
            demands, capacities = (
                _words(np.transpose(x)) for x in zip(*problem.loads, strict=True)
            )
            arena.hold(plan, demands=demands, capacities=capacities, rooms=capacities.copy())
        if problem.bans is not None:
            arena.hold(plan, bans=_words(problem.bans))
        plan.clock_count, plan.quota_count = len(problem.clocks), len(problem.quotas)
        arena.reserve(plan, clocks=plan.clock_count, quotas=plan.quota_count)
        for number, clock in enumerate(problem.clocks):
            timing: Timing = plan.clocks[number]
            steps, windows, ceilings = map(_words, clock[:3])
            arena.hold(timing, steps=steps, windows=windows, ceilings=ceilings)
            arena.reserve(
                timing, earliest=len(windows), latest=len(windows), finishes=plan.vehicles
            )
            if clock.overhangs is not None:
                timing.price = round(clock.price)
                arena.hold(timing, overhangs=clock.overhangs)
        for number, (weights, limit) in enumerate(problem.quotas):
            spending: Spending = plan.quotas[number]
            spending.left = limit
            arena.hold(spending, weights=_words(weights), spent=np.zeros(plan.vehicles, np.int64))

    def _keys(self) -> Integers:
        """The orders in which to insert: the large, the far, the near, or the pressed first."""
        problem, prices = self._problem, np.diagonal(self._problem.costs)
        away = problem.costs[problem.ends[0, 0]]
        shares = (load.demands / max(load.capacities.max(), 1) for load in problem.loads)
        bulk, level = sum(shares, np.zeros(problem.size)), np.zeros(problem.size)
        opens, closes = problem.clocks[0].windows[: problem.size].T if problem.clocks else (0, 0)
        pressed = (closes - opens + level, closes + level) if problem.clocks else (-bulk, -away)
        keys = [-bulk, -prices if prices.min() < FORBIDDEN else -bulk, -away, away, *pressed, level]
        assert len(keys) == SORTINGS + 1
        ranks = np.array([np.unique(key, return_inverse=True)[1] for key in keys])
        return _words(ranks + problem.size * (prices < FORBIDDEN))

    def adopt(self, order: Integers | None) -> None:
        vehicles = self._plan.vehicles
        self._adopt(self._problem.order_of([[]] * vehicles) if order is None else order, vehicles)

    def _adopt(self, order: Integers, most_used: int) -> None:
        self._order[1 : 1 + len(order)], self._plan.most_used = order, most_used
        self._call(ADOPT, 0)

    def spare_a_vehicle(self) -> bool:
        problem, order = self._problem, self.best_order()
        heads, tails = np.flatnonzero(order >= problem.size).reshape(-1, 2).T
        lengths, served = tails - heads - 1, order[order < problem.size]
        fewer = int(np.count_nonzero(lengths)) - 1
        fits = all(x.demands[served].sum() <= fewer * x.capacities[0] for x in problem.loads)
        if not (problem.is_alike and problem.are_vehicles_dear and fewer > 0 and fits):
            return False
        shortest = np.argmin(np.where(lengths > 0, lengths, NEVER))
        self._adopt(np.delete(order, range(heads[shortest] + 1, tails[shortest])), fewer)
        return True

    def run(self, ticks: int) -> None:
        if self._judge is not None:  # Cheapest insertion may keep breaking the same unknown rule.
            self._turns += 1
            self._plan.blink = _BLINKS_IF_JUDGED[self._turns % len(_BLINKS_IF_JUDGED)]
        self._call(SEARCH, self._plan.ticks + ticks)

    def _call(self, command: int, deadline: int) -> None:
        plan, call = self._plan, native(anneal).call
        while call(plan.address, command, deadline) == ASKING:
            assert self._judge is not None
            plan.verdict, ticks = self._judge(self._order[1 : 1 + self._order[0]])
            plan.ticks, command = plan.ticks + ticks, RESUME

    def best_order(self) -> Integers:
        return self._best[1 : 1 + self._best[0]].copy()


def _words(values: Any) -> Integers:
    return np.ascontiguousarray(values, np.int64)
