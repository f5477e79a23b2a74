"""The graph of a flat model's variables and constraints, and growing a region of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from prunus.csp.engine.cdcl.domains import View
from prunus.csp.engine.flat import Flat
from prunus.csp.model.domain import Integers
from prunus.native.arena import Arena
from prunus.native.kernel import native
from prunus.native.prng import Xorshift, first_word, random_below
from prunus.native.structs import Pointer, inline

_DECISION, _REACHED = 1, 2
_FEW_MORE = 0.02


class Region(Xorshift):
    """The nodes are the variables, and then the constraints."""

    variables: int
    starts: Pointer[int]
    neighbours: Pointer[int]
    states: Pointer[int]
    queue: Pointer[int]
    size: int
    wanted: int  # how many more decision variables


@inline
def _degree(g: Region, node: int) -> int:
    return g.starts[node + 1] - g.starts[node]


@inline
def _any_neighbour(g: Region, node: int) -> int:
    degree = _degree(g, node)
    return g.neighbours[g.starts[node] + random_below(g, degree)] if degree else node


@inline
def _reach(g: Region, node: int) -> None:
    if not g.states[node] & _REACHED:
        g.states[node] |= _REACHED
        g.wanted -= g.states[node] & _DECISION
        g.queue[g.size] = node
        g.size += 1


def grow(g: Region, start: int, seeds: int, longest: int) -> int:
    """Breadth first, through constraints of at most `longest` variables. Return its size."""
    anchor, g.size, done = _any_neighbour(g, start), 0, 0
    for _ in range(3):  # A long constraint is the likelier to be one that ties the parts together.
        other = _any_neighbour(g, start)
        anchor = other if _degree(g, anchor) <= longest < _degree(g, other) else anchor
    _reach(g, start)
    for _ in range(seeds if anchor != start else 0):
        _reach(g, _any_neighbour(g, anchor))
    for _ in range(8 * g.wanted):
        while done < g.size and g.wanted > 0:
            node, done = g.queue[done], done + 1
            degree = _degree(g, node)
            first = random_below(g, max(degree, 1))
            for turn in range(degree if node < g.variables or degree <= longest else 0):
                if g.wanted > 0:
                    _reach(g, g.neighbours[g.starts[node] + (first + turn) % degree])
        if g.wanted <= 0:
            break
        node = g.queue[random_below(g, g.size)]  # Go on across a long one.
        node = _any_neighbour(g, _any_neighbour(g, node) if node < g.variables else node)
        _reach(g, node if not g.states[node] & _REACHED else random_below(g, g.variables))
    return g.size


class ConstraintGraph:
    def __init__(self, flat: Flat, cost: View | None, seed: int) -> None:
        constraints, variables = _incidence(flat)
        self._sizes = np.bincount(constraints)
        if cost is not None:  # The sum that defines the cost ties everything, and so nothing.
            totals = constraints[(variables == cost[0] >> 1) & (self._sizes[constraints] > 3)]
            kept = ~np.isin(constraints, totals) & (variables != cost[0] >> 1)
            constraints, variables = constraints[kept], variables[kept]
            self._sizes[totals] = 0
        nodes = np.concatenate([variables, constraints + flat.variables])
        others = np.concatenate([constraints + flat.variables, variables])
        count = flat.variables + len(self._sizes)
        self._states, self._queue = np.zeros((2, count), np.int64)
        self._arena, self._region = (
            Arena(),
            Region(random=first_word(seed), variables=flat.variables),
        )
        self._arena.hold(
            self._region,
            starts=np.append(0, np.bincount(nodes, minlength=count).cumsum()),
            neighbours=others[nodes.argsort(kind="stable")],
            states=self._states,
            queue=self._queue,
        )

    def distinct(self, limits: Sequence[int]) -> list[int]:
        """Those limits on the size of constraints that each let in notably more than the last."""
        shares = [self._sizes[self._sizes <= limit].sum() for limit in (0, *limits)]
        gains = np.diff(shares) > _FEW_MORE * shares[-1]
        return [limit for limit, gain in zip(limits, gains, strict=True) if gain]

    def grow(
        self, start: int, seeds: int, longest: int, decisions: Integers, count: int
    ) -> Integers:
        """Variables near `start`, of which about `count` are among `decisions`."""
        self._states[decisions], self._region.wanted = _DECISION, count
        nodes = self._queue[: native(grow).call(self._region.address, start, seeds, longest)]
        self._states[decisions] = self._states[nodes] = 0
        return nodes[nodes < self._region.variables]


def _incidence(flat: Flat) -> tuple[Integers, Integers]:
    """Pairs of a constraint and a variable in it that is not fixed."""
    rows, edges = flat.linear_rows(), flat.edge_rows()[0]
    sizes, literals, _ = flat.clause_rows()
    wakes = np.array(flat.wakes, np.int64).reshape(-1, 4)
    numbers = np.arange(len(rows.bounds))
    families = [
        (
            np.append(numbers.repeat(np.diff(rows.starts)), numbers),
            np.append(rows.sides, rows.conditions[:, 0]),
        ),
        (np.arange(len(edges)).repeat(3), edges[:, [0, 1, 3]].ravel()),
        (np.arange(len(sizes)).repeat(sizes), np.maximum(literals[:, 0], ~literals[:, 0])),
        (wakes[:, 2], wakes[:, 0]),
    ]
    firsts = np.cumsum([0, *(own.max(initial=-1) + 1 for own, _ in families)])
    constraints = np.concatenate(
        [own + first for (own, _), first in zip(families, firsts, strict=False)]
    )
    sides, lows = np.concatenate([sides for _, sides in families]), np.array(flat.lows)
    is_open = lows[sides] + lows[sides ^ 1] < 0
    return constraints[is_open], sides[is_open] >> 1
