"""The 3x3 shapes in which a move is usually urgent for either side, an idea from MoGo.

The move is at `*`. `X` and `O` are stones of opposite colours, `x` is anything but `X`, `o`
anything but `O`, `.` is vacant, `#` the edge and `?` anything.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from prunus.games.rules.go.board import BLACK, COLOUR_BITS, EDGE, VACANT, WHITE

_URGENT = {
    "hane at the head of a stone that is clamped": "X?? O*? X??",
    "hane with room around it": "X.? O*. ..?",
    "hane that bends round": "XX? O*? ..?",
    "hane beside a wall": "X.? O*. O.?",
    "cut of a diagonal that is not covered": "XO? O*o ?o?",
    "cut of a diagonal after a peep": "XO? O*O ?X?",
    "push between two stones": "?O? X*o ?Oo",
    "block on the edge": "?X# O*# ?x#",
    "chase along the edge": "X.# O*# ??#",
    "descent to the edge": "X?# O*# ??#",
    "cut on the edge": "XO# O*# ?X#",
}
_RING = 8


def _table() -> NDArray[np.bool_]:
    """A flag for each value of `Board.shape`, whose last axis is the lowest bits."""
    table = np.zeros((1 << COLOUR_BITS,) * _RING, dtype=np.bool_)
    for drawing, (ours, theirs) in itertools.product(
        _URGENT.values(), ((BLACK, WHITE), (WHITE, BLACK))
    ):
        meanings = {"X": [ours], "O": [theirs], ".": [VACANT], "#": [EDGE]}
        meanings |= {"x": [theirs, VACANT], "o": [ours, VACANT], "?": [ours, theirs, VACANT, EDGE]}
        grid = np.array([list(row) for row in drawing.split()])
        for side, turns in itertools.product((grid, grid.T), range(4)):
            ring = [meanings[mark] for mark in np.rot90(side, turns).flat if mark != "*"]
            table[np.ix_(*reversed(ring))] = True
    return table.ravel()


IS_URGENT = _table()
