"""Machine instructions for kernels. These plain versions say what each does."""

from __future__ import annotations

import ctypes
from typing import Any

_WORD_MASK = (1 << 64) - 1


def popcount(word: int) -> int:
    return (word & _WORD_MASK).bit_count()


def lowest_bit(word: int) -> int:
    """The place of the lowest set bit. The word is not zero."""
    return (word & -word).bit_length() - 1


def highest_bit(word: int) -> int:
    """The place of the highest set bit. The word is not zero."""
    return (word & _WORD_MASK).bit_length() - 1


def shift_right(word: int, places: int) -> int:
    """Shift by 0 to 63 places, filling with zeros where `>>` would copy the sign."""
    return (word & _WORD_MASK) >> places if places else word


def invoke(address: int, *arguments: Any) -> int:
    """Call the C function at an address. It takes and returns words, or addresses of structs."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(arguments))
    return int(signature(address)(*(getattr(x, "address", x) for x in arguments)))
