"""Tasks that share a resource, and rectangles that share a plane.

A task runs from its start up to, but not including, its end. One of no duration takes up nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Extreme, Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.base import (
    Global,
    Verdicts,
    numbers,
    require_not_negative,
    require_same_length,
    require_summable,
)
from prunus.csp.model.constraints.tasks import Interval, if_present, intervals_in, names_of
from prunus.csp.model.domain import Integers, is_whole
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import (
    Expression,
    Writer,
)
from prunus.csp.model.frames import aligned, as_mapping, is_frame, unframed
from prunus.csp.model.logic import And, Or

MAX_SEQUENCED = 1000


class NoOverlap(Global):
    """Boxes that do not meet. Its arrays are a start and a size for each dimension."""

    tasks: Sequence[Interval] = ()
    """If it was given as intervals. The size of one that is absent is 0."""

    @property
    def title(self) -> str:  # type: ignore[override]
        return "no_overlap" if len(self.arrays) == 2 else "no_overlap_2d"

    def holds(self, *codes: Integers) -> Verdicts:
        starts = np.array(codes[0::2])
        ends = starts + codes[1::2]
        apart = np.ones(starts.shape[-1], bool)
        for box in range(1, starts.shape[1]):
            shared_from = np.maximum(starts[:, :box], starts[:, box, None])
            shared_to = np.minimum(ends[:, :box], ends[:, box, None])
            apart &= ~np.any(np.all(shared_from < shared_to, axis=0), axis=0)
        return apart

    def decompose(self) -> Expression:
        return And(tuple(self.pairs()))

    def pairs(self) -> Iterator[Expression]:
        for first, second in combinations(range(len(self.arrays[0])), 2):
            yield self.apart(first, second)

    def apart(self, first: int, second: int) -> Expression:
        ways = []
        for starts, sizes in zip(self.arrays[0::2], self.arrays[1::2], strict=True):
            for a, b in ((first, second), (second, first)):
                ways.append(starts[a] + sizes[a] <= starts[b])
                if sizes[a].low == 0:
                    ways.append(sizes[a] == 0)
        return Or(tuple(ways))

    def written_arguments(self, writer: Writer) -> str:
        if self.tasks:
            return names_of(self.tasks)
        return writer.join((*self.arrays[0::2], *self.arrays[1::2]))


class Sequenced(Global):
    """Tasks that do not overlap, with a set-up between each and the next that takes time."""

    title = "no_overlap"

    def __init__(self, apart: NoOverlap, setups: Integers) -> None:
        self.apart, self.tasks, self.setups = apart, apart.tasks, setups
        super().__init__(*apart.arrays)

    def holds(self, *codes: Integers) -> Verdicts:
        order = np.lexsort((codes[0], codes[1] == 0), axis=0)
        starts, durations = (np.take_along_axis(each, order, axis=0) for each in codes)
        ready = starts[:-1] + durations[:-1] + self.setups[order[:-1], order[1:]]
        return np.asarray(np.all((ready <= starts[1:]) | (durations[1:] == 0), axis=0))

    @cached_property
    def least_gaps(self) -> Integers:
        """Between two tasks, whatever runs between them. It may be less than their set-up."""
        lengths = [task.length for task in self.tasks] or self.arrays[1]
        gaps, longest = self.setups.copy(), self.setups.max()
        for via, length in enumerate(lengths):  # Floyd and Warshall.
            if (least := max(length.low, 1)) < longest:
                np.minimum(gaps, gaps[:, via, None] + least + gaps[via], out=gaps)
        return gaps

    def decompose(self) -> Expression:
        starts, durations = self.arrays
        tasks, before = range(len(starts)), {}
        for a, b in permutations(tasks, 2):
            ready = starts[a] + durations[a] + int(self.least_gaps[a, b])
            before[a, b] = (durations[a] > 0) & (durations[b] > 0) & (ready <= starts[b])
        rules = [
            before[a, b] | before[b, a] | (durations[a] == 0) | (durations[b] == 0)
            for a, b in combinations(tasks, 2)
        ]
        # As a maximum, a rank is one term of a difference, and not one for each task.
        counts = [tuple(before[a, b] for a in tasks if a != b) for b in tasks]
        ranks = [Extreme((Sum(own, (1,) * len(own)),), 1) for own in counts]
        for a, b in np.argwhere(self.least_gaps < self.setups).tolist():
            is_set_up = starts[a] + durations[a] + int(self.setups[a, b]) <= starts[b]
            rules.append(~before[a, b] | (ranks[b] > ranks[a] + 1) | is_set_up)
        return And(tuple(rules))

    def written_arguments(self, writer: Writer) -> str:
        return f"{self.apart.written_arguments(writer)}, setups=..."


class Cumulative(Global):
    """Its arrays are the starts, durations and demands, and the capacity."""

    title = "cumulative"
    tasks: Sequence[Interval] = ()
    """If it was given as intervals. The demand of one that is absent is 0."""

    def holds(self, *codes: Integers) -> Verdicts:
        starts, durations, demands, capacity = codes
        ends = starts + durations
        fits = capacity[0] >= 0
        for moment in starts:
            running = (starts <= moment) & (moment < ends)
            fits &= np.sum(demands * running, axis=0) <= capacity[0]
        return np.asarray(fits)

    def decompose(self) -> Expression:
        starts, durations, demands, (capacity,) = self.arrays

        def load(moment: Expression) -> Expression:
            tasks = zip(starts, durations, demands, strict=True)
            used = [demand * ((s <= moment) & (moment < s + d)) for s, d, demand in tasks]
            return Sum(tuple(used), (1,) * len(used))

        return And((capacity >= 0, *(load(start) <= capacity for start in starts)))

    def written_arguments(self, writer: Writer) -> str:
        if self.tasks:
            return f"{names_of(self.tasks)}, {writer.join((self.arrays[2], self.arrays[3][0]))}"
        return writer.join((*self.arrays[:3], self.arrays[3][0]))


def no_overlap(starts: Any, durations: Any = None, *, setups: Any = None) -> Expression:
    """The condition that no two tasks run at the same time, as on one machine.

    Write `no_overlap(intervals)` or `no_overlap(starts, durations)`. A task runs from its start up
    to, but not including, its end. One that is absent or of no duration takes up nothing.

    Args:
        starts: A list of intervals, or a list or an array with an integer expression for each task.
        durations: After starts, an integer or an expression for each task, or one for all.
        setups: A square table of integers, for up to 1,000 tasks. If task `j` is the next to run
            after task `i`, it starts at least `setups[i][j]` after that one ends. A DataFrame goes
            by the names of the intervals, or the keys if they are given as a mapping.

    Returns:
        A condition.

    Raises:
        ModelError: The lengths differ, a duration or a set-up can be negative, or they can add up
            to more than 2**60.
        TypeError: A value is not an integer, or there are neither intervals nor durations.
    """
    tasks: list[Interval] = []
    labels = list(keyed) if isinstance(keyed := _keyed(starts), Mapping) else None
    if durations is None:
        tasks = intervals_in("no_overlap", starts, ", or starts and durations")
        starts, labels = [task.start for task in tasks], labels or [task.name for task in tasks]
        durations = [if_present(task, task.length) for task in tasks]
    starts, durations = aligned(starts, durations)
    starts = _starts("no_overlap(intervals)", starts)
    durations = numbers(durations, len(starts))
    require_same_length("no_overlap", starts=starts, durations=durations)
    require_not_negative("no_overlap", "durations", durations)
    require_summable("no_overlap", durations)
    kept = [at for at in range(len(starts)) if not tasks or tasks[at].present.high]
    apart = NoOverlap(starts[kept], durations[kept]) if tasks else NoOverlap(starts, durations)
    apart.tasks = [task for task in tasks if task.present.high]
    if setups is not None and (table := _setups(setups, len(starts), kept, labels)).any():
        return Sequenced(apart, table).total()
    return apart.total()


def _keyed(values: Any) -> Any:
    """A Series whose labels are distinct, as a dict."""
    return as_mapping(values) if is_frame(values) and values.index.is_unique else values


def _starts(usage: str, given: Any) -> Array:
    if isinstance(given, list | tuple) and any(isinstance(x, Interval) for x in given):
        raise TypeError(f"intervals have their own durations; write {usage}")
    return numbers(given)


def _setups(given: Any, count: int, kept: list[int], labels: list[Any] | None) -> Integers:
    if len(kept) > MAX_SEQUENCED:
        raise ModelError(f"set-ups are limited to {MAX_SEQUENCED:,} tasks, not {len(kept):,}")
    if is_frame(given) and labels is not None and given.ndim == 2:
        if lacking := [x for x in labels if x not in given.index or x not in given.columns]:
            raise ModelError(
                f"the set-ups need a row and a column labelled {lacking[0]!r}. "
                "To match them by position, pass `.to_numpy()`"
            )
        given = given.loc[labels, labels]
    table = np.array(unframed(given), object)
    if table.shape != (count, count) and (count or table.size):
        raise ModelError(f"the set-ups of {count} tasks are a table of {count} by {count} integers")
    table = table.reshape(count, count)[np.ix_(kept, kept)]
    np.fill_diagonal(table, 0)
    for value in table.flat:
        if type(value) is not int and not is_whole(value):
            raise TypeError(f"a set-up must be a constant integer, not {value!r}")
    if table.size and (table.min() < 0 or int(table.max()) * len(table) > MAX_MAGNITUDE):
        raise ModelError("set-ups may not be negative, nor add up to more than 2**60")
    return table.astype(np.int64)


def no_overlap_2d(xs: Any, ys: Any, widths: Any = None, heights: Any = None) -> Expression:
    """The condition that no two rectangles overlap. They may touch.

    Write `no_overlap_2d(xs, ys, widths, heights)`, or give just two lists of intervals, one for
    each axis. A rectangle is then absent if either of its intervals is.

    Args:
        xs: A list or an array with an integer expression for the left side of each rectangle.
        ys: The same for the lower sides.
        widths: An integer or an expression for each rectangle, or one for all.
        heights: The same for the heights. A rectangle of no area takes up nothing.

    Returns:
        A condition.

    Raises:
        ModelError: The lengths differ, a size can be negative, or the sizes or the areas can add up
            to more than 2**60.
        TypeError: A value is not an integer.
    """
    xs, ys, widths, heights = aligned(xs, ys, widths, heights)
    if widths is None and heights is None:
        axes = [intervals_in("no_overlap_2d", axis, ", or corners and sizes") for axis in (xs, ys)]
        xs, ys = ([side.start for side in axis] for axis in axes)
        widths, heights = ([if_present(side, side.length) for side in axis] for axis in axes)
    xs, ys = numbers(xs), numbers(ys)
    widths, heights = numbers(widths, len(xs)), numbers(heights, len(xs))
    require_same_length("no_overlap_2d", xs=xs, ys=ys, widths=widths, heights=heights)
    require_not_negative("no_overlap_2d", "widths", widths)
    require_not_negative("no_overlap_2d", "heights", heights)
    require_summable("no_overlap_2d", widths, heights)
    if sum(w.high * h.high for w, h in zip(widths, heights, strict=True)) > MAX_MAGNITUDE:
        raise ModelError("the area of no_overlap_2d's rectangles can pass the limit of 2**60")
    return NoOverlap(xs, widths, ys, heights).total()


def cumulative(
    starts: Any, durations: Any = None, demands: Any = None, capacity: Any = None
) -> Expression:
    """The condition that the running tasks never demand more of a resource than its capacity.

    Write `cumulative(intervals, demands, capacity)` or `cumulative(starts, durations, demands,
    capacity)`. A task runs from its start up to, but not including, its end. One that is absent or
    of no duration takes up nothing.

    Args:
        starts: A list of intervals, or a list or an array with an integer expression for each task.
        durations: After starts, an integer or an expression for each task, or one for all.
        demands: How much each task uses while it runs, given in the same way.
        capacity: One integer or expression.

    Returns:
        A condition.

    Raises:
        ModelError: The lengths differ, a duration or a demand can be negative, there is not just
            one capacity, or the total work can pass 2**60.
        TypeError: A value is not an integer, or an argument is missing.
    """
    usage, tasks = "cumulative(intervals, demands, capacity)", []
    given = [x for x in (durations, demands, capacity) if x is not None]
    if len(given) < 2:
        raise TypeError(f"write {usage} or cumulative(starts, durations, demands, capacity)")
    if len(given) == 2:
        (demands, capacity), keyed = given, _keyed(starts)
        tasks = intervals_in("cumulative", starts, ", or starts and durations")
        if isinstance(by_key := _keyed(demands), Mapping):
            demands = _by_label(by_key, keyed, tasks)
        starts, durations = [task.start for task in tasks], [task.length for task in tasks]
    starts, durations, demands = aligned(starts, durations, demands)
    starts, capacity = _starts(usage, starts), numbers(capacity)
    durations, demands = numbers(durations, len(starts)), numbers(demands, len(starts))
    require_same_length("cumulative", starts=starts, durations=durations, demands=demands)
    if len(capacity) != 1:
        raise ModelError("the capacity of cumulative is one number or expression")
    require_not_negative("cumulative", "durations", durations)
    require_not_negative("cumulative", "demands", demands)
    require_summable("cumulative", durations, demands)
    if sum(d.high * r.high for d, r in zip(durations, demands, strict=True)) > MAX_MAGNITUDE:
        raise ModelError("the total work of cumulative's tasks can pass the limit of 2**60")
    if tasks:
        demands = numbers(list(map(if_present, tasks, demands)))
    fits = Cumulative(starts, durations, demands, capacity)
    fits.tasks = tasks
    return fits.total()


def _by_label(demands: Mapping[Any, Any], given: Any, tasks: list[Interval]) -> list[Any]:
    labels = list(given) if isinstance(given, Mapping) else [task.name for task in tasks]
    if lacking := [label for label in labels if label not in demands]:
        raise ModelError(f"the demands go by label, and have none for {lacking[0]!r}")
    return [demands[label] for label in labels]
