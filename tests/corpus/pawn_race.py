"""Hexapawn on a larger board: lists built by append, NamedTuple moves, features."""

from typing import NamedTuple

from prunus.games import Game

N = 5
WHITE, BLACK, NOBODY = 0, 1, 2


class Move(NamedTuple):
    source: int
    target: int
    capture: bool = False


class PawnRace(Game):
    weights = (1.0, 0.25, 0.125)

    def __init__(self):
        self.board = [NOBODY] * (N * N)
        for file in range(N):
            self.board[file] = WHITE
            self.board[-1 - file] = BLACK
        self.player = WHITE

    def moves(self):
        result = []
        forward = N if self.player == WHITE else -N
        for square in range(len(self.board)):
            if self.board[square] != self.player:
                continue
            ahead = square + forward
            if self.board[ahead] == NOBODY:
                result.append(Move(square, ahead))
            for side in [-1, 1]:
                if 0 <= square % N + side < N and self.board[ahead + side] == 1 - self.player:
                    result.append(Move(source=square, target=ahead + side, capture=True))
        return result

    def noisy_moves(self):
        return [move for move in self.moves() if move.capture]

    def move_priority(self, move):
        return 10 * move.capture - abs(move.target % N - N // 2)

    def play(self, move):
        self.board[move.source] = NOBODY
        self.board[move.target] = self.player
        self.player = BLACK if self.player == WHITE else WHITE

    def outcome(self):
        if WHITE in self.board[-N:]:
            return 1
        if BLACK in self.board[:N]:
            return -1
        if len(self.moves()) == 0:
            return -1 if self.player == WHITE else 1
        return None

    def features(self):
        advance = 0
        for square, owner in enumerate(self.board):
            if owner == WHITE:
                advance += square // N
            elif owner == BLACK:
                advance -= N - 1 - square // N
        material = self.board.count(WHITE) - self.board.count(BLACK)
        return [material, advance, 1 - 2 * self.player]
