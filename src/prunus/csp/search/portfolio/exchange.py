"""What the solvers of one component tell each other: short clauses, and bounds at the root.

Each holds for the solutions that beat the incumbent of its time. So a reader must take the news
first, and only then the incumbent.
"""

from __future__ import annotations

import threading
from collections import deque
from itertools import islice

import numpy as np

from prunus.csp.model.domain import Integers

_REMEMBERED = 256


def unit_clauses(sides: Integers, values: Integers) -> Integers:
    """As a solver's inbox takes them."""
    ones = np.ones_like(sides)
    return np.stack([ones, ones, sides, values], axis=1).reshape(-1, 2)


class Exchange:
    def __init__(self, lows: Integers) -> None:
        self._lows = lows.copy()
        self._batches = deque[tuple[object, Integers]](maxlen=_REMEMBERED)
        self._count = 0
        self._read: dict[object, int] = {}
        self._lock = threading.Lock()

    def publish(self, author: object, floors: Integers, clauses: Integers | None) -> None:
        with self._lock:
            np.maximum(self._lows, floors[: len(self._lows)], out=self._lows)
            if clauses is not None and len(clauses):
                self._batches.append((author, clauses))
                self._count += 1

    def news(self, reader: object, floors: Integers) -> list[Integers]:
        with self._lock:
            unread, self._read[reader] = self._count - self._read.get(reader, 0), self._count
            batches = islice(reversed(self._batches), unread)
            found = [clauses for author, clauses in batches if author is not reader]
            sides = np.flatnonzero(self._lows > floors[: len(self._lows)])
            return [unit_clauses(sides, self._lows[sides]), *found] if len(sides) else found
