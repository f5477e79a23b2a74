"""Half-reification: a literal that implies a condition, and need not follow from it.

Where a condition can only help by being true, that is enough (Feydy, Somogyi and Stuckey, 2011). A
global constraint then keeps its propagators, which run while the literal holds.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from prunus.csp.engine.cdcl.domains import FALSE, Literal, at_least, is_bound, negation
from prunus.csp.model.constraints.base import Global
from prunus.csp.model.expressions import Expression
from prunus.csp.model.logic import Junction
from prunus.csp.transform import sums

if TYPE_CHECKING:
    from prunus.csp.transform.flattener import Flattener


def has_global(f: Flattener, node: Expression) -> bool:
    """Whether it is a global constraint, or `&` and `|` alone lead to one."""
    if isinstance(node, Junction):
        return f.about("global", node, lambda: any(has_global(f, x) for x in node.children()))
    return isinstance(node, Global)


def post_either(f: Flattener, parts: Sequence[Expression], chosen: int) -> None:
    """The chosen part holds where the others fail, a guard that is a function of the variables."""
    others = [sufficient(f, part) for place, part in enumerate(parts) if place != chosen]
    part = parts[chosen]
    # A formula that is posted anew for each use could grow exponentially.
    if isinstance(part, Junction) and not f.is_first_use(part):
        f.flat.clause([*others, sufficient(f, part)])
    elif (guard := guard_unless(f, others)) != FALSE:
        with f.flat.guarded_by(guard):
            f.post(part)


def guard_unless(f: Flattener, literals: Sequence[Literal]) -> Literal:
    """A bound that holds just when the present guard does, and none of the literals."""
    guard = sums.conjunction(f, [f.flat.guard, *map(negation, literals)])
    return guard if is_bound(guard[0]) else at_least(sums.indicator(f, guard), 1)


def sufficient(f: Flattener, node: Expression) -> Literal:
    """A literal that can be true just when the condition is.

    It may also be false then, unless solutions are counted.
    """
    if f.enumerating or f.is_plain or not has_global(f, node):
        return f.literal(node)

    def define() -> Literal:
        guard = f.flat.new_boolean()
        with f.flat.guarded_by(guard):
            f.post(node)
        return guard

    return f.flat.simplified(f.about("sufficient", node, define))
