"""Random models, stated both to Prunus and to CP-SAT. Most are too large for brute force."""

import math
import random
from itertools import product

from ortools.sat.python import cp_model

from prunus import csp

_FAR = 10**7


class Twins:
    """Each kind of constraint returns ours, and posts theirs. Most hold for one planted answer."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.ours, self.theirs = csp.Model(), cp_model.CpModel()
        self.xs, self.ys, self.planted = [], [], []
        self.is_small = dice.random() < 0.35
        top = dice.choice([3, 5] if self.is_small else [4, 8, 15, 40, 300])
        for _ in range(dice.randint(4, 6) if self.is_small else dice.randint(7, 16)):
            span = range(dice.choice([0, 0, -top // 2]), top + 1)
            self.variable(span if dice.random() < 0.7 else dice.sample(span, min(len(span) - 1, 9)))
        self.shared = len(self.xs)
        for number in range(dice.randint(1, self.shared + 2 - 3 * self.is_small)):
            kinds = _KINDS if self.is_small else _KINDS + _LARGE_KINDS
            self.ours.require(dice.choice(kinds)(self), name=f"c{number}")

    def variable(self, domain):
        domain = sorted(domain)
        self.xs.append(self.ours.var(f"x{len(self.xs)}", domain))
        self.ys.append(self.theirs.new_int_var_from_domain(cp_model.Domain.from_values(domain), ""))
        self.planted.append(self.dice.choice(domain))

    def pick(self, least, most=None):
        """Ours, theirs and the planted values of some variables."""
        count = min(self.dice.randint(least, most or least), self.shared)
        chosen = self.dice.sample(range(self.shared), count)
        return [[items[at] for at in chosen] for items in (self.xs, self.ys, self.planted)]

    def helper(self, low=-_FAR, high=_FAR):
        return self.theirs.new_int_var(low, high, "")

    def term(self):
        (a, b, c), (p, q, r), (u, v, w) = self.pick(3)
        kind, t, k = self.dice.randrange(9), self.theirs, self.dice.randint(2, 7)
        if kind < 2:
            xs, ys, values = self.pick(2, 8)
            weights = [self.dice.randint(-9, 9) or 1 for _ in xs]
            return [
                sum(map(math.prod, zip(weights, each, strict=True))) for each in (xs, ys, values)
            ]
        if kind == 2:
            return a - b, p - q, u - v
        z = self.helper()
        if kind == 3:
            t.add_multiplication_equality(z, p, q)
            return a * b + c, z + r, u * v + w
        if kind == 4:
            t.add_abs_equality(z, p - q)
            return abs(a - b), z, abs(u - v)
        if kind == 5:
            t.add_max_equality(z, p, q + k, -r)
            return csp.maximum(a, b + k, -c), z, max(u, v + k, -w)
        rest = self.helper(0, k - 1)
        t.add(p + q == k * z + rest)  # Theirs rounds towards zero, so this spells out Python's.
        if kind == 6:
            return (a + b) // k, z, (u + v) // k
        if kind == 7:
            return (a + b) % k, rest, (u + v) % k
        entry, numbers = self.helper(), [self.dice.randint(-5, 20) for _ in range(k - 1)]
        t.add_element(rest, [*numbers, r], entry)
        return csp.element([*numbers, c], (a + b) % k), entry, [*numbers, w][(u + v) % k]

    def condition(self):
        (ours, theirs, value), flag = self.term(), self.theirs.new_bool_var("")
        value += self.dice.choice([0, 0, 0, 0, 1, -1])
        forms = [
            (ours == value, theirs == value, theirs != value),
            (ours <= value, theirs <= value, theirs > value),
            (ours >= value, theirs >= value, theirs < value),
            (ours != value + 1, theirs != value + 1, theirs == value + 1),
        ]
        stated, holds, fails = self.dice.choice(forms)
        self.theirs.add(holds).only_enforce_if(flag)
        self.theirs.add(fails).only_enforce_if(~flag)
        return stated, flag

    def comparison(self):
        stated, flag = self.condition()
        self.theirs.add_bool_or(flag)
        return stated

    def logic(self):
        (a, p), (b, q), (c, r) = (self.condition() for _ in range(3))
        if self.dice.random() < 0.5:
            self.theirs.add_bool_or(~p, q, ~r)
            return a.implies(b | ~c)
        self.theirs.add(p + q + r == 2)
        return a + b + c == 2

    def all_different(self):
        xs, ys, _ = self.pick(2, 8)
        step = self.dice.choice([0, 0, 1, -1])
        self.theirs.add_all_different(y + step * at for at, y in enumerate(ys))
        return csp.all_different(x + step * at for at, x in enumerate(xs))

    def table(self):
        xs, ys, values = self.pick(2, 4)
        rows = [[self.dice.choice(x.domain) for x in xs] for _ in range(self.dice.randint(1, 60))]
        if self.dice.random() < 0.3:
            self.theirs.add_forbidden_assignments(ys, rows)
            return csp.table(xs, rows, allowed=False)
        self.theirs.add_allowed_assignments(ys, [*rows, values])
        return csp.table(xs, [*rows, values])

    def predicate(self):
        (xs, ys, _), k = self.pick(2), self.dice.randint(2, 5)

        def holds(a, b):
            return (a ^ b) % k != 1 if a < b else a * a % k <= b % k

        if len(xs[0].domain) * len(xs[1].domain) > 2000:
            return self.comparison()
        self.theirs.add_allowed_assignments(
            ys, [r for r in product(*(x.domain for x in xs)) if holds(*r)]
        )
        return csp.predicate(holds, *xs)

    def count(self):
        xs, ys, values = self.pick(3, 9)
        flags = [self.theirs.new_bool_var("") for _ in ys]
        for y, flag in zip(ys, flags, strict=True):
            self.theirs.add(y == values[0]).only_enforce_if(flag)
            self.theirs.add(y != values[0]).only_enforce_if(~flag)
        self.theirs.add(sum(flags) == values.count(values[0]))
        return csp.count(xs, values[0]) == values.count(values[0])

    def _tasks(self, starts):
        lengths = [self.dice.randint(1, 4) for _ in starts]
        make = self.theirs.new_fixed_size_interval_var
        return lengths, [make(start, n, "") for start, n in zip(starts, lengths, strict=True)]

    def no_overlap(self):
        xs, ys, _ = self.pick(2, 6)
        lengths, tasks = self._tasks(ys)
        self.theirs.add_no_overlap(tasks)
        return csp.no_overlap(xs, lengths)

    def cumulative(self):
        xs, ys, _ = self.pick(3, 9)
        (lengths, tasks), demands = self._tasks(ys), [self.dice.randint(1, 4) for _ in xs]
        capacity = self.dice.randint(4, 8)
        self.theirs.add_cumulative(tasks, demands, capacity)
        return csp.cumulative(xs, lengths, demands, capacity)

    def no_overlap_2d(self):
        count = self.dice.randint(2, 4)
        (xs, ps, _), (ys, qs, _) = self.pick(count), self.pick(count)
        (widths, across), (heights, up) = self._tasks(ps), self._tasks(qs)
        self.theirs.add_no_overlap_2d(across, up)
        return csp.no_overlap_2d(xs, ys, widths, heights)

    def regular(self):
        xs, ys, values = self.pick(3, 7)
        letters = {*values, *range(4)}
        moves = {
            (state, letter): self.dice.randrange(3) for state in range(3) for letter in letters
        }
        self.theirs.add_automaton(ys, 0, [0, 1], [(*key, to) for key, to in moves.items()])
        return csp.regular(xs, moves, 0, [0, 1])

    def circuit(self):
        """Over variables of its own, which join the objective."""
        size, arcs = self.dice.randint(3, 7), []
        for at in range(size):
            self.variable(range(size))
            flags = {to: self.theirs.new_bool_var("") for to in range(size) if to != at}
            self.theirs.add(self.ys[-1] == sum(to * flag for to, flag in flags.items()))
            arcs += [(at, to, flag) for to, flag in flags.items()]
        self.theirs.add_circuit(arcs)
        return csp.circuit(self.xs[-size:])

    def solver(self):
        solver = cp_model.CpSolver()
        solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, 5
        return solver

    def solutions(self):
        found, ys = set(), self.ys

        class Collector(cp_model.CpSolverSolutionCallback):
            def on_solution_callback(self):
                found.add(tuple(map(self.value, ys)))

        solver = self.solver()
        solver.parameters.enumerate_all_solutions = True
        status = solver.solve(self.theirs, Collector())
        return found if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE) else None

    def add_objective(self):
        sign, weights = self.dice.choice([1, -1]), [self.dice.randint(-6, 6) for _ in self.xs]
        ours, theirs, _ = self.term()
        (self.ours.minimize if sign > 0 else self.ours.maximize)(
            csp.linear(weights, self.xs) + ours
        )
        cost = sign * (sum(map(math.prod, zip(weights, self.ys, strict=True))) + theirs)
        for _ in range(self.dice.randint(0, 3)):
            (stated, flag), weight = self.condition(), self.dice.randint(1, 30)
            self.ours.prefer(stated, weight=weight)
            cost += weight * (1 - flag)
        self.theirs.minimize(cost)
        return sign


_KINDS = [Twins.comparison] * 5 + [Twins.logic] * 2 + [Twins.all_different, Twins.table]
_KINDS += [Twins.predicate, Twins.count, Twins.no_overlap, Twins.cumulative, Twins.regular]
_LARGE_KINDS = [Twins.no_overlap_2d, Twins.circuit]


def compare(seed):
    """Raise if the two disagree. Return what was compared."""
    twins = Twins(seed)
    if twins.is_small and (expected := twins.solutions()) is not None:
        rows = list(map(tuple, twins.ours.table().tolist()))
        assert len(rows) == len(expected) == twins.ours.count() and set(rows) == expected
    sign, solver = twins.add_objective(), twins.solver()
    status = solver.solve(twins.theirs)
    assert status != cp_model.MODEL_INVALID, twins.theirs.validate()
    result = twins.ours.solve(seconds=5, seed=seed, threads=1 + (seed % 5 == 0))
    if status == cp_model.INFEASIBLE:
        assert result.status in ("unsatisfiable", "unknown")
    elif status == cp_model.OPTIMAL:
        best = round(solver.objective_value)
        assert result.status != "unsatisfiable"
        assert result.bound is None or sign * result.bound <= best
        assert result.objective is None or sign * result.objective >= best
        assert result.status != "optimal" or sign * result.objective == best
    if result.status == "unsatisfiable":
        assert status in (cp_model.INFEASIBLE, cp_model.UNKNOWN)
    return result.status if status in (cp_model.OPTIMAL, cp_model.INFEASIBLE) else "unchecked"
