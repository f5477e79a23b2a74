"""Stating a slab of linear constraints as rows, with no object for each."""

from __future__ import annotations

import numpy as np

from prunus.csp.formats.flatzinc.program import LIMIT, Slab
from prunus.csp.formats.flatzinc.terms import Term
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.lazy_cells import Comparisons, Sums
from prunus.csp.model.sparse import Matrix
from prunus.csp.model.variables import Variable, Variables

_CONSTANT, _EXPRESSION = -1, -2

_SAFE = LIMIT // 2
"""A row that may reach more is stated alone, where its reach is checked exactly."""


class Columns:
    """What stands for each of a program's variables in the model."""

    def __init__(self, terms: list[Term]) -> None:
        self._indices, self._values, self._reaches = np.array(list(map(_column, terms))).T

    def conditions(self, slab: Slab, owner: Variables) -> tuple[list[LinearRows], list[int]]:
        """Those that hold most of the rows; and the numbers of the rest."""
        matrix = slab.matrix
        sizes = np.abs(matrix.coefficients).astype(float) * self._reaches[matrix.indices]
        sizes[self._indices[matrix.indices] == _EXPRESSION] = np.inf
        fits = (np.add.reduceat(sizes, matrix.starts[:-1]) <= _SAFE) & (
            np.abs(matrix.constants) <= _SAFE
        )
        found = []
        for relation, chosen in (("<=", ~slab.is_equation), ("==", slab.is_equation)):
            if len(rows := np.flatnonzero(chosen & fits)):
                found.append(self._rows(matrix.take(rows), relation, owner))
        return found, np.flatnonzero(~fits).tolist()

    def _rows(self, written: Matrix, relation: str, owner: Variables) -> LinearRows:
        indices = self._indices[written.indices]
        fixed = written.totals(written.coefficients * self._values[written.indices])
        sums = Matrix(written.starts, indices, written.coefficients, fixed)
        left = Sums(owner, sums.keeping(indices != _CONSTANT).merged().without_zeros(), LIMIT)
        right = Sums(None, Matrix.of_constants(written.constants), LIMIT)
        shape = (len(written),)
        comparisons = Comparisons(owner, relation, left.shaped(shape), right.shaped(shape))
        return LinearRows(comparisons, np.arange(len(written)))


def _column(term: Term) -> tuple[int, int, int]:
    """An index, a value that is 0 but for a constant, and a bound on the magnitude."""
    if type(term) is Variable:
        return term.index, 0, max(-term.low, term.high, 1)
    if isinstance(term, int) and abs(term) <= LIMIT:
        return _CONSTANT, int(term), max(abs(term), 1)
    return _EXPRESSION, 0, 1
