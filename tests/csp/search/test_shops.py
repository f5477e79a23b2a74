"""The dispatch and the tabu search alone, on shops stated in many ways, against the engine."""

import random
from collections import defaultdict

import pytest

from prunus.csp import Calendar, Model, alternative, cumulative, element, maximum, no_overlap
from prunus.csp.engine.budget import Budget
from prunus.csp.problems.scheduling import FlexibleJobShop
from prunus.csp.search.encoding import Encoding
from prunus.csp.search.local.schedules import dispatch
from prunus.csp.search.local.tabu_search import improve
from prunus.csp.search.portfolio.complete import CDCL, EarliestStart
from prunus.csp.search.portfolio.scheduler import advance
from prunus.csp.search.portfolio.shops import find_shop
from prunus.csp.search.portfolio.subsolver import Component
from prunus.csp.search.portfolio.tabu import DisjunctiveGraph, TabuSearch
from prunus.csp.transform.constraints import scheduling
from prunus.native.kernel import native

BREAKS = [(at, at + 2) for at in range(9, 300, 13)]


def random_jobs(seed, jobs=4, steps=3, machines=3):
    chance = random.Random(seed)

    def step():
        return {
            x: chance.randint(1, 9) for x in chance.sample(range(machines), chance.randint(1, 3))
        }

    return [[step() for _ in range(steps)] for _ in range(jobs)]


def by_flags(m, name, step, times):
    start, flags = m.var(name, times), m.vars(f"{name} on", len(step), range(2))
    m.require(flags.sum() == 1)
    lengths = flags * list(step.values())
    return start, start + lengths.sum(), [(start, length) for length in lengths]


def by_number(m, name, step, times):
    start, machine = m.var(name, times), m.var(f"{name} on", list(step))
    duration = element(step, machine)
    return start, start + duration, [(start, (machine == x) * duration) for x in step]


def by_mapping(m, name, step, times, calendar=None):
    task = m.interval(name, start=times, duration=step, calendar=calendar)
    return task.start, task.end, list(task.options.values())


def by_alternative(m, name, step, times, tie=alternative):
    task = m.interval(name, start=times, end=times)
    own = [m.interval(f"{name}@{x}", start=times, duration=step[x], optional=True) for x in step]
    m.require(tie(task, own))
    return task.start, task.end, own


def implications(task, options):
    same = [x.present.implies((x.start == task.start) & (x.end == task.end)) for x in options]
    return [sum(x.present for x in options) == 1, *same]


def apart(tasks, **options):
    given = zip(*tasks, strict=True) if isinstance(tasks[0], tuple) else [tasks]
    return no_overlap(*given, **options)


def with_setups(tasks):
    chance = random.Random(len(tasks))
    return apart(tasks, setups=[[chance.choice([0, 1, 6]) for _ in tasks] for _ in tasks])


STYLES = {
    "flags": (by_flags, apart),
    "a number": (by_number, apart),
    "a mapping": (by_mapping, apart),
    "alternatives": (by_alternative, apart),
    "implications": (lambda *given: by_alternative(*given, implications), apart),
    "cumulative": (by_mapping, lambda tasks: cumulative(tasks, 2, 3)),
    "maintenance": (by_flags, lambda tasks: apart([*tasks, (7, 4)])),
    "set-ups": (by_mapping, with_setups),
    "breaks": (lambda *given: by_mapping(*given, Calendar(BREAKS)), apart),
    "pauses": (lambda *given: by_mapping(*given, Calendar(BREAKS, pauses=True)), apart),
}


def stated(jobs, style, horizon=300):
    (declare, machine), m, on, ends = STYLES[style], Model(), defaultdict(list), []
    for number, job in enumerate(jobs):
        end = number  # A release date.
        for place, step in enumerate(job):
            ready, (start, end, uses) = end, declare(m, f"{number}.{place}", step, range(horizon))
            m.require(ready <= start)
            for x, use in zip(step, uses, strict=True):
                on[x].append(use)
        ends.append(end)
    m.require(map(machine, on.values()))
    m.minimize(maximum(ends))
    return m


def alone(kind, model, turns):
    """What one subsolver makes of it. Each solution is checked by the plain definitions."""

    def check():
        best = component.incumbent
        assert component.candidate_at(best.positions).cost == best.cost

    component = Component(model._problem(with_cost=True), Budget(None), check)
    subsolver = kind(component, 0, 0)
    for _ in range(turns):
        if subsolver.weight and not component.settled:
            advance(subsolver)
    return component


@pytest.mark.parametrize("style", STYLES)
def test_tabu_search_finds_the_optimum(style, monkeypatch):
    for seed in range(2):
        model = stated(random_jobs(seed), style)
        proven = alone(CDCL, model, 10_000)
        monkeypatch.setattr(scheduling, "_MOST_ORDERED", 0)
        assert proven.settled and alone(TabuSearch, model, 25).incumbent.cost == proven.bound
        monkeypatch.undo()


@pytest.mark.parametrize("style", ["flags", "set-ups", "pauses"])
def test_the_first_turn_gives_a_schedule(style):
    jobs = random_jobs(0, jobs=40, steps=10, machines=8)
    work = sum(min(step.values()) for job in jobs for step in job)
    assert alone(TabuSearch, stated(jobs, style, 3000), 1).incumbent.cost < 2 * work / 8 + 100


@pytest.mark.parametrize("style", ["set-ups", "pauses"])
def test_the_kernels_run_interpreted_too(style):
    encoding = Encoding(
        stated(random_jobs(2, jobs=7), style)._problem(with_cost=True), Budget(None)
    )
    found = find_shop(encoding, Budget(None))
    compiled, plain = (DisjunctiveGraph(encoding.flat, found, 0) for _ in range(2))
    assert compiled.dispatch(compiled.latest) and plain.dispatch(plain.latest)
    assert native(dispatch).call(compiled.shop.address, 1) == dispatch(plain.shop, 1) == 1
    assert plain.best().starts.tolist() == compiled.best().starts.tolist()
    improve(plain.shop, 5000)
    assert plain.shop.steps > 10 and plain.shop.best < compiled.shop.best


def test_two_options_on_one_machine():
    m, steps = Model(), [step for job in random_jobs(3, jobs=3, machines=4) for step in job]
    tasks = [m.interval(f"t{n}", start=range(99), duration=step) for n, step in enumerate(steps)]
    for pair in ((0, 1), (2, 3)):
        m.require(no_overlap(task.on(x) for task in tasks for x in pair))
    m.require(a.end <= b.start for a, b in zip(tasks, tasks[3:], strict=False))
    m.minimize(maximum(task.end for task in tasks))
    assert alone(TabuSearch, m, 25).incumbent.cost == alone(CDCL, m, 10_000).bound


def test_the_engine_schedules_what_the_dispatch_cannot_see():
    shop = FlexibleJobShop(random_jobs(1, jobs=10, steps=5, machines=6))
    shop.require(cumulative(shop["start"], 1, 1, 1))
    assert alone(TabuSearch, shop, 10).incumbent is None
    assert alone(EarliestStart, shop, 10).incumbent is not None


def test_the_bounds_of_a_flexible_shop_lose_no_optimum():
    for seed in range(12):
        jobs = random_jobs(seed, jobs=5, steps=2)
        plain = FlexibleJobShop(jobs, horizon=90)
        plain.require(plain["start"][0] >= 0)  # Once it is changed, it leaves its bounds out.
        assert FlexibleJobShop(jobs).solve().objective == plain.solve().objective


def test_a_set_up_is_due_once_the_task_between_is_absent(monkeypatch):
    monkeypatch.setattr(scheduling, "_MOST_ORDERED", 0)
    m = Model()
    first, last = (m.interval(f"t{at}", start=at, duration=1) for at in (0, 2))
    between = m.interval("between", start=1, duration=1, optional=True)
    m.require(no_overlap([first, between, last], setups=[[0, 0, 5], [0, 0, 0], [0, 0, 0]]))
    m.minimize(between.present)
    assert alone(CDCL, m, 10).incumbent.cost == 1
