"""A checkers position, and how a move changes it."""

from prunus.games.game import Game
from prunus.games.rules.bitboards import FULL
from prunus.games.rules.checkers.geometry import (
    BLACK,
    BOARD,
    CROWNING,
    WHITE,
    landings_down,
    landings_up,
)
from prunus.games.rules.checkers.move import origin_of, retraced, steps_of

FORTY_MOVES = 80
"""In plies."""


class Board(Game):
    def place(self, black: int, white: int, kings: int, player: int) -> None:
        self.sides = [black, white]
        self.kings = kings
        self.player = player
        self.clock = 0  # plies since the last capture or move of a man
        # The kings' steps since then. At a byte each they copy faster than positions would.
        self.trail = [0] * FORTY_MOVES
        self.recurrences = 0  # of this position
        self.seen_twice = 0  # a digest of those that would now end the game
        self.jumpers = self._find_jumpers()

    @property
    def empty(self) -> int:
        return BOARD ^ self.sides[BLACK] ^ self.sides[WHITE]

    @property
    def rising(self) -> int:
        """The mover's pieces that may go up the numbers."""
        return self.sides[BLACK] if self.player == BLACK else self.sides[WHITE] & self.kings

    @property
    def falling(self) -> int:
        return self.sides[WHITE] if self.player == WHITE else self.sides[BLACK] & self.kings

    @property
    def opponents(self) -> int:
        return self.sides[self.player & 1 ^ 1]

    def _find_jumpers(self) -> int:
        empty, victims = self.empty, self.opponents
        return (
            landings_down(empty, victims) & self.rising | landings_up(empty, victims) & self.falling
        )

    def play(self, move: int) -> None:
        us, origin = self.player & 1, 1 << origin_of(move)
        target, captured = self._follow(move)
        if self.kings & origin and not captured:
            self._remember(move)
        else:
            self.clock = self.seen_twice = 0
        crowned = target if self.kings & origin else target & CROWNING[us]
        self.kings = self.kings & ~(origin | captured) | crowned
        self.sides[us] ^= origin ^ target
        self.sides[us ^ 1] ^= captured
        self.player = us ^ 1
        self.jumpers = self._find_jumpers()
        self.recurrences = self._count_recurrences()

    def _follow(self, move: int) -> tuple[int, int]:
        """Where a move ends and what it captures, as sets."""
        square, captured = origin_of(move), 0
        for step in steps_of(move):
            square += step
            if self.jumpers:
                captured |= 1 << square
                square += step
        return 1 << square, captured

    def _remember(self, step: int) -> None:
        if self.recurrences:
            self.seen_twice ^= self._digest()
        if self.clock < FORTY_MOVES:
            self.trail[self.clock] = step & 255
            self.clock += 1

    def _digest(self) -> int:
        # Only kings have moved, so the two sets tell the positions apart.
        black = (self.sides[BLACK] * 2 + self.player) * 0x9E3779B97F4A7C15 & FULL
        mixed = (black ^ black >> 32 ^ self.sides[WHITE]) * 0x9E3779B97F4A7C15 & FULL
        return mixed ^ mixed >> 32

    def _count_recurrences(self) -> int:
        """Take the steps back in pairs, and count the times that both sides stand as now."""
        count = theirs = ours = 0
        for ply in range(self.clock - 1, 0, -2):
            theirs ^= retraced(self.trail[ply])
            ours ^= retraced(self.trail[ply - 1])
            count += theirs | ours == 0
        return count
