"""Selective principal variation search (PVS), with pruning, reductions and extensions.

Scores and their `sure` flags mean what they do in `negamax`. A node that skips a move is never
sure to be worth AT_MOST its score, so pruning can cost a proof but cannot forge one.
"""

from __future__ import annotations

from prunus.games.core.abi import AT_LEAST, AT_MOST, NO_MOVE, NOISY, QUIET, Frame, Worker
from prunus.games.core.scores import (
    INFINITY,
    adjust_distance,
    estimate_score,
    is_decisive,
    to_value,
)
from prunus.games.search.alphabeta.kernels import transposition_table
from prunus.games.search.alphabeta.kernels.selective import pruning
from prunus.games.search.alphabeta.kernels.selective.move_picker import (
    next_move,
    note_cutoff,
    open_moves,
    open_noisy_moves,
    priority_of,
    rewind,
)
from prunus.games.search.alphabeta.kernels.transposition_table import (
    Entry,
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
    visit_child,
)
from prunus.games.search.kernels.path import child_of, is_barred, move_of, play
from prunus.native.kernel import short_loops
from prunus.native.primitives import invoke
from prunus.native.structs import inline

_BREADTH = 6
"""With futility, the most moves tried at the horizon. Each ply beyond gets one fewer, down to 1."""

_SINGULAR_FROM = 6
"""The least depth for a singular extension."""

_UNHEARD_FROM = 4
"""From this depth, a position with no stored score loses a ply (internal iterative reduction)."""

_SEARCH, _SKIP, _SKIP_REST = range(3)


@short_loops
def selective(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Search an unfinished position. Deeper ones come back here through `worker.recurse`."""
    if frame.ply == 0:
        open_root(worker, frame, depth)
    worker.deepest = max(worker.deepest, frame.ply + 1)
    if depth <= 0:
        return quiesce(worker, frame, depth, alpha, beta)

    is_whole = frame.excluded == NO_MOVE
    if is_whole:  # Before the table is read, whose bucket is still on its way from memory.
        pruning.note_static_eval(worker, frame)
    entry = Entry(0, 0, 0, 0, frame.first if frame.ply == 0 else NO_MOVE, 0)
    if frame.in_check and not open_moves(worker, frame, NO_MOVE):
        return 0
    # Where a check has one answer, the table need know only the position after it.
    is_forced = frame.in_check and frame.count == 1
    tabled = transposition_table.covers(worker, depth) and is_whole and not is_forced
    if tabled and frame.ply > 0:
        entry = recall(worker, frame)
        score = adjust_distance(entry.score, worker.scale, -frame.ply)
        if is_enough(worker, entry, score, depth, alpha, beta) and (
            entry.sure or beta - 1 == alpha
        ):
            rest_on_entry(frame, entry)
            return score
    if is_whole and frame.ply > 0 and beta - 1 == alpha:
        guess = pruning.best_guess(worker, frame, entry)
        score = pruning.guess_cutoff(worker, frame, depth, beta, guess)
        if score >= beta:
            return settle(frame, score, 0)
    if tabled and frame.ply > 0 and entry.bound == 0 and worker.use_reductions:
        depth -= depth >= _UNHEARD_FROM

    nodes = worker.nodes
    singular = _singular_extension(worker, frame, entry, depth, beta)
    if worker.stop:
        return 0
    frame.first = entry.move
    if frame.floor > alpha and frame.ply > 0:  # The root needs a move, whatever its score.
        alpha = frame.floor - 1
    beta = min(beta, frame.ceiling)
    score = _best_move(worker, frame, depth, alpha, beta, singular)
    if tabled and worker.stop == 0:
        remember(worker, frame, depth, score, alpha, beta, worker.nodes - nodes)
    return score


@inline
def _singular_extension(worker: Worker, frame: Frame, entry: Entry, depth: int, beta: int) -> int:
    """More plies for the stored move if it is clearly the best, and fewer if others cut off too."""
    trusted = entry.bound & AT_LEAST and entry.depth >= depth - 3 and entry.move != NO_MOVE
    if not (worker.use_singular_extensions and depth >= _SINGULAR_FROM and trusted):
        return 0
    if is_decisive(entry.score, worker.scale) or not _may_extend(worker, frame):
        return 0
    value = to_value(entry.score, worker.scale) - worker.swing * depth / 40
    bar = estimate_score(value, worker.scale)
    frame.excluded = entry.move
    others = invoke(worker.recurse, worker, frame, depth // 2, bar - 1, bar)
    frame.excluded, frame.length, frame.reach, frame.extent = NO_MOVE, 0, frame.ply, frame.ply
    if others >= bar:
        return -1 if entry.score >= beta else 0
    is_far_ahead = to_value(others, worker.scale) < value - worker.swing / 3
    return 2 if is_far_ahead and frame.ply < worker.root_depth else 1


@inline
def _may_extend(worker: Worker, frame: Frame) -> bool:
    return frame.ply < 2 * worker.root_depth


@inline
def _best_move(
    worker: Worker, frame: Frame, depth: int, alpha: int, beta: int, singular: int
) -> int:
    if frame.in_check:  # Its moves are listed already.
        rewind(frame)
    elif not open_moves(worker, frame, frame.first):
        return 0
    first = frame.first if frame.first < frame.count else NO_MOVE
    best, at_least, at_most, tried = -INFINITY, 0, AT_MOST, 0
    pending = first
    while best < beta:
        index = pending if pending != NO_MOVE else next_move(worker, frame, first)
        pending = NO_MOVE
        if index == NO_MOVE:
            break
        if index == frame.excluded or is_barred(worker, frame, index):
            continue
        verdict = _try_move(worker, frame, index, depth, max(alpha, best), best, tried)
        if verdict != _SEARCH:
            at_most, tried = 0, tried + 1
            if verdict == _SKIP_REST:
                break
            continue
        extra = singular if index == first else 0
        plies = depth - 1 + (extra or int(_extends(worker, frame, index, beta - 1 > alpha)))
        score, sure = _search_move(worker, frame, index, plies, max(alpha, best), beta, tried)
        if worker.stop:
            return 0
        at_most, tried = at_most & sure, tried + 1
        if score >= beta:
            at_most = 0
            note_cutoff(worker, frame, index, first, depth)
        rest_on_child(frame, score >= beta)
        if score > best:
            best, at_least = score, sure & AT_LEAST
            if score > alpha:
                adopt(worker, frame, index, score, sure, beta)
    return settle(frame, best, at_least | at_most)


@inline
def _try_move(
    worker: Worker, frame: Frame, index: int, depth: int, alpha: int, best: int, tried: int
) -> int:
    """Play a move, unless it is plain beforehand that it is not worth a search."""
    prunes = pruning.may_prune(worker, frame, depth, alpha, best) and worker.knows_quiet
    priority = priority_of(worker, frame, index) if worker.source == QUIET else 0.0
    quiet = index >= frame.noisy and priority <= 0
    if prunes and quiet and pruning.is_too_late(frame, depth, tried):
        return _SKIP_REST
    if prunes and pruning.loses_too_much(worker, depth, priority):
        return _SKIP
    frame.code = move_of(worker, frame, index).code
    if not play(worker, frame, index, transposition_table.covers(worker, depth)):
        return _SKIP_REST
    child = child_of(frame)
    if prunes and quiet and not (child.finished or child.in_check):
        if pruning.has_failed_often(worker, frame, depth):
            return _SKIP
        less = pruning.late_move_reduction(worker, frame, depth, tried, False)
        if pruning.is_futile(worker, frame, min(max(depth - less, 0), depth), alpha):
            return _SKIP
    if transposition_table.covers(worker, depth - 1) and not child.in_check:
        transposition_table.prefetch_bucket(worker, child.key)
    return _SEARCH


@inline
def _extends(worker: Worker, frame: Frame, index: int, on_best_line: bool) -> bool:
    """Single replies, and checks on the best line. Check extensions everywhere lose matches."""
    if worker.use_extensions and frame.count == 1 and frame.source != NOISY:
        return True
    if not (worker.use_check_extensions and on_best_line and child_of(frame).in_check):
        return False
    sound = worker.source != QUIET or priority_of(worker, frame, index) >= 0
    return bool(sound and _may_extend(worker, frame))


@inline
def _search_move(
    worker: Worker, frame: Frame, index: int, depth: int, alpha: int, beta: int, tried: int
) -> tuple[int, int]:
    """A later move must pass a reduced search (LMR) and a null window (PVS) to get the full one."""
    limit = alpha + 1 if tried and worker.use_pvs else beta
    plies = depth
    unpromising = index >= frame.noisy or priority_of(worker, frame, index) < 0
    late = tried > (frame.ply == 0) and not (frame.in_check or child_of(frame).in_check)
    if worker.use_reductions and depth >= 2 and late and unpromising:
        less = pruning.late_move_reduction(worker, frame, depth, tried, beta - 1 > alpha)
        plies = min(max(depth - less, 1), depth)
    while True:
        child_of(frame).is_cut_node = limit - 1 == alpha and (
            plies < depth or not frame.is_cut_node
        )
        score, sure = visit_child(worker, frame, plies, alpha, limit, False)
        if score <= alpha or worker.stop:
            return score, sure
        if plies < depth:
            plies = depth
        elif limit < beta and score < beta:
            limit = beta
        else:
            return score, sure


@inline
def quiesce(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Quiescence search: noisy moves until the position is quiet, and all answers to a check."""
    best, tabled = -INFINITY, worker.table != 0 and worker.use_futility and not frame.in_check
    if tabled:
        transposition_table.prefetch_bucket(worker, frame.key)
    if not frame.in_check:
        best = pruning.cached_stand_pat(worker, frame)
        if best >= beta or worker.stop:
            return best
    if tabled:
        entry = recall(worker, frame)
        score = adjust_distance(entry.score, worker.scale, -frame.ply)
        if is_enough(worker, entry, score, 0, alpha, beta):
            rest_on_entry(frame, entry)
            return score
        tabled = entry.depth == 0
    nodes = worker.nodes
    best = _best_noisy_move(worker, frame, depth, alpha, beta, best)
    if tabled and worker.nodes > nodes and worker.stop == 0:
        remember(worker, frame, 0, best, alpha, beta, 0)
    return best


@inline
def _best_noisy_move(
    worker: Worker, frame: Frame, depth: int, alpha: int, beta: int, best: int
) -> int:
    if not (
        open_moves(worker, frame, NO_MOVE) if frame.in_check else open_noisy_moves(worker, frame)
    ):
        return 0
    at_least, at_most, allowance = 0, AT_MOST if frame.in_check else 0, max(_BREADTH + depth, 1)
    frame.first = NO_MOVE
    while best < beta:
        index = next_move(worker, frame, NO_MOVE)
        if index == NO_MOVE:
            break
        needless = worker.use_futility and (allowance <= 0 or _is_idle(worker, frame, index))
        if needless and not is_decisive(best, worker.scale):
            at_most = 0
            break
        allowance -= 1
        frame.code = move_of(worker, frame, index).code
        if not play(worker, frame, index, worker.table != 0):
            return 0
        score, sure = visit_child(worker, frame, depth - 1, max(alpha, best), beta, False)
        at_most &= sure if score < beta else 0
        rest_on_child(frame, False)
        if score > best:
            best, at_least = score, sure & AT_LEAST
        if score >= beta and worker.source == QUIET:  # Only then is its index that of all moves.
            frame.first = index
    return settle(frame, best, at_least | at_most)


@inline
def _is_idle(worker: Worker, frame: Frame, index: int) -> bool:
    """Whether a move loses material or is quiet, like all that come after it."""
    if worker.source != QUIET:
        return False
    return index >= frame.noisy or priority_of(worker, frame, index) < 0
