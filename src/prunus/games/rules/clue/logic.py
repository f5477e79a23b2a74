"""What is certain, by the constraint solver. A card is a variable, and its value is its holder."""

import itertools
from collections.abc import Sequence

from prunus.csp import Array, Model, any_of, count
from prunus.games.rules.clue.cards import CARDS, each
from prunus.games.rules.clue.facts import Fact


def _model(facts: Sequence[Fact], holders: int) -> tuple[Model, Array]:
    model, by_source = Model(), dict[str, list[object]]()
    holder = model.vars("holder", len(CARDS), range(holders))
    for fact in facts:
        held = count([holder[card] for card in each(fact.cards)], fact.holder)
        by_source.setdefault(fact.source, []).extend([held >= fact.least, held <= fact.most])
    for source, conditions in by_source.items():
        model.require(conditions, name=source or "what was seen")
    return model, holder


def possible_cards(facts: Sequence[Fact], holders: int) -> list[int]:
    """For each holder, the cards that some deal gives them. None if the facts conflict.

    The solver is asked for a deal that puts some card in a new place, until there is none.
    """
    possible = [0] * holders
    while True:
        model, holder = _model(facts, holders)
        news = [holder[c] == h for c in CARDS for h in range(holders) if not possible[h] >> c & 1]
        model.require(any_of(news), name="some card is in a new place")
        result = model.solve()
        if result.status == "unsatisfiable":
            return possible
        if result.status == "unknown":
            raise KeyboardInterrupt
        _add_with_swaps([int(result[holder[card]]) for card in CARDS], facts, possible)


def _add_with_swaps(deal: list[int], facts: Sequence[Fact], possible: list[int]) -> None:
    """Most swaps of two cards give another deal that fits, and those need no solver."""
    hands = [sum(1 << card for card in CARDS if deal[card] == h) for h in range(len(possible))]
    for holder, hand in enumerate(hands):
        possible[holder] |= hand
    for one, other in itertools.combinations(CARDS, 2):
        both, pair = 1 << one | 1 << other, (deal[one], deal[other])
        is_news = pair[0] != pair[1] and any(both & ~possible[holder] for holder in pair)
        if is_news and all(f.holds(hands[f.holder] ^ both) for f in facts if f.holder in pair):
            swapped = deal.copy()
            swapped[other], swapped[one] = pair
            _add_with_swaps(swapped, facts, possible)


def conflict(facts: Sequence[Fact], holders: int) -> list[str]:
    """The sources of facts that cannot all be true, though any fewer can."""
    return list(_model(facts, holders)[0].explain())
