"""The squares of a board.

Square 0 is a1, 7 is h1 and 63 is h8. A smaller board is the part of that one around a1, so that
a step in some direction is the same shift on every board.
"""

from prunus.games.rules.bitboards import FULL

SIZES = (4, 6, 8)
PASS = 64

FILE_A = 0x0101010101010101
FILE_H = FILE_A << 7
INNER_FILES = FULL & ~(FILE_A | FILE_H)

AXES = ((1, 0), (0, 1), (1, 1), (-1, 1))
"""Each line's direction towards higher squares, as steps of file and row."""


def _ray(square: int, across: int, down: int) -> int:
    row, file = divmod(square, 8)
    steps = ((file + across * n, row + down * n) for n in range(1, 8))
    return sum(1 << 8 * y + x for x, y in steps if 0 <= x < 8 and 0 <= y < 8)


RAYS_UP = tuple(tuple(_ray(square, x, y) for x, y in AXES) for square in range(64))
RAYS_DOWN = tuple(tuple(_ray(square, -x, -y) for x, y in AXES) for square in range(64))


def around(discs: int) -> int:
    """The discs and their neighbours."""
    discs |= (discs & ~FILE_H) << 1 & FULL | (discs & ~FILE_A) >> 1
    return discs | discs << 8 & FULL | discs >> 8


class Geometry:
    """The sets of squares that depend on the board's size."""

    def __init__(self, size: int) -> None:
        if type(size) is not int or size not in SIZES:
            raise ValueError(f"size must be 4, 6 or 8, not {size!r}")
        self.size, self.cells = size, size * size
        last, half = size - 1, size // 2
        self.board = _rectangle(0, 0, size, size)
        self.centre = _rectangle(half - 1, half - 1, 2, 2)
        self.sides = _rectangle(0, 0, 1, size) | _rectangle(last, 0, 1, size)
        self.ends = _rectangle(0, 0, size, 1) | _rectangle(0, last, size, 1)
        self.rim, self.corners = self.sides | self.ends, self.sides & self.ends
        self.quadrants = tuple(_rectangle(x, y, half, half) for y in (0, half) for x in (0, half))

    def risky(self, empty: int) -> int:
        """The squares next to an empty corner."""
        return around(empty & self.corners) & ~self.corners

    def __deepcopy__(self, memo: object) -> "Geometry":
        return self  # It never changes, so positions share it.


def _rectangle(file: int, row: int, width: int, height: int) -> int:
    return sum(((1 << width) - 1) << 8 * (row + y) + file for y in range(height))
