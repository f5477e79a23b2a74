"""Play and solve games whose rules are ordinary Python."""

from prunus.games.algorithm import MCTS
from prunus.games.checking import Mistake, Report, check
from prunus.games.clock import Clock
from prunus.games.equilibrium import Equilibrium
from prunus.games.errors import (
    AlgorithmError,
    DepthWarning,
    DivergenceError,
    InterpretedWarning,
    LimitError,
    RulesError,
    StrategyError,
    WeightsError,
)
from prunus.games.evaluation.weights import Checkup, Weights
from prunus.games.game import CHANCE, Game, legal_moves, parse_move
from prunus.games.learning import learn
from prunus.games.options import Options
from prunus.games.result import Result
from prunus.games.search.perft import perft
from prunus.games.searcher import Searcher, best_move, solve
from prunus.games.strategy import Strategy

__all__ = [
    "CHANCE",
    "MCTS",
    "AlgorithmError",
    "Checkup",
    "Clock",
    "DepthWarning",
    "DivergenceError",
    "Equilibrium",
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
    "Weights",
    "WeightsError",
    "best_move",
    "check",
    "learn",
    "legal_moves",
    "parse_move",
    "perft",
    "solve",
]
