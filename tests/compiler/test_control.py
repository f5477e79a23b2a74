"""Branches, loops, generators and calls run in Python's order."""

import functools
import itertools
import operator
from dataclasses import dataclass

import pytest

from compiler.harness import agrees, alike, declined, define, run_function

LIMIT = 2


def note(log, value):
    log.append(value)
    return value


def noting(log, count):
    for n in range(count):
        yield note(log, n)


def doubled(function):
    @functools.wraps(function)
    def wrapper(*arguments, **named):
        return 2 * function(*arguments, **named)

    return wrapper


@doubled
def scaled(x, /, by=3, *more, plus=1):
    return x * by + sum(more) + plus


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@functools.cache
def cached_list():
    return [0]


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def descents(n):
    if n <= 0:
        yield ()
    for step in (1, 2):
        if step <= n:
            for rest in descents(n - step):
                yield (step, *rest)


@dataclass(frozen=True)
class Vector:
    x: int
    y: int

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __eq__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return self.x == other.x


class Scale:
    factor = 1

    def __init__(self, factor):
        self.factor = factor

    def __call__(self, x):
        return x * self.factor


TRIPLE = Scale(3)
plus_two, minus_two = (lambda x: x + 2), (lambda x: x - 2)


@alike
def test_order_of_evaluation(a, b):
    log, items = [], [0, 0]
    items[note(log, 1)] = note(log, 2)
    items[note(log, 0)] += note(log, 3)
    chained = note(log, a) < note(log, b) < note(log, 4)
    either = note(log, a) or note(log, b)
    return log, items, chained, either, scaled(plus=note(log, 5), by=note(log, 6), *[a])  # noqa: B026


@alike
def test_generators_are_lazy(a):
    log = []
    waiting = noting(log, 4)
    log.append(-1)
    found = any(n >= a for n in waiting)
    return log, found, next(noting(log, a), None), a in noting(log, 3)


@alike
def test_a_generator_expression_takes_its_source_at_once(a):
    items, offset = [a, 1], 0
    waiting = (item + offset for item in items)
    items[1], items, offset = 7, [0], 10
    return list(waiting), items


@alike
def test_zip_takes_no_more_than_it_needs(a, b):
    first, second = [], []
    left = list(zip(noting(first, a), range(b), strict=False))
    right = list(zip(range(b), noting(second, a), strict=False))
    return left, right, first, second


@alike
def test_strict_zip(a, b):
    return list(zip(range(a), (n for n in range(b)), strict=True))


@alike
def test_enumerate_and_reversed_see_changes(a):
    items, seen = [1, 2, 3], []
    for at, item in enumerate(reversed(items), a):
        items[0] += item
        seen.append((at, item))
    return seen


@alike
def test_a_generator_returns_early(a):
    def numbers():
        yield from range(2)
        if a > 0:
            return 9
        yield from [a, a]

    return list(numbers())


@alike
def test_else_after_a_loop(a, b):
    for n in range(a):
        if n == b:
            break
        if n % 2:
            continue
        a += 1
    else:
        n = -1
    while b > 0:
        b -= 2
        if b == 1:
            break
    else:
        b = 100
    return a, b, n


@alike
def test_a_loop_in_either_direction(a):
    return [n for n in range(3) if n != a], _walk(a > 0)


def _walk(forwards):
    order = []
    for n in range(3) if forwards else reversed(range(3)):
        order.append(n)
    return order


@alike
def test_a_helper_returns_one_iterator_or_another(a):
    def numbers():
        if a > 0:
            return (n * a for n in range(3))
        return reversed(range(3)) if a else [7]

    seen = []
    for n in numbers():
        if n == 5:
            break
        seen.append(n)
    return seen


@alike
def test_recursion_builds_a_tuple(a):
    def down(n, path=()):
        return path if n <= 0 else down(n - 1, (*path, n))

    return down(a)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda a: next([a]),
        lambda a: max(a, 1, default=0),
        lambda a: [1, 2].insert(a / 1, 0),
        lambda a: pow(a / 2, 2, 3),
        lambda a: list(itertools.combinations([a], -1)),
        lambda a: enumerate(a) is None,
        lambda a: (n for n in a) is None,
    ],
)
def test_a_misused_built_in_is_a_fault(misuse):
    assert run_function(misuse).raised == 6


def test_an_unbound_variable_is_a_fault():
    def last(a, b):
        for n in range(a):
            found = n
        if b > 0:
            other = b
        return found + other

    assert agrees(last).raised == 27


@alike
def test_walrus(a):
    if any((hit := n) > a for n in range(3)):
        return hit
    return [square for n in range(a) if (square := n * n) % 2], square


@alike
def test_closures(a, b):
    total = 0

    def add(n, times=b):
        nonlocal total
        total += n * times + a

    b = 100
    add(1)
    a += 1
    add(2, times=3)
    return total, (lambda x: lambda y: x - y)(a)(b)


@alike
def test_a_global_declaration_for_reading(a):
    global LIMIT
    return a + LIMIT


@alike
def test_arguments_and_decorators(a, b):
    return scaled(a), scaled(a, b, 1, 2), _PARTIAL(a), TRIPLE(a), TRIPLE.factor


_PARTIAL = functools.partial(operator.sub, 10)


@alike
def test_keywords_pass_through_a_decorator(a, b):
    return scaled(a, plus=b), scaled(a, by=b, plus=a)


@alike
def test_lambdas_on_one_line(a):
    return plus_two(a), minus_two(a), (plus_two if a > 0 else minus_two)(a)


@alike
def test_recursion(a):
    seen = [False] * 8

    def visit(n, test):
        if not 0 <= n < 8 or seen[n] or not test(n):
            return 0
        seen[n] = True
        return 1 + visit(n + 1, test) + visit(n - 1, test)

    return fibonacci(a + 5), is_even(abs(a)), visit(3, lambda n: n != a), seen


@alike
def test_deep_recursion_with_large_frames(a):
    def dig(n):
        rows = [n] * 200, [a] * 200, [n + 1] * 200
        return rows[n % 3][n % 200] + (dig(n - 1) + rows[a % 3][a] if n else 0)

    return dig(450)


@alike
def test_a_recursive_generator(a):
    return list(descents(a))


@alike
def test_itertools(a):
    items = [a, 1, 2]
    return (
        list(itertools.product(range(a % 3), (0, 1))),
        [p for p in itertools.product((-1, 0, 1), repeat=2) if p != (0, a)],
        list(itertools.combinations(items, 2)),
        list(itertools.permutations(items, 2)),
        list(itertools.chain(items, range(a), itertools.chain.from_iterable([items]))),
        list(itertools.pairwise(itertools.accumulate(items))),
        list(itertools.takewhile(lambda n: n < 4, itertools.count(a))),
        list(itertools.islice(items, a % 4)),
    )


@alike
def test_map_filter_and_reduce(a):
    items = list(map(operator.mul, range(4), [a] * 3))
    return items, list(filter(None, items)), functools.reduce(operator.xor, items, 1)


@alike
def test_match(a, b):
    subject = None if a < 0 else Vector(a, b) if a == 5 else list(range(a)) if b > 0 else b
    match subject:
        case None:
            return 0
        case Vector(x, y=0 | 1 as y):
            return x + y
        case [only] | [_, only] if only:
            return only, only
        case [first, *rest]:
            return first, rest
        case int(n) if n < -1:
            return n
        case -1:
            return 0.5
    return None


@alike
def test_special_methods(a, b):
    vector = Vector(a, b) + Vector(1, 1)
    return (
        vector.y,
        vector == Vector(2, 0),
        vector == a,
        vector != a,
        vector in [None, Vector(0, 0)],
    )


def test_code_that_words_an_error_need_not_compile():
    def checked(a):
        assert a != 0, f"{a} is not allowed"
        if a < 0:
            message = f"{a} is negative"
            raise ValueError(message)
        return a

    assert agrees(checked).raised == 3


def test_a_long_chain_of_elifs():
    arms = "".join(f"    elif a == {n}:\n        return {n * n}\n" for n in range(150))
    assert agrees(define(f"def f(a):\n    if a < 0:\n        return 0\n{arms}")["f"]).agreed == 6


@declined
def test_an_iterator_is_used_up(a):
    items = reversed([a, 1])
    return sum(items), sum(items)


@declined
def test_an_iterator_is_used_up_in_a_loop(a):
    pairs = enumerate([a, 1])
    return [len(list(pairs)) for _ in range(a)]


@declined
def test_a_cached_result_is_shared(a):
    cached_list()[0] += 1
    return a
