"""`Model.explain`: deletion-based extraction of a minimal unsatisfiable subset (MUS).

Constraints are dropped, in batches that double while that works and halve when it does not, and for
good if the rest still conflict. The solver's unsatisfiable core says which of the rest it needed,
which spares most a trial of their own (clause-set refinement).

Whole constraints go first. Only the few that remain are opened, and their members go the same way.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import negation
from prunus.csp.engine.cdcl.layout import PAUSED, REFUTED, SOLVED
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.expressions import Expression
from prunus.csp.model.problem import Constraint, Problem, constraint_of, is_list
from prunus.csp.model.result import Culprit
from prunus.csp.search.components import split
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.portfolio.scheduler import Portfolio, choose_subsolvers
from prunus.csp.search.portfolio.subsolver import components_for, flattening_ticks

_TURN, _TURNS = 400_000, 5
"""A question that the incremental solver cannot answer in these ticks, and twice those of starting
afresh, goes to the whole portfolio."""

_TICKS_FOR_MEMBERS, _TIMES_THE_WHOLES = 1_000_000_000, 4
"""Members can be far harder to sort out than whole constraints, which are an answer too. So they
get only these ticks, and this many times what the wholes took."""

_TICKS_PER_SELECTOR, _TICKS_PER_MEMBER = 100, 1000
_SLICES = 32


class _OutOfTicks(Exception):
    pass


def explain(
    problem: Problem, assumed: Sequence[Constraint], budget: Budget, opens_named: bool
) -> list[str]:
    """An unnamed list of conditions is always opened, and a named one if `opens_named`."""
    extractor = _MUSExtractor(problem, budget)
    answer: list[str] | None = None

    def work() -> None:
        nonlocal answer
        wholes = extractor.among([*problem.constraints, *assumed])
        answer = [Culprit(whole.name) for whole in wholes]
        with suppress(_OutOfTicks):
            ticks = _TICKS_FOR_MEMBERS + _TIMES_THE_WHOLES * extractor.ticks
            answer = _by_members(wholes, _MUSExtractor(problem, budget, ticks), opens_named)

    if not budget.run(work) and (answer is None or budget.interrupted):
        conflict = extractor.conflict
        names = None if conflict is None else [constraint.name for constraint in conflict]
        raise budget.cut_short("explaining the conflict", names)
    return answer or []


def _by_members(wholes: list[Constraint], extractor: _MUSExtractor, opens_named: bool) -> list[str]:
    """Each of the wholes is needed, and so keeps at least one member."""
    members = {whole: [whole] for whole in wholes}
    closed = {
        whole
        for whole in wholes
        if not (is_list(whole.condition) and (opens_named or whole.given_name is None))
    }
    needed = set(wholes)
    while lists := {each for each in needed - closed if is_list(each.condition)}:
        opened = {each: list(extractor.opened(each)) for each in lists}
        for whole, own in members.items():
            members[whole] = [part for each in own for part in opened.get(each, [each])]
        every = [member for own in members.values() for member in own]
        is_finer = len(every) > len(needed)
        needed = set(extractor.minimal(every, needed - lists) if is_finer else every)
        members = {whole: [x for x in own if x in needed] for whole, own in members.items()}
    names: list[str] = []
    for whole, own in members.items():
        blamed = [member.name for member in own]
        if whole.given_name is None:
            names += map(Culprit, blamed)
        else:
            names.append(culprit := Culprit(whole.given_name))
            culprit.members = () if whole in closed else tuple(blamed)
    return names


def _parts(node: Expression) -> Iterable[Expression]:
    """Rows go in slices, so that only those near the conflict ever become objects."""
    if not isinstance(node, LinearRows):
        return node.children()
    if len(node.matrix) <= _SLICES:
        return node.members()
    return map(node.take, np.array_split(np.arange(len(node.matrix)), _SLICES))


class _MUSExtractor:
    def __init__(self, problem: Problem, budget: Budget, most_ticks: float = math.inf) -> None:
        self._problem, self.budget, self._most_ticks = problem, budget, most_ticks
        self._selectors: _Selectors | None = None
        self.conflict: list[Constraint] | None = None
        """The smallest so far."""
        self.ticks = 0

    def among(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """None of them, if they have a solution."""
        conflict = self._solve(constraints)
        return [] if conflict is None else self.minimal(conflict, ())

    def opened(self, constraint: Constraint) -> Iterator[Constraint]:
        for part in _parts(constraint.condition):
            self._spend(_TICKS_PER_MEMBER)
            yield constraint_of(part)

    def minimal(self, conflict: list[Constraint], sure: Collection[Constraint]) -> list[Constraint]:
        """Those that are `sure` are known to be in every conflict among these."""
        needed, batch, self._selectors = set(sure), 1, None
        conflict = self.conflict = self._trimmed(conflict)
        while len(conflict) > 1 and (doubtful := [c for c in conflict if c not in needed]):
            dropped = set(doubtful[-batch:])
            rest = [c for c in conflict if c not in dropped]
            answered, smaller = self._ask(rest, conflict)
            if (smaller := smaller if answered else self._solve(rest)) is not None:
                conflict = self.conflict = smaller
                batch *= 2
            elif len(dropped) == 1:
                needed |= dropped
            else:
                batch = len(dropped) // 2
        return conflict

    def _trimmed(self, conflict: list[Constraint]) -> list[Constraint]:
        """The core of its core, and so on for as long as that halves it."""
        while len(conflict) > 1 and (core := self._ask(conflict, conflict)[1]) is not None:
            if 2 * len(core) > len(conflict):
                return core
            conflict = self.conflict = core
        return conflict

    def _ask(
        self, some: list[Constraint], of: list[Constraint]
    ) -> tuple[bool, list[Constraint] | None]:
        """Whether the incremental solver has an answer; and those that conflict, if any do."""
        if self._selectors is None or 2 * len(of) < self._selectors.size:
            scopes = [np.empty(0, np.int64), *(constraint.scope for constraint in of)]
            problem = Problem(self._problem.variables, np.unique(np.concatenate(scopes)), of)
            self._spend(flattening_ticks(problem))
            self._selectors = _Selectors(problem, self.budget)
        selectors, status = self._selectors, PAUSED
        selectors.select(some)
        self._spend(_TICKS_PER_SELECTOR * selectors.size)
        for _ in range(selectors.turns):
            before, status = selectors.solver.engine.ticks, selectors.solver.search(_TURN)
            self._spend(selectors.solver.engine.ticks - before)
            if status != PAUSED:
                break
        # One question that needs the portfolio makes it likely that the next will too.
        selectors.turns = selectors.most_turns if status != PAUSED else -(-selectors.turns // 2)
        return status in (SOLVED, REFUTED), selectors.core() if status == REFUTED else None

    def _spend(self, ticks: int) -> None:
        self.budget.check()
        self.ticks += ticks
        if self.ticks > self._most_ticks:
            raise _OutOfTicks

    def _solve(
        self, constraints: Sequence[Constraint], guess: bool = True
    ) -> list[Constraint] | None:
        """`None` if there is a solution, or else some of the constraints that have none."""
        whole = Problem(self._problem.variables, self._problem.indices, constraints)
        self._spend(flattening_ticks(whole))
        components = components_for(split(whole, self.budget)[0], self.budget, lambda: None)
        for component in components:
            component.explaining = guess
        portfolio = Portfolio(components, choose_subsolvers, self.budget)
        portfolio.suffices = self._charge_turn
        portfolio.run()
        if portfolio.infeasible is None:
            return None
        conflict, suspects = (
            _wholes(parts, constraints)
            for parts in (portfolio.infeasible.problem.constraints, portfolio.infeasible.suspects)
        )
        self.conflict = conflict
        if len(suspects) < len(conflict):
            return self._solve(suspects, guess=False) or conflict
        return conflict

    def _charge_turn(self) -> bool:
        """It raises, as a portfolio that merely stopped would seem to have found a solution."""
        self._spend(_TURN)
        return False


def _wholes(parts: Sequence[Constraint], constraints: Sequence[Constraint]) -> list[Constraint]:
    origins = {part.origin or part for part in parts}
    return [constraint for constraint in constraints if constraint in origins]


class _Selectors:
    """One solver with a selector literal for each constraint, so that it keeps what it learns."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        encoding = Encoding(problem, budget, guarded=True)
        self._places = {constraint: place for place, constraint in enumerate(problem.constraints)}
        self._on = np.array(encoding.guards, np.int64)
        self._off = np.array([negation(guard) for guard in encoding.guards], np.int64)
        self._selected: list[Constraint] = []
        self.solver, self.size = encoding.solver(learning=True), len(self._places)
        self.turns = self.most_turns = _TURNS + 2 * flattening_ticks(problem) // _TURN

    def select(self, constraints: list[Constraint]) -> None:
        self._selected = constraints
        places = np.fromiter(map(self._places.__getitem__, constraints), np.int64, len(constraints))
        self.solver.assume(np.concatenate([np.delete(self._off, places, 0), self._on[places]]))

    def core(self) -> list[Constraint]:
        off = self.size - len(self._selected)
        return [self._selected[place - off] for place in self.solver.unsat_core() if place >= off]
