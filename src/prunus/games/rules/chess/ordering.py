"""Which moves to search first, and which lose material."""

from prunus.games.rules.chess.board import Board
from prunus.games.rules.chess.exchange import VALUES, exchange
from prunus.games.rules.chess.geometry import (
    BISHOP,
    BISHOP_RAYS,
    KING,
    KNIGHT,
    KNIGHT_ATTACKS,
    PAWN,
    ROOK,
    ROOK_RAYS,
    between,
    pawn_attacks,
)
from prunus.games.rules.chess.move import decode

_SAFE_CHECK, _SACRIFICE_WITH_CHECK = 1, -1


def priority(board: Board, move: int) -> int:
    """Sound captures by their victims, safe checks, quiet moves, and the rest by what they lose."""
    piece, origin, target, promoted = decode(move)
    gain = VALUES[board.kinds[target]] + VALUES[promoted] - VALUES[PAWN]
    if piece == PAWN and board.en_passant == 1 << target:
        gain = VALUES[PAWN]
    if gain == 0:
        return _quiet_priority(board, piece, origin, target)
    standing = piece if promoted == PAWN else promoted
    if piece != KING and gain < VALUES[standing]:
        net = exchange(board, standing, origin, target, gain)
        if net < 0:
            return _SACRIFICE_WITH_CHECK if _checks(board, standing, target) else net
    return gain - piece


def _quiet_priority(board: Board, piece: int, origin: int, target: int) -> int:
    if piece == KING:
        return 0
    if _checks(board, piece, target):
        return _SAFE_CHECK if exchange(board, piece, origin, target, 0) >= 0 else 0
    us = board.player & 1
    guards = pawn_attacks(us, target) & board.pieces[PAWN] & board.sides[us ^ 1]
    return VALUES[PAWN] - VALUES[piece] if guards else 0


def _checks(board: Board, piece: int, target: int) -> bool:
    """Whether the piece itself would give check from there."""
    them = board.player & 1 ^ 1
    king = board.king(them)
    if piece == PAWN:
        return pawn_attacks(them, king) >> target & 1 != 0
    if piece == KNIGHT:
        return KNIGHT_ATTACKS[king] >> target & 1 != 0
    lines = ROOK_RAYS[king] if piece != BISHOP else 0
    lines |= BISHOP_RAYS[king] if piece != ROOK else 0
    return lines >> target & 1 != 0 and not between(king, target) & board.occupied
