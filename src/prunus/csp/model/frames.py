"""Series and DataFrames as operands, without importing pandas."""

from __future__ import annotations

import sys
from itertools import repeat
from typing import Any

from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import OPERATIONS


class Labelled:
    """The base of `KeyedArray`, which what lies below that class can ask about."""

    array: Any


def is_frame(value: object) -> bool:
    """Whether it is a Series or a DataFrame. If pandas is not loaded, nothing is."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def unframed(value: Any) -> Any:
    """The cells of a Series, a DataFrame or an Index as a NumPy array, and those of a keyed array
    by position. Anything else as it is."""
    if not is_frame(value):
        if isinstance(value, Labelled):
            return value.array
        pandas = sys.modules.get("pandas")
        return value.to_numpy() if pandas and isinstance(value, pandas.Index) else value
    missing = value.isna().to_numpy()
    if missing.any():
        place = (axis[at[0]] for axis, at in zip(value.axes, missing.nonzero(), strict=True))
        raise ModelError(
            f"this {type(value).__name__} has no value at {', '.join(map(str, place))}; "
            "use `dropna` or `fillna`"
        )
    cells = value.to_numpy()
    # Columns of integers beside columns of floats would be rounded to floats.
    return cells if cells.dtype.kind in "ib" or _is_all_floats(value) else value.to_numpy(object)


def _is_all_floats(frame: Any) -> bool:
    kinds = {frame.dtype} if frame.ndim == 1 else set(frame.dtypes)
    return len(kinds) == 1 and kinds.pop().kind == "f"


def labels_of(frame: Any) -> list[list[Any]]:
    """For each axis."""
    for axis in frame.axes:
        if not axis.is_unique:
            twice = axis[axis.duplicated()].tolist()[0]
            raise ModelError(f"the label {twice!r} occurs twice, so it does not name one entry")
    return [axis.tolist() for axis in frame.axes]


def as_mapping(value: Any) -> Any:
    """A Series as a dict. Anything else as it is."""
    if not is_frame(value) or value.ndim != 1:
        return value
    return dict(zip(labels_of(value)[0], unframed(value).tolist(), strict=True))


def aligned(*values: Any) -> tuple[Any, ...]:
    """The values, where each Series and DataFrame has its labels in the order of the first.

    Beside a keyed array, those and dicts become arrays in its order.
    """
    if any(map(isinstance, values, repeat(Labelled))):
        return OPERATIONS["matched"](*values)  # type: ignore[no-any-return]
    frames = list(filter(is_frame, values))
    if len(frames) < 2:
        return values
    return tuple(_ordered_as(frames[0], value) if is_frame(value) else value for value in values)


def _ordered_as(first: Any, frame: Any) -> Any:
    for number, (wanted, own) in enumerate(zip(first.axes, frame.axes, strict=False)):
        if own.equals(wanted):
            continue
        if not (own.is_unique and wanted.is_unique and own.symmetric_difference(wanted).empty):
            raise ModelError(
                "Series and DataFrames are matched by their labels, but these differ or repeat. "
                "To match them by position, pass `.to_numpy()`"
            )
        frame = frame.reindex(wanted, axis=number)
    return frame
