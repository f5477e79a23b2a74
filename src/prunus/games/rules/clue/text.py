"""Moves and positions as text."""

import re

from prunus.games.game import legal_moves
from prunus.games.rules.clue.cards import names_of, read_cards, read_theory
from prunus.games.rules.clue.rules import ACCUSE, DEAL, DONE, SHOW, SUGGEST, Move, Rules

_VERBS = {SUGGEST: "suggest", ACCUSE: "accuse", SHOW: "show", DONE: "done"}
_PROMPTS = {
    DEAL: "The cards are being dealt.",
    SUGGEST: "Name a suspect, a weapon and a room to suggest them. Put accuse first to accuse.",
    SHOW: "Show one of the suggested cards.",
    DONE: "Type done to end your turn, or accuse.",
}


def words(move: Move) -> list[str]:
    action, cards = move
    return ([_VERBS[action]] if action in _VERBS else []) + names_of(cards)


def read_move(game: Rules, text: str) -> Move:
    """The verb may be left out, unless it is `accuse`."""
    if not (moves := legal_moves(game)):
        raise ValueError(f"{text!r} cannot be played: the game is over")
    verb, rest = re.findall(r"(?s)^\s*([A-Za-z]*)(.*)", text)[0]
    action = next((key for key, name in _VERBS.items() if name == verb.lower()), None)
    if action is None:
        action, rest = game.phase, text
    move = action, read_theory(rest) if action in (SUGGEST, ACCUSE) else read_cards(rest)
    if move not in moves or not text.strip():
        raise ValueError(f"{text!r} is not legal now. {_PROMPTS[game.phase]}")
    return move


def picture(game: Rules, player: int | None) -> str:
    holders = _holders(game)
    lines = [
        f"{name}: {' '.join(names_of(hand))}".rstrip()
        for seat, (name, hand) in enumerate(zip(holders, game.hands, strict=True))
        if player in (seat, None)
    ]
    prompt = [_PROMPTS[game.phase]] * (player == game.player)
    return "\n".join(lines + story(game, player) + prompt)


def _holders(game: Rules) -> list[str]:
    return [f"player {seat}" for seat in range(game.players)] + ["envelope"]


def story(game: Rules, player: int | None) -> list[str]:
    holders, lines = _holders(game), []
    for at in range(game.count):
        card = game.shown[at] if player is None else game.card_seen(player, at)
        answer = f"{holders[game.refuters[at]]} shows {' '.join(names_of(card)) or 'a card'}"
        answer = "nobody shows" if game.refuters[at] == game.askers[at] else answer
        asked = " ".join(names_of(game.asked[at]))
        lines.append(f"{holders[game.askers[at]]} suggests {asked}: {answer}")
    for name, theory in zip(holders, game.accusations, strict=False):
        lines += [f"{name} accuses {' '.join(names_of(theory))}, wrongly"] * (theory != 0)
    return lines
