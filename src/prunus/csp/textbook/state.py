"""A partial assignment and the domains that are left, with undo."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp.textbook.network import Network, Relation


class State:
    """A domain is in increasing order. It is replaced, never changed, so a range stays a range."""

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
