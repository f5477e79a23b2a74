"""A flat problem as the arrays that the kernel reads. All searches of that problem share them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import BITS
from prunus.csp.engine.cdcl.layout import Domain, Propagator
from prunus.csp.engine.cdcl.search import run
from prunus.csp.engine.flat import ANY_CHANGE, BOUNDS, FIXING, RISE, Flat
from prunus.csp.engine.propagators import linear_rows
from prunus.csp.model.domain import Integers
from prunus.native.kernel import native
from prunus.native.memory import records

_ROWS_AT_ONCE = 1 << 14


def load_kernels(flat: Flat) -> None:
    """Compile what this problem needs, or fetch it from the cache."""
    needed = {kernel for p in flat.propagators for kernel in (p.propagate, p.explain) if kernel}
    if flat.rows:
        needed.update(linear_rows.KERNELS, [linear_rows.lay_out_rows])
    for kernel in (run, *needed):
        native(kernel)


class FlatArrays:
    def __init__(self, flat: Flat) -> None:
        self.flat = flat
        self.lows = np.array(flat.lows, np.int64)
        self.domains, words, self.slots = _domains(flat)
        self.present = self._without_gaps(words)
        self.edges, self.first_edge = _edges(flat)
        propagators, wakes, *self._row_clauses = linear_rows.lower_rows(flat)
        wakes = np.concatenate([_matrix(flat.wakes, 4), wakes])
        self.wakes, self.first_wake = _wakes(flat, wakes, self.domains["holes"] != 0)
        self.propagators = np.concatenate([_propagators(flat), propagators])

    def _without_gaps(self, words: int) -> Integers:
        """A bit for each value. A bound that is in a gap moves out of it."""
        flat, bits = self.flat, np.ones(words * BITS, bool)
        for variable, codes in flat.only.items():
            origin, span = self.domains["bit_origin"][variable], flat.holes[variable]
            values, (low, negated_high) = np.array(codes), self.lows[2 * variable :][:2]
            values = values[(low <= values) & (values <= -negated_high)]
            if len(values):
                bits[origin + span.start : origin + span.stop] = False
                bits[origin + values] = True
                self.lows[2 * variable :][:2] = values[0], -values[-1]
            flat.impossible |= not len(values)
        return np.packbits(bits, bitorder="little").view(np.int64)

    def clauses(self, with_implied: bool) -> tuple[Integers, Integers]:
        """The sizes of the clauses, and the words of all their literals."""
        return self._all_clauses if with_implied else self._given_clauses

    @cached_property
    def _given_clauses(self) -> tuple[Integers, Integers]:
        (sizes, literals, _), (more_sizes, more_words) = self.flat.clause_rows(), self._row_clauses
        empty = np.zeros(int(self.flat.impossible), np.int64)
        return np.concatenate([sizes, more_sizes, empty]), np.append(literals, more_words)

    @cached_property
    def _all_clauses(self) -> tuple[Integers, Integers]:
        implied = self.flat.implied_clauses
        sizes = np.array([len(clause) for clause in implied], np.int64)
        words = np.array([w for clause in implied for literal in clause for w in literal], np.int64)
        return np.append(self._given_clauses[0], sizes), np.append(self._given_clauses[1], words)


def _domains(flat: Flat) -> tuple[NDArray[Any], int, int]:
    domains = records(Domain, flat.variables)
    variables = np.array(list(flat.holes), np.int64)
    lows = np.array([span.start for span in flat.holes.values()], np.int64)
    widths = np.array([len(span) for span in flat.holes.values()], np.int64)
    words = -(-widths // BITS)
    domains["holes"][variables] = 1
    domains["bit_origin"][variables] = (np.cumsum(words) - words) * BITS - lows
    domains["slot_origin"][variables] = np.cumsum(widths) - widths - lows
    return domains, int(words.sum()) + 1, int(widths.sum())  # `window` reads a word ahead.


def _grouped(rows: Integers, keys: Integers, key_count: int) -> tuple[Integers, NDArray[np.int32]]:
    """The rows in the order of their keys, and where each key's rows start."""
    starts = np.zeros(key_count + 1, np.int32)
    np.cumsum(np.bincount(keys, minlength=key_count), out=starts[1:])
    return rows[np.argsort(keys, kind="stable")], starts


def _matrix(rows: Sequence[tuple[int, ...]], width: int) -> Integers:
    """In pieces, since NumPy holds the GIL and so keeps out the thread that watches the time."""
    matrix = np.empty((len(rows), width), np.int64)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        matrix[start : start + _ROWS_AT_ONCE] = rows[start : start + _ROWS_AT_ONCE]
    return matrix


def _edges(flat: Flat) -> tuple[Integers, NDArray[np.int32]]:
    """Each edge and its mirror image, under their sources and under their guard."""
    forward = flat.edge_rows()[0]
    mirrored = forward.copy()
    mirrored[:, :2] = forward[:, 1::-1] ^ 1
    both = np.concatenate([forward, mirrored])
    sources, guards = both[:, 0], both[:, 3]
    rows = np.concatenate([both, both[guards != 0]])
    return _grouped(rows, np.append(sources, guards[guards != 0]), 2 * flat.variables)


def _wakes(
    flat: Flat, wakes: Integers, has_holes: NDArray[np.bool_]
) -> tuple[Integers, NDArray[np.int32]]:
    """By head. Without holes a variable has no events but those of its bounds."""
    sides, events, targets = wakes[:, 0], wakes[:, 1], wakes[:, 2:]
    holes, plain = has_holes[sides >> 1], sides & ~1
    bounds = (events == BOUNDS) | (events == ANY_CHANGE) | ((events == FIXING) & ~holes)
    choices = [
        (sides, bounds | (events == RISE)),
        (sides ^ 1, bounds),
        (~plain, (events == FIXING) & holes),
        (~plain ^ 1, (events == ANY_CHANGE) & holes),
    ]
    heads = np.concatenate([heads[chosen] for heads, chosen in choices])
    rows = np.concatenate([targets[chosen] for _, chosen in choices])
    return _grouped(rows, heads + 2 * flat.variables, 4 * flat.variables)


def _propagators(flat: Flat) -> NDArray[Any]:
    """Their records are offsets in the image."""
    table, posted = records(Propagator, len(flat.propagators)), flat.propagators
    if posted:
        table["propagate"] = [native(p.propagate).address for p in posted]
        table["explain"] = [native(p.explain).address if p.explain else 0 for p in posted]
        table["record"] = [p.record.offset for p in posted]
        table["priority"] = [p.priority for p in posted]
        table["guard"] = [p.guard for p in posted]
    return table
