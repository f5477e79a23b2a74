"""Conditions that are any Python function."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from prunus.csp.arithmetic import Constant
from prunus.csp.arrays import Array, array
from prunus.csp.errors import PredicateError
from prunus.csp.expressions import Assignment, Expression
from prunus.csp.lazy import lazy
from prunus.csp.logic import Condition
from prunus.csp.operations import owner_of, term
from prunus.csp.variables import Variable

_FEW_CALLS = 64
"""For fewer cases than this, calling the function is quicker than tracing it."""


class Predicate(Condition):
    """A function of the operands' values, which it gets in the shapes of its arguments."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.arguments = [array(x) if isinstance(x, list) else x for x in arguments]
        cells = [cell for x in self.arguments for cell in _cells(x)]
        owner = owner_of(cells)
        super().__init__(tuple(term(cell, owner) for cell in cells))
        self.function = function
        self.name: str | None = None
        self.surroundings = _surroundings(function)
        self._nested = any(isinstance(x, Array) for x in self.arguments)

    @lazy
    def formula(self) -> Expression | None:
        """The function as an expression of the operands, if it can be traced."""
        from prunus.csp.tracing import agree, trace

        formula = trace(self.function, self.operands, self.shaped)
        return formula if formula is not None and agree(formula, self) else None

    def forget(self) -> None:
        """What the function reads from its surroundings may have changed since it was traced."""
        self.__dict__.pop("formula", None)

    def shaped(self, values: Sequence[Any]) -> Sequence[Any]:
        if not self._nested:
            return values
        stream = iter(values)
        return [_take(stream, x.shape if isinstance(x, Array) else ()) for x in self.arguments]

    @lazy
    def _decoders(self) -> list[Callable[[int], Any]]:
        return [decoder(operand) for operand in self.operands]

    def call(self, codes: Sequence[int]) -> bool:
        values = self.shaped([decode(c) for decode, c in zip(self._decoders, codes, strict=True)])
        try:
            return bool(self.function(*values))
        except ZeroDivisionError:
            return False
        except Exception as error:
            pairs = zip(self.arguments, values, strict=True)
            shown = ", ".join(f"{argument!r}={value!r}" for argument, value in pairs)
            raise PredicateError(
                f"the constraint {self.name or repr(self)!r} raised "
                f"{type(error).__name__}: {error} for {shown}"
            ) from error

    def evaluate(self, assignment: Assignment) -> Any:
        codes = list(map(assignment, self.operands))
        if not any(isinstance(code, np.ndarray) for code in codes):
            return self.call([int(code) for code in codes])
        columns = np.broadcast_arrays(*codes)
        shape = columns[0].shape
        if columns[0].size > _FEW_CALLS and self.formula is not None:
            return np.broadcast_to(assignment(self.formula) != 0, shape)
        known: dict[tuple[int, ...], bool] = {}
        cases = zip(*(column.astype(np.int64).ravel().tolist() for column in columns), strict=True)

        def verdict(case: tuple[int, ...]) -> bool:
            if case not in known:
                assignment.check_time()
                known[case] = self.call(case)
            return known[case]

        return np.fromiter(map(verdict, cases), bool, columns[0].size).reshape(shape)


class Ordering(Predicate):
    """A comparison such as `<` of values that are not integers."""

    def __init__(self, test: Callable[..., Any], sides: Sequence[Any], relation: str) -> None:
        super().__init__(test, sides)
        self.relation = relation


def decoder(expression: Expression) -> Callable[[int], Any]:
    """The function from an expression's code to the user's value."""
    if isinstance(expression, Variable):
        return expression.block.domain.value
    if isinstance(expression, Constant):
        return lambda _: expression.value
    if expression.labelled and expression.owner is not None:
        return expression.owner.labels.value
    return bool if isinstance(expression, Condition) else int


def _surroundings(function: Any) -> dict[str, tuple[int, Any]]:
    """The plain values that a function now reads from outside, each with the id of where it is."""
    if not inspect.isfunction(function):
        return {}
    code, known = function.__code__, function.__globals__
    found = {name: (id(known), known[name]) for name in code.co_names if name in known}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # It has no value yet.
            found[name] = id(cell), cell.cell_contents
    return {name: seen for name, seen in found.items() if isinstance(seen[1], int | float | str)}


def _cells(argument: Any) -> Any:
    return argument.cells.flat if isinstance(argument, Array) else (argument,)


def _take(stream: Iterator[Any], shape: tuple[int, ...]) -> Any:
    return tuple(_take(stream, shape[1:]) for _ in range(shape[0])) if shape else next(stream)


def predicate(function: Callable[..., Any], *arguments: Any) -> Expression:
    """The condition that `function` is true of the arguments' values.

    It gets an array or a list as a tuple of values.
    """
    if not callable(function):
        raise TypeError(f"a predicate must be a function, not {function!r}")
    if not _can_take(function, len(arguments)):
        name = getattr(function, "__name__", repr(function))
        raise TypeError(
            f"the predicate {name}{inspect.signature(function)} cannot take {len(arguments)} "
            "arguments. Name its variables after it: require(lambda a, b: a < b, x, y)"
        )
    return Predicate(function, arguments).total()


def _can_take(function: Callable[..., Any], count: int) -> bool:
    if inspect.isfunction(function) and function.__code__.co_argcount == count:
        return True
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature.
        pass
    return True
