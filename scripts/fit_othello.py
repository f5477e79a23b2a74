"""Fit Othello's weights by self-play, from zero, and print them as `weights.txt`.

python scripts/fit_othello.py > fitted.txt
"""

import random
import sys

import numpy as np

from prunus.games import Options, Searcher
from prunus.games.rules import Othello
from prunus.games.rules.othello.evaluation import FEATURES, FIRST_PATTERN, STAGES, TERMS

ROUNDS = ((80, 2), (150, 3), (400, 4), (1500, 5))
"""The games of each round, and the depth of their searches."""
FULL_WIDTH = Options(selective=False, aspiration=False)
SOLVED_FROM = 12
RANDOM_SHARE = 0.15
LAMBDA = 0.8
TERM_RIDGE, PATTERN_RIDGE, SMOOTHING = 5.0, 25.0, 50.0


def play(searcher, depth, rng):
    """Return a game's positions, each with its value and whether a random move came next."""
    game, steps = Othello(), []
    for _ in range(rng.randint(4, 12)):
        play_at_random(game, rng)
    while game.outcome() is None:
        ending = game.empty.bit_count() <= SOLVED_FROM
        result = searcher.best_move(game, depth=2 * SOLVED_FROM if ending else depth)
        strays = not ending and rng.random() < RANDOM_SHARE
        # The positions along the best line share its value, which saves searches.
        for move in result.line[: None if ending else 2]:
            steps.append((list(game.sparse_features()), result.value, strays))
            game.play(move)
        if ending:
            break
        if strays:
            play_at_random(game, rng)
    return steps


def play_at_random(game, rng):
    if game.outcome() is None:
        game.play(rng.choice(list(game.moves())))


def with_targets(steps):
    """TD(lambda): blend each value with the later ones, up to the next random move."""
    target = None
    for pairs, value, strays in reversed(steps):
        target = value if strays or target is None else value + LAMBDA * (target - value)
        yield pairs, target


def normal_equations(examples):
    gram, moments = np.zeros((FEATURES, FEATURES)), np.zeros(FEATURES)
    for pairs, target in examples:
        indices, amounts = map(np.array, zip(*pairs, strict=True))
        np.add.at(gram.ravel(), indices[:, None] * FEATURES + indices, np.outer(amounts, amounts))
        np.add.at(moments, indices, amounts * target)
    return gram, moments


def penalty():
    """Keep weights small, and those of a term alike from stage to stage."""
    matrix = np.eye(FEATURES) * PATTERN_RIDGE
    steps = np.diff(np.eye(STAGES), axis=0)
    one_term = TERM_RIDGE * np.eye(STAGES) + SMOOTHING * steps.T @ steps
    matrix[:FIRST_PATTERN, :FIRST_PATTERN] = np.kron(np.eye(len(TERMS)), one_term)
    return matrix


def fit():
    rng, weights = random.Random(0), np.zeros(FEATURES)
    for games, depth in ROUNDS:
        searcher = Searcher(weights=weights.tolist(), memory=8, options=FULL_WIDTH)
        examples = (pair for _ in range(games) for pair in with_targets(play(searcher, depth, rng)))
        gram, moments = normal_equations(examples)
        weights = np.linalg.solve(gram + penalty(), moments).round(2) + 0.0
        print(f"played {games} games at depth {depth}", file=sys.stderr)
    return weights


def show(weights):
    print("# Written by scripts/fit_othello.py. Terms, from the full board to the start:")
    for name, row in zip(TERMS, weights[:FIRST_PATTERN].reshape(-1, STAGES), strict=True):
        print(*(f"{weight:6.2f}" for weight in row), f" # {name}")
    print("# Patterns of an edge:")
    for start in range(FIRST_PATTERN, FEATURES, 14):
        print(*(f"{weight:6.2f}" for weight in weights[start : start + 14]))


if __name__ == "__main__":
    show(fit())
