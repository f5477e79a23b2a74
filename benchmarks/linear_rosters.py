"""Public rosters, from their files and as plain linear models, beside CP-SAT at its best: the cost
after 20 s."""

import math
from functools import partial
from itertools import pairwise
from statistics import mean

from benchmarks.common import data, show, timed
from benchmarks.programs import Answer, dot, race, require_agreement
from benchmarks.shift_checker import checked_penalty, sections
from prunus.csp.formats import read

SECONDS, TARGET = 20, 0.08


def roster(s, instance):
    """`on[person][shift][day]` says whether they work it."""
    ((days,),), shifts = instance["HORIZON"], instance["SHIFTS"]
    on = {row[0]: {shift[0]: s.integers(days) for shift in shifts} for row in instance["STAFF"]}
    leave = {person: own for person, *own in instance["DAYS_OFF"]}
    for person, *contract in instance["STAFF"]:
        _contract(s, on[person], shifts, leave.get(person, []), contract)
    costs = [w * (1 - on[p][shift][d]) for p, d, shift, w in instance["SHIFT_ON_REQUESTS"]]
    costs += [w * on[p][shift][d] for p, d, shift, w in instance["SHIFT_OFF_REQUESTS"]]
    for day, shift, wanted, *weights in instance["COVER"]:
        (under,), (over,) = s.integers(1, wanted), s.integers(1, len(on))
        s.require(sum(own[shift][day] for own in on.values()) + under - over == wanted)
        costs.append(dot(weights, (under, over)))
    s.minimize(sum(costs))


def _contract(s, on, shifts, leave, contract):
    quotas, most_minutes, least_minutes, longest_run, shortest_run, shortest_rest, weekends = (
        contract
    )
    by_day = list(zip(*on.values(), strict=True))
    works = s.integers(len(by_day))
    for working, today in zip(works, by_day, strict=True):
        s.require(sum(today) == working)
    for day in leave:
        s.require(works[day] == 0)
    for shift, _, barred in shifts:
        for day, next_day in pairwise(range(len(works)) if barred else ()):
            s.require(on[shift][day] + sum(on[later][next_day] for later in barred.split("|")) <= 1)
    for shift, most in (quota.split("=") for quota in quotas.split("|")):
        s.require(sum(on[shift]) <= int(most))
    minutes = sum(length * x for shift, length, _ in shifts for x in on[shift])
    s.require(minutes <= most_minutes)
    s.require(minutes >= least_minutes)
    for window in _windows(works, longest_run + 1):
        s.require(sum(window) <= longest_run)
    for length in range(1, shortest_run):
        for before, *inside, after in _windows(works, length + 2):
            s.require(sum(inside) - before - after <= length - 1)
    for length in range(1, shortest_rest):
        for before, *inside, after in _windows(works, length + 2):
            s.require(before + after - sum(inside) <= 1)
    worked = s.integers(len(works) // 7)
    for week, weekend in enumerate(worked):
        for working in works[7 * week + 5 : 7 * week + 7]:
            s.require(working <= weekend)
    s.require(sum(worked) <= weekends)


def _windows(items, length):
    return (items[start : start + length] for start in range(len(items) - length + 1))


def instances():
    """The best known cost of each file."""
    listed = data("csp", "practice", "list.tsv")
    rows = (line.split("\t") for line in listed.read_text().splitlines())
    return {listed.parent / row[1]: int(row[2]) for row in rows if row[0] == "roster"}


def from_file(path, seconds):
    """Reading it counts towards the time."""
    problem, reading = timed(partial(read, path, "shifts"))
    result, solving = timed(partial(problem.solve, seconds=seconds - reading))
    cost = checked_penalty(sections(path), problem.values(result)["shifts"]) if result else math.inf
    assert not result or result.bound <= cost == result.objective
    return Answer(cost, result.status == "optimal", reading + solving), result.bound


def run(seconds=SECONDS):
    gaps = []
    from_file(next(iter(instances())), 2)  # Compile.
    for path, best in instances().items():
        own, bound = from_file(path, seconds)
        ours, theirs, figures = race(path.stem, partial(roster, instance=sections(path)), seconds)
        require_agreement(path.stem, own, ours, theirs, Answer(best, True, 0))
        gaps.append([1 - best / answer.cost for answer in (own, ours, theirs)])  # None is 100%.
        show(f"{path.stem}, best known {best}", f"file {own} (bound {bound})  {figures}")
    own, ours, theirs = map(mean, zip(*gaps, strict=True))
    show("mean gap", f"file {own:.2%}  Prunus {ours:.2%}  CP-SAT {theirs:.1%}", own < TARGET)
