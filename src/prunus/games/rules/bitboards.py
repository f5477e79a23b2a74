"""Sets of squares as the bits of a 64-bit integer."""

from collections.abc import Iterator

FULL = (1 << 64) - 1


def lowest(board: int) -> int:
    """The first square of a set that is not empty. The mask spares the compiler an index check."""
    return ((board & -board).bit_length() - 1) & 63


def squares(board: int) -> Iterator[int]:
    while board:
        yield lowest(board)
        board &= board - 1


def several(board: int) -> bool:
    return board & (board - 1) != 0
