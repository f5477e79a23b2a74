"""An integer program that is written once, and stated in Prunus or in CP-SAT."""

import math
import sys
from functools import partial
from typing import NamedTuple

from benchmarks.common import timed
from prunus.csp import Model

SETTINGS = ("8 workers", "full LP", "default")
"""Those of CP-SAT's that suit a linear model."""

LEAN = {
    "no presolve": "num_workers:1 cp_model_presolve:false",
    "no presolve, probing, symmetry or LP": "num_workers:1 cp_model_presolve:false "
    "cp_model_probing_level:0 symmetry_level:0 linearization_level:0",
}
"""More of them, for models whose search takes less time than preparing it."""


class Answer(NamedTuple):
    cost: float
    """It is infinite if there is no solution."""
    proved: bool
    seconds: float

    def __str__(self):
        cost = "none" if self.cost == math.inf else f"{self.cost}{'*' * self.proved}"
        return f"{cost:>9} {self.seconds:6.3f} s"

    def rank(self):
        return self.cost, not self.proved, self.seconds


class Prunus:
    def __init__(self):
        self.model, self._declared = Model(), 0
        self.require, self.minimize = self.model.require, self.model.minimize
        self.hint = self.model.hint

    def integers(self, count, most=1):
        self._declared += 1
        return self.model.vars(f"x{self._declared}", count, range(most + 1)).tolist()

    def solve(self, seconds):
        result, spent = timed(partial(self.model.solve, seconds=seconds))
        cost = (result.objective or 0) if result else math.inf
        is_settled = result.status != "unknown" and result.objective == result.bound
        return Answer(cost, is_settled, spent)


class CpSat:
    def __init__(self):
        from ortools.sat.python import cp_model  # Not above: it would count towards our memory.

        self.model = cp_model.CpModel()
        self.require, self.minimize = self.model.add, self.model.minimize

    def integers(self, count, most=1):
        if most == 1:
            return [self.model.new_bool_var("") for _ in range(count)]
        return [self.model.new_int_var(0, most, "") for _ in range(count)]

    def hint(self, variables, values):
        for variable, value in zip(variables, values, strict=True):
            self.model.add_hint(variable, value)

    def solve(self, seconds, setting):
        return cp_sat_answer(self.model, seconds, setting)


def cp_sat_answer(model, seconds, setting, sign=1):
    """The cost is the objective times `sign`."""
    from benchmarks.cp_sat_models import cp_model, run_solver

    (solver, status), spent = timed(partial(run_solver, model, LEAN.get(setting, setting), seconds))
    if status == cp_model.MODEL_INVALID:
        sys.exit(f"CP-SAT refuses a model: {model.validate() or solver.solution_info()}")
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    cost = sign * round(solver.objective_value) if found else math.inf
    return Answer(cost, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE), spent)


def at_best(solve, settings, seconds):
    """The best answer and its setting. After a proof, the rest get no longer than that took."""
    answers = {}
    for setting in settings:
        answer = answers[setting] = solve(seconds, setting)
        seconds = min(seconds, answer.seconds) if answer.proved else seconds
    setting = min(answers, key=lambda name: answers[name].rank())
    return answers[setting], setting


def contradict(*answers):
    least = min(answer.cost for answer in answers)
    return any(answer.proved and answer.cost > least for answer in answers)


def require_agreement(name, *answers):
    if contradict(*answers):
        sys.exit(f"{name}: these answers contradict each other: {', '.join(map(str, answers))}")


def stated(program, solver=Prunus):
    program(stating := solver())
    return stating


def dot(factors, variables):
    return sum(factor * variable for factor, variable in zip(factors, variables, strict=True))


def race(name, program, seconds):
    """Our answer, CP-SAT's best, and the two in words. A star marks a proof."""
    ours = stated(program).solve(seconds)
    theirs, setting = at_best(stated(program, CpSat).solve, SETTINGS, seconds)
    require_agreement(name, ours, theirs)
    return ours, theirs, f"Prunus {ours}  CP-SAT {theirs}  {setting}"
