"""The portfolio, limits, interruptions, parts, and explanations of larger models."""

import gc
import itertools
import signal
import threading

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, Case

from prunus.csp import (
    Interrupted,
    Model,
    ModelError,
    NoSolutionError,
    OutOfTime,
    all_different,
    maximum,
    no_overlap,
)
from prunus.csp.engine.budget import Budget, Stopped
from prunus.csp.problems import queens
from prunus.csp.search.components import split
from prunus.csp.search.portfolio import complete, incomplete, scheduler


def endless():
    """Solutions come at once, and a proof never."""
    m = Model()
    marks = m.vars("marks", 18, range(1000))
    m.require(marks[:-1] < marks[1:])
    m.require(all_different(b - a for a, b in itertools.combinations(marks, 2)))
    m.minimize(marks[-1])
    return m


def roster(people, days, most):
    m = Model()
    works = m.vars("works", (people, days), range(2))
    for person, shifts in enumerate(works):
        m.require(shifts.sum() <= most, name=f"limit {person}")
        m.require(shifts[:-2] + shifts[1:-1] + shifts[2:] <= 2, name=f"rest {person}")
    for day, staff in enumerate(works.T):
        m.require(staff.sum() >= people // 2, name=f"cover {day}")
    return m


def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_best_solution(first_ctrl_c, threads):
    seen = []

    def progress(result):
        if result.solution is not None:
            seen.append(result.objective)
            if len(seen) == 1:
                ctrl_c()

    result = endless().solve(progress=progress, threads=threads)
    assert (result.status, result.interrupted) == ("satisfied", True)
    assert result.bound <= result["marks"][-1] == result.objective <= seen[0]


def test_ctrl_c_while_counting(first_ctrl_c):
    with pytest.raises(Interrupted) as stop:
        queens(18).count(progress=lambda count: count and ctrl_c())
    assert stop.value.partial > 0


def test_out_of_time_carries_what_there_is():
    m = queens(18)
    next(m.solutions())
    with pytest.raises(OutOfTime) as late:
        m.count(seconds=0.5)
    assert late.value.partial > 0
    with pytest.raises(OutOfTime) as late:
        m.table(seconds=0.5)
    assert late.value.partial.shape[1] == 18 < len(late.value.partial)
    read = []
    with pytest.raises(TimeoutError) as late:
        read.extend(m.solutions(seconds=0.5))
    assert late.value.partial == len(read) > 0


def test_the_objective_is_not_walked_before_the_clock_is_watched(monkeypatch):
    m = endless()
    m.prefer(m["marks"][0] == 3)
    monkeypatch.setattr("prunus.csp.model.builder.survey", None)
    problem = m._problem(with_cost=True)
    with pytest.raises(Stopped):
        split(problem, Budget(0))


def test_the_objective_and_the_weights_together_keep_within_the_limit():
    m = Model()
    x = m.var("x", range(2))
    m.minimize(2**59 * x)
    m.prefer(x == 1, weight=2**59)
    assert m.solve().objective == 2**59
    m.prefer(x == 0)
    with pytest.raises(ModelError, match="with the weights"):
        m.solve()


def test_full_collections_wait_for_a_near_deadline_but_not_for_ever(monkeypatch):
    def thresholds(seconds):
        with Budget(seconds).punctual():
            return gc.get_threshold()

    usual = gc.get_threshold()
    monkeypatch.setattr("prunus.csp.model.runtime._delay", 0)
    assert thresholds(1)[2] > usual[2]
    assert thresholds(60) == thresholds(None) == gc.get_threshold() == usual
    monkeypatch.setattr("prunus.csp.model.runtime._delay", 60)
    assert thresholds(1) == usual


def test_a_subsolver_that_runs_out_of_room_leaves_the_rest_to_go_on(monkeypatch):
    def outgrow(*_):
        raise MemoryError

    monkeypatch.setattr(complete.EarliestStart, "advance", outgrow)
    assert queens(8).solve()
    monkeypatch.setattr(complete.CDCL, "advance", outgrow)
    assert queens(8).solve(seconds=600)
    with pytest.raises(MemoryError):
        queens(8).solve()


def test_no_time_gives_no_answer():
    result = endless().solve(seconds=0)
    assert (result.status, result.objective, result.solution) == ("unknown", None, None)
    with pytest.raises(NoSolutionError, match="stopped"):
        result["marks"]
    with pytest.raises(OutOfTime) as late:
        endless().explain(seconds=0)
    assert late.value.partial is None


def test_a_hung_predicate_holds_up_neither_this_solve_nor_the_next():
    release, m = threading.Event(), Model()
    m.require(lambda a: release.wait(), m.var("x", range(3)))
    try:
        assert m.solve(seconds=0.05).status == "unknown"
        assert queens(6).solve().status == "satisfied"
    finally:
        release.set()


def test_solutions_are_found_as_they_are_read():
    m = Model()
    x = m.vars("x", 50, range(10**9))
    m.require(all_different(x))
    assert len({tuple(s[x]) for s in itertools.islice(m.solutions(), 300)}) == 300
    assert len(list(m.solutions(limit=7))) == len(m.table(limit=7)) == 7
    assert list(m.solutions(0)) == []
    assert m.table(limit=0).shape == (0, 50)


def test_parts_are_counted_and_solved_apart():
    m = Model()
    x = m.vars("x", (100, 2), range(10))
    m.require(x[:, 0] + 3 < x[:, 1])
    m.vars("free", 3, range(10**9))
    assert m.count() == 21**100 * 10**27
    assert len(np.unique(m.table(limit=1000), axis=0)) == 1000
    assert m.solve().status == "satisfied"
    with pytest.raises(ModelError, match="limit"):
        m.table()
    m.maximize(x.sum() + 5)
    result = m.solve()
    assert (result.status, result.objective) == ("optimal", 1405)


def test_a_part_with_no_solution_ends_an_endless_count():
    m = endless()
    m.require(all_different(m.vars("y", 30, range(29))), name="pigeons")
    assert m.count() == len(m.table()) == 0
    assert list(m.solutions()) == []
    assert m.explain() == ["pigeons"]


def test_a_model_with_no_variables():
    m = Model()
    assert (m.solve().status, m.count(), m.table().shape, m.explain()) == (
        "satisfied",
        1,
        (1, 0),
        [],
    )
    m.require(1 > 2, name="never")
    assert (m.solve().status, m.count(), m.explain()) == ("unsatisfiable", 0, ["never"])


@pytest.mark.parametrize("method", scheduler.METHODS)
def test_soft_constraints_worsen_the_objective(method, monkeypatch):
    monkeypatch.setattr(incomplete, "_PATIENCE", 2_000_000)
    m = Model()
    x, y = m.vars("x", 2, range(6))
    m.require(x + y <= 7)
    m.prefer(x == y, weight=3, name="even")
    m.prefer(lambda a: a < 2, x, weight=1, name="small")
    m.maximize(2 * x + y)
    result = m.solve(method=method)
    assert (result.objective, result[x], result.violated) in (
        (8, 5, ("even", "small")),
        (8, 3, ("small",)),
    )
    assert (result.status == "optimal") == (method not in scheduler.LOCAL_METHODS)


def test_a_seed_repeats_a_run():
    def run(seed):
        result = queens(40).solve(seed=seed)
        return result["q"].tolist(), result.nodes

    assert run(1) == run(1) != run(2)


def test_solves_in_several_threads_do_not_disturb_each_other():
    m, counts = queens(9), []
    threads = [threading.Thread(target=lambda: counts.append(m.count())) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counts == [352] * 4


def test_a_predicate_that_changes_its_mind_is_caught():
    m, calls = Model(), itertools.count()
    m.require(lambda a: next(calls) < 3, m.var("x", range(3)), name="fickle")
    with pytest.raises(RuntimeError, match="fickle"):
        m.solve()


@pytest.mark.parametrize("arguments", [{"method": "magic"}, {"threads": 0}, {"seconds": -1}])
def test_bad_arguments(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        queens(4).solve(**arguments)


def test_a_cycle_of_precedences_on_wide_domains():
    m = Model()
    x = m.vars("x", 3, range(10**15))
    switch = m.var("switch", range(2))
    m.require(x[:-1] < x[1:])
    m.require(switch.implies(x[2] < x[0]), name="back")
    m.maximize(switch)
    assert m.solve().objective == 0
    m.require(switch == 1, name="on")
    assert m.explain() == ["x[0] < x[1]", "x[1] < x[2]", "back", "on"]


def test_bounds_that_creep_do_not_fill_the_trail():
    m = Model()
    x, y = m.vars("x", 2, range(2, 10**9))
    m.require(x * y == 3_000_017 * 2_999_999)
    assert sorted(m.table().tolist()) == [[2_999_999, 3_000_017], [3_000_017, 2_999_999]]


def test_too_few_people_is_proven_and_explained():
    assert roster(12, 14, 7).solve().status == "satisfied"
    m = roster(12, 13, 6)
    assert m.solve().status == "unsatisfiable"
    names = [*(f"limit {person}" for person in range(12)), *(f"cover {day}" for day in range(13))]
    assert m.explain() == names


def test_pairwise_differences_are_seen_as_a_whole():
    m = Model()
    m.require(a != b for a, b in itertools.combinations(m.vars("x", 20, range(19)), 2))
    assert m.solve().status == "unsatisfiable"


def test_many_tasks_on_one_machine():
    durations = np.random.default_rng(0).integers(1, 9, 300)
    m = Model()
    starts = m.vars("start", 300, range(int(durations.sum())))
    m.require(no_overlap(starts, durations))
    m.require(maximum(starts + durations) <= durations.sum())
    assert m.solve().status == "satisfied"


def optimisation(seed):
    case, oracles = Case(seed), []
    for kind in case.random.sample([name for name in KINDS if name not in ("labels", *LARGE)], 2):
        condition, holds = KINDS[kind](case)
        case.model.require(condition)
        oracles.append(holds)
    factors = [case.random.randint(-5, 5) for _ in case.variables]
    case.model.minimize(sum(c * x for c, x in zip(factors, case.variables, strict=True)))
    solutions = [v for v in case.assignments() if all(holds(v) for holds in oracles)]
    return case.model, min((int(np.dot(factors, v)) for v in solutions), default=None)


@pytest.mark.parametrize("threads", [1, 3])
def test_every_subsolver_at_once_finds_the_optimum(monkeypatch, threads):
    for name in ("_TURN", "_HEAD_START", "_OVERHEAD"):
        monkeypatch.setattr(scheduler, name, 20)
    for seed in range(120):
        model, best = optimisation(seed)
        result = model.solve(threads=threads, seed=seed)
        assert (result.objective, result.bound) == (best, best), seed
