"""The labels of an array: every combination of some lists of values, or some of the combinations.

A key is a tuple here, with a part for each *level*. Users see one of a single part as that part.
"""

from __future__ import annotations

import itertools
import math
import reprlib
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from prunus.csp.model.errors import MAX_VARIABLES, ModelError
from prunus.csp.model.runtime import lazy

Key = tuple[Any, ...]
Level = dict[Any, int]
"""The values of one part, each with its position."""


class Keys:
    def __init__(
        self,
        levels: Sequence[Level],
        names: Sequence[Any],
        is_pandas: bool,
        some: list[Key] | None = None,
    ) -> None:
        """Without `some`, there is a key for each combination and an axis for each level."""
        self.levels, self.names, self.is_pandas = tuple(levels), tuple(names), is_pandas
        self.is_grid = some is None
        self.shape = tuple(map(len, levels)) if some is None else (len(some),)
        if some is not None:
            self.__dict__["listed"] = some
        self._groups: dict[tuple[int, ...], dict[Key, list[int]]] = {}

    @classmethod
    def of(cls, keys: list[Key], names: Sequence[Any], is_pandas: bool) -> Keys:
        levels = [level_of(key[at] for key in keys) for at in range(len(names))]
        return cls(levels, names, is_pandas, keys if len(names) > 1 else None)

    def __len__(self) -> int:
        return math.prod(self.shape)

    @lazy
    def listed(self) -> list[Key]:
        return list(itertools.product(*self.levels))

    def plain(self) -> list[Any]:
        """As users write them."""
        return list(self.levels[0]) if len(self.levels) == 1 else self.listed.copy()

    def groups(self, levels: tuple[int, ...]) -> dict[Key, list[int]]:
        """The positions of the keys, by their parts at some levels."""
        if levels not in self._groups:
            found: dict[Key, list[int]] = {}
            for position, key in enumerate(self.listed):
                found.setdefault(tuple([key[at] for at in levels]), []).append(position)
            self._groups[levels] = found
        return self._groups[levels]

    @lazy
    def _positions(self) -> dict[Key, int]:
        return level_of(self.listed)

    def place(self, key: Key) -> tuple[int, ...] | None:
        """Of a whole key, in an array of `shape`."""
        try:
            if not self.is_grid:
                return (self._positions[key],)
            is_whole = len(key) == len(self.levels)
            return tuple(map(dict.__getitem__, self.levels, key)) if is_whole else None
        except (KeyError, TypeError):
            return None

    def text(self, position: int) -> str:
        return ", ".join(map(str, self.listed[position]))

    def index(self) -> Any:
        import pandas as pd

        if len(self.levels) == 1:
            return pd.Index(self.plain(), name=self.names[0], tupleize_cols=False)
        columns = [[key[at] for key in self.listed] for at in range(len(self.levels))]
        return pd.MultiIndex.from_arrays(columns, names=self.names)

    def as_dict(self, values: Any) -> dict[Any, Any]:
        return dict(zip(self.plain(), values.ravel().tolist(), strict=True))

    def labelled(self, values: Any) -> Any:
        """An array of `shape` as a dict or, if the keys came from pandas, as a Series."""
        if not self.is_pandas:
            return self.as_dict(values)
        import pandas as pd

        return pd.Series(values.ravel(), self.index())


def level_of(values: Iterable[Any]) -> Level:
    return {value: position for position, value in enumerate(dict.fromkeys(values))}


def keys_of(given: Any, what: str) -> Keys:
    """A collection of keys; or a tuple with a collection or a length for each axis."""
    if not isinstance(given, tuple) or not any(map(_is_collection, given)):
        return _axis(given, what)
    if all(type(x) is tuple for x in given) and len(given) > 2 > len(set(map(len, given))):
        raise ModelError(
            f"the keys of {what} are a tuple of tuples, which may be keys or axes; "
            "write a list of tuples, or a tuple of lists"
        )
    return product([_axis(range(x) if isinstance(x, int) else x, what) for x in given], what)


def product(axes: Sequence[Keys], what: str) -> Keys:
    if math.prod(map(len, axes)) > MAX_VARIABLES:
        raise ModelError(f"{what} has more than {MAX_VARIABLES:,} keys, the limit")
    levels = [level for axis in axes for level in axis.levels]
    names = [name for axis in axes for name in axis.names]
    some = None
    if not all(axis.is_grid for axis in axes):
        some = [sum(parts, ()) for parts in itertools.product(*(axis.listed for axis in axes))]
    return Keys(levels, names, any(axis.is_pandas for axis in axes), some)


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _axis(given: Any, what: str) -> Keys:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(given, pandas.Series | pandas.DataFrame):
        raise TypeError(
            f"the keys of {what} could be the labels or the values of this {type(given).__name__}; "
            "pass its `.index`, or `pd.Index(column)`"
        )
    if not _is_collection(given) or getattr(given, "ndim", 1) == 0:
        raise ModelError(
            f"the shape of {what} must be a length, a collection of keys, "
            f"or a tuple with one of those for each axis: {given!r}"
        )
    is_pandas = bool(pandas and isinstance(given, pandas.Index))
    listed = _listed(given.tolist() if is_pandas or isinstance(given, np.ndarray) else given, what)
    if isinstance(given, np.ndarray) and given.ndim == 2:
        listed = list(map(tuple, listed))
    try:
        if len(set(listed)) < len(listed):
            ((twice, _),) = Counter(listed).most_common(1)
            raise ModelError(f"the key {reprlib.repr(twice)} occurs twice in {what}")
    except TypeError as error:
        raise TypeError(
            f"the keys of {what} must be hashable ({error}); "
            "for several axes, write a tuple of lists"
        ) from None
    widths = {len(key) if isinstance(key, tuple) else 1 for key in listed}
    width = widths.pop() if len(widths) == 1 else len(given.names) if is_pandas else 1
    names = given.names if is_pandas and len(given.names) == width else [None] * max(width, 1)
    return Keys.of(listed if width > 1 else [(key,) for key in listed], names, is_pandas)


def _listed(keys: Iterable[Any], what: str) -> list[Any]:
    if isinstance(keys, range) and keys[MAX_VARIABLES:]:
        raise ModelError(f"{what} has more than {MAX_VARIABLES:,} keys, the limit")
    listed = list(keys)
    if isinstance(keys, set | frozenset):  # The order of a set of strings changes from run to run.
        listed.sort(key=repr)
        with suppress(TypeError):
            listed = sorted(listed)
    return listed
