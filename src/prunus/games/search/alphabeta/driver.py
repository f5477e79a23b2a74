"""One alpha-beta search: iterative deepening for `best_move`, or a proof for `solve`."""

from __future__ import annotations

import time

from prunus.games.core.abi import Stop
from prunus.games.core.errors import DepthWarning
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.core.result import Result
from prunus.games.search.alphabeta.iterative_deepening import IterativeDeepening
from prunus.games.search.alphabeta.shortest_win import with_shortest_win
from prunus.games.search.alphabeta.solving import ExactSolver
from prunus.games.search.alphabeta.threads import FaultError, ThreadPool, load_kernels
from prunus.games.search.alphabeta.transposition_table import TableCache
from prunus.games.search.base import Progress, Search, Variation
from prunus.games.search.runtime.loading import LoadedRules, warn
from prunus.games.search.runtime.plan import Limits, Plan
from prunus.native.supervisor import Supervisor


class AlphaBetaSearch(Search):
    """It starts again if the rules turn out to need another set-up, such as wider integers."""

    def __init__(
        self, plan: Plan, limits: Limits, tables: TableCache, progress: Progress | None
    ) -> None:
        super().__init__(plan, limits, progress)
        self._tables = tables
        self._pool: ThreadPool | None = None
        self._best: Variation | None = None
        self._compiled = self._too_deep = False
        self._earlier_seconds, self._earlier_nodes, self._start = 0.0, 0, 0.0

    def compile(self) -> None:
        self._adapt(self._load())

    def run(self) -> Result:
        loaded = self._load()
        while True:
            try:
                result = self._attempt(loaded)
            except FaultError as fault:
                worker = fault.worker
            else:
                break
            self._earlier_seconds, self._earlier_nodes = self._seconds(), self._nodes()
            loaded.recover(worker, self._plan)
            is_unordered = any(rules.is_unordered for rules in (worker.rules, loaded.rules))
            if worker.shared.fault == Stop.WRONG_WIDTH or is_unordered:
                self._best = None
            self._adapt(loaded)
        if self._too_deep and not result.proven:
            warn(
                f"a line is longer than the limit of {MAX_DEPTH} plies, so the value is not proven",
                DepthWarning,
            )
        return result

    def _halt(self) -> None:
        if pool := self._pool:
            pool.halt()

    def _adapt(self, loaded: LoadedRules) -> None:
        super()._adapt(loaded)
        load_kernels(self._plan)

    def _attempt(self, loaded: LoadedRules) -> Result:
        plan, limits = self._plan, self._limits
        self._compiled, self._start = loaded.rules.compiled, time.perf_counter()
        table = None
        if plan.options.table:
            table = self._tables.table_for((loaded.meaning, plan.meaning()))
        left = limits.less(self._earlier_seconds, self._earlier_nodes)
        pool = self._pool = ThreadPool(plan, loaded.rules, table, left)
        supervisor, earlier = Supervisor(pool.halt), self._best

        def report(variation: Variation) -> None:
            if earlier and variation.depth < earlier.depth and not variation.proven:
                return  # What an earlier attempt found before its fault still stands.
            self._best = variation
            if self._progress is not None:
                supervisor.post(lambda: self._show(variation))

        def work() -> None:
            if not pool.inspect_root():
                return
            if plan.solving:
                solver = ExactSolver(pool, report)
                solver.run()
                self._too_deep = solver.too_deep
            else:
                IterativeDeepening(pool, limits.depth, report).run()
            if self._best and (direct := with_shortest_win(pool, self._best)) != self._best:
                report(direct)

        if self._stopped:
            pool.halt()
        deadline, here = self._start + left.seconds, self._stays(left.seconds)
        self._supervise(supervisor, work, deadline, lambda: self._show(self._best), here=here)
        result = self._describe(self._best)
        self._pool = None
        if supervisor.finished:
            pool.release()
        return result

    def _show(self, variation: Variation | None) -> None:
        if self._progress is not None:
            self._progress(self._describe(variation))

    def _describe(self, variation: Variation | None) -> Result:
        return self._result(
            variation or Variation.nothing(self._plan),
            nodes=self._nodes(),
            seconds=self._seconds(),
            compiled=self._compiled,
        )

    def _seconds(self) -> float:
        return self._earlier_seconds + time.perf_counter() - self._start

    def _nodes(self) -> int:
        return self._earlier_nodes + (self._pool.nodes_so_far if self._pool else 0)
