"""Staged move generation, which does no work for the moves that a cutoff makes needless.

First comes the transposition table's move. A game with `quiet_moves` then gets its noisy moves of
priority 0 or more, and only after those are the quiet ones listed. The rest follow by rank.

Quiet moves rank as killer moves, or by the history heuristic: how they have fared anywhere, and
after the same one or two plies (counter-move history). A cutoff raises a move's entries and lowers
those of the moves tried before it. An entry drifts towards `_RANGE` or its negative, the slower the
nearer it is, so that old news fades. Entries are 16 bits wide, because ranking moves is otherwise
mostly waiting for memory.
"""

from __future__ import annotations

from prunus.games.core.abi import (
    HISTORY_SIZE,
    NO_MOVE,
    NOISY,
    QUIET,
    REPLIES_SIZE,
    SHORT,
    Frame,
    Worker,
)
from prunus.games.search.alphabeta.kernels.move_ordering import (
    index_of,
    merit_of,
    rank,
    scatter,
    store_killer,
)
from prunus.games.search.kernels.path import ancestor, list_moves, move_of, run_hook, scratch_of
from prunus.native.primitives import bit_length, shorts_at, words_at
from prunus.native.structs import inline

_RANGE_BITS = 14
_RANGE = 1 << _RANGE_BITS
MAX_HISTORY = 3 * _RANGE

_UNRANKED, _GOOD_NOISY, _REST = range(3)


@inline
def open_moves(worker: Worker, frame: Frame, first: int) -> bool:
    """List the moves, as far as `first` at least. Return whether the search can go on."""
    rewind(frame)
    frame.noisy = 0
    if worker.source != QUIET:
        return list_moves(worker, frame, worker.source)
    if not list_moves(worker, frame, NOISY):
        return False
    frame.noisy = frame.count
    can_wait = worker.use_staging != 0 and first < frame.count and not frame.in_check
    return can_wait or list_moves(worker, frame, QUIET)


@inline
def rewind(frame: Frame) -> None:
    """Hand out the listed moves from the beginning."""
    frame.stage, frame.turn, frame.queued = _UNRANKED, 0, 0


@inline
def open_noisy_moves(worker: Worker, frame: Frame) -> bool:
    """For quiescence: list and queue all of them at once."""
    if not list_moves(worker, frame, NOISY):
        return False
    frame.noisy = frame.count
    _queue_rest(worker, frame, NO_MOVE, 0)
    return True


@inline
def next_move(worker: Worker, frame: Frame, first: int) -> int:
    """Return the index of the next move other than `first`, or `NO_MOVE`."""
    if frame.stage == _UNRANKED and frame.source == NOISY:
        _queue_good_noisy(worker, frame, first)
    if frame.turn == frame.queued and frame.stage != _REST:
        ranked = frame.count if frame.stage == _GOOD_NOISY else 0
        if frame.source == NOISY and not list_moves(worker, frame, QUIET):
            return NO_MOVE
        _queue_rest(worker, frame, first, ranked)
    return _next_in_queue(worker, frame)


@inline
def _next_in_queue(worker: Worker, frame: Frame) -> int:
    if frame.turn == frame.queued:
        return NO_MOVE
    queue, turn = words_at(scratch_of(worker, frame)), frame.turn
    best = queue[turn]
    for other in range(turn + 1, frame.queued):
        best, queue[other] = max(best, queue[other]), min(best, queue[other])
    queue[turn], frame.turn = best, turn + 1
    return index_of(best)


@inline
def priority_of(worker: Worker, frame: Frame, index: int) -> float:
    """It is 0 for a move that is searched before the moves are ranked."""
    known = worker.prioritise != 0 and frame.stage != _UNRANKED
    return move_of(worker, frame, index).weight if known else 0.0


@inline
def _start_stage(worker: Worker, frame: Frame, stage: int, ranked: int) -> None:
    frame.stage, frame.turn, frame.queued = stage, 0, 0
    if worker.prioritise != 0 and ranked < frame.count:
        run_hook(worker, frame, worker.prioritise, 0, ranked)


@inline
def _queue_good_noisy(worker: Worker, frame: Frame, first: int) -> None:
    _start_stage(worker, frame, _GOOD_NOISY, 0)
    for index in range(frame.count):
        if index != first and not priority_of(worker, frame, index) < 0:
            _enqueue(worker, frame, index, 0)


@inline
def _queue_rest(worker: Worker, frame: Frame, first: int, ranked: int) -> None:
    """The first `ranked` moves have their priorities, and the good ones have been searched."""
    _start_stage(worker, frame, _REST, ranked)
    for index in range(frame.count):
        if index != first and (index >= ranked or priority_of(worker, frame, index) < 0):
            code, merit = move_of(worker, frame, index).code, 0
            if index >= frame.noisy:
                history = history_of(worker, frame, code) + MAX_HISTORY
                merit = merit_of(worker, frame, code, history)
            _enqueue(worker, frame, index, merit)


@inline
def _enqueue(worker: Worker, frame: Frame, index: int, merit: int) -> None:
    word = rank(worker, frame, index, priority_of(worker, frame, index), merit)
    words_at(scratch_of(worker, frame))[frame.queued] = word
    frame.queued += 1


@inline
def note_cutoff(worker: Worker, frame: Frame, index: int, first: int, depth: int) -> None:
    """Remember that a quiet move caused a cutoff, and that those before it did not."""
    if index < frame.noisy or frame.count == 1:
        return
    store_killer(frame, frame.code)
    update_history(worker, frame, frame.code, depth, 1)
    queue = words_at(scratch_of(worker, frame))
    for turn in range(frame.turn):
        tried = index_of(queue[turn - 1]) if turn else first
        if tried >= frame.noisy:
            update_history(worker, frame, move_of(worker, frame, tried).code, depth, -1)


@inline
def _context(frame: Frame, plies: int) -> int:
    """Stands for the move made so many plies ago, and for who is to answer it."""
    code = ancestor(frame, frame.ply - plies).code if frame.ply >= plies else 0
    return scatter(4 * code + 2 * plies + (frame.side > 0), 32)


@inline
def _own_slot(worker: Worker, frame: Frame, code: int) -> int:
    slot = scatter(2 * code + (frame.side > 0), bit_length(2 * HISTORY_SIZE - 1))
    return worker.history + slot * SHORT


@inline
def _reply_slot(worker: Worker, frame: Frame, plies: int, code: int) -> int:
    slot = scatter(code, bit_length(REPLIES_SIZE - 1)) ^ _context(frame, plies) & REPLIES_SIZE - 1
    return worker.replies + slot * SHORT


@inline
def history_of(worker: Worker, frame: Frame, code: int) -> int:
    """From `-MAX_HISTORY` to `MAX_HISTORY`."""
    history = shorts_at(_own_slot(worker, frame, code))[0] if worker.use_history else 0
    if worker.use_counter_moves:
        history += shorts_at(_reply_slot(worker, frame, 1, code))[0]
        history += shorts_at(_reply_slot(worker, frame, 2, code))[0]
    return history


@inline
def update_history(worker: Worker, frame: Frame, code: int, depth: int, sign: int) -> None:
    bonus = min(160 * depth, _RANGE // 8)
    _drift(_own_slot(worker, frame, code), bonus, sign)
    if worker.use_counter_moves:
        _drift(_reply_slot(worker, frame, 1, code), bonus, sign)
        _drift(_reply_slot(worker, frame, 2, code), bonus, sign)


@inline
def _drift(address: int, bonus: int, sign: int) -> None:
    entry = shorts_at(address)
    entry[0] += bonus * (sign * _RANGE - entry[0]) >> _RANGE_BITS
