"""The words of a sheet, and cells that list names."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable

from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.problems.timetables.plan import OFF, Names

_MOST_LISTED = 20

KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "days": (("days",), ("groups",)),
    "dates": (("what",), ()),
    "week starts": (("days",), ()),
    "person": (("who",), ("groups", "amount", "contract", "pay", "hourly rate")),
    "teacher": (("who",), ("groups",)),
    "class": (("who",), ("amount", "groups")),
    "room": (("where",), ("amount", "groups")),
    "shift": (("what",), ("days", "time", "amount", "groups")),
    "on call": (("what",), ("days", "time", "amount", "groups", "after")),
    "period": (("what",), ("days", "time", "groups")),
    "lesson": (("what", "who", "amount"), ("days", "time", "where", "groups", "wish")),
    "need": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "limit": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "fair": (("amount",), ("who", "what", "days", "time", "where", "wish")),
    "never": ((), ("who", "what", "days", "time", "where", "wish")),
    "always": (("who", "days"), ("what", "time", "where", "wish")),
    "in a row": (("amount",), ("who", "what", "days", "wish")),
    "rest": (("amount",), ("who", "what", "days", "wish")),
    "weekly rest": (("amount",), ("who", "what", "days", "wish")),
    "leave": ((), ("who", "what", "days", "time", "where", "amount", "wish")),
    "leave counts": (("amount",), ("who", "days")),
    "together": (("who",), ("with", "what", "days", "amount", "wish")),
    "apart": (("who",), ("with", "what", "days", "wish")),
    "only with": (("who",), ("with", "what", "days", "wish")),
    "only after": (("what",), ("after", "who", "days", "wish")),
    "contract": (("who", "amount"), ()),
    "full time": (("amount",), ()),
    "pay": (("amount",), ("who", "what", "days")),
    "budget": (("amount",), ("who", "what", "days", "wish")),
    "requests": (("wish",), ()),
    "already worked": (("days",), ()),
}
"""For each rule, the columns that it needs and those that it may use."""

_ALL = ("all", "any", "everyone", "everybody", "anyone", "work")
_NONE = ("off", "free")
_JOINING = re.compile(r"(?i)(?:^| )(except|then|each)(?: |$)")


# The words of a sheet, and help with those that are misspelt.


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
        "with": "supervisor, mentor",
        "after": "only after",
        "contract": "fte, wte",
        "contracted hours": "contract hours, weekly hours, hours per week",
        "pay": "rate, pay rate",
        "hourly rate": "hourly pay, pay per hour, rate per hour",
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
        "need": "needs, demand, cover, share, skill mix",
        "limit": "limits",
        "fair": "fairness",
        "never": "off, day off, days off, unavailable",
        "leave": "holiday, sick, annual leave, sick leave, study leave, paid leave, unpaid leave, "
        "maternity leave, parental leave, vacation",
        "leave counts": "leave counts as, leave counts as hours, leave hours",
        "on call": "oncall, standby",
        "weekly rest": "",
        "together": "work together, works together, pair, same shift, same shifts",
        "apart": "never together, not together, keep apart",
        "only with": "works only with, supervised, supervised by",
        "only after": "only",
        "contract": "contracts, fte, wte",
        "full time": "fulltime",
        "pay": "pay rate, pay rates, rate, rates",
        "budget": "budgets",
        "requests": "",
        "already worked": "days worked",
        "always": "fixed, works",
        "in a row": "",
        "rest": "",
    }
)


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


# Cells that list names: of people, shifts, subjects, periods or rooms, or of groups of them.


def items(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,;]", text) if item.strip()]


def halves(text: str) -> tuple[str, str]:
    """What comes before and after `except`."""
    parts = re.split(r"(?i)(?:^|[ ,])except(?: |$)", text)
    if len(parts) > 2 or (len(parts) == 2 and not items(parts[1])):
        raise Mistake(f'"{text}" must have one "except", with something after it')
    return parts[0].strip(), "".join(parts[1:]).strip()


class Register:
    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._names: dict[str, str] = {}
        self._groups: dict[str, list[str]] = {}
        self._spellings: dict[str, str] = {}
        self.apart: set[str] = set()
        """The names that an empty cell does not mean."""

    def add(self, name: str, groups: str = "", again: bool = False) -> str:
        """Return the name as it was first spelt."""
        if re.search("[,;]", name):
            raise Mistake(f'"{name}" must be one name, with no comma; give each a row of its own')
        if key(name) in self._names and not again:
            raise Mistake(f'"{name}" has a row already')
        self._reserve(name, self._groups)
        name = self._names.setdefault(key(name), name)
        for group in items(groups):
            self._reserve(group, self._names)
            self._groups.setdefault(key(group), []).append(name)
        return name

    def _reserve(self, name: str, others: dict[str, str] | dict[str, list[str]]) -> None:
        if key(name) in _ALL + _NONE or _JOINING.search(name):
            raise Mistake(f'"{name}" cannot be a name, as rules give it a meaning; choose another')
        if key(name) in others:
            raise Mistake(f'"{name}" is the name of both a {self._noun} and a group; change one')
        self._spellings.setdefault(key(name), name)

    def __contains__(self, name: str) -> bool:
        return key(name) in self._spellings

    def find(self, text: str, may_be_off: bool = False, with_all: bool = False) -> Names:
        """An empty cell means all, but only `with_all` those that are set apart."""
        wanted, unwanted = halves(text)
        found = self._union(wanted or "all", may_be_off)
        if with_all and key(wanted or "all") in _ALL:
            found |= self.apart
        found -= self._union(unwanted, may_be_off)
        if text and not found:
            raise Mistake(f'"{text}" leaves no {self._noun}')
        return tuple(name for name in [*self._names.values(), OFF] if name in found)

    def _union(self, text: str, may_be_off: bool) -> set[str]:
        return {name for item in items(text) for name in self._one(item, may_be_off)}

    def _one(self, item: str, may_be_off: bool) -> list[str]:
        word, names = key(item), list(self._names.values())
        if word in self._names:
            return [self._names[word]]
        if word in self._groups:
            return self._groups[word]
        if word in _ALL:
            return [name for name in names if name not in self.apart]
        if word in _NONE and may_be_off:
            return [OFF]
        if word in _NONE:
            raise Mistake(f'"{item}" does not go here; for time off, use the rule "never"')
        ends = re.split(" to | ?- ?", word)
        if self._noun == "period" and len(ends) == 2 and set(ends) <= set(self._names):
            first, last = (names.index(self._names[end]) for end in ends)
            if first <= last:
                return names[first : last + 1]
        parts = re.split(" (?:and|or|&) ", word)
        if all(part in self._spellings for part in parts):
            return [name for part in parts for name in self._one(part, may_be_off)]
        hint = suggestion(item, list(self._spellings.values()))
        raise Mistake(f'there is no {self._noun} or group "{item}"{hint}')
