"""The memory that the pointer fields of structs lead to, which must live as long as they do."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.native.memory import Block, address_of
from prunus.native.structs import Struct, item_of, stride

_ALIGNMENT = 64


class Arena:
    def __init__(self) -> None:
        self._kept: dict[tuple[int, str], object] = {}

    def hold(self, record: Struct, **targets: NDArray[Any] | Struct) -> None:
        """Point fields at arrays or at other structs, and let go of what they pointed at."""
        for field, target in targets.items():
            self._kept[record.address, field] = target
            setattr(record, field, target if isinstance(target, Struct) else address_of(target))

    def reserve(self, record: Struct, **counts: int) -> None:
        """Point fields at zeroed room for so many items. It costs nothing until it is used."""
        offsets, size = {}, 0
        for field, count in counts.items():
            offsets[field] = size
            item = stride(item_of(type(record).FIELDS[field].kind))
            size += -(-count * item // _ALIGNMENT) * _ALIGNMENT
        block = Block(size)
        for field, offset in offsets.items():
            self._kept[record.address, field] = block
            setattr(record, field, block.address + offset)


def array_at(address: int, like: NDArray[Any], count: int) -> NDArray[Any]:
    """Memory that something else owns, as an array of the type of `like`."""
    memory = (ctypes.c_char * (count * like.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), like.dtype)
