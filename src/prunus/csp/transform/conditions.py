"""Posting conditions, and literals that stand for them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import singledispatch
from typing import TYPE_CHECKING

from prunus.csp.engine.cdcl.domains import FALSE, TRUE, Literal, at_least, negation
from prunus.csp.model.arithmetic import Constant, Sum, is_linear_in_variables
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And, Comparison, Condition, Not, Or
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.variables import Variable
from prunus.csp.transform import implications, numbers, sums, tabulation
from prunus.csp.transform.sums import Form

if TYPE_CHECKING:
    from prunus.csp.transform.flattener import Flattener

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_POSTERS = {"==": sums.post_zero, "!=": sums.post_not_zero, "<=": sums.post_not_positive}


def post(f: Flattener, node: Expression) -> None:
    if type(node) is Comparison and all(map(is_linear_in_variables, node.operands)):
        _post_comparison(f, *_compared(f, node))
    elif isinstance(node, Not):
        _post_negation(f, node)
    elif isinstance(node, Global):
        post_global(node, f)
    elif isinstance(node, Predicate) and (formula := tabulation.formula_for(f, node)) is not None:
        f.post(formula)
    elif type(node) is not And and tabulation.post_if_better(f, node):
        pass
    elif isinstance(node, And):
        for part in node.children():
            f.post(part)
    elif isinstance(node, Or):
        _post_disjunction(f, node.children())
    elif isinstance(node, Comparison):
        if not _post_definition(f, node):
            _post_comparison(f, *_compared(f, node))
    else:
        f.flat.clause([f.literal(node)])


def _post_definition(f: Flattener, node: Comparison) -> bool:
    """Where a variable always equals a function, let it be the function's result.

    Return whether that is all there was to post.
    """
    variable, value = node.operands if type(node.operands[0]) is Variable else node.operands[::-1]
    if node.relation != "==" or f.flat.guard != TRUE or type(variable) is not Variable:
        return False
    if isinstance(value, Condition) and (variable.low, variable.high) == (0, 1):
        flag = at_least(f.position(variable), 1)
        if (found := f.literal(value, flag)) != flag:
            f.flat.equivalent(flag, found)
            if found not in (TRUE, FALSE):
                f.indicators.setdefault(found, f.position(variable))
        return True
    return isinstance(value, numbers.FUNCTIONS) and f.view(value, own := f.view(variable)) == own


def _post_comparison(f: Flattener, relation: str, form: Form) -> None:
    """With the guard as its condition, which a propagator can then falsify."""
    post = _POSTERS[relation]
    if (guard := f.flat.guard) == TRUE:
        post(f, form)
    elif relation == "==" and len(form.coefficients) == 1:
        f.flat.clause([sums.is_zero(f, form)])
    else:
        with f.flat.defining():
            post(f, form, guard)


def _post_disjunction(f: Flattener, parts: Sequence[Expression]) -> None:
    candidates = () if f.is_plain else parts
    heavy = [place for place, part in enumerate(candidates) if implications.has_global(f, part)]
    if not heavy and len(parts) == 2:
        heavy = [place for place, part in enumerate(parts) if not _is_atom(part)]
        heavy *= len(heavy) == 1 and isinstance(parts[heavy[0]], Comparison)
    if heavy:
        implications.post_either(f, parts, heavy[-1])
    else:
        f.flat.clause([f.literal(part) for part in parts])


def _is_atom(node: Expression) -> bool:
    """Whether it plainly needs no variable of its own."""
    if isinstance(node, Not):
        return _is_atom(node.operands[0])
    if isinstance(node, Comparison):
        return {type(operand) for operand in node.operands} == {Variable, Constant}
    return isinstance(node, Variable)


@singledispatch
def post_global(node: Global, f: Flattener) -> None:
    """By its decomposition, unless a module of `constraints` registers a better way."""
    f.post(node.decomposition)


def _post_negation(f: Flattener, node: Not) -> None:
    (inner,) = node.operands
    if isinstance(inner, Not):
        f.post(inner.operands[0])
    elif isinstance(inner, Comparison):
        f.post(Comparison(_OPPOSITES[inner.relation], *inner.operands))
    elif isinstance(inner, And | Or):
        negated = tuple(Not((part,)) for part in inner.children())
        f.post(Or(negated) if isinstance(inner, And) else And(negated))
    elif not tabulation.post_if_better(f, node):
        f.flat.clause([negation(f.literal(inner))])


def literal(f: Flattener, node: Expression, into: Literal | None) -> Literal:
    if type(node) is Comparison and (atom := _atom(f, node)) is not None:
        return atom
    opposite = into and negation(into)
    match node:
        case And():
            return sums.conjunction(f, list(map(f.literal, node.children())), into)
        case Or():
            parts = list(map(negation, map(f.literal, node.children())))
            return negation(sums.conjunction(f, parts, opposite))
        case Not():
            return negation(f.literal(node.operands[0], opposite))
        case Comparison():
            relation, form = _compared(f, node)
            if relation == "<=":
                return sums.is_not_positive(f, form, into)
            if relation == "==":
                return sums.is_zero(f, form, into)
            return negation(sums.is_zero(f, form, opposite))
        case Global():
            return f.literal(node.decomposition)
        case Predicate():
            return tabulation.literal(f, node)
        case Condition():
            raise NotImplementedError(f"the engine has no literal for a {type(node).__name__}")
    return at_least(f.view(node), 1)


def _atom(f: Flattener, node: Comparison) -> Literal | None:
    """For the commonest comparison, of a variable or a function's result with a constant."""
    left, right = node.operands
    if type(right) is not Constant:
        return None
    if type(left) is Variable:
        codes = left.block.domain.codes
        if type(codes) is not range or codes.step != 1:
            return None
        view = 2 * f.numbers[left.index], codes.start
    elif not isinstance(left, numbers.FUNCTIONS) or (view := f.view(left))[0] & 1:
        return None
    relation, value = node.relation, right.low
    if relation == "==":
        return sums.is_equal(f, view, value)
    if relation == "!=":
        return negation(sums.is_equal(f, view, value))
    reached = f.flat.simplified(at_least(view, value + (relation in ("<=", ">"))))
    return reached if relation[0] == ">" else negation(reached)


def _compared(f: Flattener, node: Comparison) -> tuple[str, Form]:
    """The comparison as a form that is `==`, `!=` or `<=` zero."""
    sign = -1 if node.relation in (">", ">=") else 1
    relation = node.relation if node.relation in ("==", "!=") else "<="
    (left, right), gap = node.operands, int(node.relation in ("<", ">"))
    if _is_scattered(left) or _is_scattered(right):
        terms, constant = Sum(node.operands, (sign, -sign), gap).terms()
        if form := _on_positions(f, relation, terms, constant):
            return relation, form
    form = Form({}, gap)
    numbers.add_to(f, form, left, sign)
    numbers.add_to(f, form, right, -sign)
    return relation, form


def _is_scattered(node: Expression) -> bool:
    """Whether it starts with a variable whose values are not evenly spaced."""
    if type(node) is Sum and (terms := node.merged()[0]):
        node = terms[0]
    return type(node) is Variable and type(node.block.domain.codes) is not range


def _on_positions(
    f: Flattener, relation: str, terms: dict[Expression, int], constant: int
) -> Form | None:
    """Positions are in the order of values, so scattered values often need no variable."""
    variables = [term for term in terms if isinstance(term, Variable)]
    if not 0 < len(variables) == len(terms) <= 2:
        return None
    domain, factor = variables[0].block.domain, terms[variables[0]]
    if isinstance(domain.codes, range) or abs(factor) != 1:
        return None
    position = f.position(variables[0])
    if len(variables) == 2:
        other = variables[1]
        alike = other.block.domain.codes == domain.codes and terms[other] == -factor
        if not alike or constant not in ((0, 1) if relation == "<=" else (0,)):
            return None
        return Form.of(f.flat, (factor, position), (-factor, f.position(other)), constant=constant)
    code = -constant * factor
    if relation == "<=":
        limit = domain.rank(code + 1) - 1 if factor > 0 else domain.rank(code)
        return Form.of(f.flat, (factor, position), constant=-factor * limit)
    place = domain.position(code)
    return Form({}, 1) if place is None else Form.of(f.flat, (1, position), constant=-place)
