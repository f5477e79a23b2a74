"""The transposition table's memory. It starts small and grows with the search, up to a limit."""

from __future__ import annotations

import math

from prunus.games import kernels
from prunus.games.abi import BUCKET_SIZE
from prunus.native.memory import Block

_FIRST_SIZE = 32 << 10
_GROWTH = 8
_NODES_PER_BUCKET = 4


class Table:
    def __init__(self, limit: int, meaning: object) -> None:
        """`meaning` is all that the stored scores depend on besides the position."""
        self._limit = 1 << max(limit, BUCKET_SIZE).bit_length() - 1
        self.meaning = meaning
        self.block = Block(min(_FIRST_SIZE, self._limit))
        self.nodes = 0
        self.age = 0

    @property
    def mask(self) -> int:
        return self.block.size // BUCKET_SIZE - 1

    def room(self) -> float:
        """How many more nodes may be searched before the table should grow."""
        if self.block.size >= self._limit:
            return math.inf
        return _NODES_PER_BUCKET * (self.mask + 1) - self.nodes

    def grow(self) -> None:
        old, old_mask = self.block, self.mask
        new = Block(min(old.size * _GROWTH, self._limit), huge_pages=True)
        kernels.REHASH.call(old.address, old_mask, new.address, new.size // BUCKET_SIZE - 1, 0)
        self.block = new
