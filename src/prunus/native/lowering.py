"""Teaching Numba about structs, pointers and primitives. Only compiling imports this."""

from __future__ import annotations

import operator
import typing
from collections.abc import Callable
from functools import cache
from types import NoneType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import imputils
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from prunus.native import lanes, primitives, structs
from prunus.native.lanes import COSTS, HALF, LANES, Costs, Half, Lanes, Shorts
from prunus.native.structs import WORD, Float32, Int16, Int32, Pair

_WORD, _INT = ir.IntType(8 * WORD), ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_STORED: dict[Any, Any] = {
    Int32: _INT,
    Int16: ir.IntType(16),
    float: ir.DoubleType(),
    Float32: ir.FloatType(),
    Lanes: _VECTOR,
    Half: ir.VectorType(ir.FloatType(), HALF),
    Shorts: ir.VectorType(ir.IntType(16), LANES),
    Costs: ir.VectorType(_INT, COSTS),
}
_NARROW = (Int32, Int16)
_PLAIN: dict[Any, Any] = {
    float: types.float64,
    Float32: types.float32,
    bool: types.boolean,
    NoneType: types.none,
}


class _Address(types.Type):  # type: ignore[misc]
    """A struct of the class `target`, or a pointer to items of the kind `target`."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"{type(self).__name__}({target})")


class _Record(_Address):
    pass


class _Items(_Address):
    pass


class _Array(_Items):
    pass


@register_model(_Record)
@register_model(_Array)
@register_model(_Items)
class _AddressModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, kind: Any) -> None:
        self.stored = _STORED[kind]
        super().__init__(kind.__name__)


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.stored))


def signature_of(function: Any) -> Any:
    hints = typing.get_type_hints(function, include_extras=True)
    return type_of(hints.pop("return"))(*map(type_of, hints.values()))


@cache
def type_of(kind: Any) -> Any:
    """Numba's type for an annotation. Anything unknown, such as an `IntEnum`, is a word."""
    if kind in (Lanes, Half, Shorts, Costs):
        return _Vector(kind)
    if structs.is_struct(kind):
        return _Record(kind)
    if (item := structs.item_of(kind)) is not None:
        return _Array(item) if structs.is_array(kind) else _Items(item)
    if typing.get_origin(kind) is tuple:
        return types.Tuple([type_of(part) for part in typing.get_args(kind)])
    if isinstance(kind, type) and issubclass(kind, tuple):  # a NamedTuple
        parts = typing.get_type_hints(kind).values()
        return types.BaseTuple.from_types([type_of(part) for part in parts], kind)
    return _PLAIN.get(kind, types.int64)


@imputils.lower_cast(_Record, _Record)  # type: ignore[untyped-decorator]
def _to_base(context: Any, builder: Any, given: _Record, wanted: _Record, value: Any) -> Any:
    if not issubclass(given.target, wanted.target):
        raise TypeError(f"{given.target.__name__} is no {wanted.target.__name__}")
    return value


def _tag(builder: Any, access: Any, region: str) -> Any:
    """Tell LLVM that accesses to different regions never overlap, which saves it many loads."""
    node = builder.module.add_metadata
    scalar = node([region, node(["prunus"]), _WORD(0)])
    access.set_metadata("tbaa", node([scalar, scalar, _WORD(0)]))
    return access


def _widened(builder: Any, kind: Any, value: Any) -> Any:
    return builder.sext(value, _WORD) if kind in _NARROW else value


def _narrowed(builder: Any, kind: Any, value: Any) -> Any:
    return builder.trunc(value, _STORED[kind]) if kind in _NARROW else value


def _typed(builder: Any, kind: Any, address: Any) -> Any:
    return builder.inttoptr(address, _STORED.get(kind, _WORD).as_pointer())


def _load(builder: Any, kind: Any, address: Any, region: str) -> Any:
    if kind == Pair:
        pair = ir.ArrayType(_WORD, 2)(ir.Undefined)
        for half in range(2):
            word = _load(builder, int, builder.add(address, _WORD(half * WORD)), region)
            pair = builder.insert_value(pair, word, half)
        return pair
    value = _tag(builder, builder.load(_typed(builder, kind, address)), region)
    return _widened(builder, kind, value)


def _store(builder: Any, kind: Any, address: Any, value: Any, region: str) -> None:
    if kind == Pair:
        for half in range(2):
            word = builder.extract_value(value, half)
            _store(builder, int, builder.add(address, _WORD(half * WORD)), word, region)
        return
    narrowed = _narrowed(builder, kind, value)
    _tag(builder, builder.store(narrowed, _typed(builder, kind, address)), region)


@templates.infer_getattr
class _RecordAttributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _Record

    def generic_resolve(self, record: _Record, name: str) -> Any:
        if name in record.target.FIELDS:
            return type_of(record.target.FIELDS[name].kind)
        return types.int64 if name == "address" else None


@imputils.lower_getattr_generic(_Record)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, record: _Record, value: Any, name: str) -> Any:
    if name == "address":
        return value
    field = record.target.FIELDS[name]
    address = builder.add(value, _WORD(field.offset))
    if structs.is_array(field.kind):
        return address
    return _load(builder, field.kind, address, f"{field.owner}.{name}")


@imputils.lower_setattr_generic(_Record)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    record, given = signature.args
    field = record.target.FIELDS[name]
    value = context.cast(builder, values[1], given, type_of(field.kind))
    address = builder.add(values[0], _WORD(field.offset))
    _store(builder, field.kind, address, value, f"{field.owner}.{name}")


def define(function: Any, result: Callable[..., Any], *pattern: Any) -> Callable[[Any], Any]:
    """Give `function` a signature, `result(*argument_types)`, and decorate its code generator."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return result(*arguments)

    templates.infer_global(function)(Template)
    decorator: Callable[[Any], Any] = lower_builtin(function, *pattern)
    return decorator


def _on_items(signature: Callable[[_Items], Any]) -> Callable[..., Any]:
    return lambda first, *_: signature(first) if isinstance(first, _Items) else None


@define(operator.add, _on_items(lambda p: p(p, types.int64)), _Items, types.int64)
def _advance(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    stride = _WORD(structs.stride(signature.args[0].target))
    return builder.add(values[0], builder.mul(values[1], stride))


def _element(builder: Any, array: _Array, values: Any) -> Any:
    """By indexing and not by adding to the address, which LLVM could not vectorise."""
    return builder.gep(_typed(builder, array.target, values[0]), [values[1]])


@define(
    operator.getitem, _on_items(lambda p: type_of(p.target)(p, types.int64)), _Items, types.int64
)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items = signature.args[0]
    if isinstance(items, _Array):
        return _widened(builder, items.target, builder.load(_element(builder, items, values)))
    address = _advance(context, builder, signature, values)
    if structs.is_struct(items.target):
        return address
    return _load(builder, items.target, address, items.name)


@define(
    operator.setitem,
    _on_items(lambda p: types.none(p, types.int64, type_of(p.target))),
    *(_Items, types.int64, types.Any),
)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    items = signature.args[0]
    if isinstance(items, _Array):
        builder.store(_narrowed(builder, items.target, values[2]), _element(builder, items, values))
    else:
        address = _advance(context, builder, signature, values)
        _store(builder, items.target, address, values[2], items.name)
    return context.get_dummy_value()


def _primitive(function: Any, emit: Callable[..., Any]) -> None:
    """`emit(builder, *arguments)` writes the instructions that stand for a plain function."""
    own = signature_of(function)

    @define(function, lambda *_: own, *own.args)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = emit(builder, *values)
        return context.get_dummy_value() if own.return_type == types.none else result


def _on_words(*arguments: Any) -> Any:
    return types.int64(*(x if isinstance(x, _Address) else types.int64 for x in arguments))


@define(primitives.invoke, _on_words, types.VarArg(types.Any))
def _invoke(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address, *arguments = values
    callee = ir.FunctionType(_WORD, [_WORD] * len(arguments))
    return builder.call(builder.inttoptr(address, callee.as_pointer()), arguments)


def _prefetch(builder: Any, address: Any) -> None:
    pointer = builder.inttoptr(address, ir.IntType(8).as_pointer())
    signature = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
    for_reading, keep_close, is_data = _INT(0), _INT(3), _INT(1)
    builder.call(function, [pointer, for_reading, keep_close, is_data])


_NOT_ZERO, _MAYBE_ZERO = ir.IntType(1)(1), ir.IntType(1)(0)
_primitive(primitives.popcount, lambda b, word: b.ctpop(word))
_primitive(primitives.lowest_bit, lambda b, word: b.cttz(word, _NOT_ZERO))
_primitive(primitives.highest_bit, lambda b, word: b.sub(_WORD(63), b.ctlz(word, _NOT_ZERO)))
_primitive(primitives.bit_length, lambda b, word: b.sub(_WORD(64), b.ctlz(word, _MAYBE_ZERO)))
_primitive(primitives.shift_right, lambda b, word, places: b.lshr(word, places))
_primitive(primitives.float_to_bits, lambda b, number: b.bitcast(number, _WORD))
_primitive(primitives.bits_to_float, lambda b, word: b.bitcast(word, _STORED[float]))
_primitive(primitives.single, lambda b, number: number)
_primitive(primitives.words_at, lambda b, address: address)
_primitive(primitives.shorts_at, lambda b, address: address)
_primitive(primitives.ints_at, lambda b, address: address)
_primitive(primitives.floats_at, lambda b, address: address)
_primitive(primitives.singles_at, lambda b, address: address)
_primitive(primitives.shared_word, lambda b, at: b.load_atomic(_typed(b, int, at), "monotonic", 8))
_primitive(primitives.prefetch, _prefetch)


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_INT, len(places)), places)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, ir.Undefined), mask)


def _spread(builder: Any, number: Any, kind: Any = Lanes) -> Any:
    zeros = ir.Constant(_STORED[kind], None)
    return _shuffled(builder, builder.insert_element(zeros, number, _INT(0)), [0] * len(zeros.type))


def _min_plus(builder: Any, least: Any, a: Any, b: Any) -> Any:
    sums = builder.add(a, b)
    return builder.select(builder.icmp_signed("<", sums, least), sums, least)


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _where_positive(builder: Any, vector: Any, test: Any) -> Any:
    zeros = ir.Constant(vector.type, None)
    return builder.select(builder.fcmp_ordered("<=", test, zeros), zeros, vector)


def _positives(builder: Any, vector: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered(">", vector, ir.Constant(_VECTOR, None)), _WORD)


def _rectified(builder: Any, shorts: Any) -> Any:
    zeros = ir.Constant(shorts.type, None)
    kept = builder.select(builder.icmp_signed(">", shorts, zeros), shorts, zeros)
    return builder.sitofp(builder.zext(kept, ir.VectorType(_INT, LANES)), _VECTOR)


def _total(builder: Any, vector: Any) -> Any:
    while (half := vector.type.count // 2) > 0:
        low, high = (_shuffled(builder, vector, list(range(at, at + half))) for at in (0, half))
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, _INT(0))


def _on_floats(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """A primitive for floats of either width. By default it gives what it takes."""

    def signature(*given: Any) -> Any:
        return (result or given[-1])(*(x if isinstance(x, _Vector) else types.int64 for x in given))

    @define(function, signature, types.VarArg(types.Any))
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = emit(builder, *values)
        return context.get_dummy_value() if result == types.none else value


def _store_vector(builder: Any, address: Any, vector: Any) -> None:
    builder.store(vector, builder.inttoptr(address, vector.type.as_pointer()), align=2)


_primitive(lanes.load, lambda b, at: b.load(_typed(b, Lanes, at), align=4))
_primitive(lanes.load_half, lambda b, at: b.load(_typed(b, Half, at), align=4))
_primitive(lanes.spread, _spread)
_primitive(lanes.spread_half, lambda b, number: _spread(b, number, Half))
_on_floats(lanes.store, _store_vector, types.none)
_on_floats(lanes.add, lambda b, x, y: b.fadd(x, y))
_on_floats(lanes.multiply, lambda b, x, y: b.fmul(x, y))
_on_floats(lanes.multiply_add, _multiply_add)
_on_floats(lanes.where_positive, _where_positive)
_on_floats(lanes.total, _total, types.float32)
_primitive(lanes.positives, _positives)
_primitive(lanes.load_shorts, lambda b, at: b.load(_typed(b, Shorts, at), align=2))
_primitive(lanes.store_shorts, _store_vector)
_primitive(lanes.exchange, lambda b, sums, old, new: b.add(b.sub(sums, old), new))
_primitive(lanes.differences, lambda b, x, y: b.bitcast(b.icmp_signed("!=", x, y), _WORD))
_primitive(lanes.rectified, _rectified)
_primitive(lanes.load_costs, lambda b, at: b.load(_typed(b, Costs, at), align=4))
_primitive(lanes.store_costs, lambda b, at, costs: b.store(costs, _typed(b, Costs, at), align=4))
_primitive(lanes.spread_cost, lambda b, cost: _spread(b, b.trunc(cost, _INT), Costs))
_primitive(lanes.min_plus, _min_plus)


def teach_struct(struct: Any) -> None:
    """Let kernels write `struct(address)`."""
    define(struct, lambda _: type_of(struct)(types.int64), types.int64)(
        lambda context, builder, signature, values: values[0]
    )
