"""Calling a game's methods from a hook, and handing their answers to the kernel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from prunus.compiler.codegen.conversion import number
from prunus.compiler.codegen.memory import WORD
from prunus.compiler.frontend import calls
from prunus.compiler.frontend.translator import Translator
from prunus.compiler.objects import hashing, iteration, numbers
from prunus.compiler.objects.blame import line_of
from prunus.compiler.types.values import (
    NONE,
    Const,
    Float,
    Int,
    Value,
    is_a,
    literal,
)
from prunus.games.core.abi import Frame
from prunus.games.evaluation.inputs import Inputs
from prunus.games.evaluation.slots import Encoding


@dataclass(frozen=True)
class Wanted:
    """What a search needs of the rules beyond their methods' existence."""

    features: int | None
    """How many there are, if the estimate is their weighted sum."""
    players: int
    inputs: Inputs | Encoding | None = None
    """Of a network."""
    resamples: bool = False
    """Whether to compile `resample` too."""


class Caller:
    def __init__(self, t: Translator, wanted: Wanted) -> None:
        self._t, self._wanted, self._game = t, wanted, t.state.game

    def _field(self, name: str) -> str:
        return self._t.f.load("i64", "%frame", Frame.offset_of(name))

    def _call(self, method: str, *arguments: Value, then: Callable[[Value], object]) -> None:
        t = self._t
        t.file, t.line = line_of(type(self._game), method)
        calls.call(t, t.attribute(t.state.itself(t), method), arguments, {}, then)

    def _real(self, value: Value, *, exactly: bool = True) -> str:
        t = self._t

        def one(option: Value) -> Float:
            if is_a(option, Fraction):
                option = t.call(Const(float), option)
            found = number(option)
            if not isinstance(found, Int | Float):
                t.fail()
            return Float(reg=numbers.to_float(t, found, exactly=exactly))

        return t.split_to(Float, value, one).reg

    def _payoff(self, value: Value) -> None:
        t, players = self._t, self._wanted.players

        def one(option: Value) -> None:
            plain = isinstance(number(option), Int | Float) or option == NONE
            t.require(plain or is_a(option, tuple | list | np.ndarray))
            items = [option] if plain else iteration.unpack(t, option, players)
            t.f.store("i64", 0 if plain else players, "%frame", Frame.offset_of("width"))
            for player, item in enumerate(items):
                t.f.store(
                    "double", self._real(item), "%frame", Frame.offset_of("payoff") + player * WORD
                )

        t.split(value, one)

    def _hash(self, start: str, size: int | str) -> str:
        return self._t.f.load("i64", hashing.of_memory(self._t, start, size, literal(0)), WORD)
