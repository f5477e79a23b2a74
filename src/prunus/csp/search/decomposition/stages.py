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
    lengths = touches.sum(axis=0)
    near, places = touches[:, (lengths > 1) & (lengths <= NEAR)], np.arange(len(touches))
    near = near[:, list({row.tobytes(): at for at, row in enumerate(near.T)}.values())]
    order = places
    for stage in places[::-1].tolist() if near.size else ():
        rest, at = order[order != stage], int(np.flatnonzero(order == stage)[0])
        others, own = near[rest], near[stage]
        firsts, stops = others.argmax(axis=0), len(rest) - others[::-1].argmax(axis=0)
        is_open = (firsts < places[:, None]) & (places[:, None] < stops)
        beyond = np.maximum(firsts[own] - places[:, None], places[:, None] - stops[own]).clip(0)
        growth = is_open.sum(axis=1) + beyond.sum(axis=1)
        order = np.insert(rest, at if growth[at] == growth.min() else growth.argmin(), stage)
    return order
