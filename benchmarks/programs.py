"""An integer program that is written once, and stated in Prunus or in CP-SAT."""

import math
import sys
from functools import partial
from typing import NamedTuple

from benchmarks.common import timed
from prunus.csp import Model

SETTINGS = ("8 workers", "full LP", "default")
"""Those of CP-SAT's that suit a linear model."""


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

    def integers(self, count, most=1):
        self._declared += 1
        return self.model.vars(f"x{self._declared}", count, range(most + 1)).tolist()

    def solve(self, seconds):
        result, spent = timed(partial(self.model.solve, seconds=seconds))
        cost = result.objective if result else math.inf
        return Answer(cost, result.status in ("optimal", "unsatisfiable"), spent)


class CpSat:
    def __init__(self):
        from ortools.sat.python import cp_model  # Not above: it would count towards our memory.

        self.model = cp_model.CpModel()
        self.require, self.minimize = self.model.add, self.model.minimize

    def integers(self, count, most=1):
        if most == 1:
            return [self.model.new_bool_var("") for _ in range(count)]
        return [self.model.new_int_var(0, most, "") for _ in range(count)]

    def solve(self, seconds, setting):
        from benchmarks.cp_sat_models import cp_model, run_solver

        (solver, status), spent = timed(partial(run_solver, self.model, setting, seconds))
        found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        cost = round(solver.objective_value) if found else math.inf
        return Answer(cost, status in (cp_model.OPTIMAL, cp_model.INFEASIBLE), spent)

    def solve_at_best(self, seconds):
        """Its best answer and the setting. After a proof, the rest get no longer than that took."""
        answers = {}
        for setting in SETTINGS:
            answer = answers[setting] = self.solve(seconds, setting)
            seconds = min(seconds, answer.seconds) if answer.proved else seconds
        setting = min(answers, key=lambda name: answers[name].rank())
        return answers[setting], setting


def stated(program, solver=Prunus):
    program(stating := solver())
    return stating


def dot(factors, variables):
    return sum(factor * variable for factor, variable in zip(factors, variables, strict=True))


def race(name, program, seconds):
    """Our answer, CP-SAT's best, and the two in words. A star marks a proof."""
    ours = stated(program).solve(seconds)
    theirs, setting = stated(program, CpSat).solve_at_best(seconds)
    if any(a.proved and b.cost < a.cost for a, b in ((ours, theirs), (theirs, ours))):
        sys.exit(f"{name}: Prunus says {ours}, but CP-SAT says {theirs}")
    return ours, theirs, f"Prunus {ours}  CP-SAT {theirs}  {setting}"
