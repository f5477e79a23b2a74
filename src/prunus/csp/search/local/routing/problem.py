"""What the routing kernels know of a model."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers

Mask = NDArray[np.bool_]

FEWEST_STOPS = 3

FORBIDDEN = 1 << 47
"""The cost of an arc that may not be taken. Those of a whole solution add up to far less."""
BROKEN = FORBIDDEN // 2
"""A solution that costs this much is none."""

FAR, UNLINKED = 1 << 47, -(1 << 49)
"""No level is further from 0 than the first. The second is the step of an arc that binds none."""

TOGETHER, APART, EARLIER, LATER = range(4)
"""A tie: another stop is on the same route, on another, or if on the same then earlier or later."""


class Load(NamedTuple):
    demands: Integers
    capacities: Integers
    """By vehicle."""


class Clock(NamedTuple):
    """A level that rises by at least the step of each arc, and must stay within windows."""

    steps: Integers
    windows: Integers
    """By node."""
    ceilings: Integers
    """By vehicle."""
    overhangs: Integers | None = None
    """By node. If given, the greatest of all levels plus these is a makespan, which has a price."""
    price: float = 0


class Quota(NamedTuple):
    """A limit on the total weight of all the arcs that are taken."""

    weights: Integers
    limit: int


@dataclass
class RoutingProblem:
    """A *node* is a stop, which has its place's number, or one end of a vehicle's route.

    An *order* lists the nodes of all routes: for each vehicle its head, its stops and its tail.
    """

    costs: Integers
    """Of each arc. The diagonal has the price of skipping a stop."""
    stops: Integers
    ends: Integers
    """For each vehicle, the places of its head and its tail."""
    is_alike: bool = False
    """Whether one idle vehicle is as good as another."""
    are_vehicles_dear: bool = False
    """Whether a route costs far more than a detour, however short it is."""
    loads: list[Load] = field(default_factory=list)
    clocks: list[Clock] = field(default_factory=list)
    quotas: list[Quota] = field(default_factory=list)
    ties: list[tuple[int, int, int]] = field(default_factory=list)
    """A stop, another, and what that one must be to it."""
    bans: Mask | None = None
    """By place and vehicle."""

    @property
    def size(self) -> int:
        return len(self.costs)

    @property
    def places(self) -> Integers:
        """By node."""
        return np.append(np.arange(self.size), self.ends)

    @property
    def is_plain_tour(self) -> bool:
        rules = self.loads or self.clocks or self.quotas or self.ties or self.bans is not None
        prices = np.diagonal(self.costs)[self.stops]
        is_whole = len(self.stops) + 1 == self.size and prices.min() == FORBIDDEN
        return bool(len(self.ends) == 1 and is_whole and not rules)

    def order_of(self, routes: list[list[int]]) -> Integers:
        heads = range(self.size, self.size + 2 * len(routes), 2)
        nodes = ([head, *stops, head + 1] for head, stops in zip(heads, routes, strict=True))
        return np.array([node for route in nodes for node in route], np.int64)
