"""Digests of a game's rules, by which a stored file tells that they were edited since.

There is a digest for each function and datum that the rules can reach, so comments and the rest of
their files may change. One more is of how some random games go. It shows what lies out of reach,
such as a file that a method reads.
"""

from __future__ import annotations

import dis
import hashlib
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain
from pathlib import Path
from random import Random
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from prunus import __version__
from prunus.compiler.introspection import ATOMS, attributes, is_plain_instance
from prunus.games.core.game import Game, after, defines, legal_moves
from prunus.games.core.reflection.parts import (
    captured,
    held_by,
    is_machinery,
    is_outside,
    own_attributes,
)
from prunus.games.core.reflection.reach import HOOKS, Place, Reach

_RULES = frozenset(
    {"moves", "chances", "play", "outcome", "player", "players", "repetition", "observation"}
    | {"possible_moves", "make_move", "switch_player", "is_over", "scoring", "win", "lose"}
)
"""Ours, and those of a game written for easyAI."""
_RULES_AND_PLAY = _RULES | HOOKS | {"weights", "margin", "swing", "algorithm", "advise"}
_OBSERVED = ("outcome", "chances", "evaluate", "features")
_BEHAVIOUR, _OWN = "what the rules do", "self."
_PLIES, _NAMED = 120, 5
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_LEAST_HASH_KEY = 1 << 24


def digest_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Digest:
    """A digest of code or data that is the same in every process."""

    def __init__(self, value: Any) -> None:
        self.has_hash_keys = False
        """Whether it holds whole numbers so large that they may have been drawn at random."""
        self._seen: dict[int, tuple[Any, str]] = {}
        try:
            self.text = self._of([value])
        except RecursionError:
            self.text = ""

    def _of(self, value: Any) -> str:
        if type(value) is int:
            self.has_hash_keys |= abs(value) >= _LEAST_HASH_KEY
            return hex(value)
        if type(value) in ATOMS:
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            text = " ".join([type(value).__name__, *self._contents(value)])
            self._seen[id(value)] = value, digest_of_bytes(text.encode(errors="replace"))
        return self._seen[id(value)][1]

    def _contents(self, value: Any) -> list[str]:
        """Sets and dicts are sorted, since the order of their strings may vary between runs."""
        match value:
            case type():
                return [base.__name__ for base in value.__mro__]
            case ModuleType():
                return []
            case FunctionType() if is_machinery(value.__globals__.get("__name__")):
                return [value.__qualname__]
            case FunctionType():
                return [self._code(value.__code__, value.__doc__), self._of(captured(value))]
            case CodeType():
                return [self._code(value, None)]
            case _ if hasattr(type(value), "_to_digest"):  # Learned weights.
                return [self._of(value._to_digest())]
            case Enum():
                return [self._of((value.name, value.value))]
            case np.ndarray() | np.generic():
                return [self._of(value.tolist())]
            case set() | frozenset():
                return sorted(map(self._of, value))
            case dict():
                return sorted(f"{self._of(key)}:{self._of(item)}" for key, item in value.items())
        return self._object(value)

    def _object(self, value: Any) -> list[str]:
        own = own_attributes(value)
        if "__wrapped__" in own:  # A cache, or Numba's dispatcher.
            return [self._of(own["__wrapped__"])]
        if is_outside(value):
            return []
        if is_plain_instance(value) and not is_machinery(type(value).__module__):
            return [self._of(own)]
        if inspect.isbuiltin(value):
            return [value.__name__, self._of(value.__self__)]
        if held := list(held_by(value)):
            return list(map(self._of, held))
        return [_ADDRESS.sub("", repr(value))]

    def _code(self, code: CodeType, docstring: str | None) -> str:
        constants = [None if each is docstring else each for each in code.co_consts]
        steps = [
            (step.opname, constants[step.arg or 0] if step.opcode in dis.hasconst else step.argval)
            for step in dis.get_instructions(code)
        ]
        had_hash_keys, text = self.has_hash_keys, self._of((steps, code.co_exceptiontable))
        self.has_hash_keys = had_hash_keys  # What is written out was not drawn.
        return text


@dataclass(frozen=True)
class RulesDigest:
    """What a strategy, a checkpoint or a match keeps of the rules that it was made for."""

    parts: dict[str, str]
    unsteady: list[str]
    """The parts that may differ with no edit: caches, counters, and hash keys drawn at random."""
    sources: str
    """Of the user's whole files. Only while they stay the same is an unsteady part excused."""
    runtime: str
    """Each version of Python has its own bytecode, and each of Prunus its own bundled games."""

    @classmethod
    def of(cls, game: Game, hooks: frozenset[str] = _RULES_AND_PLAY) -> RulesDigest:
        before = _digests(game, Reach(game, hooks))
        # Playing also makes the imports that stand inside functions.
        once, again = (Digest(list(_observations(game, hooks))).text for _ in range(2))
        found = _digests(game, reach := Reach(game, hooks))
        unsteady = [
            name
            for name, digest in found.items()
            if digest.has_hash_keys or before.get(name, digest).text != digest.text
        ]
        parts = {name: digest.text for name, digest in found.items()}
        return cls(
            parts | {_BEHAVIOUR: once if once == again else ""},
            unsteady,
            _sources(reach),
            f"Python {sys.version_info.major}.{sys.version_info.minor}, Prunus {__version__}",
        )

    @classmethod
    def of_rules(cls, game: Game, positions: Iterable[Game] | None = None) -> RulesDigest:
        """For `edits_at`. With `positions`, it keeps the attributes that are the same in all."""
        whole = cls.of(game, _RULES)
        own = [name for name in whole.parts if name.startswith(_OWN)]
        dropped = {_BEHAVIOUR, *own}
        if positions is not None:
            fixed = set(own) - set(whole.unsteady)
            for position in chain(_playouts(game), positions):
                fixed -= set(whole._attributes_differing(position, fixed))
            dropped -= fixed
        return replace(whole, parts={k: v for k, v in whole.parts.items() if k not in dropped})

    @classmethod
    def read(cls, stored: object) -> RulesDigest | None:
        """`None` where a file has none. Raises `ValueError` if it is damaged."""
        match stored:
            case None:
                return None
            case {
                "parts": dict(parts),
                "unsteady": list(names),
                "sources": str(sources),
                "runtime": str(runtime),
            }:
                return cls(parts, list(map(str, names)), sources, runtime)
        raise ValueError('"rules" is invalid')

    def without_start(self) -> RulesDigest:
        """For a game that starts differently each time."""
        kept = (name for name in self.parts if name != _BEHAVIOUR and not name.startswith(_OWN))
        return replace(self, parts={name: self.parts[name] for name in kept})

    def edits_in(self, now: RulesDigest) -> str:
        """What differs, in words. Empty if nothing does."""
        return self._edits(now, self.parts.keys() | now.parts.keys())

    def edits_at(self, position: Game) -> str:
        """Likewise from any position, which may hold other kinds of pieces than the start did."""
        now = RulesDigest.of_rules(position)
        hooks = {f"{base.__name__}.{hook}" for base in type(position).__mro__ for hook in _RULES}
        return self._edits(now, self.parts.keys() & now.parts.keys() | hooks)

    def other_settings_at(self, position: Game) -> str:
        own = (name for name in self.parts if name.startswith(_OWN))
        return ", ".join(self._attributes_differing(position, own))

    def _attributes_differing(self, position: Game, names: Iterable[str]) -> list[str]:
        values = {_OWN + name: value for name, value in attributes(position).items()}
        return [name for name in names if self.parts[name] != Digest([values.get(name)]).text]

    def _edits(self, now: RulesDigest, names: set[str]) -> str:
        names = {name for name in names if self.parts.get(name) != now.parts.get(name)}
        if not (self.parts.get(_BEHAVIOUR) and now.parts.get(_BEHAVIOUR)):  # There is noise in it.
            names -= {_BEHAVIOUR}
        if self.sources == now.sources:
            names -= {*self.unsteady, *now.unsteady}
            if self.runtime != now.runtime:
                names &= {_BEHAVIOUR}
        elif names and self.runtime != now.runtime:
            return "their files"
        listed = sorted(names - {_BEHAVIOUR}) or sorted(names)
        return ", ".join(listed[:_NAMED]) + ", ..." * (len(listed) > _NAMED)


def _digests(game: Game, reach: Reach) -> dict[str, Digest]:
    """Names leave out the module's, which depends on how its file was run."""
    values = defaultdict(list)
    for place in sorted(_places(reach), key=lambda place: Digest(place.value).text):
        owner = f"{place.owner.__name__}." if isinstance(place.owner, type) else ""
        values[owner + place.name].append(place.value)
    values.update((_OWN + name, [value]) for name, value in attributes(game).items())
    return {name: Digest(values[name]) for name in sorted(values)}


def _places(reach: Reach) -> Iterator[Place]:
    """Those that hold something of the user's, and so not Python's built-in names."""
    for place in reach.places.values():
        owner = place.owner
        if isinstance(owner, type) or (
            place.name in owner and not is_machinery(owner.get("__name__"))
        ):
            yield place


def _sources(reach: Reach) -> str:
    modules = [place.owner for place in _places(reach) if isinstance(place.owner, dict)]
    modules += [function.__globals__ for function in reach.functions]
    own = (each for each in modules if not str(each.get("__name__")).startswith("prunus."))
    files = {Path(str(module.get("__file__"))) for module in own}
    return Digest({digest_of_bytes(file.read_bytes()) for file in files if file.is_file()}).text


def _playouts(start: Game) -> Iterator[Game]:
    game, dice = start.copy(), Random(0)
    with suppress(Exception):  # The work itself reports faulty rules, and says more.
        for _ in range(_PLIES):
            yield game
            moves = sorted(legal_moves(game), key=game.notation)
            game = after(game, dice.choice(moves)) if moves else start.copy()


def _observations(start: Game, hooks: frozenset[str]) -> Iterator[object]:
    asked = [hook for hook in _OBSERVED if hook in hooks and defines(start, hook)]
    for game in _playouts(start):
        yield [_answer(getattr(game.copy(), hook)) for hook in asked]
        with suppress(Exception):
            yield game.player, sorted(map(game.notation, legal_moves(game)))


def _answer(hook: Callable[[], Any]) -> object:
    """Rounded, since the last digits of a sum depend on its order and on the processor."""
    try:
        value = hook()
        items = list(value) if isinstance(value, Iterable) else [value]
        if items and isinstance(items[0], tuple):  # Events, in any order.
            return sorted(f"{chance:.6g}" for _, chance in items)
        return " ".join(f"{float(item):.6g}" for item in items)
    except Exception:  # It has no number for this position.
        return None
