"""Goofspiel, a game of simultaneous bids. Try `prunus game solve examples/goofspiel.py`.

The prizes come up from the lowest up. For each, both players bid one of their cards, and the
higher bid takes it. Player 0 bids first, and player 1 does not see that bid.
"""

from prunus.games import Equilibrium, Game, solve


class Goofspiel(Game):
    margin = True

    def __init__(self, cards=4):
        self.cards = cards
        self.bids = [[0] * cards, [0] * cards]
        self.round = self.lead = self.player = 0

    def moves(self):
        return [card for card in range(1, self.cards + 1) if card not in self.bids[self.player]]

    def play(self, move):
        self.bids[self.player][self.round] = move
        if self.player == 1:
            other = self.bids[0][self.round]
            self.lead += (self.round + 1) * ((other > move) - (other < move))
            self.round += 1
        self.player = 1 - self.player

    def outcome(self):
        return self.lead if self.round == self.cards else None

    def observation(self, player):
        return tuple(self.bids[player] + self.bids[1 - player][: self.round])

    def resample(self, player, random):
        if player == self.player == 1:
            spent = self.bids[0][: self.round]
            left = [card for card in range(1, self.cards + 1) if card not in spent]
            self.bids[0][self.round] = random.choice(left)

    def picture(self, player=None):
        done = zip(self.bids[0], self.bids[1][: self.round], strict=False)
        lines = [f"prize {at + 1}: {a} against {b}" for at, (a, b) in enumerate(done)]
        prize = f"; bid for prize {self.round + 1}" if self.outcome() is None else ""
        return "\n".join([*lines, f"player 0 leads by {self.lead}{prize}"])


if __name__ == "__main__":
    print(solve(Goofspiel()))
    print(Equilibrium.solve(Goofspiel()).probabilities(Goofspiel()))
