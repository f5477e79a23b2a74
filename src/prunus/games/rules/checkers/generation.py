"""The legal moves."""

from collections.abc import Iterator

from prunus.games.rules.bitboards import squares
from prunus.games.rules.checkers.board import Board
from prunus.games.rules.checkers.geometry import BLACK, STEPS, down, up
from prunus.games.rules.checkers.move import extended, single, standing


def can_move(board: Board) -> bool:
    return board.jumpers != 0 or (up(board.rising) | down(board.falling)) & board.empty != 0


def steps(board: Board) -> Iterator[int]:
    """The moves that capture nothing. There are none while a capture is possible."""
    empty = 0 if board.jumpers else board.empty
    for direction in range(2):
        for origin in squares(board.rising & empty >> STEPS[direction]):
            yield single(origin, direction)
        for origin in squares(board.falling & empty << STEPS[direction]):
            yield single(origin, direction + 2)


def jumps(board: Board) -> Iterator[int]:
    """Every route that captures until it can no more.

    A man that reaches the far row has no way on, so it stops to be crowned.
    """
    for origin in squares(board.jumpers):
        empty = board.empty | 1 << origin
        is_king = board.kings >> origin & 1
        first = 0 if is_king or board.player == BLACK else 2
        last = 4 if is_king else first + 2
        routes = [(standing(origin), origin, board.opponents)]
        while routes:
            route, square, victims = routes.pop()
            waiting = len(routes)
            for direction in range(first, last):
                over, landing = square + STEPS[direction], square + 2 * STEPS[direction]
                if landing >= 0 and victims >> over & empty >> landing & 1:
                    routes.append((extended(route, direction), landing, victims ^ 1 << over))
            if len(routes) == waiting:
                yield route
