"""Declaring an interval, and counting an absent one once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from prunus.csp.model.arithmetic import Choice, Extreme, Product, Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.calendars import Calendar, Worked
from prunus.csp.model.constraints.scheduling import Cumulative, NoOverlap, Sequenced
from prunus.csp.model.constraints.tasks import Alternative, Interval
from prunus.csp.model.domain import is_whole
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import COMPARISON, Expression, Text, Writer
from prunus.csp.model.frames import as_mapping, unframed
from prunus.csp.model.logic import And, Comparison, Not, Or
from prunus.csp.model.operations import condition, look_up, number
from prunus.csp.model.survey import scope_of
from prunus.csp.model.variables import Variable

__all__ = ["Interval", "interval_of", "resting"]

_NO_BREAKS = Calendar([])

Declare = Callable[[str, Any], Variable]
Parts = Sequence[Expression]


def interval_of(declare: Declare, name: str, **given: Any) -> tuple[Interval, list[Expression]]:
    """The interval, and the conditions that tie its parts together."""
    if not isinstance(name, str) or not name:
        raise TypeError(f"an interval's name must be a string that is not empty, not {name!r}")
    try:
        draft = _Draft(declare, name, **given)
    except (ModelError, TypeError) as error:
        error.args = (f"in the interval {name!r}: {error}",)
        raise
    return draft.interval(), draft.ties


class _Named(And):
    """A tie whose own text would not tell which interval it is of."""

    def __init__(self, name: str, rule: Expression) -> None:
        super().__init__((rule,))
        self._name = name

    def written(self, writer: Writer) -> Text:
        return f"{self._name}.start + {self._name}.duration == {self._name}.end", COMPARISON


class _Draft:
    """It checks what is given before it declares anything, so that a mistake leaves no trace."""

    def __init__(
        self, declare: Declare, name: str, *, optional: Any, calendar: Any, **times: Any
    ) -> None:
        self._declare, self._name = declare, name
        self._declared: list[Variable] = []
        self.ties: list[Expression] = []
        if sum(value is not None for value in times.values()) < 2:
            raise ModelError("give two of start, duration and end, such as start=range(100)")
        is_flag = optional is None or is_whole(optional)
        self._present = (None if optional else condition(True)) if is_flag else condition(optional)
        self._durations: dict[Any, Expression] = {}
        if isinstance(choice := as_mapping(times["duration"]), Mapping):
            self._durations = {key: number(value) for key, value in choice.items()}
            times["duration"] = [value.low for value in self._durations.values()]
        self._times = {part: _checked(part, value) for part, value in times.items()}
        self._calendars = _calendars(as_mapping(calendar), list(self._durations) or [None])

    def _variable(self, part: str, values: Any) -> Variable:
        self._declared.append(self._declare(f"{self._name}.{part}", values))
        return self._declared[-1]

    def _between(self, part: str, low: int, high: int) -> Variable:
        """If no value fits, the ties say so."""
        return self._variable(part, range(low, max(low, high) + 1))

    def _given(self, part: str) -> Any:
        value = self._times[part]
        return self._variable(part, value) if isinstance(value, Sequence) else value

    def _tie(self, present: Expression, rule: Expression) -> None:
        self.ties.append(rule if present.low else present.implies(rule))

    def interval(self) -> Interval:
        start, index, option = self._given("start"), None, None
        if durations := list(self._durations.values()):
            index = self._variable("option", range(len(durations)))
            option, duration = look_up(list(self._durations), index), look_up(durations, index)
            duration = number(duration.low) if duration.low == duration.high else duration
        else:
            duration = self._given("duration")
        whole = self._timed(start, duration, self._given("end"))
        pauses, options = whole.length is not whole.duration, {}
        for place, (key, own) in enumerate(self._durations.items()):
            taken = whole.present
            if len(durations) > 1:
                is_chosen: Any = index == place
                taken = is_chosen if taken.low else taken & is_chosen
            end, length = (whole.end, whole.length) if pauses else (whole.start + own, own)
            options[key] = Interval(f"{self._name} on {key}", whole.start, own, end, taken, length)
        if pauses and len(options) > 1:  # It follows, but only once an option is chosen.
            self._tie(whole.present, whole.start + whole.duration <= whole.end)
        for key, task in (options or {None: whole}).items():
            if pauses or self._calendars[key].breaks:
                parts = task.start, task.duration, task.length, task.end
                self._tie(task.present, Worked(task.name, self._calendars[key], *parts).total())
        return replace(whole, options=options, option=option, _declared=self._declared)

    def _timed(self, start: Any, duration: Any, end: Any) -> Interval:
        """With the parts that were not given."""
        present = self._present
        if present is None:
            present = self._declare(f"{self._name}.present", range(2))
        if duration is None:
            duration = self._between("duration", 0, end.high - start.low)
        length, pausing = duration, [own for own in self._calendars.values() if own.pauses]
        if paused := max((sum(b - a for a, b in own.breaks) for own in pausing), default=0):
            length = self._between("length", duration.low, duration.high + paused)
            if start is None:
                start = self._between("start", end.low - length.high, end.high - length.low)
            elif end is None:
                end = self._between("end", start.low + length.low, start.high + length.high)
        elif start is None:
            start = end - length
        elif end is None:
            end = start + length
        else:
            rule = start + length == end
            self._tie(present, rule if self._declared else _Named(self._name, rule))
        return Interval(self._name, start, duration, end, present, length)


def _checked(part: str, value: Any) -> Expression | Sequence[int] | None:
    """An expression, or the values of a variable."""
    if value is None:
        return None
    if isinstance(value, Array):
        raise TypeError(f"the {part} is an array; declare an interval for each of its elements")
    if isinstance(value, tuple) and len(value) == 2:
        cure = "write range(low, high + 1), or a list for just these values"
        raise TypeError(f"the {part} {value!r} could be two bounds or two values; {cure}")
    if isinstance(value, Iterable) and not isinstance(value, str):
        values = value if isinstance(value, range) else list(unframed(value))
        if not values:
            raise ModelError(f"the {part} has no value to take")
        if not isinstance(values, range) and not all(map(is_whole, values)):
            raise TypeError(f"the values of the {part} must be integers; take a smaller unit")
        found: Any = values if isinstance(values, range) else sorted(map(int, values))
        least = min(found[0], found[-1])
    else:
        found = number(value)
        least = found.low
    if part == "duration" and least < 0:
        cure = "give a start and an end alone, or write maximum(duration, 0)"
        raise ModelError(f"the duration may not be negative, but it can be {least}; {cure}")
    return found  # type: ignore[no-any-return]


def _calendars(given: Any, options: list[Any]) -> dict[Any, Calendar]:
    """By option. A mapping may know of other options too, as that of a whole shop does."""
    if isinstance(given, Mapping) and options == [None]:
        raise TypeError("a calendar for each option needs a mapping as the duration")
    by_option = given if isinstance(given, Mapping) else dict.fromkeys(options, given)
    found = {key: by_option.get(key) for key in options}
    for own in found.values():
        if not isinstance(own, Calendar | None):
            raise TypeError(f"expected a calendar such as Calendar([(12, 13)]), not {own!r}")
    return {key: own or _NO_BREAKS for key, own in found.items()}


def resting(
    intervals: Iterable[Interval], conditions: Iterable[Expression]
) -> Iterator[Expression]:
    """Conditions that hold the variables of absent intervals at their least values.

    They leave out a variable that some condition reads even then, so they lose no schedule.
    """
    optional = [task for task in intervals if not task.present.low]
    presence = {x.index: id(task.present) for task in optional for x in task._declared}
    pending = [(node, frozenset[int]()) for node in conditions] if presence else []
    seen: set[tuple[int, frozenset[int]]] = set()
    presences = frozenset(presence.values())
    while pending:
        node, assumed = pending.pop()
        if (id(node), assumed) in seen:
            continue
        seen.add((id(node), assumed))
        if (parts := _guarded_parts(node)) is None:
            for index in scope_of(node).tolist():
                if index in presence and presence[index] not in assumed:
                    del presence[index]
        for guards, members in parts or ():
            inner = assumed.union(presences.intersection(_conjuncts(guards)))
            pending += [(member, inner) for member in members]
    for task in optional:
        yield from (task.present | (x == x.low) for x in task._declared if x.index in presence)


def _guarded_parts(node: Expression) -> list[tuple[Parts, Parts]] | None:
    """Pairs of conditions, and parts that make no difference to the node unless those all hold."""
    parts = node.children()
    if isinstance(node, NoOverlap | Sequenced | Cumulative | Alternative) and node.tasks:
        by_task = zip(node.tasks, *node.arrays[:3], strict=True)
        shared = [cell for array in node.arrays[3:] for cell in array]
        return [*(([task.present], cells) for task, *cells in by_task), ((), shared)]
    if isinstance(node, Or):
        return [([part.operands[0] for part in parts if isinstance(part, Not)], parts)]
    if isinstance(node, And | Product):
        return [([*node.operands, *parts], parts)]
    if isinstance(node, Choice):
        return [(parts[:1], parts[1:2]), ((), parts[::2])]
    return [((), parts)] if isinstance(node, Comparison | Sum | Not | Extreme) else None


def _conjuncts(conditions: Parts) -> Iterator[int]:
    for node in conditions:
        yield id(node)
        if isinstance(node, And):
            yield from map(id, (*node.operands, *node.children()))
