"""Posting linear rows all at once."""

from __future__ import annotations

import numpy as np

from prunus.csp.model.constraints.base import Verdicts
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers
from prunus.csp.model.problem import Problem
from prunus.csp.model.sparse import Matrix
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener

_SIDES = {"<=": [(1, 0)], "<": [(1, 1)], ">=": [(-1, 0)], ">": [(-1, 1)], "==": [(1, 0), (-1, 0)]}
"""For each relation with zero, signs and gaps such that `sign * row + gap <= 0`."""

_ROWS_AT_ONCE = 1 << 16
"""The clock is read between such slabs."""

_FEW_EQUATIONS = 2000


@post_global.register(LinearRows)
def post_rows(node: LinearRows, f: Flattener) -> None:
    firsts, steps = f.once("spacing", lambda: _spacing(f.problem))
    count = len(node.matrix)
    for start in range(0, count, _ROWS_AT_ONCE):
        f.budget.check()
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, count))
        matrix = node.matrix.take(rows).without_zeros()
        ranks = _ranks(f.problem, matrix)
        singly = matrix.totals(steps[ranks] == 0) > 0
        if node.relation == "==":
            singly |= _gain_from_more_than_bounds(matrix, f.problem.sizes[ranks], count)
        for row in rows[singly].tolist():
            f.post(node.member(row))
        matrix = matrix.take(np.flatnonzero(~singly))
        ranks = _ranks(f.problem, matrix)
        constants = matrix.constants + matrix.totals(matrix.coefficients * firsts[ranks])
        slopes = matrix.coefficients * steps[ranks]
        for sign, gap in _SIDES[node.relation] if len(matrix) else ():
            f.flat.add_rows(matrix.starts, 1 + ranks, sign * slopes, -sign * constants - gap)


def _ranks(problem: Problem, matrix: Matrix) -> Integers:
    return matrix.indices if problem.is_whole else problem.indices.searchsorted(matrix.indices)


def _spacing(problem: Problem) -> tuple[Integers, Integers]:
    """Each variable's least value, and the step between its values or, if that varies, 0."""
    firsts, steps = np.zeros((2, len(problem.indices)), np.int64)
    for domain, run in problem.variables.runs(problem.indices):
        if isinstance(domain.codes, range):
            firsts[run], steps[run] = domain.codes.start, domain.codes.step
    return firsts, steps


def _gain_from_more_than_bounds(equations: Matrix, sizes: Integers, count: int) -> Verdicts:
    """`x == y + c` also passes on holes and, in a small model, `x - y == z` bounds a difference."""
    lengths, wide = equations.lengths, equations.totals(sizes > 2)
    shifts = (lengths == 2) & (equations.totals(equations.coefficients) == 0)
    found: Verdicts = (wide > 0) & (shifts | ((lengths == 3) & (count <= _FEW_EQUATIONS)))
    return found
