"""Results in words."""

from __future__ import annotations

import dataclasses
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np

from prunus.games.core.contract import ends_at_repetition
from prunus.games.core.game import CHANCE, Game, Payoff, copy_with, legal_moves
from prunus.games.core.hidden import picture_for
from prunus.games.core.position import identity
from prunus.games.core.result import Candidate, Result

_LONGEST_PLAYOUT = 1000
_SHOWN_CANDIDATES = 8


def number(value: Payoff) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(number, value))})"
    return str(int(value)) if value % 1 == 0 and abs(value) < 1e18 else f"{float(value):.6g}"


def written(game: Game, move: Any) -> str:
    return game.notation(move)


def notation(
    game: Game, line: Iterable[Any], name: Callable[[Game, Any], str] = written
) -> list[str]:
    """Write each move as it is written in the position where it is played."""
    (game, moves), names = copy_with(game, tuple(line)), []
    for move in moves:
        names.append(name(game, move))
        game.play(move)
    return names


def spoken(game: Game, move: Any) -> str:
    """A move for people to read: in chess SAN, where programs get UCI. It may have blanks."""
    readable = getattr(type(game), "readable", None)
    return str(readable(game, move)) if callable(readable) else game.notation(move)


def setup_text(game: Game) -> str | None:
    """The position as `setup` reads it, if the game can write that."""
    write = getattr(type(game), "setup_text", None)
    return str(write(game)) if callable(write) else None


def listed(names: Sequence[str]) -> str:
    """Moves in a row, with commas between them where blanks would not tell them apart."""
    return (", " if any(" " in name for name in names) else " ").join(names)


def naturally(name: str) -> list[str | int]:
    """An order in which 9-13 comes before 10-14."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))]


def ending(game: Game, earlier: Iterable[Game], people: set[int]) -> str | None:
    """How a game between `people` and the engine has ended, if it has."""
    if (payoff := game.outcome()) is not None:
        return f"Game over: {_payoff(game, payoff, people)}."
    if ends_at_repetition(game) and identity(game) in map(identity, earlier):
        return f"Game over by repetition: {_payoff(game, game.repetition, people)}."
    return None


def _payoff(game: Game, payoff: Any, people: set[int]) -> str:
    if isinstance(payoff, Iterable):
        return ", ".join(f"player {i} gets {number(part)}" for i, part in enumerate(payoff))
    if game.players == 1:
        return f"payoff {number(payoff)}"
    if game.players > 2:
        return f"payoff {number(payoff)} for player 0"
    words = winner(payoff)
    if payoff and people in ({0}, {1}):
        words = "you win" if (payoff > 0) == (people == {0}) else "the engine wins"
    return f"{words} (payoff {number(payoff)} for player 0)"


def move_name(game: Game, result: Result) -> str | None:
    return None if result.move is None else spoken(game, result.move)


def fields(game: Game, result: Result) -> dict[str, Any]:
    """A result for JSON."""
    return {field.name: getattr(result, field.name) for field in dataclasses.fields(result)} | {
        "move": None if result.move is None else game.notation(result.move),
        "line": notation(game, result.line),
        "alternatives": [fields(game, other) for other in result.alternatives],
        "candidates": [
            vars(each) | {"move": game.notation(each.move)} for each in result.candidates
        ],
    }


def counted(count: int, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"


def plies(count: int) -> str:
    return counted(count, "ply", "plies")


def worth(result: Result) -> str:
    """The value in brief. A win's payoff alone would read like a small estimate."""
    if result.ends_in is None or isinstance(result.value, tuple):
        return _digits(result) + _doubt(result)
    return f"{_digits(result)} ({winner(result.value)} in {plies(result.ends_in)})"


def _digits(result: Result) -> str:
    value = result.value
    if result.algorithm != "alpha-beta" and not (result.proven or result.ends_in):
        return _rounded(value)
    if result.proven or isinstance(value, tuple) or abs(value) < 1:
        return number(value)
    return number(round(value, 2))


def _rounded(mean: Payoff) -> str:
    """Three places, or as many more as keep a mean that is near a payoff from reading as one."""
    if isinstance(mean, tuple):
        return f"({', '.join(map(_rounded, mean))})"
    if abs(rounded := round(mean, 3)) == 1 != abs(mean):
        return next(repr(near) for places in range(4, 18) if abs(near := round(mean, places)) != 1)
    return number(rounded)


def _interval(candidate: Candidate) -> str:
    """Its ends are rounded outwards, so that it keeps some width."""
    lows, highs = (x if isinstance(x, tuple) else (x,) for x in (candidate.low, candidate.high))
    return ", ".join(
        f"{number(float(np.floor(low * 100)) / 100)} to {number(float(np.ceil(high * 100)) / 100)}"
        for low, high in zip(lows, highs, strict=True)
    )


def _doubt(result: Result) -> str:
    """How far the value of simulations or samples may be off."""
    if result.proven or not result.candidates or result.candidates[0].settled:
        return ""
    return f" (95%: {_interval(result.candidates[0])})"


def winner(payoff: float) -> str:
    return "a draw" if payoff == 0 else f"player {0 if payoff > 0 else 1} wins"


def verdict(game: Game, result: Result, paranoid: bool) -> str:
    """The value, whose it is, and how sure it is."""
    value, meaning = _digits(result) + _doubt(result), ""
    if isinstance(result.value, tuple):
        value += " by player"
    elif paranoid and pays_tuples(game):
        value += f" for player {0 if game.player == CHANCE else game.player} against all others"
    elif _is_average(game, result) and game.outcome() is None:
        value += " for player 0 on average"
    else:
        value += " for player 0"
        meaning = f": {winner(result.value)}" if game.players == 2 else ""
        meaning += f" in {plies(result.ends_in)}" if meaning and result.ends_in else ""
    if result.proven:
        return f"{value}, proven{meaning}"
    return f"{value}, not proven ({effort(result)}){meaning if result.ends_in else ''}"


def _is_average(game: Game, result: Result) -> bool:
    is_sampled = result.algorithm != "alpha-beta" and not (result.proven or result.ends_in)
    return is_sampled or callable(getattr(game, "chances", None))


def effort(result: Result) -> str:
    if result.algorithm in ("alpha-beta", "minimax", "expectiminimax", "maxn"):
        return f"depth {result.depth}"
    if result.algorithm == "advice":
        return "the game's own advice"
    return counted(result.samples, "simulation" if result.algorithm == "mcts" else "sample")


def pays_tuples(game: Game) -> bool:
    """Play to an end and look: a paranoid search's single number does not tell."""
    game, dice = game.copy(), random.Random(0)
    for _ in range(_LONGEST_PLAYOUT):
        if not (moves := legal_moves(game)):
            return isinstance(game.outcome(), Sized)
        game.play(dice.choice(moves))
    return game.players > 2


def opening(game: Game, line: tuple[Any, ...], length: int) -> str:
    return listed(notation(game, line[:length], spoken) + ["..."] * (len(line) > length))


def choice(game: Game, result: Result) -> str:
    """One of several lines."""
    return f"value {worth(result)}: {opening(game, result.line, 10)}"


def _candidates(game: Game, result: Result) -> list[tuple[str, str, str]]:
    """The name, visits and value of the leading moves."""
    unit, rows = "sample" if result.algorithm == "sampling" else "visit", []
    for each in result.candidates[:_SHOWN_CANDIDATES]:
        if not each.settled:
            value = f"{_rounded(each.value)} ({_interval(each)})"
        else:
            value = f"{number(each.value) if each.low == each.high else _interval(each)}, proven"
        rows.append((spoken(game, each.move), counted(each.visits, unit), value))
    return rows


def _more(result: Result) -> list[str]:
    rest = len(result.candidates) - _SHOWN_CANDIDATES
    return [f"and {rest:,} more"] if rest > 0 else []


def _table(game: Game, result: Result) -> str:
    rows = _candidates(game, result)
    names, visits = (max((len(row[at]) for row in rows), default=0) for at in (0, 1))
    lines = [f"{name:<{names}}  {count:>{visits}}  {value}" for name, count, value in rows]
    return f"\n{'':<8}".join(lines + _more(result))


def _nodes(result: Result) -> str:
    return counted(result.nodes, "node")


def labelled(rows: Mapping[str, str]) -> list[str]:
    return [f"{label:<8}{text}" for label, text in rows.items() if text]


def facts(game: Game, result: Result, paranoid: bool = False) -> dict[str, str]:
    no_move = "none: chance is next" if game.outcome() is None else "none: the game is over"
    rate = f" ({result.nodes / result.seconds:,.0f} a second)" if result.seconds >= 0.01 else ""
    work = f"{_nodes(result)} in {result.seconds:.2f} s{rate}, "
    work += "compiled" if result.compiled else "interpreted"
    return {
        "move": move_name(game, result) or no_move,
        "value": verdict(game, result, paranoid),
        "line": opening(game, result.line, 30),
        "moves": "; ".join(
            ["{}: {}, {}".format(*row) for row in _candidates(game, result)] + _more(result)
        ),
        "search": f"{effort(result)}, "
        + (f"{result.seconds:.2f} s" if result.algorithm == "advice" else work)
        + (", interrupted" if result.interrupted else ""),
    }


def in_full(game: Game, result: Result, paranoid: bool) -> str:
    table = labelled(facts(game, result, paranoid) | {"moves": _table(game, result)})
    table[-1:-1] = [f"{'or':<8}{choice(game, other)}" for other in result.alternatives]
    return "\n".join([picture_for(game, game.player), "", *table])


def in_one_line(game: Game, result: Result) -> str:
    return (
        f"move {move_name(game, result) or 'none'}, value {worth(result)}, "
        f"{'proven' if result.proven else 'not proven'}, {effort(result)}, "
        f"{_nodes(result)}, {result.seconds:.2f} s"
        + (", interrupted" if result.interrupted else "")
    )


def so_far(game: Game, result: Result) -> str:
    line = opening(game, result.line, 10)
    return (
        f"{result.seconds:.1f} s  {_nodes(result)}  {effort(result)}  value {worth(result)}  {line}"
    ).rstrip()
