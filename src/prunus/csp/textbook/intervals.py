"""The least and the greatest value that an expression can still take."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.arithmetic import Extreme, Product, Sum
from prunus.csp.constraints.counting import Cardinality, Count
from prunus.csp.expressions import Assignment, Expression
from prunus.csp.logic import And, Comparison, Not, Or
from prunus.csp.textbook.state import State
from prunus.csp.variables import Variable

Interval = tuple[int, int]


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
                terms, low = node.terms()
                high = low
                for term, factor in terms.items():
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
