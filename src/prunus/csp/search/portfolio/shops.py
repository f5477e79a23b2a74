"""Finding a shop in a flat model: tasks, the machines that each may take, and their precedences.

A model may state these in many ways, so the engine is asked. A task of a machine is a *mode* of the
task with that start. With the mode chosen and propagated, most rows on the start are left with one
other variable. Following those, through ends and other such variables, leads to the next tasks.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import TRUE, Literal, View, negation
from prunus.csp.engine.cdcl.layout import PAUSED, SOLVED, Entry
from prunus.csp.engine.propagators.cumulative import overload, time_tabling
from prunus.csp.engine.propagators.disjunctive import detect_precedences, edge_finding
from prunus.csp.engine.propagators.setups import keep_setups
from prunus.csp.model.constraints.calendars import Calendar
from prunus.csp.model.domain import Integers
from prunus.csp.search.encoding import Encoding
from prunus.native.arena import array_at
from prunus.native.memory import records

SINK = -1
_STEP, _LONGEST_WALK = 1 << 20, 10_000
_RESOURCES = detect_precedences, edge_finding, keep_setups, time_tabling, overload


class Mode(NamedTuple):
    machine: int
    place: int
    """Among the machine's tasks."""
    presence: Literal
    work: int
    release: int
    calendar: Calendar | None


class Precedence(NamedTuple):
    earlier: int
    later: int
    """A task, or `SINK` for the cost."""
    lag: int
    from_end: bool


class Structure(NamedTuple):
    starts: list[View]
    modes: list[list[Mode]]
    precedences: list[Precedence]
    latest: list[int]
    """Of each start."""


class Lows(dict[int, int]):
    """By side, the lower bounds where some literal holds."""

    root: list[int]

    def __missing__(self, side: int) -> int:
        return self.root[side]

    def holds(self, bound: Literal) -> bool:
        return self[bound[0]] >= bound[1]


class Prober:
    def __init__(self, encoding: Encoding, budget: Budget) -> None:
        flat, self._budget = encoding.flat, budget
        solver = self._solver = encoding.solver_given(np.empty((0, 2), np.int64))
        self.is_consistent = self._propagates()
        self.root = Lows()
        self.root.root = solver.lows.tolist()
        self.is_order = np.zeros(flat.variables, bool)
        self.is_order[[order for order, _, _ in flat.orders]] = True
        self._is_telling = np.repeat(~self.is_order, 2)
        """By side. What is no bound counts as side 0."""
        self._is_telling[0], e = False, solver.engine
        self._heads = array_at(e.trail.address, records(Entry, 0), e.trail_limit)["head"]
        for number, posted in enumerate(flat.propagators):
            if posted.propagate in _RESOURCES:  # They are slow, and tell of other tasks.
                e.needs_no_call[number] = 1

    def _propagates(self) -> bool:
        while (status := self._solver.propagate(_STEP)) == PAUSED:
            self._budget.check()
        return status == SOLVED

    def given(self, literal: Literal) -> Lows | None:
        """`None` if it cannot hold."""
        if self.root.holds(literal):
            return self.root
        self._budget.check()
        self._solver.assume([literal])
        e = self._solver.engine
        conflicts, can_hold = e.conflicts, self._propagates()
        if e.conflicts > conflicts:  # It has learned something.
            self.root.root[:] = self._solver.floors.tolist()
        if not can_hold:
            return None
        sides = self._heads[e.levels[1].trail : e.size]
        sides = sides[self._is_telling.take(sides, mode="clip")]
        lows = Lows(zip(sides.tolist(), self._solver.lows[sides].tolist(), strict=True))
        lows.root = self.root.root
        return lows


class Rows:
    """The rows and edges of a flat model, apart from the orders on machines, by side."""

    def __init__(self, encoding: Encoding, is_order: Integers) -> None:
        rows, edges = encoding.flat.linear_rows(), encoding.flat.edge_rows()[0]
        edges = edges[~is_order[edges[:, 3] >> 1]]
        self._sides = np.append(rows.sides, edges[:, :2] ^ (0, 1))
        self._factors = np.append(rows.coefficients, np.ones(2 * len(edges), np.int64))
        self._starts = np.append(rows.starts, len(rows.sides) + 2 + 2 * np.arange(len(edges)))
        self._bounds = np.append(rows.bounds, -edges[:, 2])
        self._conditions = np.concatenate([rows.conditions, edges[:, 3:]])
        by_side = self._sides.argsort(kind="stable")
        self._numbers = (self._starts.searchsorted(by_side, "right") - 1).tolist()
        self._first = self._sides[by_side].searchsorted(np.arange(2 * len(is_order) + 1)).tolist()
        self._row = cache(self._read)
        self.times: set[int] = set()
        """The sides of starts. They count as open, though a tight schedule may fix them."""

    def _read(self, number: int) -> tuple[Literal, int, list[tuple[int, int]]]:
        own = slice(*self._starts[number : number + 2].tolist())
        terms = zip(self._sides[own].tolist(), self._factors[own].tolist(), strict=True)
        return tuple(self._conditions[number].tolist()), self._bounds.item(number), list(terms)

    def later(self, source: int, lows: Lows) -> Iterator[tuple[int, int]]:
        """Sides that are at least this one plus a gap. An open duration counts as its least."""
        for number in self._numbers[self._first[source] : self._first[source + 1]]:
            condition, slack, terms = self._row(number)
            if not lows.holds(condition):
                continue
            target, scale, own, durations = 0, 0, 0, 0
            for side, factor in terms:
                if side == source:
                    own = factor
                elif lows[side] + lows[side ^ 1] == 0 and side & ~1 not in self.times:
                    slack -= factor * lows[side]
                elif side & 1 and not target:
                    target, scale = side ^ 1, factor
                elif side & 1 or side in self.times or durations:
                    break
                else:
                    slack, durations = slack - factor * lows[side], 1
            else:
                if scale == own:
                    yield target, -(slack // own)

    def reach(self, start: int, lows: Lows, sink: int) -> dict[int, int]:
        """The longest paths from a start to other starts, and to the sink."""
        gaps, queue = {start: 0}, [start]
        for source in queue:
            for target, gap in self.later(source, lows):
                if target != start and (target not in gaps or gaps[source] + gap > gaps[target]):
                    gaps[target] = gaps[source] + gap
                    if target not in self.times and target != sink and len(queue) < _LONGEST_WALK:
                        queue.append(target)
        return gaps

    def shared(self, start: View, lows: Lows, root: Lows) -> View:
        """The start of the task, if this is that of an option and equals it only when chosen."""
        always = dict(self.later(start[0], root))
        for side, gap in self.later(start[0], lows):
            if always.get(side) != gap == 0 and (start[0], 0) in self.later(side, lows):
                return side, start[1]
        return start


def find_shop(encoding: Encoding, budget: Budget) -> Structure | None:
    """`None` unless each task takes one machine. It leaves out whatever else the model says."""
    prober = Prober(encoding, budget)
    if not prober.is_consistent:
        return None
    rows = Rows(encoding, prober.is_order)
    tasks = _tasks(encoding, prober, rows)
    numbers = {start[0]: number for number, start in enumerate(tasks)}
    if not 0 < len(numbers) == len(tasks) or not all(map(_are_exclusive, tasks.values())):
        return None
    starts, rows.times = list(tasks), set(numbers)
    sink = 0 if encoding.cost is None else encoding.cost[0]
    precedences = []
    for earlier, (start, modes) in enumerate(budget.each(tasks.items())):
        gaps: dict[int, list[tuple[int, int]]] = {}
        for mode, lows in modes:
            for side, gap in rows.reach(start[0], lows, sink).items():
                if side == sink:
                    gaps.setdefault(SINK, []).append((gap - start[1], mode.work))
                later = numbers.get(side, earlier)
                if later != earlier and (gap := gap - start[1] + starts[later][1]) >= 0:
                    gaps.setdefault(later, []).append((gap, mode.work))
        precedences += [_precedence(earlier, later, own) for later, own in gaps.items()]
    latest = [offset - prober.root[side ^ 1] for side, offset in starts]
    return Structure(
        starts, [[mode for mode, _ in own] for own in tasks.values()], precedences, latest
    )


def _tasks(encoding: Encoding, prober: Prober, rows: Rows) -> dict[View, list[tuple[Mode, Lows]]]:
    """The modes by their start. A task that is a constant becomes a break of its machine."""
    flat, root = encoding.flat, prober.root
    calendars: dict[int, list[tuple[Literal, Calendar]]] = {}
    for start, guard, own in flat.calendars:
        calendars.setdefault(start[0], []).append((guard, own))
    uses = np.bincount([start[0] for m in flat.machines for start, _, _ in m.tasks])
    tasks: dict[View, list[tuple[Mode, Lows]]] = {}
    for number, machine in enumerate(flat.machines):
        fixed = [task for task in machine.tasks if task[0][0] == 0 and task[2] == TRUE]
        closed = Calendar([(at, at + flat.low(duration)) for (_, at), duration, _ in fixed])
        for place, (start, duration, presence) in enumerate(machine.tasks):
            if start[0] == 0 or (lows := prober.given(presence)) is None:
                continue
            keeps_to = (own for guard, own in calendars.get(start[0], ()) if lows.holds(guard))
            calendar = next(keeps_to, closed if closed.breaks else None)
            if lows is not root and uses[start[0]] == 1:
                start = rows.shared(start, lows, root)
            work, release = max(lows[duration[0]] + duration[1], 1), lows[start[0]] + start[1]
            mode = Mode(number, place, presence, work, release, calendar)
            tasks.setdefault(start, []).append((mode, lows))
    return tasks


def _are_exclusive(modes: list[tuple[Mode, Lows]]) -> bool:
    absences = [negation(mode.presence) for mode, _ in modes]
    counts = ([lows[side] >= least for side, least in absences].count(True) for _, lows in modes)
    return all(count == len(modes) - 1 for count in counts)


def _precedence(earlier: int, later: int, by_mode: list[tuple[int, int]]) -> Precedence:
    """From gaps and durations. Where modes differ in more than these, it is the safe side."""
    gaps, lags = [gap for gap, _ in by_mode], [gap - work for gap, work in by_mode]
    from_end = (max(lags) - min(lags), min(lags) < 0) <= (max(gaps) - min(gaps), False)
    return Precedence(earlier, later, max(lags if from_end else gaps), from_end)
