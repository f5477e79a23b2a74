"""No two alike."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import numpy as np

from prunus.csp.constraints.base import Global, Verdicts, terms
from prunus.csp.domain import Integers
from prunus.csp.expressions import Expression
from prunus.csp.logic import And


class AllDifferent(Global):
    title = "all_different"

    def holds(self, *codes: Integers) -> Verdicts:
        ordered = np.sort(codes[0], axis=0)
        return np.asarray(np.all(ordered[1:] != ordered[:-1], axis=0))

    def decompose(self) -> Expression:
        return And(tuple(a != b for a, b in combinations(self.arrays[0], 2)))


def all_different(*values: Any) -> Expression:
    """No two of the values are equal."""
    return AllDifferent(terms(*values)).total()
