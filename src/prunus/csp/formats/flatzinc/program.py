"""What a FlatZinc file says, with its names resolved."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.formats.source import Source
from prunus.csp.model.domain import Integers
from prunus.csp.model.sparse import Matrix

Domain = range | frozenset[int]
"""A range has a step of 1."""

LIMIT = 2**60
"""A model holds no greater value, so a bound beyond it is as good as none."""

MAX_VARIABLES = 5_000_000

INFINITY = 2**64
INTEGERS = range(-INFINITY, INFINITY + 1)
BOOLEANS = range(2)


def domain_of(values: Iterable[int]) -> Domain:
    members = frozenset(values)
    span = range(min(members), max(members) + 1) if members else range(0)
    return span if span.stop - span.start == len(members) else members


def between(low: float, high: float) -> range:
    """The integers from `low` to `high`, or more of them where a bound is beyond the limit."""
    start = -INFINITY if low < -LIMIT else int(min(low, LIMIT + 1))
    last = INFINITY if high > LIMIT else int(max(high, -LIMIT - 1))
    return range(start, last + 1)


def ends(domain: Domain) -> tuple[float, float]:
    """The least and the greatest value, which are infinite beyond the limit."""
    if isinstance(domain, range):
        low, high = domain.start, domain.stop - 1
    else:
        low, high = min(domain), max(domain)
    return -math.inf if low < -LIMIT else low, math.inf if high > LIMIT else high


def is_bounded(domain: Domain) -> bool:
    if isinstance(domain, range):
        return domain.start >= -LIMIT and domain.stop <= LIMIT + 1
    return min(domain) >= -LIMIT and max(domain) <= LIMIT


def common(first: Domain, second: Domain) -> Domain:
    if isinstance(first, frozenset):
        return domain_of(value for value in first if value in second)
    if isinstance(second, frozenset):
        return common(second, first)
    return range(max(first.start, second.start), min(first.stop, second.stop))


def is_within(part: Domain, whole: Domain) -> bool:
    if type(part) is range and type(whole) is range:
        return not part or (whole.start <= part.start and part.stop <= whole.stop)
    return not part or common(part, whole) == part


@dataclass(eq=False, slots=True)
class Var:
    name: str
    place: int
    """Among the file's variables. A list by place is far quicker than a large dict."""

    domain: Domain
    boolean: bool = False
    introduced: bool = False
    """Whether the compiler made it, and not the author of the model."""


class Constants(list[int]):
    """A named array of integers. Many constraints may share it, and none need look inside."""

    @cached_property
    def array(self) -> Integers | None:
        """The same in NumPy, unless a value is beyond the limit."""
        try:
            found = np.fromiter(self, np.int64, len(self))
        except OverflowError:
            return None
        return found if ((found >= -LIMIT) & (found <= LIMIT)).all() else None


class Annotation(NamedTuple):
    name: str
    arguments: list[Any]


class Call:
    """A constraint. An argument is a constant, a set, a `Var`, or a list of these."""

    __slots__ = ("arguments", "defines", "line", "name", "variables")

    def __init__(
        self, name: str, arguments: list[Any], line: int, variables: list[Var] | None = None
    ) -> None:
        self.name, self.arguments, self.line = name, arguments, line
        self.defines: Var | None = None
        self.variables = list(variables_in(arguments)) if variables is None else variables
        """Once for each time that they occur."""


@dataclass(frozen=True, eq=False)
class Slab:
    """Many `int_lin_le` and `int_lin_eq` that define nothing, on variables that have bounds."""

    matrix: Matrix
    """Its indices are places in `Program.variables`, and its constants the right-hand sides.
    It is as it was written, and so a row may have a variable twice."""

    is_equation: NDArray[np.bool_]
    lines: Integers

    def call(self, row: int, variables: list[Var]) -> Call:
        matrix = self.matrix
        terms = slice(matrix.starts.item(row), matrix.starts.item(row + 1))
        xs = list(map(variables.__getitem__, matrix.indices[terms].tolist()))
        arguments = [matrix.coefficients[terms].tolist(), xs, matrix.constants.item(row)]
        name = "int_lin_eq" if self.is_equation[row] else "int_lin_le"
        return Call(name, arguments, self.lines.item(row))


@dataclass(frozen=True, slots=True)
class Output:
    name: str
    values: list[Any]
    boolean: bool
    axes: list[range] | None
    """The index sets of an array."""


@dataclass
class Program:
    source: Source
    variables: list[Var] = field(default_factory=list)
    constraints: list[Call] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    goal: str = "satisfy"
    objective: Var | int | None = None
    search: list[Annotation] = field(default_factory=list)
    slabs: list[Slab] = field(default_factory=list)
    """Further constraints."""

    @property
    def places(self) -> int:
        """The length of a list that has a place for each variable."""
        return self.variables[-1].place + 1 if self.variables else 0

    @property
    def shown(self) -> set[Var]:
        return {x for output in self.outputs for x in variables_in(output.values)}


def variables_in(values: list[Any]) -> Iterator[Var]:
    for value in values:
        if type(value) is Var:
            yield value
        elif type(value) is list:
            yield from variables_in(value)
        elif type(value) is Annotation:
            yield from variables_in(value.arguments)
