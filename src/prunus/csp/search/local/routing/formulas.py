"""Reading expressions through the variables that the model defines, as in `d[i] == row[x[i]]`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from prunus.csp.model.arithmetic import Constant, Extreme, Sum
from prunus.csp.model.constraints.counting import Count
from prunus.csp.model.constraints.extensional import Table
from prunus.csp.model.constraints.paths import Lookup
from prunus.csp.model.domain import Domain
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.logic import Comparison
from prunus.csp.model.survey import scope_of
from prunus.csp.model.variables import Variable, Variables

Terms = list[tuple[Expression, int]]

_MOST_CELLS = 1 << 20


class Inequality(NamedTuple):
    """The terms plus the constant are `<=`, `==` or `!=` zero."""

    terms: Terms
    constant: int
    relation: str


class Formulas:
    def __init__(
        self, variables: Variables, conditions: Sequence[Expression], decisions: Collection[int]
    ) -> None:
        """No formula is found for any of the decisions."""
        self._variables = variables
        self._found: dict[int, tuple[Variable, Expression]] = {}
        self._uses: dict[int, list[int]] = {}
        self._roots: dict[int, frozenset[int]] = {}
        candidates = [x for each in conditions for x in _definitions(each, decisions)]
        # A look-up of levels is defined first, so that the levels themselves cannot be.
        for variable, formula in sorted(candidates, key=lambda x: isinstance(x[1], Sum)):
            self._define(variable, formula)

    def _define(self, variable: Variable, formula: Expression) -> None:
        if variable.index not in self._found and not variable.labelled:
            uses = scope_of(formula).tolist()
            reached, pending = set(uses), [x for x in uses if x in self._uses]
            while pending:
                new = set(self._uses[pending.pop()]) - reached
                reached |= new
                pending += [x for x in new if x in self._uses]
            if variable.index not in reached:
                self._found[variable.index], self._uses[variable.index] = (variable, formula), uses
                self._roots.clear()

    def define_least(self, wanted: Collection[int], rules: Sequence[Inequality]) -> None:
        """Let variables that should be low, such as a makespan, be as low as these rules allow."""
        floors: dict[Variable, list[Expression]] = defaultdict(list)
        for terms, constant, relation in rules:
            for x, factor in terms if relation == "<=" else ():
                if factor == -1 and isinstance(x, Variable) and x.index in wanted:
                    rest = [term for term in terms if term[0] is not x]
                    floors[x].append(total(rest, constant))
        for x, least in floors.items():
            self._define(x, Extreme((*least, Constant(x.low)), 1))

    def in_order(self) -> list[tuple[Variable, Expression]]:
        """Each after those that it uses."""
        order = TopologicalSorter(self._uses).static_order()
        return [self._found[index] for index in order if index in self._found]

    def limits(self) -> Iterator[Expression]:
        """What the domains of totals say."""
        for variable, formula in self._found.values():
            if isinstance(formula, Sum) and formula.high > variable.high:
                yield formula <= variable.high

    def is_idle(self, condition: Expression) -> bool:
        """Whether it only defines a variable that has room for any value of its formula."""
        if not isinstance(condition, Comparison) or condition.relation != "==":
            return False
        return any(
            isinstance(x, Variable)
            and self._found.get(x.index, (x, x))[1] is other
            and _fits(other, x)
            for x, other in (condition.operands, condition.operands[::-1])
        )

    def roots(self, expression: Expression) -> frozenset[int]:
        """The variables with no formula that it depends on."""
        return self._roots_of(scope_of(expression).tolist())

    def _roots_of(self, indices: list[int]) -> frozenset[int]:
        roots = {index for index in indices if index not in self._uses}
        for index in (index for index in indices if index in self._uses):
            if index not in self._roots:
                self._roots[index] = self._roots_of(self._uses[index])
            roots |= self._roots[index]
        return frozenset(roots)

    def expanded(self, expression: Expression) -> tuple[Terms, int]:
        """As terms that are no sums and have no formula, and a constant."""
        factors: dict[Expression, int] = defaultdict(int)
        constant, pending = 0, [(expression, 1)]
        for node, factor in pending:
            if isinstance(node, Sum):
                terms, coefficients, own = node.merged()
                pending += zip(terms, (factor * c for c in coefficients), strict=True)
                constant += factor * own
            elif isinstance(node, Constant):
                constant += factor * node.low
            elif isinstance(node, Count):
                pending += [(Comparison("==", x, node.operands[0]), factor) for x in node.arrays[0]]
            elif isinstance(node, Variable) and node.index in self._found:
                pending.append((self._found[node.index][1], factor))
            else:
                factors[node] += factor
        return [term for term in factors.items() if term[1]], constant

    def inequality(self, condition: Expression) -> Inequality | None:
        if not isinstance(condition, Comparison) or any(x.labelled for x in condition.operands):
            return None
        relation, sign = condition.relation, -1 if condition.relation[0] == ">" else 1
        difference = Sum(condition.operands, (sign, -sign), int(relation in ("<", ">")))
        return Inequality(
            *self.expanded(difference), relation if relation in ("==", "!=") else "<="
        )

    def near(self, index: int, codes: Any) -> Any:
        return near(self._variables.block_of(index).domain, codes)

    def values(self, expression: Expression, given: dict[int, Any]) -> Any:
        """For arrays of the codes of its roots. It is arbitrary for those that they cannot have."""
        shape = np.broadcast_shapes(*map(np.shape, given.values()))
        codes = _Codes(self._found)
        codes.update({index: self.near(index, own) for index, own in given.items()})
        return np.broadcast_to(Assignment(codes)(expression), shape) + 0


class _Codes(dict[int, Any]):
    def __init__(self, formulas: dict[int, tuple[Variable, Expression]]) -> None:
        self._formulas = formulas

    def __missing__(self, index: int) -> Any:
        variable, formula = self._formulas[index]
        codes = Assignment(self)(formula) + 0
        self[index] = codes if _fits(formula, variable) else near(variable.block.domain, codes)
        return self[index]


def _fits(formula: Expression, x: Variable) -> bool:
    return x.low <= formula.low and formula.high <= x.high and len(x.block.domain) > x.high - x.low


def positions_near(domain: Domain, codes: Any) -> Any:
    """Of each code in the domain or, if it is not there, of a neighbour."""
    own = domain.codes
    ranks = (
        (codes - own.start) // own.step if isinstance(own, range) else np.searchsorted(own, codes)
    )
    return np.minimum(np.maximum(ranks, 0), len(own) - 1)


def near(domain: Domain, codes: Any) -> Any:
    """An expression, and above all a user's function, may only be given what its variables have."""
    return domain.codes_at(positions_near(domain, codes))


def total(terms: Terms, constant: int = 0) -> Sum:
    return Sum(tuple(x for x, _ in terms), tuple(factor for _, factor in terms), constant)


def _definitions(
    condition: Expression, decisions: Collection[int]
) -> Iterator[tuple[Variable, Expression]]:
    if isinstance(condition, Comparison) and condition.relation == "==":
        for side, other in (condition.operands, condition.operands[::-1]):
            is_compound = other.owner is not None and not isinstance(other, Variable)
            if isinstance(side, Variable) and side.index not in decisions and is_compound:
                yield side, other
    elif isinstance(condition, Table) and condition.allowed and len(condition.rows):
        yield from _tabulated(condition, decisions)


def _tabulated(table: Table, decisions: Collection[int]) -> Iterator[tuple[Variable, Expression]]:
    """Where all but one of its columns are decisions, and those settle the last."""
    cells = table.arrays[0].tolist()
    if len(cells) < 2 or not all(isinstance(x, Variable) and not x.labelled for x in cells):
        return
    others = [at for at, x in enumerate(cells) if x.index not in decisions]
    keys = [x for x in cells if x.index in decisions]
    shape, lows = [x.high - x.low + 1 for x in keys], [x.low for x in keys]
    if len(others) != 1 or np.prod(shape, dtype=float) > _MOST_CELLS:
        return
    places = np.delete(table.rows, others, axis=1) - lows
    inside = np.all((places >= 0) & (places < shape), axis=1)
    entries, result = np.full(shape, cells[others[0]].low), cells[others[0]]
    entries[tuple(places[inside].T)] = table.rows[inside, others[0]]
    if len(np.unique(places, axis=0)) == len(places):
        strides = [stride // entries.itemsize for stride in entries.strides]
        index = Sum(tuple(keys), tuple(strides), -int(np.dot(strides, lows)))
        yield result, Lookup(index, entries.ravel())
