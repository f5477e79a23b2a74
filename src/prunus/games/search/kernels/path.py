"""Walking the game tree: calling the rules, checking what they say, and counting nodes."""

from __future__ import annotations

import math

from prunus.games.core.abi import (
    EVENTS,
    FRAME_SIZE,
    KEYED,
    LINE_SIZE,
    NOISY,
    NULL,
    QUIET,
    WORD,
    Frame,
    Move,
    Stop,
    Worker,
)
from prunus.games.core.limits import MAX_MOVES, PROBABILITY_TOLERANCE
from prunus.native.primitives import invoke, shared_word, single, words_at
from prunus.native.prng import SplitMix, fraction
from prunus.native.structs import inline, routine

_CHECKPOINT_NODES = 256
_TICK = 20_000
"""About how many nanoseconds pass between two looks at the clock, however slow the rules are."""
_NOW = Worker.offset_of("now")
_SCRATCH_PER_MOVE = 2 * WORD
_NOISE = 2.0**-48


@inline
def child_of(frame: Frame) -> Frame:
    return Frame(frame.address + FRAME_SIZE)


@inline
def ancestor(frame: Frame, ply: int) -> Frame:
    return Frame(frame.address - (frame.ply - ply) * FRAME_SIZE)


@inline
def move_of(worker: Worker, frame: Frame, index: int) -> Move:
    return Move(frame.moves + index * worker.move_size)


@inline
def scratch_of(worker: Worker, frame: Frame) -> int:
    """The address of two free words for each of the frame's moves."""
    return frame.moves + frame.count * worker.move_size


@inline
def fail(worker: Worker, frame: Frame, fault: Stop) -> None:
    if worker.fault == 0:
        worker.fault, worker.fault_ply = fault, frame.ply
    worker.stop = fault


@inline
def run_hook(worker: Worker, frame: Frame, hook: int, a: int, b: int) -> bool:
    """Return whether the hook ran to its end. A halt can cut it short, which is no fault."""
    if invoke(hook, worker, frame, a, b) == 0:
        return True
    if worker.stop == 0:
        fail(worker, frame, Stop.HOOK_FAILED)
        worker.failed_hook = hook
    return False


@inline
def list_moves(worker: Worker, frame: Frame, source: int) -> bool:
    """Fill the frame's list of moves. Return whether the search can go on."""
    frame.source = source
    if frame.moves + MAX_MOVES * (worker.move_size + _SCRATCH_PER_MOVE) > worker.moves_end:
        fail(worker, frame, Stop.TOO_MANY_MOVES)
    elif run_hook(worker, frame, worker.lists[source], 0, 0):
        if frame.count > MAX_MOVES:
            fail(worker, frame, Stop.TOO_MANY_MOVES)
        elif frame.count == 0 and source != NOISY and source != NULL and not frame.finished:
            fail(worker, frame, Stop.NO_MOVES)
        child_of(frame).moves = scratch_of(worker, frame) + frame.count * _SCRATCH_PER_MOVE
    return worker.stop == 0


@inline
def list_choices(worker: Worker, frame: Frame) -> bool:
    """All the moves, as the search lists them."""
    if worker.source == QUIET and not list_moves(worker, frame, NOISY):
        return False
    return list_moves(worker, frame, worker.source)


@inline
def list_events(worker: Worker, frame: Frame) -> bool:
    if not list_moves(worker, frame, EVENTS):
        return False
    total, least = 0.0, 0.0
    for index in range(frame.count):
        probability = move_of(worker, frame, index).weight
        total, least = total + probability, min(least, probability)
    if not (least >= 0 and abs(total - 1) <= PROBABILITY_TOLERANCE):
        fail(worker, frame, Stop.BAD_PROBABILITIES)
    return worker.stop == 0


@inline
def draw_event(worker: Worker, frame: Frame, generator: SplitMix) -> int:
    """Pick one of the listed events, or weighed moves, by its probability."""
    left, chosen = fraction(generator), 0
    for index in range(frame.count):
        if left >= 0 and move_of(worker, frame, index).weight > 0:
            left, chosen = left - move_of(worker, frame, index).weight, index
    return chosen


@routine
def weigh_by_policy(worker: Worker, frame: Frame, heat: float) -> bool:
    """Make the weights of the listed moves their probabilities, more even the greater the heat."""
    if not run_hook(worker, frame, worker.prioritise, 0, 0):
        return False
    highest, total = -math.inf, 0.0
    for index in range(frame.count):
        highest = max(highest, move_of(worker, frame, index).weight)
    for index in range(frame.count):
        move = move_of(worker, frame, index)
        move.weight = math.exp(single((move.weight - highest) / heat))
        total += move.weight
    for index in range(frame.count):
        move_of(worker, frame, index).weight /= total
    return True


@inline
def may_play(worker: Worker, frame: Frame) -> bool:
    """Whether the limits allow another node."""
    if worker.stop:
        return False
    return worker.nodes < worker.checkpoint or _pass_checkpoint(worker, frame)


@inline
def play(worker: Worker, frame: Frame, index: int, flags: int) -> bool:
    """Put the position after a move into the next frame. Return whether the search can go on."""
    if not may_play(worker, frame):
        return False
    worker.nodes += 1
    frame.playing = index
    child = child_of(frame)
    child.length = 0
    move = frame.moves + index * worker.move_size
    keyed = KEYED if worker.repeats | worker.past else 0
    if run_hook(worker, child, worker.advance, move, flags | keyed) and worker.past:
        end_if_past(worker, child)
    return worker.stop == 0


@inline
def end_if_past(worker: Worker, frame: Frame) -> None:
    """A position from before the root ends the game on every path, as an outcome does."""
    keys, at = words_at(worker.past), frame.key & worker.past_mask
    while not frame.finished and keys[2 * at] | keys[2 * at + 1]:
        if keys[2 * at] == frame.key and keys[2 * at + 1] == frame.key2:
            frame.finished, frame.width = True, worker.width
            for player in range(max(worker.width, 1)):
                frame.payoff[player] = worker.repetition[player]
        at = at + 1 & worker.past_mask


@inline
def shelve(worker: Worker, frame: Frame, shelf: int, number: int, fetch: bool) -> None:
    """Put a frame's position away under a number, or fetch it from there."""
    if worker.shelve:
        run_hook(worker, frame, worker.shelve, number, fetch)
    place = shelf + number * worker.state_size
    source = words_at(place if fetch else frame.state)
    target = words_at(frame.state if fetch else place)
    for word in range(worker.state_size // WORD):
        target[word] = source[word]


@inline
def estimate(worker: Worker, frame: Frame) -> bool:
    if run_hook(worker, frame, worker.estimate, 0, 0):
        check_payoff(worker, frame)
    return worker.stop == 0


@inline
def check_payoff(worker: Worker, frame: Frame) -> None:
    if frame.width != worker.width:
        fail(worker, frame, Stop.WRONG_WIDTH)
    for player in range(max(frame.width, 1)):
        if frame.payoff[player] != frame.payoff[player]:
            fail(worker, frame, Stop.BAD_PAYOFF)


@inline
def unless_noise(total: float, size: float) -> float:
    """A sum whose terms, of this total size, cancel but for their rounding is 0."""
    return 0.0 if abs(total) < _NOISE * size else total


@inline
def repeated_ply(worker: Worker, frame: Frame) -> int:
    """The ply where this position stood before, if that ends the game; otherwise its own."""
    return earlier_ply(frame) if worker.repeats else frame.ply


@inline
def earlier_ply(frame: Frame) -> int:
    for ply in range(frame.ply - 1, -1, -1):
        earlier = ancestor(frame, ply)
        if earlier.source == NULL:
            break
        if earlier.key == frame.key and earlier.key2 == frame.key2:
            return ply
    return frame.ply


@inline
def is_barred(worker: Worker, frame: Frame, index: int) -> bool:
    """Whether the caller has ruled this move out."""
    return frame.ply == 0 and worker.barred != 0 and words_at(worker.barred)[index] != 0


@inline
def extend_line(worker: Worker, frame: Frame, index: int) -> None:
    """Make the frame's best line this move and then the child's best line."""
    line = words_at(worker.lines + frame.ply * LINE_SIZE * WORD)
    rest = words_at(worker.lines + (frame.ply + 1) * LINE_SIZE * WORD)
    line[0] = index
    frame.length = child_of(frame).length + 1
    for at in range(1, frame.length):
        line[at] = rest[at - 1]


@inline
def _pass_checkpoint(worker: Worker, frame: Frame) -> bool:
    if worker.nodes >= worker.node_limit:
        worker.stop = Stop.OUT_OF_NODES
        return False
    if worker.deadline and _is_late(worker):
        worker.stop = Stop.OUT_OF_TIME
        return False
    stride = worker.stride if worker.deadline else _CHECKPOINT_NODES
    worker.checkpoint = min(worker.node_limit, worker.nodes + stride)
    if worker.threads > 1:
        # Publishing the path now and then, not at each node, keeps its cache lines quiet.
        path = words_at(worker.paths + worker.thread * LINE_SIZE * WORD)
        for ply in range(frame.ply + 1):
            if path[ply] != ancestor(frame, ply).key:
                path[ply] = ancestor(frame, ply).key
    return True


@inline
def _is_late(worker: Worker) -> bool:
    """A thread that woke up to stop the search could wait milliseconds for a core."""
    before, worker.now = worker.now, 0
    # Python's clock returns the time until 3.12, and stores it from then on.
    returned = invoke(worker.clock, worker.address + _NOW)
    worker.now = worker.now if worker.now else returned
    stride = 2 * worker.stride if worker.now - before < _TICK else worker.stride // 2
    worker.stride = max(1, min(stride, _CHECKPOINT_NODES))
    return worker.now >= worker.deadline


@inline
def is_busy(worker: Worker, frame: Frame) -> bool:
    """Whether another thread was lately searching this position."""
    for thread in range(worker.threads):
        key = shared_word(worker.paths + (thread * LINE_SIZE + frame.ply) * WORD)
        if key == frame.key and thread != worker.thread:
            return True
    return False
