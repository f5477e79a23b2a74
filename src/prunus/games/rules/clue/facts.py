"""What is known of a deal. Each fact is about one holder: a player, or the envelope."""

from typing import NamedTuple

from prunus.games.rules.clue.cards import DECK, GROUP_SETS, KINDS


class Fact(NamedTuple):
    """Of some cards, a holder has from `least` to `most`."""

    holder: int
    cards: int
    least: int
    most: int
    source: str = ""

    def holds(self, hand: int) -> bool:
        return self.least <= (hand & self.cards).bit_count() <= self.most


def has_all(holder: int, cards: int, source: str = "") -> Fact:
    return Fact(holder, cards, cards.bit_count(), cards.bit_count(), source)


def has_some(holder: int, cards: int, source: str = "") -> Fact:
    return Fact(holder, cards, 1, cards.bit_count(), source)


def has_none(holder: int, cards: int, source: str = "") -> Fact:
    return Fact(holder, cards, 0, 0, source)


def lacks_some(holder: int, cards: int, source: str = "") -> Fact:
    return Fact(holder, cards, 0, cards.bit_count() - 1, source)


def of_the_deal(names: list[str], sizes: tuple[int, ...]) -> list[Fact]:
    """The envelope is the holder after the last hand."""
    hands = [
        Fact(holder, DECK, size, size, f"{name} has {size} cards")
        for holder, (name, size) in enumerate(zip(names, sizes, strict=True))
    ]
    kinds = zip(KINDS, GROUP_SETS, strict=True)
    return hands + [Fact(len(sizes), s, 1, 1, f"the envelope has one {kind}") for kind, s in kinds]


def passed(asker: int, refuter: int, players: int) -> list[int]:
    """Who could not refute. If nobody could, the refuter is the asker."""
    return [(asker + step) % players for step in range(1, (refuter - asker) % players or players)]
