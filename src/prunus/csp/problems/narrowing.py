"""Problems that are narrowed to find their optimum sooner, and must not mislead for it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from prunus.csp import Expression, Front, ModelError, Result, Sample, Solution
from prunus.csp.model.problem import Constraint, Problem, constraint_of
from prunus.csp.problems.puzzle import Puzzle


class Guess(NamedTuple):
    """A limit on the objective that nobody asked for. The optimum as stated is within it."""

    setting: str
    """The argument by which the user gives a limit instead."""
    value: int


class Narrowed(Puzzle):
    """Symmetry breaking and a guessed limit are sound only for solving the problem as stated."""

    def _narrow(self, guess: Guess | None, symmetries: Iterable[Expression] = ()) -> None:
        """The last step of stating it. `symmetries` keep one of each set of like solutions."""
        self._guess, self._symmetries = guess, list(map(constraint_of, symmetries))
        self._own_rules, self._own_objective = list(self._hard), self._objective

    @property
    def _has_own_objective(self) -> bool:
        return self._objective is self._own_objective and self._sign == 1 and not self._soft

    @property
    def _is_as_stated(self) -> bool:
        return self._has_own_objective and self._hard == self._own_rules

    def _doubtful_guess(self, assume: Any) -> Guess | None:
        assumes = assume is not None and not (isinstance(assume, list | tuple) and not assume)
        return self._guess if assumes or not self._is_as_stated else None

    def _problem(
        self, with_cost: bool = False, over: Any = None, assumed: Sequence[Constraint] = ()
    ) -> Problem:
        problem = super()._problem(with_cost, over, assumed)
        if with_cost and self._is_as_stated and not assumed:
            return replace(problem, constraints=[*problem.constraints, *self._symmetries])
        return problem

    def solve(
        self, *, progress: Callable[[Result], object] | None = None, **options: Any
    ) -> Result:
        """Find the best solution, as `Model.solve` does.

        Made without a `horizon`, `height` or `colours`, the problem chooses that limit itself.
        It may not suit constraints that you add or assume, so a proof that rests on it is
        withdrawn, with a warning.

        Args:
            progress: Called with the result so far when it improves, and four times a second.
            **options: The other arguments of `Model.solve`.

        Returns:
            The result, whose status and bound claim only what holds beyond that limit too.
        """
        if (guess := self._doubtful_guess(options.get("assume"))) is None:
            return super().solve(progress=progress, **options)
        report = None if progress is None else lambda so_far: progress(self._sure(so_far, guess))
        result = super().solve(progress=report, **options)
        sure = self._sure(result, guess)
        if sure.status != result.status:
            warnings.warn(f"nothing is proven: {_caveat(guess)}", stacklevel=2)
        return sure

    def _sure(self, result: Result, guess: Guess) -> Result:
        """A solution beyond the limit has a greater objective, unless the user changed that."""
        if not self._has_own_objective or result.bound is None or result.status == "unsatisfiable":
            return unproven(result)
        if result.bound <= guess.value + 1:
            return result
        return replace(unproven(result), bound=guess.value + 1)

    def explain(self, **options: Any) -> list[str]:
        """Say why there is no solution, as `Model.explain` does.

        Args:
            **options: The arguments of `Model.explain`.

        Returns:
            The names of constraints that conflict, or none if there is a solution.

        Raises:
            ModelError: You changed the problem, and the conflict may rest on a limit that the
                problem chose itself. Give `horizon`, `height` or `colours`.
        """
        conflict = super().explain(**options)
        if conflict and (guess := self._doubtful_guess(options.get("assume"))) is not None:
            raise ModelError(f"the conflict may not be real: {_caveat(guess)}")
        return conflict

    def count(self, *given: Any, **options: Any) -> int:
        """Count the solutions within the problem's limit, symmetric ones included.

        Args:
            *given: The positional arguments of `Model.count`.
            **options: Its keyword arguments.

        Returns:
            The exact number.

        Raises:
            ModelError: The problem was made without a limit (`horizon`, `height` or `colours`).
        """
        self._require_limit()
        return super().count(*given, **options)

    def solutions(self, limit: int | None = None, **options: Any) -> Iterator[Solution]:
        """Iterate over the solutions within the problem's limit, symmetric ones included.

        Args:
            limit: The most solutions to give.
            **options: The other arguments of `Model.solutions`.

        Returns:
            An iterator that gives each solution once.

        Raises:
            ModelError: The problem was made without a limit (`horizon`, `height` or `colours`).
        """
        self._require_limit()
        return super().solutions(limit, **options)

    def table(self, limit: int | None = None, **options: Any) -> NDArray[Any]:
        """List the solutions within the problem's limit, symmetric ones included.

        Args:
            limit: The most solutions to list.
            **options: The other arguments of `Model.table`.

        Returns:
            A NumPy array with a row for each solution and a column for each variable.

        Raises:
            ModelError: The problem was made without a limit (`horizon`, `height` or `colours`).
        """
        self._require_limit()
        return super().table(limit, **options)

    def sample(self, n: int, **options: Any) -> Sample:
        """Draw solutions within the problem's limit, as `Model.sample` does.

        Args:
            n: How many to draw.
            **options: The other arguments of `Model.sample`.

        Returns:
            A list of distinct solutions.

        Raises:
            ModelError: The problem was made without a limit (`horizon`, `height` or `colours`).
        """
        self._require_limit()
        return super().sample(n, **options)

    def pareto(self, *objectives: Any, **options: Any) -> Front:
        """List the trade-offs within the problem's limit, as `Model.pareto` does.

        Args:
            *objectives: Two or more expressions.
            **options: The other arguments of `Model.pareto`.

        Returns:
            The front.

        Raises:
            ModelError: The problem was made without a limit (`horizon`, `height` or `colours`).
        """
        self._require_limit()
        return super().pareto(*objectives, **options)

    def _require_limit(self) -> None:
        if self._guess is not None:
            setting = self._guess.setting
            raise ModelError(
                f"there is no end to the solutions; to count or list them, set a limit with "
                f"{setting}=N (on the command line, --set {setting}=N)"
            )


def unproven(result: Result) -> Result:
    return replace(result, status="satisfied" if result else "unknown", bound=None, core=())


def _caveat(guess: Guess) -> str:
    return (
        f"the search assumed {guess.setting}={guess.value}, which may not suit what you added; "
        f"give {guess.setting} yourself"
    )
