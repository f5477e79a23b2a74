"""The steps of `Model.solve`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.logic import And
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.result import Result, Solution
from prunus.csp.search import exhaustive
from prunus.csp.search.components import split
from prunus.csp.search.portfolio.scheduler import Portfolio, check_method, choose_subsolvers
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Subsolver, components_for
from prunus.csp.search.reporting import Reporter, Suffices

if TYPE_CHECKING:
    from prunus.csp.search.assumptions import IncrementalSolver
    from prunus.csp.search.incremental import Question

_SMALL = 64


@dataclass(frozen=True)
class Options:
    method: str
    threads: int
    seed: int
    gap: Fraction
    progress: Callable[[Result], object] | None
    executor: Any

    def __post_init__(self) -> None:
        check_method(self.method, self.executor)

    def is_within_gap(self, cost: int, bound: int) -> bool:
        return cost - bound <= self.gap * max(1, abs(cost))


class Solve:
    """One call. `assumptions` is `None` if it neither uses nor keeps what other calls learn."""

    def __init__(
        self,
        problem: Problem,
        sign: int,
        soft: Sequence[Constraint],
        assumptions: Sequence[Constraint] | None,
        options: Options,
        budget: Budget,
        suffices: Suffices | None = None,
        start: Solution | None = None,
    ) -> None:
        """`suffices` takes the place of the options' gap. `start` is a solution to improve on."""
        self._suffices = suffices or (options.is_within_gap if options.gap else None)
        self._start = start
        self._stated, self._assumptions = problem, assumptions
        self._sign, self._soft = sign, soft
        problem = problem.under(assumptions or ())
        self._problem, self._options, self._budget = problem, options, budget
        self._reporter = Reporter(problem, sign, soft, budget, options.progress, self._core)
        self._question: Question | None = None
        self._distribute = None
        if options.executor is not None:
            from prunus.csp.search.distributed.cube_and_conquer import distributor

            self._distribute = distributor(options.executor, budget, options.seed)

    @property
    def ticks(self) -> int:
        return self._reporter.ticks

    def run(self, kept: list[IncrementalSolver]) -> Result:
        """A solver is out of `kept` while it is in use, so that no two threads ever share one."""
        options, problem, budget = self._options, self._problem, self._budget
        is_plain = (
            self._assumptions is None and options.method == "auto" and options.executor is None
        )
        if is_plain and not budget.exhausted and exhaustive.is_tiny(problem, self._soft):
            result = exhaustive.solve(problem, self._sign, self._soft, options.seed, budget)
            if result and options.progress is not None:
                options.progress(result)
            return result
        incremental = self._assumptions is not None and options.method == "auto"
        # In another thread, so that this one can keep the time limit and call `progress`.
        search = (lambda: self._search_incrementally(kept)) if incremental else self._search
        budget.run(search, self._reporter.report)
        return self._reporter.verified_result()

    def _search(self, earlier: Portfolio | None = None) -> None:
        # Independent components are searched apart, unless the user's order spans them all. Each is
        # flattened when a subsolver first needs its encoding.
        options, parts, constant = self._options, [self._problem], 0
        if options.method != "branching" and not _is_plainly_connected(self._problem):
            parts, _, constant = split(self._problem, self._budget)
        components = components_for(parts, self._budget, self._reporter.improved)

        def choose(component: Component) -> list[Subsolver]:
            chosen = choose_subsolvers(component, options.method, options.threads, options.seed)
            if self._question is not None and len(components) == 1:
                chosen.append(self._question.subsolver(component, constant))
            return chosen

        portfolio = Portfolio(components, choose, self._budget, options.threads)
        if earlier is not None:
            portfolio.credit(*earlier.effort)
            if (best := earlier.components[0].incumbent) is not None:
                codes = self._problem.variables.codes(self._problem.indices, best.positions)
                _hand_over(self._problem, codes, components, self._budget)
        elif self._start is not None:
            _hand_over(self._problem, self._start._codes, components, self._budget)
        self._reporter.watch(portfolio, constant, self._suffices)
        portfolio.run(self._distribute)

    def _search_incrementally(self, kept: list[IncrementalSolver]) -> None:
        """The kept solvers go first and alone, for about as long as starting afresh would take."""
        from prunus.csp.search.assumptions import IncrementalSolver
        from prunus.csp.search.incremental import Question

        try:
            solver = kept.pop()
        except IndexError:
            solver = None
        if solver is None or not solver.serves(self._stated, self._options.seed):
            solver = IncrementalSolver(self._stated, self._options.seed)
        question = self._question = Question(solver, self._assumptions or (), self._budget)
        try:
            whole = Component(self._problem, self._budget, self._reporter.improved)
            portfolio = Portfolio([whole], question.alone, self._budget)
            self._reporter.watch(portfolio, 0, self._suffices)
            portfolio.run()
            if not (whole.settled or portfolio.is_over):
                self._search(portfolio)
        finally:
            # A callback reads the clock of the solve that made it.
            if question.is_intact and not question.encoding.flat.callbacks:
                kept[:] = [solver]

    def _core(self, infeasible: Component) -> list[Constraint]:
        if not self._assumptions:
            return []
        if self._question is not None and self._question.core is not None:
            return self._question.core
        involved = {part.origin or part for part in infeasible.problem.constraints}
        return [assumption for assumption in self._assumptions if assumption in involved]


def _is_plainly_connected(problem: Problem) -> bool:
    """For a small problem, whose splitting would take as long as its search."""
    if max(len(problem.indices), len(problem.constraints)) > _SMALL:
        return False
    reached: set[int] = set()
    for constraint in problem.constraints:
        node, scope = constraint.condition, constraint.scope.tolist()
        if type(node) in (And, LinearRows) or (reached and reached.isdisjoint(scope)):
            return False
        reached.update(scope)
    return 0 < len(reached) == len(problem.indices)


def _hand_over(
    whole: Problem, codes: Integers, components: Sequence[Component], budget: Budget
) -> None:
    """Give each component its part of a solution."""
    assignment, positions = Assignment(codes), whole.variables.positions(whole.indices, codes)
    for component in budget.each(components):
        part = component.problem
        cost = 0 if part.cost is None else int(assignment(part.cost))
        component.incumbent = Candidate(np.take(positions, part.indices), cost)
