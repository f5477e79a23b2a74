"""A Python function as the objective, of which nothing is known but its values.

Local search proposes a change, and the engine repairs it to a solution, so the function sees no
other. Late acceptance (Burke and Bykov, 2017) only compares values, and so suits any scale. Trying
every solution is the one proof, and it is done once that costs little more than the search has.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.guidance import Guidance
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.result import Result, Solution, Status
from prunus.csp.model.survey import scope_of
from prunus.csp.model.variables import Variable
from prunus.csp.search.enumeration import Enumeration
from prunus.csp.search.repair import Neighbours
from prunus.csp.search.solving import Options, Solve

_FEW_SOLUTIONS, _SOLUTIONS_PER_MOVE, _WORTH_A_PROOF = 500, 8, 200_000
"""All are tried at once if there are so few, later if there are so many for each move so far, and
before giving up if there are no more than the last."""

_MOVES_PER_TURN_OF_COUNTING = 2000
_IDLE_PER_VARIABLE, _IDLE_PER_FAILURE = 15, 0.2
_PATIENCE, _PATIENCE_PER_VARIABLE = 10_000, 300
_KICK = 4
"""Moves from the best solution to where the next descent starts."""

_MOST_CACHED_BYTES, _BYTES_PER_ENTRY = 1 << 26, 150


class _Trial(NamedTuple):
    positions: Integers
    cost: Any
    """`None` where the function is undefined."""

    def is_below(self, other: _Trial) -> bool:
        return self.cost is not None and (other.cost is None or self.cost < other.cost)


class BlackBox:
    """The cost is the function's value times `sign`, plus the soft constraints' `fines`."""

    def __init__(
        self,
        problem: Problem,
        function: Predicate,
        fines: Ratio,
        sign: int,
        soft: Sequence[Constraint],
        assumptions: Sequence[Constraint] | None,
        options: Options,
        budget: Budget,
    ) -> None:
        quiet = replace(options, progress=None)
        self._first = Solve(problem, 1, soft, assumptions, quiet, budget)
        self._problem = replace(problem.under(assumptions or ()), guidance=Guidance())
        self._function, self._fines, self._sign, self._soft = function, fines, sign, soft
        self._options, self._budget = options, budget
        given = [x.index for x in function.operands if isinstance(x, Variable)]
        self._plain = np.array(given, np.int64) if len(given) == len(function.operands) else None
        read = [*given, *scope_of(function).tolist(), *scope_of(fines.numerator).tolist()]
        self._order = np.array(list(dict.fromkeys(read)), np.int64)
        self._known: dict[bytes, Any] = {}
        self._best = _Trial(self._order, None)
        self._moves = self._moves_to_best = 0
        self._is_exhausted = self._is_reporting = False

    def run(self, kept: list[Any]) -> Result:
        self._start = self._first.run([])
        if self._start.solution is None:
            return self._start
        problem = self._problem
        start = problem.variables.positions(problem.indices, self._start.solution._codes)
        if not self._budget.exhausted:
            self._budget.run(lambda: self._search(start), self._report)
        return self._result()

    def _search(self, start: Integers) -> None:
        problem, budget, current = self._problem, self._budget, self._tried(start)
        over = tuple(problem.variables[index] for index in self._order.tolist())
        projected = replace(problem, guidance=Guidance(over=over))
        counter, turns, history = Enumeration(projected, budget), 0, 1
        neighbours = Neighbours(problem, self._order, budget, self._options.seed)
        while True:
            idle = self._moves - self._moves_to_best
            patience = max(_PATIENCE + _PATIENCE_PER_VARIABLE * len(over), 2 * self._moves_to_best)
            gives_up = not budget.limited and idle > patience
            most = max(_FEW_SOLUTIONS, _SOLUTIONS_PER_MOVE * self._moves, _WORTH_A_PROOF * gives_up)
            while not counter.done and counter.count <= most:
                if turns > self._moves // _MOVES_PER_TURN_OF_COUNTING + 100 * gives_up:
                    break
                counter.count_more()
                turns += 1
            if counter.done and counter.count <= most:
                self._try_all(Enumeration(projected, budget))
            if self._is_exhausted or gives_up:
                return
            self._descend(neighbours, current, history)
            current, history = self._best if self._best.cost is not None else current, 2 * history
            for _ in range(_KICK):
                current = self._step(neighbours, current)

    def _try_all(self, listing: Enumeration) -> None:
        while not listing.done:
            for positions in listing.positions_of_more(_FEW_SOLUTIONS):
                self._tried(positions)
        self._is_exhausted = True

    def _descend(self, neighbours: Neighbours, current: _Trial, length: int) -> None:
        """Take a move that is no worse than the present, or better than `length` moves ago."""
        history, moves, idle = [current] * length, 0, 0.0
        while idle < _IDLE_PER_VARIABLE * len(self._order) + 2 * length + moves // 20:
            if (trial := self._step(neighbours, current)) is current:
                idle += _IDLE_PER_FAILURE
                continue
            slot, moves, idle = moves % length, moves + 1, idle + 1
            if trial.is_below(current):
                neighbours.reward()
            if not current.is_below(trial) or trial.is_below(history[slot]):
                current = trial
            if current.is_below(history[slot]):
                history[slot], idle = _Trial(self._order, current.cost), 0  # Only the cost is read.

    def _step(self, neighbours: Neighbours, current: _Trial) -> _Trial:
        self._budget.check()
        self._moves += 1
        found = neighbours.near(current.positions)
        return current if found is None else self._tried(found)

    def _tried(self, positions: Integers) -> _Trial:
        if (key := positions[self._order].tobytes()) not in self._known:
            self._budget.check()
            if len(self._known) * (len(key) + _BYTES_PER_ENTRY) > _MOST_CACHED_BYTES:
                self._known.clear()
            self._known[key] = self._cost(positions)
        trial = _Trial(positions, self._known[key])
        if trial.is_below(self._best):
            self._best, self._moves_to_best = _Trial(positions.copy(), trial.cost), self._moves
            if self._options.progress is not None and not self._is_reporting:
                self._is_reporting = True
                self._budget.post(self._report)
        return trial

    def _cost(self, positions: Integers) -> Any:
        codes = self._problem.variables.codes(self._problem.indices, positions)
        assignment = Assignment(codes, self._budget.check)
        if self._plain is not None:
            value = self._function.number(codes[self._plain].tolist())
        else:
            value = self._function.number([int(assignment(x)) for x in self._function.operands])
        if value is None or not self._soft:
            return value if value is None or self._sign > 0 else -value
        fine = assignment(self._fines)
        if not (type(fine) in (int, type(value)) or type(value) is int):
            value, fine = float(value), float(fine)
        return self._sign * value + fine

    def _report(self) -> None:
        if self._options.progress is not None:
            self._options.progress(self._result())
            self._is_reporting = False

    def _result(self) -> Result:
        is_proven, best, problem = self._is_exhausted, self._best, self._problem
        status: Status = "unsatisfiable" if is_proven else "unknown"
        solution, objective, violated = None, None, tuple[str, ...]()
        if best.cost is not None:
            codes = problem.variables.codes(problem.indices, best.positions)
            problem.verify(assignment := Assignment(codes))
            status = "optimal" if is_proven else "satisfied"
            solution = Solution(problem.variables, codes)
            objective = best.cost if self._sign > 0 else -best.cost
            violated = tuple(soft.name for soft in self._soft if not assignment(soft.condition))
        return Result(
            status=status,
            objective=objective,
            bound=objective if is_proven else None,
            solution=solution,
            violated=violated,
            nodes=self._start.nodes + self._moves,
            conflicts=self._start.conflicts,
            seconds=self._budget.spent,
            interrupted=self._budget.interrupted,
        )
