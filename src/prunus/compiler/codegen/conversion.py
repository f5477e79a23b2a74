"""Giving a value the registers of a wider shape, and storing it in a cell."""

from __future__ import annotations

from dataclasses import replace

from prunus.compiler.codegen import integers
from prunus.compiler.codegen.emitter import OVERFLOW, Emitter
from prunus.compiler.codegen.encoding import Encoder, text_pieces
from prunus.compiler.codegen.ir import Block
from prunus.compiler.codegen.marshalling import MisfitError
from prunus.compiler.codegen.memory import (
    CAPACITY,
    DATA,
    HEADER_SIZE,
    LENGTH,
    WORD,
    bind,
    blank,
    load,
    registers,
    size_of,
    store,
)
from prunus.compiler.signals import DeadEnd
from prunus.compiler.types.cells import Cell
from prunus.compiler.types.sorts import length_of, matching_option, unpacked
from prunus.compiler.types.values import (
    INT,
    INTEGERS,
    LONGEST_LIST,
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
    is_stand_in,
    literal,
)
from prunus.native.primitives import float_to_bits

_CYCLIC = "objects of the module refer to each other in a circle", "keep them in an attribute"
_NOBODY: frozenset[str] = frozenset()


def number(value: Value) -> Value:
    """A constant number as an `Int` or a `Float`. Anything else stays as it is."""
    if isinstance(value, Const) and isinstance(value.obj, INTEGERS):
        return literal(int(value.obj), frozenset({type(value.obj)}))
    if isinstance(value, Const) and isinstance(value.obj, float):
        return Float(frozenset({type(value.obj)}), f"0x{float_to_bits(value.obj) % 2**64:016X}")
    return value


def in_memory(e: Emitter, value: Const) -> Value:
    """A constant list, tuple, array or object as a reference to read-only memory."""
    return convert(e, value, e.lattice.table_shape(value.obj))


def convert(e: Emitter, value: Value, shape: Value, guessed: frozenset[str] = _NOBODY) -> Value:
    """Return `value` in the form of `shape`, which covers it but for ranges that are `guessed`."""
    if isinstance(value, Union):
        return _convert_union(e, value, shape, guessed)
    if isinstance(shape, Union):
        tag = matching_option(value, shape)
        assert tag is not None
        options = [blank(option) for option in shape.options]
        options[tag] = convert(e, value, shape.options[tag], guessed)
        return Union(tuple(options), str(tag))
    if isinstance(value, Const) and (
        isinstance(shape, List | Array | Object) or is_stand_in(shape)
    ):
        return _convert_constant(e, value, shape, guessed)
    if isinstance(shape, Symbol):
        is_constant = isinstance(value, Const)
        reg = shape.table.number(value.obj) if is_constant else value.code.reg  # type: ignore[attr-defined]
        return replace(shape, code=replace(shape.code, reg=str(reg)))
    if isinstance(shape, Text):
        text = as_text(e, value)
        return Text(_size(e, text.length, shape.length, guessed), text.ptr)
    value = number(unpacked(value)) if not isinstance(shape, Const) else value
    match value, shape:
        case Int(), Int():
            return _convert_int(e, value, shape, guessed)
        case Float(), Float():
            return Float(shape.kinds, value.reg)
        case Tuple(), Tuple():
            pairs = zip(value.items, shape.items, strict=True)
            return Tuple(tuple(convert(e, *pair, guessed) for pair in pairs), shape.cls)
        case Method(), Method():
            return Method(shape.function, convert(e, value.receiver, shape.receiver))
        case Range(), Range():
            bounds = zip(value.bounds, shape.bounds, strict=True)
            return Range(*(_convert_int(e, *pair, guessed) for pair in bounds))
        case Tuple(), List():
            return convert(e, spill(e, value.items, shape.cell, tuple), shape, guessed)
        case List(), List():
            # The length of a list that can grow is in its header.
            size = literal(shape.length.lo) if shape.cell.traits.grows else value.length
            return replace(shape, ptr=value.ptr, length=_size(e, size, shape.length, guessed))
        case Array(), Array():
            dims = tuple(
                _size(e, *pair, _NOBODY) for pair in zip(value.dims, shape.dims, strict=True)
            )
            strides = tuple(
                _size(e, *pair, _NOBODY) for pair in zip(value.strides, shape.strides, strict=True)
            )
            return replace(shape, ptr=value.ptr, dims=dims, strides=strides)
    return value


def as_text(e: Emitter, string: Value) -> Text:
    """A string, of whatever shape, as code points in memory."""
    if isinstance(string, Text):
        return string
    if isinstance(string, Const):
        return Text(literal(len(string.obj)), e.module.constant(text_pieces(string.obj)))
    assert isinstance(string, Symbol)
    if string.members not in e.spellings:
        pieces: list[bytes | str] = []
        for number in range(min(string.members), max(string.members) + 1):
            text = string.table.objects[number] if number in string.members else ""
            pieces += [e.module.constant(text_pieces(text)), len(text).to_bytes(WORD, "little")]
        e.spellings[string.members] = (
            e.module.constant(pieces),
            min(string.members),
            length_of(string),
        )
    table, first, length = e.spellings[string.members]
    entry = e.f.element(table, e.f.let(f"sub i64 {string.code.reg}, {first}"), 2 * WORD)
    size = integers.make(length.lo, length.hi, e.f.load("i64", entry, WORD))
    return Text(size, e.f.load("ptr", entry))


def _size(e: Emitter, size: Int, shape: Int, guessed: frozenset[str]) -> Int:
    e.require_guess(integers.inside(e, size, shape.lo, shape.hi), guessed)
    return literal(shape.lo) if shape.lo == shape.hi else replace(shape, reg=size.reg, lost=False)


def _convert_int(e: Emitter, value: Int, shape: Int, guessed: frozenset[str]) -> Int:
    value = integers.exact(e, value)
    fits = integers.inside(e, value, shape.lo, shape.hi)
    if isinstance(fits, str):
        # As a float, without the library call that converting all 128 bits would take.
        low = integers.as_type(e, value, "i64")
        negative = integers.compare(e, "lt", value, literal(0))
        as_signed, as_unsigned = (
            e.f.let(f"{op} i64 {low} to double") for op in ("sitofp", "uitofp")
        )
        e.require_fit(fits, e.f.select(negative, "double", as_signed, as_unsigned), guessed)
    else:
        e.require(fits, OVERFLOW)
    if shape.lo == shape.hi:
        return literal(shape.lo, shape.kinds)
    return Int(shape.lo, shape.hi, shape.kinds, integers.as_type(e, value, shape.type))


def _convert_constant(e: Emitter, value: Const, shape: Value, guessed: frozenset[str]) -> Value:
    try:
        pointer = _address(e, value.obj, shape)
    except MisfitError:
        # Only the cell of an attribute can be too narrow, and that is no place for a constant.
        if isinstance(items := unpacked(value), Tuple):
            return convert(e, items, shape, guessed)
        e.require_guess(False, guessed)
    if is_stand_in(shape):
        return load(e.f, pointer, shape, False)
    own = e.lattice.typed(value) if isinstance(shape, Array) else shape
    if isinstance(own, List):
        own = replace(own, length=literal(len(value.obj)))
    assert isinstance(own, List | Array | Object)
    return convert(e, replace(own, ptr=pointer), shape, guessed)


def _address(e: Emitter, obj: object, shape: Value) -> str:
    """A large table is slow to encode, so that is done once a pass.

    If its cell widens meanwhile, the pass is void anyway.
    """
    for known, known_shape, address in e.tables.setdefault(id(obj), []):
        if known is obj and known_shape == shape:
            return address
    try:
        address = Encoder(e.module, e.decisions.unread).address(obj, shape)
    except RecursionError:
        e.lattice.unfreeze(frozenset({e.knowledge.origins.get(id(obj), "")}), _CYCLIC)
    e.tables[id(obj)].append((obj, shape, address))
    return address


def _convert_union(e: Emitter, value: Union, shape: Value, guessed: frozenset[str]) -> Value:
    """Convert each option on a branch of its own, since a conversion can fail or allocate."""
    f, done, edges = e.f, [], []
    for index, option in enumerate(value.options):
        this, others = f.new_block(), f.new_block()
        f.fork(f.let(f"icmp eq i64 {value.tag}, {index}"), this, others)
        f.current = this
        with e.attempt():
            e.require_guess(matching_option(option, shape) is not None, guessed)
            done.append(convert(e, option, shape, guessed))
            edges.append(f.current)
        f.current = others
    f.do("unreachable")
    return meet(e, edges, [[value] for value in done])[0]


def meet(e: Emitter, blocks: list[Block], rows: list[list[Value]]) -> list[Value]:
    """Lead blocks into one. Each brings a row of values, and a column has a single shape."""
    if not blocks:
        raise DeadEnd
    merged = e.f.new_block()
    for block in blocks:
        e.f.current = block
        e.f.go(merged)
    e.f.current = merged
    values = []
    for column in zip(*rows, strict=True):
        names = []
        for choices in zip(*map(registers, column), strict=True):
            pairs = zip(choices, blocks, strict=True)
            incoming = ", ".join(f"[{name}, %{block.label}]" for (_, name), block in pairs)
            names.append(e.f.let(f"phi {choices[0][0]} {incoming}"))
        values.append(bind(column[0], iter(names)))
    return values


def item_size(cell: Cell) -> int:
    return size_of(cell.traits.shape, cell.traits.inline)


def get(e: Emitter, pointer: str, cell: Cell) -> Value:
    if cell.traits.shape is None:
        e.fail()  # Nothing is ever put there, so the list is empty.
    return load(e.f, pointer, cell.traits.shape, cell.traits.inline)


def put(e: Emitter, pointer: str, cell: Cell, value: Value) -> None:
    e.lattice.accept(cell, value)
    assert cell.traits.shape is not None
    store(e.f, pointer, convert(e, value, cell.traits.shape, cell.traits.attributes))


def spill(e: Emitter, items: tuple[Value, ...] | list[Value], cell: Cell, cls: type) -> List:
    """Make a new list or tuple in memory."""
    for item in items:
        e.lattice.accept(cell, item)
    data = e.allocate(cell, len(items) * item_size(cell))
    for index, item in enumerate(items):
        put(e, e.f.offset(data, index * item_size(cell)), cell, item)
    return wrap_list(e, cell, data, literal(len(items)), cls)


def wrap_list(e: Emitter, cell: Cell, data: str, length: Int, cls: type) -> List:
    """The list whose items lie at `data`."""
    if not cell.traits.grows:
        return List(cell, replace(length, kinds=INT), cls, data)
    header = e.allocate(cell, HEADER_SIZE)
    e.f.store("i64", length.reg, header, LENGTH)
    e.f.store("i64", length.reg, header, CAPACITY)
    e.f.store("ptr", data, header, DATA)
    return List(cell, Int(0, LONGEST_LIST, INT, "0"), cls, header)
