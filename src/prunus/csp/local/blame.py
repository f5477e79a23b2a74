"""From a node that should change down to a variable that could change it.

The descent carries a *wish*: by how much the node at hand should change, or zero if any change is
as good as another. It is only a guess, since every move is tried before it is kept.
"""

from __future__ import annotations

from prunus.csp.local.basics import below, can_change, clamp, read
from prunus.csp.local.records import (
    ABSOLUTE,
    BLAME,
    COUNT,
    DISTANCE,
    ELEMENT,
    INSIDE,
    LOOKUP,
    MAXIMUM,
    MINIMUM,
    OUTSIDE,
    PRODUCT,
    SUM,
    UNBOUNDED,
    Network,
    Node,
    Operand,
    Words,
)
from prunus.native.primitives import invoke
from prunus.native.structs import inline, routine

_TOURNAMENT = 48
_DRAWS = 4
"""Random draws before a scan, which alone would favour the operands that follow long gaps."""


@inline
def _wish_for_total(node: Node, wish: int) -> int:
    kind, total = node.kind, node.total
    if kind == SUM or not wish:
        return wish
    if kind == ABSOLUTE:
        return wish if total >= 0 else -wish
    if (wish > 0) == (kind == INSIDE):
        return clamp(total, node.least, node.most) - total
    if kind == DISTANCE or node.least == node.most:
        return 0
    return node.least - 1 - total if node.most == UNBOUNDED else node.most + 1 - total


@inline
def _can_help(node: Node, operand: Operand, wish: int) -> bool:
    """Whether an operand has room to go the way of the wish, and would take its node along."""
    if (node.kind == MAXIMUM and wish < 0) or (node.kind == MINIMUM and wish > 0):
        return read(operand) == node.value
    if not wish:
        return can_change(operand)
    source = Node(operand.source)
    return source.value != (source.high if (wish > 0) == (operand.factor > 0) else source.low)


@inline
def _helpful_slot(network: Network, node: Node, wish: int) -> int:
    slot = 0
    for attempt in range(_DRAWS + node.arity):
        slot = below(network, node.arity) if attempt < _DRAWS else slot + 1
        if slot == node.arity:
            slot = 0
        network.ticks += 1
        if _can_help(node, node.operands[slot], wish):
            break
    return slot


@inline
def _wish_for_index(network: Network, node: Node, wish: int) -> int:
    """Toward the best of some random entries. For a tour's costs that is a near neighbour."""
    entries, best = Words(node.state), read(node.operands[0])
    present = best
    for draw in range(1 + below(network, min(entries.size, _TOURNAMENT))):
        index = below(network, entries.size)
        if not draw or (entries.items[index] > entries.items[best]) == (wish > 0):
            best = index
    network.ticks += _TOURNAMENT >> 3
    return best - present


@routine
def _choose_slot(network: Network, node: Node) -> int:
    """Pick an operand, and turn the wish for the node into one for that operand."""
    kind, wish = node.kind, network.wish
    if kind >= COUNT and (wish < 0 or (wish and kind == COUNT)):
        return invoke(node.kernel, network, node, BLAME, 0)
    if kind == LOOKUP and wish:
        network.wish = _wish_for_index(network, node, wish)
        return 0
    if kind == ELEMENT:
        picked = 1 + read(node.operands[0])
        if can_change(node.operands[picked]) and below(network, 2):
            return picked
        network.wish = 0
        return 0
    if kind <= OUTSIDE:
        wish = _wish_for_total(node, wish)
    elif kind != MINIMUM and kind != MAXIMUM:
        network.wish = 0
        slot = _helpful_slot(network, node, 0)
        if kind == PRODUCT and read(node.operands[1 - slot]):
            network.wish = wish // read(node.operands[1 - slot])
        return slot
    network.wish = wish
    return _helpful_slot(network, node, wish)


@routine
def blame(network: Network, node: Node, wish: int) -> Node:
    """A variable below `node`, or a constant at a dead end. `network.wish` is the wish for it."""
    network.wish = wish
    while True:
        network.wish = clamp(node.value + network.wish, node.low, node.high) - node.value
        if not node.arity:
            return node
        operand = node.operands[_choose_slot(network, node)]
        size = -(-abs(network.wish) // abs(operand.factor))
        network.wish = size if (network.wish > 0) == (operand.factor > 0) else -size
        network.ticks += 3
        node = Node(operand.source)


@inline
def random_violated(network: Network) -> Node:
    return network.nodes[network.violated.items[below(network, network.violated.size)]]
