"""Routes against brute force, and the local search on them however they are stated."""

import itertools
import math
import pickle
import random

import numpy as np
import pytest
from csp.cases import KINDS, LARGE, Case
from csp.harness import SEEDS

from prunus.csp import (
    Model,
    ModelError,
    Routes,
    all_different,
    along,
    array,
    circuit,
    count,
    inverse,
    maximum,
    table,
    travel,
)
from prunus.csp.engine.budget import Budget
from prunus.csp.search.local.routing.searches import TourSearch
from prunus.csp.search.local.routing.structure import structure_of
from prunus.csp.search.portfolio.branch_and_cut import BranchAndCut
from prunus.csp.search.portfolio.routing import route_searches
from prunus.csp.search.portfolio.subsolver import Component
from prunus.native import interim, kernel


def distances(size, seed=0, noise=0):
    rng = np.random.default_rng(seed)
    points = 100 * rng.random((size, 2))
    far = np.hypot(*(points[:, None] - points).T).round().astype(int)
    return far + rng.integers(0, noise + 1, far.shape)


def length(far, stops, depot=0):
    return sum(far[a][b] for a, b in itertools.pairwise([depot, *stops, depot])) if stops else 0


def searched(model, enough=-math.inf, ticks=5_000_000):
    """The best cost that the route search finds alone. Each solution is checked."""
    component = Component(model._problem(True), Budget(None), lambda: None)
    for search in route_searches(component, [0], 0):
        while ticks > 0:
            ticks -= max(search.advance(200_000), 10_000)
            if (best := component.incumbent) is not None:
                assert component.candidate_at(best.positions).cost == best.cost
                if best.cost <= enough:
                    break
    return component.incumbent and component.incumbent.cost


def problem_in(model):
    structure = structure_of(model._problem(True), lambda: None)
    assert not structure.unknown_cost.operands
    return structure.coding.problem


class Deliveries:
    """A random instance of `Routes`, and its plans by brute force."""

    def __init__(self, seed, size):
        rng = self.random = random.Random(seed)
        self.size, self.depot = size, rng.choice([0, 0, size - 1])
        self.stops = [place for place in range(size) if place != self.depot]
        self.far = distances(size, seed, rng.choice([0, 40]))
        self.demands = [rng.randint(0, 5) * (place != self.depot) for place in range(size)]
        self.rooms = rng.choice([[9], [7, 7, 7], [5, 12], [30, 30]])
        self.is_limited = len(self.rooms) > 1
        self.prices = {stop: rng.randint(5, 90) for stop in self.stops if rng.random() < 0.25}
        opens = [rng.randint(0, 150) * (place != self.depot) for place in range(size)]
        self.windows = [(at, at + (rng.randint(60, 250) if at else 400)) for at in opens]
        self.is_timed = rng.random() < 0.5

        self.model = Model()
        self.routes = Routes(
            self.model,
            self.far,
            depot=self.depot,
            demands=self.demands,
            capacity=self.rooms if self.is_limited else self.rooms[0],
            optional=list(self.prices),
            **({"windows": self.windows, "service": 7} if self.is_timed else {}),
        )
        skipping = sum(price * self.routes.skipped[stop] for stop, price in self.prices.items())
        self.model.minimize(self.routes.distance + skipping)

    def is_in_time(self, stops):
        now = 0
        for a, b in itertools.pairwise([self.depot, *stops, self.depot] if stops else []):
            now = max(now + self.far[a][b] + 7 * (a != self.depot), self.windows[b][0])
            if self.is_timed and now > self.windows[b][1]:
                return False
        return True

    def plans(self):
        """Each with its cost. Vehicles with no limit on their number are not told apart."""
        rooms = self.rooms if self.is_limited else self.rooms * len(self.stops)
        plans = [((),) * len(rooms)]
        for stop in self.stops:
            grown = [
                (*plan[:number], (*route[:at], stop, *route[at:]), *plan[number + 1 :])
                for plan in plans
                for number, route in enumerate(plan)
                if self.is_limited or number == 0 or plan[number - 1]
                if sum(self.demands[x] for x in (*route, stop)) <= rooms[number]
                for at in range(len(route) + 1)
            ]
            plans = grown + plans * (stop in self.prices)
        return {plan: self.cost(plan) for plan in plans if all(map(self.is_in_time, plan))}

    def cost(self, plan):
        skipping = sum(price for stop, price in self.prices.items() if stop not in sum(plan, ()))
        return skipping + sum(length(self.far, route, self.depot) for route in plan)

    def side_rule(self):
        """Required of the model, and returned as a test of a plan."""
        (a, b, c), routes = self.random.sample(self.stops, 3), self.routes

        def van(plan, stop):
            return next((number for number, route in enumerate(plan) if stop in route), -1)

        rule, holds = self.random.choice(
            [
                (routes.vehicle[a] == routes.vehicle[b], lambda p: van(p, a) == van(p, b)),
                (routes.vehicle[a] != routes.vehicle[b], lambda p: van(p, a) != van(p, b)),
                (routes.next[a] == b, lambda p: any((a, b) in itertools.pairwise(r) for r in p)),
                (
                    routes.first[c] | routes.first[b],
                    lambda p: any(r[:1] in ((b,), (c,)) for r in p),
                ),
                (routes.used <= 2, lambda p: sum(map(bool, p)) <= 2),
                (count(routes.next, self.depot) >= 3, lambda p: sum(map(bool, p)) >= 2),
                *[(routes.vehicle[c] == 1, lambda p: van(p, c) == 1)] * self.is_limited,
            ]
        )
        self.model.require(rule)
        return holds


def test_routes_are_counted_solved_and_searched_as_by_brute_force():
    for seed in SEEDS:
        print("seed", seed)
        given = Deliveries(seed, 5 + seed % 2)
        holds = given.side_rule() if seed % 3 else lambda _: True
        plans = {plan: cost for plan, cost in given.plans().items() if holds(plan)}
        best, routes = min(plans.values(), default=None), given.routes
        over = [routes.next, routes.vehicle] if given.is_timed else None
        assert given.model.count(over=over) == len(plans)
        result = given.model.solve()
        assert (result.objective, result.status) == (best, "optimal" if plans else "unsatisfiable")
        if plans:
            assert given.cost(tuple(map(tuple, routes.of(result)))) == best
        assert searched(given.model, best or 0, 5_000_000 if plans else 1) == best


def test_capacity_cuts_lose_no_optimum():
    for seed in SEEDS[: len(SEEDS) // 3]:
        print("seed", seed)
        given = Deliveries(seed, 7)
        component = Component(given.model._problem(True), Budget(None), lambda: None)
        search = BranchAndCut(component, seed, 0)
        while not component.settled:
            search.advance(100_000)
        best = min(given.plans().values(), default=None)
        assert (component.incumbent and component.incumbent.cost) == best


def by_elements(m, far):
    m.require(circuit(x := m.vars("x", len(far), range(len(far)))))
    return sum(array(row)[after] for row, after in zip(far, x, strict=True))


def by_predecessors_from_one(m, far):
    m.require(circuit((x := m.vars("x", len(far), range(1, len(far) + 1))) - 1))
    return array(far)[x - 1, range(len(far))].sum()


def by_defined_legs(m, far):
    x, legs = m.vars("x", len(far), range(len(far))), m.vars("leg", len(far), range(200))
    m.require((total := m.var("total", range(9999))) == legs.sum())
    m.require(table([x[i], legs[i]], list(enumerate(row))) for i, row in enumerate(far.tolist()))
    m.require(circuit(x))
    return total


def by_the_inverse(m, far):
    x, y = m.vars("xy", (2, len(far)), range(len(far)))
    m.require([circuit(x), inverse(x, y)])
    return travel(far.T, y)


def by_arc_literals(m, far):
    m.require(circuit(x := m.vars("x", len(far), range(len(far)))))
    return sum(far[i, j] * (x[i] == j) for i, j in np.ndindex(far.shape))


def by_arc_variables(m, far):
    x, taken = m.vars("x", len(far), range(len(far))), m.vars("taken", far.shape, range(2))
    m.require([circuit(x), taken == (x[:, None] == np.arange(len(far)))])
    return (far * taken).sum()


def by_positions(m, far):
    x = m.vars("x", len(far), range(len(far)))
    m.require([all_different(x), x[0] == 3])
    return sum(array(far)[x[at - 1], x[at]] for at in range(len(far)))


def by_positions_after_the_start(m, far):
    m.require(all_different(x := m.vars("x", len(far) - 1, range(1, len(far)))))
    return sum(array(far)[a, b] for a, b in itertools.pairwise([0, *x, 0]))


def by_one_vehicle(m, far):
    return Routes(m, far, vehicles=1).distance


@pytest.mark.parametrize(
    "state",
    [
        *(by_elements, by_predecessors_from_one, by_defined_legs, by_the_inverse),
        *(by_arc_literals, by_arc_variables),
        *(by_positions, by_positions_after_the_start, by_one_vehicle),
    ],
)
@pytest.mark.parametrize("noise", [0, 30])
def test_a_tour_is_found_however_it_is_stated(state, noise):
    m, far = Model(), distances(8, 1, noise)
    m.minimize(state(m, far))
    best = min(length(far.tolist(), stops) for stops in itertools.permutations(range(1, 8)))
    assert problem_in(m).is_plain_tour
    assert searched(m, best) == best


@pytest.mark.parametrize("noise", [0, 30])
def test_the_tour_kernel_keeps_count_of_its_cost(noise):
    for size in (8, 9, 13, 60):
        m, far = Model(), distances(size, size, noise)
        m.minimize(by_elements(m, far))
        search = TourSearch(problem_in(m), size)
        search.adopt(None)
        search.record.temperature = 20
        for _ in range(5):
            search.run(20_000)
            stops = search.best_order()[1:-1].tolist()
            assert sorted(stops) == list(range(1, size))
            assert length(far, stops) == search.record.best


def test_a_shuffled_grid_is_toured_along_its_lines():
    points = 10 * np.random.default_rng(0).permutation(list(np.ndindex(14, 14)))
    m = Model()
    m.require(circuit(x := m.vars("x", 196, range(196))))
    m.minimize(travel(np.hypot(*(points[:, None] - points).T).round(), x))
    assert searched(m, 1960, ticks=40_000_000) == 1960


@pytest.mark.parametrize(
    "form", ["before", "before, at least", "after", "after, unless", "after, left"]
)
def test_a_load_is_found_along_a_circuit_with_copies_of_the_depot(form):
    far, demands, vans, room = distances(7, 2, 20), [0, 3, 4, 2, 5, 1, 4], 3, 8
    m = Model()
    m.minimize(Routes(m, far, vehicles=vans, demands=demands, capacity=room).distance)
    best = m.solve().objective

    m, places = Model(), [0] * vans + list(range(1, 7))
    x, load = m.vars("x", 9, range(9)), m.vars("load", 9, range(room + 1))
    need, steps = (
        np.take(demands, places),
        far[np.ix_(places, places)] * np.add.outer(places, places).astype(bool),
    )
    m.require([circuit(x), load[:vans] == (room if "left" in form else 0)])
    if "before" in form:
        reached = load[x[vans:]] + need[vans:]
        m.require(load[vans:] >= reached if "least" in form else load[vans:] == reached)
    elif "unless" in form:
        m.require((x < vans) | (load[x] >= load + array(need)[x]))
    else:
        m.require(
            (x >= vans).implies(load[x] == load + array(need)[x] * (-1 if "left" in form else 1))
        )
    m.minimize(travel(steps.T if "before" in form else steps, x))
    problem = problem_in(m)
    assert len(problem.ends) == vans and not problem.clocks
    assert [own.tolist() for own in problem.loads[0]] == [need.tolist(), [room] * vans]
    assert searched(m, best) == best


@pytest.mark.parametrize("form", ["along", "after", "before"])
def test_time_windows_are_found_along_one_tour(form):
    far, m = distances(7, 3, 20), Model()
    x, time = m.vars("x", 7, range(7)), m.vars("time", 7, range(900))
    m.require(
        [circuit(x), time >= [0, 200, 0, 90, 0, 300, 0], time <= [0, 280, 90, 200, 700, 700, 700]]
    )
    if form == "along":
        m.require(along(x, time, far))
    elif form == "after":
        m.require((x == 0) | (time[x] >= time + array(far)[range(7), x]))
    else:
        m.require((time >= time[x] + array(far)[x, range(7)])[1:])
    m.minimize(travel(far.T if form == "before" else far, x))
    assert len(problem_in(m).clocks) == 1
    assert searched(m, best := m.solve().objective) == best


def longest_route(m, far):
    routes, end = Routes(m, far, vehicles=2, service=3), m.var("end", range(2000))
    m.require(end >= routes.arrival + far[:, 0])
    return end


def prizes_within_a_length(m, far):
    x = m.vars("x", len(far), range(len(far)))
    m.require([circuit(x, optional=range(1, len(far))), travel(far, x) <= 190])
    return -sum((1 + place % 3) * (x[place] != place) for place in range(len(far)))


def pickups_and_deliveries(m, far):
    routes = Routes(m, far, demands=[0, 2, 3, 1, -2, -3, -1], capacity=4, service=1, vehicles=2)
    m.require([routes.vehicle[1:4] == routes.vehicle[4:], routes.arrival[1:4] < routes.arrival[4:]])
    return routes.distance


def two_kinds_of_load(m, far):
    demands = [(0, 0), (1, 4), (3, 1), (2, 2), (4, 0), (0, 3), (1, 1)]
    return Routes(m, far, demands=demands, capacity=[(4, 8), (8, 4)]).distance


@pytest.mark.parametrize(
    "state", [longest_route, prizes_within_a_length, pickups_and_deliveries, two_kinds_of_load]
)
def test_what_the_kernels_know_needs_no_judge(state):
    m = Model()
    m.minimize(state(m, distances(7, 4)))
    problem_in(m)
    assert searched(m, best := m.solve().objective) == best


def test_the_fewest_vehicles_come_before_the_shortest_routes():
    """Each vehicle that is spared makes the routes much longer."""
    rng, m = np.random.default_rng(0), Model()
    far = distances(31, 7)
    planted = rng.permutation(range(1, 31)).reshape(3, 10)
    windows = np.tile([0, 2000], (31, 1))
    for route in planted:
        times = far[[0, *route[:-1]], route].cumsum()
        windows[route] = np.stack([times, times + 30], axis=1)
    m.minimize(Routes(m, far, windows=windows).used)
    assert searched(m, 3, ticks=20_000_000) <= 3


def meeting(m, routes):
    m.require(routes.arrival[1] == routes.arrival[2])
    return routes.distance


def a_choice_of_its_own(m, routes):
    night = m.var("night", range(2))
    m.require([night.implies(routes.first[3]), (night == 0).implies(routes.next[4] == 1)])
    return routes.distance + 9 * night


def lateness(m, routes):
    m.prefer(routes.vehicle[1] != routes.vehicle[5], 60)
    return routes.distance + maximum(routes.arrival[3] - 40, 0) + routes.arrival[2]


def a_function(m, routes):
    m.require(lambda a, b: (a + 2 * b) % 5 == 4, routes.next[2], routes.next[5])
    return routes.distance


@pytest.mark.parametrize("state", [meeting, a_choice_of_its_own, lateness, a_function])
def test_what_the_kernels_do_not_know_is_judged(state):
    m = Model()
    m.minimize(state(m, Routes(m, distances(6, 5), vehicles=2, service=5)))
    assert searched(m, best := m.solve().objective, ticks=20_000_000) == best


@pytest.mark.filterwarnings("ignore:no variable can be")
def test_any_constraint_may_stand_beside_a_tour():
    for seed in SEEDS:
        print("seed", seed)
        case = Case(f"tour {seed}")
        x = [case.variable(range(4))[0] for _ in range(4)]
        case.model.require(circuit(x, optional=seed % 2 == 1))
        for _ in range(2):
            kind = case.random.choice([name for name in KINDS if name not in LARGE])
            case.model.require(KINDS[kind](case)[0])
        case.model.minimize(travel(distances(4, seed, 30), x) + case.number(1)[0])
        found, best = searched(case.model, ticks=30_000), case.model.solve().objective
        assert found is None or found >= best


def test_the_kernels_search_alike_as_python(monkeypatch):
    def costs():
        models = Model(), Model(), Model()
        for m, state in zip(
            models, (by_elements, longest_route, pickups_and_deliveries), strict=True
        ):
            m.minimize(state(m, distances(12 if state is by_elements else 7, 6)))
        return [searched(m, ticks=1) for m in models]

    compiled, stand_ins = costs(), {}
    monkeypatch.setattr(kernel, "_loaded", stand_ins)
    monkeypatch.setattr(kernel, "load", lambda function: interim._StandIn(function, pytest.exit))
    assert costs() == compiled and len(stand_ins) == 2


@pytest.mark.parametrize("method", ["min-conflicts", "backtracking"])
def test_other_methods_take_the_decompositions(method):
    m = Model()
    routes = Routes(m, distances(4), demands=[0, 2, 2, 2], capacity=4, vehicles=2)
    m.require(routes.distance > 0)
    result = pickle.loads(pickle.dumps(m)).solve(method=method, seconds=60)
    assert sorted(result["routes.load"]) == [0, 2, 2, 4]


def test_a_conflict_is_told_in_the_terms_of_routes():
    m = Model()
    demands = [0, 4, 4, *[1] * 27]
    vans = Routes(m, distances(30), vehicles=8, demands=demands, capacity=7, name="vans")
    m.require(vans.vehicle[1] == vans.vehicle[2], name="1 and 2 share a van")
    assert {"vans: the capacity", "1 and 2 share a van"} <= set(m.explain(seconds=60))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"distances": [[0, 1.5], [1, 0]]}, "must be integers, not 1.5; round"),
        ({"distances": [[0, math.inf], [1, 0]]}, "must be finite"),
        ({"distances": [[0, None], [1, 0]]}, "constant integers.*None"),
        ({"distances": [[0, 1], [1]]}, "same length"),
        ({"distances": [[0, 1, 2], [1, 0, 2]]}, "square"),
        ({"demands": [0, 1]}, "go together"),
        ({"demands": [1], "capacity": 3}, r"shape \(2,\) or"),
        ({"demands": [1, 1], "capacity": 3}, "the depot, place 0, has the demand 1"),
        (
            {"demands": [0, 1], "capacity": [3, 3], "vehicles": 3},
            "the capacity must have the shape",
        ),
        ({"windows": [(0, 9), (5, 4)]}, "place 1 ends before it begins"),
        ({"service": -1}, "negative"),
        ({"vehicles": 0}, "1 or more"),
        ({"depot": 2}, "one of the 2 places"),
        ({"optional": [2]}, "from 0 to 1"),
    ],
)
def test_bad_data_is_refused_and_leaves_the_model_as_it_was(given, message):
    m = Model()
    with pytest.raises((ModelError, TypeError), match=message):
        Routes(m, **{"distances": [[0, 1], [1, 0]], **given})
    assert not m.variables


def test_labels_in_two_orders_are_refused():
    pd = pytest.importorskip("pandas")
    far = pd.DataFrame(distances(3), list("abc"), list("abc"))
    demands = pd.Series([0, 1, 2], list("abc"))
    Routes(Model(), far, demands=demands, capacity=3)
    for matrix, order in ((far[list("acb")], "abc"), (far, "acb")):
        with pytest.raises(ModelError, match="has 'b' where another axis has 'c'"):
            Routes(Model(), matrix, demands=demands[list(order)], capacity=3)


def test_keys_that_are_not_the_places_are_refused():
    with pytest.raises(ModelError, match="circuit numbers places from 0"):
        circuit(Model().vars("next", [1, 2, 3], range(1, 4)))


def test_arcs_are_not_taken_for_successors():
    a, b = Model().vars("arc", 2, range(2))
    with pytest.raises(TypeError, match=r"successors\[i\] == j"):
        circuit([(0, 1, a), (1, 0, b)])


def test_all_routes_are_listed_once_the_limit_on_the_fleet_is_removed():
    m = Model()
    vans = Routes(m, 1 - np.eye(5), vehicles=2, demands=[0, 5, 5, 5, 5], capacity=5)
    m.remove("routes: the fleet of 2")
    assert sorted(filter(None, vans.of(m.solve()))) == [[1], [2], [3], [4]]
