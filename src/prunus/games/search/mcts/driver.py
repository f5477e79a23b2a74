"""One Monte Carlo tree search (UCT with RAVE, or ISMCTS where information is hidden).

Each thread grows a tree of its own (root parallelism). In a shared tree RAVE would have every
simulation write to all of the root's edges, and the threads would wait for those cache lines more
than they search.
"""

from __future__ import annotations

import ctypes
import time
import weakref
from functools import cached_property, lru_cache, partial
from typing import Any

from prunus.games.core import abi
from prunus.games.core.abi import WORD, Stop
from prunus.games.core.game import CHANCE, Game, after
from prunus.games.core.hidden import Dealer, require_same_moves, resampled
from prunus.games.core.limits import MAX_MOVES
from prunus.games.core.options import MCTS
from prunus.games.core.result import Result
from prunus.games.core.scores import INFINITY
from prunus.games.search.base import Progress, RootMoves, Search, Variation
from prunus.games.search.mcts.kernels.ismcts import ismcts
from prunus.games.search.mcts.kernels.search import mcts
from prunus.games.search.mcts.kernels.upkeep import find, prune
from prunus.games.search.mcts.root import RootStatistics, Verdict
from prunus.games.search.mcts.tree import Forest, Tree
from prunus.games.search.runtime import faults
from prunus.games.search.runtime.builds import Build
from prunus.games.search.runtime.loading import LoadedRules, MisdealError
from prunus.games.search.runtime.networks import hooks_of
from prunus.games.search.runtime.plan import Limits, Plan
from prunus.games.search.runtime.worker import FIRST_NODES, Rules, Worker
from prunus.native.kernel import Kernel, native
from prunus.native.memory import Block
from prunus.native.prng import first_word
from prunus.native.supervisor import Supervisor, together

_FIRST_BATCH, _LONGEST_BATCH, _INTERPRETED_BATCH = 256, 1 << 19, 1 << 13
"""In nodes. Between two batches the tree is read, and pruned if need be."""
_QUICK_BATCH = 1 << 13
"""The first, for compiled rules with nothing to deal."""
_FIRST_WORLDS, _MOST_WORLDS = 8, 4096
_PYTHON_RAMP = 2, 32
"""The worlds to start with, and the nodes for each further one of the early ones."""
_NODES_PER_WORLD = 2048
"""About this many compiled nodes make up for one call of `resample` in Python."""
_NODES_PER_COMPILED_WORLD = 128
_COMPARED_WORLDS = 16
_vetted: weakref.WeakSet[Build] = weakref.WeakSet()
"""Those whose `resample` has passed Python's checks, so that a search may start without them."""
_first_word = lru_cache(maxsize=256)(first_word)


def kernel_for(plan: Plan) -> Kernel:
    return native(ismcts if plan.is_hidden else mcts)


class MctsThread:
    """Grows a tree in batches. What it does depends on the seed alone, never on the time."""

    def __init__(
        self, plan: Plan, rules: Rules, tree: Tree, seed: str, nodes: float, *, in_python: bool
    ) -> None:
        """With `in_python`, that is where positions are resampled, even if the rules could."""
        self._plan, self._rules, self.tree = plan, rules, tree
        self.worker = Worker.acquire(rules, plan.game, plan.weights)
        self.statistics: RootStatistics | None = None
        self._worlds: dict[int, Game] = {}
        self._seed, self._dealt, self._compared = seed, 0, 0
        self._is_in_doubt = plan.is_hidden and plan.game.player != CHANCE
        self._hook = rules.dealer if self._is_in_doubt and not in_python else 0
        self.has_dealt = False
        """Whether compiled code has made positions, which Python knows nothing of."""
        if self._is_in_doubt:
            self._shelf = Block(_MOST_WORLDS * max(rules.state_size, WORD))
            tree.shared.shelf, tree.shared.worlds = self._shelf.address, 0
        else:  # Simulations use only the root's frame, so the next can keep the position.
            tree.shared.shelf, tree.shared.worlds = self.worker.frames[1].state, 0
        tree.shared.random, tree.shared.length = _first_word(seed), 0
        plan.describe_game(self.worker.shared)
        if rules.compiled and not self._is_in_doubt:
            ctypes.memmove(tree.shared.shelf, self.worker.root.state, rules.state_size)
            self._worlds[0], self._dealt, tree.shared.worlds = plan.game, 1, 1
        self.worker.shared.node_limit = int(min(nodes, INFINITY))
        self.worker.shared.checkpoint = int(min(nodes, FIRST_NODES))

    @cached_property
    def _dealer(self) -> Dealer:
        return Dealer(self._seed)

    def halt(self) -> None:
        self.worker.shared.stop = Stop.HALTED

    def reuse_tree(self) -> None:
        """Move the root of an earlier search's tree to this position."""
        is_keyed = self.worker.call(self.worker.shared.inspect, 0, 0, abi.KEYED)
        self.tree.move_root(self._plan.game, self.worker.root.key if is_keyed else 0)

    def run(self, *, is_watched: bool) -> None:
        """Return at a limit, a halt or a fault, or when the answer is certain.

        If it `is_watched` from another thread, that finds recent `statistics` at any time.
        """
        shared, tree, kernel, is_first = self.worker.shared, self.tree, kernel_for(self._plan), True
        longest = _LONGEST_BATCH if self._rules.compiled else _INTERPRETED_BATCH
        shortest = _QUICK_BATCH if self._rules.compiled and not self._is_in_doubt else _FIRST_BATCH
        try:
            while self._deal() and (is_first or not tree.root.closed):
                if is_watched and not is_first:
                    self._read()
                tree.make_room()
                batch = min(max(shared.nodes // 2, shortest), longest)
                self.worker.run(kernel, tree.address, shared.nodes + batch, is_first)
                is_first = False
        finally:
            if not is_first:
                self._read()

    def _read(self) -> None:
        if self.tree.shared.root and not self.worker.shared.fault:
            self.statistics = RootStatistics(self.tree, self._plan.lines)

    def _deal(self) -> bool:
        """Add to the positions that simulations start from. Return whether to go on."""
        shared = self.worker.shared
        # The first few thousand nodes would learn too much from a handful of positions. But Python
        # deals so slowly that as many would leave a search of some milliseconds no simulation.
        first, each = (_FIRST_WORLDS, _FIRST_WORLDS) if self._hook else _PYTHON_RAMP
        early = min(shared.nodes // each, _FIRST_BATCH) + first
        rate = _NODES_PER_COMPILED_WORLD if self._hook else _NODES_PER_WORLD
        due = early + shared.nodes // rate if self._is_in_doubt else 1
        if self._hook and self._compared < min(shared.nodes // _NODES_PER_WORLD, _COMPARED_WORLDS):
            self._determinize()  # Only Python can tell a mistake in `resample`.
        while self._dealt < due and not shared.stop:
            if self._hook:
                self._deal_compiled(due - self._dealt)
                continue
            world = self._determinize() if self._is_in_doubt else self._plan.game
            number = self._dealt % _MOST_WORLDS
            if not self._rules.shelve(self.worker, world, self.tree.shared.shelf, number):
                raise MisdealError(world)
            self._worlds[number], self._dealt = world, self._dealt + 1
            self.tree.shared.worlds = len(self._worlds)
        return not shared.stop

    def _deal_compiled(self, count: int) -> None:
        worker, first = self.worker, self._dealt % _MOST_WORLDS
        count, self.has_dealt = min(count, _MOST_WORLDS - first), True
        self._rules.shelve(worker, self._plan.game, worker.root.state, 0)
        worker.root.random = self._dealer.getrandbits(abi.RANDOM_BITS)
        if worker.call(self._hook, 0, self._shelf.address + first * self._rules.state_size, count):
            self._dealt += count
            self.tree.shared.worlds = min(self._dealt, _MOST_WORLDS)
        elif not worker.shared.stop:
            worker.shared.fault = worker.shared.stop = Stop.HOOK_FAILED

    def _determinize(self) -> Game:
        game = self._plan.game
        world = resampled(game, game.player, self._dealer)
        if self._compared < _COMPARED_WORLDS:
            self._compared += 1
            require_same_moves(game, world)
        return world

    def whereabouts(self) -> tuple[Game, Game, list[Any]]:
        """Where the last simulation began and where it stands, and the moves between."""
        start = position = self._worlds[self.tree.shared.world]
        moves: list[Any] = []
        try:
            for step in self.tree.trail():
                move = self._rules.moves(position, step.source, step.random)[step.index]
                moves.append(move[0] if step.source == abi.EVENTS else move)
                position = after(position, moves[-1])
        except Exception as error:
            error.add_note(faults.whereabouts(start, moves))
            raise
        return start, position, moves


class MonteCarloSearch(Search):
    """It starts again if the rules turn out to need another set-up, such as wider integers."""

    def __init__(
        self, plan: Plan, limits: Limits, settings: MCTS, forest: Forest, progress: Progress | None
    ) -> None:
        super().__init__(plan, limits, progress)
        self._settings, self._forest = settings, forest
        self._threads: list[MctsThread] = []
        self._barred: Any = None
        self.breadth = 0
        """How many moves the root has, once the search has listed them."""
        self._compiled = self._deals_in_python = False
        self._earlier_seconds = self._start = 0.0

    def compile(self) -> None:
        self._adapt(self._load(resamples=True))
        kernel_for(plan := self._plan)
        if plan.rules.dealer and plan.game.player != CHANCE and self._load().build not in _vetted:
            dealer = Dealer(plan.seed)
            for _ in range(_COMPARED_WORLDS):
                require_same_moves(plan.game, resampled(plan.game, plan.game.player, dealer))
            _vetted.add(self._load().build)
        for kernel in (prune,) if plan.is_hidden else (prune, find):
            native(kernel)
        hooks_of(self._plan.game, self._plan.weights)

    def run(self) -> Result:
        loaded = self._load()
        while True:
            try:
                if result := self._attempt(loaded):
                    return result
                self._earlier_seconds = self._seconds()
                self._recover(loaded)
            except MisdealError as misfit:
                self._earlier_seconds = self._seconds()
                loaded.admit(misfit.world)
            self._adapt(loaded)

    def _halt(self) -> None:
        for thread in self._threads:
            thread.halt()

    def _recover(self, loaded: LoadedRules) -> None:
        failed = next(thread for thread in self._threads if thread.worker.shared.fault)
        if failed.has_dealt:
            # Python cannot replay this. If it is no mere lack of room, Python deals from now on.
            is_hooks = failed.worker.shared.fault == Stop.HOOK_FAILED
            self._deals_in_python = not (is_hooks and loaded.make_room(failed.worker))
            return
        start, position, moves = failed.whereabouts()
        loaded.recover(failed.worker, self._plan.but(game=start), (position, moves))

    def _attempt(self, loaded: LoadedRules) -> Result | None:
        """Return `None` after a fault."""
        plan = self._plan
        self._compiled, self._start = loaded.rules.compiled, time.perf_counter()
        meaning = loaded.meaning, plan.meaning(), plan.uses_bounds, self._settings
        can_reuse = plan.among is None and not plan.is_hidden and plan.options.table
        self._make_threads(loaded, self._forest.take(meaning) if can_reuse else [])
        deadline = self._start + self._limits.seconds - self._earlier_seconds
        # Pruning a tree heeds no halt.
        may_stay = not any(thread.tree.is_full for thread in self._threads)
        is_watched = not (may_stay and self._stays(deadline - self._start))
        for thread in self._threads:
            thread.worker.end_at(deadline)
        supervisor, work = Supervisor(self._halt), partial(self._work, is_watched=is_watched)
        self._supervise(supervisor, work, deadline, self._show, here=not is_watched)
        if any(thread.worker.shared.fault for thread in self._threads):
            return None
        result, threads, self._threads = self._describe(), self._threads, []
        if supervisor.finished:
            self._forest.keep([thread.tree for thread in threads if can_reuse], meaning)
            for thread in threads:
                thread.worker.release()
        if self._progress is not None:
            self._progress(result)
        return result

    def _make_threads(self, loaded: LoadedRules, old_trees: list[Tree]) -> None:
        plan, threads = self._plan, []
        if barred := RootMoves(plan).barred:
            self._barred = (ctypes.c_int64 * MAX_MOVES)()
        for index in barred:
            self._barred[index] = True
        share, spare = divmod(min(self._limits.nodes, 1 << 62), plan.threads)
        for number in range(plan.threads):
            tree = old_trees[number] if old_trees else Tree(plan, self._settings)
            seed, nodes = f"{plan.seed} {number}", share + (number < spare)
            thread = MctsThread(
                plan, loaded.rules, tree, seed, nodes, in_python=self._deals_in_python
            )
            threads.append(thread)
            thread.worker.shared.barred = ctypes.addressof(self._barred) if barred else 0
            if old_trees:
                thread.reuse_tree()
        self._threads = threads
        if self._stopped:
            self._halt()

    def _work(self, *, is_watched: bool) -> None:
        errors: list[Exception] = []
        threads = self._threads

        def grow(thread: MctsThread) -> None:
            try:
                thread.run(is_watched=is_watched)
            except Exception as error:
                errors.append(error)
            is_certain = thread.statistics and thread.statistics.certain
            if errors or thread.worker.shared.fault or is_certain:
                for other in threads:
                    other.halt()

        together([partial(grow, thread) for thread in threads])
        if errors:
            raise errors[0]

    def _show(self) -> None:
        if self._progress is not None:
            self._progress(self._describe())

    def _describe(self) -> Result:
        plan = self._plan
        roots = [thread.statistics for thread in self._threads if thread.statistics]
        verdict = Verdict(roots, plan.lines) if roots else None
        self.breadth = verdict.breadth if verdict else 0
        return self._result(
            verdict.variation if verdict else Variation.nothing(plan),
            verdict.candidates if verdict else None,
            nodes=sum([thread.worker.shared.nodes for thread in self._threads]),
            seconds=self._seconds(),
            compiled=self._compiled,
            samples=verdict.simulations if verdict else 0,
        )

    def _seconds(self) -> float:
        return self._earlier_seconds + time.perf_counter() - self._start
