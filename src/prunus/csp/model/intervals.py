"""Intervals: tasks with a start, a duration and an end, which may be left out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from prunus.csp.model.expressions import Expression
from prunus.csp.model.operations import condition, number
from prunus.csp.model.variables import Variable


@dataclass(frozen=True, eq=False)
class Interval:
    """A task that runs from `start` until just before `end`, if it is `present`."""

    name: str
    start: Expression
    duration: Expression
    end: Expression
    present: Expression


def interval_of(
    declare: Callable[[str, Any], Variable], name: str, **given: Any
) -> tuple[Interval, list[Expression]]:
    """The interval, and the conditions that tie its parts together."""
    start, duration, end = (
        declare(f"{name}.{part}", value) if isinstance(value, range) else value
        for part, value in ((part, given[part]) for part in ("start", "duration", "end"))
    )
    optional = given["optional"]
    present = declare(f"{name}.present", range(2)) == 1 if optional else condition(True)
    ties = [] if end is None else [present.implies(number(start) + duration == end)]
    end = start + duration if end is None else end
    return Interval(name, number(start), number(duration), number(end), present), ties
