"""Vector (SIMD) primitives: many floats or integers as one value, in registers.

LLVM splits it into whatever vectors the processor has. These plain versions say what each does.
"""

from __future__ import annotations

from typing import NewType, TypeVar, cast

from prunus.native.primitives import shorts_at, singles_at
from prunus.native.structs import Float32, Int32, Pointer

LANES, HALF, COSTS = 64, 32, 16

Lanes = NewType("Lanes", list[float])
Half = NewType("Half", list[float])
Shorts = NewType("Shorts", list[int])
"""`LANES` integers of 16 bits."""
Costs = NewType("Costs", list[int])

Floats = TypeVar("Floats", Lanes, Half)


def load(address: int) -> Lanes:
    return Lanes(singles_at(address)[:LANES])


def load_half(address: int) -> Half:
    return Half(singles_at(address)[:HALF])


def store(address: int, lanes: Floats) -> None:
    for lane, number in enumerate(lanes):
        singles_at(address)[lane] = number


def spread(number: Float32) -> Lanes:
    """One number in every lane."""
    return Lanes([number] * LANES)


def spread_half(number: Float32) -> Half:
    return Half([number] * HALF)


def add(a: Floats, b: Floats) -> Floats:
    return cast(Floats, [x + y for x, y in zip(a, b, strict=True)])


def multiply(a: Floats, b: Floats) -> Floats:
    return cast(Floats, [x * y for x, y in zip(a, b, strict=True)])


def multiply_add(a: Floats, b: Floats, c: Floats) -> Floats:
    return add(multiply(a, b), c)


def where_positive(lanes: Floats, test: Floats) -> Floats:
    return cast(Floats, [0.0 if y <= 0 else x for x, y in zip(lanes, test, strict=True)])


def positives(lanes: Lanes) -> int:
    """A bit for each lane that is above 0."""
    return _mask([number > 0 for number in lanes])


def total(lanes: Floats) -> Float32:
    return sum(lanes)


def load_shorts(address: int) -> Shorts:
    return Shorts(shorts_at(address)[:LANES])


def store_shorts(address: int, shorts: Shorts) -> None:
    for lane, number in enumerate(shorts):
        shorts_at(address)[lane] = number


def exchange(sums: Shorts, old: Shorts, new: Shorts) -> Shorts:
    """Only the result need fit 16 bits."""
    return Shorts([x - y + z for x, y, z in zip(sums, old, new, strict=True)])


def differences(a: Shorts, b: Shorts) -> int:
    """A bit for each lane in which they differ."""
    return _mask([x != y for x, y in zip(a, b, strict=True)])


def rectified(shorts: Shorts) -> Lanes:
    return Lanes([float(max(number, 0)) for number in shorts])


def _mask(bits: list[bool]) -> int:
    return sum(bit << lane for lane, bit in enumerate(bits))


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
