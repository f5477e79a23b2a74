"""The position, and the rules that change it."""

from collections.abc import Iterator

from prunus.games.game import Game
from prunus.games.rules.bitboards import squares
from prunus.games.rules.othello.flipping import flips, playable
from prunus.games.rules.othello.geometry import PASS, Geometry

BLACK, WHITE = 0, 1


class Board(Game):
    """A move is a square's number, or `PASS`."""

    def __init__(self, size: int = 8) -> None:
        self.geometry = Geometry(size)
        self.size = size
        first = 9 * (size // 2 - 1)
        white = 1 << first | 1 << first + 9
        self.place(self.geometry.centre & ~white, white, BLACK)

    def place(self, mine: int, theirs: int, player: int) -> None:
        """Set the position. "Mine" are the discs of the player to move."""
        self.mine, self.theirs, self.player = mine, theirs, player
        self.legal = playable(mine, theirs, self.empty)

    @property
    def empty(self) -> int:
        return self.geometry.board & ~(self.mine | self.theirs)

    @property
    def black(self) -> int:
        return self.mine if self.player == BLACK else self.theirs

    @property
    def white(self) -> int:
        return self.theirs if self.player == BLACK else self.mine

    def moves(self) -> Iterator[int]:
        if not self.legal:
            yield PASS
        yield from squares(self.legal)

    def play(self, move: int) -> None:
        mine, theirs = (self.mine, self.theirs) if move == PASS else self.discs_after(move & 63)
        self.place(theirs, mine, self.player ^ 1)

    def discs_after(self, square: int) -> tuple[int, int]:
        flipped = flips(self.mine, self.theirs, square)
        return self.mine | flipped | 1 << square, self.theirs ^ flipped

    def outcome(self) -> int | None:
        if self.legal or playable(self.theirs, self.mine, self.empty):
            return None
        return final_margin(self.black, self.white, self.empty)


def final_margin(mine: int, theirs: int, empty: int) -> int:
    """My lead at the end of the game. The empty squares go to the winner."""
    lead = mine.bit_count() - theirs.bit_count()
    return lead + empty.bit_count() * ((lead > 0) - (lead < 0))
