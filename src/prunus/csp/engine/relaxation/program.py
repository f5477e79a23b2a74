"""A flat model as an integer program: a sparse matrix, with bounds on its rows and columns."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import View
from prunus.csp.engine.flat import Flat, Load, Relation, Tour
from prunus.csp.engine.relaxation.linearisation import (
    EQUALITY,
    LARGEST,
    PLAIN,
    UNBOUNDED,
    Linearisation,
    distinct_lines,
)
from prunus.csp.model.domain import Integers

_MOST_SUBSTITUTIONS, _LONGEST_TOUR = 5000, 300


@dataclass
class Rows:
    """`lows <= matrix @ columns <= highs`. The terms are in the order of rows, and then columns."""

    numbers: Integers
    columns: Integers
    coefficients: Integers
    lows: Integers
    highs: Integers
    origins: Integers
    """Two for each row: the constraints that gave its low and its high, or -1."""

    def __len__(self) -> int:
        return len(self.lows)

    @cached_property
    def starts(self) -> Integers:
        return np.append(0, np.bincount(self.numbers, minlength=len(self)).cumsum())

    def totals(self, terms: Integers) -> Integers:
        running = np.append(0, terms.cumsum())  # It may wrap round, and the differences still hold.
        return np.diff(running[self.starts])

    def only(self, rows: NDArray[np.bool_], terms: NDArray[np.bool_] | bool = True) -> Rows:
        kept = rows[self.numbers] & terms
        numbers = (rows.cumsum() - 1)[self.numbers[kept]]
        by_row = self.lows[rows], self.highs[rows], self.origins[rows]
        return Rows(numbers, self.columns[kept], self.coefficients[kept], *by_row)


class Arcs(NamedTuple):
    """What subtour cuts need to know of a tour."""

    columns: Integers
    depot: int | None
    demands: Integers
    capacity: int


class Program:
    """Minimise `costs @ columns + constant`, which is the model's cost in every solution."""

    def __init__(
        self, flat: Flat, lows: Integers, cost: View | None, check_time: Callable[[], None]
    ) -> None:
        linear = Linearisation(flat, lows, check_time)
        rows = self._merge_terms(linear, lows, flat.variables)
        check_time()
        self.is_exact = bool((self.atoms[:, 1] == PLAIN).all() and not flat.opaque().any())
        """Whether the rows are all there is to the model."""
        rows = _joined(self._within_limits(rows))
        check_time()
        self.costs, self.constant = np.zeros(len(self.atoms), np.int64), 0
        if cost is not None:
            rows = self._expand_objective(rows, cost)
        self.rows = self._needed(rows)
        self.tours = list(self._tours([each for _, each in flat.relations]))

    def column_of(self, variable: int) -> int:
        return int(self.atoms[:, 0].searchsorted(variable))

    def _tours(self, relations: list[Relation]) -> Iterator[Arcs]:
        """Each tour once, or once for each load that it carries."""
        for tour in relations:
            if isinstance(tour, Tour) and (size := len(tour.successors)) <= _LONGEST_TOUR:
                arcs, is_required = (
                    self._arcs(tour.successors),
                    ~np.isin(range(size), tour.optional),
                )
                loads = [
                    (load.demands * is_required, load.capacity)
                    for load in relations
                    if isinstance(load, Load) and load[:3] == tour[:3] and load.capacity > 0
                ]
                for load in loads or [(np.zeros(size, np.int64), 1)]:
                    yield Arcs(arcs, tour.depot, *load)

    def _arcs(self, successors: list[View]) -> Integers:
        """By tail and head: the column that says whether the tour takes the arc, or -1."""
        arcs = np.full((len(successors), len(successors)), -1)
        for tail, (side, offset) in enumerate(successors):
            own = np.arange(self.column_of(side >> 1), self.column_of((side >> 1) + 1))
            heads = self.atoms[own, 2] + offset
            known = (self.atoms[own, 1] == EQUALITY) & (heads >= 0) & (heads < len(successors))
            arcs[tail, heads[known]] = own[known]
        return arcs

    def _merge_terms(self, linear: Linearisation, lows: Integers, variables: int) -> Rows:
        """Each variable has a column, and those of its literals follow it."""
        terms, plain = linear.terms, np.zeros((variables, 3), np.int64)
        plain[:, 0], is_indicator = np.arange(variables), linear.terms[:, 2] != PLAIN
        atoms = np.concatenate([plain, terms[is_indicator, 1:4]])
        firsts, ranks = distinct_lines(atoms)
        self.atoms = atoms[firsts]
        is_plain = self.atoms[:, 1] == PLAIN
        self.lows = np.where(is_plain, lows[2 * self.atoms[:, 0]], 0)
        self.highs = np.where(is_plain, -lows[2 * self.atoms[:, 0] + 1], 1)
        self.lows[0] = self.highs[0] = 1
        columns = ranks[terms[:, 1]]
        columns[is_indicator] = ranks[variables:]
        keys = terms[:, 0] * len(self.atoms) + columns
        order = keys.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        coefficients = np.add.reduceat(terms[order, 4], starts) if len(starts) else starts
        first = order[starts[coefficients != 0]]
        origins = np.stack([linear.origins] * 2, axis=1)
        bounds = linear.lows, linear.highs
        return Rows(
            terms[first, 0], columns[first], coefficients[coefficients != 0], *bounds, origins
        )

    def _within_limits(self, rows: Rows) -> Rows:
        """Without the rows that reach too far, and without fixed columns."""
        sizes = np.maximum(np.maximum(-self.lows, self.highs), 1).astype(float)
        reach = np.bincount(
            rows.numbers, np.abs(rows.coefficients) * sizes[rows.columns], len(rows)
        )
        fixed = (self.lows == self.highs)[rows.columns]
        constants = rows.totals(rows.coefficients * self.lows[rows.columns] * fixed)
        rows.lows, rows.highs = (
            np.where(np.abs(ends) == UNBOUNDED, ends, ends - constants)
            for ends in (rows.lows, rows.highs)
        )
        self.is_exact &= bool((reach < LARGEST).all())
        return rows.only(reach < LARGEST, ~fixed)

    def _extremes(self, rows: Rows) -> tuple[Integers, Integers]:
        ends = rows.coefficients * np.stack([self.lows, self.highs])[:, rows.columns]
        return rows.totals(ends.min(axis=0)), rows.totals(ends.max(axis=0))

    def _needed(self, rows: Rows) -> Rows:
        least, most = self._extremes(rows)
        return rows.only((rows.lows > least) | (rows.highs < most))

    def _expand_objective(self, rows: Rows, cost: View) -> Rows:
        """Replace each term that an equation defines as a sum, unless its bound says more."""
        first, self.constant = self.column_of(cost[0] >> 1), cost[1]
        self.costs[first] = (-1 if cost[0] & 1 else 1) * (first > 0)
        uses = np.bincount(rows.columns, minlength=len(self.atoms))
        sizes = np.maximum(np.maximum(-self.lows, self.highs), 1).astype(float)
        reach = sizes[first] + abs(self.constant)
        self.is_exact &= bool(reach < LARGEST)
        definitions = self._definitions(rows, first if uses[first] == 1 else 0)
        waiting, is_used = deque([first]), np.zeros(len(rows), bool)
        is_gone = np.zeros(len(self.atoms), bool)
        for _ in range(_MOST_SUBSTITUTIONS):
            if not waiting:
                break
            column = waiting.popleft()
            term = definitions[int(self.costs[column] < 0), column]
            if term < 0 or is_used[row := rows.numbers[term]]:
                continue
            terms = slice(rows.starts[row], rows.starts[row + 1])
            others, coefficients = rows.columns[terms], rows.coefficients[terms]
            factor = int(self.costs[column] * rows.coefficients[term])
            more = abs(factor) * (np.abs(coefficients) @ sizes[others] + abs(rows.lows[row]))
            if reach + more >= LARGEST or is_gone[others].any():
                continue
            self.costs[others] -= factor * coefficients
            self.constant += factor * rows.lows.item(row)
            reach, is_used[row], is_gone[column] = reach + more, True, True
            waiting += others[definitions[(self.costs[others] < 0) * 1, others] >= 0].tolist()
        return self._without(rows, is_gone & (uses == 1))

    def _definitions(self, rows: Rows, forced: int) -> Integers:
        """For each column, its term in an equation whose other terms keep it within its low; and
        in one that keeps it within its high. Or -1."""
        is_equation = (rows.lows == rows.highs) & (rows.totals(self.atoms[rows.columns, 1]) == 0)
        terms = np.flatnonzero(is_equation[rows.numbers] & (np.abs(rows.coefficients) == 1))
        numbers, columns = rows.numbers[terms], rows.columns[terms]
        (least, most), spans = self._extremes(rows), (self.highs - self.lows)[columns]
        under = most[numbers] - spans <= rows.lows[numbers]
        over = least[numbers] + spans >= rows.lows[numbers]
        holds = np.where(rows.coefficients[terms] > 0, [under, over], [over, under])
        definitions = np.full((2, len(self.atoms)), -1)
        # The least row wins, since one that a column is only a term of tends to come later.
        for end, chosen in enumerate(holds | (columns == forced)):
            definitions[end, columns[chosen][::-1]] = terms[chosen][::-1]
        return definitions

    def _without(self, rows: Rows, columns: NDArray[np.bool_]) -> Rows:
        """Columns that are in one row each, with a coefficient of 1 or -1, become its range."""
        dropped = columns[rows.columns]
        ends = rows.coefficients * dropped * np.stack([self.lows, self.highs])[:, rows.columns]
        rows.lows = rows.lows - rows.totals(ends.max(axis=0))
        rows.highs = rows.highs - rows.totals(ends.min(axis=0))
        return rows.only(np.ones(len(rows), bool), ~dropped)


def _joined(rows: Rows) -> Rows:
    """Rows with the same terms, or their negatives, become one. So two halves make an equation."""
    sizes = np.diff(rows.starts)
    signs = np.where((sizes > 0) & (np.append(rows.coefficients, 0)[rows.starts[:-1]] < 0), -1, 1)
    rows.coefficients = rows.coefficients * signs[rows.numbers]
    rows.lows, rows.highs = np.where(signs > 0, [rows.lows, rows.highs], [-rows.highs, -rows.lows])
    salts = np.random.default_rng(0).integers(1 << 62, size=rows.columns.max(initial=0) + 1)
    _, firsts, ranks = np.unique(rows.totals(salts[rows.columns] * rows.coefficients), True, True)
    own, twins = np.arange(len(rows)), firsts[ranks]
    twins = np.where(sizes[twins] == sizes, twins, own)
    across = np.arange(len(rows.numbers)) + (rows.starts[twins] - rows.starts[:-1])[rows.numbers]
    differs = (rows.columns != rows.columns[across]) | (
        rows.coefficients != rows.coefficients[across]
    )
    twins = np.where(rows.totals(differs.astype(np.int64)) == 0, twins, own)
    for end, (ends, tighter) in enumerate([(rows.lows, np.maximum), (rows.highs, np.minimum)]):
        given = ends.copy()
        tighter.at(ends, twins, given)
        decisive = given == ends[twins]
        rows.origins[twins[decisive], end] = rows.origins[decisive, end]
    return rows.only(twins == own)
