"""Colouring a map so that no two neighbours look alike."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from numbers import Integral
from typing import Any

from prunus.csp.problems.puzzle import Answer, Puzzle

_PALETTE = ("red", "green", "blue", "yellow", "purple", "orange", "brown", "grey")

_AUSTRALIA = {
    "WA": ["NT", "SA"],
    "NT": ["SA", "Q"],
    "SA": ["Q", "NSW", "V"],
    "Q": ["NSW"],
    "NSW": ["V"],
    "V": [],
    "T": [],
}


def australia(colours: int | Iterable[Hashable] = 3) -> Puzzle:
    """The states and territories, as Russell and Norvig colour them."""
    return colouring(_AUSTRALIA, colours)


def colouring(
    neighbours: Mapping[Any, Iterable[Any]], colours: int | Iterable[Hashable] = 4
) -> Puzzle:
    """A variable for each region, named `str(region)`. A border may be listed from either side.

    `colours` is how many there are, or the colours themselves.
    """
    palette = _palette(colours)
    borders: dict[frozenset[str], tuple[str, str]] = {}
    for region, others in neighbours.items():
        if isinstance(others, str):
            raise TypeError(f"the neighbours of {region} must be a list, not the text {others!r}")
        for other in others:
            border = str(region), str(other)
            borders.setdefault(frozenset(border), border)
    regions = list(dict.fromkeys([*map(str, neighbours), *(b for _, b in borders.values())]))

    model = Puzzle(partial(_legend, regions))
    colour = {region: model.var(region, palette) for region in regions}
    for a, b in borders.values():
        model.require(colour[a] != colour[b], name=f"{a} borders {b}")
    return model


def _palette(colours: Any) -> Iterable[Hashable]:
    if isinstance(colours, Integral) and (number := int(colours)) > 0:
        return _PALETTE[:number] if number <= len(_PALETTE) else range(1, number + 1)
    if isinstance(colours, Iterable) and not isinstance(colours, str):
        return colours if isinstance(colours, range | set | frozenset) else list(colours)
    raise ValueError(
        f"colours must be a number, 1 or more, or a list such as ['red', 'blue'], not {colours!r}"
    )


def _legend(regions: list[str], solution: Answer) -> str:
    width = max(map(len, regions), default=0)
    return "\n".join(f"{region:<{width}}  {solution[region]}" for region in regions)
