"""Playing a move as a record writes it."""

from __future__ import annotations

from prunus.games.game import Game, Move, legal_moves, parse_move

NULL_MOVES = ("--", "Z0", "0000", "@@@@", "null")


def play_word(game: Game, word: str) -> list[Move]:
    """Play the move that a word names. Return it, after any forced pass that was left out."""
    try:
        move = parse_move(game, word)
    except ValueError:
        moves = legal_moves(game)
        if len(moves) == 1 and game.notation(moves[0]) == "pass":
            game.play(moves[0])
            game.play(move := parse_move(game, word))
            return [moves[0], move]
        if word in NULL_MOVES:
            raise ValueError(f"{word!r} is a null move, which the rules do not allow") from None
        raise
    game.play(move)
    return [move]
