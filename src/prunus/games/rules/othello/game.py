"""The hooks that the search calls."""

from prunus.games.rules.othello import text as texts
from prunus.games.rules.othello.board import BLACK, Board
from prunus.games.rules.othello.flipping import playable
from prunus.games.rules.othello.geometry import PASS
from prunus.games.rules.othello.stability import stable


class Othello(Board):
    """Othello on a board of 8, 6 or 4 squares a side. Black is player 0.

    The payoff is Black's lead in discs, with the empty squares going to the winner. A player who
    has no move plays `pass`.
    """

    margin = True
    weights = (1.0, 8.0)

    def key(self) -> tuple[int, int]:
        return self.mine, self.theirs

    def bounds(self) -> tuple[int, int]:
        fixed, cells = stable(self.geometry, self.mine, self.theirs), self.geometry.cells
        black, white = (fixed & self.black).bit_count(), (fixed & self.white).bit_count()
        return 2 * black - cells, cells - 2 * white

    def move_priority(self, move: int) -> int:
        if move == PASS:
            return 0
        mine, theirs = self.discs_after(move & 63)
        replies = playable(theirs, mine, self.geometry.board & ~(mine | theirs))
        return -replies.bit_count() - (replies & self.geometry.corners).bit_count()

    def features(self) -> list[float]:
        sign, corners = 1 if self.player == BLACK else -1, self.geometry.corners
        replies = playable(self.theirs, self.mine, self.empty)
        return [
            sign * (self.legal.bit_count() - replies.bit_count()),
            (self.black & corners).bit_count() - (self.white & corners).bit_count(),
        ]

    def notation(self, move: int) -> str:
        return texts.name(move)

    def read_move(self, text: str) -> int:
        return texts.read_move(self, text)

    def obf(self) -> str:
        """Return the position as `setup` reads it: the squares from a1 on, and the side to move."""
        return texts.obf(self)

    def setup(self, text: str) -> None:
        """Read a line of an OBF file, or moves such as `f5d6c3`."""
        trial = self.copy()  # A refusal leaves the position as it was.
        texts.read(trial, text)
        self.place(trial.mine, trial.theirs, trial.player)

    def picture(self) -> str:
        return texts.picture(self)
