"""A flat problem as the arrays that the kernel reads. All searches of that problem share them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import BITS
from prunus.csp.engine.cdcl.layout import Domain, Edge
from prunus.csp.engine.cdcl.search import run
from prunus.csp.engine.columns import CLAUSE, EDGE, Store, joined
from prunus.csp.engine.flat import ANY_CHANGE, FIXING, RISE, WAKE, Flat, Kernel, Wake
from prunus.csp.engine.propagators import linear_rows
from prunus.csp.model.domain import Integers
from prunus.csp.model.runtime import lazy
from prunus.native.kernel import build_ahead, is_built, native
from prunus.native.memory import address_of, records
from prunus.native.structs import Int32, Pair, Pointer, Struct, inline


def load(kernels: Iterable[Kernel], budget: Budget) -> None:
    """Compile them or fetch them from the cache, which does not count against the time limit."""
    with budget.paused():
        for kernel in kernels:
            native(kernel)


class FlatArrays:
    def __init__(self, flat: Flat, budget: Budget) -> None:
        needed = {x for p in flat.propagators for x in (p.propagate, p.explain) if x}
        if flat.rows:
            needed.update(linear_rows.KERNELS, [linear_rows.lay_out_rows])
        if not is_built(run):  # It takes as long as the others together.
            build_ahead([index_by_event, *needed])
        load([run, index_by_event, *needed], budget)
        self.flat = flat
        self.lows = np.array(flat.lows, np.int64)
        self.domains, words, self.slots = _domains(flat)
        self.present = self._without_gaps(words) if flat.only else np.full(words, -1, np.int64)
        self.propagators, wakes, *self._row_clauses = linear_rows.lower_rows(flat)
        _describe_posted(flat, self.propagators)
        self._index(joined(flat.wakes, wakes))

    def _index(self, wakes: Integers) -> None:
        """Group the edges by side, and the wakes by head."""
        flat, sides, count = self.flat, len(self.lows), len(wakes) // WAKE
        edges = np.empty((4 * len(flat.edges) // EDGE, 5), np.int64)
        targets = np.empty((3 * count, 2), np.int64)
        self.first_edge = np.zeros(sides + 2, np.int32)
        self.first_wake = np.zeros(2 * sides + 2, np.int32)
        parts: list[NDArray[Any]] = [self.first_edge, edges, self.first_wake, targets]
        index = np.array([*map(address_of, [*parts, self.domains, wakes]), count], np.int64)
        flat.run(index_by_event, address_of(index))
        self.edges, self.wakes = edges[: self.first_edge[sides]], targets[: self.first_wake[-2]]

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

    @lazy
    def _given_clauses(self) -> tuple[Integers, Integers]:
        flat, (sizes, words) = self.flat, self._row_clauses
        own = flat.clauses[1::CLAUSE]
        if flat.impossible:
            own.append(0)
        return joined(own, sizes), joined(flat.literals, words)

    @lazy
    def _all_clauses(self) -> tuple[Integers, Integers]:
        if not (implied := self.flat.implied_clauses):
            return self._given_clauses
        sizes = np.array([len(clause) for clause in implied], np.int64)
        words = np.array([w for clause in implied for literal in clause for w in literal], np.int64)
        return np.append(self._given_clauses[0], sizes), np.append(self._given_clauses[1], words)


def _domains(flat: Flat) -> tuple[NDArray[Any], int, int]:
    domains = records(Domain, flat.variables)
    if not flat.holes:
        return domains, 1, 0
    variables = np.array(list(flat.holes), np.int64)
    lows = np.array([span.start for span in flat.holes.values()], np.int64)
    widths = np.array([len(span) for span in flat.holes.values()], np.int64)
    words = -(-widths // BITS)
    domains["holes"][variables] = 1
    domains["bit_origin"][variables] = (np.cumsum(words) - words) * BITS - lows
    domains["slot_origin"][variables] = np.cumsum(widths) - widths - lows
    return domains, int(words.sum()) + 1, int(widths.sum())  # `window` reads a word ahead.


def _describe_posted(flat: Flat, table: NDArray[Any]) -> None:
    """They come before the rows' propagators. Their records are offsets in the image."""
    if posted := flat.propagators:
        table = table[: len(posted)]
        kernels = {p.propagate for p in posted} | {p.explain for p in posted}
        addresses = {kernel: native(kernel).address if kernel else 0 for kernel in kernels}
        table["propagate"] = [addresses[p.propagate] for p in posted]
        table["explain"] = [addresses[p.explain] for p in posted]
        table["record"] = [p.record.offset for p in posted]
        table["priority"] = [p.priority for p in posted]
        table["guard"] = [p.guard for p in posted]


class Index(Struct):
    first_edge: Pointer[Int32]
    edges: Pointer[Edge]
    first_wake: Pointer[Int32]  # from the least head on
    targets: Pointer[Pair]
    domains: Pointer[Domain]
    wakes: Pointer[Wake]
    wake_count: int


def index_by_event(s: Store, x: Index) -> int:
    """A counting sort. Each key's start is one place late, where filling will move it on."""
    for filling in range(2):
        for role in range(4):
            _file_edges(s, x, role & 1, role >> 1, filling)
            _file_wakes(x, x.first_wake + s.side_count, role, filling)
        for key in range(0 if filling else s.side_count):
            x.first_edge[key + 2] += x.first_edge[key + 1]
        for key in range(0 if filling else 2 * s.side_count):
            x.first_wake[key + 2] += x.first_wake[key + 1]
    return 0


@inline
def _take_place(first: Pointer[Int32], key: int, filling: int) -> int:
    first[key + 2 - filling] += 1
    return first[key + 2 - filling] - 1


@inline
def _file_edges(s: Store, x: Index, mirrored: int, by_guard: int, filling: int) -> None:
    """Each edge and its mirror image go under their sources and under their guard."""
    for number in range(s.edge_count):
        given = s.edges[number]
        source = given.target ^ 1 if mirrored else given.source
        if not by_guard or given.guard[0]:
            edge = x.edges[
                _take_place(x.first_edge, given.guard[0] if by_guard else source, filling)
            ]
            if filling:
                edge.source, edge.target = source, given.source ^ 1 if mirrored else given.target
                edge.weight, edge.guard = given.weight, given.guard


@inline
def _file_wakes(x: Index, first: Pointer[Int32], role: int, filling: int) -> None:
    """Under a side, its opposite, `==` or `!=`. Without holes there are only the first two."""
    for number in range(x.wake_count):
        wake = x.wakes[number]
        holes = x.domains[wake.side >> 1].holes != 0
        if wake.event == FIXING and holes:
            is_woken = role == 2
        elif role == 1:
            is_woken = wake.event != RISE
        else:
            is_woken = role == 0 or (role == 3 and holes and wake.event == ANY_CHANGE)
        if is_woken:
            head = wake.side ^ role if role < 2 else ~(wake.side & ~1) ^ role & 1
            place = _take_place(first, head, filling)
            if filling:
                x.targets[place] = wake.propagator, wake.tag
