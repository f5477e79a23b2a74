"""Random play in Python: the samples that the compiler learns from and is checked against."""

from __future__ import annotations

import contextlib
import copy
import itertools
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from prunus.compiler.cache.assumptions import fingerprint
from prunus.compiler.introspection import Marker, attributes
from prunus.games.core import abi
from prunus.games.core.contract import payoff_of
from prunus.games.core.errors import RulesError
from prunus.games.core.game import CHANCE, Game, after, defines
from prunus.games.core.hidden import Dealer, resampled
from prunus.games.core.limits import MAX_MOVES
from prunus.games.core.position import class_members, describe
from prunus.games.evaluation.weights import Evaluator, estimate_of
from prunus.games.search.runtime.interpreted import read_moves
from prunus.native.supervisor import is_alone

_POSITIONS, _LONGEST = 120, 80
_SECONDS = 0.15
_REPEATS = 3
_WORLDS = 16


@dataclass
class Playouts:
    positions: list[Game]
    """The root comes first."""
    lines: list[list[int]] = field(default_factory=list)

    def changing(self) -> set[str]:
        """The attributes that were seen to change."""
        changing = set[str]()
        for position in self.positions[1:]:
            for name, value in attributes(position).items():
                if name not in changing and not _is_as_in(self.positions[0], position, name, value):
                    changing.add(name)
        return changing

    def width(self) -> int | None:
        """How many numbers the payoffs have, 0 for a plain one, if any was seen."""
        root = self.positions[0]
        if isinstance(root.repetition, tuple | list):
            return root.players
        for position in reversed(self.positions):
            with contextlib.suppress(Exception):
                if (outcome := position.copy().outcome()) is not None:
                    payoff = payoff_of(position, outcome, "outcome()")
                    return len(payoff) if isinstance(payoff, tuple) else 0
        return None


def _is_as_in(root: Game, position: Game, name: str, value: Any) -> bool:
    first = attributes(root).get(name, Marker.UNBOUND)
    return fingerprint(first, root) == fingerprint(value, position) or _same(first, value)


def _same(a: Any, b: Any) -> bool:
    return a is b or fingerprint(a) == fingerprint(b) or describe(a) == describe(b)


def randomness_error(where: str = "") -> RulesError:
    return RulesError(
        f"{where}the rules draw random numbers, so no search of them means anything: "
        "set `player = CHANCE` and let chances() list what can happen"
    )


def generator_states() -> object:
    """The state of Python's and NumPy's shared generators."""
    numpy_random = sys.modules.get("numpy.random")
    return random.getstate(), numpy_random and fingerprint(numpy_random.get_state())


@contextlib.contextmanager
def refusing_randomness(*, active: bool) -> Iterator[None]:
    """Catch the draws that the sample games missed, where nothing else can be drawing."""
    active = active and is_alone()
    before = active and generator_states()
    yield
    if active and generator_states() != before:
        raise randomness_error()


def play_out(game: Game, weights: Evaluator) -> Playouts:
    """Play some random games. Raises `RulesError` if the rules do not play the same way twice."""
    playouts, chooser = Playouts([game]), random.Random(0)
    deadline = time.perf_counter() + _SECONDS
    _require_repeatable(game, weights)
    while len(playouts.positions) < _POSITIONS and len(playouts.lines) < _POSITIONS // 4:
        _play_once(playouts, weights, chooser, deadline)
        if time.perf_counter() > deadline:
            break
    playouts.positions[1:1] = _resamplings(game)
    for name in playouts.changing():
        cls = type(attributes(game).get(name))
        if issubclass(cls, random.Random) or cls.__module__.startswith("numpy.random"):
            raise randomness_error(f"through self.{name}, ")
    return playouts


def _resamplings(game: Game) -> list[Game]:
    """What `resample` changes must be part of the compiled position, though no move changes it."""
    worlds: list[Game] = []
    dealer, deadline = Dealer(0), time.perf_counter() + _SECONDS
    players = itertools.cycle(range(game.players))
    with contextlib.suppress(Exception):  # A search that needs them reports the mistake.
        while defines(game, "resample") and len(worlds) < _WORLDS:
            worlds.append(resampled(game, next(players), dealer))
            if time.perf_counter() > deadline:
                break
    return worlds


def _require_repeatable(game: Game, weights: Evaluator) -> None:
    shared = {
        name: (value, copy.deepcopy(value))
        for name, value in class_members(type(game)).items()
        if type(value) in (list, dict, set, np.ndarray) and name not in attributes(game)
    }
    draws, records = [], []
    for _ in range(_REPEATS):
        before, deadline = generator_states(), time.perf_counter() + _SECONDS / 2 / _REPEATS
        records.append(_play_once(Playouts([game]), weights, random.Random(0), deadline))
        draws.append(generator_states() != before)
    # Another thread can draw too, so only a generator that moves every time is held against us.
    if all(draws):
        raise randomness_error()
    if all(len(set(map(describe, step))) == 1 for step in zip(*records, strict=False)):
        return
    for name, (value, original) in shared.items():
        if not _same(value, original):
            setattr(type(game), name, original)
            raise RulesError(
                f"the rules change {type(game).__name__}.{name}, which all positions share: "
                f"set self.{name} in __init__"
            )
    raise RulesError(
        "the same moves did not lead to the same choices and outcome twice. Keep all that changes "
        "in attributes of the instance, sort any set of objects that moves() runs over, and "
        "leave luck to CHANCE"
    )


def _play_once(
    playouts: Playouts, weights: Evaluator, chooser: random.Random, deadline: float
) -> list[object]:
    """Add a game to the playouts. Return its lists of moves, and then its outcome."""
    position, line, record = playouts.positions[0], list[int](), list[object]()
    playouts.lines.append(line)
    # A mistake in the rules is for the search to report, if it gets there.
    with contextlib.suppress(Exception):
        while (outcome := (position := position.copy()).outcome()) is None and len(line) < _LONGEST:
            chance = position.player == CHANCE
            moves = read_moves(position, abi.EVENTS if chance else abi.LEGAL)[:MAX_MOVES]
            record.append(moves)
            index = chooser.choice(
                [at for at, move in enumerate(moves) if not chance or move[1] > 0]
            )
            position = after(position, moves[index][0] if chance else moves[index])
            playouts.positions.append(position)
            line.append(index)
            if time.perf_counter() > deadline:
                return record
            if len(line) == 1 and position.copy().outcome() is None:
                estimate_of(position.copy(), weights)
        record.append(outcome)
    return record
