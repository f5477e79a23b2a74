"""From CPMpy's expressions to Prunus's, node by node.

Both nest expressions freely, and in both an undefined value makes the nearest condition false. So
none of CPMpy's flattening is needed, and Prunus sees the model as it was written.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import cpmpy as cp
import numpy as np
from cpmpy.expressions.core import Expression as CpmExpression
from cpmpy.expressions.globalconstraints import DirectConstraint, GlobalConstraint
from cpmpy.expressions.variables import NegBoolView, _NumVarImpl

from prunus.compat.cpmpy.counterparts import COUNTERPARTS, OPERATORS
from prunus.csp import Expression, Model, all_of, linear, where
from prunus.csp.model.logic import Not
from prunus.csp.model.operations import number

_TALLEST = 16
"""A taller expression gets a variable, since Prunus limits nesting and CPMpy does not."""


class Translator:
    """It declares a model's variables as they are met."""

    def __init__(self, model: Model, direct: Callable[[Any], Any]) -> None:
        """`direct` translates a `DirectConstraint`."""
        self._model, self._direct = model, direct
        self._variables: dict[str, Expression] = {}
        """By name, which is what CPMpy tells variables apart by."""
        self._known: dict[int, tuple[Expression, int, Any]] = {}
        """By an expression's id: its translation and height, and itself, to keep the id its own."""
        self._height = 0

    def __call__(self, given: Any) -> Any:
        """Arrays of expressions become nested lists, and constants stay as they are."""
        if isinstance(given, _NumVarImpl):
            found = self._variables.get(given.name)
            return self._declare(given) if found is None else found
        if isinstance(given, CpmExpression):
            return self._expression(given)
        if isinstance(given, np.ndarray):
            return self(given.tolist()) if given.dtype == object else np.asarray(given)
        if isinstance(given, list | tuple):
            return list(map(self, given))
        return given.item() if isinstance(given, np.generic) else given

    def node(self, given: Any) -> Expression:
        """An expression even for a constant."""
        return number(self(given))

    def _declare(self, variable: Any) -> Expression:
        made: Expression
        if isinstance(variable, NegBoolView):
            made = Not((self(~variable),))
        else:
            made = self._model.var(str(variable.name) or "''", range(variable.lb, variable.ub + 1))
        return self._variables.setdefault(variable.name, made)

    def _expression(self, given: Any) -> Expression:
        if (known := self._known.get(id(given))) is None:
            beside, self._height = self._height, 0
            node = number(self._compound(given))
            height, self._height = self._height + 1, beside
            if height > _TALLEST:
                node, height = self._named(node), 0
            known = self._known[id(given)] = node, height, given
        self._height = max(self._height, known[1])
        return known[0]

    def _compound(self, given: Any) -> Any:
        if isinstance(given, DirectConstraint):
            return self._direct(given)
        arguments = self(given.args)
        if (operator := OPERATORS.get(given.name)) is not None:
            return operator(*arguments)
        partial = list(_partial(arguments))
        defined = [each.needs for each in partial]
        counterpart = COUNTERPARTS.get(given.name)
        made = None if counterpart is None else counterpart(given, *arguments)
        if made is None:
            value, definitions = given.decompose()
            for definition in self(definitions):
                self._model.require(all_of(defined).implies(definition) if defined else definition)
            made = all_of(self(value)) if isinstance(given, GlobalConstraint) else self(value)
        if not partial:
            return made
        # It is undefined wherever an argument is, even one that its value does not depend on.
        if given.is_bool():
            return all_of(defined, made)
        return linear([1] + [0] * len(partial), [made, *partial])

    def _named(self, node: Expression) -> Any:
        variable = self(cp.intvar(node.low, node.high))
        if node.needs is None:
            self._model.require(variable == node)
            return variable
        is_defined = self._named(node.needs)
        self._model.require(variable == where(is_defined, node, node.low))
        return variable // is_defined


def _partial(arguments: list[Any]) -> Iterator[Expression]:
    """Those that can be undefined."""
    for argument in arguments:
        if isinstance(argument, list):
            yield from _partial(argument)
        elif isinstance(argument, Expression) and argument.needs is not None:
            yield argument
