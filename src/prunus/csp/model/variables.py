"""A model's variables. An array of them is one block, and gets objects only where asked."""

from __future__ import annotations

import bisect
import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Domain, Integers, Labels, domain_of
from prunus.csp.model.errors import MAX_VARIABLES, ModelError
from prunus.csp.model.expressions import (
    ATOM,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.keys import Keys
from prunus.csp.model.usercode.hashing import is_in_pandas


@dataclass(eq=False, slots=True)
class Block:
    """Variables with consecutive indices and one domain. A single one has the shape `()`."""

    name: str
    shape: tuple[int, ...]
    domain: Domain
    start: int
    stop: int
    owner: Variables = field(repr=False)
    keys: Keys | None = None

    def name_of(self, index: int) -> str:
        if not self.shape:
            return self.name
        if self.keys is not None:
            return f"{self.name}[{self.keys.text(index - self.start)}]"
        place = np.unravel_index(index - self.start, self.shape)
        return f"{self.name}[{', '.join(map(str, place))}]"


class Variable(Expression):
    """One unknown of a model. It is an `Expression`, and has all of its operators.

    `Model.var` makes one, and the elements of `Model.vars` are variables too. One over `range(2)`
    or `[False, True]` can be used as a condition. Values that are not numbers can be compared,
    counted and looked up, but take no part in arithmetic.
    """

    __slots__ = ("block", "index")

    def __init__(self, block: Block, index: int) -> None:
        # Without `super().__init__`, which would double the time to make a million of these.
        domain = block.domain
        (self.low, self.high), self.labelled = domain.ends, domain.labelled
        self.operands, self.needs = (), None
        self.owner, self.block, self.index = block.owner, block, index

    @property
    def name(self) -> str:
        """The name that it was declared with, and its place if it is in an array, as in `q[3]`."""
        return self.block.name_of(self.index)

    @property
    def domain(self) -> Any:
        """The values that it may take, as a `range` or a tuple."""
        return self.block.domain.values

    def evaluate(self, assignment: Assignment) -> Any:
        code = assignment.codes[self.index]
        return int(code) if isinstance(code, np.integer) else code

    def written(self, writer: Writer) -> Text:
        return self.name, ATOM


class Variables:
    """The variables of a model. Copying the model gives it and its copy a `branch` each."""

    def __init__(self) -> None:
        self.labels = Labels()
        self.blocks: list[Block] = []
        self.by_name: dict[str, Block] = {}
        self.refusal: ModelError | None = None
        """An error that pandas may have swallowed."""

        self.reach = 1
        """No integer variable has a value of greater magnitude."""

        self._size = 0
        self._changes: list[int] = []
        """The start of each block whose domain is not that of the block before it."""
        self._changed_to: list[Domain] = []
        self._starts: list[int] = []
        self._objects: dict[int, Variable] = {}
        self._domains: dict[Hashable, Domain] = {}
        self._inherited: frozenset[Variables] = frozenset()

    def branch(self) -> Variables:
        """The same variables, with room for more. These must then get no more of their own."""
        branch = Variables()
        branch.labels, branch._domains = self.labels, self._domains
        branch.blocks, branch._starts = self.blocks.copy(), self._starts.copy()
        branch.reach, branch._size = self.reach, self._size
        branch._changes, branch._changed_to = self._changes.copy(), self._changed_to.copy()
        branch.by_name = self.by_name.copy()
        branch._inherited = frozenset(block.owner for block in self.blocks)
        return branch

    def includes(self, other: Variables | None) -> bool:
        """Whether an expression with that owner uses only these variables."""
        return other is self or other is None or other in self._inherited

    def raise_swallowed_refusal(self) -> None:
        if self.refusal is None and not self._inherited:
            return
        for owner in (self, *self._inherited):
            error, owner.refusal = owner.refusal, None
            # One that reached the user has their frame at the head of its traceback.
            trace = None if error is None else error.__traceback__
            head = trace and trace.tb_frame
            if error and (not head or head.f_code.co_name == "__hash__" or is_in_pandas(head)):
                raise error.with_traceback(None)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> Variable:
        found = self._objects.get(index)
        return self.member(self.block_of(index), index) if found is None else found

    def member(self, block: Block, index: int) -> Variable:
        """`self[index]`, for one who knows its block."""
        objects = block.owner._objects
        found = objects.get(index)
        if found is None:
            found = objects.setdefault(index, Variable(block, index))
        return found

    def __iter__(self) -> Iterator[Variable]:
        return map(self.__getitem__, range(len(self)))

    def block_of(self, index: int) -> Block:
        return self.blocks[bisect.bisect_right(self._starts, index) - 1]

    def declare(self, name: str, shape: tuple[int, ...], values: Iterable[Any]) -> Block:
        if not isinstance(name, str) or not name:
            raise TypeError(f"a variable's name must be a string that is not empty, not {name!r}")
        if name in self.by_name:
            raise ModelError(f"there is already a variable named {name!r}")
        start = self._size
        stop = start + math.prod(shape) if shape else start + 1
        if stop > MAX_VARIABLES:
            raise ModelError(f"{name} takes the model past {MAX_VARIABLES:,} variables, the limit")
        domain = self._domain(name, values)
        block = self.by_name[name] = Block(name, shape, domain, start, stop, self)
        self.blocks.append(block)
        self._starts.append(start)
        self._size = stop
        if not self._changed_to or domain is not self._changed_to[-1]:
            self._changes.append(start)
            self._changed_to.append(domain)
            if not domain.labelled:
                self.reach = max(self.reach, -domain.ends[0], domain.ends[1])
        return block

    def _domain(self, name: str, values: Iterable[Any]) -> Domain:
        """One object for equal domains, so that like predicates on them can share a table."""
        if type(values) is range and (known := self._domains.get((values, None))) is not None:
            return known
        domain = domain_of(name, values, self.labels)
        # Values may be equal and yet differ, as 1 and 1.0 do, so they go by identity.
        own = None if domain.values is domain.codes else tuple(map(id, domain.values))
        return self._domains.setdefault((domain.codes, own), domain)

    def runs(self, indices: Integers) -> Iterator[tuple[Domain, slice]]:
        """Cut increasing indices into runs that have one domain."""
        if not len(indices):
            return
        first, last = (bisect.bisect_right(self._changes, int(indices[at])) for at in (0, -1))
        if last - first < 4 * len(indices):
            domains = self._changed_to[first - 1 : last]
            starts = [0, *indices.searchsorted(self._changes[first:last]).tolist()]
        else:  # A few variables that lie far apart, as those of a small component may.
            domains = [self.block_of(index).domain for index in indices.tolist()]
            starts = list(range(len(indices)))
        for domain, start, stop in zip(domains, starts, [*starts[1:], len(indices)], strict=True):
            if start < stop:
                yield domain, slice(start, stop)

    def sizes(self, indices: Integers) -> Integers:
        sizes = np.empty(len(indices), np.int64)
        for domain, run in self.runs(indices):
            sizes[run] = len(domain)
        return sizes

    def codes(self, indices: Integers, positions: Integers) -> Integers:
        """From positions to codes. The first axis runs over the variables in `indices`."""
        codes = np.empty(positions.shape, np.int64)
        for domain, run in self.runs(indices):
            codes[run] = domain.codes_at(positions[run])
        return codes

    def positions(self, indices: Integers, codes: Integers) -> Integers:
        """The inverse of `codes`."""
        positions = np.empty(codes.shape, np.int64)
        for domain, run in self.runs(indices):
            positions[run] = domain.positions_of(codes[run])
        return positions

    def values(self, codes: Integers) -> NDArray[Any]:
        """From codes to the user's values, which are `int64` if all are integers."""
        if not any(block.domain.labelled and block.stop > block.start for block in self.blocks):
            return codes
        values = np.empty(codes.shape, object)
        for block in self.blocks:
            rows = slice(block.start, block.stop)
            values[rows] = block.domain.values_of(codes[rows])
        return values
