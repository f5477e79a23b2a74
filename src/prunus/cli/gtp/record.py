"""A game as GTP has it: either colour may move at any time, even after two passes."""

from __future__ import annotations

from dataclasses import dataclass, field

from prunus.games.rules import Go
from prunus.games.rules.go.rules import PASS
from prunus.games.rules.go.text import read_point


@dataclass
class Record:
    size: int = 9
    komi: float = 7.5
    moves: list[tuple[int, int]] = field(default_factory=list)
    """Each with its colour."""

    def position(self, colour: int | None = None) -> Go:
        """With a colour, it is that one's turn, and the game is not over by passes."""
        game = Go(self.size, self.komi)
        for game.player, move in self.moves:
            game.play(move)
        if colour is not None:
            game.passes = min(game.passes, 1) if game.player == colour else 0
            game.player = colour
        return game

    def play(self, colour: int, vertex: str) -> None:
        game = self.position(colour)
        point = read_point(game, vertex)
        try:
            self.moves.append((colour, PASS if point == PASS else game.read_move(vertex)))
        except ValueError:
            raise ValueError("illegal move") from None
