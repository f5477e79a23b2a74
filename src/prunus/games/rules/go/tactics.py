"""What can be told of a move from the chains next to it."""

from collections.abc import Iterator

from prunus.games.rules.go.board import EDGE, NOWHERE, VACANT, Board


def is_eye(board: Board, point: int, colour: int) -> bool:
    """Whether a vacant point is enclosed by one colour, and its corners do not make it false."""
    for step in board.sides:
        if board.colour[point + step] != colour and board.colour[point + step] != EDGE:
            return False
    flaws = rim = 0
    for step in board.corners:
        flaws += board.colour[point + step] == 1 - colour
        rim |= board.colour[point + step] == EDGE
    return flaws + rim < 2


def liberties(board: Board, stone: int) -> Iterator[int]:
    """Of a stone's chain. One may come several times."""
    for member in board.stones(stone):
        for step in board.sides:
            if board.colour[member + step] == VACANT:
                yield member + step


def two_liberties(board: Board, stone: int) -> tuple[int, int]:
    """The liberties of a chain that has just two, or else `NOWHERE` twice."""
    first = second = NOWHERE
    if board.contacts[board.head[stone]] <= 6:  # Two points seldom touch more stones.
        for point in liberties(board, stone):
            if first == NOWHERE:
                first = point
            elif point != first and second == NOWHERE:
                second = point
            elif point != first and point != second:
                return NOWHERE, NOWHERE
    return (first, second) if second != NOWHERE else (NOWHERE, NOWHERE)


def liberties_after(board: Board, point: int, colour: int, enough: int) -> int:
    """How many liberties a stone played here would have, up to `enough`, which is 3 at most."""
    found = 0
    first = second = NOWHERE
    for liberty in _liberties_of_move(board, point, colour):
        if liberty != point and liberty != first and liberty != second:
            found, first, second = found + 1, liberty, first
            if found == enough:
                break
    return found


def _liberties_of_move(board: Board, point: int, colour: int) -> Iterator[int]:
    """Of the stones that it captures, only those next to it count."""
    for step in board.sides:
        near = board.colour[point + step]
        if near == VACANT or (near == 1 - colour and board.in_atari(point + step)):
            yield point + step
    for step in board.sides:
        if board.colour[point + step] == colour:
            yield from liberties(board, point + step)


def stones_at_risk(board: Board, point: int, colour: int) -> int:
    """About how many stones a move puts into atari for nothing."""
    if liberties_after(board, point, colour, 2) == 2:
        return 0
    stones, last = 1, NOWHERE
    for step in board.sides:
        near = point + step
        if board.colour[near] == 1 - colour and board.in_atari(near):
            return 0
        if board.colour[near] == colour and board.head[near] != last:
            stones, last = stones + board.weight[board.head[near]], board.head[near]
    return stones


def rescues(board: Board, stone: int) -> Iterator[int]:
    """The moves that may save a chain in atari: captures of its neighbours, and running."""
    colour = board.colour[stone]
    for member in board.stones(stone):
        for step in board.sides:
            if board.colour[member + step] == 1 - colour and board.in_atari(member + step):
                yield board.last_liberty(member + step)
    if liberties_after(board, board.last_liberty(stone), colour, 2) == 2:
        yield board.last_liberty(stone)
