"""Play and solve games whose rules are ordinary Python."""

from prunus.games.checking import Mistake, Report, check
from prunus.games.clock import Clock
from prunus.games.errors import DepthWarning, InterpretedWarning, LimitError, RulesError
from prunus.games.game import CHANCE, Game, legal_moves, parse_move
from prunus.games.options import Options
from prunus.games.result import Result
from prunus.games.search.perft import perft
from prunus.games.search.searcher import Searcher, best_move, solve
from prunus.games.strategy import Strategy, StrategyError

__all__ = [
    "CHANCE",
    "Clock",
    "DepthWarning",
    "Game",
    "InterpretedWarning",
    "LimitError",
    "Mistake",
    "Options",
    "Report",
    "Result",
    "RulesError",
    "Searcher",
    "Strategy",
    "StrategyError",
    "best_move",
    "check",
    "legal_moves",
    "parse_move",
    "perft",
    "solve",
]
