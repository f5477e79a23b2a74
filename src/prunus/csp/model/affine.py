"""Linear arithmetic on whole arrays, with no object for each term.

Each function returns `None` where it does not apply, or where a value might pass the model's limit.
The caller then works cell by cell, which is also where errors are found and worded.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import Any, TypeGuard

import numpy as np

from prunus.csp.model.arithmetic import Merged, Sum, is_linear_in_variables
from prunus.csp.model.domain import is_integer
from prunus.csp.model.errors import MAX_MAGNITUDE
from prunus.csp.model.expressions import Expression
from prunus.csp.model.lazy_cells import Comparisons, Selection, Shifted, Sums
from prunus.csp.model.logic import Comparison
from prunus.csp.model.ratios import MOST_DIGITS
from prunus.csp.model.sparse import Matrix, starts_of
from prunus.csp.model.variables import Variable, Variables

FEWEST_TERMS = 512
"""For fewer, objects are quicker than the calls of NumPy."""

_MOST_TERMS = 1 << 26
"""A long sum that is broadcast is copied into each row, where cells would share it."""

RELATIONS = ("==", "<", "<=", ">", ">=")
OPERATORS = ("+", "-", "*", *RELATIONS)

Linear = Selection[Sums]


def shift(old: Shifted, right: Any, sign: int) -> Shifted | None:
    """Add constants to plain variables."""
    if old.block.domain.labelled:
        return None
    if isinstance(right, range):
        if max(map(abs, (right.start, right.stop, right.step))) > MAX_MAGNITUDE:
            return None
        if old.shape[-1:] != (len(right),):
            return None
        # `arange(start, stop, step)` finds its length in floating point.
        right = right.start + right.step * np.arange(len(right))
    elif is_integer(right) or (isinstance(right, list) and all(map(is_integer, right))):
        right = np.array(right)
    if not isinstance(right, np.ndarray) or right.dtype.kind not in "iub" or not right.size:
        return None
    reach = max(map(abs, old.bounds())) + max(-int(right.min()), int(right.max()))
    if reach > MAX_MAGNITUDE or right.shape != old.shape[len(old.shape) - right.ndim :]:
        return None
    amounts = np.asarray(right, np.int64) * sign
    return Shifted(old.owner, old.block, old.indices, old.offsets + amounts)


def combine(name: str, left: Any, right: Any) -> Selection[Sums | Comparisons] | None:
    """One of `OPERATORS`. An operand is a single value, or what an array holds."""
    operands = left, right
    shapes = [x.shape if isinstance(x, np.ndarray | Shifted | Selection) else () for x in operands]
    if math.prod(map(math.prod, shapes)) * (_width(left) + _width(right)) < FEWEST_TERMS:
        return None
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        return None
    terms = math.prod(shape) * (_width(left) + _width(right))
    if not shape or not FEWEST_TERMS <= terms <= _MOST_TERMS:
        return None
    # A comparison shows `True` as the user wrote it.
    if (a := _linear(left, name in RELATIONS)) is None:
        return None
    if (b := _linear(right, name in RELATIONS)) is None:
        return None
    if (owner := _common_owner([a.owner, b.owner])) is None:
        return None
    decimals = a.rows.decimals + b.rows.decimals
    if decimals and name != "*":
        decimals = max(a.rows.decimals, b.rows.decimals)
        if max(x.rows.reach * 10 ** (decimals - x.rows.decimals) for x in (a, b)) >= MAX_MAGNITUDE:
            return None
        a, b = _with_decimals(a, decimals), _with_decimals(b, decimals)
    a, b = (x.reshaped(lambda places: np.broadcast_to(places, shape).reshape(-1)) for x in (a, b))
    if name in RELATIONS:
        places = np.arange(math.prod(shape)).reshape(shape)
        return Selection(Comparisons(owner, name, a, b), places)
    if name == "*":
        a, b = (b, a) if a.owner is None else (a, b)
        if b.owner is not None or (reach := a.rows.reach * b.rows.reach) > MAX_MAGNITUDE:
            return None
        matrix = a.rows.matrix.take(a.places, b.rows.matrix.constants[b.places])
    else:
        if (reach := a.rows.reach + b.rows.reach) > MAX_MAGNITUDE:
            return None
        sign = 1 if name == "+" else -1
        matrix = a.rows.matrix.take(a.places).plus(b.rows.matrix.take(b.places), sign)
    return Sums(owner, matrix.without_zeros(), reach, decimals=decimals).shaped(shape)


def _with_decimals(sums: Linear, decimals: int) -> Linear:
    rows = sums.rows
    if (factor := 10 ** (decimals - rows.decimals)) == 1:
        return sums
    old = rows.matrix
    matrix = replace(old, coefficients=old.coefficients * factor, constants=old.constants * factor)
    return Selection(Sums(rows.owner, matrix, rows.reach * factor, decimals=decimals), sums.places)


def total(content: Any, axes: Sequence[int]) -> Linear | None:
    """The sums along some axes of what an array holds."""
    if not FEWEST_TERMS <= math.prod(content.shape) * _width(content) <= _MOST_TERMS:
        return None
    if isinstance(content, np.ndarray) and len(axes) == content.ndim:
        return None  # The objects are there, and the one sum needs them.
    if (sums := _linear(content, False)) is None or sums.owner is None:
        return None
    moved = np.moveaxis(sums.places, axes, range(-len(axes), 0))
    shape = moved.shape[: moved.ndim - len(axes)]
    size = math.prod(moved.shape[len(shape) :])
    if (reach := sums.rows.reach * size) > MAX_MAGNITUDE:
        return None
    matrix = sums.rows.matrix.take(moved.ravel()).grouped(math.prod(shape), size)
    decimals = sums.rows.decimals
    return Sums(sums.owner, matrix.without_zeros(), reach, decimals=decimals).shaped(shape)


def is_row(condition: Expression) -> TypeGuard[Comparison]:
    """Whether it is a comparison that a row of a matrix can stand for."""
    if type(condition) is not Comparison or condition.relation == "!=":
        return False
    left, right = condition.operands
    is_linear = is_linear_in_variables(left) and is_linear_in_variables(right)
    return is_linear and not (left.labelled or right.labelled)


def differences(comparisons: Sequence[Comparison]) -> Matrix:
    """The left sides less the right, of comparisons that are within the model's limit."""
    left, right = (_matrix([_merged(x.operands[side]) for x in comparisons]) for side in (0, 1))
    return left.plus(right, -1).without_zeros()


def _merged(side: Expression) -> Merged:
    if type(side) is Sum:
        return side.merged()
    return ((side,), (1,), 0) if type(side) is Variable else ((), (), side.low)


def _matrix(rows: Sequence[Merged]) -> Matrix:
    terms, coefficients, constants = zip(*rows, strict=True)
    starts = starts_of(list(map(len, terms)))
    return Matrix(
        starts,
        np.fromiter(map(attrgetter("index"), chain.from_iterable(terms)), np.int64, starts[-1]),
        np.fromiter(chain.from_iterable(coefficients), np.int64, starts[-1]),
        np.array(constants, np.int64),
    )


def terms_in(comparisons: Selection[Comparisons]) -> float:
    """Roughly how many."""
    rows = comparisons.rows
    return comparisons.places.size * (_width(rows.left) + _width(rows.right))


def _width(operand: Any) -> float:
    """Roughly, the terms in each element."""
    if isinstance(operand, Selection) and isinstance(operand.rows, Sums):
        matrix = operand.rows.matrix
        return max(1, len(matrix.indices) / max(1, len(matrix)))
    return len(operand.merged()[0]) or 1 if type(operand) is Sum else 1


def _common_owner(owners: Sequence[Variables | None]) -> Variables | None:
    widest = (x for x in owners if x is not None and all(map(x.includes, owners)))
    return next(widest, None)


def _linear(operand: Any, no_truth_values: bool) -> Linear | None:
    if isinstance(operand, Selection):
        return operand if isinstance(operand.rows, Sums) else None
    if isinstance(operand, Shifted):
        offsets = operand.offsets.ravel()
        reach = max(1, *map(abs, operand.block.domain.ends)) + _reach(offsets)
        if operand.block.domain.labelled or reach > MAX_MAGNITUDE:
            return None
        matrix = Matrix.of_variables(operand.indices.ravel(), offsets)
        return Sums(operand.owner, matrix, reach, given=True).shaped(operand.shape)
    if not isinstance(operand, np.ndarray):
        operand, value = np.empty((), object), operand
        operand[()] = value.item() if isinstance(value, np.integer | np.float64) else value
    if operand.dtype.kind in ("iu" if no_truth_values else "iub"):
        return _of_integers(operand)
    if operand.dtype == float:
        return _of_floats(operand)
    if operand.dtype != object:
        return None
    cells = operand.ravel().tolist()
    if (kinds := set(map(type, cells))) <= ({int} if no_truth_values else {int, bool}):
        return _of_integers(operand)
    if kinds <= {int, float} and max(map(abs, cells)) < 10**MOST_DIGITS:
        return _of_floats(operand.astype(float))
    sums = _of_cells(cells) if kinds <= {int, Variable, Sum} else None
    return None if sums is None else sums.shaped(operand.shape)


def _reach(integers: Any) -> int:
    return max(-int(integers.min()), int(integers.max())) if integers.size else 0


def _of_floats(floats: Any) -> Linear | None:
    """No two decimals of so few digits round to one float, so these are those that it prints as."""
    largest = float(np.abs(floats).max(initial=0))
    for decimals in range(MOST_DIGITS):
        if not largest * 10**decimals < 10**MOST_DIGITS:
            break
        whole = np.rint(floats * 10**decimals)
        if (whole / 10**decimals == floats).all():
            return _of_integers(np.asarray(whole), decimals)
    return None


def _of_integers(integers: Any, decimals: int = 0) -> Linear | None:
    if (reach := max(1, _reach(integers))) > MAX_MAGNITUDE:
        return None
    matrix = Matrix.of_constants(
        integers.astype(np.int64).ravel()
    )  # A copy: the user's may change.
    return Sums(None, matrix, reach, decimals=decimals).shaped(integers.shape)


def _of_cells(cells: list[Any]) -> Sums | None:
    rows: list[Merged] = []
    reach = 1
    for cell in cells:
        if type(cell) is int:
            rows.append(((), (), cell))
            reach = max(reach, abs(cell))
        elif type(cell) is Variable and not cell.labelled:
            rows.append(((cell,), (1,), 0))
            reach = max(reach, -cell.low, cell.high)
        elif type(cell) is Sum and cell.is_linear:
            rows.append(cell.merged())
            reach = max(reach, cell.magnitude())
        else:
            return None
    owner = _common_owner(list({cell.owner for cell in cells if type(cell) is not int}))
    if owner is None or reach > MAX_MAGNITUDE:
        return None
    return Sums(owner, _matrix(rows), reach, given=True)
