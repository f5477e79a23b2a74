"""`Model`: stating a problem, and asking about it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Number, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array, flat_array
from prunus.csp.model.domain import is_integer, is_whole
from prunus.csp.model.errors import MAX_MAGNITUDE, MAX_THREADS, ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import as_mapping
from prunus.csp.model.functions import all_of
from prunus.csp.model.guidance import Guidance, Phase, hinted_positions, own_variables, phase_of
from prunus.csp.model.intervals import Interval, interval_of
from prunus.csp.model.lazy_cells import Shifted
from prunus.csp.model.logic import Not
from prunus.csp.model.operations import condition, number
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.problem import Constraint, Problem, constraint_of
from prunus.csp.model.result import Result, Solution
from prunus.csp.model.survey import check_for_slips, linear_scope, require_within_limits, survey
from prunus.csp.model.user_predicates import UserPredicate, predicate, refresh
from prunus.csp.model.variables import Variable, Variables

if TYPE_CHECKING:
    from prunus.csp.pictures.graph import Graph

_NO_GAP = Fraction(0)


class _Kept(list[Any]):
    """The solver that calls with assumptions share. A copy or a pickle starts without one."""

    def copy(self) -> _Kept:
        return _Kept()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Kept, ()


class Model:
    """A constraint problem: variables, constraints on them, and perhaps an objective.

    Declare variables with `var` and `vars`, and constrain them with `require` and `prefer`. Then
    ask for the best solution (`solve`), all of them (`solutions`, `table`, `count`), or why there
    is none (`explain`). A model may be changed between questions, but not during one.

    Examples:
        >>> m = Model()
        >>> x, y = m.var("x", range(10)), m.var("y", range(10))
        >>> m.require(x + y == 12)
        >>> m.maximize(x - y)
        >>> m.solve()[x]
        9
    """

    __iter__ = None  # Or else Python would iterate by asking for `model[0]`.

    _names_members = True
    """Whether `explain` looks inside a constraint that has a name."""

    def __init__(self) -> None:
        self._variables = Variables()
        self._hard: list[Constraint] = []
        self._soft: list[Constraint] = []
        self._penalties: list[tuple[Expression, int]] = []
        self._names: set[str] = set()
        self._objective: Expression | None = None
        self._objective_predicates: Sequence[Predicate] = ()
        self._objective_magnitude = 0
        self._sign = 1
        self._phases: list[Phase] = []
        self._hints: dict[int, int] = {}
        self._kept = _Kept()

    def var(self, name: str, domain: Iterable[Any]) -> Variable:
        """Declare one variable.

        Args:
            name: A name that no other variable or array of this model has.
            domain: Its possible values: a `range`, which may be very long, or any hashable values.
                A repeated value counts once.

        Returns:
            The variable, to use in expressions and to look up in solutions.

        Raises:
            ModelError: The name is taken, or the domain is empty or beyond the model's limits.
            TypeError: The name is no string, or the domain no collection of hashable values.
        """
        block = self._variables.declare(name, (), domain)
        return self._variables.member(block, block.start)

    def vars(self, name: str, shape: int | tuple[int, ...], domain: Iterable[Any]) -> Array:
        """Declare an array of variables that have one domain.

        Args:
            name: A name that no other variable or array of this model has.
            shape: A length, or a tuple of lengths.
            domain: The possible values of each variable, as for `var`.

        Returns:
            The array, which indexes, slices and broadcasts as NumPy's do.

        Raises:
            ModelError: The shape is invalid, there would be too many variables, or as for `var`.
            TypeError: As for `var`.
        """
        lengths = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
        if not lengths or not all(is_integer(n) and n >= 0 for n in lengths):
            raise ModelError(
                f"the shape of {name} must be a length or a tuple of lengths: {shape!r}"
            )
        self._variables.declare(name, tuple(map(operator.index, lengths)), domain)
        found: Array = self[name]
        return found

    def interval(
        self,
        name: str,
        *,
        start: Any = None,
        duration: Any = None,
        end: Any = None,
        optional: Any = False,
        calendar: Any = None,
    ) -> Interval:
        """Declare a task, for `no_overlap`, `cumulative` and `alternative`.

        Give two or all of `start`, `duration` and `end`. Each is a number, an expression, or a
        collection of values such as a `range`, which declares a variable.

        Args:
            name: A name that no other interval, variable or array of this model has.
            start: When it begins.
            duration: How long it takes.
            end: When it is over, so that the next task may begin.
            optional: Whether it may be left out, or the condition under which it takes place.
            calendar: The breaks in which it cannot be worked on.

        Returns:
            The interval, with the expressions `start`, `duration`, `end` and `present`.

        Raises:
            ModelError: The name is taken, too little is given, or the duration can be negative.
        """
        parts = {"start": start, "duration": duration, "end": end}
        made, ties = interval_of(self.var, name, **parts, optional=optional, calendar=calendar)
        for tie in ties:
            self.require(tie)
        return made

    def __getitem__(self, name: str) -> Any:
        """Return the variable or array that was declared under a name.

        Raises:
            KeyError: There is none of that name.
        """
        block = self._variables.by_name[name]
        if not block.shape:
            return self._variables[block.start]
        indices = np.arange(block.start, block.stop).reshape(block.shape)
        return Array(Shifted(block.owner, block, indices, np.broadcast_to(0, block.shape)))

    @property
    def variables(self) -> list[Variable]:
        """Every single variable, in the order of declaration and of the columns of `table`."""
        return list(self._variables)

    def copy(self) -> Model:
        """Make an independent model with the same variables, constraints, objective and guidance.

        Returns:
            The copy. The variables that exist now work in both models, and whatever is added to
            one later stays out of the other.
        """
        twin = object.__new__(type(self))
        for name, part in vars(self).items():
            setattr(twin, name, part.copy() if isinstance(part, list | set | dict) else part)
        self._variables, twin._variables = self._variables.branch(), self._variables.branch()
        return twin

    __copy__ = copy

    def require(self, rule: Any, *variables: Any, name: str | None = None) -> None:
        """Add a constraint that every solution must meet.

        Args:
            rule: A condition such as `x < y`; a list, generator or array of conditions, which
                must all hold; or a Python function that says whether some values are allowed.
            *variables: If `rule` is a function, the variables whose values it takes. After a
                condition, a single string here is taken as the name.
            name: What `explain` calls the constraint. By default that is its text.

        Raises:
            ModelError: The name is taken, a variable belongs to another model, or the rule is
                beyond the model's limits.
            TypeError: The rule is no condition, or a condition is followed by variables.
        """
        if len(variables) == 1 and not callable(rule) and isinstance(variables[0], str):
            name, variables = name or variables[0], variables if name else ()
        self._hard.append(self._constraint(rule, variables, name))

    def prefer(self, rule: Any, *variables: Any, weight: int = 1, name: str | None = None) -> None:
        """Add a soft constraint: each of its conditions that fails worsens the objective.

        Args:
            rule: A condition, several of them, or a function, as for `require`.
            *variables: If `rule` is a function, the variables whose values it takes. After a
                condition, the weight and then the name may stand here: `m.prefer(x < y, 2)`.
            weight: What each failed condition costs, a whole number of 0 or more.
            name: What `Result.violated` calls the constraint. By default that is its text.

        Raises:
            ModelError: The weight is negative, not whole or above 2**60, or as for `require`.
            TypeError: As for `require`.
        """
        if not callable(rule) and variables and weight == 1 and _is_number(variables[0]):
            weight, variables = variables[0], variables[1:]
            if name is None and len(variables) == 1 and isinstance(variables[0], str):
                name, variables = variables[0], ()
        if not is_whole(weight) or weight < 0:
            raise ModelError(f"a weight must be an integer that is not negative, not {weight!r}")
        if weight > MAX_MAGNITUDE:
            raise ModelError(f"the weight {weight} is beyond the limit of 2**60")
        if _is_collection(rule) and not variables:
            rule = flat_array(rule).tolist()  # Each row of an array has a penalty of its own.
        self._soft.append(built := self._constraint(rule, variables, name))
        parts = built.condition.operands if weight and _is_collection(rule) else ()
        self._penalties += [(Not((x,)), int(weight)) for x in parts or [built.condition]]

    def minimize(self, objective: Any) -> None:
        """Have `solve` look for the least value of an expression, in place of any earlier one.

        Args:
            objective: An integer expression. The weights of failed soft constraints are added.

        Raises:
            TypeError: It is a list, a function or a predicate, and not one expression.
            ModelError: It uses another model's variables, or is beyond the model's limits.
        """
        self._objective, self._sign = self._checked_objective(objective), 1

    def maximize(self, objective: Any) -> None:
        """Have `solve` look for the greatest value of an expression, in place of any earlier one.

        Args:
            objective: An integer expression. The weights of failed soft constraints are taken off.

        Raises:
            TypeError: It is a list, a function or a predicate, and not one expression.
            ModelError: It uses another model's variables, or is beyond the model's limits.
        """
        self._objective, self._sign = self._checked_objective(objective), -1

    def branch(self, variables: Any, select: str = "input_order", value: str = "min") -> None:
        """Add a phase to the search order. Its variables are fixed before those of later phases.

        `solve(method="branching")`, `solutions` and `count` follow the phases, and the default
        method gives them a share of its time. They do not change which solutions there are.

        Args:
            variables: A variable or an integer expression, or a list or array of them.
            select: Which of them to fix next: "input_order", "first_fail", "anti_first_fail",
                "dom_w_deg", "random", "smallest", "largest" or "max_regret".
            value: What to try first: "min", "max", "middle", "median", "random", "split",
                "reverse_split", "not_min" or "not_max".

        Raises:
            ValueError: `select` or `value` is none of these.
            ModelError: A variable belongs to another model.
        """
        phase = phase_of(variables, select, value)
        for member in phase.members:
            self._checked(member, None)
        self._phases.append(phase)

    def hint(self, variables: Any, values: Any = ...) -> None:
        """Suggest values for `solve` to try first. They may be incomplete, and may conflict.

        Args:
            variables: A variable, or a list or array of them. Without `values`, it is a result, a
                solution, or a mapping from variables or their names to values.
            values: A value for each of the variables.

        Raises:
            ModelError: A value is outside its variable's domain, the numbers of values and
                variables differ, or a variable belongs to another model.
            TypeError: There are no `values`, and `variables` is no result or mapping.
            NoSolutionError: The result that was given has no solution.
        """
        if values is not ...:
            self._hints |= hinted_positions(self._variables, variables, values)
            return
        given = variables._found() if isinstance(variables, Result) else as_mapping(variables)
        if not isinstance(given, Mapping):
            raise TypeError("hint takes variables and their values, or a solution or a mapping")
        for key, value in given.items():
            self.hint(self[key] if isinstance(key, str) else key, value)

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
            PredicateError: A predicate raised an exception.
            ModelError: The objective with the soft constraints' weights is beyond the limits, or an
                assumption is, or uses another model's variables.
            TypeError: An assumption is no condition.
        """
        # This loads the engine, which a program that only states a model need not wait for.
        from prunus.csp.search.solving import Options, Solve

        threads, seed = _checked_threads(threads), _checked_seed(seed)
        options = Options(method, threads, seed, _checked_gap(gap), progress, executor)
        with (budget := Budget(seconds)).punctual():
            assumed = None if assume is None else self._assumptions(assume)
            problem = self._problem(with_cost=True, assumed=assumed or ())
            # What a user's function reads may change between calls, and nothing would show it.
            lasts = assumed is not None and not self._calls_user_code(assumed)
            solve = Solve(problem, self._sign, list(self._soft), assumed, options, budget)
            return solve.run(self._kept if lasts else [])._drawn_by(self._html_of)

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

        return solutions(self._problem(over=over), _checked_limit(limit), Budget(seconds))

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
        threads = _checked_threads(threads)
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

        return table(self._problem(), _checked_limit(limit), Budget(seconds))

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
        problem = self._problem(assumed=assumed)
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

    def _constraint(self, rule: Any, variables: tuple[Any, ...], name: str | None) -> Constraint:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a constraint's name must be a string, not {name!r}")
        if name in self._names:
            raise ModelError(
                f"there is already a constraint named {name!r}; "
                "to give several conditions one name, pass them as one list"
            )
        try:
            built = self._checked(_condition(rule, variables), name)
            check_for_slips(built.condition, self._variables)
        except (ModelError, TypeError) as error:
            if name is not None:
                error.args = (f"in the constraint {name!r}: {error}",)
            raise
        if name is not None:
            self._names.add(name)
        for call in built.predicates:
            call.name = call.name or name
        return built

    def _assumptions(self, assume: Any) -> list[Constraint]:
        if isinstance(assume, Mapping):
            raise TypeError("assume takes conditions such as [x == 3], not a mapping")
        assumed = [self._checked(condition(each), None) for each in flat_array(assume)]
        for each in assumed:
            check_for_slips(each.condition, self._variables)
        return assumed

    def _calls_user_code(self, assumed: Sequence[Constraint]) -> bool:
        calls = (call for each in (*self._hard, *self._soft, *assumed) for call in each.predicates)
        return any(isinstance(x, UserPredicate) for x in (*calls, *self._objective_predicates))

    def _checked(self, expression: Expression, name: str | None) -> Constraint:
        if expression.owner is self._variables and (scope := linear_scope(expression)) is not None:
            return Constraint(expression, name, scope)
        found = survey(expression)
        scope = found.scope()
        if expression.owner is not None and not self._variables.includes(expression.owner):
            stranger = expression.owner[int(scope[-1])] if len(scope) else expression
            raise ModelError(f"the variable {stranger!r} belongs to another model")
        require_within_limits(found)
        return Constraint(expression, name, scope, found.predicates)

    def _checked_objective(self, objective: Any) -> Expression:
        if isinstance(objective, Iterable) and not isinstance(objective, str):
            raise TypeError("the objective must be one expression; did you mean its sum?")
        if callable(objective):
            raise TypeError("the objective must be an expression such as `x + y`, not a function")
        if isinstance(objective, Predicate):
            raise TypeError(
                "a predicate is only true or false, whatever its function returns. Write the "
                "objective as an expression; `element({value: cost, ...}, x)` prices a value"
            )
        cost = self._checked_cost(number(objective), "the objective")
        check_for_slips(cost.condition, self._variables)
        self._objective_predicates = cost.predicates
        self._objective_magnitude = Sum((cost.condition,), (1,)).magnitude()
        return cost.condition

    def _checked_cost(self, cost: Expression, what: str) -> Constraint:
        try:
            if cost.needs is not None:
                self._checked(cost.needs, None)
            return self._checked(cost, None)
        except ModelError as error:
            raise ModelError(f"in {what}: {error}") from None

    def _problem(
        self, with_cost: bool = False, over: Any = None, assumed: Sequence[Constraint] = ()
    ) -> Problem:
        """It is fit to be solved under what is `assumed`, which is not among its constraints."""
        constraints, cost = list(self._hard), self._cost() if with_cost else None
        if cost is not None and cost.needs is not None:
            constraints.append(constraint_of(cost.needs))
        predicates = [call for each in (*constraints, *assumed) for call in each.predicates]
        if cost is not None:  # Its parts are checked, and another walk would hold up a short solve.
            predicates += self._objective_predicates
            predicates += [call for soft in self._soft for call in soft.predicates]
            if self._objective_magnitude + sum(w for _, w in self._penalties) > MAX_MAGNITUDE:
                self._checked_cost(cost, "the objective with the weights of the soft constraints")
        refresh(predicates)
        indices = np.arange(len(self._variables))
        shown = None if over is None else own_variables(self._variables, over)
        guidance = Guidance(tuple(self._phases), dict(self._hints), shown)
        return Problem(self._variables, indices, constraints, cost, guidance)

    def _cost(self) -> Expression | None:
        terms = list(self._penalties)
        if self._objective is not None:
            terms.insert(0, (self._objective, self._sign))
        return Sum(*zip(*terms, strict=True)) if terms else None  # type: ignore[arg-type]


def _condition(rule: Any, variables: tuple[Any, ...]) -> Expression:
    if isinstance(rule, Expression) and not variables:
        return condition(rule)
    if callable(rule):
        return predicate(rule, *variables)
    if variables:
        raise TypeError(
            "only a predicate is followed by variables; "
            "pass several conditions as a list, a name as name=..., and a weight as weight=..."
        )
    return all_of(rule) if _is_collection(rule) else condition(rule)


def _is_number(value: Any) -> bool:
    return isinstance(value, Number)


def _is_collection(rule: Any) -> bool:
    return isinstance(rule, Iterable) and not isinstance(rule, str) and not callable(rule)


def _checked_threads(threads: int) -> int:
    if not is_integer(threads) or not 1 <= threads <= MAX_THREADS:
        raise ValueError(f"threads must be from 1 to {MAX_THREADS}, not {threads!r}")
    return int(threads)


def _checked_seed(seed: int | None) -> int:
    if seed is not None and not is_integer(seed):
        raise ValueError(f"the seed must be an integer, not {seed!r}")
    return int(seed or 0)


def _checked_gap(gap: float | None) -> Fraction:
    if gap is None:
        return _NO_GAP
    if isinstance(gap, bool) or not isinstance(gap, Real) or not 0 <= gap <= 1:
        raise ValueError(f"the gap must be a number from 0 to 1, as 0.01 is for 1%, not {gap!r}")
    return Fraction(str(gap))  # As it was written: the float 0.3 is a little less than 3/10.


def _checked_limit(limit: int | None) -> int | None:
    if limit is not None and not (is_integer(limit) and limit >= 0):
        raise ValueError(f"the limit must be an integer that is not negative, not {limit!r}")
    return limit
