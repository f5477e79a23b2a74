"""Wild tic-tac-toe, where either player may write either mark: a dataclass with enums."""

from dataclasses import dataclass, field
from enum import IntEnum

from prunus.games import Game


class Mark(IntEnum):
    EMPTY = 0
    X = 1
    O = 2  # noqa: E741


class Side(IntEnum):
    FIRST = 0
    SECOND = 1

    @property
    def other(self):
        return Side(1 - self)


ROWS = [(i, i + 1, i + 2) for i in (0, 3, 6)]
COLUMNS = [(i, i + 3, i + 6) for i in range(3)]
LINES = [*ROWS, *COLUMNS, (0, 4, 8), (2, 4, 6)]


def opening():
    return [Mark.X, Mark.O] + [Mark.EMPTY] * 7


@dataclass
class WildTicTacToe(Game):
    cells: list[Mark] = field(default_factory=opening)
    player: Side = Side.FIRST
    winner: Side | None = None

    @property
    def full(self) -> bool:
        return Mark.EMPTY not in self.cells

    @property
    def three_in_a_row(self) -> bool:
        cells = self.cells
        return any(cells[a] == cells[b] == cells[c] != Mark.EMPTY for a, b, c in LINES)

    def moves(self):
        for index, cell in enumerate(self.cells):
            if cell is Mark.EMPTY:
                yield index, Mark.X
                yield index, Mark.O

    def play(self, move):
        index, mark = move
        assert self.cells[index] == Mark.EMPTY, "the cell is taken"
        self.cells[index] = mark
        if self.three_in_a_row:
            self.winner = self.player
        self.player = self.player.other

    def outcome(self) -> int | None:
        if self.winner is not None:
            return 1 if self.winner is Side.FIRST else -1
        return 0 if self.full else None
