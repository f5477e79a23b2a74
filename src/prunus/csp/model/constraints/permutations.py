"""No two alike: all_different, tours, and permutations that undo each other."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from prunus.csp.model.arrays import Array, extreme, flat_array, is_nested
from prunus.csp.model.constraints.base import (
    Global,
    Verdicts,
    numbers,
    require_by_place,
    require_same_length,
    terms,
)
from prunus.csp.model.domain import Integers, is_integer
from prunus.csp.model.errors import ModelError
from prunus.csp.model.expressions import Expression, Writer
from prunus.csp.model.logic import And
from prunus.csp.model.operations import index_into, look_up


class AllDifferent(Global):
    title = "all_different"

    def holds(self, *codes: Integers) -> Verdicts:
        ordered = np.sort(codes[0], axis=0)
        return np.asarray(np.all(ordered[1:] != ordered[:-1], axis=0))

    def decompose(self) -> Expression:
        return And(tuple(self.pairs()))

    def pairs(self) -> Iterator[Expression]:
        for a, b in combinations(self.arrays[0], 2):
            yield a != b


def all_different(*values: Any) -> Expression:
    """The condition that no two of the values are equal.

    Args:
        *values: Expressions and constants, or lists and arrays of them, however nested. They need
            not be integers.

    Returns:
        A condition.

    Raises:
        TypeError: An argument is a mapping. Pass its `.values()`.
    """
    return AllDifferent(terms(*values)).total()


def in_range(codes: Integers) -> Verdicts:
    return np.asarray(np.all((codes >= 0) & (codes < len(codes)), axis=0))


def follow(codes: Integers, places: Integers) -> Integers:
    return np.take_along_axis(codes, places.clip(0, max(len(codes) - 1, 0)), axis=0)


def _is_permutation(codes: Integers) -> Verdicts:
    return np.asarray(np.all(np.sort(codes, axis=0) == np.arange(len(codes))[:, None], axis=0))


def _cycles(successors: Integers) -> Integers:
    """For each place of a permutation, the first place of its cycle, by ever longer leaps."""
    least = np.broadcast_to(np.arange(len(successors))[:, None], successors.shape)
    for _ in range(len(successors).bit_length()):
        least = np.minimum(least, follow(least, successors))
        successors = follow(successors, successors)
    return least


def as_places(successors: Array) -> tuple[list[Expression], list[Expression]]:
    """The successors as indices that are always defined, and the conditions that they be right."""
    places = [index_into(cell, len(successors)) for cell in successors]
    needs = [cell.needs for cell in places if cell.needs is not None]
    # The cells may be the user's own nodes, so copies go without their needs.
    places = [copy.copy(cell) if cell.needs is not None else cell for cell in places]
    for cell in places:
        cell.needs = None
    return places, needs


class Circuit(Global):
    title = "circuit"

    def holds(self, *codes: Integers) -> Verdicts:
        return np.asarray(_is_permutation(codes[0]) & ~_cycles(codes[0]).any(axis=0))

    def decompose(self) -> Expression:
        successors, parts = as_places(self.arrays[0])
        place: Any = 0
        for step in range(1, len(successors) + 1):
            place = look_up(successors, place)
            parts.append(place == 0 if step == len(successors) else place != 0)
        return And(tuple(parts))


class Subcircuit(Global):
    """A circuit that may leave out the places that are `optional`. Those follow themselves."""

    title = "circuit"

    def __init__(self, successors: Array, optional: Verdicts) -> None:
        super().__init__(successors)
        self.optional = optional

    def holds(self, *codes: Integers) -> Verdicts:
        (successors,) = codes
        places = np.arange(len(successors))[:, None]
        visited = successors != places
        circuits = np.sum(visited & (_cycles(successors) == places), axis=0)
        is_complete = np.all(visited | self.optional[:, None], axis=0)
        return np.asarray(_is_permutation(successors) & (circuits <= 1) & is_complete)

    def decompose(self) -> Expression:
        successors, parts = as_places(self.arrays[0])
        visited = [cell != place for place, cell in enumerate(successors)]
        parts += [visited[place] for place in np.flatnonzero(~self.optional)]
        parts.append(AllDifferent(flat_array(successors)))
        length = flat_array(visited).sum()
        place = root = extreme([x * number for number, x in enumerate(visited)], 1)
        for step in range(1, len(successors)):
            place = look_up(successors, place)
            parts.append((place != root) | (length <= step))
        return And(tuple(parts))

    def written_arguments(self, writer: Writer) -> str:
        return writer.text(self.arrays[0]) + written_optional(self.optional, writer)


def optional_places(optional: Any, size: int) -> Verdicts:
    """A truth value for each place, from one for all, one for each, or the places' numbers."""
    given = np.asarray(list(optional) if is_nested(optional) else optional)
    if given.dtype == bool and given.shape in ((), (size,)):
        return np.broadcast_to(given, size).copy()
    is_listed = given.ndim == 1 and (given.dtype.kind in "iu" or not given.size)
    if not is_listed or np.any((given < 0) | (given >= size)):
        raise ModelError(
            f"optional must be true, false, a truth value for each of the {size} places, "
            f"or a list of places from 0 to {size - 1}, not {reprlib.repr(optional)}"
        )
    return np.isin(np.arange(size), given)


def written_optional(optional: Verdicts, writer: Writer) -> str:
    listed = True if optional.all() else f"[{writer.join(np.flatnonzero(optional).tolist())}]"
    return f", optional={listed}" if optional.any() else ""


class Inverse(Global):
    title = "inverse"

    def holds(self, *codes: Integers) -> Verdicts:
        forward, backward = codes
        undone = follow(backward, forward) == np.arange(len(forward))[:, None]
        return np.asarray(in_range(forward) & np.all(undone, axis=0))

    def decompose(self) -> Expression:
        forward, backward = self.arrays
        return And(tuple(backward[cell] == place for place, cell in enumerate(forward)))


def circuit(successors: Any, optional: Any = False) -> Expression:
    """The condition that going from each place `i` to `successors[i]` tours all the places.

    Args:
        successors: A list or an array with an integer expression for each place. The places are
            numbered from 0.
        optional: The places that the tour may skip: `True` for all, a list of their numbers, or a
            truth value for each. A skipped place is its own successor. If all may be skipped, the
            tour may be empty.

    Returns:
        A condition.

    Raises:
        ModelError: `optional` is none of these.
        TypeError: A successor is not an integer.
    """
    require_by_place("circuit", successors)
    successors = numbers(_unless_arcs(successors))
    skippable = optional_places(optional, len(successors))
    return (Subcircuit(successors, skippable) if skippable.any() else Circuit(successors)).total()


def _unless_arcs(successors: Any) -> Any:
    """Triples of two places and a literal, as CP-SAT takes them, would pass for successors."""
    given = list(successors) if isinstance(successors, Iterator) else successors
    if isinstance(given, list | tuple) and given and all(map(_is_arc, given)):
        raise TypeError(
            "circuit takes the successor of each place, and not arcs: "
            "for the literal of the arc from i to j, write `successors[i] == j`"
        )
    return given


def _is_arc(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 3 and all(map(is_integer, item[:2]))


def inverse(forward: Any, backward: Any) -> Expression:
    """The condition that two permutations of `0..n-1` undo each other.

    That is, `forward[i] == j` just when `backward[j] == i`.

    Args:
        forward: A list or an array of n integer expressions.
        backward: Another n of them.

    Returns:
        A condition.

    Raises:
        ModelError: The two differ in length.
        TypeError: An element is not an integer.
    """
    require_by_place("inverse", forward, backward)
    forward, backward = numbers(forward), numbers(backward)
    require_same_length("inverse", forward=forward, backward=backward)
    return Inverse(forward, backward).total()
