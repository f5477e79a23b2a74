"""Principal variation search (PVS): fail-soft alpha-beta in negamax form, with quiescence search.

A score at or below alpha is only an upper bound on the value at that depth, and one at or above
beta only a lower bound. Once `worker.stop` is set, scores mean nothing and nothing is stored.
"""

from __future__ import annotations

from prunus.games.core.abi import (
    AT_LEAST,
    AT_MOST,
    LINE_SIZE,
    NO_MOVE,
    NOISY,
    WORD,
    Frame,
    Stop,
    Worker,
)
from prunus.games.core.game import CHANCE
from prunus.games.core.scores import INFINITY, adjust_distance, payoff_score
from prunus.games.search.alphabeta.kernels import transposition_table
from prunus.games.search.alphabeta.kernels.expectiminimax import expectation
from prunus.games.search.alphabeta.kernels.move_ordering import next_move, note_cutoff, requeue
from prunus.games.search.alphabeta.kernels.transposition_table import (
    is_enough,
    recall,
    remember,
    rest_on_entry,
)
from prunus.games.search.alphabeta.kernels.visit import (
    adopt,
    open_root,
    orient,
    rest_on_child,
    settle,
    shallower,
    stand_pat,
    visit_child,
)
from prunus.games.search.kernels.path import (
    child_of,
    is_barred,
    is_busy,
    list_moves,
    move_of,
    play,
    scratch_of,
)
from prunus.native.kernel import short_loops
from prunus.native.primitives import shared_word, words_at
from prunus.native.structs import inline

_WORTHWHILE = 8
"""ETC pays where a search of the node costs this many times more than playing its moves does."""
_WORTH_A_RECALL = 512
"""Nodes. Where a search takes fewer, another thread is soon done by itself."""
_MEMORY = 3
"""`frame.effort` is a running mean of the nodes that searches at a ply took, times 2**_MEMORY."""


@short_loops
def negamax(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Search an unfinished position. Deeper ones come back here through `worker.recurse`."""
    if frame.ply == 0:
        open_root(worker, frame, depth)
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

    nodes = worker.nodes
    if frame.floor > alpha and frame.ply > 0:  # The root needs a move, whatever its score.
        alpha = frame.floor - 1
    beta = min(beta, frame.ceiling)
    if frame.player == CHANCE:
        score = expectation(worker, frame, depth, alpha, beta)
    else:
        score = _best_move(worker, frame, depth, alpha, beta)
    _note_effort(frame, worker.nodes - nodes)
    if (
        transposition_table.covers(worker, depth)
        and worker.stop == 0
        and not (frame.probing and score < beta)
    ):
        remember(worker, frame, depth, score, alpha, beta, worker.nodes - nodes)
        if worker.threads > 1 and score >= beta and worker.nodes - nodes >= _WORTH_A_RECALL:
            _call_off(worker, frame)
    return score


@inline
def _call_off(worker: Worker, frame: Frame) -> None:
    """After a cutoff, halt the threads that are searching the node's other moves for nothing.

    They start again from the root, and the table leads them to work that is still needed.
    """
    colleagues = words_at(worker.paths + worker.threads * LINE_SIZE * WORD)
    for thread in range(worker.threads):
        place = worker.paths + (thread * LINE_SIZE + frame.ply) * WORD
        is_here = thread != worker.thread and shared_word(place) == frame.key
        if is_here and shared_word(place + WORD) != child_of(frame).key:
            Worker(colleagues[thread]).stop = Stop.HALTED


@inline
def _best_move(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Search the moves. Beyond the horizon these are the noisy ones, and standing pat counts."""
    best, at_least, at_most = -INFINITY, 0, AT_MOST
    if depth <= 0:
        best, at_most = stand_pat(worker, frame), 0
        if best >= beta or worker.stop:
            return best
    if not list_moves(worker, frame, worker.source if depth > 0 else NOISY):
        return 0
    if not (worker.use_extensions and frame.count == 1 and depth > 0):
        depth = shallower(depth)

    child, nodes = child_of(frame), worker.nodes
    first = frame.first if frame.first < frame.count else NO_MOVE
    tabled = transposition_table.covers(worker, depth)
    if worker.use_lookahead and tabled and frame.ply > 0 and _is_worth_a_look(frame):
        cutting = _transposition_cutoff(worker, frame, depth, beta)
        first = first if cutting == NO_MOVE else cutting
    turn, turns = 0, frame.count
    while turn < turns:
        index = next_move(worker, frame, turn, first)
        if is_barred(worker, frame, index):
            turn += 1
            continue
        if not play(worker, frame, index, tabled):
            return 0
        if tabled:
            transposition_table.prefetch_bucket(worker, child.key)
            if worker.threads > 1 and 0 < turn < frame.count and is_busy(worker, child):
                requeue(worker, frame, turns, index)
                turn, turns = turn + 1, turns + 1
                continue
        score, sure = _search_move(worker, frame, depth, max(alpha, best), beta, best > -INFINITY)
        if worker.stop:
            return 0
        turn += 1
        at_most &= sure
        rest_on_child(frame, score >= beta)
        if score > best:
            best, at_least = score, sure & AT_LEAST
            if score > alpha and frame.source != NOISY:
                adopt(worker, frame, index, score, sure, beta)
        if score >= beta or frame.probing:
            if score >= beta and frame.count > 1:
                note_cutoff(worker, frame, index, worker.nodes - nodes)
            return settle(frame, best, at_least)
    return settle(frame, best, at_least | at_most)


@inline
def _search_move(
    worker: Worker, frame: Frame, depth: int, alpha: int, beta: int, doubted: bool
) -> tuple[int, int]:
    """PVS: a move expected to be worse gets a null window, and the full one if it is better."""
    limit = alpha + 1 if doubted and worker.use_pvs and depth > 0 else beta
    while True:
        score, sure = visit_child(worker, frame, depth, alpha, limit, False)
        if limit == beta or not alpha < score < beta or worker.stop:
            return score, sure
        limit = beta


@inline
def _note_effort(frame: Frame, nodes: int) -> None:
    frame.effort += nodes - (frame.effort >> _MEMORY)


@inline
def _is_worth_a_look(frame: Frame) -> bool:
    return frame.count > 1 and frame.effort >> _MEMORY >= _WORTHWHILE * frame.count


@inline
def _transposition_cutoff(worker: Worker, frame: Frame, depth: int, beta: int) -> int:
    """Enhanced transposition cutoffs (ETC): a move known to reach `beta`, with no search.

    It ends the game, or the game's bounds or the table say so.
    """
    child, keys = child_of(frame), words_at(scratch_of(worker, frame))
    # All the buckets are fetched before any is read, so that the waits for memory overlap.
    for index in range(frame.count):
        if not play(worker, frame, index, True):
            return NO_MOVE
        orient(worker, child)
        if child.finished:
            least = payoff_score(child.payoff[worker.hero] * frame.side, worker.scale, child.ply)
        else:
            least = child.floor if child.side == frame.side else -child.ceiling
        if least >= beta:
            return index
        transposition_table.prefetch_bucket(worker, child.key)
        keys[2 * index], keys[2 * index + 1] = child.key, child.key2
        move_of(worker, frame, index).weight = 0 if child.finished else child.side * frame.side
    for index in range(frame.count):
        sign = int(move_of(worker, frame, index).weight)
        entry = transposition_table.probe(worker, keys[2 * index], keys[2 * index + 1])
        usable = (
            sign != 0
            and transposition_table.known_bounds(entry, depth) & (AT_LEAST if sign > 0 else AT_MOST)
            != 0
        )
        if usable and sign * adjust_distance(entry.score, worker.scale, -child.ply) >= beta:
            return index
    return NO_MOVE
