"""The moves of Monte Carlo playouts: answer the last move if it asks for it, or play anywhere."""

from collections.abc import Iterator

from prunus.games.rules.go.board import VACANT
from prunus.games.rules.go.rules import PASS, Rules
from prunus.games.rules.go.shapes import IS_URGENT
from prunus.games.rules.go.tactics import (
    is_eye,
    liberties_after,
    rescues,
    stones_at_risk,
    two_liberties,
)

_DIE_BITS = 4
"""Each kind of answer is overlooked one time in 16, so that no blind spot is total."""
_LARGEST_SACRIFICE = 5
"""Up to five stones may be given up to kill an eye. To give up more would spoil a seki."""


def playout_move(game: Rules, luck: int) -> int:
    move = PASS
    if game.last != PASS:
        if _heeds(luck, 0):
            move = _one_of(game, _atari_answers(game), luck, 1)
        if move == PASS and _heeds(luck, 1):
            move = _one_of(game, _fighting_moves(game), luck, 0)
        if move == PASS and _heeds(luck, 2):
            move = _one_of(game, _shape_moves(game), luck, 0)
    return _any_move(game, luck) if move == PASS else move


def _heeds(luck: int, kind: int) -> bool:
    return luck >> _DIE_BITS * kind & (1 << _DIE_BITS) - 1 != 0


def _one_of(game: Rules, points: Iterator[int], luck: int, sacrifice: int) -> int:
    """The sound move with the highest lot, or a pass."""
    chosen, highest = PASS, -1
    for point in points:
        lot = (luck | 1) * point * point * point % 2**62
        if lot > highest and _is_sound(game, point, sacrifice):
            chosen, highest = point, lot
    return chosen


def _is_sound(game: Rules, point: int, sacrifice: int) -> bool:
    return game.is_legal(point) and stones_at_risk(game.board, point, game.player) <= sacrifice


def _atari_answers(game: Rules) -> Iterator[int]:
    board, last = game.board, game.last
    if board.in_atari(last):
        yield board.last_liberty(last)
    for step in board.sides:
        if board.colour[last + step] == game.player and board.in_atari(last + step):
            yield from rescues(board, last + step)


def _fighting_moves(game: Rules) -> Iterator[int]:
    """Where a chain at the last move has two liberties, those that would gain it a third."""
    board = game.board
    for step in (0, *board.sides):
        stone = game.last + step
        if step == 0 or board.colour[stone] == game.player:
            for point in two_liberties(board, stone):
                if point != PASS and liberties_after(board, point, board.colour[stone], 3) == 3:
                    yield point


def _shape_moves(game: Rules) -> Iterator[int]:
    board = game.board
    for step in board.ring:
        point = game.last + step
        if board.colour[point] == VACANT and IS_URGENT[board.shape[point]]:
            yield point


def _any_move(game: Rules, luck: int) -> int:
    board, count = game.board, game.board.vacancies
    start = (luck >> 32) * count >> 30
    for turn in range(start, start + count):
        point = board.vacant[turn if turn < count else turn - count]
        if not is_eye(board, point, game.player) and _is_sound(game, point, _LARGEST_SACRIFICE):
            return point
    return PASS
