"""The one form that every rule takes: totals that must stay within bounds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prunus.csp import Expression, linear, maximum
from prunus.csp.problems.timetables.plan import Days, Origin, Rule


@dataclass(frozen=True, eq=False)
class Bound:
    total: Expression
    low: int | None
    high: int | None
    who: str = ""
    days: Days = ()
    what: str = ""
    implied: tuple[Expression, ...] = ()
    """What follows from it, in terms that the search can do more with."""
    scale: int = 1
    """The total and its bounds are this many times what is counted, to keep them whole."""
    shown: tuple[Expression, ...] = ()
    """What to tell people in place of the total."""
    note: str = ""
    """How it comes to differ from what the row says."""

    @property
    def conditions(self) -> list[Expression]:
        """There are none if it cannot be broken."""
        conditions = []
        if self.low is not None and self.total.low < self.low:
            conditions.append(self.total >= self.low)
        if self.high is not None and self.total.high > self.high:
            conditions.append(self.total <= self.high)
        return [*conditions, *self.implied] if conditions else []

    def miss(self, step: int = 1) -> Any:
        """By how many steps it is broken. Part of a step counts as one."""
        excesses = []
        if self.low is not None and self.total.low < self.low:
            excesses.append(self.low - self.total)
        if self.high is not None and self.total.high > self.high:
            excesses.append(self.total - self.high)
        misses = [excess if excess.low >= 0 else maximum(0, excess) for excess in excesses]
        step *= self.scale
        return sum(miss if step == 1 else (miss + step - 1) // step for miss in misses)

    def miss_at(self, value: int, step: int) -> int:
        short = 0 if self.low is None else self.low - value
        over = 0 if self.high is None else value - self.high
        return -(-max(short, over, 0) // (step * self.scale))


@dataclass(frozen=True, eq=False)
class Requirement:
    """What one row asks for."""

    origin: Origin
    bounds: list[Bound]
    weight: int | None = None
    step: int = 1
    """How much of a total costs the weight once."""
    counts: str = ""
    """How to say a total, such as `{} shifts`, if that tells more than that it is missed."""
    rule: Rule | None = None

    @property
    def kind(self) -> str:
        return self.rule.kind if self.rule else ""

    @cached_property
    def conditions(self) -> list[Expression]:
        return [condition for bound in self.bounds for condition in bound.conditions]


def total(terms: Iterable[Any]) -> Expression:
    terms = list(terms)
    return linear([1] * len(terms), terms)
