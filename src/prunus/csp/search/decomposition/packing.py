"""The diagrams of all the blocks, in the memory that pricing reads."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers
from prunus.csp.model.sparse import starts_of
from prunus.csp.search.decomposition.diagrams import NONE, Diagram, Layer, UnfitError
from prunus.csp.search.decomposition.pricing import MOST_ROOM, Block, Pricing, Quota, Stage
from prunus.native.arena import Arena
from prunus.native.lanes import COSTS
from prunus.native.memory import records


def packed(diagrams: Sequence[Diagram], prices: NDArray[np.int32], arena: Arena) -> Pricing:
    """The caller keeps `prices`, which has one for each option."""
    layers = [layer for diagram in diagrams for layer in diagram.layers]
    stages, blocks = records(Stage, len(layers)), records(Block, len(diagrams))
    stages["first_option"] = starts_of([len(layer.steps) for layer in layers])[:-1]
    stages["first_node"] = starts_of([len(layer.children) for layer in layers])[:-1]
    firsts = starts_of([len(diagram.layers) for diagram in diagrams])
    blocks["first_stage"], blocks["last_stage"] = firsts[:-1], firsts[1:] - 1
    blocks["room"] = [
        _place_rows(x.layers, stages[at:]) for x, at in zip(diagrams, firsts, strict=False)
    ]
    if blocks["room"].max() > MOST_ROOM:
        raise UnfitError

    firsts = starts_of([len(diagram.quotas) for diagram in diagrams])
    blocks["first_quota"], blocks["quota_stop"] = firsts[:-1], firsts[1:]
    uses = [each for diagram in diagrams for each, _ in diagram.quotas]
    quotas, first_options = records(Quota, len(uses)), stages["first_option"][blocks["first_stage"]]
    quotas["capacity"] = [capacity for diagram in diagrams for _, capacity in diagram.quotas]
    quotas["uses"] = starts_of(list(map(len, uses)))[:-1] - first_options.repeat(np.diff(firsts))

    arcs = [
        _arcs(layer, *stages[at : at + 2]) for at, layer in enumerate(layers) if len(layer.steps)
    ]
    fans = np.concatenate([(layer.children != NONE).sum(axis=1) for layer in layers])
    p = Pricing()
    arena.hold(
        p,
        blocks=blocks,
        stages=stages,
        quotas=quotas,
        uses=np.concatenate([prices[:0], *uses], dtype=np.int32),
        first_arc=starts_of(fans).astype(np.int32),
        arcs=np.concatenate(arcs, dtype=np.int32),
        steps=np.concatenate([layer.steps for layer in layers], dtype=np.int32),
        prices=prices,
    )
    arena.reserve(p, moves=len(prices), path=len(layers), costs=MOST_ROOM)
    return p


def _place_rows(layers: Sequence[Layer], stages: NDArray[np.void]) -> int:
    """Give each layer margins for all that the one before it reads. Return the room they take."""
    room = first_read = read_stop = 0
    for layer, stage in zip(layers, stages, strict=False):
        width = _whole_vectors(layer.most + 1 - layer.least)
        margin = _whole_vectors(max(layer.least - first_read, read_stop - layer.least - width, 0))
        stage["least"], stage["most"], stage["width"] = layer.least, layer.most, width
        stage["origin"], stage["stride"] = room + margin - layer.least, width + margin
        room += margin + (width + margin) * len(layer.children)
        first_read, read_stop = layer.least, layer.least + width + int(layer.steps.max(initial=0))
    return room


def _arcs(layer: Layer, stage: np.void, following: np.void) -> Integers:
    parents, options = np.nonzero(layer.children != NONE)
    children = layer.children[parents, options]
    sources = following["origin"] + following["stride"] * children + layer.steps[options]
    return np.stack(
        [stage["first_option"] + options, sources, following["first_node"] + children], 1
    )


def _whole_vectors(count: int) -> int:
    return -(-count // COSTS) * COSTS
