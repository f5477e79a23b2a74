"""Static exchange evaluation: what a capture wins once both sides have taken back on its square."""

from prunus.games.rules.chess.board import Board
from prunus.games.rules.chess.geometry import KING, PAWN

VALUES = [100, 320, 320, 500, 950, 20_000, 0]
"""By kind, and nothing for an empty square."""


def exchange(board: Board, piece: int, origin: int, target: int, gain: int) -> int:
    """The net of a move that takes `gain` and leaves `piece` on the target. Pins are ignored."""
    side, occupied = board.player & 1, board.occupied ^ 1 << origin
    # Either side may stop taking, so the result lies in a range that narrows as the pieces go.
    least, most, balance = -VALUES[KING], gain, gain
    while True:
        side ^= 1
        ours = side == board.player
        balance += VALUES[piece] if ours else -VALUES[piece]
        pointless = balance <= least if ours else balance >= most
        if pointless or not (attackers := board.attackers(side, target, occupied)):
            return least if ours else most
        least, most = (least, min(most, balance)) if ours else (max(least, balance), most)
        piece = PAWN
        while not attackers & board.pieces[piece]:
            piece += 1
        cheapest = attackers & board.pieces[piece]
        occupied ^= cheapest & -cheapest
