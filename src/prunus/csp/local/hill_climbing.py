"""Hill-climbing: keep a random move unless it is worse, and start afresh when none is better."""

from __future__ import annotations

from prunus.csp.local.incumbent import commit
from prunus.csp.local.moves import make_random_move, undo
from prunus.csp.local.records import Search
from prunus.native.structs import routine

_GROWTH = 32
"""Each restart adds this fraction to the patience, since a plateau may be of any size."""


@routine
def climb(search: Search) -> bool:
    """Try one move, where violations count before the cost. Return whether to restart."""
    network, cost = search.network, search.cost.value
    make_random_move(search)
    rise = network.damage if network.damage else float(search.cost.value - cost)
    if rise <= 0:
        commit(search)
    else:
        undo(network)
    search.idle_steps = 0 if rise < 0 else search.idle_steps + 1
    if search.idle_steps < search.patience:
        return False
    search.idle_steps = 0
    search.patience += 1 + search.patience // _GROWTH
    return True
