"""Connect Four on a list of lists, with generator expressions in any and all."""

from prunus.games import Game

EMPTY = 0
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


class NestedConnect4(Game):
    def __init__(self, rows=4, cols=5):
        self.rows, self.cols = rows, cols
        self.grid = [[EMPTY for _ in range(cols)] for _ in range(rows)]
        self.player = 0

    def moves(self):
        return [c for c, cell in enumerate(self.grid[0]) if cell == EMPTY]

    def play(self, col):
        for row in reversed(self.grid):
            if row[col] == EMPTY:
                row[col] = self.player + 1
                break
        self.player ^= 1

    def inside(self, r, c):
        return 0 <= r < self.rows and 0 <= c < self.cols

    def has_four(self, piece):
        return any(
            all(self.grid[r + i * dr][c + i * dc] == piece for i in range(4))
            for r in range(self.rows)
            for c in range(self.cols)
            if self.grid[r][c] == piece
            for dr, dc in DIRECTIONS
            if self.inside(r + 3 * dr, c + 3 * dc)
        )

    def outcome(self):
        if self.has_four(1):
            return 1
        elif self.has_four(2):
            return -1
        elif all(EMPTY not in row for row in self.grid):
            return 0

    def evaluate(self):
        centre = [row[self.cols // 2] for row in self.grid]
        return 3 * (centre.count(1) - centre.count(2))
