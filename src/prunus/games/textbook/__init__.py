"""Game search as the textbooks give it: plain Python that can report every step."""

from prunus.games.textbook.algorithms import alphabeta, expectiminimax, maxn, minimax
from prunus.games.textbook.montecarlo import uct
from prunus.games.textbook.node import STAND_PAT
from prunus.games.textbook.regret import cfr
from prunus.games.textbook.steps import Step
from prunus.games.textbook.tracing import Trace, trace
from prunus.games.textbook.tree import Branch, Chance, TreeGame

__all__ = [
    "STAND_PAT",
    "Branch",
    "Chance",
    "Step",
    "Trace",
    "TreeGame",
    "alphabeta",
    "cfr",
    "expectiminimax",
    "maxn",
    "minimax",
    "trace",
    "uct",
]
