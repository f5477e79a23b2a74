"""What a run of learning starts from: which kind of network, on which inputs."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from prunus.compiler.frontend import liveness
from prunus.compiler.introspection import attributes
from prunus.games.core.contract import payoff_of
from prunus.games.core.errors import LimitError, RulesError
from prunus.games.core.game import Game, defines
from prunus.games.core.hidden import is_hidden
from prunus.games.core.limits import MAX_WEIGHTS
from prunus.games.evaluation.inputs import Features
from prunus.games.evaluation.network import Network, Shape, has_viewpoint
from prunus.games.evaluation.nnue import Nnue, NnueShape
from prunus.games.evaluation.slots import INPUTS, Encoding
from prunus.games.evaluation.survey import encoding_of, random_games
from prunus.games.evaluation.weights import Weights, heads_for, linear_part, weights_of
from prunus.games.learning.deals import Deals
from prunus.games.search.codegen.hooks import HOOKS

_HIDDEN_ON_FEATURES, _HIDDEN_ON_SLOTS = 64, 128


class InitialWeights:
    """The learner begins as a copy of the starting player if it has that shape, or else as 0."""

    learner: Network | Nnue

    def __init__(
        self, game: Any, given: object, hidden: int | None, deals: Deals | None = None
    ) -> None:
        self._game, self._deals, before = game, deals, weights_of(game, given)
        source = game.weights if given is None else given
        self.earlier = source if isinstance(source, Weights) and before is not None else None
        self.settings: dict[str, str] = {}
        self.rival = before
        if isinstance(before, tuple):
            features = Features(len(before), defines(game, "sparse_features"))
            self.rival = Network(Shape(features, 0), before)
        if isinstance(before, Network | Nnue) and hidden in (None, before.shape.hidden):
            assert self.earlier is not None
            self.learner = before
            self.settings = self.earlier._settings
            return
        prefers_slots = hidden and defines(game, INPUTS)
        if defines(game, "features") and not (is_hidden(game) or prefers_slots):
            shape: Shape | NnueShape = self._on_features(hidden)
        else:
            shape = self._on_slots(hidden)
        if shape.size > MAX_WEIGHTS:
            raise LimitError(f"that takes {shape.size:,} weights, and the limit is {MAX_WEIGHTS:,}")
        if isinstance(shape, NnueShape):
            # Only with a swing is it known what such a sum is worth.
            if game.swing and not (game.margin or defines(game, "chances") or is_hidden(game)):
                shape = replace(shape, base=linear_part(before) or ())
            self.learner, self.earlier = Nnue(shape, 0), None
        elif (linear := linear_part(before)) and not shape.hidden:
            self.learner = Network(shape, linear)
        else:
            self.learner, self.earlier = Network(shape, 0), None

    def _on_features(self, hidden: int | None) -> Shape:
        game = self._game
        inputs = Features(len(list(game.features())), defines(game, "sparse_features"))
        if not inputs.size:
            raise RulesError("features() gives no numbers, so there is nothing to learn")
        outputs, obstacle = (
            _outputs(random_games(game, self._deals), is_relative=has_viewpoint(game)),
            "",
        )
        if has_viewpoint(game):
            obstacle = "its features have a viewpoint()"
        elif outputs > 1:
            obstacle = "its payoffs are tuples"
        if obstacle and hidden == 0:
            raise ValueError(f"{type(game).__name__} needs hidden units, because {obstacle}")
        hidden = hidden or _HIDDEN_ON_FEATURES * bool(obstacle)
        return Shape(inputs, hidden, heads_for(game, inputs) if hidden else 1, outputs)

    def _on_slots(self, hidden: int | None) -> NnueShape:
        game = self._game
        if hidden == 0:
            obstacle = "its information is hidden" if is_hidden(game) else "it has no features()"
            raise ValueError(f"{type(game).__name__} needs hidden units, because {obstacle}")
        games = random_games(game, self._deals)
        encoding: Encoding
        encoding, self.settings = encoding_of(games, _unread(games[0]))
        heads = heads_for(game, encoding)
        outputs = _outputs(games, is_relative=heads == 1)
        return NnueShape(encoding, hidden or _HIDDEN_ON_SLOTS, int(game.players), heads, outputs)


def _unread(positions: list[Game]) -> set[str]:
    """As an input, a history would have to stay in the position, and none would ever recur."""
    return set(liveness.unread(positions, set(attributes(positions[-1])), (*HOOKS, "player")))


def _outputs(games: list[list[Game]], *, is_relative: bool) -> int:
    game = games[0][0]
    outcomes = (line[-1].copy().outcome() for line in games)
    if (outcome := next((each for each in outcomes if each is not None), None)) is not None:
        is_tuple = isinstance(payoff_of(game, outcome, "outcome()"), tuple)
    else:
        is_tuple = game.players > 2 or isinstance(game.repetition, tuple | list)
    if is_tuple and is_relative:
        raise RulesError("viewpoint() is for games with one payoff, and this has tuples")
    return int(game.players) if is_tuple else 1
