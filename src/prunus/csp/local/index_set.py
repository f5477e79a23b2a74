"""A set of small integers that adds, removes and gives its n-th in constant time."""

from __future__ import annotations

from prunus.native.structs import Int32, Pointer, Struct, inline


class IndexSet(Struct):
    size: int
    items: Pointer[Int32]
    places: Pointer[Int32]
    """One more than where each integer is in `items`, so that zeroed memory is the empty set."""


@inline
def include(members: IndexSet, item: int) -> None:
    if not members.places[item]:
        members.items[members.size] = item
        members.size += 1
        members.places[item] = members.size


@inline
def exclude(members: IndexSet, item: int) -> None:
    place = members.places[item]
    if place:
        members.size -= 1
        last = members.items[members.size]
        members.items[place - 1] = last
        members.places[last] = place
        members.places[item] = 0
