"""A small gomoku as a NumPy user writes it: slices, np.all and diagonals."""

import numpy as np

from prunus.games import Game


def has_line(window, stone):
    for i in range(window.shape[0]):
        if np.all(window[i, :] == stone) or (window[:, i] == stone).all():
            return True
    return np.all(np.diag(window) == stone) or np.all(np.fliplr(window).diagonal() == stone)


class ArrayGomoku(Game):
    def __init__(self, size=4, k=3):
        self.size = size
        self.k = k
        self.board = np.zeros((size, size), dtype=np.int8)
        self.board[0, 0] = self.board[-1, -1] = 1
        self.board[0, -1] = self.board[-1, 0] = -1
        self.player = 0
        self.winner = 0

    def moves(self):
        for r, c in np.argwhere(self.board == 0):
            yield int(r), int(c)

    def play(self, move):
        stone = 1 if self.player == 0 else -1
        self.board[move] = stone
        r, c = move
        k = self.k
        for top in range(max(0, r - k + 1), min(r, self.size - k) + 1):
            for left in range(max(0, c - k + 1), min(c, self.size - k) + 1):
                if has_line(self.board[top : top + k, left : left + k], stone):
                    self.winner = stone
        self.player = 1 - self.player

    def outcome(self):
        if self.winner:
            return self.winner
        return None if np.any(self.board == 0) else 0

    def evaluate(self):
        return float(self.board[1:-1, 1:-1].sum()) / np.count_nonzero(self.board)
