"""Move ordering: the transposition table's move, killer moves and the history heuristic.

First comes the best move of an earlier search. Only if that does not cut are the others ranked,
in a queue of words that sort as wanted:

    the game's priority:32 | killer or history:19 | 4095 - index:12

A move that another thread is searching can go back to the end of the queue, once (ABDADA).
"""

from __future__ import annotations

from prunus.games.core.abi import HISTORY_SIZE, NO_MOVE, WORD, Frame, Stop, Worker
from prunus.games.core.limits import MAX_MOVES
from prunus.games.search.kernels.path import fail, move_of, run_hook, scratch_of
from prunus.native.primitives import bit_length, float_to_bits, words_at
from prunus.native.prng import ODD
from prunus.native.structs import inline

_INDEX = MAX_MOVES - 1
_MERIT_SHIFT, _PRIORITY_SHIFT = 12, 31
_HISTORY_BITS = 17
HISTORY_LIMIT = (1 << _HISTORY_BITS) - 1
_KILLER, _KILLER2 = 3 << _HISTORY_BITS, 2 << _HISTORY_BITS

_SORTED_MOVES = 24
"""After this many moves without a cutoff, sorting the rest does not pay."""


@inline
def next_move(worker: Worker, frame: Frame, turn: int, first: int) -> int:
    """Return the index of the move to search in this turn. Turns count up from 0."""
    if frame.count == 1:
        return 0
    if turn == 0 and first != NO_MOVE:
        return first
    if turn == (0 if first == NO_MOVE else 1):
        _rank_moves(worker, frame, first)
    queue = words_at(scratch_of(worker, frame))
    best = queue[turn]
    if turn < _SORTED_MOVES:
        for other in range(turn + 1, frame.count):
            best, queue[other] = max(best, queue[other]), min(best, queue[other])
    return index_of(best)


@inline
def requeue(worker: Worker, frame: Frame, turn: int, index: int) -> None:
    words_at(scratch_of(worker, frame))[turn] = _INDEX - index


@inline
def _rank_moves(worker: Worker, frame: Frame, first: int) -> None:
    prioritised = worker.prioritise != 0 and run_hook(worker, frame, worker.prioritise, 0, 0)
    queue = words_at(scratch_of(worker, frame))
    turn = 0 if first == NO_MOVE else 1
    for index in range(frame.count):
        if index != first:
            move = move_of(worker, frame, index)
            priority = move.weight if prioritised else 0.0
            queue[turn] = rank(worker, frame, index, priority, _merit(worker, frame, move.code))
            turn += 1


@inline
def rank(worker: Worker, frame: Frame, index: int, priority: float, merit: int) -> int:
    """A move's word in the queue."""
    if priority != priority:
        fail(worker, frame, Stop.BAD_PRIORITY)
    return (_coarse(priority) << _PRIORITY_SHIFT) + (merit << _MERIT_SHIFT | _INDEX - index)


@inline
def index_of(word: int) -> int:
    return _INDEX - (word & _INDEX)


@inline
def _coarse(priority: float) -> int:
    """The leading bits of a float, as an integer in the same order."""
    magnitude = float_to_bits(abs(priority)) >> 32
    return magnitude if priority >= 0 else -magnitude


@inline
def _merit(worker: Worker, frame: Frame, code: int) -> int:
    history = words_at(_history_slot(worker, frame, code))[0] if worker.use_history else 0
    return merit_of(worker, frame, code, history)


@inline
def merit_of(worker: Worker, frame: Frame, code: int, history: int) -> int:
    """`history` is from 0 up to `HISTORY_LIMIT`."""
    if frame.ply == 0 and worker.seed:
        return scatter(scatter(code ^ worker.seed, 32) ^ worker.seed, _HISTORY_BITS)
    if worker.use_killers:  # With no branch, since none could be predicted.
        return max(history, _KILLER * (code == frame.killer), _KILLER2 * (code == frame.killer2))
    return history


@inline
def scatter(code: int, bits: int) -> int:
    return code * ODD >> 64 - bits & (1 << bits) - 1


@inline
def _history_slot(worker: Worker, frame: Frame, code: int) -> int:
    slot = scatter(2 * code + (frame.side > 0), bit_length(HISTORY_SIZE - 1))
    return worker.history + slot * WORD


@inline
def store_killer(frame: Frame, code: int) -> None:
    """Each ply keeps two killer moves: the last that caused a cutoff there."""
    if code != frame.killer:
        frame.killer, frame.killer2 = code, frame.killer


@inline
def note_cutoff(worker: Worker, frame: Frame, index: int, nodes: int) -> None:
    """Make a move that caused a cutoff a killer. Its history gains more from a larger subtree."""
    code = move_of(worker, frame, index).code
    store_killer(frame, code)
    history = words_at(_history_slot(worker, frame, code))
    bonus = bit_length(nodes) * bit_length(nodes)
    history[0] += bonus * (HISTORY_LIMIT - history[0]) >> _HISTORY_BITS
