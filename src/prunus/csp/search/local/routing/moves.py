"""Descent by the classical moves, each of which makes a stop lead to one of its neighbours.

Or-opt, exchange and 2-opt* all swap two stretches, of which one may be empty. 2-opt reverses one.
A move whose new arcs are cheaper than the old is made, and undone if it breaks a rule.
"""

from __future__ import annotations

from prunus.csp.search.local.routing.plan import (
    Plan,
    arc_cost,
    begin,
    is_sound,
    link,
    refresh,
    touch,
    undo,
)
from prunus.native.structs import inline, routine

_NEIGHBOURS, _LONGEST_MOVED = 10, 3


@routine
def descend(plan: Plan, deadline: int) -> None:
    """From the stops that were last inserted."""
    count, is_falling = plan.pending_count, True
    while is_falling and plan.ticks < deadline:
        is_falling = False
        for at in range(count):
            stop = plan.pending[at]
            for rank in range(min(plan.width, _NEIGHBOURS) if plan.nodes[stop].route >= 0 else 0):
                other = plan.near[stop * plan.width + rank]
                if plan.nodes[other].route >= 0:
                    is_falling |= _join(plan, stop, other)


@inline
def _join(plan: Plan, stop: int, other: int) -> bool:
    nodes, last = plan.nodes, other
    before, after = nodes[other].before, nodes[stop].after
    own_end = nodes[plan.routes[nodes[stop].route].tail].before
    other_end = nodes[plan.routes[nodes[other].route].tail].before
    plan.ticks += 6
    for _ in range(_LONGEST_MOVED):
        if _swap(plan, stop, stop, before, last):  # Or-opt
            return True
        if stop != own_end and _swap(plan, stop, after, before, last):  # Exchange
            return True
        if last == other_end:
            break
        last = nodes[last].after
    if own_end != other_end:
        return _swap(plan, stop, own_end, before, other_end)  # 2-opt*
    if nodes[stop].rank < nodes[other].rank:
        return _reverse(plan, stop, other)
    return _reverse(plan, other, stop)


@routine
def _swap(plan: Plan, a: int, a_last: int, b: int, b_last: int) -> bool:
    """The stretches start just after `a` and `b`. Only the first may be empty."""
    nodes = plan.nodes
    may_meet = nodes[a_last].rank >= nodes[b].rank and nodes[b_last].rank >= nodes[a].rank
    if may_meet and nodes[a].route == nodes[b].route:
        return False
    a_first, a_rest = nodes[a].after, nodes[a_last].after
    b_first, b_rest = nodes[b].after, nodes[b_last].after
    rise = arc_cost(plan, a, b_first) + arc_cost(plan, b_last, a_rest)
    rise -= nodes[a].leg + nodes[b].leg + nodes[b_last].leg
    if a == a_last:
        rise += arc_cost(plan, b, b_rest)
    else:
        rise += arc_cost(plan, b, a_first) + arc_cost(plan, a_last, b_rest) - nodes[a_last].leg
    if rise >= 0:
        return False
    begin(plan)
    touch(plan, nodes[a].route)
    touch(plan, nodes[b].route)
    link(plan, a, b_first)
    link(plan, b_last, a_rest)
    link(plan, b, b_rest if a == a_last else a_first)
    if a != a_last:
        link(plan, a_last, b_rest)
    return _keep_if_better(plan)


@routine
def _reverse(plan: Plan, a: int, last: int) -> bool:
    """The stretch from just after `a`. Only making the move shows what it costs backwards."""
    nodes, first, rest = plan.nodes, plan.nodes[a].after, plan.nodes[last].after
    if arc_cost(plan, a, last) + arc_cost(plan, first, rest) >= nodes[a].leg + nodes[last].leg:
        return False
    begin(plan)
    touch(plan, nodes[a].route)
    node, following = first, rest
    while node != rest:
        after = nodes[node].after
        link(plan, node, following)
        node, following = after, node
    link(plan, a, last)
    return _keep_if_better(plan)


@inline
def _keep_if_better(plan: Plan) -> bool:
    for at in range(plan.touched_count):
        refresh(plan, plan.touched[at])
    if plan.cost < plan.kept_cost and is_sound(plan):
        return True
    undo(plan)
    return False
