"""The nodes of logic, whose value is 0 or 1. `operations` builds them."""

from __future__ import annotations

import operator
from typing import Any

from prunus.csp.model.expressions import (
    AND,
    ATOM,
    COMPARISON,
    OR,
    PRODUCT,
    SUM,
    Assignment,
    Expression,
    Text,
    Writer,
)

RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(Expression):
    __slots__ = ("kinds",)
    kinds: frozenset[type]
    """The types of all its nodes. It is unset until a survey starts here."""

    def __init__(self, operands: tuple[Expression, ...] = ()) -> None:
        Expression.__init__(self, operands, 0, 1)

    def total(self) -> Expression:
        """This condition, made false where an operand is undefined."""
        needs, self.needs = self.needs, None
        return self if needs is None else Defined((needs, self))


class Comparison(Condition):
    __slots__ = ("relation", "source")
    source: tuple[Expression, Expression]
    """Set only if it was multiplied out to be whole: the sides that the user wrote."""

    def __init__(self, relation: str, left: Expression, right: Expression) -> None:
        if (right.owner is None or right.owner is left.owner) and right.needs is None:
            # The commonest node skips the general walk over its operands.
            self.operands, self.owner, self.needs = (left, right), left.owner, left.needs
            self.low, self.high, self.labelled = 0, 1, False
        else:
            Expression.__init__(self, (left, right), 0, 1)
        self.relation = relation

    def evaluate(self, assignment: Assignment) -> Any:
        left, right = self.operands
        return RELATIONS[self.relation](assignment(left), assignment(right))

    def written(self, writer: Writer) -> Text:
        sides = getattr(self, "source", self.operands)
        return writer.join(sides, f" {self.relation} ", OR), COMPARISON


class Not(Condition):
    __slots__ = ()

    def evaluate(self, assignment: Assignment) -> Any:
        return assignment(self.operands[0]) == 0

    def written(self, writer: Writer) -> Text:
        return f"~{writer.text(self.operands[0], ATOM)}", PRODUCT


class Junction(Condition):
    __slots__ = ("_parts",)

    def __init__(self, operands: tuple[Expression, ...]) -> None:
        Expression.__init__(self, operands, 0, 1)
        self._parts: tuple[Expression, ...] | None = None

    def children(self) -> tuple[Expression, ...]:
        if self._parts is None:
            operands = self.operands
            if type(self) not in map(type, operands) and len({*map(id, operands)}) == len(operands):
                self._parts = operands
                return operands
            parts: dict[int, Expression] = {}
            opened: set[int] = set()
            pending = list(self.operands[::-1])
            while pending:
                node = pending.pop()
                if type(node) is not type(self) or type(node) not in (And, Or):
                    parts[id(node)] = node
                elif id(node) not in opened:
                    opened.add(id(node))
                    pending += node.operands[::-1]
            self._parts = tuple(parts.values())
        return self._parts


class And(Junction):
    __slots__ = ()

    def evaluate(self, assignment: Assignment) -> Any:
        holds: Any = True
        for part in self.children():
            holds = holds & (assignment(part) != 0)
        return holds

    def written(self, writer: Writer) -> Text:
        if len(parts := self.children()) == 1:
            return parts[0].written(writer)
        return writer.join(parts, " & ", SUM) or "True", AND


class Or(Junction):
    __slots__ = ()

    def evaluate(self, assignment: Assignment) -> Any:
        holds: Any = False
        for part in self.children():
            holds = holds | (assignment(part) != 0)
        return holds

    def written(self, writer: Writer) -> Text:
        if len(parts := self.children()) == 1:
            return parts[0].written(writer)
        return writer.join(parts, " | ", AND) or "False", OR


class Defined(And):
    """What its last operand needs, and that operand. Only the last shows in its text."""

    __slots__ = ()

    def written(self, writer: Writer) -> Text:
        return self.operands[1].written(writer)


class Implication(Or):
    """The negated premise, or the consequence."""

    __slots__ = ()

    def written(self, writer: Writer) -> Text:
        premise, consequence = self.operands[0].operands[0], self.operands[1]
        return f"{writer.text(premise, ATOM)}.implies({writer.text(consequence)})", ATOM
