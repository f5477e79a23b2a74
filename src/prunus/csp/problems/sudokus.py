"""Sudoku, on grids of 4, 9 or 16 cells a side."""

from __future__ import annotations

import math
import re

from prunus.csp import all_different
from prunus.csp.problems.puzzle import Answer, Puzzle

_SYMBOLS = "123456789ABCDEFG"
_BLANKS = ".0"

_EXAMPLE = """
    .79 2.. ..5
    .6. 4.. ...
    ... .8. ..7
    9.. 7.. .2.
    7.8 ... 9.4
    .2. ..9 ..6
    5.. .9. ...
    ... ..7 .1.
    1.. ..2 87.
"""


def sudoku(puzzle: str = _EXAMPLE) -> Puzzle:
    """`grid[row, column]` is a cell's number. The puzzle gives the cells row by row.

    A blank is `.` or `0`, and 10 to 16 are `A` to `G`. White space and `|+-` are skipped.
    """
    clues = _read(puzzle)
    side = math.isqrt(len(clues))
    box = math.isqrt(side)

    model = Puzzle(_grid)
    grid = model.vars("grid", (side, side), range(1, side + 1))
    for i in range(side):
        top, left = i // box * box, i % box * box
        model.require(all_different(grid[i]), name=f"no repeats in row {i + 1}")
        model.require(all_different(grid[:, i]), name=f"no repeats in column {i + 1}")
        cells = grid[top : top + box, left : left + box]
        model.require(all_different(cells), name=f"no repeats in box {i + 1}")
    for place, clue in enumerate(clues):
        if clue not in _BLANKS:
            row, column = divmod(place, side)
            name = f"row {row + 1}, column {column + 1} is {clue}"
            model.require(grid[row, column] == _SYMBOLS.index(clue) + 1, name=name)
    return model


def _read(puzzle: str) -> str:
    if not isinstance(puzzle, str):
        raise TypeError(f"a sudoku is given as text, not as {type(puzzle).__name__}")
    clues = re.sub(r"[\s|+-]", "", puzzle).upper()
    if len(clues) not in (16, 81, 256):
        raise ValueError(f"a sudoku has 81 cells, or 16 or 256, but this one has {len(clues)}")
    side = math.isqrt(len(clues))
    for place, clue in enumerate(clues):
        if clue not in _BLANKS + _SYMBOLS[:side]:
            raise ValueError(
                f"row {place // side + 1}, column {place % side + 1} of the sudoku is {clue!r}; "
                f"a cell is 1 to {_SYMBOLS[side - 1]}, or . or 0 for a blank"
            )
    return clues


def _grid(solution: Answer) -> str:
    rows = [[_SYMBOLS[number - 1] for number in row] for row in solution["grid"]]
    box = math.isqrt(len(rows))
    starts = range(0, len(rows), box)
    lines = [" | ".join(" ".join(row[at : at + box]) for at in starts) for row in rows]
    rule = "-+-".join(["-" * (2 * box - 1)] * box)
    return f"\n{rule}\n".join("\n".join(lines[at : at + box]) for at in starts)
