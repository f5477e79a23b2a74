"""Reading the rules and the costs of routes whose stops, vehicles and resources are known."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Extreme
from prunus.csp.model.constraints.paths import NO_VEHICLE
from prunus.csp.model.constraints.permutations import AllDifferent
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.variables import Variable
from prunus.csp.search.local.routing.coding import Coding
from prunus.csp.search.local.routing.formulas import Terms, total
from prunus.csp.search.local.routing.problem import (
    APART,
    EARLIER,
    FAR,
    LATER,
    TOGETHER,
    UNLINKED,
    Clock,
    Load,
    Quota,
)
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells, Resource
from prunus.csp.search.local.routing.statements import Statements

_MOST_QUOTAS = 4


def _index(term: Expression) -> int | None:
    return term.index if isinstance(term, Variable) else None


class Rules:
    """It fills in the coding's problem."""

    def __init__(self, said: Statements, coding: Coding) -> None:
        self._said, self._formulas, self._arcs = said, said.formulas, said.arcs
        self._coding, self._problem = coding, coding.problem
        self._levels: dict[int | None, tuple[Resource, int]] = {
            index: (resource, place)
            for resource in coding.resources
            for place, index in enumerate(resource.levels.indices.tolist())
        }
        self._clocks: dict[Resource, int] = {}

    def read(self, conditions: Sequence[Expression]) -> None:
        problem, (vehicles, numbers) = self._problem, self._vehicles()
        if vehicles is not None:
            self._read_sharing(vehicles, conditions)
            if numbers is not None:
                self._read_bans(vehicles, numbers)
                self._read_ceilings(vehicles, numbers)
        for resource in (x for x in self._coding.resources if not x.is_label):
            rule = resource.rule(problem.stops, problem.ends, self._arcs.allowed)
            problem.is_alike &= resource.ceilings is None
            if isinstance(rule, Load):
                problem.loads.append(rule)
            else:
                self._clocks[resource] = len(problem.clocks)
                problem.clocks.append(rule)
        for terms, constant, relation in self._said.linear:
            if len(terms) == 2 and relation == "<=" and constant >= 0:
                self._read_precedence(terms)
            elif 2 * len(terms) >= problem.size and relation != "!=":
                self._read_quota(terms, constant)

    def _vehicles(self) -> tuple[Cells | None, Integers | None]:
        """The vehicle of each place, and what stands for each vehicle, as far as the model says."""
        coding, heads = self._coding, self._problem.ends[:, 0]
        labels = [x for x in coding.resources if x.is_label]
        if coding.vehicles is not None or not labels:
            return coding.vehicles, np.arange(len(heads)) if coding.is_numbered else None
        numbers = labels[0].lows[heads]
        return labels[0].levels, numbers if (numbers == labels[0].highs[heads]).all() else None

    def _tie(self, stop: int, other: int, tie: int, converse: int) -> None:
        self._problem.ties += [(stop, other, tie), (other, stop, converse)]

    def _read_sharing(self, vehicles: Cells, conditions: Sequence[Expression]) -> None:
        stops: dict[Any, int] = {vehicles.indices.item(x): x for x in self._problem.stops.tolist()}
        groups = [
            ([x for x, _ in terms], TOGETHER if relation == "==" else APART)
            for terms, constant, relation in self._said.linear
            if len(terms) == 2 and terms[0][1] == -terms[1][1] and not constant and relation != "<="
        ]
        groups += [(x.arrays[0].tolist(), APART) for x in conditions if isinstance(x, AllDifferent)]
        for members, tie in groups:
            for pair in combinations([stops[i] for i in map(_index, members) if i in stops], 2):
                self._tie(*pair, tie, tie)

    def _read_bans(self, vehicles: Cells, numbers: Integers) -> None:
        problem, options = self._problem, np.append(numbers, NO_VEHICLE)
        bans = np.zeros((problem.size, len(options)), bool)
        for stop in problem.stops.tolist():
            index, codes = vehicles.indices.item(stop), options - vehicles.offsets[stop]
            bans[stop] = codes != (0 if index == NO_VARIABLE else self._formulas.near(index, codes))
            for condition in self._said.unary.get(index, ()):
                bans[stop] |= self._formulas.values(condition, {index: codes}) == 0
        if self._coding.vehicles is not None:
            self._arcs.allowed[np.diag_indices(problem.size)] &= ~bans[:, -1]
        if bans[:, :-1].any():
            problem.bans, problem.is_alike = bans[:, :-1], False

    def _read_ceilings(self, vehicles: Cells, numbers: Integers) -> None:
        """From `level[i] <= limits[vehicle[i]]`. A vehicle's least is taken for all stops."""
        for terms, constant, relation in self._said.linear:
            for (x, factor), other in (terms, terms[::-1]) if len(terms) == 2 else ():
                if relation == "<=" and _index(x) in self._levels:
                    (resource, place), rest = self._levels[_index(x)], total([other], constant)
                    index, codes = vehicles.indices.item(place), numbers - vehicles.offsets[place]
                    if factor == resource.sign and self._formulas.roots(rest) == {index}:
                        limits = -self._formulas.values(rest, {index: codes}).clip(-FAR, FAR)
                        before = FAR if resource.ceilings is None else resource.ceilings
                        resource.ceilings = np.minimum(before, limits)

    def _read_precedence(self, terms: Terms) -> None:
        early, late = (self._levels.get(_index(x)) for x, _ in terms)
        if early and late and early[0] is late[0] and terms[0][1] == -terms[1][1]:
            if terms[0][1] * early[0].sign < 0:
                early, late = late, early
            if not early[0].is_label:
                self._tie(early[1], late[1], LATER, EARLIER)

    def _read_quota(self, terms: Terms, constant: int) -> None:
        """Only if it holds before any stop is served, since the kernel never breaks one."""
        problem = self._problem
        if len(problem.quotas) == _MOST_QUOTAS or not self._arcs.covers(terms[0][0]):
            return
        weights, own, rest = self._arcs.matrix(terms)
        skipping = np.zeros(problem.size, np.int64)
        skipping[problem.stops] = np.diagonal(weights * self._arcs.allowed)[problem.stops]
        weights -= skipping[:, None]
        limit = -(constant + own + int(skipping.sum()))
        is_modest = max(np.abs(weights).max(), abs(limit)) < FAR
        if not rest and is_modest and weights[tuple(problem.ends.T)].sum() <= limit:
            problem.quotas.append(Quota(weights, limit))

    def read_cost(self, cost: Expression) -> Terms:
        """Return the terms that the kernels will not know."""
        formulas = self._formulas
        self._problem.costs, _, rest = self._arcs.matrix(formulas.expanded(cost)[0])
        rising = {x.index for x, factor in rest if isinstance(x, Variable) and factor > 0}
        formulas.define_least(rising - self._coding.settled(), self._said.linear)
        rest = [x for x in formulas.expanded(total(rest))[0] if not self._read_makespan(*x)]
        for resource in self._clocks:
            rest = self._read_final_levels(resource, rest)
        return rest

    def _read_makespan(self, term: Expression, price: int) -> bool:
        """The greatest of some levels of one clock, each plus a constant."""
        if not isinstance(term, Extreme) or term.sign < 0 or price < 0:
            return False
        overhangs, resources = np.full(self._problem.size, UNLINKED), set()
        for terms, constant in map(self._formulas.expanded, term.operands):
            if len(terms) > 1 or any(c != 1 or _index(x) not in self._levels for x, c in terms):
                return False
            for resource, place in (self._levels[_index(x)] for x, _ in terms):
                resources.add(resource)
                if place != resource.depot:
                    overhangs[place] = max(overhangs[place], min(constant, FAR))
        if len(resources) != 1 or (resource := resources.pop()) not in self._clocks:
            return False
        clocks, number = self._problem.clocks, self._clocks[resource]
        if resource.sign < 0 or clocks[number].price:
            return False
        clocks[number] = Clock(*clocks[number][:3], overhangs[self._problem.places], price)
        return True

    def _read_final_levels(self, resource: Resource, terms: Terms) -> Terms:
        """Where no vehicle ever waits, the levels at the routes' ends add up to all the steps."""
        heads, tails = self._problem.ends.T
        prices, finals = {_index(x): c for x, c in terms}, resource.levels.indices[tails].tolist()
        price, steps = prices.get(finals[0], 0), resource.steps
        is_even = price > 0 and all(prices.get(index) == price for index in finals)
        may_wait = resource.lows.max() > resource.lows[heads].min()
        if not is_even or may_wait or resource.sign < 0 or resource.depot is not None:
            return terms
        self._problem.costs += price * np.where(steps == UNLINKED, 0, steps)
        return [term for term in terms if _index(term[0]) not in finals]
