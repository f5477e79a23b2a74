"""A partial assignment, the domains that are left, and the bounds that they give expressions."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.model.arithmetic import Extreme, Product, Sum
from prunus.csp.model.constraints.counting import Cardinality, Count
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import And, Comparison, Not, Or
from prunus.csp.model.variables import Variable
from prunus.csp.textbook.network import Network, Relation

Interval = tuple[int, int]
"""The least and the greatest value that an expression can still take."""


class State:
    """A partial assignment and the domains that are left, with undo.

    A domain is in increasing order. It is replaced, never changed, so a range stays a range.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.domains = dict(network.domains)
        self.assignment: dict[int, int] = {}
        self.unassigned = set(self.domains)
        self.open = {relation: len(relation.scope) for relation in network.relations}
        """How many variables of each relation are unassigned."""

        self.degree = {
            x: sum(len(relation.scope) > 1 for relation in relations)
            for x, relations in network.relations_of.items()
        }
        """How many relations tie an unassigned variable to other unassigned ones."""

        self._trail: list[tuple[int, Sequence[int]]] = []
        self._marks: list[int] = []

    def narrow(self, x: int, codes: Sequence[int]) -> None:
        self._trail.append((x, self.domains[x]))
        self.domains[x] = codes

    def assign(self, x: int, code: int) -> None:
        self._marks.append(len(self._trail))
        self.narrow(x, (code,))
        self.assignment[x] = code
        self.unassigned.remove(x)
        for relation in self.network.relations_of[x]:
            self.open[relation] -= 1
            if self.open[relation] == 1:
                self.degree[self.unassigned_in(relation)[0]] -= 1

    def unassign(self, x: int) -> None:
        """Take back the latest assignment, and all that was inferred from it."""
        for relation in self.network.relations_of[x]:
            if self.open[relation] == 1:
                self.degree[self.unassigned_in(relation)[0]] += 1
            self.open[relation] += 1
        self.unassigned.add(x)
        del self.assignment[x]
        mark = self._marks.pop()
        while len(self._trail) > mark:
            y, self.domains[y] = self._trail.pop()

    def unassigned_in(self, relation: Relation) -> list[int]:
        return [x for x in relation.scope if x in self.unassigned]

    def conflict(self, x: int, code: int) -> Relation | None:
        """A relation that `x = code` would complete and break."""
        for relation in self.network.relations_of[x]:
            if self.open[relation] == 1:
                self.network.check_time()
                if not relation.holds({y: self.assignment.get(y, code) for y in relation.scope}):
                    return relation
        return None


class Intervals:
    """Interval arithmetic on the domains of a state. A condition is (0, 0) if it cannot hold."""

    def __init__(self, state: State, supposing: dict[int, Sequence[int]]) -> None:
        """`supposing` has domains to use in place of the state's."""
        self._state, self._supposing = state, supposing
        self._known: dict[Expression, Interval] = {}

    def __call__(self, node: Expression) -> Interval:
        if isinstance(node, Variable):
            codes = self._domain(node.index)
            return codes[0], codes[-1]
        if node not in self._known:
            self._known[node] = self._interval(node)
        return self._known[node]

    def _domain(self, x: int) -> Sequence[int]:
        return self._supposing.get(x) or self._state.domains[x]

    def _interval(self, node: Expression) -> Interval:
        match node:
            case Sum():
                terms, factors, low = node.merged()
                high = low
                for term, factor in zip(terms, factors, strict=True):
                    least, most = self(term) if factor > 0 else self(term)[::-1]
                    low, high = low + factor * least, high + factor * most
                return low, high
            case Product():
                left, right = map(self, node.operands)
                corners = [a * b for a in left for b in right]
                return min(corners), max(corners)
            case Comparison():
                return _compare(node.relation, *map(self, node.operands))
            case Not():
                low, high = self(node.operands[0])
                return 1 - high, 1 - low
            case And() | Or() | Extreme() if node.children():
                least_counts = node.sign < 0 if isinstance(node, Extreme) else isinstance(node, And)
                pick = min if least_counts else max
                lows, highs = zip(*map(self, node.children()), strict=True)
                return pick(lows), pick(highs)
            case Count():
                wanted = self(node.operands[0])
                matches = [_compare("==", self(cell), wanted) for cell in node.arrays[0]]
                return sum(sure for sure, _ in matches), sum(maybe for _, maybe in matches)
            case Cardinality():
                return self(node.decomposition)
        return self._exact_if_fixed(node)

    def _exact_if_fixed(self, node: Expression) -> Interval:
        scope = self._state.network.scope_of(node)
        if any(len(self._domain(x)) > 1 for x in scope):
            return node.low, node.high
        value = int(Assignment({x: self._domain(x)[0] for x in scope})(node))
        return value, value


def _compare(relation: str, left: Interval, right: Interval) -> Interval:
    """Whether the comparison must hold, and whether it may."""
    low, high = left[0] - right[1], left[1] - right[0]
    match relation:
        case "==":
            return low == high == 0, low <= 0 <= high
        case "!=":
            return not low <= 0 <= high, not low == high == 0
        case "<":
            return high < 0, low < 0
        case "<=":
            return high <= 0, low <= 0
        case ">":
            return low > 0, high > 0
    return low >= 0, high >= 0
