"""The variables that choose arcs, and expressions of one such variable as lines of a matrix."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from prunus.csp.model.constraints.base import Global
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.search.local.routing.formulas import Formulas, Terms, total
from prunus.csp.search.local.routing.problem import Mask
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells

_SUCCESSOR, _PREDECESSOR, _FIRST = range(3)


class _Role(NamedTuple):
    kind: int
    place: int
    offset: int


class Arcs:
    """A successor stands for a row, a predecessor for a column, and a first for the one arc from
    the depot. `allowed` says which arcs are possible. Its diagonal is for skipping."""

    def __init__(
        self,
        formulas: Formulas,
        circuit: Global,
        successors: Cells,
        predecessors: Cells | None,
        firsts: Cells | None,
    ) -> None:
        self._formulas = formulas
        self.depot: int | None = getattr(circuit, "depot", None)
        self._roles: dict[int, _Role] = {}
        size = self._size = len(successors.indices)
        self.allowed: Mask = np.ones((size, size), bool)
        np.fill_diagonal(self.allowed, getattr(circuit, "optional", False))
        if self.depot is not None:
            self.allowed[self.depot, self.depot] = True
        for kind, cells in enumerate((successors, predecessors, firsts)):
            for place, (index, offset) in enumerate(np.transpose(cells).tolist() if cells else ()):
                role = _Role(kind, place, offset)
                codes = self._options(role)
                if index != NO_VARIABLE:
                    self._roles[index] = role
                self._keep(role, codes == (formulas.near(index, codes) if index in self else 0))

    def _options(self, role: _Role) -> Integers:
        return np.arange(2 if role.kind == _FIRST else self._size) - role.offset

    def _keep(self, role: _Role, is_kept: Mask) -> None:
        if role.place == self.depot:
            return
        if role.kind == _FIRST:
            is_kept = np.where(np.arange(self._size) == self.depot, is_kept[1], is_kept[0])
        (self.allowed if role.kind == _SUCCESSOR else self.allowed.T)[role.place] &= is_kept

    def __contains__(self, index: int) -> bool:
        return index in self._roles

    def leads_anywhere(self, index: int) -> bool:
        """Whether it is a successor or a predecessor."""
        return index in self._roles and self._roles[index].kind != _FIRST

    def is_backward(self, index: int) -> bool:
        return self._roles[index].kind == _PREDECESSOR

    def place_of(self, index: int) -> int:
        return self._roles[index].place

    def offset_of(self, index: int) -> int:
        return self._roles[index].offset

    def line(self, matrix: Integers, index: int) -> Any:
        return (matrix.T if self.is_backward(index) else matrix)[self._roles[index].place]

    def values(self, expression: Expression, index: int) -> Any:
        """For each option of its one variable. Where that is not allowed, it is arbitrary."""
        return self._formulas.values(expression, {index: self._options(self._roles[index])})

    def covers(self, term: Expression) -> bool:
        return self._roles.keys() >= self._formulas.roots(term)

    def restrict(self, condition: Expression, index: int) -> None:
        self._keep(self._roles[index], self.values(condition, index) != 0)

    def matrix(self, terms: Terms) -> tuple[Integers, int, Terms]:
        """What the terms add for each arc; what they add in any case; and those that it omits."""
        matrix, constant = np.zeros((self._size, self._size), np.int64), 0
        rest: Terms = []
        by_root: dict[int, Terms] = defaultdict(list)
        for term in terms:
            index, *others = self._formulas.roots(term[0]) or [NO_VARIABLE]
            (rest if others or index not in self._roles else by_root[index]).append(term)
        for index, own in by_root.items():
            (kind, place, _), values = self._roles[index], self.values(total(own), index)
            if kind == _FIRST:
                constant += int(values[0])
                matrix[self.depot, place] += (values[1] - values[0]) * (place != self.depot)
            elif place == self.depot:
                constant += int(values[place])
            else:
                self.line(matrix, index)[:] += values
        return matrix, constant, rest
