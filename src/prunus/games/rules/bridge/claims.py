"""Tricks that a side can be sure of without any search."""

from prunus.games.rules.bridge.cards import (
    NO_TRUMPS,
    SUITS,
    highest,
    left_of,
    lowest_bit,
    partner_of,
    right_of,
    suit_of,
)
from prunus.games.rules.bridge.rules import Rules


def sure_tricks(game: Rules) -> tuple[int, int]:
    """For the side on lead, and for the other."""
    hands, seat, trumps = game.hands, game.seat, game.trumps
    own, partner = hands[seat], hands[partner_of(seat)]
    left, right = hands[left_of(seat)], hands[right_of(seat)]
    if game.tricks_left == 1:
        wanted = trumps if game.live & trumps else SUITS[suit_of(highest(own))]
        wins = (own | partner) & wanted > (left | right) & wanted
        return (1, 0) if wins else (0, 1)
    theirs = trump_tricks(left & trumps, right & trumps, (own | partner) & trumps)
    return _cashed(own, partner, left, right, trumps), theirs


def trump_tricks(one: int, other: int, enemies: int) -> int:
    """A trump takes a trick unless a higher one is spent on it."""
    return max(_unbeaten(one, enemies), _unbeaten(other, enemies))


def _unbeaten(ours: int, enemies: int) -> int:
    while ours and enemies:
        enemy = 1 << highest(enemies)
        if not ours & enemy - 1:
            break
        ours, enemies = ours ^ 1 << highest(ours & enemy - 1), enemies ^ enemy
    return ours.bit_count()


def _cashed(own: int, partner: int, left: int, right: int, trumps: int) -> int:
    """Play out winners greedily, against opponents who never have to let go of anything.

    They follow suit with their lowest cards, and no suit is led that they could ruff.
    """
    tricks = 0
    while own:
        suit, lead, answer = _safe_trick(own, partner, left, right, trumps)
        if not suit:
            break
        own, partner, tricks = own ^ lead, partner ^ answer, tricks + 1
        left, right = left ^ lowest_bit(left & suit), right ^ lowest_bit(right & suit)
        if (answer & suit > lead) or answer & trumps & ~suit:
            own, partner = partner, own
    return tricks + trump_tricks(own & trumps, partner & trumps, (left | right) & trumps)


def _safe_trick(own: int, partner: int, left: int, right: int, trumps: int) -> tuple[int, int, int]:
    """A suit, the lead and partner's card. It is best to keep the lead, and next best to cross."""
    crossing = ruffing = 0
    for index in range(NO_TRUMPS):
        suit = SUITS[index]
        is_ruffed = (left & trumps and not left & suit) or (right & trumps and not right & suit)
        if is_ruffed or not own & suit:
            continue
        ours, partners, theirs = own & suit, partner & suit, (left | right) & suit
        if ours > theirs and ours > lowest_bit(partners):
            answer = lowest_bit(partners) or _discard(partner, left | right, trumps)
            return suit, 1 << highest(ours), answer
        if partners > theirs:
            crossing = suit
        elif partner & trumps and not partners:
            ruffing = suit
    if crossing:
        return crossing, lowest_bit(own & crossing), 1 << highest(partner & crossing)
    return ruffing, lowest_bit(own & ruffing), lowest_bit(partner & trumps)


def _discard(hand: int, enemies: int, trumps: int) -> int:
    """From a suit with no winner if there is one, and no trump if that can be helped."""
    for index in range(NO_TRUMPS):
        cards = hand & SUITS[index] & ~trumps
        if cards and lowest_bit(cards) < enemies & SUITS[index]:
            return lowest_bit(cards)
    return lowest_bit(hand & ~trumps or hand)
