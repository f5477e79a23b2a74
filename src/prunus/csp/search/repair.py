"""The solutions near a given one, under any constraints: a move, which the engine makes good."""

from __future__ import annotations

import random

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.layout import EXHAUSTED, PAUSED, SOLVED
from prunus.csp.engine.solver import Solver
from prunus.csp.model.domain import Integers
from prunus.csp.model.problem import Problem
from prunus.csp.model.runtime import lazy
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.portfolio.complete import fixing

_CHANGE, _CHANGE_TWO, _SWAP, _REVERSE, _ROTATE, _REVERSE_TOUR, _ROTATE_TOUR = range(7)
_ARMS = [(kind, False) for kind in range(7)] + [(kind, True) for kind in range(3)]
"""A kind of move, and whether other variables may give way to it."""

_TICKS_PER_MOVE, _TICKS_TO_SEARCH, _TICKS_PER_VARIABLE, _MOST_DOUBLINGS = 5000, 100_000, 1000, 4
_LEAST_SHARE, _MOVES_PER_WEIGHING, _MEMORY = 0.03, 64, 0.99
_NARROW = 8


class Neighbours:
    """Each kind of move gets time in proportion to what it has lately gained for its ticks."""

    def __init__(self, problem: Problem, order: Integers, budget: Budget, seed: int) -> None:
        """It changes the variables in `order`, where neighbours with one domain form a sequence."""
        self._problem, self._order, self._budget, self._seed = problem, order, budget, seed
        self._random, self._shuffler = random.Random(seed), np.random.default_rng(seed % 2**64)
        self._sizes: list[int] = problem.sizes[order].tolist()
        domains = np.array([id(problem.variables.block_of(x).domain) for x in order.tolist()])
        ends = np.flatnonzero(np.diff(domains, prepend=-1, append=-1))
        self._sequences = np.repeat(np.stack([ends[:-1], ends[1:]], 1), np.diff(ends), 0).tolist()
        self._tries, self._gains = np.ones((2, len(_ARMS)))
        self._ticks = _TICKS_PER_MOVE * self._tries
        self._arms: list[int] = []
        self._arm = self._doublings = 0

    def near(self, positions: Integers) -> Integers | None:
        """`None` if this move leads nowhere."""
        arm = self._arm = (self._arms or self._weighed()).pop()
        (kind, repairs), old = _ARMS[arm], positions[self._order]
        self._tries[arm] += 1
        self._ticks[arm] += _TICKS_PER_MOVE
        wished = self._moved(kind, old.copy())
        if not len(changed := np.flatnonzero(wished != old)):
            return None
        if not self._problem.constraints:
            positions = positions.copy()
            positions[self._order] = wished
            return positions
        solver = self._repairer if repairs else self._completer
        before = solver.engine.ticks
        solver.choices["phase"][1 : 1 + len(positions)] = positions
        found = self._repaired(wished, changed) if repairs else self._completed(wished)
        self._ticks[arm] += solver.engine.ticks - before
        return found

    def reward(self) -> None:
        """The last move was for the better."""
        self._gains[self._arm] += 1

    def _weighed(self) -> list[int]:
        rates = self._gains / self._ticks
        weights = (rates + _LEAST_SHARE * rates.max()) * self._tries / self._ticks
        for record in (self._tries, self._gains, self._ticks):
            record *= _MEMORY
        self._gains += (1 - _MEMORY) * _LEAST_SHARE
        self._arms = self._random.choices(
            range(len(_ARMS)), weights.tolist(), k=_MOVES_PER_WEIGHING
        )
        return self._arms

    def _moved(self, kind: int, values: Integers) -> Integers:
        pick = self._random.randrange
        first = pick(len(values))
        start, stop = self._sequences[first]
        if kind in (_CHANGE, _CHANGE_TWO):
            for place in {first, pick(len(values)) if kind == _CHANGE_TWO else first}:
                values[place] = self._other_value(values.item(place), self._sizes[place])
        elif kind < _REVERSE_TOUR:
            low, high = sorted((first, pick(start, stop)))
            self._rearrange(kind, values[low : high + 1])
        elif (tour := _cycle(values[start:stop].tolist(), first - start)) is not None:
            self._rearrange(_REVERSE if kind == _REVERSE_TOUR else _ROTATE, tour[: pick(len(tour))])
            values[start + tour] = np.append(tour[1:], tour[0])
        return values

    def _rearrange(self, kind: int, segment: Integers) -> None:
        if kind == _SWAP:
            segment[0], segment[-1] = segment[-1], segment[0]
        elif kind == _REVERSE:
            segment[:] = segment[::-1]
        else:
            cut = self._random.choice((1, 1, 2, 3, -1, -1, -2, -3))
            segment[:] = np.concatenate([segment[cut:], segment[:cut]])

    def _other_value(self, value: int, size: int) -> int:
        """In a wide domain, steps of every order of magnitude are as likely."""
        if size <= _NARROW:
            return (value + self._random.randrange(1, max(size, 2))) % size
        step = int(size ** self._random.random()) * self._random.choice((-1, 1))
        return min(max(value + step, 0), size - 1)

    @lazy
    def _encoding(self) -> Encoding:
        return Encoding(self._problem, self._budget, assuming=True)

    @lazy
    def _completer(self) -> Solver:
        solver = self._encoding.solver(learning=True, seed=self._seed)
        while solver.propagate(_TICKS_TO_SEARCH) == PAUSED:
            self._budget.check()
        return solver

    @lazy
    def _repairer(self) -> Solver:
        solver = self._encoding.solver(learning=True, seed=self._seed)
        solver.engine.lenient = True
        return solver

    def _completed(self, wished: Integers) -> Integers | None:
        """With values for the variables that it does not move."""
        solver = self._completer
        is_open = solver.open_scope(fixing(1 + self._order, wished)) != EXHAUSTED
        found = self._solution(solver) if is_open else None
        solver.close_scope()
        return found

    def _repaired(self, wished: Integers, changed: Integers) -> Integers | None:
        """Assume the changes, and then the other values in any order, passing over what fails."""
        keys = self._shuffler.random(len(wished))
        keys[changed] -= 1
        turns = keys.argsort()
        variables, values = 1 + self._order[turns], wished[turns]
        literals = fixing(variables, values)
        # Of two bounds one might hold, and push the variable away from values that are free.
        equal = np.flatnonzero(self._encoding.arrays.domains["holes"][variables])
        for row in (2 * equal, 2 * equal + 1):
            literals[row, 0], literals[row, 1] = ~(2 * variables[equal]), values[equal]
        self._repairer.assume(literals)
        return self._solution(self._repairer)

    def _solution(self, solver: Solver) -> Integers | None:
        ticks = _TICKS_TO_SEARCH + _TICKS_PER_VARIABLE * solver.engine.variables
        for _ in range((ticks << self._doublings) // _TICKS_TO_SEARCH):
            if (status := solver.search(_TICKS_TO_SEARCH)) != PAUSED:
                break
            self._budget.check()
        self._doublings = min(self._doublings + 1, _MOST_DOUBLINGS) if status == PAUSED else 0
        return self._encoding.positions(solver.values()) if status == SOLVED else None


def _cycle(successors: list[int], first: int) -> Integers | None:
    """The places in the order of a tour, if the values lead from `first` back to it."""
    tour, count = [first], len(successors)
    while (following := successors[tour[-1]]) != first:
        if following >= count or len(tour) == count:
            return None
        tour.append(following)
    return np.array(tour)
