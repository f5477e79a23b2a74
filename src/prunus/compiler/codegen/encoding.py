"""Python objects as a module's constants, in which lists and objects lie behind pointers."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any, cast

import numpy as np

from prunus.compiler.codegen.ir import Module
from prunus.compiler.codegen.marshalling import (
    MisfitError,
    Packing,
    Writers,
    code_points,
    integer_bytes,
    members_of,
)
from prunus.compiler.codegen.memory import VECTOR, WORD, int_size, size_of
from prunus.compiler.introspection import attributes, value_of
from prunus.compiler.types.sampling import TAG
from prunus.compiler.types.sorts import matching_option
from prunus.compiler.types.values import (
    Array,
    Const,
    Int,
    List,
    Object,
    Text,
    Tuple,
    Union,
    Value,
    has_references,
    python_class,
)

Pieces = list[bytes | str]
"""Bytes, and the names of constants whose addresses belong between them."""


def text_pieces(text: str) -> Pieces:
    return [code_points(text)]


class Encoder:
    def __init__(self, module: Module, unread: Container[str]) -> None:
        self._module, self._unread, self._writers = module, unread, Writers(unread)
        self._addresses: dict[tuple[int, int], tuple[object, str]] = {}

    def encode(self, obj: Any, shape: Value | None) -> Pieces:
        if not has_references(shape):
            return [self._writers.of(shape, inline=True)(obj, Packing(None))]
        match shape:
            case Text() if type(obj) is str:
                address = self._module.constant(text_pieces(obj))
                return [address, *self.encode(len(obj), shape.length)]
            case Tuple() if type(obj) is python_class(shape.cls):
                return self._row(members_of(shape)(obj), shape.items)
            case Union() if (tag := matching_option(Const(obj), shape)) is not None:
                pieces: Pieces = [bytes([tag])]
                for index, option in enumerate(shape.options):
                    zeros = bytes(size_of(option, False))
                    pieces += self.encode(obj, option) if index == tag else [zeros]
                return pieces
            case List() if attributes(obj):
                pass
            case List() if shape.cls is type(obj):
                is_in_header = shape.cell.traits.grows
                length = shape.length.lo if is_in_header else len(cast(list[Any], obj))
                size = self.encode(length, shape.length)
                return [self.address(obj, shape), *size]
            case Object() if type(obj) is shape.cls:
                return [self.address(obj, shape)]
            case Array() if type(obj) is np.ndarray and obj.dtype.type is shape.dtype:
                steps = [step // obj.itemsize for step in np.ascontiguousarray(obj).strides]
                sizes = self._row([*obj.shape, *steps], shape.dims + shape.strides)
                return [self.address(obj, shape), *sizes]
        raise MisfitError

    def _row(self, objects: Sequence[Any], shapes: Sequence[Value | None]) -> Pieces:
        if len(objects) != len(shapes):
            raise MisfitError
        return [piece for pair in zip(objects, shapes, strict=True) for piece in self.encode(*pair)]

    def address(self, obj: Any, shape: Value) -> str:
        """Put an object among the module's constants."""
        if not isinstance(shape, List | Array | Object):
            return self._module.constant(_joined(self.encode(obj, shape)))
        if (key := (id(obj), id(shape))) not in self._addresses:
            may_be_tags = isinstance(shape, List) and shape.cell.traits.shape == TAG
            spare = bytes(VECTOR if may_be_tags else 0)
            address = self._module.constant(_joined([*self._content(obj, shape), spare]))
            if isinstance(shape, List) and shape.cell.traits.grows:
                length = len(obj).to_bytes(WORD, "little")
                address = self._module.constant([length + length, address])
            self._addresses[key] = obj, address
        return self._addresses[key][1]

    def _content(self, obj: Any, shape: List | Array | Object) -> Pieces:
        if isinstance(shape, Object):
            names = [name for name, _ in shape.fields]
            if any(name not in names and name not in self._unread for name in attributes(obj)):
                raise MisfitError
            shapes = [cell.traits.shape for _, cell in shape.fields]
            return self._row([value_of(obj, name) for name in names], shapes)
        item, items = shape.cell.traits.shape, obj.ravel() if isinstance(shape, Array) else obj
        if isinstance(item, Int) and 0 < int_size(item) <= WORD:
            return [integer_bytes(items, item)]
        return self._row(items, [item] * len(items))


def _joined(pieces: Pieces) -> Pieces:
    joined: Pieces = []
    run: list[bytes] = []
    for piece in pieces:
        if isinstance(piece, bytes):
            run.append(piece)
        else:
            joined += [b"".join(run), piece]
            run.clear()
    return [*joined, b"".join(run)]
