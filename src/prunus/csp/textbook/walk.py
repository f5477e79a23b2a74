"""The complete assignment that local search changes, one variable at a time."""

from __future__ import annotations

import random

from prunus.csp.expressions import Assignment
from prunus.csp.textbook.network import Network, Rule


class Walk:
    """Its energy is the cost, plus a `penalty` for each broken rule that outweighs any cost."""

    def __init__(self, network: Network, dice: random.Random) -> None:
        self.network, self.dice = network, dice
        self.penalty = 1 if network.cost is None else network.cost.high - network.cost.low + 1
        self.movable = [x for x, codes in network.domains.items() if len(codes) > 1]
        self.in_cost = set(() if network.cost is None else network.scope_of(network.cost))
        self._rules_of = {
            x: [rule for relation in relations for rule in relation.rules]
            for x, relations in network.relations_of.items()
        }
        self.restart()

    def restart(self) -> None:
        """Give every variable a random value."""
        self.assignment = {x: self.dice.choice(codes) for x, codes in self.network.domains.items()}
        rules = [rule for relation in self.network.relations for rule in relation.rules]
        self.broken = dict.fromkeys(self._broken_among(rules))  # a set whose order is repeatable
        self.cost = self._cost()

    @property
    def is_perfect(self) -> bool:
        """Whether this is a solution whose cost is as low as the expression can go."""
        return not self.broken and (self.network.cost is None or self.cost == self.network.cost.low)

    def conflicted(self) -> list[int]:
        """The variables of the broken rules or, with none, those of the cost."""
        involved = {x for rule in self.broken for x in rule.scope} if self.broken else self.in_cost
        return [x for x in self.movable if x in involved]

    def delta(self, x: int, code: int) -> int:
        """How much the energy would rise with `x = code`."""
        self.network.check_time()
        rules, old = self._rules_of[x], self.assignment[x]
        self.assignment[x] = code
        more = len(self._broken_among(rules)) - sum(rule in self.broken for rule in rules)
        dearer = self._cost() - self.cost if x in self.in_cost else 0
        self.assignment[x] = old
        return self.penalty * more + dearer

    def move(self, x: int, code: int) -> None:
        self.assignment[x] = code
        for rule in self._rules_of[x]:
            self.broken.pop(rule, None)
        self.broken |= dict.fromkeys(self._broken_among(self._rules_of[x]))
        if x in self.in_cost:
            self.cost = self._cost()

    def _broken_among(self, rules: list[Rule]) -> list[Rule]:
        value_of, broken = Assignment(self.assignment), []
        for rule in rules:
            self.network.check_time()
            if not value_of(rule.condition):
                broken.append(rule)
        return broken

    def _cost(self) -> int:
        cost = self.network.cost
        return 0 if cost is None else int(Assignment(self.assignment)(cost))
