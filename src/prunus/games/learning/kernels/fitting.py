"""Training an efficiently updatable network: backpropagation, and Adam for the rows in use.

The value's loss is the squared error or, for a squashed output, what takes the place of the
cross-entropy. The policy learns the move that a search chose, by cross-entropy. Where it drew its
own move, it follows the advantage instead, within the clipping of PPO (Schulman and others, 2017).
"""

from __future__ import annotations

import math

from prunus.games.core.abi import SHORT, WORD
from prunus.games.evaluation.layout import SINGLE, Nnue
from prunus.games.evaluation.nnue import squash
from prunus.games.learning.layout import Fitting, Sample, Touched
from prunus.games.search.kernels.nnue import (
    dot,
    find_changes,
    layer_of,
    narrow_row,
    output,
    row_of,
    second_layer,
)
from prunus.native import lanes
from prunus.native.lanes import LANES
from prunus.native.primitives import lowest_bit, prefetch, shorts_at, single, singles_at, words_at
from prunus.native.structs import Array, Float32, inline, routine

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.1, 0.005, 1e-6
_TINY = 1e-15
"""Keeps fading averages from becoming subnormal numbers, which are slow."""
_DELTA_DECAY = 0.001
_BATCH, _WARM_UP, _WEIGHT_DECAY = 256, 100, 0.05
_LATER_RATE, _PATTERN_RATE = 0.5, 0.25
"""Shares of the first layer's: for the heads and the partners, and for the patterns' own rows."""
_LEAST_ACTIVITY, _REVIVAL = 0.1, 60
_CLIP, _ENTROPY = 0.2, 0.035
_SLIGHT = 0.003
"""The probability of a move whose error is not worth passing back."""
_LOW_HALF, _AHEAD, _CACHE_LINE = (1 << 32) - 1, 2, 64


def fit(f: Fitting, count: int) -> int:
    """Take the first `count` samples of the order. With none, bring the whole table up to date."""
    net, order = f.net, words_at(f.order)
    for turn in range(count):
        if turn + 2 * _AHEAD < count:
            _prefetch(f, order[turn + _AHEAD], order[turn + 2 * _AHEAD])
        shelf, number = f.shelves[order[turn] >> 32], order[turn] & _LOW_HALF
        sample = shelf.samples[number]
        targets = singles_at(shelf.targets + number * net.outputs * SINGLE)
        _learn(f, net, sample, shelf.inputs + sample.first * WORD, targets)
        if (turn + 1) % _BATCH == 0 or turn + 1 == count:
            _step(f, net)
    for row in range(f.table_rows if count == 0 else 0):
        _fold(f, net, row)
    return 0


@inline
def _prefetch(f: Fitting, soon: int, later: int) -> None:
    shelf = f.shelves[later >> 32]
    prefetch(shelf.samples[later & _LOW_HALF].address)
    prefetch(shelf.targets + (later & _LOW_HALF) * f.net.outputs * SINGLE)
    shelf = f.shelves[soon >> 32]
    sample = shelf.samples[soon & _LOW_HALF]
    for at in range(0, sample.count * WORD, _CACHE_LINE):
        prefetch(shelf.inputs + sample.first * WORD + at)


@inline
def _at(net: Nnue, table: int, row: int) -> int:
    return table + row * net.hidden * SINGLE


@inline
def _add(net: Nnue, target: int, source: int, times: float) -> None:
    """Add a multiple of one wide row to another."""
    for at in range(0, net.hidden * SINGLE, LANES * SINGLE):
        _add_lanes(target + at, lanes.load(source + at), times)


@inline
def _clear(net: Nnue, row: int) -> None:
    for at in range(0, net.hidden * SINGLE, LANES * SINGLE):
        lanes.store(row + at, lanes.spread(0.0))


@inline
def _is_first_use(f: Fitting, used: Touched, row: int) -> bool:
    if used.stamps[row] == f.stamp:
        return False
    used.stamps[row], used.rows[used.count], used.count = f.stamp, row, used.count + 1
    return True


@routine
def _fold(f: Fitting, net: Nnue, row: int) -> None:
    for at in range(0, net.hidden * SINGLE, LANES * SINGLE):
        sums = lanes.spread(0.0)
        for place in range(f.starts[row], f.starts[row + 1]):
            factor = f.factors[place]
            own = lanes.load(_at(net, f.numbers, factor.row) + at)
            sums = lanes.multiply_add(own, lanes.spread(factor.amount), sums)
        lanes.store(_at(net, f.table, row) + at, sums)
    _clear(net, _at(net, f.table_gradient, row))


@inline
def _ready(f: Fitting, net: Nnue, row: int) -> int:
    if _is_first_use(f, f.used_rows, row):
        _fold(f, net, row)
    return row


@inline
def _learn(f: Fitting, net: Nnue, sample: Sample, slots: int, targets: Array[Float32]) -> None:
    _first_layer(f, net, slots)
    layer = layer_of(net, net.layers, sample.head)
    second = second_layer(net, layer, f.activations)
    for number in range(net.outputs):
        found = output(net, layer, second, number) + sample.sign * sample.base / net.unit
        wanted = (sample.sign * targets[number] - net.centre) / f.unit
        f.errors[number] = squash(found) - min(max(wanted, -1), 1) if f.squashed else found - wanted
        f.error += f.errors[number] * f.errors[number]
    _clear(net, f.deltas)
    if sample.moves:
        _learn_policy(f, net, sample, slots + net.room * SHORT)
    if f.rate > 0:
        _backpropagate(f, net, layer, second)
        _train_first_layer(f, net)


@inline
def _first_layer(f: Fitting, net: Nnue, slots: int) -> None:
    """List the rows that are active, and add them up."""
    changes, rows, patterns = f.changes, 1, 0
    f.rows[0] = _ready(f, net, net.last_row)
    for place in range(find_changes(net, f.usual, slots, changes)):
        group = changes.groups[place]
        row, changes.steps[group] = f.usual_rows[group] + changes.steps[group], 0
        if row < f.first_pattern:
            f.rows[rows], rows = _ready(f, net, row), rows + 1
        else:
            f.patterns[patterns], patterns = row, patterns + 1
            for at in range(0, net.hidden * SINGLE, _CACHE_LINE):
                prefetch(_at(net, f.numbers, row) + at)
    f.row_count, f.pattern_count = rows, patterns
    for at in range(0, net.hidden * SINGLE, LANES * SINGLE):
        sums = lanes.spread(0.0)
        for place in range(rows):
            sums = lanes.add(sums, lanes.load(_at(net, f.table, f.rows[place]) + at))
        for place in range(patterns):
            row = f.patterns[place]
            sums = lanes.add(sums, lanes.load(_at(net, f.numbers, f.partners[row]) + at))
            sums = lanes.add(sums, lanes.load(_at(net, f.numbers, row) + at))
        lanes.store(f.activations + at, lanes.where_positive(sums, sums))


@inline
def _train_first_layer(f: Fitting, net: Nnue) -> None:
    """Patterns have too many rows for Adam's bookkeeping, so theirs take a plain step at once."""
    for at in range(0, net.hidden * SINGLE, LANES * SINGLE):
        active = lanes.load(f.activations + at)
        delta = lanes.where_positive(lanes.load(f.deltas + at), active)
        _add_lanes(f.activity + at, lanes.where_positive(lanes.spread(1.0), active), 1 / _BATCH)
        for place in range(f.row_count):
            _add_lanes(_at(net, f.table_gradient, f.rows[place]) + at, delta, 1.0)
        square = lanes.total(lanes.multiply(delta, delta)) / LANES
        f.delta_square += _DELTA_DECAY * (square - f.delta_square)
        step = -_rate(f) * _PATTERN_RATE * f.pattern_share / math.sqrt(f.delta_square + _TINY)
        for place in range(f.pattern_count):
            row = f.patterns[place]
            _add_lanes(_at(net, f.numbers, row) + at, delta, step)
            _add_lanes(_at(net, f.gradient, f.partners[row]) + at, delta, 1.0)


@inline
def _add_lanes(target: int, values: lanes.Lanes, times: float) -> None:
    lanes.store(target, lanes.multiply_add(values, lanes.spread(times), lanes.load(target)))


@inline
def _add_narrow(target: int, values: lanes.Half, times: float) -> None:
    total = lanes.multiply_add(values, lanes.spread_half(times), lanes.load_half(target))
    lanes.store(target, total)


@inline
def _backpropagate(f: Fitting, net: Nnue, layer: int, second: lanes.Half) -> None:
    """From the outputs to the first layer's units."""
    gradient, delta = f.gradient + layer - f.numbers, lanes.spread_half(0.0)
    for number in range(net.outputs):
        row, error = net.hidden + 1 + number, f.errors[number]
        singles_at(narrow_row(gradient, net.hidden + 1 + net.outputs))[number] += error
        _add_narrow(narrow_row(gradient, row), second, error)
        weights = lanes.load_half(narrow_row(layer, row))
        delta = lanes.multiply_add(weights, lanes.spread_half(error), delta)
    delta = lanes.where_positive(delta, second)
    _add_narrow(narrow_row(gradient, net.hidden), delta, 1.0)
    for first in range(0, net.hidden, LANES):
        active = lanes.positives(lanes.load(f.activations + first * SINGLE))
        while active:
            unit, active = first + lowest_bit(active), active & active - 1
            _add_narrow(narrow_row(gradient, unit), delta, singles_at(f.activations)[unit])
            weights = lanes.load_half(narrow_row(layer, unit))
            singles_at(f.deltas)[unit] += lanes.total(lanes.multiply(weights, delta))


@inline
def _move_row(net: Nnue, sample: Sample, moves: int, index: int, slot: int) -> int:
    row = row_of(net, slot, shorts_at(moves)[index * net.move_slots + slot])
    return net.last_row + 1 + sample.player * net.policy_rows + row


@inline
def _learn_policy(f: Fitting, net: Nnue, sample: Sample, moves: int) -> None:
    entropy, shares = _softmax(f, net, sample, moves), singles_at(f.logits)
    pull, spread = f.policy_weight, 0.0
    if sample.probability > 0:
        mine = sample.player if net.outputs > 1 else 0
        advantage = f.errors[mine] if net.outputs == 1 and sample.player else -f.errors[mine]
        ratio = shares[sample.chosen] / sample.probability
        is_clipped = ratio > 1 + _CLIP if advantage > 0 else ratio < 1 - _CLIP
        pull, spread = 0.0 if is_clipped else pull * advantage * min(ratio, 2.0), pull * _ENTROPY
    others = 0.0  # The errors must add up to 0, or all the logits would drift.
    for index in range(sample.moves if f.rate > 0 else 0):
        if index != sample.chosen and shares[index] > _SLIGHT:
            error = shares[index] * pull
            if spread:
                error += shares[index] * spread * (math.log(shares[index]) + entropy)
            others += error
            _pass_back(f, net, sample, moves, index, error)
    if others:
        _pass_back(f, net, sample, moves, sample.chosen, -others)


@inline
def _pass_back(f: Fitting, net: Nnue, sample: Sample, moves: int, index: int, error: float) -> None:
    for slot in range(net.move_slots):
        row = _move_row(net, sample, moves, index, slot)
        _add(net, f.deltas, _at(net, f.table, row), error)
        _add(net, _at(net, f.table_gradient, row), f.activations, error)


@inline
def _softmax(f: Fitting, net: Nnue, sample: Sample, moves: int) -> float:
    """Write the moves' probabilities, and return their entropy."""
    logits, highest, total, mean = singles_at(f.logits), -math.inf, 0.0, 0.0
    for index in range(sample.moves):
        sums = lanes.spread_half(0.0)
        for slot in range(net.move_slots):
            row = _ready(f, net, _move_row(net, sample, moves, index, slot))
            sums = dot(net, _at(net, f.table, row), f.activations, sums)
        logits[index] = lanes.total(sums)
        highest = max(highest, logits[index])
    for index in range(sample.moves):
        gap = max(logits[index] - highest, -30.0)
        logits[index] = math.exp(single(gap))
        total, mean = total + logits[index], mean + logits[index] * gap
    for index in range(sample.moves):
        logits[index] /= total
    return math.log(total) - mean / total


@inline
def _rate(f: Fitting) -> float:
    return f.rate * min(f.steps / _WARM_UP, 1.0)


@inline
def _step(f: Fitting, net: Nnue) -> None:
    if f.rate > 0:
        f.steps += 1
        for place in range(f.used_rows.count):
            row = f.used_rows.rows[place]
            for at in range(f.starts[row], f.starts[row + 1]):
                factor = f.factors[at]
                _is_first_use(f, f.used_factors, factor.row)
                gradient = _at(net, f.gradient, factor.row)
                _add(net, gradient, _at(net, f.table_gradient, row), factor.amount)
        settled = math.sqrt(1 - math.exp(-_SQUARE_DECAY * f.steps))  # The squares start at 0.
        rate = _rate(f) * settled
        for place in range(f.used_factors.count):
            _adam(f, f.used_factors.rows[place] * net.hidden, net.hidden, rate)
        _adam(
            f,
            f.partners_start,
            f.heads_start - f.partners_start,
            rate * _LATER_RATE * f.pattern_share,
        )
        _adam(f, f.heads_start, f.size - f.heads_start, rate * _LATER_RATE)
        _revive(f, net)
    f.stamp += 1
    f.used_rows.count = f.used_factors.count = 0


@inline
def _revive(f: Fitting, net: Nnue) -> None:
    """A unit that is never active would learn no more, so one that seldom is gets more bias."""
    biases, activity = singles_at(_at(net, f.numbers, net.last_row)), singles_at(f.activity)
    for unit in range(net.hidden):
        biases[unit] += _REVIVAL * f.rate * max(_LEAST_ACTIVITY - activity[unit], 0)
        activity[unit] = 0


@routine
def _adam(f: Fitting, start: int, count: int, rate: float) -> None:
    """All in 32-bit floats, so that the loop becomes vector instructions."""
    numbers, gradient = (
        singles_at(f.numbers + start * SINGLE),
        singles_at(f.gradient + start * SINGLE),
    )
    mean, square = singles_at(f.mean + start * SINGLE), singles_at(f.square + start * SINGLE)
    share, step, kept = single(1 / _BATCH), single(rate), single(1 - rate * _WEIGHT_DECAY)
    for at in range(count):
        slope = gradient[at] * share + single(_TINY)
        average = mean[at] + single(_MEAN_DECAY) * (slope - mean[at])
        spread = square[at] + single(_SQUARE_DECAY) * (slope * slope - square[at])
        numbers[at] = kept * numbers[at] - step * average / (math.sqrt(spread) + single(_EPSILON))
        mean[at], square[at], gradient[at] = average, spread, 0
