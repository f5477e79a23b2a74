"""Finding the all_different constraints that many `x != y` amount to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from prunus.csp.engine.core.literals import View

_SMALLEST, _MOST_CLIQUES, _LOOKED_AT = 4, 200, 64


def cliques(pairs: list[tuple[View, View]], step: Callable[[], None]) -> Iterator[list[View]]:
    """Greedily, from the best-connected variables on. Each has a pair that no earlier one has."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for (a, a_offset), (b, b_offset) in pairs:
        if a_offset == b_offset:
            neighbours[a].add(b)
            neighbours[b].add(a)
    uncovered = {side: set(others) for side, others in neighbours.items()}
    found = 0
    for start in sorted(neighbours, key=lambda side: -len(neighbours[side])):
        while len(uncovered[start]) >= _SMALLEST - 1 and found < _MOST_CLIQUES:
            clique, candidates = [start], uncovered[start]
            while candidates:
                step()
                clique.append(_best_connected(candidates, neighbours))
                pool = neighbours[start] if len(clique) == 2 else candidates
                candidates = pool & neighbours[clique[-1]]
            for side in clique:
                uncovered[side].difference_update(clique)
            if len(clique) < _SMALLEST:
                break
            found += 1
            yield [(side, 0) for side in sorted(clique)]


def _best_connected(candidates: set[int], neighbours: dict[int, set[int]]) -> int:
    return max(sorted(candidates)[:_LOOKED_AT], key=lambda side: len(neighbours[side] & candidates))
