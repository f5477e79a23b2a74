"""Arrays that go by label, and matching them with each other, with dicts and with pandas."""

from __future__ import annotations

import itertools
import operator
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from prunus.csp.model.arrays import Array, apply, array
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import ATOM, MOST_SHOWN, OPERATIONS, Operators, Text, Writer
from prunus.csp.model.frames import Labelled, is_frame, unframed
from prunus.csp.model.keys import Key, Keys, keys_of, level_of, product
from prunus.csp.model.usercode.hashing import holds_expression, is_in_pandas

_SCALING = ("*", "/", "//", "%")
"""A table of constants may have keys to spare in these. In a comparison, a key that was passed over
would be a rule that is silently dropped."""


class KeyedArray(Operators, Labelled):
    """Expressions by key. `Model.vars` makes one when it is given keys in place of a shape.

    - `x[key]` is one element. In a key of several parts, `:` leaves a part free and a list keeps
      some of its values, as in `x["Ann", :]`. Parts at the end may be left out.
    - Operators work element by element. Another keyed array, a dict, a Series or a DataFrame is
      matched by key, and one with fewer parts is repeated. A list or an array goes by position.
    - As with a Series, `in` asks about keys, but iterating gives the elements. So it can be passed
      to `sum`, `require` or `all_different`.

    Attributes:
        array: The elements by position, as an `Array`. It has an axis for each collection of keys
            that was given, or only one if any key was a tuple.
    """

    def __init__(self, keys: Keys, cells: Any) -> None:
        self._keys, self.array = keys, cells

    @property
    def owner(self) -> Any:
        return self.array.owner

    def keys(self) -> list[Any]:
        """The keys, in order. One of several parts is a tuple."""
        return self._keys.plain()

    def values(self) -> Array:
        """The elements in the order of the keys, as a one-dimensional array."""
        return array(self.array).ravel()

    def items(self) -> list[tuple[Any, Any]]:
        """The keys, each with its element."""
        return list(zip(self.keys(), self, strict=True))

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values())

    def __contains__(self, key: Any) -> bool:
        return self._keys.place(self._parts(key)) is not None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if not is_in_pandas(caller := sys._getframe(1)):
            return np.array(self.array, dtype)
        if caller.f_code.co_name == "dot":  # `series @ self` does not leave the work to us.
            return np.array(_spread(self, keys_of(caller.f_locals["self"].axes[-1], "its index")))
        raise ModelError(f"pandas would lose the keys of `{self!r}`; give it `dict({self!r})`")

    def _parts(self, key: Any) -> Key:
        width = len(self._keys.levels)
        if width == 1 or not isinstance(key, tuple):
            return (key,)
        if len(key) == width:
            return key
        return tuple(x for part in key for x in (part if isinstance(part, tuple) else (part,)))

    def __getitem__(self, key: Any) -> Any:
        keys, parts = self._keys, self._parts(key)
        if holds_expression(parts):
            raise TypeError(f"to look up by `{key!r}`, write `element({self!r}, {key!r})`")
        if (place := keys.place(parts)) is not None:
            return self.array[place]
        if is_frame(key) and key.ndim == 1 and key.dtype == bool:
            return self._some(np.flatnonzero(_spread(_keyed(key), keys)).tolist())
        if isinstance(key, list) and len(keys.levels) > 1 and tuple in map(type, key):
            some = Keys.of(list(dict.fromkeys(key)), keys.names, keys.is_pandas)
            return KeyedArray(some, _spread(self, some))
        if any(isinstance(part, slice) and part != slice(None) for part in parts):
            raise TypeError("keys have no ranges; give a list of them, or slice `.array`")
        parts += (slice(None),) * (len(keys.levels) - len(parts))
        if len(parts) > len(keys.levels) or all(map(_is_single, parts)):
            raise KeyError(key)
        return self._of_grid(parts) if keys.is_grid else self._of_list(parts)

    def _of_grid(self, parts: Key) -> KeyedArray:
        keys = self._keys
        pairs = list(zip(keys.levels, parts, strict=True))
        cells = self.array[tuple(own[x] if _is_single(x) else slice(None) for own, x in pairs)]
        free = [at for at, part in enumerate(parts) if not _is_single(part)]
        levels = [keys.levels[at] for at in free]
        for axis, at in enumerate(free):
            if not isinstance(parts[at], slice):
                levels[axis] = level_of(parts[at])
                places = np.array([keys.levels[at][value] for value in levels[axis]], np.int64)
                cells = cells[(*[slice(None)] * axis, places)]
        return KeyedArray(Keys(levels, [keys.names[at] for at in free], keys.is_pandas), cells)

    def _of_list(self, parts: Key) -> KeyedArray:
        """A place that no arc enters has an empty selection, but a misspelt one is an error."""
        keys = self._keys
        fixed = tuple(at for at, part in enumerate(parts) if _is_single(part))
        positions = keys.groups(fixed).get(tuple(parts[at] for at in fixed), [])
        for at, part in enumerate(parts):
            values = {part} if at in fixed else set() if isinstance(part, slice) else set(part)
            for value in values:
                if not any(value in level for level in keys.levels):
                    raise KeyError(value)
            if not (at in fixed or isinstance(part, slice)):
                positions = [x for x in positions if keys.listed[x][at] in values]
        return self._some(positions, fixed)

    def _some(self, positions: list[int], dropped: Sequence[int] = ()) -> KeyedArray:
        keys = self._keys
        kept = [at for at in range(len(keys.levels)) if at not in dropped]
        listed = [tuple([keys.listed[x][at] for at in kept]) for x in positions]
        some = Keys.of(listed, [keys.names[at] for at in kept], keys.is_pandas)
        return KeyedArray(some, self.values()[np.array(positions, np.int64)])

    def sum(self, axis: Any = None, *, by: Any = None, out: None = None) -> Any:
        """The sum of the elements.

        Args:
            axis: The part or parts of the keys to sum over, by number or by pandas name.
            by: In place of `axis`, the part or parts to keep, as in pandas' `groupby`.
            out: Ignored. It is there because `numpy.sum` passes it.

        Returns:
            An expression or, if any part is left, a keyed array of them.

        Raises:
            ModelError: The keys have no such part.
        """
        return self._reduced("sum", axis, by)

    def min(self, axis: Any = None, *, by: Any = None, out: None = None) -> Any:
        """The least element, with arguments as for `sum`."""
        return self._reduced("min", axis, by)

    def max(self, axis: Any = None, *, by: Any = None, out: None = None) -> Any:
        """The greatest element, with arguments as for `sum`."""
        return self._reduced("max", axis, by)

    def all(self, axis: Any = None, *, by: Any = None, out: None = None) -> Any:
        """The condition that every element holds, with arguments as for `sum`."""
        return self._reduced("all", axis, by)

    def any(self, axis: Any = None, *, by: Any = None, out: None = None) -> Any:
        """The condition that some element holds, with arguments as for `sum`."""
        return self._reduced("any", axis, by)

    def _reduced(self, how: str, axis: Any, by: Any) -> Any:
        keys, every = self._keys, range(len(self._keys.levels))
        if axis is not None and by is not None:
            raise TypeError(f"{how} takes `axis` or `by`, and not both")
        named = _levels_named(keys, by if axis is None else axis)
        kept = tuple(at for at in every if (at in named) == (axis is None))
        if not kept:
            return getattr(self.array, how)()
        names = [keys.names[at] for at in kept]
        if keys.is_grid:
            cells = getattr(self.array, how)(tuple(at for at in every if at not in kept))
            return KeyedArray(Keys([keys.levels[at] for at in kept], names, keys.is_pandas), cells)
        groups = keys.groups(kept)
        cells = array([getattr(self.array[np.array(own)], how)() for own in groups.values()])
        return KeyedArray(Keys.of(list(groups), names, keys.is_pandas), cells)

    def __matmul__(self, other: Any) -> Any:
        if len(self._keys.levels) > 1 or len(getattr(unframed(other), "shape", "1")) > 1:
            raise TypeError("`@` takes keys of one part; multiply, and use `sum(axis)`")
        return (self * other).sum()

    __rmatmul__ = __matmul__

    def isin(self, values: Any) -> Any:
        return self.like(self.array.isin(values))

    def like(self, cells: Any) -> Any:
        """An array of the same shape, with these keys."""
        if getattr(cells, "shape", None) != self._keys.shape:
            raise ModelError(f"this does not have one element for each key of `{self!r}`")
        return KeyedArray(self._keys, cells)

    def written(self, writer: Writer) -> Text:
        if (shifted := self.array.shifted) is not None and shifted.block.keys is self._keys:
            return self.array.written(writer)  # type: ignore[no-any-return]
        cells, keys = self.values(), self.keys()[:MOST_SHOWN]
        shown = [f"{key!r}: {writer.text(cells[at])}" for at, key in enumerate(keys)]
        return f"{{{', '.join(shown + ['...'] * (len(self) > MOST_SHOWN))}}}", ATOM


def _is_single(part: Any) -> bool:
    is_several = isinstance(part, Iterable) and not isinstance(
        part, str | bytes | tuple | frozenset
    )
    return not (is_several or isinstance(part, slice))


def _levels_named(keys: Keys, given: Any) -> list[int]:
    found, count = [], len(keys.levels)
    for name in [] if given is None else given if isinstance(given, list | tuple) else [given]:
        if isinstance(name, int) and -count <= name < count:
            found.append(name % count)
        elif name in keys.names:
            found.append(keys.names.index(name))
        else:
            known = [at if own is None else own for at, own in enumerate(keys.names)]
            raise ModelError(f"the keys have no part {name!r}; they have {known}")
    return found


def _keyed(value: Any) -> Any:
    """A dict, a Series or a DataFrame as a keyed array of what it holds. Anything else as it is."""
    if is_frame(value):
        what = f"this {type(value).__name__}"
        return KeyedArray(product([keys_of(x, what) for x in value.axes], what), value)
    if not isinstance(value, Mapping):
        return value
    entries = dict(_entries(value))
    cells = np.fromiter(entries.values(), object, len(entries))
    return KeyedArray(keys_of([x if len(x) > 1 else x[0] for x in entries], "this dict"), cells)


def _entries(table: Mapping[Any, Any], outer: Key = ()) -> Iterator[tuple[Key, Any]]:
    """A dict of dicts has keys of two parts."""
    for key, value in table.items():
        whole = outer + (key if isinstance(key, tuple) else (key,))
        yield from _entries(value, whole) if isinstance(value, Mapping) else [(whole, value)]


def _spread(source: KeyedArray, target: Keys) -> Any:
    """Its elements for each of the target's keys, in the target's shape."""
    keys, cells = source._keys, source.array
    if keys is target and not is_frame(cells):
        return cells
    levels, positions = _counterparts(keys, target), np.arange(len(keys)).reshape(keys.shape)
    try:
        if keys.is_grid and target.is_grid:
            axes = np.indices(target.shape, sparse=True)
            pairs = zip(keys.levels, levels, strict=True)
            places = [
                np.array([own[x] for x in target.levels[at]], int)[axes[at]] for own, at in pairs
            ]
            positions = np.broadcast_to(positions[tuple(places)], target.shape)
        else:
            known = keys.groups(tuple(range(len(levels))))
            found = [known[tuple([key[at] for at in levels])][0] for key in target.listed]
            positions = np.array(found, np.int64).reshape(target.shape)
    except KeyError as error:
        missing = error.args[0][0] if len(levels) == 1 and not target.is_grid else error.args[0]
        cure = "; if its axes are the other way round, use `.T`" * (getattr(cells, "ndim", 1) > 1)
        cure *= is_frame(cells)
        raise ModelError(f"keys are matched, but one side has none for {missing!r}{cure}") from None
    if not is_frame(cells):
        return cells.ravel()[positions]
    gaps = cells.isna().to_numpy().ravel()  # Those that are not needed do no harm.
    if gaps[positions].any():
        key = keys.text(positions[gaps[positions]][0])
        raise ModelError(f"this {type(cells).__name__} has no value at {key}; use `fillna`")
    return np.asarray(cells.to_numpy(object) if gaps.any() else unframed(cells)).ravel()[positions]


def _counterparts(keys: Keys, target: Keys) -> Sequence[int]:
    """For each of its levels, the one of the target's that it stands for."""
    count, names = len(keys.levels), set(keys.names) - {None}
    if len(names) == count and all(target.names.count(name) == 1 for name in names):
        return [target.names.index(name) for name in keys.names]
    if count == len(target.levels) or not len(target):
        return range(count)
    choices = list(itertools.combinations(range(len(target.levels)), count))
    for fits in (operator.eq, operator.ge):
        found = [
            levels
            for levels in choices
            if all(
                fits(keys.levels[n].keys(), target.levels[at].keys()) for n, at in enumerate(levels)
            )
        ]
        if len(found) == 1:
            return found[0]
        if found:
            break
    raise ModelError(
        f"keys such as {keys.plain()[:2]} cover {'several parts' if found else 'no part'} of keys "
        f"such as {target.plain()[:2]}. Give a value for each whole key, or name the parts, as in "
        '`pd.Index(cities, name="origin")`'
    )


def _matched(values: Sequence[Any], is_strict: bool) -> tuple[Keys, list[Any]]:
    """The keys that have most parts; and all the values, by position in their order."""
    keyed = list(map(_keyed, values))
    pairs = [
        (x, x is given) for x, given in zip(keyed, values, strict=True) if type(x) is KeyedArray
    ]
    lead = max(pairs, key=lambda pair: (len(pair[0]._keys.levels), pair[1]))[0]
    keys = lead._keys
    cells = [_spread(x, keys) if type(x) is KeyedArray else x for x in keyed]
    for other, is_own in pairs:
        is_alike = len(other._keys.levels) == len(keys.levels)
        if is_alike and len(other) > len(keys) and (is_strict or is_own):
            spare = next((key for key in other.keys() if key not in lead), other.keys()[-1])  # noqa: SIM118
            raise ModelError(
                f"arrays are matched by key, but only one has {spare!r}; "
                "select the keys that are meant, or state the rule in a loop"
            )
    return keys, cells


def _apply(name: str, *operands: Any) -> Any:
    keys, cells = _matched(operands, name not in (*_SCALING, "where"))
    if getattr(found := apply(name, *cells), "shape", None) != keys.shape:
        raise ModelError(f"an operand of `{name}` does not have one element for each key")
    return KeyedArray(keys, found)


OPERATIONS.update(keyed=_apply, matched=lambda *values: tuple(_matched(values, False)[1]))
