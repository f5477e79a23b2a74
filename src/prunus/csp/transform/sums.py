"""Linear forms over the engine's variables, and comparisons of them with zero."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    View,
    at_least,
    at_most,
    equals,
    is_bound,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.flat import Flat
from prunus.csp.engine.propagators.all_different import post_exclusion
from prunus.csp.engine.propagators.equal import post_equal
from prunus.csp.engine.propagators.linear import post_unequal

if TYPE_CHECKING:
    from prunus.csp.transform.flattener import Flattener

WIDEST_FOR_HOLES = 256
"""Equalities between wider variables keep only their bounds in step."""


@dataclass(slots=True)
class Form:
    coefficients: dict[int, int]
    constant: int = 0

    @classmethod
    def of(cls, flat: Flat, *terms: tuple[int, View], constant: int = 0) -> Form:
        """The sum of views times factors. Fixed variables go into the constant."""
        coefficients: dict[int, int] = {}
        for factor, view in terms:
            if flat.width(view) == 1:
                constant += factor * flat.low(view)
                continue
            variable, sign = view[0] >> 1, -1 if view[0] & 1 else 1
            coefficients[variable] = coefficients.get(variable, 0) + sign * factor
            constant += factor * view[1]
        return cls({variable: c for variable, c in coefficients.items() if c}, constant)

    def negated(self, plus: int = 0) -> Form:
        return Form(
            {variable: -c for variable, c in self.coefficients.items()}, plus - self.constant
        )

    def __iadd__(self, other: Form) -> Self:
        for variable, c in other.coefficients.items():
            if summed := self.coefficients.get(variable, 0) + c:
                self.coefficients[variable] = summed
            else:
                del self.coefficients[variable]
        self.constant += other.constant
        return self

    def __add__(self, other: Form) -> Form:
        total = Form(self.coefficients.copy(), self.constant)
        total += other
        return total

    def bounds(self, flat: Flat) -> tuple[int, int]:
        low = high = self.constant
        lows = flat.lows
        for variable, c in self.coefficients.items():
            if c > 0:
                low += c * lows[2 * variable]
                high -= c * lows[2 * variable + 1]
            else:
                low -= c * lows[2 * variable + 1]
                high += c * lows[2 * variable]
        return low, high

    def reduced(self) -> tuple[dict[int, int], int, int]:
        """`form <= 0` as coefficients with no common factor, a bound, and what it rounds off."""
        factor = math.gcd(*self.coefficients.values()) or 1
        bound, rest = divmod(-self.constant, factor)
        if factor == 1:
            return self.coefficients, bound, rest
        return {variable: c // factor for variable, c in self.coefficients.items()}, bound, rest


def view_of_form(f: Flattener, form: Form) -> View:
    if not form.coefficients:
        return 0, form.constant
    if len(form.coefficients) == 1:
        ((variable, c),) = form.coefficients.items()
        if abs(c) == 1:
            return 2 * variable + (c < 0), form.constant

    def define() -> View:
        bare = Form(form.coefficients)
        total = f.flat.new_variable(*bare.bounds(f.flat))
        post_zero(f, Form(form.coefficients | {total[0] >> 1: -1}))
        return total

    return f.once(("sum", frozenset(form.coefficients.items())), define)[0], form.constant


def post_not_positive(f: Flattener, form: Form, condition: Literal = TRUE) -> None:
    f.flat.row(form.coefficients, -form.constant, condition)


def post_zero(f: Flattener, form: Form, condition: Literal = TRUE) -> None:
    if form.constant % (math.gcd(*form.coefficients.values()) or 1):
        f.flat.clause([negation(condition)])
    elif pair := _pair_with_holes(f.flat, form):
        post_equal(f.flat, *pair, condition)
    else:
        if condition == f.flat.guard == TRUE and len(form.coefficients) == 3 and not form.constant:
            _note_difference(f.flat, form)
        post_not_positive(f, form, condition)
        post_not_positive(f, form.negated(), condition)


def _note_difference(flat: Flat, form: Form) -> None:
    if all(abs(c) == 1 for c in form.coefficients.values()):
        a, b, c = (2 * variable + (c < 0) for variable, c in form.coefficients.items())
        flat.differences += [(a, b ^ 1, c ^ 1), (b, c ^ 1, a ^ 1), (c, a ^ 1, b ^ 1)]


def post_not_zero(f: Flattener, form: Form, condition: Literal = TRUE) -> None:
    coefficients, value, rest = form.reduced()
    low, high = form.bounds(f.flat)
    if rest or low > 0 or high < 0:
        return
    if low == 0 or high == 0:
        post_not_positive(f, form.negated(1) if low == 0 else form.negated().negated(1), condition)
    elif len(coefficients) == 1:
        f.flat.clause([negation(condition), negation(is_zero(f, form))])
    elif condition == TRUE and (pair := _pair_with_holes(f.flat, form)):
        post_exclusion(f.flat, pair)
    else:
        for view in map(view_of, coefficients):
            if 2 < f.flat.width(view) <= WIDEST_FOR_HOLES:
                f.flat.give_holes(view)
        post_unequal(f.flat, coefficients, value, condition)


def _pair_with_holes(flat: Flat, form: Form) -> tuple[View, View] | None:
    """Two views that are equal just when the form is zero, if they are narrow enough for holes."""
    if len(form.coefficients) != 2 or sum(form.coefficients.values()) != 0:
        return None
    coefficients, value, _ = form.reduced()
    plus, minus = sorted(coefficients, key=coefficients.__getitem__, reverse=True)
    pair = view_of(plus), (2 * minus, value)
    if max(map(flat.width, pair)) > WIDEST_FOR_HOLES or max(map(flat.width, pair)) <= 2:
        return None
    return pair if all(flat.give_holes(view) for view in pair) else None


def _boolean(f: Flattener, into: Literal | None, inputs: Iterable[int]) -> Literal:
    """For a verdict on these variables: `into` if it is open and none of them, or a new one."""
    if into is None or into[0] >> 1 in inputs or f.flat.width((into[0], 0)) != 2:
        return f.flat.new_boolean()
    return into


def is_not_positive(f: Flattener, form: Form, into: Literal | None = None) -> Literal:
    low, high = form.bounds(f.flat)
    if high <= 0 or low > 0:
        return TRUE if high <= 0 else FALSE
    coefficients, bound, _ = form.reduced()
    if coefficients[min(coefficients)] > 0:
        return _is_at_most(f, coefficients, bound, into)
    opposite = {variable: -c for variable, c in coefficients.items()}
    return negation(_is_at_most(f, opposite, -1 - bound, into and negation(into)))


def _is_at_most(
    f: Flattener, coefficients: dict[int, int], bound: int, into: Literal | None
) -> Literal:
    """Of a sum in lowest terms whose first coefficient is positive, where that is undecided."""
    if len(coefficients) == 1:
        return at_most(view_of(min(coefficients)), bound)

    def define() -> Literal:
        holds = _boolean(f, into, coefficients)
        f.flat.row(coefficients, bound, holds)
        f.flat.row({x: -c for x, c in coefficients.items()}, -1 - bound, negation(holds))
        return holds

    return f.once(("<=", frozenset(coefficients.items()), bound), define)


def is_zero(f: Flattener, form: Form, into: Literal | None = None) -> Literal:
    low, high = form.bounds(f.flat)
    coefficients, value, rest = form.reduced()
    if rest or low > 0 or high < 0:
        return FALSE
    if low == 0 or high == 0:
        return is_not_positive(f, form if low == 0 else form.negated(), into)
    if coefficients[min(coefficients)] < 0:
        return is_zero(f, form.negated(), into)
    if len(coefficients) == 1:
        return is_equal(f, view_of(min(coefficients)), value)

    def define() -> Literal:
        holds = _boolean(f, into, coefficients)
        post_zero(f, form, holds)
        post_not_zero(f, form, negation(holds))
        return holds

    return f.once(("==", frozenset(coefficients.items()), value), define)


def is_equal(f: Flattener, view: View, value: int) -> Literal:
    """For an upright view."""
    flat = f.flat
    low, high = flat.lows[view[0]] + view[1], view[1] - flat.lows[view[0] ^ 1]
    if not low < value < high:
        if not low <= value <= high:
            return FALSE
        return flat.simplified((at_most if value == low else at_least)(view, value))
    if flat.give_holes(view):
        return equals(view, value)
    return conjunction(f, [at_least(view, value), at_most(view, value)])


def conjunction(f: Flattener, literals: list[Literal], into: Literal | None = None) -> Literal:
    flat = f.flat
    parts = dict.fromkeys(map(flat.simplified, literals))
    parts.pop(TRUE, None)
    if FALSE in parts or len(parts) < 2:
        return FALSE if FALSE in parts else next(iter(parts), TRUE)
    if (holds := f.conjunctions.get(key := frozenset(parts))) is None:
        f.step()
        holds = _boolean(f, into, (variable_of(head) for head, _ in parts))
        f.conjunctions[key] = holds
        if len(by_head := dict(key)) < len(parts):  # Of the bounds on a side, the strongest counts.
            by_head.update(sorted(key))
            parts = {x: None for x in parts if not is_bound(x[0]) or by_head[x[0]] == x[1]}
        flat.conjoin(holds, parts)
    return holds


def indicator(f: Flattener, literal: Literal) -> View:
    """A view that is 1 where the literal holds, and 0 elsewhere."""
    head, value = literal = f.flat.simplified(literal)
    if literal in (TRUE, FALSE):
        return 0, int(literal == TRUE)
    if head >= 0 and f.flat.lows[head] + f.flat.lows[head ^ 1] == -1:
        return head, 1 - value
    if head & 1 == (head >= 0):
        side, offset = indicator(f, negation(literal))
        return side ^ 1, 1 - offset
    if (found := f.indicators.get(literal)) is None:
        f.step()
        f.flat.conjoin(holds := f.flat.new_boolean(), (literal,))
        found = f.indicators[literal] = holds[0], 0
    return found
