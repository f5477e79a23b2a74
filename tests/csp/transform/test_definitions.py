"""A variable that equals a function is the function's result, and no second one is made."""

import itertools
import random

import pytest
from csp.harness import lower

from prunus.csp import Model, all_of, any_of, count, element, maximum, minimum
from prunus.csp.transform import tabulation

NUMBERS = {
    "element": (lambda a, b, c: element([b, 2, c, -1], a), lambda a, b, c: [b, 2, c, -1][a]),
    "maximum": (maximum, max),
    "minimum": (minimum, min),
    "product": (lambda a, b, c: b * c,) * 2,
    "absolute": (lambda a, b, c: abs(b),) * 2,
    "count": (lambda *xs: count([*xs, 1], 1), lambda *xs: [*xs, 1].count(1)),
}
CONDITIONS = {
    "and": (lambda a, b, c: all_of(a > 0, b > 0, b > 1), lambda a, b, c: a > 0 and b > 1),
    "or": (
        lambda a, b, c: any_of(a == 1, b > 0, c != 0),
        lambda a, b, c: a == 1 or b > 0 or c != 0,
    ),
    "not": (lambda a, b, c: ~(a + b <= c), lambda a, b, c: a + b > c),
    "less": (lambda a, b, c: 2 * c < 2 * b + 1,) * 2,
    "equal": (lambda a, b, c: b == c,) * 2,
    "unequal": (lambda a, b, c: b != c,) * 2,
}
FUNCTIONS = NUMBERS | CONDITIONS
DOMAINS = [range(2), range(2), range(4), range(-2, 3), range(1, 3), [-3, 0, 1, 4], [0, 2, 4], [1]]


@pytest.fixture(autouse=True)
def no_tables(monkeypatch):
    monkeypatch.setattr(tabulation, "post_if_better", lambda *_: False)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_it_takes_no_further_variable(name):
    model = Model()
    a, (b, c) = model.var("a", range(4)), model.vars("x", 2, range(-2, 4))
    result = model.var("result", range(2 if name in CONDITIONS else 4))
    model.require(result == FUNCTIONS[name][0](a, b, c))
    flat = lower(model).flat
    assert flat.variables == 1 + flat.primary


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_solutions_stay_even_if_the_result_is_an_input(name):
    for seed in range(60):
        rng, model = random.Random(seed), Model()
        domains = [range(rng.choice([2, 4])), *rng.choices(DOMAINS, k=3)]
        xs = [model.var(f"x{place}", domain) for place, domain in enumerate(domains)]
        points = list(itertools.product(*domains))
        for build, plain in FUNCTIONS[name], FUNCTIONS[rng.choice([name, *FUNCTIONS])]:
            inputs = 0, rng.randrange(4), rng.randrange(4)
            value = build(*(xs[place] for place in inputs))
            for result in rng.sample(range(4), rng.choice([1, 1, 2])):
                model.require(xs[result] == value)
                points = [p for p in points if p[result] == plain(*(p[at] for at in inputs))]
            found = [tuple(solution[x] for x in xs) for solution in model.solutions()]
            assert sorted(found) == points, seed
