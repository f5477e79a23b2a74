"""What traced code sees of collections and objects. It can read them, but not change them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from prunus.csp.tracing.path import Untraceable
from prunus.csp.tracing.substitutes import pick
from prunus.csp.tracing.symbols import Kind, Symbol, kind_of

Admit = Callable[[Any], Any]

_MAX_ENTRIES = 1 << 21


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise Untraceable


def _read_only(cls: type[Any]) -> None:
    """A change would carry over from one run to the next, and symbols with it."""
    methods = "append extend insert pop popitem remove clear sort reverse add discard setdefault"
    updates = "update difference_update intersection_update symmetric_difference_update"
    operators = "setitem delitem iadd imul ior iand isub ixor repr"
    for name in (*methods.split(), *updates.split(), *(f"__{x}__" for x in operators.split())):
        if hasattr(cls, name):
            setattr(cls, name, _refuse)


class List(list[Any]):
    def __getitem__(self, key: Any) -> Any:
        return _item(self, key) if isinstance(key, Symbol) else super().__getitem__(key)


class Tuple(tuple[Any, ...]):
    def __getitem__(self, key: Any) -> Any:
        return _item(self, key) if isinstance(key, Symbol) else super().__getitem__(key)


class Set(set[Any]):
    """It iterates in the order of the original, which a plain copy need not."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._order = list(items)
        super().__init__(self._order)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._order)


class Dict(dict[Any, Any]):
    pass


for _mutable in (List, Set, Dict):
    _read_only(_mutable)


def _item(items: Sequence[Any], index: Symbol) -> Any:
    """One lookup where the items allow that, and otherwise a path for each."""
    types = set(map(type, items))
    if types and types <= {int, bool}:
        return pick(tuple(items), index, Kind.BOOL if bool in types else Kind.INT)
    if types and types <= {List, Tuple}:
        return _Row(items, index)
    return items[operator.index(index)]


class Opaque:
    """Refuses whatever a plain object would answer by default."""

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = __str__ = __format__ = _refuse
    __iter__: Any = _refuse


class _Row(Opaque):
    """`rows[index]`, waiting for the second index."""

    def __init__(self, rows: Sequence[Any], index: Symbol) -> None:
        self._rows, self._index = rows, index._place(len(rows))

    def __getitem__(self, column: Any) -> Any:
        if not isinstance(column, Symbol):
            return List(row[column] for row in self._rows)[self._index]
        width = len(self._rows[0])
        if set(map(len, self._rows)) != {width} or width * len(self._rows) > _MAX_ENTRIES:
            raise Untraceable
        place = self._index * width + column._place(width)
        return List(item for row in self._rows for item in row)[place]


class Rows(Opaque):
    """A long list of collections or objects, which are admitted only as they are read."""

    def __init__(self, items: Sequence[Any], admit: Admit) -> None:
        self._items, self._admit = items, admit

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return map(self._admit, self._items)

    def __getitem__(self, key: Any) -> Any:
        return List(self)[key] if isinstance(key, Symbol) else self._admit(self._items[key])


class Range(Opaque):
    """A `range`, whose `in` would compare a symbol with each of its items."""

    def __init__(self, *bounds: Any) -> None:
        self._items = range(*bounds)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[int]:
        return iter(self._items)

    def __getitem__(self, key: Any) -> int:
        return self._items[operator.index(key)]

    def __contains__(self, value: Any) -> bool:
        items = self._items
        if not (items and isinstance(value, Symbol) and kind_of(value) == Kind.INT):
            return value in items
        low, high = sorted((items[0], items[-1]))
        within = low <= value <= high
        return bool(within and (items.step == 1 or (value - low) % items.step == 0))


class Table(Opaque):
    """A NumPy array of `int64`, `float64` or `bool`, which may be indexed by integers."""

    def __init__(self, values: NDArray[Any], keys: tuple[Any, ...] = ()) -> None:
        """`keys` are the places on the first axes, which wait for those on the rest."""
        self._values, self._keys = values, keys

    def __len__(self) -> int:
        return int(self._values.shape[len(self._keys)])

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        values, keys = self._values, self._keys
        for part in key if isinstance(key, tuple) else (key,):
            # To NumPy, a truth value is a mask and not 0 or 1.
            if not isinstance(part, Symbol | int | np.int64) or Kind.BOOL in kind_of(part):
                raise Untraceable
            length = values.shape[len(keys)]
            keys += (part._place(length) if isinstance(part, Symbol) else range(length)[part],)
        if len(keys) < values.ndim:
            return Table(values, keys)
        if values.dtype == np.float64:  # A lookup gives integers, so each place gets a path.
            keys = tuple(map(operator.index, keys))
        symbols = [key for key in keys if isinstance(key, Symbol)]
        rest = values[tuple(slice(None) if isinstance(key, Symbol) else key for key in keys)]
        if not symbols:
            return rest
        if rest.size > _MAX_ENTRIES:
            raise Untraceable
        place: Any = symbols[0]
        for symbol, length in zip(symbols[1:], rest.shape[1:], strict=True):
            place = place * length + symbol
        return pick(tuple(rest.ravel().tolist()), place, kind_of(rest.flat[0]))


class Attributes(Opaque):
    """Any other object, of which only attributes may be read, and Python methods called."""

    def __init__(self, target: Any, admit: Admit) -> None:
        self._target, self._admit = target, admit

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._admit(getattr(self._target, name))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not isinstance(method := type(self._target).__call__, FunctionType):
            raise Untraceable
        return self._admit(method)(self, *arguments, **options)
