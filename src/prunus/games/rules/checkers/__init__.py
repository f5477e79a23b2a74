"""English checkers, on the same hooks as any other game."""

from prunus.games.rules.checkers.game import Checkers

__all__ = ["Checkers"]
