"""Principal variation search guided by a policy: the less likely a move, the more depth it costs.

Depth is counted in fractions of a ply, as in Tsuruoka's realization-probability search. Scores and
their `sure` flags mean what they do in `negamax`. A node that skips a move is never sure to be
worth AT_MOST its score, so the policy can cost a proof but cannot forge one.
"""

from __future__ import annotations

import math

from prunus.games.core.abi import AT_LEAST, AT_MOST, NO_MOVE, Frame, Worker
from prunus.games.core.scores import INFINITY, adjust_distance, is_decisive, to_value
from prunus.games.search.alphabeta.kernels import transposition_table
from prunus.games.search.alphabeta.kernels.selective.move_picker import (
    MAX_HISTORY,
    history_of,
    update_history,
)
from prunus.games.search.alphabeta.kernels.selective.pruning import log2
from prunus.games.search.alphabeta.kernels.transposition_table import (
    is_enough,
    recall,
    remember,
    rest_on_entry,
)
from prunus.games.search.alphabeta.kernels.visit import (
    adopt,
    open_root,
    rest_on_child,
    settle,
    stand_pat,
    visit_child,
)
from prunus.games.search.kernels.path import (
    child_of,
    is_barred,
    list_moves,
    move_of,
    play,
    run_hook,
    scratch_of,
)
from prunus.native.kernel import short_loops
from prunus.native.primitives import words_at
from prunus.native.structs import inline

_PLY, _FORCED = 4, 2
"""The depth that the likeliest move costs, and an only move."""
_DOUBT, _LATENESS = 3.3, 2.2
"""Further costs: for each unit that a move's logit is lower, and each doubling of its turn."""
_OVERDRAFT = 11
"""A move that costs this much more than is left still gets an estimate. The rest are skipped."""
_HISTORY = 7
"""The most that a move's history adds to its logit."""
_FRONTIER, _MARGIN, _MARGIN_A_PLY = 6, 0.2, 0.7
"""Up to this depth, an estimate that leads by so many swings cuts off."""


@short_loops
def guided(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Search an unfinished position. Deeper ones come back here through `worker.recurse`."""
    if frame.ply == 0:
        open_root(worker, frame, depth)
        depth *= _PLY
    else:
        frame.first = NO_MOVE
    worker.deepest = max(worker.deepest, frame.ply + 1)
    if transposition_table.covers(worker, depth) and frame.ply > 0:
        entry = recall(worker, frame)
        score = adjust_distance(entry.score, worker.scale, -frame.ply)
        if is_enough(worker, entry, score, depth, alpha, beta):
            rest_on_entry(frame, entry)
            return score
        frame.first = entry.move
    if worker.use_futility and frame.ply > 0 and beta - 1 == alpha and depth <= _FRONTIER:
        score, margin = stand_pat(worker, frame), _MARGIN + _MARGIN_A_PLY * depth / _PLY
        lead = to_value(score, worker.scale) - to_value(beta, worker.scale)
        if lead >= worker.swing * margin and not is_decisive(beta, worker.scale) and score >= beta:
            return score

    nodes = worker.nodes
    if frame.floor > alpha and frame.ply > 0:  # The root needs a move, whatever its score.
        alpha = frame.floor - 1
    beta = min(beta, frame.ceiling)
    score = _best_move(worker, frame, depth, alpha, beta)
    if worker.stop == 0 and transposition_table.covers(worker, depth):
        remember(worker, frame, depth, score, alpha, beta, worker.nodes - nodes)
    return score


@inline
def _best_move(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    if not list_moves(worker, frame, worker.source):
        return 0
    first = frame.first if frame.first < frame.count else NO_MOVE
    first = 0 if frame.count == 1 else first
    best, at_least, at_most, likeliest = -INFINITY, 0, AT_MOST, -math.inf
    tried = words_at(scratch_of(worker, frame))
    for turn in range(frame.count):
        index, cost = first, _FORCED if frame.count == 1 and frame.ply > 0 else _PLY
        if turn > 0 or first == NO_MOVE:
            if likeliest == -math.inf:
                likeliest = _weigh(worker, frame, first)
            index = _likeliest_left(worker, frame)
            doubt = likeliest - move_of(worker, frame, index).weight
            cost += (
                int(_DOUBT * doubt + _LATENESS * log2(turn + 1))
                if best > -INFINITY and worker.use_reductions
                else 0
            )
        tried[turn], move_of(worker, frame, index).weight = index, -math.inf
        if is_barred(worker, frame, index):
            continue
        is_skipped = worker.use_futility and depth - cost < -_OVERDRAFT and frame.ply > 0
        if is_skipped and not _is_lost(worker, best):
            return settle(frame, best, at_least)
        frame.code = move_of(worker, frame, index).code
        if not play(
            worker, frame, index, transposition_table.covers(worker, depth - min(cost, _PLY))
        ):
            return 0
        if transposition_table.covers(worker, depth - cost):
            transposition_table.prefetch_bucket(worker, child_of(frame).key)
        score, sure = _search_move(
            worker, frame, depth, cost, max(alpha, best), beta, best > -INFINITY
        )
        if worker.stop:
            return 0
        at_most &= sure
        rest_on_child(frame, score >= beta)
        if score > best:
            best, at_least = score, sure & AT_LEAST
            if score > alpha:
                adopt(worker, frame, index, score, sure, beta)
        if score >= beta:
            _note_cutoff(worker, frame, turn, depth)
            return settle(frame, best, at_least)
    return settle(frame, best, at_least | at_most)


@inline
def _is_lost(worker: Worker, score: int) -> bool:
    return score < 0 and is_decisive(score, worker.scale)


@inline
def _weigh(worker: Worker, frame: Frame, first: int) -> float:
    """The policy knows the game, and the history heuristic this search. Return the top weight."""
    likeliest = -math.inf
    run_hook(worker, frame, worker.prioritise, 0, 0)
    for index in range(frame.count):
        move = move_of(worker, frame, index)
        move.weight += _HISTORY * history_of(worker, frame, move.code) / MAX_HISTORY
        likeliest = max(likeliest, move.weight)
    if first != NO_MOVE:
        move_of(worker, frame, first).weight = -math.inf
    return likeliest


@inline
def _likeliest_left(worker: Worker, frame: Frame) -> int:
    chosen, highest = 0, -math.inf
    for index in range(frame.count):
        if move_of(worker, frame, index).weight > highest:
            chosen, highest = index, move_of(worker, frame, index).weight
    return chosen


@inline
def _search_move(
    worker: Worker, frame: Frame, depth: int, cost: int, alpha: int, beta: int, doubted: bool
) -> tuple[int, int]:
    """A later move must pass a reduced search and a null window to get the full one."""
    limit = alpha + 1 if doubted and worker.use_pvs else beta
    while True:
        score, sure = visit_child(worker, frame, depth - cost, alpha, limit, False)
        if score <= alpha or worker.stop:
            return score, sure
        if cost > _PLY and depth > _PLY:
            cost = _PLY
        elif limit < beta and score < beta and depth > cost:
            limit = beta
        else:
            return score, sure


@inline
def _note_cutoff(worker: Worker, frame: Frame, turn: int, depth: int) -> None:
    """Raise the history of the move that caused it, and lower that of those before."""
    tried = words_at(scratch_of(worker, frame))
    for earlier in range(turn + 1 if frame.count > 1 else 0):
        code = move_of(worker, frame, tried[earlier]).code
        update_history(worker, frame, code, depth // _PLY + 1, 1 if earlier == turn else -1)
