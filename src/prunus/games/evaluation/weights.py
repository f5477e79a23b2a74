"""Learned weights: finding them, checking that they suit a game, and estimating by them."""

from __future__ import annotations

import dataclasses
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from prunus.files.figures import figure_at
from prunus.files.saving import PathLike
from prunus.games.core.contract import SEQUENCES, number_of, payoff_of
from prunus.games.core.errors import RulesError, WeightsError
from prunus.games.core.game import Game, Payoff, defines
from prunus.games.core.options import ALPHA_BETA, MONTE_CARLO
from prunus.games.evaluation import file, slots
from prunus.games.evaluation.inputs import (
    Choice,
    Features,
    Inputs,
    Maybe,
    Member,
    Part,
    Real,
    Row,
    Whole,
)
from prunus.games.evaluation.network import Network, has_viewpoint
from prunus.games.evaluation.nnue import UNAIDED, Nnue, NnueShape, say_beside

Evaluator = tuple[float, ...] | Network | Nnue | None
"""What a search estimates by, if not by the game's own `evaluate`."""

Given = Sequence[float] | PathLike | None

_LONGEST_LIST = 1 << 24


class Checkup(NamedTuple):
    """How far learning had come at some moment: one row of `Weights.history`.

    Attributes:
        seconds: The time spent learning so far.
        games: The number of games learned from so far.
        error: The root mean square difference from the training targets, in units of a typical
            payoff.
        score: The learner's share of the points against the starting player, with the same
            time for each move, from 0 to 1.
        low: The lower end of the 95% interval of `score`.
        high: The upper end of that interval.
    """

    seconds: float
    games: int
    error: float
    score: float
    low: float
    high: float


class Weights(Sequence[float]):
    """What `learn` found: linear weights for a game's features, or a small neural network.

    Get one from `learn` or `Weights.load`. Pass it to a search as `weights`, or make it the
    `weights` of the game's class. As a sequence it has a weight for each feature, or all of a
    network's numbers.

    Attributes:
        game: The name of the class that the weights were learned for.
        training: How they were learned: the method, seed, depth, games, seconds and history.
    """

    def __init__(
        self,
        network: Network | Nnue,
        game: str,
        settings: Mapping[str, str],
        training: Mapping[str, Any],
    ) -> None:
        self._network, self._settings = network, dict(settings)
        self.game = game
        self.training = dict(training)

    @classmethod
    def load(cls, path: PathLike) -> Weights:
        """Read weights that `save` wrote.

        Args:
            path: The file to read.

        Returns:
            The weights. Whether they suit a game is checked when a search uses them.

        Raises:
            WeightsError: The file is damaged, is of another kind, or has a version that this
                release does not read.
            OSError: The file cannot be opened.
        """
        with file.reading(path, "weights") as content:
            return from_content(content)

    def save(self, path: PathLike) -> None:
        """Write the weights as JSON. An existing file is replaced only by a complete one.

        Args:
            path: The file to write.

        Raises:
            OSError: The file cannot be written.
        """
        file.write(path, "weights", to_content(self))

    @property
    def hidden(self) -> int:
        """The number of hidden units, or 0 for linear weights."""
        return self._network.shape.hidden

    @property
    def history(self) -> list[Checkup]:
        """The checkups of the run that learned these weights, earliest first."""
        return [Checkup(*row) for row in self.training.get("history", ())]

    @property
    def verdict(self) -> str:
        """How the player with these weights fared against the starting one, in a few words."""
        if not self.history:
            return "There was no time for a match against the starting player."
        last, seconds = self.history[-1], self.training.get("move_seconds")
        terms = f"{1000 * seconds:g} ms a move" if seconds else f"depth {self.training['depth']}"
        score = (
            f"{last.score:.0%} ({last.low:.0%} to {last.high:.0%}) of the points at {terms} each"
        )
        if last.low > 0.5:
            judgement = "That is a gain."
        elif last.high >= 0.5:
            judgement = "That shows no gain."
        elif isinstance(self._network, Nnue) and self._network.search == UNAIDED:
            judgement = "It is weaker, so best_move plays as it does without these weights."
        else:
            judgement = "It is weaker."
        advice = "" if last.low > 0.5 else " Learn for longer."
        return f"Against the starting player: {score}. {judgement}{advice}"

    @property
    def algorithm(self) -> str | None:
        """The search that `best_move` uses with these weights, or `None` if it ignores them."""
        search = self._network.search if isinstance(self._network, Nnue) else ALPHA_BETA
        return None if search == UNAIDED else ALPHA_BETA if search == ALPHA_BETA else MONTE_CARLO

    def plot(self, path: PathLike) -> None:
        """Draw the score of each checkup against the time spent learning.

        Args:
            path: The file to write. Its suffix, `.png`, `.svg` or `.pdf`, chooses the format.

        Raises:
            ValueError: Matplotlib is not installed, or the suffix is none of those.
            OSError: The file cannot be written.
        """
        rows = [(0, 0.5, 0.5, 0.5), *((c.seconds, c.score, c.low, c.high) for c in self.history)]
        seconds, score, low, high = zip(*rows, strict=True)
        with figure_at(path) as figure:
            figure.set_size_inches(7, 4)
            axes = figure.subplots()
            axes.axhline(0.5, color="0.6", linewidth=0.8)
            axes.fill_between(seconds, low, high, alpha=0.2, linewidth=0, label="95% interval")
            axes.plot(seconds, score, marker="o", markersize=3, clip_on=False)
            axes.set(
                title=f"{self.game} against the starting player, at equal time",
                xlabel="seconds of learning",
            )
            axes.set(ylabel="share of the points", ylim=(0, 1), xlim=(0, None))
            axes.yaxis.set_major_formatter("{x:.0%}")
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(loc="lower right", frameon=False)

    def _to_digest(self) -> dict[str, Any]:
        """What counts as an edit of the rules that hold these weights."""
        return to_content(self) | {"training": None}

    @cached_property
    def _numbers(self) -> tuple[float, ...]:
        return tuple(self._network.numbers.tolist())

    def __len__(self) -> int:
        return self._network.shape.size

    def __getitem__(self, index: Any) -> Any:
        return self._numbers[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self._numbers)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Weights):
            return NotImplemented
        ours, theirs = self._network, other._network
        return ours.shape == theirs.shape and np.array_equal(ours.numbers, theirs.numbers)

    def __hash__(self) -> int:
        return hash(self._network.numbers.tobytes())

    def __copy__(self) -> Weights:
        return self

    def __repr__(self) -> str:
        inputs = self._network.shape.inputs.size
        kind = f"a network of {inputs} inputs and {self.hidden} hidden units"
        return f"<Weights for {self.game}: {kind if self.hidden else f'{inputs} features'}>"


def to_content(weights: Weights) -> dict[str, Any]:
    return {
        "game": weights.game,
        "settings": weights._settings,
        "training": weights.training,
        **file.network_content(weights._network),
    }


def from_content(content: dict[str, Any]) -> Weights:
    network = file.network_from(content)
    return Weights(network, str(content["game"]), content["settings"], content["training"])


def network_of(weights: Weights, game: Any) -> Network | Nnue:
    """Raise `WeightsError` unless they were learned for this game as it is set up."""
    network, name = weights._network, type(game).__name__
    shape = network.shape
    if weights.game not in (base.__name__ for base in type(game).__mro__):
        raise WeightsError(f"these weights were learned for {weights.game}, not for {name}")
    refusal = f"these weights were learned for a {weights.game} with"
    wanted = len(shape.base) if isinstance(shape, NnueShape) else 0
    if wanted := shape.inputs.size if isinstance(shape.inputs, Features) else wanted:
        count = len(list(game.features())) if defines(game, "features") else 0
        if count != wanted:
            raise WeightsError(f"{refusal} {wanted} features, and this has {count}")
    inputs = Features(wanted, defines(game, "sparse_features"))
    if (
        isinstance(network, Network)
        and isinstance(shape.inputs, Features)
        and shape.inputs != inputs
    ):
        network = Network(dataclasses.replace(network.shape, inputs=inputs), network.numbers)
    for key, then in weights._settings.items():
        if (now := repr(getattr(game, key, None))) != then:
            raise WeightsError(f"{refusal} {key}={then}, and this has {key}={now}")
    if isinstance(shape.inputs, Member) and (misfit := _misfit(shape.inputs, game, "self")):
        raise WeightsError(f"{refusal} {misfit}")
    if isinstance(shape.inputs, slots.Encoding) and (misfit := slots.misfit(shape.inputs, game)):
        raise WeightsError(f"{refusal} {misfit}")
    is_seated = shape.heads == heads_for(game, shape.inputs) and shape.outputs in (1, game.players)
    if (shape.hidden and not is_seated) or getattr(shape, "players", game.players) != game.players:
        raise WeightsError(f"{refusal} another number of players, or another use of viewpoint()")
    return network


def heads_for(game: Game, inputs: Inputs | slots.Encoding) -> int:
    """A viewpoint says whose turn it is. Without one, each player to move has outputs apart."""
    view = inputs.view if isinstance(inputs, slots.Encoding) else "features"
    return 1 if has_viewpoint(game, view) else int(game.players) + 1


def _misfit(part: Part | None, value: Any, where: str) -> str | None:
    if isinstance(part, Member):
        key = part.key
        inner = f"{where}.{key}" if isinstance(key, str) else f"{where}[{key}]"
        try:
            member = getattr(value, key) if isinstance(key, str) else value[key]
        except (AttributeError, LookupError, TypeError):
            return f"{inner}, which this lacks"
        return _misfit(part.part, member, inner) or _misfit(part.rest, value, where)
    if isinstance(part, Row):
        if (length := len(value) if hasattr(value, "__len__") else 0) != part.length:
            return f"{part.length} items in {where}, and this has {length}"
        return _misfit(part.part, value[0], f"{where}[0]")
    if isinstance(part, Maybe) and value is not None:
        return _misfit(part.part, value, where)
    if isinstance(part, Choice | Whole | Real) and value is not None:
        known = (part.usual, *part.values) if isinstance(part, Choice) else (0,)
        kinds = {_kind(each) for each in known if each is not None}
        if kinds and _kind(value) not in kinds:
            return f"{kinds.pop()} in {where}, and this has {value!r:.40}: learn them again"
    return None


def _kind(value: object) -> str:
    return "text" if isinstance(value, str) else "a number"


def resolved(given: Given, game: Any) -> Sequence[float] | None:
    if isinstance(given, os.PathLike):
        return _read(os.fspath(given), ())
    return named(given, game) if isinstance(given, str) else given


def named(text: str, game: Any) -> Sequence[float]:
    """One of the game's `named_weights`, `zero`, a JSON list, or a file of that or of `Weights`."""
    known = {} if game is None else game.named_weights
    if text in known:
        return tuple(known[text])
    if text == "zero" and game is not None:
        if not defines(game, "features"):
            raise ValueError(f"zero weights need features(), and {type(game).__name__} has none")
        return (0.0,) * len(list(game.features()))
    if text.startswith("["):
        return _listed(text.encode(), "weights")
    return _read(text, known)


def _read(text: str, known: Iterable[str]) -> Sequence[float]:
    path = Path(text).expanduser()
    try:
        with path.open("rb") as stream:
            data = stream.read(_LONGEST_LIST)
    except OSError as error:
        names = f"; the game's own are called {', '.join(known)}" if known else ""
        raise ValueError(f"{text}: {error.strerror}{names}") from None
    is_list = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")
    return _listed(data, text) if is_list else Weights.load(path)


def _listed(data: bytes, what: str) -> tuple[float, ...]:
    try:
        numbers = json.loads(data, parse_int=float)
    except (ValueError, RecursionError):
        numbers = [None]
    if not all(isinstance(number, float) and math.isfinite(number) for number in numbers):
        raise ValueError(f"{what} must be a list of numbers, such as [1, 0.5]")
    return tuple(numbers)


def weights_of(game: Any, given: Any) -> Evaluator:
    """Return what to estimate by, or `None` for the game's own `evaluate()` or for nothing."""
    given = resolved(given, game)
    learned = game.weights if given is None and not defines(game, "evaluate") else given
    if isinstance(learned, Weights):
        network = network_of(learned, game)
        return network if network.shape.hidden else learned._numbers
    if not defines(game, "features"):
        if given is not None:
            raise RulesError(f"there are weights, but {type(game).__name__} has no features()")
        return None
    if given is None and defines(game, "evaluate"):
        return None
    count = len(list(game.features()))
    weights = game.weights if given is None else given
    if weights is None:
        return (0.0,) * count
    if isinstance(weights, Mapping):
        raise RulesError("weights must be a sequence with a number for each feature")
    if has_viewpoint(game) and any(weights):
        raise RulesError("features with a viewpoint() are for a network: learn one")
    if len(weights) != count:
        raise RulesError(f"there are {len(weights)} weights for {count} features")
    if {float}.issuperset(map(type, weights)) and not math.isnan(sum(weights)):
        return tuple(weights)
    return tuple(number_of(weight, "weights") for weight in weights)


def linear_part(weights: Evaluator) -> tuple[float, ...] | None:
    """The weights by which the rules themselves sum their features, if they do."""
    if isinstance(weights, Nnue):
        return weights.shape.base or None
    return weights if isinstance(weights, tuple) else None


def estimate_of(game: Any, weights: Evaluator) -> Payoff | None:
    """Return the estimate of a position, or `None` if the game offers none."""
    if weights is None:
        return payoff_of(game, game.evaluate(), "evaluate()") if defines(game, "evaluate") else None
    if isinstance(weights, Nnue) and weights.shape.base:
        base = cast(float, estimate_of(game, weights.shape.base))
        return base + say_beside(base / weights.shape.unit) * cast(float, weights.estimate(game))
    if isinstance(weights, Network | Nnue):
        return weights.estimate(game)
    if defines(game, "sparse_features"):
        return _sparse_sum(game, weights)
    features = list(game.features())
    if len(features) != len(weights):
        raise RulesError(f"features() gave {len(features)} numbers here, {len(weights)} before")
    total = 0.0
    for weight, feature in zip(weights, features, strict=True):
        total += weight * number_of(feature, "features()")
    return number_of(total, "the weighted sum of features()")


def _sparse_sum(game: Any, weights: Sequence[float]) -> float:
    due = resting = 0.0  # Two sums take turns, as in compiled rules, so that both round alike.
    for pair in game.sparse_features():
        if not (isinstance(pair, SEQUENCES) and len(pair) == 2):
            raise RulesError(f"sparse_features() must give (index, amount) pairs, not {pair!r}")
        index, amount = pair
        if not (isinstance(index, int | np.integer) and 0 <= index < len(weights)):
            raise RulesError(
                f"sparse_features() gave the index {index!r}, but there are {len(weights)} features"
            )
        due, resting = resting, due + weights[int(index)] * number_of(amount, "sparse_features()")
    return number_of(due + resting, "the weighted sum of sparse_features()")
