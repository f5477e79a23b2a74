"""What each of CPMpy's operators, global functions and global constraints is in Prunus."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from prunus.csp import (
    Expression,
    all_different,
    all_of,
    any_of,
    array,
    cardinality,
    circuit,
    count,
    cumulative,
    element,
    inverse,
    lex,
    linear,
    maximum,
    minimum,
    no_overlap,
    regular,
    table,
    where,
)
from prunus.csp.model.operations import compare, number

_MOST_VALUES_PER_MEMBER = 4
"""With more, counting each value makes a larger model than comparing each pair does."""

OPERATORS: dict[str, Callable[..., Any]] = {
    **{relation: partial(compare, relation) for relation in ("==", "!=", "<", "<=", ">", ">=")},
    "boolval": int,
    "and": all_of,
    "or": any_of,
    "not": lambda condition: ~number(condition),
    "->": lambda premise, consequence: number(premise).implies(consequence),
    "sum": lambda *terms: linear([1] * len(terms), list(terms)),
    "wsum": linear,
    "sub": operator.sub,
    "-": operator.neg,
}
"""Each takes the translated arguments."""


def _quotient(dividend: Expression, divisor: Expression) -> Any:
    """CPMpy rounds towards zero, and Prunus down."""
    if dividend.low >= 0 and divisor.low >= 0:
        return dividend // divisor
    size = abs(dividend) // abs(divisor)
    return where((dividend >= 0) == (divisor >= 0), size, -size)


def _remainder(dividend: Expression, divisor: Expression) -> Any:
    """It has the sign of the dividend."""
    if dividend.low >= 0 and divisor.low >= 0:
        return dividend % divisor
    size = abs(dividend) % abs(divisor)
    return where(dividend >= 0, size, -size)


def _parity(conditions: Sequence[Any]) -> Any:
    if (half := len(conditions) // 2) == 0:
        return number(conditions[0] if conditions else 0)
    return _parity(conditions[:half]) ^ _parity(conditions[half:])


def _all_different_except(_: Any, members: list[Any], exempt: list[int]) -> Any:
    nodes = list(map(number, members))
    span = range(
        min((x.low for x in nodes), default=0), max((x.high for x in nodes), default=0) + 1
    )
    if len(span) > _MOST_VALUES_PER_MEMBER * len(members):
        return None
    limits = {value: range(2) for value in span if value not in exempt}
    return cardinality(members, limits) if limits else True


def _cardinality(given: Any, members: list[Any], values: list[int], times: list[Any]) -> Any:
    if not values or len(set(values)) < len(values):
        return None
    counted = cardinality(members, dict(zip(values, times, strict=True)))
    return all_of(counted, [number(x).isin(values) for x in members]) if given.closed else counted


def _regular(given: Any, word: list[Any], *_: Any) -> Any:
    moves, (transitions, start, accepting) = given.trans_dict, given.args[1:]
    if any(moves[state, value] != following for state, value, following in transitions):
        return None  # It is not deterministic.
    return regular(word, moves, start, {start, *moves.values()}.intersection(accepting))


def _decision_diagram(given: Any, word: list[Any]) -> Any:
    moves = {(node, k): to for node, edges in given.mapping.items() for k, to in edges.items()}
    return regular(word, moves, given.root_node, set(moves.values()))


def _schedule(
    starts: list[Any],
    durations: list[Any],
    ends: list[Any] | None = None,
    demands: list[Any] | None = None,
    capacity: Any = None,
    presence: list[Any] | None = None,
) -> Any:
    """CPMpy's resources also tie a task's end to its start, and rule out negative sizes."""
    rules = []
    for task, (start, duration) in enumerate(zip(starts, durations, strict=True)):
        sizes = map(number, (duration, *(() if demands is None else (demands[task],))))
        own = [size >= 0 for size in sizes if size.low < 0]
        own += [] if ends is None else [number(start) + duration == ends[task]]
        rules += own if presence is None else [number(presence[task]).implies(x) for x in own]
    lengths = list(map(_not_negative, durations))
    amounts = lengths if demands is None else list(map(_not_negative, demands))
    if presence is not None:
        amounts = [number(present) * x for present, x in zip(presence, amounts, strict=True)]
    if demands is None:
        return all_of(rules, no_overlap(starts, amounts))
    return all_of(rules, cumulative(starts, lengths, amounts, capacity))


def _not_negative(size: Any) -> Any:
    return size if number(size).low >= 0 else maximum(size, 0)


def _resource(shared: bool, optional: bool) -> Callable[..., Any]:
    """CPMpy leaves the ends out of the arguments if it has none."""

    def counterpart(_: Any, starts: list[Any], durations: list[Any], *rest: Any) -> Any:
        names = ["demands", "capacity"] * shared + ["presence"] * optional
        names = ["ends"] * (len(rest) > len(names)) + names
        return _schedule(starts, durations, **dict(zip(names, rest, strict=True)))

    return counterpart


COUNTERPARTS: dict[str, Callable[..., Any]] = {
    "abs": lambda _, x: abs(x),
    "min": lambda _, *values: minimum(values),
    "max": lambda _, *values: maximum(values),
    "mul": lambda _, x, y: x * y,
    "div": lambda _, x, y: _quotient(number(x), number(y)),
    "mod": lambda _, x, y: _remainder(number(x), number(y)),
    "pow": lambda _, base, exponent: number(base) ** exponent,
    "element": lambda _, entries, index: element(entries, index),
    "nd_element": lambda _, entries, *indices: array(entries)[indices],
    "count": lambda _, values, wanted: count(values, wanted),
    "among": lambda _, values, wanted: sum(number(x).isin(wanted) for x in values),
    "indomain": lambda _, x, values: number(x).isin(values),
    "xor": lambda _, *conditions: _parity(conditions),
    "ite": lambda _, test, a, b: number(test).implies(a) & (~number(test)).implies(b),
    "alldifferent": lambda _, *values: all_different(list(values)),
    "alldifferent_except_0": _all_different_except,
    "alldifferent_except_n": _all_different_except,
    "gcc": _cardinality,
    "circuit": lambda _, *successors: circuit(list(successors)),
    "inverse": lambda _, forward, backward: inverse(forward, backward),
    "table": lambda _, values, rows: table(values, rows),
    "negative_table": lambda _, values, rows: table(values, rows, allowed=False),
    "regular": _regular,
    "mdd": _decision_diagram,
    "lex_less": lambda _, first, second: lex(first, second, strict=True),
    "lex_lesseq": lambda _, first, second: lex(first, second),
    "no_overlap": _resource(shared=False, optional=False),
    "no_overlap_optional": _resource(shared=False, optional=True),
    "cumulative": _resource(shared=True, optional=False),
    "cumulative_optional": _resource(shared=True, optional=True),
}
"""Each takes CPMpy's expression and its translated arguments. CPMpy decomposes a global that is
not here, or for which the result is `None`."""
