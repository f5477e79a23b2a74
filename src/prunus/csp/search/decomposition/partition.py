"""Finding the blocks of a program: groups of columns that have most rows to themselves."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.relaxation.program import Program, Rows
from prunus.csp.model.domain import Integers
from prunus.csp.search.decomposition.diagrams import NONE, Diagram, UnfitError, diagram_of
from prunus.csp.search.slacks import SoftProgram, inlined, terms_of
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.structs import Pointer, Struct

_RESOLUTION = 0.5
"""Below 1, so that one person's long roster does not fall apart into months."""
_SWEEPS = 3
_LARGEST_MATRIX = 1 << 23
_LEAST_OWN = 0.5
"""The share of the terms that must be in the blocks' own rows."""
_FEWEST_STAGES, _LEAST_WIDTH = 7, 2.5
"""Blocks with less of a sequence to them are better left to the linear relaxation."""


class Block(NamedTuple):
    diagram: Diagram
    columns: Integers
    rows: Integers


class Partition:
    """A column with more than two values is a *loose* block by itself: its mixture of its two ends
    is never rounded. A row with a price is no block's own.

    Raises:
        UnfitError: The program does not fall into blocks that are sequences.
    """

    def __init__(self, program: Program, check_time: Callable[[], None]) -> None:
        soft = self.soft = SoftProgram(program, inlined(program))
        rows, self._check_time = soft.rows, check_time
        is_wide = program.highs - program.lows > 1
        is_hard = (soft.prices_below == 0) & (soft.prices_above == 0)
        is_hard &= (rows.totals(is_wide[rows.columns] * 1) == 0) & (np.diff(rows.starts) > 0)
        is_hard &= soft.matters
        least_own = _LEAST_OWN * soft.matters[rows.numbers].sum()
        if is_hard[rows.numbers].sum() <= least_own:
            raise UnfitError
        labels = communities(rows.only(is_hard), len(program.costs))
        homes = np.append(labels[rows.columns], NONE)[rows.starts[:-1]]
        is_own = is_hard & (rows.totals((labels[rows.columns] != homes[rows.numbers]) * 1) == 0)
        self._rows = np.flatnonzero(is_own)[homes[is_own].argsort(kind="stable")]
        self._columns = soft.columns[labels[soft.columns].argsort(kind="stable")]
        names, firsts = np.unique(labels[self._columns], return_index=True)
        self._first_columns = np.append(firsts, len(self._columns))
        self._first_rows = np.append(homes[self._rows].searchsorted(names), len(self._rows))
        widths, heights = np.diff(self._first_columns), np.diff(self._first_rows)
        self.size, areas = len(widths), widths * heights
        if (
            np.count_nonzero(heights) < 2
            or is_own[rows.numbers].sum() < least_own
            or areas.max() > _LARGEST_MATRIX
        ):
            raise UnfitError
        self._require_sequence(
            int(areas.argsort()[np.sort(areas).cumsum().searchsorted(areas.sum() / 2)])
        )

    def _require_sequence(self, typical: int) -> None:
        (diagram, _, own), lengths = self.block(typical), np.diff(self.soft.rows.starts)
        widths = [len(layer.children) for layer in diagram.layers[1:]]
        if (
            len(widths) < _FEWEST_STAGES
            or np.mean(widths) < _LEAST_WIDTH
            or np.average(diagram.holds, weights=lengths[own]) < _LEAST_OWN
        ):
            raise UnfitError

    def block(self, number: int) -> Block:
        rows, lows = self.soft.rows, self.soft.program.lows
        columns = self._columns[slice(*self._first_columns[number : number + 2])]
        own = self._rows[slice(*self._first_rows[number : number + 2])]
        terms, matrix = terms_of(rows, own), np.zeros((len(own), len(columns)), np.int64)
        places = own.searchsorted(rows.numbers[terms]), columns.searchsorted(rows.columns[terms])
        matrix[places] = rows.coefficients[terms]
        shifts = matrix @ lows[columns]
        bounds = rows.lows[own] - shifts, rows.highs[own] - shifts
        return Block(diagram_of(matrix, *bounds, self._check_time), columns, own)


class Graph(Struct):
    size: int
    starts: Pointer[int]
    neighbours: Pointer[int]
    weights: Pointer[float]
    degrees: Pointer[float]
    labels: Pointer[int]
    volumes: Pointer[float]  # the sum of the degrees of each label's nodes
    ties: Pointer[float]  # from the node in hand to each label
    crowding: float


def relabel(g: Graph) -> int:
    """Move each node to the community where it adds the most modularity. Return how many moved."""
    moved = 0
    for node in range(g.size):
        first, stop, own = g.starts[node], g.starts[node + 1], g.labels[node]
        for at in range(first, stop):
            g.ties[g.labels[g.neighbours[at]]] += g.weights[at]
        g.volumes[own] -= g.degrees[node]
        crowding = g.crowding * g.degrees[node]
        best, most = own, g.ties[own] - crowding * g.volumes[own]
        for at in range(first, stop):
            label = g.labels[g.neighbours[at]]
            if g.ties[label] - crowding * g.volumes[label] > most:
                best, most = label, g.ties[label] - crowding * g.volumes[label]
            g.ties[label] = 0.0
        g.volumes[best] += g.degrees[node]
        g.labels[node] = best
        moved += best != own
    return moved


def communities(rows: Rows, width: int) -> Integers:
    """A label for each column, by the Louvain method (Blondel and others, 2008) on the graph of
    rows and columns."""
    order = rows.columns.argsort(kind="stable")
    tails = np.append(rows.columns[order], width + rows.numbers)
    heads = np.append(width + rows.numbers[order], rows.columns)
    degrees = np.bincount(tails, minlength=width + len(rows)).astype(float)
    return _communities(tails, heads, np.ones(len(tails)), degrees)[:width]


def _communities(
    tails: Integers, heads: Integers, weights: NDArray[np.float64], degrees: NDArray[np.float64]
) -> Integers:
    size, arena = len(degrees), Arena()
    graph = Graph(size=size, crowding=_RESOLUTION / max(degrees.sum(), 1))
    starts = tails.searchsorted(np.arange(size + 1))
    arena.hold(graph, starts=starts, neighbours=heads, weights=weights, degrees=degrees)
    arena.reserve(graph, ties=size)

    def improved(labels: Integers) -> Integers:
        arena.hold(graph, labels=labels, volumes=np.bincount(labels, degrees, size))
        for _ in range(_SWEEPS):
            if not native(relabel).call(graph.address):
                break
        return np.unique(labels, return_inverse=True)[1]

    labels = improved(np.arange(size))
    if (count := labels.max(initial=-1) + 1) == size:
        return labels
    across = labels[tails] != labels[heads]
    pairs, ranks = np.unique((labels[tails] * count + labels[heads])[across], return_inverse=True)
    merged = np.bincount(ranks, weights[across]), np.bincount(labels, degrees)
    # The second pass corrects nodes that joined a small community in the wrong large one.
    return improved(_communities(*np.divmod(pairs, count), *merged)[labels])
