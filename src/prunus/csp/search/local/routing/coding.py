"""From routes to the values of a model's variables, and back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from prunus.csp.model.constraints.paths import NO_VEHICLE
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.runtime import lazy
from prunus.csp.model.variables import Variable
from prunus.csp.search.local.routing.formulas import Terms
from prunus.csp.search.local.routing.problem import Mask, RoutingProblem
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells, Resource


class Reading(NamedTuple):
    coding: Coding
    allowed: Mask
    """Which arcs may be taken, and on the diagonal which stops may be skipped."""
    unknown_cost: Terms


@dataclass
class Coding:
    """What a model has, of all that follows from the routes."""

    problem: RoutingProblem
    decisions: Cells
    """The successors or, if there are `values`, the places in the order of their visits."""
    values: Integers | None = None
    """What stands for each place. One more place may be a depot that the model does not have."""
    predecessors: Cells | None = None
    firsts: Cells | None = None
    vehicles: Cells | None = None
    is_numbered: bool = True
    """Whether a vehicle has its number, and not that of its first stop."""
    resources: list[Resource] = field(default_factory=list)
    formulas: list[tuple[Variable, Expression]] = field(default_factory=list)

    @lazy
    def _places(self) -> Integers:
        return self.problem.places

    @property
    def cells(self) -> list[Cells]:
        own = self.decisions, self.predecessors, self.firsts, self.vehicles
        return [*(x for x in own if x is not None), *(x.levels for x in self.resources)]

    def settled(self) -> set[int]:
        """The variables whose values follow from the routes."""
        written = {index for cells in self.cells for index in cells.indices.tolist()}
        return written - {NO_VARIABLE} | {variable.index for variable, _ in self.formulas}

    def route_numbers(self, order: Integers) -> Integers:
        """By place: the vehicle of a stop that is served."""
        size, numbers = self.problem.size, np.full(len(self._places), NO_VEHICLE)
        numbers[order] = (order >= size).cumsum() >> 1
        return numbers[:size]

    def write(self, order: Integers, codes: Integers) -> None:
        """But for the formulas. The codes are by index, and have one to spare at the end."""
        places = self._places[order]
        if self.values is None:
            self._write_successors(order, places, codes)
        else:
            self.decisions.write(codes, self.values[places[-1 - len(self.decisions.indices) : -1]])

    def _write_successors(self, order: Integers, places: Integers, codes: Integers) -> None:
        size = self.problem.size
        walk = np.append(places[:-1][places[:-1] != places[1:]], places[-1])
        walk = walk if walk[0] == walk[-1] else np.append(walk, walk[0])
        successors = np.arange(size)
        successors[walk[:-1]] = walk[1:]
        if self.firsts is not None:
            firsts = np.zeros(size, np.int64)
            firsts[walk[1:][walk[:-1] == walk[0]]], successors[walk[0]] = 1, walk[0]
            self.firsts.write(codes, firsts)
        self.decisions.write(codes, successors)
        if self.predecessors is not None:
            self.predecessors.write(codes, successors.argsort())
        if self.vehicles is not None:
            numbers = self.route_numbers(order)
            if not self.is_numbered:
                numbers = np.append(order[np.flatnonzero(order >= size)[::2] + 1], NO_VEHICLE)[
                    numbers
                ]
            self.vehicles.write(codes, numbers)
        for resource in self.resources:
            resource.levels.write(codes, resource.levels_along(walk))

    def read(self, codes: Integers) -> Integers:
        """The order of a solution. A route may end at another depot there than it does here."""
        problem, decided = self.problem, self.decisions.read(codes)
        if self.values is not None:
            places = self.values.searchsorted(decided)
            places = np.roll(places, -int(np.argmax(places == problem.ends[0, 0])))
            return problem.order_of([places[places != problem.ends[0, 0]].tolist()])
        stops, after = set(problem.stops.tolist()), decided.tolist()
        starts = decided[problem.ends[:, 0]]
        if self.firsts is not None:
            firsts, starts[:] = np.flatnonzero(self.firsts.read(codes)), problem.ends[0, 0]
            if self.vehicles is not None and self.is_numbered and not problem.is_alike:
                starts[self.vehicles.read(codes)[firsts]] = firsts
            else:
                starts[: len(firsts)] = firsts
        elif starts[0] == problem.ends[0, 0]:  # It skips the place that we take for the depot.
            starts[0] = np.argmax(decided != np.arange(len(decided)))
        routes: list[list[int]] = [[] for _ in starts]
        for route, stop in zip(routes, starts.tolist(), strict=True):
            while stop in stops:
                route.append(stop)
                stops.remove(stop)
                stop = after[stop]
        return problem.order_of(routes)
