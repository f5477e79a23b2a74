"""A position's bytes, as Python writes them.

    [ ticket | the attributes of fixed size, inline | bytes in use | the others, packed | spare ]

If no attribute is `boxed` there are only those of fixed size.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prunus.compiler.cache.assumptions import built_in_parts, fingerprint
from prunus.compiler.codegen.marshalling import MisfitError, Packing, Writer, Writers
from prunus.compiler.codegen.memory import WORD
from prunus.compiler.introspection import Marker, attributes, changeable_parts, is_plain, value_of
from prunus.compiler.objects.sharing import Sharing, overlap, shared_logs
from prunus.compiler.types.values import Object, Value, has_references

MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Layout:
    """What a position must be like for some compiled code to take it."""

    fields: dict[str, Value | None]
    boxed: Object | None
    constants: dict[str, object]
    """The fingerprint of each attribute that was built into the code, or found absent."""
    settled: dict[str, object]
    """The value of each cached property that was built into the code."""
    unread: frozenset[str]
    logs: frozenset[str]
    """Those of the unread attributes that the rules add to."""
    fixed_size: int
    room: int = 0
    """The bytes for the boxed attributes."""
    identities: tuple[frozenset[tuple[str, str]], object] | None = None
    """Which attributes may share objects, and how the constants do, if the code depends on that."""

    @property
    def size(self) -> int:
        return self.fixed_size + self.room

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _writers(self) -> Writers:
        return Writers(self.unread)

    @cached_property
    def _field_writers(self) -> list[tuple[str, Writer]]:
        return [(name, self._writers.of(x, inline=True)) for name, x in self.fields.items()]

    @cached_property
    def _boxed_writer(self) -> Writer:
        return self._writers.of(self.boxed, inline=False)

    @cached_property
    def _accepted(self) -> dict[str, object]:
        """The last value of each constant that cannot change, and so need only be that object."""
        return dict.fromkeys(self.constants, self)

    def pack(self, game: object) -> bytes | None:
        own, accepted, unbound, others = attributes(game), self._accepted, Marker.UNBOUND, []
        for name in [name for name, x in accepted.items() if own.get(name, unbound) is not x]:
            if fingerprint(value := own.get(name, unbound), game) != self.constants[name]:
                return None
            if is_plain(value):
                accepted[name] = value
            else:
                others.append(value)
        for name, value in self.settled.items():
            if name in own and not is_as_cached(own[name], value):
                return None
        if (self.logs and _shares_logs(game, self.logs)) or not self._shares_alike(game):
            return None
        try:
            data, packing = self.write(game)
        except MisfitError:
            return None
        if len(data) > self.size or (packing.changing and not _is_apart(packing, others)):
            return None
        return data.ljust(self.size, b"\0")

    def pack_moves(self, game: object, moves: Iterable[Any], shape: Value | None) -> list[bytes]:
        """The bytes that the rules write for moves of a position. Raises `MisfitError`."""
        numbers = self.write(game)[1].numbers if has_references(shape) else {}
        write, packed = self._writers.of(shape, inline=False), []
        for move in moves:
            packing = Packing(game)
            packing.numbers = dict(numbers)
            packed.append(write(move, packing))
        return packed

    def joint_fingerprint(self, game: object) -> object:
        own = attributes(game)
        return fingerprint([own[n] for n in self.constants if not is_plain(own.get(n))], game)

    def _shares_alike(self, game: object) -> bool:
        if self.identities is None:
            return True
        pairs, joint = self.identities
        return Sharing([game]).pairs <= pairs and self.joint_fingerprint(game) == joint

    def write(self, game: object) -> tuple[bytes, Packing]:
        """The bytes in use, however many. Raises `MisfitError`."""
        own, packing = attributes(game), Packing(game)
        fixed = [
            write(own[name] if name in own else value_of(game, name), packing)
            for name, write in self._field_writers
        ]
        if self.boxed is None:
            return b"".join(fixed).ljust(self.fixed_size, b"\0"), packing
        packed = self._boxed_writer(game, packing)
        head = b"".join([bytes(WORD), *fixed]).ljust(self.fixed_size - WORD, b"\0")
        return head + len(packed).to_bytes(WORD, "little") + packed + bytes(WORD), packing


def _is_apart(packing: Packing, constants: list[Any]) -> bool:
    """Whether no constant holds, or looks into, something that the rules change."""
    game, (parts, rest) = packing.position, built_in_parts(constants)
    others = [part for part in changeable_parts(rest, beyond=game) if part is not game]
    if not packing.changing.keys().isdisjoint(map(id, parts + others)):
        return False
    arrays = [part for part in packing.changing.values() if type(part) is np.ndarray]
    return not (arrays and overlap(arrays, others))


def _shares_logs(game: object, logs: frozenset[str]) -> bool:
    """Where the position holds only built-in containers, any log is an attribute of its own."""
    own = attributes(game)
    parts, rest = built_in_parts(own.values())
    if rest:
        return bool(shared_logs(game, logs))
    places = list(map(id, parts))
    lists = (own[name] for name in logs if isinstance(own.get(name), list | set | deque))
    return any(places.count(id(log)) > 1 for log in lists)


def is_as_cached(own: Any, value: Any) -> bool:
    with suppress(ValueError):  # An array has no truth.
        return bool(own == value)
    return fingerprint(own) == fingerprint(value)
