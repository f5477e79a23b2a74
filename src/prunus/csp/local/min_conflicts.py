"""Min-conflicts (Minton et al., 1992): move a variable in conflict to where it has the fewest.

Three things get it off a plateau. A constraint that a step fails to improve gains weight (Morris's
breakout), a variable that has just moved is tabu, and now and then a worse move is taken.
"""

from __future__ import annotations

from prunus.csp.local.basics import append, below
from prunus.csp.local.blame import blame, random_violated
from prunus.csp.local.incumbent import commit
from prunus.csp.local.moves import guide_of, make, plan_guided, plan_swap, undo
from prunus.csp.local.records import VARIABLE, Node, Search, Use, Values
from prunus.csp.local.values import code_at, other_value
from prunus.native.structs import inline, routine

_ALL_VALUES_UP_TO = 24
_SAMPLED_VALUES = 8
_GUIDED_MOVES = 16
_SWAPS = 2
_TICKS_PER_STEP = 100_000
_TABU_STEPS = 3
_NOISE = 200
"""One in this many steps that find no better move take a worse one."""

_MEMORY = 20
"""Weights fade over about this many failed steps for each root."""

_MAX_BUMP = 16.0


@routine
def _try(search: Search) -> None:
    """Make the planned move, remember it if it is the best so far, and take it back."""
    network, chosen = search.network, search.chosen
    make(network)
    damage, cost, trail = network.damage, search.cost.value, network.trail
    tied = damage == search.chosen_damage and cost < search.chosen_cost
    if trail.size and (not chosen.size or damage < search.chosen_damage or tied):
        search.chosen_damage, search.chosen_cost, chosen.size = damage, cost, 0
        for at in range(trail.size):
            append(chosen, trail.items[at].node, trail.items[at].node.value)
    undo(network)


@inline
def _try_values(search: Search, variable: Node, deadline: int) -> None:
    network, values = search.network, Values(variable.state)
    few = values.size <= _ALL_VALUES_UP_TO
    first = below(network, values.size)  # So that ties fall at random.
    for at in range(values.size if few else _SAMPLED_VALUES):
        value = code_at(values, (first + at) % values.size) if few else other_value(network, variable)
        append(network.plan, variable, value)
        _try(search)
        if network.ticks > deadline:
            break


@inline
def _try_exchanges(search: Search, variable: Node, deadline: int) -> None:
    network = search.network
    guide = guide_of(network, variable)
    for _ in range(min(Node(Use(guide).target).arity, _GUIDED_MOVES) if guide else _SWAPS):
        if guide:
            plan_guided(network, Use(guide_of(network, variable)))
        else:
            plan_swap(network, variable)
        _try(search)
        if network.ticks > deadline:
            break


@inline
def _add_weight(search: Search, root: Node) -> None:
    """Each bump is larger than the last, which fades old weights without touching them."""
    network = search.network
    root.weight += search.bump // 1
    search.bump *= 1 + 1 / (_MEMORY * network.root_count)
    if search.bump > _MAX_BUMP:
        for at in range(network.root_count):
            other = network.nodes[network.roots[at]]
            other.weight = 1 + other.weight // _MAX_BUMP
        search.bump = 1.0


@routine
def resolve_conflict(search: Search) -> None:
    network, chosen = search.network, search.chosen
    search.steps += 1
    network.ticks += 5
    root = random_violated(network)
    variable = blame(network, root, -root.value)
    if variable.kind != VARIABLE or search.tabu_until[variable.index] > search.steps:
        return
    chosen.size = 0
    if network.wish and Values(variable.state).size > _ALL_VALUES_UP_TO:
        append(network.plan, variable, variable.value + network.wish)
        _try(search)
    _try_values(search, variable, network.ticks + _TICKS_PER_STEP)
    _try_exchanges(search, variable, network.ticks + _TICKS_PER_STEP)
    if not chosen.size or search.chosen_damage >= 0:
        _add_weight(search, root)
    if chosen.size and (search.chosen_damage <= 0 or not below(network, _NOISE)):
        for at in range(chosen.size):
            append(network.plan, chosen.items[at].node, chosen.items[at].value)
        make(network)
        commit(search)
        search.tabu_until[variable.index] = search.steps + 2 + below(network, _TABU_STEPS)
