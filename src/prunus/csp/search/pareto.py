"""`Model.pareto`: the solutions that no other beats in every cost.

What is left to search is a union of boxes (Klamroth, Lacour and Vanderpooten, 2015). Each step
takes one, and minimises the first cost under its limits on the others. Those are assumptions, so
two solvers, one with the linear relaxation, keep what they learn from box to box.
"""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.arithmetic import Constant
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.logic import Comparison
from prunus.csp.model.problem import Constraint, Problem, constraint_of
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.result import Front, Result, Solution
from prunus.csp.model.rounding import rounding_of
from prunus.csp.model.survey import require_within_limits, survey
from prunus.csp.search.assumptions import IncrementalSolver
from prunus.csp.search.incremental import Assuming, Question
from prunus.csp.search.portfolio.scheduler import Portfolio, choose_subsolvers
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Subsolver, flattening_ticks

Point = tuple[int, ...]

_PATIENCE, _TIMES_THE_LONGEST = 3_000_000, 3
"""The kept solvers have a box to themselves for these ticks and those of flattening, or for this
many times the longest that they have needed."""

_ALLOWANCE = 10_000_000
"""A box that takes longer waits for the others, and then gets twice as long."""

_FIRST_PROBE, _PROBING = 20_000_000, 0.35
"""Under a time limit and after these ticks, this share goes to boxes all along the front."""

_BRIEF, _GROWTH = 0.5, 1.2
"""Such a probe gets this much of the patience, and more after each that finds nothing."""

_TURN, _LEAST_SHARE, _MEMORY = 400_000, 0.05, 0.7


class Region:
    """The best points so far, and the boxes in which there may be others.

    A box is all that lies at or below its corner. No point lies in one.
    """

    def __init__(self, lows: Sequence[int], highs: Sequence[int]) -> None:
        self.lows, self.highs = np.array(lows, np.int64), np.array(highs, np.int64)
        self.boxes = np.array([highs], np.int64)
        self.points = self._empty = self.boxes[:0]

    def add(self, point: Point) -> list[Point]:
        """It must be `is_new`. Return the points that it beats."""
        is_beaten = (self.points >= point).all(axis=1)
        beaten, self.points = self.points[is_beaten], np.vstack([self.points[~is_beaten], point])
        is_hit = (self.boxes >= point).all(axis=1)
        hit, boxes = self.boxes[is_hit], self.boxes[~is_hit]
        for axis, value in enumerate(point):
            parts = hit.copy()
            parts[:, axis] = value - 1
            parts = np.unique(parts, axis=0) if len(parts) > 1 else parts
            is_inner = _within(parts, parts).sum(axis=1) > 1
            boxes = np.vstack([boxes, parts[~(is_inner | self._is_covered(parts, boxes))]])
        self.boxes = boxes
        return list(map(tuple, beaten.tolist()))

    def is_new(self, point: Point) -> bool:
        return not (self.points <= point).all(axis=1).any()

    def rule_out(self, corner: Point) -> None:
        """No solution lies in this box."""
        self._empty = np.vstack([self._empty, corner])
        self.boxes = self.boxes[~(self.boxes <= corner).all(axis=1)]

    def _is_covered(self, corners: Integers, others: Integers) -> Any:
        is_void = (corners < self.lows).any(axis=1) | _within(corners, self._empty).any(axis=1)
        return is_void | _within(corners, others).any(axis=1)

    def is_proven(self, point: Point) -> bool:
        """Whether no solution beats it."""
        if not len(self.boxes):
            return True
        better = np.array(point) - np.eye(len(point), dtype=np.int64)
        return bool(self._is_covered(better, better[:0]).all())


def _within(corners: Integers, others: Integers) -> Any:
    return (corners[:, None] <= others).all(axis=2)


class Pareto:
    """The objectives are the costs times `signs`."""

    def __init__(
        self,
        problem: Problem,
        costs: Sequence[Ratio],
        signs: Sequence[int],
        soft: Sequence[Constraint],
        threads: int,
        seed: int,
        budget: Budget,
    ) -> None:
        self._costs, self._signs, self._soft = costs, signs, soft
        self._threads, self._seed, self._budget = threads, seed, budget
        self._axes = [rounding_of(cost.numerator, exactly=True).cost for cost in costs]
        for cost, axis in zip(costs, self._axes, strict=True):
            if cost.kind is not int and max(-axis.low, axis.high) > MAX_MAGNITUDE // 8:
                raise ModelError(
                    f"`{cost!r}` has too many digits for a front, which is exact; "
                    "round its numbers, as in `round(value, 6)` or `values.round(6)`"
                )
            require_within_limits(survey(axis))
        self._problem = replace(problem, cost=self._axes[0])
        self._region = Region([x.low for x in self._axes], [x.high for x in self._axes])
        self._found: dict[Point, tuple[Integers, Result]] = {}
        self._lock, self._chooser = threading.Lock(), random.Random(seed)
        self._kept = IncrementalSolver(self._problem, seed)
        self._patience = _PATIENCE + flattening_ticks(problem)
        self._shares = [1.0, 1.0]
        """Of the kept solver without the relaxation, and of the one with it."""
        self._ticks = self._nodes = self._conflicts = 0

    def run(self) -> Front:
        self._budget.run(self._search)
        with self._lock:  # A search that is stuck in a predicate may yet go on.
            front = Front(map(self._result, sorted(self._found)))
            front.complete = not len(self._region.boxes)
        front.interrupted = self._budget.interrupted
        return front

    def _search(self) -> None:
        waiting, region = set[Point](), self._region
        allowance = _ALLOWANCE + 10 * self._patience
        brief, probing = _BRIEF * self._patience, 0
        while len(region.boxes):
            self._budget.check()
            before, points = self._ticks, region.points
            if self._budget.limited and probing < _PROBING * (before - _FIRST_PROBE):
                self._minimise(self._somewhere(), brief)
                probing += self._ticks - before
                brief *= _GROWTH if region.points is points else 1
                continue
            limits = {tuple(box[1:]) for box in region.boxes.tolist()}
            if not limits - waiting:
                waiting, allowance = set(), 2 * allowance
            waiting.add(chosen := max(limits - waiting))
            self._minimise(chosen, allowance)

    def _somewhere(self) -> Point:
        """Limits within the range of the points so far, or some way beyond their best."""
        points, region = self._region.points, self._region
        if not len(points):
            return tuple(region.highs[1:].tolist())
        least, most = points.min(axis=0), points.max(axis=0)
        least = np.maximum(region.lows, least - (most - least) // 2 - (least - region.lows) // 8)
        return tuple(map(self._chooser.randint, least[1:].tolist(), most[1:].tolist()))

    def _minimise(self, limits: Point, allowance: float) -> None:
        """The first cost, under limits on the others, for as long as the allowance lasts."""
        pairs = zip(self._axes[1:], limits, strict=True)
        rules = [constraint_of(Comparison("<=", axis, Constant(most))) for axis, most in pairs]
        problem = self._problem.under(rules)
        component = Component(problem, self._budget, lambda: self._note(component))
        points = self._region.points
        if len(inside := points[(points[:, 1:] <= limits).all(axis=1)]):
            best = min(map(tuple, inside.tolist()))
            component.incumbent = Candidate(self._found[best][0], best[0])
        question = Question(self._kept, rules, self._budget)
        kept = [
            Assuming(component, question, 0, x, relaxed=n > 0) for n, x in enumerate(self._shares)
        ]

        def choose(_: Component) -> list[Subsolver]:
            others = choose_subsolvers(component, "auto", self._threads, self._seed)
            for other in others:
                other.clock += self._patience
            for own, share in zip(kept, self._shares, strict=True):
                own.clock = _TURN * (1 / share - 1)
            return [*kept, *others]

        portfolio = Portfolio([component], choose, self._budget, self._threads)
        portfolio.suffices = lambda: component.ticks >= allowance
        try:
            portfolio.run()
        finally:
            nodes, conflicts = portfolio.effort
            self._nodes, self._conflicts = self._nodes + nodes, self._conflicts + conflicts
        self._ticks += component.ticks + _PATIENCE // 100
        self._conclude(component, limits)
        if not question.is_intact:  # It ran out of memory.
            self._kept = IncrementalSolver(self._problem, self._seed)
        self._reward(kept)

    def _conclude(self, component: Component, limits: Point) -> None:
        best = component.incumbent
        bound = min(component.bound, math.inf if best is None else best.cost)
        with self._lock:
            top = self._axes[0].high if component.infeasible else int(bound) - 1
            self._region.rule_out((top, *limits))

    def _reward(self, kept: Sequence[Assuming]) -> None:
        for number, own in enumerate(kept):
            share = _MEMORY * self._shares[number] + (1 - _MEMORY) * own.has_proof
            self._shares[number] = max(share, _LEAST_SHARE)
            if own.has_proof:
                self._patience = max(self._patience, _TIMES_THE_LONGEST * own.ticks)
        most = max(self._shares)
        self._shares = [share / most for share in self._shares]

    def _note(self, component: Component) -> None:
        """It has a better solution."""
        problem, best = self._problem, component.incumbent
        assert best is not None
        codes = problem.variables.codes(problem.indices, best.positions)
        assignment = Assignment(codes)
        point = tuple(int(assignment(axis)) for axis in self._axes)
        problem.verify(assignment)
        pairs = zip(self._costs, self._signs, strict=True)
        result = Result(
            status="satisfied",
            objective=tuple(x.value(sign * int(assignment(x.numerator))) for x, sign in pairs),
            solution=Solution(problem.variables, codes),
            violated=tuple(soft.name for soft in self._soft if not assignment(soft.condition)),
        )
        with self._lock:
            if self._region.is_new(point):
                self._found[point] = best.positions, result
                for beaten in self._region.add(point):
                    del self._found[beaten]

    def _result(self, point: Point) -> Result:
        return replace(
            self._found[point][1],
            status="optimal" if self._region.is_proven(point) else "satisfied",
            nodes=self._nodes,
            conflicts=self._conflicts,
            seconds=self._budget.spent,
            interrupted=self._budget.interrupted,
        )
