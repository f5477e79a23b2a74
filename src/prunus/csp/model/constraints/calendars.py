"""Calendars: the breaks in which a task is not worked on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import flat_array
from prunus.csp.model.constraints.base import Global, Verdicts
from prunus.csp.model.domain import Integers, is_whole
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import Expression, Writer
from prunus.csp.model.frames import unframed
from prunus.csp.model.logic import And


class Calendar:
    """The breaks in which a task is not worked on, for `Model.interval`.

    Args:
        breaks: Pairs `(begin, end)`, in any order. A break lasts up to, but not including, its end.
        pauses: Whether a task stops for a break and goes on after it. If not, it must fit between
            two breaks.

    Attributes:
        breaks: The pairs in order, with those that meet joined.
        spans: The same as a NumPy array.
        pauses: As given.

    Raises:
        ModelError: A break ends before it begins, or is beyond the limit of 2**60.
        TypeError: A break is not a pair of integers.
    """

    def __init__(self, breaks: Iterable[Any], *, pauses: bool = False) -> None:
        joined: list[tuple[int, int]] = []
        for begin, end in sorted(map(_checked_break, unframed(breaks))):
            if joined and begin <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            elif begin < end:
                joined.append((begin, end))
        self.breaks, self.pauses = tuple(joined), bool(pauses)
        self.spans: Integers = np.array(joined, np.int64).reshape(-1, 2)

    def __repr__(self) -> str:
        return f"Calendar([{Writer().join(self.breaks)}]{', pauses=True' * self.pauses})"


def _checked_break(given: Any) -> tuple[int, int]:
    pair = tuple(given) if isinstance(given, tuple | list | np.ndarray) else ()
    if len(pair) != 2 or not all(map(is_whole, pair)):
        raise TypeError(f"a break is a pair of integers such as (12, 13), not {given!r}")
    begin, end = map(int, pair)
    if end < begin:
        cure = "times do not wrap, so a night from 17 to 8 is (17, 32)"
        raise ModelError(f"the break {(begin, end)} ends before it begins; {cure}")
    if max(-begin, end) > MAX_MAGNITUDE:
        raise ModelError(f"the break {(begin, end)} is beyond the limit of 2**60")
    return begin, end


class Worked(Global):
    """A task keeps to a calendar. Its array is the start, the duration, the length and the end.

    The length is the duration and the breaks that it pauses for. Its first and last moments are
    worked, so that each start has one end.
    """

    title = "keeps_to"

    def __init__(self, name: str, calendar: Calendar, *parts: Expression) -> None:
        self.name, self.calendar = name, calendar
        super().__init__(flat_array(list(parts)))

    def holds(self, *codes: Integers) -> Verdicts:
        start, duration, length, end = codes[0]
        begins, ends = self.calendar.spans.T[:, :, None]
        met = np.maximum(start, begins) < np.minimum(end, ends)
        skipped = (start < begins) & (ends < end) & self.calendar.pauses
        paused = np.sum(skipped * (ends - begins), axis=0)
        is_whole = (end == start + length) & (length == duration + paused)
        return np.asarray(is_whole & np.all(met == skipped, axis=0))

    def decompose(self) -> Expression:
        start, duration, length, end = self.arrays[0]
        rules, skips, pauses = [end == start + length], [], []
        for begin, stop in self.calendar.breaks:
            if start.low < stop and begin < end.high:
                rules.append((end <= begin) | (start >= stop) | (length == 0))
                if self.calendar.pauses:
                    skips.append((start < begin) & (end > stop))
                    pauses.append(stop - begin)
                    rules[-1] |= skips[-1]
        return And((*rules, length == Sum((duration, *skips), (1, *pauses))))

    def written_arguments(self, writer: Writer) -> str:
        return f"{self.name}, {self.calendar!r}"
