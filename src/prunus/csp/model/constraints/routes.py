"""`Routes`: the variables and the constraints of vehicle routing, stated in one call."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.csp.model.arrays import Array, array, flat_array
from prunus.csp.model.constraints.paths import (
    NO_VEHICLE,
    Along,
    Fleet,
    Lookup,
    MultipleCircuit,
    Packing,
    checked_depot,
    require_one_order,
    travel,
    whole_numbers,
)
from prunus.csp.model.constraints.permutations import optional_places
from prunus.csp.model.domain import Integers, is_integer
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And

if TYPE_CHECKING:
    from prunus.csp.facade import Model
    from prunus.csp.model.result import Result, Solution

MAX_PLACES = 5000


class _Whole(And):
    """Conditions that `explain` does not take apart, as they would mean little to the user."""

    __slots__ = ()


class Routes:
    """Vehicles that leave a depot, share the stops among them, and come back.

    It declares its variables in a model, and requires its constraints there. The objective and any
    further rules are yours. Places are numbered from 0 as the rows of `distances` are, and each
    array has an element for every place, the depot included. All numbers are integers.

    Args:
        model: The model to add to.
        distances: A square matrix, from each place to each other. Its diagonal is ignored.
        vehicles: The most routes. By default there is no limit, or one for each capacity.
        depot: The place where all routes start and end.
        demands: What each place adds to the load. For several kinds of load, a row for each place.
        capacity: The most that a vehicle holds: one for all, or one for each vehicle. For several
            kinds of load, each of those is a row.
        windows: For each place, the earliest and the latest time at which service may begin. The
            depot's says when the vehicles leave, and by when they are back. A vehicle may wait.
        service: How long a vehicle stays at a stop: one time for all, or one for each place.
        durations: A matrix of travel times. By default they are the distances.
        optional: The stops that may be skipped: `True` for all, a list of their numbers, or a truth
            value for each place.
        name: The start of the names of its variables and constraints.

    Attributes:
        next: The place after each: the depot after a last stop, and a skipped stop after itself.
        first: Whether each place is the first stop of a route.
        skipped: Whether each place is left out. `prices @ routes.skipped` is what that costs.
        vehicle: The vehicle that serves each stop, from 0, or -1 if none does. If their number has
            no limit, a vehicle goes by the number of its first stop.
        distance: The length of all routes together.
        used: The number of routes.

    Raises:
        ModelError: The shapes do not fit together, a number is out of range, there are more than
            5,000 places, or the name is taken.
        TypeError: A number is not an integer.

    Examples:
        >>> from prunus.csp import Model
        >>> m = Model()
        >>> far = [[0, 4, 5, 3], [4, 0, 2, 6], [6, 2, 0, 7], [3, 6, 7, 0]]
        >>> vans = Routes(m, far, vehicles=2, demands=[0, 5, 5, 5], capacity=10)
        >>> m.minimize(vans.distance)
        >>> sorted(vans.of(m.solve()))
        [[2, 1], [3]]
    """

    def __init__(
        self,
        model: Model,
        distances: Any,
        *,
        vehicles: int | None = None,
        depot: int = 0,
        demands: Any = None,
        capacity: Any = None,
        windows: Any = None,
        service: Any = None,
        durations: Any = None,
        optional: Any = False,
        name: str = "routes",
    ) -> None:
        # All is checked first, so that an error leaves the model as it was.
        require_one_order(distances, demands, windows, service, durations, optional)
        distances = whole_numbers("distances", distances, (-1, -1))
        size = len(distances)
        if distances.shape != (size, size) or size > MAX_PLACES:
            raise ModelError(
                f"the distances must be a square matrix of at most {MAX_PLACES:,} places, "
                f"but have the shape {distances.shape}"
            )
        depot = self._depot = checked_depot(depot, size)
        self._optional = optional_places(optional, size) & (np.arange(size) != depot)
        if vehicles is not None and not (is_integer(vehicles) and vehicles > 0):
            raise ModelError(f"the number of vehicles must be 1 or more, not {vehicles!r}")
        loads = times = None
        if demands is not None or capacity is not None:
            *loads, vehicles = _checked_loads(demands, capacity, size, depot, vehicles)
        if any(given is not None for given in (windows, service, durations)):
            durations = distances if durations is None else durations
            times = _checked_times(durations, service, windows, size, depot)

        self._vehicles = vehicles = None if vehicles is None else int(vehicles)
        self.next = model.vars(f"{name}.next", size, range(size))
        self.first = model.vars(f"{name}.first", size, range(2))
        self.vehicle = model.vars(f"{name}.vehicle", size, range(NO_VEHICLE, vehicles or size))
        self.skipped: Array = array(
            [place != depot and after == place for place, after in enumerate(self.next)]
        )
        self.distance: Expression = self.travel(distances)
        self.used: Expression = self.first.sum()
        visits = MultipleCircuit(self.next, self.first, depot, self._optional)
        model.require(visits, name=f"{name}: each stop is served once")
        fleet = Fleet((self.next, self.first, self.vehicle), depot, vehicles)
        limit = "each route has a vehicle" if vehicles is None else f"the fleet of {vehicles}"
        model.require(fleet, name=f"{name}: {limit}")
        self._load = None if loads is None else self._carry(model, name, *loads)
        self._arrival = None if times is None else self._keep_time(model, name, *times)

    def __repr__(self) -> str:
        fleet = "any number of" if self._vehicles is None else self._vehicles
        return f"<Routes of {len(self.next):,} places and {fleet} vehicles>"

    @property
    def load(self) -> Array:
        """The sum of the demands on its route, up to and with each stop. It has their shape."""
        if self._load is None:
            raise ModelError("routes have a load only if they are given demands and a capacity")
        return self._load

    @property
    def arrival(self) -> Array:
        """When service begins at each stop. The vehicle may have come sooner, and waited."""
        if self._arrival is None:
            raise ModelError(
                "routes have times only if they are given windows, service or durations"
            )
        return self._arrival

    def travel(self, costs: Any) -> Expression:
        """The total of another matrix over all routes, as `distance` is of the distances.

        Args:
            costs: Integers, from each place to each other, such as tolls or travel times.

        Returns:
            An expression.

        Raises:
            ModelError: The matrix does not have a row and a column for each place.
            TypeError: A number is not an integer.
        """
        depot, rows = self._depot, whole_numbers("matrix", costs, (len(self.next),) * 2)
        # Where the diagonal is never taken, it must not lower the bound.
        np.fill_diagonal(rows, np.where(self._optional, 0, rows[:, depot]))
        rows[depot, depot] = 0
        leaving: Expression = self.first @ rows[depot]
        rows[depot] = 0
        total: Expression = travel(rows, self.next) + leaving
        return total

    def of(self, solution: Solution | Result) -> list[list[int]]:
        """The routes in a solution.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            For each vehicle its stops in order, without the depot. One that stays at home has an
            empty list, unless the number of vehicles has no limit.
        """
        after, vehicle = solution[self.next].tolist(), solution[self.vehicle].tolist()
        routes: dict[int, list[int]] = {number: [] for number in range(self._vehicles or 0)}
        others = []
        for stop in np.flatnonzero(solution[self.first]).tolist():
            route = [stop]
            while after[route[-1]] != self._depot and len(route) < len(after):
                route.append(after[route[-1]])
            if routes.get(vehicle[stop]) == []:
                routes[vehicle[stop]] = route
            else:  # The fleet has no limit, or that has been removed.
                others.append(route)
        return [*routes.values(), *others]

    def _carry(self, model: Model, name: str, demands: Integers, capacities: Integers) -> Array:
        load = model.vars(f"{name}.load", demands.shape, range(capacities.max() + 1))
        columns = zip(load.reshape(len(load), -1).T, demands.reshape(len(load), -1).T, strict=True)
        rules: list[Any] = []
        for (levels, steps), rooms in zip(columns, capacities.T, strict=True):
            rules.append(Along((self.next, levels, self.first), steps, self._depot, exact=True))
            rules += self._at_rest(levels, np.zeros_like(steps))
            if rooms.min() < rooms.max():
                by_vehicle = np.append(0, rooms)
                pairs = zip(levels, self.vehicle, strict=True)
                rules += [level <= Lookup(own + 1, by_vehicle) for level, own in pairs]
            elif rooms.max() < capacities.max():
                rules.append(levels <= rooms.max())
            if steps.min() >= 0 < rooms.max():  # These follow, and propagation would not see it.
                needed = np.where(self._optional, 0, steps)
                rules += [levels >= needed, self.used >= -(-needed.sum() // rooms.max())]
                rules.append(
                    Packing(self.vehicle, steps, np.resize(rooms, self._vehicles or len(load)))
                )
        model.require(_Whole((*flat_array(rules, rows=True),)), name=f"{name}: the capacity")
        return load

    def _keep_time(self, model: Model, name: str, steps: Integers, windows: Integers) -> Array:
        (opens, closes), depot = windows.T, self._depot
        arrival = model.vars(f"{name}.arrival", len(steps), range(opens.min(), closes.max() + 1))
        driving = Along((self.next, arrival, self.first), steps, depot, limit=int(closes[depot]))
        model.require(
            _Whole((driving, *self._at_rest(arrival, opens))), name=f"{name}: the travel times"
        )
        model.require([arrival >= opens, arrival <= closes], name=f"{name}: the time windows")
        return arrival

    def _at_rest(self, levels: Array, values: Integers) -> list[Expression]:
        """The depot and a skipped stop have one level, or else each would be another solution."""
        stops = np.flatnonzero(self._optional).tolist()
        skipped = [self.skipped[stop].implies(levels[stop] == values[stop]) for stop in stops]
        return list(flat_array(levels[self._depot] == values[self._depot], skipped))


def _checked_loads(
    demands: Any, capacity: Any, size: int, depot: int, vehicles: int | None
) -> tuple[Integers, Integers, int | None]:
    """The demands; the capacities, by vehicle and kind; and the number of vehicles."""
    if demands is None or capacity is None:
        raise ModelError("demands and a capacity go together, but only one of them is given")
    demands = whole_numbers("demands", demands, (size,), (size, -1))
    if demands[depot].any():
        raise ModelError(f"the depot, place {depot}, has the demand {demands[depot]}; it must be 0")
    kinds = demands.shape[1:]
    capacities = whole_numbers("capacity", capacity, kinds, (vehicles or -1, *kinds))
    if not capacities.size or capacities.min() < 0:
        raise ModelError(f"the capacity must be 0 or more, not {capacity!r}")
    vehicles = len(capacities) if capacities.shape != kinds else vehicles
    return demands, capacities.reshape(-1, *(kinds or (1,))), vehicles


def _checked_times(
    durations: Any, service: Any, windows: Any, size: int, depot: int
) -> tuple[Integers, Integers]:
    """The time from the start of service at each place to each other, and the windows."""
    steps = whole_numbers("durations", durations, (size, size))
    stays = whole_numbers("service times", 0 if service is None else service, (), (size,))
    np.fill_diagonal(steps, 0)
    if min(steps.min(), stays.min()) < 0:
        raise ModelError("travel times and service times may not be negative")
    if stays.ndim and stays[depot]:
        raise ModelError(f"the depot, place {depot}, has a service time; open it later instead")
    steps += np.where(np.arange(size) == depot, 0, stays)[:, None]
    if windows is None:
        return steps, np.tile([0, steps.max(axis=1).sum()], (size, 1))
    windows = whole_numbers("windows", windows, (size, 2))
    for place in np.flatnonzero(windows[:, 0] > windows[:, 1]):
        raise ModelError(f"the window of place {place} ends before it begins: {windows[place]}")
    return steps, windows
