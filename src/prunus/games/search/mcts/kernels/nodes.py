"""Finding one's way in a tree's memory, and adding to it."""

from __future__ import annotations

import math

from prunus.games.core.abi import WORD, Frame, Stop, Worker
from prunus.games.core.game import CHANCE
from prunus.games.search.kernels.path import fail, move_of, run_hook, weigh_by_policy
from prunus.games.search.mcts.layout import (
    BARRED,
    EDGE_SIZE,
    FAR,
    LARGEST_REWARD,
    NODE_SIZE,
    SLOTS,
    Edge,
    Node,
    Tree,
)
from prunus.native.primitives import floats_at, words_at
from prunus.native.prng import fraction
from prunus.native.structs import Array, inline

_JITTER = 1e-3
"""Added to priors, so that the seed and not the order of the moves breaks ties."""
_HEAT = 1.55
"""A policy is trained on the best move alone, so it is made more even for a search."""


@inline
def payoffs_of(node: Node) -> Array[float]:
    return floats_at(node.address + NODE_SIZE)


@inline
def size_of(tree: Tree, count: int) -> int:
    """The bytes of a node with this many edges."""
    return NODE_SIZE + tree.width * WORD + count * EDGE_SIZE


@inline
def edge_of(tree: Tree, node: Node, index: int) -> Edge:
    return Edge(node.address + size_of(tree, index))


@inline
def slot_of(code: int) -> int:
    return (code ^ code >> 13 ^ code >> 27 ^ code >> 41) & SLOTS - 1


@inline
def add_node(worker: Worker, frame: Frame, tree: Tree, count: int) -> int:
    """Return the address of a new node for the frame's first `count` moves, or 0 if none fits."""
    address, size = tree.top, size_of(tree, count)
    if address + size > tree.end:
        return 0
    tree.top += size
    for word in range(size // WORD):
        words_at(address)[word] = 0
    node = Node(address)
    node.key, node.player, node.count = frame.key, frame.player, count
    node.least, node.most, node.plies = tree.least, tree.most, FAR
    for index in range(count):
        move, edge = move_of(worker, frame, index), edge_of(tree, node, index)
        edge.slot = slot_of(move.code)
        edge.weight = move.weight if frame.player == CHANCE else _JITTER * fraction(tree)
    if count > 1 and frame.player != CHANCE and tree.guided:
        for index in range(count if weigh_by_policy(worker, frame, _HEAT) else 0):
            edge = edge_of(tree, node, index)
            edge.weight = edge.weight / count + move_of(worker, frame, index).weight
    elif count > 1 and frame.player != CHANCE and worker.prioritise:
        _add_priors(worker, frame, tree, node)
    return address


@inline
def _add_priors(worker: Worker, frame: Frame, tree: Tree, node: Node) -> None:
    """Priorities have no unit, so the one furthest from their mean is scaled to 1."""
    if not run_hook(worker, frame, worker.prioritise, 0, 0):
        return
    mean, furthest = 0.0, 0.0
    for index in range(node.count):
        mean += _priority(worker, frame, index) / node.count
    for index in range(node.count):
        furthest = max(furthest, abs(_priority(worker, frame, index) - mean))
    for index in range(node.count if furthest > 1e-9 * abs(mean) else 0):
        edge_of(tree, node, index).weight += (_priority(worker, frame, index) - mean) / furthest


@inline
def _priority(worker: Worker, frame: Frame, index: int) -> float:
    priority = move_of(worker, frame, index).weight
    if math.isnan(priority):
        fail(worker, frame, Stop.BAD_PRIORITY)
    return clamped(priority)


@inline
def clamped(number: float) -> float:
    return min(max(number, -LARGEST_REWARD), LARGEST_REWARD)


@inline
def bar_edges(worker: Worker, tree: Tree, root: Node) -> None:
    for index in range(root.count if worker.barred else 0):
        if words_at(worker.barred)[index]:
            edge_of(tree, root, index).state = BARRED
