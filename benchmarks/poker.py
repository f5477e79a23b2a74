"""Leduc poker: CPU seconds to exploitability 0.001, beside OpenSpiel's CFR+ in C++."""

from itertools import count

import pyspiel

from benchmarks.common import show, timed
from prunus.games import Equilibrium
from prunus.games.rules import Leduc

EXPLOITABILITY, TARGET = 0.001, 5
CHECK_EVERY = 10


def openspiel(name):
    """It is charged for its iterations, and not for measuring how far they got."""
    game = pyspiel.load_game(name)
    solver, total = timed(lambda: pyspiel.CFRPlusSolver(game))
    for iterations in count(1):
        total += timed(solver.evaluate_and_update_policy)[1]
        if iterations % CHECK_EVERY == 0:
            reached = pyspiel.exploitability(game, solver.average_policy())
            if reached <= EXPLOITABILITY:
                return total, iterations


def run():
    Equilibrium.solve(Leduc(), iterations=1)  # Compile.
    found, ours = timed(lambda: Equilibrium.solve(Leduc(), exploitability=EXPLOITABILITY))
    show("Prunus", f"{ours:6.3f} s, {found.iterations} iterations, value {found.value:.5f}")
    # The bundled game has no suits, so the second is the same tree.
    peers = {"with suits": "leduc_poker", "without": "leduc_poker(suit_isomorphism=True)"}
    for label, name in peers.items():
        theirs, iterations = openspiel(name)
        figures = f"{theirs:6.3f} s, {iterations} iterations, ratio {theirs / ours:.0f}"
        show(f"OpenSpiel, {label}", figures, theirs >= TARGET * ours)
