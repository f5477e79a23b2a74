"""Sorting a model's conditions by what they say about one circuit."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from prunus.csp.model.arithmetic import Constant, Element, Guarded
from prunus.csp.model.constraints.paths import Along
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import Or
from prunus.csp.model.variables import Variable, Variables
from prunus.csp.search.local.routing.arcs import Arcs
from prunus.csp.search.local.routing.formulas import Formulas, Inequality, total
from prunus.csp.search.local.routing.problem import FAR, UNLINKED
from prunus.csp.search.local.routing.resources import NO_VARIABLE, Cells, Resource


class Statements:
    """A condition on one successor forbids arcs. One that compares a level with that of the
    successor is a link of a resource. The others are kept, if they are unary or linear."""

    def __init__(self, variables: Variables, formulas: Formulas, arcs: Arcs) -> None:
        self.variables, self.formulas, self.arcs = variables, formulas, arcs
        self.unary: dict[int, list[Expression]] = defaultdict(list)
        self.linear: list[Inequality] = []
        self._links: dict[tuple[bytes, str], tuple[Cells, Integers]] = {}
        """By the levels and a relation: what `level[j] - level[i]` stands in that relation to."""

    def add(self, condition: Expression) -> None:
        formulas = self.formulas
        if len(roots := formulas.roots(condition)) == 1:
            (index,) = roots
            if index in self.arcs:
                self.arcs.restrict(condition, index)
            else:
                self.unary[index].append(condition)
        elif isinstance(condition, Or):
            excuses = [x for x in condition.children() if len(formulas.roots(x)) == 1]
            others = [x for x in condition.children() if len(formulas.roots(x)) != 1]
            if len(others) == 1 and (rule := formulas.inequality(others[0])):
                self._link(rule, excuses)
        elif (rule := formulas.inequality(condition)) and not self._link(rule, []):
            self.linear.append(rule)

    def _link(self, rule: Inequality, excuses: list[Expression]) -> bool:
        """Read `level[successor[i]] - level[i]` against something that depends on the successor.

        It does not bind where one of the excuses holds.
        """
        arcs, formulas = self.arcs, self.formulas
        picks = [term for term in rule.terms if _picks_a_variable(term[0])]
        if len(picks) != 1 or abs(picks[0][1]) != 1 or rule.relation == "!=":
            return False
        pick, sign = picks[0]
        if (found := self._picked(pick)) is None:
            return False
        index, levels = found
        own, offset = (column.item(arcs.place_of(index)) for column in levels)
        rest = [term for term in rule.terms if term[0] is not pick]
        rest += [] if own == NO_VARIABLE else [(self.variables[own], sign)]
        terms, constant = formulas.expanded(total(rest, rule.constant + sign * offset))
        if not all(formulas.roots(x) == {index} for x in (*excuses, *(x for x, _ in terms))):
            return False
        way = -1 if arcs.is_backward(index) else 1
        steps = (-way * sign * arcs.values(total(terms, constant), index)).clip(-FAR, FAR)
        for excuse in excuses:
            steps[arcs.values(excuse, index) != 0] = UNLINKED
        key = levels.key, ">=" if way * sign < 0 and rule.relation == "<=" else rule.relation
        if key not in self._links:
            self._links[key] = levels, np.full(arcs.allowed.shape, UNLINKED)
        np.copyto(arcs.line(self._links[key][1], index), steps, where=steps != UNLINKED)
        return True

    def _picked(self, pick: Expression) -> tuple[int, Cells] | None:
        """The successor that is the index of a look-up, and the entry for each place."""
        (at, *entries), size = pick.operands, len(self.arcs.allowed)
        terms, start = self.formulas.expanded(at.operands[1] if isinstance(at, Guarded) else at)
        if len(terms) != 1 or terms[0][1] != 1 or not isinstance(x := terms[0][0], Variable):
            return None
        if not self.arcs.leads_anywhere(x.index):
            return None
        start -= self.arcs.offset_of(x.index)
        entries = entries[max(start, 0) : start + size]
        if len(entries) < size or not set(map(type, entries)) <= {Variable, Constant}:
            return None
        indices = np.array([getattr(entry, "index", NO_VARIABLE) for entry in entries])
        lows = np.array([entry.low for entry in entries])
        return x.index, Cells(indices, np.where(indices == NO_VARIABLE, lows, 0))

    def linked(self) -> list[Resource]:
        """The resources that the links make up, if they bind a good share of the places."""
        found = []
        for (_, relation), (levels, steps) in self._links.items():
            is_linked = steps != UNLINKED
            if 3 * is_linked.any(axis=1).sum() > len(steps):
                is_exact = relation == "=="
                falls = steps[is_linked].sum(dtype=float) < 0 if is_exact else relation == "<="
                found.append(self._resource(levels, steps, -1 if falls else 1, is_exact))
        return found

    def stated(self, along: Along, levels: Cells) -> Resource:
        steps = along.matrix
        if self.arcs.depot is not None and not len(along.arrays[2]):
            steps = np.where(np.arange(len(steps))[:, None] == along.depot, UNLINKED, steps)
        falls = along.exact and along.steps.max() <= 0 > along.steps.min()
        resource = self._resource(levels, steps, -1 if falls else 1, along.exact)
        resource.depot = along.depot
        resource.limit = FAR if along.limit is None or falls else along.limit
        return resource

    def _resource(self, levels: Cells, steps: Integers, sign: int, is_exact: bool) -> Resource:
        bounds = np.array(list(map(self._bounds, levels.indices.tolist())))
        lows, highs = np.sort(sign * (bounds.T + levels.offsets).clip(-FAR, FAR), axis=0)
        steps = steps if sign > 0 else np.where(steps == UNLINKED, steps, -steps)
        return Resource(levels, steps, sign, is_exact, lows, highs)

    def _bounds(self, index: int) -> tuple[int, int]:
        if index == NO_VARIABLE:
            return 0, 0
        variable = self.variables[index]
        low, high = variable.low, variable.high
        for rule in map(self.formulas.inequality, self.unary.get(index, ())):
            if rule and len(rule.terms) == 1 and rule.terms[0][0] is variable:
                factor, relation = rule.terms[0][1], rule.relation
                if relation == "==" or (factor > 0 and relation == "<="):
                    high = min(high, -rule.constant // factor)
                if relation == "==" or (factor < 0 and relation == "<="):
                    low = max(low, -(rule.constant // factor))
        return low, high


def _picks_a_variable(term: Expression) -> bool:
    return isinstance(term, Element) and any(x.owner is not None for x in term.children()[1:])
