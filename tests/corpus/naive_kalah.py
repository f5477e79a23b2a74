"""Kalah as a first attempt: one list, slices and sum."""

from prunus.games import Game


class NaiveKalah(Game):
    margin = True

    def __init__(self, houses=6, seeds=4):
        self.houses = houses
        self.board = ([seeds] * houses + [0]) * 2
        self.player = 0

    def moves(self):
        start = self.player * (self.houses + 1)
        return [i for i in range(start, start + self.houses) if self.board[i] > 0]

    def play(self, move):
        board = self.board
        n = self.houses
        my_store = n if self.player == 0 else 2 * n + 1
        their_store = 2 * n + 1 if self.player == 0 else n

        seeds = board[move]
        board[move] = 0
        pit = move
        while seeds > 0:
            pit = (pit + 1) % len(board)
            if pit != their_store:
                board[pit] += 1
                seeds -= 1

        if pit == my_store:
            return
        if my_store - n <= pit < my_store and board[pit] == 1:
            opposite = 2 * n - pit
            board[my_store] += board[opposite] + 1
            board[pit] = board[opposite] = 0
        self.player = 1 - self.player

    def outcome(self):
        n = self.houses
        if sum(self.board[:n]) == 0 or sum(self.board[n + 1 : -1]) == 0:
            return sum(self.board[: n + 1]) - sum(self.board[n + 1 :])
        return None

    def evaluate(self):
        return self.board[self.houses] - self.board[-1]
