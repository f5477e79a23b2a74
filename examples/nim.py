"""Nim: take any number of sticks from one heap. Whoever takes the last stick wins."""

from prunus.games import Game, solve


class Nim(Game):
    def __init__(self, heaps=(3, 4, 5)):
        self.heaps = list(heaps)
        self.player = 0  # who moves: 0, 1, ... or CHANCE

    def moves(self):  # yield or return them
        for heap, size in enumerate(self.heaps):
            for take in range(1, size + 1):
                yield heap, take

    def play(self, move):  # changes self; there is no undo to write
        heap, take = move
        self.heaps[heap] -= take
        self.player = 1 - self.player

    def outcome(self):  # None until the game ends, then player 0's payoff
        if not any(self.heaps):
            return 1 if self.player == 1 else -1


if __name__ == "__main__":
    print(solve(Nim()))
