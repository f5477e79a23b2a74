"""What the global constraints share."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.arrays import (
    Array,
    flat_array,
    has_tuples,
    is_nested,
    is_nested_beside_tuples,
)
from prunus.csp.model.domain import Integers, is_integer
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import (
    ATOM,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.logic import Condition
from prunus.csp.model.operations import number, terms_of
from prunus.csp.model.variables import Variables

Verdicts = NDArray[np.bool_]


class Global(Condition):
    """A condition on flat arrays of expressions.

    A subclass defines `title`, `holds` and `decompose`. With those, every solver can solve it.
    """

    title: ClassVar[str]
    """The name of the function that makes it."""

    def __init_subclass__(cls) -> None:
        for name in ("title", "holds", "decompose"):
            if getattr(cls, name, None) is getattr(Global, name, None):
                raise TypeError(f"the global constraint {cls.__name__} must define `{name}`")

    def __init__(self, *arrays: Array) -> None:
        self.arrays = arrays
        super().__init__()

    def holds(self, *codes: Integers) -> Any:
        """The definition, which checks every answer: a truth value for each case.

        There is an argument for each array, with a row for each element and a column for each case.
        """
        raise NotImplementedError

    def decompose(self) -> Expression:
        """The same condition in simpler terms.

        It stands in where this is negated or part of another, and where a solver has no better way.
        """
        raise NotImplementedError

    def pairs(self) -> Iterator[Expression] | None:
        """If it is a condition on each pair of the first array, those conditions, one at a time."""
        return None

    @cached_property
    def decomposition(self) -> Expression:
        return self.decompose()

    def evaluate(self, assignment: Assignment) -> Any:
        arrays = [array.evaluate(assignment) for array in self.arrays]
        shape = np.broadcast_shapes(*(codes.shape[1:] for codes in arrays))
        verdicts = self.holds(*(_as_columns(codes, shape) for codes in arrays))
        return verdicts.reshape(shape) if shape else bool(verdicts[0])

    def written(self, writer: Writer) -> Text:
        return f"{self.title}({self.written_arguments(writer)})", ATOM

    def written_arguments(self, writer: Writer) -> str:
        return writer.join(self.arrays)


def _as_columns(codes: Integers, shape: tuple[int, ...]) -> Integers:
    padded = codes.reshape(len(codes), *[1] * (len(shape) + 1 - codes.ndim), *codes.shape[1:])
    return np.broadcast_to(padded, (len(codes), *shape)).reshape(len(codes), int(np.prod(shape)))


def terms(*values: Any, owner: Variables | None = None, tuples: bool = False) -> Array:
    """A flat array of expressions, whose values need not be integers.

    Where it holds no variable, `owner` gives those values their codes. A tuple of constants is
    one value if `tuples` says so, or if a variable beside it ranges over tuples.
    """
    if len(values) == 1 and isinstance(values[0], tuple):
        values = (list(values[0]),)
    flat = flat_array(*values, opens=is_nested_beside_tuples)
    if flat.shifted is not None:
        return flat
    if flat.owner is not None:
        owner = flat.owner
    elif owner is None:
        owner = Variables()
    cells = flat.tolist()
    if not (tuples or has_tuples(flat)):
        cells = flat_array(cells).tolist()
    return flat_array(terms_of(cells, owner))


def numbers(values: Any, length: int | None = None) -> Array:
    """A flat array of integer expressions. A single one is repeated to `length`."""
    flat = flat_array(values)
    if flat.shifted is not None and not flat.shifted.block.domain.labelled:
        return flat
    single = not is_nested(values) or getattr(values, "ndim", 1) == 0
    return flat_array(
        [number(cell) for cell in flat] * (length if single and length is not None else 1)
    )


def require_by_place(title: str, *given: Any) -> None:
    """Where values name positions, integer keys that are not those positions would mislead."""
    for each in given:
        keys = each.keys() if isinstance(each, KeyedArray) else []
        if all(map(is_integer, keys)) and keys != list(range(len(keys))):
            raise ModelError(
                f"{title} numbers places from 0 in order, which the keys of `{each!r}` do not; "
                "key it by `range(n)`, or pass its `.array`"
            )


def require_same_length(title: str, **arrays: Array) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{len(array)} {name}" for name, array in arrays.items())
        raise ModelError(f"{title} needs as many of each, but got {lengths}")


def require_not_negative(title: str, what: str, array: Array) -> None:
    for cell in array:
        if cell.low < 0:
            raise ModelError(f"the {what} of {title} may not be negative, but {cell!r} can be")


def require_summable(title: str, *arrays: Array) -> None:
    """Propagators add such values up."""
    if sum(max(-cell.low, cell.high) for array in arrays for cell in array) > MAX_MAGNITUDE:
        raise ModelError(
            f"the values given to {title} can add up to more than 2**60, "
            "the limit that keeps 64-bit arithmetic exact"
        )
