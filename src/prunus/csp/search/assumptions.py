"""Conditions as literals that one solver can assume, call after call.

`x == 3` and `x <= 7` are literals already. A comparison of a sum becomes one once a variable stands
for the sum, whatever the constant. Any other condition gets a selector: a Boolean that implies it.
Adding such a variable means encoding the model again, which loses what was learned.
"""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    at_least,
    at_most,
    differs,
    is_bound,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import PAUSED
from prunus.csp.engine.relaxation.relaxation import LinearRelaxation
from prunus.csp.engine.solver import BY_LITERAL, Solver
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.errors import MAX_MAGNITUDE
from prunus.csp.model.expressions import Expression
from prunus.csp.model.guidance import Guidance, Phase
from prunus.csp.model.logic import And, Comparison, Not, Or
from prunus.csp.model.problem import Problem, constraint_of
from prunus.csp.model.variables import Variable
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.portfolio.subsolver import Component

_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

_CUT_ROUNDS, _RESTART_UNIT, _TURN = 30, 100, 10_000
_MOST_UNUSED = 32
"""Of the sums and selectors of earlier calls, which are kept in case they are assumed again."""


class _Atom(NamedTuple):
    """A comparison of a variable, a sum or a condition with a code."""

    subject: Expression
    relation: str
    code: int
    condition: Expression


class IncrementalSolver:
    """A CDCL solver that is only ever given assumptions, so all that it learns stays true."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem, self._seed = problem, seed
        self._size = len(problem.indices)
        self._subjects: dict[Hashable, Expression] = {}
        """The sums and conditions that need variables, the latest used last."""
        self._stand_ins: dict[Hashable, Variable] = {}
        self._has_holes, self._is_encoded = False, False
        self._relaxed: tuple[Solver, LinearRelaxation] | None = None

    def serves(self, problem: Problem, seed: int) -> bool:
        """Whether that is the problem which it has learned about."""
        own = self._problem
        return (
            (seed, len(problem.indices)) == (self._seed, self._size)
            and _are_same(problem.constraints, own.constraints)
            and _is_same_cost(problem.cost, own.cost)
        )

    def literals(self, conditions: Sequence[Expression], budget: Budget) -> dict[Literal, int]:
        """Literals that say what the conditions do, each with the place of one that implies it."""
        atoms = [(place, atom) for place, each in enumerate(conditions) for atom in _atoms(each)]
        self._provide([atom for _, atom in atoms], budget)
        if lacking := {atom.condition for _, atom in atoms if not self._can_assume(atom)}:
            atoms = [(n, _selected(a.condition) if a.condition in lacking else a) for n, a in atoms]
            self._provide([atom for _, atom in atoms], budget)
            if not all(self._can_assume(atom) for _, atom in atoms):  # Holes are rationed.
                atoms = list(enumerate(map(_selected, conditions)))
                self._provide([atom for _, atom in atoms], budget)
        found = {literal: place for place, atom in atoms for literal in self._literals(atom)}
        found.pop(TRUE, None)
        return found

    def _provide(self, atoms: list[_Atom], budget: Budget) -> None:
        wanted = {_key(a.subject): a.subject for a in atoms if not isinstance(a.subject, Variable)}
        for key, subject in wanted.items():
            self._subjects[key] = self._subjects.pop(key, subject)
        needs_holes = any(a.relation == "!=" and a.subject.high - a.subject.low > 1 for a in atoms)
        if needs_holes and not self._has_holes:
            self._has_holes, self._is_encoded = True, False
        if not (self._is_encoded and wanted.keys() <= self._stand_ins.keys()):
            self._is_encoded = False
            self._subjects = dict(list(self._subjects.items())[-len(wanted) - _MOST_UNUSED :])
            self.encoding = Encoding(self._extended(), budget, assuming=True)
            self.solver = self.encoding.solver(learning=True, seed=self._seed)
            self._is_encoded, self._relaxed = True, None

    @property
    def is_relaxed(self) -> bool:
        return self._relaxed is not None

    def relaxed_solver(self, budget: Budget) -> Solver | None:
        """A second one that does branch and cut, unless the problem has no linear rows to suit."""
        if self._relaxed is None:
            whole = Component(self.encoding.problem, budget, lambda: None, self.encoding)
            if whole.program is None or not len(whole.program.rows):
                return None
            solver = self.encoding.solver(learning=True, seed=self._seed)
            relaxation = whole.relaxation_for(solver, self._seed)
            relaxation.branch(_CUT_ROUNDS)
            solver.restart(BY_LITERAL._replace(restart_unit=_RESTART_UNIT))
            # The relaxation prunes only under a goal, and this one rules nothing out.
            if (cost := self.encoding.cost) is not None:
                solver.engine.goal = at_most(cost, self.encoding.flat.high(cost))
            # It takes the bounds that it is loaded with for facts, so nothing may be assumed yet.
            while not relaxation.record.is_loaded and solver.search(_TURN) == PAUSED:
                budget.check()
            self._relaxed = solver, relaxation
        return self._relaxed[0]

    def _extended(self) -> Problem:
        variables, constraints = self._problem.variables.branch(), list(self._problem.constraints)
        self._stand_ins = {}
        for number, (key, subject) in enumerate(self._subjects.items()):
            is_sum = isinstance(subject, Sum)
            values = range(subject.low, subject.high + 1) if is_sum else range(2)
            block = variables.declare(f"<assumed {number}>", (), values)
            new = self._stand_ins[key] = variables[block.start]
            tie = Comparison("==", new, subject) if is_sum else Or((Not((new,)), subject))
            constraints.append(constraint_of(tie))
        # A variable that may be split at its median is given holes. Nothing follows this phase.
        phases = (Phase(tuple(variables), "input_order", "median"),) if self._has_holes else ()
        indices = np.arange(len(variables))
        return Problem(variables, indices, constraints, self._problem.cost, Guidance(phases))

    def _can_assume(self, atom: _Atom) -> bool:
        if atom.relation != "!=":
            return True
        ((head, _),) = self._literals(atom)
        return is_bound(head) or self.encoding.arrays.domains["holes"][variable_of(head)] != 0

    def _literals(self, atom: _Atom) -> list[Literal]:
        subject = atom.subject
        variable = subject if isinstance(subject, Variable) else self._stand_ins[_key(subject)]
        domain, view = variable.block.domain, view_of(1 + variable.index)
        first, beyond = domain.rank(atom.code), domain.rank(atom.code + 1)
        less, greater = at_most(view, first - 1), at_least(view, beyond)
        not_less, not_greater = at_least(view, first), at_most(view, beyond - 1)
        simplified = self.encoding.flat.simplified
        match atom.relation:
            case "==":
                found = [not_less, not_greater] if first < beyond else [FALSE]
            case "!=" if first == beyond:
                found = [TRUE]
            case "!=" if simplified(less) == FALSE:
                found = [greater]
            case "!=":
                found = [less if simplified(greater) == FALSE else differs(view, first)]
            case relation:
                found = [{"<": less, ">": greater, ">=": not_less, "<=": not_greater}[relation]]
        return list(map(simplified, found))


def _atoms(condition: Expression) -> Iterator[_Atom]:
    for part in condition.children() if type(condition) is And else (condition,):
        is_negated = type(part) is Not
        atom = _atom(part.operands[0] if is_negated else part)
        if atom is None:
            yield _selected(part)
        else:
            relation = _OPPOSITE[atom.relation] if is_negated else atom.relation
            yield _Atom(atom.subject, relation, atom.code, part)


def _atom(node: Expression) -> _Atom | None:
    if isinstance(node, Variable):
        return _Atom(node, ">=", 1, node)
    if type(node) is not Comparison:
        return None
    terms, constant = Sum(node.operands, (1, -1)).terms()
    if len(terms) == 1:
        ((term, factor),) = terms.items()
        if isinstance(term, Variable) and abs(factor) == 1:
            relation = node.relation if factor > 0 else _MIRRORED[node.relation]
            return _Atom(term, relation, -constant * factor, node)
    total = Sum(tuple(terms), tuple(terms.values()))
    if any(term.labelled for term in terms) or total.magnitude() > MAX_MAGNITUDE // 4:
        return None
    return _Atom(total, node.relation, -constant, node)


def _selected(condition: Expression) -> _Atom:
    return _Atom(And((condition,)), ">=", 1, condition)


def _key(subject: Expression) -> Hashable:
    """It holds ids, since `==` on expressions builds a comparison. So the subject must be kept."""
    if isinstance(subject, Sum):
        return tuple(map(id, subject.operands)), subject.coefficients
    return id(subject.operands[0])


def _are_same(some: Sequence[object], others: Sequence[object]) -> bool:
    return len(some) == len(others) and all(map(operator.is_, some, others))


def _is_same_cost(one: Expression | None, other: Expression | None) -> bool:
    if isinstance(one, Sum) and isinstance(other, Sum):
        alike = (one.coefficients, one.constant) == (other.coefficients, other.constant)
        return alike and _are_same(one.operands, other.operands)
    return one is other
