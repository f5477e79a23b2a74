"""How promising a move looks before it is tried, from -10 for the hopeless to about 10."""

from prunus.games.rules.go.board import Board
from prunus.games.rules.go.rules import PASS, Rules
from prunus.games.rules.go.shapes import IS_URGENT
from prunus.games.rules.go.tactics import is_eye, liberties_after, stones_at_risk, two_liberties

_HOPELESS = -10
_CAPTURE, _ESCAPE, _ATARI, _SHAPE, _NEAR = 5, 4, 2, 3, 2
_SELF_ATARI = -6
_BY_LINE = (-7, -4, 1)
"""In an open area: the first line, the second, and all the others."""


def prior(game: Rules, move: int) -> int:
    board = game.board
    if move == PASS:
        return 0 if game.passes else _HOPELESS
    if is_eye(board, move, game.player):
        return _HOPELESS
    worth = _in_fights(board, move, game.player) + _SHAPE * int(IS_URGENT[board.shape[move]])
    if game.last != PASS and _distance(board, move, game.last) <= 2:
        worth += _NEAR
    if _is_open(board, move):
        worth += _BY_LINE[min(_line(board, move), len(_BY_LINE)) - 1]
    return min(worth, -_HOPELESS)


def _in_fights(board: Board, point: int, colour: int) -> int:
    if stones_at_risk(board, point, colour):
        return _SELF_ATARI
    worth = 0
    for step in board.sides:
        near = point + step
        if not board.is_stone(near):
            continue
        is_heavy = board.weight[board.head[near]] > 1
        if board.in_atari(near) and board.colour[near] != colour:
            worth += _CAPTURE + _CAPTURE * is_heavy
        elif board.in_atari(near) and liberties_after(board, point, colour, 3) == 3:
            worth += _ESCAPE + _ESCAPE * is_heavy
        elif board.colour[near] != colour and two_liberties(board, near)[0] != PASS:
            worth += _ATARI
    return worth


def _distance(board: Board, one: int, other: int) -> int:
    (y, x), (other_y, other_x) = divmod(one, board.stride), divmod(other, board.stride)
    return abs(y - other_y) + abs(x - other_x)


def _line(board: Board, point: int) -> int:
    y, x = divmod(point, board.stride)
    return min(y, x, board.size + 1 - y, board.size + 1 - x)


def _is_open(board: Board, point: int) -> bool:
    """Whether no stone is within two steps."""
    for step in board.sides:
        far = point + 2 * step
        if 0 <= far < len(board.colour) and board.is_stone(far):
            return False
    return not any(board.is_stone(point + step) for step in board.ring)
