"""The exact value of the last few empty squares, which costs less than nodes of the search do."""

from prunus.games.rules.bitboards import lowest, several, squares
from prunus.games.rules.othello.board import final_margin
from prunus.games.rules.othello.flipping import flips

LAST_SQUARES = 3
_NO_MOVE = -65


def settled(mine: int, theirs: int, empty: int) -> int:
    """The mover's final lead with best play."""
    if not several(empty):
        return _last_square(mine, theirs, empty)
    if (lead := _best_move(mine, theirs, empty)) != _NO_MOVE:
        return lead
    if (lead := _best_move(theirs, mine, empty)) != _NO_MOVE:
        return -lead
    return final_margin(mine, theirs, empty)


def _best_move(mine: int, theirs: int, empty: int) -> int:
    best = _NO_MOVE
    for square in squares(empty):
        if flipped := flips(mine, theirs, square):
            disc = 1 << square
            best = max(best, -settled(theirs ^ flipped, mine | flipped | disc, empty ^ disc))
    return best


def _last_square(mine: int, theirs: int, empty: int) -> int:
    lead = mine.bit_count() - theirs.bit_count()
    if not empty:
        return lead
    if flipped := flips(mine, theirs, lowest(empty)):
        return lead + 2 * flipped.bit_count() + 1
    if flipped := flips(theirs, mine, lowest(empty)):
        return lead - 2 * flipped.bit_count() - 1
    return final_margin(mine, theirs, empty)
