"""Evaluating a condition on every combination of its variables' values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from prunus.csp.expressions import Assignment, Expression
from prunus.csp.variables import Variable

_CELLS_AT_ONCE = 1 << 19
"""Larger tables are made in slabs, which stay in the cache and let the clock be read."""


def truth_table(
    condition: Expression,
    variables: Sequence[Variable],
    positions: Sequence[range],
    check_time: Callable[[], None],
) -> NDArray[np.bool_]:
    """An axis for each variable, over the given positions in its domain."""
    table = np.empty([len(span) for span in positions], bool)

    def fill(spans: list[range], cells: NDArray[np.bool_]) -> None:
        if math.prod(cells.shape) > _CELLS_AT_ONCE:
            axis = int(np.argmax(cells.shape))
            middle = cells.shape[axis] // 2
            for half in (slice(middle), slice(middle, None)):
                narrowed = [span[half] if at == axis else span for at, span in enumerate(spans)]
                fill(narrowed, cells[(*[slice(None)] * axis, half)])
            return
        check_time()
        grid = np.ix_(*(np.arange(span.start, span.stop) for span in spans))
        codes = {
            x.index: x.block.domain.codes_at(at) for x, at in zip(variables, grid, strict=True)
        }
        cells[...] = Assignment(codes, check_time)(condition)

    fill(list(positions), table)
    return table
