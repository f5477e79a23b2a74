"""Vector (SIMD) primitives: `LANES` floats or `COSTS` integers as one value, in registers.

LLVM splits it into whatever vectors the processor has. These plain versions say what each does.
"""

from __future__ import annotations

from typing import NewType

from prunus.native.primitives import singles_at
from prunus.native.structs import Float32, Int32, Pointer

LANES, COSTS = 64, 16

Lanes = NewType("Lanes", list[float])
Costs = NewType("Costs", list[int])


def load(address: int) -> Lanes:
    return Lanes(singles_at(address)[:LANES])


def store(address: int, lanes: Lanes) -> None:
    for lane, number in enumerate(lanes):
        singles_at(address)[lane] = number


def spread(number: Float32) -> Lanes:
    """One number in every lane."""
    return Lanes([number] * LANES)


def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    return Lanes([x * y + z for x, y, z in zip(a, b, c, strict=True)])


def where_positive(lanes: Lanes, test: Lanes) -> Lanes:
    return Lanes([0.0 if y <= 0 else x for x, y in zip(lanes, test, strict=True)])


def total(lanes: Lanes) -> Float32:
    return sum(lanes)


def load_costs(first: Pointer[Int32]) -> Costs:
    return Costs([first[lane] for lane in range(COSTS)])


def store_costs(first: Pointer[Int32], costs: Costs) -> None:
    for lane, cost in enumerate(costs):
        first[lane] = cost


def spread_cost(cost: int) -> Costs:
    return Costs([cost] * COSTS)


def min_plus(least: Costs, a: Costs, b: Costs) -> Costs:
    """The sums must fit 32 bits."""
    return Costs([min(x, y + z) for x, y, z in zip(least, a, b, strict=True)])
