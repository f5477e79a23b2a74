"""Posting all_different, circuit and inverse."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from prunus.csp.engine.cdcl.domains import View, negation
from prunus.csp.engine.flat import Distinct, Tour
from prunus.csp.engine.propagators.all_different import (
    fits_a_word,
    post_exclusion,
    post_hall_intervals,
    post_matching,
)
from prunus.csp.engine.propagators.circuit import post_circuit, post_subcircuit
from prunus.csp.model.constraints.permutations import AllDifferent, Circuit, Inverse, Subcircuit
from prunus.csp.transform import numbers, sums
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.flattener import Flattener

_MOST_FOR_HALL = 2000
_MOST_FOR_VALUE_CLAUSES = 128
_MOST_VALUES_WITH_HOLES = 1 << 22
_SMALLEST, _MOST_CLIQUES, _LOOKED_AT = 4, 200, 64


@post_global.register(AllDifferent)
def post_all_different(node: AllDifferent, f: Flattener) -> None:
    _all_different(f, numbers.comparable(f, node.arrays[0]))


@post_global.register(Circuit)
def post_tour(node: Circuit, f: Flattener) -> None:
    if successors := f.views(node.arrays[0]):
        post_circuit(f.flat, successors)
        f.flat.relate(Tour(successors))
        _all_different(f, successors)


@post_global.register(Subcircuit)
def post_partial_tour(node: Subcircuit, f: Flattener) -> None:
    successors, required = f.views(node.arrays[0]), np.flatnonzero(~node.optional).tolist()
    post_subcircuit(f.flat, successors)
    forbid_loops(f, successors, required)
    if required:
        f.flat.relate(Tour(successors, required[0]))
    _all_different(f, successors)


def forbid_loops(f: Flattener, successors: list[View], places: list[int]) -> None:
    for place in places:
        f.flat.clause([negation(sums.is_equal(f, successors[place], place))])


@post_global.register(Inverse)
def post_inverse(node: Inverse, f: Flattener) -> None:
    """Binary clauses keep this arc consistent, and react only to the values that go."""
    forward, backward = map(f.views, node.arrays)
    for view in (*forward, *backward):
        f.flat.confine(view, 0, len(forward) - 1)
    for place, image in enumerate(forward):
        f.budget.check()
        for value, source in enumerate(backward):
            f.flat.equivalent(sums.is_equal(f, image, value), sums.is_equal(f, source, place))
    _all_different(f, forward)


def _all_different(f: Flattener, members: list[View]) -> None:
    flat = f.flat
    if len(members) < 2:
        return
    if len(set(members)) < len(members):
        flat.clause([])
        return
    post_exclusion(flat, members)
    _strengthen(f, members)


def _strengthen(f: Flattener, members: list[View]) -> None:
    """Post what follows from the members being all different."""
    flat = f.flat
    flat.relate(Distinct(members))
    f.budget.check()
    holes = sum(map(flat.width, members)) <= _MOST_VALUES_WITH_HOLES
    for view in members if holes else ():
        holes &= flat.width(view) == 1 or flat.give_holes(view)
    if 2 < len(members) <= _MOST_FOR_HALL:
        post_hall_intervals(flat, members)
    if len(members) > 2 and holes and fits_a_word(flat, members):
        post_matching(flat, members)
    least, most = min(map(flat.low, members)), max(map(flat.high, members))
    if most - least + 1 < len(members):
        flat.clause([])
    elif holes and most - least + 1 == len(members) <= _MOST_FOR_VALUE_CLAUSES:
        for value in range(least, most + 1):
            flat.implied_clause([sums.is_equal(f, view, value) for view in members])


def post_cliques(f: Flattener) -> None:
    """Find the all_different constraints that many `x != y` amount to.

    It runs after all constraints are posted, and only if none is guarded.
    """
    for clique in _cliques(f.flat.unequal, f.step):
        _strengthen(f, clique)


def _cliques(pairs: list[tuple[View, View]], step: Callable[[], None]) -> Iterator[list[View]]:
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
