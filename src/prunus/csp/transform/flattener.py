"""The state of flattening: what stands for each expression so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import TRUE, Literal, View, view_of
from prunus.csp.engine.flat import Flat
from prunus.csp.model.arrays import Array
from prunus.csp.model.expressions import Expression
from prunus.csp.model.problem import Problem
from prunus.csp.model.variables import Variable
from prunus.csp.transform import conditions, numbers, tabulation

T = TypeVar("T")

_STEPS_PER_CHECK = 64


class Flattener:
    def __init__(self, problem: Problem, budget: Budget, *, enumerating: bool = False) -> None:
        self.problem, self.budget, self.enumerating = problem, budget, enumerating
        self.flat = Flat(problem.sizes)
        engine_variables = range(1, len(problem.indices) + 1)
        self.numbers: Sequence[int] | dict[int, int] = engine_variables
        """By a variable's index, the engine's variable for its position."""
        if not problem.is_whole:
            self.numbers = dict(zip(problem.indices.tolist(), engine_variables, strict=True))
        self._made: dict[Hashable, Any] = {}
        self._views: dict[int, View] = {}
        self._literals: dict[int, Literal] = {}
        self.conjunctions: dict[frozenset[Literal], Literal] = {}
        self.indicators: dict[Literal, View] = {}
        self._alive: list[Expression] = []
        """Keys hold ids, since `==` on expressions builds a comparison. So none may be freed."""
        self.is_plain = False
        """Whether what is being posted is known to hold no global, and nothing to tabulate."""
        self._steps = 0
        self.afterwards: list[Callable[[], None]] = []
        """What to post once all constraints are known, unless they are guarded."""

    def step(self) -> None:
        self._steps += 1
        if self._steps % _STEPS_PER_CHECK == 0:
            self.budget.check()

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` defines, shared by all who ask with this key."""
        found: T | None = self._made.get(key)
        if found is None:
            self.step()
            guard, self.flat.guard = self.flat.guard, TRUE  # A context manager would be slow here.
            found = self._made[key] = make()
            self.flat.guard = guard
        return found

    def about(self, aspect: str, expression: Expression, make: Callable[[], T]) -> T:
        self._alive.append(expression)
        return self.once((aspect, id(expression)), make)

    def is_first_use(self, expression: Expression) -> bool:
        mine = object()
        return self.about("use", expression, lambda: mine) is mine

    def position(self, variable: Variable) -> View:
        return view_of(self.numbers[variable.index])

    def view(self, expression: Expression, into: View | None = None) -> View:
        """If it takes a variable of its own, that may be `into`, which it must then equal."""
        found = self._views.get(id(expression))
        if found is None:
            found = self._views[id(expression)] = self._define(numbers.view, expression, into)
        return found

    def _define(self, make: Callable[..., T], expression: Expression, into: object) -> T:
        self._alive.append(expression)
        if not len(self._alive) % _STEPS_PER_CHECK:
            self.budget.check()
        flat = self.flat
        guard, flat.guard = flat.guard, TRUE
        found = make(self, expression, into)
        flat.guard = guard
        return found

    def upright(self, expression: Expression) -> View:
        """A view that is not negated, as `==` and `!=` need."""
        view = self.view(expression)
        return numbers.upright(self, view) if view[0] & 1 else view

    def views(self, array: Array) -> list[View]:
        """Upright views of a flat array."""
        shifted = array.shifted
        codes = None if shifted is None else shifted.block.domain.codes
        if shifted is None or not (isinstance(codes, range) and codes.step == 1):
            return [self.upright(cell) for cell in array]
        sides = 2 * (1 + np.searchsorted(self.problem.indices, shifted.indices))
        return list(zip(sides.tolist(), (shifted.offsets + codes.start).tolist(), strict=True))

    def literal(self, condition: Expression, into: Literal | None = None) -> Literal:
        """One that is true just when the condition is. `into` is a Boolean, as for `view`."""
        found = self._literals.get(id(condition))
        if found is None:
            found = self._define(conditions.literal, condition, into)
            self._literals[id(condition)] = found
        return self.flat.simplified(found)

    def post(self, condition: Expression) -> None:
        self.step()
        was_plain = self.is_plain
        self.is_plain = was_plain or tabulation.is_surely_plain(condition)
        conditions.post(self, condition)
        self.is_plain = was_plain
        if self.flat.guard == TRUE:
            self._literals[id(condition)] = TRUE
            self._alive.append(condition)
