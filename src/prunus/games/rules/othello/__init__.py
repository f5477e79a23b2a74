"""Othello, on the same hooks as any other game."""

from prunus.games.rules.othello.game import Othello

__all__ = ["Othello"]
