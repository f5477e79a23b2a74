"""Numbering the patterns of discs along an edge.

A pattern shares its number with its mirror image, and with the sign changed, with the pattern of
the opposite colours. The edge of a smaller board is stretched in the middle to 8 squares.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from prunus.games.rules.bitboards import FULL
from prunus.games.rules.othello.geometry import FILE_A

_FILE_TO_ROW = 0x0102040810204080
_POWERS = 3 ** np.arange(8)
_STRETCHED = {4: (0, 1, 1, 1, 2, 2, 2, 3), 6: (0, 1, 2, 2, 3, 3, 4, 5), 8: tuple(range(8))}


def _codes(size: int) -> NDArray[np.int16]:
    """For each set of an edge's squares, its bits read in base 3."""
    bits = np.arange(256)[:, None] >> np.array(_STRETCHED[size]) & 1
    return np.asarray(bits @ _POWERS, np.int16)


def _numbers() -> NDArray[np.int16]:
    """For each code, the pattern's signed number. It is 0 if neither colour can be better off."""
    digits = np.arange(3**8)[:, None] // _POWERS % 3
    own = np.minimum(digits @ _POWERS, digits[:, ::-1] @ _POWERS)
    opposite = own[-digits % 3 @ _POWERS]
    ranks = np.searchsorted(np.unique(own[own < opposite]), np.minimum(own, opposite))
    return np.asarray(np.sign(opposite - own) * (ranks + 1), np.int16)


_CODES = np.array([_codes(size) for size in _STRETCHED])
_NUMBERS = _numbers()
PATTERNS = int(_NUMBERS.max())


def patterns(size: int, mine: int, theirs: int) -> Iterator[int]:
    """The signed numbers of the four edges."""
    for start in (0, size - 1):
        yield _number(size, mine >> 8 * start & 255, theirs >> 8 * start & 255)
        yield _number(size, _file(mine >> start), _file(theirs >> start))


def _file(discs: int) -> int:
    return ((discs & FILE_A) * _FILE_TO_ROW & FULL) >> 56


def _number(size: int, mine: int, theirs: int) -> int:
    kind = size // 2 - 2
    return int(_NUMBERS[int(_CODES[kind, mine]) + 2 * int(_CODES[kind, theirs])])
