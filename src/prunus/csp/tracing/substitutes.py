"""Built-in functions as traced code sees them."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Iterable
from typing import Any

from prunus.csp import operations
from prunus.csp.arithmetic import Extreme
from prunus.csp.expressions import Expression
from prunus.csp.tracing.path import Untraceable
from prunus.csp.tracing.symbols import Kind, Symbol, kind_of, operand_of


def pick(entries: tuple[int, ...], index: Symbol, kind: Kind) -> Symbol:
    """`entries[index]`, where the entries are of that kind."""
    path, place = index._path, operand_of(index._place(len(entries)))
    return Symbol(path, path.node(operations.look_up, entries, place), kind)


def _extreme(sign: int, *values: Any, **options: Any) -> Any:
    """`max` or `min`, without a fork at each comparison where it can do without."""
    plain = max if sign > 0 else min
    if options:
        return plain(*values, **options)
    items = list(values[0] if len(values) == 1 else values)
    symbols = [item for item in items if isinstance(item, Symbol)]
    if not symbols or not all(isinstance(item, Symbol | int) for item in items):
        return plain(items)
    kinds = set(map(kind_of, items))
    if not (kinds <= {Kind.INT, Kind.BOOL} or kinds == {Kind.NUMPY}):
        return plain(items)  # The result's type would depend on which item wins.
    path = symbols[0]._path
    node = path.node(_extreme_node, sign, *map(operand_of, items))
    return Symbol(path, node, functools.reduce(operator.or_, kinds))


def _extreme_node(sign: int, *operands: Any) -> Expression:
    return Extreme(tuple(map(operations.number, operands)), sign)


def _integer(value: Any) -> Any:
    if not isinstance(value, Symbol):
        return int(value)
    if value._kind & (Kind.FLOAT | Kind.LABEL):
        raise Untraceable
    return Symbol(value._path, value._node, Kind.INT)


def _boolean(value: Any) -> Any:
    truth = value._truth() if isinstance(value, Symbol) else bool(value)
    return Symbol(value._path, truth, Kind.BOOL) if isinstance(truth, Expression) else truth


def _total(values: Iterable[Any], /, start: Any = 0) -> Any:
    items = list(values)
    # Since 3.12, `sum` makes up for the rounding of floats, as a chain of `+` does not.
    if sys.version_info >= (3, 12) and any(Kind.FLOAT in kind_of(x) for x in (start, *items)):
        raise Untraceable
    return sum(items, start)


_OPERATORS = "add sub mul floordiv truediv mod neg abs lt le gt ge eq ne and_ or_ xor not_"
_HARMLESS = (
    *(abs, all, any, dict, enumerate, filter, iter, len, list, map, next, pow, reversed),
    *(frozenset, set, sorted, tuple, zip, functools.reduce, math.prod),
    *(itertools.accumulate, itertools.combinations, itertools.pairwise, itertools.product),
    *(getattr(operator, name) for name in _OPERATORS.split()),
)
"""They do to a symbol only what Python's operators do."""

SUBSTITUTES: dict[int, Any] = {id(function): function for function in _HARMLESS} | {
    id(max): functools.partial(_extreme, 1),
    id(min): functools.partial(_extreme, -1),
    id(int): _integer,
    id(bool): _boolean,
    id(sum): _total,
    id(divmod): lambda a, b: (a // b, a % b),
}
"""By the id of the original."""
