"""Stating a program's variables and constraints in a model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, filterfalse, repeat
from typing import Any

import numpy as np

from prunus.csp import Model, ModelError
from prunus.csp.formats.flatzinc.bounds import Domains
from prunus.csp.formats.flatzinc.predicates import Function, condition_of, predicate_of
from prunus.csp.formats.flatzinc.program import (
    LIMIT,
    Call,
    Domain,
    Program,
    Var,
    between,
    common,
    ends,
    is_bounded,
    is_within,
    variables_in,
)
from prunus.csp.formats.flatzinc.slabs import Columns
from prunus.csp.formats.flatzinc.terms import Term, weighted
from prunus.csp.formats.source import FormatError

EQUATIONS = ("int_lin_eq", "bool_lin_eq")

_MAX_DEPTH = 6
"""Definitions within definitions. Each nests a few operations, of which a model allows 100."""

_MAX_SHARED_SIZE = 12
"""Each constraint walks through the whole of its expression, so a large one is not shared."""

_SUMS = (*EQUATIONS, "int_plus")


def definitions_in(program: Program) -> dict[Var, Call]:
    """The constraints that make a variable a function of others.

    Each comes after those that it uses. A cycle is broken by leaving one out.
    """
    chosen: list[Call | None] = [None] * program.places
    for call in program.constraints:
        defined = _defined_by(call, program.objective)
        if defined is not None and (chosen[defined.place] is None or defined is call.defines):
            chosen[defined.place] = call
    ordered: dict[Var, Call] = {}
    waiting: dict[Var, list[tuple[Var, Iterator[Var]]]] = {}
    """Under one variable that each needs, with the further variables that it uses."""

    def settle(variable: Var, unseen: Iterator[Var]) -> None:
        ready = [(variable, unseen)]
        while ready:
            variable, unseen = entry = ready.pop()
            if (call := chosen[variable.place]) is None:
                continue
            for used in unseen:
                if chosen[used.place] is not None and used is not variable:
                    waiting.setdefault(used, []).append(entry)
                    break
            else:
                ordered[variable], chosen[variable.place] = call, None
                if waiting:
                    ready += waiting.pop(variable, ())

    # A compiler declares most variables after those that they are made from, so few must wait.
    for variable in program.variables:
        if (own := chosen[variable.place]) is not None:
            settle(variable, iter(own.variables))
    while waiting:
        variable, users = waiting.popitem()
        chosen[variable.place] = None
        for user in users:
            settle(*user)
    return ordered


def _defined_by(call: Call, objective: Var | int | None) -> Var | None:
    found: Any = None
    if isinstance(predicate := predicate_of(call), Function):
        found = call.arguments[predicate.result]
    elif call.name in EQUATIONS:
        weights, xs, total = call.arguments
        wanted = call.defines or objective
        if wanted is total or any(
            x is wanted and abs(w) == 1 for w, x in zip(weights, xs, strict=True)
        ):
            found = wanted
    return found if type(found) is Var and call.variables.count(found) == 1 else None


def solved_for(variable: Var, call: Call, arguments: list[Any]) -> tuple[Term, Term]:
    """The variable's value, and the condition that it has one. It uses up `arguments`."""
    predicate = predicate_of(call)
    if isinstance(predicate, Function):
        del arguments[predicate.result]
        defined = predicate.defined
        return predicate.value(*arguments), defined is None or defined(*arguments)
    weights, terms = [*arguments[0], -1], [*arguments[1], arguments[2]]
    place = [*call.arguments[1], call.arguments[2]].index(variable)
    del terms[place]
    own = weights.pop(place)
    return weighted([-own * weight for weight in weights], terms), True


class Translation:
    """A defined variable becomes an expression where that loses no propagation."""

    def __init__(self, program: Program, domains: Domains, model: Model, reach: int) -> None:
        """An unbounded variable gets values up to about `reach`."""
        self._program, self._domains, self._model, self._reach = program, domains, model, reach
        size = program.places
        self.terms: list[Term] = [None] * size
        """By a variable's place, as are the other lists."""
        self.has_run = False
        self.guessed: Domains = {}
        """The variables with a bound that is made up, and the domains that they were given."""
        self.definitions = definitions_in(program)
        self._kept = program.shown.union(variables_in(program.search))
        self._loose = {x for x in program.variables if x.introduced and x not in self.definitions}
        """The introduced variables that need not follow from the author's."""
        self._depths, self._sizes = [0] * size, [1] * size

    def run(self) -> None:
        self.has_run = True
        for variable in self._program.variables:
            if variable not in self.definitions:
                self._declare(variable, self._finite(variable))
        stated = set(self.definitions.values())
        others = zip(repeat(None), filterfalse(stated.__contains__, self._program.constraints))
        for defined, call in chain(self.definitions.items(), others, self._require_slabs()):
            try:
                if defined is None:
                    self._require(condition_of(predicate_of(call), self.of(call.arguments)))
                else:
                    self._define(defined, call)
            except ModelError as error:
                raise self._error(f"in {call.name}: {error}", call.line) from None
        if self._program.objective is not None:
            (objective,) = self.of([self._program.objective])
            try:
                getattr(self._model, self._program.goal)(objective)
            except ModelError as error:
                raise self._error(str(error)) from None

    def _require_slabs(self) -> Iterator[tuple[None, Call]]:
        """Require the rows whose terms are all variables or constants, and yield the others."""
        if not self._program.slabs:
            return
        variables = self._program.variables
        columns = Columns(self.terms)
        for slab in self._program.slabs:
            conditions, others = columns.conditions(slab, self._model._variables)
            for condition in conditions:
                self._require(condition)
            yield from ((None, slab.call(row, variables)) for row in others)

    def of(self, values: list[Any]) -> list[Any]:
        """The values with terms in place of variables."""
        terms, found = self.terms, []
        for x in values:  # Most lists are too short to repay the call that a comprehension is.
            kind = type(x)
            found.append(terms[x.place] if kind is Var else self.of(x) if kind is list else x)
        return found

    def _error(self, message: str, line: int | None = None) -> FormatError:
        return self._program.source.error(message, line)

    def _require(self, condition: Term) -> None:
        if condition is not True:
            self._model.require(condition)

    def _finite(self, variable: Var) -> Domain:
        domain = self._domains[variable]
        if not is_bounded(domain):
            low, high = ends(domain)
            start = max(min(high, 0) - self._reach, -LIMIT) if low == -math.inf else low
            last = min(max(low, 0) + self._reach, LIMIT) if high == math.inf else high
            domain = self.guessed[variable] = common(domain, between(start, last))
            if not domain or max(map(abs, ends(domain))) > LIMIT:
                raise self._error(f"the values of {variable.name} are beyond the limit of 2**60")
        return domain

    def _declare(self, variable: Var, domain: Domain) -> Term:
        values = domain if isinstance(domain, range) else sorted(domain)
        term = values[0] if values[0] == values[-1] else self._model.var(variable.name, values)
        self.terms[variable.place] = term
        return term

    def _define(self, variable: Var, call: Call) -> None:
        if call.name == "bool2int":  # A third of some files.
            value = self.terms[flag.place] if type(flag := call.arguments[0]) is Var else flag
        else:
            value, defined = solved_for(variable, call, self.of(call.arguments))
            if defined is not True:
                self._model.require(defined)
        if self._loose and not self._loose.isdisjoint(call.variables):
            # Solutions are told apart by the author's variables, so this one must be a variable.
            (self._loose if variable.introduced else self._kept).add(variable)
        domain = self._domains[variable]
        low, high = (value, value) if isinstance(value, int) else (value.low, value.high)
        if type(domain) is range:
            fits = domain.start <= low and high < domain.stop
        else:
            fits = is_within(range(low, high + 1), domain)
        if fits and low >= -LIMIT and high <= LIMIT and self._may_inline(variable, call):
            self.terms[variable.place] = int(low) if low == high else value
            return
        if not (domain := common(domain, range(low, high + 1))):
            self._require(False)
        elif max(map(abs, ends(domain))) > LIMIT:
            raise ModelError(f"{variable.name} can pass the limit of 2**60")
        self._require(self._declare(variable, domain or range(1)) == value)

    def _may_inline(self, variable: Var, call: Call) -> bool:
        if variable in self._kept:
            return False
        depth = size = 0
        depths, sizes, name = self._depths, self._sizes, call.name
        for x in call.variables:  # The variable itself counts for its own node.
            size += sizes[x.place]
            if depths[x.place] > depth:
                depth = depths[x.place]
        depth += name != "bool2int"
        if name == "array_int_element":
            size += len(call.arguments[1])
        # Sums merge with the sums that they are in, and those would no longer share its bounds.
        is_costly = size > _MAX_SHARED_SIZE or (size > 2 and name in _SUMS)
        if depth > _MAX_DEPTH or (is_costly and self._is_shared(variable)):
            return False
        depths[variable.place], sizes[variable.place] = depth, size
        return True

    @cached_property
    def _uses(self) -> list[int]:
        program, uses = self._program, [0] * len(self.terms)
        for call in program.constraints:
            for variable in call.variables:
                uses[variable.place] += 1
        if program.slabs:
            places = np.concatenate([slab.matrix.indices for slab in program.slabs])
            uses = (uses + np.bincount(places, minlength=len(uses))).tolist()
        return uses

    def _is_shared(self, variable: Var) -> bool:
        return self._uses[variable.place] - 1 + (variable is self._program.objective) > 1
