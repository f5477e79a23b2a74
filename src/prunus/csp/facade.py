"""`Model`: the questions that can be asked of a problem."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.model.arguments import (
    checked_gap,
    checked_limit,
    checked_seed,
    checked_signs,
    checked_size,
    checked_threads,
)
from prunus.csp.model.builder import ModelBuilder
from prunus.csp.model.objective import (
    costs_of,
    expression_of,
)
from prunus.csp.model.problem import Constraint
from prunus.csp.model.result import Front, Result, Sample, Solution

if TYPE_CHECKING:
    from prunus.csp.pictures.graph import Graph
    from prunus.csp.search.black_box import BlackBox
    from prunus.csp.search.ranking import Ranking
    from prunus.csp.search.solving import Options, Solve


class _Kept(list[Any]):
    """The solver that calls with assumptions share. A copy or a pickle starts without one."""

    def copy(self) -> _Kept:
        return _Kept()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Kept, ()


class Model(ModelBuilder):
    """A constraint problem: variables, constraints on them, and perhaps an objective.

    Declare variables with `var` and `vars`, and constrain them with `require` and `prefer`. Then
    ask for the best solution (`solve`), the trade-offs (`pareto`), all solutions (`solutions`,
    `table`, `count`), some at random (`sample`), or why there is none (`explain`). A model may be
    changed between questions, but not during one.

    Examples:
        >>> m = Model()
        >>> x, y = m.var("x", range(10)), m.var("y", range(10))
        >>> m.require(x + y == 12)
        >>> m.maximize(x - y)
        >>> m.solve()[x]
        9
    """

    _names_members = True
    """Whether `explain` looks inside a constraint that has a name."""

    def __init__(self) -> None:
        super().__init__()
        self._kept = _Kept()

    def solve(
        self,
        *,
        seconds: float | None = None,
        threads: int = 1,
        seed: int | None = None,
        method: str = "auto",
        progress: Callable[[Result], object] | None = None,
        executor: Any = None,
        assume: Any = None,
        gap: float | None = None,
    ) -> Result:
        """Find a solution, or the best one if there is an objective or a soft constraint.

        At the time limit or on Ctrl-C it returns the best solution so far.

        Args:
            seconds: The time limit. Compiling does not count towards it.
            threads: How many threads search side by side, from 1 to 64.
            seed: On one thread, a solve that ends in time gives one answer for one seed.
            method: "auto" is a portfolio of CDCL, branch and cut, LNS, local search and others.
                "branching" is CDCL in the order given to `branch`, and "backtracking" the
                textbook's search. "min-conflicts", "hill-climbing" and "annealing" are local
                search alone, which cannot prove that there is no solution.
            progress: Called with the result so far when it improves, and four times a second.
            executor: A `concurrent.futures.Executor` or a Dask `Client`, whose workers search
                beside the threads. It needs the method "auto".
            assume: A condition, or a list or array of them, that must hold in this call only. Such
                calls keep what they learn for each other, while the model is unchanged.
            gap: Stop once `Result.gap` is at most this, from 0 to 1. For 1%, give 0.01.

        Returns:
            The result, which is false if it has no solution. Its `status` says what is proven.

        Raises:
            ValueError: An argument is out of range.
            PredicateError: A predicate, or a function that is the objective, raised an exception.
            ModelError: The objective with the soft constraints' weights is beyond the limits, or an
                assumption is, or uses another model's variables.
            TypeError: An assumption is no condition.
        """
        # This loads the engine, which a program that only states a model need not wait for.
        from prunus.csp.search.solving import Options

        threads, seed = checked_threads(threads), checked_seed(seed)
        options = Options(method, threads, seed, checked_gap(gap), progress, executor)
        with (budget := Budget(seconds)).punctual():
            assumed = None if assume is None else self._assumptions(assume)
            # What a user's function reads may change between calls, and nothing would show it.
            lasts = assumed is not None and not self._calls_user_code(assumed)
            search = self._search_for(assumed, options, budget)
            return search.run(self._kept if lasts else [])._drawn_by(self._html_of)

    def _search_for(
        self, assumed: list[Constraint] | None, options: Options, budget: Budget
    ) -> Solve | Ranking | BlackBox:
        """The one that suits the objective. Each is loaded only when it is needed."""
        objective, rest = self._objective, (self._sign, list(self._soft), assumed, options, budget)
        if self._has_plain_cost():
            from prunus.csp.search.solving import Solve

            return Solve(self._problem(with_cost=True, assumed=assumed or ()), *rest)
        costs = costs_of(objective.ranks, [self._sign] * len(objective.ranks), self._fines())
        if (function := objective.function) is None:
            from prunus.csp.search.ranking import Ranking

            return Ranking(self._posed(assumed or (), objective, costs), costs, *rest)
        from prunus.csp.search.black_box import BlackBox

        return BlackBox(
            self._posed(assumed or (), objective, [function]), function, costs[0], *rest
        )

    def pareto(
        self,
        *objectives: Any,
        maximize: bool | Sequence[bool] = False,
        seconds: float | None = None,
        threads: int = 1,
        seed: int | None = None,
        assume: Any = None,
    ) -> Front:
        """List the trade-offs: a solution for each set of values that no solution beats.

        One solution beats another if it is better in some objective and worse in none. The model's
        own objective is ignored, and the weights of failed soft constraints worsen the first here.
        At the time limit or on Ctrl-C it returns the front so far.

        Args:
            *objectives: Two or more expressions.
            maximize: Whether greater values are better: one answer for all, or a list with one for
                each objective.
            seconds: The time limit. Compiling does not count towards it.
            threads: How many threads search side by side, from 1 to 64.
            seed: Seeds the search's random choices.
            assume: Conditions that must hold in this call only.

        Returns:
            A list of results, from the best in the first objective to the worst. Its attribute
            `complete` says whether it is proven to be the whole front.

        Raises:
            TypeError: There are fewer than two objectives, or one is no expression.
            ValueError: An argument is out of range.
            ModelError: An objective has too many digits to be exact, or as for `minimize`.
            PredicateError: A predicate raised an exception.
        """
        from prunus.csp.search.pareto import Pareto

        signs = checked_signs(maximize, objectives)
        threads, seed = checked_threads(threads), checked_seed(seed)
        with (budget := Budget(seconds)).punctual():
            objective = self._checked_objective(*map(expression_of, objectives))
            assumed = [] if assume is None else self._assumptions(assume)
            costs = costs_of(objective.ranks, signs, self._fines())
            problem = self._posed(assumed, objective, costs).under(assumed)
            front = Pareto(problem, costs, signs, list(self._soft), threads, seed, budget).run()
        front[:] = [result._drawn_by(self._html_of) for result in front]
        return front

    def solutions(
        self, limit: int | None = None, *, seconds: float | None = None, over: Any = None
    ) -> Iterator[Solution]:
        """Iterate over the solutions, ignoring the objective and the soft constraints.

        Args:
            limit: The most solutions to give.
            seconds: The time limit. Compiling and time spent outside the iterator do not count.
            over: Some variables. Solutions that agree on them count as one.

        Returns:
            An iterator that gives each solution once, and searches only as it is read.

        Raises:
            OutOfTime: The time ran out. Its `partial` is the number of solutions given.
            Interrupted: Ctrl-C was pressed. It has the same `partial`.
            ValueError: An argument is out of range.
            PredicateError: A predicate raised an exception.
        """
        from prunus.csp.search.enumeration import solutions

        return solutions(self._problem(over=over), checked_limit(limit), Budget(seconds))

    def sample(
        self, n: int, *, seed: int | None = None, seconds: float | None = None, over: Any = None
    ) -> Sample:
        """Draw distinct solutions at random, ignoring the objective and the soft constraints.

        Args:
            n: How many to draw. If there are fewer, it gives them all.
            seed: With no time limit, one seed gives one sample. By default each call differs.
            seconds: The time limit. Compiling does not count towards it.
            over: Some variables. Solutions that agree on them count as one.

        Returns:
            A list of solutions. Its attribute `uniform` says whether all were equally likely, as
            they are where each independent part has few enough to count, or very many.

        Raises:
            OutOfTime: The time ran out. Its `partial` is the sample so far.
            Interrupted: Ctrl-C was pressed. It has the same `partial`.
            ValueError: An argument is out of range.
            PredicateError: A predicate raised an exception.
        """
        from prunus.csp.search.sampling import sample

        seed = None if seed is None else checked_seed(seed)
        return sample(self._problem(over=over), checked_size(n), seed, Budget(seconds))

    def count(
        self,
        progress: Callable[[int], object] | None = None,
        threads: int = 1,
        executor: Any = None,
        *,
        seconds: float | None = None,
        over: Any = None,
    ) -> int:
        """Count the solutions, ignoring the objective and the soft constraints.

        Args:
            progress: Called with the number so far, four times a second.
            threads: How many threads share the work, from 1 to 64.
            executor: A `concurrent.futures.Executor` or a Dask `Client` to share it among instead.
            seconds: The time limit. Compiling does not count towards it.
            over: Some variables. Solutions that agree on them count as one.

        Returns:
            The exact number. Independent parts multiply, so it may be too many to list.

        Raises:
            OutOfTime: The time ran out. Its `partial` is a lower bound.
            Interrupted: Ctrl-C was pressed. It has the same `partial`.
            ValueError: An argument is out of range, or there are both threads and an executor.
            PredicateError: A predicate raised an exception.
        """
        threads = checked_threads(threads)
        if threads == 1 and executor is None:
            from prunus.csp.search.enumeration import count

            return count(self._problem(over=over), Budget(seconds), progress)
        if threads > 1 and executor is not None:
            raise ValueError("a count runs on threads or on other workers, not on both")
        from prunus.csp.search.distributed import counting

        problem = self._problem(over=over)
        return counting.count(problem, Budget(seconds), progress, threads, executor)

    def table(self, limit: int | None = None, *, seconds: float | None = None) -> NDArray[Any]:
        """List the solutions in an array, ignoring the objective and the soft constraints.

        Args:
            limit: The most solutions to list.
            seconds: The time limit. Compiling does not count towards it.

        Returns:
            A NumPy array with a row for each solution and a column for each of `variables`. Its
            type is `int64` if all values are integers.

        Raises:
            ModelError: The table would have more than 500 million cells.
            OutOfTime: The time ran out. Its `partial` is some of the rows.
            Interrupted: Ctrl-C was pressed. It has the same `partial`.
            ValueError: An argument is out of range.
            PredicateError: A predicate raised an exception.
        """
        from prunus.csp.search.enumeration import table

        return table(self._problem(), checked_limit(limit), Budget(seconds))

    def explain(self, *, seconds: float | None = None, assume: Any = None) -> list[str]:
        """Say why there is no solution, by a minimal unsatisfiable subset (MUS) of the constraints.

        Leaving out any one of them would resolve that conflict, though there may be others. The
        domains count as given. Of a list or an array of conditions it gives the members that are at
        fault. If that list has a name it gives the name, with those in its attribute `members`.

        Args:
            seconds: The time limit. Compiling does not count towards it.
            assume: Conditions as for `solve`, which count as the last constraints.

        Returns:
            The constraints' names in the order they were added, or none if there is a solution.

        Raises:
            OutOfTime: The time ran out. Its `partial` is names that conflict but may not all be
                needed, or `None` if no conflict is proven yet.
            Interrupted: Ctrl-C was pressed. It has the same `partial`.
            ValueError: An argument is out of range.
            PredicateError: A predicate raised an exception.
        """
        from prunus.csp.search.mus import explain

        assumed = [] if assume is None else self._assumptions(assume)
        problem = self._posed(assumed)
        return explain(problem, assumed, Budget(seconds), self._names_members)

    def graph(self) -> Graph:
        """Return the constraint graph: which variables each constraint, hard or soft, ties."""
        from prunus.csp.pictures.graph import Graph

        return Graph(self._variables, self._hard, list(self._soft))

    def _html_of(self, result: Result) -> str:
        from prunus.csp.pictures.notebook import result_html

        return result_html(result, self)

    def _repr_svg_(self) -> str | None:
        return self.graph()._repr_svg_()

    def __repr__(self) -> str:
        constraints = len(self._hard) + len(self._soft)
        return f"<Model of {len(self._variables):,} variables and {constraints:,} constraints>"
