"""The shortest win (distance to mate), so that a proven move is one that makes progress.

In a game with cycles a move can keep a win for ever without getting nearer to it. So the winner
takes the move that gets the proven value in the fewest plies, whatever the others do. The graph
goes by the same number, and each ply lowers it, whichever of the two chooses the next move.
"""

from __future__ import annotations

import math
import threading
from dataclasses import replace
from typing import cast

from prunus.games.core.limits import MAX_DEPTH
from prunus.games.core.scores import TIMED, payoff_score
from prunus.games.search.alphabeta.kernels.retrograde import find_cycle
from prunus.games.search.alphabeta.solving import PATIENCE
from prunus.games.search.alphabeta.threads import ThreadPool
from prunus.games.search.alphabeta.transposition_table import TranspositionTable
from prunus.games.search.base import Variation
from prunus.games.search.runtime.plan import UNLIMITED, payoff_range

_ROAMING, _ROAMING_SHARE = 512, 64
"""Random plies that look for a cycle: so many, and one for each so many nodes of the proof."""


def with_shortest_win(pool: ThreadPool, proof: Variation) -> Variation:
    """Return the proof with a quickest line, if it needs one and the limits allow.

    The pool is of no use for other searches afterwards.
    """
    if not (pool.plan.may_wander and proof.proven and not proof.is_direct):
        return proof
    if not (_gains_by_ending(pool, cast(float, proof.value)) and _may_cycle(pool)):
        return proof
    patience = threading.Timer(max(PATIENCE, pool.seconds), pool.halt)
    patience.daemon = True
    if pool.limits._replace(depth=None) == UNLIMITED:
        patience.start()
    try:
        return proof._replace(line=_quickest_line(pool, proof) or proof.line)
    finally:
        patience.cancel()


def _gains_by_ending(pool: ThreadPool, value: float) -> bool:
    plan = pool.plan
    if plan.game.repetition is not None:
        return bool(plan.sign * value > plan.sign * pool.leader.shared.repetition[plan.hero])
    # Endless play pays nothing, so any ending is a gain that the mover can force.
    worst = -math.inf if plan.width else min(plan.sign * end for end in payoff_range(plan.game))
    return plan.game.players == 1 or plan.sign * value > worst


def _may_cycle(pool: ThreadPool) -> bool:
    if pool.plan.game.repetition is not None:
        return True
    # Like the sample games that the compiler studies, these are no part of the search.
    shared = pool.workers[0].shared
    nodes, plies = shared.nodes, _ROAMING + pool.nodes // _ROAMING_SHARE
    found, _ = pool.run_alone(find_cycle, plies, math.inf)
    shared.nodes = nodes
    pool.nodes = pool.nodes_so_far
    return bool(found)


def _quickest_line(pool: ThreadPool, proof: Variation) -> tuple[int, ...]:
    """Search a game in which the value or more is a win, and all else a draw."""
    plan = pool.plan
    assert not isinstance(proof.value, tuple)
    options = replace(
        plan.options, bounds=False, lookahead=False, quiescence=False, extensions=False,
        check_extensions=False, selective=False,
    )  # fmt: skip
    if table := pool.table:
        if table.shortest_wins is None or table.shortest_wins.meaning != (plan.sign, proof.value):
            table.shortest_wins = TranspositionTable(plan.memory, (plan.sign, proof.value))
        pool.table = table.shortest_wins
    for worker in pool.workers:
        shared = worker.shared
        plan.but(options=options, history=()).configure(shared)
        shared.past, shared.past_mask = plan.past.address, plan.past.mask
        shared.chaser, shared.goal = plan.sign, proof.value
        shared.scale, shared.best_win = TIMED, payoff_score(1, TIMED, 0)
        shared.repeats = False  # No quickest way repeats, and now no score leans on its path.
    for depth in range(1, MAX_DEPTH + 1):
        result = pool.search(depth, alpha=payoff_score(1, TIMED, depth + 1), first=proof.first)
        if result.line or not result.complete:
            return result.line
    return ()
