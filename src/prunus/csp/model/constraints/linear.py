"""Many linear comparisons as one condition."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from prunus.csp.model import affine
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import (
    AND,
    MOST_SHOWN,
    OPERATIONS,
    SUM,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.frames import Labelled
from prunus.csp.model.lazy_cells import Comparisons, Selection
from prunus.csp.model.logic import RELATIONS, And
from prunus.csp.model.runtime import in_bulk, lazy
from prunus.csp.model.sparse import Matrix, distinct

_PRODUCTS_AT_ONCE = 1 << 20


class LinearRows(Global):
    """Each row of `matrix` stands in `relation` to zero. There is at least one."""

    title = "all_of"

    def __init__(self, source: Comparisons, rows: Integers, matrix: Matrix | None = None) -> None:
        super().__init__()
        self.owner, self.relation = source.owner, source.relation
        self.source, self._rows = source, rows
        self.matrix = source.differences(rows) if matrix is None else matrix

    @lazy
    def scope(self) -> Integers:
        return distinct(self.matrix.indices)

    def take(self, rows: Integers) -> LinearRows:
        return LinearRows(self.source, self._rows[rows], self.matrix.take(rows))

    def member(self, row: int) -> Expression:
        """A row as the comparison that the user wrote."""
        found: Expression = self.source.cell(self._rows.item(row))
        return found

    def each(self) -> Iterator[Expression]:
        return map(self.member, range(len(self.matrix)))

    def members(self) -> list[Expression]:
        with in_bulk(len(self.matrix)):
            return list(self.each())

    @lazy
    def _on_scope(self) -> Matrix:
        """With places in the scope for indices."""
        return replace(self.matrix, indices=self.scope.searchsorted(self.matrix.indices))

    def holds(self, *codes: Integers) -> Any:
        """Of one array, which has a row for each variable of the scope."""
        (cases,) = codes
        step = max(1, _PRODUCTS_AT_ONCE // (len(self.matrix.indices) + len(self.matrix)))
        verdicts = np.empty(cases.shape[1], bool)
        for at in range(0, len(verdicts), step):
            values = self._on_scope.evaluate(cases[:, at : at + step])
            verdicts[at : at + step] = RELATIONS[self.relation](values, 0).all(axis=0)
        return verdicts

    def decompose(self) -> Expression:
        return And(tuple(self.members()))

    def evaluate(self, assignment: Assignment) -> Any:
        if not isinstance(codes := assignment.codes, np.ndarray):
            own = np.array(np.broadcast_arrays(*(codes[x] for x in self.scope.tolist())), np.int64)
        elif codes.ndim == 1:
            return bool(RELATIONS[self.relation](self.matrix.evaluate(codes), 0).all())
        else:
            own = codes[self.scope]
        verdicts = self.holds(own.reshape(len(own), math.prod(own.shape[1:])))
        return verdicts.reshape(own.shape[1:]) if own.ndim > 1 else bool(verdicts[0])

    def written(self, writer: Writer) -> Text:
        count = len(self.matrix)
        if count == 1:
            return self.member(0).written(writer)
        # The writer leaves out the middle, so no member need be made for it.
        shown = range(count) if count <= MOST_SHOWN else [*range(MOST_SHOWN), count - 1]
        return writer.join(list(map(self.member, shown)), " & ", SUM), AND


def conjuncts_of(condition: Expression) -> Iterator[Expression]:
    """The conditions that were given together: in a list, in an array or by `&`."""
    for part in condition.children() if type(condition) is And else (condition,):
        yield from part.each() if type(part) is LinearRows else (part,)


def _rows_of(value: Any) -> LinearRows | None:
    """The condition that all of an array holds, if it is a large one of linear comparisons."""
    value = value.array if isinstance(value, Labelled) else value
    content = value.lazy if isinstance(value, Array) else None
    if not isinstance(content, Selection) or not isinstance(content.rows, Comparisons):
        return None
    if affine.terms_in(content) < affine.FEWEST_TERMS:
        return None
    return LinearRows(content.rows, content.places.ravel())


OPERATIONS.update(rows=_rows_of)
