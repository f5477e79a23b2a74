"""A move as an int: its origin, then two bits for each direction taken, then a closing 1.

Whether it steps or jumps is for the position to say, as a capture is never optional.
"""

from collections.abc import Iterator

from prunus.games.rules.checkers.geometry import STEPS

_ORIGIN_BITS = 6


def standing(origin: int) -> int:
    """The route that has gone nowhere yet."""
    return 1 << _ORIGIN_BITS | origin


def extended(route: int, direction: int) -> int:
    end = route.bit_length() - 1
    return route + (3 + direction << end)  # 3 moves the closing 1 up by two bits.


def single(origin: int, direction: int) -> int:
    return (4 | direction) << _ORIGIN_BITS | origin


def origin_of(move: int) -> int:
    return move & 63


def steps_of(move: int) -> Iterator[int]:
    directions = move >> _ORIGIN_BITS
    while directions > 1:
        yield STEPS[directions & 3]
        directions >>= 2


def retraced(step: int) -> int:
    """The two squares that a move of one step changes."""
    return 1 << origin_of(step) | 1 << origin_of(step) + STEPS[step >> _ORIGIN_BITS & 3]
