"""A move is an integer:

    promoted to:3 | piece:3 | target:6 | origin:6

Castling is the king's move of two squares.
"""

from prunus.games.rules.chess.geometry import PAWN

NULL = 0
"""Passing the turn, which only a search does."""


def encode(piece: int, origin: int, target: int, promoted: int = PAWN) -> int:
    return promoted << 15 | piece << 12 | target << 6 | origin


def decode(move: int) -> tuple[int, int, int, int]:
    """The piece, its origin, its target, and what it is promoted to: `PAWN` if it is not."""
    return move >> 12 & 7, move & 63, move >> 6 & 63, move >> 15 & 7
