"""Planning a move, making it, and taking it back."""

from __future__ import annotations

from prunus.csp.local.basics import append, below
from prunus.csp.local.blame import blame, random_violated
from prunus.csp.local.network import propagate, publish
from prunus.csp.local.records import PROPOSE, SHARES, VARIABLE, Network, Node, Search, Use
from prunus.csp.local.values import other_value, reach
from prunus.native.primitives import invoke
from prunus.native.structs import inline, routine

_MAX_REPAIRS = 12
_PARTNER_DRAWS = 4


@routine
def make(network: Network) -> None:
    """Carry out the plan, as far as the domains allow. It adds to the trail."""
    plan = network.plan
    for at in range(plan.size):
        variable = plan.items[at].node
        if variable.kind == VARIABLE and network.trail.size < network.trail.capacity:
            value = reach(variable, plan.items[at].value)
            if value != variable.value:
                append(network.trail, variable, variable.value)
                publish(network, variable, value)
    network.ticks += 2 + plan.size
    plan.size = 0
    propagate(network)


@routine
def undo(network: Network) -> None:
    trail = network.trail
    while trail.size:
        trail.size -= 1
        publish(network, trail.items[trail.size].node, trail.items[trail.size].value)
    propagate(network)
    network.damage = 0.0


@inline
def keep(network: Network) -> None:
    network.trail.size = 0
    network.damage = 0.0


@routine
def guide_of(network: Network, variable: Node) -> int:
    """The address of a random use of the variable by a node that proposes moves, or zero."""
    chosen = seen = 0
    for at in range(variable.use_count):
        if Node(variable.uses[at].target).share:
            seen += 1
            if seen == 1 or not below(network, seen):
                chosen = variable.uses[at].address
    return chosen


@routine
def plan_guided(network: Network, guide: Use) -> None:
    node = Node(guide.target)
    invoke(node.kernel, network, node, PROPOSE, guide.slot)


@routine
def plan_swap(network: Network, variable: Node) -> None:
    """Trade values with a variable in the same sum or constraint, which often leaves that alone."""
    node = variable
    while node.use_count and node.arity < 2:
        node = Node(node.uses[below(network, node.use_count)].target)
    for _ in range(_PARTNER_DRAWS):
        partner = blame(network, node, 0)
        if partner.kind == VARIABLE and partner.value != variable.value:
            append(network.plan, variable, partner.value)
            append(network.plan, partner, variable.value)
            return


@routine
def plan_any(network: Network, variable: Node, wish: int) -> None:
    guide = guide_of(network, variable)
    if guide and below(network, SHARES) < Node(Use(guide).target).share:
        plan_guided(network, Use(guide))
    elif wish and below(network, 2):
        append(network.plan, variable, variable.value + wish)
    elif not below(network, 3):
        plan_swap(network, variable)
    if not network.plan.size:
        append(network.plan, variable, other_value(network, variable))


@inline
def _was_moved(network: Network, variable: Node) -> bool:
    at = network.trail.size - 1
    while at >= 0 and network.trail.items[at].node.address != variable.address:
        at -= 1
    return at >= 0


@routine
def repair(network: Network, allowed: int) -> None:
    """Follow a move up with changes that mend what it broke: an ejection chain."""
    violated = network.violated
    for _ in range(1 + below(network, _MAX_REPAIRS)):
        if violated.size <= allowed:
            return
        newest = network.nodes[violated.items[violated.size - 1]]
        variable = blame(network, newest, -newest.value)
        if variable.kind == VARIABLE and not _was_moved(network, variable):
            wish = network.wish
            value = variable.value + wish if wish else other_value(network, variable)
            append(network.plan, variable, value)
            make(network)


@routine
def make_random_move(search: Search) -> None:
    """Most often of a variable that is to blame for a violation or for the cost."""
    network = search.network
    broken = network.violated.size
    node, wish = network.nodes[below(network, network.variable_count)], 0
    if broken and below(network, 4):
        node = random_violated(network)
        wish = -node.value
    elif search.optimising and below(network, 2):
        node, wish = search.cost, -1
    variable = blame(network, node, wish)
    network.ticks += 6
    if variable.kind == VARIABLE:
        plan_any(network, variable, network.wish)
        make(network)
        if search.optimising and below(network, 2):
            repair(network, broken)
