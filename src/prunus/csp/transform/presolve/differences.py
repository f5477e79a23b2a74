"""Bounds on differences that follow from chains of edges."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import at_least
from prunus.csp.engine.flat import Flat

_MOST_SIDES = 160
_UNKNOWN = -(1 << 61)


def bound_differences(flat: Flat) -> None:
    """x < y < z makes z - x at least 2, which the bounds of x and z alone would never show."""
    if not flat.differences:
        return
    edges = flat.unguarded_edges()
    sides = np.union1d(edges[:, :2], edges[:, :2] ^ 1).tolist()
    if not 0 < len(sides) <= _MOST_SIDES:
        return
    place = {side: number for number, side in enumerate(sides)}
    gaps = np.full((len(sides), len(sides)), _UNKNOWN)
    for source, target, weight in edges.tolist():
        for pair in ((place[source], place[target]), (place[target ^ 1], place[source ^ 1])):
            gaps[pair] = max(gaps[pair], weight)
    for middle in range(len(sides)):  # Floyd and Warshall, for longest paths.
        into, out_of = gaps[:, middle, None], gaps[middle]
        through = np.where((into > _UNKNOWN) & (out_of > _UNKNOWN), into + out_of, _UNKNOWN)
        gaps = np.maximum(gaps, np.minimum(through, -_UNKNOWN))
    for plus, minus, difference in flat.differences:
        if plus in place and minus in place:
            for side, gap in enumerate(
                (gaps[place[minus], place[plus]], gaps[place[plus], place[minus]])
            ):
                if gap > _UNKNOWN:
                    flat.clause([at_least((difference ^ side, 0), int(gap))])
