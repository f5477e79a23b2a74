"""What the operators do: check their operands, and build nodes."""

from __future__ import annotations

import functools
import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from prunus.csp.model import ratios
from prunus.csp.model.arithmetic import (
    Absolute,
    Choice,
    Constant,
    Element,
    Guarded,
    Product,
    Quotient,
    Remainder,
    added,
    scaled,
)
from prunus.csp.model.domain import Labels, is_integer, is_whole
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import OPERATIONS, Assignment, Expression
from prunus.csp.model.logic import RELATIONS, And, Comparison, Condition, Implication, Not, Or
from prunus.csp.model.predicates import Ordering
from prunus.csp.model.ratios import Ratio, operand
from prunus.csp.model.variables import Variable, Variables

_MAX_EXPONENT = 64
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def number(value: Any) -> Expression:
    """What has to be an integer, such as an index or a duration."""
    if not (found := operand(value)).labelled:
        return found
    if (whole := ratios.ratio_of(found).whole()) is None:
        raise ratios.not_an_integer(value)
    return whole


def term(value: Any, owner: Variables | None) -> Expression:
    """An operand that is only compared for equality, and so may be any hashable value."""
    if isinstance(value, Expression) and type(value) is not Ratio:
        return value
    if is_whole(value) or type(value) is Ratio or owner is None:
        return number(value)
    return Constant(owner.labels.code(value), value, labelled=True)


def constant_for(value: Any, labels: Labels) -> Constant:
    """Any hashable value. An integer beyond the limit becomes a label, which no integer equals."""
    code = labels.code(value)
    return Constant(code, value, labelled=code > MAX_MAGNITUDE)


def terms_of(values: Sequence[Any], owner: Variables | None) -> tuple[Expression, ...]:
    """The `term` of each value. Equal integers share a node, which keeps a large table small."""
    shared = {value: Constant(value) for value in {x for x in values if type(x) is int}}
    return tuple([shared[x] if type(x) is int else term(x, owner) for x in values])


def condition(value: Any) -> Expression:
    """An operand of logic. It is false where it is undefined."""
    if isinstance(value, Condition) and value.needs is None:
        return value
    if type(value) is Variable and value.low >= 0 and value.high <= 1:
        return value
    found = Constant(int(value)) if is_integer(value) else value
    if not isinstance(found, Expression):
        cure = "; for a function, write predicate(function, x, ...)" if callable(value) else ""
        raise TypeError(f"expected a condition, not {value!r}{cure}")
    if not found.is_condition:
        raise TypeError(
            f"expected a condition, not {value!r}. Compare it with something; and as `&`, `|` and "
            "`~` bind more tightly than comparisons, bracket those: `(x < 1) | (y < 1)`"
        )
    return found if found.needs is None else Comparison("==", found, Constant(1)).total()


def owner_of(values: Iterable[Any]) -> Variables | None:
    owners = (value.owner for value in values if isinstance(value, Expression))
    return next((owner for owner in owners if owner is not None), None)


def _add(left: Any, right: Any, sign: int = 1) -> Expression:
    if type(right) is int and not (left := operand(left)).labelled:
        return scaled(left, 1, sign * right)
    if type(left) is int and not (right := operand(right)).labelled:
        return scaled(right, sign, left)
    left, right = operand(left), operand(right)
    if left.labelled or right.labelled:
        return ratios.add(left, right, sign)
    return added(left, right, sign)


def _multiply(left: Any, right: Any) -> Expression:
    if type(left) is int and not (right := operand(right)).labelled:
        return scaled(right, left)
    if type(right) is int and not (left := operand(left)).labelled:
        return scaled(left, right)
    left, right = operand(left), operand(right)
    if left.labelled or right.labelled:
        return ratios.multiply(left, right)
    if isinstance(left, Constant):
        return scaled(right, left.low)
    if isinstance(right, Constant):
        return scaled(left, right.low)
    return Product(left, right)


def _power(base: Any, exponent: Any) -> Expression:
    if not is_whole(exponent) or not 0 <= exponent <= _MAX_EXPONENT:
        raise TypeError(f"an exponent must be a constant from 0 to 64, not {exponent!r}")
    base = operand(base)
    if exponent < 2:
        return _add(_multiply(base, int(exponent)), 1 - int(exponent))
    times = ratios.multiply if base.labelled else Product
    half = base if exponent < 4 else _power(base, exponent // 2)
    square = times(half, half)
    return times(square, base) if exponent % 2 else square


def _divide(kind: type[Quotient | Remainder], left: Any, right: Any) -> Expression:
    left, right = operand(left), operand(right)
    if not (left.labelled or right.labelled):
        return kind(left, _divisor(right))
    dividend, divisor, unit = ratios.multiplied_out(left, right)
    found = kind(dividend, _divisor(divisor))
    return found if kind is Quotient else ratios.multiply(found, unit)


def _absolute(value: Any) -> Expression:
    value = operand(value)
    return ratios.lifted(Absolute, [value]) if value.labelled else Absolute(value)


def _divisor(value: Any) -> Expression:
    divisor = number(value)
    if divisor.low > 0 or divisor.high < 0:
        return divisor
    return Guarded(divisor, compare("!=", divisor, 0), 1)


def compare(relation: str, left: Any, right: Any) -> Expression:
    if type(right) is int and isinstance(left, Expression) and abs(right) <= MAX_MAGNITUDE:
        right = Constant(right)  # The commonest case.
        if left.needs is None and not left.labelled:
            return Comparison(relation, left, right)
    elif not isinstance(left, Expression):
        if not isinstance(right, Expression):
            holds = bool(RELATIONS[relation](left, right))
            return Constant(int(holds), holds)
        left = _comparand(_MIRRORED[relation], left, right)
    elif not isinstance(right, Expression):
        right = _comparand(relation, right, left)
    if not (left.labelled or right.labelled):
        return Comparison(relation, left, right).total()
    if _are_amounts(relation, left, right):
        return ratios.compare(relation, left, right).total()
    if relation in ("==", "!="):
        return Comparison(relation, left, right).total()
    return Ordering(RELATIONS[relation], (left, right), relation).total()


def _are_amounts(relation: str, *sides: Any) -> bool:
    """Whether to compare them by arithmetic, and not as labels."""
    kinds = {type(side) for side in sides}
    if Ratio in kinds:
        return True
    if kinds <= {Variable, Constant} and (Constant in kinds or relation in ("==", "!=")):
        # Python's own comparison is right, and quicker, unless a float meets a decimal.
        values = (x.value if isinstance(x, Constant) else x.domain[-1] for x in sides)
        if not (float in (types := set(map(type, values))) and types & {Decimal, Fraction}):
            return False
    return all(ratios.fits(side) for side in sides)


def _comparand(relation: str, value: Any, other: Expression) -> Expression:
    """The node for a plain value in `other <relation> value`."""
    if type(value) is int and -MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
        return Constant(value)
    if type(other) is Ratio and ratios.is_number(value) and value == value:
        if ratios.is_finite(value):
            return operand(value)
        return Constant(other.high + 1 if value > 0 else other.low - 1, value)
    if isinstance(value, list | set | dict):
        raise TypeError(f"cannot compare one value with the collection {value!r}; see `isin`")
    if isinstance(value, np.floating) and other.labelled and type(other) is not Variable:
        value = float(str(value))
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if relation in ("==", "!=") or other.labelled:
        return constant_for(value, Labels() if other.owner is None else other.owner.labels)
    if not isinstance(value, numbers.Real | Decimal) or value != value:
        raise TypeError(f"`{other!r}` is an integer, and cannot be ordered against {value!r}")
    # Any number, however large, orders the integers in reach as some nearby integer does.
    given: Any = value
    near = other.low - 1 if given < other.low else other.high + 1 if given > other.high else given
    return Constant(math.ceil(near) if relation in ("<", ">=") else math.floor(near), value)


def is_integral(value: Any) -> bool:
    return not value.labelled if isinstance(value, Expression) else is_integer(value)


def _implies(premise: Any, consequence: Any) -> Expression:
    return Implication((Not((condition(premise),)), condition(consequence)))


def choose(test: Any, then: Any, otherwise: Any) -> Any:
    test = condition(test)
    if (owner := test.owner) is None:
        return then if Assignment({})(test) else otherwise
    has_ratio = Ratio in (type(then), type(otherwise))
    then, otherwise = (operand(x) if has_ratio else term(x, owner) for x in (then, otherwise))
    choice = Choice(test, then, otherwise)
    choice.needs = None  # Only the branch that is taken must be defined.
    for taken, branch in ((test, then), (Not((test,)), otherwise)):
        if branch.needs is not None:
            choice.require(_implies(taken, branch.needs))
    return ratios.chosen(Choice, test, (then, otherwise), choice) if has_ratio else choice


def index_into(given: Any, length: int) -> Expression:
    """The index, undefined outside `0..length-1`."""
    index = number(given)
    if index.low >= 0 and index.high < length:
        return index
    guarded = Guarded(index, (index >= 0) & (index < length), 0)
    guarded.low, guarded.high = 0, max(0, min(index.high, length - 1))
    return guarded


def look_up(entries: Sequence[Any], index: Any) -> Expression:
    if not entries:
        raise ModelError(f"{index!r} cannot index an empty array")
    place = index_into(index, len(entries))
    if Ratio in map(type, entries):
        return ratios.chosen(Element, place, entries, Element(place, (*map(operand, entries),)))
    return Element(place, terms_of(entries, owner_of(chain([place], entries))))


def is_in(value: Any, values: Iterable[Any]) -> Expression:
    if isinstance(values, range) and isinstance(value, Variable) and value.labelled:
        values = [c for c in value.block.domain.codes if c <= MAX_MAGNITUDE and c in values]
    if isinstance(values, range) and values and (is_integral(value) or type(value) is Ratio):
        value = operand(value)
        low, high = sorted((values[0], values[-1]))
        within: Expression = (value >= low) & (value <= high)
        is_dense = abs(values.step) == 1 and not value.labelled
        return condition(within if is_dense else within & _on_grid(value, values))
    return Or(tuple(compare("==", value, other) for other in values))


def _on_grid(value: Expression, values: range) -> Expression:
    return compare("==", value % abs(values.step), values.start % abs(values.step))


SCALAR: dict[str, Callable[..., Expression]] = {
    "+": _add,
    "-": lambda left, right: _add(left, right, -1),
    "*": _multiply,
    "**": _power,
    "/": ratios.divide,
    "//": functools.partial(_divide, Quotient),
    "%": functools.partial(_divide, Remainder),
    "abs": _absolute,
    "&": lambda left, right: And((condition(left), condition(right))),
    "|": lambda left, right: Or((condition(left), condition(right))),
    "^": lambda left, right: compare("!=", condition(left), condition(right)),
    "~": lambda value: Not((condition(value),)),
    "implies": _implies,
    "where": choose,
    **{relation: functools.partial(compare, relation) for relation in RELATIONS},
}
OPERATIONS.update(SCALAR)
