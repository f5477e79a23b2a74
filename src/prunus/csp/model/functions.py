"""Functions of expressions, in place of the built-ins that would ask them for a truth value."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from prunus.csp.model import indexing  # noqa: F401 - it enters what `array[x]` does
from prunus.csp.model.arrays import (
    apply,
    array,
    array_of,
    as_printed,
    extreme,
    flat_array,
    is_nested_beside_tuples,
    weighted_total,
)
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import is_integer
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import aligned, is_frame, labels_of, unframed
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.logic import And, Or
from prunus.csp.model.operations import condition
from prunus.csp.model.usercode.hashing import holds_expression


def minimum(*values: Any) -> Expression:
    """The least of the values. Write it in place of Python's `min`.

    Args:
        *values: Numbers and expressions, or lists and arrays of them, however nested.

    Returns:
        An expression.

    Raises:
        ModelError: There are no values.
        TypeError: A value is not a number.
    """
    return extreme(flat_array(*values).tolist(), -1)


def maximum(*values: Any) -> Expression:
    """The greatest of the values. Write it in place of Python's `max`.

    Args:
        *values: Numbers and expressions, or lists and arrays of them, however nested.

    Returns:
        An expression.

    Raises:
        ModelError: There are no values.
        TypeError: A value is not a number.
    """
    return extreme(flat_array(*values).tolist(), 1)


def all_of(*conditions: Any) -> Expression:
    """The condition that every one of the conditions holds. It replaces Python's `all`.

    Args:
        *conditions: Conditions, or lists, generators and arrays of them, however nested.

    Returns:
        A condition, which is true if none is given.

    Raises:
        TypeError: One of them is not a condition.
    """
    parts = _conditions_in(conditions, rows=True)
    return parts[0] if len(parts) == 1 and type(parts[0]) is LinearRows else And(parts)


def any_of(*conditions: Any) -> Expression:
    """The condition that at least one of the conditions holds. It replaces Python's `any`.

    Args:
        *conditions: Conditions, or lists, generators and arrays of them, however nested.

    Returns:
        A condition, which is false if none is given.

    Raises:
        TypeError: One of them is not a condition.
    """
    return Or(_conditions_in(conditions, rows=False))


def _conditions_in(given: Sequence[Any], rows: bool) -> tuple[Expression, ...]:
    listed = given[0] if len(given) == 1 and type(given[0]) is list else list(given)
    return tuple(map(condition, listed if _is_flat_list(listed) else flat_array(*given, rows=rows)))


def _is_flat_list(values: Any) -> bool:
    return type(values) is list and all(map(isinstance, values, repeat((Expression, int))))


def where(test: Any, then: Any, otherwise: Any) -> Any:
    """`then` where the test holds, and `otherwise` elsewhere. Write it in place of `if`.

    Only the branch that is taken must be defined, so `where(y != 0, x // y, 0)` allows `y = 0`.

    Args:
        test: A condition.
        then: The expression or constant to take if it holds. A tuple of constants is one value.
        otherwise: The one to take if it does not.

    Returns:
        An expression or, if an argument is an array or a list, an array of them by broadcasting.

    Raises:
        TypeError: `test` is not a condition.
        ModelError: The shapes of the arguments do not fit together.
    """
    return apply("where", test, then, otherwise)


def element(entries: Any, index: Any, default: Any = ...) -> Any:
    """`entries[index]`, where the index is an expression: `element({"a": 8, "b": 6}, x)`.

    Args:
        entries: Constants or expressions. A list or an array is looked up by position from 0, a
            mapping or a keyed array by key, and a Series or a DataFrame by label. An entry may be
            a tuple.
        index: An expression, an array of them, or a tuple with one for each axis.
        default: The value where the index is out of range, or is no key or label. Without it the
            value is undefined there, which makes the nearest comparison false.

    Returns:
        An expression, or an array of them if the index is an array or leaves an axis free.

    Raises:
        ModelError: There are no entries and no default, or a label occurs twice.
        IndexError: There are more indices than axes.
        KeyError: A constant index is no key or label, and there is no default.
    """
    if isinstance(index, KeyedArray):
        return index.like(element(entries, index.array, default))
    if isinstance(entries, KeyedArray):
        entries = dict(entries.items())
    if is_frame(entries):
        return _labelled(entries, index, default)
    if isinstance(entries, Mapping):
        keys, values = list(entries), list(entries.values())
        if not holds_expression(index) and not is_frame(index):
            return entries[index] if default is ... else entries.get(index, default)
        if not entries and default is ...:
            raise ModelError(f"{index!r} cannot index an empty mapping")
        return _positional(values, _place(keys, index), default)
    return _positional(entries, index, default)


def _positional(entries: Any, index: Any, default: Any) -> Any:
    entries = as_printed(entries)
    if isinstance(index, tuple):
        table, places = array(entries), index
    else:
        rows = list(entries) if isinstance(entries, tuple) else entries
        table, places = array_of(rows, is_nested_beside_tuples), (unframed(index),)
    if default is ... or not table.size:
        return table[places] if default is ... else default
    tests = [(at >= 0) & (at < length) for at, length in zip(places, table.shape, strict=False)]
    inside = functools.reduce(operator.and_, tests)
    if not holds_expression(places) and isinstance(inside, bool):
        return table[places] if inside else default
    return where(inside, table[places], default)


def _labelled(frame: Any, index: Any, default: Any) -> Any:
    axes = labels_of(frame)
    by_axis = index if len(axes) > 1 and isinstance(index, tuple) else (index,)
    if len(by_axis) > len(axes):
        raise IndexError(f"a DataFrame has 2 axes, but got {len(by_axis)} indices")
    places = tuple(_place(labels, key) for labels, key in zip(axes, by_axis, strict=False))
    if default is ... and any(is_integer(place) and place < 0 for place in places):
        raise KeyError(index)
    return _positional(unframed(frame), places, default)


def _place(keys: list[Any], key: Any) -> Any:
    """The position of the key among distinct `keys`, or else one that is out of range."""
    key = array(key) if is_frame(key) or isinstance(key, list) else key
    if not holds_expression(key):
        return keys.index(key) if key in keys else -1
    if isinstance(key, tuple):
        fitting = [isinstance(known, tuple) and len(known) == len(key) for known in keys]
        if not all(fitting):
            raise TypeError(f"{key!r} cannot be the key {keys[fitting.index(False)]!r}")
        matches = [functools.reduce(operator.and_, map(operator.eq, key, known)) for known in keys]
    elif isinstance(key, Expression) and not key.labelled and _are_consecutive(keys):
        return key - keys[0] if keys[0] else key
    else:
        matches = [key == known for known in keys]
    return sum(match * number for number, match in enumerate(matches, 1)) - 1


def _are_consecutive(keys: list[Any]) -> bool:
    return bool(keys) and all(is_integer(key) and key == keys[0] + n for n, key in enumerate(keys))


def linear(coefficients: Any, values: Any) -> Expression:
    """The sum of the values times their coefficients.

    Args:
        coefficients: A list or an array of numbers or expressions.
        values: As many numbers or expressions. Two Series are matched by label.

    Returns:
        An expression.

    Raises:
        ModelError: The two differ in length.
        TypeError: A coefficient or a value is not a number.
    """
    left, right = (
        x if _is_flat_list(x) else flat_array(as_printed(unframed(x))).tolist()
        for x in aligned(coefficients, values)
    )
    if len(left) != len(right):
        raise ModelError(f"linear got {len(left)} coefficients for {len(right)} values")
    return weighted_total(left, right)
