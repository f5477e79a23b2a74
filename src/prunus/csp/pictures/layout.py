"""Where the nodes of a graph go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ROUNDS, _STARTS, _SHOVES = 150, 4, 60
_APART = 1.6
"""How far apart are nodes that no path connects, in edges, at the least."""


def arrange(sizes: Floats, edges: Sequence[tuple[int, int]], length: float) -> Floats:
    """The centres of boxes of these sizes, as far apart as they are in the graph and not touching.

    It is stress majorisation (Gansner, Koren and North), the best of a few seeded starts.
    """
    if len(sizes) < 2:
        return np.zeros((len(sizes), 2))
    wanted = _distances(len(sizes), edges) * length
    dice = np.random.default_rng(0)
    tries = [_relaxed(dice.normal(size=sizes.shape) * length, wanted) for _ in range(_STARTS)]
    places = min(tries, key=lambda each: each[0])[1]
    places -= places.mean(axis=0)
    places = places @ np.linalg.svd(places, full_matrices=False)[2].T  # the long way across
    places *= np.where(places[0] > 0, -1, 1)  # the first node at the top left
    return _separated(places, sizes)


def _distances(count: int, edges: Sequence[tuple[int, int]]) -> Floats:
    paths = np.full((count, count), np.inf)
    for a, b in edges:
        paths[a, b] = paths[b, a] = 1
    np.fill_diagonal(paths, 0)
    for via in range(count):
        paths = np.minimum(paths, paths[:, via, None] + paths[via])
    is_apart = np.isinf(paths)
    return np.where(is_apart, max(_APART, 0.7 * paths[~is_apart].max()), paths)


def _relaxed(places: Floats, wanted: Floats) -> tuple[float, Floats]:
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    solver = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(_ROUNDS):
        gaps = places[:, None] - places
        lengths = np.maximum(np.linalg.norm(gaps, axis=2), 1e-9)
        places = solver @ ((weights * wanted / lengths)[..., None] * gaps).sum(axis=1)
    return float((weights * (lengths - wanted) ** 2).sum()), places


def _separated(places: Floats, sizes: Floats) -> Floats:
    """Push boxes that overlap apart, and if that does not settle, enlarge the whole."""
    needed = (sizes[:, None] + sizes) / 2
    others = ~np.eye(len(sizes), dtype=bool)
    for _ in range(_SHOVES):
        gaps = places[:, None] - places
        overlap = needed - np.abs(gaps)
        is_hit = (overlap > 0).all(axis=2) & others
        is_shortest = overlap == overlap.min(axis=2, keepdims=True)
        places = (
            places + (np.sign(gaps) * overlap * is_shortest * is_hit[..., None]).sum(axis=1) / 2
        )
    room = (np.abs(places[:, None] - places) / needed).max(axis=2)[others].min()
    return np.asarray(places / np.clip(room, 0.2, 1))
