"""Which variables a round of LNS frees. The structure is read from the flat model."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.flat import Tour
from prunus.csp.model.domain import Integers
from prunus.csp.model.logic import Comparison
from prunus.csp.model.variables import Variable
from prunus.csp.search.portfolio.complete import fixing
from prunus.csp.search.portfolio.constraint_graph import ConstraintGraph
from prunus.csp.search.portfolio.subsolver import Component

Mask = NDArray[np.bool_]
Shape = Callable[[Integers, int, Integers], Integers]
"""From the decision variables, how many to free and the current solution: those to free."""

_LONGEST_LINKS = 3, 8, 24, 80, 1 << 30
_WHOLE = 1e-4
_FEWEST, _MOST_SEEDS, _MOST_STRETCHES = 3, 24, 6


class Decisions(NamedTuple):
    variables: Integers
    only_raised: bool = False
    """Whether to keep only ones, so that what is freed may go anywhere (ruin and recreate)."""
    keeps_times: bool = False
    """If not, tasks keep only their order, and other starts may fall. That suits a makespan."""
    with_machines: bool = False
    """Whether the variables are starts, each of which keeps its machine or is free to change it."""


class Neighbourhoods:
    def __init__(self, component: Component, random: np.random.Generator) -> None:
        self._component, self._random = component, random
        encoding, program = component.encoding, component.program
        flat = self._flat = encoding.flat
        self._lows = encoding.arrays.lows
        self._costs = np.zeros(flat.variables)
        if program is not None:
            np.add.at(self._costs, program.atoms[:, 0], program.costs)
        self._graph = ConstraintGraph(flat, encoding.cost, int(random.integers(1 << 62)))
        tours = (r for _, r in flat.relations if isinstance(r, Tour) and r.depot is None)
        self._tours = [np.array(tour.successors) for tour in tours]
        orders = [(boolean, a[0] >> 1, b[0] >> 1) for boolean, a, b in flat.orders]
        self._orders = np.array(orders, np.int64).reshape(-1, 3).T
        modes = [
            (number, start[0] >> 1, *presence)
            for number, machine in enumerate(flat.machines)
            for start, _, presence in machine.tasks
        ]
        self._modes = np.array(modes, np.int64).reshape(-1, 4)
        """A machine, a start, and the bound that holds if that task is on it."""
        self._is_timed = np.zeros(flat.variables, bool)
        self._is_timed[list(flat.timed)] = True

        sets = self._decision_sets()
        self.decisions = [Decisions(variables) for variables in sets]
        """What to keep most of. All other variables are always free."""
        spans = -(self._lows[0::2] + self._lows[1::2])
        if (spans[sets[0]] == 1).mean() > 0.5:
            self.decisions.append(Decisions(sets[0][spans[sets[0]] == 1], only_raised=True))
        if len(encoding.starts):
            self.decisions.append(Decisions(sets[0], keeps_times=True))
        if is_flexible := self._modes[:, 2].any():
            starts = np.union1d(self._modes[:, 1], encoding.starts)
            self.decisions += [Decisions(starts, False, times, True) for times in (False, True)]
        self.shapes: list[Shape] = [self._at_random, self._stretches]
        self.shapes += [
            partial(self._connected, most) for most in self._graph.distinct(_LONGEST_LINKS)
        ]
        if any((spans[variables] > 1).mean() > 0.5 for variables in sets):
            self.shapes.append(self._by_value)
        if is_flexible:
            self.shapes.append(self._on_machines)
        if self._tours:
            self.shapes.append(self._paths)
        if program is not None:
            self.shapes.append(self._unlike_relaxation)

    def _decision_sets(self) -> list[Integers]:
        """Keeping a total or a slack would keep most of what it depends on. So the sets are what
        the user branches on, the variables that nothing defines, and the choices among those."""
        flat, encoding = self._flat, self._component.encoding
        spans = -(self._lows[0::2] + self._lows[1::2])
        usable = (spans > 0) & (np.arange(flat.variables) <= flat.primary)
        assert encoding.cost is not None
        usable[encoding.cost[0] >> 1] = False
        free = usable & ~self._derived()
        is_choice = (spans == 1) | (encoding.arrays.domains["holes"] != 0)
        is_choice[encoding.starts] = True
        branched, problem = np.zeros(flat.variables, bool), encoding.problem
        members = [x for phase in problem.guidance.phases for x in phase.members]
        branched[
            1 + problem.indices.searchsorted([x.index for x in members if isinstance(x, Variable)])
        ] = True
        sets = {mask.tobytes(): mask for mask in (branched & usable, free & is_choice, free)}
        found = [np.flatnonzero(mask) for mask in sets.values() if mask.sum() > 3]
        return found or [np.arange(1, flat.primary + 1)]

    def _derived(self) -> Mask:
        """The last variable of an equation, and one that only takes up the slack of a row."""
        problem, program = self._component.problem, self._component.program
        derived = np.zeros(self._flat.variables, bool)
        last = [
            c.scope[-1]
            for c in problem.constraints
            if isinstance(c.condition, Comparison)
            and c.condition.relation == "=="
            and len(c.scope) > 1
        ]
        derived[1 + problem.indices.searchsorted(last)] = True
        if program is not None:
            rows, variables = program.rows, program.atoms[program.rows.columns, 0]
            ends = rows.starts[1:][(rows.lows == rows.highs) & (np.diff(rows.starts) > 0)]
            derived[variables[ends - 1][program.atoms[rows.columns[ends - 1], 1] == 0]] = True
            alone = np.bincount(variables, minlength=len(derived))[variables] == 1
            few = 4 * rows.totals(alone.astype(np.int64)) <= np.maximum(np.diff(rows.starts), 8)
            derived[variables[alone & few[rows.numbers] & ~self._flat.opaque()[variables]]] = True
        return derived

    def facts(self, decisions: Decisions, shape: Shape, share: float, values: Integers) -> Integers:
        variables, kept = decisions.variables, np.zeros(len(values), bool)
        if decisions.only_raised:
            variables = variables[values[variables] > self._lows[2 * variables]]
        if decisions.with_machines:
            taken = self._taken(values)
            variables = np.setdiff1d(variables, np.setdiff1d(self._modes[:, 1], taken[:, 1]))
        if (count := max(round(share * len(variables)), _FEWEST)) < len(variables):
            kept[variables], kept[shape(variables, count, values)] = True, False
        keeps_low = kept
        if decisions.with_machines:
            kept[taken[kept[taken[:, 1]], 2] >> 1] = True
        if not decisions.keeps_times:
            booleans, firsts, seconds = self._orders
            ordering = booleans[kept[firsts] & kept[seconds]]
            kept &= ~self._component.encoding.ordered
            kept[ordering] = True
            keeps_low = kept & ~self._is_timed
        sides = np.flatnonzero(np.stack([keeps_low, kept], axis=1))
        bounds = np.where(sides & 1, -1, 1) * values[sides >> 1]
        facts: Integers = np.stack([sides, bounds], axis=1)[bounds > self._lows[sides]]
        return facts

    def _taken(self, values: Integers) -> Integers:
        sides, least = self._modes[:, 2:].T
        return self._modes.compress(np.where(sides & 1, -1, 1) * values[sides >> 1] >= least, 0)

    def whole_in(self, relaxed: NDArray[np.float64], only_raised: bool) -> Integers:
        """The facts that keep what the relaxation has whole (RENS; Berthold, 2014)."""
        variables = self.decisions[0].variables
        variables = variables[np.abs(relaxed[variables] - relaxed[variables].round()) < _WHOLE]
        facts = fixing(variables, relaxed[variables].round().astype(np.int64))
        return facts[::2] if only_raised else facts

    def _log_uniform(self, most: int) -> int:
        return int((max(most, 1) + 1) ** self._random.random())

    def _at_random(self, decisions: Integers, count: int, values: Integers) -> Integers:
        return self._random.choice(decisions, count, replace=False, shuffle=False)

    def _windows(self, line: Integers, count: int) -> Integers:
        pieces = self._log_uniform(min(count // 2, _MOST_STRETCHES))
        starts = self._random.integers(len(line), size=(pieces, 1))
        return line.take(starts + np.arange(-(-count // pieces)), mode="wrap").ravel()

    def _stretches(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """Variables that were declared together."""
        return self._windows(decisions, count)

    def _by_value(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """The tasks of some period, or the contents of some bins."""
        order = np.lexsort((self._random.random(len(decisions)), values[decisions]))
        return self._windows(decisions[order], count)

    def _on_machines(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """The tasks around some moment on a few machines that they can move between."""
        taken, (machines, starts) = self._taken(values), self._modes[:, :2].T
        centre = self._random.choice(starts)
        near = self._random.permutation(machines[starts == centre])[: self._log_uniform(4) + 1]
        is_far = ~np.isin(decisions, taken[np.isin(taken[:, 0], near), 1])
        return decisions[np.lexsort((np.abs(values[decisions] - values[centre]), is_far))[:count]]

    def _paths(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """Stretches of a tour, and the places that they might move to."""
        sides, offsets = self._tours[self._random.integers(len(self._tours))].T
        following, order = (values[sides >> 1] + offsets).tolist(), [0]
        while len(order) < len(following):
            order.append(following[order[-1]])
        line = (sides >> 1)[order]
        count = max(count * len(line) // len(decisions), 3)
        scattered = self._random.choice(line, self._random.integers(count // 2 + 1))
        freed = np.append(self._windows(line, count - len(scattered)), scattered)
        return np.append(freed, np.setdiff1d(decisions, line))

    def _unlike_relaxation(self, decisions: Integers, count: int, values: Integers) -> Integers:
        """Where the two disagree most (RINS; Danna and others, 2005)."""
        relaxed = values if self._component.relaxed is None else self._component.relaxed
        distances = np.minimum(np.nan_to_num(np.abs(relaxed - values)[decisions]), 1)
        keys = (distances + 0.01) * self._random.random(len(decisions))
        return decisions[np.argpartition(-keys, count - 1)[:count]]

    def _connected(
        self, longest: int, decisions: Integers, count: int, values: Integers
    ) -> Integers:
        """From a variable that costs something, some that share a constraint with it, and then all
        that short constraints tie to those: in a roster, a few people around one day."""
        lows = np.where(self._costs > 0, self._lows[0::2], -self._lows[1::2])
        paid = (self._costs * (values - lows)).cumsum()
        start = self._random.choice(decisions)
        if paid[-1] > 0 and self._random.random() < 0.7:
            start = paid.searchsorted(self._random.random() * paid[-1], "right")
        seeds = self._log_uniform(min(count // 2, _MOST_SEEDS))
        return self._graph.grow(int(start), seeds, longest, decisions, count)
