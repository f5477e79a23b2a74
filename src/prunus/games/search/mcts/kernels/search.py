"""Monte Carlo tree search (MCTS) where nothing is hidden.

A simulation selects by UCT, expands a leaf, plays out, and backpropagates the reward.
"""

from __future__ import annotations

from prunus.games.core.abi import EVENTS, KEYED, Frame, Playout, Stop, Worker
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.search.kernels.path import check_payoff, draw_event, fail, may_play, run_hook
from prunus.games.search.mcts.kernels.mcts_solver import (
    is_decided,
    is_settled,
    range_of,
    take_reward,
    tighten,
)
from prunus.games.search.mcts.kernels.nodes import add_node, bar_edges, edge_of, payoffs_of
from prunus.games.search.mcts.kernels.playout import (
    begin,
    collect_reward,
    is_over,
    list_choices,
    matches,
    offer_playout,
    play_out,
    reward_of,
    step_of,
    take,
    take_playout,
)
from prunus.games.search.mcts.kernels.uct import (
    note_move,
    select,
    start_backpropagation,
    tally,
    update_edges,
    update_node,
)
from prunus.games.search.mcts.layout import BARRED, Edge, Node, Tree
from prunus.native.kernel import short_loops
from prunus.native.prng import below, fraction
from prunus.native.structs import inline

_MOVES_PER_VISIT = 16
"""A wide node costs memory and time, so its position must first have been reached more often."""
_VISITS_FOR_A_KEY = 16
"""By its key the next search finds a node. In Python that is not worth it for a few visits."""


@short_loops
def mcts(worker: Worker, frame: Frame, tree: Tree, until: int, plant: int) -> int:
    """Run simulations until the root is closed, or the worker has counted so many nodes."""
    if plant:
        _plant(worker, frame, tree)
    while worker.stop == 0 and worker.nodes < until and not Node(tree.root).closed:
        if worker.follow and not (worker.repeats or tree.guided or tree.estimates):
            is_news = _descend_alone(worker, frame, tree)
        else:
            is_news = begin(worker, frame, tree) and _descend(worker, frame, tree)
        if worker.stop == 0:
            _evaluate_leaf(worker, frame, tree)
        if worker.stop == 0:
            _backpropagate(tree, is_news)
    return 0


@inline
def _plant(worker: Worker, frame: Frame, tree: Tree) -> None:
    """Make the root, or take up a node of an earlier search, and try each move for a sudden end."""
    if not (begin(worker, frame, tree) and _inspect_fully(worker, frame, tree)):
        return
    if not list_choices(worker, frame, tree.source):
        return
    if tree.root == 0:
        tree.root = add_node(worker, frame, tree, frame.count)
        _take_bounds(frame, tree, Node(tree.root))
    root = Node(tree.root)
    if not matches(worker, frame, root):
        return
    bar_edges(worker, tree, root)
    # That some move assures the mover of a value is not enough here: the answer must name it.
    if root.player <= 0:
        root.least = tree.least
    else:
        root.most = tree.most
    root.closed = False
    for index in range(root.count if root.player != CHANCE else 0):
        edge = edge_of(tree, root, index)
        if edge.child or edge.state == BARRED or not begin(worker, frame, tree):
            continue
        if take(worker, frame, tree, index, root.address) and frame.finished:
            _expand(worker, frame, tree, root, index)
    tighten(tree, root)


@inline
def _descend(worker: Worker, frame: Frame, tree: Tree) -> bool:
    """Go down to a leaf or a closed node. Return whether something new is certain."""
    node, is_news = Node(tree.root), False
    while list_choices(worker, frame, tree.source) and matches(worker, frame, node):
        index = draw_event(worker, frame, tree) if node.player == CHANCE else select(tree, node)
        edge = edge_of(tree, node, index)
        if not take(worker, frame, tree, index, node.address):
            break
        is_due = _is_due(tree, node, edge) and not is_over(frame, tree)
        if edge.child == 0 and (frame.finished or is_due):
            _expand(worker, frame, tree, node, index)
            is_news = tree.bounded != 0 or is_settled(edge)
        if edge.child == 0 or is_settled(edge) or is_over(frame, tree):
            break
        node = Node(edge.child)
    tree.deepest = max(tree.deepest, tree.length)
    return is_news


@inline
def _descend_alone(worker: Worker, frame: Frame, tree: Tree) -> bool:
    """The same by the nodes alone, with one call of the rules at the leaf."""
    tree.world, tree.length, tree.repeated = below(tree, tree.worlds), 0, False
    node, playout, is_news = Node(tree.root), Playout(worker.playout), False
    while True:
        index = _draw_edge(tree, node) if node.player == CHANCE else select(tree, node)
        if not _step_alone(worker, frame, tree, node, index):
            return False
        edge = edge_of(tree, node, index)
        if is_settled(edge):
            return is_news
        if edge.child == 0 or tree.length == MAX_DEPTH:
            is_leaf = not _is_due(tree, node, edge) and tree.length < MAX_DEPTH
            if is_leaf:
                offer_playout(worker, tree)
            if not run_hook(worker, frame, worker.follow, tree.length, is_leaf):
                return False
            if is_leaf and (playout.length or not frame.finished):
                take_playout(worker, frame, tree)
                return is_news
            if edge.child == 0 and (frame.finished or tree.length < MAX_DEPTH):
                _expand(worker, frame, tree, node, index)
                is_news = tree.bounded != 0 or is_settled(edge)
            if edge.child == 0 or is_settled(edge) or is_over(frame, tree):
                return is_news
        node = Node(edge.child)
        if node.key == 0 and node.visits >= _VISITS_FOR_A_KEY:
            is_there = run_hook(worker, frame, worker.follow, tree.length, False)
            if not (is_there and _inspect_fully(worker, frame, tree)):
                return False
            node.key = frame.key


@inline
def _step_alone(worker: Worker, frame: Frame, tree: Tree, node: Node, index: int) -> bool:
    """What `take` does, but for playing the move."""
    if not may_play(worker, frame):
        return False
    step, playout, at = step_of(tree, tree.length), Playout(worker.playout), 3 * tree.length
    step.node, step.index, step.player = node.address, index, node.player
    step.source = EVENTS if node.player == CHANCE else tree.source
    step.slot = edge_of(tree, node, index).slot
    playout.line[at], playout.line[at + 1], playout.line[at + 2] = step.source, node.count, index
    tree.length, worker.nodes = tree.length + 1, worker.nodes + 1
    tree.deepest = max(tree.deepest, tree.length)
    return True


@inline
def _draw_edge(tree: Tree, node: Node) -> int:
    left, chosen = fraction(tree), 0
    for index in range(node.count):
        if left >= 0 and edge_of(tree, node, index).weight > 0:
            left, chosen = left - edge_of(tree, node, index).weight, index
    return chosen


@inline
def _is_due(tree: Tree, node: Node, edge: Edge) -> bool:
    return edge.visits > (0 if tree.estimates else node.count // _MOVES_PER_VISIT)


@inline
def _expand(worker: Worker, frame: Frame, tree: Tree, parent: Node, index: int) -> None:
    """Give the frame's position a node, if there is room."""
    if frame.finished:
        check_payoff(worker, frame)
    elif worker.follow and not (worker.repeats or tree.bounded):
        frame.key = 0
        list_choices(worker, frame, tree.source)
    elif _inspect_fully(worker, frame, tree):
        list_choices(worker, frame, tree.source)
    count = 0 if frame.finished else frame.count
    address = add_node(worker, frame, tree, count) if worker.stop == 0 else 0
    if address == 0:
        return
    node, edge_of(tree, parent, index).child = Node(address), address
    node.parent, node.index = parent.address, index
    if frame.finished:
        node.closed, node.plies, node.least, node.most = True, 0, frame.payoff[0], frame.payoff[0]
        for player in range(tree.width):
            payoffs_of(node)[player] = frame.payoff[player]
    else:
        _take_bounds(frame, tree, node)
        node.closed = is_decided(tree, node)


@inline
def _inspect_fully(worker: Worker, frame: Frame, tree: Tree) -> bool:
    """Ask for the key and the bounds, which playouts do without."""
    worker.use_bounds = tree.bounded
    if run_hook(worker, frame, worker.inspect, 0, KEYED):
        if tree.bounded and not frame.least <= frame.most:
            fail(worker, frame, Stop.BAD_BOUNDS)
        worker.use_bounds = False
    return worker.stop == 0


@inline
def _take_bounds(frame: Frame, tree: Tree, node: Node) -> None:
    if tree.bounded:
        node.least, node.most = max(node.least, frame.least), min(node.most, frame.most)


@inline
def _evaluate_leaf(worker: Worker, frame: Frame, tree: Tree) -> None:
    last = step_of(tree, tree.length - 1)
    if last.node:
        edge = edge_of(tree, Node(last.node), last.index)
        if is_settled(edge):
            take_reward(tree, Node(edge.child))
            return
    if not tree.estimates:
        play_out(worker, frame, tree)
    if worker.stop == 0:
        collect_reward(worker, frame, tree)


@inline
def _backpropagate(tree: Tree, is_news: bool) -> None:
    start_backpropagation(tree)
    for ply in range(tree.length - 1, -1, -1):
        note_move(tree, ply)
        step = step_of(tree, ply)
        if step.node:
            node = Node(step.node)
            update_edges(tree, node, step.index)
            if ply == 0:
                tally(tree)
            is_news = is_news and tighten(tree, node)
            _prefer_certainty(tree, node, step.index)
            update_node(tree, node)


@inline
def _prefer_certainty(tree: Tree, node: Node, index: int) -> None:
    """Simulations go only to open moves, but the mover would take a settled one that is better."""
    tried, best = edge_of(tree, node, index), edge_of(tree, node, node.best)
    if node.closed:
        take_reward(tree, node)
    elif node.player != CHANCE and is_settled(best):
        sure_gain = reward_of(tree, range_of(tree, best, node.player)[0])
        if sure_gain >= tried.total / tried.visits:
            take_reward(tree, Node(best.child))
