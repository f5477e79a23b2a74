"""The memory of a Monte Carlo tree, which kernels and Python share.

Nodes lie one after another, each after its parent:

    Node | a payoff for each player, if payoffs are tuples | an Edge for each move

A *reward* is what a simulation brings: the payoff, or its sign where only winning counts. A *gain*
is a reward as the player to move sees it.
"""

from typing import Annotated

from prunus.games.core.limits import MAX_MOVES, MAX_PLAYERS
from prunus.native.prng import SplitMix
from prunus.native.structs import Array, Float32, Int32, Struct

# What a search may do with an edge. A CLOSED one has a known reward, or cannot beat another.
OPEN, CLOSED, BARRED = range(3)

SLOTS = 1 << 14
"""For telling moves apart in RAVE. Moves that share one are taken for the same."""
BUCKETS = 1 << 20
FAR = 1 << 20
"""The plies to an end that only the game's bounds have shown."""
LARGEST_REWARD = 1e30


class Node(Struct):
    """A position or, in a hidden game, all the positions that look the same to the mover."""

    key: int
    parent: int  # in a hidden game, the next node in the same bucket
    visits: float
    total: float  # of the gains
    least: float  # the game value for player 0 is certain to lie between these two
    most: float
    index: Int32  # among the parent's edges
    count: Int32
    player: Int32
    closed: Int32  # whether the reward with best play is known
    best: int  # the edge that assures the mover of the most
    plies: int  # to the end, by the best edges
    kept: int


class Edge(Struct):
    visits: float
    total: float
    weight: float  # a move's prior from -1 to 1; or its probability by a policy, or an event's
    child: int
    amaf_visits: Float32  # for RAVE: the simulations in which the mover played it at any time
    amaf_mean: Float32
    slot: Int32
    state: Int32


class Step(Struct):
    """A ply of the simulation under way."""

    node: int  # or 0 beyond the tree
    key: int
    key2: int
    random: int  # that `playout_move` got
    source: Int32
    index: Int32
    player: Int32
    slot: Int32


class Tree(SplitMix):
    start: int
    top: int
    end: int
    root: int
    buckets: int  # from keys to nodes, in a hidden game
    # The game.
    width: int
    ranked: int  # whether rewards are signs
    least: float  # of all payoffs
    most: float
    bounded: int
    source: int
    playout_source: int
    shelf: int  # the positions that a simulation may start from
    worlds: int
    # The settings.
    exploration: float
    rave: float
    prior: float
    guided: int  # whether `prioritise` is a learned policy
    estimates: int  # whether a leaf gets the estimate, and no playout
    temperature: float  # if not 0, the estimate that is worth about three quarters of a win
    # What the simulations have shown.
    simulations: int
    deepest: int
    longest: int  # of those that the rules played out by themselves
    lowest: float  # of the rewards
    highest: float
    tallies: int  # for each move of the root, a count and each player's rewards
    # The simulation under way.
    world: int
    trail: int
    length: int
    repeated: int
    stamp: int
    firsts: int  # for each slot, the stamp plus the player who took it first
    reward: Annotated[Array[float], MAX_PLAYERS]
    # Last, since little of it is used: for each move of the root, each player's squared rewards.
    squares: Annotated[Array[float], MAX_MOVES * MAX_PLAYERS]


NODE_SIZE = Node.SIZE
EDGE_SIZE = Edge.SIZE
STEP_SIZE = Step.SIZE
