"""Looking up many names at once. A dict would take a string, and a few cache misses, for each."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from prunus.csp.model.domain import Integers

_WORD = 8
_LONGEST = 6 * _WORD
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_WORD + 1)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Lexicon:
    """Numbers by name. A name is kept as a row of 64-bit words, and found by their hash."""

    def __init__(self, numbers: Mapping[str, int]) -> None:
        """Very long names, and those that are not ASCII, are left out."""
        names = [name for name in numbers if len(name) <= _LONGEST and name.isascii()]
        self._width = max(map(len, names), default=0) // _WORD + 1
        words = self._words_of(",".join(names))[: len(names)]
        order = (hashes := _hashes(words)).argsort()
        self._hashes, self._words = hashes[order], words[order]
        self._numbers = np.array(list(map(numbers.__getitem__, names)), np.int64)[order]

    def look_up(self, text: str) -> Integers:
        """The names between commas. It raises a `KeyError` if it does not find them all."""
        words = self._words_of(text)
        order = (hashes := _hashes(words)).argsort()  # Searches in order stay in the cache.
        places = np.empty(len(words), np.int64)
        places[order] = self._hashes.searchsorted(hashes[order])
        if places.max() == len(self._words) or (self._words[places] != words).any():
            raise KeyError
        return self._numbers[places]

    def _words_of(self, text: str) -> NDArray[np.uint64]:
        """Padded with zeros. The last byte is padding unless a name is longer than all of ours."""
        data = text.encode() + b"," + bytes(_WORD * self._width)
        stops = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(","))
        starts = np.append(0, stops[:-1] + 1)
        at_each_byte = np.ndarray((len(data) - _WORD + 1,), "<u8", data, strides=(1,))
        places = starts[:, None] + _WORD * np.arange(self._width)
        words: NDArray[np.uint64] = at_each_byte[places]
        words &= _MASKS[(stops[:, None] - places).clip(0, _WORD)]
        return words


def _hashes(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = np.zeros(len(words), np.uint64)
    for column in words.T:
        hashes = (hashes ^ (hashes >> np.uint64(32)) ^ column) * _MIXER
    return hashes
