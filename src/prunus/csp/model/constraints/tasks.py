"""Intervals, and the constraint that runs one as one of several others."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from prunus.csp.model.arithmetic import Constant, Sum
from prunus.csp.model.arrays import flat_array
from prunus.csp.model.constraints.base import Global, Verdicts
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import MOST_SHOWN, Expression, Writer
from prunus.csp.model.frames import unframed
from prunus.csp.model.logic import And


class Placement(NamedTuple):
    """When an interval runs in a solution. `result[interval]` gives it, or `None` if it is absent.

    Attributes:
        start: When it begins.
        end: When it is over.
        duration: How long it is worked on.
        option: The key of the duration that was chosen, if it has a choice.
    """

    start: int
    end: int
    duration: int
    option: Any = None

    def __repr__(self) -> str:
        option = "" if self.option is None else f", option={self.option!r}"
        return f"Placement(start={self.start}, end={self.end}, duration={self.duration}{option})"


@dataclass(frozen=True, eq=False)
class Interval:
    """A task that runs from `start` until just before `end`. `Model.interval` makes one.

    Attributes:
        name: The name that it was declared with.
        start: An expression for when it begins.
        duration: An expression for how long it is worked on.
        end: An expression for when it is over.
        present: The condition that it takes place. If it does not, its times mean nothing.
        length: An expression for `end - start`: the duration, and any breaks that it pauses for.
        options: If its duration is a mapping, an optional interval for each key.
        option: If its duration is a mapping, an expression for the key that is chosen.
    """

    name: str
    start: Expression
    duration: Expression
    end: Expression
    present: Expression
    length: Expression
    options: Mapping[Any, Interval] = field(default_factory=dict)
    option: Expression | None = None
    _declared: Sequence[Any] = ()
    """The variables that were made for it, and that mean nothing while it is absent."""

    def on(self, option: Hashable) -> Interval:
        """This task, as an interval that is present only if it takes an option.

        Args:
            option: A key of its durations, such as a machine.

        Returns:
            The interval of that option. If it has no such option, one that is never present.

        Raises:
            TypeError: Its duration was not given as a mapping.
        """
        if not self.options:
            cure = "give its duration as a mapping such as {'saw': 4, 'laser': 2}"
            raise TypeError(f"the interval {self.name} has no options; {cure}")
        if option in self.options:
            return self.options[option]
        zero = Constant(0)
        return Interval(f"{self.name} on {option}", zero, zero, zero, zero, zero)

    def _placed(self, value_of: Callable[[Expression], Any]) -> Placement | None:
        if not value_of(self.present):
            return None
        option = None if self.option is None else value_of(self.option)
        return Placement(value_of(self.start), value_of(self.end), value_of(self.duration), option)

    def __repr__(self) -> str:
        return f"<Interval {self.name}>"


def if_present(task: Interval, amount: Expression) -> Expression:
    """The amount, or 0 while the task is absent."""
    if task.present.low == task.present.high:
        return amount if task.present.low else task.present
    product: Expression = task.present * amount
    return product


def intervals_in(title: str, given: Any, otherwise: str = "") -> list[Interval]:
    items = given.values() if isinstance(given, Mapping) else unframed(given)
    tasks = list(items) if isinstance(items, Iterable) else None
    for task in [given] if tasks is None else tasks:
        if tasks is None or not isinstance(task, Interval):
            raise TypeError(f"{title} takes a list of intervals{otherwise}, but got {task!r}")
    return tasks or []


def names_of(tasks: Sequence[Interval]) -> str:
    names = [task.name for task in tasks]
    if len(names) > MOST_SHOWN:
        names[MOST_SHOWN - 2 : -1] = ["..."]
    return f"[{', '.join(names)}]"


class Alternative(Global):
    """Its arrays are the presences, starts and lengths. The first of each is the task's."""

    title = "alternative"

    def __init__(self, tasks: Sequence[Interval]) -> None:
        self.tasks = tasks
        parts = zip(*((task.present, task.start, task.length) for task in tasks), strict=True)
        super().__init__(*(flat_array(list(part)) for part in parts))

    def holds(self, *codes: Integers) -> Verdicts:
        present, starts, lengths = codes
        agree = (present == 0) | ((starts == starts[0]) & (lengths == lengths[0]))
        return np.asarray((present[1:].sum(axis=0) == present[0]) & agree.all(axis=0))

    def decompose(self) -> Expression:
        task, *options = self.tasks
        chosen = Sum(tuple(option.present for option in options), (1,) * len(options))
        rules = [chosen == task.present]
        for option in options:
            for own, shared in ((option.start, task.start), (option.length, task.length)):
                if own is not shared:
                    rules.append(option.present.implies(shared == own))
        return And(tuple(rules))

    def written_arguments(self, writer: Writer) -> str:
        return f"{self.tasks[0].name}, {names_of(self.tasks[1:])}"


def alternative(task: Interval, options: Any) -> Expression:
    """The condition that a task runs as exactly one of its options, with the same start and end.

    If the task is absent, so are all the options. To choose a machine it is shorter to give
    `Model.interval` a mapping as the duration.

    Args:
        task: An interval.
        options: A list or a mapping of optional intervals.

    Returns:
        A condition.

    Raises:
        TypeError: The task or an option is no interval.
    """
    if not isinstance(task, Interval):
        raise TypeError(f"alternative takes an interval and then its options, but got {task!r}")
    return Alternative([task, *intervals_in("alternative", options, " as its options")]).total()
