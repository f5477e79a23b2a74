"""Facts about variables, as pairs of integers. No Boolean variable has to stand for them.

Variable v has two *sides*: 2v is the variable, and 2v + 1 its negation. Each has a lower bound,
so one piece of code serves both bounds. A *view* `(side, offset)` is a side plus a constant.
A *literal* is `(head, value)`:

    head = side         side >= value
    head = ~(2v)        v == value
    head = ~(2v + 1)    v != value

Flipping the lowest bit of a head negates it. Variable 0 is the constant 0.
"""

from __future__ import annotations

from prunus.native.structs import Pair, inline

Literal = Pair
View = Pair

TRUE: Literal = (0, 0)
FALSE: Literal = (1, 1)


@inline
def at_least(view: View, value: int) -> Literal:
    return view[0], value - view[1]


@inline
def at_most(view: View, value: int) -> Literal:
    return view[0] ^ 1, view[1] - value


@inline
def equals(view: View, value: int) -> Literal:
    """Only for a view that is not negated. So is `differs`."""
    return ~view[0], value - view[1]


@inline
def differs(view: View, value: int) -> Literal:
    return ~view[0] ^ 1, value - view[1]


@inline
def negation(literal: Literal) -> Literal:
    head, value = literal
    return head ^ 1, 1 - value if head >= 0 else value


@inline
def negated(view: View) -> View:
    return view[0] ^ 1, -view[1]


@inline
def is_bound(head: int) -> bool:
    return head >= 0


@inline
def is_equality(head: int) -> bool:
    """For a head that is no bound: whether it is `==` and not `!=`."""
    return head & 1 == 1


@inline
def variable_of(head: int) -> int:
    return (head if head >= 0 else ~head) >> 1


@inline
def view_of(variable: int) -> View:
    return 2 * variable, 0
