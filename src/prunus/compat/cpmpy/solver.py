"""CPMpy's interface to a solver."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from typing import Any, Self

from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.expressions.utils import flatlist
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus
from cpmpy.transformations.get_variables import get_variables

import prunus
from prunus import csp
from prunus.compat.cpmpy.counterparts import COUNTERPARTS
from prunus.compat.cpmpy.translation import Translator
from prunus.csp import Model, OutOfTime, Result, Solution, linear

_EXIT_STATUS = {
    "optimal": ExitStatus.OPTIMAL,
    "satisfied": ExitStatus.FEASIBLE,
    "unsatisfiable": ExitStatus.UNSATISFIABLE,
    "unknown": ExitStatus.UNKNOWN,
}


class CPM_prunus(SolverInterface):  # type: ignore[misc]
    """What `cpmpy.SolverLookup.get("prunus", model)` returns.

    Attributes:
        result: Prunus's own `Result` of the last `solve`, with the bound and the statistics.
    """

    supported_global_constraints = supported_reified_global_constraints = frozenset(COUNTERPARTS)

    @staticmethod
    def supported() -> bool:
        return True

    @classmethod
    def version(cls) -> str:
        return prunus.__version__

    def __init__(self, cpm_model: Any = None, subsolver: str | None = None) -> None:
        if subsolver is not None:
            raise ValueError(f"Prunus has no subsolver {subsolver!r}; `solve` takes a `method`")
        self.result: Result | None = None
        self._model = Model()
        self._translate = Translator(self._model, self._call_directly)
        self._objective: Any = None
        self._assumptions: list[Any] = []
        self._shown: list[Any] = []
        self._columns: list[Any] = []
        """Prunus's variable for each of `_shown`, which are the user's."""
        super().__init__(name="prunus", cpm_model=cpm_model)

    @property
    def native_model(self) -> Model:
        """The `prunus.csp.Model` that the constraints are posted to."""
        return self._model

    def solver_var(self, cpm_var: Any) -> Any:
        """Prunus's counterpart of a variable, or of any other expression."""
        return self._translate(cpm_var)

    def add(self, cpm_expr: Any) -> Self:
        """Post a constraint, or lists and arrays of them. `+=` does the same."""
        get_variables(cpm_expr, collect=self.user_vars)
        for constraint in self.transform(cpm_expr):
            self._model.require(self._translate(constraint))
        return self

    def _call_directly(self, constraint: Any) -> Any:
        if constraint.name not in csp.__all__:
            raise NotSupportedError(
                f"a DirectConstraint must name a function of prunus.csp, not {constraint.name!r}"
            )
        return constraint.callSolver(self, csp)

    def objective(self, expr: Any, minimize: bool) -> None:
        """Set the objective, an expression or a `FloatSum`, in place of any earlier one."""
        if isinstance(expr, FloatSum):
            terms = expr.vars
            native = linear(expr.coeffs.tolist(), self._translate(terms)) + expr.const
        else:
            terms, native = expr, self._translate.node(expr)
        (self._model.minimize if minimize else self._model.maximize)(native)
        get_variables(terms, collect=self.user_vars)
        self._objective = native

    def has_objective(self) -> bool:
        return self._objective is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        """Suggest values in place of any earlier ones. One outside its domain is passed over."""
        variables, values = flatlist([cpm_vars]), flatlist([vals])
        if len(variables) != len(values):
            raise ValueError(f"a hint got {len(values)} values for {len(variables)} variables")
        self._model.hint(None)
        for variable, value in zip(variables, values, strict=True):
            if value is not None and variable.lb <= value <= variable.ub:
                self._model.hint(self._translate(variable), int(value))

    def solve(
        self,
        time_limit: float | None = None,
        assumptions: Iterable[Any] | None = None,
        display: Any = None,
        **options: Any,
    ) -> bool:
        """Find a solution, or the best one, and give its values to the variables.

        Args:
            time_limit: In seconds. Compiling does not count towards it.
            assumptions: Boolean variables, or other conditions, that hold in this call only.
            display: Expressions to print, or a function to call, when the solution improves.
            **options: Further arguments of `prunus.csp.Model.solve`, such as `threads`.

        Returns:
            Whether a solution was found.

        Raises:
            KeyboardInterrupt: Ctrl-C came before there was one.
        """
        if time_limit is not None and not time_limit > 0:
            raise ValueError(f"the time limit must be positive, not {time_limit!r}")
        self._declare_user_variables()
        self._assumptions = [] if assumptions is None else flatlist(list(assumptions))
        if assumptions is not None:
            options["assume"] = self._translate(self._assumptions)
        displayed: list[Any] = []

        def show(result: Result) -> None:
            if result and displayed != [result.objective]:
                displayed[:] = [result.objective]
                self._assign(result.solution)
                self.print_display(display)

        if display is not None:
            options["progress"] = show
        result = self.result = self._model.solve(seconds=time_limit, **options)
        self._set_status(result.status, result.seconds)
        self._assign(result.solution)
        if display is not None:
            show(result)
        if result.interrupted and result.status == "unknown":
            raise KeyboardInterrupt  # CPMpy's conflict tools would take False for a proof.
        return bool(result)

    def get_core(self) -> list[Any]:
        """Assumptions of the last `solve` that conflict. With none, the constraints do."""
        if self.result is None or self.result.status != "unsatisfiable":
            raise ValueError("there is a core only once `solve` has proven there is no solution")
        core = set(self.result.core)
        return [each for each in self._assumptions if str(self._translate.node(each)) in core]

    def solveAll(
        self,
        display: Any = None,
        time_limit: float | None = None,
        solution_limit: int | None = None,
        call_from_model: bool = False,
        **options: Any,
    ) -> int:
        """Find every solution or, with an objective, every best one. The solver stays usable.

        Args:
            display: Expressions to print, or a function to call, for each solution.
            time_limit: In seconds.
            solution_limit: The most solutions to find.
            call_from_model: CPMpy passes this, and it makes no difference.
            **options: As for `solve`, which finds the first solution.

        Returns:
            How many were found. The status is `OPTIMAL` if those are all.

        Raises:
            NotSupportedError: The objective has fractions, whose ties rounding could hide.
        """
        if self._objective is not None and self._objective.labelled:
            raise NotSupportedError("solveAll needs an objective of integers; scale it up")
        if not self.solve(time_limit, **options):
            return 0
        first = self.result
        assert first is not None
        start = time.perf_counter() - first.seconds
        found, is_complete = 0, False
        if solution_limit != 0 and (self._objective is None or first.status == "optimal"):
            deadline = start + (math.inf if time_limit is None else time_limit)
            found, is_complete = self._enumerate(first, display, solution_limit, deadline)
        if not found:
            self._assign(None)
        status = "optimal" if is_complete else "satisfied" if found else "unknown"
        self._set_status(status, time.perf_counter() - start)
        return found

    def _enumerate(
        self, first: Result, display: Any, limit: int | None, deadline: float
    ) -> tuple[int, bool]:
        """How many solutions are as good as the first, and whether there are no more."""
        model = self._model.copy()
        model.require(self._translate(self._assumptions))
        if self._objective is not None:
            model.require(self._objective == first[self._objective])
        # A decomposition may add variables that the user's do not settle.
        over = None if len(self._columns) == len(model.variables) else self._columns
        found, seconds = 0, max(deadline - time.perf_counter(), 0)
        try:
            if display is None and limit is None:
                return model.count(seconds=seconds, over=over), True
            for solution in model.solutions(limit, seconds=seconds, over=over):
                found += 1
                self._assign(solution)
                self.print_display(display)
                if time.perf_counter() > deadline:  # Prunus does not count the display's time.
                    return found, False
        except OutOfTime as stopped:
            if not stopped.partial:
                self.print_display(display)  # The variables still hold the first solution.
            return stopped.partial or 1, False
        return found, found != limit

    def _declare_user_variables(self) -> None:
        if len(self._shown) != len(self.user_vars):
            self._shown = sorted(self.user_vars, key=lambda variable: variable.name)
            self._columns = self._translate(self._shown)

    def _assign(self, solution: Solution | None) -> None:
        self.objective_value_ = None
        if solution is None:
            for variable in self._shown:
                variable.clear()
            return
        for variable, value in zip(self._shown, solution[self._columns], strict=True):
            variable._value = bool(value) if variable.is_bool() else value
        if self._objective is not None and (value := solution[self._objective]) == int(value):
            self.objective_value_ = int(value)

    def _set_status(self, status: str, seconds: float) -> None:
        self.cpm_status = SolverStatus(self.name)
        self.cpm_status.exitstatus, self.cpm_status.solve_time = _EXIT_STATUS[status], seconds
