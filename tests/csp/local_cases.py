"""Random small conditions of every kind, and their violations counted from scratch."""

from collections import Counter
from itertools import combinations, pairwise, product

from prunus import csp
from prunus.csp.model.constraints.calendars import Worked
from prunus.csp.search.local.violations.extensional import MAX_GRADED_ROWS

SIZE = 6


class Cases:
    """Each public method draws a condition, and a plain function of `value` for its violation.

    The function is `None` where the violation has no formula of its own.
    """

    def __init__(self, chooser):
        self.chooser, self.model = chooser, csp.Model()
        self.x = self.model.vars("x", SIZE, range(4))
        self.pool = [
            *self.x,
            self.model.var("holes", [-3, 0, 1, 5]),
            self.model.var("spaced", range(-4, 7, 2)),
            self.model.var("wide", range(-(10**6), 10**6)),
            self.model.var("fixed", [2]),
        ]
        self.flag = self.model.var("flag", [False, True])
        self.labels = self.model.vars("label", 3, ["a", "b", 1])

    def _term(self):
        x, y = self.chooser.choices(self.pool, k=2)
        return self.chooser.choice([x, x, x, x + 1, 2 - x, 2 * x, x + y, abs(x), 1])

    def _terms(self, size):
        if size <= SIZE and self.chooser.random() < 0.5:
            return self.x[self.chooser.sample(range(SIZE), size)] + self.chooser.choice([0, 0, -1])
        return csp.array([self._term() for _ in range(size)])

    def _sizes(self, size):
        return [self.chooser.choice([0, 1, 2, 3, *self.x[:2]]) for _ in range(size)]

    def _number(self, depth=2):
        if not depth:
            return self.chooser.choice(self.pool[:8])
        a, b, c = (self._number(depth - 1) for _ in range(3))
        return self.chooser.choice(
            [
                lambda: 2 * a - 3 * b + c,
                lambda: a * b,
                lambda: a // b,
                lambda: a % b,
                lambda: abs(a - b),
                lambda: csp.maximum(a, b, 1),
                lambda: csp.minimum(a, *(x + b for x in self.pool)),
                lambda: csp.where(a < b, c, 7),
                lambda: csp.element([a, 3, b], c),
                lambda: csp.element([4, -1, 9, 2], a),
                lambda: csp.count([a, b, *self.x], c),
                lambda: (a == b) + 2 * ((b > c) | self.flag),
            ]
        )()

    def linear(self):
        left = sum(self.chooser.randint(-3, 3) * x for x in self.chooser.sample(self.pool, 3))
        right = self._term()
        condition, distance = self.chooser.choice(
            [
                (left == right, abs),
                (left != right, lambda gap: int(gap == 0)),
                (left <= right, lambda gap: max(0, gap)),
                (left < right, lambda gap: max(0, gap + 1)),
                (left >= right, lambda gap: max(0, -gap)),
                (left > right, lambda gap: max(0, 1 - gap)),
            ]
        )
        return condition, lambda value: distance(value(left) - value(right))

    def arithmetic(self):
        left, right = self._number(), self._number(1)
        return self.chooser.choice([left == right, left < right, left != right]), None

    def junctions(self):
        (a, of_a), (b, of_b), (c, of_c) = (self.linear() for _ in range(3))
        return (a & b) | c, lambda value: min(of_a(value) + of_b(value), of_c(value))

    def logic(self):
        kinds = self.chooser.choices([kind for kind in KINDS if kind != "logic"], k=3)
        a, b, c = (getattr(self, kind)()[0] for kind in kinds)
        nested = [a | b, ~(a & b) & c, a.implies(b | self.flag), a ^ b, a + b + c == 2, ~(a | ~b)]
        return self.chooser.choice([*nested, self.flag, csp.any_of(), csp.all_of()]), None

    def labelled(self):
        a, b, c = self.labels
        other = self.chooser.choice([b, "b", 1, csp.element([c, "a", "z", b], self.x[0])])
        equal = a == other
        return equal, lambda value: int(not value(equal))

    def all_different(self):
        terms = self.chooser.choice([self._terms(self.chooser.randint(1, 5)), self.labels])
        return csp.all_different(terms), lambda value: len(terms) - len(set(map(value, terms)))

    def count(self):
        terms, wanted = self._terms(5), self._term()
        return (
            csp.count(terms, wanted) == 2,
            lambda value: abs(list(map(value, terms)).count(value(wanted)) - 2),
        )

    def cardinality(self):
        terms, codes = self._terms(5), self.chooser.sample(range(-1, 4), 2)
        times = self._term()

        def violation(value):
            counts = Counter(map(value, terms))
            return abs(counts[codes[0]] - value(times)) + max(0, counts[codes[1]] - 1)

        return csp.cardinality(terms, {codes[0]: times, codes[1]: range(2)}), violation

    def table(self):
        width, allowed = self.chooser.choice([1, 2, 3, 5]), self.chooser.random() < 0.6
        share = self.chooser.choice([0, 0.1, 0.7])
        rows = [row for row in product(range(4), repeat=width) if self.chooser.random() < share]
        terms = self._terms(width)

        def violation(value):
            case = tuple(map(value, terms))
            if allowed and width > 2 and 0 < len(rows) <= MAX_GRADED_ROWS:
                return min(sum(a != b for a, b in zip(row, case, strict=True)) for row in rows)
            return int((case in rows) != allowed)

        return csp.table(terms, rows, allowed=allowed), violation

    def no_overlap(self):
        count, dimensions = self.chooser.randint(1, 4), self.chooser.randint(1, 2)
        starts = [self._terms(count) for _ in range(dimensions)]
        sizes = [self._sizes(count) for _ in range(dimensions)]

        def shifts(value, i, j):
            for start, size in zip(starts, sizes, strict=True):
                for a, b in ((i, j), (j, i)):
                    shift = value(start[a]) + value(size[a]) - value(start[b])
                    yield max(0, shift) if value(size[a]) else 0

        def violation(value):
            return sum(min(shifts(value, i, j)) for i, j in combinations(range(count), 2))

        return (csp.no_overlap, csp.no_overlap_2d)[dimensions - 1](*starts, *sizes), violation

    def setups(self):
        count = self.chooser.randint(2, 4)
        starts, sizes = self._terms(count), self._sizes(count)
        table = [[self.chooser.randint(1, 3) for _ in starts] for _ in starts]

        def violation(value):
            line = sorted((value(starts[i]), i) for i in range(count) if value(sizes[i]))
            gaps = (a + value(sizes[i]) + table[i][j] - b for (a, i), (b, j) in pairwise(line))
            return sum(max(0, gap) for gap in gaps)

        return csp.no_overlap(starts, sizes, setups=table), violation

    def calendar(self):
        start, (duration, length) = self._term(), self._sizes(2)
        parts = [csp.linear([1], [x]) for x in (start, duration, length, start + length)]
        calendar = csp.Calendar([(1, 2), (4, 6)], pauses=self.chooser.random() < 0.5)
        return Worked("task", calendar, *parts), None

    def cumulative(self):
        count = self.chooser.randint(1, 4)
        tasks = self._terms(count), self._sizes(count), self._sizes(count)
        capacity = self.chooser.choice([2, 3, self.x[5], self.pool[SIZE]])

        def violation(value):
            load, room = Counter(), value(capacity)
            for start, duration, demand in zip(*(map(value, x) for x in tasks), strict=True):
                load.update(dict.fromkeys(range(start, start + duration), demand))
            return sum(max(0, used - max(0, room)) for used in load.values()) + max(0, -room)

        return csp.cumulative(*tasks, capacity), violation

    def circuit(self):
        terms = self._terms(self.chooser.randint(1, 4))

        def violation(value):
            after, path = list(map(value, terms)), [0]
            while 0 <= after[path[-1]] < len(after) and after[path[-1]] not in path:
                path.append(after[path[-1]])
            return len(after) - len(path) + (after[path[-1]] != 0) + len(after) - len(set(after))

        return csp.circuit(terms), violation

    def inverse(self):
        size = self.chooser.randint(1, 3)
        forward, backward = self._terms(size), self._terms(size)

        def violation(value):
            back = dict(enumerate(map(value, backward)))
            return sum(back.get(value(term)) != place for place, term in enumerate(forward))

        return csp.inverse(forward, backward), violation

    def regular(self):
        word = self._terms(self.chooser.randint(1, 4))
        arcs = {key: self.chooser.randrange(3) for key in product(range(3), range(3))}
        del arcs[self.chooser.choice(list(arcs))]
        accepting = self.chooser.sample(range(3), self.chooser.randint(0, 2))

        def is_accepted(letters):
            state = 0
            for letter in letters:
                state = arcs.get((state, letter))
            return state in accepting

        language = list(filter(is_accepted, product(range(3), repeat=len(word))))

        def violation(value):
            own = list(map(value, word))
            changes = (sum(a != b for a, b in zip(own, x, strict=True)) for x in language)
            return min(changes, default=len(word) + 1)

        return csp.regular(word, arcs, 0, accepting), violation

    def lex(self):
        size, strict = self.chooser.randint(1, 3), self.chooser.random() < 0.5
        first, second = self._terms(size), self._terms(size)

        def violation(value):
            gaps = (value(a) - value(b) for a, b in zip(first, second, strict=True))
            return max(0, next(filter(None, gaps), int(strict)))

        return csp.lex(first, second, strict=strict), violation

    def predicate(self):
        function = self.chooser.choice(
            [
                lambda a, b: (a + 1) % b == 0,  # Traced into nodes.
                lambda a, b: a / 2 < b,  # Traced, but only NumPy could evaluate it.
                lambda a, b: "1" in f"{a}{b}",
            ]
        )
        return csp.predicate(function, self._term(), self.chooser.choice(self.pool)), None


KINDS = [name for name in vars(Cases) if not name.startswith("_")]
