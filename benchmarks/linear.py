"""Classic integer programs beside CP-SAT at its best: the cost after 10 s, and CPU seconds."""

import math
import random
from functools import partial

from benchmarks.common import show
from benchmarks.programs import dot, race, stated

SECONDS, KNAPSACK_SECONDS, TOLERANCE = 10, 0.05, 0.01
RANGE = 1000


def knapsack(s, items, correlation, seed=0):
    """Pisinger's classes, with room for half the weight. The cost is minus the profit."""
    rng = random.Random(f"knapsack {items} {correlation} {seed}")
    weights = [rng.randint(1, RANGE) for _ in range(items)]
    profit = {
        "uncorrelated": lambda _: rng.randint(1, RANGE),
        "weak": lambda weight: max(1, weight + rng.randint(-RANGE // 10, RANGE // 10)),
        "strong": lambda weight: weight + RANGE // 10,
    }[correlation]
    taken = s.integers(items)
    s.require(dot(weights, taken) <= sum(weights) // 2)
    s.minimize(dot([-profit(weight) for weight in weights], taken))


def facilities(s, sites, customers, slack=None, seed=0):
    """Each customer is served from one open site. All sites hold `slack` times the demand."""
    rng = random.Random(f"facilities {sites} {customers} {slack} {seed}")
    places, homes = ([(rng.random(), rng.random()) for _ in range(n)] for n in (sites, customers))
    demands = [rng.randint(5, 35) for _ in homes]
    sizes = [rng.randint(10, 160) for _ in places]
    rents = [round(rng.uniform(0, 90) + rng.uniform(100, 110) * math.sqrt(size)) for size in sizes]
    is_open, serves = s.integers(sites), [s.integers(sites) for _ in homes]
    cost = dot(rents, is_open)
    for home, demand, row in zip(homes, demands, serves, strict=True):
        s.require(sum(row) == 1)
        for served, site in zip(row, is_open, strict=True):
            s.require(served <= site)
        cost += dot([round(10 * demand * math.dist(home, place)) for place in places], row)
    if slack is not None:
        for size, site, column in zip(sizes, is_open, zip(*serves, strict=True), strict=True):
            s.require(
                dot(demands, column) <= round(size * slack * sum(demands) / sum(sizes)) * site
            )
    s.minimize(cost)


def covering(s, rows, columns, density, dearest=100, seed=0):
    rng = random.Random(f"covering {rows} {columns} {density} {seed}")
    chosen = s.integers(columns)
    for _ in range(rows):
        s.require(sum(rng.sample(chosen, round(density * columns * rng.uniform(0.5, 1.5)))) >= 1)
    s.minimize(dot([rng.randint(1, dearest) for _ in chosen], chosen))


def assignment(s, agents, jobs, kind, seed=0):
    """Generalised assignment, of type C, or of type D, where the cheaper way is the heavier."""
    rng = random.Random(f"assignment {agents} {jobs} {kind} {seed}")
    does, cost = [s.integers(jobs) for _ in range(agents)], 0
    for row in does:
        if kind == "C":
            loads, costs = ([rng.randint(*span) for _ in row] for span in ((5, 25), (10, 50)))
        else:
            loads = [rng.randint(1, 100) for _ in row]
            costs = [111 - load + rng.randint(-10, 10) for load in loads]
        s.require(dot(loads, row) <= 8 * sum(loads) // (10 * agents))
        cost += dot(costs, row)
    for column in zip(*does, strict=True):
        s.require(sum(column) == 1)
    s.minimize(cost)


KNAPSACKS = {
    f"knapsack {items} {correlation}": partial(knapsack, items=items, correlation=correlation)
    for correlation in ("uncorrelated", "weak", "strong")
    for items in (40, 100, 200)
}
MODELS = {
    **KNAPSACKS,
    "facilities 25x50": partial(facilities, sites=25, customers=50),
    "facilities 50x200": partial(facilities, sites=50, customers=200),
    "capacitated 25x50": partial(facilities, sites=25, customers=50, slack=3),
    "capacitated 50x100": partial(facilities, sites=50, customers=100, slack=3),
    "covering 200x1000": partial(covering, rows=200, columns=1000, density=0.02),
    "covering 400x4000": partial(covering, rows=400, columns=4000, density=0.05),
    "covering 500x5000": partial(covering, rows=500, columns=5000, density=0.1),
    "covering 200x1000, unit costs": partial(
        covering, rows=200, columns=1000, density=0.02, dearest=1
    ),
    "assignment C 5x100": partial(assignment, agents=5, jobs=100, kind="C"),
    "assignment C 20x200": partial(assignment, agents=20, jobs=200, kind="C"),
    "assignment D 5x100": partial(assignment, agents=5, jobs=100, kind="D"),
    "assignment D 10x200": partial(assignment, agents=10, jobs=200, kind="D"),
}
"""`stated(MODELS[name]).model` is the model in Prunus."""


def run(names=MODELS, seconds=SECONDS):
    stated(partial(assignment, agents=5, jobs=60, kind="D")).solve(1)  # Compile.
    stated(partial(knapsack, items=60, correlation="strong")).solve(1)
    for name in names:
        ours, theirs, figures = race(name, MODELS[name], seconds)
        if name in KNAPSACKS:
            met = ours.proved and ours.seconds <= KNAPSACK_SECONDS
        else:
            met = ours.cost < math.inf and ours.cost <= (1 + TOLERANCE) * theirs.cost
        show(name, figures, met)
