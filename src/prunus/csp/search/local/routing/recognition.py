"""Finding routes in a model, however it states them.

The heart is a circuit of some kind. Any term or rule that depends on one successor alone is
evaluated for each of its values, which gives a row of costs or of forbidden arcs. A comparison of
a level with the level of a successor gives a resource, and where that starts afresh is a depot.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Constant, Guarded
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.constraints.paths import NO_VEHICLE, Along, Fleet, MultipleCircuit
from prunus.csp.model.constraints.permutations import AllDifferent, Circuit, Inverse, Subcircuit
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import Or
from prunus.csp.model.problem import Problem
from prunus.csp.model.variables import Variable
from prunus.csp.search.local.routing.arcs import Arcs
from prunus.csp.search.local.routing.coding import Coding
from prunus.csp.search.local.routing.formulas import (
    Formulas,
    Inequality,
    Terms,
    is_look_up_of_variables,
    total,
)
from prunus.csp.search.local.routing.problem import (
    APART,
    EARLIER,
    FAR,
    LATER,
    TOGETHER,
    UNLINKED,
    Load,
    Quota,
    RoutingProblem,
)
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells, Resource

CIRCUITS = Circuit, Subcircuit, MultipleCircuit
FEWEST_STOPS = 3
_MOST_QUOTAS = 4


class Reading:
    """What a model says of one circuit. `coding` is `None` if that is no routing problem."""

    def __init__(
        self,
        model: Problem,
        conditions: Sequence[Expression],
        circuit: Global,
        check_time: Callable[[], None],
    ) -> None:
        self.coding: Coding | None = None
        self.unknown_cost: Terms = []
        successors = _cells(circuit, 0)
        if successors is None:
            return
        self._model, self._conditions, self._successors = model, conditions, successors
        self._size = len(successors.indices)
        self._depot: int | None = getattr(circuit, "depot", None)
        self._firsts = None if self._depot is None else _cells(circuit, 1)
        if self._depot is not None and self._firsts is None:
            return
        own = [x for x in conditions if isinstance(x, Along | Fleet) and self._is_about(x, 0)]
        self._fleet = next((x for x in own if isinstance(x, Fleet) and _cells(x, 2)), None)
        self._vehicles = None if self._fleet is None else _cells(self._fleet, 2)
        predecessors = next(self._predecessors(), None)
        alongs = [(x, cells) for x in own if isinstance(x, Along) and (cells := _cells(x, 1))]
        given = successors, predecessors, self._firsts, self._vehicles, *(x for _, x in alongs)
        taken = {index for cells in given if cells for index in cells.indices.tolist()}
        self._formulas = Formulas(conditions, taken)
        self._arcs = Arcs(model.variables, self._formulas, circuit, successors)
        self._arcs.add(predecessors, self._firsts)

        self._unary: dict[int, list[Expression]] = defaultdict(list)
        self._links: dict[tuple[bytes, str], tuple[Cells, Integers]] = {}
        self._rules: list[Inequality] = []
        for condition in (*conditions, *self._formulas.limits()):
            check_time()
            self._sort(condition)
        resources = [
            self._stated(x, cells) for x, cells in alongs if self._depot in (None, x.depot)
        ]
        resources += [self._linked(*found, key[1]) for key, found in self._links.items()]
        problem = self._skeleton(resources)
        if len(problem.stops) < FEWEST_STOPS:
            return
        is_numbered = self._fleet is not None and self._fleet.size is not None
        coding = self.coding = Coding(
            problem, successors, None, predecessors, self._firsts, self._vehicles, is_numbered
        )
        coding.resources = resources
        self._read_vehicles(coding)
        self._read_rules(problem, resources)
        check_time()
        self._read_cost(coding)
        coding.formulas = self._formulas.in_order()

    @property
    def allowed(self) -> Any:
        return self._arcs.allowed

    def _is_about(self, condition: Global, array: int) -> bool:
        cells = _cells(condition, array)
        return cells is not None and cells.key == self._successors.key

    def _predecessors(self) -> Iterator[Cells | None]:
        for each in self._conditions:
            if isinstance(each, Inverse):
                yield from (_cells(each, 1 - at) for at in range(2) if self._is_about(each, at))

    # Sorting the conditions.

    def _sort(self, condition: Expression) -> None:
        if isinstance(condition, (*CIRCUITS, Along, Fleet, Inverse)):
            return
        roots = self._formulas.roots(condition)
        if len(roots) == 1:
            (index,) = roots
            if index in self._arcs:
                self._arcs.restrict(condition, index)
            else:
                self._unary[index].append(condition)
        elif isinstance(condition, Or):
            parts = [(x, self._formulas.roots(x)) for x in condition.children()]
            long = [x for x, own in parts if len(own) != 1]
            if len(long) == 1 and (rule := self._formulas.inequality(long[0])):
                self._link(rule, [x for x, own in parts if len(own) == 1])
        elif (rule := self._formulas.inequality(condition)) and not self._link(rule, []):
            self._rules.append(rule)

    def _link(self, rule: Inequality, excuses: list[Expression]) -> bool:
        """Read `level[successor[i]] - level[i]` against something that depends on the successor.

        It does not bind where one of the excuses holds.
        """
        picks = [term for term in rule.terms if is_look_up_of_variables(term[0])]
        if len(picks) != 1 or abs(picks[0][1]) != 1 or rule.relation == "!=":
            return False
        (pick, sign), formulas = picks[0], self._formulas
        if (found := self._picked(pick)) is None:
            return False
        index, levels = found
        place, own = self._arcs.place_of(index), levels.indices[self._arcs.place_of(index)]
        rest = [term for term in rule.terms if term[0] is not pick]
        rest += [] if own == NO_VARIABLE else [(self._model.variables[int(own)], sign)]
        terms, constant = formulas.expanded(total(rest, rule.constant))
        if not all(formulas.roots(x) == {index} for x in (*excuses, *(x for x, _ in terms))):
            return False
        steps = -sign * self._arcs.values(total(terms, constant), index) - levels.offsets[place]
        for excuse in excuses:
            steps[self._arcs.values(excuse, index) != 0] = UNLINKED
        if self._arcs.is_backward(index):
            sign, steps = -sign, np.where(steps == UNLINKED, steps, -steps)
        key = levels.key, rule.relation if sign > 0 or rule.relation == "==" else ">="
        if key not in self._links:
            self._links[key] = levels, np.full((self._size,) * 2, UNLINKED)
        line = self._arcs.line(self._links[key][1], index)
        line[steps != UNLINKED] = steps[steps != UNLINKED].clip(-FAR, FAR)
        return True

    def _picked(self, pick: Expression) -> tuple[int, Cells] | None:
        """The successor that is the index of a look-up, and the entry for each place."""
        at, *entries = pick.operands
        terms, start = self._formulas.expanded(at.operands[1] if isinstance(at, Guarded) else at)
        if len(terms) != 1 or terms[0][1] != 1 or not isinstance(x := terms[0][0], Variable):
            return None
        if not self._arcs.leads_anywhere(x.index):
            return None
        start -= self._arcs.offset_of(x.index)
        if start < 0 or len(entries := entries[start : start + self._size]) < self._size:
            return None
        if not set(map(type, entries)) <= {Variable, Constant} or pick.labelled:
            return None
        indices = np.array([getattr(entry, "index", NO_VARIABLE) for entry in entries])
        lows = np.array([entry.low for entry in entries])
        return x.index, Cells(indices, np.where(indices == NO_VARIABLE, lows, 0))

    # Resources and depots.

    def _resource(self, levels: Cells, steps: Integers, sign: int, is_exact: bool) -> Resource:
        bounds = (
            np.array(list(map(self._bounds, levels.indices.tolist()))) + levels.offsets[:, None]
        )
        lows, highs = np.sort(sign * bounds.clip(-FAR, FAR), axis=1).T
        steps = steps if sign > 0 else np.where(steps == UNLINKED, steps, -steps)
        return Resource(levels, steps, sign, is_exact, lows, highs)

    def _bounds(self, index: int) -> tuple[int, int]:
        if index == NO_VARIABLE:
            return 0, 0
        variable = self._model.variables[index]
        low, high = variable.low, variable.high
        for rule in map(self._formulas.inequality, self._unary.get(index, ())):
            if rule and len(rule.terms) == 1 and rule.terms[0][0] is variable:
                factor, is_equation = rule.terms[0][1], rule.relation == "=="
                if is_equation or (factor > 0 and rule.relation == "<="):
                    high = min(high, -rule.constant // factor)
                if is_equation or (factor < 0 and rule.relation == "<="):
                    low = max(low, -(rule.constant // factor))
        return low, high

    def _stated(self, along: Along, levels: Cells) -> Resource:
        steps = along.matrix
        if self._depot is not None and not len(along.arrays[2]):
            steps = np.where(np.arange(self._size)[:, None] == self._depot, UNLINKED, steps)
        sign = -1 if along.exact and along.steps.max() <= 0 > along.steps.min() else 1
        resource = self._resource(levels, steps, sign, along.exact)
        resource.depot = along.depot
        resource.limit = FAR if along.limit is None or sign < 0 else along.limit
        return resource

    def _linked(self, levels: Cells, steps: Integers, relation: str) -> Resource:
        falls = (
            steps[steps != UNLINKED].sum(dtype=float) < 0 if relation == "==" else relation == "<="
        )
        return self._resource(levels, steps, -1 if falls else 1, relation == "==")

    def _skeleton(self, resources: list[Resource]) -> RoutingProblem:
        """The stops and the vehicles."""
        size = self._size
        if self._depot is not None:
            limit = getattr(self._fleet, "size", None) or size - 1
            ends = np.full((limit, 2), self._depot)
        else:
            ends = self._ends(resources)
        for resource in resources:
            leaves = np.any(resource.steps[ends[0, 0]] != UNLINKED)
            resource.is_latest = not leaves if resource.is_exact else resource.sign < 0
        stops = np.setdiff1d(np.arange(size), ends)
        return RoutingProblem(
            np.zeros((size, size), np.int64), stops, ends, self._depot is not None
        )

    def _ends(self, resources: list[Resource]) -> Integers:
        """One circuit passes through all depots. There one route ends, and the next starts at the
        same place, or at the only one that it may lead to."""
        allowed = self._arcs.allowed
        breaks = np.zeros(self._size, bool)
        for resource in resources:
            breaks |= resource.breaks(allowed)
        if not breaks.any():
            breaks[np.argmin(np.diagonal(allowed))] = True
        only = np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), np.arange(self._size))
        pairs = [(tail, head) for tail, head in enumerate(only.tolist()) if tail != head]
        depots: list[tuple[int, int]] = []
        taken: set[int] = set()
        for pair in (*pairs, *((place, place) for place in range(self._size))) if resources else ():
            if breaks[list(pair)].any() and taken.isdisjoint(pair):
                depots.append(pair)
                taken.update(pair)
        tails, heads = np.array(sorted(depots) or [(int(breaks.argmax()),) * 2], np.int64).T
        for way in (1, -1):
            ends = np.stack([heads, np.roll(tails, -way)], axis=1)[::way]
            if all(np.ptp(x.lows[ends], axis=1).max() == 0 for x in resources if x.is_label):
                break
        return np.ascontiguousarray(ends)

    # The other rules.

    def _read_vehicles(self, coding: Coding) -> None:
        """Which vehicles a stop may have, what they hold, and which stops share one."""
        problem, cells = coding.problem, coding.vehicles
        numbers = np.arange(len(problem.ends)) if coding.is_numbered else None
        if label := next((x for x in coding.resources if x.is_label and cells is None), None):
            cells, numbers = label.levels, label.lows[problem.ends[:, 0]]
            numbers = numbers if (numbers == label.highs[problem.ends[:, 0]]).all() else None
        if cells is None:
            return
        places: dict[Any, int] = {cells.indices.item(x): x for x in problem.stops.tolist()}
        pairs = [(x.terms, x.relation) for x in self._rules if len(x.terms) == 2 and not x.constant]
        for each in self._conditions:
            if (
                isinstance(each, AllDifferent)
                and getattr(each.arrays[0][0], "index", None) in places
            ):
                pairs += [([(a, 1), (b, -1)], "!=") for a, b in combinations(each.arrays[0], 2)]
        for ((a, factor), (b, other)), relation in pairs:
            stops = [places.get(getattr(x, "index", None)) for x in (a, b)]
            if None not in stops and factor == -other and relation != "<=":
                _tie(problem, stops, *[TOGETHER if relation == "==" else APART] * 2)
        if numbers is not None:
            self._read_bans(problem, cells, numbers)
            self._read_ceilings(coding.resources, cells, numbers)

    def _read_bans(self, problem: RoutingProblem, cells: Cells, numbers: Integers) -> None:
        bans = np.zeros((self._size, len(numbers) + 1), bool)
        for stop in problem.stops.tolist():
            index, codes = (
                cells.indices.item(stop),
                np.append(numbers, NO_VEHICLE) - cells.offsets[stop],
            )
            low, high = self._bounds(index)
            bans[stop] = (codes < low) | (codes > high)
            for condition in self._unary.get(index, ()):
                bans[stop] |= self._formulas.values(condition, {index: codes.clip(low, high)}) == 0
        if self._fleet is not None:
            self._arcs.allowed[np.diag_indices(self._size)] &= ~bans[:, -1]
        if bans[:, :-1].any():
            problem.bans, problem.is_alike = bans[:, :-1], False

    def _read_ceilings(self, resources: list[Resource], cells: Cells, numbers: Integers) -> None:
        """From `level[i] <= limits[vehicle[i]]`. A vehicle's least is taken for all stops."""
        levels = _by_variable(resources)
        for terms, constant, relation in self._rules:
            for x, factor in terms if relation == "<=" and len(terms) == 2 else ():
                resource, place = levels.get(getattr(x, "index", None), (None, 0))
                rest, index = (
                    total([t for t in terms if t[0] is not x], constant),
                    cells.indices.item(place),
                )
                if resource and factor == resource.sign and self._formulas.roots(rest) == {index}:
                    codes = (numbers - cells.offsets[place]).clip(*self._bounds(index))
                    own = (-self._formulas.values(rest, {index: codes})).clip(-FAR, FAR)
                    before = FAR if resource.ceilings is None else resource.ceilings
                    resource.ceilings = np.minimum(before, own)

    def _read_rules(self, problem: RoutingProblem, resources: list[Resource]) -> None:
        for resource in (x for x in resources if not x.is_label):
            rule = resource.rule(problem.stops, problem.ends, self._arcs.allowed)
            problem.loads.append(rule) if isinstance(rule, Load) else problem.clocks.append(rule)
            problem.is_alike &= resource.ceilings is None
        levels = _by_variable(resources)
        for terms, constant, relation in (x for x in self._rules if x.relation != "!="):
            if len(terms) == 2 and terms[0][1] == -terms[1][1] and constant >= 0:
                (a, b) = (levels.get(getattr(x, "index", None)) for x, _ in terms)
                if a and b and a[0] is b[0] and relation == "<=" and not a[0].is_label:
                    way = 1 if terms[0][1] * a[0].sign > 0 else -1
                    _tie(problem, [a[1], b[1]][::way], LATER, EARLIER)
            elif 2 * len(terms) >= self._size and len(problem.quotas) < _MOST_QUOTAS:
                self._read_quota(problem, terms, constant)

    def _read_quota(self, problem: RoutingProblem, terms: Terms, constant: int) -> None:
        """Only if it holds before any stop is served, since the kernel never breaks one."""
        weights, own, rest = self._arcs.matrix(terms)
        skipping = np.zeros(self._size, np.int64)
        skipping[problem.stops] = np.diagonal(weights * self._arcs.allowed)[problem.stops]
        weights -= skipping[:, None]
        limit = -(constant + own + int(skipping.sum()))
        is_modest = max(np.abs(weights).max(), abs(limit)) < FAR
        if not rest and is_modest and weights[tuple(problem.ends.T)].sum() <= limit:
            problem.quotas.append(Quota(weights, limit))

    def _read_cost(self, coding: Coding) -> None:
        if self._model.cost is not None:
            terms, _ = self._formulas.expanded(self._model.cost)
            coding.problem.costs, _, self.unknown_cost = self._arcs.matrix(terms)
            rising = {x.index for x, c in self.unknown_cost if isinstance(x, Variable) and c > 0}
            self._formulas.define_least(rising - coding.settled(), self._rules)


def _cells(condition: Global, array: int) -> Cells | None:
    if (shifted := condition.arrays[array].shifted) is not None:
        return Cells(np.array(shifted.indices), np.array(shifted.offsets, np.int64))
    return Cells.of(condition.arrays[array].tolist())


def _by_variable(resources: list[Resource]) -> dict[Any, tuple[Resource, int]]:
    return {i: (x, place) for x in resources for place, i in enumerate(x.levels.indices.tolist())}


def _tie(problem: RoutingProblem, stops: list[Any], second: int, first: int) -> None:
    """Say what the second stop is to the first, and the first to the second."""
    problem.ties += [(stops[0], stops[1], second), (stops[1], stops[0], first)]
