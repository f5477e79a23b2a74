"""A cost with too many digits for 64 bits, as a coarser one and a bound on what that leaves out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from prunus.csp.model.arithmetic import Absolute, Choice, Constant, Element, Extreme, Product, Sum
from prunus.csp.model.errors import MAX_MAGNITUDE
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import Comparison
from prunus.csp.model.variables import Variable

_COMFORTABLE = 2**44
"""Not far beyond this the linear relaxation loses its precision, so even what fits is rounded."""

_MAGNITUDES = 2**32, 2**44, 2**56
"""A rounded cost gets the first of these at which its error is within `_PRECISION` of it."""

_PRECISION = 10**6
_SHORT = 2**31


class Rounding(NamedTuple):
    """The true cost is `step * cost + offset + rest`, where `rest` is from `least` to `most`."""

    cost: Expression
    step: int
    offset: int = 0
    rest: Expression | None = None
    """`None` if it is 0, or lies within a maximum and so is no sum of errors."""
    least: int = 0
    most: int = 0

    @property
    def is_exact(self) -> bool:
        return self.least == self.most

    def floor(self, cost: int) -> int:
        """The least true cost that goes with a rounded one."""
        return self.step * cost + self.offset + self.least

    def ceiling(self, true_cost: int) -> int:
        """The greatest rounded cost that goes with a true one."""
        return (true_cost - self.offset - self.least) // self.step

    def at_most(self, true_cost: int) -> Expression:
        """It holds wherever the true cost is no more and, if this is exact, nowhere else."""
        return Comparison("<=", self.cost, Constant(min(self.ceiling(true_cost), self.cost.high)))

    def besides(self, known: Expression, bound: int, true_cost: int) -> Rounding:
        """The same where `known` fails, and too much to beat the true cost where it holds."""
        fine = max(self.ceiling(true_cost) + 1 - bound, 1)
        return self._replace(cost=_sum([self.cost, known], [1, fine]))

    def refined(self, bound: int, true_cost: int) -> Rounding | None:
        """The true cost again, among the solutions `at_most` that, if none rounds below `bound`.

        Its leading digits are settled there, which leaves room for more of the others.
        """
        if self.rest is None:
            return None
        terms, room = [self.rest], self.ceiling(true_cost) - bound
        if room:
            excess = Extreme((Sum((self.cost,), (1,), -bound), Constant(0)), 1)
            terms.append(Extreme((excess, Constant(room)), -1))
        factors = (1, self.step)[: len(terms)]
        finer = rounding_of(Sum(tuple(terms), factors, self.step * bound + self.offset))
        return finer if 2 * (finer.most - finer.least) < self.most - self.least else None


def rounding_of(true_cost: Expression, exactly: bool = False) -> Rounding:
    terms, factors, offset = Sum((true_cost,), (1,)).merged()
    step = math.gcd(*factors) or 1
    reduced = _sum(terms, [factor // step for factor in factors])
    exact = Rounding(reduced, step, offset)
    if exactly or (magnitude := reduced.magnitude()) <= _COMFORTABLE:
        return exact
    whole = _sum(terms, factors)
    for most in _MAGNITUDES:
        rounder = _Rounder(10 ** len(str(magnitude * step // most)))
        part = rounder.split(whole, 1)
        if (part.most - part.least) * _PRECISION <= magnitude * step:
            break
    if rounder.divisor > 1:  # As where 0.30000000000000004 has become 0.300000.
        rounder = _Rounder(rounder.step * rounder.divisor)
        part = rounder.split(whole, 1)
    if part.rest is None and magnitude <= MAX_MAGNITUDE:
        return exact
    return Rounding(part.coarse, rounder.step, offset, part.rest, part.least, part.most)


def _sum(terms: Sequence[Expression], factors: Sequence[int], constant: int = 0) -> Sum:
    made = Sum(tuple(terms), tuple(factors), constant)
    made.needs = None  # That the cost is defined is a constraint of its own.
    return made


class _Part(NamedTuple):
    coarse: Expression
    rest: Expression | None
    least: int
    most: int


class _Rounder:
    """Splits a multiple of an expression into `step * coarse + rest`."""

    def __init__(self, step: int) -> None:
        self.step = step
        self.divisor = 0
        """The greatest common one of all the rounded numbers."""
        self._known: dict[tuple[int, int], _Part] = {}

    def split(self, node: Expression, factor: int) -> _Part:
        if (key := (id(node), factor)) not in self._known:
            self._known[key] = self._split(node, factor)
        return self._known[key]

    def _nearest(self, number: int) -> tuple[int, int]:
        steps = (number + self.step // 2) // self.step
        self.divisor = math.gcd(self.divisor, steps)
        return steps, number - steps * self.step

    def _split(self, node: Expression, factor: int) -> _Part:
        if type(node) is Constant:
            steps, rest = self._nearest(factor * node.low)
            return _Part(Constant(steps), Constant(rest), rest, rest)
        if type(node) is Sum:
            return self._of_sum(node, factor)
        if factor % self.step and (part := self._within(node, factor)) is not None:
            return part
        steps, rest = self._nearest(factor)
        least, most = sorted((rest * node.low, rest * node.high))
        return _Part(_sum([node], [steps]), _sum([node], [rest]), least, most)

    def _of_sum(self, node: Sum, factor: int) -> _Part:
        terms, factors, constant = node.merged()
        steps, least = self._nearest(factor * constant)
        most, variables, coarse, rests, parts = least, [], [], [], []
        constants = steps, least
        for term, own in zip(terms, factors, strict=True):
            if type(term) is not Variable:
                parts.append(self.split(term, factor * own))
                continue
            steps, rest = self._nearest(factor * own)
            least += rest * (term.low if rest > 0 else term.high)
            most += rest * (term.high if rest > 0 else term.low)
            variables.append(term)
            coarse.append(steps)
            rests.append(rest)
        linear = (_sum(variables, *each) for each in zip((coarse, rests), constants, strict=True))
        parts.append(_Part(next(linear), next(linear), least, most))
        least, most = sum(x.least for x in parts), sum(x.most for x in parts)
        return _joined(lambda each: _sum(each, [1] * len(each)), parts, least, most)

    def _within(self, node: Expression, factor: int) -> _Part | None:
        """With the factor taken inside an operation, where the long numbers may be."""
        if type(node) in (Element, Choice):
            key, *entries = node.operands
            parts = [self.split(entry, factor) for entry in entries]
            least, most = min(x.least for x in parts), max(x.most for x in parts)
            if type(node) is Element:
                return _joined(lambda each: Element(key, each), parts, least, most)
            return _joined(lambda each: Choice(key, *each), parts, least, most)
        if _reach(node) < _SHORT:
            return None
        if type(node) is Product:
            short, long = sorted(node.operands, key=_reach)
            part = self.split(long, factor)
            ends = [a * b for a in (part.least, part.most) for b in (short.low, short.high)]
            return _joined(lambda each: Product(each[0], short), [part], min(ends), max(ends))
        if not isinstance(node, Extreme | Absolute):
            return None
        parts = [self.split(operand, abs(factor)) for operand in node.operands]
        least, most = min(x.least for x in parts), max(x.most for x in parts)
        coarse: Expression
        if isinstance(node, Extreme):
            coarse = Extreme(tuple(part.coarse for part in parts), node.sign)
        else:
            coarse, least, most = Absolute(parts[0].coarse), min(least, -most), max(most, -least)
        if factor < 0:
            return _Part(_sum([coarse], [-1]), None, -most, -least)
        return _Part(coarse, None, least, most)


def _reach(node: Expression) -> int:
    return max(-node.low, node.high)


def _joined(build: Any, parts: list[_Part], least: int, most: int) -> _Part:
    rests = tuple(part.rest for part in parts)
    rest = None if any(each is None for each in rests) else build(rests)
    return _Part(build(tuple(part.coarse for part in parts)), rest, least, most)
