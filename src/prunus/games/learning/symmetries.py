"""A game's symmetries, guessed from the numbers in its moves and verified on random games.

The image of a game under a symmetry is as good to learn from, and takes no search. A symmetry is
known only by what it does to moves, so it does not matter how the position is kept.
"""

from __future__ import annotations

import enum
import itertools
import random
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from prunus.compiler.introspection import attributes, is_plain_instance
from prunus.games.core.game import CHANCE, Game, after, legal_moves
from prunus.games.core.hidden import is_hidden
from prunus.games.core.position import describe
from prunus.games.evaluation.slots import Cell, Encoding
from prunus.games.evaluation.survey import in_order

Numbers = tuple[int, ...]
Spelling = tuple[Hashable, Numbers]
"""What a move is apart from its numbers, and those."""
Motion = Callable[[Numbers], Numbers]

_GAMES, _LONGEST_GAME, _POSITIONS = 6, 200, 300
_MOST_CELLS = 1024
_PLACE = re.compile(r"([a-z](?=\d))?(\d{1,4})")
"""A square such as `e4`, or a number."""


def symmetries_of(game: Game, encoding: Encoding) -> tuple[tuple[int, ...], ...]:
    """For each but the identity, the image of each code of a move, or -1 if that is unknown."""
    if is_hidden(game) or not isinstance(encoding.move, Cell):
        return ()
    code, games = encoding.move.code, _random_games(game)
    moves = {code.of(move): move for line in games for _, listed, _ in line for move in listed}
    spellings = {number: _spelling(move) for number, move in moves.items()}
    codes = {spelling: number for number, spelling in spellings.items()}
    found = {tuple(codes[spellings[n]] if n in spellings else -1 for n in range(code.count)): None}
    for motion in _motions([numbers for _, numbers in codes if numbers]):
        image = {n: codes.get((rest, motion(own)), -1) for n, (rest, own) in spellings.items()}
        table = tuple(image.get(number, -1) for number in range(code.count))
        if table not in found and all(_holds(game, line, motion) for line in games):
            found[table] = None
    return tuple(found)[1:]


Line = list[tuple[Game, list[Any], int]]
"""Each position, its moves unless chance is next, and the index of what was played."""


def _random_games(game: Game) -> list[Line]:
    chooser, games = random.Random(0), list[Line]()
    while len(games) < _GAMES or sum(map(len, games)) < _POSITIONS:
        position, line = game, Line()
        while len(line) < _LONGEST_GAME and (moves := legal_moves(position.copy())):
            index = moves.index(chooser.choice(in_order(moves)))
            line.append((position, [] if position.player == CHANCE else moves, index))
            position = after(position, moves[index])
        games.append([*line, (position, [], 0)])
    return games


def _holds(image: Game, line: Line, motion: Motion) -> bool:
    """Whether the image of a game has the images of its moves throughout, and ends as it does."""
    for position, moves, index in line[:-1]:
        theirs = legal_moves(image.copy())
        if not theirs or image.player != position.player or (not moves and index >= len(theirs)):
            return False
        if moves:
            wanted = [(rest, motion(own)) for rest, own in map(_spelling, moves)]
            spelled = list(map(_spelling, theirs))
            if len(wanted) != len(spelled) or set(wanted) != set(spelled):
                return False
            index = spelled.index(wanted[index])
        image = after(image, theirs[index])
    return describe(image.copy().outcome()) == describe(line[-1][0].copy().outcome())


def _spelling(move: Any) -> Spelling:
    if isinstance(move, enum.Enum | bool):
        return describe(move), ()
    if isinstance(move, int):
        return int, (move,)
    if isinstance(move, complex):
        return complex, (int(move.real), int(move.imag))
    if isinstance(move, str):
        places = [[*map(ord, file), int(rank)] for file, rank in _PLACE.findall(move)]
        return _PLACE.sub("?", move), tuple(itertools.chain(*places))
    if isinstance(move, tuple | list) or is_plain_instance(move):
        parts = move if isinstance(move, tuple | list) else attributes(move).values()
        spelled = list(map(_spelling, parts))
        return (type(move), *(rest for rest, _ in spelled)), sum((own for _, own in spelled), ())
    return describe(move), ()


def _motions(moves: Sequence[Numbers]) -> Iterator[Motion]:
    """Reflections and turns, if numbers count the cells of a grid or are pairs of coordinates."""
    longest = max(map(len, moves), default=0)
    if not longest:
        return
    for start, stop in itertools.combinations(range(min(longest, 6) + 1), 2):
        # Only these may be places. The others, such as a piece's number, stay as they are.
        if stop < longest - 1 or start > 1:
            continue
        spans = [numbers[start:stop] for numbers in moves if len(numbers) > start]
        for inner in (*_of_cells(spans), *_of_points(spans)):
            yield partial(_within, inner, start, stop)


def _within(motion: Motion, start: int, stop: int, own: Numbers) -> Numbers:
    return own[:start] + motion(own[start:stop]) + own[stop:]


def _mapped(image: dict[int, int], own: Numbers) -> Numbers:
    return tuple(image.get(number, number) for number in own)


class _Reflection(NamedTuple):
    rows: int
    columns: int
    flips: int
    mirrors: int
    transposes: int

    def __call__(self, row: int, column: int) -> tuple[int, int]:
        row = self.rows - 1 - row if self.flips else row
        column = self.columns - 1 - column if self.mirrors else column
        return (column, row) if self.transposes else (row, column)


def _of_grid(rows: int, columns: int) -> Iterator[_Reflection]:
    for choices in itertools.product(range(2), range(2), range(1 + (rows == columns))):
        yield _Reflection(rows, columns, *choices)


def _of_cells(spans: Sequence[Numbers]) -> Iterator[Motion]:
    numbers = {number for span in spans for number in span}
    is_bits = max(numbers) > 1 << 16 and all(number.bit_count() <= 1 for number in numbers)
    cells = {number.bit_length() - 1 if is_bits else number for number in numbers}
    # A number outside the grid, such as -1, may stand for a pass.
    for low in {max(min(cells), 0), 0}:
        for count in {min(max(cells) + extra - low, _MOST_CELLS) for extra in (1, 0)}:
            for rows in (rows for rows in range(1, min(count, 32) + 1) if count % rows == 0):
                for move in _of_grid(rows, columns := count // rows):
                    places = (move(*divmod(cell, columns)) for cell in range(count))
                    image = {low + n: low + r * columns + c for n, (r, c) in enumerate(places)}
                    if is_bits:
                        image = {1 << a: 1 << b for a, b in image.items()}
                    yield partial(_mapped, image)


def _of_points(spans: Sequence[Numbers]) -> Iterator[Motion]:
    if any(len(span) % 2 for span in spans):
        return
    xs, ys = ({number for span in spans for number in span[axis::2]} for axis in (0, 1))
    for move in _of_grid(max(xs) - min(xs) + 1, max(ys) - min(ys) + 1):
        yield partial(_moved, move, min(xs), min(ys))


def _moved(move: _Reflection, x: int, y: int, own: Numbers) -> Numbers:
    points = (move(a - x, b - y) for a, b in zip(own[::2], own[1::2], strict=False))
    return tuple(number for a, b in points for number in (a + x, b + y))
