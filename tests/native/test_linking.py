"""The cut-down Numba compiles the Python that kernels use, and leaves the user's Numba alone."""

import itertools
import math
import subprocess
import sys
from typing import NamedTuple

import pytest

from prunus.native.kernel import native
from prunus.native.structs import inline, routine

PRIMES = (2, 3, 5)


class Span(NamedTuple):
    low: int
    share: float


@routine
def span(a: int, b: int) -> Span:
    return Span(min(a, b), max(a, b) / 4)


@inline
def pair(a: int, b: int) -> tuple[bool, int]:
    return a > b, a - b


def extremes(a: int, b: int) -> int:
    ends = a, b, 1
    return min(a, b) + 10 * max(a, 2, b) + int(100 * max(a, 0.5)) + min(ends) * max(a > 0, b > 0)


def tuples(a: int, b: int) -> int:
    found = span(a, b)
    return found.low + int(found[1] * 8) + pair(a, b)[-1] * pair(b, a)[0] + PRIMES[1]


def membership(a: int, b: int) -> int:
    return (a in PRIMES) + 2 * (b not in (a, 0)) + 4 * int(a < b)


def powers(a: int, b: int) -> int:
    return a**2 + round(float(b) ** 3) + math.floor(math.sqrt(abs(a)) * 2.0**0.5) + divmod(a, 3)[0]


def swaps(a: int, b: int) -> int:
    """Variables that trade places in a loop must be copied all at once."""
    old = 0
    for turn in range(7, 0, -2):
        old = a
        a, b = b, a + turn
    while a < 20:
        old, a = a, a + 3
    return 10_000 * old + 100 * a + b


def changes_type(a: int, b: int) -> int:
    total = 0
    for turn in range(a):
        if turn == b:
            continue
        total += turn / 2
        if total > 4:
            break
    total = int(total * 2)
    return total >> 1


@pytest.mark.parametrize("function", [extremes, tuples, membership, powers, swaps, changes_type])
def test_machine_code_agrees_with_python(function):
    for a, b in itertools.product(range(-4, 8), repeat=2):
        assert native(function).call(a, b) == function(a, b), (a, b)


def may_raise(index: int) -> int:
    return PRIMES[index]


def test_a_kernel_that_may_raise_is_refused():
    with pytest.raises(RuntimeError, match="may not allocate or raise"):
        native(may_raise)


USER = """
from prunus.games.search.alphabeta.kernels.transposition_table import rehash
from prunus.native.kernel import ir_of
import numba, numpy

ir_of(rehash, "rehash")
print(numba.njit(lambda row: int(min(row)) + max(len(row), 1))(numpy.array([4.0, 2.5])))

from prunus.games.search.alphabeta.kernels.perft import count_lines
print("count_lines" in ir_of(count_lines, "count_lines"))
"""


def test_kernels_and_a_users_numba_functions_compile_in_turn():
    done = subprocess.run([sys.executable, "-c", USER], capture_output=True, text=True)
    assert done.stdout == "4\nTrue\n", done.stderr
