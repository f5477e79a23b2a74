"""VSIDS (Moskewicz and others, 2001): a heap with the variable most active in conflicts on top.

As in MiniSat, the bump grows exponentially. The heap has whole integer variables and, as negative
numbers, those of their single values that have been in a conflict.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.layout import Engine
from prunus.native.structs import inline, routine

_TOO_LARGE = 1e100
_END = 1


@inline
def _put(e: Engine, variable: int, place: int) -> None:
    e.heap[place], e.choices[variable].place = variable, place


@inline
def _activity_at(e: Engine, place: int) -> float:
    return e.choices[e.heap[place]].activity


@routine
def _lift(e: Engine, variable: int, place: int) -> None:
    while place > 1 and _activity_at(e, place >> 1) < e.choices[variable].activity:
        _put(e, e.heap[place >> 1], place)
        place >>= 1
    _put(e, variable, place)


@inline
def insert_variable(e: Engine, variable: int) -> None:
    choice = e.choices[variable]
    if choice.place == 0 and not choice.deferred:
        e.heap_size += 1
        _lift(e, variable, e.heap_size)


@routine
def refill_heap(e: Engine) -> None:
    """With the variables that are open at the root."""
    for place in range(1, e.heap_size + 1):
        e.choices[e.heap[place]].place = 0
    e.heap_size = 0
    for variable in range(e.variables):
        if e.floors[2 * variable] + e.floors[2 * variable + 1]:
            insert_variable(e, variable)
    e.ticks += e.variables >> 2


@inline
def pop_most_active(e: Engine) -> None:
    top, last = e.heap[1], e.heap[e.heap_size]
    e.heap_size -= 1
    e.ticks += 4
    place = 1
    while 2 * place <= e.heap_size:
        child = 2 * place
        child += child < e.heap_size and _activity_at(e, child + 1) > _activity_at(e, child)
        if _activity_at(e, child) <= e.choices[last].activity:
            break
        _put(e, e.heap[child], place)
        place = child
    _put(e, last, place)
    e.choices[top].place = 0


@inline
def bump_activity(e: Engine, variable: int) -> None:
    choice = e.choices[variable]
    choice.activity += e.increment
    if choice.place:
        _lift(e, variable, choice.place)


@inline
def bump_value(e: Engine, variable: int, value: int) -> None:
    node = ~(e.domains[variable].slot_origin + value)
    e.choices[node].pivot, e.choices[node].phase = variable, value
    bump_activity(e, node)
    insert_variable(e, node)


@inline
def set_aside(e: Engine, node: int) -> None:
    """A value that a bound has passed is not on the trail, so its variable lists it."""
    choice = e.choices[node]
    if choice.aside == 0:
        owner = e.choices[choice.pivot]
        choice.aside, owner.aside = owner.aside if owner.aside else _END, node


@inline
def bring_back(e: Engine, variable: int) -> None:
    node, e.choices[variable].aside = e.choices[variable].aside, 0
    while node < 0:
        if e.by_value:
            insert_variable(e, node)
        following = e.choices[node].aside
        e.choices[node].aside, node = 0, following


@inline
def decay_activities(e: Engine) -> None:
    """Make later conflicts count for more, which is cheaper than making earlier ones fade."""
    e.increment *= e.growth
    if e.increment > _TOO_LARGE:
        e.increment /= _TOO_LARGE
        for variable in range(-e.slots, e.variables):
            e.choices[variable].activity /= _TOO_LARGE
