"""Bounds for the variables that are declared without, by reasoning on intervals.

Every solution of the program lies within what is derived here.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

from prunus.csp.formats.flatzinc.program import (
    Call,
    Domain,
    Program,
    Var,
    between,
    common,
    domain_of,
    ends,
    is_bounded,
)
from prunus.csp.formats.flatzinc.terms import root

Domains = dict[Var, Domain]
_Limits = Iterator[tuple[Any, Domain]]
"""Arguments of a constraint, each with a set that it must be in."""

_MOST_STEPS = 8
"""Of a finite bound. Around a cycle such as `x < y < x`, bounds would creep for ever."""


def derive(program: Program) -> Domains | None:
    """The variables' domains, or `None` if that shows that there is no solution."""
    domains = {variable: variable.domain for variable in program.variables}
    if not all(domains.values()):
        return None
    endless = {domain for domain in set(domains.values()) if not is_bounded(domain)}
    unbounded = {x for x, domain in domains.items() if domain in endless} if endless else set()
    watchers: dict[Var, list[Call]] = defaultdict(list)
    for call in program.constraints if unbounded else ():
        for variable in unbounded.intersection(call.variables):
            watchers[variable].append(call)
    # An index that is known to be in range, or a set that is a domain, makes a leaner model.
    waiting = {call for call in program.constraints if call.name.endswith(("set_in", "element"))}
    waiting.update(*watchers.values())
    queue = deque(call for call in program.constraints if call in waiting)
    rules, steps = _Rules(domains), Counter[Var]()
    while queue:
        waiting.remove(call := queue.popleft())
        for variable, allowed in rules.limits(call):
            if type(variable) is not Var:
                continue
            before = domains[variable]
            after = domains[variable] = common(before, allowed)
            if not after:
                return None
            if after != before:
                steps[variable] += 1
                if steps[variable] <= _MOST_STEPS or _open_ends(after) < _open_ends(before):
                    queue += [other for other in watchers[variable] if other not in waiting]
                    waiting.update(watchers[variable])
    return domains


def _open_ends(domain: Domain) -> int:
    return sum(abs(end) == math.inf for end in ends(domain))


def _times(a: float, b: float) -> float:
    return a * b if a and b else 0


def _around_zero(reach: float) -> range:
    return between(-reach, reach)


class _Rules:
    def __init__(self, domains: Domains) -> None:
        self._domains = domains

    def limits(self, call: Call) -> _Limits:
        words: list[Any] = [call.name, *call.arguments]
        match words:
            case "set_in", x, values:
                yield x, values
            case name, index, entries, result if name.endswith("element"):
                yield index, range(1, len(entries) + 1)
                if entries and not self._is_bounded(result):
                    yield result, self._hull(entries)
            case "int_lin_le" | "bool_lin_le", weights, xs, bound:
                yield from self._at_most([*weights, -1], [*xs, bound])
            case "int_lin_eq" | "bool_lin_eq", weights, xs, total:
                yield from self._zero([*weights, -1], [*xs, total])
            case ("int_le", a, b) | ("int_ge", b, a):
                yield from self._at_most([1, -1], [a, b])
            case ("int_lt", a, b) | ("int_gt", b, a):
                yield from self._at_most([1, -1, 1], [a, b, 1])
            case "int_eq" | "bool2int", a, b:
                yield from self._zero([1, -1], [a, b])
            case "int_plus", a, b, total:
                yield from self._zero([1, 1, -1], [a, b, total])
            case "int_abs", x, size:
                yield size, between(0, self._reach(x))
                yield x, _around_zero(self._reach(size))
            case "int_times", a, b, product:
                yield from self._product(a, b, product)
            case "int_div", a, b, quotient:
                yield quotient, _around_zero(self._reach(a))
                yield a, _around_zero(_times(self._reach(quotient) + 1, self._reach(b)))
            case "int_mod", a, b, remainder:
                yield remainder, _around_zero(min(self._reach(a), self._reach(b)))
            case "int_pow" | "int_pow_fixed", base, exponent, power:
                yield from self._power(base, exponent, power)
            case "int_max" | "int_min", a, b, result:
                yield from self._extreme([a, b], result, call.name == "int_max")
            case "array_int_maximum" | "array_int_minimum", result, xs if xs:
                yield from self._extreme(xs, result, call.name == "array_int_maximum")
            case "fzn_count_eq", xs, _, times:
                yield times, range(len(xs) + 1)
            case "fzn_global_cardinality", xs, _, counts:
                yield from ((times, range(len(xs) + 1)) for times in counts)
            case "prunus_table", xs, cells:
                yield from ((x, domain_of(cells[at :: len(xs)])) for at, x in enumerate(xs))
            case "prunus_regular", xs, _, symbols, *_:
                yield from ((x, domain_of(symbols)) for x in xs)
            case "prunus_circuit" | "prunus_subcircuit", xs, first:
                yield from ((x, range(first, first + len(xs))) for x in xs)
            case "prunus_inverse", forward, forward_first, backward, backward_first:
                for xs, first in ((forward, backward_first), (backward, forward_first)):
                    yield from ((x, range(first, first + len(xs))) for x in xs)

    def _ends(self, x: Var | int) -> tuple[float, float]:
        return ends(self._domains[x]) if isinstance(x, Var) else (x, x)

    def _reach(self, x: Var | int) -> float:
        return max(map(abs, self._ends(x)))

    def _is_bounded(self, x: Var | int) -> bool:
        return self._reach(x) < math.inf

    def _excludes_zero(self, x: Var | int) -> bool:
        return 0 not in self._domains[x] if isinstance(x, Var) else x != 0

    def _hull(self, xs: Sequence[Var | int]) -> range:
        lows, highs = zip(*map(self._ends, xs), strict=True)
        return between(min(lows), max(highs))

    def _zero(self, weights: list[int], xs: list[Any]) -> _Limits:
        pairs = list(zip(weights, xs, strict=True))
        step = math.gcd(*(weight for weight, x in pairs if type(x) is Var))
        if step and sum(weight * x for weight, x in pairs if type(x) is not Var) % step:
            yield from ((x, range(0)) for x in xs)
        yield from self._at_most(weights, xs)
        yield from self._at_most([-weight for weight in weights], xs)

    def _at_most(self, weights: list[int], xs: list[Any]) -> _Limits:
        """The weighted sum is at most zero."""
        least = [_times(w, self._ends(x)[w < 0]) for w, x in zip(weights, xs, strict=True)]
        infinite = least.count(-math.inf)
        total = sum(term for term in least if term > -math.inf)
        for weight, x, own in zip(weights, xs, least, strict=True):
            if weight and infinite == (own == -math.inf):
                most = ((0 if infinite else own) - total) // abs(weight)
                yield x, between(-math.inf, most) if weight > 0 else between(-most, math.inf)

    def _product(self, a: Any, b: Any, product: Any) -> _Limits:
        corners = [_times(p, q) for p in self._ends(a) for q in self._ends(b)]
        yield product, between(max(0, min(corners)) if a is b else min(corners), max(corners))
        if self._is_bounded(product):
            reach = int(self._reach(product))
            for factor, other in ((a, b), (b, a)):
                if a is b or self._excludes_zero(other) or self._excludes_zero(product):
                    yield factor, _around_zero(root(reach, 2) if a is b else reach)

    def _power(self, base: Any, exponent: Any, power: Any) -> _Limits:
        least, most = self._ends(exponent)
        # Any base from 2 up passes the limit by its 64th power.
        reach = max(self._reach(base), 1) ** int(max(0, min(most, 64)))
        yield power, between(0 if self._ends(base)[0] >= 0 else -reach, reach)
        if self._is_bounded(power):
            size = int(self._reach(power))
            if least >= 1:
                yield base, _around_zero(root(size, int(min(least, 64))))
            if self._ends(base)[0] >= 2:
                yield exponent, between(0 if self._excludes_zero(power) else -math.inf, 64)

    def _extreme(self, xs: list[Any], result: Any, greatest: bool) -> _Limits:
        lows, highs = zip(*map(self._ends, xs), strict=True)
        pick = max if greatest else min
        yield result, between(pick(lows), pick(highs))
        low, high = self._ends(result)
        allowed = between(-math.inf, high) if greatest else between(low, math.inf)
        yield from ((x, allowed) for x in xs)
