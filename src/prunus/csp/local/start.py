"""The first assignment. Each function does a little, and returns whether it was the last of it."""

from __future__ import annotations

from prunus.csp.local.basics import append, below, read
from prunus.csp.local.index_set import include
from prunus.csp.local.moves import guide_of, keep, make, plan_guided
from prunus.csp.local.network import evaluate, propagate, publish
from prunus.csp.local.records import (
    ABSORB,
    COUNT,
    DISTINCT,
    OUTSIDE,
    PERMUTATION,
    VARIABLE,
    Network,
    Node,
    Search,
    Use,
    Values,
)
from prunus.csp.local.values import code_at, other_value, reach
from prunus.native.primitives import invoke
from prunus.native.structs import inline, routine

_TRIES = 8
_GUIDED_TRIES = 128
_TICKS_PER_VARIABLE = 20_000


@inline
def _random_value(network: Network, variable: Node) -> int:
    values = Values(variable.state)
    return code_at(values, below(network, values.size))


@inline
def _introduce(network: Network, node: Node, slot: int) -> None:
    operand = node.operands[slot]
    if node.kind <= OUTSIDE:
        node.total += read(operand)
    elif node.kind >= COUNT and (node.kind < DISTINCT or Node(operand.source).kind != VARIABLE):
        invoke(node.kernel, network, node, ABSORB, slot)


@routine
def set_up(search: Search) -> bool:
    """Give the next node a value, which for a variable is random, or show it one more operand."""
    network = search.network
    node = network.nodes[search.cursor]
    network.ticks += 2
    if search.slot < node.arity:
        _introduce(network, node, search.slot)
        search.slot += 1
        return False
    node.value = _random_value(network, node) if node.kind == VARIABLE else evaluate(network, node)
    if node.weight and node.value:
        include(network.violated, node.index)
    search.cursor, search.slot = search.cursor + 1, 0
    return search.cursor == network.node_count


@inline
def _permutation_of(variable: Node) -> int:
    """The address of a use of the variable by a permutation, or zero."""
    for at in range(variable.use_count):
        if Node(variable.uses[at].target).kind == PERMUTATION:
            return variable.uses[at].address
    return 0


@routine
def _unused_value(network: Network, variable: Node, guide: Use) -> int:
    plan_guided(network, guide)
    network.plan.size = 0
    return reach(variable, network.plan.items[0].value)


@routine
def place(search: Search) -> bool:
    """Give the next variable the best of a few values.

    In a permutation it draws from the unused values until one does no harm, which leaves few
    conflicts however large the problem (Sosic and Gu, 1994).
    """
    network = search.network
    variable = network.nodes[search.cursor]
    guide = _permutation_of(variable)
    size, deadline = Values(variable.state).size, network.ticks + _TICKS_PER_VARIABLE
    best, least_damage = variable.value, 0.0
    for attempt in range(min(2 * size, _GUIDED_TRIES) if guide else min(size, _TRIES)):
        if guide:
            value = _unused_value(network, variable, Use(guide))
        elif size <= _TRIES:
            value = code_at(Values(variable.state), (search.cursor + attempt) % size)
        else:
            value = other_value(network, variable)
        publish(network, variable, value)
        propagate(network)
        if not attempt or network.damage < least_damage:
            best, least_damage = value, network.damage
        if (guide and least_damage <= 0) or network.ticks > deadline:
            break
    if best != variable.value:
        publish(network, variable, best)
        propagate(network)
    keep(network)
    search.cursor += 1
    return search.cursor == network.variable_count


@routine
def shake(search: Search) -> bool:
    """For a restart: give the next variable a random value, by a swap if it is in a permutation."""
    network = search.network
    variable = network.nodes[search.cursor]
    guide = guide_of(network, variable)
    if guide:
        plan_guided(network, Use(guide))
    else:
        append(network.plan, variable, _random_value(network, variable))
    make(network)
    keep(network)
    search.cursor += 1
    return search.cursor == network.variable_count
