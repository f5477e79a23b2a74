"""The hooks that the search calls."""

from collections.abc import Iterator
from typing import ClassVar

from prunus.games.rules import bitboards
from prunus.games.rules.bitboards import several
from prunus.games.rules.chess import evaluation, move_generation, move_ordering, notation
from prunus.games.rules.chess.attacks import BISHOP, BLACK, KING, KNIGHT, LIGHT, PAWN, WHITE
from prunus.games.rules.chess.board import FIFTY_MOVES, NULL, Board
from prunus.games.rules.chess.evaluation import WEIGHTS
from prunus.games.rules.features import base_of, learned, summed

_CLOCK_MATTERS_FROM = 50
"""Keys tell clocks apart only from here, or the table would hardly find an estimate again."""


class Chess(Board):
    """Chess. White is player 0, a win pays 1, and estimates are in hundredths of a pawn.

    Threefold repetition, fifty moves without progress and insufficient material are draws at once,
    with no claim. `moves` and `read_move` go on past those draws, as recorded games do. Moves are
    written in UCI's coordinates, and read in those or in SAN. The game comes with learned weights.

    Args:
        position: A FEN, the moves played, or as in UCI a FEN, the word `moves` and moves.

    Raises:
        ValueError: The text describes no legal position.
    """

    repetition = 0
    weights = learned("chess")
    named_weights: ClassVar = {"hand-set": tuple(WEIGHTS), "linear": base_of(weights)}
    swing = 80
    perft_past_outcome = True

    def __init__(self, position: str = notation.START) -> None:
        notation.read_fen(self, notation.START)
        self.setup(position)

    def moves(self) -> Iterator[int]:
        yield from move_generation.noisy_moves(self)
        yield from move_generation.quiet_moves(self)

    def outcome(self) -> int | None:
        if not move_generation.can_move(self):
            return 0 if not self.checkers else 1 if self.player == BLACK else -1
        if self.recurrences >= 2 or self.clock >= FIFTY_MOVES or self._cannot_mate():
            return 0
        return None

    def _cannot_mate(self) -> bool:
        """Whether the kings have only one knight between them, or only bishops of one colour."""
        knights, bishops = self.pieces[KNIGHT], self.pieces[BISHOP]
        if self.pieces[PAWN] or self.straight:
            return False
        if knights:
            return not several(knights | bishops)
        return not (bishops & LIGHT and bishops & ~LIGHT)

    def key(self) -> tuple[int, ...]:
        pawns, knights, bishops, rooks, queens, kings = self.pieces
        return (
            self.sides[WHITE],
            # Three bits tell the kinds apart.
            pawns | bishops | queens,
            knights | bishops | kings,
            rooks | queens | kings,
            self.castling | self.en_passant,
            self.seen_twice ^ max(self.clock, _CLOCK_MATTERS_FROM),
        )

    def plies_to_draw(self) -> int:
        return FIFTY_MOVES - self.clock

    def noisy_moves(self) -> Iterator[int]:
        return move_generation.noisy_moves(self)

    def quiet_moves(self) -> Iterator[int]:
        return move_generation.quiet_moves(self)

    def null_moves(self) -> Iterator[int]:
        """With only pawns to move, a pass is too often better than any move."""
        if self.sides[self.player] & ~(self.pieces[PAWN] | self.pieces[KING]):
            yield NULL

    def in_check(self) -> bool:
        return self.checkers != 0

    def move_priority(self, move: int) -> int:
        return move_ordering.priority(self, move)

    def sparse_features(self) -> Iterator[tuple[int, float]]:
        return evaluation.features(self)

    def features(self) -> list[float]:
        return summed(self.sparse_features(), len(WEIGHTS))

    def inputs(self) -> list[int]:
        """The squares as the mover sees them, mirrored so that their king is on the left."""
        us, squares = self.player & 1, [0] * 64
        flip, theirs = 56 * us ^ 7 * (self.king(us) >> 2 & 1), self.sides[us ^ 1]
        for square in bitboards.squares(self.occupied):
            squares[square ^ flip] = 1 + self.kinds[square] + 6 * (theirs >> square & 1)
        return squares

    def viewpoint(self) -> int:
        return self.player

    def notation(self, move: int) -> str:
        return notation.uci(move)

    def san(self, move: int) -> str:
        """Write a move in standard algebraic notation (SAN).

        Args:
            move: A legal move of this position, as `legal_moves` or `parse_move` gives it.

        Returns:
            Text such as `Nf3`, `O-O` or `e8=Q#`.
        """
        return notation.san(self, move)

    def readable(self, move: int) -> str:
        return self.san(move) if move in self.moves() else self.notation(move)

    def read_move(self, text: str) -> int:
        return notation.read(self, text)

    def fen(self) -> str:
        """Return the position in Forsyth-Edwards notation, with all six fields."""
        return notation.write_fen(self)

    def setup_text(self) -> str:
        return self.fen()

    def setup(self, text: str) -> None:
        """Read a FEN, moves, or as in UCI a FEN, the word `moves`, and moves."""
        start, _, moves = text.partition("moves") if "/" in text else ("", "", text)
        if start:
            notation.read_fen(self.copy(), start)  # A refusal leaves the position as it was.
            notation.read_fen(self, start)
        for number, word in enumerate(moves.split(), 1):
            try:
                self.play(self.read_move(word))
            except ValueError as error:
                raise ValueError(f"move {number}: {error}") from None

    def picture(self) -> str:
        ranks = [f"{8 - at}  {' '.join(row)}" for at, row in enumerate(notation.rows(self))]
        mover = "White" if self.player == WHITE else "Black"
        return "\n".join([*ranks, "", "   a b c d e f g h", f"{mover} to move"])
