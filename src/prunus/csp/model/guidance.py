"""What a user may tell the search: the order to branch in, and values to try first.

Neither changes which solutions there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from prunus.csp.model.arrays import flat_array
from prunus.csp.model.constraints.base import terms
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import aligned
from prunus.csp.model.logic import Not
from prunus.csp.model.survey import scope_of
from prunus.csp.model.variables import Variable, Variables

SELECTIONS = (
    "input_order",
    "first_fail",
    "anti_first_fail",
    "dom_w_deg",
    "random",
    "smallest",
    "largest",
    "max_regret",
)
VALUE_CHOICES = (
    "min",
    "max",
    "middle",
    "median",
    "random",
    "split",
    "reverse_split",
    "not_min",
    "not_max",
)


@dataclass(frozen=True, eq=False)
class Phase:
    """Expressions to fix before those of later phases."""

    members: tuple[Expression, ...]
    select: str
    value: str


def phase_of(members: Any, select: str, value: str) -> Phase:
    for name, given, known in (("select", select, SELECTIONS), ("value", value, VALUE_CHOICES)):
        if given not in known:
            raise ValueError(f"{name} must be one of {', '.join(known)}, not {given!r}")
    return Phase(tuple(cell for cell in terms(members) if cell.owner is not None), select, value)


def own_variables(owner: Variables, variables: Any) -> tuple[Variable, ...]:
    cells = terms(variables).tolist()
    for cell in cells:
        if not isinstance(cell, Variable) or not owner.includes(cell.owner):
            raise ModelError(f"expected a variable of this model, not {cell!r}")
    return tuple(cells)


def hinted_positions(owner: Variables, variables: Any, values: Any) -> dict[int, int]:
    """By the variables' indices."""
    cells: tuple[Variable, ...]
    if type(variables) is Not and values in (0, 1):
        return hinted_positions(owner, variables.operands[0], not values)
    if type(variables) is Variable and owner.includes(variables.owner):
        cells, wanted = (variables,), [values]  # A solution as a hint comes here once a variable.
    else:
        variables, values = aligned(variables, values)
        cells = own_variables(owner, variables)
        wanted = [values] if isinstance(variables, Expression) else _as_many(values, len(cells))
    positions = {}
    for cell, value in zip(cells, wanted, strict=True):
        position = cell.block.domain.position(owner.labels.code(value))
        if position is None:
            raise ModelError(f"the hint {value!r} is not in the domain of {cell!r}")
        positions[cell.index] = position
    return positions


def _as_many(values: Any, count: int) -> list[Any]:
    listed = values if isinstance(values, list | tuple) and len(values) == count else None
    if listed is None or any(isinstance(value, list) for value in listed):
        listed = flat_array(values).tolist()
    if len(listed) != count:
        raise ModelError(f"a hint got {len(listed)} values for {count} variables")
    return list(listed)


@dataclass(frozen=True, eq=False)
class Guidance:
    phases: tuple[Phase, ...] = ()
    hints: Mapping[int, int] = field(default_factory=dict)
    """Positions, by the variables' indices."""

    over: tuple[Variable, ...] | None = None
    """In enumeration, solutions that agree on these count as one."""

    def divided(self, label: Integers) -> dict[int, Guidance]:
        """For each part, where `label` gives a variable's part. What spans parts is dropped."""
        hints: dict[int, dict[int, int]] = defaultdict(dict)
        for index, position in self.hints.items():
            hints[label.item(index)][index] = position
        phases: dict[int, list[Phase]] = defaultdict(list)
        for phase in self.phases:
            members: dict[int, list[Expression]] = defaultdict(list)
            for member in phase.members:
                if len(homes := set(label[scope_of(member)].tolist())) == 1:
                    members[homes.pop()].append(member)
            for part, within in members.items():
                phases[part].append(replace(phase, members=tuple(within)))
        over: dict[int, list[Variable]] = defaultdict(list)
        for variable in self.over or ():
            over[label.item(variable.index)].append(variable)
        parts: dict[int, Guidance]
        parts = defaultdict(lambda: NO_GUIDANCE if self.over is None else Guidance(over=()))
        for part in {*hints, *phases, *over}:
            own = None if self.over is None else tuple(over[part])
            parts[part] = Guidance(tuple(phases[part]), hints[part], own)
        return parts

    @property
    def strategy(self) -> tuple[list[Phase], int]:
        """The phases to follow, and how many of the first settle the variables of `over`."""
        if self.over is None:
            return list(self.phases), 0
        shown = {id(variable) for variable in self.over}
        first = [
            replace(phase, members=tuple(x for x in phase.members if id(x) in shown))
            for phase in self.phases
        ]
        first.append(Phase(self.over, "dom_w_deg", "min"))
        return [*first, *self.phases], len(first)

    @classmethod
    def joined(cls, parts: list[Guidance]) -> Guidance:
        hints = {index: position for part in parts for index, position in part.hints.items()}
        return cls(tuple(phase for part in parts for phase in part.phases), hints)


NO_GUIDANCE = Guidance()
