"""What makes a position good, after the terms of Samuel's program. The weights are our own."""

from prunus.games.rules.bitboards import squares
from prunus.games.rules.checkers.board import Board
from prunus.games.rules.checkers.geometry import (
    BLACK,
    BOARD,
    ROWS,
    WHITE,
    around,
    down,
    landings_down,
    landings_up,
    numbered,
    turned,
    up,
)

WEIGHTS = {
    "men": 100,
    "kings": 130,
    "trades": 40,
    "early advance": -2,
    "late advance": 2,
    "back row": 8,
    "bridge": 10,
    "triangle": 5,
    "centre men": 5,
    "edge men": -2,
    "supported men": 2,
    "dog hole": -10,
    "cramp": 6,
    "imbalance": -2,
    "runaways": 20,
    "safe steps": 3,
    "only kings": 15,
    "centre kings": 8,
    "edge kings": -6,
    "trapped kings": -25,
    "refuge": 10,
    "pursuit": 4,
    "threats": 10,
    "turn": 2,
    "the move": 4,
}
"""By feature, in hundredths of a man. docs/checkers.md says what each one counts."""

# The sets are Black's. White's pieces are counted on a turned board.
_BRIDGE = numbered(1, 3)
_TRIANGLE = numbered(2, 3, 7)
_CENTRE = numbered(10, 11, 14, 15, 18, 19, 22, 23)
_SIDES = numbered(4, 5, 12, 13, 20, 21, 28, 29)
_EDGE = _SIDES | ROWS[0] | ROWS[7]
_LEFT = numbered(*range(1, 33, 4), *range(2, 33, 4))
_DOUBLE_CORNERS = numbered(1, 5, 28, 32)
_DOG_HOLE, _KENNEL = numbered(28), numbered(32)
_CRAMPING, _CRAMPED = numbered(13), numbered(17, 21, 22)
_ODD_ROWS = ROWS[1] | ROWS[3] | ROWS[5] | ROWS[7]
_ROW_BIT_1 = ROWS[2] | ROWS[3] | ROWS[6] | ROWS[7]
_FAR_HALF = ROWS[4] | ROWS[5] | ROWS[6] | ROWS[7]
_ALL_PIECES = 24
_FARTHEST = 7


def features(board: Board) -> list[float]:
    black, white, kings = board.sides[BLACK], board.sides[WHITE], board.kings
    ours = _terms(black, white, kings, board.player == BLACK)
    theirs = _terms(turned(white), turned(black), turned(kings), board.player == WHITE)
    return [ours[index] - theirs[index] for index in range(len(ours))]


def _terms(own: int, other: int, all_kings: int, to_move: bool) -> tuple[float, ...]:
    """The features of the side whose men go up the numbers, in the order of `WEIGHTS`."""
    men, kings, other_kings = own & ~all_kings, own & all_kings, other & all_kings
    empty = BOARD ^ own ^ other
    count, other_count = own.bit_count(), other.bit_count()
    early = (count + other_count) / _ALL_PIECES
    late = 1 - early
    advance = _rows_advanced(men)
    guarding = other != other_kings  # Against kings alone there is no row to guard.
    safe = empty & ~_exposed(other, other_kings, empty, own)
    return (
        float(men.bit_count()),
        float(kings.bit_count()),
        count * late * late,
        advance * early,
        advance * late,
        guarding * early * (men & ROWS[0]).bit_count(),
        float(guarding and men & _BRIDGE == _BRIDGE),
        float(men & _TRIANGLE == _TRIANGLE),
        early * (men & _CENTRE).bit_count(),
        float((men & _SIDES).bit_count()),
        float((men & own << 4).bit_count() + (men & own << 5).bit_count()),
        float(men & _DOG_HOLE != 0 and other & _KENNEL != 0),
        float(men & _CRAMPING != 0 and (other & _CRAMPED).bit_count() >= 2),
        float(abs(2 * (men & _LEFT).bit_count() - men.bit_count())),
        float(_runaways(men, other, empty).bit_count()),
        float(((up(own) | down(kings)) & safe).bit_count()),
        float(kings != 0 and other_kings == 0),
        float((kings & _CENTRE).bit_count()),
        float((kings & _EDGE).bit_count()),
        float((kings & ~around(safe)).bit_count()),
        float(count < other_count and kings & _DOUBLE_CORNERS != 0),
        float(_closeness(kings, other) if count > other_count else 0),
        float((landings_up(own, other) | landings_down(kings, other)) & empty != 0),
        float(to_move),
        late * (to_move and count == other_count) * _opposition(own | other),
    )


def _rows_advanced(men: int) -> int:
    return (
        (men & _ODD_ROWS).bit_count()
        + 2 * (men & _ROW_BIT_1).bit_count()
        + 4 * (men & _FAR_HALF).bit_count()
    )


def _exposed(other: int, other_kings: int, empty: int, own: int) -> int:
    """The squares where a piece that stepped there could be jumped.

    One of our pieces behind the square counts as absent if no other could step there.
    """
    behind_4 = empty << 4 | own << 4 & ~(own << 5)
    behind_5 = empty << 5 | own << 5 & ~(own << 4)
    from_above = other >> 4 & behind_4 | other >> 5 & behind_5
    from_below = other_kings << 4 & (empty | own) >> 4 | other_kings << 5 & (empty | own) >> 5
    return from_above | from_below


def _runaways(men: int, other: int, empty: int) -> int:
    """The men within three steps of crowning by a path that no opponent stands over."""
    free = empty & ~down(other)
    one_away = down(empty & ROWS[7])
    two_away = down(one_away & free)
    three_away = down(two_away & free & ~down(down(other) & BOARD))
    return men & (one_away | two_away | three_away)


def _closeness(kings: int, prey: int) -> int:
    """For each king, how much nearer than the width of the board its nearest prey is."""
    total = 0
    for king in squares(kings):
        reach, distance = around(around(1 << king)) | around(1 << king), 2
        while not reach & prey and distance < _FARTHEST:
            reach, distance = reach | around(reach), distance + 1
        total += _FARTHEST - distance
    return total


def _opposition(pieces: int) -> int:
    """1 if the mover would have the last step were all pieces to meet in pairs, and else -1."""
    return 2 * ((pieces & _ODD_ROWS).bit_count() & 1) - 1
