"""Prunus through CPMpy's interface to a solver, and through the tools that build on it."""

import itertools
import time

import cpmpy as cp
import numpy as np
import pytest
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.globalconstraints import GlobalConstraint
from cpmpy.solvers.solver_interface import ExitStatus
from cpmpy.tools import explain

from prunus.compat.cpmpy import CPM_prunus
from prunus.csp import Model, Result


def solver_of(*constraints, **objective):
    return cp.SolverLookup.get("prunus", cp.Model(list(constraints), **objective))


def test_cpmpy_finds_it_by_name_and_keeps_its_default():
    assert cp.SolverLookup.lookup("prunus") is CPM_prunus
    assert cp.SolverLookup.lookup() is not CPM_prunus
    x, b = cp.intvar(-5, 5), cp.boolvar()
    model = cp.Model(b.implies(x < 3), maximize=x + 4 * b)
    assert model.solve(solver="prunus", time_limit=60, seed=3)
    assert (x.value(), model.objective_value()) == (2, 6)
    assert b.value() is True
    assert model.status().exitstatus == ExitStatus.OPTIMAL


def test_constraints_and_objectives_come_between_solves():
    x, y = cp.intvar(0, 9, shape=2)
    solver = solver_of(x >= 2)
    assert solver.solve() and solver.status().exitstatus == ExitStatus.FEASIBLE
    solver += x + y == 12
    solver.minimize(x)
    assert solver.solve() and (solver.objective_value(), solver.result.bound) == (3, 3)
    solver.maximize(x * y)
    assert solver.solve() and solver.objective_value() == 36
    solver += y < 3
    assert solver.solve() is False
    assert solver.status().exitstatus == ExitStatus.UNSATISFIABLE
    assert (x.value(), solver.objective_value(), solver.get_core()) == (None, None, [])


def test_a_core_has_the_assumptions_that_conflict():
    a, b, c = cp.boolvar(shape=3)
    x = cp.intvar(0, 9)
    solver = solver_of(a.implies(x > 5), (~b).implies(x < 3), c.implies(x != 7))
    assert solver.solve(assumptions=[c, a, ~b]) is False
    assert {str(each) for each in solver.get_core()} == {str(a), str(~b)}
    assert solver.solve(assumptions={a, c}) and x.value() in (6, 8, 9)
    with pytest.raises(ValueError, match="only once"):
        solver.get_core()
    assert solver.solve(assumptions=[a, x == 4, True]) is False
    assert [str(each) for each in solver.get_core()] == [str(a), str(x == 4)]


def test_the_conflict_tools():
    x = cp.intvar(0, 2, shape=3, name="x")
    soft = [cp.AllDifferent(x), x[0] == x[1], cp.sum(x) >= 5, x[2] == 0, x[2] * x[2] > 0]
    conflicts = [{0, 1}, {0, 2}, {2, 3}, {3, 4}]
    corrections = [{0, 3}, {0, 2, 4}, {1, 2, 3}, {1, 2, 4}]

    def places(constraints):
        return {place for place, own in enumerate(soft) if any(own is c for c in constraints)}

    for tool in (explain.mus, explain.quickxplain):
        assert places(tool(soft, solver="prunus")) in conflicts
    assert places(explain.optimal_mus(soft, [], [9, 9, 2, 1, 3], "prunus", "prunus")) == {2, 3}
    assert places(explain.mss(soft, solver="prunus")) == {1, 2, 4}
    assert places(explain.mcs_grow(soft, [], solver="prunus")) in corrections
    found = [(kind, sorted(places(c))) for kind, c in explain.marco(soft, [], "prunus", "prunus")]
    expected = [("MUS", sorted(c)) for c in conflicts] + [("MCS", sorted(c)) for c in corrections]
    assert sorted(found) == sorted(expected)


def test_ctrl_c_is_not_taken_for_a_proof(monkeypatch):
    monkeypatch.setattr(Model, "solve", lambda *_, **__: Result(status="unknown", interrupted=True))
    with pytest.raises(KeyboardInterrupt):
        solver_of(cp.boolvar()).solve()


def test_all_solutions_leave_the_solver_as_it_was(capsys):
    x = cp.intvar(0, 3, shape=3)
    solver = solver_of(cp.sum(x) >= 1)
    assert solver.solveAll() == 63 and solver.status().exitstatus == ExitStatus.OPTIMAL
    assert sum(x.value()) >= 1
    assert solver.solveAll(solution_limit=5) == 5
    assert solver.status().exitstatus == ExitStatus.FEASIBLE
    assert solver.solveAll(assumptions=[x[0] == 0]) == 15
    solver.minimize(cp.sum(x))
    assert solver.solveAll(display=x) == 3
    assert sorted(capsys.readouterr().out.splitlines()) == ["[0, 0, 1]", "[0, 1, 0]", "[1, 0, 0]"]
    solver.maximize(x[0])
    assert solver.solveAll() == 16
    solver += cp.sum(x) == 0
    assert solver.solveAll() == 0 and solver.status().exitstatus == ExitStatus.UNSATISFIABLE


@pytest.mark.parametrize("display", [None, lambda: time.sleep(0.01)])
def test_all_solutions_stop_at_the_time_limit(display):
    solver = solver_of(cp.AllDifferent(cp.intvar(0, 30, shape=20)))
    assert solver.solveAll(display=display, time_limit=0.5) >= 1
    assert solver.status().exitstatus == ExitStatus.FEASIBLE


def test_the_display_sees_better_solutions_and_last_the_best():
    x = cp.intvar(0, 30, shape=6)
    gaps = [b - a for a, b in itertools.combinations(x, 2)]
    solver, seen = solver_of(cp.IncreasingStrict(x), cp.AllDifferent(gaps), minimize=x[-1]), []
    assert solver.solve(display=lambda: seen.append(x[-1].value()))
    assert seen == sorted(set(seen), reverse=True) and seen[-1] == 17


def test_hints_replace_earlier_ones():
    x, b = cp.intvar(0, 99, shape=2), cp.boolvar()
    solver = solver_of(b.implies(x[0] != x[1]))
    solver.solution_hint([x, ~b], [np.array([41, 17]), False])
    assert solver.solve() and (*x.value(), b.value()) == (41, 17, True)
    solver.solution_hint(x, [500, 23])
    assert solver.solve() and x[1].value() == 23 and x[0].value() != 41


def test_direct_constraints_are_conditions():
    x, y = cp.intvar(0, 1, shape=3), cp.intvar(0, 1, shape=3)
    apart = cp.DirectConstraint("no_overlap_2d", (x, y, 1, 1))
    assert solver_of(apart).solveAll() == 4 * 3 * 2
    assert solver_of(~apart).solveAll() == 4**3 - 4 * 3 * 2
    n = cp.intvar(0, 99)
    mirrored = cp.DirectConstraint("predicate", (lambda k: str(k) == str(k)[::-1], n + 100), [0])
    assert solver_of(mirrored).solveAll() == 10
    with pytest.raises(NotSupportedError, match="AddCircuit"):
        solver_of(cp.DirectConstraint("AddCircuit", x))


class Composite(GlobalConstraint):
    def __init__(self, number):
        super().__init__("composite", (number,))

    def decompose(self):
        a, b = cp.intvar(1, 12, shape=2)
        return [a > 1, b > 1], [a * b == self.args[0]]


def test_the_variables_of_a_decomposition_do_not_repeat_solutions():
    assert solver_of(Composite(cp.intvar(1, 12))).solveAll() == 6


def test_a_decomposition_does_not_force_an_argument_to_be_defined():
    x = cp.intvar(0, 3)
    assert solver_of((x == 0) | Composite(12 // x)).solveAll() == 4


@pytest.mark.parametrize("first, count", [(0, 3), (-1, 4)])
def test_nesting_beyond_the_limit_of_a_model(first, count):
    following = cp.cpm_array([1, 2, 0])
    place = start = cp.intvar(first, 2)
    for _ in range(120):
        place = following[place]
    assert solver_of((place == start) | (start < 0)).solveAll() == count
    assert solver_of(place >= 0).solveAll() == 3


def test_variables_of_one_name_are_one_variable():
    assert solver_of(cp.intvar(0, 5, name="x") > 2, cp.intvar(0, 5, name="x") < 4).solveAll() == 1


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="positive"):
        solver_of().solve(time_limit=0)
    with pytest.raises(ValueError, match="subsolver"):
        cp.SolverLookup.get("prunus:lns")
    with pytest.raises(TypeError, match="num_workers"):
        solver_of().solve(num_workers=8)


def test_an_undefined_test_takes_the_other_branch():
    x, b = cp.intvar(0, 2), cp.boolvar()
    assert solver_of(cp.IfThenElse(2 // x == 1, b, ~b)).solveAll() == 3


def test_an_objective_of_floats():
    x, b = cp.intvar(0, 3), cp.boolvar()
    solver, worth = solver_of(x + b <= 3), cp.FloatSum([0.25, -1 / 3], [x, ~b], const=1.5)
    solver.maximize(worth)
    assert solver.solve() and solver.status().exitstatus == ExitStatus.OPTIMAL
    assert (x.value(), b.value(), worth.value(), solver.objective_value()) == (2, True, 2.0, 2)
    solver.minimize(worth)
    assert solver.solve() and worth.value() == pytest.approx(1.5 - 1 / 3)
    assert solver.objective_value() is None
    with pytest.raises(NotSupportedError, match="integers"):
        solver.solveAll()


def test_automata_with_tuples_as_states_or_with_a_choice():
    word, even, odd = cp.boolvar(shape=3), (0, "even"), (1, "odd")
    parity = [(even, 0, even), (even, 1, odd), (odd, 0, odd), (odd, 1, even)]
    assert solver_of(cp.Regular(word, parity, even, [odd])).solveAll() == 4
    ends_in_one = [("a", 0, "a"), ("a", 1, "a"), ("a", 1, "b")]
    assert solver_of(cp.Regular(word, ends_in_one, "a", ["b"])).solveAll() == 4


def test_constants_in_numpy_arrays():
    x, y = cp.intvar(-1, 3, shape=2)
    grid = cp.cpm_array(np.arange(6).reshape(2, 3))
    assert solver_of(grid[x, y] >= 2, grid[1, y] != 4).solveAll() == 3
    assert solver_of(cp.Among([x, y], np.array([0, 2])) == 2).solveAll() == 4
    assert solver_of(cp.AllDifferentExceptN([x, y], np.array([0, 2]))).solveAll() == 22
    assert solver_of(cp.Inverse([x, y], np.array([1, 0]))).solveAll() == 1
    assert solver_of(cp.Table([x, y], np.zeros((0, 2), int))).solveAll() == 0
    assert solver_of(cp.InDomain(x, [])).solveAll() == 0
