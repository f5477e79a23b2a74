"""Three players take coins from the ends of a row: tuples of payoffs."""

from prunus.games import Game

LEFT, RIGHT = 0, 1


class CoinRow(Game):
    players = 3

    def __init__(self, coins=(3, 9, 1, 2, 7, 5, 8, 4, 6, 2)):
        self.coins = list(coins)
        self.lo, self.hi = 0, len(coins)
        self.purses = [0] * self.players
        self.player = 0

    def moves(self):
        left = self.hi - self.lo
        return [(end, n) for end in (LEFT, RIGHT) for n in (1, 2) if n <= left]

    def play(self, move):
        end, n = move
        if end == LEFT:
            taken = self.coins[self.lo : self.lo + n]
            self.lo += n
        else:
            taken = self.coins[self.hi - n : self.hi]
            self.hi -= n
        self.purses[self.player] += sum(taken)
        if n == 2:
            # Greed is taxed, in favour of whoever is poorest.
            poorest = self.purses.index(min(self.purses))
            self.purses[self.player] -= max(taken)
            self.purses[poorest] += max(taken)
        self.player = (self.player + 1) % len(self.purses)

    def outcome(self):
        if self.lo >= self.hi:
            return tuple(self.purses)

    def evaluate(self):
        share = sum(self.coins[self.lo : self.hi]) / 3
        a, b, c = self.purses
        return a + share, b + share, c + share
