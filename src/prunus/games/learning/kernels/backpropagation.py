"""Moving a network's outputs towards their targets: backpropagation, and Adam (Kingma and Ba).

The loss is the squared error, but for a network that ends in tanh it is the cross-entropy. Linear
weights cannot tell a won position from a fortress, and cross-entropy would bend them to try.
"""

from __future__ import annotations

import math

from prunus.games.evaluation.layout import INPUT_SIZE, SINGLE, Input, Net
from prunus.games.learning.layout import SAMPLE_SIZE, Sample, Training
from prunus.games.search.kernels.network import activate, output, output_biases, output_row, row_at
from prunus.native import lanes
from prunus.native.lanes import LANES
from prunus.native.primitives import single, singles_at, words_at
from prunus.native.structs import Array, Float32, inline

_MEAN_DECAY, _SQUARE_DECAY = 0.1, 0.002
_TINY = 1e-15
"""Keeps fading averages from becoming subnormal numbers, which are slow."""


def train(training: Training, count: int) -> int:
    """Take the first `count` samples of the order."""
    net = training.net
    for turn in range(count):
        number = words_at(training.order)[turn]
        sample = Sample(training.samples + number * SAMPLE_SIZE)
        _compare(
            training, net, sample, singles_at(training.targets + number * net.outputs * SINGLE)
        )
        if training.rate > 0:
            _backpropagate(training, net, sample)
            if (turn + 1) % training.batch == 0 or turn + 1 == count:
                _step(training, net)
    return 0


@inline
def _compare(training: Training, net: Net, sample: Sample, targets: Array[Float32]) -> None:
    inputs = training.inputs + sample.first * INPUT_SIZE
    activate(net, inputs, sample.count, training.activations)
    for number in range(net.outputs):
        row = sample.head * net.outputs + number
        value = training.slope * output(net, inputs, sample.count, training.activations, row)
        prediction = math.tanh(value) if training.squashed else value
        training.errors[number] = prediction - sample.sign * targets[number] / training.unit
        training.error += training.errors[number] * training.errors[number]
        if training.squashed and net.hidden == 0:
            training.errors[number] *= 1 - prediction * prediction


@inline
def _backpropagate(training: Training, net: Net, sample: Sample) -> None:
    inputs, gradient = training.inputs + sample.first * INPUT_SIZE, training.gradient
    if net.hidden == 0:
        for place in range(sample.count):
            each = Input(inputs + place * INPUT_SIZE)
            singles_at(gradient)[each.index] += training.errors[0] * training.slope * each.amount
        return
    for number in range(net.outputs):
        output_biases(net, gradient)[sample.head * net.outputs + number] += training.errors[number]
    for unit in range(0, net.hidden, LANES):
        active, delta = lanes.load(training.activations + unit * SINGLE), lanes.spread(0.0)
        for number in range(net.outputs):
            row, error = (
                output_row(net, sample.head * net.outputs + number),
                training.errors[number],
            )
            _add(row_at(net, gradient, row, unit), active, error)
            weights = lanes.load(row_at(net, net.numbers, row, unit))
            delta = lanes.multiply_add(weights, lanes.spread(error), delta)
        delta = lanes.where_positive(delta, active)
        _add(row_at(net, gradient, net.inputs, unit), delta, 1.0)
        for place in range(sample.count):
            each = Input(inputs + place * INPUT_SIZE)
            _add(row_at(net, gradient, each.index, unit), delta, each.amount)


@inline
def _add(address: int, values: lanes.Lanes, times: float) -> None:
    lanes.store(address, lanes.multiply_add(values, lanes.spread(times), lanes.load(address)))


@inline
def _step(training: Training, net: Net) -> None:
    """All in 32-bit floats, so that the loop becomes vector instructions."""
    training.steps += 1
    settled = math.sqrt(1 - math.exp(-_SQUARE_DECAY * training.steps))  # The squares start at 0.
    rate, epsilon = single(training.rate * settled), single(training.epsilon * settled)
    share, tiny = single(1 / training.batch), single(_TINY)
    numbers, gradient = singles_at(net.numbers), singles_at(training.gradient)
    mean, square = singles_at(training.mean), singles_at(training.square)
    reach = singles_at(training.reach)
    for at in range(training.size):
        slope = gradient[at] * reach[at] * share + tiny
        average = mean[at] + single(_MEAN_DECAY) * (slope - mean[at])
        spread = square[at] + single(_SQUARE_DECAY) * (slope * slope - square[at])
        numbers[at] -= rate * reach[at] * average / (math.sqrt(spread) + epsilon)
        mean[at], square[at], gradient[at] = average, spread, 0
