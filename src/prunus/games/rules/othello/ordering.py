"""Which moves to search first."""

from prunus.games.rules.othello.board import Board
from prunus.games.rules.othello.flipping import playable
from prunus.games.rules.othello.geometry import around

_REPLY, _CORNER_REPLY, _SAFE_REPLY, _ROOM, _CORNER, _X_SQUARE, _ODD = 6, 8, 3, 2, 10, 10, 3


def priority(board: Board, square: int) -> int:
    """Fastest first: a move that leaves few replies is often best, and is cheap to search."""
    geometry, disc = board.geometry, 1 << square
    mine, theirs = board.discs_after(square)
    empty = board.empty & ~disc
    replies = playable(theirs, mine, empty)
    risky = geometry.risky(empty)
    merit = _CORNER * (disc & geometry.corners != 0)
    merit -= _X_SQUARE * (disc & risky & ~geometry.rim != 0)
    merit -= _REPLY * replies.bit_count() + _SAFE_REPLY * (replies & ~risky).bit_count()
    merit -= _CORNER_REPLY * (replies & geometry.corners).bit_count()
    merit -= _ROOM * (around(mine) & empty).bit_count()
    return merit + _ODD * (disc & _odd_quadrants(board) != 0)


def _odd_quadrants(board: Board) -> int:
    odd = 0
    for quadrant in board.geometry.quadrants:
        odd |= quadrant if (board.empty & quadrant).bit_count() & 1 else 0
    return odd
