"""Core-guided search: OLL for integers, with stratification and weight-aware core extraction
(Andres and others, 2012; Berg and Järvisalo, 2017; Gange and others, 2020).

It assumes that every term of the objective is at its least. A core of those assumptions shows that
the sum of its terms is greater, so that sum becomes a term in their place, and the bound rises.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator

import numpy as np

from prunus.csp.engine.cdcl.layout import PAUSED, QUICK, REFUTED
from prunus.csp.engine.propagators.linear import at_most_bound, explain_at_most, sum_at_most_zero
from prunus.csp.engine.solver import BY_LITERAL, SPARE_VARIABLES, Added
from prunus.csp.model.domain import Integers
from prunus.csp.search.portfolio.exchange import unit_clauses
from prunus.csp.search.portfolio.stepped import SteppedSubsolver
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward
from prunus.native.memory import address_of

_TO_SHRINK, _TO_PROBE = 30_000, 300_000
"""The ticks for one question that may go unanswered."""
_LARGEST_SHRUNK, _WEIGHT_AHEAD = 100, 0.3
_WIDEST = 1 << 50


class CoreGuided(SteppedSubsolver):
    """The cost is always `_constant`, plus `_weights` times `_sides`, plus the pending sums."""

    exports_clauses = False  # They may speak of its own variables.

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.08, half_life=1e7, at_first=0.4)
        self._useful = True
        self._bound, self._gain = component.bound, 0.0
        self._sides = self._weights = np.empty(0, np.int64)
        self._constant = 0
        self._pending: list[tuple[Integers, int, int]] = []
        """The sides of each, its weight and its least value."""
        self._records: list[Integers] = []

    @property
    def weight(self) -> float:
        """With a single term, as in a makespan, a bound brings the proof no nearer."""
        is_ahead = self._bound >= self.component.bound and len(self._sides) != 1
        return self._useful * (self._reward.weight + _WEIGHT_AHEAD * is_ahead)

    def toll(self) -> int:
        return self.component.program_ticks

    def follow(self, best: Candidate) -> None:
        self.set_phases_to(best)

    def search(self, ticks: int) -> int:
        start, self._gain = self.solver.engine.ticks, 0.0
        status = super().search(ticks)
        self._reward.update(self.solver.engine.ticks - start, self._gain)
        return status

    def steps(self) -> Iterator[int]:
        program, cost = self.component.program, self.component.encoding.cost
        assert cost is not None
        if program is None:
            self._sides, self._weights, self._constant = np.array([cost[0]]), np.array([1]), cost[1]
        else:
            costly = np.flatnonzero(program.costs)
            self._sides = 2 * program.atoms[costly, 0] + (program.costs[costly] < 0)
            self._weights, self._constant = np.abs(program.costs[costly]), program.constant
        self.solver.restart(BY_LITERAL)
        stratum = self._weights.max(initial=0)
        while self._useful:
            self._harden()
            floors = self.solver.floors
            is_open = floors[self._sides] + floors[self._sides ^ 1] < 0
            terms = np.flatnonzero(is_open & (self._weights >= max(stratum, 1)))
            terms = terms[np.argsort(-self._weights[terms], kind="stable")]
            lows = floors[self._sides]
            if (yield from self._ask(terms, lows)) == REFUTED:
                core = yield from self._shrunk(terms[self.solver.unsat_core()], lows)
                yield from self._relax(core, lows)
            elif self._pending:
                yield from self._add_pending()
            else:
                lighter = self._weights[self._weights < stratum]
                stratum = (lighter.max(initial=0) + 1) // 2
        while True:
            yield PAUSED

    def _ask(
        self, terms: Integers, most: Integers, ticks: float = math.inf
    ) -> Generator[int, None, int]:
        self.solver.assume(np.stack([self._sides[terms] ^ 1, -most[terms]], axis=1))
        return (yield from self.search_for(ticks))

    def _shrunk(self, core: Integers, lows: Integers) -> Generator[int, None, Integers]:
        """Try it without each term in turn, the lightest first."""
        needed = 0
        core = core[::-1]
        while needed < len(core) and 1 < len(core) <= _LARGEST_SHRUNK:
            rest = np.delete(core, needed)
            if (yield from self._ask(rest, lows, _TO_SHRINK)) == REFUTED:
                places = self.solver.unsat_core()
                core, needed = rest[places], sum(place < needed for place in places)
            else:
                needed += 1
        return core

    def _relax(self, core: Integers, lows: Integers) -> Iterator[int]:
        if len(core) == 1:
            yield from self._probe(core)
            return
        weight = int(self._weights[core].min())
        self._weights[core] -= weight
        self._pending.append((self._sides[core], weight, sum(lows[core].tolist()) + 1))

    def _probe(self, term: Integers) -> Iterator[int]:
        """Raise one term's bound in steps that grow, as a wide one would take many cores."""
        step, side = 1, self._sides[term[0]]
        while step and self.solver.floors[side] + step < -self.solver.floors[side ^ 1]:
            most = self.solver.floors[self._sides] + (step - 1)
            status = yield from self._ask(term, most, _TO_PROBE)
            step = 2 * step if status == REFUTED else step // 4
            self._harden()

    def _add_pending(self) -> Iterator[int]:
        """A new variable for each, which is at least the sum."""
        solver, pending = self.solver, self._pending
        lows = [least for _, _, least in pending]
        highs = [max(-sum(solver.floors[sides ^ 1].tolist()), least) for sides, _, least in pending]
        room = self.component.encoding.flat.variables + SPARE_VARIABLES - solver.engine.variables
        if len(pending) > room or max(max(highs), -min(lows)) > _WIDEST:
            self._useful = False
            return
        sums = 2 * (solver.add_variables(np.array(lows), np.array(highs)) + np.arange(len(pending)))
        solver.choices["deferred"][sums >> 1] = True
        added = []
        for total, (sides, _, _) in zip(sums.tolist(), pending, strict=True):
            members = [*sides.tolist(), total ^ 1]
            self._records.append(record := np.array(sum_at_most_zero(members)))
            added.append(Added(at_most_bound, explain_at_most, address_of(record), QUICK, members))
        solver.add_propagators(added)
        first, self._pending = len(self._sides), []
        self._sides = np.append(self._sides, sums)
        self._weights = np.append(self._weights, [weight for _, weight, _ in pending])
        for place, (low, high) in enumerate(zip(lows, highs, strict=True)):
            if high - low >= len(pending[place][0]):
                yield from self._probe(np.array([first + place]))

    def _harden(self) -> None:
        """Report the bound. No term may rise by more than lies between that and the incumbent."""
        lows, best = self.solver.floors[self._sides], self.to_beat
        bound = self._constant + sum(weight * least for _, weight, least in self._pending)
        self._bound = bound = bound + int(self._weights @ lows)
        self.solver.engine.ticks += 2000 + len(lows)
        self._gain += self.component.worth(bound) * (len(lows) > 1)
        self.component.raise_bound(bound if best is None else min(bound, best.cost))
        if best is not None and bound < best.cost:
            most = lows + (best.cost - 1 - bound) // np.maximum(self._weights, 1)
            narrows = (self._weights > 0) & (most < -self.solver.floors[self._sides ^ 1])
            if narrows.any():
                self.solver.receive([unit_clauses(self._sides[narrows] ^ 1, -most[narrows])])
