"""The cards. A card is its place in `NAMES`, and a set of cards is an int with a bit for each."""

import itertools
import re
from collections.abc import Iterator

KINDS = {
    "suspect": "Scarlett Mustard White Green Peacock Plum",
    "weapon": "Candlestick Dagger Pipe Revolver Rope Wrench",
    "room": "Kitchen Ballroom Conservatory Dining Billiard Library Lounge Hall Study",
}
NAMES = tuple(" ".join(KINDS.values()).split())
CARDS = range(len(NAMES))
DECK = (1 << len(NAMES)) - 1
GROUPS = tuple(tuple(map(NAMES.index, names.split())) for names in KINDS.values())
GROUP_SETS = tuple(sum(1 << card for card in group) for group in GROUPS)
THEORIES = tuple(sum(1 << card for card in three) for three in itertools.product(*GROUPS))
"""The sets of a suspect, a weapon and a room."""

_OTHER_NAMES = {"scarlet": "Scarlett", "orchid": "White", "knife": "Dagger", "piping": "Pipe"}
_OTHER_NAMES |= {"gun": "Revolver", "pistol": "Revolver", "spanner": "Wrench"}
_BY_NAME = {name.lower(): card for card, name in enumerate(NAMES)}
_BY_NAME |= {other: NAMES.index(name) for other, name in _OTHER_NAMES.items()}
_FILLERS = "miss mrs mr dr col colonel prof professor rev reverend lead room the in with and"


def each(cards: int) -> Iterator[int]:
    return (card for card in CARDS if cards >> card & 1)


def names_of(cards: int) -> list[str]:
    return [NAMES[card] for card in each(cards)]


def read_cards(text: str) -> int:
    """Titles and the like are passed over, as in "Col. Mustard in the dining room"."""
    cards = 0
    for word in re.findall(r"[^\s,.:;]+", text):
        if word.lower() in _BY_NAME:
            cards |= 1 << _BY_NAME[word.lower()]
        elif word.lower() not in _FILLERS.split():
            raise ValueError(f"{word!r} is no card; they are {', '.join(NAMES)}")
    return cards


def read_theory(text: str) -> int:
    if (cards := read_cards(text)) not in THEORIES:
        raise ValueError(f"{text.strip()!r} must name one suspect, one weapon and one room")
    return cards


def hand_sizes(players: int, cards: int) -> tuple[int, ...]:
    """As they are when dealt round from the first player."""
    return tuple(len(range(player, cards, players)) for player in range(players))
