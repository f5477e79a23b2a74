"""The nodes of arithmetic. `operations` builds them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from prunus.csp.expressions import Assignment, Expression

_MERGED_AT_ONCE = 8
"""Longer sums are merged only when read, so that `sum` of n terms takes O(n)."""


class Constant(Expression):
    __slots__ = ("value",)

    def __init__(self, code: int, value: Any = None, labelled: bool = False) -> None:
        super().__init__((), code, code, labelled)
        self.value = value if labelled else code

    def evaluate(self, assignment: Assignment) -> Any:
        return self.low


class Sum(Expression):
    """`constant` plus the operands times their coefficients."""

    __slots__ = ("_terms", "coefficients", "constant")
    _terms: tuple[dict[Expression, int], int] | None

    def __init__(
        self, operands: tuple[Expression, ...], coefficients: tuple[int, ...], constant: int = 0
    ) -> None:
        low = high = constant
        short = True
        for operand, factor in zip(operands, coefficients, strict=True):
            low += factor * (operand.low if factor > 0 else operand.high)
            high += factor * (operand.high if factor > 0 else operand.low)
            if isinstance(operand, Sum):
                short &= operand._terms is not None and len(operand._terms[0]) < _MERGED_AT_ONCE
        super().__init__(operands, low, high)
        self.coefficients, self.constant = coefficients, constant
        self._terms = self._merge() if short else None

    def terms(self) -> tuple[dict[Expression, int], int]:
        """Each distinct operand that is no sum, with its coefficient; and the constant."""
        if self._terms is None:
            self._terms = self._merge()
        return self._terms

    def _merge(self) -> tuple[dict[Expression, int], int]:
        terms: dict[Expression, int] = {}
        constant = self.constant
        pending = list(zip(self.operands[::-1], self.coefficients[::-1], strict=True))
        while pending:
            node, factor = pending.pop()
            if isinstance(node, Constant):
                constant += factor * node.low
            elif not isinstance(node, Sum):
                terms[node] = terms.get(node, 0) + factor
            elif node._terms is not None:
                constant += factor * node._terms[1]
                for term, coefficient in node._terms[0].items():
                    terms[term] = terms.get(term, 0) + factor * coefficient
            else:
                constant += factor * node.constant
                scaled = [factor * coefficient for coefficient in node.coefficients[::-1]]
                pending += zip(node.operands[::-1], scaled, strict=True)
        return {term: factor for term, factor in terms.items() if factor}, constant

    def children(self) -> tuple[Expression, ...]:
        return tuple(self.terms()[0])

    def magnitude(self) -> int:
        """A bound on every partial sum, in any order."""
        terms, constant = self.terms()
        return abs(constant) + sum(abs(c) * max(-t.low, t.high, 1) for t, c in terms.items())

    def evaluate(self, assignment: Assignment) -> Any:
        terms, total = self.terms()
        for term, coefficient in terms.items():
            total = total + coefficient * assignment(term)
        return total


class Product(Expression):
    __slots__ = ()

    def __init__(self, left: Expression, right: Expression) -> None:
        corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        low = max(0, min(corners)) if left is right else min(corners)
        super().__init__((left, right), low, max(corners))

    def evaluate(self, assignment: Assignment) -> Any:
        left, right = map(assignment, self.operands)
        return left * right


class Quotient(Expression):
    """Floor division. The divisor is never zero, though its bounds may span zero."""

    __slots__ = ()

    def __init__(self, dividend: Expression, divisor: Expression) -> None:
        extremes = [b for b in (divisor.low, -1, 1, divisor.high) if b]
        possible = [b for b in extremes if divisor.low <= b <= divisor.high]
        corners = [a // b for a in (dividend.low, dividend.high) for b in possible]
        super().__init__((dividend, divisor), min(corners), max(corners))

    def evaluate(self, assignment: Assignment) -> Any:
        dividend, divisor = map(assignment, self.operands)
        return (dividend + 0) // divisor


class Remainder(Expression):
    """It has the sign of the divisor, which is never zero."""

    __slots__ = ()

    def __init__(self, dividend: Expression, divisor: Expression) -> None:
        super().__init__((dividend, divisor), min(0, divisor.low + 1), max(0, divisor.high - 1))

    def evaluate(self, assignment: Assignment) -> Any:
        dividend, divisor = map(assignment, self.operands)
        return (dividend + 0) % divisor


class Absolute(Expression):
    __slots__ = ()

    def __init__(self, operand: Expression) -> None:
        low, high = operand.low, operand.high
        super().__init__((operand,), max(0, low, -high), max(-low, high))

    def evaluate(self, assignment: Assignment) -> Any:
        return abs(assignment(self.operands[0]))


class Extreme(Expression):
    """The greatest of the operands if `sign` is 1, and the least if it is -1."""

    __slots__ = ("sign",)

    def __init__(self, operands: tuple[Expression, ...], sign: int) -> None:
        pick = max if sign > 0 else min
        super().__init__(operands, pick(x.low for x in operands), pick(x.high for x in operands))
        self.sign = sign

    def evaluate(self, assignment: Assignment) -> Any:
        values = list(map(assignment, self.operands))
        if any(isinstance(value, np.ndarray) for value in values):
            return functools.reduce(np.maximum if self.sign > 0 else np.minimum, values)
        return max(values) if self.sign > 0 else min(values)


class Choice(Expression):
    """The second operand where the first holds, and the third elsewhere."""

    __slots__ = ()

    def __init__(self, condition: Expression, then: Expression, otherwise: Expression) -> None:
        low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
        labelled = then.labelled or otherwise.labelled
        super().__init__((condition, then, otherwise), low, high, labelled)

    def evaluate(self, assignment: Assignment) -> Any:
        condition, then, otherwise = map(assignment, self.operands)
        if isinstance(condition, np.ndarray):
            return np.where(condition, then, otherwise)
        return then if condition else otherwise


class Guarded(Choice):
    """A divisor or an index: `operand` where it is `valid`, and a harmless value elsewhere."""

    __slots__ = ()

    def __init__(self, operand: Expression, valid: Expression, harmless: int) -> None:
        super().__init__(valid, operand, Constant(harmless))
        self.require(valid)


class Element(Expression):
    """The entry that an index picks. The index is always in range."""

    __slots__ = ()

    def __init__(self, index: Expression, entries: tuple[Expression, ...]) -> None:
        reachable = entries[index.low : index.high + 1]
        low, high = min(x.low for x in reachable), max(x.high for x in reachable)
        super().__init__((index, *entries), low, high, any(x.labelled for x in entries))

    def evaluate(self, assignment: Assignment) -> Any:
        index, entries = assignment(self.operands[0]), self.operands[1:]
        if not isinstance(index, np.ndarray):
            return assignment(entries[int(index)])
        if all(isinstance(entry, Constant) for entry in entries):
            return np.array([entry.low for entry in entries], np.int64)[index + 0]
        index, *values = np.broadcast_arrays(index + 0, *map(assignment, entries))
        return np.take_along_axis(np.array(values), index[None], axis=0)[0]


class Elementwise(Expression):
    """An operation that only NumPy evaluates, and no solver. Traced predicates may hold these."""

    __slots__ = ("function",)

    def __init__(
        self, function: Callable[..., Any], operands: tuple[Expression, ...], low: int, high: int
    ) -> None:
        super().__init__(operands, low, high)
        self.function = function

    def evaluate(self, assignment: Assignment) -> Any:
        with np.errstate(all="ignore"):
            return self.function(*(np.add(assignment(x), 0) for x in self.operands))
