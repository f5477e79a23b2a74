"""The subsolvers that can prove: CDCL, depth-first search, and those that the user guides."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from prunus.csp.engine.cdcl.domains import TRUE, Literal, at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, REFUTED, SOLVED
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.solver import BY_LITERAL, BY_VARIABLE, Solver, Style
from prunus.csp.model.domain import Integers
from prunus.csp.model.runtime import lazy
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward, Subsolver

_FAIR_OUTLOOK = 1.5e9
"""Depth-first search gets as much time as learning if it expects to finish in this many ticks."""

_LEAST_WEIGHT, MOST_WEIGHT = 0.03, 20.0
_LITTLE_TO_LEARN, _DOUBT = 0.8, 10
"""Below this `lbd_ratio` its share falls, by this power of the shortfall."""
_CACHED = 40_000
"""About how many items of a model the processor's caches hold."""
_FEW_CONFLICTS = 100

_CONFLICTS_TO_COMPLETE = 1000

STYLES = BY_VARIABLE, BY_LITERAL
_FIRST_SWITCH, _SWITCH_GROWTH, _NEVER = 2_000_000, 1.5, 1 << 62


class EngineSubsolver(Subsolver):
    """A subsolver with a `Solver` of its own, whose goal is to beat the incumbent."""

    learning = shares = exports_clauses = True
    to_beat: Candidate | None = None
    """The solution that the solver's goal is to beat."""

    @lazy
    def solver(self) -> Solver:
        return self.component.encoding.solver(learning=self.learning, seed=self.seed)

    def advance(self, ticks: int) -> int:
        component, solver, e = self.component, self.solver, self.solver.engine
        before, cost = e.ticks, component.encoding.cost
        shares = self.shares and self.learning and before > 0
        if shares and e.inbox_size == 0 and (news := component.exchange.news(self, solver.floors)):
            solver.receive(news)
        best = component.incumbent
        if best is not None and best is not self.to_beat and cost is not None:
            self.to_beat, e.goal = best, at_most(cost, best.cost - 1)
            self.follow(best)
        status = self.search(ticks)
        if status == SOLVED:
            component.offer(self.candidate())
        if status == EXHAUSTED:
            component.exhaust(self.to_beat)
        elif cost is not None:
            # What holds at the root holds only of solutions that meet the goal.
            least = solver.root_low(cost)
            component.raise_bound(least if self.to_beat is None else min(least, self.to_beat.cost))
        if shares and status == PAUSED:
            clauses = solver.exported() if self.exports_clauses else None
            component.exchange.publish(self, solver.floors, clauses)
        self.nodes, self.conflicts = e.nodes, e.conflicts
        return e.ticks - before

    @property
    def drag(self) -> float:
        """A large model misses the processor's caches."""
        if not self.component.is_encoded:
            return 1.0
        arrays = self.component.encoding.arrays
        items = len(arrays.lows) + len(arrays.wakes) + len(arrays.edges)
        return 1 + math.log2(1 + items / _CACHED)

    def candidate(self) -> Candidate:
        values, encoding = self.solver.values(), self.component.encoding
        return Candidate(encoding.positions(values), encoding.cost_of(values), values)

    def follow(self, best: Candidate) -> None:
        """React to a better solution."""

    def search(self, ticks: int) -> int:
        return self.solver.search(ticks)

    def set_phases_to(self, best: Candidate) -> None:
        """Solution-guided search."""
        values = self.values_of(best)
        self.solver.choices["phase"][: len(values)] = values
        self.solver.engine.guided = True

    def values_of(self, found: Candidate) -> Integers:
        """Of all the engine's variables."""
        if found.values is None:
            found.values = self._completed(found)
        return found.values

    def _completed(self, found: Candidate) -> Integers:
        checker = self.component.encoding.solver_at(found.positions)
        while (status := checker.search(1 << 20)) == PAUSED:
            self.component.budget.check()
        assert status == SOLVED, "the engine rejects a solution of another subsolver"
        return checker.values()


def fixing(variables: Integers, values: Integers) -> Integers:
    """The literals that hold these variables at these values."""
    bounds = [2 * variables, values, 2 * variables + 1, -values]
    return np.stack(bounds, axis=1).reshape(-1, 2)


class CDCL(EngineSubsolver):
    """CDCL with branch and bound, guided by the incumbent.

    While solutions come easily, it asks for ever larger improvements, so that a wide objective
    takes few steps.
    """

    _stride = _give_up_at = _switch_at = 0

    def __init__(
        self, component: Component, seed: int, start: float = 0, styles: Sequence[Style] = STYLES
    ) -> None:
        """It takes the styles in turn, for ever longer, and keeps what it has learned."""
        super().__init__(component, seed, start)
        self._styles = deque(styles)

    def follow(self, best: Candidate) -> None:
        self.set_phases_to(best)
        cost, gap = self.component.encoding.cost, best.cost - self.component.bound
        assert cost is not None
        self._stride = min(2 * self._stride or 1, gap // 2)
        self._give_up_at = self.solver.engine.conflicts + _FEW_CONFLICTS
        self.solver.assume([at_most(cost, best.cost - self._stride)] * (self._stride > 1))

    def search(self, ticks: int) -> int:
        e = self.solver.engine
        if e.ticks >= self._switch_at:
            self._switch_at = (
                max(_FIRST_SWITCH, round(_SWITCH_GROWTH * e.ticks))
                if len(self._styles) > 1
                else _NEVER
            )
            self.solver.restart(self._styles[0])
            self._styles.rotate()
        status = self.solver.search(ticks)
        self.component.lbd_ratio = (e.total_lbd + _FEW_CONFLICTS) / (e.total_depth + _FEW_CONFLICTS)
        if status == REFUTED or (status == PAUSED and e.conflicts > self._give_up_at):
            self._stride = 0
            if e.assumption_count:
                self.solver.assume([])
        return status


class EarliestStart(EngineSubsolver):
    """A first schedule, by spreading tasks over their machines and starting whichever can first."""

    learning = False
    _useful = True

    @property
    def weight(self) -> float:
        return MOST_WEIGHT if self._useful else 0.0

    def advance(self, ticks: int) -> int:
        encoding = self.component.encoding
        is_dispatched = self.component.incumbent is not None and encoding.flat.machines
        self._useful = len(encoding.starts) > 0 and not is_dispatched
        return super().advance(ticks) if self._useful else 0

    @lazy
    def solver(self) -> Solver:
        encoding = self.component.encoding
        solver = encoding.solver(learning=False, seed=self.seed)
        solver.set_starts(encoding.starts)
        solver.assume(_balanced(encoding.flat))
        solver.engine.lenient = True
        return solver

    def search(self, ticks: int) -> int:
        status = self.solver.search(ticks)
        self._useful = status == PAUSED and self.solver.engine.conflicts < _FEW_CONFLICTS
        return status


def _balanced(flat: Flat) -> list[Literal]:
    """The presences of optional tasks. Of those with one start, the least loaded leads."""
    loads, options = [0] * len(flat.machines), defaultdict(list)
    for number, machine in enumerate(flat.machines):
        for start, duration, presence in machine.tasks:
            if presence == TRUE:
                loads[number] += flat.low(duration)
            else:
                options[start].append((number, flat.low(duration), presence))
    for own in options.values():
        own.sort(key=lambda option: loads[option[0]] + 2 * option[1])
        loads[own[0][0]] += own[0][1]
    return [presence for own in options.values() for _, _, presence in own]


class DepthFirst(EngineSubsolver):
    """Where learning teaches little, this is many times as quick. It is known only by trying, so
    it gets a small share of the time unless it is on course to finish."""

    learning = False

    def __init__(
        self, component: Component, seed: int, start: float, rival: DepthFirst | None
    ) -> None:
        """Of two rivals, the first takes the variables in order and the second the one with the
        fewest values."""
        super().__init__(component, seed, start)
        self._in_order, self._rival, self._outlook = rival is None, rival or self, _FAIR_OUTLOOK
        self._rival._rival = self
        self._history = deque([(0, 0.0)])

    @property
    def weight(self) -> float:
        doubt = min(self.component.lbd_ratio / _LITTLE_TO_LEARN, 1.0) ** _DOUBT
        share = min(_FAIR_OUTLOOK / (self._outlook + 1), MOST_WEIGHT) * doubt
        return max(share if self._outlook <= self._rival._outlook else share / 16, _LEAST_WEIGHT)

    def search(self, ticks: int) -> int:
        if self._in_order:
            self.solver.engine.candidates = 1
        status = self.solver.search(ticks)
        now, done = self.solver.engine.ticks, self.solver.progress()
        while len(self._history) > 1 and self._history[1][0] <= now / 2:
            self._history.popleft()
        then, before = self._history[0]
        if status == PAUSED:
            # Branches that fail at once flatter the overall pace, and one hard branch belies it.
            overall, lately = done / now, (done - before) / (now - then)
            outlook = (1 - done) / math.sqrt(max(overall * lately, 1e-60))
            self._outlook = min(outlook, 4 * self._outlook + ticks, 1e18)
        self._history.append((now, done))
        return status


class FixedSearch(EngineSubsolver):
    """CDCL that branches in the user's order, without restarts."""

    def __init__(self, component: Component, seed: int, start: float = 0) -> None:
        super().__init__(component, seed, start)
        self._reward = Reward(least=0.35, half_life=3e7, at_first=0.65)

    @property
    def weight(self) -> float:
        return self._reward.weight

    def search(self, ticks: int) -> int:
        status = self.solver.search(ticks)
        self._reward.update(ticks * (status != SOLVED), status == SOLVED)
        return status

    @lazy
    def solver(self) -> Solver:
        return self.component.encoding.solver(learning=True, seed=self.seed, user_branching=True)


class HintSearch(EngineSubsolver):
    """Completes the hints to a solution, passing over those that it must."""

    _useful = True

    @property
    def weight(self) -> float:
        return MOST_WEIGHT if self._useful else 0.0

    @lazy
    def solver(self) -> Solver:
        solver = self.component.encoding.solver(learning=True, seed=self.seed)
        variables, positions = np.array(self.component.encoding.hints, np.int64).T
        solver.assume(fixing(variables, positions))
        solver.engine.lenient = True
        return solver

    def search(self, ticks: int) -> int:
        status = self.solver.search(ticks)
        self._useful = status == PAUSED and self.solver.engine.conflicts < _CONFLICTS_TO_COMPLETE
        return status
