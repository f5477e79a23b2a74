"""One solve's use of the solver that is kept between solves, as a subsolver of the portfolio."""

from __future__ import annotations

import math
from collections.abc import Sequence

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import TRUE, Literal, at_least, at_most, view_of
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, REFUTED, SOLVED
from prunus.csp.model.problem import Constraint
from prunus.csp.search.assumptions import IncrementalSolver
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Subsolver, flattening_ticks

_PATIENCE = 2_000_000
"""The ticks that it gets alone, besides those that flattening the model again would take."""

_FEW_CONFLICTS = 100
_WEIGHT_AMONG_OTHERS = 0.5


class Question:
    """The assumptions of one solve."""

    def __init__(
        self, kept: IncrementalSolver, assumptions: Sequence[Constraint], budget: Budget
    ) -> None:
        self.literals = kept.literals([each.condition for each in assumptions], budget)
        self.kept, self.encoding = kept, kept.encoding
        self._assumptions = assumptions
        self.core: list[Constraint] | None = None
        """Assumptions that conflict, once this solver has found some."""
        self.is_intact = True
        """False if a turn has ended in an error, after which the solver is of no use."""

    def subsolver(self, component: Component, constant: int) -> Subsolver:
        """The component must have all the constraints, and all the cost but `constant`."""
        return Assuming(component, self, constant, _WEIGHT_AMONG_OTHERS)

    def alone(self, whole: Component) -> list[Subsolver]:
        """Those that go before the portfolio. Setting up branch and cut is put off for a while."""
        plain = Assuming(whole, self, 0, 1.0, _PATIENCE)
        if whole.problem.cost is None:
            return [plain]
        relaxed = Assuming(whole, self, 0, 1.0, _PATIENCE, relaxed=True)
        relaxed.clock = (
            1 if self.kept.is_relaxed else _PATIENCE // 2 + flattening_ticks(whole.problem)
        )
        return [plain, relaxed]

    def blame(self, literals: Sequence[Literal]) -> None:
        places = sorted({self.literals[literal] for literal in literals})
        self.core = [self._assumptions[place] for place in places]


class Assuming(Subsolver):
    """Branch and bound whose goal is one more assumption, so that it binds no later solve.

    After those come *hopes*, which are dropped if they fail or take long: first the hints, and then
    improvements by ever larger strides.
    """

    def __init__(
        self,
        component: Component,
        question: Question,
        constant: int,
        share: float,
        patience: float = math.inf,
        relaxed: bool = False,
    ) -> None:
        """It gives up after the ticks of `patience`. If `relaxed`, it does branch and cut."""
        super().__init__(component, 0)
        self._question, self._solver, self._constant = question, question.kept.solver, constant
        self._share, self._patience, self._is_relaxed = share, patience, relaxed
        self.ticks, self.has_proof = 0, False
        self._has_waited = self._is_posed = self.is_essential = False
        self._to_beat: Candidate | None = None
        self._assumed: list[Literal] = []
        self._firm = self._stride = self._give_up_at = 0

    @property
    def weight(self) -> float:
        return self._share if self.ticks < self._patience else 0.0

    def advance(self, ticks: int) -> int:
        if self._is_relaxed and not self._is_posed:
            if (solver := self._question.kept.relaxed_solver(self.component.budget)) is None:
                self._share = 0.0
                return 0
            self._solver = solver
        e, best = self._solver.engine, self.component.incumbent
        before, nodes, conflicts = e.ticks, e.nodes, e.conflicts
        self._question.is_intact = False
        if not self._is_posed or best is not self._to_beat:
            self._pose(best, self._hints() if best is None else self._next_stride(best))
        self._conclude(self._solver.search(ticks))
        self.has_proof = self.component.settled
        self._question.is_intact = True
        self.nodes += e.nodes - nodes
        self.conflicts += e.conflicts - conflicts
        self.ticks += e.ticks - before
        if not self.weight and not self._has_waited:  # Counting these takes time itself.
            self._has_waited = True
            self._patience += flattening_ticks(self.component.problem)
        return e.ticks - before

    def _costing_at_most(self, most: int) -> Literal:
        cost = self._question.encoding.cost
        return TRUE if cost is None else at_most(cost, most + self._constant)

    def _hints(self) -> list[Literal]:
        hints = self.component.problem.guidance.hints.items()
        if hints:
            self._solver.choices["phase"][[1 + i for i, _ in hints]] = [at for _, at in hints]
        return [side(view_of(1 + i), at) for i, at in hints for side in (at_least, at_most)]

    def _next_stride(self, best: Candidate) -> list[Literal]:
        if self._is_relaxed:
            return []
        self._stride = min(2 * self._stride or 1, (best.cost - self.component.bound) // 2)
        return [self._costing_at_most(best.cost - self._stride)] * (self._stride > 1)

    def _pose(self, best: Candidate | None, hopes: list[Literal]) -> None:
        goal = [] if best is None else [self._costing_at_most(best.cost - 1)]
        firm = [*self._question.literals, *goal]
        self._is_posed, self._to_beat = True, best
        self._assumed, self._firm = firm + hopes, len(firm)
        self._give_up_at = self._solver.engine.conflicts + _FEW_CONFLICTS
        self._solver.assume(self._assumed)

    def _conclude(self, status: int) -> None:
        component, solver, encoding = self.component, self._solver, self._question.encoding
        if status == SOLVED:
            values = solver.values()
            if encoding.cost is not None and not self._is_relaxed:
                solver.choices["phase"], solver.engine.guided = values, True
            positions = encoding.positions(values)[component.problem.indices]
            component.offer(Candidate(positions, encoding.cost_of(values) - self._constant))
        elif status == PAUSED:
            if encoding.cost is not None:
                component.raise_bound(solver.root_low(encoding.cost) - self._constant)
            if len(self._assumed) > self._firm and solver.engine.conflicts > self._give_up_at:
                self._drop_hopes()
        else:
            assert status in (REFUTED, EXHAUSTED)
            core = solver.unsat_core() if status == REFUTED else []
            if max(core, default=-1) >= self._firm:
                if self._to_beat is not None:
                    component.raise_bound(self._to_beat.cost - self._stride + 1)
                self._drop_hopes()
                return
            if self._to_beat is None:
                self._question.blame([self._assumed[place] for place in core])
            component.exhaust(self._to_beat)

    def _drop_hopes(self) -> None:
        self._stride = 0
        self._pose(self._to_beat, [])
