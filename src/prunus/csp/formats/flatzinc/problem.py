"""A FlatZinc program as a model whose answers hold for the program."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp import Expression, Model, ModelError, Result, Solution, Variable
from prunus.csp.formats.flatzinc.bounds import Domains, derive
from prunus.csp.formats.flatzinc.program import (
    Call,
    Output,
    Program,
    Var,
    ends,
    is_bounded,
    is_within,
)
from prunus.csp.formats.flatzinc.search import Search
from prunus.csp.formats.flatzinc.translation import Translation
from prunus.csp.formats.source import FormatError
from prunus.csp.model.result import Front, Sample
from prunus.csp.problems.narrowing import unproven
from prunus.csp.problems.puzzle import Answer, Formatted

SEPARATOR = "----------"
COMPLETE = "=========="
UNSATISFIABLE = "=====UNSATISFIABLE====="
UNKNOWN = "=====UNKNOWN====="

_REACHES = (2**31, 2**24, 2**18, 2**12)
"""How far to search an unbounded variable: the first with which no product passes the limit."""


def ending(found: bool, complete: bool) -> list[str]:
    """The line that follows the solutions, if any does."""
    if found:
        return [COMPLETE] if complete else []
    return [UNSATISFIABLE if complete else UNKNOWN]


def assignment(output: Output, values: list[Any]) -> str:
    if output.boolean:
        listed = ", ".join(["true" if value else "false" for value in values])
    else:
        listed = ", ".join(map(_literal, values))
    if output.axes is None:
        return f"{output.name} = {listed};"
    axes = ", ".join(map(_literal, output.axes))
    return f"{output.name} = array{len(output.axes)}d({axes}, [{listed}]);"


def _literal(value: Any) -> str:
    if type(value) is range:
        return f"{value.start}..{value.stop - 1}"
    if type(value) is frozenset:
        return "{" + ", ".join(map(str, sorted(value))) + "}"
    return str(value)


def plain(output: Output, values: list[Any]) -> Any:
    """For JSON: nested lists for an array, and the text of a set."""
    cells = [
        bool(x) if output.boolean else x if isinstance(x, int | float) else _literal(x)
        for x in values
    ]
    if output.axes is None:
        return cells[0]
    return np.array(cells, object).reshape([*map(len, output.axes)]).tolist() if cells else []


def none_beyond(
    program: Program, guessed: Domains, best: int | None, seconds: float | None
) -> bool:
    """Given that `guessed` holds no solution, or none better than `best`: is there none at all?"""
    if best is not None:
        relation = "int_lt" if program.goal == "minimize" else "int_gt"
        better = Call(relation, [program.objective, best], line=0)
        program = replace(program, constraints=[*program.constraints, better])
    domains = derive(program)
    if domains is None or all(is_within(domains[x], within) for x, within in guessed.items()):
        return True
    # If the constraints on bounded variables conflict among themselves, the rest cannot help.
    bounded = {variable: None for variable, domain in domains.items() if is_bounded(domain)}
    calls = [call for call in program.constraints if all(x in bounded for x in call.variables)]
    calls += [s.call(row, program.variables) for s in program.slabs for row in range(len(s.lines))]
    relaxation = Model()
    try:
        Translation(Program(program.source, list(bounded), calls), domains, relaxation, 0).run()
    except FormatError:  # The derived bounds are too wide to compute with.
        return False
    return relaxation.solve(seconds=seconds).status == "unsatisfiable"


class Unbounded(ModelError):
    """A question has no sure answer, because a variable has no bounds."""


class FlatZinc(Formatted):
    """Solutions that differ only in variables that the compiler introduced count as one."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._translation = translation = self._translate()
        self._has_own_objective = True
        """Whether the objective is still the file's, of which alone `none_beyond` knows."""
        self._shown = [translation.of(each.values) for each in program.outputs]
        self._search = Search(self, translation, program.search if translation.has_run else [])

    def _translate(self) -> Translation:
        domains = derive(self._program)
        if domains is None:
            super().__init__()
            self.require(False, name="the domains, and the bounds that follow from the constraints")
            return Translation(self._program, {}, self, 0)
        for reach in _REACHES:
            super().__init__()
            translation = Translation(self._program, domains, self, reach)
            try:
                translation.run()
                break
            except FormatError:
                if not translation.guessed or reach == _REACHES[-1]:
                    raise
        return translation

    @property
    def optimises(self) -> bool:
        return self._program.objective is not None

    @property
    def method(self) -> str:
        """The method of `solve` that follows the search annotations."""
        return self._search.method

    @property
    def departures(self) -> list[str]:
        """The search annotations that are not followed exactly, and what is done instead."""
        return list(self._search.departures)

    @property
    def caveat(self) -> str | None:
        """Which bounds are made up, if any are."""
        if not self._guessed:
            return None
        (variable, domain), *others = self._guessed.items()
        searched = "..".join(map(str, ends(domain)))
        more = f" (one of {len(others) + 1:,} such variables)" if others else ""
        return f"{variable.name} is unbounded, and was searched only in {searched}{more}"

    @property
    def _guessed(self) -> Domains:
        return self._translation.guessed

    def minimize(self, objective: Any, *more: Any) -> None:
        self._has_own_objective = False
        super().minimize(objective, *more)

    def maximize(self, objective: Any, *more: Any) -> None:
        self._has_own_objective = False
        super().maximize(objective, *more)

    def prefer(self, rule: Any, *variables: Any, **options: Any) -> None:
        self._has_own_objective = False
        super().prefer(rule, *variables, **options)

    def solve(
        self,
        *,
        seconds: float | None = None,
        progress: Callable[[Result], object] | None = None,
        **options: Any,
    ) -> Result:
        if not self._guessed:
            return super().solve(seconds=seconds, progress=progress, **options)
        report = None if progress is None else lambda so_far: progress(unproven(so_far))
        result = super().solve(seconds=seconds, progress=report, **options)
        is_best = result.status == "optimal" and self._has_own_objective
        if (is_best or result.status == "unsatisfiable") and not result.interrupted:
            left = None if seconds is None else max(0.0, seconds - result.seconds)
            try:
                if none_beyond(self._program, self._guessed, result.objective, left):
                    return result
            except KeyboardInterrupt:
                result = replace(result, interrupted=True)
        return unproven(result)

    def solutions(
        self, limit: int | None = None, *, seconds: float | None = None, over: Any = None
    ) -> Iterator[Solution]:
        over = self._projection(self._own()) if over is None else over
        return self._listing(super().solutions(limit, seconds=seconds, over=over), limit, seconds)

    def outputs(self, limit: int | None = None) -> Iterator[Solution]:
        """The solutions that differ in their output variables."""
        return self.solutions(limit, over=self._projection(self._program.shown))

    def count(
        self, *given: Any, seconds: float | None = None, over: Any = None, **options: Any
    ) -> int:
        if self._guessed:
            self._require_none(seconds)
            return 0
        over = self._projection(self._own()) if over is None else over
        return super().count(*given, seconds=seconds, over=over, **options)

    def table(self, limit: int | None = None, *, seconds: float | None = None) -> NDArray[Any]:
        if self._guessed:
            self._require_none(seconds)
        return super().table(limit=limit, seconds=seconds)

    def sample(self, n: int, *, over: Any = None, **options: Any) -> Sample:
        if self._guessed:
            self._require_none(options.get("seconds"))
        over = self._projection(self._own()) if over is None else over
        return super().sample(n, over=over, **options)

    def pareto(self, *objectives: Any, **options: Any) -> Front:
        if self._guessed:
            self._require_none(options.get("seconds"))
        return super().pareto(*objectives, **options)

    def explain(self, *, seconds: float | None = None, assume: Any = None) -> list[str]:
        conflict = super().explain(seconds=seconds, assume=assume)
        if conflict and self._guessed:
            raise Unbounded(f"the conflict may not be real: {self.caveat}")
        return conflict

    def _require_none(self, seconds: float | None) -> None:
        if self.solve(seconds=seconds).status != "unsatisfiable":
            raise self._incomplete()

    def _incomplete(self) -> Unbounded:
        return Unbounded(f"there may be more solutions: {self.caveat}")

    def _own(self) -> set[Var]:
        return {x for x in self._program.variables if not x.introduced} | self._program.shown

    def _projection(self, wanted: set[Var]) -> list[Variable] | None:
        """The variables that tell solutions apart, or `None` if the rest follow from them."""
        terms, definitions = self._translation.terms, self._translation.definitions
        variables = {
            x: term for x in self._program.variables if isinstance(term := terms[x.place], Variable)
        }
        if all(x in wanted or x in definitions for x in variables):
            return None
        return list({term: None for x, term in variables.items() if x in wanted})

    def _listing(
        self, solutions: Iterator[Solution], limit: int | None, seconds: float | None
    ) -> Iterator[Solution]:
        found = 0
        for solution in solutions:
            found += 1
            yield solution
        whole = not self._guessed or found == limit
        if not whole and (found or not none_beyond(self._program, self._guessed, None, seconds)):
            raise self._incomplete()

    def _evaluated(self, solution: Answer) -> Iterator[tuple[Output, list[Any]]]:
        for each, terms in zip(self._program.outputs, self._shown, strict=True):
            yield each, [solution[x] if isinstance(x, Expression) else x for x in terms]

    def values(self, solution: Answer) -> dict[str, Any]:
        """Return the values of the output variables by name.

        Args:
            solution: A solution, or a result that has one.
        """
        return {each.name: plain(each, cells) for each, cells in self._evaluated(solution)}

    def picture(self, solution: Answer) -> str:
        """An assignment to each output variable, and the line that ends a solution."""
        lines = [assignment(each, cells) for each, cells in self._evaluated(solution)]
        return "\n".join([*lines, SEPARATOR])

    def report(self, result: Result) -> str:
        """Return the solution and the closing line as a FlatZinc solver prints them.

        Args:
            result: What `solve` returned. It need not have a solution.
        """
        complete = result.status in ("optimal", "unsatisfiable")
        lines = [self.picture(result)] if result else []
        lines += ending(bool(result), complete)
        if self.caveat and not complete and (self.optimises or not result):
            lines.append(f"% {self.caveat}")
        return "\n".join(lines)
