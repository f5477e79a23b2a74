"""The best solution so far."""

from __future__ import annotations

from prunus.csp.local.network import mark_stale, propagate
from prunus.csp.local.records import Search
from prunus.native.structs import inline, routine


@routine
def lower_ceiling(search: Search, ceiling: int) -> None:
    search.ceiling = search.goal.most = ceiling
    mark_stale(search.network, search.goal)
    propagate(search.network)
    search.network.damage = 0.0


@inline
def is_improvement(search: Search) -> bool:
    return not search.network.violated.size and search.cost.value <= search.ceiling


@routine
def save(search: Search) -> None:
    """Copy the assignment, as it was before the move on the trail, if it is a new best.

    Copying only when the search leaves it keeps a long run of improvements linear in time.
    """
    if not search.unsaved:
        return
    network = search.network
    for index in range(network.variable_count):
        search.best[index] = network.nodes[index].value
    for at in range(network.trail.size - 1, -1, -1):
        change = network.trail.items[at]
        search.best[change.node.index] = change.value
    network.ticks += network.variable_count >> 2
    search.unsaved = 0


@routine
def commit(search: Search) -> None:
    """Keep the move on the trail, which may be none."""
    network = search.network
    if is_improvement(search):
        search.found = search.unsaved = 1
        search.best_cost = search.cost.value
        lower_ceiling(search, search.best_cost - 1)
    elif network.trail.size:
        save(search)
    if network.trail.size:
        search.moves += 1
    network.trail.size = 0
    network.damage = 0.0
