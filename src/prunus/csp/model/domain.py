"""The values that a variable may take.

Solvers see a value as an integer, its *code*. An integer is its own code, and any other value gets
one above `MAX_MAGNITUDE`. A value's *position* is its rank among the codes of its domain.
"""

from __future__ import annotations

import bisect
import numbers
from collections.abc import Hashable, Iterable, Iterator, MappingView, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.usercode.hashing import holds_expression

Integers = NDArray[np.int64]

_FIRST_LABEL = MAX_MAGNITUDE + 1
_INTEGERS = (int, np.integer, np.bool_)


def is_integer(value: object) -> bool:
    return isinstance(value, _INTEGERS)


def is_whole(value: Any) -> bool:
    """Whether it is an integer, or a number such as 1249.0 that is sure to stand for one."""
    if isinstance(value, float | np.floating):
        # From 2**53 on, a float is whole only because it was rounded.
        return bool(value.is_integer() and value + 1 - value == 1 == value - (value - 1))
    return is_integer(value) or _equals_an_integer(value)


class Labels:
    """The codes of one model's values. Equal values share a code."""

    def __init__(self) -> None:
        self._codes: dict[Hashable, int] = {}
        self._values: list[Hashable] = []
        self.has_tuples = False
        self.strays: set[int] = set()
        """The codes of text that is in no domain."""

    def code(self, value: Any) -> int:
        if (is_integer(value) or _equals_an_integer(value)) and abs(int(value)) <= MAX_MAGNITUDE:
            return int(value)
        if holds_expression(value) or isinstance(value, Iterator | MappingView):
            raise TypeError(f"expected one plain value, not {value!r}")
        if value not in self._codes:
            self.has_tuples |= isinstance(value, tuple)
            self._codes[value] = _FIRST_LABEL + len(self._values)
            self._values.append(value)
            if isinstance(value, str):
                self.strays.add(self._codes[value])
        return self._codes[value]

    def value(self, code: int) -> Any:
        return code if code < _FIRST_LABEL else self._values[code - _FIRST_LABEL]


def _equals_an_integer(value: Any) -> bool:
    try:
        return isinstance(value, numbers.Number) and value == int(value)  # type: ignore[call-overload]
    except (TypeError, ValueError, OverflowError):
        return False


@dataclass(frozen=True, eq=False)
class Domain:
    codes: Sequence[int]
    """In increasing order: a `range` if they are evenly spaced, or else a tuple."""

    values: Sequence[Any]
    """The user's own values, in the same order. `codes` itself if they are plain integers."""

    labelled: bool = False
    """Whether some value is not an integer, which rules out arithmetic."""

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def ends(self) -> tuple[int, int]:
        return self.codes[0], self.codes[-1]

    def rank(self, code: int) -> int:
        """How many of the codes are less than this one."""
        if isinstance(self.codes, range):
            return min(max(0, -((self.codes.start - code) // self.codes.step)), len(self))
        return bisect.bisect_left(self.codes, code)

    def position(self, code: int) -> int | None:
        rank = self.rank(code)
        return rank if rank < len(self) and self.codes[rank] == code else None

    def value(self, code: int) -> Any:
        return code if self.values is self.codes else self.values[self.rank(code)]

    def codes_at(self, positions: Integers) -> Integers:
        if isinstance(self.codes, range):
            return self.codes.start + self.codes.step * positions
        return self._code_array[positions]

    def positions_of(self, codes: Integers) -> Integers:
        if isinstance(self.codes, range):
            return (codes - self.codes.start) // self.codes.step
        return np.searchsorted(self._code_array, codes)

    def values_of(self, codes: Integers) -> NDArray[Any]:
        if self.values is self.codes:
            return codes
        return self._value_array[np.searchsorted(self._code_array, codes)]

    @cached_property
    def _code_array(self) -> Integers:
        return np.array(self.codes, np.int64)

    @cached_property
    def _value_array(self) -> NDArray[Any]:
        if all(isinstance(value, bool) for value in self.values):
            return np.array(self.values, bool)
        return np.fromiter(self.values, object, len(self))


def domain_of(name: str, values: Iterable[Any], labels: Labels) -> Domain:
    """The domain that a user's collection stands for. A repeated value counts once."""
    if isinstance(values, range):
        values = values if values.step > 0 else values[::-1]
        _require_valid(name, [values[0], values[-1]] if values else [])
        codes = values if values[0] != values[-1] else range(values[0], values[0] + 1)
        return Domain(codes, codes)
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise TypeError(
            f"the domain of {name} must be a range or a collection of values, not {values!r}"
        )
    listed = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if isinstance(values, set | frozenset):
        listed.sort(key=repr)  # The order of a set of strings changes from run to run.
    listed = [x.item() if isinstance(x, np.integer | np.bool_) else x for x in listed]
    _require_valid(name, listed)
    try:
        by_code = {labels.code(value): value for value in dict.fromkeys(listed)}
    except TypeError as error:
        raise TypeError(f"the values of {name} must be hashable constants: {error}") from None
    labels.strays.difference_update(by_code)
    ordered = _compact(sorted(by_code))
    if all(type(value) is int for value in by_code.values()):
        return Domain(ordered, ordered)
    own = tuple(by_code[code] for code in ordered)
    return Domain(ordered, own, labelled=not all(map(is_integer, own)))


def _require_valid(name: str, values: list[Any]) -> None:
    if not values:
        raise ModelError(f"the domain of {name} is empty")
    for value in values:
        if is_integer(value) and abs(int(value)) > MAX_MAGNITUDE:
            raise ModelError(
                f"the domain of {name} holds {value}, beyond the limit of 2**60 "
                "that keeps 64-bit arithmetic exact"
            )
        if isinstance(value, float | np.floating) and value != value:
            raise ModelError(f"the domain of {name} holds NaN, which does not equal itself")


def _compact(codes: list[int]) -> Sequence[int]:
    step = codes[1] - codes[0] if len(codes) > 1 else 1
    spaced = range(codes[0], codes[-1] + 1, step)
    return spaced if len(spaced) == len(codes) and list(spaced) == codes else tuple(codes)
