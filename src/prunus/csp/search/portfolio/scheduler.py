"""Choosing the subsolvers, and giving them their turns on one thread or several."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.solver import Style
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And, Comparison
from prunus.csp.model.problem import Problem
from prunus.csp.search.portfolio.branch_and_cut import BranchAndCut
from prunus.csp.search.portfolio.column_generation import ColumnGeneration
from prunus.csp.search.portfolio.complete import (
    CDCL,
    STYLES,
    DepthFirst,
    EarliestStart,
    FixedSearch,
    HintSearch,
)
from prunus.csp.search.portfolio.cores import CoreGuided
from prunus.csp.search.portfolio.feasibility_jump import FeasibilityJump
from prunus.csp.search.portfolio.incomplete import (
    BackgroundLocalSearch,
    Backtracking,
    CompleteHint,
    LocalSubsolver,
)
from prunus.csp.search.portfolio.lns import LNS
from prunus.csp.search.portfolio.routing import has_routes, route_searches
from prunus.csp.search.portfolio.subsolver import Component, Subsolver, flattening_ticks
from prunus.csp.search.portfolio.tabu import TabuSearch

LOCAL_METHODS = ("min-conflicts", "hill-climbing", "annealing")
METHODS = ("auto", "branching", "backtracking", *LOCAL_METHODS)

_TURN = 400_000
_OVERHEAD = 5_000
"""Of a turn. It is in ticks, like the rest."""

_HEAD_START = 1_000_000
"""Most problems are solved by the first subsolver in this long, and need no other built."""
_TURNS_ALONE = 3
_LARGE = 20_000


def check_method(method: str, executor: object) -> None:
    if method not in METHODS:
        raise ValueError(f"there is no method {method!r}; there are {', '.join(METHODS)}")
    if executor is not None and method != "auto":
        raise ValueError(f"the method {method!r} cannot be shared among workers; use auto")


def choose_subsolvers(
    component: Component, method: str = "auto", threads: int = 1, seed: int = 0
) -> list[Subsolver]:
    seeds = [seed + (number << 32) for number in range(threads)]
    if method == "backtracking":
        return [Backtracking(component)]
    if method == "branching":
        return [FixedSearch(component, seed)]
    if method != "auto":
        return [LocalSubsolver(component, own, method) for own in seeds]

    # The last number given to each is the tick at which it joins in.
    problem = component.problem
    first = flattening_ticks(problem)
    later = first + _HEAD_START
    chosen: list[Subsolver] = []
    if 0 < len(problem.guidance.hints) == len(problem.indices):
        chosen.append(CompleteHint(component, seed, -math.inf))
    if problem.guidance.hints:
        chosen.append(HintSearch(component, seed, first))
    if problem.guidance.phases:
        chosen.append(FixedSearch(component, seed, first))
    chosen += [TabuSearch(component, seed, first), EarliestStart(component, seed, first)]
    chosen += [CDCL(component, own, first, _styles(n, threads)) for n, own in enumerate(seeds)]
    in_order = DepthFirst(component, seed, later, None)
    chosen += [in_order, DepthFirst(component, seed, later, in_order)]
    chosen.append(BranchAndCut(component, seed, first + _HEAD_START // 5))
    chosen.append(FeasibilityJump(component, seed, later))
    chosen.append(ColumnGeneration(component, seed, later + 4 * _HEAD_START))
    is_vast = len(problem.indices) >= _LARGE and not _looks_linear(problem)
    local_start = 0 if is_vast else later + 4 * _HEAD_START
    if not has_routes(problem):  # It would take their decomposition, which is vast.
        chosen.append(BackgroundLocalSearch(component, seed, local_start))
    chosen += route_searches(component, seeds, later + 4 * _HEAD_START)
    if problem.cost is not None:
        chosen.append(CoreGuided(component, seed, later + 2 * _HEAD_START))
        chosen += [LNS(component, own, later + 4 * _HEAD_START) for own in seeds]
    for subsolver in chosen:  # Without CDCL or a time limit, the rest might never end.
        subsolver.is_essential = isinstance(subsolver, CDCL) and not component.budget.limited
    return chosen


def _looks_linear(problem: Problem) -> bool:
    """Then a large model is quick to flatten, and Feasibility Jump may take it."""
    return all(_is_linear(constraint.condition) for constraint in problem.constraints)


def _is_linear(x: Expression) -> bool:
    if type(x) is And:
        return all(map(_is_linear, x.operands))
    return type(x) is LinearRows or (type(x) is Comparison and x.relation != "!=")


def _styles(thread: int, threads: int) -> Sequence[Style]:
    return STYLES if threads == 1 else [STYLES[thread % len(STYLES)]]


def advance(subsolver: Subsolver) -> None:
    """Give it one turn, and charge that to its clock."""
    weight, ticks = subsolver.weight, 0 if subsolver.has_paid else subsolver.toll()
    subsolver.has_paid = True
    ticks = ticks or round(subsolver.advance(_TURN) * subsolver.drag) + _OVERHEAD
    subsolver.clock += ticks / (weight or 1)
    subsolver.component.ticks += ticks


class Portfolio:
    """Runs the subsolvers of all components. Those of each are chosen at its first turn."""

    def __init__(
        self,
        components: Sequence[Component],
        choose: Callable[[Component], list[Subsolver]],
        budget: Budget,
        threads: int = 1,
    ) -> None:
        self.components, self._choose = components, choose
        self._budget, self._threads = budget, threads
        self._unsolved, self._improving = deque(components), deque[Component]()
        self._subsolvers: dict[Component, list[Subsolver]] = {}
        self._lock = threading.Lock()
        self._retired = 0, 0
        self._errors: list[BaseException] = []
        self.infeasible: Component | None = None
        self.suffices: Callable[[], bool] = lambda: False
        """Asked before each turn: whether the caller is content with what is known."""

    @property
    def effort(self) -> tuple[int, int]:
        """The nodes and conflicts so far."""
        return self._effort_with([s for own in list(self._subsolvers.values()) for s in own])

    def _effort_with(self, active: list[Subsolver]) -> tuple[int, int]:
        nodes, conflicts = self._retired
        return nodes + sum(s.nodes for s in active), conflicts + sum(s.conflicts for s in active)

    def credit(self, nodes: int, conflicts: int) -> None:
        """Count effort that was spent elsewhere."""
        with self._lock:
            self._retired = self._retired[0] + nodes, self._retired[1] + conflicts

    @property
    def is_over(self) -> bool:
        """Whether it has ended early."""
        return self.infeasible is not None or bool(self._errors) or self.suffices()

    def run(self, distribute: Callable[[Portfolio], Callable[[], None]] | None = None) -> None:
        """Until every component is settled or given up, or one is infeasible.

        If the first turns do not suffice, `distribute` gives work for one more thread.
        """
        if not all(self._take_turn() for _ in range(_TURNS_ALONE)):
            return
        jobs = [self._take_turns] * (self._threads - 1) + ([distribute(self)] if distribute else [])
        threads = [threading.Thread(target=self._work, args=(job,), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        self._work(self._take_turns)
        for thread in threads:
            thread.join()
        if self._errors:
            raise self._errors[0]

    def _take_turns(self) -> None:
        while not self._errors and self._take_turn():
            pass

    def _work(self, job: Callable[[], None]) -> None:
        try:
            job()
        except BaseException as error:
            self._errors.append(error)

    def _take_turn(self) -> bool:
        with self._lock:
            subsolver = None if self.suffices() else self._claim()
        if subsolver is None:
            return False
        self._budget.check()
        try:
            advance(subsolver)
        except MemoryError:
            if subsolver.is_essential:
                raise
            subsolver.out_of_memory = True
        with self._lock:
            subsolver.busy = False
            if subsolver.component.infeasible:
                self.infeasible = subsolver.component
        return True

    def _claim(self) -> Subsolver | None:
        """Components with no solution go first, as the others' are of no use without them."""
        for queue in (self._unsolved, self._improving):
            for _ in range(len(queue)):
                if self.infeasible is not None:
                    return None
                component = queue.popleft()
                subsolvers = self._subsolvers_of(component)
                active = [
                    subsolver
                    for subsolver in subsolvers
                    if subsolver.weight and not subsolver.out_of_memory
                ]
                if component.settled or not active:
                    self._retire(component)
                elif queue is self._unsolved and component.incumbent is not None:
                    self._improving.append(component)
                else:
                    queue.append(component)
                    if idle := [subsolver for subsolver in active if not subsolver.busy]:
                        return self._earliest(idle, subsolvers)
        return None

    def _subsolvers_of(self, component: Component) -> list[Subsolver]:
        if component not in self._subsolvers:
            self._subsolvers[component] = self._choose(component)
        return self._subsolvers[component]

    @staticmethod
    def _earliest(idle: list[Subsolver], subsolvers: list[Subsolver]) -> Subsolver:
        chosen = min(idle, key=lambda subsolver: subsolver.clock)
        chosen.busy = True
        for subsolver in subsolvers:
            if not subsolver.weight:  # It saves up no claim while it waits.
                subsolver.clock = max(subsolver.clock, chosen.clock)
        return chosen

    def _retire(self, component: Component) -> None:
        subsolvers = self._subsolvers.pop(component)
        self._retired = self._effort_with(subsolvers)
        if not any(subsolver.busy for subsolver in subsolvers):
            component.release()
