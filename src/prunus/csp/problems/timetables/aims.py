"""What makes one roster better than another."""

from __future__ import annotations

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from prunus.csp import Expression, Result, linear
from prunus.csp.problems.timetables.bounds import Requirement
from prunus.csp.problems.timetables.plan import Plan
from prunus.csp.problems.timetables.rules import pay
from prunus.csp.problems.timetables.statement import Statement

Terms = list[tuple[int, Any]]
"""Weights, and by how much something is missed."""


class Aims:
    """Wishes come before pay. A repair puts before both, in this order: the rules that the past
    has left owing, wishes for cover that the previous roster met, and few changes."""

    def __init__(self, plan: Plan, statement: Statement, is_eased: bool = False) -> None:
        """If the firm rules are eased, keeping them comes before all else."""
        wishes, costs = _misses(statement.wishes), list[Any]()
        if plan.prices:
            cost, scale = pay(statement.bookings.all, plan)
            unit = Decimal(1) / scale  # Twenty minutes at some rates are no decimal.
            costs.append(cost * (unit if Fraction(unit) * scale == 1 else Fraction(1, scale)))
        self.first: list[Any] = [_sum(wishes)] * bool(wishes) + costs
        """The model's objectives, by rank."""
        self.ties: list[Any] = []
        """What chooses among the best repairs."""
        if not plan.previous:
            return
        ranks = [_misses(statement.repair.debts)]
        ranks += [_misses(statement.repair.floors)] if is_eased else []
        if plan.is_repair and not plan.change_weight:
            main, later, self.ties = _sum(_misses(statement.kept)), [], self.first
            ranks.insert(0, [*statement.repair.shortfalls()])
        else:
            main, later = _sum(wishes + _misses(statement.kept, plan.change_weight or 0)), costs
        # One sum, so that the search keeps close to the previous roster from the start.
        self._urgent, step = linear([], []), main.high + 1
        for terms in filter(None, ranks):
            common = math.gcd(*(weight for weight, _ in terms))
            rank = _sum([(weight // common, miss) for weight, miss in terms])
            self._urgent, step = self._urgent + step * rank, step * (rank.high + 1)
        self.first = [self._urgent + main, *later]

    def shown(self, result: Result) -> Result:
        """With an objective and a bound that leave out what comes before the changes."""
        if not result or not (urgent := result[self._urgent]):
            return result

        def rest(value: Any) -> Any:
            if isinstance(value, tuple):
                return rest(value[0]), *value[1:]
            return None if value is None else max(value - urgent, 0)

        return replace(result, objective=rest(result.objective), bound=rest(result.bound))


def _misses(requirements: list[Requirement], weight: int = 0) -> Terms:
    return [(weight or r.weight or 1, b.miss(r.step)) for r in requirements for b in r.bounds]


def _sum(terms: Terms) -> Expression:
    return linear([weight for weight, _ in terms], [miss for _, miss in terms])
