"""The half of `Model` that states a problem: its variables, rules, objective and guidance."""

from __future__ import annotations

import copy
import difflib
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import chain
from numbers import Number
from typing import Any, Self, overload

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.arrays import Array, flat_array
from prunus.csp.model.domain import is_integer
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import Expression
from prunus.csp.model.frames import as_mapping, is_frame
from prunus.csp.model.functions import all_of
from prunus.csp.model.guidance import Guidance, Phase, hinted_positions, own_variables, phase_of
from prunus.csp.model.intervals import Interval, interval_of, resting
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.keys import keys_of
from prunus.csp.model.lazy_cells import Shifted
from prunus.csp.model.logic import And
from prunus.csp.model.objective import (
    Objective,
    Penalty,
    as_solved,
    expression_of,
    penalties_of,
    weighted,
)
from prunus.csp.model.operations import condition
from prunus.csp.model.predicates import Predicate
from prunus.csp.model.problem import Constraint, Problem, constraint_of, is_list, members_of
from prunus.csp.model.result import Result
from prunus.csp.model.survey import check_for_slips, linear_scope, require_within_limits, survey
from prunus.csp.model.user_predicates import UserPredicate, call_of, predicate, refresh
from prunus.csp.model.variables import Block, Variable, Variables


class ModelBuilder:
    """What `Model` holds, and the methods that change it."""

    __iter__ = None  # Or else Python would iterate by asking for `model[0]`.

    def __init__(self) -> None:
        self._variables = Variables()
        self._hard: list[Constraint] = []
        self._soft: list[Constraint] = []
        self._penalties: dict[Constraint, list[Penalty]] = {}
        self._weights: dict[str, Any] = {}
        """Those that each named soft constraint was last given."""
        self._names: set[str | None] = set()
        self._objective, self._sign = Objective(), 1
        self._intervals: dict[str, Interval] = {}
        self._ties: set[Constraint] = set()
        """The constraints that define intervals, and so cannot be removed."""
        self._phases: list[Phase] = []
        self._hints: dict[int, int] = {}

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
        block = self._declare(name, (), domain)
        return self._variables.member(block, block.start)

    @overload
    def vars(self, name: str, shape: int | tuple[int, ...], domain: Iterable[Any]) -> Array: ...

    @overload
    def vars(self, name: str, shape: Iterable[Any], domain: Iterable[Any]) -> KeyedArray: ...

    def vars(self, name: str, shape: Any, domain: Iterable[Any]) -> Any:
        """Declare an array of variables that have one domain, by position or by key.

        Args:
            name: A name that no other variable or array of this model has.
            shape: A length, or a tuple of lengths. Or keys: a list, a dict, a `range`, a pandas
                index or any other collection of them, or a tuple with a collection for each axis.
            domain: The possible values of each variable, as for `var`.

        Returns:
            For lengths an `Array`, which indexes, slices and broadcasts as NumPy's do. For keys a
            `KeyedArray`.

        Raises:
            ModelError: The shape is invalid, a key occurs twice, there would be too many variables,
                or as for `var`.
            TypeError: A key is not hashable, or as for `var`.
        """
        lengths = shape if isinstance(shape, tuple) else (shape,)
        if not all(isinstance(n, Number) for n in lengths):
            keys = keys_of(shape, name)
            self._declare(name, keys.shape, domain).keys = keys
        elif lengths and all(is_integer(n) and n >= 0 for n in lengths):
            self._declare(name, tuple(map(operator.index, lengths)), domain)
        else:
            raise ModelError(f"the shape of {name} must be a length or a tuple of them: {shape!r}")
        return self[name]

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
            duration: How long it is worked on. A mapping such as `{"saw": 4, "laser": 2}` is a
                choice of machines: `task.on("saw")` is then the interval for that machine's
                `no_overlap`, and `task.option` the key that is chosen.
            end: When it is over, so that the next task may begin.
            optional: Whether it may be left out, or the condition under which it takes place.
            calendar: A `Calendar` of the breaks in which it is not worked on, or a mapping with
                one for each option.

        Returns:
            The interval, with the expressions `start`, `duration`, `end` and `present`.

        Raises:
            ModelError: The name is taken, too little is given, or the duration can be negative.
            TypeError: A time is not an integer.
        """
        if isinstance(name, str) and (name in self._intervals or name in self._variables.by_name):
            raise ModelError(f"there is already an interval or a variable named {name!r}")
        choices = duration.values() if isinstance(duration, Mapping) else [duration]
        for given in start, *choices, end, optional:
            if isinstance(given, Expression):
                self._checked(given, None)
        parts = {"start": start, "duration": duration, "end": end}
        made, ties = interval_of(self.var, name, **parts, optional=optional, calendar=calendar)
        for tie in ties:
            self.require(tie)
            self._ties.add(self._hard[-1])
        self._intervals[name] = made
        return made

    def __getitem__(self, name: str) -> Any:
        """Return the variable, array or interval that was declared under a name.

        Raises:
            KeyError: There is none of that name.
        """
        if name in self._intervals:
            return self._intervals[name]
        block = self._variables.by_name[name]
        if not block.shape:
            return self._variables[block.start]
        indices = np.arange(block.start, block.stop).reshape(block.shape)
        cells = Array(Shifted(block.owner, block, indices, np.broadcast_to(0, block.shape)))
        return cells if block.keys is None else KeyedArray(block.keys, cells)

    @property
    def variables(self) -> list[Variable]:
        """Every single variable, in the order of declaration and of the columns of `table`."""
        return list(self._variables)

    def copy(self) -> Self:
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

    def prefer(self, rule: Any, *variables: Any, weight: Any = 1, name: str | None = None) -> None:
        """Add a soft constraint: each of its conditions that fails worsens the objective.

        Args:
            rule: A condition, several of them, or a function, as for `require`.
            *variables: If `rule` is a function, the variables whose values it takes. After a
                condition, the weight and then the name may stand here: `m.prefer(x < y, 2)`.
            weight: What each failed condition costs, a number of 0 or more. Several conditions
                may have a list or an array of weights, which broadcasts to their shape.
            name: What `Result.violated` calls the constraint. By default that is its text.

        Raises:
            ModelError: A weight is negative or above 2**60, the weights do not fit the conditions,
                or as for `require`.
            TypeError: As for `require`.
        """
        may_follow = variables and not callable(rule) and type(weight) is int and weight == 1
        if may_follow and _is_weight(variables[0]):
            weight, variables = variables[0], variables[1:]
            if name is None and len(variables) == 1 and isinstance(variables[0], str):
                name, variables = variables[0], ()
        rule, weights = weighted(rule, weight := _snapshot(weight))
        self._soft.append(built := self._constraint(rule, variables, name))
        self._penalties[built] = penalties_of(rule, built.condition, weights)
        if name is not None:
            self._weights[name] = weight

    def remove(self, *names: str) -> None:
        """Take out constraints, hard or soft. Their names can then be used again.

        Args:
            *names: Their names or, where they have none, their text as `explain` gives it. That
                may be one member of a list or an array, whose other members then stay.

        Raises:
            ModelError: There is no such constraint. None is removed then.
        """
        named = {name: self._named(name) for name in names}
        rests = self._without_members({name for name in names if not named[name]})
        gone = set(chain.from_iterable(named.values()))
        self._hard = [rests.get(each, each) for each in self._hard if each not in gone]
        self._soft = [each for each in self._soft if each not in gone]
        for each in gone:
            self._names.discard(each.given_name)
            self._penalties.pop(each, None)

    def replace(self, name: str, rule: Any, *variables: Any, weight: Any = None) -> None:
        """Put a new rule in the place of a named constraint, which stays hard or soft.

        Args:
            name: The name that the constraint was given.
            rule: A condition, several of them, or a function, as for `require`.
            *variables: If `rule` is a function, the variables whose values it takes.
            weight: For a soft constraint, as for `prefer`. By default it stays as it was.

        Raises:
            ModelError: No constraint has the name, a hard one is given a weight, or as for
                `require` and `prefer`. The old rule stays then.
            TypeError: As for `require`.
        """
        if name not in self._names:
            if not self._named(name):
                self._without_members({name})  # It raises if the name is misspelt.
            raise ModelError(f"`{name}` was given no name; remove it, and add the new rule")
        (old,) = self._named(name)
        if old not in self._penalties:
            if weight is not None:
                raise ModelError(f"{name!r} is a hard constraint, and so takes no weight")
            self._hard[self._hard.index(old)] = self._constraint(rule, variables, name, old)
            return
        weight = self._weights[name] if weight is None else _snapshot(weight)
        rule, weights = weighted(rule, weight)
        built = self._soft[self._soft.index(old)] = self._constraint(rule, variables, name, old)
        del self._penalties[old]
        self._penalties[built] = penalties_of(rule, built.condition, weights)
        self._weights[name] = weight

    def minimize(self, objective: Any, *more: Any) -> None:
        """Have `solve` look for the least value of an objective, in place of any earlier one.

        The weights of failed soft constraints are added to it.

        Args:
            objective: An expression, or any Python function that returns a number.
            *more: After an expression, further ones in order of rank: each decides only among
                solutions that tie in those before it. After a function, its arguments, as for
                `require`.

        Raises:
            TypeError: It is a list or a predicate, or the function cannot take the arguments.
            ModelError: It uses another model's variables, or is beyond the model's limits.
        """
        self._objective, self._sign = self._checked_objective(objective, *more), 1

    def maximize(self, objective: Any, *more: Any) -> None:
        """Have `solve` look for the greatest value of an objective, in place of any earlier one.

        The weights of failed soft constraints are taken off it.

        Args:
            objective: An expression or a function, as for `minimize`.
            *more: Further expressions in order of rank, or the function's arguments.

        Raises:
            TypeError: As for `minimize`.
            ModelError: As for `minimize`.
        """
        self._objective, self._sign = self._checked_objective(objective, *more), -1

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
                solution, or a mapping from variables or their names to values, or `None` to drop
                all hints.
            values: A value for each of the variables.

        Raises:
            ModelError: A value is outside its variable's domain, the numbers of values and
                variables differ, or a variable belongs to another model.
            TypeError: There are no `values`, and `variables` is no result or mapping.
            NoSolutionError: The result that was given has no solution.
        """
        if isinstance(variables, KeyedArray) and isinstance(some := as_mapping(values), Mapping):
            for key, value in some.items():  # They need not have every key.
                self.hint(variables[key], value)
            return
        if values is not ...:
            self._hints |= hinted_positions(self._variables, variables, values)
            return
        if variables is None:
            self._hints.clear()
            return
        given = variables._found() if isinstance(variables, Result) else as_mapping(variables)
        if not isinstance(given, Mapping):
            raise TypeError("hint takes variables and their values, or a solution or a mapping")
        for key, value in given.items():
            self.hint(self[key] if isinstance(key, str) else key, value)

    def _declare(self, name: str, shape: tuple[int, ...], domain: Iterable[Any]) -> Block:
        if isinstance(name, str) and name in self._intervals:
            raise ModelError(f"there is already an interval named {name!r}")
        return self._variables.declare(name, shape, domain)

    def _named(self, name: str) -> list[Constraint]:
        every = [each for each in (*self._hard, *self._soft) if each not in self._ties]
        if name in self._names:
            return [each for each in every if each.given_name == name]
        return [each for each in every if each.name == name]

    def _without_members(self, texts: set[str]) -> dict[Constraint, Constraint]:
        """What is left of each unnamed list that has some of these. Each must be in one."""
        rests, lacking = {}, set(texts)
        for each in self._hard if texts else ():
            if each.given_name is None and is_list(each.condition) and each not in self._ties:
                members = [(repr(member), member) for member in members_of(each.condition)]
                if found := texts.intersection(text for text, _ in members):
                    rests[each] = constraint_of(And(tuple(x for t, x in members if t not in found)))
                    lacking -= found
        for name in lacking:
            if any(tie.name == name for tie in self._ties):
                raise ModelError(f"`{name}` defines an interval, and so cannot be changed")
            near = difflib.get_close_matches(str(name), map(str, self._names), 1)
            hint = f"did you mean {near[0]!r}?" if near else "give it one with name=..."
            raise ModelError(f"there is no constraint named {name!r}; {hint}")
        return rests

    def _constraint(
        self, rule: Any, variables: tuple[Any, ...], name: str | None, old: Constraint | None = None
    ) -> Constraint:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a constraint's name must be a string, not {name!r}")
        if name in self._names and old is None:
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
        return any(isinstance(x, UserPredicate) for x in (*calls, *self._objective.predicates))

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

    def _checked_objective(self, first: Any, *more: Any) -> Objective:
        if callable(first):
            if not more:
                raise TypeError(
                    "a function as the objective is followed by its variables, "
                    "as in `minimize(lambda a, b: a / b, x, y)`"
                )
            found = self._checked_cost(call := call_of(first, more), "the objective")
            return Objective(function=call, predicates=found.predicates)
        ranks, predicates = tuple(map(expression_of, (first, *more))), list[Predicate]()
        for rank in ranks:
            cost = as_solved(rank)
            predicates += self._checked_cost(cost, "the objective").predicates
            check_for_slips(cost, self._variables)
        magnitude = 0 if ranks[0].labelled else Sum(ranks[:1], (1,)).magnitude()
        return Objective(ranks, None, predicates, magnitude)

    def _checked_cost(self, cost: Expression, what: str) -> Constraint:
        try:
            if cost.needs is not None:
                self._checked(cost.needs, None)
            return self._checked(cost, None)
        except ModelError as error:
            raise ModelError(f"in {what}: {error}") from None

    def _fines(self) -> list[Penalty]:
        return list(chain.from_iterable(map(self._penalties.__getitem__, self._soft)))

    def _has_plain_cost(self) -> bool:
        """Whether there is at most one integer expression to minimise, weights and all."""
        weights = map(operator.itemgetter(1), chain.from_iterable(self._penalties.values()))
        return self._objective.is_plain and set(map(type, weights)) <= {int}

    def _problem(
        self, with_cost: bool = False, over: Any = None, assumed: Sequence[Constraint] = ()
    ) -> Problem:
        """It is fit to be solved under what is `assumed`, which is not among its constraints."""
        objective = self._objective
        if not with_cost:  # An absent interval then counts once, and not for each of its times.
            problem = self._posed(assumed, over=over)
            rules = (each.condition for each in (*problem.constraints, *assumed))
            return problem.under([*map(constraint_of, resting(self._intervals.values(), rules))])
        if not (self._soft or objective.ranks or objective.function is not None):
            return self._posed(assumed)
        if not self._has_plain_cost():
            raise ModelError("this search takes one objective of integers; use `Model.solve`")
        terms: list[Any] = [(rank, self._sign) for rank in objective.ranks] + self._fines()
        cost = Sum(*zip(*terms, strict=True))  # type: ignore[arg-type]
        # Its parts are checked, and another walk would hold up a short solve.
        if objective.magnitude + sum(cost.coefficients[len(objective.ranks) :]) > MAX_MAGNITUDE:
            self._checked_cost(cost, "the objective with the weights of the soft constraints")
        return self._posed(assumed, objective, [cost], cost)

    def _posed(
        self,
        assumed: Sequence[Constraint],
        objective: Objective | None = None,
        defined: Sequence[Expression] = (),
        cost: Expression | None = None,
        over: Any = None,
    ) -> Problem:
        """With an `objective`, its predicates and those of the soft constraints are made ready."""
        needs = [constraint_of(each.needs) for each in defined if each.needs is not None]
        constraints = [*self._hard, *needs]
        predicates = [call for each in (*constraints, *assumed) for call in each.predicates]
        if objective is not None:
            predicates += objective.predicates
            predicates += [call for soft in self._soft for call in soft.predicates]
        refresh(predicates)
        indices = np.arange(len(self._variables))
        shown = None if over is None else own_variables(self._variables, over)
        guidance = Guidance(tuple(self._phases), dict(self._hints), shown)
        return Problem(self._variables, indices, constraints, cost, guidance)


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


def _snapshot(weight: Any) -> Any:
    """For `replace` to read again, whatever the user does with theirs."""
    if type(weight) is int:
        return weight
    return list(weight) if isinstance(weight, Iterator | ValuesView) else copy.copy(weight)


def _is_weight(value: Any) -> bool:
    """Whether it is a number or numbers, and not a second condition given by mistake."""
    if isinstance(value, list | tuple):
        return all(map(_is_weight, value))
    return isinstance(value, Number | range | Mapping | np.ndarray) or is_frame(value)


def _is_collection(rule: Any) -> bool:
    return isinstance(rule, Iterable) and not isinstance(rule, str) and not callable(rule)
