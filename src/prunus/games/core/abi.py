"""The memory that the kernels, the rules and Python share, and how they call each other.

A kernel knows nothing of a game. It calls hooks, each `hook(worker, frame, a, b) -> failed`:

    advance(worker, frame, move, flags)   play a move of the frame before, then inspect
    inspect(worker, frame, 0, flags)      fill in player, finished, payoff, bounds, in_check and,
                                          if the flags ask, key and countdown
    lists[source](worker, frame, 0, 0)    write Move records at frame.moves, and set frame.count;
                                          QUIET adds to the list that NOISY began, and PLAYOUT
                                          lists the one move that frame.random picks
    prioritise(worker, frame, 0, start)   set the weight of those moves from `start` on
    estimate(worker, frame, 0, 0)         fill in payoff
    observe(worker, frame, 0, moves)      write a network's inputs, their count and the viewpoint;
                                          if asked, the slots of the listed moves after them
    shelve(worker, frame, number, fetch)  keep the position under a number, or fetch it; only
                                          rules whose positions are not bytes need this
    play_out(worker, frame, 0, 0)         play on at random, as the worker's `Playout` asks
    follow(worker, frame, plies, further) go from shelved position 0 along the `Playout`'s line, and
                                          inspect or, if asked, play out; only rules that are slow
                                          to call need these two

Compiled rules of a hidden game may also have `deal(worker, frame, shelf, count)`, which Python
calls to fill a shelf with resamplings.

Moves are known only by their index in such a list. Python recovers a line by replaying it.
"""

import ctypes
from enum import IntEnum, auto
from typing import Annotated

from prunus.games.core.limits import MAX_DEPTH, MAX_PLAYERS
from prunus.native.structs import Array, Int16, Int32, Struct

HOOK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 5)

# Where a frame's moves come from, and the method that gives them.
LEGAL, SUFFICIENT, EVENTS, QUIET, NOISY, NULL, PLAYOUT = range(7)
SOURCES = (
    *("moves", "sufficient_moves", "chances", "quiet_moves", "noisy_moves", "null_moves"),
    "playout_move",
)

KEYED = 1
OBSERVED = 2
"""The key stands for the mover and what the mover knows, in place of the position."""
IN_PLACE = 4
"""The move is one of the frame's own, and replaces its position."""

RANDOM_BITS = 62
"""Of the number that `playout_move` gets."""

# What is known of the true game value, given a score. The bits of Frame.sure.
AT_LEAST, AT_MOST = 1, 2
EXACT = AT_LEAST | AT_MOST

FULL_DEPTH = 30_000
"""The depth of a search that goes to the end of the game."""

NO_COUNTDOWN = (1 << 13) - 1
"""The countdown of a game without `plies_to_draw`, and the greatest of any other."""

NO_MOVE = -1
HISTORY_SIZE = 4096
REPLIES_SIZE = 1 << 16
ESTIMATES_SIZE = 1 << 15
LINE_SIZE = MAX_DEPTH + 1
WORD = ctypes.sizeof(ctypes.c_int64)
SHORT = ctypes.sizeof(ctypes.c_int16)
ENTRY_SIZE = 4 * WORD
BUCKET_SIZE = 2 * ENTRY_SIZE
"""The bytes of the transposition table that one probe reads: a cache line."""


class Stop(IntEnum):
    """Why a worker is unwinding."""

    RUNNING = 0
    HALTED = auto()
    OUT_OF_TIME = auto()
    OUT_OF_NODES = auto()
    OUT_OF_MEMORY = auto()
    TOO_DEEP = auto()
    # From here on these are faults, after which the search cannot be taken up again.
    HOOK_FAILED = auto()
    NO_MOVES = auto()
    TOO_MANY_MOVES = auto()
    BAD_PAYOFF = auto()
    BAD_PRIORITY = auto()
    BAD_PROBABILITIES = auto()
    BAD_BOUNDS = auto()
    BAD_AVERAGE = auto()
    WRONG_WIDTH = auto()
    PAYOFF_TOO_FINE = auto()
    MOVES_DIFFER = auto()
    FORGETS = auto()
    NOT_ZERO_SUM = auto()


class Move(Struct):
    """The head of a move's record. The rules keep the move itself right behind it."""

    weight: float  # a move's priority, or an event's probability
    code: int  # the same for equal moves: for killers and history


class Frame(Struct):
    """One position on the path from the root. A worker's frames lie in a row."""

    ply: int
    state: int  # the address of the position, which only the rules can read
    moves: int
    # Written by the rules.
    player: int
    finished: int
    key: int
    key2: int
    countdown: int  # the game's `plies_to_draw`
    least: float
    most: float
    in_check: int
    count: int
    width: int  # how many payoffs there are, or 0 for a plain number
    payoff: Annotated[Array[float], MAX_PLAYERS]
    # Written by the kernel. Scores are for `side`: 1 for the maximiser, -1 for the others.
    side: int
    floor: int
    ceiling: int
    source: int
    playing: int  # the index of the move being searched
    first: int  # the move to try first, and then the best one found
    sure: int
    reach: int  # the shallowest ply that a repetition below came back to
    extent: int  # the deepest ply that `sure` rests on
    probing: int  # whether to search only one move, for Star2
    length: int  # of the best line from here
    effort: int  # a running mean of the nodes that searches at this ply took
    killer: int  # the codes of the ply's two killer moves
    killer2: int
    random: int  # for `playout_move` and `resample`
    # For the selective search.
    static_eval: float  # the estimate for `side`
    is_cut_node: int  # whether a cutoff is expected
    excluded: int  # the move that the test for a singular extension leaves out
    code: int  # of the move being searched
    noisy: int  # how many of the moves are
    stage: int
    turn: int  # the next place in the queue of moves
    queued: int
    # For max^n.
    value: Annotated[Array[float], MAX_PLAYERS]
    size: Annotated[Array[float], MAX_PLAYERS]  # of the terms of an average


class Estimate(Struct):
    check: int  # stands for the position, the search and the network
    value: float


class Worker(Struct):
    """All that one thread of a search needs."""

    stop: int
    serial: int  # tells this search from those that had the memory before
    nodes: int
    node_limit: int
    checkpoint: int  # the node count at which to look up from the search
    deadline: int  # in the nanoseconds of `time.perf_counter_ns`; or 0
    clock: int  # the C function that tells that time
    now: int  # what it last told
    stride: int  # the nodes between two looks at it
    deepest: int
    fault: int
    fault_ply: int
    failed_hook: int
    root_score: int  # of the best move so far, in a pass that may not finish
    root_sure: int
    root_depth: int
    barred: int  # the address of a flag for each of the root's moves, if any is left out
    # The rules. A hook that a game lacks is 0.
    advance: int
    inspect: int
    lists: Annotated[Array[int], len(SOURCES)]
    prioritise: int
    estimate: int
    observe: int
    shelve: int
    state_size: int
    move_size: int
    weights: int
    heap: int  # where compiled rules keep lists that outgrow the stack
    heap_top: int
    heap_end: int
    ticket: int  # the last that compiled rules gave to a position
    unpacked: int  # the ticket of the position that lies unpacked on the heap, or 0
    boxed: int  # where it lies
    boxed_end: int
    numbers: int  # the table of its objects
    numbered: int
    site: int  # where in the compiled rules a hook failed
    misfit: float  # the number that did not fit its attribute, if that is why
    # For a network.
    network: int
    own_estimate: int  # the rules' hook, in whose place a network has put its own
    inputs: int
    input_count: int
    viewpoint: int
    activations: int
    # The game.
    width: int
    hero: int  # the player whose payoff is maximised
    scale: int
    best_win: int  # the score of the greatest payoff at ply 0, if that bounds all scores
    swing: float
    tie: float  # the share by which equal values can differ through rounding
    repeats: int
    repetition: Annotated[Array[float], MAX_PLAYERS]
    past: int  # the keys of the positions before the root, by open addressing; or 0
    past_mask: int
    chaser: int  # if not 0, the side for which all that counts is how soon it gets `goal`
    goal: float
    # The techniques in use.
    source: int
    use_bounds: int
    use_pvs: int
    use_killers: int
    use_history: int
    use_lookahead: int  # enhanced transposition cutoffs
    use_star2: int
    use_quiescence: int
    use_extensions: int
    use_staging: int
    use_counter_moves: int
    use_null_move: int
    use_reductions: int  # late-move reductions
    use_futility: int
    use_check_extensions: int
    use_singular_extensions: int
    knows_quiet: int  # whether the moves after a frame's noisy ones are all quiet
    trust_table: int  # whether stored scores may stand in for a search
    seed: int
    # Memory.
    recurse: int  # the kernel's own address
    moves_end: int
    lines: int  # the principal variation from each ply, in a triangular table
    history: int  # the table of the history heuristic
    replies: int  # counter-move history
    estimates: int  # the latest, by their positions' keys
    table: int  # the transposition table
    table_mask: int
    age: int
    paths: int  # where each thread was lately: a key for each ply and thread
    thread: int
    threads: int
    # For the simulations of interpreted rules.
    follow: int
    play_out: int
    playout: int
    players: int


class Playout(Struct):
    """Many plies in one call. They are those that the kernel would play one by one."""

    # Written by the kernel.
    line: Annotated[Array[int], 3 * MAX_DEPTH]  # each ply's source, count of moves, and index
    source: int
    room: int  # the most random plies
    fractions: Annotated[Array[float], MAX_DEPTH]  # that pick their moves and events
    random: Annotated[Array[int], MAX_DEPTH]  # for `playout_move`
    # Written by the rules.
    length: int
    repeated: int
    is_script: int  # if so, the position is unchanged, and the kernel plays the indices
    indices: Annotated[Array[int], MAX_DEPTH]
    players: Annotated[Array[int], MAX_DEPTH]
    codes: Annotated[Array[int], MAX_DEPTH]


class Node(Struct):
    """A position in a game's graph."""

    key: int
    key2: int
    value: float
    finished: Int16
    player: Int16
    first_edge: Int32
    edges: Int32
    best: Int32  # the node that the best move leads to
    parent: Int32  # how the position was first reached
    move: Int32
    countdown: Int32  # of the position as it was first reached; 0 if it is finished
    distance: Int32  # the plies in which the graph's `chaser` gets its `goal`


class Edge(Struct):
    weight: float
    target: int


class Graph(Struct):
    nodes: int
    expanded: int  # the nodes before this one have their edges
    edges: int
    most_nodes: int
    most_edges: int
    node_memory: int
    edge_memory: int
    states: int
    index: int  # from keys to nodes, by open addressing
    index_mask: int
    counts: int  # whether countdowns tell positions apart
    least_merged: int  # the least countdown that shares a node with another
    has_chance: int
    chaser: int  # what the distances were measured for
    goal: float


NODE_SIZE = Node.SIZE
ESTIMATE_SIZE = Estimate.SIZE
EDGE_SIZE = Edge.SIZE
FRAME_SIZE = Frame.SIZE
MOVE_HEAD = Move.SIZE
