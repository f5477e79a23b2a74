"""Subtour cuts: fewer of a tour's arcs lie within a set of its places than there are places in it
(Dantzig, Fulkerson and Johnson, 1954). Sets grow by the place that is most strongly tied to them.

Where routes start from a depot, a set without it has fewer arcs by one for each vehicle that its
demands need (Laporte and Nobert, 1983). The loop of a skipped place counts as an arc, except for
that of the set's first place, since all might be skipped.
"""

from __future__ import annotations

from prunus.csp.engine.relaxation.cuts import keep_cut
from prunus.csp.engine.relaxation.layout import Circuit, Relaxation
from prunus.csp.engine.relaxation.proofs import add_to_total, combine
from prunus.csp.engine.simplex.factors import NONE
from prunus.native.structs import inline, routine

_LEAST_VIOLATION = 0.05
_TAKEN = -1.0


@routine
def cut_subtours(r: Relaxation) -> None:
    for number in range(r.circuit_count):
        c = r.circuits[number]
        _weigh_arcs(r, c)
        for start in range(c.size):
            if not c.is_covered[start] and start != c.depot:
                _grow(r, c, start)


@inline
def _weigh_arcs(r: Relaxation, c: Circuit) -> None:
    """Both directions together."""
    for pair in range(c.size * c.size):
        c.weights[pair] = 0.0
    for tail in range(c.size):
        c.is_covered[tail] = False
        for head in range(c.size):
            if c.arcs[tail * c.size + head] != NONE:
                given = r.given_columns[c.arcs[tail * c.size + head]]
                value = float(given.value)
                if given.local != NONE:
                    value = r.simplex.variables[given.local].value
                c.weights[tail * c.size + head] += value
                c.weights[head * c.size + tail] += value
    r.simplex.factors.work += 3 * c.size * c.size


@inline
def _grow(r: Relaxation, c: Circuit, start: int) -> None:
    for place in range(c.size):
        c.ties[place] = _TAKEN if place == c.depot else 0.0
    inside, demand, chosen = 0.0, 0, start
    for count in range(1, c.size // 2 + 1 if c.depot == NONE else c.size):
        loop = c.weights[chosen * c.size + chosen] / 2 if count > 1 else 0.0
        inside, c.order[count - 1] = inside + c.ties[chosen] + loop, chosen
        demand += c.demands[chosen]
        bound = count - max((demand + c.capacity - 1) // c.capacity, 1)
        if inside > bound + _LEAST_VIOLATION:
            _cut(r, c, count, bound)
            return
        weights, c.ties[chosen], strongest = c.weights + chosen * c.size, _TAKEN, _TAKEN
        for place in range(c.size):
            if c.ties[place] != _TAKEN:
                c.ties[place] += max(weights[place], 0.0)
                if c.ties[place] > strongest:
                    chosen, strongest = place, c.ties[place]
        # A set that a whole arc has just joined would grow much the same from that place.
        c.is_covered[chosen] |= count == 1 and strongest > 1 - _LEAST_VIOLATION
        r.simplex.factors.work += c.size


@inline
def _cut(r: Relaxation, c: Circuit, count: int, bound: int) -> None:
    r.chosen_count = 0
    combine(r, 0.0, 1.0)
    for first in range(count):
        c.is_covered[c.order[first]] = True
        for second in range(0 if first else 1, count):
            arc = c.arcs[c.order[first] * c.size + c.order[second]]
            if arc != NONE and r.given_columns[arc].local == NONE:
                bound -= r.given_columns[arc].value
            elif arc != NONE:
                add_to_total(r, r.given_columns[arc].local, 1)
    r.simplex.factors.work += 8 * count * count
    keep_cut(r, bound)
