"""The words of a sheet, and help with those that are misspelt."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable

from prunus.csp.formats.timetable.cells import key

_MOST_LISTED = 20


class Mistake(Exception):
    """In a row, which the reader then names."""


def _meanings(words: dict[str, str]) -> dict[str, str]:
    return {
        other: word
        for word, others in words.items()
        for other in [word, *others.split(", ")]
        if other
    }


COLUMNS = _meanings(
    {
        "rule": "rules",
        "who": "person, people",
        "what": "shift, shifts, subject",
        "days": "day, when, date, dates",
        "time": "times, period, periods",
        "where": "room, rooms",
        "amount": "how many, number, seats, pupils",
        "groups": "group, skills, skill",
        "wish": "weight",
        "note": "notes, comment, comments, remark, remarks",
        "name": "",
        "from": "start",
        "to": "end, until",
    }
)

RULES = _meanings(
    {
        "days": "day",
        "dates": "",
        "week starts": "",
        "person": "people, staff",
        "teacher": "teachers",
        "class": "classes",
        "room": "rooms",
        "shift": "shifts",
        "period": "periods",
        "lesson": "lessons",
        "need": "needs, demand",
        "limit": "limits",
        "fair": "fairness",
        "never": "off, leave, holiday, sick, day off, days off, unavailable",
        "always": "fixed, works",
        "in a row": "",
        "rest": "",
    }
)

KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "days": (("days",), ("groups",)),
    "dates": (("what",), ()),
    "week starts": (("days",), ()),
    "person": (("who",), ("groups",)),
    "teacher": (("who",), ("groups",)),
    "class": (("who",), ("amount", "groups")),
    "room": (("where",), ("amount", "groups")),
    "shift": (("what",), ("days", "time", "amount", "groups")),
    "period": (("what",), ("days", "time", "groups")),
    "lesson": (("what", "who", "amount"), ("days", "time", "where", "groups", "wish")),
    "need": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "limit": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "fair": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "never": ((), ("who", "what", "days", "time", "where", "wish")),
    "always": (("who", "days"), ("what", "time", "where", "wish")),
    "in a row": (("amount",), ("who", "what", "days", "wish")),
    "rest": (("amount",), ("who", "what", "days", "wish")),
}
"""For each rule, the columns that it needs and those that it may use."""


def suggestion(word: str, known: Collection[str], synonyms: Iterable[str] = ()) -> str:
    """The end of a sentence that says that a word is unknown."""
    by_key = {key(name): name for name in [*synonyms, *known]}
    close = difflib.get_close_matches(key(word), by_key, 1)
    close = close or [name for name in by_key if key(word) in name.split()][:1]
    if close:
        return f'; did you mean "{by_key[close[0]]}"?'
    return f"; the choices are {listed(list(known))}." if 0 < len(known) <= _MOST_LISTED else "."


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
