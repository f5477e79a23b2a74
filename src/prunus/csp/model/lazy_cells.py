"""What an array holds in place of an object for each element. Those are made when asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from prunus.csp.model.arithmetic import Sum
from prunus.csp.model.domain import Integers
from prunus.csp.model.expressions import Expression
from prunus.csp.model.operations import compare
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.runtime import in_bulk, lazy
from prunus.csp.model.sparse import Matrix
from prunus.csp.model.variables import Block, Variables


@dataclass(frozen=True)
class Shifted:
    """Variables of one block plus constants. It needs no object for each element."""

    owner: Variables
    block: Block
    indices: Integers
    offsets: Integers

    def reshaped(self, change: Callable[[Any], Any]) -> Shifted:
        indices, offsets = np.asarray(change(self.indices)), np.asarray(change(self.offsets))
        return Shifted(self.owner, self.block, indices, offsets)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.indices.shape

    def bounds(self) -> tuple[int, int]:
        codes = self.block.domain.codes
        if not self.offsets.size:
            return codes[0], codes[-1]
        return codes[0] + int(self.offsets.min()), codes[-1] + int(self.offsets.max())

    def cell(self, index: int, offset: int) -> Expression:
        variable = self.owner.member(self.block, index)
        return Sum((variable,), (1,), offset) if offset else variable

    def at(self, place: tuple[int, ...]) -> Expression:
        return self.cell(self.indices.item(place), self.offsets.item(place))

    def cells(self) -> Iterator[Expression]:
        return map(self.cell, self.indices.ravel().tolist(), self.offsets.ravel().tolist())

    def is_whole_block(self) -> bool:
        return np.array_equal(self.indices.flat, np.arange(self.block.start, self.block.stop))


class Rows:
    """Numbered cells. Each is made once, so that all the arrays that have it share one node."""

    def __init__(self, owner: Variables | None) -> None:
        self.owner = owner
        self._made: dict[int, Any] = {}

    def cell(self, row: int) -> Any:
        if (found := self._made.get(row)) is None:
            found = self._made.setdefault(row, self._make(row))
        return found

    def _make(self, row: int) -> Any:
        raise NotImplementedError


R = TypeVar("R", bound=Rows, covariant=True)


@dataclass(frozen=True, eq=False)
class Selection(Generic[R]):
    """Some rows in some shape. Slicing, transposing and broadcasting change only `places`."""

    rows: R
    places: Integers

    @property
    def owner(self) -> Variables | None:
        return self.rows.owner

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape

    def reshaped(self, change: Callable[[Any], Any]) -> Selection[R]:
        return Selection(self.rows, np.asarray(change(self.places)))

    def at(self, place: tuple[int, ...]) -> Any:
        return self.rows.cell(self.places.item(place))

    def cells(self) -> Iterator[Any]:
        return map(self.rows.cell, self.places.ravel().tolist())


class Sums(Rows):
    """Linear sums of variables or, with no owner, constants."""

    def __init__(
        self,
        owner: Variables | None,
        matrix: Matrix,
        reach: int,
        given: bool = False,
        decimals: int = 0,
    ) -> None:
        """`reach` bounds each row's `Sum.magnitude`, and is within the model's limit.

        If the rows were `given` and not computed, one variable alone is that variable and no sum.
        With `decimals` they stand for floats, and are scaled by that power of ten.
        """
        super().__init__(owner)
        self.matrix, self.reach, self._given, self.decimals = matrix, reach, given, decimals

    def shaped(self, shape: tuple[int, ...]) -> Selection[Sums]:
        return Selection(self, np.arange(len(self.matrix)).reshape(shape))

    @lazy
    def has_bare_variable(self) -> bool:
        """Whether some row is just a variable."""
        matrix = self.matrix
        firsts = matrix.starts[:-1][(matrix.lengths == 1) & (matrix.constants == 0)]
        return self._given and bool((matrix.coefficients[firsts] == 1).any())

    def _make(self, row: int) -> Expression | float:
        matrix, owner = self.matrix, self.owner
        constant: int = matrix.constants.item(row)
        if owner is None:
            return constant / 10**self.decimals if self.decimals else constant
        start, stop = matrix.starts.item(row), matrix.starts.item(row + 1)
        with in_bulk(stop - start):
            terms = tuple(map(owner.__getitem__, matrix.indices[start:stop].tolist()))
        coefficients = tuple(matrix.coefficients[start:stop].tolist())
        if self._given and coefficients == (1,) and not constant:
            return terms[0]
        total = Sum(terms, coefficients, constant)
        total.owner = owner  # Even if its terms have cancelled out.
        return Ratio(total, 10**self.decimals, float) if self.decimals else total


class Comparisons(Rows):
    """One relation between the sums of two flat selections, row by row."""

    def __init__(
        self, owner: Variables, relation: str, left: Selection[Sums], right: Selection[Sums]
    ) -> None:
        super().__init__(owner)
        self.relation, self.left, self.right = relation, left, right

    def differences(self, rows: Integers) -> Matrix:
        """The left sides of some rows less their right sides, with every variable of either."""
        left, right = (x.rows.matrix.take(x.places[rows]) for x in (self.left, self.right))
        return left.plus(right, -1)

    def _make(self, row: int) -> Expression:
        return compare(self.relation, self.left.at((row,)), self.right.at((row,)))
