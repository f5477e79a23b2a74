"""The cheapest path through a block's diagram, for every amount of its resource at once.

`costs` has a row for each node: the cost from there to the end, by the resource used so far. Rows
are whole vectors long, and margins of `BARRED` around them spare the loops any test.

The block's other long rows are *quotas*, such as its nights. One is counted only when the cheapest
path exceeds it (Righini and Salani's decremental state-space relaxation, 2008). Then `costs` has a
*plane* of rows for each way to have used some of the counted quotas.
"""

from __future__ import annotations

from prunus.native.lanes import COSTS, load_costs, min_plus, spread_cost, store_costs
from prunus.native.prng import Xorshift, random_below
from prunus.native.structs import Int32, Pointer, Struct, inline, routine

BARRED, DEAREST = 1 << 29, 1 << 27
"""The prices along a path must add up to no more than the second, whatever their signs."""
MOST_ROOM = 1 << 22
"""The size of `costs`."""
_ALONE = 8
"""One quota may take this many times the room that several should."""


class Stage(Struct):
    """The ends of its options and nodes are the next stage's firsts. A block's last is empty."""

    first_option: int
    first_node: int
    origin: int  # in a plane, of its first node with none of the resource used
    stride: int
    least: int
    most: int
    width: int  # of a row, which starts at `least`


class Arc(Struct):
    option: Int32
    source: Int32  # in a plane: the child's origin, and the option's step
    child: Int32


class Quota(Struct):
    capacity: int
    uses: int  # where in `Pricing.uses` the program's first option would be
    radix: int  # its place value in the numbers of planes, or 0 if it is not counted


class Block(Struct):
    first_stage: int
    last_stage: int
    first_quota: int
    quota_stop: int
    room: int  # for one plane


class Move(Struct):
    """An option, as taken from the plane in hand."""

    price: Int32
    plane: Int32  # where the one that it leads to starts


class Pricing(Xorshift):
    blocks: Pointer[Block]
    stages: Pointer[Stage]
    first_arc: Pointer[Int32]  # by node
    arcs: Pointer[Arc]
    quotas: Pointer[Quota]
    uses: Pointer[Int32]
    steps: Pointer[Int32]  # by option, like the next two
    prices: Pointer[Int32]
    moves: Pointer[Move]
    costs: Pointer[Int32]
    most_room: int  # that quotas should take
    is_strict: int
    path: Pointer[Int32]  # the option in each stage of the latest block
    excess: int  # of that path, over a quota
    work: int


@routine
def cheapest_path(p: Pricing, number: int) -> int:
    """Of a block. Its cost is above `DEAREST` if there is none.

    Where the room does not suffice to count a quota, `is_strict` decides. Without it the path may
    exceed the quota, and no true line costs less. With it the path may not be the cheapest.
    """
    block, planes = p.blocks[number], 1
    for at in range(block.first_quota, block.quota_stop):
        p.quotas[at].radix = 0
    while True:
        cost = _search(p, block, planes)
        worst, p.excess = p.quotas[block.first_quota], 0
        for at in range(block.first_quota, block.quota_stop if cost <= DEAREST else 0):
            quota, used = p.quotas[at], 0
            for stage in range(block.last_stage - block.first_stage):
                used += p.uses[quota.uses + p.path[stage]]
            if used - quota.capacity > p.excess:
                worst, p.excess = quota, used - quota.capacity
        if not p.excess:
            return cost
        room = (worst.capacity + 1) * block.room
        if planes * room > p.most_room:
            if not p.is_strict:
                return cost
            for at in range(block.first_quota, block.quota_stop):
                if p.quotas[at].radix:
                    _freeze(p, block, p.quotas[at], 0)
            planes = 1
        if room <= min(_ALONE * p.most_room, MOST_ROOM):
            worst.radix, planes = planes, planes * (worst.capacity + 1)
        else:
            _freeze(p, block, worst, p.excess)


@routine
def _freeze(p: Pricing, block: Block, quota: Quota, excess: int) -> None:
    """Do not count it, but bar each option that uses more of it than the path does. From some stage
    on, bar all use of it until the excess is gone."""
    uses, length = p.uses + quota.uses, block.last_stage - block.first_stage
    quota.radix, start = 0, random_below(p, length)
    for step in range(length):
        at = (start + step) % length
        stage, most = p.stages + (block.first_stage + at), uses[p.path[at]]
        if excess > 0:
            excess, most = excess - most, 0
        for option in range(stage[0].first_option, stage[1].first_option):
            if uses[option] > most:
                p.prices[option] = BARRED


@inline
def _search(p: Pricing, block: Block, planes: int) -> int:
    end = p.stages[block.last_stage]
    for plane in range(planes):
        row = p.costs + (plane * block.room + end.origin)
        for used in range(end.least + end.width - end.stride, end.least + end.stride):
            row[used] = 0 if end.least <= used <= end.most else BARRED
    for number in range(block.last_stage - 1, block.first_stage - 1, -1):
        for plane in range(planes):
            _list_moves(p, block, number, plane)
            _relax(p, number, plane * block.room)
    node, used, plane = p.stages[block.first_stage].first_node, 0, 0
    cost = p.costs[p.stages[block.first_stage].origin]
    for number in range(block.first_stage, block.last_stage if cost <= DEAREST else 0):
        _list_moves(p, block, number, plane)
        best, least = p.arcs[p.first_arc[node]], BARRED
        for at in range(p.first_arc[node], p.first_arc[node + 1]):
            arc, move = p.arcs[at], p.moves[p.arcs[at].option]
            if move.price + p.costs[move.plane + arc.source + used] < least:
                best, least = arc, move.price + p.costs[move.plane + arc.source + used]
        p.path[number - block.first_stage], node = best.option, best.child
        used, plane = used + p.steps[best.option], p.moves[best.option].plane // block.room
    return cost


@routine
def _list_moves(p: Pricing, block: Block, number: int, plane: int) -> None:
    first, stop = p.stages[number].first_option, p.stages[number + 1].first_option
    for option in range(first, stop):
        p.moves[option].price, p.moves[option].plane = p.prices[option], plane * block.room
    for at in range(block.first_quota, block.quota_stop):
        quota = p.quotas[at]
        if quota.radix:
            left = quota.capacity - plane // quota.radix % (quota.capacity + 1)
            for option in range(first, stop):
                if p.uses[quota.uses + option] > left:
                    p.moves[option].price = BARRED
                else:
                    p.moves[option].plane += p.uses[quota.uses + option] * quota.radix * block.room
    p.work += 40 + (stop - first + 4) * (1 + block.quota_stop - block.first_quota) // 2


@inline
def _relax(p: Pricing, number: int, plane: int) -> None:
    stage, barred, arcs, moves = p.stages[number], spread_cost(BARRED), p.arcs, p.moves
    width, margin, costs = stage.width, stage.stride - stage.width, p.costs + stage.least
    row, stop = costs + (plane + stage.origin), p.stages[number + 1].first_node
    for lane in range(0, margin, COSTS):
        store_costs(row + (lane - margin), barred)
    for node in range(stage.first_node, stop):
        first, last = p.first_arc[node], p.first_arc[node + 1]
        for lane in range(0, width, COSTS):
            least = barred
            for at in range(first, last):
                move = moves[arcs[at].option]
                onward = load_costs(costs + (move.plane + arcs[at].source + lane))
                least = min_plus(least, onward, spread_cost(move.price))
            store_costs(row + lane, least)
        for lane in range(width, width + margin, COSTS):
            store_costs(row + lane, barred)
        row = row + stage.stride
    size = p.first_arc[stop] - p.first_arc[stage.first_node] + 5 * (stop - stage.first_node)
    p.work += size * width // COSTS


def least_cost(p: Pricing, number: int) -> int:
    """`cheapest_path`, for Python."""
    return cheapest_path(p, number)
