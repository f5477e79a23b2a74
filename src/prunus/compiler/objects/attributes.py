"""`value.name`, read and written, by Python's rules for properties, methods and classes."""

from __future__ import annotations

import collections
import dataclasses
import enum
import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import (
    DynamicClassAttribute,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import TYPE_CHECKING, Any

from prunus.compiler.cache import assumptions
from prunus.compiler.codegen.conversion import get, put
from prunus.compiler.introspection import Marker, attributes
from prunus.compiler.objects import array_methods, finite, instances, lists, methods
from prunus.compiler.prelude import numbers as numbers_prelude
from prunus.compiler.prelude.dicts import Slots
from prunus.compiler.signals import Restart, UnsupportedError
from prunus.compiler.types.sorts import number_record, options_of, unpacked
from prunus.compiler.types.values import (
    INT,
    NONE,
    UNBOUND,
    Closure,
    Const,
    Float,
    Int,
    Keywords,
    Method,
    Native,
    Object,
    Position,
    Range,
    Stream,
    Super,
    Symbol,
    Tuple,
    Unfinished,
    Value,
    a_type,
    field_names,
    is_a,
    is_plain_number,
    python_class,
    types_of,
)

if TYPE_CHECKING:
    from prunus.compiler.frontend.translator import Translator

_FIELD_DESCRIPTORS = (MemberDescriptorType, type(vars(collections.namedtuple("Pair", "a"))["a"]))
_PRELUDE = "prunus.compiler.prelude"
_STANDARD = ("enum", "collections", "collections.abc", "typing", "dataclasses", "numpy")


@dataclasses.dataclass(frozen=True, eq=False)
class Attributes(Value):
    """The `__dict__` of an object that is being filled."""

    owner: Value


def class_member(t: Translator, cls: type, name: str, after: type | None = None) -> Any:
    """What a class or its bases define under a name, as it stands there, or `Marker.ABSENT`."""
    if cls.__module__ == "builtins" or cls.__module__.startswith(_PRELUDE):
        return _fixed_member(cls, name, after)
    return t.assumptions.read(assumptions.member, cls, name, after)


_fixed_member = functools.cache(assumptions.member)


def _own(obj: object, name: str) -> Any:
    return vars(obj).get(name, Marker.ABSENT)


def special(t: Translator, value: Value, name: str) -> Method | None:
    """A special method, such as `__getitem__`, if the user's own class or a stand-in defines it."""
    classes = types_of(value)
    for cls in classes:
        if _may_have_specials(cls) and _is_written_by_user(
            member := class_member(t, cls, name), cls
        ):
            if len(classes) > 1:
                raise UnsupportedError(f"{name} depends on which type this number has")
            return Method(Const(member), value)
    return None


@functools.lru_cache(maxsize=1024)
def _may_have_specials(cls: type) -> bool:
    return not (cls.__module__.partition(".")[0] in ("builtins", "numpy") or issubclass(cls, Value))


def _is_written_by_user(member: Any, cls: type) -> bool:
    """The compiler has its own versions of the methods that a dataclass generates."""
    if not isinstance(member, FunctionType) or member.__module__ in _STANDARD:
        return False
    code = inspect.unwrap(member).__code__ if member.__name__ == "__repr__" else member.__code__
    return code.co_filename != "<string>" or not dataclasses.is_dataclass(cls)


def get_attribute(t: Translator, value: Value, name: str) -> Value:
    return t.split(value, lambda option: _get_attribute(t, option, name))


def attribute_or(
    t: Translator, value: Value, name: str, then: Callable[[Value], Value], default: Value
) -> Value:
    """`then` of an attribute, or `default` if there is none."""

    def one(owner: Value) -> Value:
        if special(t, owner, "__getattr__") or isinstance(owner, Unfinished | Stream | Closure):
            raise UnsupportedError(
                f"asking {a_type(owner)} for .{name} does not compile", "use isinstance()"
            )
        members = {
            id(m): m for m in (class_member(t, python_class(cls), name) for cls in types_of(owner))
        }
        member, *others = members.values()
        if isinstance(owner, Const) and isinstance(owner.obj, type | ModuleType):
            member = t.assumptions.read(getattr, owner.obj, name, Marker.ABSENT)
        if others or not (member is Marker.ABSENT or isinstance(member, MemberDescriptorType)):
            return then(get_attribute(t, owner, name))
        found = _own_attribute(t, owner, name) or UNBOUND
        return t.split(found, lambda option: default if option == UNBOUND else then(option))

    return t.split(value, one)


def _get_attribute(t: Translator, value: Value, name: str) -> Value:
    if isinstance(value, Attributes) and name == "update":
        return Native(partial(_update, value.owner))
    if isinstance(value, Super):
        return _inherited(t, value, name)
    if isinstance(value, Const) and isinstance(value.obj, ModuleType | type):
        return _of_namespace(t, value.obj, name)
    value = number_record(value)
    if name == "__dict__":
        return all_of(t, value)
    if special(t, value, "__getattribute__"):
        raise UnsupportedError("__getattribute__ does not compile", "use attributes and properties")
    if found := _own_attribute(t, value, name):
        return _cached(t, value, name, found) or t.assigned(found)
    if found := array_methods.attribute(t, value, name) or methods.of(t, value, name):
        return found
    classes = types_of(value)
    members = [class_member(t, cls, name) for cls in classes]
    if any(member is not members[0] for member in members):
        raise UnsupportedError(f".{name} depends on whether this is {a_type(value)}")
    if members[0] is Marker.ABSENT and (fallback := special(t, value, "__getattr__")):
        return t.call(fallback, Const(name))
    if isinstance(members[0], functools.cached_property):
        return _cached(t, value, name, UNBOUND) or t.call(Const(members[0].func), value)
    return _bind(t, members[0], value, next(iter(classes)))


def _inherited(t: Translator, value: Super, name: str) -> Value:
    receiver = value.receiver
    if isinstance(receiver, Const) and isinstance(receiver.obj, type):
        member = class_member(t, receiver.obj, name, value.cls)
        is_bound = isinstance(member, classmethod | staticmethod)
        return _bind(t, member, receiver, receiver.obj) if is_bound else Const(member)
    (cls,) = types_of(receiver)
    member = class_member(t, cls, name, value.cls)
    if getattr(member, "__objclass__", None) in (list, tuple):
        return get_attribute(t, methods.as_built_in(t, receiver), name)
    return _bind(t, member, receiver, cls)


def all_of(t: Translator, value: Value) -> Value:
    """`vars(value)`, for an object whose attributes and their order are known."""
    if t.state.is_position(value):
        names = list(attributes(t.state.game))
    elif isinstance(value, Object | Tuple) and dataclasses.is_dataclass(value.cls):
        names = list(field_names(value.cls))
    elif isinstance(value, Object) and issubclass(type(t.state.game), value.cls):
        return Attributes(value)  # A copy in the making, which can only be filled.
    else:
        raise UnsupportedError(
            f"the attributes of {a_type(value)} do not compile as a dict", "name them"
        )
    if (
        isinstance(value, Position | Object)
        and t.state.is_position(value)
        and t.decisions.mutable - set(names)
    ):
        raise UnsupportedError("the position gains attributes", "set them all in __init__")
    return Keywords({name: get_attribute(t, value, name) for name in names})


def _update(owner: Value, t: Translator, source: Value) -> None:
    if not isinstance(source, Keywords):
        raise UnsupportedError("only another object's attributes can be copied in", "assign them")
    for name, value in source.named.items():
        _store(t, owner, name, value)


def _cached(t: Translator, value: Value, name: str, found: Value) -> Value | None:
    """A `cached_property` of something that can change is an attribute that is set when read."""
    if not isinstance(value, Position | Object) or not any(o == UNBOUND for o in options_of(found)):
        return None
    if not isinstance(member := class_member(t, value.cls, name), functools.cached_property):
        return None

    def computed() -> Value:
        _store(t, value, name, result := t.call(Const(member.func), value))
        return result

    return t.split(found, lambda option: computed() if option == UNBOUND else option)


def _of_namespace(t: Translator, owner: ModuleType | type, name: str) -> Value:
    """An attribute of a module or of a class."""
    if isinstance(owner, type) and not isinstance(owner, enum.EnumType):
        member = class_member(t, owner, name)
        if isinstance(member, classmethod):
            return _bind(t, member, Const(owner), owner)
    found = t.assumptions.read(getattr, owner, name, Marker.ABSENT)
    return t.throw(AttributeError) if found is Marker.ABSENT else Const(found)


def _own_attribute(t: Translator, value: Value, name: str) -> Value | None:
    if name == "__class__" and len(types_of(value)) == 1:
        return Const(python_class(next(iter(types_of(value)))))
    if any(_takes_precedence(class_member(t, cls, name)) for cls in types_of(value)):
        return None
    if name in t.decisions.settled and t.state.is_position(value):
        return Const(t.state.settled(t, name))
    if isinstance(value, Position | Object | Unfinished):
        instances.require_read(t, name)
    match value:
        case Position() | Object() if t.state.is_position(value):
            return t.state.read(t, value, name)
        case Object() if place := instances.place_of(t, value, name):
            return get(t, *place)
        case Unfinished() if name in value.assigned:
            return instances.read(t, value, name)
        case Tuple() if name in field_names(value.cls):
            return value.items[field_names(value.cls).index(name)]
        case Int() if name == "value" and all(issubclass(k, enum.Enum) for k in value.kinds):
            return replace(value, kinds=INT)
        case Int() | Symbol() if is_a(value, enum.Enum) and _members_have(t, value, name):
            return finite.apply(t, getattr, value, Const(name))
        case Const(obj) if isinstance(obj, enum.Enum) and name in ("name", "value"):
            return Const(getattr(obj, name))
        case Const(obj) if isinstance(obj, tuple) and name in field_names(type(obj)):
            return Const(getattr(obj, name))
        case Int() | Float() | Const(int() | float()) if name in (
            "real",
            "imag",
        ) and is_plain_number(value):
            return t.call(Const(numbers_prelude.part_of), value, Const(name))
        case Range() | Const(range()) if name in ("start", "stop", "step"):
            bound: Value = getattr(unpacked(value), name)
            return bound
        case Const(obj) if isinstance(obj, FunctionType | enum.Enum):
            # Their fingerprints leave their attributes out.
            own = t.assumptions.read(_own, obj, name)
            return None if own is Marker.ABSENT else Const(own)
        case Const(obj) if name in attributes(obj):
            return t.state.known(t, attributes(obj)[name])
    return None


def _members_have(t: Translator, value: Value, name: str) -> bool:
    members: list[Any] = [member for cls in types_of(value) for member in cls]  # type: ignore[attr-defined]
    if name in ("name", "value"):
        return True
    return all(t.assumptions.read(_own, member, name) is not Marker.ABSENT for member in members)


def _takes_precedence(member: Any) -> bool:
    """Whether a class's member, such as a property, hides an instance's own attribute."""
    standard = (*_FIELD_DESCRIPTORS, DynamicClassAttribute, GetSetDescriptorType)
    return hasattr(type(member), "__set__") and not isinstance(member, standard)


def _bind(t: Translator, member: Any, receiver: Value, cls: type) -> Value:
    """What a class's member is when it is reached through an instance."""
    if member is Marker.ABSENT or isinstance(member, _FIELD_DESCRIPTORS):
        t.throw(AttributeError)
    if isinstance(member, FunctionType):
        return Method(Const(member), receiver)
    if isinstance(member, staticmethod):
        return Const(member.__func__)
    if isinstance(member, classmethod):
        return Method(Const(member.__func__), Const(cls))
    if member is object.__init__:
        return Native(lambda t: None)
    if member is object.__setattr__:
        return Method(Native(set_directly), receiver)
    if isinstance(member, property | DynamicClassAttribute) and member.fget:
        return t.call(Const(member.fget), receiver)
    if isinstance(receiver, Const) and callable(member) and hasattr(type(member), "__get__"):
        return Const(member.__get__(receiver.obj, cls))
    if hasattr(type(member), "__get__"):
        name = getattr(member, "__name__", getattr(member, "attrname", "this attribute"))
        is_in_c = hasattr(member, "__objclass__")
        cure = "write it with loops" if is_in_c else "use a plain method or property"
        raise UnsupportedError(f"{cls.__name__}.{name} does not compile", cure)
    return Const(member)


def set_attribute(t: Translator, target: Value, name: str, value: Value) -> None:
    t.split(target, lambda option: _set_attribute(t, option, name, value))


def _set_attribute(t: Translator, target: Value, name: str, value: Value) -> None:
    cls = next(iter(types_of(target)))
    member = class_member(t, cls, name)
    if name == "__dict__":
        raise UnsupportedError("replacing __dict__ does not compile", "use __dict__.update()")
    if setter := special(t, target, "__setattr__"):
        t.call(setter, Const(name), value)
    elif class_member(t, cls, "__setattr__") is not object.__setattr__ and not isinstance(
        target, Const
    ):
        t.fail()
    elif isinstance(member, property):
        t.call(Const(member.fset), target, value) if member.fset else t.fail()
    elif _takes_precedence(member):
        raise UnsupportedError(f"the descriptor .{name} does not compile", "use a property")
    else:
        _store(t, target, name, value)


def set_directly(t: Translator, target: Value, name: Value, value: Value) -> None:
    """`object.__setattr__`, by which a frozen dataclass sets its own fields."""
    if not isinstance(name, Const):
        raise UnsupportedError("an attribute's name must be a constant to compile", "use a dict")
    _store(t, target, name.obj, value)


def _store(t: Translator, target: Value, name: str, value: Value) -> None:
    cls = next(iter(types_of(target)))
    if isinstance(target, Position | Object) and name in t.decisions.unread:
        instances.drop(t, name, value)
    elif t.state.is_position(target) and name in t.decisions.settled:
        del t.decisions.settled[name]
        t.decisions.mutable.add(name)
        raise Restart
    elif t.state.is_position(target):
        t.state.write(t, target, name, value)
    elif isinstance(target, Unfinished):
        instances.assign(t, target, name, value)
    elif isinstance(target, Object):
        if not (place := instances.place_of(t, target, name)):
            t.require(cls is not Slots and (bool(cls.__dictoffset__) or hasattr(cls, name)))
            t.lattice.add_fields(cls, {name})
        lists.changed(t, place[1])
        put(t, *place, value)
    elif isinstance(target, Const) and target != NONE:
        t.change_constant(target.obj)
    elif isinstance(target, Symbol) and is_a(target, enum.Enum):
        t.change_constant(target.cls)
    else:
        if isinstance(target, Tuple) and not issubclass(cls, tuple):
            t.lattice.give_identity(cls)
        t.fail()
