"""Random constraints, each with a definition in plain Python that uses nothing of ours.

A kind is a function of a `Case` that returns a condition and its oracle. An *operand* is a pair
too: an expression, and a function of the variables' values, which raises where it is undefined.
"""

import itertools
import math
import operator
import random

import numpy as np

from prunus import csp
from prunus.csp.model.constraints.calendars import Worked

KINDS = {}
LARGE = (
    "huge",
    "crowded_machine",
    "hall_sets",
    "two_towns",
    "linear_rows",
    "calendar",
    "crowded_options",
)
"""Kinds that make their own variables, and so cannot be mixed with others."""

RELATIONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def kind(function):
    KINDS[function.__name__] = function
    return function


class Case:
    def __init__(self, seed):
        self.random, self.model, self.variables = random.Random(seed), csp.Model(), []

    def domain(self, low, high):
        start = self.random.randint(low, high - 1) if self.random.random() < 0.4 else low
        span = range(start, high + 1)
        style = self.random.random()
        if style < 0.65:
            return span
        if style < 0.75:
            return span[::2]
        return self.random.sample(span, self.random.randint(1, min(len(span), 4)))

    def variable(self, domain):
        place = len(self.variables)
        self.variables.append(self.model.var(f"x{place}", domain))
        return self.variables[-1], operator.itemgetter(place)

    def operand(self, low=-2, high=3):
        """Mostly a new variable. Sometimes an old one, a constant, or a shifted or negated one."""
        style, value = self.random.random(), self.random.randint(low, high)
        old = [x for x in self.variables if not x.labelled and low <= x.low and x.high <= high]
        if old and (style < 0.12 or self.size() > 400):
            chosen = self.random.choice(old)
            return chosen, operator.itemgetter(chosen.index)
        if style < 0.2 or self.size() > 1500:
            return value, lambda _: value
        if style < 0.3:
            x, of = self.variable(self.domain(low - 1, high - 1))
            return x + 1, lambda v: of(v) + 1
        if style < 0.4:
            x, of = self.variable(self.domain(-high, -low))
            return -x, lambda v: -of(v)
        return self.variable(self.domain(low, high))

    def operands(self, count, low=-2, high=3):
        pairs = [self.operand(low, high) for _ in range(count)]
        return [x for x, _ in pairs], lambda v: [of(v) for _, of in pairs]

    def sizes(self, count, most):
        """Constants, or now and then variables."""
        if self.random.random() < 0.3:
            return self.operands(count, 0, most)
        fixed = [self.random.randint(self.random.random() < 0.8, most) for _ in range(count)]
        return fixed, lambda _: fixed

    def size(self):
        return math.prod(len(x.domain) for x in self.variables)

    def assignments(self):
        return itertools.product(*(x.domain for x in self.variables))

    def number(self, depth):
        if depth == 0:
            x, of = self.operand()
            return csp.linear([1], [x]), of
        (a, f), (b, g) = self.number(depth - 1), self.number(self.random.randrange(depth))
        choice = self.random.randrange(10)
        if choice < 5:
            do = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod][choice]
            return do(a, b), lambda v: do(f(v), g(v))
        if choice == 5:
            return abs(a) - b**2, lambda v: abs(f(v)) - g(v) ** 2
        if choice == 6:
            return csp.minimum(a, b, 1), lambda v: min(f(v), g(v), 1)
        if choice == 7:
            return csp.maximum([a, b]), lambda v: max(f(v), g(v))
        if choice == 8:
            return csp.array([2, b, -1])[a], lambda v: at([2, g(v), -1], f(v))
        test, holds = self.compare(self.number(0), self.number(0))
        return csp.where(test, a, b), lambda v: f(v) if holds(v) else g(v)

    def compare(self, left, right):
        relation = self.random.choice(RELATIONS)

        def holds(values):
            try:
                return relation(left[1](values), right[1](values))
            except (ZeroDivisionError, IndexError):
                return False

        return relation(left[0], right[0]), holds


def at(items, index):
    if index < 0:
        raise IndexError
    return items[index]


@kind
def linear(case):
    factors = [case.random.randint(-4, 4) for _ in range(case.random.randint(1, 4))]
    xs, of = case.operands(len(factors))
    total = csp.linear(factors, xs), lambda v: sum(map(operator.mul, factors, of(v)))
    return case.compare(total, case.number(0))


@kind
def linear_rows(case):
    """Two rows, repeated until there are enough to be posted in bulk."""
    first, relation = len(case.variables), case.random.choice(RELATIONS[:1] + RELATIONS[2:])
    x = case.model.vars(f"x{first}", 3, case.domain(-1, 3))
    case.variables += x.tolist()
    draw = np.random.default_rng(case.random.getrandbits(32)).integers
    a, b, c, limit = np.tile(draw([[0], [0], [-2], [-1]], [[3], [3], [3], [4]], (4, 2)), 130)

    def holds(v):
        values = np.array(v[first : first + 3])
        return relation(values[a] + c * values[b], limit).all()

    return csp.all_of(relation(x[a] + c * x[b], limit)), holds


@kind
def difference(case):
    return case.compare(case.number(0), case.number(0))


@kind
def arithmetic(case):
    return case.compare(case.number(case.random.randint(1, 2)), case.number(0))


@kind
def huge(case):
    """Few values, far from zero and from each other."""

    def operand(bits):
        centres = [case.random.randint(-(2**bits), 2**bits) for _ in range(2)]
        centres = case.random.choice([centres, [0, centres[0]], centres[:1]])
        return case.variable([centre + step for centre in centres for step in (-1, 0, 2)])

    do, *bits = case.random.choice(
        [
            (operator.add, 56, 56),
            (operator.mul, 28, 28),
            (operator.mul, 54, 2),
            (operator.floordiv, 57, 40),
            (operator.mod, 57, 40),
        ]
    )
    (a, f), (b, g) = map(operand, bits)
    sample = [case.random.choice(x.domain) for x in case.variables]
    reachable = do(f(sample), g(sample) or 1)
    condition, holds = case.compare(
        (do(a, b), lambda v: do(f(v), g(v))), case.variable([reachable, 0])
    )
    if case.random.random() < 0.5:
        return condition, holds
    return (b == g(sample)) & condition, lambda v: g(v) == g(sample) and holds(v)


@kind
def logic(case):
    (a, f), (b, g), (c, h) = (difference(case) for _ in range(3))
    return case.random.choice(
        [
            ((a | b) & ~c, lambda v: (f(v) or g(v)) and not h(v)),
            (a.implies(b ^ c), lambda v: not f(v) or g(v) != h(v)),
            (~(a & b) | c, lambda v: not (f(v) and g(v)) or h(v)),
            (a + 2 * b - c == 1, lambda v: f(v) + 2 * g(v) - h(v) == 1),
            (csp.any_of(a == b, csp.all_of([b, c])), lambda v: f(v) == g(v) or (g(v) and h(v))),
        ]
    )


@kind
def element(case):
    (entries, of), (index, place) = case.operands(3), case.number(0)
    return case.compare(
        (csp.element(entries, index), lambda v: at(of(v), place(v))), case.number(0)
    )


@kind
def extremes(case):
    xs, of = case.operands(3)
    ours, plain = case.random.choice([(csp.minimum, min), (csp.maximum, max)])
    return case.compare((ours(xs), lambda v: plain(of(v))), case.number(0))


@kind
def all_different(case):
    xs, of = case.operands(case.random.randint(2, 5), 0, case.random.randint(3, 5))
    pairs = (a != b for a, b in itertools.combinations(xs, 2))
    stated = csp.all_different(xs) if case.random.random() < 0.8 else csp.all_of(pairs)
    return stated, lambda v: len(set(of(v))) == len(xs)


@kind
def labels(case):
    pool = ["a", "b", None, (1, 2), 0.5, 1, 2.0, 2]
    pairs = [case.variable(case.random.sample(pool, case.random.randint(2, 4))) for _ in range(3)]
    (x, y, z), value = (x for x, _ in pairs), case.random.choice(pool[:3])
    rows = [tuple(case.random.choices(pool, k=2)) for _ in range(30)]
    return case.random.choice(
        [
            (csp.all_different(x, y, z), lambda v: len(set(v[:3])) == 3),
            ((x == y) | (z != value), lambda v: v[0] == v[1] or v[2] != value),
            (csp.count([x, y, z], value) == 1, lambda v: v[:3].count(value) == 1),
            (csp.table([x, z], rows), lambda v: (v[0], v[2]) in rows),
            (csp.where(x == y, z, value) == x, lambda v: (v[2] if v[0] == v[1] else value) == v[0]),
        ]
    )


@kind
def table(case):
    xs, of = case.operands(case.random.randint(1, 4))
    count, allowed = case.random.choice([0, 2, 20, 300]), case.random.random() < 0.6
    rows = [[case.random.randint(-2, 3) for _ in xs] for _ in range(count)]
    return csp.table(xs, rows, allowed=allowed), lambda v: (of(v) in rows) == allowed


@kind
def count(case):
    (xs, of), (wanted, value) = case.operands(3, 0, 3), case.operand(0, 3)
    return case.compare((csp.count(xs, wanted), lambda v: of(v).count(value(v))), case.number(0))


@kind
def cardinality(case):
    (xs, of), (times, how_often) = case.operands(4, 0, 2), case.operand(0, 2)
    counts = {0: range(1, 3), 1: times} | ({2: range(3)} if case.random.random() < 0.5 else {})

    def holds(v):
        tally = of(v).count
        return 1 <= tally(0) <= 2 and tally(1) == how_often(v) and (2 not in counts or tally(2) < 3)

    return csp.cardinality(xs, counts), holds


def cells(starts, sizes):
    return [range(start, start + size) for start, size in zip(starts, sizes, strict=True)]


@kind
def no_overlap(case):
    size = case.random.randint(2, 4)
    (starts, at_), (lengths, for_) = case.operands(size, 0, 5), case.sizes(size, 3)

    def holds(v):
        used = [moment for span in cells(at_(v), for_(v)) for moment in span]
        return len(used) == len(set(used))

    return csp.no_overlap(starts, lengths), holds


@kind
def optional_tasks(case):
    """Each lasts a multiple of a Boolean or of its negation, which two of them may share."""
    switches, are_on = case.operands(3, 0, 1)
    starts, at_ = case.operands(3, 0, 3)
    lengths = [case.random.randint(1, 3) for _ in starts]

    def holds(v):
        used = [t for span in cells(at_(v), map(operator.mul, lengths, are_on(v))) for t in span]
        return len(used) == len(set(used))

    return csp.no_overlap(starts, list(map(operator.mul, lengths, switches))), holds


def intervals(case, count, latest):
    """Of the case's own variables, and a function that gives the moments of those present."""
    (starts, at_), (lengths, for_) = case.operands(count, 0, latest), case.sizes(count, 3)
    flags = [case.operand(0, 1) if case.random.random() < 0.6 else (1, lambda _: 1) for _ in starts]
    made = []
    for start, length, (flag, _) in zip(starts, lengths, flags, strict=True):
        start, length, flag = (csp.linear([1], [x]) for x in (start, length, flag))
        made.append(csp.Interval("task", start, length, start + length, flag, length))

    def spans(v):
        pairs = zip(cells(at_(v), for_(v)), flags, strict=True)
        return [span if is_on(v) else None for span, (_, is_on) in pairs]

    return made, spans


@kind
def setups(case):
    """They seldom keep to the triangle inequality."""
    tasks, spans = intervals(case, size := case.random.randint(2, 4), 6 - size // 4)
    table = [[case.random.choice([0, 0, 0, 1, 4]) for _ in tasks] for _ in tasks]

    def holds(v):
        line = sorted((span.start, span.stop, i) for i, span in enumerate(spans(v)) if span)
        return all(a[1] + table[a[2]][b[2]] <= b[0] for a, b in itertools.pairwise(line))

    return csp.no_overlap(tasks, setups=table), holds


@kind
def optional_demands(case):
    (tasks, spans), capacity = intervals(case, 3, 3), case.random.randint(1, 3)
    demands, using = case.sizes(3, 2)

    def holds(v):
        used = [(span, r) for span, r in zip(spans(v), using(v), strict=True) if span]
        return all(sum(r for span, r in used if t in span) <= capacity for t in range(7))

    return csp.cumulative(tasks, demands, capacity), holds


@kind
def alternative(case):
    """With a machine for one of the options, which then goes by the task's start."""
    (task, *options, other), spans = intervals(case, 4, 2)

    def holds(v):
        whole, *own, rival = spans(v)
        taken = [(span.start, span.stop) for span in own if span is not None]
        clash = set(own[0] or ()) & set(rival or ())
        return taken == ([] if whole is None else [(whole.start, whole.stop)]) and not clash

    return csp.no_overlap([options[0], other]) & csp.alternative(task, options), holds


@kind
def calendar(case):
    (start, at_), (end, until) = case.operand(0, 7), case.operand(1, 10)
    (duration, for_), (length, over) = case.operand(0, 3), case.variable(range(7))
    off, pauses = set(case.random.sample(range(10), 3)), case.random.random() < 0.7

    def holds(v):
        span = range(at_(v), until(v))
        rests = off & ({span[0], span[-1]} if pauses and span else set(span))
        return until(v) - at_(v) == over(v) and len(set(span) - off) == for_(v) and not rests

    parts = [csp.linear([1], [x]) for x in (start, duration, length, end)]
    return Worked("task", csp.Calendar([(t, t + 1) for t in off], pauses=pauses), *parts), holds


@kind
def no_overlap_2d(case):
    (xs, x), (ys, y) = case.operands(3, 0, 2), case.operands(3, 0, 2)
    (widths, w), (heights, h) = case.sizes(3, 2), case.sizes(3, 2)

    def holds(v):
        boxes = zip(cells(x(v), w(v)), cells(y(v), h(v)), strict=True)
        used = [cell for box in boxes for cell in itertools.product(*box)]
        return len(used) == len(set(used))

    return csp.no_overlap_2d(xs, ys, widths, heights), holds


@kind
def cumulative(case):
    size = case.random.randint(2, 4)
    (capacity,), most = case.sizes(1, 4)
    (starts, at_), (lengths, for_) = case.operands(size, 0, 4), case.sizes(size, 3)
    demands, using = case.sizes(size, 2)

    def holds(v):
        tasks = list(zip(cells(at_(v), for_(v)), using(v), strict=True))
        return all(sum(r for span, r in tasks if t in span) <= most(v)[0] for t in range(8))

    return csp.cumulative(starts, lengths, demands, capacity), holds


@kind
def circuit(case):
    size = case.random.randint(1, 5)
    xs, of = case.operands(size, -(size < 4), size - (size > 3))
    tours = [(0, *rest) for rest in itertools.permutations(range(1, size))]
    successors = [[tour[(tour.index(i) + 1) % size] for i in range(size)] for tour in tours]
    return csp.circuit(xs), lambda v: of(v) in successors


@kind
def crowded_machine(case):
    """For edge finding, which has nothing to add to the orders of pairs unless tasks are many."""
    lengths = [case.random.randint(1, 3) for _ in range(4)]
    room = sum(lengths) + 1
    xs = [case.variable(range(room + 1 - length))[0] for length in lengths]

    def holds(v):
        used = [moment for span in cells(v[:4], lengths) for moment in span]
        return len(used) == len(set(used))

    return csp.no_overlap(xs, lengths), holds


@kind
def crowded_options(case):
    """For the grey leaves of edge finding."""
    lengths, tasks = [case.random.randint(1, 3) for _ in range(5)], []
    for length in lengths:
        release = case.random.randint(0, 3)
        start, at_ = case.variable(range(release, release + case.random.randint(2, 5)))
        flag, is_on = case.variable(range(2)) if len(tasks) % 2 else (1, lambda _: 1)
        tasks.append((start, length * flag, lambda v, a=at_, b=is_on, n=length: (a(v), n * b(v))))
    starts, sizes, spans = zip(*tasks, strict=True)

    def holds(v):
        used = [at + t for at, size in (span(v) for span in spans) for t in range(size)]
        return len(used) == len(set(used))

    return csp.no_overlap(starts, sizes), holds


@kind
def hall_sets(case):
    domains = [case.random.sample(range(6), case.random.randint(2, 5)) for _ in range(5)]
    xs = [case.variable(domain)[0] for domain in domains]
    return csp.all_different(xs), lambda v: len(set(v[:5])) == 5


@kind
def two_towns(case):
    """Few roads lead from one half to the other, so losing them leaves no tour."""

    def roads(place):
        near = [other for other in range(6) if other != place and other // 3 == place // 3]
        return [*near, (place // 3 * 3 + 3 + case.random.randrange(3)) % 6]

    def holds(v):
        visited = list(itertools.accumulate(range(6), lambda place, _: v[place], initial=0))
        return len(set(visited)) == 6 and visited[-1] == 0

    return csp.circuit([case.variable(roads(place))[0] for place in range(6)]), holds


@kind
def inverse(case):
    size = case.random.randint(2, 3)
    (xs, f), (ys, g) = case.operands(size, 0, 2), case.operands(size, 0, 2)

    def holds(v):
        return sorted(f(v)) == list(range(size)) and g(v) == [f(v).index(j) for j in range(size)]

    return csp.inverse(xs, ys), holds


@kind
def regular(case):
    xs, of = case.operands(case.random.randint(0, 5), 0, 3)
    pairs = case.random.sample(list(itertools.product("abc", range(3))), 7)
    moves = {pair: case.random.choice("abc") for pair in pairs}
    accepting = case.random.sample("abc", 2)

    def holds(v):
        state = "a"
        for letter in of(v):
            state = moves.get((state, letter))
        return state in accepting

    return csp.regular(xs, moves, "a", accepting), holds


@kind
def lex(case):
    (xs, f), (ys, g) = case.operands(3, 0, 2), case.operands(case.random.randint(2, 4), 0, 2)
    strict = case.random.random() < 0.5
    return csp.lex(xs, ys, strict=strict), lambda v: f(v) < g(v) if strict else f(v) <= g(v)


LOOKUP = [3, -1, 2, 0, 1, 1]
FUNCTIONS = [
    lambda a, b, c: a * b % c == 1 or a < b < c,
    lambda a, b, c: a / b > c * 0.5,
    lambda a, b, c: (a & b) != (c | 1) and max(a, b) > LOOKUP[c],
    lambda a, b, c: len({a, b, c}) == 2,
    lambda a, b, c: math.gcd(a, b) > c,
    lambda a, b, c: isinstance(a, int) and str(b) < str(c),
    lambda a, b, c: a + 2 * b == c if a else not b,
]


@kind
def predicate(case):
    (xs, of), function = case.operands(3), case.random.choice(FUNCTIONS)

    def holds(v):
        try:
            return bool(function(*of(v)))
        except ZeroDivisionError:
            return False

    return csp.predicate(function, *xs), holds
