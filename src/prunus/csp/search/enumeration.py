"""All solutions: counted, in a table, or one by one."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.layout import EXHAUSTED
from prunus.csp.engine.solver import Solver
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import MAX_TABLE_CELLS, ModelError
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.problem import Problem
from prunus.csp.model.result import Solution
from prunus.csp.model.runtime import lazy
from prunus.csp.search.components import split
from prunus.csp.search.encoding import Encoding

_TURN = 500_000
_DENSE = 1e-4
"""Solutions for each tick. Learning cannot reach this."""

_CELLS_AT_ONCE = 1 << 17
_PARTIAL_CELLS = 1 << 21
"""A table that ran out of time is cut to this, so that it can be put together at once."""


class LearningSchedule:
    """When to learn. Learning costs too much where solutions are dense and may be the only hope
    where they are rare, so the two ways take turns, the one that finds more for longer."""

    def __init__(self) -> None:
        self.learning = False
        self._rates = {False: 0.0, True: 0.0}
        self._ticks = self._solutions = self._total = 0

    def take_turn(self, solver: Solver) -> bool:
        """Return whether the search is at its end."""
        ticks, solutions = solver.engine.ticks, solver.engine.solutions
        solver.set_learning(self.learning)
        status = solver.search(_TURN)
        self._note(solver.engine.ticks - ticks, solver.engine.solutions - solutions)
        return status == EXHAUSTED

    def _note(self, ticks: int, solutions: int) -> None:
        self._ticks, self._solutions = self._ticks + ticks, self._solutions + solutions
        self._total += ticks
        rate = self._rates[self.learning] = self._solutions / max(self._ticks, 1)
        stretch = max(_TURN, self._total // 16)
        if not self.learning and rate > _DENSE:
            self._ticks, self._solutions = self._ticks // 2, self._solutions // 2
        elif self._ticks >= stretch * (8 if rate > self._rates[not self.learning] else 1):
            self.learning, self._ticks, self._solutions = not self.learning, 0, 0


class Enumeration:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self._budget = problem, budget
        self.count, self.ticks, self.done = 0, 0, False
        self.batches: list[Integers] = []
        self._schedule = LearningSchedule()

    @lazy
    def _solver(self) -> Solver:
        return Encoding(self.problem, self._budget, enumerating=True).enumerator()

    def count_more(self) -> None:
        done = self._take_turn()
        self._advance(self._solver.engine.solutions - self.count, done)

    def positions_of_more(self, most: int) -> Integers:
        """A row for each. They are counted, but neither checked nor kept."""
        rows, done = self._rows(most)
        self._advance(len(rows), done)
        return rows

    def _rows(self, most: int) -> tuple[Integers, bool]:
        solver, width = self._solver, len(self.problem.indices)
        rows = solver.collect_rows(max(1, min(most, _CELLS_AT_ONCE // (width + 1))))
        done = self._take_turn()
        return rows[: solver.engine.row_count], done

    def list_more(self, most: int) -> None:
        """Add a batch of checked solutions: codes, with a row for each variable."""
        problem, (rows, done) = self.problem, self._rows(most)
        codes = problem.variables.codes(problem.indices, rows.T)
        if codes.shape[1]:
            own = (
                dict(zip(problem.indices.tolist(), codes, strict=True))
                if not problem.is_whole
                else codes
            )
            problem.verify(Assignment(own, self._budget.check))
            self.batches.append(codes)
        self._advance(codes.shape[1], done)

    def _take_turn(self) -> bool:
        self._budget.check()
        done = self._schedule.take_turn(self._solver)
        self.ticks = self._solver.engine.ticks
        return done

    def _advance(self, found: int, done: bool) -> None:
        self.count, self.done = self.count + found, done
        if done:
            del self._solver


class Parts:
    """A problem's solutions combine those of its parts with the values of its free variables."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        self.parts: list[Enumeration] | None = None
        self.free: Integers = np.empty(0, np.int64)
        self._free_count = 1

    def take_turns(self, advance: Callable[[Enumeration], bool]) -> None:
        """In rotation, so that a part with no solution is found early. `advance` says: go on?"""
        waiting = deque(self._split())
        while waiting:
            part = waiting.popleft()
            if advance(part) and not part.done:
                waiting.append(part)
            elif part.count == 0:
                return

    def first_turns(self) -> list[Enumeration]:
        """Count each part for one turn. Return those that still matter to the count."""
        parts = self._split()
        for part in parts:
            part.count_more()
            if part.done and part.count == 0:
                return []
        return [part for part in parts if not part.done]

    def _split(self) -> list[Enumeration]:
        parts, self.free, _ = split(self._problem, self._budget)
        if (over := self._problem.guidance.over) is not None:
            self.free = np.intersect1d(self.free, np.array([x.index for x in over], np.int64))
        sizes, repeats = np.unique(self._problem.variables.sizes(self.free), return_counts=True)
        self._free_count = math.prod(map(pow, sizes.tolist(), repeats.tolist()))
        self.parts = [Enumeration(part, self._budget) for part in parts]
        return self.parts

    @property
    def count(self) -> int:
        if self.parts is None:
            return 0
        return self._free_count * math.prod(part.count for part in self.parts)


def count(problem: Problem, budget: Budget, progress: Callable[[int], object] | None) -> int:
    parts = Parts(problem, budget)

    def advance(part: Enumeration) -> bool:
        part.count_more()
        return True

    return counted(parts, lambda: parts.take_turns(advance), budget, progress)


def counted(
    parts: Parts, work: Callable[[], None], budget: Budget, progress: Callable[[int], object] | None
) -> int:
    def report() -> None:
        if progress is not None:
            progress(parts.count)

    if not budget.run(work, report):
        raise budget.cut_short("counting solutions", parts.count)
    return parts.count


def table(problem: Problem, limit: int | None, budget: Budget) -> NDArray[Any]:
    parts, width = Parts(problem, budget), len(problem.indices)
    most_rows = MAX_TABLE_CELLS // max(width, 1)
    wanted = most_rows + 1 if limit is None else min(limit, most_rows + 1)
    tables: list[NDArray[Any]] = []

    def advance(part: Enumeration) -> bool:
        if part.count < wanted and parts.count < wanted:
            part.list_more(wanted - part.count)
        return part.count < wanted and parts.count < wanted

    def work() -> None:
        parts.take_turns(advance)
        if min(parts.count, wanted) > most_rows:
            raise ModelError(
                f"the table would have more than {MAX_TABLE_CELLS:,} cells, the limit; "
                "pass limit=, or use count() or solutions()"
            )
        tables.append(_combine(problem, parts, min(parts.count, wanted), budget.check))

    if budget.run(work):
        return tables[0]
    rows = min(parts.count, wanted, max(_PARTIAL_CELLS // max(width, 1), 1))
    raise budget.cut_short("listing solutions", _combine(problem, parts, rows, lambda: None))


def _combine(problem: Problem, parts: Parts, rows: int, check: Callable[[], None]) -> NDArray[Any]:
    """The first rows of the product. The largest part changes from row to row."""
    codes = np.empty((len(problem.indices), rows), np.int64)
    period = 1
    for part in reversed(parts.parts or ()) if rows else ():
        period = _spread(codes, part.problem.indices, _first(part.batches, rows), period, check)
    free = parts.free if rows else parts.free[:0]
    codes[free] = problem.variables.codes(free, np.zeros((len(free), 1), np.int64))
    for index in free[problem.variables.sizes(free) > 1][::-1]:
        if period >= rows:  # The rest keep their first values.
            break
        domain = problem.variables.block_of(int(index)).domain
        values = domain.codes_at(np.arange(min(len(domain), -(-rows // period))))
        period = _spread(codes, [index], values[None], period, check)
    return problem.variables.values(codes).T


def _first(batches: list[Integers], count: int) -> Integers:
    ends = np.cumsum([batch.shape[1] for batch in batches])
    return np.concatenate(batches[: ends.searchsorted(count) + 1], axis=1)


def _spread(
    codes: Integers,
    indices: Sequence[int] | Integers,
    own: Integers,
    period: int,
    check: Callable[[], None],
) -> int:
    """Fill in a part's variables, each solution `period` times in a row. Return the next period."""
    rows, count = int(codes.shape[1]), int(own.shape[1])
    in_order = period == 1 and count >= rows
    picks = slice(rows) if in_order or count == 1 else np.arange(rows) // period % count
    step = max(_CELLS_AT_ONCE // rows, 1)
    for start in range(0, len(own), step):
        check()
        codes[indices[start : start + step]] = own[start : start + step, picks]
    return min(period * count, rows)


def solutions(problem: Problem, limit: int | None, budget: Budget) -> Iterator[Solution]:
    """Batches double in size, so the first solution comes at once and the rest come cheaply."""
    whole = Enumeration(problem, budget)
    wanted = math.inf if limit is None else limit

    def work() -> None:
        while not (whole.batches or whole.done):
            whole.list_more(int(min(wanted - whole.count, max(whole.count, 1))))

    given = 0
    budget.restart()  # This line runs only when the iterator is first read.
    while not whole.done and whole.count < wanted:
        if not budget.run(work):
            raise budget.cut_short("listing solutions", given)
        with budget.paused():
            for codes in whole.batches.pop().T if whole.batches else ():
                given += 1
                yield Solution(problem.variables, codes)
