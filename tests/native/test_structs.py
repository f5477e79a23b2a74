"""Python and machine code see the same records."""

import enum
from typing import Annotated

import numpy as np
import pytest

from prunus.games.core.abi import Frame
from prunus.games.search.alphabeta import kernels
from prunus.native import kernel, lanes
from prunus.native.kernel import kernels_in, native
from prunus.native.primitives import bit_length, words_at
from prunus.native.prng import SplitMix, below
from prunus.native.structs import Array, Float32, Int16, Int32, Pointer, Struct, inline


class Mixed(SplitMix):
    short: Int16
    half: Int32
    singles: Annotated[Array[Float32], 3]
    shorts: Annotated[Array[Int16], 2]


def change(record: Mixed) -> int:
    record.short += 1
    record.half -= 1
    record.singles[2] = record.singles[0] + record.singles[1]
    record.shorts[1] = record.shorts[0] * 2
    words_at(record.address)[0] = bit_length(record.random)
    return record.short + record.random


def test_a_kernel_changes_a_record_as_python_does():
    plain, compiled = (Mixed(random=5, short=2**15 - 1, half=-7) for _ in range(2))
    for record in (plain, compiled):
        record.singles[:2], record.shorts[0] = [0.5, 0.25], -3
    assert change(plain) == native(change).call(compiled.address) == 3 - 2**15
    assert bytes(plain) == bytes(compiled)
    assert (compiled.half, compiled.singles[2], compiled.shorts[1]) == (-8, 0.75, -6)


def test_a_view_shares_the_memory():
    record = Mixed(half=1)
    Mixed(record.address).half += 1
    assert record.half == 2
    assert (Mixed.offset_of("half"), Mixed.SIZE) == (12, 32)
    assert np.dtype(Frame).fields["payoff"][1] == Frame.offset_of("payoff")


class Other(Struct):
    random: int


def roll(record: Mixed) -> int:
    return below(record, 1000)


def roll_other(record: Other) -> int:
    return below(record, 1000)


def test_a_helper_takes_a_subclass_and_no_other_struct():
    record = Mixed()
    assert len({native(roll).call(record.address) for _ in range(10)}) > 5
    with pytest.raises(Exception, match="Other is no SplitMix"):
        native(roll_other)


def rectify(address: int) -> int:
    vector = lanes.multiply_add(lanes.load(address), lanes.spread(2.0), lanes.spread(-9.0))
    lanes.store(address, lanes.where_positive(vector, vector))
    return int(lanes.total(vector))


def test_lanes_do_what_their_plain_versions_say():
    plain, compiled = np.tile(np.arange(lanes.LANES, dtype=np.float32), (2, 1))
    assert rectify(plain.ctypes.data) == native(rectify).call(compiled.ctypes.data) == 3456
    assert plain.tolist() == compiled.tolist() and plain[:6].tolist() == [0, 0, 0, 0, 0, 1]


class Path(Struct):
    costs: Pointer[Int32]


def relax(path: Path) -> int:
    own, onward = lanes.load_costs(path.costs), lanes.load_costs(path.costs + lanes.COSTS)
    lanes.store_costs(path.costs, lanes.min_plus(own, onward, lanes.spread_cost(-3)))
    return path.costs[lanes.COSTS - 1]


def test_vectors_of_costs_do_what_their_plain_versions_say():
    plain, compiled = np.tile(np.int32([*range(-8, 8), *range(8, -8, -1)]), (2, 1))
    first, second = (Path(costs=each.ctypes.data) for each in (plain, compiled))
    assert relax(first) == native(relax).call(second.address) == -10
    assert plain.tolist() == compiled.tolist() and plain[5:9].tolist() == [-3, -2, -2, -3]


class Colour(enum.IntEnum):
    RED = 1


@inline
def red() -> int:
    return Colour.RED + lanes.LANES


def test_the_cache_key_holds_enumerations_and_constants_of_other_modules(monkeypatch):
    describe = kernel._describe.__wrapped__
    keys = [describe(red)]
    monkeypatch.setattr(lanes, "LANES", 32)
    keys.append(describe(red))
    monkeypatch.setitem(globals(), "Colour", enum.IntEnum("Colour", {"RED": 2}))
    assert len({*keys, describe(red)}) == 3


def test_a_package_names_its_own_kernels():
    names = {each.__name__ for each in kernels_in(kernels)}
    assert {"negamax", "selective", "rehash"} <= names and "probe" not in names
