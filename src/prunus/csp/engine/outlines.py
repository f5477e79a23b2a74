"""What some propagators enforce, in terms that the linear relaxation can read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from prunus.csp.engine.core.literals import Literal, View


class Inequality(NamedTuple):
    terms: list[tuple[int, int]]
    """Sides and their coefficients."""
    bound: int
    condition: Literal


class Tally(NamedTuple):
    literals: Sequence[Literal]
    total: View


class Lookup(NamedTuple):
    place: View
    entries: list[int]
    result: View


class Distinct(NamedTuple):
    members: Sequence[View]


Outline = Inequality | Tally | Lookup | Distinct


class Mark(NamedTuple):
    """How many of each had been posted at some moment."""

    edges: int
    clauses: int
    outlines: int
