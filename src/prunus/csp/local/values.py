"""Finding one's way in a variable's domain."""

from __future__ import annotations

from prunus.csp.local.basics import below, clamp
from prunus.csp.local.records import Network, Node, Values
from prunus.native.primitives import highest_bit
from prunus.native.structs import inline, routine


@inline
def code_at(values: Values, position: int) -> int:
    return values.first + values.step * position if values.step else values.listed[position]


@routine
def position_of(values: Values, code: int) -> int:
    """The position of the first code that is not less than this one, or else of the last."""
    if values.step == 1:
        return clamp(code - values.first, 0, values.size - 1)
    if values.step:
        return clamp(-((values.first - code) // values.step), 0, values.size - 1)
    low, high = 0, values.size - 1
    while low < high:
        middle = (low + high) >> 1
        if values.listed[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low


@routine
def reach(variable: Node, wanted: int) -> int:
    """The first value at or past `wanted`, coming from the present one, or else the nearest."""
    values = Values(variable.state)
    position = position_of(values, wanted)
    if position and variable.value > wanted and code_at(values, position) > wanted:
        position -= 1
    return code_at(values, position)


@routine
def other_value(network: Network, variable: Node) -> int:
    """Any other value or, as often, one a step away whose length is of any order of magnitude."""
    values = Values(variable.state)
    size, position = values.size, position_of(values, variable.value)
    if size == 1:
        return variable.value
    span = size - 1
    if below(network, 2):
        span = min(span, 1 << below(network, highest_bit(size)))
    step = 1 + below(network, span)
    return code_at(values, (position + (step if below(network, 2) else -step)) % size)
