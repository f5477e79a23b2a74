"""A problem encoded for the engine, and the solvers that can be started on it."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import TRUE, Literal, View, is_bound, variable_of
from prunus.csp.engine.columns import NO_ORIGIN
from prunus.csp.engine.memory import FlatArrays, load
from prunus.csp.engine.solver import Solver
from prunus.csp.engine.user_branching import MEDIAN, MIDDLE, RANDOM, SMALLEST, Strategy, user_branch
from prunus.csp.model.domain import Integers
from prunus.csp.model.guidance import SELECTIONS, VALUE_CHOICES, Phase
from prunus.csp.model.problem import Problem
from prunus.csp.model.runtime import in_bulk
from prunus.csp.model.variables import Variable
from prunus.csp.transform.constraints.permutations import post_cliques
from prunus.csp.transform.flattener import Flattener
from prunus.csp.transform.objective import Objective
from prunus.csp.transform.presolve.differences import bound_differences
from prunus.csp.transform.presolve.normalisation import settle
from prunus.csp.transform.presolve.passes import Goal, presolve
from prunus.native.memory import Place

_FIRST_ACTIVITY = 1e-3
"""It only orders the variables until the first conflicts do."""


class Encoding:
    """The flat model of a problem, with its objective and guidance. All its solvers share it."""

    _cube: Sequence[Literal] = ()

    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        *,
        enumerating: bool = False,
        guarded: bool = False,
        assuming: bool = False,
    ) -> None:
        """If `guarded`, each constraint holds only if its literal in `guards` does.

        With any of the options every solution is kept. Without, only one of the best need be.
        """
        self.problem = problem
        flattener = Flattener(problem, budget, enumerating=enumerating)
        flat = self.flat = flattener.flat
        self.guards: list[Literal] = []
        with in_bulk(len(problem.constraints)):
            for flat.origin, constraint in enumerate(problem.constraints):
                if guarded:
                    flat.guard = flat.new_boolean()
                    self.guards.append(flat.guard)
                flattener.post(constraint.condition)
        flat.origin, flat.guard = NO_ORIGIN, TRUE
        self._objective = None if problem.cost is None else Objective(flattener, problem.cost)
        (phases, leading), hints = problem.guidance.strategy, problem.guidance.hints
        self._projected = sum(len(phase.members) for phase in phases[:leading])
        self._strategy = _lay_out_strategy(flattener, phases) if phases else None
        self.hints = [(flattener.numbers[index], value) for index, value in hints.items()]
        """Variables, and the values to try first."""
        goal = None
        if self._objective is not None and not (enumerating or guarded or assuming):
            goal = Goal(self._objective.form.coefficients, [variable for variable, _ in self.hints])
        self.reductions = presolve(flat, budget, goal)
        """How many changes each pass of presolve made."""
        self.cost: View | None = None
        self._better_high: list[int] = []
        if self._objective is not None:
            self._objective.define(flattener)
            self.cost, slopes = self._objective.view, self._objective.form.coefficients
            self._better_high = [variable for variable, slope in slopes.items() if slope < 0]
            self._better_high += [self.cost[0] >> 1] * (self.cost[0] & 1)
        settle(flat, budget)
        if not guarded:
            bound_differences(flat)
            post_cliques(flattener)
            for post in flattener.afterwards:
                post()
        budget.check()
        if phases:
            load([user_branch], budget)
        self.arrays = FlatArrays(flat, budget)
        self.ordered = np.zeros(flat.variables, bool)
        """The start times that follow from the order of the tasks."""
        self.starts: Integers = np.empty(0, np.int64)
        """The model's variables that are start times."""
        if flat.orders or flat.timed:
            self.ordered[[start[0] >> 1 for _, *starts in flat.orders for start in starts]] = True
            self.ordered[list(flat.timed)] = False
            starts = np.union1d(np.flatnonzero(self.ordered), list(flat.timed)).astype(np.int64)
            self.starts = starts[(starts > 0) & (starts <= flat.primary)]

    def within(self, cube: Sequence[Literal]) -> Encoding:
        """The same problem, for searches that keep to where these literals hold."""
        if any(not is_bound(head) and variable_of(head) not in self.flat.holes for head, _ in cube):
            raise RuntimeError("two workers flattened the model differently: a fault in Prunus")
        narrowed = copy.copy(self)
        narrowed._cube = cube
        return narrowed

    def positions(self, values: Integers) -> Integers:
        return values[1 : 1 + self.flat.primary]

    def cost_of(self, values: Integers) -> int:
        """The true cost, which may be less than the value of `cost`."""
        return 0 if self._objective is None else self._objective.true_cost(values)

    def solver(self, *, learning: bool, seed: int = 0, user_branching: bool = False) -> Solver:
        solver = self._solver(learning, learning, seed, user_branching, self._cube)
        solver.start()
        return solver

    def solver_at(self, positions: Integers) -> Solver:
        """With the model's variables fixed from the start, which takes one round of propagation.

        If presolve has ruled this solution out, the solver finds one that costs no more.
        """
        bounds = self.arrays.lows[2 : 2 + 2 * len(positions)]
        positions = positions.clip(bounds[0::2], -bounds[1::2])
        solver = self._solver(False, False, 0, user_branching=False, cube=())
        for lows in (solver.lows, solver.floors):
            lows[2 : 2 + 2 * len(positions)] = np.stack([positions, -positions], axis=1).ravel()
        solver.start()
        return solver

    def solver_given(self, bounds: Integers) -> Solver:
        """With these bounds, a side and a value each, from the start."""
        facts = [(side, value) for side, value in bounds.tolist()]
        solver = self._solver(True, False, 0, user_branching=False, cube=facts)
        solver.start()
        return solver

    def enumerator(self) -> Solver:
        solver = self._solver(False, False, 0, user_branching=True, cube=self._cube)
        solver.engine.enumerating = True
        solver.engine.projecting = self.problem.guidance.over is not None
        solver.engine.projected = self._projected
        solver.start()
        return solver

    def _solver(
        self,
        learning: bool,
        implied: bool,
        seed: int,
        user_branching: bool,
        cube: Sequence[Literal],
    ) -> Solver:
        solver = Solver(self.arrays, learning=learning, implied=implied, facts=cube)
        if user_branching and self._strategy is not None:
            solver.set_strategy(self._strategy, seed)
        choices, count = solver.choices, self.flat.variables
        phases, rising = choices["phase"], np.array(self._better_high, np.int64)
        choices["better_high"][rising] = True
        phases[rising] = -self.arrays.lows[1::2][rising]
        for variable, value in self.hints:
            phases[variable] = value
        # Sums and products follow from the model's variables, and their values are poor guesses.
        derived = (self.arrays.lows[0::2] + self.arrays.lows[1::2] < -1) & (
            self.arrays.domains["holes"] == 0
        )
        derived[: 1 + self.flat.primary] = False
        derived[list(self.flat.followers)] = True
        choices["deferred"] = self.ordered | derived
        if self.cost is not None:
            choices["deferred"][self.cost[0] >> 1] = True
        ranks = np.arange(count - 1, -1, -1) / max(count - 1, 1)
        if seed:
            ranks = np.random.default_rng(seed % 2**64).random(count)
        ranks[1 : 1 + self.flat.primary] += 1
        choices["activity"] = _FIRST_ACTIVITY * ranks
        return solver


def _lay_out_strategy(f: Flattener, phases: Sequence[Phase]) -> Place:
    rows: list[tuple[int, ...]] = []
    for phase in phases:
        select, value = SELECTIONS.index(phase.select), VALUE_CHOICES.index(phase.value)
        end = len(rows) + len(phase.members)
        for member in phase.members:
            # Positions are in the order of values, and need no variable of their own.
            by_position = select < SMALLEST and value != MIDDLE
            view = (
                f.position(member)
                if isinstance(member, Variable) and by_position
                else f.upright(member)
            )
            if value in (MIDDLE, MEDIAN, RANDOM) and f.flat.width(view) > 2:
                f.flat.give_holes(view)
            rows.append((*view, select, value, end))
    return f.flat.image.record(Strategy, size=len(rows), members=rows)
