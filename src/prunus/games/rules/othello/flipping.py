"""Where a disc may go, and what it turns over."""

from prunus.games.rules.bitboards import FULL
from prunus.games.rules.othello.geometry import INNER_FILES, RAYS_DOWN, RAYS_UP


def playable(mine: int, theirs: int, empty: int) -> int:
    """The empty squares from which a run of their discs leads to one of mine."""
    inner = theirs & INNER_FILES  # No run goes round the side of the board.
    beyond = _past(mine, inner, 1) | _past(mine, theirs, 8)
    return (beyond | _past(mine, inner, 7) | _past(mine, inner, 9)) & empty


def _past(mine: int, theirs: int, step: int) -> int:
    """One step on from each disc of the runs that start next to mine, both ways along a line."""
    up, down = mine << step & theirs, mine >> step & theirs
    up, down = up | up << step & theirs, down | down >> step & theirs
    pairs_up, pairs_down = theirs << step & theirs, theirs >> step & theirs
    for _ in range(2):
        up, down = up | up << 2 * step & pairs_up, down | down >> 2 * step & pairs_down
    return up << step & FULL | down >> step


def flips(mine: int, theirs: int, square: int) -> int:
    """The discs that a disc of mine on this square turns over."""
    flipped = 0
    for ray in RAYS_UP[square]:
        stops = ray & ~theirs
        end = stops & -stops & mine
        flipped |= ray & end - (end != 0)
    for ray in RAYS_DOWN[square]:
        # Square 0 stands in for a missing stop. It is on the ray only if it is theirs.
        last = (ray & ~theirs | 1).bit_length() - 1 & 63
        end = 1 << last & mine & ray
        flipped |= ray & -2 * end
    return flipped
