"""Ints keep Python's values or fault, and floats round as Python's do."""

import enum
import itertools
import math

import pytest

from compiler.harness import agrees, alike, declined, run_function

WORD = (1 << 64) - 1
BOARDS = [(x,) for x in (0, 1, 255, (1 << 63) - 1, 1 << 63, 0x8100000000000081, WORD)]
SIGNED = [-(1 << 63), -(1 << 63) + 1, -2, -1, 0, 1, 2, (1 << 63) - 1]
FLOATS = list(itertools.product((-7.5, -2.0, -0.0, 0.0, 0.1, 0.5, 2.5, 3.0), repeat=2))
COUNTS = list(itertools.product((0, 1, 5, WORD), (-1, 0, 1, 63, 64, 65, 127, 128, 1000)))


class Side(enum.IntEnum):
    LEFT = -1
    RIGHT = 1

    @property
    def other(self):
        return Side(-self)


@alike
def test_division_rounds_down(a, b):
    return a // b, a % b, divmod(a, b), a / b, a // 4, a % 4, a // -4, a % -4


@alike
def test_bools_stay_bools(a, b):
    p, q = a > 0, b > 0
    return p & q, p | q, p ^ q, p + q, -p, p & 1, abs(p), int(p), p and q, p is True, sum([p, q])


@alike
def test_and_or_give_an_operand(a, b):
    return a and b, a or b, a or None, (a and [b]) or 0.5


@alike
def test_powers(a, b):
    return a ** abs(b), (-1) ** abs(b), 2 ** abs(a), pow(a, 3), pow(a, abs(b), 7), a**2.0


@alike
def test_functions_of_math(a, b):
    exact = math.gcd(a, b, 30), math.isqrt(abs(a * b)), math.prod([a, b]), math.ceil(a / 2)
    return exact, math.floor(b / 2), round(a / 2), math.sqrt(a), math.tanh(b), math.isinf(a)


@alike(on=FLOATS)
def test_floats(x, y):
    return x + y, x * y, x / y, x // y, x % y, -x, abs(x), int(x), round(x), x < y, max(x, y)


@alike(on=FLOATS)
def test_sums_of_floats(x, y):
    return sum([0.1, x, 1e16, y, -1e16]), sum([1, x, 2]), sum(v * 0.1 for v in range(10))


@alike
def test_an_int_and_a_float_in_one_variable(a, b):
    best = -math.inf
    for score in range(a, b):
        best = max(best, score)
    return best, min(a, 0.5), a if b else float(a)


@alike(on=BOARDS)
def test_bitboards(x):
    shifted = (x << 9) & WORD, x >> 7, ~x & WORD, (x << 1 | x >> 63) & WORD
    return shifted, x & -x, x & (x - 1), x.bit_count(), x.bit_length(), bin(x).count("1")


@alike(on=BOARDS)
def test_a_mask_makes_up_for_overflow(x):
    magic = (x * 0x9E3779B97F4A7C15 & WORD) >> 58
    return magic, (x * x * x + 1) & WORD, (x * 6364136223846793005 + 1) % 2**64, (x << 100) & 255


@alike(on=COUNTS)
def test_shifts_by_64_or_more(x, n):
    return x >> n, -x >> n, (x << n) & WORD


@alike(on=BOARDS)
def test_hash(x):
    return hash(x), hash(-(x >> 2)), hash((x, -1, (True, 2))), hash(tuple([x] * (x % 3)))


@alike
def test_int_enums(a):
    side = Side(a)
    return side, side.other, side.value, side + 1, side is Side.LEFT, (5, 6, 7)[side], list(Side)


@alike
def test_is_on_small_ints(a):
    empty = 0
    return a is empty, a is not None


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b * b,
        lambda a, b: a // b,
        lambda a, b: (a * b * b) >> 64,
        lambda a, b: a + 0.0 == b,
    ],
)
def test_overflow_is_a_fault_and_never_wraps(function):
    report = run_function(function, list(itertools.product(SIGNED, repeat=2)))
    assert report.agreed
    assert report.gave_up


def test_errors_are_faults():
    assert agrees(lambda a, b: (a // b, a << b, math.log(a))).raised == 27


@declined
def test_is_on_large_ints(a):
    return (a + 1000) is (a + 1000)


@declined
def test_containers_find_the_same_nan(a):
    nan = math.inf * (a - a)
    return nan in [nan]


@declined
def test_an_int_to_a_negative_power(a):
    return 2**a


@alike
def test_huge_constants_on_a_path_not_taken(a):
    if a > 100:
        return (10**4000) ** 4000 > 1 << 10**10 or sum(range(10**15)) > 0
    return a in range(10**15), len(range(10**15) if a else range(3))
