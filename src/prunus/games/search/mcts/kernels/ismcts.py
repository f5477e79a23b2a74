"""Information-set Monte Carlo tree search (ISMCTS; Cowling, Powley and Whitehouse).

Each simulation starts from one of many positions that the root's player thinks possible. A node is
found by the mover's observation, so no player's choices can depend on what they do not see.
"""

from __future__ import annotations

from prunus.games.core.abi import OBSERVED, WORD, Frame, Worker
from prunus.games.core.game import CHANCE
from prunus.games.search.kernels.path import draw_event, run_hook
from prunus.games.search.mcts.kernels.nodes import add_node, bar_edges
from prunus.games.search.mcts.kernels.playout import (
    begin,
    collect_reward,
    is_over,
    list_choices,
    matches,
    play_out,
    step_of,
    take,
    take_at_random,
)
from prunus.games.search.mcts.kernels.uct import (
    note_move,
    select,
    start_backpropagation,
    tally,
    update_edges,
    update_node,
)
from prunus.games.search.mcts.layout import BUCKETS, Node, Tree
from prunus.native.kernel import short_loops
from prunus.native.primitives import words_at
from prunus.native.structs import inline


@short_loops
def ismcts(worker: Worker, frame: Frame, tree: Tree, until: int, plant: int) -> int:
    """Run simulations until the worker has counted so many nodes."""
    if plant and begin(worker, frame, tree) and list_choices(worker, frame, tree.source):
        tree.root = add_node(worker, frame, tree, frame.count)
        bar_edges(worker, tree, Node(tree.root))
    while worker.stop == 0 and worker.nodes < until and begin(worker, frame, tree):
        _simulate(worker, frame, tree)
        if worker.stop == 0 and collect_reward(worker, frame, tree):
            _backpropagate(tree)
    return 0


@inline
def _simulate(worker: Worker, frame: Frame, tree: Tree) -> None:
    """Each player adds one node, and plays at random from there."""
    outside = 0  # a bit for each player who has done so
    while worker.stop == 0 and not is_over(frame, tree):
        address = tree.root if tree.length == 0 else 0
        if tree.length > 0 and frame.player != CHANCE and not outside >> frame.player & 1:
            address = _information_set(worker, frame, tree)
            if address == 0 or Node(address).visits == 0:
                outside |= 1 << frame.player
        is_own_leaf = outside >> max(frame.player, 0) & 1 and frame.player == Node(tree.root).player
        if tree.estimates and is_own_leaf:  # Another's estimate would not know the root's cards.
            return
        if (
            worker.play_out
            and not tree.guided
            and outside == (1 << worker.players) - 1
            and address == 0
        ):
            play_out(worker, frame, tree)
        elif address == 0:
            take_at_random(worker, frame, tree)
        elif list_choices(worker, frame, tree.source) and matches(worker, frame, Node(address)):
            is_chance = frame.player == CHANCE
            index = draw_event(worker, frame, tree) if is_chance else select(tree, Node(address))
            take(worker, frame, tree, index, address)
            tree.deepest = max(tree.deepest, tree.length)


@inline
def _information_set(worker: Worker, frame: Frame, tree: Tree) -> int:
    """The address of the mover's node, which is made if it is missing and there is room."""
    own_key = frame.key, frame.key2
    if not run_hook(worker, frame, worker.inspect, 0, OBSERVED):
        return 0
    address = words_at(_bucket(tree, frame.key))[0]
    while address and Node(address).key != frame.key:
        address = Node(address).parent
    if address == 0 and list_choices(worker, frame, tree.source):
        address = add_node(worker, frame, tree, frame.count)
        if address:
            enter(tree, Node(address))
    frame.key, frame.key2 = own_key
    return address


@inline
def _bucket(tree: Tree, key: int) -> int:
    return tree.buckets + (key & BUCKETS - 1) * WORD


@inline
def enter(tree: Tree, node: Node) -> None:
    first = words_at(_bucket(tree, node.key))
    node.parent, first[0] = first[0], node.address


@inline
def _backpropagate(tree: Tree) -> None:
    start_backpropagation(tree)
    tally(tree)
    for ply in range(tree.length - 1, -1, -1):
        note_move(tree, ply)
        step = step_of(tree, ply)
        if step.node:
            update_edges(tree, Node(step.node), step.index)
            update_node(tree, Node(step.node))
