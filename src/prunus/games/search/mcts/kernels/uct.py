"""Choosing among a node's moves: UCT (Kocsis and Szepesvari) with RAVE (Gelly and Silver).

RAVE credits a move with every simulation in which its player made it, however late (all moves as
first, AMAF). That evidence comes quickly but is biased, so it never counts for more than
`tree.rave` visits.
"""

from __future__ import annotations

import math

from prunus.games.core.abi import WORD
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_PLAYERS
from prunus.games.search.mcts.kernels.nodes import edge_of
from prunus.games.search.mcts.kernels.playout import gain_of, step_of
from prunus.games.search.mcts.layout import OPEN, Edge, Node, Tree
from prunus.native.primitives import floats_at, words_at
from prunus.native.structs import inline

_LONGEST_MEMORY = 1 << 16
"""RAVE's mean is a short float, which could not take in ever smaller steps."""
_TRACE = 1e-3


@inline
def select(tree: Tree, node: Node) -> int:
    """UCT: the open edge with the highest upper confidence bound."""
    spread = _spread(tree)
    mean = node.total / max(node.visits, 1)
    if tree.guided:
        return _select_by_policy(tree, node, mean, spread)
    reach = tree.exploration * spread * math.sqrt(math.log(node.visits + 1))
    chosen, highest = 0, -math.inf
    for index in range(node.count):
        edge = edge_of(tree, node, index)
        if edge.state == OPEN:
            bound = _expected(tree, edge, mean + spread * edge.weight)
            bound += reach / math.sqrt(edge.visits + _TRACE + 1)
            if bound > highest:
                chosen, highest = index, bound
    return chosen


@inline
def _select_by_policy(tree: Tree, node: Node, mean: float, spread: float) -> int:
    """PUCT (Rosin; Silver and others). An untried move is taken to be as good as the mean."""
    reach = tree.exploration * spread * math.sqrt(node.visits + 1)
    chosen, highest = 0, -math.inf
    for index in range(node.count):
        edge = edge_of(tree, node, index)
        if edge.state == OPEN:
            amaf = edge.amaf_visits * tree.rave / (edge.amaf_visits + tree.rave + _TRACE)
            total = edge.total + amaf * edge.amaf_mean + _TRACE * mean
            bound = total / (edge.visits + amaf + _TRACE) + reach * edge.weight / (edge.visits + 1)
            if bound > highest:
                chosen, highest = index, bound
    return chosen


@inline
def _spread(tree: Tree) -> float:
    """Half the range of the rewards, which stands for 1 in the settings."""
    if tree.ranked or not tree.highest > tree.lowest:
        return 1.0 if tree.ranked else 1 + abs(tree.highest)
    return (tree.highest - tree.lowest) / 2


@inline
def _expected(tree: Tree, edge: Edge, guess: float) -> float:
    amaf = edge.amaf_visits * tree.rave / (edge.amaf_visits + tree.rave + _TRACE)
    prior = tree.prior + _TRACE
    total = edge.total + amaf * edge.amaf_mean + prior * guess
    return total / (edge.visits + amaf + prior)


@inline
def start_backpropagation(tree: Tree) -> None:
    """Get ready to go back along the trail with the reward."""
    tree.stamp += MAX_PLAYERS
    for player in range(max(tree.width, 1)):
        if tree.highest < tree.lowest:
            tree.lowest = tree.highest = tree.reward[player]
        tree.lowest = min(tree.lowest, tree.reward[player])
        tree.highest = max(tree.highest, tree.reward[player])


@inline
def note_move(tree: Tree, ply: int) -> None:
    """On the way back, an earlier move overwrites a later one that is the same."""
    step = step_of(tree, ply)
    if step.player != CHANCE:
        words_at(tree.firsts)[step.slot] = tree.stamp + step.player


@inline
def update_edges(tree: Tree, node: Node, index: int) -> None:
    gain, edge = gain_of(tree, node.player), edge_of(tree, node, index)
    edge.visits += 1
    edge.total += gain
    for other in range(node.count if tree.rave > 0 and node.player != CHANCE else 0):
        edge = edge_of(tree, node, other)
        if words_at(tree.firsts)[edge.slot] == tree.stamp + node.player:
            edge.amaf_visits = min(edge.amaf_visits + 1, _LONGEST_MEMORY)
            edge.amaf_mean += (gain - edge.amaf_mean) / edge.amaf_visits


@inline
def update_node(tree: Tree, node: Node) -> None:
    node.visits += 1
    node.total += gain_of(tree, node.player)


@inline
def tally(tree: Tree) -> None:
    """Count a simulation for the root's move. An edge holds only the mover's own gains."""
    index, players = step_of(tree, 0).index, max(tree.width, 1)
    row = floats_at(tree.tallies + index * (tree.width + 1) * WORD)
    row[0] += 1
    for player in range(tree.width):
        row[player + 1] += tree.reward[player]
    for player in range(players):
        tree.squares[index * players + player] += tree.reward[player] * tree.reward[player]
    tree.simulations += 1
