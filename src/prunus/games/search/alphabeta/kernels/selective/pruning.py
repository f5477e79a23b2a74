"""Forward pruning: null moves, futility pruning and late-move reductions (LMR).

These are guesses at what need not be searched, so none of them ever makes a score `sure`. There is
no razoring: quiescence tries no quiet checks, so it would hide the mates that follow a sacrifice.

Margins are in the game's swings, from `frame.static_eval`: the estimate for the side to move, which
is NaN in check, so that every comparison with it fails.
"""

from __future__ import annotations

import math

from prunus.games.core.abi import (
    AT_LEAST,
    AT_MOST,
    ESTIMATE_SIZE,
    ESTIMATES_SIZE,
    NULL,
    Estimate,
    Frame,
    Worker,
)
from prunus.games.core.scores import INFINITY, estimate_score, is_decisive, to_value
from prunus.games.search.alphabeta.kernels.selective.move_picker import MAX_HISTORY, history_of
from prunus.games.search.alphabeta.kernels.transposition_table import Entry
from prunus.games.search.alphabeta.kernels.visit import settle, stand_pat, visit_child
from prunus.games.search.kernels.path import ancestor, child_of, list_moves, play
from prunus.native.primitives import float_to_bits
from prunus.native.prng import ODD
from prunus.native.structs import inline

_FRONTIER = 7
"""The greatest depth at which an estimate may overrule a search."""
_NULL_MOVE_CODE = -1
_SHALLOW = 3
"""The greatest depth for pruning by a move's history."""
_FEW, _MANY = 4, 12
"""Reductions grow from nothing to their full size between these numbers of moves."""


@inline
def cached_stand_pat(worker: Worker, frame: Frame) -> int:
    """A position is searched again at each depth and window, and its estimate may be dear."""
    known = Estimate(worker.estimates + (frame.key & ESTIMATES_SIZE - 1) * ESTIMATE_SIZE)
    check = frame.key2 ^ (worker.serial << 40 ^ worker.network) * ODD
    is_keyed = worker.table != 0 and not worker.chaser
    if is_keyed and known.check == check:
        return settle(frame, estimate_score(known.value * frame.side, worker.scale), 0)
    score = stand_pat(worker, frame)
    if is_keyed and not worker.stop:
        known.check, known.value = check, frame.payoff[worker.hero]
    return score


@inline
def note_static_eval(worker: Worker, frame: Frame) -> None:
    frame.static_eval = math.nan
    if not frame.in_check and (
        worker.use_futility or worker.use_null_move or worker.use_reductions
    ):
        frame.static_eval = to_value(cached_stand_pat(worker, frame), worker.scale)


@inline
def is_improving(frame: Frame) -> bool:
    """Whether the mover stands better than on their last turn."""
    if frame.ply < 2:
        return True
    earlier = ancestor(frame, frame.ply - 2)
    return not frame.static_eval <= earlier.static_eval * earlier.side * frame.side


@inline
def best_guess(worker: Worker, frame: Frame, entry: Entry) -> float:
    """The estimate, unless an earlier search has shown it to be too low or too high."""
    stored = to_value(entry.score, worker.scale)
    is_higher = stored > frame.static_eval and entry.bound & AT_LEAST != 0
    is_lower = stored < frame.static_eval and entry.bound & AT_MOST != 0
    is_news = (is_higher or is_lower) and not is_decisive(entry.score, worker.scale)
    return stored if is_news else frame.static_eval


@inline
def guess_cutoff(worker: Worker, frame: Frame, depth: int, beta: int, guess: float) -> int:
    """Reverse futility pruning, and then null-move pruning.

    Return a score of `beta` or more if the mover is very likely to have it, or else less.
    """
    lead = guess - to_value(beta, worker.scale)
    if is_decisive(beta, worker.scale) or not lead >= 0:
        return -INFINITY
    margin = worker.swing * (depth * max(depth / 3, 1.0) - 0.7 * is_improving(frame))
    if worker.use_futility and depth <= _FRONTIER and lead >= margin:
        return max(beta, estimate_score(guess - lead / 2, worker.scale))
    if worker.use_null_move and depth >= 2 and ancestor(frame, frame.ply - 1).source != NULL:
        surplus = int(min(lead / (3 * worker.swing), 2.0)) if worker.swing else 0
        return _null_move_search(
            worker, frame, max(depth - 4 - depth // 5 - surplus, depth >= 4), beta
        )
    return -INFINITY


@inline
def _null_move_search(worker: Worker, frame: Frame, depth: int, beta: int) -> int:
    """What the mover has even if the opponent moves twice running (null-move pruning)."""
    frame.code = _NULL_MOVE_CODE
    if (
        list_moves(worker, frame, NULL)
        and frame.count
        and play(worker, frame, 0, worker.table != 0)
    ):
        child_of(frame).is_cut_node = not frame.is_cut_node
        score, _ = visit_child(worker, frame, depth, beta - 1, beta, False)
        return min(score, beta) if is_decisive(score, worker.scale) else score
    return -INFINITY


@inline
def may_prune(worker: Worker, frame: Frame, depth: int, alpha: int, best: int) -> bool:
    """Never while a loss is all there is so far, nor in the hunt for a quicker win."""
    near = worker.use_futility and depth <= _FRONTIER and frame.ply > 0 and not frame.in_check
    return bool(near and not (is_decisive(best, worker.scale) or is_decisive(alpha, worker.scale)))


@inline
def is_too_late(frame: Frame, depth: int, tried: int) -> bool:
    """Late-move pruning: whether so many moves have failed that the quiet ones left will too."""
    return tried >= (3 + depth * depth if is_improving(frame) else 2 + depth * depth // 2)


@inline
def loses_too_much(worker: Worker, depth: int, priority: float) -> bool:
    """Pruning by static exchange evaluation (SEE), for which a move's priority stands."""
    return priority < -worker.swing * depth * max(depth / 2, 1.0)


@inline
def has_failed_often(worker: Worker, frame: Frame, depth: int) -> bool:
    """History pruning, of the quiet move whose code the frame has."""
    return depth <= _SHALLOW and history_of(worker, frame, frame.code) < -MAX_HISTORY * depth // 12


@inline
def is_futile(worker: Worker, frame: Frame, depth: int, alpha: int) -> bool:
    """Futility pruning: whether no quiet move is likely to bring the estimate up to alpha."""
    return frame.static_eval + worker.swing * (depth + 1) <= to_value(alpha, worker.scale)


@inline
def late_move_reduction(
    worker: Worker, frame: Frame, depth: int, tried: int, on_best_line: bool
) -> int:
    """How many plies less a late move gets: more the later it is, and the worse its history."""
    plies = 0.6 + 0.2 * log2(depth) * log2(tried + 1) + frame.is_cut_node
    plies += 0.5 * (not is_improving(frame)) - on_best_line
    plies -= 3 * history_of(worker, frame, frame.code) / MAX_HISTORY
    plies -= frame.code == frame.killer or frame.code == frame.killer2
    # Where the moves are few, the last is hardly worse than the first, and reducing it hides the
    # long quiet manoeuvres that win endings.
    return int(plies * min(max(frame.count - _FEW, 0) / (_MANY - _FEW), 1.0))


@inline
def log2(number: int) -> float:
    """Exact at powers of two, and straight between them."""
    one = float_to_bits(1.0)
    return (float_to_bits(float(number)) - one) / (float_to_bits(2.0) - one)
