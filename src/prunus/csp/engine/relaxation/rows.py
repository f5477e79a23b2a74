"""Linear constraints that every solution of a flat problem satisfies."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice, pairwise

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    View,
    equals,
    is_bound,
    is_equality,
    variable_of,
    view_of,
)
from prunus.csp.engine.flat import Cardinality, Distinct, Flat, Lookup, Relation

Terms = list[tuple[int, int]]
"""Columns and their coefficients. Column 0 is the constant 1."""

_MOST_VALUES = 256
_LARGEST_EXCESS = 1000
"""A condition that excuses a greater excess than this leaves nothing of its constraint."""


class _NotLinear(Exception):
    pass


class Rows:
    """Each row is at most 0, or exactly 0. The columns are the engine's variables, and then for
    some of them a 0 or 1 for each value."""

    def __init__(self, flat: Flat, check_time: Callable[[], None]) -> None:
        self._flat = flat
        self.lows = [1, *flat.lows[2::2]]
        self.highs = [1, *(-low for low in flat.lows[3::2])]
        self.rows: list[Terms] = []
        self.exact: list[bool] = []
        self.origins: list[int] = []
        """For each row, the number of the constraint that was being posted, or -1."""
        self._first_values: dict[int, int] = {}
        self._check_time = check_time
        self._origin = -1
        edges, origins = flat.edge_rows()
        for (source, target, weight, *guard), self._origin in zip(
            edges.tolist(), origins.tolist(), strict=True
        ):
            with self._if_linear():
                self._at_most([(source, 1), (target ^ 1, 1)], -weight, (guard[0], guard[1]))
        sizes, literals, origins = flat.clause_rows()
        pairs = map(tuple, literals.tolist())
        for size, self._origin in zip(sizes.tolist(), origins.tolist(), strict=True):
            clause = list(islice(pairs, size))
            with self._if_linear():
                self._add([(0, 1), *_times(-1, self._count(clause))])
        starts, sides, coefficients, *rest = (column.tolist() for column in flat.linear_rows())
        for (start, stop), bound, condition, self._origin in zip(
            pairwise(starts), *rest, strict=True
        ):
            with self._if_linear():
                terms = zip(sides[start:stop], coefficients[start:stop], strict=True)
                self._at_most(terms, bound, tuple(condition))
        for self._origin, relation in flat.relations:
            with self._if_linear():
                self._relation(relation)

    def _if_linear(self) -> suppress:
        self._check_time()
        return suppress(_NotLinear)

    def _relation(self, relation: Relation) -> None:
        match relation:
            case Cardinality(literals, total):
                self._add([*self._count(literals), *_times(-1, self.value(total))], exact=True)
            case Lookup(index, entries, result):
                self._add(
                    [*self._pick(index, entries), *_times(-1, self.value(result))], exact=True
                )
            case Distinct(members):
                least, most = min(map(self._flat.low, members)), max(map(self._flat.high, members))
                for code in range(least, most + 1) if most - least < _MOST_VALUES else ():
                    self._add([(0, -1), *self._count(equals(x, code) for x in members)])

    def _add(self, terms: Terms, exact: bool = False, general: bool = False) -> None:
        merged: dict[int, int] = {}
        for column, coefficient in terms:
            merged[column] = merged.get(column, 0) + coefficient
        self.rows.append([term for term in merged.items() if term[1]])
        self.exact.append(exact)
        self.origins.append(-1 if general else self._origin)

    def value(self, view: View) -> Terms:
        side, offset = view
        return [(0, offset), (side >> 1, -1 if side & 1 else 1)] if side >> 1 else [(0, offset)]

    def _at_most(self, terms: Iterable[tuple[int, int]], bound: int, condition: Literal) -> None:
        row, excess = [(0, -bound)], -bound
        for side, coefficient in terms:
            row += _times(coefficient, self.value((side, 0)))
            excess += coefficient * self._flat.high((side, 0))
        if condition == TRUE:
            self._add(row)
        elif 0 < excess <= _LARGEST_EXCESS:
            self._add([*row, (0, -excess), *_times(excess, self._truth(condition))])

    def _pick(self, index: View, entries: list[int]) -> Terms:
        picks = (_times(entry, self._truth(equals(index, at))) for at, entry in enumerate(entries))
        return [term for terms in picks for term in terms]

    def _count(self, literals: Iterable[Literal]) -> Terms:
        return [term for literal in literals for term in self._truth(literal)]

    def _truth(self, literal: Literal) -> Terms:
        head, value = literal = self._flat.simplified(literal)
        if literal in (TRUE, FALSE):
            return [(0, int(literal == TRUE))]
        variable = variable_of(head)
        low, high = self.lows[variable], self.highs[variable]
        if is_bound(head) and high - low == 1:
            return self.value((head, 1 - value))
        first = self._values_of(variable) - low
        if not is_bound(head):
            return [(first + value, 1)] if is_equality(head) else [(0, 1), (first + value, -1)]
        chosen = range(low, 1 - value) if head & 1 else range(value, high + 1)
        return [(first + each, 1) for each in chosen]

    def _values_of(self, variable: int) -> int:
        """The first of the columns that say which value a variable has."""
        if variable not in self._first_values:
            values, first = range(self.lows[variable], self.highs[variable] + 1), len(self.lows)
            if len(values) > _MOST_VALUES:
                raise _NotLinear
            self._first_values[variable] = first
            self.lows += [0] * len(values)
            self.highs += [1] * len(values)
            one = [(0, -1), *((first + place, 1) for place in range(len(values)))]
            steps = [(first + place, place) for place in range(len(values))]
            linked = [(0, values.start), *steps, *_times(-1, self.value(view_of(variable)))]
            for row in (one, linked):
                self._add(row, exact=True, general=True)
        return self._first_values[variable]


def _times(factor: int, terms: Terms) -> Terms:
    return [(column, factor * coefficient) for column, coefficient in terms]
