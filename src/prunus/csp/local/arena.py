"""The memory of one search."""

from __future__ import annotations

from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prunus.csp.local.index_set import IndexSet
from prunus.csp.local.records import Change, Changes
from prunus.native.image import address_of
from prunus.native.structs import WORD, Int32, Struct

S = TypeVar("S", bound=Struct)


@cache
def layout(kind: type[Struct]) -> np.dtype[Any]:
    """NumPy's description of a struct, for filling many at once."""
    fields = kind.FIELDS.values()
    formats = [{Int32: "i4", float: "f8"}.get(field.kind, "i8") for field in fields]
    offsets = [field.offset for field in fields]
    return np.dtype(
        {"names": list(kind.FIELDS), "formats": formats, "offsets": offsets, "itemsize": kind.SIZE}
    )


class Arena:
    """Owns arrays and hands out their addresses. Unlike an `Image`, it never copies a large one."""

    def __init__(self) -> None:
        self._arrays: list[NDArray[Any]] = []

    def hold(self, array: NDArray[Any]) -> int:
        self._arrays.append(array)
        return address_of(array)

    def zeros(self, count: int, item: Any = np.int64) -> int:
        return self.hold(np.zeros(count, item))

    def words(self, values: ArrayLike) -> int:
        return self.hold(np.ascontiguousarray(values, np.int64))

    def record(self, kind: type[S], **fields: Any) -> S:
        record = kind(self.zeros(kind.SIZE // WORD))
        for name, value in fields.items():
            kind.FIELDS[name].__set__(record, value)
        return record

    def empty_set(self, limit: int) -> IndexSet:
        items, places = self.zeros(limit, np.int32), self.zeros(limit, np.int32)
        return self.record(IndexSet, items=items, places=places)

    def full_set(self, limit: int) -> IndexSet:
        items = np.arange(limit, dtype=np.int32)
        return self.record(
            IndexSet, size=limit, items=self.hold(items), places=self.hold(items + 1)
        )

    def changes(self, capacity: int) -> Changes:
        return self.record(Changes, capacity=capacity, items=self.zeros(capacity, layout(Change)))
