"""Patterns of neighbouring cells (n-tuples), for the boards that an encoding turns out to have.

A network needs a unit for each line of three that it is to notice, and the games to find it in. A
row for each way to fill a few cells gives it those at once.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.games.evaluation.codes import Case, Code, Field, Level
from prunus.games.evaluation.slots import Branch, Cell, Counts, Entries, Entry, Items, Part, When

Pattern = tuple[int, ...]
"""Some slots, whose codes are taken together."""
Family = tuple[Pattern, ...]

_MOST_CODES, _MOST_ROWS = 256, 1 << 16
_LONGEST_LINE, _SMALLEST_BOARD, _MOST_LAYERS = 4, 4, 2
_MOST_READINGS, _NEARLY = 3, 0.9
_DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)
_SQUARE = (0, 0), (0, 1), (1, 0), (1, 1)


def boards_of(part: Part) -> list[list[Family]]:
    """The families of each likely reading of the largest board: a flat list hides its width."""
    counts = np.array(part.counts())
    boards = [each for each in _boards(part) if counts[each[0, 0]].prod() ** 3 <= _MOST_CODES]
    boards.sort(key=lambda each: -each.size)
    rivals = [each for each in boards[:_MOST_READINGS] if each.size > _NEARLY * boards[0].size]
    return [families for board in rivals if (families := _families(board, counts))]


def _families(board: NDArray[Any], counts: NDArray[Any]) -> list[Family]:
    """Its short lines and its squares, if they are affordable."""
    cells = _LONGEST_LINE - (counts[board[0, 0]].prod() ** _LONGEST_LINE > _MOST_CODES)
    lines = [[(step * down, step * right) for step in range(cells)] for down, right in _DIRECTIONS]
    families = [_placed(board, lines), *([_placed(board, [_SQUARE])] if cells == 4 else [])]
    return [own for own in families if len(own) * counts[list(own[0])].prod() <= _MOST_ROWS]


def _placed(board: NDArray[Any], outlines: Sequence[Sequence[tuple[int, int]]]) -> Family:
    rows, columns, _ = board.shape
    return tuple(
        tuple(int(slot) for down, right in outline for slot in board[row + down, column + right])
        for outline, row, column in itertools.product(outlines, range(rows), range(columns))
        if all(row + down < rows and 0 <= column + right < columns for down, right in outline)
    )


def _boards(part: Part) -> Iterator[NDArray[Any]]:
    """Slots by row, column and layer. A set for each player's stones makes two layers."""
    layers: dict[tuple[int, ...], list[NDArray[Any]]] = {}
    for slots in _arrays(part, 0):
        is_layered = slots.ndim > 1 and len(slots) <= _MOST_LAYERS
        for layer in slots if is_layered else [slots]:
            for grid in _folded(layer) if layer.ndim == 1 else [layer]:
                if grid.ndim == 2 and min(grid.shape) >= _SMALLEST_BOARD:
                    layers.setdefault(grid.shape, []).append(grid)
    counts = part.counts()
    for grids in layers.values():
        yield from (grid[:, :, None] for grid in grids)
        if len(sets := [grid for grid in grids if counts[grid[0, 0]] == 2]) > 1:
            yield np.stack(sets[:_MOST_LAYERS], 2)


def _folded(cells: NDArray[Any]) -> list[NDArray[Any]]:
    """A square; or else the squarest grids, whose rows may have line breaks between them."""
    side = math.isqrt(len(cells))
    if side * side == len(cells):
        return [cells.reshape(side, side)]
    widths = [width for width in range(2, 2 * side) if 2 * width * width > len(cells)]
    widths.sort(key=lambda width: abs(width - side))
    whole = [cells.reshape(-1, width) for width in widths if len(cells) % width == 0]
    joined = np.append(cells, 0)
    return whole + [joined.reshape(-1, n)[:, :-1] for n in widths if len(joined) % n == 0]


def _arrays(part: Part | None, at: int) -> Iterator[NDArray[Any]]:
    """Each family of like slots, with an axis for each list or coordinate that leads to it."""
    match part:
        case Cell():
            yield np.array(at)
        case When() | Entry():
            yield from _arrays(part.part, at)
        case Branch():
            yield from _arrays(part.part, at)
            yield from _arrays(part.rest, at + part.part.size)
        case Items() if part.length > 0:
            for inner in _arrays(part.part, at):
                yield np.add.outer(np.arange(part.length) * part.part.size, inner)
        case Entries():
            for inner in _arrays(part.part, at):
                yield np.add.outer(_grid(part.key) * part.part.size, inner)
        case Counts(most=1):
            yield _grid(part.code) + at


def _grid(code: Code) -> NDArray[Any]:
    """The codes of a key, with an axis for each coordinate."""
    match code:
        case Case(rest=None):
            return _grid(code.code)
        case Field(rest=Field() as rest):
            return np.asarray(np.add.outer(_grid(code.code) * rest.count, _grid(rest)))
        case Field():
            return _grid(code.code)
    return np.arange(code.count if isinstance(code, Level) else 0)
