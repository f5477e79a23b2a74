"""Groups of columns that have most rows to themselves, by the Louvain method (Blondel and others,
2008) on the graph of rows and columns."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.relaxation.program import Rows
from prunus.csp.model.domain import Integers
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.structs import Pointer, Struct

_SWEEPS = 3
_FINE, _COARSE = 0.4, 0.02
"""Resolutions. The first seldom mixes two people, but may cut one's roster into months."""
_EQUATION = 4
"""Its weight beside another row, so that the options of one choice stay together."""
_MANY, _THIN, _OVERSIZE = 3, 8, 1.7


def communities(rows: Rows, width: int) -> Integers:
    """A label for each column.

    A row that runs thinly through many fine communities, as cover does, is left out. The other
    rows then join the fine ones up, unless that makes one far larger than most, as a rule for two
    people would.
    """
    fine, lengths = _louvain(rows, width, _FINE), np.diff(rows.starts)
    met = np.unique(rows.numbers * (len(rows) + width) + fine[rows.columns]) // (len(rows) + width)
    spread = np.bincount(met, minlength=len(rows))
    coarse = _louvain(rows.only((spread < _MANY) | (lengths >= _THIN * spread)), width, _COARSE)
    is_used = np.bincount(rows.columns, minlength=width) > 0
    sizes = np.bincount(coarse, is_used)[coarse]
    return np.where(sizes > _OVERSIZE * np.median(sizes[is_used]), ~fine, coarse)


def _louvain(rows: Rows, width: int, resolution: float) -> Integers:
    order, strengths = (
        rows.columns.argsort(kind="stable"),
        np.where(rows.lows == rows.highs, _EQUATION, 1),
    )
    weights = (strengths / np.diff(rows.starts))[rows.numbers]
    tails = np.append(rows.columns[order], width + rows.numbers)
    heads = np.append(width + rows.numbers[order], rows.columns)
    weights = np.append(weights[order], weights)
    degrees = np.bincount(tails, weights, width + len(rows))
    return _communities(tails, heads, weights, degrees, resolution / max(weights.sum(), 1))[:width]


def _communities(
    tails: Integers,
    heads: Integers,
    weights: NDArray[Any],
    degrees: NDArray[Any],
    crowding: float,
) -> Integers:
    size, arena = len(degrees), Arena()
    graph = Graph(size=size, crowding=crowding)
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
    return improved(_communities(*np.divmod(pairs, count), *merged, crowding)[labels])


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
