"""`best_move` and `solve`: check the request, choose the algorithm, compile, search, report."""

from __future__ import annotations

import copy
import math
import operator
import random
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from prunus.games.core.contract import ends_at_repetition, payoff_of, require_game
from prunus.games.core.errors import AlgorithmError, positive, whole_number
from prunus.games.core.game import CHANCE, Game, Move, defines
from prunus.games.core.hidden import (
    Dealer,
    is_hidden,
    refuse_hidden,
    require_same_moves,
    resampled,
    seen_by,
)
from prunus.games.core.limits import MAX_DEPTH, MAX_THREADS
from prunus.games.core.options import (
    ADVICE,
    ALPHA_BETA,
    MCTS,
    MONTE_CARLO,
    SAMPLING,
    Algorithm,
    Clock,
    Options,
    clock_of,
    name_of,
)
from prunus.games.core.result import Result, displayable, tidy
from prunus.games.core.scores import RANKED
from prunus.games.evaluation.nnue import UNAIDED, Nnue
from prunus.games.evaluation.weights import Evaluator, Given, resolved, weights_of
from prunus.games.search.alphabeta.driver import AlphaBetaSearch
from prunus.games.search.alphabeta.time_management import time_limit
from prunus.games.search.alphabeta.transposition_table import TableCache
from prunus.games.search.base import Progress, RootMoves, Search
from prunus.games.search.cfr.driver import EquilibriumSearch
from prunus.games.search.hybrid import HybridSearch
from prunus.games.search.mcts.driver import MonteCarloSearch
from prunus.games.search.mcts.tree import Forest
from prunus.games.search.pimc import SamplingSearch
from prunus.games.search.policy import PolicySearch
from prunus.games.search.runtime.loading import warn
from prunus.games.search.runtime.plan import Limits, Plan

_HYBRID = "hybrid"
"""Alpha-beta to look for a proof, and then Monte Carlo tree search."""
_DEFAULT_SECONDS = 1.0
_OPTIONS, _MCTS = Options(), MCTS()
_FORCED_MOVE_NODES = 1000
"""All that a forced move gets when the clock is running."""


class Searcher:
    """Searches that keep their transposition table or tree from one move of a game to the next.

    A searcher serves one thread at a time. It forgets what it has stored when the game, its
    rules, the weights or the kind of search change.

    Args:
        threads: How many threads search, up to 64.
        memory: The most that the table or the trees may take, in MiB.
        weights: What to estimate by, in any form that `prunus.games.best_move` takes.
        paranoid: For games with tuples of payoffs: whether the player to move assumes that all
            the others oppose them.
        options: Switches for the techniques of the search.
        algorithm: What `best_move` uses. By default it is one that fits the game.

    Raises:
        ValueError: `threads`, `memory` or `algorithm` is invalid.
    """

    def __init__(
        self,
        *,
        threads: int = 1,
        memory: float = 256,
        weights: Given = None,
        paranoid: bool = False,
        options: Options | None = None,
        algorithm: Algorithm = None,
    ) -> None:
        name_of(algorithm)
        self._algorithm = algorithm
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._memory = int(min(positive("memory", memory), 2**30) * 2**20)
        self._weights = copy.copy(weights)
        self._paranoid, self._options = paranoid, options or _OPTIONS
        self._tables, self._forest = TableCache(self._memory), Forest()
        self._current: Search | None = None
        self._busy, self._is_unaided = threading.Lock(), False

    def best_move(
        self,
        game: Game,
        *,
        seconds: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        clock: Clock | str | None = None,
        lines: int = 1,
        among: Iterable[Move] | None = None,
        history: Iterable[Game] = (),
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Choose a move as `prunus.games.best_move` does, with this searcher's settings and memory.

        Args:
            game: The position. It is not changed.
            seconds: The most time to think for. With no limit at all, it thinks for a second.
            depth: The most plies to look ahead.
            nodes: The most calls of `play` to make.
            clock: The player's time, from which the search decides how long to think.
            lines: How many of the best moves to find values for.
            among: The legal moves to choose from. By default it is all of them.
            history: The game's earlier positions, to which a return is a `repetition`.
            seed: Varies the choice among equal moves.
            progress: A function that gets the best result so far.

        Returns:
            The best move found, with its value and whether that is proven.

        Raises:
            RuntimeError: The searcher is busy with another search.
            ValueError: An argument or the game is at fault, as for `prunus.games.best_move`.
        """
        # Check the request.
        start = time.perf_counter()
        if seconds is None and depth is None and nodes is None and clock is None:
            seconds = _DEFAULT_SECONDS
        limits = _checked_limits(seconds, depth, nodes)
        lines = whole_number("lines", lines, 1, math.inf)
        if over := _game_over(game):
            return over
        plan = self._plan(
            game,
            seed=None if seed is None else operator.index(seed),
            has_depth=depth is not None,
            lines=lines,
            among=None if among is None else tuple(among),
            history=_checked_history(game, history),
        )

        # Choose the algorithm. That decides what there is to compile, and how to use a clock.
        plan = plan.but(algorithm=self._choose_algorithm(plan, limits))
        if plan.is_hidden and game.player != CHANCE:
            plan = _determinized(plan)
        if clock is not None:
            limits = _on_the_clock(limits, clock_of(clock), plan)

        # Compile, search and report.
        with self._one_at_a_time():
            search = self._current = self._search_for(plan, limits, progress)
            return displayable(search.answer(start), game, plan.game, paranoid=self._paranoid)

    def solve(
        self,
        game: Game,
        *,
        seconds: float | None = None,
        nodes: int | None = None,
        history: Iterable[Game] = (),
        progress: Progress | None = None,
    ) -> Result:
        """Solve as `prunus.games.solve` does, with this searcher's settings and memory.

        Args:
            game: The position. It is not changed.
            seconds: The most time to take.
            nodes: The most calls of `play` to make.
            history: The game's earlier positions, to which a return is a `repetition`.
            progress: A function that gets the best result so far.

        Returns:
            The value and a move that attains it, or the best so far with `proven=False`.

        Raises:
            RuntimeError: The searcher is busy with another search.
            ValueError: An argument or the game is at fault, as for `prunus.games.solve`.
        """
        # Check the request.
        start = time.perf_counter()
        limits = _checked_limits(seconds, None, nodes)
        if over := _game_over(game):
            return over
        plan = self._plan(
            game, solving=True, ranking=RANKED, history=_checked_history(game, history)
        )

        with self._one_at_a_time():
            # Choose the algorithm.
            search: Search
            if plan.is_hidden:
                search = EquilibriumSearch(plan, limits, progress)
            else:
                search = AlphaBetaSearch(plan, limits, self._tables, progress)

            # Compile, search and report.
            self._current = search
            return displayable(search.answer(start), game, plan.game, paranoid=self._paranoid)

    def prepare(self, game: Game) -> None:
        """Compile now what `best_move` will need, so that the first move does not wait for it.

        Args:
            game: A position of the game that is to be played.

        Raises:
            RulesError: The rules break the `Game` contract.
            AlgorithmError: The searcher's algorithm does not fit the game.
        """
        if not _game_over(game):
            plan = self._plan(game)
            plan = plan.but(algorithm=self._choose_algorithm(plan, Limits()))
            self._search_for(plan, Limits(), None).warm_up()

    def stop(self) -> None:
        """End the search under way, which then returns its best result so far.

        Call it from another thread or from `progress`. With no search under way it does nothing.
        """
        if search := self._current:
            search.stop()

    def clear(self) -> None:
        """Forget what earlier searches found, and free the transposition table and the trees."""
        self._tables.table = None
        self._forest = Forest()

    def _plan(self, game: Game, **request: Any) -> Plan:
        """The searcher's own settings, for a copy of the caller's position."""
        position = game.copy()
        self._weights = resolved(self._weights, position)
        weights = weights_of(position, self._weights)
        is_open = not (name_of(self._algorithm) or request.get("has_depth"))
        self._is_unaided = is_open and _is_unaided(weights)
        if self._is_unaided and _is_unaided(weights := weights_of(position, None)):
            weights = None
        return Plan(
            game=position,
            original=game,
            options=self._options,
            threads=self._threads,
            memory=self._memory,
            weights=weights,
            paranoid=self._paranoid,
            **request,
        )

    def _choose_algorithm(self, plan: Plan, limits: Limits) -> str:
        is_weighted = self._weights is not None and not self._is_unaided
        name = name_of(self._algorithm) or _default_algorithm(plan, limits, is_weighted)
        _require_fit(name, plan, limits)
        is_used = name == MONTE_CARLO and isinstance(plan.weights, Nnue)
        if is_weighted and name in (MONTE_CARLO, ADVICE) and not is_used:
            warn(f"{name} makes no use of the weights; a search with a depth does", UserWarning)
        return name

    def _search_for(self, plan: Plan, limits: Limits, progress: Progress | None) -> Search:
        if plan.algorithm == ALPHA_BETA:
            return AlphaBetaSearch(plan, limits, self._tables, progress)
        if plan.algorithm == MONTE_CARLO:
            given = (self._algorithm, plan.game.algorithm)
            settings = next((each for each in given if isinstance(each, MCTS)), _MCTS)
            return MonteCarloSearch(plan, limits, settings, self._forest, progress)
        if plan.algorithm == SAMPLING:
            return SamplingSearch(plan, limits, self._tables, progress)
        if plan.algorithm == ADVICE:
            return PolicySearch(plan, limits, progress)
        return HybridSearch(plan, limits, self._tables, self._forest, progress)

    @contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("this Searcher is busy; give each thread its own")
        try:
            yield
        except BaseException:
            self.clear()  # What a failed search stored cannot be trusted.
            raise
        finally:
            self._current = None
            self._busy.release()


def best_move(
    game: Game,
    *,
    seconds: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    clock: Clock | str | None = None,
    lines: int = 1,
    among: Iterable[Move] | None = None,
    history: Iterable[Game] = (),
    threads: int = 1,
    weights: Given = None,
    seed: int | None = None,
    paranoid: bool = False,
    algorithm: Algorithm = None,
    progress: Progress | None = None,
) -> Result:
    """Choose a move, by searching until a limit is reached or the value is proven.

    With no limit it thinks for a second. Ctrl-C returns the best result so far. To keep what was
    found from one move to the next, use a `Searcher`.

    Args:
        game: The position. It is not changed.
        seconds: The most time to think for, without compilation.
        depth: The most plies to look ahead, up to 1,000.
        nodes: The most calls of `play` to make.
        clock: The player's time, as a `Clock` or as text such as `"5+0.05"`. The search then
            decides how long to think.
        lines: How many of the best moves to find values for. Those after the first are in the
            result's `alternatives`.
        among: The legal moves to choose from. By default it is all of them.
        history: The game's earlier positions, to which a return is a `repetition`.
        threads: How many threads search, up to 64.
        weights: What to estimate by, in place of the game's own evaluation: a number for each
            feature, learned `Weights`, a key of the game's `named_weights`, or a file's path.
        seed: Varies the choice among equal moves. With hidden information the choice varies
            unless there is a seed.
        paranoid: For games with tuples of payoffs: whether the player to move assumes that all
            the others oppose them. If not, each player maximises their own payoff (max^n).
        algorithm: `"alpha-beta"`, `"mcts"`, `"sampling"`, `"advice"` or an `MCTS`. With `None`
            or `"auto"` it is one that fits the game.
        progress: A function that gets the best result so far, after each depth and four times a
            second. It runs in the calling thread.

    Returns:
        The best move found, with its value and whether that is proven.

    Raises:
        RulesError: The rules break the `Game` contract. An exception in the rules is raised as
            itself, with a note of the moves that led there.
        AlgorithmError: The algorithm does not fit the game or the other arguments.
        LimitError: The game or an argument is past a limit.
        WeightsError: The weights are damaged, or were learned for another game.
        ValueError: An argument is invalid, such as a move in `among` that is not legal.
        TypeError: `history` holds something other than positions of this game.

    Warns:
        InterpretedWarning: The rules do not compile.
    """
    searcher = Searcher(threads=threads, weights=weights, paranoid=paranoid, algorithm=algorithm)
    return searcher.best_move(
        game, seconds=seconds, depth=depth, nodes=nodes, clock=clock, lines=lines, among=among,
        history=history, seed=seed, progress=progress,
    )  # fmt: skip


def solve(
    game: Game,
    *,
    seconds: float | None = None,
    nodes: int | None = None,
    history: Iterable[Game] = (),
    threads: int = 1,
    paranoid: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Find the exact value of a position, and a move that attains it and makes progress.

    Where the end of the game is out of reach and no limit is set, it gives up after ten seconds.
    With hidden information, the value is that of an `Equilibrium`, and is not proven.

    Args:
        game: The position. It is not changed.
        seconds: The most time to take, without compilation.
        nodes: The most calls of `play` to make.
        history: The game's earlier positions, to which a return is a `repetition`.
        threads: How many threads search, up to 64.
        paranoid: For games with tuples of payoffs: whether the player to move assumes that all
            the others oppose them. If not, each player maximises their own payoff (max^n).
        progress: A function that gets the best result so far. It runs in the calling thread.

    Returns:
        The value and the move. At a limit, on Ctrl-C, or where a cycle stands in the way, they
        are the best so far, and `proven` is false.

    Raises:
        RulesError: The rules break the `Game` contract. An exception in the rules is raised as
            itself, with a note of the moves that led there.
        AlgorithmError: Information is hidden, and the game does not suit an `Equilibrium` or
            `nodes` is given.
        LimitError: The game or an argument is past a limit.
        ValueError: An argument is invalid.
        TypeError: `history` holds something other than positions of this game.

    Warns:
        InterpretedWarning: The rules do not compile.
        DepthWarning: A line is longer than 1,000 plies, so the value is not proven.
    """
    searcher = Searcher(threads=threads, paranoid=paranoid)
    return searcher.solve(game, seconds=seconds, nodes=nodes, history=history, progress=progress)


def _checked_limits(seconds: float | None, depth: int | None, nodes: int | None) -> Limits:
    return Limits(
        seconds=math.inf if seconds is None else positive("seconds", seconds, or_zero=True),
        depth=None if depth is None else whole_number("depth", depth, 1, MAX_DEPTH),
        nodes=math.inf if nodes is None else whole_number("nodes", nodes, 1, math.inf),
    )


def _game_over(game: Game) -> Result | None:
    """Check the game, and answer for a position that is finished."""
    if (outcome := require_game(game)) is None:
        return None
    value = tidy(payoff_of(game, outcome, "outcome()"))
    return Result(
        move=None, value=value, proven=True, line=(), depth=0, nodes=0, seconds=0.0, compiled=False
    )


def _checked_history(game: Game, history: Iterable[Game]) -> tuple[Game, ...]:
    """Those of a hidden game are left out, since they would give its secrets away."""
    positions = tuple(history)
    for position in positions:
        if type(position) is not type(game):
            name = type(game).__name__
            raise TypeError(f"history must hold earlier positions of {name}, not {position!r}")
    if not positions or is_hidden(game) or not ends_at_repetition(game):
        return ()
    return tuple(position.copy() for position in positions)


def _default_algorithm(plan: Plan, limits: Limits, is_weighted: bool) -> str:
    preferred = name_of(plan.game.algorithm)
    is_particular = limits.depth is not None or plan.paranoid or is_weighted
    if _takes_advice(plan) and not (is_particular or preferred):
        return ADVICE
    if isinstance(plan.weights, Nnue) and limits.depth is None and not plan.paranoid:
        is_sighted = plan.weights.search == ALPHA_BETA and not plan.is_hidden
        return ALPHA_BETA if is_sighted else MONTE_CARLO
    if plan.is_hidden:
        return (preferred or MONTE_CARLO) if limits.depth is None else SAMPLING
    if is_particular:
        return ALPHA_BETA
    if preferred:
        return preferred
    if _has_evaluation(plan):
        return ALPHA_BETA
    return MONTE_CARLO if "playout_move" in plan.hooks else _HYBRID


def _is_unaided(weights: Evaluator) -> bool:
    return isinstance(weights, Nnue) and weights.search == UNAIDED


def _takes_advice(plan: Plan) -> bool:
    return "advise" in plan.hooks and plan.game.player != CHANCE and plan.among is None


def _has_evaluation(plan: Plan) -> bool:
    if isinstance(plan.weights, tuple):
        return any(plan.weights)
    return plan.weights is not None or "evaluate" in plan.hooks


def _require_fit(name: str, plan: Plan, limits: Limits) -> None:
    game, title = plan.game, type(plan.game).__name__
    if name == ALPHA_BETA:
        refuse_hidden(game, name)
    elif name == SAMPLING and not is_hidden(game):
        raise AlgorithmError(f"sampling has nothing to draw: {title} has no observation()")
    elif name == SAMPLING and game.player == CHANCE:
        raise AlgorithmError("sampling takes the view of the player to move, but chance is next")
    elif plan.is_hidden and not defines(game, "resample"):
        raise AlgorithmError(
            f"{name} must imagine what a player cannot see, so {title} needs "
            "resample(player, random)"
        )
    if name in (MONTE_CARLO, ADVICE) and limits.depth is not None:
        raise AlgorithmError(f"{name} has no depth to stop at: give seconds or nodes")
    if name == ADVICE and not _takes_advice(plan):
        raise AlgorithmError("advice needs a game with advise(), a player to move, and no among")
    if plan.paranoid and name != ALPHA_BETA:
        raise AlgorithmError(f"{name} cannot be paranoid: that is a way of alpha-beta")


def _determinized(plan: Plan) -> Plan:
    """Start from a position that the mover imagines, so that no search can see the true one."""
    game = plan.game
    # Whoever always answers alike can be read, so without a seed the choice varies.
    seed = None if plan.seed is None else f"{plan.seed} {seen_by(game, game.player)}"
    world = resampled(game, game.player, Dealer(seed))
    require_same_moves(game, world)
    return plan.but(game=world, seed=random.Random(seed).getrandbits(62))


def _on_the_clock(limits: Limits, clock: Clock, plan: Plan) -> Limits:
    """Only alpha-beta can tell from its depths when it has thought enough."""
    is_deepening = plan.algorithm == ALPHA_BETA
    longest = time_limit(clock, paced=is_deepening and plan.options.pacing)
    limits = limits._replace(seconds=min(limits.seconds, longest))
    if is_deepening:
        return limits._replace(clock=clock)
    if RootMoves(plan).count == 1:
        return limits._replace(nodes=min(limits.nodes, _FORCED_MOVE_NODES))
    return limits
