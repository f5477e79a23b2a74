"""The play with all hands open, and the hooks that the search calls."""

from collections.abc import Iterator

from prunus.games.rules.bridge import text as texts
from prunus.games.rules.bridge.cards import (
    NO_TRUMPS,
    SEATS,
    SUITS,
    above,
    each,
    highest,
    lowest_bit,
    name_of,
)
from prunus.games.rules.bridge.claims import sure_tricks
from prunus.games.rules.bridge.deals import Deal, read_position, shuffled
from prunus.games.rules.bridge.ordering import priority
from prunus.games.rules.bridge.rules import DECLARER, DUMMY, LEFT, RIGHT, Rules

_TOP_CARD_WORTH = (4, 2, 1)
_LONG_TRUMP_WORTH = 2


class DoubleDummy(Rules):
    """The payoff is the declarer's tricks. `board` numbers a random deal, and `setup` reads one.

    Player 0 is the declarer, who plays the dummy too. Players 1 and 2 sit on the left and right.
    """

    safety_checks = False

    def __init__(self, board: int = 1) -> None:
        self.start(shuffled(board))

    def start(self, deal: Deal) -> None:
        self.strain, self.declarer = deal.strain, deal.declarer
        hands = deal.hands[deal.declarer :] + deal.hands[: deal.declarer]
        self.begin(hands, deal.strain, (deal.leader - deal.declarer) % len(SEATS))

    def setup(self, text: str) -> None:
        if ":" in text or "." in text:
            deal, text = read_position(text)
            self.start(deal)
        super().setup(text)

    def sufficient_moves(self) -> Iterator[int]:
        """Of cards in sequence, the highest."""
        playable = self.playable()
        relevant = self.live | (1 << self.best if self.turn else 0)
        for card in each(playable):
            if not lowest_bit(relevant & above(card)) & playable:
                yield card

    def bounds(self) -> tuple[int, int]:
        if self.turn or not self.tricks_left:
            return self.made, self.made + self.tricks_left
        ours, theirs = sure_tricks(self)
        if self.player:
            ours, theirs = theirs, ours
        return self.made + ours, self.made + self.tricks_left - theirs

    def evaluate(self) -> float:
        """The open tricks are shared out by top cards and long trumps."""
        ours = self._strength(self.hands[DECLARER], self.hands[DUMMY])
        theirs = self._strength(self.hands[LEFT], self.hands[RIGHT])
        is_under_way = self.turn > 0
        made = self.made + (is_under_way and self.winner in (DECLARER, DUMMY))
        return made + (self.tricks_left - is_under_way) * ours / max(ours + theirs, 1)

    def _strength(self, one: int, other: int) -> int:
        longest = max((one & self.trumps).bit_count(), (other & self.trumps).bit_count())
        strength = _LONG_TRUMP_WORTH * longest
        for suit in range(NO_TRUMPS):
            cards = self.live & SUITS[suit]
            for worth in _TOP_CARD_WORTH:
                top = 1 << highest(cards) if cards else 0
                strength += worth if (one | other) & top else 0
                cards ^= top
        return strength

    def move_priority(self, move: int) -> int:
        return priority(self, move)

    def notation(self, move: int) -> str:
        return name_of(move)

    def read_move(self, text: str) -> int:
        return texts.read_move(self, text)

    def picture(self) -> str:
        return texts.picture(self, self.strain, self.declarer, range(len(SEATS)))
