"""Operations on terms, each of which is an expression or a plain integer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from prunus.csp import all_of, any_of, maximum, where
from prunus.csp.formats.flatzinc.program import Domain, common
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.logic import RELATIONS, And, Not, Or
from prunus.csp.model.operations import compare, condition, number

Term = Any

_MAX_EXPONENT = 62
"""Beyond it, only the powers of -1, 0 and 1 are values of a model."""


def low(term: Term) -> int:
    return int(term if isinstance(term, int) else term.low)


def high(term: Term) -> int:
    return int(term if isinstance(term, int) else term.high)


def span(term: Term) -> range:
    return range(term, term + 1) if isinstance(term, int) else range(term.low, term.high + 1)


def negation(term: Term) -> Term:
    return not term if isinstance(term, int) else Not((condition(term),))


def compared(relation: str, left: Term, right: Term) -> Term:
    if isinstance(left, int) and isinstance(right, int):
        return RELATIONS[relation](left, right)
    return compare(relation, left, right)


def conjunction(conditions: Iterable[Term]) -> Term:
    return And(tuple(map(condition, conditions)))


def disjunction(conditions: Iterable[Term]) -> Term:
    return Or(tuple(map(condition, conditions)))


def implies(premise: Term, consequence: Term) -> Term:
    return disjunction((negation(premise), consequence))


def equivalent(flag: Term, term: Term) -> Term:
    if isinstance(flag, int):
        return term if flag else negation(term)
    return flag == term


def weighted(weights: list[int], terms: list[Term]) -> Term:
    if weights == [1]:
        return terms[0]
    if weights == [1, -1]:  # Most sums are differences.
        return terms[0] - terms[1]
    return Sum(tuple(map(number, terms)), tuple(weights))


def is_in(term: Term, values: Domain) -> Term:
    if isinstance(term, int):
        return term in values
    values = common(values, span(term))
    if values == span(term) or not values:
        return bool(values)
    if isinstance(values, range):
        return term.isin(values)
    return any_of([term == run[0] if len(run) == 1 else term.isin(run) for run in _runs(values)])


def _runs(values: frozenset[int]) -> list[range]:
    starts = sorted(value for value in values if value - 1 not in values)
    stops = sorted(value + 1 for value in values if value + 1 not in values)
    return list(map(range, starts, stops))


def quotient(dividend: Term, divisor: Term) -> Term:
    """It rounds towards zero, where Python's rounds down."""
    size = _magnitude(dividend) // _divisor(divisor)
    return _signed(size, _is_negative(dividend) != _is_negative(divisor))


def remainder(dividend: Term, divisor: Term) -> Term:
    """It has the sign of the dividend, where Python's has the divisor's."""
    return _signed(_magnitude(dividend) % _divisor(divisor), _is_negative(dividend))


def _magnitude(term: Term) -> Term:
    return term if low(term) >= 0 else abs(term)


def _divisor(term: Term) -> Term:
    """Its magnitude, or 1 for 0, which the predicate forbids."""
    size = _magnitude(term)
    return size if low(size) > 0 else maximum(size, 1)


def _is_negative(term: Term) -> Term:
    return term < 0 if low(term) < 0 <= high(term) else low(term) < 0


def _signed(size: Term, negative: Term) -> Term:
    if isinstance(negative, int):
        return -size if negative else size
    return where(negative, -size, size)


def is_power(base: Term, exponent: Term, result: Term) -> Term:
    """For a negative exponent, the result is `1 div base ** -exponent`."""
    exponents = span(exponent)
    cases = [
        implies(exponent == constant, _is_fixed_power(base, constant, result))
        for constant in range(max(exponents[0], 0), min(exponents[-1], _MAX_EXPONENT) + 1)
    ]
    if exponents[0] < 0 or exponents[-1] > _MAX_EXPONENT:
        unit = result == where(exponent % 2 == 0, abs(base), base)
        small = abs(base) <= 1
        inverse = all_of(base != 0, implies(small, unit), any_of(small, result == 0))
        cases.append(implies(exponent < 0, inverse))
        cases.append(implies(exponent > _MAX_EXPONENT, all_of(small, unit)))
    return all_of(cases)


def _is_fixed_power(base: Term, exponent: int, result: Term) -> Term:
    if exponent == 0:
        return result == 1
    reach = root(max(-low(result), high(result)), exponent)
    if -reach <= low(base) and high(base) <= reach:
        return result == base**exponent
    # A base too great for the result is cut down, or its power might pass the model's limit.
    cut = -maximum(-maximum(base, -reach), -reach)
    return all_of(base == cut, result == cut**exponent)


def root(value: int, degree: int) -> int:
    """The greatest integer whose power is at most `value`, which is not negative."""
    found = 0
    for bit in reversed(range(value.bit_length() // degree + 1)):
        if (found | 1 << bit) ** degree <= value:
            found |= 1 << bit
    return found
