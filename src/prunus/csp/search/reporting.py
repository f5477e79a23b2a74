"""The result of a solve, so far or in the end: the components' incumbents, joined and verified."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.result import Result, Solution, Status
from prunus.csp.search.portfolio.scheduler import Portfolio
from prunus.csp.search.portfolio.subsolver import Candidate, Component

_REPORT_INTERVAL, _NEGLIGIBLE = 0.02, 0.01

_COMPONENTS_PER_LOOK = 32
"""The gap is a sum over all components, so with many it is not looked at before every turn."""

Suffices = Callable[[int, int], bool]
"""Whether the caller is content with a cost and its bound."""


class _Stage(NamedTuple):
    portfolio: Portfolio | None = None
    components: Sequence[Component] = ()
    constant: int = 0
    """The part of the cost that belongs to no component."""
    floor: float = -math.inf
    """The bound that an earlier stage proved."""

    def bound(self) -> int:
        return int(max(self.floor, self.constant + sum(each.bound for each in self.components)))

    def incumbents(self) -> list[Candidate] | None:
        found = [best for each in self.components if (best := each.incumbent) is not None]
        return found if self.portfolio is not None and len(found) == len(self.components) else None

    def cost(self, found: list[Candidate]) -> int:
        return self.constant + sum(part.cost for part in found)


class Reporter:
    def __init__(
        self,
        problem: Problem,
        sign: int,
        soft: Sequence[Constraint],
        budget: Budget,
        progress: Callable[[Result], object] | None,
        core: Callable[[Component], Sequence[Constraint]],
    ) -> None:
        """The objective is the problem's cost times `sign`. `core` gives the assumptions that make
        a component infeasible."""
        self._problem, self._sign, self._soft = problem, sign, soft
        self._budget, self._progress, self._core = budget, progress, core
        self._stage = _Stage()
        self._unsolved = self._looks = 0
        self._is_close = self._has_solution = False
        self._checked: tuple[list[Candidate], Solution, tuple[str, ...]] | None = None
        self._next_report = 0.0

    def watch(self, portfolio: Portfolio, constant: int, suffices: Suffices | None) -> None:
        """Report on this portfolio from now on, and end it once its cost and bound suffice."""
        floor = -math.inf if self._stage.portfolio is None else self._stage.bound()
        self._stage, self._unsolved = _Stage(portfolio, portfolio.components, constant, floor), 0
        if self._problem.cost is not None and (suffices or floor > -math.inf):
            portfolio.suffices = partial(self._is_enough, suffices)

    def _is_enough(self, suffices: Suffices | None) -> bool:
        stage, self._looks = self._stage, self._looks + 1
        if not self._is_close and self._looks * _COMPONENTS_PER_LOOK >= len(stage.components):
            self._looks = 0
            if (found := stage.incumbents()) is not None:
                bound, cost = stage.bound(), stage.cost(found)
                self._is_close |= cost <= bound or bool(suffices and suffices(cost, bound))
        return self._is_close

    @property
    def ticks(self) -> int:
        return sum(component.ticks for component in self._stage.components)

    def improved(self) -> None:
        """A component has a new incumbent."""
        components = self._stage.components
        while self._unsolved < len(components) and components[self._unsolved].incumbent is not None:
            self._unsolved += 1
        if self._unsolved < len(components):
            return
        if not self._has_solution and self._check_may_be_slow():
            start = time.perf_counter()
            self.verified_result()
            self._budget.reserve(time.perf_counter() - start)  # For checking the last solution.
        self._has_solution = True
        if self._progress is not None and self._budget.spent >= self._next_report:
            self._next_report = float("inf")
            self._budget.post(self.report)

    def _check_may_be_slow(self) -> bool:
        """Checking a solution seldom takes longer than translating the model and finding one."""
        budget = self._budget
        return budget.limited and self._problem.cost is not None and budget.spent > _NEGLIGIBLE

    def report(self) -> None:
        if self._progress is not None:
            start = time.perf_counter()
            self._progress(self.verified_result())
            pause = max(_REPORT_INTERVAL, 10 * (time.perf_counter() - start))
            self._next_report = self._budget.spent + pause

    def verified_result(self) -> Result:
        portfolio = (stage := self._stage).portfolio
        # Bounds are read first, so a running subsolver can only add a better solution.
        bound, found = stage.bound(), stage.incumbents()
        status: Status = "unknown"
        solution, objective, violated, core = None, None, tuple[str, ...](), tuple[str, ...]()
        has_bound = self._problem.cost is not None and portfolio is not None
        if portfolio is not None and portfolio.infeasible is not None:
            status, has_bound = "unsatisfiable", False
            core = tuple(assumption.name for assumption in self._core(portfolio.infeasible))
        elif found is not None:
            cost = stage.cost(found)
            solution, violated = self._verified_solution(stage.components, found, cost)
            status = "optimal" if has_bound and cost <= bound else "satisfied"
            objective = self._sign * cost if has_bound else None
        nodes, conflicts = (0, 0) if portfolio is None else portfolio.effort
        return Result(
            status=status,
            objective=objective,
            bound=self._sign * bound if has_bound else None,
            solution=solution,
            violated=violated,
            nodes=nodes,
            conflicts=conflicts,
            seconds=self._budget.spent,
            interrupted=self._budget.interrupted,
            core=core,
        )

    def _verified_solution(
        self, components: Sequence[Component], found: list[Candidate], cost: int
    ) -> tuple[Solution, tuple[str, ...]]:
        """The components' solutions as one, checked against the plain definitions."""
        checked, problem = self._checked, self._problem
        if checked is None or checked[0] != found:
            positions = np.zeros(len(problem.indices), np.int64)
            positions[list(problem.guidance.hints)] = list(problem.guidance.hints.values())
            for component, part in zip(components, found, strict=True):
                positions[component.problem.indices] = part.positions
            codes = problem.variables.codes(problem.indices, positions)
            assignment = Assignment(codes)
            problem.verify(assignment, cost)
            violated = tuple(soft.name for soft in self._soft if not assignment(soft.condition))
            checked = self._checked = found, Solution(problem.variables, codes), violated
        return checked[1:]
