"""Ruin and recreate: slack induction by string removals (Christiaens and Vanden Berghe, 2020).

Strings of stops near a seed are taken out of a few routes. The stops then go back one at a time,
each to its cheapest position, but with *blinks* that overlook some.
"""

from __future__ import annotations

from prunus.csp.search.local.routing.plan import (
    ABSENT,
    PENDING,
    Node,
    Plan,
    keeps_ties,
    link,
    refresh,
    touch,
)
from prunus.csp.search.local.routing.problem import TOGETHER
from prunus.native.prng import random_below
from prunus.native.structs import Pointer, inline, routine

SORTINGS = 6
"""The rows of `Plan.keys`. One more way is at random."""

_REMOVED, _LONGEST_STRING = 12, 12
"""About how many stops a ruin removes, and the most in one string."""
_MOST_RECALLED = 16
"""Of the absent stops, in one step."""
_MANY_STOPS, _WIDEN_EVERY = 250, 20
"""Among more stops, most insertions look only at the routes nearby, unless none of them fits."""
_THROW_EVERY = 4
_ANY, _UNFIT = 1 << 60, 1 << 61
_NEARLY = 6
"""A route is among the longest if it is within 2**-_NEARLY of the makespan."""


@inline
def _await(plan: Plan, stop: int) -> None:
    plan.nodes[stop].route, plan.pending[plan.pending_count] = PENDING, stop
    plan.pending_count += 1


@routine
def await_all(plan: Plan) -> None:
    for at in range(plan.stop_count):
        if plan.nodes[plan.stops[at]].route == ABSENT:
            _await(plan, plan.stops[at])


@routine
def ruin(plan: Plan) -> None:
    seed = plan.stops[random_below(plan, plan.stop_count)]
    if plan.missing:
        _recall_missing(plan)
        seed = plan.pending[0] if random_below(plan, 2) else seed
    elif plan.suspect_count and not random_below(plan, _THROW_EVERY):
        seed = _throw(plan, seed)
    longest = max(min(_LONGEST_STRING, plan.placed // max(plan.used, 1)), 1)
    strings = 1 + random_below(plan, max(4 * _REMOVED // (1 + longest) - 1, 1))
    recalls, left = random_below(plan, _MOST_RECALLED), strings
    for at in range(-1, plan.width):
        stop = seed if at < 0 else plan.near[seed * plan.width + at]
        route = plan.nodes[stop].route
        if route == ABSENT and recalls:
            _await(plan, stop)
            recalls -= 1
        elif route >= 0 and left and (plan.routes[route].saved_at < 0 or plan.used < strings):
            _remove_string(plan, stop, longest)
            left -= 1
        if not left and (not recalls or plan.placed + plan.pending_count == plan.stop_count):
            break
    if plan.nodes[plan.size].first_tie and random_below(plan, 4):
        _remove_partners(plan)
    plan.ticks += 10


@inline
def _recall_missing(plan: Plan) -> None:
    """The longer a stop is left out, the more is gained by serving it in place of others."""
    start = random_below(plan, plan.stop_count)
    for at in range(plan.stop_count):
        stop = plan.stops[(start + at) % plan.stop_count]
        if plan.nodes[stop].route == ABSENT and plan.nodes[stop].urgency:
            plan.nodes[stop].urgency += 1
            if plan.pending_count < _MOST_RECALLED:
                _await(plan, stop)
    plan.ticks += plan.stop_count >> 1


@inline
def _throw(plan: Plan, target: int) -> int:
    """The cheapest positions may never meet a rule that only the judge knows. So a stop, mostly a
    suspect, is sent to the route of a target, which is returned so that room is made there."""
    stop = plan.stops[random_below(plan, plan.stop_count)]
    if random_below(plan, _THROW_EVERY):
        stop = plan.suspects[random_below(plan, plan.suspect_count)]
    if random_below(plan, 2):
        target = plan.suspects[random_below(plan, plan.suspect_count)]
    plan.thrown, plan.thrown_to = stop, plan.nodes[target].route
    if plan.thrown_to == ABSENT or not random_below(plan, _THROW_EVERY):
        plan.thrown_to = plan.fleet[random_below(plan, _choice_of_routes(plan))]
    _remove(plan, stop)
    return target


@routine
def _remove(plan: Plan, stop: int) -> None:
    node, number = plan.nodes[stop], plan.nodes[stop].route
    _await(plan, stop)
    if number != ABSENT:
        touch(plan, number)
        link(plan, node.before, node.after)
        refresh(plan, number)


@inline
def _remove_string(plan: Plan, stop: int, longest: int) -> None:
    """Half of the strings spare some stops in their middle."""
    nodes, number, rank = plan.nodes, plan.nodes[stop].route, plan.nodes[stop].rank
    length = plan.routes[number].length
    count, spared, gap = 1 + random_below(plan, min(length, longest)), 0, 0
    if 1 < count < length and random_below(plan, 2):
        spared, gap = 1 + random_below(plan, length - count), 1 + random_below(plan, count - 1)
    span = count + spared
    least, most = max(1, rank - span + 1), min(rank, length - span + 1)
    for _ in range(rank - least - random_below(plan, most - least + 1)):
        stop = nodes[stop].before
    touch(plan, number)
    for at in range(span):
        if not gap <= at < gap + spared:
            link(plan, nodes[stop].before, nodes[stop].after)
            _await(plan, stop)
        stop = nodes[stop].after
    refresh(plan, number)


@inline
def _remove_partners(plan: Plan) -> None:
    """Or else a stop could never leave the route that it shares with another."""
    done = 0
    while done < plan.pending_count:
        stop, done = plan.pending[done], done + 1
        for at in range(plan.nodes[stop].first_tie, plan.nodes[stop + 1].first_tie):
            partner, tie = plan.ties[at]
            if tie == TOGETHER and plan.nodes[partner].route != PENDING:
                _remove(plan, partner)


@routine
def recreate(plan: Plan) -> None:
    """A far cluster may be worth a visit though none of its stops is. So at times prices wait."""
    _sort_pending(plan)
    if plan.thrown != ABSENT:
        plan.choice[0] = plan.thrown_to
        _insert(plan, plan.thrown, _ANY, plan.choice, 1, random_below(plan, 3) == 0)
    is_bold, plan.thrown = random_below(plan, 2) == 0, ABSENT
    for at in range(plan.pending_count):
        stop, node = plan.pending[at], plan.nodes[plan.pending[at]]
        most = _ANY if node.urgency or is_bold else node.price
        if node.route < 0 and plan.placed > _MANY_STOPS and random_below(plan, _WIDEN_EVERY):
            _insert(plan, stop, most, plan.choice, _choose_near_routes(plan, stop), False)
        if node.route < 0:
            _insert(plan, stop, most, plan.fleet, _choice_of_routes(plan), False)


@inline
def _choose_near_routes(plan: Plan, stop: int) -> int:
    """Those of its neighbours. Return how many they are."""
    count = 0
    for at in range(stop * plan.width, (stop + 1) * plan.width):
        number = plan.nodes[plan.near[at]].route
        if number >= 0 and not plan.routes[number].is_chosen:
            plan.choice[count], plan.routes[number].is_chosen = number, True
            count += 1
    for at in range(count):
        plan.routes[plan.choice[at]].is_chosen = False
    plan.ticks += plan.width >> 2
    return count


@inline
def _choice_of_routes(plan: Plan) -> int:
    """How many slots of the fleet are worth trying."""
    return min(plan.used + 1, plan.most_used) if plan.is_alike else plan.vehicles


@inline
def _sort_pending(plan: Plan) -> None:
    """By insertion, at random and then perhaps by a key. Required stops go first."""
    pending, way = plan.pending, random_below(plan, SORTINGS + SORTINGS // 2)
    for at in range(1, plan.pending_count):
        other = random_below(plan, at + 1)
        pending[at], pending[other] = pending[other], pending[at]
    keys = plan.keys + min(way, SORTINGS) * plan.size
    for end in range(1, plan.pending_count):
        stop, at = pending[end], end
        while at and keys[pending[at - 1]] > keys[stop]:
            pending[at], at = pending[at - 1], at - 1
        pending[at] = stop
    plan.ticks += plan.pending_count * (8 + (plan.pending_count >> 3)) >> 2


@routine
def _insert(
    plan: Plan, stop: int, most: int, routes: Pointer[int], count: int, is_blind: bool
) -> None:
    """Into one of these routes, if it fits for less than `most`."""
    nodes, chosen = plan.nodes, ABSENT
    into, out_of = plan.transposed + stop * plan.size, plan.costs + stop * plan.size
    work = 8 + 3 * count
    for slot in range(count):
        number = routes[slot]
        if _may_serve(plan, number, stop):
            at, tail = plan.routes[number].head, plan.routes[number].tail
            work += 4 + plan.routes[number].length
            while at != tail:
                node = nodes[at]
                rise = into[node.place] + out_of[nodes[node.after].place] - node.leg
                if is_blind:
                    rise = random_below(plan, _ANY)
                if rise < most:
                    work += 2
                    rise += _surcharge(plan, stop, at, node)
                    if rise < most and random_below(plan, plan.blink):
                        most, chosen = rise, at
                at = node.after
    plan.ticks += work >> 2
    nodes[stop].route = ABSENT
    if chosen != ABSENT:
        touch(plan, nodes[chosen].route)
        link(plan, stop, nodes[chosen].after)
        link(plan, chosen, stop)
        refresh(plan, nodes[chosen].route)


@inline
def _may_serve(plan: Plan, number: int, stop: int) -> bool:
    for kind in range(plan.kinds):
        if plan.demands[stop * plan.kinds + kind] > plan.rooms[number * plan.kinds + kind]:
            return False
    return plan.has_bans == 0 or plan.bans[stop * plan.vehicles + number] == 0


@inline
def _surcharge(plan: Plan, stop: int, at: int, node: Node) -> int:
    """For the stop to come just after this node: `_UNFIT` if it may not, or the price of making the
    route one of the longest."""
    source, target, price = node.place * plan.size, plan.nodes[node.after].place, 0
    for number in range(plan.clock_count):
        clock = plan.clocks[number]
        opens, closes = clock.windows[stop]
        level = max(clock.earliest[at] + clock.steps[source + stop], opens)
        onward = level + clock.steps[stop * plan.size + target]
        if level > min(closes, clock.ceilings[node.route]) or onward > clock.latest[node.after]:
            return _UNFIT
        if clock.price:
            finish = clock.finishes[node.route] + max(onward - clock.earliest[node.after], 0)
            bar = clock.kept_makespan - (clock.kept_makespan >> _NEARLY)
            price += clock.price * max(finish - max(bar, clock.finishes[node.route]), 0)
    for number in range(plan.quota_count):
        weights = plan.quotas[number].weights
        detour = weights[source + stop] + weights[stop * plan.size + target]
        if detour - weights[source + target] > plan.quotas[number].left:
            return _UNFIT
    return price if keeps_ties(plan, stop, node.route, node.rank) else _UNFIT
