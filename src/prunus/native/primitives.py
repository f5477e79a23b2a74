"""Machine instructions for kernels. These plain versions say what each does, and serve Python."""

from __future__ import annotations

import ctypes
import struct
from typing import Any

from prunus.native.structs import Array, Float32, Int16, Int32, Pointer

_WORD_MASK = (1 << 64) - 1
_FLOAT, _WORD = struct.Struct("d"), struct.Struct("q")


def popcount(word: int) -> int:
    return (word & _WORD_MASK).bit_count()


def lowest_bit(word: int) -> int:
    """The place of the lowest set bit. The word is not zero."""
    return (word & -word).bit_length() - 1


def highest_bit(word: int) -> int:
    """The place of the highest set bit. The word is not zero."""
    return bit_length(word) - 1


def bit_length(word: int) -> int:
    return (word & _WORD_MASK).bit_length()


def shift_right(word: int, places: int) -> int:
    """Shift by 0 to 63 places, filling with zeros where `>>` would copy the sign."""
    return (word & _WORD_MASK) >> places if places else word


def float_to_bits(number: float) -> int:
    """A float's bit pattern as a signed word."""
    return int(_WORD.unpack(_FLOAT.pack(number))[0])


def bits_to_float(pattern: int) -> float:
    return float(_FLOAT.unpack(_WORD.pack(pattern))[0])


def single(number: Float32) -> Float32:
    """Round to 32 bits. In a kernel, arithmetic among such numbers stays in 32 bits."""
    return ctypes.c_float(number).value


def words_at(address: int) -> Array[int]:
    return _array(int, address)


def shorts_at(address: int) -> Array[Int16]:
    return _array(Int16, address)


def ints_at(address: int) -> Array[Int32]:
    return _array(Int32, address)


def floats_at(address: int) -> Array[float]:
    return _array(float, address)


def singles_at(address: int) -> Array[Float32]:
    return _array(Float32, address)


def _array(item: Any, address: int) -> Array[Any]:
    return Pointer(item, address)  # type: ignore[return-value]


def shared_word(address: int) -> int:
    """Read, exactly once, a word that another thread may be writing."""
    return words_at(address)[0]


def prefetch(address: int) -> None:
    """Start bringing a cache line in from memory."""


def invoke(address: int, *arguments: Any) -> int:
    """Call the C function at an address. It takes and returns words, or addresses of structs."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(arguments))
    return int(signature(address)(*(getattr(x, "address", x) for x in arguments)))
