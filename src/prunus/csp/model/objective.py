"""What a solve makes best: the objective, and the penalties of soft constraints."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from prunus.csp.model import ratios
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array, array, as_printed, flat_array, is_nested
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import aligned, is_frame, unframed
from prunus.csp.model.logic import Not
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.rounding import rounding_of
from prunus.csp.model.user_predicates import UserPredicate

Weight = int | Ratio
Penalty = tuple[Expression, Weight]
"""A condition, and what it costs where it holds."""


class Objective(NamedTuple):
    """Expressions, of which each decides only where those before it tie; or else a function."""

    ranks: tuple[Expression, ...] = ()
    function: UserPredicate | None = None
    predicates: Sequence[Predicate] = ()
    magnitude: int = 0
    """Of the first expression, if that is an integer."""

    @property
    def is_plain(self) -> bool:
        """Whether the solvers can take it as it is."""
        ranks = self.ranks
        return self.function is None and len(ranks) < 2 and not any(x.labelled for x in ranks)


def expression_of(objective: Any) -> Expression:
    if isinstance(objective, Iterable) and not isinstance(objective, str):
        raise TypeError("an objective must be one expression; did you mean its sum?")
    if callable(objective):
        raise TypeError("a function cannot be one of several objectives; write an expression")
    if isinstance(objective, Predicate):
        raise TypeError(
            "a predicate is only true or false, whatever its function returns. To optimise what "
            "it returns, write `minimize(function, x, ...)`"
        )
    return ratios.operand(objective)


def as_solved(objective: Expression) -> Expression:
    """An integer expression with the size, the variables and the needs that a solver will meet."""
    if not isinstance(objective, Ratio):
        return objective
    numerator = objective.numerator
    if isinstance(numerator, Sum) and numerator.is_linear:  # It can always be rounded to fit.
        cost = Sum(terms := numerator.merged()[0][-1:], (1,) * len(terms))
    else:
        cost = Sum((rounding_of(numerator).cost,), (1,))
    cost.owner, cost.needs = objective.owner, objective.needs
    return cost


def costs_of(
    objectives: Sequence[Expression], signs: Sequence[int], penalties: Sequence[Penalty]
) -> list[Ratio]:
    """What to minimise for each objective. The penalties count towards the first."""
    costs = [ratios.multiply(each, sign) for each, sign in zip(objectives, signs, strict=True)]
    fines = [ratios.multiply(broken, weight) for broken, weight in penalties]
    return [ratios.total(costs[:1] + fines), *costs[1:]]


def weighted(rule: Any, weight: Any) -> tuple[Any, list[Weight]]:
    """The rule, as a flat list if it has several conditions; and a weight for each, or for all."""
    if type(weight) is int and isinstance(rule, Expression) and 0 <= weight <= MAX_MAGNITUDE:
        return rule, [weight]  # The commonest case.
    if not is_nested(weight) or getattr(weight, "ndim", 1) == 0:
        is_list = is_nested(rule) and not callable(rule)
        return flat_array(rule).tolist() if is_list else rule, [_weight(weight)]
    if not is_nested(rule) or callable(rule):
        raise ModelError("one condition takes one weight, and not several")
    rule, weight = aligned(rule, weight)
    weights = array(as_printed(unframed(weight))).cells
    conditions = flat_array(rule).tolist()
    is_shaped = isinstance(rule, Array | np.ndarray) or is_frame(rule)
    if is_shaped and not (weights.ndim == 1 and weights.size == len(conditions)):
        try:
            weights = np.broadcast_to(weights, rule.shape)
        except ValueError:
            shapes = f"{weights.shape} do not fit conditions of the shape {rule.shape}"
            raise ModelError(f"weights of the shape {shapes}") from None
    if weights.size != len(conditions):
        raise ModelError(f"there are {weights.size} weights for {len(conditions)} conditions")
    return conditions, list(map(_weight, weights.flat))


def _weight(given: Any) -> Weight:
    given = given[()] if isinstance(given, np.ndarray) else given
    if not (type(given) is int or ratios.is_finite(given)) or given < 0:
        raise ModelError(f"a weight must be a number that is not negative, not {given!r}")
    if given > MAX_MAGNITUDE:
        raise ModelError(f"the weight {given} is beyond the limit of 2**60")
    if type(given) is int:
        return given
    found = ratios.operand(given)
    return found if isinstance(found, Ratio) else found.low


def penalties_of(rule: Any, condition: Expression, weights: list[Weight]) -> list[Penalty]:
    """`rule` and `weights` are as `weighted` gives them, and `condition` is the whole rule."""
    if type(rule) is not list:
        return [(Not((condition,)), weights[0])]
    parts = condition.operands or (condition,)
    each = weights * len(parts) if len(weights) == 1 else weights
    found = [(x, w) for x, w in zip(parts, each, strict=False) if type(w) is not int or w]
    return [(Not((part,)), weight) for part, weight in found or [(condition, 0)]]
