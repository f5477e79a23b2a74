"""What the subsolvers of one component share, and what each must offer."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.memory import load
from prunus.csp.engine.relaxation.linearisation import term_count
from prunus.csp.engine.relaxation.program import Program
from prunus.csp.engine.relaxation.relaxation import KERNELS, LinearRelaxation
from prunus.csp.engine.solver import Solver
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.guidance import Guidance
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.runtime import lazy
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.portfolio.exchange import Exchange

_TINY, _FEW, _BATCH = 8, 16, 256
_INITIAL_REWARD, _PATIENCE = 0.3, 0.2
_MOST_TERMS, _MOST_TERMS_UNSOLVED, _TICKS_PER_TERM = 3_000_000, 8_000_000, 30
_TICKS_TO_FLATTEN = 300
"""For one variable of one constraint."""
_WORTH_OF_GAP, _WORTH_UNSOLVED = 3, 0.1
_UNLIKELY = 10_000_000
"""Where other propagators hold much of the model, the rows wait this much longer."""


def flattening_ticks(problem: Problem) -> int:
    return sum(
        _TICKS_PER_TERM * len(c.condition.matrix.indices)
        if type(c.condition) is LinearRows
        else _TICKS_TO_FLATTEN * len(c.scope)
        for c in problem.constraints
    )


@dataclass(eq=False)
class Candidate:
    """A solution of a component. The cheapest so far is its incumbent."""

    positions: Integers
    cost: int
    values: Integers | None = None
    """Of all the engine's variables, once the engine has seen it."""


class Component:
    """An independent part of a problem, with the incumbent and bound that its subsolvers share."""

    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        improved: Callable[[], None],
        encoding: Encoding | None = None,
    ) -> None:
        self.problem, self.budget, self._improved = problem, budget, improved
        self.incumbent: Candidate | None = None
        self.bound = 0 if problem.cost is None else problem.cost.low
        """No solution costs less."""
        self.infeasible = False
        self.ticks = 0
        """The work that all its subsolvers have done."""
        self.lbd_ratio = 1.0
        """The share of the decisions above a conflict that its clause involves. The nearer it is
        to 1, the less there is to learn."""
        self.explaining = False
        self.suspects: Sequence[Constraint] = problem.constraints
        """If it is infeasible and `explaining`: a guess at the constraints that make it so."""
        self.relaxed: NDArray[np.float64] | None = None
        """The engine's variables in the linear relaxation's solution."""
        self._lock, self._encoding_lock, self._program_lock = (threading.Lock() for _ in range(3))
        self._encoding = encoding
        self._program: Program | None = None

    @property
    def encoding(self) -> Encoding:
        with self._encoding_lock:
            if self._encoding is None:
                self._encoding = Encoding(self.problem, self.budget)
            return self._encoding

    @property
    def is_encoded(self) -> bool:
        return self._encoding is not None

    @lazy
    def exchange(self) -> Exchange:
        return Exchange(self.encoding.arrays.lows)

    @lazy
    def program_ticks(self) -> int:
        """The toll of the subsolvers that need `program`."""
        flat = self.encoding.flat
        is_mixed = bool(flat.propagators or flat.orders)
        return _TICKS_PER_TERM * term_count(flat) + _UNLIKELY * is_mixed

    @property
    def program(self) -> Program | None:
        """The model as linear rows, unless it is too large for those to be worth their memory."""
        most = _MOST_TERMS if self.incumbent is not None else _MOST_TERMS_UNSOLVED
        encoding, is_small = self.encoding, self.program_ticks <= _TICKS_PER_TERM * most
        with self._program_lock:
            if self._program is None and is_small:
                flat, lows = encoding.flat, encoding.arrays.lows
                self._program = Program(flat, lows, encoding.cost, self.budget.check)
            return self._program

    @lazy
    def is_linear(self) -> bool:
        """Whether the program is the whole of the model."""
        program = None if self.encoding.flat.opaque().any() else self.program
        return program is not None and program.is_exact

    def relaxation_for(self, solver: Solver, seed: int) -> LinearRelaxation:
        assert self.program is not None
        load(KERNELS, self.budget)
        return LinearRelaxation(solver, self.program, self.encoding.cost, seed)

    @property
    def settled(self) -> bool:
        return self.infeasible or (self.incumbent is not None and self.incumbent.cost <= self.bound)

    def candidate_at(self, positions: Integers) -> Candidate | None:
        """If that is a solution, by the plain definitions."""
        problem = self.problem
        if np.any((positions < 0) | (positions >= problem.sizes)):
            return None
        codes = np.zeros(len(problem.variables), np.int64)
        codes[problem.indices] = problem.variables.codes(problem.indices, positions)
        assignment = Assignment(codes, self.budget.check)
        if problem.first_broken(assignment) is not None:
            return None
        return Candidate(positions, 0 if problem.cost is None else int(assignment(problem.cost)))

    def offer(self, found: Candidate) -> bool:
        """Return whether it is the best so far."""
        with self._lock:
            if self.incumbent is not None and self.incumbent.cost <= found.cost:
                return False
            self.incumbent = found
        self._improved()
        return True

    def raise_bound(self, bound: int) -> None:
        with self._lock:
            self.bound = max(self.bound, bound)

    def worth(self, bound: int) -> float:
        """The reward for a new bound, by how much of the gap it closes."""
        gain, best = max(bound - self.bound, 0), self.incumbent
        if best is None:
            return _WORTH_UNSOLVED * (gain > 0)
        return min(_WORTH_OF_GAP * gain / max(best.cost - self.bound, 1), 1.0)

    def exhaust(self, beaten: Candidate | None) -> None:
        """A complete search found nothing better than this solution, or nothing at all."""
        if beaten is None:
            self.infeasible = True
        else:
            self.raise_bound(beaten.cost)

    def release(self) -> None:
        self._encoding = self._program = None


def components_for(
    parts: list[Problem], budget: Budget, improved: Callable[[], None]
) -> list[Component]:
    """A search takes a millisecond to set up, so many tiny parts with no cost go in batches."""
    tiny = [part for part in parts if len(part.indices) <= _TINY and part.cost is None]
    if len(tiny) > _FEW:
        batches = (tiny[start : start + _BATCH] for start in range(0, len(tiny), _BATCH))
        batched = set(tiny)
        parts = [*map(_joined, batches), *(part for part in parts if part not in batched)]
    return [Component(part, budget, improved) for part in parts]


def _joined(parts: list[Problem]) -> Problem:
    indices = np.sort(np.concatenate([part.indices for part in parts]))
    constraints = [constraint for part in parts for constraint in part.constraints]
    guidance = Guidance.joined([part.guidance for part in parts])
    return Problem(parts[0].variables, indices, constraints, None, guidance)


class Subsolver:
    """One way to search a component, which can be advanced a turn at a time."""

    def __init__(self, component: Component, seed: int, start: float = 0) -> None:
        self.component, self.seed = component, seed
        self.clock = start
        """Its ticks, each divided by its weight at the time. The earliest subsolver goes next."""
        self.busy = self.has_paid = False
        self.is_essential = True
        """Whether the solve fails if it runs out of memory."""
        self.out_of_memory = False
        """Whether it has run out of memory, and takes no more turns."""
        self.nodes = self.conflicts = 0

    @property
    def weight(self) -> float:
        """Its claim on the time, or 0 if it has nothing to do."""
        return 1.0

    @property
    def drag(self) -> float:
        """How much longer than usual its ticks take."""
        return 1.0

    def toll(self) -> int:
        """What setting up will take. Its first turn only pays this, so it waits until the others
        have had as long, and is spared if they finish."""
        return 0

    def advance(self, ticks: int) -> int:
        """Work for about this long, and return the ticks used."""
        raise NotImplementedError


class Reward:
    """A subsolver's weight. Each gain adds to it, up to `most`, and it decays between gains.

    Gains come ever more rarely, so the decay slows with the time that the last one took to come.
    """

    def __init__(
        self, least: float, half_life: float, at_first: float = _INITIAL_REWARD, most: float = 1.0
    ) -> None:
        self._least, self._most, self._reward = least, most, at_first
        self._shortest = self._half_life = half_life
        self._ticks = 0

    @property
    def weight(self) -> float:
        return self._least + self._reward

    def update(self, ticks: int, gain: float) -> None:
        self._ticks += ticks
        self._reward = min(self._reward * 0.5 ** (ticks / self._half_life) + gain, self._most)
        if gain >= 1:
            self._half_life = max(self._shortest, self._ticks * _PATIENCE)
