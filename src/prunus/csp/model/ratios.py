"""Arithmetic with numbers that are not whole, as integer expressions over constant denominators.

No solver sees a `Ratio`. A comparison is multiplied out as it is made, and an objective as it is
solved. Until then a numerator may be of any size.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np

from prunus.csp.model.arithmetic import (
    Choice,
    Constant,
    Element,
    Operation,
    Product,
    Sum,
    added,
    scaled,
    written_sum,
)
from prunus.csp.model.domain import is_integer, is_whole
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import Assignment, Expression, Text, Writer
from prunus.csp.model.logic import Comparison
from prunus.csp.model.variables import Variable

MOST_DIGITS = 14
"""A float that prints with more was not typed, but is the rounded result of a calculation."""

_MOST_EXPONENT = 400
_KINDS: tuple[type, ...] = (int, Decimal, Fraction, float)
"""Where two meet, the result is of the later."""

_CURE = (
    "Round the numbers, as in `round(value, 6)` or `values.round(6)`, or state them exactly, "
    "as in `Fraction(1, 3)` or `x / 3`"
)


class Ratio(Expression):
    """Its operand divided by `denominator`. It counts as `labelled`, as it is no integer."""

    __slots__ = ("denominator", "kind", "rounded")

    def __init__(
        self, numerator: Expression, denominator: int, kind: type, rounded: float | None = None
    ) -> None:
        """Its values are given back as `kind`. `rounded` is a float in it of too many digits."""
        self.operands, self.owner, self.needs = (numerator,), numerator.owner, numerator.needs
        self.low, self.high = numerator.low // denominator, -(-numerator.high // denominator)
        self.denominator, self.kind, self.rounded, self.labelled = denominator, kind, rounded, True

    @property
    def numerator(self) -> Expression:
        return self.operands[0]

    def over(self, denominator: int) -> Expression:
        """The numerator that goes with a multiple of its denominator."""
        factor, numerator = denominator // self.denominator, self.operands[0]
        if factor == 1:
            return numerator
        is_constant = type(numerator) is Constant
        return Constant(factor * numerator.low) if is_constant else scaled(numerator, factor)

    def value(self, numerator: int) -> Any:
        """In the user's kind of number."""
        return number_of(numerator, self.denominator, self.kind)

    def evaluate(self, assignment: Assignment) -> Any:
        """Of one assignment only, since NumPy's integers could overflow."""
        return self.value(int(assignment(self.numerator)))

    def whole(self) -> Expression | None:
        """The same as an integer expression, if its fractions cancel."""
        terms, factors, constant = Sum(self.operands, (1,)).merged()
        if math.gcd(constant, *factors) % (step := self.denominator):
            return None
        return _sum_like(self, terms, [factor // step for factor in factors], constant // step)

    def written(self, writer: Writer) -> Text:
        terms, factors, constant = Sum(self.operands, (1,)).merged()
        items = []
        for term, factor in zip(terms, factors, strict=True):
            source, denominator = getattr(term, "source", (term, 1))
            items.append((source, self._shown(factor * denominator)))
        return written_sum(writer, items, self._shown(constant))

    def _shown(self, numerator: int) -> Any:
        exact = Fraction(numerator, self.denominator)
        if exact.denominator == 1:
            return exact.numerator
        if self.kind is Fraction or abs(exact) > MAX_MAGNITUDE:
            return exact
        return float(exact) if Fraction(repr(float(exact))) == exact else exact


def number_of(numerator: int, denominator: int, kind: type) -> Any:
    if kind is float:
        return numerator / denominator
    if kind is not Decimal:
        return Fraction(numerator, denominator) if kind is Fraction else numerator
    places = len(str(denominator)) - 1
    if denominator == 10**places:  # It keeps the 0 of 12.50, and ignores the context's precision.
        return Decimal(f"{numerator}e-{places}")
    return Decimal(numerator) / denominator


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | Decimal | np.bool_)


def is_finite(value: Any) -> bool:
    return is_number(value) and value == value and abs(value) != math.inf


def common_kind(one: type, other: type) -> type:
    return one if one is other else max(one, other, key=_KINDS.index)


@lru_cache(maxsize=4096)
def _of_float(text: str) -> Ratio:
    """A float means the decimal that it prints as."""
    digits, _, exponent = text.partition("e")
    whole, _, decimals = digits.partition(".")
    numerator, places = int(whole + decimals), len(decimals) - int(exponent or 0)
    rounded = float(text) if len(str(abs(numerator)).rstrip("0")) > MOST_DIGITS else None
    return Ratio(Constant(numerator * 10 ** max(0, -places)), 10 ** max(0, places), float, rounded)


def _of_number(value: Any) -> Ratio:
    if not is_finite(value):
        raise TypeError(f"expected a finite number or an expression, not {value!r}")
    if isinstance(value, float | np.floating):
        return _of_float(str(value))
    if not isinstance(value, Decimal):
        return Ratio(Constant(int(value.numerator)), int(value.denominator), Fraction)
    if abs(exponent := int(value.as_tuple().exponent)) > _MOST_EXPONENT:
        raise ModelError(f"{value!r} is beyond the limit of {_MOST_EXPONENT} decimal places")
    denominator = 10 ** max(0, -exponent)
    return Ratio(Constant(int(Fraction(value) * denominator)), denominator, Decimal)


def operand(value: Any) -> Expression:
    """An operand of arithmetic: an integer expression, or else a `Ratio`, which is `labelled`."""
    if isinstance(value, Expression):
        if not value.labelled or type(value) is Ratio:
            return value
        if (found := of_labels(value)) is None:
            raise TypeError(
                f"{value!r} has values that are not numbers, so it takes no part in arithmetic; "
                f"look a number up, as in `element({{value: number, ...}}, {value!r})`, "
                "or write a predicate"
            )
        return found
    if isinstance(value, float) and not value.is_integer() and math.isfinite(value):
        return _of_float(float.__repr__(value))
    return Constant(int(value)) if is_whole(value) else _of_number(value)


def ratio_of(value: Any) -> Ratio:
    found = operand(value)
    return found if type(found) is Ratio else Ratio(found, 1, int)


def of_labels(node: Expression) -> Ratio | None:
    """A variable or a look-up whose values are labels to the solvers, if all those are numbers."""
    if not node.labelled or type(node) is Ratio:
        return ratio_of(node)
    if type(node) is Constant:
        return ratio_of(node.value) if is_finite(node.value) else None
    if type(node) is Variable:
        domain = node.block.domain
        if not all(map(is_finite, domain.values)):
            return None
        labels = (Constant(code, domain.value(code), code > MAX_MAGNITUDE) for code in domain.codes)
        is_each = tuple(Comparison("==", node, label) for label in labels)
        selector: Expression = Sum(is_each, tuple(range(len(domain))))
        selector.high = len(domain) - 1
        return chosen(Element, selector, list(map(ratio_of, domain.values)), node)
    selector, *entries = node.operands
    found = list(takewhile(lambda entry: entry is not None, map(of_labels, entries)))
    return chosen(type(node), selector, found, node) if len(found) == len(entries) else None


def fits(node: Expression) -> bool:
    """Whether its values are numbers, and so short that arithmetic on them is sure to be exact."""
    if (found := of_labels(node)) is None or found.rounded is not None:
        return False
    return max(-found.low, found.high, 1) * found.denominator < math.isqrt(MAX_MAGNITUDE)


def chosen(kind: type, selector: Expression, entries: Sequence[Any], source: Expression) -> Ratio:
    """An `Element` or a `Choice` among ratios. It is defined and written as `source` is."""

    def build(*tops: Expression) -> Operation:
        node = Element(selector, tops) if kind is Element else Choice(selector, *tops)
        node.needs = source.needs
        return node

    return lifted(build, entries, source)


def lifted(
    build: Callable[..., Operation], values: Sequence[Any], source: Expression | None = None
) -> Ratio:
    """An operation whose result scales as its operands do, such as a maximum."""
    parts = list(map(ratio_of, values))
    denominator, kind, rounded = _common(parts)
    node = build(*(part.over(denominator) for part in parts))
    node.source = build(*parts) if source is None else source, denominator
    return Ratio(node, denominator, kind, rounded)


def _common(parts: Sequence[Ratio]) -> tuple[int, type, float | None]:
    return (
        math.lcm(*{part.denominator for part in parts}),
        max({part.kind for part in parts}, key=_KINDS.index, default=int),
        next((part.rounded for part in parts if part.rounded), None),
    )


def add(left: Any, right: Any, sign: int) -> Ratio:
    a, b = ratio_of(left), ratio_of(right)
    denominator = math.lcm(a.denominator, b.denominator)
    first, second = a.over(denominator), b.over(denominator)
    if type(second) is Constant:
        total = scaled(first, 1, sign * second.low)
    elif type(first) is Constant:
        total = scaled(second, sign, first.low)
    else:
        total = added(first, second, sign)
    return Ratio(total, denominator, common_kind(a.kind, b.kind), a.rounded or b.rounded)


def total(values: Sequence[Any]) -> Ratio:
    parts = list(map(ratio_of, values))
    denominator, kind, rounded = _common(parts)
    factors = tuple(denominator // part.denominator for part in parts)
    return Ratio(Sum(tuple(part.numerator for part in parts), factors), denominator, kind, rounded)


def multiply(left: Any, right: Any) -> Ratio:
    a, b = ratio_of(left), ratio_of(right)
    first, second, denominator = a.operands[0], b.operands[0], a.denominator * b.denominator
    product: Expression
    if type(first) is Constant:
        product = scaled(second, first.low)
    elif type(second) is Constant:
        product = scaled(first, second.low)
    else:
        product = Product(first, second)
        product.source = Product(a, b), denominator
    return Ratio(product, denominator, common_kind(a.kind, b.kind), a.rounded or b.rounded)


def divide(left: Any, right: Any) -> Ratio:
    a, b = ratio_of(left), ratio_of(right)
    if b.owner is not None:
        raise TypeError(
            f"`/` takes a constant divisor, not `{right!r}`: "
            "use `//`, multiply both sides out, or write a predicate"
        )
    if not (divisor := int(Assignment({})(b.numerator))):
        raise ZeroDivisionError(f"`{left!r}` is divided by zero")
    kind = common_kind(a.kind, b.kind)
    inverse = Constant(b.denominator if divisor > 0 else -b.denominator)
    return multiply(a, Ratio(inverse, abs(divisor), float if kind is int else kind, b.rounded))


def multiplied_out(left: Any, right: Any) -> tuple[Expression, Expression, Ratio]:
    """Two integer expressions in the same proportion, and what 1 stands for in them."""
    parts = ratio_of(left), ratio_of(right)
    denominator, kind, rounded = _common(parts)
    if rounded is not None:
        raise ModelError(f"{_not_typed(rounded)}, so `//` and `%` cannot be exact. {_CURE}")
    first, second = (part.over(denominator) for part in parts)
    return first, second, Ratio(Constant(1), denominator, kind)


def compare(relation: str, left: Expression, right: Expression) -> Comparison:
    """The same comparison of integers, in lowest terms."""
    difference = add(left, right, -1)
    terms, factors, constant = Sum(difference.operands, (1,)).merged()
    step = math.gcd(*factors) or 1
    side = _sum_like(difference, terms, [factor // step for factor in factors], 0)
    limit, rest = divmod(-constant, step)
    if rest and relation not in ("<=", ">"):
        limit = limit + 1 if relation in ("<", ">=") else side.high + 1
    found = Comparison(relation, side, Constant(min(max(limit, side.low - 1), side.high + 1)))
    found.source = left, right
    if difference.rounded is not None and terms:
        # An error in the last digits must be too small to carry the sum across the limit.
        noise = (side.magnitude() * step + abs(constant)) // 10**MOST_DIGITS
        if noise > min(rest, step - rest) > 0 or 2 * noise >= step:
            why = _not_typed(difference.rounded)
            raise ModelError(f"{why}, so `{found!r}` cannot be decided exactly. {_CURE}")
    if side.magnitude() >= MAX_MAGNITUDE:
        raise ModelError(
            f"`{found!r}` is scaled by {difference.denominator} to make its numbers whole, and can "
            "then pass the limit of 2**60. Round them to fewer digits, or narrow the domains"
        )
    return found


def _not_typed(rounded: float) -> str:
    return f"{rounded!r} has so many digits that it has probably been rounded"


def _sum_like(
    ratio: Ratio, terms: tuple[Expression, ...], factors: list[int], constant: int
) -> Sum:
    made = Sum(terms, tuple(factors), constant)
    made.owner, made.needs = ratio.owner, ratio.needs  # Even if terms have cancelled out.
    return made


def not_an_integer(value: Any) -> TypeError:
    shown = value.item() if isinstance(value, np.generic) and not is_integer(value) else value
    return TypeError(
        f"`{shown!r}` is not an integer, as it has to be here; "
        "count in a smaller unit, such as minutes for hours, or round down with `// 1`"
    )
