"""Toads and Frogs in a functional style: nothing is changed in place, only rebound."""

from prunus.games import Game

TOAD, GAP, FROG = 1, 0, -1


def replaced(items, index, value):
    return items[:index] + (value,) + items[index + 1 :]  # noqa: RUF005


def mirrored(strip):
    return tuple(-animal for animal in reversed(strip))


def hops(strip):
    steps = [(i, i + 1) for i in range(len(strip) - 1) if strip[i : i + 2] == (TOAD, GAP)]
    jumps = [(i, i + 2) for i in range(len(strip) - 2) if strip[i : i + 3] == (TOAD, FROG, GAP)]
    return steps + jumps


class ToadsAndFrogs(Game):
    """The strip is turned round after each move, so the mover always has the toads."""

    def __init__(self, strip=(1, 1, 0, 1, 0, 0, -1, 0, -1, -1)):
        self.strip = tuple(strip)
        self.mine = [0, 0]  # steps and jumps made so far
        self.theirs = [0, 0]
        self.player = 0

    def moves(self):
        return hops(self.strip)

    def play(self, move):
        source, target = move
        self.strip = mirrored(replaced(replaced(self.strip, source, GAP), target, TOAD))
        made = [1, 0] if target - source == 1 else [0, 1]
        self.mine = [old + new for old, new in zip(self.mine, made, strict=True)]
        self.mine, self.theirs = self.theirs, self.mine
        self.player = (1, 0)[self.player]

    def outcome(self):
        return None if hops(self.strip) else (-1, 1)[self.player]

    def evaluate(self):
        room = len(hops(self.strip)) - len(hops(mirrored(self.strip)))
        lead = 2 * room + self.strip[::-1].index(TOAD) - self.strip.index(FROG)
        lead += self.theirs[1] - self.mine[1]
        return -lead if self.player else lead
