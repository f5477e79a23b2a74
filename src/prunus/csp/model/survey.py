"""A walk that lists what an expression depends on, and the checks of a newly stated rule."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from prunus.csp.model.arithmetic import Constant, Product, Sum
from prunus.csp.model.constraints.counting import Cardinality, Count
from prunus.csp.model.constraints.linear import LinearRows
from prunus.csp.model.domain import Integers, Labels
from prunus.csp.model.errors import MAX_MAGNITUDE, MAX_NESTING, ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import And, Comparison, Condition, Not, Or
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.ratios import Ratio, not_an_integer
from prunus.csp.model.usercode.callers import PACKAGE
from prunus.csp.model.usercode.hashing import check_constant_rule, check_gets
from prunus.csp.model.variables import Variable, Variables

_BOUNDED = (Variable, Condition)
_INT64 = np.dtype(np.int64)
_USER = 4
"""Frames from `check_for_slips` up to the caller of the model's method, as `stacklevel` counts."""


@dataclass(slots=True)
class Survey:
    indices: list[int]
    index_arrays: list[Integers]
    predicates: list[Predicate]
    nodes: list[Expression]
    kinds: frozenset[type]

    def scope(self) -> Integers:
        """The indices of the variables, each once and in order."""
        if not self.index_arrays:
            return np.array(sorted(self.indices), np.int64)
        found: Integers = np.concatenate([np.array(self.indices, np.int64), *self.index_arrays])
        if np.all(found[1:] > found[:-1]):
            return found
        found.sort()
        return np.compress(np.append(True, found[1:] != found[:-1]), found)


def survey(root: Expression) -> Survey:
    indices: list[int] = []
    index_arrays: list[Integers] = []
    predicates: list[Predicate] = []
    nodes, seen = [root], {id(root)}
    for node in nodes:  # The list grows as it is read.
        kind = type(node)
        if kind is Constant:
            continue
        if type(node) is Variable:
            indices.append(node.index)
            continue
        if kind is Comparison or kind is Not or kind is Product:
            children = node.operands
        elif kind is And or kind is Or:
            children = node.children()
        elif node.arrays:
            index_arrays += [x.shifted.indices for x in node.arrays if x.shifted is not None]
            children = below(node)
        else:
            children = node.children()
            if type(node) is LinearRows:
                index_arrays.append(node.scope)
            elif isinstance(node, Predicate):
                predicates.append(node)
        for child in children:
            if (key := id(child)) not in seen:
                seen.add(key)
                nodes.append(child)
    kinds = _shared(frozenset(map(type, nodes)))
    if isinstance(root, Condition):
        root.kinds = kinds
    return Survey(indices, index_arrays, predicates, nodes, kinds)


@cache
def _shared(kinds: frozenset[type]) -> frozenset[type]:
    return kinds


def linear_scope(root: Expression) -> Integers | None:
    """The scope of a variable, or of a linear sum or comparison that is sure to be within limits.

    Most rules of a large model are such, and need no `survey`.
    """
    if (owner := root.owner) is None:
        return None
    indices: set[int] = set()
    for side in root.operands if type(root) is Comparison else (root,):
        if type(side) is Sum and side.is_linear:
            indices = indices | side.indices() if indices else side.indices()
            _, coefficients, constant = side.merged()
            reach = sum(map(abs, coefficients)) * owner.reach + abs(constant)
            if reach > MAX_MAGNITUDE or side.high > MAX_MAGNITUDE or side.low < -MAX_MAGNITUDE:
                return None
        elif type(side) is Variable:
            indices.add(side.index)
        elif type(side) is not Constant or abs(side.low) > MAX_MAGNITUDE:
            return None
    return np.fromiter(sorted(indices), _INT64, len(indices))


def scope_of(root: Expression) -> Integers:
    scope = linear_scope(root)
    return survey(root).scope() if scope is None else scope


def below(node: Expression) -> tuple[Expression, ...]:
    if not node.arrays:
        return node.children()
    cells = (cell for x in node.arrays if x.shifted is None for cell in x.cells)
    return (*node.children(), *cells)


def require_within_limits(found: Survey) -> None:
    if Ratio in found.kinds:
        raise not_an_integer(next(node for node in found.nodes if type(node) is Ratio))
    open_ended = {kind for kind in found.kinds if not issubclass(kind, _BOUNDED)}
    inner = [node for node in found.nodes if type(node) in open_ended and not node.labelled]
    for node in reversed(inner):  # Inner ones first, to name the cause and not its effects.
        if type(node) is not Sum and node.low >= -MAX_MAGNITUDE and node.high <= MAX_MAGNITUDE:
            continue
        reach = node.magnitude() if isinstance(node, Sum) else max(-node.low, node.high)
        if reach > MAX_MAGNITUDE:
            raise ModelError(
                f"`{node!r}` can reach {reach}, beyond the limit of 2**60 "
                "that keeps 64-bit arithmetic exact"
            )
    if (
        len(found.nodes) - len(found.indices) >= MAX_NESTING
        and _depth(found.nodes[0]) > MAX_NESTING
    ):
        raise ModelError(
            f"it nests more than {MAX_NESTING} operations, the limit; "
            "give some partial results variables of their own"
        )


def _depth(root: Expression) -> int:
    depth, layer = 0, [root]
    while layer and depth <= MAX_NESTING:
        found: dict[int, Expression] = {}
        for node in layer:
            if node.operands or node.arrays:
                for child in below(node) if node.arrays else node.children():
                    found[id(child)] = child
        depth, layer = depth + 1, list(found.values())
    return depth


def check_for_slips(rule: Expression, variables: Variables) -> None:
    """Notice a rule that is legal Python, but hardly says what its author meant."""
    variables.raise_swallowed_refusal()
    if rule.owner is not None and not variables.labels.strays and "pandas" not in sys.modules:
        return
    caller = sys._getframe(_USER - 1)
    if caller.f_code.co_filename.startswith(PACKAGE):
        return
    if "pandas" in sys.modules:
        check_gets(caller)
    if rule.owner is None:
        check_constant_rule(caller)
    for text in _misspelt(rule, variables.labels) if variables.labels.strays else ():
        warnings.warn(f"no variable can be {text!r}; is it misspelt?", stacklevel=_USER)


def _misspelt(rule: Expression, labels: Labels) -> Iterator[str]:
    """Text that is looked for, but that no domain holds and no part of the rule yields."""
    sought, yielded = set[int](), set[int]()
    for node in survey(rule).nodes:
        if isinstance(node, Cardinality):
            sought.update(node.codes)
        seeks = isinstance(node, Count) or (
            isinstance(node, Comparison) and node.relation in ("==", "!=")
        )
        (sought if seeks else yielded).update(x.low for x in below(node) if x.owner is None)
    for code in sorted((sought - yielded) & labels.strays):
        yield labels.value(code)
