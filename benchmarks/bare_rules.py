"""Connect Four and Othello on lists of lists, as a newcomer might write them: rules alone."""

from prunus.games import Game

DIRS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


class Reversi(Game):
    def __init__(self):
        self.board = [[0] * 8 for _ in range(8)]
        self.board[3][3] = self.board[4][4] = 2
        self.board[3][4] = self.board[4][3] = 1
        self.player = 0
        self.passes = 0

    def run(self, r, c, dr, dc):
        me, n = self.player + 1, 0
        r, c = r + dr, c + dc
        while 0 <= r < 8 and 0 <= c < 8 and self.board[r][c] == 3 - me:
            r, c, n = r + dr, c + dc, n + 1
        return n if 0 <= r < 8 and 0 <= c < 8 and self.board[r][c] == me else 0

    def moves(self):
        found = [
            (r, c)
            for r in range(8)
            for c in range(8)
            if self.board[r][c] == 0 and any(self.run(r, c, dr, dc) for dr, dc in DIRS)
        ]
        return found or [None]

    def play(self, move):
        if move is None:
            self.passes += 1
        else:
            r, c = move
            for dr, dc in DIRS:
                for i in range(1, self.run(r, c, dr, dc) + 1):
                    self.board[r + i * dr][c + i * dc] = self.player + 1
            self.board[r][c] = self.player + 1
            self.passes = 0
        self.player = 1 - self.player

    def outcome(self):
        if self.passes < 2:
            return None
        lead = sum(row.count(1) - row.count(2) for row in self.board)
        return (lead > 0) - (lead < 0)


class Four(Game):
    def __init__(self):
        self.board = [[0] * 7 for _ in range(6)]
        self.player = 0
        self.winner = None
        self.count = 0

    def moves(self):
        return [c for c in range(7) if self.board[5][c] == 0]

    def play(self, c):
        r = 0
        while self.board[r][c]:
            r += 1
        me = self.board[r][c] = self.player + 1
        for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1)):
            n = 1
            for s in (1, -1):
                y, x = r + s * dr, c + s * dc
                while 0 <= y < 6 and 0 <= x < 7 and self.board[y][x] == me:
                    n += 1
                    y, x = y + s * dr, x + s * dc
            if n >= 4:
                self.winner = self.player
        self.count += 1
        self.player = 1 - self.player

    def outcome(self):
        if self.winner is not None:
            return 1 - 2 * self.winner
        return 0 if self.count == 42 else None
