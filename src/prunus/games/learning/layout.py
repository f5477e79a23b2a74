"""The memory of self-play and training, which kernels and Python share."""

from typing import Annotated

from prunus.games.core.limits import MAX_PLAYERS
from prunus.games.evaluation.layout import Changes, Net, Nnue
from prunus.native.prng import SplitMix
from prunus.native.structs import Array, Float32, Int16, Int32, Pointer, Struct

LONGEST_GAME = 1000
"""In plies. Self-play breaks a game off there."""


class Sample(Struct):
    """A position to learn from. Its targets lie in an array of their own."""

    first: int  # among the inputs
    count: Int32
    head: Int32
    sign: Int32  # -1 if the inputs are as player 1 sees them
    ply: Int32  # its target is the return from this ply on
    # For a policy. The slots of the moves follow the position's.
    player: Int32
    moves: Int16
    chosen: Int16
    probability: Float32  # with which that move was drawn, or 0 if a search chose it
    base: Float32  # what the network adds its output to


class Ply(Struct):
    player: int
    source: int
    index: int  # of the move played
    code: int  # and its slot
    key: int
    key2: int
    trust: float  # the share of the return that comes from `worth`, and not later plies
    worth: Annotated[Array[float], MAX_PLAYERS]  # by the search; afterwards, the return


class Play(SplitMix):
    """Games that a worker plays against itself, or a rival, or reads from a script."""

    game: int
    first_game: int
    last_game: int
    seed: int
    depth: int
    nodes: int  # if not 0, a search deepens only until it has taken about so many
    least_opening: int  # how many first plies are random
    most_opening: int
    exploration: float  # the share of later ones that are
    decay: float  # lambda
    discount: float  # what is left of a value for each ply that it lies ahead
    temperature: float  # if not 0, an estimate is worth tanh(estimate / temperature)
    ends_on_repetition: int
    viewers: int  # the players if information is hidden, and then the policy moves; or else 0
    by_leaves: int  # whether samples are the ends of best lines, and not the game's positions
    heads: int
    room: int  # for the position's slots, if the learner is an Nnue
    move_slots: int
    symmetries: Pointer[Int32]  # for each, the image of each code of a move, or -1
    images: int  # how many of them there are
    move_codes: int
    learner: int  # a Net or an Nnue
    seats: int  # a bit for each player that the learner plays
    rival: int  # the others' network
    script: int  # the indices of a recorded game's moves, or 0
    script_length: int
    result: float  # of that game
    shelf: int  # room for two positions
    plies: int
    ply: int
    length: int  # of the game whose images are played
    moves_made: int
    payoffs: int  # for each game, a float for each output
    samples: int
    sample_count: int
    sample_limit: int  # 0 if none are wanted
    targets: int  # for each sample, a Float32 for each output
    inputs: int
    input_count: int
    input_limit: int


class Training(Struct):
    """Each of the arrays from `gradient` on has a Float32 for each of the Net's numbers."""

    net: Net
    samples: int
    targets: int
    inputs: int
    order: int  # the numbers of the samples to take
    activations: int
    size: int
    batch: int
    steps: int
    rate: float  # 0 to measure the error alone
    epsilon: float
    slope: float  # an output times this is on the targets' scale
    squashed: int  # once it has gone through tanh
    unit: float  # of the targets
    error: float  # the sum of the squares so far
    errors: Annotated[Array[float], MAX_PLAYERS]  # a sample's predictions less its targets
    gradient: int
    mean: int
    square: int
    reach: int  # how far a number moves in a step of rate 1


class Shelf(Struct):
    """The arrays of one round's samples."""

    samples: Pointer[Sample]
    targets: int
    inputs: int


class Factor(Struct):
    row: Int32
    amount: Float32


class Touched(Struct):
    """The rows of a table that a step has used so far."""

    stamps: Pointer[Int32]
    rows: Pointer[Int32]
    count: int


class Fitting(Struct):
    """The training of an Nnue. Each row of its table is a weighted sum of factors' rows."""

    net: Nnue
    shelves: Pointer[Shelf]
    order: int  # a shelf and a sample's number there, in the halves of a word
    usual: int  # for each slot, the code whose row is 0
    usual_rows: Pointer[Int32]  # of each group
    table: int  # a row is up to date only once the step has used it
    table_gradient: int
    table_rows: int
    first_pattern: int  # among those
    starts: Pointer[Int32]  # of each row's factors
    factors: Pointer[Factor]
    partners: Pointer[Int32]  # of the patterns' rows
    used_rows: Touched
    used_factors: Touched
    stamp: int
    # The factors' rows, the partners last, and then the heads; and three arrays like that for Adam.
    numbers: int
    gradient: int
    mean: int
    square: int
    partners_start: int
    heads_start: int
    size: int
    steps: int
    delta_square: float  # a running mean, by which the patterns' steps are scaled
    activity: int  # the share of this step's samples in which each unit was active
    # A sample's.
    changes: Changes
    rows: Pointer[Int32]  # that are active
    row_count: int
    patterns: Pointer[Int32]
    pattern_count: int
    activations: int
    deltas: int
    logits: int
    errors: Annotated[Array[float], MAX_PLAYERS]
    # The settings.
    rate: float  # 0 to measure the error alone
    pattern_share: float  # of that
    squashed: int
    unit: float  # of the targets
    policy_weight: float
    error: float  # the sum of the squares so far


SAMPLE_SIZE, PLY_SIZE = Sample.SIZE, Ply.SIZE
