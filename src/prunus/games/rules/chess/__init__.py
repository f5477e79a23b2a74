"""Chess, on the same hooks as any other game."""

from prunus.games.rules.chess.game import Chess

__all__ = ["Chess"]
