"""Rows that give a value, such as a rate of pay, to some people, shifts and days."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.rows import Row
from prunus.csp.formats.timetable.sheets import Mistake
from prunus.csp.formats.timetable.vocabulary import listed

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Scope:
    row: Row
    who: frozenset[str]
    what: frozenset[str]
    days: frozenset[date]

    def __lt__(self, other: Scope) -> bool:
        pairs = (self.who, other.who), (self.what, other.what), (self.days, other.days)
        return all(a.issubset(b) for a, b in pairs) and any(a != b for a, b in pairs)


def scope_of(row: Row, known: Definitions) -> Scope:
    who, what = known.people.find(row["who"]), known.activities.find(row["what"])
    return Scope(row, frozenset(who), frozenset(what), known.days.find(row["days"]))


def narrowest(given: dict[Scope, T], meaning: Callable[[T], Hashable] = lambda x: x) -> T | None:
    """Of the rows that apply, the one that is a special case of the others."""
    best = [scope for scope in given if not any(other < scope for other in given)]
    if len({meaning(given[scope]) for scope in best}) > 1:
        places = listed([scope.row.sheet.place(scope.row.number) for scope in best])
        raise Mistake(
            f'{places} disagree, and none is a special case of the rest; narrow one with "except", '
            "or add a row for what they have in common"
        )
    return given[best[0]] if best else None
