"""Play and solve games whose rules are ordinary Python."""

from prunus.games.errors import DepthWarning, InterpretedWarning, LimitError, RulesError
from prunus.games.game import CHANCE, Game, legal_moves, parse_move
from prunus.games.options import Options
from prunus.games.result import Result

__all__ = [
    "CHANCE",
    "DepthWarning",
    "Game",
    "InterpretedWarning",
    "LimitError",
    "Options",
    "Result",
    "RulesError",
    "legal_moves",
    "parse_move",
]
