"""Max^n (Luckhardt and Irani): each player maximises their own part of a tuple of payoffs.

Among moves that are equally good for the mover, the first in the game's own order is taken. That
choice matters to the other players, so neither rounding nor the search's order may sway it.
"""

from __future__ import annotations

from prunus.games.core.abi import EXACT, FULL_DEPTH, NO_MOVE, Frame, Stop, Worker
from prunus.games.core.game import CHANCE
from prunus.games.core.limits import MAX_DEPTH
from prunus.games.search.alphabeta.kernels import transposition_table
from prunus.games.search.alphabeta.kernels.transposition_table import Entry
from prunus.games.search.alphabeta.kernels.visit import shallower
from prunus.games.search.kernels.path import (
    check_payoff,
    child_of,
    estimate,
    extend_line,
    fail,
    is_barred,
    list_events,
    list_moves,
    move_of,
    play,
    repeated_ply,
    unless_noise,
)
from prunus.native.kernel import short_loops
from prunus.native.primitives import bits_to_float, float_to_bits, invoke
from prunus.native.structs import Array, inline


@short_loops
def maxn(worker: Worker, frame: Frame, depth: int, alpha: int, beta: int) -> int:
    """Put the value of an unfinished position into `frame.value`. It has no use for a window."""
    worker.deepest = max(worker.deepest, frame.ply + 1)
    tabled = transposition_table.covers(worker, depth) and worker.trust_table != 0
    if tabled and frame.ply > 0 and _recall(worker, frame, depth):
        return 0
    nodes, frame.sure = worker.nodes, EXACT
    if frame.player == CHANCE:
        _average(worker, frame, depth)
    else:
        _choose(worker, frame, depth)
    if tabled and worker.stop == 0 and not (frame.ply == 0 and worker.barred):
        # The table holds one number to an entry, so each player has a key of their own.
        for player in range(worker.width):
            entry = Entry(float_to_bits(frame.value[player]), frame.sure, EXACT, depth, NO_MOVE, 0)
            transposition_table.store(
                worker, frame.key + player, frame.key2, entry, worker.nodes - nodes
            )
    return 0


@inline
def _recall(worker: Worker, frame: Frame, depth: int) -> bool:
    head = transposition_table.probe(worker, frame.key, frame.key2)
    if not (head.sure or head.depth >= depth):
        return False
    for player in range(worker.width):
        entry = transposition_table.probe(worker, frame.key + player, frame.key2)
        if entry.sure != head.sure or entry.depth != head.depth:
            return False
        frame.value[player] = bits_to_float(entry.score)
    frame.sure = head.sure
    return True


@inline
def _choose(worker: Worker, frame: Frame, depth: int) -> None:
    if not list_moves(worker, frame, worker.source):
        return
    if not (worker.use_extensions and frame.count == 1):
        depth = shallower(depth)
    child, mover, best = child_of(frame), frame.player, NO_MOVE
    # Threads start at different moves, and meet each other's results in the table.
    start = frame.count * worker.thread // worker.threads
    for turn in range(frame.count):
        index = (start + turn) % frame.count
        if is_barred(worker, frame, index):
            continue
        if not _visit(worker, frame, index, depth):
            return
        gain, held = child.value[mover], frame.value[mover]
        is_tied = gain == held or abs(gain - held) < worker.tie * abs(held)
        if best == NO_MOVE or (index < best if is_tied else gain > held):
            best = index
            _set_value(worker, frame, child.value)
            extend_line(worker, frame, index)


@inline
def _average(worker: Worker, frame: Frame, depth: int) -> None:
    if not list_events(worker, frame):
        return
    for player in range(worker.width):
        frame.value[player] = frame.size[player] = 0.0
    weight = 0.0
    for index in range(frame.count):
        probability = move_of(worker, frame, index).weight
        weight += probability
        if probability > 0:
            if not _visit(worker, frame, index, shallower(depth)):
                return
            for player in range(worker.width):
                frame.value[player] += probability * child_of(frame).value[player]
                frame.size[player] += probability * abs(child_of(frame).value[player])
    for player in range(worker.width):
        frame.value[player] = unless_noise(frame.value[player], frame.size[player]) / weight
        if frame.value[player] != frame.value[player]:
            fail(worker, frame, Stop.BAD_AVERAGE)


@inline
def _visit(worker: Worker, frame: Frame, index: int, depth: int) -> bool:
    """Play a move and find the child's value. Return whether the search can go on."""
    if not play(worker, frame, index, transposition_table.covers(worker, depth)):
        return False
    child = child_of(frame)
    child.sure = EXACT
    if child.finished:
        check_payoff(worker, child)
        _set_value(worker, child, child.payoff)
    elif repeated_ply(worker, child) < child.ply:
        _set_value(worker, child, worker.repetition)
    elif child.ply == MAX_DEPTH and depth == FULL_DEPTH:
        worker.stop = Stop.TOO_DEEP
    elif depth > 0 and child.ply < MAX_DEPTH:
        invoke(worker.recurse, worker, child, depth, 0, 0)
    elif estimate(worker, child):
        child.sure = 0
        _set_value(worker, child, child.payoff)
    frame.sure &= child.sure
    return worker.stop == 0


@inline
def _set_value(worker: Worker, frame: Frame, payoffs: Array[float]) -> None:
    for player in range(worker.width):
        frame.value[player] = payoffs[player]
