"""CDCL with the linear relaxation solved at every node."""

from __future__ import annotations

from prunus.csp.engine.cdcl.layout import EXHAUSTED
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.model.runtime import lazy
from prunus.csp.search.portfolio.complete import EngineSubsolver
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward

_CUT_ROUNDS = 30
_MOST_WEIGHT = 2.0


class BranchAndCut(EngineSubsolver):
    """It keeps its share of the time for as long as the relaxation does what propagation cannot."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.03, half_life=1e7, at_first=1.0)
        self._useful, self._strength = True, 0.0

    @property
    def weight(self) -> float:
        return max(self._reward.weight, self._strength) * self._useful

    @lazy
    def _relaxation(self) -> LinearRelaxation:
        relaxation = self.component.relaxation_for(self.solver, self.seed)
        relaxation.branch(_CUT_ROUNDS)
        return relaxation

    def advance(self, ticks: int) -> int:
        if toll := self.toll():
            return toll
        program = self.component.program
        self._useful = program is not None and len(program.rows) > 0
        return super().advance(ticks) if self._useful else 0

    def follow(self, best: Candidate) -> None:
        self._relaxation.guide(self.values_of(best))

    def search(self, ticks: int) -> int:
        component, relaxation, e = self.component, self._relaxation, self.solver.engine
        r, before, bound = relaxation.record, e.ticks, relaxation.record.root_bound
        r.dives = component.incumbent is None
        status = self.solver.search(ticks)
        if status == EXHAUSTED and component.explaining and e.conflicts == r.refutations == 1:
            needless, constraints = relaxation.needless(), component.problem.constraints
            component.suspects = [c for n, c in enumerate(constraints) if n not in needless]
        if r.root_bound != bound and e.level == 0:
            component.relaxed = relaxation.solution()
        self._strength = _MOST_WEIGHT * r.refutations / (e.conflicts + 1)
        self._reward.update(e.ticks - before, False)
        return status
