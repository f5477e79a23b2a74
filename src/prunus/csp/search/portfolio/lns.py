"""Large neighbourhood search (LNS; Shaw, 1998): keep most of a solution, and search the rest.

Each round has a *recipe*: a set of decision variables, a shape, and a way to search. Ingredients
are drawn by how often they have paid, and the size adapts so that half the rounds finish.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prunus.csp.engine.cdcl.domains import at_most
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.memory import load
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.model.domain import Integers
from prunus.csp.search.portfolio.constraint_graph import grow
from prunus.csp.search.portfolio.neighbourhoods import Neighbourhoods
from prunus.csp.search.portfolio.stepped import STEP, ScopedSubsolver
from prunus.csp.search.portfolio.subsolver import Candidate, Component, Reward

_ROUND, _PYTHON_TICKS = 500_000, 15_000
_FIRST_SHARE, _FEWEST = 0.1, 3
_MEMORY, _PATIENCE, _SHRINK, _EVEN = 0.995, 100, 1.0, 0.2
_CUT_ROUNDS = 0
_SIDEWAYS = 0.0
_DIVE = 0.5


@dataclass(eq=False)
class Ingredient:
    value: Any
    name: str = ""
    gains: float = 0.0
    ticks: float = 0.0
    rounds: int = 0
    wins: int = 0
    log_share: float = 0.0
    """Its part in the logarithm of the share of variables to free."""


class LNS(ScopedSubsolver):
    def __init__(self, component: Component, seed: int, start: float) -> None:
        super().__init__(component, seed, start)
        self._random = np.random.default_rng(seed % 2**64)
        self._reward = Reward(least=0.25, half_life=1e7, at_first=0.5, most=10.0)
        self._current = Candidate(np.empty(0, np.int64), 0)
        self._fruitless = 0

    @property
    def weight(self) -> float:
        return 0.0 if self.component.incumbent is None else self._reward.weight

    def steps(self) -> Iterator[int]:
        component, solver = self.component, self.solver
        load([grow], component.budget)
        neighbourhoods = self._neighbourhoods = Neighbourhoods(component, self._random)
        ways = [Ingredient(None, "cp")]
        if component.program is not None and len(component.program.rows):
            ways.append(Ingredient(component.relaxation_for(solver, self.seed), "lp"))
        shapes = [Ingredient(shape, name) for name, shape in neighbourhoods.shapes.items()]
        rins = Ingredient(self._disagreeing, "rins")
        menus = self.menus = [
            [Ingredient(d, f"set {len(d)}") for d in neighbourhoods.decisions],
            shapes,
            ways,
        ]
        yield from self.settle_root()
        while True:
            if component.relaxed is not None and rins not in shapes:
                shapes.append(rins)
            assert component.incumbent is not None
            if component.incumbent is not self.to_beat:
                self.to_beat = self._current = component.incumbent
            start, cost = solver.engine.ticks, self._current.cost
            recipe = [self._draw(menu) for menu in menus]
            finished = yield from self._round(recipe)
            self._learn(recipe, finished, self._current.cost < cost, solver.engine.ticks - start)
            yield PAUSED

    def _draw(self, menu: Sequence[Ingredient]) -> Ingredient:
        """Thompson sampling of the gains a tick. A fifth of the time is shared out evenly."""
        mean = sum(each.ticks for each in menu) / len(menu)
        if (neglected := min(menu, key=lambda each: each.ticks)).ticks <= _EVEN * mean:
            return neglected
        prior = mean / (1 + sum(each.gains for each in menu) / len(menu))
        return max(menu, key=lambda each: self._random.gamma(each.gains + 1) / (each.ticks + prior))

    def _learn(self, recipe: list[Ingredient], finished: bool, improved: bool, ticks: int) -> None:
        self._fruitless = 0 if improved else self._fruitless + 1
        is_whole = sum(each.log_share for each in recipe) > -math.log(_FIRST_SHARE)
        for menu, chosen in zip(self.menus, recipe, strict=True):
            for each in menu:
                each.gains, each.ticks = each.gains * _MEMORY, each.ticks * _MEMORY
            chosen.gains, chosen.ticks = chosen.gains + improved, chosen.ticks + ticks
            chosen.rounds, chosen.wins = chosen.rounds + 1, chosen.wins + improved
            step = max(0.3 / math.sqrt(chosen.rounds), 0.03)
            if not (finished and is_whole):
                chosen.log_share += step if finished else -step * _SHRINK

    def _round(self, recipe: list[Ingredient]) -> Generator[int, None, bool]:
        """Return whether the neighbourhood was searched to its end."""
        (decisions, shape, relaxation), solver = (each.value for each in recipe), self.solver
        e, cost, values = solver.engine, self.component.encoding.cost, self.values_of(self._current)
        assert cost is not None
        share = _FIRST_SHARE * math.exp(sum(each.log_share for each in recipe))
        count = min(max(round(share * len(decisions)), _FEWEST), len(decisions))
        facts = self._neighbourhoods.facts(decisions, shape(decisions, count, values), values)
        start, e.ticks = e.ticks, e.ticks + _PYTHON_TICKS + 3 * len(values)
        sideways = self._random.random() < _SIDEWAYS
        status = solver.open_scope(facts)
        e.goal = at_most(cost, self._current.cost - (not sideways))
        while status != EXHAUSTED and (status := solver.propagate(STEP)) == PAUSED:
            yield PAUSED
        if status != EXHAUSTED:
            self._prepare(relaxation, values, sideways)
            patience = (1 + self._fruitless / _PATIENCE) * max(_ROUND, 2 * (e.ticks - start))
            while (status := (yield from self.search_for(patience, quietly=True))) == SOLVED:
                self._current = self.candidate()
                self.offer(self._current)
                e.goal = at_most(cost, self._current.cost - 1)
                if relaxation is None:
                    self.set_phases_to(self._current)
        solver.close_scope()
        return status == EXHAUSTED

    def _prepare(
        self, relaxation: LinearRelaxation | None, values: Integers, sideways: bool
    ) -> None:
        solver, e = self.solver, self.solver.engine
        solver.restart()
        solver.choices["phase"], e.guided, e.user_branch = values, not sideways, 0
        if sideways:
            solver.choices["phase"] = solver.lows[0::2]
        if relaxation is not None:
            relaxation.branch(_CUT_ROUNDS)
            relaxation.guide(values)
            relaxation.record.dives = self._random.random() < _DIVE

    def _disagreeing(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """Where the solution is farthest from the relaxation's (RINS; Danna and others, 2005)."""
        assert self.component.relaxed is not None
        distances = np.nan_to_num(np.abs(self.component.relaxed - values)[decisions], nan=0.0)
        keys = (np.minimum(distances, 1) + 0.01) * self._random.random(len(decisions))
        return decisions[np.argpartition(-keys, count - 1)[:count]]
