"""Letting the rows of a network's table learn from each other. Only training knows of this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.games.evaluation.codes import Traits
from prunus.games.evaluation.nnue import NnueShape
from prunus.games.learning import layout

_SHARED = 0.5
"""What a trait counts for beside a row's own factor."""


class Factors:
    """Each row of a network's table as a sum of rows that are trained: its own, and shared ones.

    Row n's own factor is number n. Its traits count from those of the slot's usual code, whose row
    is therefore 0. A pattern means much the same wherever it lies, so its row has one *partner*.
    """

    def __init__(self, shape: NnueShape, usual_rows: NDArray[Any]) -> None:
        table, slots = shape.tables[0], shape.inputs.size
        self.first_pattern = int(table.counts[:slots].sum())
        traits: dict[int, Traits] = {table.size: []}
        for codes, first, usual in zip(
            shape.inputs.position.meanings(), table.firsts, usual_rows, strict=False
        ):
            base = dict(codes[usual - first][1:])
            for row, code in enumerate(codes, first):
                if row != usual:
                    traits[row] = [(name, amount - base.get(name, 0)) for name, amount in code[1:]]
        moves = [code[1:] for slot in shape.inputs.move.meanings() for code in slot]
        for row, (player, own) in enumerate(product(range(shape.players), moves), table.size + 1):
            traits[row] = [((player, None, name), amount) for name, amount in own]
        uses = Counter(name for own in traits.values() for name, amount in own if amount)
        shared = {
            name: at for at, name in enumerate((n for n in uses if uses[n] > 1), shape.table_rows)
        }
        rows = {
            row: [
                (row, 1.0),
                *((shared[name], _SHARED * x) for name, x in own if x and name in shared),
            ]
            for row, own in traits.items()
        }
        self.first_partner = self.count = shape.table_rows + len(shared)
        self.partners, outlines = np.zeros(table.size, np.int32), dict[Hashable, int]()
        for group, pattern in enumerate(shape.patterns, slots):
            first, count = int(table.firsts[group]), int(table.counts[group])
            partner = outlines.setdefault((count, *np.subtract(pattern, pattern[0])), self.count)
            self.count = max(self.count, partner + count)
            self.partners[first : first + count] = range(partner, partner + count)
            for row in range(first, first + count):
                rows[row] = (
                    [] if row == usual_rows[group] else [(row, 1.0), (partner + row - first, 1.0)]
                )
        listed = [rows.get(row, []) for row in range(shape.table_rows)]
        self.starts = np.cumsum([0, *map(len, listed)]).astype(np.int32)
        self.factors = np.array(
            [factor for row in listed for factor in row], np.dtype(layout.Factor)
        )
