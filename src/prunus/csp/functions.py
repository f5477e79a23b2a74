"""Functions of expressions, in place of the built-ins that would ask them for a truth value."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from prunus.csp.arrays import (
    Array,
    array,
    array_of,
    extreme,
    flat_array,
    is_nested_beside_tuples,
    weighted_total,
)
from prunus.csp.broadcasting import apply
from prunus.csp.errors import ModelError
from prunus.csp.expressions import Expression, holds_expression
from prunus.csp.logic import And, Or
from prunus.csp.operations import condition


def minimum(*values: Any) -> Expression:
    """The least of the values."""
    return extreme(flat_array(*values).tolist(), -1)


def maximum(*values: Any) -> Expression:
    """The greatest of the values."""
    return extreme(flat_array(*values).tolist(), 1)


def all_of(*conditions: Any) -> Expression:
    """Every one of the conditions holds."""
    return And(tuple(map(condition, flat_array(*conditions))))


def any_of(*conditions: Any) -> Expression:
    """At least one of the conditions holds."""
    return Or(tuple(map(condition, flat_array(*conditions))))


def where(test: Any, then: Any, otherwise: Any) -> Any:
    """`then` where the test holds, and `otherwise` elsewhere."""
    return apply("where", test, then, otherwise)


def element(entries: Any, index: Any) -> Any:
    """`entries[index]`, where the index is an expression. An entry may be a tuple.

    With a mapping, it is undefined where the index is none of the keys.
    """
    if isinstance(entries, Mapping):
        return _mapped(entries, index)
    if isinstance(index, tuple):
        return array(entries)[index]
    rows = list(entries) if isinstance(entries, tuple) else entries
    return array_of(rows, is_nested_beside_tuples)[index]


def _mapped(entries: Mapping[Any, Any], key: Any) -> Any:
    if not holds_expression(key):
        return entries[key]
    if not isinstance(key, Expression | Array):
        raise TypeError(f"a mapping is looked up by one expression or an Array, not by {key!r}")
    if not entries:
        raise ModelError(f"{key!r} cannot index an empty mapping")
    place = sum((key == known) * number for number, known in enumerate(entries, 1)) - 1
    return element(list(entries.values()), place)


def linear(coefficients: Any, values: Any) -> Expression:
    """The sum of the values times their coefficients."""
    left, right = flat_array(coefficients), flat_array(values)
    if len(left) != len(right):
        raise ModelError(f"linear got {len(left)} coefficients for {len(right)} values")
    return weighted_total(left.tolist(), right.tolist())
