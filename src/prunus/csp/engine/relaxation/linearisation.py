"""Linear rows that all solutions of a flat model satisfy, over its variables and literals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise

import numpy as np

from prunus.csp.engine.cdcl.domains import (
    Literal,
    View,
    at_least,
    equals,
    view_of,
)
from prunus.csp.engine.flat import (
    Allowed,
    Cardinality,
    Distinct,
    Flat,
    Lookup,
    Maximum,
    Product,
    Relation,
    Selection,
)
from prunus.csp.model.domain import Integers

PLAIN, EQUALITY, BOUND, HIDDEN = range(4)
"""An *atom* is a variable, a kind and a value. It stands for the variable itself, for 1 where
`variable == value` or `variable >= value`, or for 1 where a table takes one of its rows."""

UNBOUNDED = 1 << 61
LARGEST = 1 << 50
"""No row may reach beyond this, so that floats hold it exactly and integers can add up many."""

_ITSELF, _UNNAMED = -UNBOUNDED, -2
"""A term is a literal or, with the first as its value, a side. With the second as its head, it is a
hidden atom."""

_MOST_VALUES, _MOST_TERMS, _MOST_TABLE_CELLS = 1024, 150_000, 30_000
_SLOWER = 10
"""How much longer a term of a relation takes than one of a row."""


def term_count(flat: Flat) -> int:
    """About how large the linearisation is, by the time that it takes."""
    slots = min(2 * sum(map(len, flat.holes.values())), _MOST_TERMS) * bool(flat.relations)
    return (
        len(flat.terms) + len(flat.literals) + len(flat.edges) + len(flat.lows)
    ) // 2 + _SLOWER * slots


class Linearisation:
    """`terms` has a row, an atom and a coefficient in each line. Variable 0 stands for 1."""

    def __init__(self, flat: Flat, lows: Integers, check_time: Callable[[], None]) -> None:
        self._flat, self._lows = flat, lows
        self._has_holes = np.zeros(flat.variables, bool)
        self._has_holes[list(flat.holes)] = True
        self._terms: list[Integers] = []
        self._rows: list[Integers] = []
        self._listed_terms: list[tuple[int, int, int, int]] = []
        self._listed_rows: list[tuple[int, int, int]] = []
        self._origin, self._hidden = -1, 0
        self._table_cells = sum(r.rows.size for _, r in flat.relations if isinstance(r, Allowed))

        self._add_columns()
        check_time()
        for self._origin, relation in flat.relations:
            check_time()
            if len(self._listed_terms) < _MOST_TERMS:
                self._add_relation(relation)
        self._flush()
        encoded = {atom[0] for atom in self._indicators() if atom[1] == EQUALITY}
        for self._origin, relation in flat.relations:
            if isinstance(relation, Distinct) and len(self._listed_terms) < _MOST_TERMS:
                check_time()
                self._add_distinct(relation.members, encoded)
        self._flush()
        self._origin = -1
        for variable, atoms in groupby(self._indicators(), lambda atom: atom[0]):
            check_time()
            self._link(view_of(variable), list(atoms))
        self._flush()
        self.terms = np.concatenate(self._terms)
        self.lows, self.highs, self.origins = np.concatenate(self._rows).T

    # Rows, edges and clauses, in bulk.

    def _add_columns(self) -> None:
        rows = self._flat.linear_rows()
        numbers = np.repeat(np.arange(len(rows.bounds)), np.diff(rows.starts))
        self._add_conditional(numbers, rows.sides, rows.coefficients, *rows[3:])
        edges, origins = self._flat.edge_rows()
        numbers, sides = np.arange(2 * len(edges)) // 2, (edges[:, :2] ^ (0, 1)).ravel()
        self._add_conditional(
            numbers, sides, np.ones_like(sides), -edges[:, 2], edges[:, 3:], origins
        )
        sizes, literals, origins = self._flat.clause_rows()
        numbers = np.repeat(np.arange(len(sizes)), sizes)
        self._add(_table(numbers, *literals.T, 1), _table(1, UNBOUNDED, origins))

    def _add_conditional(
        self,
        numbers: Integers,
        sides: Integers,
        coefficients: Integers,
        bounds: Integers,
        conditions: Integers,
        origins: Integers,
    ) -> None:
        """Where its condition fails, a row's bound rises by all that the row could exceed it by."""
        excess = -bounds
        np.subtract.at(excess, numbers, coefficients * self._lows[sides ^ 1])
        excess = np.where(conditions[:, 0] != 0, np.maximum(excess, 0), 0)
        excused = np.flatnonzero(excess)
        terms = _table(numbers, sides, _ITSELF, coefficients)
        switches = _table(excused, *conditions[excused].T, excess[excused])
        self._add(np.concatenate([terms, switches]), _table(-UNBOUNDED, bounds + excess, origins))

    def _add(self, terms: Integers, rows: Integers) -> None:
        numbers, heads, values, coefficients = terms.T
        atoms, signs, constants = self._atoms(heads, values)
        numbers = numbers + sum(map(len, self._rows))
        self._terms.append(_table(numbers, *atoms, signs * coefficients)[signs != 0])
        self._terms.append(_table(numbers, 0, PLAIN, 0, constants * coefficients)[constants != 0])
        self._rows.append(rows)

    def _atoms(self, heads: Integers, values: Integers) -> tuple[Integers, Integers, Integers]:
        """Each side or literal as an atom times a sign, plus a constant. A literal that says the
        same as another has the same atom. Sides of fixed variables keep theirs."""
        itself, hidden, bounds = values == _ITSELF, heads == _UNNAMED, heads >= 0
        variables = np.where(bounds, heads, ~heads) >> 1
        low, high = self._lows[2 * variables], -self._lows[2 * variables + 1]
        flipped = ((heads & 1 == 1) == bounds) & ~hidden
        values = np.where(bounds & flipped & ~itself, 1 - values, values)
        is_literal, two_values = ~itself & ~hidden, high - low == 1
        by_value = is_literal & bounds & (two_values | self._has_holes[variables])
        above_low, at_high = by_value & (values == low + 1), by_value & (values == high)
        flipped ^= above_low & ~at_high
        values = np.where(above_low & ~at_high, low, values)
        bounds = bounds & ~above_low & ~at_high
        never = is_literal & ((values > high) | (~bounds & (values < low)))
        always = is_literal & ~never & np.where(bounds, values <= low, low == high)
        binary = is_literal & two_values & ~never & ~always
        flipped ^= binary & (values == low)
        signs = np.where(flipped, -1, 1)
        constants = np.where(itself, 0, flipped + signs * (always - binary * low))
        plain = itself | binary
        kinds = np.select([plain, hidden, bounds], [PLAIN, HIDDEN, BOUND], EQUALITY)
        signs[never | always | (itself & (variables == 0))] = 0
        return np.stack([variables, kinds, np.where(plain, 0, values)]), signs, constants

    def _indicators(self) -> list[list[int]]:
        atoms = np.concatenate([terms[terms[:, 2] != PLAIN, 1:4] for terms in self._terms])
        atoms = atoms[atoms[:, 1] != HIDDEN]
        found: list[list[int]] = atoms[distinct_lines(atoms)[0]].tolist()
        return found

    # The other constraints, a row at a time.

    def _row(
        self,
        views: Iterable[tuple[View, int]],
        literals: Iterable[tuple[Literal, int]] = (),
        low: int = -UNBOUNDED,
        high: int = UNBOUNDED,
    ) -> None:
        number, constant = len(self._listed_rows), 0
        terms = [(number, *literal, factor) for literal, factor in literals]
        for (side, offset), factor in views:
            terms.append((number, side, _ITSELF, factor))
            constant += factor * offset
        ends = [end - constant if abs(end) != UNBOUNDED else end for end in (low, high)]
        if all(abs(x) < LARGEST or abs(x) == UNBOUNDED for x in (*ends, *(t[3] for t in terms))):
            self._listed_terms += terms
            self._listed_rows.append((ends[0], ends[1], self._origin))

    def _flush(self) -> None:
        terms, rows = np.array(self._listed_terms, np.int64), np.array(self._listed_rows, np.int64)
        self._add(terms.reshape(-1, 4), rows.reshape(-1, 3))
        self._listed_terms, self._listed_rows = [], []

    def _ends(self, view: View) -> tuple[int, int]:
        return self._lows.item(view[0]) + view[1], view[1] - self._lows.item(view[0] ^ 1)

    def _values(self, view: View) -> Sequence[int]:
        """Of an upright view, if each has a literal and they are few. Or else none."""
        low, high = self._ends(view)
        if high - low > 1 and not self._has_holes[view[0] >> 1]:
            return ()
        only = self._flat.only.get(view[0] >> 1)
        values = range(low, high + 1) if only is None else [code + view[1] for code in only]
        return values if len(values) <= _MOST_VALUES else ()

    def _add_relation(self, relation: Relation) -> None:
        match relation:
            case Cardinality(literals, total):
                self._row([(total, -1)], [(literal, 1) for literal in literals], 0, 0)
            case Lookup(index, entries, result) if places := self._values(index):
                picks = [
                    (equals(index, at), entries[at]) for at in places if 0 <= at < len(entries)
                ]
                self._row([(result, -1)], picks, 0, 0)
            case Selection(index, views, result) if places := self._values(index):
                ends = [
                    (equals(index, at), self._ends(views[at]))
                    for at in places
                    if 0 <= at < len(views)
                ]
                self._row([(result, -1)], [(pick, low) for pick, (low, _) in ends], high=0)
                self._row([(result, -1)], [(pick, high) for pick, (_, high) in ends], low=0)
            case Maximum(members, result):
                for member in members:
                    self._row([(member, 1), (result, -1)], high=0)
            case Product(x, y, result):  # McCormick's envelope.
                for sign_x, a in zip((1, -1), self._ends(x), strict=True):
                    for sign_y, b in zip((1, -1), self._ends(y), strict=True):
                        sign = sign_x * sign_y
                        if abs(a * b) < LARGEST:
                            terms = [(x, sign * b), (y, sign * a), (result, -sign)]
                            self._row(terms, high=sign * a * b)
            case Allowed(views, rows) if self._table_cells <= _MOST_TABLE_CELLS:
                self._add_table(views, rows)

    def _add_table(self, views: list[View], rows: Integers) -> None:
        """A mixture of its rows. Along the tables of a `regular`, that is a flow."""
        taken = [(_UNNAMED, self._hidden + place) for place in range(len(rows))]
        self._hidden += len(rows)
        self._row((), [(row, 1) for row in taken], 1, 1)
        for view, column in zip(views, rows.T.tolist(), strict=True):
            supports: dict[int, list[tuple[Literal, int]]] = {x: [] for x in self._values(view)}
            if not supports:
                self._row([(view, -1)], zip(taken, column, strict=True), 0, 0)
                continue
            for row, value in zip(taken, column, strict=True):
                supports.setdefault(value, []).append((row, 1))
            for value, terms in supports.items():
                self._row((), [(equals(view, value), -1), *terms], 0, 0)

    def _add_distinct(self, members: Sequence[View], encoded: set[int]) -> None:
        """Rows for single values say nothing unless other rows speak of those values too."""
        lows, highs = zip(*map(self._ends, members), strict=True)
        steps, least, most = sum(range(len(members))), min(lows), max(highs)
        total = [(member, 1) for member in members]
        self._row(total, (), len(members) * least + steps, len(members) * most - steps)
        values = list(map(self._values, members))
        if all(values) and 2 * sum(view[0] >> 1 in encoded for view in members) > len(members):
            takers: dict[int, list[tuple[Literal, int]]] = {}
            for member, own in zip(members, values, strict=True):
                for value in own:
                    takers.setdefault(value, []).append((equals(member, value), 1))
            for terms in takers.values():
                self._row((), terms, int(len(takers) == len(members)), 1)

    def _link(self, view: View, atoms: list[list[int]]) -> None:
        """Tie the atoms of one variable's literals to the variable, and to each other."""
        (low, high), every = self._ends(view), self._values(view)
        named = [value for _, kind, value in atoms if kind == EQUALITY]
        is_complete = 0 < len(every) <= 2 * len(named)
        values = every if is_complete else named
        if values:
            self._row((), [(equals(view, value), 1) for value in values], int(is_complete), 1)
            rises = [(equals(view, value), low - value) for value in values]
            self._row([(view, 1)], rises, low, low if is_complete else UNBOUNDED)
        if values and not is_complete:
            self._row(
                [(view, 1)], [(equals(view, value), high - value) for value in values], high=high
            )
        steps = [value for _, kind, value in atoms if kind == BOUND]
        reached = [at_least(view, step) for step in steps]
        if is_complete:
            for step, literal in zip(steps, reached, strict=True):
                above = [(equals(view, value), 1) for value in values if value >= step]
                self._row((), [(literal, -1), *above], 0, 0)
        elif steps:
            for lower, higher in pairwise(reached):
                self._row((), [(higher, 1), (lower, -1)], high=0)
            drops = (-np.diff([low, *steps, high + 1])).tolist()
            self._row([(view, 1)], zip(reached, drops[:-1], strict=True), low=low)
            self._row([(view, 1)], zip(reached, drops[1:], strict=True), high=steps[0] - 1)


def _table(*columns: Integers | int) -> Integers:
    return np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.int64, copy=False)


def distinct_lines(table: Integers) -> tuple[Integers, Integers]:
    """A line of each kind, in order; and the rank of every line's kind."""
    order = np.lexsort(table.T[::-1])
    is_new = np.ones(len(table), bool)
    is_new[1:] = (table[order[1:]] != table[order[:-1]]).any(axis=1)
    ranks = np.empty(len(table), np.int64)
    ranks[order] = is_new.cumsum() - 1
    return order[is_new], ranks
