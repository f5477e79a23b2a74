"""Large neighbourhood search (LNS; Shaw, 1998): keep most of a solution, and search the rest.

Each round has a recipe: a set of decision variables, a shape, a way to search and a length. These
are drawn by how often they have paid, and the size adapts so that half the rounds finish.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from prunus.csp.engine.cdcl.domains import at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.memory import load
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.engine.solver import BY_LITERAL, Style
from prunus.csp.model.domain import Integers
from prunus.csp.search.portfolio.complete import STYLES
from prunus.csp.search.portfolio.constraint_graph import grow
from prunus.csp.search.portfolio.neighbourhoods import Neighbourhoods
from prunus.csp.search.portfolio.stepped import STEP, ScopedSubsolver
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward

T = TypeVar("T")

_LENGTHS, _RENS_TICKS = (100_000, 500_000, 2_000_000), 5_000_000
"""Of a round, unless fixing the variables takes longer."""
_PYTHON_TICKS, _CUT_ROUNDS, _FIRST_SHARE = 20_000, 3, 0.1
_MEMORY, _EVEN, _RECENT = 0.997, 0.15, 0.1
"""What a round leaves of a menu's statistics; the least share of the time, beside an even one; and
the weight of the last gain in the usual one."""
_NO_PROOF_SOON = 4e8
_SIDEWAYS = 0.7
"""The share of rounds that accept another solution of the same cost."""
_ROUNDS_TO_LENGTHEN, _ROUNDS_TO_KICK = 1000, 100
_KICK = 0.05
"""The share of the gap by which a kick may make the solution worse."""


class Way(NamedTuple):
    style: Style
    relaxation: LinearRelaxation | None = None
    cut_rounds: int = 0


@dataclass(eq=False)
class Ingredient(Generic[T]):
    value: T
    gains: float = 0.0
    ticks: float = 0.0
    rounds: int = 0
    log_share: float = 0.0
    """Its part in the logarithm of the share of variables to free."""


class Menu(Generic[T]):
    """A bandit: Thompson sampling of the gains a tick, with some of the time shared out evenly."""

    def __init__(self, values: list[T], random: np.random.Generator) -> None:
        self.ingredients, self._random = [Ingredient(value) for value in values], random
        self.drawn = self.ingredients[0]

    def draw(self) -> T:
        every = self.ingredients
        mean = sum(each.ticks for each in every) / len(every)
        self.drawn = min(every, key=lambda each: each.ticks)
        if self.drawn.ticks > _EVEN * mean:
            prior = mean / (1 + sum(each.gains for each in every) / len(every))
            self.drawn = max(
                every, key=lambda x: self._random.gamma(x.gains + 1) / (x.ticks + prior)
            )
        return self.drawn.value

    def learn(self, gain: float, ticks: int, growth: int) -> None:
        for each in self.ingredients:
            each.gains, each.ticks = each.gains * _MEMORY, each.ticks * _MEMORY
        drawn = self.drawn
        drawn.gains, drawn.ticks, drawn.rounds = (
            drawn.gains + gain,
            drawn.ticks + ticks,
            drawn.rounds + 1,
        )
        drawn.log_share += growth * max(0.3 / math.sqrt(drawn.rounds), 0.03)


class LNS(ScopedSubsolver):
    """When it has long been stuck it moves to a worse solution nearby, and goes on from there."""

    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._random = np.random.default_rng(seed % 2**64)
        self._reward = Reward(least=0.1, half_life=1e7, at_first=0.4, most=10.0)
        self._current = Candidate(np.empty(0, np.int64), 0)
        self._usual_gain = 0.0
        self._rounds = self._stuck = self._behind = 0
        """In all, since the current solution improved, and since the incumbent did."""

    @property
    def weight(self) -> float:
        """The longer a proof takes to come, the more the answer is the best solution."""
        extra = min(self.component.ticks / _NO_PROOF_SOON, 1.0) ** 2
        return 0.0 if self.component.incumbent is None else self._reward.weight + extra

    def steps(self) -> Iterator[int]:
        component, solver = self.component, self.solver
        load([grow], component.budget)
        around = Neighbourhoods(component, self._random)
        searches = [Way(style) for style in STYLES]
        if component.program is not None and len(component.program.rows):
            relaxation = component.relaxation_for(solver, self.seed)
            searches += [Way(BY_LITERAL, relaxation, rounds) for rounds in (0, _CUT_ROUNDS)]
        sets, shapes = Menu(around.decisions, self._random), Menu(around.shapes, self._random)
        ways, lengths = Menu(searches, self._random), Menu(list(_LENGTHS), self._random)
        menus = sets, shapes, ways, lengths
        yield from self.settle_root()
        rounded = None
        while True:
            start, leeway = solver.engine.ticks, self._next_start()
            if rounded is None and (rounded := component.relaxed) is not None:
                for only_raised in (False, True):
                    facts = around.whole_in(rounded, only_raised)
                    yield from self._search_within(facts, searches[-1], -1, _RENS_TICKS)
                continue
            values, cost = self.values_of(self._current), self._current.cost
            decisions, shape, way = sets.draw(), shapes.draw(), ways.draw()
            ticks = lengths.draw() * (1 + self._behind / _ROUNDS_TO_LENGTHEN)
            share = _FIRST_SHARE * math.exp(sum(menu.drawn.log_share for menu in menus))
            facts = around.facts(decisions, shape, share, values)
            solver.engine.ticks += _PYTHON_TICKS + 3 * len(values)
            finished = yield from self._search_within(facts, way, leeway, ticks)
            gain = self._weighed(cost - self._current.cost)
            self._stuck, self._behind = 0 if gain else self._stuck + 1, self._behind + 1
            growth = int(share < 1) if finished else -int(share * len(decisions.variables) > 1)
            for menu in menus if leeway <= 0 else ():
                menu.learn(gain, solver.engine.ticks - start, growth)
            yield PAUSED

    def _next_start(self) -> int:
        """Choose the solution to work on. Return by how much the next may be worse."""
        best = self.component.incumbent
        assert best is not None
        if best is not self.to_beat:
            self.to_beat = self._current = best
            self._stuck = self._behind = 0
        self._rounds += 1
        if self._stuck < max(_ROUNDS_TO_KICK, (self._rounds - self._behind) // 2):
            return 0 if self._random.random() < _SIDEWAYS else -1
        self._stuck, self._current = 0, best if best.cost < self._current.cost else self._current
        return 1 + int(_KICK * self._random.random() * (best.cost - self.component.bound))

    def _weighed(self, gain: int) -> float:
        """In units of the usual one, so that many trifles do not outweigh what matters."""
        if gain <= 0:
            return 0.0
        self._usual_gain += (gain - self._usual_gain) * (_RECENT if self._usual_gain else 1)
        return gain / self._usual_gain

    def offer(self, found: Candidate) -> None:
        super().offer(found)
        self._behind *= found is not self.to_beat

    def _search_within(
        self, facts: Integers, way: Way, leeway: int, ticks: float
    ) -> Generator[int, None, bool]:
        """Return whether the neighbourhood was searched to its end."""
        solver, e, cost = self.solver, self.solver.engine, self.component.encoding.cost
        assert cost is not None
        start, status = e.ticks, solver.open_scope(facts)
        e.goal = at_most(cost, self._current.cost + leeway)
        while status != EXHAUSTED and (status := solver.propagate(STEP)) == PAUSED:
            yield PAUSED
        if status != EXHAUSTED:
            self._prepare(way, is_guided=leeway < 0)
            patience = max(ticks, e.ticks - start)
            while (status := (yield from self.search_for(patience, quietly=True))) == SOLVED:
                self._current = self.candidate()
                self.offer(self._current)
                if leeway > 0:
                    break
                e.goal = at_most(cost, self._current.cost - 1)
                self.set_phases_to(self._current)
        solver.close_scope()
        return status == EXHAUSTED

    def _prepare(self, way: Way, is_guided: bool) -> None:
        solver, e = self.solver, self.solver.engine
        solver.restart(way.style)
        e.guided = e.user_branch = 0
        if way.relaxation is not None:
            way.relaxation.branch(way.cut_rounds)
            way.relaxation.record.dives = True
        elif is_guided:
            self.set_phases_to(self._current)
        else:
            rising = solver.choices["better_high"] != 0
            solver.choices["phase"] = np.where(rising, -solver.lows[1::2], solver.lows[0::2])
