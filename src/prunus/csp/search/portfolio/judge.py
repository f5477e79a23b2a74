"""Holding routes against the whole of a model, of which the routing kernels know only a part.

Most variables follow from the routes, and then the plain definitions decide. The engine settles any
others, lets a vehicle wait where that is needed, and repairs routes while there is no solution.
"""

from __future__ import annotations

import math

import numpy as np

from prunus.csp.engine.cdcl.domains import at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.solver import BY_VARIABLE, Solver
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import Comparison
from prunus.csp.model.runtime import lazy
from prunus.csp.model.survey import scope_of, survey
from prunus.csp.search.local.routing.formulas import near, positions_near
from prunus.csp.search.local.routing.problem import BROKEN
from prunus.csp.search.local.routing.resources import NO_VARIABLE
from prunus.csp.search.local.routing.structure import Structure
from prunus.csp.search.portfolio.complete import fixing
from prunus.csp.search.portfolio.subsolver import Candidate, Component

_TICKS_TO_ASK, _TICKS_TO_WRITE, _TICKS_PER_NODE = 600, 2500, 120
_TICKS_TO_COMPLETE, _TICKS_TO_REPAIR, _STEP = 100_000, 3_000_000, 1 << 20
_MOST_REMEMBERED = 1 << 22
"""Places, in all the orders whose verdicts are kept."""
_TRIES_PER_SUCCESS, _VERDICTS_PER_TRY = 10, 500
_MOST_BROKEN, _ROUTES_FREED, _FEW_PLACES = 1000, 3, 12


class Judge:
    def __init__(self, component: Component, structure: Structure, seed: int) -> None:
        self.structure, self.ticks = structure, 0
        self._component, self._coding, self._seed = component, structure.coding, seed
        self._random = np.random.default_rng(seed % 2**64)
        problem = self._problem = component.problem
        self._codes = np.zeros(len(problem.variables) + 1, np.int64)
        self._lows, self._highs = map(self._codes_at, (0 * problem.sizes, problem.sizes - 1))
        self._scattered = [
            (domain, problem.indices[run])
            for domain, run in problem.variables.runs(problem.indices)
            if len(domain) <= domain.ends[1] - domain.ends[0]
        ]
        self._open = set(problem.indices[problem.sizes > 1].tolist()) - self._coding.settled()
        decisions = self._coding.decisions.indices
        self._decided = problem.indices.searchsorted(decisions[decisions != NO_VARIABLE])
        self._watched: dict[Expression, None] = {}
        """The conditions that some solution of the kernel's has broken."""
        self._needs_engine = not self._open.isdisjoint(scope_of(structure.unknown_cost).tolist())
        self._verdict_ticks = self._ticks_for(structure.unknown_cost)
        self._verdicts: dict[bytes, int] = {}
        self._asked = self._tries = self._successes = 0
        self._rejected: Integers | None = None
        """The routes with no solution that came nearest to one."""
        self._least_harm = math.inf

    @property
    def is_needed(self) -> bool:
        return bool(self._watched or self._needs_engine or self.structure.unknown_cost.operands)

    def suspects(self) -> Integers:
        """The stops that some unknown rule or cost singles out, or else all, if any is judged."""
        stops = self._coding.problem.stops
        parts = *self._watched, *self.structure.unknown_cost.operands
        named = [own for own in map(self._places_in, parts) if 0 < len(own) <= _FEW_PLACES]
        found: Integers = np.intersect1d(np.concatenate([stops[:0], *named]), stops)
        return stops if self.is_needed and not len(found) else found

    def _places_in(self, part: Expression) -> Integers:
        if self._coding.values is not None:
            return np.empty(0, np.int64)
        scope = scope_of(part)
        return np.flatnonzero(np.isin([x.indices for x in self._coding.cells], scope).any(axis=0))

    def order_of(self, found: Candidate) -> Integers:
        return self._coding.read(self._codes_at(found.positions))

    def solution(self, order: Integers) -> Candidate | None:
        """The solution of the model with these routes, if one is found."""
        positions = self._positions(order)
        self.ticks += _TICKS_PER_NODE * (2 * len(order) + len(self._problem.constraints))
        found = None if self._open else self._component.candidate_at(positions)
        return found or self._completed(positions, self._decided, _TICKS_TO_COMPLETE)

    def learn(self, order: Integers) -> bool:
        """From routes that have no solution. Return whether the verdicts will now be others."""
        known, self._rejected = (len(self._watched), self._needs_engine), order
        self._write(order)
        assignment = Assignment(self._codes)
        broken = [
            each
            for each in self.structure.conditions
            if not assignment(each) and self._open.isdisjoint(scope_of(each).tolist())
        ]
        self._verdict_ticks += sum(self._ticks_for(x) for x in broken if x not in self._watched)
        self._watched |= dict.fromkeys(broken)
        self._needs_engine |= not broken
        self._verdicts, self._least_harm = {}, math.inf
        return known != (len(self._watched), self._needs_engine)

    def verdict(self, order: Integers) -> tuple[int, int]:
        """What these routes cost beyond their arcs, and the ticks that it took to say."""
        key, before = order.tobytes(), self.ticks
        if key not in self._verdicts:
            if len(self._verdicts) * len(order) > _MOST_REMEMBERED:
                self._verdicts.clear()
            self._component.budget.check()
            self._verdicts[key] = self._surcharge(order)
        return self._verdicts[key], _TICKS_TO_ASK + self.ticks - before

    def _surcharge(self, order: Integers) -> int:
        self._write(order)
        self.ticks, self._asked = self.ticks + self._verdict_ticks, self._asked + 1
        assignment = Assignment(self._codes)
        harm = sum(_violation(each, assignment) for each in self._watched)
        # Other times or other vehicles may mend it. That is tried for as long as it often does.
        tries = _TRIES_PER_SUCCESS * self._successes + self._asked // _VERDICTS_PER_TRY
        if self._tries <= tries if harm else self._needs_engine:
            found = self._completed(self._positions(order), self._decided, _TICKS_TO_COMPLETE)
            self._tries += harm > 0
            if found is not None:
                self._successes += harm > 0
                assignment, harm = Assignment(self._codes_at(found.positions)), 0
            else:
                harm = harm or 1
        if harm:
            if harm <= self._least_harm:
                self._rejected, self._least_harm = order.copy(), harm
            return round(BROKEN * min(harm, _MOST_BROKEN))
        cost = self.structure.unknown_cost
        return min(round(self.structure.weight * (assignment(cost) - cost.low)), BROKEN - 1)

    def repaired(self) -> Candidate | None:
        """The engine plans anew some of the routes that were rejected."""
        if (order := self._rejected) is None:
            return None
        positions, coding = self._positions(order), self._coding
        assignment, routes = Assignment(self._codes), coding.route_numbers(order)
        blamed = [self._places_in(x) for x in self._watched if not assignment(x)]
        freed = [routes[own] for own in blamed if len(own) <= _FEW_PLACES]
        freed += [self._random.choice(routes, _ROUTES_FREED), routes[coding.problem.ends[0]]]
        is_free = np.isin(routes, np.concatenate(freed))[: len(coding.decisions.indices)]
        kept = self._decided[~is_free[coding.decisions.indices != NO_VARIABLE]]
        return self._completed(positions, kept, _TICKS_TO_REPAIR, is_guided=True)

    @staticmethod
    def _ticks_for(expression: Expression) -> int:
        return _TICKS_PER_NODE * len(survey(expression).nodes)

    def _write(self, order: Integers) -> None:
        """A value that its variable cannot have gives way to one that it can."""
        coding, codes = self._coding, self._codes
        coding.write(order, codes)
        np.minimum(np.maximum(codes, self._lows, out=codes), self._highs, out=codes)
        for domain, indices in self._scattered:
            codes[indices] = near(domain, codes[indices])
        assignment = Assignment(codes)
        for x, formula in coding.formulas:
            own = x.block.domain
            codes[x.index] = own.codes[min(own.rank(int(assignment(formula))), len(own) - 1)]
        self.ticks += (_TICKS_TO_WRITE + 2 * len(order)) * (1 + len(coding.resources))
        self.ticks += 4 * _TICKS_PER_NODE * len(coding.formulas)

    def _codes_at(self, positions: Integers) -> Integers:
        codes, problem = self._codes.copy(), self._problem
        codes[problem.indices] = problem.variables.codes(problem.indices, positions)
        return codes

    def _positions(self, order: Integers) -> Integers:
        self._write(order)
        problem = self._problem
        positions = self._codes[problem.indices]
        for domain, run in problem.variables.runs(problem.indices):
            positions[run] = positions_near(domain, positions[run])
        return positions

    @lazy
    def _solver(self) -> Solver | None:
        """Unless there is no solution at all."""
        solver = self._component.encoding.solver(learning=True, seed=self._seed)
        while (status := solver.propagate(_STEP)) == PAUSED:
            self._component.budget.check()
        return None if status == EXHAUSTED else solver

    def _completed(
        self, positions: Integers, kept: Integers, ticks: int, is_guided: bool = False
    ) -> Candidate | None:
        """The best solution that the engine soon finds, where some variables keep their values."""
        if (solver := self._solver) is None:
            return None
        encoding, e, found = self._component.encoding, solver.engine, None
        start, status = e.ticks, solver.open_scope(fixing(1 + kept, positions[kept]))
        while status != EXHAUSTED and (status := solver.propagate(_STEP)) == PAUSED:
            self._component.budget.check()
        if status != EXHAUSTED:
            solver.restart(BY_VARIABLE)
            rising, phases = solver.choices["better_high"] != 0, solver.choices["phase"]
            phases[:] = np.where(rising, -solver.lows[1::2], solver.lows[0::2])
            if is_guided:
                phases[1 + self._decided] = positions[self._decided]
            stop = e.ticks + max(ticks, 4 * (e.ticks - start))
            while e.ticks < stop and solver.search(stop - e.ticks) == SOLVED:
                values = solver.values()
                found = Candidate(encoding.positions(values), encoding.cost_of(values), values)
                if encoding.cost is None:
                    break
                e.goal = at_most(encoding.cost, found.cost - 1)
        solver.close_scope()
        self.ticks += e.ticks - start + 4 * _TICKS_TO_WRITE
        return found


def _violation(condition: Expression, assignment: Assignment) -> float:
    """0 if it holds, and else from 1 to 2, by how far it is from holding."""
    if assignment(condition):
        return 0
    if not isinstance(condition, Comparison) or any(x.labelled for x in condition.operands):
        return 1
    left, right = condition.operands
    widest = max(left.high - right.low, right.high - left.low, 1)
    return 1 + abs(int(assignment(left)) - int(assignment(right))) / widest
