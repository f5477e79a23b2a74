"""Thin Ice: two knights leap about a frozen pond, and each square they leave melts.

Whoever cannot leap falls in.
"""

from prunus.games import Game, best_move

ICE, WATER, KNIGHTS = 0, 8, (1, 2)
LEAPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


class ThinIce(Game):
    def __init__(self, size=7):
        self.pond = [[ICE] * size for _ in range(size)]
        self.pond[0][0], self.pond[-1][-2] = KNIGHTS
        self.rows, self.columns = [0, size - 1], [0, size - 2]
        self.player = 0

    def leaps(self, player):
        size = len(self.pond)
        for down, right in LEAPS:
            row, column = self.rows[player] + down, self.columns[player] + right
            if 0 <= row < size and 0 <= column < size and self.pond[row][column] == ICE:
                yield row, column

    def room(self, player):
        return sum(1 for _ in self.leaps(player))

    def moves(self):
        return self.leaps(self.player)

    def play(self, move):
        row, column = move
        self.pond[self.rows[self.player]][self.columns[self.player]] = WATER
        self.pond[row][column] = KNIGHTS[self.player]
        self.rows[self.player], self.columns[self.player] = row, column
        self.player = 1 - self.player

    def outcome(self):
        if self.room(self.player) == 0:
            return 1 if self.player == 1 else -1

    def evaluate(self):  # a guess for player 0, where the search cannot see the end
        return self.room(0) - self.room(1)


if __name__ == "__main__":
    game = ThinIce()
    print(game.picture())
    print(best_move(game, seconds=1))
