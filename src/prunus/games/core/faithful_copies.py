"""Whether playing on copies, as a search does, is the same as playing on one position."""

from __future__ import annotations

import math
import random
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from prunus.compiler.cache.assumptions import built_in_parts
from prunus.compiler.introspection import attributes
from prunus.games.core.errors import RulesError
from prunus.games.core.game import CHANCE, Game, after, defines
from prunus.games.core.limits import MAX_MOVES
from prunus.games.core.position import describe
from prunus.games.core.reflection.copying import literal_clone
from prunus.games.core.reflection.parts import is_constant, is_machinery, is_python_class, parts
from prunus.games.core.reflection.reach import Reach, restoring

_GAMES, _LONGEST, _SECONDS = 8, 200, 0.04
_CONTROLS = 8
_DIGITS = 9
"""A sum over a set may round otherwise in a copy."""
_trusted: weakref.WeakKeyDictionary[type, object] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Divergence:
    message: str
    moves: tuple[Any, ...]
    notation: tuple[str, ...]


def require_faithful_copies(game: Game) -> None:
    """Raise `RulesError` if a few games show that copies play differently. A class passes once."""
    cls = type(game)
    methods = cls.copy, getattr(cls, "__deepcopy__", None)
    if cls.__module__.startswith("prunus.") or _trusted.get(cls) == methods:
        return
    # The default copy can go wrong only through an object of the user's.
    if methods == (Game.copy, None) and not _holds_users_object(game):
        return
    if found := Replayer(game).divergence(_GAMES, _LONGEST, time.monotonic() + _SECONDS):
        error = RulesError(found.message)
        error.add_note(f"after the moves {' '.join(found.notation)}".rstrip())
        raise error
    _trusted[cls] = methods


def _holds_users_object(game: Game) -> bool:
    rest = built_in_parts(attributes(game).values())[1]
    return bool(rest) and any(map(_is_users_object, parts(rest, {id(game): game})))


def _is_users_object(value: Any) -> bool:
    cls: Any = type(value)
    return is_python_class(cls) and not is_machinery(cls.__module__) and not is_constant(value)


class Replayer:
    """The position that plays throughout is the caller's, copied once with nothing on trust."""

    def __init__(self, game: Game, *, compares_attributes: bool = False, seed: int = 0) -> None:
        self._game, self._compares_attributes = game, compares_attributes
        self._random = random.Random(seed)
        reach = Reach(game)
        shared = (part for key, part in reach.inside.items() if key in reach.outside)
        is_named = id(game) in reach.outside
        self._named = [part for part in shared if _is_users_object(part) and not is_named]
        """Objects of the position that a module or class holds too, and which `is` can tell."""

    def divergence(self, games: int, longest: int, deadline: float = math.inf) -> Divergence | None:
        """Other mistakes, and positions that only their own method can copy, give `None`."""
        for _ in range(games):
            with suppress(Exception):
                line: list[int] = []
                before = random.getstate()
                with restoring(parts(self._named)):
                    found = self._play(line, longest, deadline)
                if found and before == random.getstate() and self._is_repeatable(line):
                    return found
            if time.monotonic() > deadline:
                break
        return None

    def _play(self, line: list[int], longest: int, deadline: float) -> Divergence | None:
        copied, whole = literal_clone(self._game, []).copy(), literal_clone(self._game, self._named)
        played: list[Any] = []
        names: list[str] = []
        while True:
            expected, moves = _answers(whole)
            try:
                found, twins = _answers(copied)
            except Exception as error:
                found, twins = {"the rules": f"raise {error!r}"}, []
            hooks = [hook for hook in found if found[hook] != expected.get(hook)]
            if hooks or (self._compares_attributes and _differing(whole, copied)):
                message = self._explain(hooks, _differing(whole, copied))
                return Divergence(message, tuple(played), tuple(names))
            if not moves or len(line) == longest or time.monotonic() > deadline:
                return None
            line.append(index := self._random.randrange(len(moves)))
            played.append(moves[index])
            names.append(whole.notation(moves[index]))
            whole.play(moves[index])
            # A search tries other moves first, which must leave no trace.
            with suppress(Exception):
                after(copied, self._random.choice(twins))
            try:
                copied = after(copied, twins[index])
            except Exception:
                message = self._explain(["play()"], [])
                return Divergence(message, tuple(played), tuple(names))

    def _is_repeatable(self, line: Sequence[int]) -> bool:
        """If not, luck or shared data is to blame, and not copying."""
        records = set()
        for _ in range(_CONTROLS):
            with restoring(parts(self._named)):
                game, record = literal_clone(self._game, self._named), []
                for index in line:
                    answers, moves = _answers(game)
                    record.append(answers)
                    game.play(moves[index])
                state = describe(game) if self._compares_attributes else ""
                records.add(repr((record, _answers(game)[0], state)))
        return len(records) == 1

    def _explain(self, hooks: list[str], differing: list[str]) -> str:
        game, cls = self._game, type(self._game)
        where = ", ".join(f"self.{name}" for name in differing)
        what = " and ".join(filter(None, [", ".join(hooks), where]))
        owners = [type(part) for part in parts(game) if _is_users_object(part)]
        if cls.copy is not Game.copy:
            method = f"{cls.__name__}.copy()"
        elif owner := next((each for each in owners if hasattr(each, "__deepcopy__")), None):
            method = f"{owner.__name__}.__deepcopy__"
        else:
            method = None
        if method:
            cure = (
                f"{method} must copy all that changes, and keep views, closures and references "
                "pointing into the copy. Delete it: the default does"
            )
        elif self._named:
            named = type(self._named[0]).__name__
            holders = (
                f"self.{name}"
                for name, value in attributes(game).items()
                if any(part is self._named[0] for part in parts(value, {id(game): game}))
            )
            cure = (
                f"{next(holders)} holds a {named} that a module or a class holds too, and a copy "
                f"gets another. Make {named} an enum or a frozen dataclass, or keep an index"
            )
        else:
            cure = "Keep all that changes in attributes, and do not go by an object's id()"
        return f"a game played on copies differs from one played without, in {what}. {cure}"


def _answers(game: Any) -> tuple[dict[str, str], list[Any]]:
    """What a search would learn of a position; and its moves, in an order that copies agree on."""
    outcome = game.outcome()
    answers = {"outcome()": describe(outcome)}
    if outcome is not None:
        return answers, []
    is_chance = game.player == CHANCE
    listed = islice(game.chances() if is_chance else game.moves(), MAX_MOVES)
    spelled = sorted(((describe(each, (id(game),)), each) for each in listed), key=lambda p: p[0])
    answers["`player`"] = repr(int(game.player))
    answers["chances()" if is_chance else "moves()"] = " ".join(text for text, _ in spelled)
    if defines(game, "evaluate"):
        answers["evaluate()"] = describe(np.round(np.asarray(game.evaluate(), float), _DIGITS) + 0)
    moves = [move for _, move in spelled]
    return answers, [event for event, chance in moves if chance > 0] if is_chance else moves


def _differing(one: Game, other: Game) -> list[str]:
    first, second = (
        {name: describe(value, (id(game),)) for name, value in attributes(game).items()}
        for game in (one, other)
    )
    return sorted(name for name in first | second if first.get(name) != second.get(name))
