"""Delivery rounds and long tours beside CP-SAT at its best and PyVRP: the length after 20 s."""

import math
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
import pyvrp
from ortools.sat.python import cp_model
from pyvrp.stop import MaxRuntime

from benchmarks.common import data, show
from benchmarks.cp_sat_models import run_solver
from prunus.csp import Model, array, circuit
from prunus.csp.formats import read

SECONDS, TARGET, TOUR_TARGET = 20, 0.02, 0.03
CP_SAT_SETTINGS = ("8 workers", "full LP")


class Instance(NamedTuple):
    """Place 0 is the depot. Only `checked_length` and the peers read it."""

    points: np.ndarray
    demands: list
    capacity: int
    vehicles: int
    windows: list | None = None
    service: int = 0

    @property
    def distances(self):
        return np.array([[int(math.dist(a, b) + 0.5) for b in self.points] for a in self.points])

    def text(self):
        sections = {"NODE_COORD": self.points}
        keys = {"DIMENSION": len(self.points), "EDGE_WEIGHT_TYPE": "EUC_2D"}
        if self.vehicles > 1:
            keys |= {"CAPACITY": self.capacity}
            sections["DEMAND"] = self.demands
        if self.windows:
            keys |= {"SERVICE_TIME": self.service}
            sections["TIME_WINDOW"] = self.windows
        lines = [f"{key} : {value}" for key, value in keys.items()]
        for name, rows in sections.items():
            lines.append(f"{name}_SECTION")
            lines += [" ".join(map(str, [n, *np.ravel(row)])) for n, row in enumerate(rows, 1)]
        return "\n".join([*lines, "EOF\n"])


def public(path):
    words = path.read_text().replace(":", " ").split()
    size, capacity = (int(words[words.index(key) + 1]) for key in ("DIMENSION", "CAPACITY"))
    points, demands = (
        np.array(words[words.index(name) + 1 :][: size * width], int).reshape(size, width)[:, 1:]
        for name, width in (("NODE_COORD_SECTION", 3), ("DEMAND_SECTION", 2))
    )
    return Instance(points, demands.ravel().tolist(), capacity, size - 1)


def with_windows(size, width, capacity):
    rng = np.random.default_rng(size + width)
    points = np.vstack([[500, 500], rng.integers(0, 1000, (size, 2))])
    middles = rng.integers(750, 4200, size).tolist()
    windows = [(0, 5000), *((max(at - width // 2, 0), at + width // 2) for at in middles)]
    return Instance(points, [0, *rng.integers(1, 20, size).tolist()], capacity, size, windows, 40)


def cities(size, towns):
    rng = np.random.default_rng(towns)
    points = rng.random((size, 2)) * 10**5
    if towns:
        points = points[rng.integers(0, towns, size)] + rng.normal(0, 3000, (size, 2))
    return Instance(points.round().astype(int), [0] * size, 0, 1)


def checked_length(instance, routes):
    """Or infinity, if there are no routes."""
    if routes is None:
        return math.inf
    routes, far = [route for route in routes if route], instance.distances
    faults = [sorted(stop for route in routes for stop in route) != list(range(1, len(far)))]
    faults.append(len(routes) > instance.vehicles)
    for route in routes:
        faults.append(sum(instance.demands[stop] for stop in route) > instance.capacity)
        now = 0
        for a, b in pairwise([0, *route, 0]) if instance.windows else ():
            now = max(now + instance.service * (a > 0) + far[a, b], instance.windows[b][0])
            faults.append(now > instance.windows[b][1])
    if any(faults):
        sys.exit(f"wrong answer: {routes}")
    return sum(int(far[a, b]) for route in routes for a, b in pairwise([0, *route, 0]))


def held_karp(far, rounds=1000):
    """No tour is shorter than this: the best 1-tree under penalties, by subgradient steps."""
    size, best, penalties = len(far), 0.0, np.zeros(len(far))
    direction, step = np.zeros(size), np.sort(far, axis=1)[:, 1].mean() * 3
    for _ in range(rounds):
        costs = far + penalties + penalties[:, None]
        ends = 1 + np.argsort(costs[0, 1:])[:2]
        degrees, length = np.bincount([0, 0, *ends], minlength=size), costs[0, ends].sum()
        costs[:, :2] = np.inf
        nearest, parents = costs[1].copy(), np.ones(size, int)
        for _ in range(size - 2):  # Prim's algorithm, on all places but the first.
            place = nearest.argmin()
            length += nearest[place]
            degrees[place] += 1
            degrees[parents[place]] += 1
            costs[:, place] = nearest[place] = np.inf
            parents[costs[place] < nearest] = place
            np.minimum(nearest, costs[place], out=nearest)
        best = max(best, length - 2 * penalties.sum())
        direction = 0.3 * direction + 0.7 * (degrees - 2)
        penalties, step = penalties + step * direction, step * 0.002 ** (1 / rounds)
    return math.ceil(best)


def from_file(path, seconds):
    problem = read(path, rounding="whole")
    result = problem.solve(seconds=seconds)
    return problem.routes(result) if result else None


def as_one_circuit(instance, seconds):
    """With `circuit` alone: predecessors, elements, and a copy of the depot for each van."""
    total, far = sum(instance.demands), instance.distances
    copies = math.ceil(1.1 * total / instance.capacity) + 1 if total else 1
    places, m = [0] * copies + list(range(1, len(far))), Model()
    before = m.vars("before", len(places), range(len(places)))
    m.require(circuit(before))
    if total:
        load = m.vars("load", len(places), range(instance.capacity + 1))
        for at, place in enumerate(places):
            m.require(load[at] == (load[before[at]] + instance.demands[place] if place else 0))
    m.minimize(sum(array(far[places, place])[x] for place, x in zip(places, before, strict=True)))
    if not (result := m.solve(seconds=seconds)):
        return None
    after = np.argsort(result[before]).tolist()
    return [[places[x] for x in _followed(after, after[copy], copies)] for copy in range(copies)]


def _followed(after, stop, depots):
    route = []
    while stop >= depots:
        route, stop = [*route, stop], after[stop]
    return route


def cp_sat(instance, setting, seconds):
    m, far, demands = cp_model.CpModel(), instance.distances.tolist(), instance.demands
    loads = [m.new_int_var(demand, instance.capacity, "") for demand in demands]
    times = [m.new_int_var(*window, "") for window in instance.windows or ()]
    arcs = [(a, b, m.new_bool_var("")) for a, b in np.ndindex(len(far), len(far)) if a != b]
    m.add_multiple_circuit(arcs)
    for a, b, taken in arcs:
        if a and b:
            m.add(loads[b] >= loads[a] + demands[b]).only_enforce_if(taken)
        if times:
            left = times[a] + instance.service if a else 0
            m.add(times[b] >= left + far[a][b]).only_enforce_if(taken)
    m.minimize(sum(far[a][b] * taken for a, b, taken in arcs))
    solver, status = run_solver(m, setting, seconds)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return None
    chosen = [(a, b) for a, b, taken in arcs if solver.value(taken)]
    return [_followed(dict(chosen), first, 1) for a, first in chosen if a == 0]


def specialist(instance, seconds):
    far, windows = instance.distances, instance.windows
    spans = [{"tw_early": a, "tw_late": b} for a, b in windows] if windows else [{}] * len(far)
    clients = [
        pyvrp.Client(at, [instance.demands[at]], service_duration=instance.service, **spans[at])
        for at in range(1, len(far))
    ]
    fleet = pyvrp.VehicleType(instance.vehicles, [instance.capacity], **spans[0])
    locations = [pyvrp.Location(x, y) for x, y in instance.points.tolist()]
    problem = pyvrp.ProblemData(
        locations, clients, [pyvrp.Depot(0)], [fleet], [far], [far * bool(windows)]
    )
    result = pyvrp.solve(problem, MaxRuntime(seconds), collect_stats=False)
    if not result.is_feasible():
        return None
    return [[x.idx + 1 for x in route if x.is_client()] for route in result.best.routes()]


def race(instance, path, seconds):
    """Each solver's length. CP-SAT would take longer to be told of a thousand cities' arcs."""
    answers = {"Prunus": [from_file(path, seconds)]}
    if not instance.windows:
        answers["plain"] = [as_one_circuit(instance, seconds)]
    if instance.vehicles > 1:
        answers["CP-SAT"] = [cp_sat(instance, setting, seconds) for setting in CP_SAT_SETTINGS]
    answers["PyVRP"] = [specialist(instance, seconds)]
    return {who: min(checked_length(instance, x) for x in own) for who, own in answers.items()}


def _gaps(lengths, reference):
    return {who: length / reference - 1 for who, length in lengths.items()}


def _figures(gaps):
    return "  ".join(
        f"{who} {'  none' if x == math.inf else f'{x:6.2%}'}" for who, x in gaps.items()
    )


def run(seconds=SECONDS):
    folder, every = data("csp", "practice"), []
    listed = [line.split("\t") for line in (folder / "list.tsv").read_text().splitlines()]
    for _, name, best in (row for row in listed if row[0] == "cvrp"):
        every.append(_gaps(race(public(folder / name), folder / name, seconds), int(best)))
        show(f"{Path(name).stem}, best {best}", _figures(every[-1]))
    means = {who: mean(gaps[who] for gaps in every) for who in every[0]}
    show("mean", _figures(means), means["Prunus"] < TARGET and means["plain"] <= means["CP-SAT"])

    made = {
        "100 narrow windows": with_windows(100, 200, 200),
        "150 wide windows": with_windows(150, 1200, 300),
        "1,000 cities": cities(1000, 0),
        "1,000 cities in 20 towns": cities(1000, 20),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, instance in made.items():
            (path := Path(scratch, "made.vrp")).write_text(instance.text())
            lengths = race(instance, path, seconds)
            if instance.windows:
                show(f"{name}, to the best", _figures(_gaps(lengths, min(lengths.values()))))
            else:
                gaps = _gaps(lengths, held_karp(instance.distances))
                show(
                    f"{name}, to a bound",
                    _figures(gaps),
                    max(gaps["Prunus"], gaps["plain"]) < TOUR_TARGET,
                )
