"""The answer that is read from the roots of the trees.

Each thread's tree is read alone, and the statistics at their roots are then added up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from prunus.games.core.game import CHANCE
from prunus.games.core.result import Candidate, tidy
from prunus.games.search.base import Variation, gain_of
from prunus.games.search.mcts.layout import BARRED, CLOSED, EDGE_SIZE, FAR, OPEN, Edge, Node
from prunus.games.search.mcts.tree import Tree
from prunus.games.search.runtime.intervals import Rewards

_LONGEST_LINE = 32


class Settled(NamedTuple):
    """A move after which it is known how the game ends."""

    variation: Variation
    sure_gain: float
    least: float
    most: float


class RootStatistics:
    """A tree's root at one moment. The lists have an item for each of its moves."""

    def __init__(self, tree: Tree, lines: int) -> None:
        root, shared = tree.root, tree.shared
        self.player, self.width = root.player, shared.width
        self.simulations, self.deepest = shared.simulations, shared.deepest
        self.visits: list[float] = tree.column(root, "visits")
        self.totals: list[float] = tree.column(root, "total")
        self.states: list[int] = tree.column(root, "state")
        self._tallies, self._squares = tree.tallies()
        self.certain = _certain(tree, root, _line_from(tree, root), 0) if root.closed else None
        self.known, self.seen = (shared.least, shared.most), (shared.lowest, shared.highest)
        if shared.ranked:
            self.known = -1.0, 1.0
        self.settled: dict[int, Settled] = {}
        self.lines: dict[int, tuple[int, ...]] = {}
        """Of the most visited moves."""
        visits = self.visits
        if any(self.states):
            visits = [
                n if state == OPEN else 0 for n, state in zip(visits, self.states, strict=True)
            ]
            for index in [at for at, state in enumerate(self.states) if state == CLOSED]:
                if (child := _child_of(tree, root, index)) and child.closed:
                    self.settled[index] = _settled(tree, index, child)
        for index in sorted(range(len(visits)), key=visits.__getitem__, reverse=True)[:lines]:
            if visits[index] and (child := _child_of(tree, root, index)):
                self.lines[index] = index, *_line_from(tree, child)

    @property
    def tallies(self) -> Any:
        return np.ndarray((len(self.visits), self.width + 1), float, self._tallies)

    @property
    def squares(self) -> Any:
        return np.ndarray((len(self.visits), max(self.width, 1)), float, self._squares)


def _child_of(tree: Tree, node: Node, index: int) -> Node | None:
    address = Edge.from_address(tree.edges(node) + index * EDGE_SIZE).child
    return Node.from_address(address) if address else None


def _settled(tree: Tree, index: int, child: Node) -> Settled:
    variation = _certain(tree, child, (index, *_line_from(tree, child)), 1)
    gain = gain_of(variation.value, tree.root.player)
    gain = float((gain > 0) - (gain < 0)) if tree.shared.ranked else gain
    return Settled(variation, gain, child.least, child.most)


def _certain(tree: Tree, node: Node, line: tuple[int, ...], ply: int) -> Variation:
    """Of a closed node. Where only the winner is known, the value is the least that they win."""
    if tree.shared.width:
        return Variation(tree.payoffs(node), True, line)
    value = min(node.least, node.most, key=abs)
    ends_in = node.plies + ply if tree.shared.ranked and value and node.plies < FAR else None
    return Variation(value, node.least == node.most, line, ends_in=ends_in)


def _line_from(tree: Tree, node: Node) -> tuple[int, ...]:
    line: list[int] = []
    while node.count and node.player != CHANCE and len(line) < _LONGEST_LINE:
        if node.closed:
            index = node.best
        else:
            visits = tree.column(node, "visits")
            if any(states := tree.column(node, "state")):
                visits = [0 if state else n for n, state in zip(visits, states, strict=True)]
            if (most := max(visits)) < 2:
                break
            index = visits.index(most)
        child = _child_of(tree, node, index)
        if child or not node.closed or node.address == tree.shared.root:
            line.append(index)
        if child is None:
            break
        node = child
    return tuple(line)


class Verdict:
    """What the roots say together."""

    def __init__(self, roots: Sequence[RootStatistics], lines: int) -> None:
        first, self._roots = roots[0], roots
        self._player, self._width = first.player, first.width
        self._visits, self._totals, self._states = first.visits, first.totals, first.states
        self._settled = first.settled
        for root in roots[1:]:
            self._visits = list(map(sum, zip(self._visits, root.visits, strict=True)))
            self._totals = list(map(sum, zip(self._totals, root.totals, strict=True)))
            self._states = list(map(max, self._states, root.states))
            self._settled = root.settled | self._settled
        self.breadth = len(self._visits)
        self.simulations = sum([root.simulations for root in roots])
        seen = [end for root in roots if root.seen[0] <= root.seen[1] for end in root.seen]
        self._rewards = Rewards.within(
            first.known,
            (min(seen, default=0), max(seen, default=0)),
            int(sum(self._visits)) if seen else 0,
        )
        self._found = self._choose(lines)
        depth = max([root.deepest for root in roots])
        best, *others = [variation._replace(depth=depth) for variation in self._found]
        self.variation = best._replace(alternatives=tuple(others)) if others else best

    def _choose(self, lines: int) -> list[Variation]:
        found = [root.certain for root in self._roots if root.certain][:1]
        left = [index for index, state in enumerate(self._states) if state != BARRED]
        if self._player == CHANCE:
            return found or [Variation(self._value(left))]
        for _ in range(min(lines, len(left)) - len(found)):
            if found:
                left.remove(found[-1].first)
            index = self._best(left)
            settled = self._settled.get(index)
            variation = settled.variation if settled else self._estimate(index)
            # A settled move's value is not the position's while another may be better.
            found.append(variation if found or not settled else variation._replace(proven=False))
        return found

    def _best(self, indices: list[int]) -> int:
        """The most visited move, steadier than the best mean, unless a sure one is as good."""
        visits, totals, states = self._visits, self._totals, self._states
        index = -max([(states[at] == OPEN, visits[at], totals[at], -at) for at in indices])[-1]
        if settled := [at for at in indices if at in self._settled] if self._settled else ():
            surest = max(settled, key=self._assurance)
            mean = totals[index] / max(visits[index], 1)
            if index in self._settled or self._settled[surest].sure_gain >= mean:
                return surest
        return index

    def _assurance(self, index: int) -> tuple[float, float]:
        variation, gain, *_ = self._settled[index]
        plies = variation.ends_in or FAR
        return gain, -plies if gain > 0 else plies

    def _estimate(self, index: int) -> Variation:
        busiest = max(self._roots, key=lambda root: (index in root.lines, root.visits[index]))
        return Variation(self._value([index]), False, busiest.lines.get(index, (index,)))

    def _value(self, indices: list[int]) -> Any:
        count, means = self._means(indices)
        values = tuple([self._rewards.tempered(mean, count) for mean in means])
        return values if self._width else values[0]

    def _means(self, indices: list[int]) -> tuple[float, list[float]]:
        """How many simulations began with one of some moves, and each player's mean reward."""
        if self._width:  # An edge holds only the mover's gains.
            count, *totals = np.sum(
                [root.tallies[indices] for root in self._roots], (0, 1)
            ).tolist()
        else:
            count = sum([self._visits[at] for at in indices])
            totals = [gain_of(sum([self._totals[at] for at in indices]), self._player)]
        return count, [total / max(count, 1) for total in totals]

    def candidates(self) -> list[Candidate]:
        """The chosen moves, then the open ones by their visits, and last the settled ones."""
        chosen = {variation.first: place for place, variation in enumerate(self._found)}

        def order(at: int) -> tuple[float, ...]:
            loss = -self._settled[at].sure_gain if at in self._settled else -math.inf
            return chosen.get(at, len(chosen)), loss, -self._visits[at], -self._totals[at]

        indices = [index for index, state in enumerate(self._states) if state != BARRED]
        return [self._candidate(index) for index in sorted(indices, key=order)]

    def _candidate(self, index: int) -> Candidate:
        if settled := self._settled.get(index):
            value = tidy(settled.variation.value)
            low, high = (value, value) if self._width else map(tidy, (settled.least, settled.most))
            visits = int(self._visits[index])
            return Candidate(
                move=index, visits=visits, value=value, low=low, high=high, settled=True
            )
        count, means = self._means([index])
        # The visits of earlier searches left no squares, so they count as wide apart as can be.
        earlier = count - sum(root.tallies[index, 0] for root in self._roots)
        squares = [
            float(total + earlier * self._rewards.widest(mean)) / max(count, 1)
            for total, mean in zip(
                np.sum([root.squares[index] for root in self._roots], 0), means, strict=True
            )
        ]
        return self._rewards.candidate(index, count, means, squares, is_tuple=bool(self._width))
