"""Probing: the engine tries each Boolean both ways, with all the model's propagators.

A way that fails fixes the variable, and a bound that follows both ways holds at the root.
"""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import TRUE, Literal, is_bound
from prunus.csp.engine.cdcl.layout import EXHAUSTED, FULL, SOLVED, Engine
from prunus.csp.engine.cdcl.search import CLOSE_SCOPE, OPEN_SCOPE, PROPAGATE, run
from prunus.csp.engine.columns import Store, restrict
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.memory import FlatArrays
from prunus.csp.engine.solver import Solver
from prunus.csp.transform.presolve.normalisation import open_edges, settle
from prunus.native.kernel import native
from prunus.native.memory import address_of
from prunus.native.primitives import invoke
from prunus.native.structs import WORD, Pair, Pointer, Struct, inline, routine

_MOST_WORDS = 1 << 20
"""Of a model that is worth laying out for the engine a second time."""

_FIRST_TICKS, _EARNED_TICKS, _MOST_TICKS = 500_000, 100_000, 5_000_000
"""Each variable that yields something earns more work, up to about a twentieth of a second."""


class Probes(Struct):
    run: int  # the engine's kernel
    reached: Pointer[Pair]  # by side: the variable tried, and the bound that its first way gave
    common: Pointer[Pair]  # the bounds that both ways gave
    tick_limit: int


def probe(flat: Flat, budget: Budget) -> int:
    columns = flat.lows, flat.rows, flat.terms, flat.clauses, flat.literals, flat.wakes
    if flat.callbacks or sum(map(len, columns)) + flat.image.size // WORD > _MOST_WORDS:
        return 0
    settle(flat, budget)
    with flat.image.provisionally():
        solver = Solver(FlatArrays(flat, budget), learning=False, implied=True)
    solver.start()
    reached, common = np.zeros((2, len(flat.lows), 2), np.int64)
    probes = np.array([native(run).address, address_of(reached), address_of(common), _FIRST_TICKS])
    moved = flat.run(probe_booleans, solver.engine.address, address_of(probes))
    open_edges(flat)
    return moved


def probe_booleans(s: Store, e: Engine, p: Probes) -> int:
    """Return how many bounds moved."""
    invoke(p.run, e, PROPAGATE, p.tick_limit)
    for variable in range(e.variables):
        if e.status != SOLVED or e.ticks > p.tick_limit:
            break
        if e.lows[2 * variable] + e.lows[2 * variable + 1] == -1:
            count = _try_both_ways(e, p, variable)
            if count:
                p.tick_limit = min(p.tick_limit + _EARNED_TICKS, _MOST_TICKS)
            for place in range(count):
                if e.status == SOLVED and e.ticks < _MOST_TICKS:
                    _impose(e, p, p.common[place])
            e.goal = TRUE
    s.impossible |= e.status == EXHAUSTED
    moved = 0
    for side in range(s.side_count):
        moved += e.floors[side] > s.lows[side]
        restrict(s, (side, e.floors[side]))
    return moved


@routine
def _impose(e: Engine, p: Probes, bound: Literal) -> None:
    e.goal = bound
    invoke(p.run, e, PROPAGATE, _FIRST_TICKS)


@inline
def _try_both_ways(e: Engine, p: Probes, variable: int) -> int:
    """Return the number of `common` bounds, and leave the engine at the root."""
    count = 0
    for way in range(2):
        side = 2 * variable + way
        invoke(p.run, e, OPEN_SCOPE, 0)
        _impose(e, p, (side, e.lows[side] + 1))
        failed, is_full = e.status == EXHAUSTED, e.status == FULL
        for index in range(e.scope_trail, e.scope_trail if failed else e.size):
            head = e.trail[index].head
            if is_bound(head) and e.latest[head] == index:
                if way == 0:
                    p.reached[head] = variable, e.lows[head]
                elif p.reached[head][0] == variable:
                    p.common[count] = head, min(e.lows[head], p.reached[head][1])
                    count += 1
        invoke(p.run, e, CLOSE_SCOPE, 0)
        e.status = FULL if is_full else SOLVED  # Out of room, it may not have undone everything.
        if is_full:
            return 0
        if failed:
            p.common[0] = side ^ 1, -e.lows[side]
            return 1
    return count
