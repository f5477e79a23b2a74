"""Checks of the engine on any small model, against a list of its solutions."""

import os
import random
from collections import Counter

import numpy as np

from prunus.csp.engine import flat
from prunus.csp.engine.budget import Budget
from prunus.csp.engine.cdcl.domains import at_most, is_false, is_true
from prunus.csp.engine.cdcl.explanations import explain, explain_conflict, locate
from prunus.csp.engine.cdcl.layout import DECISION, EXHAUSTED, PAUSED, RUNNING, SOLVED, Engine
from prunus.csp.engine.cdcl.levels import backtrack, decide
from prunus.csp.engine.cdcl.propagation import propagate
from prunus.csp.engine.propagators import linear_rows
from prunus.csp.search.encoding import Encoding
from prunus.csp.transform import tabulation
from prunus.csp.transform.constraints import extensional, scheduling
from prunus.csp.transform.presolve import passes
from prunus.native.kernel import native

PROPAGATE, DECIDE, BACKTRACK, EXPLAIN, EXPLAIN_DEAD_END, LOCATE, IS_OPEN = range(7)
NEVER = 10**9
SEEDS = range(int(os.environ.get("PRUNUS_CASES", "35")))


def vary(monkeypatch, seed):
    """Small cases would all be tabulated, and all have holes. Lower the limits for some seeds."""
    monkeypatch.undo()
    if seed % 2:
        for name in ("_CHEAP_CELLS", "_CALLED_CELLS", "_UNTRACED_CELLS", "_ENUMERATED_CELLS"):
            monkeypatch.setattr(tabulation, name, 0)
    if seed % 3 == 0:
        monkeypatch.setattr(scheduling, "_MOST_ORDERED", 0)
        monkeypatch.setattr(linear_rows, "SHORT", 0)
    if seed % 4:
        monkeypatch.setattr(passes, "FEWEST_TERMS", 0)
    if seed % 5 == 0:
        monkeypatch.setattr(flat, "WIDEST_WITH_HOLES", 0)
        monkeypatch.setattr(extensional, "WIDEST_WITH_HOLES", 0)


def check(case, oracle, seed, penalty=lambda values: 0):
    """Count, solve, explain and optimise. `penalty` is what the soft constraints cost."""
    model = case.model
    expected = Counter(values for values in case.assignments() if oracle(values))
    encoding = lower(model, enumerating=True)
    rows = assignments(encoding, lambda: False)
    assert Counter(decoded(encoding, rows)) == expected
    for learning in (lambda: True, lambda: case.random.random() < 0.5):
        assert Counter(decoded(encoding, assignments(encoding, learning))) == expected
    Walk(encoding, rows, seed).run(dives=8)
    encoding = lower(model, assuming=True)
    rows = assignments(encoding, lambda: False)
    assert set(decoded(encoding, rows)) == set(expected)
    Walk(encoding, rows, seed).run(dives=4)

    assert Counter(map(tuple, model.table().tolist())) == expected
    assert model.count() == len(expected)
    assert (model.explain() == []) == bool(expected)

    numeric = [(case.random.randint(-3, 3), x) for x in case.variables if not x.labelled]
    model.minimize(sum(c * x for c, x in numeric))
    costs = {v: sum(c * v[x.index] for c, x in numeric) + penalty(v) for v in expected}
    encoding = lower(model, with_cost=True)
    best = min(costs.values(), default=None)
    assert least_cost(encoding, True, costs) == least_cost(encoding, False, costs) == best
    assert model.solve().objective == best
    for values in case.random.sample(list(costs), min(len(costs), 4)):
        assert completed_cost(encoding, case.variables, values, costs) <= costs[values]


def drive(e: Engine, command: int, a: int, b: int) -> int:
    """The steps of the search, one at a time."""
    if command == PROPAGATE:
        e.status, e.tick_limit = RUNNING, e.ticks + NEVER
        return int(propagate(e))
    if command == DECIDE:
        decide(e, (a, b), 0.5)
    elif command == BACKTRACK:
        backtrack(e, a)
    elif command == EXPLAIN:
        explain(e, a, b)
    elif command == EXPLAIN_DEAD_END:
        explain_conflict(e)
    elif command == LOCATE:
        return locate(e, (a, b))[0] if is_true(e, (a, b)) else NEVER
    elif command == IS_OPEN:
        return int(not is_true(e, (a, b)) and not is_false(e, (a, b)))
    return 0


def lower(model, with_cost=False, **options):
    return Encoding(model._problem(with_cost), Budget(None), **options)


def assignments(encoding, learning):
    """Of all the engine's variables, a row for each solution. `learning` says when to learn."""
    solver, rows = encoding.enumerator(), []
    solver.engine.restart_unit = solver.engine.next_restart = 2
    solver.engine.learned_limit = 3
    solver.engine.primary = encoding.flat.variables - 1
    room = solver._hold("rows", np.empty((512, solver.engine.primary), np.int64))
    status = PAUSED
    while status != EXHAUSTED:
        solver.engine.row_count, solver.engine.row_limit = 0, len(room)
        solver.set_learning(learning())
        status = solver.search(1500)
        rows.append(room[: solver.engine.row_count].copy())
    return np.insert(np.concatenate(rows), 0, 0, axis=1)


def decoded(encoding, rows):
    variables, indices = encoding.problem.variables, encoding.problem.indices
    codes = variables.codes(indices, rows[:, 1 : len(indices) + 1].T)
    return [tuple(row) for row in variables.values(codes).T.tolist()]


def checked_cost(encoding, solver, costs):
    values = solver.values()
    assert encoding.cost_of(values) == costs[decoded(encoding, values[None])[0]]
    return encoding.cost_of(values)


def least_cost(encoding, learning, costs):
    solver, best = encoding.solver(learning=learning), None
    while (status := solver.search(5000)) != EXHAUSTED:
        if status == SOLVED:
            best = checked_cost(encoding, solver, costs)
            solver.engine.goal = at_most(encoding.cost, best - 1)
    return best


def completed_cost(encoding, variables, values, costs):
    """Of what the engine makes of a solution that some other search has found."""
    positions = [x.domain.index(value) for x, value in zip(variables, values, strict=True)]
    solver = encoding.solver_at(np.array(positions, np.int64))
    assert solver.search(NEVER) == SOLVED
    return checked_cost(encoding, solver, costs)


def holds(literal, rows):
    head, value = literal
    if head >= 0:
        return rows[:, head >> 1] * (-1 if head & 1 else 1) >= value
    return (rows[:, ~head >> 1] == value) == bool(head & 1)


class Walk:
    """Random decisions. Every reason must be true in time, and imply its conclusion."""

    def __init__(self, encoding, solutions, seed):
        self.solver, self.flat = encoding.solver(learning=True), encoding.flat
        self.e, self.solutions, self.random = self.solver.engine, solutions, random.Random(seed)
        self.explained = 0

    def do(self, command, a=0, b=0):
        return native(drive).call(self.e.address, command, a, b)

    def run(self, dives):
        if self.e.status == EXHAUSTED or not self.do(PROPAGATE):
            assert not len(self.solutions)
            return
        for _ in range(dives):
            self.dive(self.solutions)

    def dive(self, solutions):
        literal = self.open_literal()
        if literal is None:
            assert len(solutions) == 1
            return
        before, level, start = self.state(), self.e.level, self.e.size
        self.do(DECIDE, *literal)
        solutions = solutions[holds(literal, solutions)]
        consistent = self.do(PROPAGATE)
        for index in range(start, self.e.size):
            self.check_entry(index, solutions)
        if consistent:
            self.dive(solutions)
        else:
            assert not self.meeting(self.premises(EXPLAIN_DEAD_END, self.e.size)).any()
            assert not len(solutions)
        self.do(BACKTRACK, level)
        assert self.state() == before

    def check_entry(self, index, solutions):
        entry = self.e.trail[index]
        assert holds((entry.head, entry.value), solutions).all()
        if entry.cause != DECISION:
            need = (
                self.random.randint(entry.old + 1, entry.value) if entry.head >= 0 else entry.value
            )
            premises = self.premises(EXPLAIN, index, need)
            assert holds((entry.head, need), self.solutions[self.meeting(premises)]).all()
            self.explained += 1

    def premises(self, command, index, need=0):
        start = self.e.premise_count
        self.do(command, index, need)
        premises = [self.e.premises[place] for place in range(start, self.e.premise_count)]
        self.e.premise_count = start
        assert all(self.do(LOCATE, *premise) < index for premise in premises)
        return premises

    def meeting(self, premises):
        met = np.ones(len(self.solutions), bool)
        for premise in premises:
            met &= holds(premise, self.solutions)
        return met

    def open_literal(self):
        lows = self.solver.lows
        unfixed = np.flatnonzero(lows[0::2] + lows[1::2]).tolist()
        while unfixed:
            variable = self.random.choice(unfixed)
            value = self.random.randint(lows[2 * variable], -lows[2 * variable + 1])
            choices = [(2 * variable, value), (2 * variable + 1, -value)]
            if variable in self.flat.holes:
                choices += [(~(2 * variable), value), (~(2 * variable + 1), value)] * 2
            if self.do(IS_OPEN, *(literal := self.random.choice(choices))):
                return literal
        return None

    def state(self):
        kept = self.solver._kept
        return kept["lows"].tolist(), kept["present"].tolist(), self.e.saved_count
