"""The kernel for one plain tour: 2-opt and 3-opt by neighbour lists, between double bridges.

The tour is an array, and every move is a few reversals, which a journal can undo. Only the places
next to a change are looked at again (Bentley, 1992). Where the way back costs something else, the
only move is the one that reverses nothing: Or-3opt, which swaps two stretches that are adjacent.
"""

from __future__ import annotations

from prunus.csp.search.local.routing.annealing import ADOPT, DONE
from prunus.csp.search.local.routing.plan import NEVER, Search, random_leeway
from prunus.csp.search.local.routing.problem import BROKEN
from prunus.native.prng import random_below
from prunus.native.structs import Pair, Pointer, inline, routine

FEWEST_PLACES, JOURNAL = 8, 4096
_LONGEST_BRIDGE, _MOST_REVERSALS = 30, 3
_BREADTH = 10
"""The neighbours that are tried for a move's second arc. The first needs many more, to leave a
cluster, but seldom gets that far."""


class Tour(Search):
    is_symmetric: int
    ranks: Pointer[int]
    queue: Pointer[int]
    queue_size: int
    is_queued: Pointer[int]
    journal: Pointer[Pair]  # the start and the length of each reversal
    journal_size: int


def improve_tour(tour: Tour, command: int, deadline: int) -> int:
    """`ADOPT` starts from `order`, or by nearest neighbours if that begins with -1."""
    if command == ADOPT:
        _adopt(tour)
    while tour.ticks < deadline:
        if tour.queue_size and tour.journal_size + _MOST_REVERSALS <= JOURNAL:
            tour.queue_size -= 1
            place = tour.queue[tour.queue_size]
            tour.is_queued[place] = False
            if not _improve(tour, place, 1) and tour.is_symmetric:
                _improve(tour, place, -1)
        else:
            _settle(tour)
            if not tour.queue_size:
                _kick(tour)
    return DONE


@inline
def _adopt(tour: Tour) -> None:
    if tour.order[0] < 0:
        _go_to_the_nearest(tour)
    tour.cost = tour.journal_size = 0
    for rank in range(tour.size):
        tour.ranks[tour.order[rank]] = rank
        tour.cost += _cost(tour, tour.order[rank], tour.order[(rank + 1) % tour.size])
        _wake(tour, tour.order[rank])
    tour.kept_cost = NEVER
    _settle(tour)


@inline
def _go_to_the_nearest(tour: Tour) -> None:
    order = tour.order
    for rank in range(tour.size):
        order[rank] = rank
    for rank in range(1, tour.size):
        row, chosen = tour.costs + order[rank - 1] * tour.size, rank
        for other in range(rank + 1, tour.size):
            chosen = other if row[order[other]] < row[order[chosen]] else chosen
        order[rank], order[chosen] = order[chosen], order[rank]
    tour.ticks += tour.size * tour.size >> 3


@routine
def _settle(tour: Tour) -> None:
    """Keep what has changed since the last time, or undo it."""
    if tour.cost - tour.kept_cost > random_leeway(tour):
        for at in range(tour.journal_size - 1, -1, -1):
            _turn(tour, tour.journal[at][0], tour.journal[at][1])
        tour.cost = tour.kept_cost
    elif tour.cost < min(tour.best, BROKEN):
        tour.best = tour.cost
        for rank in range(tour.size):
            tour.best_order[rank] = tour.order[rank]
        tour.ticks += tour.size >> 4
    tour.kept_cost, tour.journal_size = tour.cost, 0


@inline
def _kick(tour: Tour) -> None:
    """A double bridge: three short stretches in a row change their order, but not their way."""
    tour.steps += 1
    longest, start = min(_LONGEST_BRIDGE, (tour.size - 1) // 3), random_below(tour, tour.size)
    first = 1 + random_below(tour, longest)
    second = first + 1 + random_below(tour, longest)
    third = second + 1 + random_below(tour, longest)
    tour.cost -= _cuts(tour, start, first, second, third)
    _reverse(tour, start, first)
    _reverse(tour, (start + first) % tour.size, second - first)
    _reverse(tour, (start + second) % tour.size, third - second)
    _reverse(tour, start, third)
    tour.cost += _cuts(tour, start, third - second, third - first, third)
    tour.ticks += 20


@routine
def _cuts(tour: Tour, start: int, first: int, second: int, third: int) -> int:
    outer = _cut_at(tour, start) + _cut_at(tour, start + third)
    return outer + _cut_at(tour, start + first) + _cut_at(tour, start + second)


@inline
def _cut_at(tour: Tour, rank: int) -> int:
    """The cost of the arc into this rank. Its ends are to be looked at."""
    place = tour.order[rank % tour.size]
    before = _next(tour, place, -1)
    _wake_both(tour, before, place)
    return _cost(tour, before, place)


@inline
def _cost(tour: Tour, source: int, target: int) -> int:
    return tour.costs[source * tour.size + target]


@inline
def _next(tour: Tour, place: int, way: int) -> int:
    rank = tour.ranks[place] + way
    return tour.order[0 if rank == tour.size else tour.size - 1 if rank < 0 else rank]


@inline
def _apart(tour: Tour, source: int, target: int, way: int) -> int:
    """How many steps lead this way from one place to the other."""
    steps = (tour.ranks[target] - tour.ranks[source]) * way
    return steps + tour.size if steps < 0 else steps


@inline
def _wake(tour: Tour, place: int) -> None:
    if not tour.is_queued[place]:
        tour.is_queued[place], tour.queue[tour.queue_size] = True, place
        tour.queue_size += 1


@inline
def _wake_both(tour: Tour, one: int, other: int) -> None:
    _wake(tour, one)
    _wake(tour, other)


@routine
def _improve(tour: Tour, a: int, way: int) -> bool:
    """Make the first move that gains, in which `a` gives up the arc that leaves it this way."""
    a2 = _next(tour, a, way)
    tour.ticks += 2
    for at in range(a * tour.width, (a + 1) * tour.width):
        b = tour.near[at]
        gain = _cost(tour, a, a2) - _cost(tour, a, b)
        if gain <= 0:
            break
        if tour.is_symmetric and _by_reversing(tour, a, b, way, gain):
            return True
        if _by_swapping(tour, a, b, way, gain):
            return True
    return False


@inline
def _by_reversing(tour: Tour, a: int, b: int, way: int, gain: int) -> bool:
    """2-opt, or else two of them in a row as Lin and Kernighan would, which includes Or-opt."""
    a2, b2 = _next(tour, a, way), _next(tour, b, way)
    gain += _cost(tour, b, b2)
    if b2 == a:
        return False
    if gain > _cost(tour, b2, a2):
        _two_opt(tour, a, a2, b, b2)
        tour.cost -= gain - _cost(tour, b2, a2)
        return True
    for at in range(b2 * tour.width, b2 * tour.width + min(tour.width, _BREADTH)):
        c = tour.near[at]
        tour.ticks += 1
        if gain <= _cost(tour, b2, c):
            break
        is_turned = _apart(tour, a2, c, way) < _apart(tour, a2, b, way)
        c2 = _next(tour, c, way if is_turned else -way)
        total = gain - _cost(tour, b2, c) + _cost(tour, c, c2) - _cost(tour, c2, a2)
        if total > 0 and c != b and c != a2 and c2 != b2:
            _two_opt(tour, a, a2, b, b2)
            _two_opt(tour, b2, a2, c, c2)
            tour.cost -= total
            return True
    return False


@inline
def _by_swapping(tour: Tour, a: int, b2: int, way: int, gain: int) -> bool:
    """Or-3opt: `a a2..b b2..c c2` becomes `a b2..c a2..b c2`."""
    a2, b = _next(tour, a, way), _next(tour, b2, -way)
    gain += _cost(tour, b, b2)
    for at in range(b * tour.width, b * tour.width + min(tour.width, _BREADTH)):
        c2 = tour.near[at]
        tour.ticks += 1
        if gain <= _cost(tour, b, c2):
            break
        if 0 < _apart(tour, b2, c2, way) <= _apart(tour, b2, a, way):
            c = _next(tour, c2, -way)
            total = gain - _cost(tour, b, c2) + _cost(tour, c, c2) - _cost(tour, c, a2)
            if total > 0:
                _wake_both(tour, a, a2)
                _wake_both(tour, b, b2)
                _wake_both(tour, c, c2)
                if way > 0:
                    _swap(tour, a2, b2, c2)
                else:
                    _swap(tour, c, b, a)
                tour.cost -= total
                return True
    return False


@routine
def _swap(tour: Tour, x: int, y: int, z: int) -> None:
    """Three stretches start here. Swapping any two has the same effect, so the longest stays."""
    for _ in range(2):
        if _apart(tour, z, x, 1) < max(_apart(tour, x, y, 1), _apart(tour, y, z, 1)):
            x, y, z = y, z, x
    start, first, second = tour.ranks[x], _apart(tour, x, y, 1), _apart(tour, y, z, 1)
    _reverse(tour, tour.ranks[y], second)
    _reverse(tour, start, first)
    _reverse(tour, start, first + second)


@routine
def _two_opt(tour: Tour, a: int, a2: int, b: int, b2: int) -> None:
    """Join `a` to `b`, and the places that follow them one way round to each other."""
    _wake_both(tour, a, a2)
    _wake_both(tour, b, b2)
    if _next(tour, a, 1) != a2:
        a, a2, b, b2 = a2, a, b2, b
    length = _apart(tour, a, b, 1)
    if 2 * length <= tour.size:
        _reverse(tour, tour.ranks[a2], length)
    else:
        _reverse(tour, tour.ranks[b2], tour.size - length)


@inline
def _reverse(tour: Tour, start: int, length: int) -> None:
    tour.journal[tour.journal_size] = start, length
    tour.journal_size += 1
    _turn(tour, start, length)


@routine
def _turn(tour: Tour, start: int, length: int) -> None:
    order, end = tour.order, (start + length - 1) % tour.size
    for _ in range(length >> 1):
        early, late = order[start], order[end]
        order[start], order[end], tour.ranks[early], tour.ranks[late] = late, early, end, start
        start, end = 0 if start + 1 == tour.size else start + 1, (end or tour.size) - 1
    tour.ticks += 2 + (length >> 3)
