"""Which card to try first when all hands are open.

The weights were fitted by SPSA, for the fewest nodes on random deals of nine and ten tricks.
"""

from prunus.games.rules.bridge.cards import (
    SUITS,
    above,
    highest,
    left_of,
    partner_of,
    right_of,
    suit_of,
)
from prunus.games.rules.bridge.rules import Rules

RANK = -24
"""For each lower card of the suit in the same hand."""

# A lead is quick to search if the opponents have few cards to follow with.
CARD_ON_LEFT, CARD_ON_RIGHT, VOID = -20, -42, -366
PARTNER_RUFFS, IS_RUFFED, RUFFED_WINNER = 267, -267, 77
CASH, CROSS, FINESSE, UNDERLEAD, SEQUENCE, SHORTEN = 166, 219, 158, -64, 149, 47
THROUGH_TOP, THROUGH_TO_NOTHING, INTO_TOP, FORCE_OUT_TOP = 108, -161, -105, 87

# Following to a trick.
WIN, WIN_SECOND_HAND, COVER, FORCE, FORCED_CHOICE = 517, 389, 156, 145, -42
RUFF, RUFF_PARTNER, UNDERRUFF = -49, -124, -278
DISCARD_LENGTH, DISCARD_WINNER, UNGUARD, IDLE, MAKE_VOID = 24, -99, -66, 38, 107


def priority(game: Rules, card: int) -> int:
    lower = game.hands[game.seat] & SUITS[suit_of(card)] & (1 << card) - 1
    return RANK * lower.bit_count() + (_following(game, card) if game.turn else _lead(game, card))


def _holdings(game: Rules, cards: int) -> tuple[int, int, int, int]:
    """The mover's, partner's, and those on the left and the right."""
    hands, seat = game.hands, game.seat
    ours = hands[seat] & cards, hands[partner_of(seat)] & cards
    return ours[0], ours[1], hands[left_of(seat)] & cards, hands[right_of(seat)] & cards


def _lead(game: Rules, card: int) -> int:
    own, partner, left, right = _holdings(game, SUITS[suit_of(card)])
    _, partners_trumps, left_trumps, right_trumps = _holdings(game, game.trumps)
    their_ruffs = (0 if left else left_trumps) | (0 if right else right_trumps)
    worth = CARD_ON_LEFT * left.bit_count() if left else VOID
    worth += CARD_ON_RIGHT * right.bit_count() if right else VOID
    is_top = 1 << card > left | right
    if not partner and partners_trumps > their_ruffs:
        return worth + PARTNER_RUFFS + RUFFED_WINNER * is_top
    if their_ruffs:
        return worth + IS_RUFFED + RUFFED_WINNER * is_top
    if partner.bit_count() == 1 and partners_trumps and not own & game.trumps:
        worth += SHORTEN
    return worth + (CASH if is_top else _below_top(card, own, partner, left, right))


def _below_top(card: int, own: int, partner: int, left: int, right: int) -> int:
    """A lead that nobody ruffs, but that an opponent can beat."""
    top = 1 << highest(own | partner | left | right)
    second = 1 << highest((own | partner | left | right) ^ top)
    if partner > left | right:
        is_finesse = second & left and (partner ^ top) | 1 << card > right
        return CROSS + FINESSE * bool(is_finesse)
    if own & top:
        return UNDERLEAD
    if 1 << card == second and (own ^ second) | partner > (left | right) ^ top:
        return SEQUENCE
    if left & top:
        return THROUGH_TOP if partner > right else THROUGH_TO_NOTHING
    return INTO_TOP + (FORCE_OUT_TOP if (own | partner) & second else 0)


def _following(game: Rules, card: int) -> int:
    beats = game.beaters(game.best) >> card & 1 != 0
    worth = _for_the_trick(game, card, beats)
    if suit_of(card) == game.led:
        return worth
    if not game.trumps >> card & 1:
        return worth + _discard(game, card)
    if not beats:
        return worth + UNDERRUFF
    return worth + (RUFF_PARTNER if game.winner == partner_of(game.seat) else RUFF)


def _for_the_trick(game: Rules, card: int, beats: bool) -> int:
    beaters = game.beaters(card if beats else game.best)
    is_ours = beats or game.winner == partner_of(game.seat)
    enemy = _strongest(game, left_of(game.seat)) & beaters if game.turn < 3 else 0
    if is_ours and not enemy:
        return WIN_SECOND_HAND if game.turn == 1 else WIN
    if game.turn == 1:
        friend = _strongest(game, partner_of(game.seat)) & beaters
        is_won = friend != 0 and not enemy & game.beaters(highest(friend))
        return WIN * is_won + COVER * (beats and suit_of(card) == game.led)
    return FORCE + FORCED_CHOICE * min(enemy.bit_count(), 3) if is_ours else 0


def _strongest(game: Rules, seat: int) -> int:
    """The cards with which a hand could take part in the trick."""
    return game.hands[seat] & SUITS[game.led] or game.hands[seat] & game.trumps


def _discard(game: Rules, card: int) -> int:
    own, partner, left, right = _holdings(game, SUITS[suit_of(card)])
    worth = DISCARD_LENGTH * own.bit_count()
    if 1 << card > left | right:
        worth += DISCARD_WINNER
    elif ((left | right) & above(highest(own))).bit_count() + 1 == own.bit_count():
        worth += UNGUARD
    if own < left | right and partner > own:
        worth += IDLE
    if own.bit_count() == 1 and game.hands[game.seat] & game.trumps:
        worth += MAKE_VOID
    return worth
