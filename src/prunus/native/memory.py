"""Memory for kernels: raw blocks, rows of structs, and images that are copied for each user."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import sys
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prunus.native.structs import (
    WORD,
    Float32,
    Int16,
    Int32,
    Pair,
    Struct,
    is_struct,
    item_of,
    stride,
)

_HUGE_PAGE = 2 << 20
_MOST_SPARES = 2
"""Of one size."""
_PRIVATE = mmap.ACCESS_WRITE if sys.platform == "win32" else mmap.ACCESS_COPY
"""A forked child must get its own copy. Windows has no fork, and would charge twice for one."""

_word_at = ctypes.c_size_t.from_address


class Block:
    """Zeroed, page-aligned memory. A page costs nothing until it is touched."""

    def __init__(self, size: int, *, huge_pages: bool = False) -> None:
        huge_pages &= size >= _HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE")
        alignment = _HUGE_PAGE if huge_pages else 1
        try:
            self._map = mmap.mmap(-1, size + alignment, access=_PRIVATE)
        except (OSError, OverflowError) as error:
            raise MemoryError(f"cannot reserve {size >> 20} MiB") from error
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._map))
        self.address = start + -start % alignment
        self.size = size
        self.bytes = memoryview(self._map)[self.address - start :][:size]
        """For small copies, which `ctypes` takes longer to start than to do."""
        if huge_pages:
            # Random probes of a large table otherwise spend most of their time on TLB misses.
            with contextlib.suppress(OSError):
                self._map.madvise(mmap.MADV_HUGEPAGE)


class Spares:
    """Blocks that are used again, since clearing memory costs far less than faulting it in."""

    def __init__(self, largest: int) -> None:
        self._largest = largest
        self._idle: dict[int, list[Block]] = {}

    def take(self, size: int) -> Block:
        """A zeroed block, which comes back by itself when nothing refers to it any more."""
        if size > self._largest:
            return Block(size, huge_pages=True)
        idle = self._idle.setdefault(size, [])
        try:
            block = idle.pop()
        except IndexError:
            return _Borrowed(Block(size, huge_pages=True), idle)
        ctypes.memset(block.address, 0, size)
        return _Borrowed(block, idle)


class _Borrowed(Block):
    def __init__(self, block: Block, idle: list[Block]) -> None:
        self._block, self._idle = block, idle
        self.address, self.size, self.bytes = block.address, block.size, block.bytes

    def __del__(self) -> None:
        if len(self._idle) < _MOST_SPARES:
            self._idle.append(self._block)


@dataclass(frozen=True, slots=True)
class Place:
    """Where in an image something starts, in words."""

    word: int

    @property
    def offset(self) -> int:
        return self.word * WORD


@dataclass(frozen=True, slots=True)
class Zeros:
    """For a pointer field: room for this many items."""

    count: int


class Image:
    """A web of structs that is described once. They may hold only fields of whole words."""

    def __init__(self) -> None:
        self._words = array("q", [0])
        self._pointers = array("q")

    def record(self, kind: type[Struct], **values: Any) -> Place:
        """Add a struct. A pointer field takes a `Place`, `Zeros`, or the words of its items."""
        words, pointers = [0] * (kind.SIZE // WORD), []
        for name, value in values.items():
            field = kind.FIELDS[name]
            at = field.offset // WORD
            if field.kind is int:
                words[at] = value
            elif field.kind == Pair:
                words[at : at + 2] = value
            else:
                words[at] = self._target(field.kind, value).word * WORD
                pointers.append(at)
        start = len(self._words)
        self._words.extend(words)
        self._pointers.extend([start + at for at in pointers])
        return Place(start)

    def _target(self, kind: Any, value: Any) -> Place:
        if isinstance(value, Place):
            return value
        assert not is_struct(kind)
        if isinstance(value, Zeros):
            place = Place(len(self._words))
            self._words.frombytes(bytes(-(-value.count * stride(item_of(kind)) // WORD) * WORD))
            return place
        return self.items(value)

    def items(self, words: Any) -> Place:
        """Add a NumPy array, a list of integers, or a list of rows of them."""
        place = Place(len(self._words))
        if isinstance(words, np.ndarray):
            self._words.frombytes(np.ascontiguousarray(words, np.int64).reshape(-1).data.cast("B"))
        elif words and isinstance(words[0], tuple):
            self._words.extend([word for row in words for word in row])
        else:
            self._words.extend(words)
        return place

    def extend(self, words: NDArray[np.int64], pointers: NDArray[np.int64]) -> None:
        """Add records that were laid out elsewhere, and which words of the image point."""
        self._words.frombytes(words.data.cast("B"))
        self._pointers.frombytes(pointers.data.cast("B"))

    @contextlib.contextmanager
    def provisionally(self) -> Iterator[None]:
        """What is added meanwhile is taken off again."""
        words, pointers = len(self._words), len(self._pointers)
        yield
        del self._words[words:], self._pointers[pointers:]

    @property
    def size(self) -> int:
        """In bytes."""
        return len(self._words) * WORD

    def copy(self) -> NDArray[np.int64]:
        """The words, with pointers that hold for as long as the array lives."""
        words = np.array(self._words, np.int64)
        words[np.array(self._pointers, np.int64)] += address_of(words)
        return words


def records(kind: Any, count: int) -> NDArray[Any]:
    """Zeroed structs in a row, whose fields NumPy can fill a column at a time."""
    return np.zeros(count, _dtype(kind))


@cache
def _dtype(kind: type[Struct]) -> np.dtype[Any]:
    scalars: dict[Any, Any] = {Int32: "i4", Int16: "i2", float: "f8", Float32: "f4", Pair: "2i8"}
    return np.dtype(
        {
            "names": list(kind.FIELDS),
            "formats": [scalars.get(field.kind, np.int64) for field in kind.FIELDS.values()],
            "offsets": [field.offset for field in kind.FIELDS.values()],
            "itemsize": kind.SIZE,
        }
    )


def address_of(words: NDArray[Any]) -> int:
    """The word after an array's header, as `PyArray_DATA` reads it.

    NumPy's own ways take 3 to 17 microseconds, and a small solve asks dozens of times.
    """
    assert isinstance(words, np.ndarray)
    return _word_at(id(words) + object.__basicsize__).value
