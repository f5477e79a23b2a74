"""`value.name`, read and written, by Python's rules for properties, methods and classes."""

from __future__ import annotations

import collections
import dataclasses
import enum
from dataclasses import replace
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import TYPE_CHECKING, Any

from prunus.games.compile import arrays, lists, methods
from prunus.games.compile.cells import Cell
from prunus.games.compile.conversion import get, item_size, put
from prunus.games.compile.signals import NUMBERS_CURE, UnsupportedError
from prunus.games.compile.values import (
    INT,
    NONE,
    UNBOUND,
    Const,
    Int,
    Marker,
    Method,
    Object,
    Position,
    Super,
    Tuple,
    Value,
    field_names,
    type_name,
    types_of,
)
from prunus.games.position import attributes

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_FIELD_DESCRIPTORS = (MemberDescriptorType, type(collections.namedtuple("Pair", "a").a))  # type: ignore[attr-defined]
_STANDARD = ("enum", "collections", "typing", "dataclasses", "numpy")


def class_member(t: Translator, cls: type, name: str, after: type | None = None) -> Any:
    """What a class or its bases define under a name, as it stands there, or `Marker.ABSENT`."""

    def find() -> Any:
        bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
        return next((vars(base)[name] for base in bases if name in vars(base)), Marker.ABSENT)

    if cls.__module__ == "builtins":
        return find()
    return t.assumptions.read((cls, name, after), find)


def special(t: Translator, value: Value, name: str) -> Method | None:
    """A special method, such as `__getitem__`, if the user's own class defines it."""
    for cls in types_of(value):
        if cls.__module__.partition(".")[0] not in ("builtins", "numpy") and not issubclass(
            cls, Value
        ):
            member = class_member(t, cls, name)
            # Methods that a dataclass generates have no file, and the compiler has its own.
            if isinstance(member, FunctionType) and member.__module__ not in _STANDARD:
                if member.__code__.co_filename != "<string>" or not dataclasses.is_dataclass(cls):
                    if len(types_of(value)) > 1:
                        raise UnsupportedError(f"{name} depends on which type this number has")
                    return Method(Const(member), value)
    return None


def get_attribute(t: Translator, value: Value, name: str) -> Value:
    return t.split(value, lambda option: _get_attribute(t, option, name))


def _get_attribute(t: Translator, value: Value, name: str) -> Value:
    if isinstance(value, Super):
        (cls,) = types_of(value.receiver)
        return _bind(t, class_member(t, cls, name, value.cls), value.receiver, cls)
    if isinstance(value, Const) and isinstance(obj := value.obj, ModuleType):
        found = t.assumptions.read((obj, name), lambda: getattr(obj, name, Marker.ABSENT))
        return t.fail() if found is Marker.ABSENT else Const(found)
    if isinstance(value, Const) and isinstance(obj := value.obj, type):
        if isinstance(obj, enum.EnumType) or obj.__module__ in ("builtins", "itertools"):
            return Const(getattr(obj, name)) if hasattr(obj, name) else t.fail()
        member = class_member(t, obj, name)
        return Const(member) if isinstance(member, FunctionType) else _bind(t, member, value, obj)
    if found := _own_attribute(t, value, name):
        return found
    if found := arrays.attribute(t, value, name) or methods.of(t, value, name):
        return found
    classes = types_of(value)
    members = [class_member(t, cls, name) for cls in classes]
    if any(member is not members[0] for member in members):
        raise UnsupportedError(f".{name} depends on whether this is a {type_name(value)}")
    if members[0] is Marker.ABSENT and special(t, value, "__getattr__"):
        raise UnsupportedError("__getattr__ does not compile", "use attributes and properties")
    return _bind(t, members[0], value, next(iter(classes)))


def _own_attribute(t: Translator, value: Value, name: str) -> Value | None:
    if name == "__class__" and len(types_of(value)) == 1:
        return Const(next(iter(types_of(value))))
    if any(isinstance(class_member(t, cls, name), property) for cls in types_of(value)):
        return None
    match value:
        case Position():
            found = t.state.read(t, name)
            return found and t.split(
                found, lambda option: t.fail() if option == UNBOUND else option
            )
        case Object() if place := field_place(t, value, name):
            return get(t, *place)
        case Tuple() if name in field_names(value.cls):
            return value.items[field_names(value.cls).index(name)]
        case Int() if name == "value" and all(issubclass(k, enum.Enum) for k in value.kinds):
            return replace(value, kinds=INT)
        case Const(obj) if isinstance(obj, enum.Enum) and name in ("name", "value"):
            return Const(getattr(obj, name))
        case Const(obj) if isinstance(obj, tuple) and name in field_names(type(obj)):
            return Const(getattr(obj, name))
        case Const(obj) if not callable(obj) and name in attributes(obj):
            return Const(attributes(obj)[name])
    return None


def field_place(t: Translator, value: Object, name: str) -> tuple[str, Cell] | None:
    offset = 0
    for field, cell in value.fields:
        if field == name:
            return t.f.offset(value.ptr, offset), cell
        offset += item_size(cell)
    return None


def _bind(t: Translator, member: Any, receiver: Value, cls: type) -> Value:
    """What a class's member is when it is reached through an instance."""
    if member is Marker.ABSENT or isinstance(member, _FIELD_DESCRIPTORS):
        t.fail()
    if isinstance(member, FunctionType):
        return Method(Const(member), receiver)
    if isinstance(member, staticmethod):
        return Const(member.__func__)
    if isinstance(member, classmethod):
        return Method(Const(member.__func__), Const(cls))
    if isinstance(member, property) and member.fget:
        return t.call(Const(member.fget), receiver)
    if isinstance(receiver, Const) and callable(member) and hasattr(member, "__get__"):
        return Const(member.__get__(receiver.obj, cls))
    if hasattr(member, "__get__"):
        name = getattr(member, "__name__", getattr(member, "attrname", "this attribute"))
        raise UnsupportedError(
            f"{cls.__name__}.{name} does not compile", "use a plain method or property"
        )
    return Const(member)


def set_attribute(t: Translator, target: Value, name: str, value: Value) -> None:
    t.split(target, lambda option: _set_attribute(t, option, name, value))


def _set_attribute(t: Translator, target: Value, name: str, value: Value) -> None:
    cls = next(iter(types_of(target)))
    member = class_member(t, cls, name)
    if class_member(t, cls, "__setattr__") is not object.__setattr__ and isinstance(
        target, Position | Object
    ):
        raise UnsupportedError(
            f"{cls.__name__} is frozen or has a __setattr__", "use plain attributes"
        )
    if isinstance(member, property):
        t.call(Const(member.fset), target, value) if member.fset else t.fail()
    elif isinstance(target, Position):
        t.state.write(t, name, value)
    elif isinstance(target, Object) and (place := field_place(t, target, name)):
        lists.changed(t, place[1])
        put(t, *place, value)
    elif isinstance(target, Const) and target != NONE:
        t.change_constant(target.obj)
    elif target == NONE:
        t.fail()
    else:
        raise UnsupportedError(
            f"setting .{name} of this {type_name(target)} does not compile", NUMBERS_CURE
        )
