"""Putting a network's hooks in the place of the rules' own."""

from __future__ import annotations

from prunus.games.core import abi
from prunus.games.core.game import Game, defines
from prunus.games.evaluation.network import Network
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.weights import Evaluator
from prunus.games.search.kernels import network, nnue
from prunus.native.kernel import native


def has_policy(game: Game, weights: Evaluator) -> bool:
    """A game that tells noisy moves from quiet ones orders them by what it knows of captures."""
    return isinstance(weights, Nnue) and not defines(game, "noisy_moves")


def unit_of(weights: Evaluator) -> float:
    """A typical payoff, as the estimates count it."""
    return weights.shape.unit if isinstance(weights, Network | Nnue) else 1.0


def hooks_of(game: Game, weights: Evaluator) -> tuple[int, int]:
    """Load the `estimate` and the `prioritise` hook. Either is 0 where the game's own stays."""
    if isinstance(weights, Network):
        return native(network.evaluate).address, 0
    if isinstance(weights, Nnue):
        policy = native(nnue.policy).address if has_policy(game, weights) else 0
        return native(nnue.value).address, policy
    return 0, 0


def install(shared: abi.Worker, game: Game, weights: Network | Nnue) -> None:
    shared.estimate, policy = hooks_of(game, weights)
    shared.network, shared.prioritise = weights.address, policy or shared.prioritise
