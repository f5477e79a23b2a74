"""For the games with features: their learned weights, and the dense form of sparse features."""

from collections.abc import Iterable
from pathlib import Path

from prunus.games.evaluation.weights import Weights, linear_part


def learned(name: str) -> Weights:
    """The weights in a game's folder. The manual has the command that makes each."""
    return Weights.load(Path(__file__).with_name(name) / f"{name}.weights")


def base_of(weights: Weights) -> tuple[float, ...]:
    """The features' weights that a network was learned on top of."""
    return linear_part(weights._network) or ()


def summed(pairs: Iterable[tuple[int, float]], count: int) -> list[float]:
    amounts = [0.0] * count
    for index, amount in pairs:
        amounts[index] += amount
    return amounts
