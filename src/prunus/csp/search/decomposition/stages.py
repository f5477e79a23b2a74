"""The stages of a block, such as a person's days: its columns in groups, and their order."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers

NEAR = 12
"""A row that is in more stages than this says nothing of their order."""


def choices(matrix: Integers, lows: Integers, highs: Integers) -> Iterator[Integers]:
    """The 0/1 columns in groups, in each of which the rows let at most one literal hold.

    A literal is a column, or its complement `~column`. Equations go first, since they are the
    choices as the user thinks of them, and then the longest rows.
    """
    lengths, totals = np.count_nonzero(matrix, axis=1), matrix.sum(axis=1)
    sizes = np.abs(matrix)
    least = (totals - sizes.sum(axis=1)) // 2
    slacks = np.stack([highs - least, totals - least - lows])
    is_clique = (slacks // 2 < sizes.min(1, where=matrix != 0, initial=1 << 62)) & (lengths > 1)
    sides, rows = is_clique.nonzero()
    order = np.lexsort((-lengths[rows], (lows < highs)[rows]))
    free = set(range(matrix.shape[1]))
    for side, row in zip(sides[order].tolist(), rows[order].tolist(), strict=True):
        if len(free) > 1 and len(own := free.intersection(matrix[row].nonzero()[0].tolist())) > 1:
            free -= own
            columns = np.array(sorted(own))
            yield np.where((matrix[row, columns] > 0) != side, columns, ~columns)
    yield from np.array(sorted(free), np.int64)[:, None]


def in_order(touches: NDArray[np.bool_]) -> Integers:
    """The stages, given which rows each is in, so that few rows are open at a time.

    Days are nearly always declared in their order. So this starts from the given one, and *sifts*:
    it moves each stage to its best place, which brings a flag for a weekend to its Saturday.
    """
    size, lengths = len(touches), touches.sum(axis=0)
    near = touches[:, (lengths > 1) & (lengths <= NEAR)]
    near = near[:, list({row.tobytes(): at for at, row in enumerate(near.T)}.values())]
    # The stages of each row, where the place `size` stands for none.
    members = np.sort(np.where(near, np.arange(size)[:, None], size), axis=0)[:NEAR]
    places, gaps = np.arange(size + 1), np.arange(size)[:, None]
    for stage in range(size - 1, -1, -1) if near.size else ():
        at = places[stage]
        places[:size] -= places[:size] > at
        places[stage] = size
        others = places[members]
        firsts, stops = others.min(axis=0), np.where(others < size, others, 0).max(axis=0) + 1
        crossed = np.bincount(firsts + 1, minlength=size + 1) - np.bincount(
            stops, minlength=size + 1
        )
        own = near[stage]
        stretch = np.maximum(np.maximum(firsts[own] - gaps, gaps - stops[own]), 0).sum(axis=1)
        growth = crossed.cumsum()[:size] + stretch
        best = at if growth[at] == growth.min() else growth.argmin()
        places[:size] += places[:size] >= best
        places[stage] = best
    return places[:size].argsort()
