"""What a search is asked for, and how the kernels are set up for it."""

from __future__ import annotations

import ast
import math
import random
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from prunus.games.core import abi
from prunus.games.core.contract import defined, ends_at_repetition
from prunus.games.core.errors import RulesError
from prunus.games.core.game import CHANCE, Game, Move
from prunus.games.core.options import ALPHA_BETA, Clock, Options
from prunus.games.core.position import identity
from prunus.games.core.scores import MARGIN, RANKED, TIMED, fits, payoff_score
from prunus.games.evaluation.weights import Evaluator
from prunus.games.search.runtime.builds import Build
from prunus.games.search.runtime.networks import has_policy, unit_of
from prunus.games.search.runtime.rules import InterpretedRules
from prunus.games.search.runtime.worker import HistoryKeys, Rules
from prunus.native.source import NoSourceError, syntax_of

_UNKNOWN = (-math.inf, math.inf)
_HINTS = ("quiet_moves", "null_moves", "in_check")
_HOOKS = frozenset({*abi.SOURCES, *_HINTS, "bounds", "observation", "evaluate", "advise"})
_TIE = 1e-13
_LEARNED_SWING = 0.25
"""Of a typical payoff."""
_NO_PAST = HistoryKeys(())


class Limits(NamedTuple):
    seconds: float = math.inf
    depth: int | None = None
    nodes: float = math.inf
    clock: Clock | None = None

    def share(self, part: float) -> Limits:
        nodes = self.nodes if self.nodes == math.inf else math.ceil(self.nodes * part)
        return Limits(self.seconds * part, self.depth, nodes, self.clock)

    def less(self, seconds: float, nodes: int) -> Limits:
        seconds_left, nodes_left = max(self.seconds - seconds, 0), max(self.nodes - nodes, 0)
        return Limits(seconds_left, self.depth, nodes_left, self.clock)


UNLIMITED = Limits()


@dataclass(kw_only=True)
class Plan:
    """One request with all its settings. Every driver reads the position from here.

    It is never changed, and `but` gives a variant.
    """

    game: Game
    original: Game
    """The caller's own instance, of which `game` is a copy."""
    options: Options
    threads: int
    memory: int
    weights: Evaluator
    seed: int | None = None
    paranoid: bool
    width: int = 0
    """How many numbers a payoff has, or 0 for a plain number."""
    ranking: int = TIMED
    """The scale to use if estimates are not on the payoffs' own."""
    solving: bool = False
    lines: int = 1
    among: tuple[Move, ...] | None = None
    barred: set[int] | None = None
    """The indices of the moves that are not `among` those, where that is known already."""
    history: tuple[Game, ...] = ()
    """The earlier positions, where coming back to one ends the game."""
    shortens_wins: bool = True
    """Whether a proven move must also make progress."""
    has_depth: bool = False
    """Whether the caller has said how deep to look, so that no policy may make it less."""
    algorithm: str = ALPHA_BETA
    rules: Rules = field(default_factory=InterpretedRules)
    """Those whose indices of moves the search speaks in."""

    def __post_init__(self) -> None:
        self.hooks = defined(self.game, _HOOKS)
        """Those that the game has, of the ones that decide how it is searched."""
        self.has_chance, self.is_hidden = "chances" in self.hooks, "observation" in self.hooks

    def but(self, **changes: Any) -> Plan:
        """As `dataclasses.replace`, in a tenth of the time. The game keeps its class."""
        plan = object.__new__(Plan)
        plan.__dict__ = self.__dict__ | changes
        plan.__dict__.pop("_past", None)
        return plan

    def adapted(self, build: Build, rules: Rules) -> Plan:
        """Set up for what is known of the game's payoffs."""
        players, weights = self.game.players, self.weights
        outputs = 1 if weights is None or isinstance(weights, tuple) else weights.shape.outputs
        likely = players if outputs > 1 or (players > 2 and weights is None) else 0
        width = likely if build.width is None else build.width
        if weights is not None and max(width, 1) != outputs:
            raise RulesError(
                "weighted features() give one number, but payoffs are tuples: write evaluate(), "
                "or learn a network"
                if width
                else "the weights give a tuple, but payoffs are numbers"
            )
        return self.but(
            rules=rules,
            width=width,
            ranking=RANKED if build.has_fine_payoffs else self.ranking,
        )

    @property
    def past(self) -> HistoryKeys:
        return self._past if self.history else _NO_PAST

    @cached_property
    def _past(self) -> HistoryKeys:
        return HistoryKeys(self.rules.key_of(position) for position in self.history)

    @property
    def may_wander(self) -> bool:
        """Whether a proof's move could keep the value without getting nearer to the end."""
        is_free = self.lines == 1 and self.among is None
        is_plain = not (self.has_chance or self.is_maxn)
        return self.shortens_wins and is_free and is_plain and self.scale != TIMED

    @property
    def is_maxn(self) -> bool:
        return self.width > 0 and not self.paranoid

    @property
    def is_selective(self) -> bool:
        """Whether the game has hooks for the selective kernel, and that kernel suits the job."""
        hinted = self.game.swing is not None or not self.hooks.isdisjoint(_HINTS)
        is_suited = self.algorithm == ALPHA_BETA and not self.solving
        return hinted and is_suited and not (self.has_chance or self.is_maxn)

    @property
    def is_guided(self) -> bool:
        """Whether a learned policy decides how deeply each move is searched."""
        options = self.options
        if not (
            has_policy(self.game, self.weights) and options.selective and options.move_priority
        ):
            return False
        is_suited = self.algorithm == ALPHA_BETA and not (self.solving or self.has_depth)
        return is_suited and not (self.has_chance or self.is_maxn or self.is_selective)

    @property
    def is_blind(self) -> bool:
        """Whether hooks that rely on the whole position are out of bounds."""
        return self.algorithm != ALPHA_BETA and self.is_hidden

    @property
    def swing(self) -> float:
        if self.is_guided:
            return unit_of(self.weights) * _LEARNED_SWING
        return float(self.game.swing or 0) if self.is_selective else 0.0

    @property
    def prunes(self) -> bool:
        """Whether a pass can overlook a line that is within its depth."""
        return self.is_guided or (self.is_selective and self.options.selective)

    @property
    def scale(self) -> int:
        is_averaged = self.has_chance or self.is_blind
        return MARGIN if self.game.margin or is_averaged or self.width else self.ranking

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
        wants_all = self.lines > 1 or self.among is not None or not self.options.sufficient_moves
        if "sufficient_moves" in self.hooks and not (wants_all or self.is_blind):
            return abi.SUFFICIENT
        return abi.QUIET if self.is_selective and "quiet_moves" in self.hooks else abi.LEGAL

    @property
    def uses_bounds(self) -> bool:
        is_wanted = self.options.bounds and not (self.width or self.is_blind)
        return is_wanted and "bounds" in self.hooks

    def meaning(self) -> object:
        """What stored scores depend on, apart from the rules and the position."""
        values = self.scale, self.hero, self.width, self.game.players, self.game.repetition
        setting = self.past.keys, self._anchor()
        return values, self.weights, self.source, self.is_selective, self.swing, setting

    def _anchor(self) -> str | None:
        """The root, if scores stored from other roots could mislead a search of this one.

        A stored win may lead back through the root, and so repeat. That does no harm if the game
        allows one recurrence, or if the direct way may be chosen and ranks higher as the quicker.
        """
        if self.solving or not ends_at_repetition(self.game):
            return None
        takes_shortcut = self.scale == TIMED and self.lines == 1 and self.among is None
        return None if takes_shortcut else identity(self.game)

    def configure(self, shared: abi.Worker) -> None:
        options = self.options
        self.describe_game(shared)
        shared.hero = self.hero
        shared.scale, shared.source, shared.use_bounds = self.scale, self.source, self.uses_bounds
        shared.use_killers, shared.use_history = options.killers, options.history
        shared.use_star2, shared.use_extensions = options.star2, options.extensions
        shared.use_lookahead = options.lookahead
        shared.use_quiescence = options.quiescence and "noisy_moves" in self.hooks
        shared.tie = _TIE if self.has_chance else 0
        # Averaging opens every window again, so null windows would only repeat work.
        shared.use_pvs = options.pvs and not self.has_chance
        if self.is_selective or self.is_guided:
            self._configure_selection(shared)
        if self.seed is not None:
            shared.seed = random.Random(self.seed).getrandbits(62) | 1
        # Only between two opposed sides with no dice is a proven value the same on every path.
        shared.trust_table = not (shared.repeats and (self.has_chance or self.is_maxn))

    def describe_game(self, shared: abi.Worker) -> None:
        """The part of the set-up that every algorithm needs."""
        game, shared.width = self.game, self.width
        if not self.options.move_priority:
            shared.prioritise = 0
        shared.repeats = game.repetition is not None
        shared.past, shared.past_mask = self.past.address, self.past.mask
        if isinstance(game.repetition, tuple | list):
            shared.repetition[: len(game.repetition)] = game.repetition
        elif game.repetition is not None:
            shared.repetition[: game.players] = [game.repetition] * game.players

    def _configure_selection(self, shared: abi.Worker) -> None:
        game, options = self.game, self.options
        shared.swing, by_margins = self.swing, self.prunes and self.swing > 0
        shared.knows_quiet = self.source == abi.QUIET or "noisy_moves" not in self.hooks
        shared.use_staging, shared.use_counter_moves = options.staging, options.counter_moves
        shared.use_check_extensions = options.check_extensions
        shared.use_null_move = self.prunes and options.null_move and "null_moves" in self.hooks
        shared.use_reductions = by_margins and options.reductions
        shared.use_futility = by_margins and options.futility
        shared.use_singular_extensions = by_margins and options.singular_extensions
        greatest = max(map(abs, payoff_range(game)))
        if options.bounds and self.scale == TIMED and 0 < greatest < math.inf:
            shared.best_win = payoff_score(greatest, TIMED, 0) if fits(greatest, TIMED) else 0


def payoff_range(game: Game) -> tuple[float, float]:
    """The least and the greatest payoff, where `outcome` spells them all out as literals.

    Knowing that 1 is the most there is, a search can call a win proven without refuting every
    other move.
    """
    function = getattr(game.outcome, "__func__", None)
    if not isinstance(function, FunctionType) or "outcome" in getattr(game, "__dict__", ()):
        return _UNKNOWN
    payoffs = _returned_numbers(function, function.__code__)
    if isinstance(game.repetition, int | float):
        payoffs = (*payoffs, game.repetition)
    elif game.repetition is not None:
        return _UNKNOWN
    return min(payoffs), max(payoffs)


@lru_cache(maxsize=64)
def _returned_numbers(function: FunctionType, code: CodeType) -> tuple[float, ...]:
    try:
        definition = syntax_of(function)
    except NoSourceError:
        return _UNKNOWN
    returns = [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
    return tuple(number for node in returns for number in _numbers(node)) or _UNKNOWN


def _numbers(node: ast.expr | None) -> tuple[float, ...]:
    match node:
        case None | ast.Constant(value=None):
            return ()
        case ast.Constant(value=int() | float() as number):
            return (number,)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return tuple(-number for number in _numbers(operand))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _numbers(operand)
        case ast.IfExp(body=body, orelse=otherwise):
            return _numbers(body) + _numbers(otherwise)
    return _UNKNOWN
