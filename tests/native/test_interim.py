"""Kernels that run as Python until they are compiled."""

import ctypes
import itertools
import os

import pytest
from csp.cases import KINDS, Case
from csp.search.test_subsolvers import staffing, tour

from prunus.csp import Model, maximum, no_overlap
from prunus.csp.engine.budget import Budget
from prunus.csp.search.portfolio import feasibility_jump, scheduler, subsolver
from prunus.csp.search.portfolio.branch_and_cut import BranchAndCut
from prunus.csp.search.portfolio.complete import CDCL
from prunus.csp.search.portfolio.cores import CoreGuided
from prunus.csp.search.portfolio.feasibility_jump import FeasibilityJump
from prunus.csp.search.portfolio.lns import LNS
from prunus.native import interim, kernel
from prunus.native.interim import interpreted
from prunus.native.primitives import popcount

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "2")))


@pytest.fixture
def both_ways(monkeypatch):
    """Check that some work gives the same from machine code and from Python."""
    stand_ins = {}

    def abort(error):
        pytest.exit(repr(error))

    def check(work):
        expected = work()
        with monkeypatch.context() as patch:
            patch.setattr(kernel, "_loaded", stand_ins)
            patch.setattr(kernel, "load", lambda function: interim._StandIn(function, abort))
            assert work() == expected and stand_ins

    return check


def figures(result):
    return result.status, result.objective, result.bound, result.nodes, result.conflicts


@pytest.mark.filterwarnings("ignore:no variable can be")
@pytest.mark.parametrize("kind", KINDS)
def test_python_searches_as_the_machine_code_does(both_ways, kind):
    def work(seed):
        case = Case(seed)
        case.model.require(KINDS[kind](case)[0])
        rows = case.model.table(limit=30).tolist()
        case.model.minimize(sum(x for x in case.variables if not x.labelled))
        return rows, figures(case.model.solve())

    both_ways(lambda: [work(seed) for seed in SEEDS])


def overflowing(word: int, places: int) -> int:
    word <<= places
    lowest = word & -word
    return popcount(word & (word - 1)) + (lowest < 0) + 2 * (word / (places - places) > 0)


def test_words_wrap_and_floats_divide_by_zero():
    plain, compiled = interpreted(overflowing), kernel.native(overflowing).call
    for word, places in itertools.product([0, 1, 3, -1, 2**63 - 1], [0, 1, 62, 63]):
        assert plain(word, places) == compiled(word, places)


def test_an_address_leads_to_the_machine_code_once_that_is_ready(monkeypatch):
    monkeypatch.setattr(interim, "interpreted", lambda function: lambda *words: -1)
    stand_in = interim._StandIn(overflowing, pytest.exit)
    kept = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)(stand_in.address)
    assert kept(7, 0) == -1
    stand_in.hand_over()
    assert kept(7, 0) == 4


@pytest.mark.parametrize("kind", [BranchAndCut, CoreGuided, FeasibilityJump, LNS])
def test_python_runs_each_subsolver_as_the_machine_code_does(both_ways, monkeypatch, kind):
    monkeypatch.setattr(feasibility_jump, "STEP", 1000)

    def work(model):
        component = subsolver.Component(model._problem(True), Budget(None), lambda: None)
        if kind is LNS:
            CDCL(component, 0).advance(10**6)
        own = kind(component, 0, 0)
        for _ in range(14):
            if not component.settled:
                own.advance(1000)
        return component.incumbent and component.incumbent.cost, component.bound, own.nodes

    both_ways(
        lambda: [work(make(seed)) for make, seed in [(staffing, 0), (staffing, 2), (tour, 0)]]
    )


def test_python_takes_every_turn_of_the_portfolio_as_the_machine_code_does(both_ways, monkeypatch):
    monkeypatch.setattr(scheduler, "_TURN", 300)
    monkeypatch.setattr(scheduler, "_OVERHEAD", 0)
    monkeypatch.setattr(scheduler, "_HEAD_START", 0)
    for name in ("_TICKS_TO_FLATTEN", "_TICKS_PER_TERM", "_UNLIKELY"):
        monkeypatch.setattr(subsolver, name, 0)

    def shop():
        model, lengths = Model(), [[31, 47, 22], [53, 18, 40], [26, 35, 61], [44, 29, 17]]
        starts = model.vars("start", (4, 3), range(300))
        for job, own in enumerate(lengths):
            model.require([starts[job, n] + own[n] <= starts[job, n + 1] for n in range(2)])
        for machine in range(3):
            steps = [(job, (job + machine) % 3) for job in range(4)]
            model.require(
                no_overlap([starts[at] for at in steps], [lengths[j][n] for j, n in steps])
            )
        model.minimize(maximum([starts[job, 2] + lengths[job][2] for job in range(4)]))
        return model

    def knapsack():
        model, weights = Model(), [23, 31, 29, 44, 53, 38, 63, 85, 89, 82]
        taken = model.vars("taken", 10, range(2))
        model.require(sum(w * x for w, x in zip(weights, taken, strict=True)) <= 200)
        model.maximize(sum((w + 10) * x for w, x in zip(weights, taken, strict=True)))
        return model

    both_ways(lambda: [figures(make().solve()) for make in (shop, knapsack)])
