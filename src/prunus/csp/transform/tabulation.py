"""Conditions as tables of their variables' values: predicates, and small tangled expressions."""

from __future__ import annotations

import inspect
import math
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import Literal, View, at_least
from prunus.csp.engine.flat import Allowed
from prunus.csp.engine.propagators import compact_table, forward_checking
from prunus.csp.model.arithmetic import Absolute, Elementwise, Product, Quotient, Remainder
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.expressions import Assignment, Expression
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.survey import Survey, survey
from prunus.csp.model.variables import Variable

if TYPE_CHECKING:
    from prunus.csp.transform.flattener import Flattener


_CELLS_AT_ONCE = 1 << 19
"""Larger tables are made in slabs, which stay in the cache and let the clock be read."""

MOST_CELLS = 1 << 24
"""Of a table that NumPy fills, where there is no other way."""

LONGEST_AXIS = 1 << 20

_CHEAP_CELLS, _ENUMERATED_CELLS = 1 << 16, MOST_CELLS
_CALLED_CELLS = 1 << 14
"""Of a table that takes a call of a Python function for each cell."""

_UNTRACED_CELLS = 100
"""A predicate with so few cases is called on each, which is quicker than tracing it."""

_MOST_AXES = 30
_MOST_ROWS = 1 << 14
_LOOSE = 0.75
"""Where more than this share of the cells is allowed, arc consistency seldom beats checking."""

_TANGLED = (Product, Quotient, Remainder, Absolute, Predicate, Elementwise)
"""What the engine's bounds reasoning would say little about."""

Poster = Callable[[Sequence[View]], None]


def truth_table(
    condition: Expression,
    variables: Sequence[Variable],
    positions: Sequence[range],
    check_time: Callable[[], None],
) -> NDArray[np.bool_]:
    """An axis for each variable, over the given positions in its domain."""
    table = np.empty([len(span) for span in positions], bool)

    def fill(spans: list[range], cells: NDArray[np.bool_]) -> None:
        if math.prod(cells.shape) > _CELLS_AT_ONCE:
            axis = int(np.argmax(cells.shape))
            middle = cells.shape[axis] // 2
            for half in (slice(middle), slice(middle, None)):
                narrowed = [span[half] if at == axis else span for at, span in enumerate(spans)]
                fill(narrowed, cells[(*[slice(None)] * axis, half)])
            return
        check_time()
        grid = np.ix_(*(np.arange(span.start, span.stop) for span in spans))
        codes = {
            x.index: x.block.domain.codes_at(at) for x, at in zip(variables, grid, strict=True)
        }
        cells[...] = Assignment(codes, check_time)(condition)

    fill(list(positions), table)
    return table


class _Scope:
    """The variables of a condition, over what is left of their domains."""

    def __init__(self, f: Flattener, found: Survey) -> None:
        self.condition, self.predicates = found.nodes[0], found.predicates
        indices = found.scope().tolist() if found.index_arrays else found.indices
        self.variables = [f.problem.variables[index] for index in indices]
        positions = [f.position(variable) for variable in self.variables]
        self.spans = [range(f.flat.low(view), f.flat.high(view) + 1) for view in positions]
        self.views = [(view[0], -f.flat.low(view)) for view in positions]

    def fits(self, cells: int) -> bool:
        return len(self.spans) <= _MOST_AXES and math.prod(map(len, self.spans)) <= cells

    def can_tabulate(self, cells: int) -> bool:
        if any(len(span) > LONGEST_AXIS for span in self.spans):
            return False
        if self.fits(min(cells, _CALLED_CELLS)):
            return True
        return self.fits(cells) and all(call.formula is not None for call in self.predicates)


def _holds_any(found: Survey, kinds: Any) -> bool:
    return any(issubclass(kind, kinds) for kind in found.kinds)


def is_surely_plain(condition: Expression) -> bool:
    """Whether the survey that checked it shows that no part of it will be tabulated."""
    kinds = getattr(condition, "kinds", None)
    return kinds is not None and _are_plain(kinds)


@cache
def _are_plain(kinds: frozenset[type]) -> bool:
    """The decomposition of a global constraint may hold anything."""
    return not any(issubclass(kind, (*_TANGLED, Global)) for kind in kinds)


def formula_for(f: Flattener, call: Predicate) -> Expression | None:
    """The expression to use in a predicate's place, if that is better than calling it."""
    return None if _Scope(f, survey(call)).fits(_UNTRACED_CELLS) else call.formula


def post_if_better(f: Flattener, condition: Expression) -> bool:
    """Post a table, or a callback, unless the condition is better taken apart."""
    if f.is_plain or not _holds_any(found := survey(condition), _TANGLED):
        return False
    scope = _Scope(f, found)
    whole = isinstance(condition, Predicate) or _holds_any(found, Elementwise)
    if scope.can_tabulate(
        MOST_CELLS if whole else _ENUMERATED_CELLS if f.enumerating else _CHEAP_CELLS
    ):
        _poster(f, scope, reified=False)(scope.views)
    elif whole:
        forward_checking.post_oracle(f.flat, scope.views, _oracle(f, scope))
    else:
        return False
    return True


def literal(f: Flattener, call: Predicate) -> Literal:
    formula = formula_for(f, call)
    if formula is not None and not _holds_any(survey(formula), Elementwise):
        return f.literal(formula)
    scope, verdict = _Scope(f, survey(call)), f.flat.new_variable(0, 1)
    if scope.can_tabulate(MOST_CELLS // 2):
        _poster(f, scope, reified=True)([*scope.views, verdict])
    else:
        holds = _oracle(f, scope)
        forward_checking.post_oracle(
            f.flat, [*scope.views, verdict], lambda at: holds(at[:-1]) == at[-1]
        )
    return at_least(verdict, 1)


def _oracle(f: Flattener, scope: _Scope) -> Callable[[list[int]], bool]:
    condition, budget = scope.condition, f.budget
    indices = [variable.index for variable in scope.variables]
    axes = [
        variable.block.domain.codes[span.start : span.stop]
        for variable, span in zip(scope.variables, scope.spans, strict=True)
    ]

    def holds(point: list[int]) -> bool:
        budget.check()
        codes = map(operator.getitem, axes, point)
        return bool(Assignment(dict(zip(indices, codes, strict=True)))(condition))

    if not isinstance(condition, Predicate) or _ids(condition.operands) != _ids(scope.variables):
        return holds
    call = condition.call  # The usual case needs no walk of an expression.

    def holds_directly(point: list[int]) -> bool:
        budget.check()
        return call(list(map(operator.getitem, axes, point)))

    return holds_directly


def _ids(nodes: Sequence[Expression]) -> list[int]:
    return list(map(id, nodes))


def _poster(f: Flattener, scope: _Scope, reified: bool) -> Poster:
    def tabulate() -> Poster:
        verdicts = truth_table(scope.condition, scope.variables, scope.spans, f.budget.check)
        return poster_of(f, np.stack([~verdicts, verdicts], axis=-1) if reified else verdicts)

    key = _likeness(scope)
    return tabulate() if key is None else f.once(("table", key, reified), tabulate)


def _likeness(scope: _Scope) -> Hashable:
    """What is equal for predicates that are sure to have the same table."""
    call = scope.condition
    if not isinstance(call, Predicate) or len(call.operands) != len(scope.variables):
        return None
    if not all(isinstance(argument, Variable) for argument in call.arguments):
        return None
    function: Any = call.function
    if inspect.isfunction(function) and not function.__kwdefaults__:
        # A lambda in a loop is a new function each time, with the same code.
        surroundings = *(function.__closure__ or ()), *(function.__defaults__ or ())
        function = id(function.__code__), id(function.__globals__), *map(id, surroundings)
    else:
        function = id(function)
    domains = (variable.block.domain for variable in scope.variables)
    return function, *zip(domains, scope.spans, strict=True)


def poster_of(f: Flattener, verdicts: NDArray[np.bool_]) -> Poster:
    """A function that makes views, whose values count from 0, pick a true cell."""
    flat, allowed = f.flat, int(np.count_nonzero(verdicts))
    if allowed == verdicts.size:
        return lambda views: None
    if allowed == 0:
        return lambda views: flat.clause([])
    too_large = allowed > _MOST_ROWS or allowed * sum(verdicts.shape) > MOST_CELLS
    if verdicts.ndim == 1 or too_large or allowed > _LOOSE * verdicts.size:
        cells = forward_checking.cells_of(flat, verdicts)
        return lambda views: forward_checking.post_grid(flat, views, verdicts.shape, cells)
    rows = np.argwhere(verdicts)
    supports = compact_table.supports_of(flat, rows, verdicts.shape)

    def post(views: Sequence[View]) -> None:
        compact_table.post_table(flat, views, supports)
        flat.relate(Allowed(list(views), rows))

    return post
