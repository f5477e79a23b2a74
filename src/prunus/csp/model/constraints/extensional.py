"""Allowed and forbidden combinations."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from prunus.csp.model.arithmetic import Constant
from prunus.csp.model.arrays import Array
from prunus.csp.model.constraints.base import Global, Verdicts, terms
from prunus.csp.model.domain import Integers, Labels
from prunus.csp.model.errors import MAX_MAGNITUDE, ModelError
from prunus.csp.model.expressions import (
    Expression,
    Writer,
)
from prunus.csp.model.frames import aligned, is_frame, unframed
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.logic import And, Comparison, Not, Or
from prunus.csp.model.variables import Variables

_SHARED: WeakValueDictionary[Hashable, Integers] = WeakValueDictionary()


class Table(Global):
    title = "table"

    def __init__(self, columns: Array, rows: Integers, allowed: bool) -> None:
        """`rows` are distinct, and hold codes."""
        super().__init__(columns)
        self.rows, self.allowed = rows, allowed

    def holds(self, *codes: Integers) -> Verdicts:
        cases = codes[0].T
        if len(cases) == 1:
            listed = np.all(self.rows == cases, axis=1).any(keepdims=True)
        else:
            listed = np.isin(_as_keys(cases), _as_keys(self.rows))
        return np.asarray(np.equal(listed, self.allowed))

    def decompose(self) -> Expression:
        def matches(row: list[int]) -> Expression:
            cells = zip(self.arrays[0], row, strict=True)
            return And(tuple(Comparison("==", cell, Constant(code)) for cell, code in cells))

        listed = Or(tuple(map(matches, self.rows.tolist())))
        return listed if self.allowed else Not((listed,))

    def written_arguments(self, writer: Writer) -> str:
        kind = "allowed" if self.allowed else "forbidden"
        return f"{writer.text(self.arrays[0])}, {len(self.rows)} {kind} rows"


def _as_keys(rows: Integers) -> Any:
    return np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()


def table(values: Any, rows: Any, allowed: bool = True) -> Expression:
    """The condition that the values form one of the rows.

    Args:
        values: A list or an array of expressions and constants, which need not be integers.
        rows: Sequences of constants, each as long as `values`. A NumPy array or a DataFrame will
            do.
        allowed: If false, the values must form none of the rows.

    Returns:
        A condition.

    Raises:
        ModelError: There are no values, or a row has the wrong length.
        TypeError: A row holds an expression.
    """
    owner = Variables()
    if is_frame(values) and is_frame(rows):  # The labels of the one name the other's columns.
        values = aligned(rows.T, values)[1]
    elif isinstance(values, KeyedArray) and is_frame(rows):
        values = values[rows.columns.tolist()]
    columns = terms(values, owner=owner)
    if not len(columns):
        raise ModelError("a table needs at least one variable")
    labels = (owner if columns.owner is None else columns.owner).labels
    codes = _codes(unframed(rows), len(columns), labels)
    return Table(columns, _distinct(codes), bool(allowed)).total()


def _distinct(rows: Integers) -> Integers:
    """One array for equal tables, which models often post thousands of times."""
    key = rows.shape, hashlib.sha256(rows.tobytes()).digest()
    found = _SHARED.get(key)
    if found is None:
        rows = rows[np.lexsort(rows.T[::-1])]
        is_new = np.ones(len(rows), bool)
        is_new[1:] = np.any(rows[1:] != rows[:-1], axis=1)
        found = _SHARED[key] = rows[is_new]
    return found


def _codes(rows: Iterable[Any], width: int, labels: Labels) -> Integers:
    if isinstance(rows, np.ndarray):
        plain = rows.dtype.kind in "ib" and rows.shape[1:] == (width,) and rows.size
        if plain and max(-int(rows.min()), int(rows.max())) <= MAX_MAGNITUDE:
            return rows.astype(np.int64, copy=False)
        rows = rows.tolist()
    codes = []
    for row in rows:
        if not hasattr(row, "__len__") or len(row) != width:
            raise ModelError(f"a row of this table needs {width} values, but one is {row!r}")
        if any(isinstance(value, Expression) for value in row):
            raise TypeError(f"the rows of a table hold values, not expressions as {row!r} does")
        codes.append([labels.code(value) for value in row])
    return np.array(codes, np.int64).reshape(-1, width)
