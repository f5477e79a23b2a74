"""The range of a game's payoffs, where `outcome` spells them all out.

Knowing that 1 is the most there is, a search can call a win proven without refuting every other
move.
"""

from __future__ import annotations

import ast
import math
from functools import lru_cache
from types import CodeType, FunctionType

from prunus.games.game import Game
from prunus.native.source import NoSourceError, syntax_of

_UNKNOWN = (-math.inf, math.inf)


def payoff_range(game: Game) -> tuple[float, float]:
    function = getattr(game.outcome, "__func__", None)
    if not isinstance(function, FunctionType) or "outcome" in getattr(game, "__dict__", ()):
        return _UNKNOWN
    payoffs = _returned_numbers(function, function.__code__)
    if isinstance(game.repetition, int | float):
        payoffs = (*payoffs, game.repetition)
    elif game.repetition is not None:
        return _UNKNOWN
    return min(payoffs), max(payoffs)


@lru_cache(maxsize=64)
def _returned_numbers(function: FunctionType, code: CodeType) -> tuple[float, ...]:
    try:
        definition = syntax_of(function)
    except NoSourceError:
        return _UNKNOWN
    returns = [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
    return tuple(number for node in returns for number in _numbers(node)) or _UNKNOWN


def _numbers(node: ast.expr | None) -> tuple[float, ...]:
    match node:
        case None | ast.Constant(value=None):
            return ()
        case ast.Constant(value=int() | float() as number):
            return (number,)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return tuple(-number for number in _numbers(operand))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _numbers(operand)
        case ast.IfExp(body=body, orelse=otherwise):
            return _numbers(body) + _numbers(otherwise)
    return _UNKNOWN
