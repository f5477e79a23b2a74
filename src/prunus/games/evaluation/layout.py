"""The memory of networks, which kernels and Python share."""

import ctypes
from typing import Annotated

from prunus.games.core.limits import MAX_GROUPS, MAX_HIDDEN, MAX_SLOTS
from prunus.native.structs import Array, Float32, Int32, Pointer, Struct

SINGLE = ctypes.sizeof(ctypes.c_float)


class Input(Struct):
    """A number that describes a position, and is not 0."""

    index: Int32
    amount: Float32


class Net(Struct):
    """Without hidden units, `numbers` has a weight for each input. With them it has, in order:

    a row of `hidden` weights for each input, and a row of biases;
    a row for each output of each head;
    a bias for each of those.
    """

    numbers: int
    inputs: int
    hidden: int
    heads: int  # 1, or one for chance and for each player to move
    outputs: int
    squashed: int  # whether an output goes through tanh
    unit: float  # and is then multiplied by this


class Slot(Struct):
    top: Int32  # of its codes
    start: Int32  # of its links
    stop: Int32


class Link(Struct):
    group: Int32
    stride: Int32


class Span(Struct):
    """The rows of one slot's codes."""

    first: Int32
    last: Int32


class Nnue(Struct):
    """An efficiently updatable network: see `evaluation.nnue`. Addresses are of arrays."""

    serial: int  # tells networks apart, as an address might not
    room: int  # for the position's slots
    move_slots: int
    slots: Pointer[Slot]
    links: Pointer[Link]
    groups: int  # each slot by itself, and then the patterns
    firsts: Pointer[Int32]  # of each group's rows
    move_spans: Pointer[Span]
    hidden: int
    heads: int
    outputs: int
    squashed: int
    unit: float
    centre: float
    has_base: int
    rows: int  # of the first layer, in 16 bits; then its sums where all slots are 0
    last_row: int
    scales: int  # what a hidden unit's 1 stands for
    policy: int  # for each player, a row for each code of a move
    policy_rows: int
    layers: int


class Changes(Struct):
    """The groups whose rows differ between two positions, and by how many. Steps are left at 0."""

    groups: Annotated[Array[Int32], MAX_GROUPS + 2]
    steps: Annotated[Array[Int32], MAX_GROUPS]


INPUT_SIZE = Input.SIZE
ACCUMULATORS, ACCUMULATOR_SIZE = 16, 64 + 2 * (MAX_HIDDEN + MAX_SLOTS) + 4 * MAX_GROUPS + 1024
SCRATCH_SIZE = MAX_HIDDEN * SINGLE + ACCUMULATORS * ACCUMULATOR_SIZE + Changes.SIZE
"""Of `worker.activations`: those, the accumulators, and the changes."""
