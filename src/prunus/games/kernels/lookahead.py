"""Looking one move ahead for a cutoff that needs no search (enhanced transposition cutoffs)."""

from __future__ import annotations

from prunus.games.abi import AT_LEAST, AT_MOST, NO_MOVE
from prunus.games.kernels import table
from prunus.games.kernels.path import Frame, Worker, child_of, move_of, play, scratch_of
from prunus.games.kernels.scores import hasten, payoff_score
from prunus.games.kernels.visit import orient
from prunus.native.intrinsics import kernel, words_at

_WORTHWHILE = 8
"""It pays where a search of the node costs this many times more than the look does."""
_MEMORY = 3
"""`frame.effort` is a running mean of the nodes that searches at a ply took, times 2**_MEMORY."""


@kernel
def note_effort(frame: Frame, nodes: int) -> None:
    frame.effort += nodes - (frame.effort >> _MEMORY)


@kernel
def is_worth_a_look(frame: Frame) -> bool:
    return bool(frame.count > 1 and frame.effort >> _MEMORY >= _WORTHWHILE * frame.count)


@kernel
def known_cutoff(worker: Worker, frame: Frame, depth: int, beta: int) -> int:
    """Return a move that ends the game, or is bounded or stored, at `beta` or better."""
    child, keys = child_of(frame), words_at(scratch_of(worker, frame))
    # All the buckets are fetched before any is read, so that the waits for memory overlap.
    for index in range(frame.count):
        if not play(worker, frame, index, True):
            return NO_MOVE
        orient(worker, child)
        if child.finished:
            least = payoff_score(child.payoff[worker.hero] * frame.side, worker.scale, child.ply)
        else:
            least = child.floor if child.side == frame.side else -child.ceiling
        if least >= beta:
            return index
        table.expect(worker, child.key)
        keys[2 * index], keys[2 * index + 1] = child.key, child.key2
        move_of(worker, frame, index).weight = 0 if child.finished else child.side * frame.side
    for index in range(frame.count):
        sign = int(move_of(worker, frame, index).weight)
        entry = table.look_up(worker, keys[2 * index], keys[2 * index + 1])
        usable = sign != 0 and table.known(entry, depth) & (AT_LEAST if sign > 0 else AT_MOST) != 0
        if usable and sign * hasten(entry.score, worker.scale, -child.ply) >= beta:
            return index
    return NO_MOVE
