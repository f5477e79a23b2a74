"""Play and solve games whose rules are ordinary Python.

Write the rules as a subclass of `Game`, or take a game from `prunus.games.rules`. Then `best_move`
chooses a move, `solve` finds the exact value, `learn` learns an evaluation, and `check` looks for
mistakes in the rules.
"""

from prunus.games.checking import Mistake, Report, check
from prunus.games.core.errors import (
    AlgorithmError,
    DepthWarning,
    DivergenceError,
    InterpretedWarning,
    LimitError,
    RulesError,
    StrategyError,
    WeightsError,
)
from prunus.games.core.game import CHANCE, Display, Game, legal_moves, parse_move
from prunus.games.core.options import MCTS, Clock, Options
from prunus.games.core.result import Candidate, Result
from prunus.games.evaluation.weights import Checkup, Weights
from prunus.games.learning import learn
from prunus.games.search.alphabeta.perft import perft
from prunus.games.search.cfr import Equilibrium
from prunus.games.search.searcher import Searcher, best_move, solve
from prunus.games.strategy import Strategy

__all__ = [
    "CHANCE",
    "MCTS",
    "AlgorithmError",
    "Candidate",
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


# These import the boards only when a notebook draws, which saves start-up time.
def _position_svg(game: Game) -> str:
    from prunus.games.boards.notebook import position_svg

    return position_svg(game)


def _result_html(result: Result, game: Game, paranoid: bool) -> str:
    from prunus.games.boards.notebook import result_html

    return result_html(result, game, paranoid)


Display.position, Display.result = _position_svg, _result_html
