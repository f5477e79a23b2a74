"""Generate and test, for a problem with so few assignments that setting up a search takes longer.

NumPy evaluates the constraints' plain definitions on all of them at once.
"""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Assignment
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.problem import Constraint, Problem
from prunus.csp.model.result import Result, Solution
from prunus.csp.model.survey import survey

_MOST_VARIABLES, _MOST_NODES, _MOST_CELLS = 24, 200, 1 << 19
"""A cell is the value of one node of an expression in one assignment."""


def is_tiny(problem: Problem, soft: Sequence[Constraint]) -> bool:
    """Then it takes a millisecond at most, and nothing need watch the clock."""
    guidance, rules = problem.guidance, len(problem.constraints) + len(soft)
    if guidance.hints or guidance.phases:
        return False
    if not 0 < len(problem.indices) <= _MOST_VARIABLES or rules > _MOST_NODES:
        return False
    room = min(_MOST_NODES, _MOST_CELLS // math.prod(problem.sizes.tolist())) - len(problem.indices)
    roots = [each.condition for each in (*problem.constraints, *soft)]
    for root in roots if problem.cost is None else [*roots, problem.cost]:
        if room < 0:
            return False
        nodes = survey(root).nodes
        if any(isinstance(node, Global | Predicate) for node in nodes):  # They may be slow.
            return False
        room -= len(nodes)
    return room >= 0


def solve(
    problem: Problem, sign: int, soft: Sequence[Constraint], seed: int, budget: Budget
) -> Result:
    codes = problem.variables.codes(problem.indices, _positions(tuple(problem.sizes.tolist())))
    every, allowed = Assignment(codes), np.ones(codes.shape[1], bool)
    for constraint in problem.constraints:
        allowed &= every(constraint.condition) != 0
    if not len(best := np.flatnonzero(allowed)):
        return Result(status="unsatisfiable", seconds=budget.spent)
    objective = None
    if problem.cost is not None:
        costs = np.broadcast_to(every(problem.cost), allowed.shape)[best]
        least = int(costs.min())
        best, objective = best[costs == least], sign * least
    chosen = codes[:, best[random.Random(seed).randrange(len(best)) if seed else 0]].copy()
    assignment = Assignment(chosen)
    return Result(
        status="satisfied" if objective is None else "optimal",
        objective=objective,
        bound=objective,
        solution=Solution(problem.variables, chosen),
        violated=tuple(each.name for each in soft if not assignment(each.condition)),
        seconds=budget.spent,
    )


@lru_cache(maxsize=4)
def _positions(sizes: tuple[int, ...]) -> Integers:
    """A row for each variable, and a column for each assignment."""
    return np.indices(sizes, np.int64).reshape(len(sizes), -1)
