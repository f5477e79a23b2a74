"""Routes from a depot, what adds up along them, and the vehicles that drive them."""

from __future__ import annotations

from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array, flat_array, is_nested
from prunus.csp.model.constraints.base import (
    Global,
    Verdicts,
    numbers,
    require_by_place,
    require_same_length,
    require_summable,
)
from prunus.csp.model.constraints.counting import count
from prunus.csp.model.constraints.permutations import (
    AllDifferent,
    as_places,
    follow,
    in_range,
    optional_places,
    written_optional,
)
from prunus.csp.model.domain import Integers, is_integer, is_whole
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import ATOM, Assignment, Expression, Text, Writer
from prunus.csp.model.frames import is_frame, labels_of, unframed
from prunus.csp.model.logic import And
from prunus.csp.model.operations import choose, condition, index_into, look_up

NO_VEHICLE = -1
MAX_STEP = 1 << 44
"""Of a distance, a demand or a time, so that those of a whole route add up safely."""


class Lookup(Expression):
    """The integer that an index picks. Unlike an `Element`, it has no node for each entry."""

    __slots__ = ("entries",)

    def __init__(self, index: Expression, entries: Integers) -> None:
        index = index_into(index, len(entries))
        reachable = entries[index.low : index.high + 1]
        super().__init__((index,), int(reachable.min()), int(reachable.max()))
        self.entries = entries

    def evaluate(self, assignment: Assignment) -> Any:
        index = assignment(self.operands[0]) + 0
        return self.entries[index] if isinstance(index, np.ndarray) else self.entries.item(index)

    def written(self, writer: Writer) -> Text:
        return f"[{writer.join(self.entries.tolist())}][{writer.text(self.operands[0])}]", ATOM


class MultipleCircuit(Global):
    """Its arrays are the successors, and whether each place is the first of a route."""

    title = "multiple_circuit"

    def __init__(self, successors: Array, firsts: Array, depot: int, optional: Verdicts) -> None:
        super().__init__(successors, firsts)
        self.depot, self.optional = depot, optional

    def holds(self, *codes: Integers) -> Verdicts:
        successors, firsts = codes
        size, cases = successors.shape
        places, depot = np.arange(size)[:, None], self.depot
        entries = firsts.copy()
        np.add.at(entries, (successors.clip(0, size - 1), np.arange(cases)), 1)
        ends = successors
        for _ in range(size.bit_length()):
            ends = follow(ends, ends)
        skipped = (successors == places) & self.optional[:, None]
        stops = ((entries == 1) & ((ends == depot) | skipped)) | (places == depot)
        rests = (successors[depot] == depot) & (firsts[depot] == 0)
        return np.asarray(in_range(successors) & stops.all(axis=0) & rests)

    def decompose(self) -> Expression:
        (successors, parts), firsts, depot = as_places(self.arrays[0]), self.arrays[1], self.depot
        ends = successors
        for _ in range(len(successors).bit_length()):
            ends = [look_up(ends, end) for end in ends]
        parts += [successors[depot] == depot, firsts[depot] == 0]
        for place, end in enumerate(ends):
            if place != depot:
                skipped = (successors[place] == place) & bool(self.optional[place])
                parts += [count(successors, place) + firsts[place] == 1, (end == depot) | skipped]
        return And(tuple(parts))

    def written_arguments(self, writer: Writer) -> str:
        optional = written_optional(self.optional, writer)
        return writer.join(self.arrays) + _written_depot(self.depot) + optional


class Along(Global):
    """Its arrays are the successors, the levels, and the firsts if there are several routes."""

    title = "along"

    def __init__(
        self,
        arrays: tuple[Array, Array, Array],
        steps: Integers,
        depot: int,
        exact: bool = False,
        limit: int | None = None,
    ) -> None:
        """`steps` is a matrix, or has the step into each place."""
        super().__init__(*arrays)
        self.steps, self.depot, self.exact, self.limit = steps, depot, exact, limit

    @property
    def matrix(self) -> Integers:
        return np.broadcast_to(self.steps, (len(self.steps),) * 2)

    def holds(self, *codes: Integers) -> Verdicts:
        successors, levels, firsts = codes
        places, depot = np.arange(len(successors))[:, None], self.depot
        rises = np.equal if self.exact else np.greater_equal
        reached = levels + self.matrix[places, successors.clip(0, len(successors) - 1)]
        within = True if self.limit is None else reached <= self.limit
        arcs = np.where(successors == depot, within, rises(follow(levels, successors), reached))
        holds = in_range(successors) & np.all(arcs | (successors == places), axis=0)
        if len(firsts):
            starts = rises(levels, levels[depot] + self.matrix[depot][:, None])
            holds &= np.all(starts | (firsts == 0) | (places == depot), axis=0)
        return np.asarray(holds)

    def decompose(self) -> Expression:
        (successors, parts), depot = as_places(self.arrays[0]), self.depot
        levels = self.arrays[1].tolist()
        for place, successor in enumerate(successors):
            reached = levels[place] + Lookup(successor, self.matrix[place])
            rises = self._rises(look_up(levels, successor), reached)
            parts.append((successor == place) | (successor == depot) | rises)
        return And((*parts, *self.ends()))

    def ends(self) -> list[Expression]:
        """What it says of leaving the depot for a first stop, and of coming back."""
        (successors, levels, firsts), depot = self.arrays, self.depot
        out, back = self.matrix[depot].tolist(), self.matrix[:, depot].tolist()
        parts = []
        for stop in (place for place in range(len(levels)) if place != depot):
            if len(firsts):
                rises = self._rises(levels[stop], levels[depot] + out[stop])
                parts.append((firsts[stop] == 0) | rises)
            if self.limit is not None:
                parts.append(
                    (successors[stop] != depot) | (levels[stop] <= self.limit - back[stop])
                )
        return parts

    def _rises(self, level: Expression, reached: Expression) -> Any:
        return level == reached if self.exact else level >= reached

    def written_arguments(self, writer: Writer) -> str:
        limit = "" if self.limit is None else f", limit={self.limit}"
        return f"{writer.join(self.arrays[:2])}, ...{_written_depot(self.depot)}{limit}"


class Fleet(Global):
    """Its arrays are the successors, the firsts, and the vehicle at each place.

    Each route has a vehicle of its own, numbered from 0. If the fleet has no `size`, a vehicle goes
    by the number of its first stop. A place that follows itself has `NO_VEHICLE`.
    """

    title = "fleet"

    def __init__(self, arrays: tuple[Array, Array, Array], depot: int, size: int | None) -> None:
        super().__init__(*arrays)
        self.depot, self.size = depot, size
        successors, _, vehicles = arrays
        stays = np.zeros(len(successors), np.int64)
        self.keeping = Along((successors, vehicles, flat_array([])), stays, depot, exact=True)

    def holds(self, *codes: Integers) -> Verdicts:
        successors, firsts, vehicles = codes
        places = np.arange(len(successors))[:, None]
        each = np.where(successors == places, vehicles == NO_VEHICLE, vehicles >= 0)
        if self.size is None:
            each &= (firsts == 0) | (vehicles == places)
        else:
            leaving = np.sort(np.where(firsts == 0, self.size + places, vehicles), axis=0)
            each &= (vehicles < self.size) & ((firsts == 0) | (vehicles >= 0))
            each[1:] &= leaving[1:] != leaving[:-1]
        return np.asarray(each.all(axis=0) & self.keeping.holds(successors, vehicles, firsts[:0]))

    def decompose(self) -> Expression:
        parts = [self.keeping, *self.by_place()]
        if self.size is not None:
            pairs = enumerate(zip(*self.arrays[1:], strict=True))
            leaving = [choose(first, own, self.size + place) for place, (first, own) in pairs]
            parts.append(AllDifferent(numbers(leaving)))
        return And(tuple(parts))

    def by_place(self) -> list[Expression]:
        """What it says of each place alone."""
        parts = []
        for place, (successor, first, own) in enumerate(zip(*self.arrays, strict=True)):
            parts.append((successor == place) | (own >= 0))
            parts.append((successor != place) | (own == NO_VEHICLE))
            parts.append((first == 0) | (own == place if self.size is None else own >= 0))
            parts += [] if self.size is None else [own < self.size]
        return parts


class Packing(Global):
    """The demands at each vehicle's places add up to no more than its room. None is negative."""

    title = "packing"

    def __init__(self, vehicles: Array, demands: Integers, rooms: Integers) -> None:
        super().__init__(vehicles)
        self.demands, self.rooms = demands, rooms

    def holds(self, *codes: Integers) -> Verdicts:
        (vehicles,), count = codes, len(self.rooms)
        loads = np.zeros((count + 2, vehicles.shape[1]), np.int64)
        rows = vehicles.clip(-1, count) + 1
        np.add.at(loads, (rows, np.arange(rows.shape[1])), self.demands[:, None])
        return np.asarray(np.all(loads[1:-1] <= self.rooms[:, None], axis=0))

    def decompose(self) -> Expression:
        rooms = enumerate(self.rooms.tolist())
        return And(tuple(self.demands @ (self.arrays[0] == own) <= room for own, room in rooms))


def _written_depot(depot: int) -> str:
    return f", depot={depot}" if depot else ""


def whole_numbers(what: str, values: Any, *shapes: tuple[int, ...]) -> Integers:
    """A copy of the user's data, which must have one of the shapes. There, -1 is any length."""
    require_one_order(values)
    try:
        given = np.asarray(unframed(values))
    except ValueError:
        raise ModelError(f"the rows of the {what} must have the same length") from None
    if given.dtype.kind not in "iubf" and not all(map(is_whole, given.flat)):
        wrong = next(cell for cell in given.ravel().tolist() if not is_whole(cell))
        raise TypeError(f"the {what} must be constant integers in a list or an array: {wrong!r}")
    if not any(_fits(given.shape, shape) for shape in shapes):
        wanted = " or ".join(str(shape).replace("-1", "any") for shape in shapes)
        raise ModelError(f"the {what} must have the shape {wanted}, not {given.shape}")
    if given.size and not -MAX_STEP <= given.min() <= given.max() <= MAX_STEP:
        raise ModelError(f"the {what} must be finite, and within the limit of 2**44")
    whole = np.array(given, np.int64, order="C")
    if given.dtype.kind == "f" and (inexact := given[whole != given]).size:
        raise TypeError(
            f"the {what} must be integers, not {inexact[0]}; "
            "round them in a unit that is fine enough, as in `numpy.round(100 * values)`"
        )
    return whole


def require_one_order(*values: Any) -> None:
    """Places go by position, so pandas' labels for them must not say otherwise."""
    orders: dict[frozenset[Any], list[Any]] = {}
    for labels in (axis for value in values if is_frame(value) for axis in labels_of(value)):
        if (first := orders.setdefault(frozenset(labels), labels)) != labels:
            one, other = next(
                pair for pair in zip(first, labels, strict=True) if pair[0] != pair[1]
            )
            raise ModelError(
                f"places go by position, but one table has {one!r} where another axis has "
                f"{other!r}; put them in one order with `reindex`"
            )


def _fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    return len(shape) == len(wanted) and all(
        b in (a, -1) for a, b in zip(shape, wanted, strict=True)
    )


def checked_depot(depot: Any, size: int) -> int:
    if not is_integer(depot) or not 0 <= depot < size:
        raise ModelError(f"the depot must be one of the {size} places, from 0, not {depot!r}")
    return int(depot)


def _flags(first: Any) -> Array:
    flags = numbers(first)
    for flag in flags:
        condition(flag)
    return flags


def multiple_circuit(
    successors: Any, first: Any, *, depot: int = 0, optional: Any = False
) -> Expression:
    """The condition that routes from a depot and back visit each other place once.

    `Routes` declares the variables and states this, with capacities and time windows.

    Args:
        successors: For each place, the one that comes next. That is the depot for the last stop of
            a route, and for the depot itself.
        first: For each place, the condition that it is the first stop of a route.
        depot: The place where all routes start and end.
        optional: The places that may be skipped, as for `circuit`. They follow themselves.

    Returns:
        A condition.

    Raises:
        ModelError: The lengths differ, or the depot or an optional place is none of the places.
        TypeError: A successor is not an integer, or `first` has what is no condition.
    """
    require_by_place("multiple_circuit", successors, first)
    successors, first = numbers(successors), _flags(first)
    require_same_length("multiple_circuit", successors=successors, first=first)
    depot, skippable = checked_depot(depot, len(first)), optional_places(optional, len(first))
    return MultipleCircuit(successors, first, depot, skippable).total()


def along(
    successors: Any,
    levels: Any,
    steps: Any,
    *,
    depot: int = 0,
    first: Any = None,
    exact: bool = False,
    limit: int | None = None,
) -> Expression:
    """The condition that a level, such as a time or a load, rises along a circuit or routes.

    Where `j` follows `i`, `levels[j] >= levels[i] + steps[i, j]`. That does not bind the way back
    to the depot, nor a place that follows itself.

    Args:
        successors: For each place, the one that comes next.
        levels: An integer expression for each place. The depot's is the level on leaving it.
        steps: Integers: a matrix, or a list of the step into each place, or one for all.
        depot: The place where the level starts afresh.
        first: As for `multiple_circuit`, whose first stops then follow the depot.
        exact: Whether each level equals the one before plus the step, as a load does.
        limit: The highest level at which the depot may be reached again.

    Returns:
        A condition.

    Raises:
        ModelError: The lengths do not fit together, or the depot is none of the places.
        TypeError: A step, a level or a successor is not an integer.
    """
    require_by_place("along", successors, levels, first)
    require_one_order(successors, levels, steps, first)
    successors, levels = numbers(successors), numbers(levels)
    firsts, size = _flags([] if first is None else first), len(successors)
    require_same_length("along", successors=successors, levels=levels)
    if first is not None:
        require_same_length("along", successors=successors, first=firsts)
    require_summable("along", levels)
    steps = whole_numbers(
        "steps", steps if is_nested(steps) else [steps] * size, (size, size), (size,)
    )
    limit = None if limit is None else whole_numbers("limit", limit, ()).item()
    return Along(
        (successors, levels, firsts), steps, checked_depot(depot, size), exact, limit
    ).total()


def travel(distances: Any, successors: Any) -> Expression:
    """The sum of `distances[i, successors[i]]`, which is quick to state for a large matrix.

    A place that follows itself adds `distances[i, i]`, which can thus be the price of skipping it.

    Args:
        distances: A square matrix of integers: nested lists, a NumPy array or a DataFrame.
        successors: For each place, the one that comes next.

    Returns:
        An expression.

    Raises:
        ModelError: The matrix does not have a row and a column for each place.
        TypeError: A distance or a successor is not an integer.
    """
    require_by_place("travel", successors)
    require_one_order(distances, successors)
    successors = numbers(successors)
    rows = whole_numbers("distances", distances, (len(successors),) * 2)
    return Sum(tuple(map(Lookup, successors, rows)), (1,) * len(rows))
