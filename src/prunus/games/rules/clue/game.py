"""The hooks that the search and the terminal call."""

from collections.abc import Iterator
from random import Random

from prunus.games.rules.clue import detective
from prunus.games.rules.clue import text as texts
from prunus.games.rules.clue.cards import DECK, GROUP_SETS, each
from prunus.games.rules.clue.rules import ACCUSE, DEAL, Move, Rules


class Clue(Rules):
    """Find which suspect, weapon and room are in the envelope. The winner's payoff is 1.

    A turn is a suggestion, which the next player who can must refute with one card, or an
    accusation, or both. Whoever accuses wrongly is out.
    """

    def resample(self, player: int, random: Random) -> None:
        if self.phase == DEAL:
            self._deal_again(player, random)
            return
        self.hands = detective.knowledge(self, player).draw(random)
        for at, card in enumerate(self.shown):
            if card and not self.card_seen(player, at):
                could_show = self.hands[self.refuters[at]] & self.asked[at]
                self.shown[at] = 1 << random.choice(list(each(could_show)))

    def _deal_again(self, player: int, random: Random) -> None:
        free = DECK & ~self.hands[player]
        kinds = GROUP_SETS[: self.dealt]
        self.hands[-1] = sum(1 << random.choice(list(each(free & kind))) for kind in kinds)
        for other in (other for other in range(self.players) if other != player):
            cards = random.sample(list(each(free & ~self.hands[-1])), self.hands[other].bit_count())
            self.hands[other] = sum(1 << card for card in cards)
            free ^= self.hands[other]

    def advise(self, random: Random) -> Iterator[tuple[Move, tuple[float, ...]]]:
        """It accuses only when it is certain. Until then, all who are still in count as equal."""
        move = detective.choice(self, random)
        hopes = [
            seat == self.player if move[0] == ACCUSE else not wrong
            for seat, wrong in enumerate(self.accusations)
        ]
        yield move, tuple(hope / sum(hopes) for hope in hopes)

    def notation(self, move: Move) -> str:
        return ",".join(texts.words(move))

    def readable(self, move: Move) -> str:
        return " ".join(texts.words(move))

    def read_move(self, text: str) -> Move:
        return texts.read_move(self, text)

    def picture(self, player: int | None = None) -> str:
        return texts.picture(self, player)
