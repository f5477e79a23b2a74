"""Choosing the next decision.

The user's strategy comes first. After it, a search that learns takes the top of the VSIDS heap
towards its saved phase, and one that does not takes the earliest start or the smallest domain.
"""

from __future__ import annotations

from prunus.csp.engine.cdcl.domains import (
    Literal,
    at_least,
    at_most,
    contains,
    equals,
    has_holes,
    high,
    is_fixed,
    low,
    negation,
    size_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import Engine
from prunus.csp.engine.cdcl.levels import decide
from prunus.csp.engine.cdcl.vsids import pop_most_active, set_aside
from prunus.native.primitives import invoke
from prunus.native.structs import inline

_NONE = 0
_FEW_VALUES = 256
"""A domain with more values is halved, so that refuting one value after another stays shallow."""


@inline
def branch(e: Engine) -> bool:
    """Make a decision. Return false if every variable is fixed."""
    if e.user_branch and invoke(e.user_branch, e, e.strategy):
        return True
    active = _most_active(e) if e.learning else _NONE
    earliest = _earliest_start(e)
    if active < 0:
        decide(e, _value_by_phase(e, e.choices[active].pivot, e.choices[active].phase), 0.5)
    elif active != _NONE:
        decide(e, _towards_phase(e, active), 0.5)
    elif earliest != _NONE:
        decide(e, _take(e, earliest, low(e, view_of(earliest))), 0.5)
    elif _first_open(e) < e.variables:
        first = e.levels[e.level].cursor
        _try_an_end(e, first if e.learning else _smallest_domain(e, first))
    else:
        return False
    return True


@inline
def _try_an_end(e: Engine, variable: int) -> None:
    view = view_of(variable)
    least, most, size = low(e, view), high(e, view), size_of(e, view)
    upward = not e.choices[variable].better_high
    if size > _FEW_VALUES and (e.enumerating or not e.learning):
        middle = least + (most - least) // 2
        decide(e, at_most(view, middle) if upward else at_least(view, middle + 1), 0.5)
    else:
        decide(e, _take(e, variable, least if upward else most), 1 / size)


@inline
def _earliest_start(e: Engine) -> int:
    """The task that can start first; of those, the one that must."""
    best = view_of(_NONE)
    e.ticks += e.start_count >> 2
    for place in range(e.start_count):
        view = view_of(e.starts[place])
        if not is_fixed(e, view):
            if best[0] == _NONE or (low(e, view), high(e, view)) < (low(e, best), high(e, best)):
                best = view
    return best[0] >> 1


@inline
def _take(e: Engine, variable: int, bound: int) -> Literal:
    """The decision that fixes a variable at one of its bounds."""
    view = view_of(variable)
    if has_holes(e, view):
        return equals(view, bound)
    return at_most(view, bound) if bound == low(e, view) else at_least(view, bound)


@inline
def _most_active(e: Engine) -> int:
    while e.heap_size:
        node = e.heap[1]
        view = view_of(e.choices[node].pivot if node < 0 else node)
        if not is_fixed(e, view) and (node > 0 or contains(e, view, e.choices[node].phase)):
            return node
        if node < 0:
            set_aside(e, node)
        pop_most_active(e)
    return _NONE


@inline
def _value_by_phase(e: Engine, variable: int, value: int) -> Literal:
    literal = equals(view_of(variable), value)
    return literal if e.choices[variable].phase == value else negation(literal)


@inline
def _towards_phase(e: Engine, variable: int) -> Literal:
    view, choice = view_of(variable), e.choices[variable]
    least, most, phase = low(e, view), high(e, view), choice.phase
    if has_holes(e, view) and not (e.by_value and least < choice.pivot <= most):
        return equals(view, phase if contains(e, view, phase) else most if phase > most else least)
    if least < choice.pivot <= most:
        below = phase < choice.pivot
        return at_most(view, choice.pivot - 1) if below else at_least(view, choice.pivot)
    return at_most(view, max(phase, least)) if phase < most else at_least(view, most)


@inline
def _first_open(e: Engine) -> int:
    level = e.levels[e.level]
    first = level.cursor
    while first < e.variables and is_fixed(e, view_of(first)):
        first += 1
    level.cursor = first
    return first


@inline
def _smallest_domain(e: Engine, first: int) -> int:
    """Fail first, among the model's own variables."""
    best, smallest = first, size_of(e, view_of(first))
    for variable in range(first + 1, min(e.primary + 1, first + e.candidates)):
        if smallest == 2:
            break
        e.ticks += 1
        if not is_fixed(e, view_of(variable)):
            size = size_of(e, view_of(variable))
            if size < smallest:
                best, smallest = variable, size
    return best
