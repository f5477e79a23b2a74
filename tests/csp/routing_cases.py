"""Random routing constraints with definitions in plain Python, in the manner of `cases`."""

import numpy as np

from prunus import csp
from prunus.csp.model.constraints.base import numbers
from prunus.csp.model.constraints.paths import Fleet, Packing

ROUTING_KINDS = {}


def kind(function):
    ROUTING_KINDS[function.__name__] = function
    return function


def walk(after, start, end):
    """The places from `start` until just before `end`, or None if it never comes."""
    path = [start]
    while 0 <= after[path[-1]] < len(after) and after[path[-1]] not in (end, *path):
        path.append(after[path[-1]])
    return path if after[path[-1]] == end else None


def some_places(case, size):
    share = case.random.choice([0, 0.5, 0.5, 1])
    return [place for place in range(size) if case.random.random() < share]


def successors(case, size):
    return case.operands(size, -(size < 3), size - (size > 3))


def flags(case, size, depot):
    """Mostly false at the depot, as they must be."""
    pairs = [
        (0, lambda _: 0)
        if place == depot and case.random.random() < 0.8
        else case.variable(range(2))
        for place in range(size)
    ]
    return [x for x, _ in pairs], lambda v: [of(v) for _, of in pairs]


@kind
def subcircuit(case):
    size = case.random.randint(1, 5)
    optional = some_places(case, size) or [0]
    xs, of = successors(case, size)

    def holds(v):
        after = of(v)
        visited = [place for place in range(size) if after[place] != place]
        tour = walk(after, visited[0], visited[0]) if visited else []
        return sorted(tour or ()) == visited and {*visited, *optional} == set(range(size))

    return csp.circuit(xs, optional), holds


@kind
def multiple_circuit(case):
    size = case.random.choice([1, 2, 3, 4, 4, 4])
    depot, optional = case.random.randrange(size), some_places(case, size)
    pairs = [case.variable(range(-(size < 4), size)) for _ in range(size - 1)]
    pairs.insert(depot, case.operand(depot - 1, depot) if size < 4 else (depot, lambda _: depot))
    firsts, are_first = flags(case, size, depot)

    def holds(v):
        after = [of(v) for _, of in pairs]
        routes = [walk(after, stop, depot) for stop in range(size) if are_first(v)[stop]]
        skipped = [place for place in optional if after[place] == place != depot]
        if after[depot] != depot or None in routes:
            return False
        return sorted(sum(routes, [depot, *skipped])) == list(range(size))

    return csp.multiple_circuit(
        [x for x, _ in pairs], firsts, depot=depot, optional=optional
    ), holds


@kind
def along(case):
    size, draw = case.random.randint(2, 3), case.random.randint
    depot, exact, limit = draw(0, size - 1), draw(0, 1), case.random.choice([None, 2, 3])
    steps = [[draw(-1, 2) for _ in range(size)] for _ in range(size)]
    given = steps
    if draw(0, 1):
        given, steps = steps[0], [steps[0]] * size
    firsts, are_first = flags(case, size, depot) if draw(0, 1) else (None, lambda _: [0] * size)
    (xs, of), (levels, at) = case.operands(size, -(size < 3), size - 1), case.operands(size, 0, 3)

    def holds(v):
        after, level = of(v), at(v)
        if not all(0 <= place < size for place in after):
            return False
        arcs = [*enumerate(after), *((depot, stop) for stop in range(size) if are_first(v)[stop])]
        rises = [level[j] - level[i] - steps[i][j] for i, j in arcs if j not in (i, depot)]
        back = [level[i] + steps[i][j] for i, j in arcs if i != j == depot]
        return all(x == 0 if exact else x >= 0 for x in rises) and all(
            limit is None or x <= limit for x in back
        )

    return csp.along(xs, levels, given, depot=depot, first=firsts, exact=exact, limit=limit), holds


@kind
def fleet(case):
    limit = case.random.choice([None, 1, 2])
    after = [(0, lambda _: 0), *(case.variable(range(3)) for _ in range(2))]
    firsts, are_first = flags(case, 3, 0)
    vehicles = [(-1, lambda _: -1), *(case.variable(range(-1, 3)) for _ in range(2))]

    def holds(v):
        following, own = [of(v) for _, of in after], [of(v) for _, of in vehicles]
        leaving = [place for place in range(3) if are_first(v)[place]]
        numbers = range(3 if limit is None else limit)
        if not all(own[i] == -1 if i == j else own[i] in numbers for i, j in enumerate(following)):
            return False
        if any(own[i] != own[j] for i, j in enumerate(following) if j):
            return False
        if limit is None:
            return all(own[stop] == stop for stop in leaving)
        return len({own[stop] for stop in leaving} - {-1}) == len(leaving)

    arrays = [x for x, _ in after], firsts, [x for x, _ in vehicles]
    return Fleet(tuple(map(numbers, arrays)), 0, limit), holds


@kind
def packing(case):
    vehicles, of = case.operands(4, -1, 2)
    demands, rooms = ([case.random.randint(0, 4) for _ in range(size)] for size in (4, 2))

    def holds(v):
        loads = [sum(d for d, own in zip(demands, of(v), strict=True) if own == k) for k in (0, 1)]
        return loads[0] <= rooms[0] and loads[1] <= rooms[1]

    return Packing(numbers(vehicles), np.array(demands), np.array(rooms)), holds


@kind
def travel(case):
    rows = [[case.random.randint(-2, 5) for _ in range(3)] for _ in range(3)]
    xs, of = successors(case, 3)

    def holds(v):
        return (
            set(of(v)) <= {0, 1, 2} and sum(row[x] for row, x in zip(rows, of(v), strict=True)) < 5
        )

    return csp.travel(rows, xs) < 5, holds
