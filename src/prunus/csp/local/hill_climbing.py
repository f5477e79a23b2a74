"""Hill-climbing: keep a random move unless it is worse, and start afresh when none is better."""

from __future__ import annotations

from prunus.csp.local.incumbent import commit
from prunus.csp.local.moves import make_random_move, undo
from prunus.csp.local.records import Search
from prunus.native.primitives import lowest_bit
from prunus.native.structs import routine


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
    # A plateau may be of any size, so the patience is scaled by 1, 2, 1, 4, 1, 2, 1, 8 ...
    if search.idle_steps < search.patience << lowest_bit(search.restarts + 1):
        return False
    search.idle_steps = 0
    search.restarts += 1
    return True
