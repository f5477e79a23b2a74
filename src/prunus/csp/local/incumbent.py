"""The best solution so far."""

from __future__ import annotations

from prunus.csp.local.network import mark_stale, propagate
from prunus.csp.local.records import Search
from prunus.native.structs import inline, routine


@routine
def aim(search: Search) -> None:
    """Bring the goal in line with the ceiling and the stride."""
    search.goal.most = search.ceiling - search.stride
    mark_stale(search.network, search.goal)
    propagate(search.network)
    search.network.damage = 0.0


@inline
def is_improvement(search: Search) -> bool:
    excused = 1 if search.goal.weight and search.goal.value else 0
    return search.network.violated.size == excused and search.cost.value <= search.ceiling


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
        if search.found and not search.goal.value:
            search.stride = min(2 * search.stride + 1, search.cost.value - search.cost.low)
        search.found = search.unsaved = 1
        search.best_cost, search.idle_steps = search.cost.value, 0
        search.ceiling = search.best_cost - 1
        aim(search)
    elif network.trail.size:
        save(search)
    if network.trail.size:
        search.moves += 1
    network.trail.size = 0
    network.damage = 0.0
