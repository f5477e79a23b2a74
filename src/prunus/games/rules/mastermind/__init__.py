"""Mastermind, and its solution by minimax over the codes that are still possible."""

from prunus.games.rules.mastermind.breaking import Census
from prunus.games.rules.mastermind.game import Mastermind

__all__ = ["Census", "Mastermind"]
