"""The nodes that get their value by calling a Python function."""

from __future__ import annotations

import ast
import functools
import inspect
import numbers
import operator
import reprlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import Constant
from prunus.csp.model.errors import PredicateError
from prunus.csp.model.expressions import (
    COMPARISON,
    OR,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.logic import Condition
from prunus.csp.model.runtime import lazy
from prunus.csp.model.usercode.hashing import holds_expression
from prunus.csp.model.variables import Variable

_FEW_CALLS = 64
"""For fewer cases than this, calling the function is quicker than tracing it."""


class Predicate(Condition):
    """A function of the operands' values. `UserPredicate` adds arrays of arguments, and tracing."""

    def __init__(self, function: Callable[..., Any], operands: Sequence[Expression]) -> None:
        super().__init__(tuple(operands))
        self.function = function
        self.arguments: Sequence[Any] = self.operands
        self.name: str | None = None

    @lazy
    def formula(self) -> Expression | None:
        """The function as an expression of the operands, if one is known."""
        return None

    def shaped(self, values: Sequence[Any]) -> Sequence[Any]:
        """The function's arguments, from a value for each operand."""
        return values

    @lazy
    def _decoders(self) -> list[Callable[[int], Any]]:
        return [decoder(operand) for operand in self.operands]

    def call(self, codes: Sequence[int]) -> bool:
        return self._outcome(codes, _truth, "the constraint") or False

    def number(self, codes: Sequence[int]) -> Any:
        """The function's value as an objective, or `None` where that is undefined."""
        return self._outcome(codes, _number, "the objective")

    def _outcome(self, codes: Sequence[int], read: Callable[[Any], Any], role: str) -> Any:
        values = self.shaped(list(map(operator.call, self._decoders, codes)))
        try:
            found = self.function(*values)
            return found if type(found) is bool and read is _truth else read(found)
        except ZeroDivisionError:
            return None
        except Exception as error:
            pairs = zip(self.arguments, values, strict=True)
            shown = ", ".join(
                f"{argument!r}={value!r}" if holds_expression(argument) else reprlib.repr(value)
                for argument, value in pairs
            )
            raise PredicateError(
                f"{role} {self.name or repr(self)!r} raised "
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

    def written(self, writer: Writer) -> Text:
        return writer.call(_name_of(self.function), self.arguments)


def _truth(verdict: Any) -> bool:
    """Python takes several truth values together for true, whatever they are."""
    kinds = set(map(type, verdict)) if isinstance(verdict, list | tuple) else None
    if isinstance(verdict, Iterator) or (kinds and kinds <= {bool, np.bool_}):
        raise TypeError("it gave several truth values; join them with all() or any()")
    return bool(verdict)


def _number(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, numbers.Real | Decimal):
        raise TypeError(f"it gave {reprlib.repr(value)}, which is no number")
    return None if value != value else value


class Ordering(Predicate):
    """A comparison such as `<` of values that are not integers."""

    def __init__(self, test: Callable[..., Any], sides: Sequence[Any], relation: str) -> None:
        super().__init__(test, sides)
        self.relation = relation

    def written(self, writer: Writer) -> Text:
        return writer.join(self.operands, f" {self.relation} ", OR), COMPARISON


def decoder(expression: Expression) -> Callable[[int], Any]:
    """The function from an expression's code to the user's value."""
    if isinstance(expression, Variable):
        domain = expression.block.domain
        return int if domain.values is domain.codes else domain.value
    if isinstance(expression, Constant):
        return lambda _: expression.value
    if expression.labelled and expression.owner is not None:
        return expression.owner.labels.value
    return bool if isinstance(expression, Condition) else int


def _name_of(function: Any) -> str:
    if isinstance(function, functools.partial):
        given = [_name_of(function.func), *map(reprlib.repr, function.args)]
        given += [f"{name}={reprlib.repr(value)}" for name, value in function.keywords.items()]
        return f"partial({', '.join(given)})"
    if inspect.isfunction(function) and function.__name__ == "<lambda>":
        from prunus.native.source import NoSourceError, syntax_of  # Seldom needed.

        try:
            return f"({ast.unparse(syntax_of(function))})"
        except NoSourceError:
            return f"(lambda {', '.join(inspect.signature(function).parameters)}: ...)"
    return str(getattr(function, "__name__", type(function).__name__))
