"""How often values occur."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from prunus.csp.model.arrays import Array, has_tuples
from prunus.csp.model.constraints.base import Global, Verdicts, terms
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import (
    MOST_SHOWN,
    Assignment,
    Expression,
    Text,
    Writer,
)
from prunus.csp.model.frames import Labelled, as_mapping, is_frame
from prunus.csp.model.logic import And
from prunus.csp.model.operations import constant_for, number, term
from prunus.csp.model.variables import Variables


class Count(Expression):
    """How many elements of its array equal its operand."""

    def __init__(self, values: Array, wanted: Expression) -> None:
        self.arrays = (values,)
        super().__init__((wanted,), 0, len(values))

    def evaluate(self, assignment: Assignment) -> Any:
        codes, wanted = self.arrays[0].evaluate(assignment), assignment(self.operands[0])
        total = np.sum(np.moveaxis(codes, 0, -1) == np.expand_dims(wanted, -1), axis=-1)
        return total if total.ndim else int(total)

    def written(self, writer: Writer) -> Text:
        return writer.call("count", (*self.arrays, *self.operands))


def count(values: Any, wanted: Any) -> Expression:
    """How many of the values equal `wanted`.

    Args:
        values: A list or an array of expressions and constants, which need not be integers.
        wanted: One constant or expression.

    Returns:
        An integer expression.

    Raises:
        TypeError: `wanted` is a list, a set, a range or an array. Sum an `isin` instead.
    """
    owner = wanted.owner if isinstance(wanted, Expression) else None
    owner = Variables() if owner is None else owner
    cells = terms(values, owner=owner, tuples=isinstance(wanted, tuple) or has_tuples(wanted))
    if isinstance(wanted, list | set | range | Array | Labelled) or is_frame(wanted):
        raise TypeError(f"count looks for one value, not {wanted!r}; sum an `isin` instead")
    return Count(cells, term(wanted, owner if cells.owner is None else cells.owner))


class Cardinality(Global):
    """Its arrays are the values, and how often each of `codes` occurs at least and at most."""

    title = "cardinality"

    def __init__(self, values: Array, wanted: list[Expression], least: Array, most: Array) -> None:
        super().__init__(values, least, most)
        self.counts = [Count(values, value) for value in wanted]
        self.codes = [value.low for value in wanted]

    def holds(self, *codes: Integers) -> Verdicts:
        values, least, most = codes
        counts = np.array([np.sum(values == code, axis=0) for code in self.codes])
        return np.asarray(np.all((least <= counts.reshape(least.shape)) & (counts <= most), axis=0))

    def decompose(self) -> Expression:
        limits = zip(self.counts, *self.arrays[1:], strict=True)
        return And(tuple((n == a) if a is b else (n >= a) & (n <= b) for n, a, b in limits))

    def written_arguments(self, writer: Writer) -> str:
        shown = []
        for n, a, b in islice(zip(self.counts, *self.arrays[1:], strict=True), MOST_SHOWN):
            times = writer.text(a) if a is b else f"range({a.low}, {b.low + 1})"
            shown.append(f"{writer.text(n.operands[0])}: {times}")
        shown += ["..."] * (len(self.counts) > MOST_SHOWN)
        return f"{writer.text(self.arrays[0])}, {{{', '.join(shown)}}}"


def cardinality(values: Any, counts: Mapping[Any, Any]) -> Expression:
    """The condition that each of some values occurs a given number of times.

    This is the global cardinality constraint, as in `cardinality(week, {"off": 2, "night":
    range(3)})`.

    Args:
        values: A list or an array of expressions and constants, which need not be integers.
        counts: A mapping or a Series from a value to how often it occurs: a number, an expression,
            or a `range` of numbers. Other values may occur any number of times.

    Returns:
        A condition.

    Raises:
        TypeError: `counts` is empty or no mapping, or a key is an expression.
        ModelError: A range has a step other than 1.
    """
    owner = Variables()
    cells = terms(values, owner=owner)
    counts = as_mapping(counts)
    if not isinstance(counts, Mapping) or not counts:
        raise TypeError("cardinality needs a mapping from values to how often they occur")
    least, most = [], []
    for value, times in counts.items():
        if isinstance(value, Expression):
            raise TypeError(f"the keys of cardinality are values; for {value!r} use count")
        if isinstance(times, range) and times.step != 1:
            raise ModelError(f"the range for {value!r} in cardinality must have a step of 1")
        least.append(number(times.start if isinstance(times, range) else times))
        most.append(number(times.stop - 1) if isinstance(times, range) else least[-1])
    labels = (owner if cells.owner is None else cells.owner).labels
    wanted: list[Expression] = [constant_for(value, labels) for value in counts]
    return Cardinality(cells, wanted, terms(least), terms(most)).total()
