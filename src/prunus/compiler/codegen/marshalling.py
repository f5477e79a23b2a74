"""A position or a move as the bytes that compiled rules use, and a move from its bytes.

Each search writes its root, so a shape is studied once, and leaves a function that writes it.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from operator import call
from types import MethodType
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from prunus.compiler.codegen.memory import (
    MOST_SHARED,
    WORD,
    has_identity,
    has_packed_length,
    int_size,
    is_raw,
    is_sorted,
    placed,
    size_of,
)
from prunus.compiler.introspection import (
    attributes,
    changeable_parts,
    is_plain,
    is_plain_class,
    value_of,
)
from prunus.compiler.prelude.dicts import Slots
from prunus.compiler.types.cells import Cell
from prunus.compiler.types.codes import rank_of
from prunus.compiler.types.sampling import contents, has_keys
from prunus.compiler.types.sorts import matching_option, sort_of_value
from prunus.compiler.types.values import (
    BOOL,
    FLOAT,
    INT,
    Array,
    Const,
    Float,
    Int,
    List,
    Method,
    Object,
    Range,
    Symbol,
    Text,
    Tuple,
    Union,
    Value,
    cells_of,
    field_names,
    has_references,
    is_stand_in,
    python_class,
)

T = TypeVar("T")
Writer = Callable[..., bytes]
"""It takes an object and the `Packing` under way. Raises `MisfitError`."""
Reader = Callable[[bytes], Any]

_COUNT, _NUMBER, _DOUBLE = struct.Struct("<I"), struct.Struct("<H"), struct.Struct("<d")
_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_WHOLE = INT | BOOL
_MOST_REMEMBERED = 4096


class MisfitError(Exception):
    """An object does not have the shape that the code was compiled for."""


class Packing:
    """The writing of one position, and then perhaps of its moves."""

    def __init__(self, position: object) -> None:
        self.position = position
        self.changing: dict[int, object] = {}
        """The lists, arrays and objects that have been written, and that the rules change."""
        self.numbers: dict[tuple[int, int], int] = {}
        """Of the objects so far that can be shared, by their `id` and their place in a stand-in."""

    def meet(self, obj: object) -> None:
        """Two copies of one list would drift apart."""
        if id(obj) in self.changing:
            raise MisfitError
        self.changing[id(obj)] = obj


class _Remembered(Generic[T]):
    """A function that knows unchanging objects by their identity, which copies keep."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._known: tuple[dict[int, T], list[object]] = {}, []

    def __call__(self, obj: object, *rest: Any) -> T:
        answers, alive = self._known
        if (answer := answers.get(id(obj))) is None:
            answer = self._function(obj, *rest)
            if len(alive) >= _MOST_REMEMBERED:
                self._known = {}, []
            elif is_plain(obj) or next(changeable_parts(obj), None) is None:
                alive.append(obj)
                answers[id(obj)] = answer
        return answer

    def each(self, objects: Iterable[Any], *rest: Any) -> list[T]:
        try:
            return list(map(self._known[0].__getitem__, map(id, objects)))
        except KeyError:
            return [self(obj, *rest) for obj in objects]


class Writers:
    """The writers of some settled shapes. `objects.packing` describes the packed format."""

    def __init__(self, unread: Container[str]) -> None:
        self._unread = unread
        self._made: dict[tuple[int, bool], tuple[object, Writer]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Writers, (self._unread,)

    def of(self, shape: Value | None, *, inline: bool) -> Writer:
        key = id(shape), inline or not has_references(shape)
        if key not in self._made:
            self._made[key] = shape, self._make(shape, key[1])
        return self._made[key][1]

    def _make(self, shape: Value | None, inline: bool) -> Writer:
        match shape:
            case Int():
                return _int_writer(shape)
            case Float():
                kinds = shape.kinds
                return lambda obj, _: _DOUBLE.pack(obj) if type(obj) in kinds else _misfit()
            case Const():
                return _Remembered(lambda obj, _: b"" if Const(obj) == shape else _misfit())
            case Symbol():
                return _Remembered(partial(_write_symbol, shape))
            case Range():
                row = self._row(shape.bounds, True)
                return lambda x, p: (
                    row((x.start, x.stop, x.step), p) if type(x) is range else _misfit()
                )
            case Tuple() | Union():
                make = self._tuple if isinstance(shape, Tuple) else self._union
                writer = make(shape, inline)  # type: ignore[arg-type]
                return writer if has_references(shape) else _Remembered(writer)
            case Array():
                return self._array(shape)
            case List():
                return self._inline_list(shape) if inline else self._packed_list(shape)
            case Object():
                return self._object(shape, inline)
            case Text() if not inline:
                return _write_text
            case Method() if not inline:
                return partial(_write_method, shape, self.of(shape.receiver, inline=False))
        return _misfit

    def _row(self, shapes: Sequence[Value | None], inline: bool) -> Writer:
        writers = [self.of(shape, inline=inline) for shape in shapes]

        def write(objects: Sequence[Any], packing: Packing) -> bytes:
            if len(objects) != len(writers):
                raise MisfitError
            return b"".join(map(call, writers, objects, [packing] * len(writers)))

        return write

    def _tuple(self, shape: Tuple, inline: bool) -> Writer:
        cls, members, row = (
            python_class(shape.cls),
            members_of(shape),
            self._row(shape.items, inline),
        )
        if not is_stand_in(shape):
            return lambda obj, packing: (
                row(members(obj), packing) if type(obj) is cls else _misfit()
            )
        changes, writers = _changes(shape), [self.of(x, inline=inline) for x in shape.items]
        are_own = [not inline and isinstance(x, List | Object) for x in shape.items]

        def write(obj: Any, packing: Packing) -> bytes:
            if type(obj) is not cls or len(found := members(obj)) != len(writers):
                raise MisfitError
            # One that was packed can occur again.
            if changes and (inline or (id(obj), 1) not in packing.numbers):
                packing.meet(obj)
            parts = [
                writers[at](member, packing, (id(obj), at))
                if are_own[at]
                else writers[at](member, packing)
                for at, member in enumerate(found)
            ]
            return b"".join(parts)

        return write

    def _union(self, shape: Union, inline: bool) -> Writer:
        writers = [self.of(option, inline=inline) for option in shape.options]
        # Inline, each option has a place of its own.
        gaps = [bytes(size_of(option, True) if inline else 0) for option in shape.options]
        around = [
            (bytes([tag]) + b"".join(gaps[:tag]), b"".join(gaps[tag + 1 :]))
            for tag in range(len(gaps))
        ]
        tags: dict[type, int] = {}

        def write(obj: Any, packing: Packing) -> bytes:
            if (tag := tags.get(type(obj))) is None:
                if (tag := matching_option(Const(obj), shape)) is None:
                    raise MisfitError
                sort: object = sort_of_value(Const(obj))
                if obj is None or sort is type(obj):
                    tags[type(obj)] = tag
            return writers[tag](obj, packing).join(around[tag])

        return write

    def _of_cell(self, cell: Cell, inline: bool) -> Writer:
        shape, inline = cell.traits.shape, inline or is_raw(cell)
        if inline:
            return self.of(shape, inline=True)
        writer: Writer | None = None

        def write(obj: Any, packing: Packing) -> bytes:
            nonlocal writer  # It is made late, since a packed shape can hold itself.
            writer = writer or self.of(shape, inline=False)
            return writer(obj, packing)

        return write

    def _items(self, cell: Cell, inline: bool) -> Writer:
        item, writer = cell.traits.shape, self._of_cell(cell, inline)
        if isinstance(item, Int) and 0 < int_size(item) <= WORD:
            return _ints_writer(item)
        if isinstance(writer, _Remembered):
            return lambda items, packing: b"".join(writer.each(items, packing))
        return lambda items, packing: b"".join([writer(item, packing) for item in items])

    def _array(self, shape: Array) -> Writer:
        items, changes = self._items(shape.cell, True), _changes(shape)
        dims = tuple(dim.hi for dim in shape.dims)

        def write(obj: Any, packing: Packing) -> bytes:
            if (
                type(obj) is not np.ndarray
                or obj.dtype.type is not shape.dtype
                or obj.shape != dims
            ):
                raise MisfitError
            if changes:
                packing.meet(obj)
            return items(obj.ravel(), packing)

        return write

    def _inline_list(self, shape: List) -> Writer:
        items, length = self._items(shape.cell, True), _int_writer(shape.length)
        cls: Any = shape.cls
        changes, grows = _changes(shape), shape.cell.traits.grows
        room = size_of(shape, True)

        def write(obj: Any, packing: Packing) -> bytes:
            if type(obj) is not cls or (cls not in (list, tuple) and attributes(obj)):
                raise MisfitError
            if changes:
                packing.meet(obj)
            head = length(shape.length.lo if grows else len(obj), packing)
            if len(data := head + items(obj, packing)) > room:
                raise MisfitError
            return data.ljust(room, b"\0")

        return write

    def _packed_list(self, shape: List) -> Writer:
        items, is_counted = self._items(shape.cell, False), has_packed_length(shape)
        cls: Any = shape.cls
        grows, length, share = shape.cell.traits.grows, shape.length, _sharer(shape)

        def write(obj: Any, packing: Packing, key: tuple[int, int] | None = None) -> bytes:
            if type(obj) is not cls or (cls not in (list, tuple) and attributes(obj)):
                raise MisfitError
            if not (grows or length.lo <= len(obj) <= length.hi):
                raise MisfitError
            return (_COUNT.pack(len(obj)) if is_counted else b"") + share(items, obj, packing, key)

        return write

    def _object(self, shape: Object, inline: bool) -> Writer:
        names = [name for name, _ in shape.fields]
        writers = [self._of_cell(cell, inline) for _, cell in shape.fields]
        known, unread, changes = frozenset(names), self._unread, _changes(shape)
        share = None if inline else _sharer(shape)

        def fields(obj: Any, packing: Packing) -> bytes:
            own = attributes(obj)
            # The position's other attributes are constants.
            is_whole = obj is packing.position or known.issuperset(own)
            if not (is_whole or all(name in known or name in unread for name in own)):
                raise MisfitError
            values = [own[name] if name in own else value_of(obj, name) for name in names]
            return b"".join(map(call, writers, values, [packing] * len(names)))

        def write(obj: Any, packing: Packing, key: tuple[int, int] | None = None) -> bytes:
            if type(obj) is not shape.cls:
                raise MisfitError
            if share is not None:
                return share(fields, obj, packing, key)
            if changes:
                packing.meet(obj)
            return fields(obj, packing)

        return write


def _misfit(*_: object) -> NoReturn:
    raise MisfitError


def _changes(shape: Value) -> bool:
    return any(cell.traits.mutated for cell in cells_of(shape))


def _sharer(shape: List | Object) -> Writer:
    """What has an identity is written once, and after that known by its number."""
    is_shared, changes = has_identity(shape), _changes(shape)

    def write(content: Writer, obj: Any, packing: Packing, key: tuple[int, int] | None) -> bytes:
        if not is_shared:
            return content(obj, packing)
        numbers, key = packing.numbers, key or (id(obj), -1)
        if key in numbers:
            return _NUMBER.pack(numbers[key])
        if len(numbers) == MOST_SHARED:
            raise MisfitError
        numbers[key] = len(numbers) + 1
        if changes:
            packing.meet(obj)
        return b"\0\0" + content(obj, packing)

    return write


def _int_writer(shape: Int) -> Writer:
    kinds, lo, hi, size = shape.kinds, shape.lo, shape.hi, int_size(shape)

    def write(obj: Any, _: object) -> bytes:
        if type(obj) not in kinds or not lo <= obj <= hi:
            raise MisfitError
        return int(obj).to_bytes(size, "little", signed=lo < 0) if size else b""

    return write


def _ints_writer(shape: Int) -> Writer:
    kinds, lo, hi, code = shape.kinds, shape.lo, shape.hi, _CODES[int_size(shape)]
    code, is_whole = code.lower() if lo < 0 else code, kinds <= _WHOLE

    def write(items: Any, _: object) -> bytes:
        if isinstance(items, np.ndarray):
            fits, items = items.dtype.type in kinds, items.tolist()
        elif (fits := kinds.issuperset(map(type, items))) and not is_whole:
            items = list(map(int, items))
        if items and not (fits and lo <= min(items) and max(items) <= hi):
            raise MisfitError
        return struct.pack(f"<{len(items)}{code}", *items)

    return write


def integer_bytes(items: Any, shape: Int) -> bytes:
    return _ints_writer(shape)(items, None)


def _write_symbol(shape: Symbol, obj: Any, _: object) -> bytes:
    number = shape.table.numbers.get((shape.cls, obj)) if type(obj) is shape.cls else None
    return _int_writer(shape.code)(number, None) if number in shape.members else _misfit()


def _write_text(obj: Any, _: object) -> bytes:
    return _COUNT.pack(len(obj)) + code_points(obj) if type(obj) is str else _misfit()


def _write_method(shape: Method, receiver: Writer, obj: Any, packing: Packing) -> bytes:
    fits = isinstance(obj, MethodType) and Const(obj.__func__) == shape.function
    return receiver(obj.__self__, packing) if fits else _misfit()


def code_points(text: str) -> bytes:
    return text.encode("utf-32-le", "surrogatepass")


def members_of(shape: Tuple) -> Callable[[Any], Sequence[Any]]:
    """What takes a tuple, a record or a container apart, as compiled code has it."""
    names = field_names(shape.cls)
    if not is_stand_in(shape):
        return (lambda obj: [getattr(obj, name) for name in names]) if names else lambda obj: obj
    if isinstance(first := shape.items[0], Const):
        keys, values = list(first.obj), Slots.of if first.obj.is_record else list
        return lambda obj: (first.obj, values(obj.values())) if has_keys(obj, keys) else _misfit()
    if "_tags" not in names:
        return lambda obj: [contents(obj, name) for name in names]
    rank, sorts = _Remembered(rank_of), is_sorted(shape)

    def members(obj: Any) -> Sequence[Any]:
        ranks = rank.each(obj)
        found = [[tag for tag, _ in ranks] if n == "_tags" else contents(obj, n) for n in names]
        if not sorts:
            return found
        order = sorted(range(len(ranks)), key=ranks.__getitem__)
        return [list(map(x.__getitem__, order)) if type(x) is list else x for x in found]

    return members


def reader_of(shape: Value | None, start: int = 0) -> Reader | None:
    """What reads a value from bytes, if any value of the shape is a constant of a known type."""
    match shape:
        case Const(obj) if is_plain(obj):
            return lambda _: obj
        case Int(lo) if shape.kinds in (INT, BOOL):
            (kind,), end = shape.kinds, start + int_size(shape)
            if start == end:
                return lambda _: kind(lo)
            return lambda data: kind(int.from_bytes(data[start:end], "little", signed=lo < 0))
        case Float() if shape.kinds == FLOAT:
            return lambda data: _DOUBLE.unpack_from(data, start)[0]
        case Symbol() if code := reader_of(shape.code, start):
            return lambda data: shape.table.objects[code(data)]
        case Tuple(items, cls) if issubclass(cls, tuple) and not cls.__dictoffset__:
            if (parts := _readers(items, start)) is not None and not is_stand_in(shape):
                return lambda data: tuple.__new__(cls, [read(data) for read in parts])
        case Tuple(items, cls) if _is_only_fields(cls) and not is_stand_in(shape):
            if (fields := _readers(items, start)) is not None:
                return partial(_read_record, cls, list(zip(field_names(cls), fields, strict=True)))
        case Union(options) if readers := _readers(options, start + 1):
            return lambda data: readers[data[start]](data)
    return None


def _is_only_fields(cls: Any) -> bool:
    """Whether it is a frozen dataclass whose fields make an equal instance.

    Where the rules can tell two such apart, the shape is an `Object`.
    """
    made = vars(cls).get("__dataclass_params__")
    is_value = made is not None and made.frozen and made.eq and made.init and is_plain_class(cls)
    return bool(is_value) and python_class(cls) is cls and not hasattr(cls, "__post_init__")


def _read_record(cls: type, fields: list[tuple[str, Reader]], data: bytes) -> object:
    record: object = object.__new__(cls)
    for name, read in fields:
        object.__setattr__(record, name, read(data))
    return record


def _readers(shapes: tuple[Value, ...], start: int) -> list[Reader] | None:
    readers = [reader_of(shape, offset) for shape, offset in placed(shapes, False, start)]
    return None if None in readers else list(filter(None, readers))
