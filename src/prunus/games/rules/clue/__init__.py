"""Clue, and deduction from the notes of a real game."""

from prunus.games.rules.clue.game import Clue
from prunus.games.rules.clue.notes import Deduction, deduce

__all__ = ["Clue", "Deduction", "deduce"]
