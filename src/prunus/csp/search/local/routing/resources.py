"""Resources: levels that accumulate along the successors, however the model states that."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.domain import Integers
from prunus.csp.model.variables import Variable
from prunus.csp.search.local.routing.problem import FAR, UNLINKED, Clock, Load, Mask

NO_VARIABLE = -1


class Cells(NamedTuple):
    """For each place, a variable plus a constant, or a constant alone."""

    indices: Integers
    offsets: Integers

    @classmethod
    def of(cls, array: Array) -> Cells | None:
        if (shifted := array.shifted) is not None and not shifted.block.domain.labelled:
            return cls(np.array(shifted.indices), np.array(shifted.offsets, np.int64))
        found = []
        for cell in array:
            terms, factors, offset = Sum((cell,), (1,)).merged()
            indices = [x.index for x in terms if isinstance(x, Variable)]
            if cell.labelled or factors != (1,) * len(indices) or len(indices) > 1:
                return None
            found.append((indices[0] if indices else NO_VARIABLE, offset))
        return cls(*np.array(found, np.int64).reshape(-1, 2).T)

    @property
    def key(self) -> bytes:
        return self.indices.tobytes() + self.offsets.tobytes()

    def read(self, codes: Integers) -> Integers:
        return np.where(self.indices == NO_VARIABLE, 0, codes[self.indices]) + self.offsets

    def write(self, codes: Integers, values: Integers) -> None:
        """The last of the codes is spare, and takes the values of the constants."""
        codes[self.indices] = values - self.offsets


@dataclass(eq=False)
class Resource:
    """Where `j` follows `i`, `sign * level[j] >= sign * level[i] + steps[i, j]`.

    So the predecessors' form needs no case of its own: a time that falls along the way back is a
    level with the sign -1. `lows` and `highs` are of the levels times the sign, too.
    """

    levels: Cells
    steps: Integers
    sign: int
    is_exact: bool
    lows: Integers
    highs: Integers
    depot: int | None = None
    """If given, the level on coming back to it is not its level, and is at most the `limit`."""
    limit: int = FAR
    is_latest: bool = False
    """Whether the levels of a solution are the highest that fit, and not the lowest."""
    ceilings: Integers | None = None
    """By vehicle."""

    @property
    def is_label(self) -> bool:
        """Whether it is the same all along a route, as a vehicle's number is."""
        return self.is_exact and not np.any((self.steps != 0) & (self.steps != UNLINKED))

    def breaks(self, allowed: Mask) -> Mask:
        """The places where it starts afresh: no arc out of them binds it, or none into them."""
        linked = (self.steps != UNLINKED) & allowed
        np.fill_diagonal(linked, False)
        if self.depot is not None:
            linked[:, self.depot] = False
        return np.asarray(~linked.any(axis=0) | ~linked.any(axis=1) & (self.depot is None))

    def anchor(self, head: int) -> None:
        """Exact levels follow from the end that binds them, and others are low for the model."""
        is_free_at_first = np.all(self.steps[head] == UNLINKED)
        self.is_latest = bool(is_free_at_first if self.is_exact else self.sign < 0)

    def rule(self, stops: Integers, ends: Integers, allowed: Mask) -> Load | Clock:
        windows = np.stack([self.lows, self.highs], axis=1)[np.append(range(len(allowed)), ends)]
        if self.depot is not None:
            windows[len(allowed) + 1 :: 2][ends[:, 1] == self.depot] = -FAR, self.limit
        ceilings = np.full(len(ends), FAR) if self.ceilings is None else self.ceilings
        clock = Clock(self.steps, windows, ceilings)
        loads = (_as_load(clock, stops, ends, allowed, axis) for axis in range(2))
        return next((load for load in loads if load is not None), clock)

    def levels_along(self, places: Integers) -> Integers:
        """For a closed walk. A place that is not on it has its lowest level."""
        steps = self.steps[places[:-1], places[1:]]
        if self.depot is not None:
            steps[places[1:] == self.depot] = UNLINKED
        climbed = np.append(0, steps.cumsum())
        levels = (self.lows if self.sign > 0 else self.highs).copy()
        if self.is_latest:
            levels[places], spare = FAR, (self.highs[places] - climbed)[::-1]
            np.minimum.at(levels, places, climbed + np.minimum.accumulate(spare)[::-1])
        else:
            levels[places], needed = -FAR, self.lows[places] - climbed
            np.maximum.at(levels, places, climbed + np.maximum.accumulate(needed))
        return self.sign * levels


def _as_load(
    clock: Clock, stops: Integers, ends: Integers, allowed: Mask, axis: int
) -> Load | None:
    """If only the sum of the stops' demands matters. Each is added on arriving if `axis` is 0, and
    else on leaving."""
    steps, size = clock.steps, len(allowed)
    is_taken = allowed[np.ix_(stops, stops)] & (stops[:, None] != stops)
    inner = np.where(is_taken, steps[np.ix_(stops, stops)], UNLINKED)
    demands = inner.max(axis=axis, keepdims=True)
    if demands.min() < 0 or np.any(is_taken & (inner != demands)):
        return None
    demands = demands.ravel()
    early, late = (demands, 0) if axis == 0 else (0, demands)
    lows, highs = clock.windows[stops].T
    heads, tails = clock.windows[size::2], clock.windows[size + 1 :: 2]
    # The level before any demand, and the most after all, by vehicle and by the stop at that end.
    empty = np.maximum(heads[:, :1] + steps[np.ix_(ends[:, 0], stops)], lows) - early
    full = np.minimum(tails[:, 1:] - steps.T[np.ix_(ends[:, 1], stops)], highs) + late
    if np.ptp(empty, axis=1).any() or np.ptp(full, axis=1).any():
        return None
    by_place = np.zeros(size, np.int64)
    by_place[stops] = demands
    return Load(by_place, np.minimum(full[:, 0], clock.ceilings) - empty[:, 0])
