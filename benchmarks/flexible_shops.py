"""Flexible job shops at 20 s on one core, beside CP-SAT at its best for each: the makespans."""

import math
import sys
from collections import defaultdict
from itertools import pairwise
from statistics import mean

from ortools.sat.python import cp_model

from benchmarks.common import data, show, timed
from benchmarks.cp_sat_models import run_solver
from prunus.csp import Model, no_overlap
from prunus.csp.formats import read

SECONDS, TARGET = 20, 0.03
SETTINGS = "8 workers", "no LP"


def instances():
    """The best known makespan of each file."""
    listed = data("csp", "practice", "list.tsv")
    rows = (line.split("\t") for line in listed.read_text().splitlines())
    return {listed.parent / row[1]: int(row[2]) for row in rows if row[0] == "fjsp"}


def jobs_in(path):
    """For each step of each job, its pairs of machine and duration."""

    def job(numbers):
        return [
            [(next(numbers), next(numbers)) for _ in range(next(numbers))]
            for _ in range(next(numbers))
        ]

    return [job(map(int, line.split())) for line in path.read_text().strip().splitlines()[1:]]


def checked_makespan(jobs, starts, modes, claimed):
    """By the rules alone. The starts and modes run job by job."""
    placed, busy = iter(zip(starts, modes, strict=True)), defaultdict(list)
    for job in jobs:
        ready = 0
        for step in job:
            start, mode = next(placed)
            machine, duration = step[mode]
            if start < ready:
                sys.exit(f"a step starts at {start}, and its job is not ready until {ready}")
            ready = start + duration
            busy[machine].append((start, ready))
    for machine, spans in busy.items():
        lasting = sorted(span for span in spans if span[0] < span[1])
        if any(end > start for (_, end), (start, _) in pairwise(lasting)):
            sys.exit(f"machine {machine} does two steps at once")
    makespan = max(end for spans in busy.values() for _, end in spans)
    if makespan > claimed:
        sys.exit(f"the makespan is {makespan}, and not {claimed}")
    return makespan


def from_file(path, seconds):
    """The makespan and its bound. Reading the file counts towards the time."""
    shop, reading = timed(lambda: read(path, "fjsp"))
    result = shop.solve(seconds=seconds - reading)
    found = checked_makespan(jobs_in(path), result["start"], result["mode"], result.objective)
    return found, result.bound


def with_flags(jobs, seconds):
    """As it is written without intervals: a start for each step, and a 0 or 1 for each machine."""
    model, starts, flags, tasks = Model(), [], [], defaultdict(list)
    times = range(horizon_of(jobs) + 1)
    makespan = model.var("makespan", times)
    for job in jobs:
        ready = 0
        for step in job:
            starts.append(model.var(f"start {len(starts)}", times))
            flags.append(model.vars(f"on {len(flags)}", len(step), range(2)))
            lengths = flags[-1] * [duration for _, duration in step]
            model.require([flags[-1].sum() == 1, starts[-1] >= ready])
            ready = starts[-1] + lengths.sum()
            for (machine, _), length in zip(step, lengths, strict=True):
                tasks[machine].append((starts[-1], length))
        model.require(makespan >= ready)
    model.require(no_overlap(*zip(*own, strict=True)) for own in tasks.values())
    model.minimize(makespan)
    result = model.solve(seconds=seconds)
    modes = [own.argmax() for own in result[flags]]
    return checked_makespan(jobs, result[starts], modes, result.objective)


def horizon_of(jobs):
    return sum(min(duration for _, duration in step) for job in jobs for step in job)


def cp_sat(jobs, seconds, setting):
    model, starts, flags, tasks = cp_model.CpModel(), [], [], defaultdict(list)
    makespan = model.new_int_var(0, horizon := horizon_of(jobs), "")
    for job in jobs:
        ready = 0
        for step in job:
            starts.append(start := model.new_int_var(0, horizon, ""))
            flags.append([model.new_bool_var("") for _ in step])
            lengths = cp_model.Domain.from_values([duration for _, duration in step])
            length = model.new_int_var_from_domain(lengths, "")
            model.add_exactly_one(flags[-1])
            model.add(start >= ready)
            model.new_interval_var(start, length, ready := model.new_int_var(0, horizon, ""), "")
            for (machine, duration), on in zip(step, flags[-1], strict=True):
                model.add(length == duration).only_enforce_if(on)
                task = model.new_optional_fixed_size_interval_var(start, duration, on, "")
                tasks[machine].append(task)
        model.add(makespan >= ready)
    for own in tasks.values():
        model.add_no_overlap(own)
    model.minimize(makespan)
    solver, status = run_solver(model, setting, seconds)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return math.inf
    modes = [list(map(solver.value, own)).index(1) for own in flags]
    return checked_makespan(jobs, map(solver.value, starts), modes, solver.objective_value)


def run(seconds=SECONDS):
    gaps = []
    from_file(next(iter(instances())), 2)  # Compile.
    for path, best in instances().items():
        jobs, (own, bound) = jobs_in(path), from_file(path, seconds)
        flagged = with_flags(jobs, seconds)
        theirs, setting = min((cp_sat(jobs, seconds, each), each) for each in SETTINGS)
        if bound > min(own, flagged, theirs, best):
            sys.exit(f"{path.stem} has a schedule that is shorter than the bound {bound}")
        gaps.append([1 - best / makespan for makespan in (own, flagged, theirs)])  # None is 100%.
        figures = f"file {own} (bound {bound})  flags {flagged}  CP-SAT {theirs} ({setting})"
        show(f"{path.stem}, best known {best}", figures)
    own, flagged, theirs = map(mean, zip(*gaps, strict=True))
    figures = f"file {own:.2%}  flags {flagged:.2%}  CP-SAT {theirs:.2%}"
    show("mean gap", figures, own < TARGET and flagged <= theirs)
