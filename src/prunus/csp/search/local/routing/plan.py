"""Routes as linked lists, with what they cost and carry, and undoing changes to them.

A change goes `begin`, then `touch` before a route is relinked and `refresh` after, and then either
nothing or `undo`.
"""

from __future__ import annotations

from math import log

from prunus.csp.search.local.routing.problem import APART, EARLIER, FORBIDDEN, TOGETHER
from prunus.native.prng import Xorshift, random_below
from prunus.native.structs import Pair, Pointer, Struct, inline, routine

ABSENT, PENDING = -1, -2
"""In place of a stop's route. A pending stop is waiting to be inserted."""

NEVER = 1 << 62
_GRAIN = 1 << 30


class Search(Xorshift):
    """What a plan and a single tour share."""

    size: int  # of the matrix
    costs: Pointer[int]
    near: Pointer[int]  # for each place, `width` others from the nearest on
    width: int
    temperature: float
    cost: int
    kept_cost: int  # before the change that is on trial
    best: int
    best_order: Pointer[int]
    order: Pointer[int]
    steps: int
    ticks: int


class Node(Struct):
    place: int
    before: int
    after: int
    leg: int  # the cost of the arc to the next
    route: int
    rank: int
    price: int  # of skipping it
    urgency: int  # if it may not be skipped: 1 more than the steps for which it was absent
    first_tie: int  # the end is the next node's


class Route(Struct):
    head: int
    tail: int
    length: int
    cost: int  # less the prices of its stops
    urgency: int
    required: int
    is_sound: int
    slot: int  # in `fleet`
    is_chosen: int
    saved_at: int  # where the journal has its stops, or -1


class Timing(Struct):
    steps: Pointer[int]
    windows: Pointer[Pair]  # by node
    ceilings: Pointer[int]  # by route
    earliest: Pointer[int]  # by node
    latest: Pointer[int]
    price: int  # of the makespan, if that counts
    overhangs: Pointer[int]  # by node
    finishes: Pointer[int]  # by route
    makespan: int
    kept_makespan: int


class Spending(Struct):
    weights: Pointer[int]
    left: int
    spent: Pointer[int]  # by route


class Plan(Search):
    transposed: Pointer[int]
    nodes: Pointer[Node]
    stops: Pointer[int]
    stop_count: int
    routes: Pointer[Route]
    fleet: Pointer[int]  # the routes, with those that have stops first
    vehicles: int
    used: int
    most_used: int  # where the vehicles are alike
    placed: int
    is_alike: int
    urgency: int  # of the stops that are served
    kept_urgency: int
    missing: int
    # The rules.
    kinds: int
    demands: Pointer[int]  # by place and kind
    capacities: Pointer[int]  # by route and kind
    rooms: Pointer[int]
    clocks: Pointer[Timing]
    clock_count: int
    quotas: Pointer[Spending]
    quota_count: int
    ties: Pointer[Pair]  # another stop, and what it must be
    bans: Pointer[int]  # by place and route
    has_bans: int
    # The change that is on trial.
    touched: Pointer[int]
    touched_count: int
    journal: Pointer[int]
    journal_size: int
    pending: Pointer[int]
    pending_count: int
    choice: Pointer[int]  # the routes to try for a stop
    keys: Pointer[int]  # by way of sorting, and place
    blink: int  # one in so many places is overlooked
    leeway: float
    # What the kernel cannot see is judged outside it.
    is_judged: int
    suspects: Pointer[int]  # the stops that the judge's rules are about
    suspect_count: int
    thrown: int  # one of those that goes back first, whatever it costs, or `ABSENT`
    thrown_to: int  # a route
    surcharge: int
    verdict: int


@inline
def random_leeway(search: Search) -> float:
    """By how much annealing lets the next solution be worse."""
    return -search.temperature * log((1 + random_below(search, _GRAIN)) / _GRAIN)


@inline
def arc_cost(plan: Plan, source: int, target: int) -> int:
    return plan.costs[plan.nodes[source].place * plan.size + plan.nodes[target].place]


@inline
def link(plan: Plan, source: int, target: int) -> None:
    plan.nodes[source].after, plan.nodes[target].before = target, source


@inline
def begin(plan: Plan) -> None:
    for at in range(plan.touched_count):
        plan.routes[plan.touched[at]].saved_at = -1
    plan.touched_count = plan.journal_size = plan.pending_count = 0
    plan.kept_cost, plan.kept_urgency = plan.cost, plan.urgency
    for clock in range(plan.clock_count):
        plan.clocks[clock].kept_makespan = plan.clocks[clock].makespan


@routine
def touch(plan: Plan, number: int) -> None:
    route = plan.routes[number]
    if route.saved_at < 0:
        plan.touched[plan.touched_count], route.saved_at = number, plan.journal_size
        plan.touched_count += 1
        node = route.head
        while node != route.tail:
            node = plan.journal[plan.journal_size] = plan.nodes[node].after
            plan.journal_size += 1


@routine
def undo(plan: Plan) -> None:
    for at in range(plan.touched_count):
        _dismiss(plan, plan.routes[plan.touched[at]])
    for at in range(plan.touched_count):
        route = plan.routes[plan.touched[at]]
        relink(plan, plan.touched[at], plan.journal + route.saved_at)


@inline
def _dismiss(plan: Plan, route: Route) -> None:
    node = plan.nodes[route.head].after
    while node != route.tail:
        plan.nodes[node].route, node = ABSENT, plan.nodes[node].after


@routine
def relink(plan: Plan, number: int, nodes: Pointer[int]) -> None:
    """Give a route these nodes, up to its tail."""
    node, at = plan.routes[number].head, 0
    while node != plan.routes[number].tail:
        link(plan, node, nodes[at])
        node, at = nodes[at], at + 1
    refresh(plan, number)


@routine
def clear(plan: Plan, number: int) -> None:
    route = plan.routes[number]
    _dismiss(plan, route)
    link(plan, route.head, route.tail)
    refresh(plan, number)


@routine
def refresh(plan: Plan, number: int) -> None:
    """Work out all that follows from a route's links."""
    route, nodes, rooms = plan.routes[number], plan.nodes, plan.rooms + number * plan.kinds
    for kind in range(plan.kinds):
        rooms[kind] = plan.capacities[number * plan.kinds + kind]
    cost = urgency = required = rank = 0
    at, is_sound = route.head, True
    while at != route.tail:
        node = nodes[at]
        node.route, node.rank, node.leg = number, rank, arc_cost(plan, at, node.after)
        cost, urgency = cost + node.leg - node.price, urgency + node.urgency
        required += node.urgency > 0
        for kind in range(plan.kinds if rank else 0):
            rooms[kind] -= plan.demands[at * plan.kinds + kind]
            is_sound &= rooms[kind] >= 0
        if plan.has_bans and rank:
            is_sound &= plan.bans[at * plan.vehicles + number] == 0
        at, rank = node.after, rank + 1
    nodes[at].rank = rank
    for clock in range(plan.clock_count):
        is_sound &= _schedule(plan, plan.clocks[clock], number)
        if plan.clocks[clock].price:
            _finish(plan, plan.clocks[clock], number)
    for quota in range(plan.quota_count):
        _spend(plan, plan.quotas[quota], number)
    if (rank > 1) != (route.length > 0):
        _refile(plan, number)
    plan.cost, plan.urgency = plan.cost + cost - route.cost, plan.urgency + urgency - route.urgency
    plan.placed += rank - 1 - route.length
    plan.missing -= required - route.required
    route.cost, route.urgency, route.required = cost, urgency, required
    route.length, route.is_sound = rank - 1, is_sound or rank == 1
    plan.ticks += 2 + (rank * (1 + plan.clock_count + plan.quota_count) >> 1)


@inline
def _schedule(plan: Plan, clock: Timing, number: int) -> bool:
    route, nodes, ceiling = plan.routes[number], plan.nodes, clock.ceilings[number]
    at, is_in_time = route.head, True
    clock.earliest[at] = clock.windows[at][0]
    while at != route.tail:
        after = nodes[at].after
        step = clock.steps[nodes[at].place * plan.size + nodes[after].place]
        clock.earliest[after], at = max(clock.earliest[at] + step, clock.windows[after][0]), after
    clock.latest[at] = clock.windows[at][1]
    while at != route.head:
        is_in_time &= clock.earliest[at] <= clock.latest[at]
        before = nodes[at].before
        step = clock.steps[nodes[before].place * plan.size + nodes[at].place]
        clock.latest[before] = min(clock.latest[at] - step, clock.windows[before][1], ceiling)
        at = before
    return is_in_time


@inline
def _finish(plan: Plan, clock: Timing, number: int) -> None:
    at, finish = plan.routes[number].head, 0
    while at != plan.routes[number].tail:
        at = plan.nodes[at].after
        finish = max(finish, clock.earliest[at] + clock.overhangs[at])
    clock.finishes[number] = finish
    for other in range(plan.vehicles):
        finish = max(finish, clock.finishes[other])
    plan.cost, clock.makespan = plan.cost + clock.price * (finish - clock.makespan), finish
    plan.ticks += plan.routes[number].length + plan.vehicles >> 2


@inline
def _spend(plan: Plan, quota: Spending, number: int) -> None:
    at, spent = plan.routes[number].head, 0
    while at != plan.routes[number].tail:
        node = plan.nodes[at]
        spent += quota.weights[node.place * plan.size + plan.nodes[node.after].place]
        at = node.after
    quota.left, quota.spent[number] = quota.left + quota.spent[number] - spent, spent


@inline
def _refile(plan: Plan, number: int) -> None:
    """Move a route across the border between the used and the idle."""
    route = plan.routes[number]
    border = plan.used - (route.length > 0)
    other = plan.fleet[border]
    plan.fleet[route.slot], plan.routes[other].slot = other, route.slot
    plan.fleet[border], route.slot = number, border
    plan.used += -1 if route.length > 0 else 1


@inline
def keeps_ties(plan: Plan, stop: int, route: int, rank: int) -> bool:
    """Whether a stop may come just after this rank of this route, by the stops that are placed."""
    for at in range(plan.nodes[stop].first_tie, plan.nodes[stop + 1].first_tie):
        number, tie = plan.ties[at]
        other = plan.nodes[number]
        if other.route != route:
            if tie == TOGETHER and other.route >= 0:
                return False
        elif tie == APART or (tie != TOGETHER and (tie == EARLIER) != (other.rank <= rank)):
            return False
    return True


@routine
def is_sound(plan: Plan) -> bool:
    """Whether the routes that were touched keep all the rules."""
    for quota in range(plan.quota_count):
        if plan.quotas[quota].left < 0:
            return False
    for at in range(plan.touched_count):
        route = plan.routes[plan.touched[at]]
        if not route.is_sound or (plan.nodes[plan.size].first_tie and not _is_tied(plan, route)):
            return False
    return True


@inline
def _is_tied(plan: Plan, route: Route) -> bool:
    stop = plan.nodes[route.head].after
    while stop != route.tail:
        node = plan.nodes[stop]
        if not keeps_ties(plan, stop, node.route, node.rank):
            return False
        for at in range(node.first_tie, plan.nodes[stop + 1].first_tie):
            other = plan.nodes[plan.ties[at][0]]
            if plan.ties[at][1] == TOGETHER and other.route < 0 and not other.urgency:
                return False
        stop = node.after
    return True


@inline
def is_complete(plan: Plan) -> bool:
    return plan.missing == 0 and plan.cost < FORBIDDEN // 4


@routine
def write_order(plan: Plan, order: Pointer[int]) -> None:
    at = 0
    for number in range(plan.vehicles):
        node = order[at] = plan.routes[number].head
        while node != plan.routes[number].tail:
            node = order[at + 1] = plan.nodes[node].after
            at += 1
        at += 1
    order[-1] = at
    plan.ticks += at >> 2
