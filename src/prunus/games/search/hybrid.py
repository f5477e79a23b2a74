"""With no evaluation, alpha-beta finds what is forced, and Monte Carlo search judges the rest."""

from __future__ import annotations

import time

from prunus.games.core.options import ALPHA_BETA, MCTS, MONTE_CARLO
from prunus.games.core.result import Result, amended
from prunus.games.search.alphabeta.driver import AlphaBetaSearch
from prunus.games.search.alphabeta.transposition_table import TableCache
from prunus.games.search.base import Progress, Search, gain_of
from prunus.games.search.mcts.driver import MonteCarloSearch
from prunus.games.search.mcts.kernels.search import mcts
from prunus.games.search.mcts.tree import Forest
from prunus.games.search.runtime.plan import Limits, Plan
from prunus.native.kernel import build_ahead

_PROOF, _SECOND_LOOK = 0.3, 0.1
"""Alpha-beta's shares of the budget, before the simulations and after."""
_SETTINGS = MCTS()


class HybridSearch(Search):
    def __init__(
        self,
        plan: Plan,
        limits: Limits,
        tables: TableCache,
        forest: Forest,
        progress: Progress | None,
    ) -> None:
        super().__init__(plan.but(algorithm=ALPHA_BETA), limits, progress)
        self._tables, self._forest = tables, forest
        self._report = None if progress is None else self._show
        self._current: Search = AlphaBetaSearch(
            self._plan, limits.share(_PROOF), tables, self._report
        )
        self._seconds, self._nodes, self._ended = 0.0, 0, 0.0

    def compile(self) -> None:
        """Wait only for alpha-beta, since a proof leaves nothing to simulate."""
        build_ahead([mcts], busy=self._plan.threads)
        self._current.compile()

    def warm_up(self) -> None:
        self.compile()
        self._monte_carlo(self._limits).compile()

    def run(self) -> Result:
        exact, exact_choice = self._count(self._current.run()), self._current.choice
        if exact.proven or exact.ends_in or exact.interrupted:
            return exact
        search = self._monte_carlo(self._left().share(1 - _SECOND_LOOK))
        simulated = self._go_on_with(search)
        agrees = search.choice == exact_choice

        is_better = simulated.proven or (
            simulated.samples and (agrees or not self._loses(search, simulated, exact))
        )
        return self._in_total(simulated if is_better else exact)

    def _halt(self) -> None:
        self._current.stop()

    def _monte_carlo(self, limits: Limits) -> MonteCarloSearch:
        plan = self._plan.but(algorithm=MONTE_CARLO)
        return MonteCarloSearch(plan, limits, _SETTINGS, self._forest, self._report)

    def _loses(self, search: MonteCarloSearch, simulated: Result, exact: Result) -> bool:
        """Simulations can walk into a trap that lies within alpha-beta's depth."""
        if self._stopped or not exact.depth or simulated.move is None:
            return False
        plan = self._plan.but(lines=1, among=(simulated.move,))
        source, index = search.choice
        if source == plan.source:
            plan = plan.but(barred=set(range(search.breadth)) - {index})
        limits = self._left()._replace(depth=exact.depth)
        look = self._go_on_with(AlphaBetaSearch(plan, limits, self._tables, None))
        return bool(look.ends_in) and gain_of(look.value, plan.game.player) < 0

    def _go_on_with(self, search: Search) -> Result:
        search.loaded, self._current = self._current.loaded, search
        if self._stopped:
            search.stop()
        return self._count(search.answer(self._ended))

    def _count(self, result: Result) -> Result:
        self._ended = time.perf_counter()
        self._stopped |= result.interrupted
        self._seconds, self._nodes = self._seconds + result.seconds, self._nodes + result.nodes
        return result

    def _show(self, result: Result) -> None:
        if self._progress is not None:
            self._progress(self._in_total(result, is_counted=False))

    def _left(self) -> Limits:
        return self._limits.less(self._seconds, self._nodes)

    def _in_total(self, result: Result, *, is_counted: bool = True) -> Result:
        return amended(
            result,
            seconds=self._seconds + (0 if is_counted else result.seconds),
            nodes=self._nodes + (0 if is_counted else result.nodes),
            interrupted=self._stopped,
        )
