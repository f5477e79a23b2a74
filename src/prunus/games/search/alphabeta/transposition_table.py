"""The transposition table's memory. It starts small and grows as it fills, up to a limit.

A small table is quick to make and stays in the processor's cache, which most searches gain by.
"""

from __future__ import annotations

import ctypes
import itertools
import math
from functools import partial

from prunus.games.core.abi import BUCKET_SIZE, ENTRY_SIZE, WORD
from prunus.games.search.alphabeta.kernels.transposition_table import rehash
from prunus.native.kernel import native
from prunus.native.memory import Block, Spares
from prunus.native.supervisor import together

_FIRST_SIZE = 64 << 10
_GROWTH = 4
_FULL_ENOUGH = 0.85
_BYTES_PER_SECOND_LEFT = 512 << 20
"""Fresh memory is slow to get, so a search that is about to end does without."""
_BYTES_PER_THREAD = 512 << 10
_SAMPLE_BYTES = 256 * ENTRY_SIZE
_spares = Spares(16 << 20)


class TranspositionTable:
    def __init__(self, limit: int, meaning: object) -> None:
        """`meaning` is all that the stored scores depend on besides the position."""
        self._limit = 1 << max(limit, BUCKET_SIZE).bit_length() - 1
        self.meaning = meaning
        self.block = _spares.take(min(_FIRST_SIZE, self._limit))
        self.age = 0
        self.graph: object = None
        """The solved graph of a game with cycles, which answers for every position in it."""
        self.shortest_wins: TranspositionTable | None = None
        """The table of the last search for a quickest way to a proven value."""
        self.room: float = self.block.size // ENTRY_SIZE
        """How many more nodes may be searched before it is time to `review` the size."""

    def review(self, seconds_left: float, threads: int) -> None:
        size = min(self.block.size * _GROWTH, self._limit)
        affordable = size <= _BYTES_PER_SECOND_LEFT * seconds_left
        if size > self.block.size and affordable and self._load() > _FULL_ENOUGH:
            self.block = _rehashed(self.block, size, threads)
        self.room = self.block.size // ENTRY_SIZE if self.block.size < self._limit else math.inf

    def _load(self) -> float:
        words = ctypes.c_int64 * (min(_SAMPLE_BYTES, self.block.size) // WORD)
        keys = words.from_address(self.block.address)[:: ENTRY_SIZE // WORD]
        return 1 - keys.count(0) / len(keys)


class TableCache:
    """The table that a `Searcher` keeps from one move to the next."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.table: TranspositionTable | None = None

    def table_for(self, meaning: object) -> TranspositionTable:
        """The last search's table if its scores mean the same, or else a new one."""
        if self.table is None or self.table.meaning != meaning:
            self.table = TranspositionTable(self._limit, meaning)
        self.table.age += 1
        return self.table


def _rehashed(old: Block, size: int, threads: int) -> Block:
    """Most of the time goes on faulting in fresh pages, which threads can share."""
    new, buckets = _spares.take(size), old.size // BUCKET_SIZE
    shares = min(threads, max(1, old.size // _BYTES_PER_THREAD))
    cuts = [buckets * share // shares * BUCKET_SIZE for share in range(shares + 1)]

    def move(start: int, end: int) -> None:
        native(rehash).call(old.address + start, old.address + end, new.address, mask_of(new))

    together([partial(move, *part) for part in itertools.pairwise(cuts)])
    return new


def mask_of(block: Block) -> int:
    return block.size // BUCKET_SIZE - 1
