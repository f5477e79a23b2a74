"""Posting regular and lex."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.propagators.lex import post_lex
from prunus.csp.model.arrays import flat_array
from prunus.csp.model.constraints.sequences import Lex, Regular
from prunus.csp.transform import numbers
from prunus.csp.transform.conditions import post_global
from prunus.csp.transform.constraints.extensional import MISSING, allow, column_of, possible_rows
from prunus.csp.transform.flattener import Flattener


@post_global.register(Regular)
def post_regular(node: Regular, f: Flattener) -> None:
    """A variable for each state on the way, and a table for each step. That is arc consistent."""
    sources, symbols = np.nonzero(node.moves != len(node.moves) - 1)
    targets, codes = node.moves[sources, symbols], node.symbols[symbols]
    # Only states on a way from the start to an accepting one count, so a layered graph stays small.
    steps, reached = [], np.arange(len(node.moves)) == 0
    for letter in node.arrays[0]:
        f.step()
        (view, axis), moves = column_of(f, letter), np.flatnonzero(reached[sources])
        moves = moves[axis.values(codes[moves]) != MISSING]
        steps.append((view, axis, moves))
        reached = np.bincount(targets[moves], minlength=len(reached)) > 0
    later = np.flatnonzero(reached & node.final)
    if not len(later):
        f.flat.clause([])
        return
    following = f.flat.new_witness(len(later) - 1 if steps else 0)
    for view, axis, moves in reversed(steps):
        f.step()
        moves = moves[np.isin(targets[moves], later)]
        earlier, ranks = np.unique(sources[moves], return_inverse=True)
        state = f.flat.new_witness(len(earlier) - 1)
        columns = [ranks, axis.values(codes[moves]), later.searchsorted(targets[moves])]
        allow(f, [state, view, following], possible_rows(f, columns, (0, 1, 2)))
        later, following = earlier, state


@post_global.register(Lex)
def post_order(node: Lex, f: Flattener) -> None:
    both = numbers.comparable(f, flat_array(*node.arrays))
    post_lex(f.flat, both[: len(both) // 2], both[len(both) // 2 :], node.strict)
