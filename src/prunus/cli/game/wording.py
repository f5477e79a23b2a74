"""Results in words."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sized
from typing import Any

from prunus.games import CHANCE, Game, Result, legal_moves

Payoff = float | tuple[float, ...]

_LONGEST_PLAYOUT = 1000


def number(value: Payoff) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(number, value))})"
    return str(int(value)) if value % 1 == 0 and abs(value) < 1e18 else f"{float(value):.6g}"


def notation(game: Game, line: Iterable[Any]) -> list[str]:
    """Write each move as it is written in the position where it is played."""
    game, names = game.copy(), []
    for move in line:
        names.append(game.notation(move))
        game.play(move)
    return names


def move_name(game: Game, result: Result) -> str | None:
    return None if result.move is None else game.notation(result.move)


def winner(payoff: float) -> str:
    return "a draw" if payoff == 0 else f"player {0 if payoff > 0 else 1} wins"


def verdict(game: Game, result: Result, paranoid: bool) -> str:
    """The value, whose it is, and how sure it is."""
    value, meaning = number(result.value), ""
    if isinstance(result.value, tuple):
        value += " by player"
    elif paranoid and _pays_tuples(game):
        value += f" for player {0 if game.player == CHANCE else game.player} against all others"
    elif callable(getattr(game, "chances", None)) and game.outcome() is None:
        value += " for player 0 on average"
    else:
        value += " for player 0"
        meaning = f": {winner(result.value)}" if game.players == 2 else ""
    if result.proven:
        return f"{value}, proven{meaning}"
    return f"{value}, not proven (depth {result.depth})"


def _pays_tuples(game: Game) -> bool:
    """Play to an end and look: a paranoid search's single number does not tell."""
    game, dice = game.copy(), random.Random(0)
    for _ in range(_LONGEST_PLAYOUT):
        if not (moves := legal_moves(game)):
            return isinstance(game.outcome(), Sized)
        game.play(dice.choice(moves))
    return game.players > 2


def _opening(game: Game, line: tuple[Any, ...], plies: int) -> str:
    return " ".join(notation(game, line[:plies]) + ["..."] * (len(line) > plies))


def _nodes(result: Result) -> str:
    return "1 node" if result.nodes == 1 else f"{result.nodes:,} nodes"


def in_full(game: Game, result: Result, paranoid: bool) -> str:
    no_move = "none: chance is next" if game.outcome() is None else "none: the game is over"
    rate = f" ({result.nodes / result.seconds:,.0f} a second)" if result.seconds >= 0.01 else ""
    rows = {
        "move": move_name(game, result) or no_move,
        "value": verdict(game, result, paranoid),
        "line": _opening(game, result.line, 30),
        "search": f"depth {result.depth}, {_nodes(result)} in {result.seconds:.2f} s{rate}, "
        + ("compiled" if result.compiled else "interpreted")
        + (", interrupted" if result.interrupted else ""),
    }
    table = [f"{label:<8}{text}" for label, text in rows.items() if text]
    return "\n".join([game.picture(), "", *table])


def in_one_line(game: Game, result: Result) -> str:
    return (
        f"move {move_name(game, result) or 'none'}, value {number(result.value)}, "
        f"{'proven' if result.proven else 'not proven'}, depth {result.depth}, "
        f"{_nodes(result)}, {result.seconds:.2f} s"
        + (", interrupted" if result.interrupted else "")
    )


def so_far(game: Game, result: Result) -> str:
    line = _opening(game, result.line, 10)
    return (
        f"{result.seconds:.1f} s  {_nodes(result)}  depth {result.depth}  "
        f"value {number(result.value)}  {line}"
    ).rstrip()
