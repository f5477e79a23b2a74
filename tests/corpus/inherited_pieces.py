"""A race to the far rank, built up by inheritance: super(), class constants and dicts."""

from prunus.games import Game

PAWN, KNIGHT = 1, 2
SIGN = {0: 1, 1: -1}


class TakingTurns(Game):
    def __init__(self):
        super().__init__()
        self.player = 0
        self.turns = 0

    def play(self, move):
        self.turns += 1
        self.player = self.turns % 2


class Pawns(TakingTurns):
    WIDTH = 4
    HEIGHT = 5
    BACK_RANK = (PAWN, PAWN, PAWN, PAWN)
    WORTH = {PAWN: 1}  # noqa: RUF012

    def __init__(self):
        super().__init__()
        middle = [0] * (self.WIDTH * (self.HEIGHT - 2))
        self.squares = list(self.BACK_RANK) + middle + [-piece for piece in self.BACK_RANK]

    @classmethod
    def on_board(cls, x, y):
        return x in range(cls.WIDTH) and y in range(cls.HEIGHT)

    @staticmethod
    def belongs(piece, player):
        return piece * SIGN[player] > 0

    def leaps(self, source, dx, dy):
        y, x = divmod(source, self.WIDTH)
        x, y = x + dx, y + dy * SIGN[self.player]
        if self.on_board(x, y) and not self.belongs(self.squares[y * self.WIDTH + x], self.player):
            yield source, y * self.WIDTH + x

    def piece_moves(self, source):
        for dx in (-1, 0, 1):
            yield from self.leaps(source, dx, dy=1)

    def moves(self):
        for source, piece in enumerate(self.squares):
            if self.belongs(piece, self.player):
                yield from self.piece_moves(source)

    def play(self, move):
        source, target = move
        self.squares[target] = self.squares[source]
        self.squares[source] = 0
        super().play(move)

    def outcome(self):
        if max(self.squares[-self.WIDTH :]) > 0:
            return 1
        if min(self.squares[: self.WIDTH]) < 0:
            return -1
        if not any(True for _ in self.moves()):
            return -SIGN[self.player]
        return None

    def evaluate(self):
        return sum(self.WORTH.get(p, 0) - self.WORTH.get(-p, 0) for p in self.squares)


class KnightsAndPawns(Pawns):
    BACK_RANK = (KNIGHT, PAWN, PAWN, KNIGHT)
    WORTH = {PAWN: 1, KNIGHT: 3}  # noqa: RUF012
    JUMPS = [(-2, 1), (-1, 2), (1, 2), (2, 1)]  # noqa: RUF012

    def piece_moves(self, source):
        if abs(self.squares[source]) == KNIGHT:
            for dx, dy in self.JUMPS:
                yield from self.leaps(source, dx, dy)
        else:
            yield from super().piece_moves(source)

    def evaluate(self):
        return 10 * super().evaluate() + SIGN[self.player]
