"""Which algorithm suits a game, and why another does not."""

from __future__ import annotations

from prunus.games.algorithm import ADVICE, ALPHA_BETA, MONTE_CARLO, SAMPLING, Algorithm, name_of
from prunus.games.errors import AlgorithmError
from prunus.games.game import CHANCE, Game, defines
from prunus.games.hidden import is_hidden, refuse_hidden
from prunus.games.search.loading import warn
from prunus.games.search.plan import Limits, Plan

BLEND = "blend"
"""Alpha-beta to look for a proof, and then Monte Carlo tree search."""


def choose(asked: Algorithm, plan: Plan, limits: Limits, *, is_weighted: bool) -> str:
    """Return an algorithm's name, or `BLEND`. `is_weighted` if the caller gave the weights."""
    name = name_of(asked) or _unasked(plan, limits, is_weighted)
    _require_fit(name, plan.game)
    if name in (MONTE_CARLO, ADVICE) and limits.depth is not None:
        raise AlgorithmError(f"{name} has no depth to stop at: give seconds or nodes")
    if name == ADVICE and not _takes_advice(plan):
        raise AlgorithmError("advice needs a game with advise(), a player to move, and no among")
    if plan.paranoid and name != ALPHA_BETA:
        raise AlgorithmError(f"{name} cannot be paranoid: that is a way of alpha-beta")
    if is_weighted and name in (MONTE_CARLO, ADVICE):
        warn(f"{name} makes no use of the weights; a search with a depth does", UserWarning)
    return name


def _unasked(plan: Plan, limits: Limits, is_weighted: bool) -> str:
    game, preferred = plan.game, name_of(plan.game.algorithm)
    is_particular = limits.depth is not None or plan.paranoid or is_weighted
    if _takes_advice(plan) and not (is_particular or preferred):
        return ADVICE
    if is_hidden(game):
        return (preferred or MONTE_CARLO) if limits.depth is None else SAMPLING
    if is_particular:
        return ALPHA_BETA
    if preferred:
        return preferred
    if _has_evaluation(plan):
        return ALPHA_BETA
    return MONTE_CARLO if defines(game, "playout_move") else BLEND


def _takes_advice(plan: Plan) -> bool:
    return defines(plan.game, "advise") and plan.game.player != CHANCE and plan.among is None


def _has_evaluation(plan: Plan) -> bool:
    if isinstance(plan.weights, tuple):
        return any(plan.weights)
    return plan.weights is not None or defines(plan.game, "evaluate")


def _require_fit(name: str, game: Game) -> None:
    title = type(game).__name__
    if name == ALPHA_BETA:
        refuse_hidden(game, name)
    elif name == SAMPLING and not is_hidden(game):
        raise AlgorithmError(f"sampling has nothing to draw: {title} has no observation()")
    elif name == SAMPLING and game.player == CHANCE:
        raise AlgorithmError("sampling takes the view of the player to move, but chance is next")
    elif is_hidden(game) and not defines(game, "resample"):
        raise AlgorithmError(
            f"{name} must imagine what a player cannot see, so {title} needs "
            "resample(player, random)"
        )
