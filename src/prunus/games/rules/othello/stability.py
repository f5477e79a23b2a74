"""Discs that can never be turned over."""

from prunus.games.rules.bitboards import FULL
from prunus.games.rules.othello.geometry import FILE_A, FILE_H, Geometry


def stable(geometry: Geometry, mine: int, theirs: int) -> int:
    """Some of the stable discs of both colours: none until a corner is taken.

    A disc is safe along a line that is full, or where its neighbour is the rim or a stable disc of
    its own colour. It is stable if it is safe along all four.
    """
    if not (mine | theirs) & geometry.corners:
        return 0
    empty = geometry.board & ~(mine | theirs)
    across = geometry.sides | ~_reach(empty, 1, FULL & ~FILE_A, FULL & ~FILE_H) & FULL
    down = geometry.ends | ~_reach(empty, 8, FULL, FULL) & FULL
    rising = geometry.rim | ~_reach(empty, 7, FULL & ~FILE_H, FULL & ~FILE_A) & FULL
    falling = geometry.rim | ~_reach(empty, 9, FULL & ~FILE_A, FULL & ~FILE_H) & FULL
    lines = across, down, rising, falling
    return _grow(mine, lines) | _grow(theirs, lines)


def _reach(empty: int, step: int, above: int, below: int) -> int:
    """The lines that hold an empty square. A step up lands in `above`, and one down in `below`."""
    up = down = empty
    for stride in (step, 2 * step, 4 * step):
        up, above = up | up << stride & above, above << stride & above
        down, below = down | down >> stride & below, below >> stride & below
    return up | down


def _grow(discs: int, lines: tuple[int, int, int, int]) -> int:
    # A shift that goes round the side lands on the rim, which is safe along that line anyway.
    across, down, rising, falling = lines
    known, found = 0, discs & across & down & rising & falling
    while found != known:
        known = found
        found = discs & (across | known << 1 | known >> 1)
        found &= down | known << 8 | known >> 8
        found &= rising | known << 7 | known >> 7
        found &= falling | known << 9 | known >> 9
    return found
