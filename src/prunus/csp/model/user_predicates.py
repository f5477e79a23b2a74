"""A user's function as a condition: its arguments, the names that it reads, and its formula."""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from itertools import islice
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Constant
from prunus.csp.model.arrays import Array, array_of, is_nested_beside_tuples
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import is_frame
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.runtime import lazy
from prunus.csp.model.usercode.hashing import holds_expression
from prunus.csp.model.usercode.late_binding import Surroundings, settle


class UserPredicate(Predicate):
    """It gets the operands' values in the shapes of its arguments."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        shaped = list(map(_argument, arguments))
        super().__init__(function, [_operand(cell) for x in shaped for cell in _cells(x)])
        self.arguments, self._nested = shaped, not {Array, KeyedArray}.isdisjoint(map(type, shaped))
        self.surroundings = Surroundings(function)

    @lazy
    def formula(self) -> Expression | None:
        from prunus.csp.model.tracing import agree, trace  # Here, to shorten start-up.

        formula = trace(self.function, self.operands, self.shaped)
        return formula if formula is not None and agree(formula, self) else None

    def shaped(self, values: Sequence[Any]) -> Sequence[Any]:
        if not self._nested:
            return values
        stream = iter(values)
        return [
            dict(zip(x.keys(), stream, strict=False))
            if isinstance(x, KeyedArray)
            else _take(stream, x.shape if isinstance(x, Array) else ())
            for x in self.arguments
        ]


def refresh(predicates: Sequence[Predicate]) -> None:
    """Before a solve: what the functions read may have changed since they were stated or traced."""
    calls = [call for call in predicates if isinstance(call, UserPredicate)]
    for call, function in zip(calls, settle([call.surroundings for call in calls]), strict=True):
        call.function = function
        call.__dict__.pop("formula", None)


def _argument(given: Any) -> Any:
    """An expression, an array, or a constant that the function gets as it is."""
    if isinstance(given, Expression | KeyedArray):
        return given
    if is_frame(given) and holds_expression(list(np.asarray(given, object).flat)):
        return array_of(given, _is_row)
    if isinstance(given, Mapping) and holds_expression([*given, *given.values()]):
        raise TypeError("a predicate cannot take a mapping of variables; pass its .values()")
    if isinstance(given, set | frozenset) and holds_expression(given):
        raise TypeError("a predicate cannot take a set of variables, which has no order")
    is_row = isinstance(given, list | Iterator | MappingView | deque) or holds_expression(given)
    if is_row or (isinstance(given, np.ndarray) and given.dtype == object):
        return array_of(given, _is_row)
    return given


def _is_row(value: Any) -> bool:
    return is_nested_beside_tuples(value) and not isinstance(value, Mapping | set | range)


def _operand(cell: Any) -> Expression:
    """Only the function sees a constant, so any object will do, and it needs no code."""
    return cell if isinstance(cell, Expression) else Constant(0, cell, labelled=True)


def _cells(argument: Any) -> Any:
    if isinstance(argument, KeyedArray):
        return argument
    return argument.cells.flat if isinstance(argument, Array) else (argument,)


def _take(stream: Iterator[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) == 1:
        return tuple(islice(stream, shape[0]))
    return tuple(_take(stream, shape[1:]) for _ in range(shape[0])) if shape else next(stream)


def predicate(function: Callable[..., Any], *arguments: Any) -> Expression:
    """The condition that any Python function is true of the arguments' values.

    Use it inside an expression, as in `predicate(is_prime, x) | (x == 1)`. On its own,
    `Model.require(function, *arguments)` says the same.

    The function may be called on values that other constraints exclude, and from another thread. It
    must depend on nothing that changes during a solve. Dividing by zero makes it false, and any
    other exception stops the solve with a `PredicateError`. If it is stated in a loop, it sees the
    loop variable's value of that turn.

    Args:
        function: It takes a value for each argument, and returns a truth value.
        *arguments: Variables and expressions. For an array, a list or a generator of them, the
            function gets a tuple of values, and for a keyed array a dict. Any other constant is
            passed as it is.

    Returns:
        A condition. As a number it is 0 or 1, whatever the function returns.

    Raises:
        TypeError: `function` cannot be called with that many arguments, the arguments are all
            strings, or one is a set or a mapping of variables.
        ModelError: The function reads a variable of a loop that has already ended.
    """
    return call_of(function, arguments).total()


def call_of(function: Callable[..., Any], arguments: Sequence[Any]) -> UserPredicate:
    if not callable(function):
        raise TypeError(f"a predicate must be a function, not {function!r}")
    if not _can_take(function, len(arguments)):
        name = getattr(function, "__name__", repr(function))
        raise TypeError(
            f"the predicate {name}{inspect.signature(function)} cannot take {len(arguments)} "
            "arguments. Name its variables after it: require(lambda a, b: a < b, x, y)"
        )
    if arguments and all(isinstance(argument, str) for argument in arguments):
        raise TypeError(
            f"a predicate is followed by variables, not by names such as {arguments[0]!r}; "
            f"write model[{arguments[0]!r}]"
        )
    return UserPredicate(function, arguments)


def _can_take(function: Callable[..., Any], count: int) -> bool:
    if inspect.isfunction(function) and not function.__code__.co_kwonlyargcount:
        most = function.__code__.co_argcount
        if most - len(function.__defaults__ or ()) <= count <= most:
            return True
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature.
        pass
    return True
