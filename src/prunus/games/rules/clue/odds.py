"""Counting and drawing the deals that fit the facts, of which there may be 10**14.

Each holder has a family of possible hands, and a deal is a partition of the cards into one from
each. Since the hands' sizes add up, any cover is a partition, and covers are counted by inclusion
and exclusion (Bjorklund, Husfeldt and Koivisto). An array has an entry for each set of the cards
whose holder is in doubt. Sums on the way may wrap round, which does not harm the results.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from prunus.games.rules.clue.cards import CARDS, THEORIES, each
from prunus.games.rules.clue.facts import Fact
from prunus.games.rules.clue.logic import possible_cards

Counts = NDArray[np.int64]


class Deals:
    def __init__(self, facts: Sequence[Fact], holders: int) -> None:
        possible = self.possible = possible_cards(facts, holders)
        owners = [sum(cards >> card & 1 for cards in possible) for card in CARDS]
        settled = sum(1 << card for card in CARDS if owners[card] == 1)
        self.certain = [cards & settled for cards in possible]
        self._sets = np.zeros(1, dtype=np.int64)
        for card in (card for card in CARDS if owners[card] > 1):
            self._sets = np.concatenate([self._sets, self._sets | 1 << card])
        self._hands = [self._family(holder, facts) for holder in range(holders)]

    def _family(self, holder: int, facts: Sequence[Fact]) -> Counts:
        """The indices of the holder's possible hands."""
        indices = np.flatnonzero(self._sets & ~self.possible[holder] == 0)
        for fact in (fact for fact in facts if fact.holder == holder):
            held = np.bitwise_count((self._sets[indices] | self.certain[holder]) & fact.cards)
            indices = indices[(fact.least <= held) & (held <= fact.most)]
        return indices

    @cached_property
    def _within(self) -> list[Counts]:
        """For each holder, how many of their hands lie within each set."""
        ones = (np.bincount(hands, minlength=len(self._sets)) for hands in self._hands)
        return [_over_subsets(flags, 1) for flags in ones]

    def _covers(self, holders: Sequence[int]) -> Counts:
        """In how many ways these holders' hands make up each set."""
        product = np.ones_like(self._sets)
        for holder in holders:
            product *= self._within[holder]
        return _over_subsets(product, -1)

    def hands(self, holder: int) -> dict[int, int]:
        """The number of deals that give the holder each hand."""
        others = [other for other in range(len(self._hands)) if other != holder]
        own = self._hands[holder]
        deals = self._covers(others)[own ^ len(self._sets) - 1]
        pairs = zip((self._sets[own] | self.certain[holder]).tolist(), deals.tolist(), strict=True)
        return {hand: count for hand, count in pairs if count}

    def odds(self, holder: int) -> list[float]:
        """The holder's chance of having each card."""
        hands, counts = self.hands(holder), [0] * len(CARDS)
        for hand, deals in hands.items():
            for card in each(hand):
                counts[card] += deals
        return [count / sum(hands.values()) for count in counts]

    @property
    def solution(self) -> int | None:
        return self.certain[-1] if self.certain[-1] in THEORIES else None

    @cached_property
    def _later(self) -> list[Counts]:
        holders = range(len(self._hands))
        return [self._covers(holders[holder + 1 :]) for holder in holders]

    def draw(self, random: Random) -> list[int]:
        """The hands of a deal. Each deal is as likely as another."""
        left, deal = len(self._sets) - 1, []
        for hands, later, certain in zip(self._hands, self._later, self.certain, strict=True):
            fitting = hands[hands & ~left == 0]
            totals = np.cumsum(later[left ^ fitting])
            hand = fitting[np.searchsorted(totals, random.randrange(totals[-1]), side="right")]
            deal.append(int(self._sets[hand]) | certain)
            left ^= int(hand)
        return deal


def _over_subsets(values: Counts, sign: int) -> Counts:
    """Sum over each set's subsets, in place, or with -1 undo that (zeta and Moebius transforms)."""
    for bit in range(len(values).bit_length() - 1):
        halves = values.reshape(-1, 2, 1 << bit)
        (np.add if sign > 0 else np.subtract)(halves[:, 1], halves[:, 0], out=halves[:, 1])
    return values


@lru_cache(maxsize=8)
def deals_for(facts: tuple[Fact, ...], holders: int) -> Deals:
    return Deals(facts, holders)
