"""The passes by name, and the order in which they run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.columns import CLAUSE, EDGE, TERM
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.memory import load
from prunus.csp.transform.presolve import cliques, dominance, probing, tightening
from prunus.csp.transform.presolve.normalisation import (
    edges_to_rows,
    normalise_clauses,
    normalise_rows,
    open_edges,
)

FEWEST_TERMS = 500
"""A smaller model is searched in less time than it takes to load the passes."""

_SWEEPS, _DUAL_ROUNDS = 8, 4


@dataclass(frozen=True)
class Goal:
    """What a search needs that will settle for any one of the best solutions."""

    slopes: Mapping[int, int]
    """Of the cost, by variable."""
    spared: Collection[int]
    """Variables that must keep all their values that are in some solution."""


def _bounds(flat: Flat, budget: Budget, goal: Goal | None) -> int:
    """The engine goes on to the fixpoint, which can take a sweep for each value of a domain."""
    total = 0
    for sweep in range(_SWEEPS):
        if not (moved := flat.run(tightening.tighten_bounds, sweep & 1)):
            break
        total += moved
    return total


def _dual_fixing(flat: Flat, budget: Budget, goal: Goal | None) -> int:
    if goal is None:
        return 0
    held = flat.opaque()
    held[list(goal.spared)] = True
    locked = np.repeat(held, 2).astype(np.int64)
    locked[[2 * variable + (slope < 0) for variable, slope in goal.slopes.items()]] = 1
    total = 0
    for _ in range(_DUAL_ROUNDS):  # The rows that go may have locked other variables.
        if not (fixed := dominance.fix_dually(flat, locked)):
            break
        total += fixed
        _normalise(flat)
    return total


def _probing(flat: Flat, budget: Budget, _: Goal | None) -> int:
    moved = probing.probe(flat, budget)
    if not moved:  # It has turned the rows into edges and back all the same.
        _normalise(flat)
    return moved


PASSES: dict[str, Callable[[Flat, Budget, Goal | None], int]] = {
    "bounds": _bounds,
    "probing": _probing,
    "dual fixing": _dual_fixing,
    "coefficients": lambda flat, *_: flat.run(tightening.tighten_coefficients),
    "duplicates": lambda flat, *_: dominance.drop_duplicates(flat),
    "cliques": lambda flat, *_: cliques.merge_cliques(flat),
}
"""Each takes rows in normal form, and returns how many changes it made."""

_KERNELS = (
    *(normalise_clauses, normalise_rows, edges_to_rows),
    *(tightening.tighten_bounds, tightening.tighten_coefficients),
    *(dominance.fix_unlocked, dominance.keep_tightest),
    *(cliques.count_conflicts, cliques.extend_cliques, probing.probe_booleans),
)

ENABLED: Collection[str] = tuple(PASSES)


def presolve(flat: Flat, budget: Budget, goal: Goal | None) -> dict[str, int]:
    """Without a goal every solution is kept. Return the number of changes that each pass made."""
    size = len(flat.terms) // TERM + 2 * (len(flat.edges) // EDGE + len(flat.clauses) // CLAUSE)
    if size < FEWEST_TERMS or not ENABLED:
        return {}
    load(_KERNELS, budget)
    _normalise(flat)
    open_edges(flat)
    _normalise(flat)
    changes = {}
    for name, apply in PASSES.items():
        if name in ENABLED and not flat.impossible:
            budget.check()
            changes[name] = apply(flat, budget, goal)
            if changes[name]:
                _normalise(flat)
    return changes


def _normalise(flat: Flat) -> None:
    flat.run(normalise_clauses)
    flat.run(normalise_rows)
