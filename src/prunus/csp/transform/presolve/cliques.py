"""At-most-one rows, each extended to a maximal clique of the graph of conflicts among Booleans.

A clique takes the place of all the rows within it, and is stronger than them in the relaxation
(Achterberg and others, *Presolve Reductions in Mixed Integer Programming*, 2020). A node is a
side with two values, and stands for the higher.
"""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import TRUE
from prunus.csp.engine.columns import (
    ROW,
    Columns,
    Row,
    Store,
    add_row,
    add_term,
    is_at_most_one,
)
from prunus.csp.transform.presolve.normalisation import drop
from prunus.native.memory import address_of
from prunus.native.structs import Pointer, Struct, inline, routine

_WORK, _EARNED = 10_000_000, 300
"""Looks at a neighbour, of a nanosecond or two each: at first, and for each term replaced."""

_PER_ROW = 10
"""What fetching a row is worth in those."""

_GROWTH = 2
"""A clique may have this many times the terms of the rows that it replaces."""


class Graph(Struct):
    first: Pointer[int]  # by side, where its rows start in `rows`
    rows: Pointer[int]
    stamps: Pointer[int]  # by side
    members: Pointer[int]  # those of the clique, and after them the candidates to join it
    counts: Pointer[int]  # by row, how many of its terms are in the clique
    states: Pointer[int]  # by row
    work: int
    stamp: int


_OTHER, _LIVE, _REPLACED = range(3)


def merge_cliques(columns: Columns) -> int:
    sides, rows = len(columns.lows), len(columns.rows) // ROW
    first, states = np.zeros(sides + 2, np.int64), np.zeros(rows, np.int64)
    if not (terms := columns.run(count_conflicts, address_of(first), address_of(states))):
        return 0
    rooms = [np.zeros(size, np.int64) for size in (terms, sides, sides, rows)]
    graph = np.array([*map(address_of, (first, *rooms, states)), _WORK, 0], np.int64)
    room = int(np.count_nonzero(states)), _GROWTH * terms, 0, 0, 0
    return columns.run(extend_cliques, address_of(graph), room=room)


def count_conflicts(s: Store, first: Pointer[int], states: Pointer[int]) -> int:
    """Find the at-most-one rows, and return the number of their terms.

    Each side's start in `first` is one place late, where filling in its rows will move it on.
    """
    for number in range(s.row_count):
        row = s.rows[number]
        if is_at_most_one(s, row):
            states[number] = _LIVE
            for place in range(row.start, row.start + row.size):
                first[s.terms[place].side + 2] += 1
    for side in range(s.side_count):
        first[side + 2] += first[side + 1]
    return first[s.side_count + 1]


def extend_cliques(s: Store, g: Graph) -> int:
    """Return how many rows were replaced."""
    count, replaced = s.row_count, 0
    for number in range(count):
        row = s.rows[number]
        for place in range(row.start, row.start + row.size * (g.states[number] == _LIVE)):
            side = s.terms[place].side
            g.rows[g.first[side + 1]] = number
            g.first[side + 1] += 1
    for number in range(count):
        if g.states[number] == _LIVE and g.work > 0:
            _replace(s, g, number, _extend(s, g, s.rows[number]))
    for number in range(count):
        if g.states[number] == _REPLACED:
            drop(s.rows[number])
            replaced += 1
    return replaced


@inline
def _extend(s: Store, g: Graph, row: Row) -> int:
    """Greedily, and return the size of the clique."""
    g.stamp += 1
    rarest = s.terms[row.start].side
    for place in range(row.size):
        side = g.members[place] = s.terms[row.start + place].side
        g.stamps[side] = g.stamp
        if g.first[side + 1] - g.first[side] < g.first[rarest + 1] - g.first[rarest]:
            rarest = side
    end = row.size
    for at in range(g.first[rarest], g.first[rarest + 1]):
        other = s.rows[g.rows[at]]
        g.work -= other.size + _PER_ROW
        for place in range(other.start, other.start + other.size):
            side = s.terms[place].side
            if g.stamps[side] != g.stamp:
                g.stamps[side], g.members[end] = g.stamp, side
                end += 1
    member = 0
    while max(member + 1, row.size) < end and g.work > 0:
        if g.members[member] != rarest:
            end = _keep_neighbours(s, g, g.members[member], max(member + 1, row.size), end)
        member += 1
    return end if max(member + 1, row.size) >= end else row.size


@routine
def _keep_neighbours(s: Store, g: Graph, side: int, start: int, end: int) -> int:
    """Of the candidates between these places. Return where they end then."""
    g.stamp += 1
    stamp, stamps, terms = g.stamp, g.stamps, s.terms
    for at in range(g.first[side], g.first[side + 1]):
        other = s.rows[g.rows[at]]
        g.work -= other.size + _PER_ROW
        for place in range(other.start, other.start + other.size):
            stamps[terms[place].side] = stamp
    kept = start
    for place in range(start, end):
        if stamps[g.members[place]] == stamp:
            g.members[kept] = g.members[place]
            kept += 1
    return kept


@inline
def _replace(s: Store, g: Graph, number: int, size: int) -> None:
    within = 0
    for member in range(size):
        side = g.members[member]
        g.work -= _PER_ROW * (g.first[side + 1] - g.first[side])
        for at in range(g.first[side], g.first[side + 1]):
            other = g.rows[at]
            g.counts[other] += 1
            if g.counts[other] == s.rows[other].size and g.states[other] == _LIVE:
                within += g.counts[other]
    row = s.rows[number]
    pays = size <= _GROWTH * within and (size > row.size or within > size)
    for member in range(size):
        side = g.members[member]
        for at in range(g.first[side], g.first[side + 1]):
            other = g.rows[at]
            if pays and g.counts[other] == s.rows[other].size:
                g.states[other] = _REPLACED
            g.counts[other] = 0
    if pays:
        g.work += _EARNED * within
        clique = add_row(s, 1, TRUE, row.origin)
        for member in range(size):
            add_term(s, clique, g.members[member], 1)
            clique.bound += s.lows[g.members[member]]
