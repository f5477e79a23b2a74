"""Views for expressions that have a value."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    View,
    at_least,
    at_most,
    negated,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.propagators.arithmetic import post_maximum, post_product
from prunus.csp.engine.propagators.count import post_count
from prunus.csp.engine.propagators.element import post_element
from prunus.csp.model import arithmetic
from prunus.csp.model.arithmetic import Constant, Sum
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.counting import Count
from prunus.csp.model.constraints.paths import Lookup
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import Comparison, Condition
from prunus.csp.model.variables import Variable
from prunus.csp.transform import sums
from prunus.csp.transform.sums import Form

if TYPE_CHECKING:
    from prunus.csp.transform.flattener import Flattener

_MOST_RANKED_VALUES = 1024

FUNCTIONS = (arithmetic.Element, arithmetic.Extreme, arithmetic.Product, arithmetic.Absolute, Count)
"""Those whose result can be a variable that is already there."""


def form(f: Flattener, node: Expression) -> Form:
    total = Form({})
    add_to(f, total, node, 1)
    return total


def add_to(f: Flattener, total: Form, node: Expression, scale: int) -> None:
    """Add a multiple of an expression. Most of the time to flatten a linear model goes here."""
    if type(node) is Constant:
        total.constant += scale * node.low
        return
    terms, factors, constant = node.merged() if type(node) is Sum else ((node,), (1,), 0)
    coefficients, lows, numbers = total.coefficients, f.flat.lows, f.numbers
    constant *= scale
    for term, factor in zip(terms, factors, strict=True):
        factor *= scale
        if type(term) is Variable and type(codes := term.block.domain.codes) is range:
            variable = numbers[term.index]
            constant += factor * codes.start
            factor *= codes.step
        else:
            side, offset = f.view(term)
            constant += factor * offset
            variable, factor = side >> 1, -factor if side & 1 else factor
        low = lows[2 * variable]
        if low + lows[2 * variable + 1] == 0:
            constant += factor * low
        elif variable not in coefficients:
            coefficients[variable] = factor
        elif summed := coefficients[variable] + factor:
            coefficients[variable] = summed
        else:
            del coefficients[variable]
    total.constant += constant


def view(f: Flattener, node: Expression, into: View | None) -> View:
    if isinstance(node, Condition):
        return sums.indicator(f, f.literal(node))
    match node:
        case arithmetic.Product():
            return _product(f, node, into)
        case Constant():
            return 0, node.low
        case Variable() if not isinstance(node.block.domain.codes, range):
            return decoded(f, f.position(node), node.block.domain.codes)
        case Variable() | Sum():
            return sums.view_of_form(f, form(f, node))
        case arithmetic.Quotient() | arithmetic.Remainder():
            dividend, divisor = map(f.view, node.operands)
            both = f.once(
                ("divmod", dividend, divisor), lambda: _divmod(f, node, dividend, divisor)
            )
            return both[isinstance(node, arithmetic.Remainder)]
        case arithmetic.Absolute():
            return _absolute(f, f.view(node.operands[0]), into)
        case arithmetic.Extreme():
            return _extreme(f, node, into)
        case arithmetic.Choice():
            return _choice(f, node)
        case arithmetic.Element():
            index = f.upright(node.operands[0])
            entries = [
                (0, x.low) if type(x) is Constant else f.upright(x) for x in node.operands[1:]
            ]
            return look_up(f, index, entries, into)
        case Lookup():
            entries = list(zip(repeat(0), node.entries.tolist()))
            return look_up(f, f.upright(node.operands[0]), entries, into)
        case Count():
            return _count(f, node, into)
    raise NotImplementedError(f"the engine has no view for a {type(node).__name__}")


def upright(f: Flattener, view: View) -> View:
    if not view[0] & 1:
        return view

    def define() -> View:
        copy = f.flat.new_variable(f.flat.low(view), f.flat.high(view))
        sums.post_zero(f, Form.of(f.flat, (1, copy), (-1, view)))
        return copy

    return f.once(("upright", view), define)


def decoded(f: Flattener, position: View, codes: Sequence[int]) -> View:
    """A view of `codes[position]`, for increasing codes. It has holes where the position has."""
    flat = f.flat
    first, last = flat.low(position), flat.high(position)
    if codes[last] - codes[first] == last - first:
        return position[0], position[1] + codes[first] - first
    value = flat.new_variable(codes[first], codes[last])
    if not flat.give_holes(value):
        post_element(flat, position, [(0, code) for code in codes], value)
        return value
    flat.give_holes(position, always=True)
    for place in range(first, last + 1):
        flat.equivalent(sums.is_equal(f, position, place), sums.is_equal(f, value, codes[place]))
    flat.only[value[0] >> 1] = codes[first : last + 1]
    return value


def comparable(f: Flattener, values: Array) -> list[View]:
    """Views that compare as the values do. Ranks close up the gaps of scattered domains."""
    codes = None if values.shifted is None else values.shifted.block.domain.codes
    if isinstance(codes, range) and codes.step == 1:
        return f.views(values)
    variables = [cell for cell in values if isinstance(cell, Variable)]
    domains = {variable.block.domain.codes for variable in variables}
    if len(variables) == len(values) and len(domains) == 1:
        return [f.position(variable) for variable in variables]
    plain = all(
        isinstance(cell, Variable) or (not cell.children() and not cell.arrays) for cell in values
    )
    if not plain or sum(map(len, domains)) > _MOST_RANKED_VALUES:
        return f.views(values)
    every = {cell.low for cell in values}.union(*domains)
    ranks = {code: rank for rank, code in enumerate(sorted(every))}
    with f.flat.defining():
        return [
            decoded(f, f.position(cell), [ranks[code] for code in cell.block.domain.codes])
            if isinstance(cell, Variable)
            else (0, ranks[cell.low])
            for cell in values
        ]


def look_up(f: Flattener, index: View, entries: list[View], into: View | None = None) -> View:
    flat = f.flat
    flat.confine(index, 0, len(entries) - 1)
    reachable = entries[max(flat.low(index), 0) : flat.high(index) + 1]
    if flat.impossible or len(distinct := set(reachable)) == 1:
        return reachable[0] if reachable else entries[0]
    least, most = min(map(flat.low, distinct)), max(map(flat.high, distinct))
    result = flat.variable_within(least, most, into, index, *entries)
    if result == into and 2 < flat.width(result) <= sums.WIDEST_FOR_HOLES:
        flat.give_holes(result)
    post_element(flat, index, entries, result)
    return result


def _extreme(f: Flattener, node: arithmetic.Extreme, into: View | None) -> View:
    """Positions keep the order of values, so members with one scattered domain need no decoding."""
    variables = [x for x in node.operands if isinstance(x, Variable)]
    domains = {variable.block.domain.codes for variable in variables}
    codes = domains.pop() if len(domains) == 1 and len(variables) == len(node.operands) else None
    by_position = isinstance(codes, tuple)
    members = list(map(f.position, variables) if by_position else map(f.view, node.operands))
    into = None if by_position else into
    if node.sign > 0:
        found = post_maximum(f.flat, members, into)
    else:
        found = negated(post_maximum(f.flat, list(map(negated, members)), into and negated(into)))
    return decoded(f, upright(f, found), codes) if codes and by_position else found


def _absolute(f: Flattener, value: View, into: View | None = None) -> View:
    if f.flat.low(value) >= 0 or f.flat.high(value) <= 0:
        return value if f.flat.low(value) >= 0 else negated(value)
    result = post_maximum(f.flat, [value, negated(value)], into)
    f.flat.clause([at_least(result, 0)])
    return result


def _product(f: Flattener, node: Expression, into: View | None) -> View:
    flat, lows = f.flat, f.flat.lows
    x, y = f.view(node.operands[0]), f.view(node.operands[1])
    if x == y:
        x = y = _absolute(f, x)
    x_low, x_high = lows[x[0]] + x[1], x[1] - lows[x[0] ^ 1]
    y_low, y_high = lows[y[0]] + y[1], y[1] - lows[y[0] ^ 1]
    if x_low == x_high or y_low == y_high:
        return sums.view_of_form(f, Form.of(flat, (x_low, y) if x_low == x_high else (y_low, x)))
    if x_low == y_low == 0 and x_high == y_high == 1:
        is_flag = into is not None and (flat.low(into), flat.high(into)) == (0, 1)
        flag = at_least(into, 1) if into and is_flag else None
        return sums.indicator(f, sums.conjunction(f, [at_least(x, 1), at_least(y, 1)], flag))
    result = flat.variable_within(node.low, node.high, into, x, y)
    post_product(flat, x, y, result)
    return result


def _divmod(f: Flattener, node: Expression, dividend: View, divisor: View) -> tuple[View, View]:
    """dividend = quotient * divisor + remainder, which lies from 0 up to the divisor."""
    flat = f.flat
    known = flat.width(divisor) == 1 and flat.low(divisor)
    operands = node.operands[0], Constant(known) if known else node.operands[1]
    extent, rest = arithmetic.Quotient(*operands), arithmetic.Remainder(*operands)
    quotient = flat.new_variable(extent.low, extent.high)
    remainder = flat.new_variable(rest.low, rest.high)
    if flat.width(divisor) == 1:
        multiple = flat.low(divisor), quotient
    else:
        product = flat.new_variable(flat.low(dividend) - rest.high, flat.high(dividend) - rest.low)
        post_product(flat, quotient, divisor, product)
        multiple = 1, product
    sums.post_zero(f, Form.of(flat, multiple, (1, remainder), (-1, dividend)))
    for sign, condition in ((1, at_least(divisor, 1)), (-1, at_most(divisor, 0))):
        if (condition := flat.simplified(condition)) != FALSE:
            sums.post_not_positive(f, Form.of(flat, (-sign, remainder)), condition)
            below = Form.of(flat, (sign, remainder), (-sign, divisor), constant=1)
            sums.post_not_positive(f, below, condition)
    return quotient, remainder


def _choice(f: Flattener, node: Expression) -> View:
    test, then, otherwise = node.operands
    holds = f.literal(test)
    if holds in (TRUE, FALSE):
        return f.view(then if holds == TRUE else otherwise)
    holds = at_least(sums.indicator(f, holds), 1)
    result = f.flat.new_variable(node.low, node.high)
    for branch, taken in ((then, holds), (otherwise, negation(holds))):
        sums.post_zero(f, Form.of(f.flat, (1, result), (-1, f.view(branch))), taken)
    return result


def _count(f: Flattener, node: Count, into: View | None) -> View:
    (values,), (wanted,) = node.arrays, node.operands
    literals = [_matches(f, cell, wanted) for cell in values]
    undecided = [literal for literal in literals if literal not in (TRUE, FALSE)]
    sure = literals.count(TRUE)
    inputs = [view_of(variable_of(head)) for head, _ in undecided] if into else []
    total = f.flat.variable_within(0, len(undecided), into and (into[0], into[1] - sure), *inputs)
    if undecided:
        post_count(f.flat, undecided, total)
    return total[0], total[1] + sure


def _matches(f: Flattener, cell: Expression, wanted: Expression) -> Literal:
    if cell.high < wanted.low or cell.low > wanted.high:
        return FALSE
    if type(cell) is not Variable or type(wanted) is not Constant:
        return f.literal(Comparison("==", cell, wanted))
    f.step()
    place = cell.block.domain.position(wanted.low)
    return FALSE if place is None else sums.is_equal(f, f.position(cell), place)
