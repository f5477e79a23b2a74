"""Words: those that an automaton accepts, and their order in a dictionary."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Constant, Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.base import Global, Verdicts, numbers, terms
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import (
    Expression,
    Writer,
)
from prunus.csp.model.frames import aligned, unframed
from prunus.csp.model.logic import And, Comparison, Or
from prunus.csp.model.operations import is_in, look_up
from prunus.csp.model.variables import Variables


class Regular(Global):
    """States are numbered. The start is 0, and the last is a dead end for missing transitions."""

    title = "regular"

    def __init__(self, word: Array, symbols: Integers, moves: Integers, final: Verdicts) -> None:
        """`moves[state, k]` follows `symbols[k]`; the last column is for any other symbol."""
        super().__init__(word)
        self.symbols, self.moves, self.final = symbols, moves, final

    def holds(self, *codes: Integers) -> Verdicts:
        states = np.zeros(codes[0].shape[1], np.int64)
        for letters in codes[0]:
            known = np.isin(letters, self.symbols)
            states = self.moves[states, np.where(known, self.symbols.searchsorted(letters), -1)]
        return self.final[states]

    def decompose(self) -> Expression:
        symbols, width = self.symbols.tolist(), self.moves.shape[1]
        moves = [Constant(state) for state in self.moves.ravel().tolist()]
        state: Expression = Constant(0)
        alive = []
        for letter in self.arrays[0]:
            matches = tuple(Comparison("==", letter, Constant(code)) for code in symbols)
            column = Sum(matches, tuple(range(-len(symbols), 0)), len(symbols))
            column.low = 0  # At most one symbol matches.
            state = look_up(moves, state * width + column)
            # Implied, but naming the states in order keeps the recursion over them shallow.
            alive.append(state != len(self.moves) - 1)
        return And((*alive, is_in(state, np.flatnonzero(self.final).tolist())))


def regular(
    word: Any,
    transitions: Mapping[tuple[Hashable, Any], Hashable] | Iterable[tuple[Hashable, Any, Hashable]],
    start: Hashable,
    accepting: Iterable[Hashable],
) -> Expression:
    """The condition that a deterministic finite automaton accepts the word.

    Args:
        word: A list or an array of expressions, whose values need not be integers.
        transitions: A mapping from `(state, value)` to the next state, or a list of `(state, value,
            next)`. A word that needs a missing transition is rejected.
        start: The state before the first value. States are any hashable values.
        accepting: The states in which the word may end.

    Returns:
        A condition.

    Raises:
        ModelError: A state has two transitions on one value, or an accepting state is unknown.
        TypeError: `transitions` has neither form, or `accepting` is not a collection.
    """
    owner = Variables()
    letters = terms(word, owner=owner)
    labels = (owner if letters.owner is None else letters.owner).labels
    triples, states = _triples(transitions), {start: 0}
    edges: dict[tuple[int, int], int] = {}
    for source, value, target in triples:
        key = states.setdefault(source, len(states)), labels.code(value)
        following = states.setdefault(target, len(states))
        if edges.setdefault(key, following) != following:
            raise ModelError(f"regular has two transitions from {source!r} on {value!r}")
    symbols = np.array(sorted({code for _, code in edges}), np.int64)
    moves = np.full((len(states) + 1, len(symbols) + 1), len(states), np.int64)
    for (state, code), following in edges.items():
        moves[state, symbols.searchsorted(code)] = following
    final = np.zeros(len(moves), bool)
    if not isinstance(accepting, Iterable):
        raise TypeError(f"regular needs a collection of accepting states, not {accepting!r}")
    for name in accepting:
        if name not in states:
            raise ModelError(f"the accepting state {name!r} of regular is in no transition")
        final[states[name]] = True
    return Regular(letters, symbols, moves, final).total()


def _triples(transitions: Any) -> list[tuple[Any, ...]]:
    try:
        if isinstance(transitions, Mapping):
            return [(state, value, target) for (state, value), target in transitions.items()]
        return [(state, value, target) for state, value, target in unframed(transitions)]
    except (TypeError, ValueError):
        raise TypeError(
            "the transitions of regular must map (state, value) to a state, "
            "or list (state, value, state)"
        ) from None


class Lex(Global):
    """Two words of one length, the first before the second or, unless `strict`, equal to it."""

    title = "lex"

    def __init__(self, first: Array, second: Array, strict: bool) -> None:
        super().__init__(first, second)
        self.strict = strict

    def holds(self, *codes: Integers) -> Verdicts:
        ordered = np.full(codes[0].shape[1], not self.strict)
        for a, b in zip(codes[0][::-1], codes[1][::-1], strict=True):
            ordered = (a < b) | ((a == b) & ordered)
        return ordered

    def decompose(self) -> Expression:
        tied: Expression = Constant(1)
        ways = []
        for a, b in zip(*self.arrays, strict=True):
            ways.append(And((tied, a < b)))
            tied = Comparison("==", And((tied, a == b)), Constant(1))
        return Or((*ways, *(() if self.strict else (tied,))))

    def written_arguments(self, writer: Writer) -> str:
        return writer.join(self.arrays) + ", strict=True" * self.strict


def lex(first: Any, second: Any, strict: bool = False) -> Expression:
    """The condition that `first <= second` in lexicographic order, as Python compares lists.

    Args:
        first: A list or an array of integer expressions.
        second: Another, which may differ in length.
        strict: If true, the condition is `first < second`.

    Returns:
        A condition.

    Raises:
        TypeError: An element is not an integer.
    """
    first, second = map(numbers, aligned(first, second))
    if len(first) != len(second):
        strict = len(first) > len(second)
    shared = min(len(first), len(second))
    ordered = Lex(first[:shared], second[:shared], bool(strict))
    for word in (first, second):
        if len(word) > shared and word.needs is not None:
            ordered.require(word.needs)
    return ordered.total()
