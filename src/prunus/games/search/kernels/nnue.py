"""The hooks of an efficiently updatable network. `evaluation.nnue` has its plain version."""

from __future__ import annotations

from prunus.games.core.abi import SHORT, Frame, Worker
from prunus.games.core.limits import MAX_HIDDEN
from prunus.games.evaluation.layout import ACCUMULATOR_SIZE, ACCUMULATORS, SINGLE, Changes, Nnue
from prunus.games.evaluation.nnue import say_beside, squash
from prunus.games.search.kernels.path import move_of
from prunus.native import lanes
from prunus.native.lanes import HALF, LANES
from prunus.native.primitives import (
    ints_at,
    invoke,
    lowest_bit,
    popcount,
    shorts_at,
    singles_at,
    words_at,
)
from prunus.native.structs import inline, routine

_ACCUMULATORS = MAX_HIDDEN * SINGLE
_CHANGES = _ACCUMULATORS + ACCUMULATORS * ACCUMULATOR_SIZE
_SUMS = 64
"""An accumulator has its network's serial, the first layer's sums, its slots, and their rows."""


def value(worker: Worker, frame: Frame, a: int, b: int) -> int:
    """An `estimate` hook."""
    net = Nnue(worker.network)
    if net.has_base and invoke(worker.own_estimate, worker, frame, 0, 0):
        return 1
    base = frame.payoff[0] if net.has_base else 0.0
    say = say_beside(base / net.unit)
    if say == 0:
        return 0
    if invoke(worker.observe, worker, frame, 0, False):
        return 1
    _activate(worker, frame, net)
    layer = layer_of(net, net.layers, frame.player + 1 if net.heads > 1 else 0)
    second = second_layer(net, layer, worker.activations)
    for number in range(net.outputs):
        found = output(net, layer, second, number)
        found = net.centre + net.unit * (squash(found) if net.squashed else found)
        frame.payoff[number] = base + say * (-found if worker.viewpoint else found)
    frame.width = worker.width
    return 0


def policy(worker: Worker, frame: Frame, a: int, start: int) -> int:
    """A `prioritise` hook. A weight is the logarithm of a move's odds of being the best."""
    if invoke(worker.observe, worker, frame, 0, True):
        return 1
    net = Nnue(worker.network)
    _activate(worker, frame, net)
    rows = net.policy + frame.player * net.policy_rows * net.hidden * SINGLE
    codes = shorts_at(worker.inputs + net.room * SHORT)
    for index in range(start, frame.count):
        sums = lanes.spread_half(0.0)
        for slot in range(net.move_slots):
            row = row_of(net, slot, codes[index * net.move_slots + slot])
            sums = dot(net, rows + row * net.hidden * SINGLE, worker.activations, sums)
        move_of(worker, frame, index).weight = lanes.total(sums)
    return 0


@inline
def row_of(net: Nnue, slot: int, code: int) -> int:
    span = net.move_spans[slot]
    return min(span.first + (code & 0xFFFF), span.last)


@inline
def dot(net: Nnue, a: int, b: int, sums: lanes.Half) -> lanes.Half:
    """Add the products of two rows to some sums."""
    for at in range(0, net.hidden * SINGLE, HALF * SINGLE):
        sums = lanes.multiply_add(lanes.load_half(a + at), lanes.load_half(b + at), sums)
    return sums


@inline
def find_changes(net: Nnue, before: int, now: int, changes: Changes) -> int:
    """Compare two rows of slots, and return how many groups differ."""
    count = 0
    for first in range(0, net.room, LANES):
        changed = _differences(before, now, first)
        while changed:
            at, changed = first + lowest_bit(changed), changed & changed - 1
            slot = net.slots[at]
            old, new = shorts_at(before)[at] & 0xFFFF, shorts_at(now)[at] & 0xFFFF
            step = min(new, slot.top) - min(old, slot.top)
            for place in range(slot.start, slot.stop if step else 0):
                link = net.links[place]
                changes.groups[count] = link.group
                count += changes.steps[link.group] == 0
                changes.steps[link.group] += step * link.stride
    return count


@inline
def _differences(a: int, b: int, first: int) -> int:
    return lanes.differences(
        lanes.load_shorts(a + first * SHORT), lanes.load_shorts(b + first * SHORT)
    )


@inline
def _distance(net: Nnue, accumulator: int, slots: int) -> int:
    count = 0 if words_at(accumulator)[0] == net.serial else net.room + 1
    for first in range(0, net.room, LANES):
        count += popcount(_differences(accumulator + _SUMS + net.hidden * SHORT, slots, first))
    return count


@inline
def _accumulator(worker: Worker, ply: int) -> int:
    number = (2 * ply + worker.viewpoint) & ACCUMULATORS - 1
    return worker.activations + _ACCUMULATORS + number * ACCUMULATOR_SIZE


@inline
def _activate(worker: Worker, frame: Frame, net: Nnue) -> None:
    """Bring a ply's accumulator to the position just observed, from its last or its parent's."""
    own, parent = _accumulator(worker, frame.ply), _accumulator(worker, frame.ply - 1)
    if words_at(own)[0] != net.serial:
        _restart(net, own)
    is_nearer = _distance(net, parent, worker.inputs) < _distance(net, own, worker.inputs)
    source, changes = parent if is_nearer else own, Changes(worker.activations + _CHANGES)
    slots, width = _SUMS + net.hidden * SHORT, net.hidden * SHORT
    count = find_changes(net, source + slots, worker.inputs, changes)
    rows = ints_at(own + slots + net.room * SHORT)
    _copy(own + slots, worker.inputs, net.room * SHORT)
    if is_nearer:
        _copy(own + slots + net.room * SHORT, source + slots + net.room * SHORT, 4 * net.groups)
    for unit in range(0, net.hidden, LANES):
        sums, table = lanes.load_shorts(source + _SUMS + unit * SHORT), net.rows + unit * SHORT
        is_last = unit + LANES == net.hidden
        for place in range(count):
            group = changes.groups[place]
            old = rows[group]
            new = old + changes.steps[group]
            leaving, coming = (
                lanes.load_shorts(table + old * width),
                lanes.load_shorts(table + new * width),
            )
            sums = lanes.exchange(sums, leaving, coming)
            if is_last:
                rows[group], changes.steps[group] = new, 0
        lanes.store_shorts(own + _SUMS + unit * SHORT, sums)
        scales = lanes.load(net.scales + unit * SINGLE)
        lanes.store(
            worker.activations + unit * SINGLE, lanes.multiply(lanes.rectified(sums), scales)
        )


@inline
def _copy(target: int, source: int, size: int) -> None:
    """In whole vectors."""
    for at in range(0, size, LANES * SHORT):
        lanes.store_shorts(target + at, lanes.load_shorts(source + at))


@routine
def _restart(net: Nnue, accumulator: int) -> None:
    """To the position whose slots are all 0."""
    words_at(accumulator)[0], slots = net.serial, accumulator + _SUMS + net.hidden * SHORT
    _copy(accumulator + _SUMS, net.rows + net.last_row * net.hidden * SHORT, net.hidden * SHORT)
    for slot in range(net.room):
        shorts_at(slots)[slot] = 0
    for group in range(net.groups):
        ints_at(slots + net.room * SHORT)[group] = net.firsts[group]


@inline
def layer_of(net: Nnue, layers: int, head: int) -> int:
    """The address of a head's numbers, or of their place in an array like them."""
    return layers + head * (net.hidden + net.outputs + 2) * HALF * SINGLE


@inline
def narrow_row(layer: int, row: int) -> int:
    return layer + row * HALF * SINGLE


@inline
def second_layer(net: Nnue, layer: int, activations: int) -> lanes.Half:
    """Most units of the first layer are 0, and are skipped. Two sums take turns, for speed."""
    sums, other = lanes.load_half(narrow_row(layer, net.hidden)), lanes.spread_half(0.0)
    for first in range(0, net.hidden, LANES):
        active = lanes.positives(lanes.load(activations + first * SINGLE))
        while active:
            unit, active = first + lowest_bit(active), active & active - 1
            amount = lanes.spread_half(singles_at(activations)[unit])
            weights = lanes.load_half(narrow_row(layer, unit))
            sums, other = other, lanes.multiply_add(weights, amount, sums)
    sums = lanes.add(sums, other)
    return lanes.where_positive(sums, sums)


@inline
def output(net: Nnue, layer: int, second: lanes.Half, number: int) -> float:
    weights = lanes.load_half(narrow_row(layer, net.hidden + 1 + number))
    biases = singles_at(narrow_row(layer, net.hidden + 1 + net.outputs))
    return lanes.total(lanes.multiply(weights, second)) + biases[number]
