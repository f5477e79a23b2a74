"""What a search is asked for, and how the kernels are set up for it."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass

from prunus.games import abi
from prunus.games.game import CHANCE, Game, defines
from prunus.games.kernels import KERNELS
from prunus.games.kernels.scores import MARGIN
from prunus.games.options import Options
from prunus.native.kernel import Kernel


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = math.inf
    depth: int | None = None
    nodes: float = math.inf


@dataclass(frozen=True, kw_only=True)
class Plan:
    game: Game
    original: Game
    """The caller's own instance, of which `game` is a copy."""
    options: Options
    threads: int
    memory: int
    weights: tuple[float, ...] | None
    seed: int | None
    paranoid: bool
    width: int = 0
    """How many numbers a payoff has, or 0 for a plain number."""
    ranking: int
    """The scale to use if estimates are not on the payoffs' own."""

    @property
    def is_maxn(self) -> bool:
        return self.width > 0 and not self.paranoid

    @property
    def kernel(self) -> Kernel:
        return KERNELS["maxn" if self.is_maxn else "negamax"]

    @property
    def has_chance(self) -> bool:
        return defines(self.game, "chances")

    @property
    def scale(self) -> int:
        return MARGIN if self.game.margin or self.has_chance or self.width else self.ranking

    @property
    def hero(self) -> int:
        """Whose payoff the scalar kernel maximises."""
        return max(int(self.game.player), 0) if self.width and self.paranoid else 0

    @property
    def sign(self) -> int:
        """Turns the root's scores into the hero's."""
        return 1 if self.game.player in (self.hero, CHANCE) else -1

    @property
    def source(self) -> int:
        """Which of the game's lists of moves is searched."""
        narrowed = self.options.sufficient_moves and defines(self.game, "sufficient_moves")
        return abi.SUFFICIENT if narrowed else abi.LEGAL

    @property
    def uses_bounds(self) -> bool:
        return self.options.bounds and defines(self.game, "bounds") and not self.width

    def meaning(self) -> object:
        """What stored scores depend on, apart from the rules and the position."""
        game = self.game
        return self.scale, self.hero, self.width, self.weights, game.players, game.repetition

    def configure(self, shared: abi.Worker) -> None:
        game, options = self.game, self.options
        shared.recurse = self.kernel.address
        shared.width, shared.hero = self.width, self.hero
        shared.scale, shared.source, shared.use_bounds = self.scale, self.source, self.uses_bounds
        shared.use_killers, shared.use_history = options.killers, options.history
        shared.use_star2, shared.use_extensions = options.star2, options.extensions
        shared.use_lookahead = options.lookahead
        shared.use_quiescence = options.quiescence and defines(game, "noisy_moves")
        # Averaging opens every window again, so null windows would only repeat work.
        shared.use_pvs = options.pvs and not self.has_chance
        if not options.move_priority:
            shared.prioritise = 0
        if self.seed is not None:
            shared.seed = random.Random(self.seed).getrandbits(62) | 1
        shared.repeats = game.repetition is not None
        if isinstance(game.repetition, tuple | list):
            shared.repetition[: len(game.repetition)] = game.repetition
        elif game.repetition is not None:
            shared.repetition[: game.players] = [game.repetition] * game.players
        # Only between two opposed sides with no dice is a proven value the same on every path.
        shared.trust_table = not (shared.repeats and (self.has_chance or self.is_maxn))
