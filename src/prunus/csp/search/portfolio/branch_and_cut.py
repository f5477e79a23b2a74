"""CDCL with the linear relaxation solved at every node."""

from __future__ import annotations

from prunus.csp.engine.cdcl.layout import EXHAUSTED
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.engine.solver import BY_LITERAL
from prunus.csp.model.runtime import lazy
from prunus.csp.search.portfolio.complete import EngineSubsolver
from prunus.csp.search.portfolio.subsolver import Component, Reward

_CUT_ROUNDS, _RESTART_UNIT = 30, 100
_MOST_WEIGHT, _WEIGHT_AHEAD = 2.0, 0.3
_DIVE_EVERY = 4


class BranchAndCut(EngineSubsolver):
    """It keeps its share of the time for as long as the relaxation does what propagation cannot."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.03, half_life=3e6, at_first=_MOST_WEIGHT)
        self._useful, self._strength = True, 0.0
        self._bound: int | None = None
        """The last of its bounds that was the best of all."""

    @property
    def weight(self) -> float:
        return max(self._reward.weight, self._strength) * self._useful

    @lazy
    def _relaxation(self) -> LinearRelaxation:
        relaxation = self.component.relaxation_for(self.solver, self.seed)
        relaxation.branch(_CUT_ROUNDS)
        self.solver.restart(BY_LITERAL._replace(restart_unit=_RESTART_UNIT))
        return relaxation

    def toll(self) -> int:
        return self.component.program_ticks

    def advance(self, ticks: int) -> int:
        program = self.component.program
        self._useful = program is not None and len(program.rows) > 0
        return super().advance(ticks) if self._useful else 0

    def search(self, ticks: int) -> int:
        component, relaxation, e = self.component, self._relaxation, self.solver.engine
        r, before, root = relaxation.record, e.ticks, relaxation.record.root_bound
        r.dives = component.incumbent is None or e.restarts % _DIVE_EVERY == 0
        status = self.solver.search(ticks)
        if status == EXHAUSTED and component.explaining and e.conflicts == r.refutations == 1:
            needless, constraints = relaxation.needless(), component.problem.constraints
            component.suspects = [c for n, c in enumerate(constraints) if n not in needless]
        if r.root_bound != root:
            component.relaxed = relaxation.root_solution()
        bound = self.solver.root_low(component.encoding.cost or (0, 0))
        self._bound = bound if bound > component.bound else self._bound
        is_ahead = self._bound is not None and self._bound >= component.bound
        self._strength = max(
            _MOST_WEIGHT * r.refutations / (e.conflicts + 1), _WEIGHT_AHEAD * is_ahead
        )
        self._reward.update(e.ticks - before, component.worth(bound))
        return status
