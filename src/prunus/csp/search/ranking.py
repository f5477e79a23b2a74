"""Objectives that take several solves: ranked ones, and those with too many digits for one."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from prunus.csp.engine.budget import Budget
from prunus.csp.model.arithmetic import is_linear_in_variables
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import And, Or
from prunus.csp.model.problem import Constraint, Problem, constraint_of
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.result import Result
from prunus.csp.model.rounding import Rounding, rounding_of
from prunus.csp.model.survey import require_within_limits, scope_of, survey
from prunus.csp.search.solving import Options, Solve

if TYPE_CHECKING:
    from prunus.csp.search.assumptions import IncrementalSolver

_LEFT_FOR_THE_REST = 0.25
"""With this share of its time left, an objective that is not yet proven gives way to the next."""

_MOST_TIES = 6
_TICKS_TO_REFINE, _TIMES_THE_ROUNDED = 100_000_000, 4
"""The last digits of an objective get these ticks, and this many times what the first took."""


class Ranking:
    """Minimises each cost in turn, among the solutions that are no worse in those before it.

    Values and bounds are of the costs' numerators. The objectives are the costs times `sign`.
    """

    def __init__(
        self,
        problem: Problem,
        costs: Sequence[Ratio],
        sign: int,
        soft: Sequence[Constraint],
        assumptions: Sequence[Constraint] | None,
        options: Options,
        budget: Budget,
    ) -> None:
        self._problem, self._costs, self._sign, self._soft = problem, costs, sign, soft
        self._assumptions, self._options, self._budget = assumptions, options, budget
        self._roundings = [rounding_of(x.numerator, exactly=x.kind is int) for x in costs]
        for rounding in self._roundings:
            require_within_limits(survey(rounding.cost))
        self._best = Result(status="unknown")
        self._values: list[int] = []
        self._bounds = [cost.numerator.low for cost in costs]
        self._nodes = self._conflicts = self._ticks = 0
        self._gave_way = self._is_blurred = self._is_solving = False

    def run(self, kept: list[IncrementalSolver]) -> Result:
        try:
            self._take_turns(kept)
        except KeyboardInterrupt:
            if self._is_solving:  # A solve lets through only one that is meant for the program.
                raise
            self._budget.interrupted = True
        if self._is_blurred and self._values != self._bounds:
            warnings.warn(
                "the objective has too many digits to be exact, so a solution that is best once "
                "they are rounded is not called optimal; `bound` allows for the rounding",
                stacklevel=3,
            )
        return self._result()

    def _take_turns(self, kept: list[IncrementalSolver]) -> None:
        """Time that the later costs leave over goes back to the first that gave way."""
        first, settled = 0, list[Constraint]()
        while first < len(self._costs):
            limits, self._gave_way = list(settled), False
            for rank in range(first, len(self._costs)):
                if not self._minimise(rank, limits, kept):
                    return
                if not self._gave_way:
                    first, settled = rank + 1, list(limits)

    def _minimise(self, rank: int, limits: list[Constraint], kept: list[IncrementalSolver]) -> bool:
        """Add to `limits` that this cost gets no worse. Return whether to go on."""
        budget, rounding, most_ticks = self._budget, self._roundings[rank], math.inf
        gives_way = budget.limited and rank + 1 < len(self._costs)
        reserve = _LEFT_FOR_THE_REST * budget.left if gives_way else -math.inf
        while True:
            result = self._solve(rank, rounding, limits, reserve, most_ticks, kept)
            if not self._values or budget.exhausted:
                return False
            limits.append(constraint_of(rounding.at_most(self._values[rank])))
            if self._is_close(rank):
                return True
            if result.status != "optimal":
                self._gave_way |= budget.left <= reserve
                self._is_blurred |= self._ticks >= most_ticks
                return True
            if rounding.is_exact:
                return True
            most_ticks = min(most_ticks, _TICKS_TO_REFINE + _TIMES_THE_ROUNDED * self._ticks)
            if not is_linear_in_variables(rounding.cost):
                solve = partial(self._solve, rank, limits=limits[:-1], reserve=reserve, kept=kept)
                self._try_near_ties(rank, rounding, result, partial(solve, most_ticks=most_ticks))
                limits[-1] = constraint_of(rounding.at_most(self._values[rank]))
            finer = rounding.refined(result.bound, self._values[rank])
            if finer is None or self._is_close(rank) or budget.exhausted:
                limits += [constraint_of(finer.at_most(self._values[rank]))] if finer else []
                self._is_blurred |= not (self._is_close(rank) or budget.exhausted)
                return not budget.exhausted
            rounding = finer

    def _try_near_ties(
        self, rank: int, rounding: Rounding, result: Result, solve: Callable[[Rounding], Result]
    ) -> None:
        """One by one, if they are few. The relaxation cannot take the last digits of look-ups."""
        scope = [self._problem.variables[x] for x in scope_of(self._costs[rank].numerator).tolist()]
        bound, known = result.bound, list[Expression]()
        while len(known) < _MOST_TIES and result.status == "optimal" and not self._is_close(rank):
            known.append(And(tuple(x == result[x] for x in scope)))
            result = solve(rounding.besides(Or(tuple(known)), bound, self._values[rank]))

    def _solve(
        self,
        rank: int,
        rounding: Rounding,
        limits: list[Constraint],
        reserve: float,
        most_ticks: float,
        kept: list[IncrementalSolver],
    ) -> Result:
        def suffices(cost: int, bound: int) -> bool:
            if self._budget.left <= reserve or solve.ticks >= most_ticks:
                return True
            dearest = rounding.floor(cost) + rounding.most - rounding.least
            return self._is_within_gap(rank, dearest, rounding.floor(bound))

        start, assumptions = self._best.solution, self._assumptions
        constraints = [*self._problem.constraints, *limits]
        if start is not None:  # The kept solver knows only the model, and its first cost.
            constraints, assumptions = [*constraints, *(assumptions or ())], None
        problem = replace(self._problem, constraints=constraints, cost=rounding.cost)
        report = self._options.progress and partial(self._report, rank, rounding)
        options = replace(self._options, progress=report)
        solve = Solve(problem, 1, self._soft, assumptions, options, self._budget, suffices, start)
        self._is_solving = True
        result = solve.run(kept)
        self._is_solving = False
        self._note(rank, rounding, result)
        self._nodes, self._conflicts = (
            self._nodes + result.nodes,
            self._conflicts + result.conflicts,
        )
        self._ticks = solve.ticks
        return result

    def _is_close(self, rank: int) -> bool:
        return self._is_within_gap(rank, self._values[rank], self._bounds[rank])

    def _is_within_gap(self, rank: int, value: int, bound: int) -> bool:
        return value - bound <= self._options.gap * max(self._costs[rank].denominator, abs(value))

    def _note(self, rank: int, rounding: Rounding, result: Result) -> None:
        if result.solution is not None:
            assignment = Assignment(result.solution._codes)
            values = [int(assignment(cost.numerator)) for cost in self._costs]
            if not self._values or values < self._values:
                # A bound holds only where the costs before it are no worse than they were.
                worse = [at for at, old in enumerate(self._values) if values[at] > old]
                for later in range(worse[0] + 1 if worse else len(values), len(values)):
                    self._bounds[later] = self._costs[later].numerator.low
                self._best, self._values = result, values
        elif not self._values:
            self._best = result
        if result.bound is not None:
            bound = min([rounding.floor(result.bound), *self._values[rank : rank + 1]])
            self._bounds[rank] = max(self._bounds[rank], bound)

    def _report(self, rank: int, rounding: Rounding, result: Result) -> None:
        self._note(rank, rounding, result)
        progress: Callable[[Result], object] = self._options.progress or bool
        progress(self._result(result.nodes, result.conflicts))

    def _result(self, nodes: int = 0, conflicts: int = 0) -> Result:
        best, values = self._best, self._values
        status = best.status if not values else "optimal" if values <= self._bounds else "satisfied"
        return replace(
            best,
            status=status,
            objective=self._shown(values) if values else None,
            bound=None if status == "unsatisfiable" else self._shown(self._bounds),
            nodes=self._nodes + nodes,
            conflicts=self._conflicts + conflicts,
            seconds=self._budget.spent,
            interrupted=self._budget.interrupted,
        )

    def _shown(self, numerators: list[int]) -> Any:
        values = [x.value(self._sign * n) for x, n in zip(self._costs, numerators, strict=True)]
        return values[0] if len(values) == 1 else tuple(values)
