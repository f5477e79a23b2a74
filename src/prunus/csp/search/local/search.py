"""A local search that runs in slices."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.problem import Problem
from prunus.csp.search.local.annealing import STAGES
from prunus.csp.search.local.kernel import ANNEALING, HILL_CLIMBING, MIN_CONFLICTS, advance
from prunus.csp.search.local.records import (
    DISTANCE,
    MAX_VIOLATION,
    SUM,
    UNBOUNDED,
    Schedule,
    Search,
    clamp,
)
from prunus.csp.search.local.translation import Translation, definitions_in
from prunus.csp.search.local.violations.counting import count_kernel
from prunus.csp.search.local.violations.predicates import predicate_kernel
from prunus.csp.search.local.violations.registry import kernels_for
from prunus.native.kernel import native
from prunus.native.prng import first_word

_METHODS = {"min-conflicts": MIN_CONFLICTS, "hill-climbing": HILL_CLIMBING, "annealing": ANNEALING}
_PATIENCE_PER_VARIABLE = 50


def load(problem: Problem) -> None:
    """Compile or load the kernels that this problem is likely to need."""
    kinds = {type(constraint.condition) for constraint in problem.constraints}
    kernels: list[Callable[..., int]] = [advance, count_kernel, *kernels_for(kinds)]
    if any(constraint.predicates for constraint in problem.constraints):
        kernels.append(predicate_kernel)
    for kernel in kernels:
        native(kernel)


class LocalSearch:
    """Work is counted in ticks of about 10 ns and never timed, so a seed reproduces a run."""

    def __init__(self, problem: Problem, method: str, seed: int, budget: Budget) -> None:
        with budget.paused():
            kernel = native(advance)
        translation = Translation(problem, budget)
        self._definitions = definitions_in(problem, budget)
        for definition in self._definitions:
            translation.define(definition)
        translation.require_all(problem.constraints)
        self._problem, self._callbacks = problem, translation.callbacks
        self._arena = translation.builder.arena
        self._best = np.zeros(len(problem.indices), np.int64)
        self._search = self._lay_out(translation, _METHODS[method], seed)
        self._advance = kernel.call_holding_gil if self._callbacks else kernel.call

    @property
    def moves(self) -> int:
        return self._search.moves

    def run(self, ticks: int, ceiling: int | None) -> tuple[Integers, int] | None:
        """Work for about that long. Return the positions and cost of a solution, if one is known.

        With a ceiling, it is the best by the end of the slice, and costs no more than the ceiling.
        The search goes on aiming below the lowest ceiling that it has been given.
        """
        search = self._search
        any_will_do = ceiling is None or self._problem.cost is None
        limit = UNBOUNDED if ceiling is None or any_will_do else ceiling
        self._callbacks.raise_failure()
        search.deadline = search.network.ticks + ticks
        self._advance(search.address, clamp(limit, -UNBOUNDED, UNBOUNDED), any_will_do)
        self._callbacks.raise_failure()
        if not search.found or search.best_cost > limit:
            return None
        return self._positions(), search.best_cost

    def _lay_out(self, translation: Translation, method: int, seed: int) -> Search:
        builder, arena, size = translation.builder, self._arena, len(self._best)
        objective = self._problem.cost
        term = builder.constant(0) if objective is None else translation.value(objective)
        cost = builder.add(SUM, [term], term.low, term.high)
        goal = builder.add(DISTANCE, [cost], 0, MAX_VIOLATION, least=-UNBOUNDED, most=UNBOUNDED)
        if method == MIN_CONFLICTS:
            builder.require(goal)
        network = builder.finish(first_word(seed))
        return arena.record(
            Search,
            network=network,
            method=method,
            cost=network.nodes[cost.node],
            optimising=objective is not None,
            goal=network.nodes[goal.node],
            ceiling=UNBOUNDED,
            best=arena.hold(self._best),
            chosen=arena.changes(builder.longest_move),
            tabu_until=arena.zeros(size),
            bump=1.0,
            patience=_PATIENCE_PER_VARIABLE * size,
            schedule=arena.record(Schedule, penalty=1.0, stages_left=STAGES, stage_length=size),
        )

    def _fill_in_defined(self) -> None:
        indices = self._problem.indices
        codes = np.zeros(len(self._problem.variables), np.int64)
        codes[indices] = self._best
        assignment = Assignment(codes)
        for _, variable, formula in self._definitions:
            codes[variable.index] = assignment(formula)
        self._best[:] = codes[indices]

    def _positions(self) -> Integers:
        if self._definitions:
            self._fill_in_defined()
        positions = np.empty_like(self._best)
        for domain, run in self._problem.variables.runs(self._problem.indices):
            if isinstance(domain.codes, range):
                positions[run] = (self._best[run] - domain.codes.start) // domain.codes.step
            else:
                positions[run] = [domain.rank(code) for code in self._best[run].tolist()]
        return positions
