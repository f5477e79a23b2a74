"""The 32 dark squares as bits. A gap after every eighth makes each diagonal one shift."""

BLACK, WHITE = 0, 1

STEPS = (4, 5, -4, -5)
"""By direction. The first two lead up the numbers, as Black's men go."""

NUMBERS = range(1, 33)
_LAST_BIT = 34


def square_of(number: int) -> int:
    return number - 1 + (number - 1) // 8


def number_of(square: int) -> int:
    return square + 1 - square // 9


def numbered(*numbers: int) -> int:
    """The set of the squares with these numbers."""
    return sum(1 << square_of(number) for number in numbers)


BOARD = numbered(*NUMBERS)
ROWS = tuple(numbered(*NUMBERS[start : start + 4]) for start in range(0, 32, 4))
CROWNING = (ROWS[7], ROWS[0])


def up(squares: int) -> int:
    """The squares one step up from these. The result may hold gaps."""
    return squares << 4 | squares << 5


def down(squares: int) -> int:
    return squares >> 4 | squares >> 5


def around(squares: int) -> int:
    return (up(squares) | down(squares)) & BOARD


def landings_up(jumpers: int, victims: int) -> int:
    return (jumpers << 4 & victims) << 4 | (jumpers << 5 & victims) << 5


def landings_down(jumpers: int, victims: int) -> int:
    return (jumpers >> 4 & victims) >> 4 | (jumpers >> 5 & victims) >> 5


_MIRRORED = [int(f"{bits:012b}"[::-1], 2) for bits in range(1 << 12)]


def turned(squares: int) -> int:
    """The set as the other player sees it: square n becomes 33 - n."""
    low, middle, high = squares & 4095, squares >> 12 & 4095, squares >> 24 & 4095
    return (_MIRRORED[low] << 24 | _MIRRORED[middle] << 12 | _MIRRORED[high]) >> 35 - _LAST_BIT
