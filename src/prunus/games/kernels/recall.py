"""What a search puts into the table, and when what it finds there is enough."""

from __future__ import annotations

from prunus.games.abi import AT_LEAST, AT_MOST, EXACT, FULL_DEPTH
from prunus.games.kernels import table
from prunus.games.kernels.path import Frame, Worker
from prunus.games.kernels.scores import hasten
from prunus.games.kernels.table import Entry
from prunus.native.intrinsics import kernel


@kernel
def is_enough(worker: Worker, entry: Entry, score: int, depth: int, alpha: int, beta: int) -> bool:
    """Whether a stored score makes a search needless."""
    known = table.known(entry, depth)
    if not worker.trust_table:
        return False
    if score >= beta:
        return known & AT_LEAST != 0
    if score <= alpha:
        return known & AT_MOST != 0
    # With PVS few windows are open, and searching those again is what yields the best line.
    return known == EXACT and not worker.use_pvs


@kernel
def remember(
    worker: Worker, frame: Frame, depth: int, score: int, alpha: int, beta: int, nodes: int
) -> None:
    if frame.ply == 0 and worker.barred:
        return
    sure = frame.sure
    bound = (AT_LEAST if score > alpha else 0) | (AT_MOST if score < beta else 0)
    if frame.reach < frame.ply:
        sure = 0  # The score leans on the path to here, so it proves nothing on other paths.
    if depth == FULL_DEPTH:
        bound = sure
    own = hasten(score, worker.scale, frame.ply)
    table.store(worker, frame.key, frame.key2, Entry(own, sure, bound, depth, frame.first), nodes)
