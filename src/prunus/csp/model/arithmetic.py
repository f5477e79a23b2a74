"""The nodes of arithmetic. `operations` builds them."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.expressions import (
    ATOM,
    MOST_SHOWN,
    PRODUCT,
    SUM,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.variables import Variable

Merged = tuple[tuple[Expression, ...], tuple[int, ...], int]
"""Terms, their coefficients, and a constant."""

_Opened = tuple["Sum", Iterable[Expression], Iterable[int], int]
"""A sum, with its operands, their coefficients and its constant."""

_SHORT = 48
"""A sum of fewer operands is copied into the next, and a longer one becomes an operand of it.
So Python's `sum` takes linear time, and leaves few objects for the cycle collector to scan."""

_new = object.__new__
_index_of = operator.attrgetter("index")


class Constant(Expression):
    """`value` is what the user gave, which the text shows and a predicate gets."""

    __slots__ = ("value",)

    def __init__(self, code: int, value: Any = None, labelled: bool = False) -> None:
        self.operands, self.needs, self.owner = (), None, None
        self.low, self.high, self.labelled = code, code, labelled
        self.value = code if value is None and not labelled else value

    def evaluate(self, assignment: Assignment) -> Any:
        return self.low

    def written(self, writer: Writer) -> Text:
        return repr(self.value), ATOM


class Sum(Expression):
    """`constant` plus the operands times their coefficients."""

    __slots__ = ("_merged", "coefficients", "constant", "is_linear")
    _merged: Merged | None
    is_linear: bool
    """Whether it is made of variables and integers alone."""

    def __init__(
        self, operands: tuple[Expression, ...], coefficients: tuple[int, ...], constant: int = 0
    ) -> None:
        low = high = constant
        is_linear = True
        for operand, factor in zip(operands, coefficients, strict=True):
            low += factor * (operand.low if factor > 0 else operand.high)
            high += factor * (operand.high if factor > 0 else operand.low)
            if type(operand) is not Variable:
                is_linear = is_linear and is_linear_in_variables(operand)
        Expression.__init__(self, operands, low, high)
        self.coefficients, self.constant = coefficients, constant
        self.is_linear, self._merged = is_linear, None

    def __add__(self, other: Any) -> Any:
        """Most of the time to state a linear model goes here, so it makes no further call."""
        if type(other) is not Variable or other.owner is not self.owner or other.labelled:
            return added(self, other, 1) if type(other) is Sum else Expression.__add__(self, other)
        total = _new(Sum)
        if len(operands := self.operands) < _SHORT:
            total.operands = operands + (other,)  # noqa: RUF005 - twice as quick as unpacking
            total.coefficients = self.coefficients + (1,)  # noqa: RUF005
            total.constant = self.constant
        else:
            total.operands, total.coefficients, total.constant = (self, other), (1, 1), 0
        total.low, total.high = self.low + other.low, self.high + other.high
        total.owner, total.needs, total.labelled = self.owner, self.needs, False
        total.is_linear, total._merged = self.is_linear, None
        return total

    def merged(self) -> Merged:
        """Each distinct operand that is no sum or constant, in written order."""
        if self._merged is None:
            self._merged = self._merge()
        return self._merged

    def indices(self) -> set[int]:
        """Of the variables of a linear sum."""
        if self._merged is None:
            try:  # One pass serves to see that there is nothing to merge, too.
                found = set(map(_index_of, self.operands))
                if len(found) == len(self.operands) and 0 not in self.coefficients:
                    self._merged = self.operands, self.coefficients, self.constant
                    return found
            except AttributeError:
                pass
        return set(map(_index_of, self.merged()[0]))

    def terms(self) -> tuple[dict[Expression, int], int]:
        """The same as `merged`, in a dict. Hashing its keys takes longer than merging them."""
        terms, coefficients, constant = self.merged()
        return dict(zip(terms, coefficients, strict=True)), constant

    def _merge(self) -> Merged:
        operands, coefficients, constant = self.operands, self.coefficients, self.constant
        if operands and type(inner := operands[0]) is Sum:
            if len(operands) == 1 and inner._merged and (factor := coefficients[0]):
                operands, coefficients, own = inner._merged  # As a cost is made of an objective.
                return operands, tuple([factor * c for c in coefficients]), constant + factor * own
            operands, coefficients, constant = self._unchained()
        try:  # Most sums are of distinct variables, which alone have an index.
            is_merged = len(set(map(_index_of, operands))) == len(operands)
        except AttributeError:
            is_merged = len(operands) == 1 and not isinstance(operands[0], Sum | Constant)
        if is_merged and 0 not in coefficients:
            return operands, coefficients, constant
        sums, nodes = self._reach()
        factors, constant = dict.fromkeys(nodes, 0) | {id(self): 1}, 0
        # Each sum comes after all that use it, so a shared one is opened only once.
        for node, parts, weights, own in reversed(sums):
            factor = factors.pop(id(node))
            constant += factor * own
            for part, weight in zip(parts, weights, strict=True):
                factors[id(part)] += factor * weight
        terms, kept = [], []
        for key, factor in factors.items():
            if isinstance(term := nodes[key], Constant):
                constant += factor * term.low
            elif factor:
                terms.append(term)
                kept.append(factor)
        return tuple(terms), tuple(kept), constant

    def _unchained(self) -> Merged:
        """With the first operand opened for as long as it is a sum, as `+` leaves a long one."""
        operands, coefficients, constant = self.operands, self.coefficients, self.constant
        rests = []
        while operands and type(first := operands[0]) is Sum and coefficients[0] == 1:
            rests.append((operands[1:], coefficients[1:]))
            operands, coefficients, own = first._merged or first._written()
            constant += own
        if rests:
            more_operands, more_coefficients = zip(*reversed(rests), strict=True)
            operands = tuple(chain(operands, *more_operands))
            coefficients = tuple(chain(coefficients, *more_coefficients))
        return operands, coefficients, constant

    def _written(self) -> Merged:
        return self.operands, self.coefficients, self.constant

    def _opened(self) -> _Opened:
        return self, *(self._merged or self._written())

    def _reach(self) -> tuple[list[_Opened], dict[int, Expression]]:
        """The sums in this one, inner ones first; and each node by its id, in written order."""
        sums: list[_Opened] = []
        seen: dict[int, Expression] = {}
        path = [whole := self._opened()]
        unread = [iter(whole[1])]
        while path:
            for part in unread[-1]:
                if id(part) not in seen:
                    seen[id(part)] = part
                    if isinstance(part, Sum):
                        path.append(inner := part._opened())
                        unread.append(iter(inner[1]))
                        break
            else:
                sums.append(path.pop())
                unread.pop()
        return sums, seen

    def children(self) -> tuple[Expression, ...]:
        return self.merged()[0]

    def magnitude(self) -> int:
        """A bound on every partial sum, in any order."""
        terms, coefficients, constant = self.merged()
        reaches = [(x.high if x.high > -x.low else -x.low) or 1 for x in terms]
        total = sum(map(operator.mul, map(abs, coefficients), reaches), abs(constant))
        return max(total, -self.low, self.high)

    def evaluate(self, assignment: Assignment) -> Any:
        terms, coefficients, total = self.merged()
        if self.is_linear and (code_of := assignment.single_code) is not None:
            return sum(map(operator.mul, coefficients, map(code_of, map(_index_of, terms))), total)
        for term, coefficient in zip(terms, coefficients, strict=True):
            total = total + coefficient * assignment(term)
        return total

    def written(self, writer: Writer) -> Text:
        terms, coefficients, constant = self.merged()
        return written_sum(writer, list(zip(terms, coefficients, strict=True)), constant)


def written_sum(writer: Writer, items: list[tuple[Expression, Any]], constant: Any) -> Text:
    """Of terms with their coefficients."""
    if not items:
        return str(constant), ATOM
    if not constant and len(items) == 1 == items[0][1]:
        return items[0][0].written(writer)
    parts = [_signed(writer, *item) for item in items[: MOST_SHOWN - 1]]
    if len(items) >= MOST_SHOWN:
        parts += ["+ ..."] * (len(items) > MOST_SHOWN) + [_signed(writer, *items[-1])]
    if constant:
        parts.append(f"{'+' if constant > 0 else '-'} {abs(constant)}")
    if items[0][1] == -1:  # A leading minus binds more tightly than `//` and `%`.
        parts[0] = f"- {writer.text(items[0][0], ATOM)}"
    first = parts[0].removeprefix("+ ").replace("- ", "-", parts[0].startswith("-"))
    return " ".join([first, *parts[1:]]), SUM if len(parts) > 1 else PRODUCT


def is_linear_in_variables(node: Expression) -> bool:
    return node.is_linear if type(node) is Sum else type(node) in (Variable, Constant)


def scaled(node: Expression, factor: int, constant: int = 0) -> Sum:
    """`factor * node + constant`."""
    total = _new(Sum)
    if type(node) is Sum and factor == 1 and len(node.operands) < _SHORT:
        total.operands, total.coefficients = node.operands, node.coefficients
        total.constant = node.constant + constant
    else:
        total.operands, total.coefficients, total.constant = (node,), (factor,), constant
    low, high = factor * node.low + constant, factor * node.high + constant
    total.low, total.high = (low, high) if factor > 0 else (high, low)
    total.owner, total.needs, total.labelled = node.owner, node.needs, False
    total.is_linear, total._merged = type(node) is Variable or is_linear_in_variables(node), None
    return total


def added(left: Expression, right: Expression, sign: int) -> Sum:
    """`left + sign * right`, where the sign is 1 or -1."""
    if left.owner is not right.owner or right.needs is not None:
        return Sum((left, right), (1, sign))
    total = _new(Sum)
    if type(left) is Sum and len(left.operands) < _SHORT:
        operands, coefficients, constant = left.operands, left.coefficients, left.constant
        is_linear = left.is_linear
    else:
        operands, coefficients, constant = (left,), (1,), 0
        is_linear = type(left) is Variable or is_linear_in_variables(left)
    if type(right) is Sum and len(right.operands) < _SHORT:
        operands += right.operands
        coefficients += (
            right.coefficients if sign > 0 else (*map(operator.neg, right.coefficients),)
        )
        constant += sign * right.constant
        is_linear &= right.is_linear
    else:
        operands += (right,)
        coefficients += (sign,)
        is_linear &= type(right) is Variable or is_linear_in_variables(right)
    total.operands, total.coefficients, total.constant = operands, coefficients, constant
    if sign > 0:
        total.low, total.high = left.low + right.low, left.high + right.high
    else:
        total.low, total.high = left.low - right.high, left.high - right.low
    total.owner, total.needs, total.labelled = left.owner, left.needs, False
    total.is_linear, total._merged = is_linear, None
    return total


def _signed(writer: Writer, term: Expression, factor: int) -> str:
    sign = "+" if factor > 0 else "-"
    if abs(factor) == 1:
        return f"{sign} {writer.text(term, PRODUCT)}"
    return f"{sign} {abs(factor)} * {writer.text(term, ATOM)}"


def _infix(writer: Writer, sign: str, left: Expression, right: Expression) -> Text:
    return f"{writer.text(left, PRODUCT)} {sign} {writer.text(right, ATOM)}", PRODUCT


class Operation(Expression):
    __slots__ = ("source",)
    source: tuple[Expression, int]
    """Set only if it was scaled to be whole: what the user wrote, and the factor."""


class Product(Operation):
    __slots__ = ()

    def __init__(self, left: Expression, right: Expression) -> None:
        a, b, c, d = left.low, left.high, right.low, right.high
        corners = a * c, a * d, b * c, b * d
        low = max(0, min(corners)) if left is right else min(corners)
        super().__init__((left, right), low, max(corners))

    def evaluate(self, assignment: Assignment) -> Any:
        left, right = map(assignment, self.operands)
        return left * right

    def written(self, writer: Writer) -> Text:
        return _infix(writer, "*", *self.operands)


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

    def written(self, writer: Writer) -> Text:
        return _infix(writer, "//", *self.operands)


class Remainder(Expression):
    """It has the sign of the divisor, which is never zero."""

    __slots__ = ()

    def __init__(self, dividend: Expression, divisor: Expression) -> None:
        super().__init__((dividend, divisor), min(0, divisor.low + 1), max(0, divisor.high - 1))

    def evaluate(self, assignment: Assignment) -> Any:
        dividend, divisor = map(assignment, self.operands)
        return (dividend + 0) % divisor

    def written(self, writer: Writer) -> Text:
        return _infix(writer, "%", *self.operands)


class Absolute(Operation):
    __slots__ = ()

    def __init__(self, operand: Expression) -> None:
        low, high = operand.low, operand.high
        super().__init__((operand,), max(0, low, -high), max(-low, high))

    def evaluate(self, assignment: Assignment) -> Any:
        return abs(assignment(self.operands[0]))

    def written(self, writer: Writer) -> Text:
        return writer.call("abs", self.operands)


class Extreme(Operation):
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

    def written(self, writer: Writer) -> Text:
        return writer.call("maximum" if self.sign > 0 else "minimum", self.operands)


class Choice(Operation):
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

    def written(self, writer: Writer) -> Text:
        return writer.call("where", self.operands)


class Guarded(Choice):
    """A divisor or an index: `operand` where it is `valid`, and a harmless value elsewhere."""

    __slots__ = ()

    def __init__(self, operand: Expression, valid: Expression, harmless: int) -> None:
        super().__init__(valid, operand, Constant(harmless))
        self.require(valid)

    def written(self, writer: Writer) -> Text:
        return self.operands[1].written(writer)


class Element(Operation):
    """The entry that an index picks. The index is always in range."""

    __slots__ = ("_distinct", "_table")

    def __init__(self, index: Expression, entries: tuple[Expression, ...]) -> None:
        # A large table repeats few distinct nodes, and only those are looked at.
        distinct = _distinct(entries)
        is_whole = index.low == 0 and index.high + 1 >= len(entries)
        reachable = distinct if is_whole else _distinct(entries[index.low : index.high + 1])
        low, high = min([x.low for x in reachable]), max([x.high for x in reachable])
        super().__init__((index, *distinct), low, high, any(x.labelled for x in distinct))
        self._distinct, self.operands = self.operands, (index, *entries)
        self._table: NDArray[np.int64] | None = None

    def children(self) -> tuple[Expression, ...]:
        return self._distinct

    def evaluate(self, assignment: Assignment) -> Any:
        index = assignment(self.operands[0])
        if not isinstance(index, np.ndarray):
            return assignment(self.operands[1 + int(index)])
        if self._table is None and all(isinstance(x, Constant) for x in self._distinct[1:]):
            self._table = np.array([entry.low for entry in self.operands[1:]], np.int64)
        if self._table is not None:
            return self._table[index + 0]
        index, *values = np.broadcast_arrays(index + 0, *map(assignment, self.operands[1:]))
        return np.take_along_axis(np.array(values), index[None], axis=0)[0]

    def written(self, writer: Writer) -> Text:
        return f"[{writer.join(self.operands[1:])}][{writer.text(self.operands[0])}]", ATOM


def _distinct(nodes: tuple[Expression, ...]) -> Collection[Expression]:
    return dict(zip(map(id, nodes), nodes, strict=True)).values()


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

    def written(self, writer: Writer) -> Text:
        return writer.call(self.function.__name__, self.operands)
