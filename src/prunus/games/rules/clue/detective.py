"""What one player knows, and what they should do with it."""

from random import Random

from prunus.games.rules.clue.cards import CARDS, GROUP_SETS, GROUPS, each, hand_sizes
from prunus.games.rules.clue.facts import (
    has_all,
    has_none,
    has_some,
    lacks_some,
    of_the_deal,
    passed,
)
from prunus.games.rules.clue.odds import Deals, deals_for
from prunus.games.rules.clue.rules import ACCUSE, DONE, SHOW, SUGGEST, Move, Rules


def knowledge(game: Rules, player: int) -> Deals:
    sizes = hand_sizes(game.players, len(CARDS) - len(GROUPS))
    facts = of_the_deal([f"player {seat}" for seat in range(game.players)], sizes)
    facts.append(has_all(player, game.hands[player]))
    for at, theory in enumerate(game.asked[: game.count]):
        asker, refuter = game.askers[at], game.refuters[at]
        facts += [has_none(other, theory) for other in passed(asker, refuter, game.players)]
        if refuter != asker:
            facts.append(has_some(refuter, game.card_seen(player, at) or theory))
    facts += [lacks_some(game.players, theory) for theory in game.accusations if theory]
    return deals_for(tuple(facts), game.players + 1)


def choice(game: Rules, random: Random) -> Move:
    if game.phase == SHOW:
        return SHOW, 1 << _least_telling(game, random)
    deals = knowledge(game, game.player)
    if deals.solution is not None:
        return ACCUSE, deals.solution
    if game.phase == DONE:
        return DONE, 0
    odds, own = deals.odds(game.players), game.hands[game.player]
    return SUGGEST, sum(1 << _to_ask(kind, own, deals, odds, random) for kind in GROUP_SETS)


def _to_ask(kind: int, own: int, deals: Deals, odds: list[float], random: Random) -> int:
    """The likeliest card of a kind. Once that is known, one that nobody else can show."""
    if found := deals.certain[-1] & kind:
        return random.choice(list(each(own & kind or found)))
    return max(each(kind), key=lambda card: (odds[card], random.random()))


def _least_telling(game: Rules, random: Random) -> int:
    """A card that the asker has seen already, or else one that others have."""

    def staleness(card: int) -> tuple[bool, int, float]:
        askers = [game.askers[at] for at in range(game.count) if game.shown[at] == 1 << card]
        return game.turn in askers, len(askers), random.random()

    return max(each(game.hands[game.player] & game.asked[game.count - 1]), key=staleness)
