"""How moves have fared: anywhere, and after the same one or two plies (counter-move history).

A cutoff raises a move's entries and lowers those of the moves tried before it. An entry drifts
towards `_RANGE` or its negative, the slower the nearer it is, so that old news fades. Entries are
16 bits wide, because ranking moves is otherwise mostly waiting for memory.
"""

from __future__ import annotations

from prunus.games.abi import HISTORY_SIZE, REPLIES_SIZE, SHORT
from prunus.games.kernels.ordering import scatter
from prunus.games.kernels.path import Frame, Worker, ancestor
from prunus.native.intrinsics import bit_length, kernel, shorts_at

_RANGE_BITS = 14
_RANGE = 1 << _RANGE_BITS
GREATEST_RECORD = 3 * _RANGE


@kernel
def _context(frame: Frame, plies: int) -> int:
    """Stands for the move made so many plies ago, and for who is to answer it."""
    code = ancestor(frame, frame.ply - plies).code if frame.ply >= plies else 0
    return scatter(4 * code + 2 * plies + (frame.side > 0), 32)


@kernel
def _own_slot(worker: Worker, frame: Frame, code: int) -> int:
    slot = scatter(2 * code + (frame.side > 0), bit_length(2 * HISTORY_SIZE - 1))
    return worker.history + slot * SHORT  # type: ignore[no-any-return]


@kernel
def _reply_slot(worker: Worker, frame: Frame, plies: int, code: int) -> int:
    slot = scatter(code, bit_length(REPLIES_SIZE - 1)) ^ _context(frame, plies) & REPLIES_SIZE - 1
    return worker.replies + slot * SHORT  # type: ignore[no-any-return]


@kernel
def record_of(worker: Worker, frame: Frame, code: int) -> int:
    """From `-GREATEST_RECORD` to `GREATEST_RECORD`."""
    record = shorts_at(_own_slot(worker, frame, code))[0] if worker.use_history else 0
    if worker.use_counter_moves:
        record += shorts_at(_reply_slot(worker, frame, 1, code))[0]
        record += shorts_at(_reply_slot(worker, frame, 2, code))[0]
    return record


@kernel
def credit(worker: Worker, frame: Frame, code: int, depth: int, sign: int) -> None:
    bonus = min(160 * depth, _RANGE // 8)
    _drift(_own_slot(worker, frame, code), bonus, sign)
    if worker.use_counter_moves:
        _drift(_reply_slot(worker, frame, 1, code), bonus, sign)
        _drift(_reply_slot(worker, frame, 2, code), bonus, sign)


@kernel
def _drift(address: int, bonus: int, sign: int) -> None:
    entry = shorts_at(address)
    entry[0] += bonus * (sign * _RANGE - entry[0]) >> _RANGE_BITS
