"""The kernels' hooks as calls back into Python, for rules that do not compile."""

from __future__ import annotations

import ctypes
import hashlib
import struct
from array import array
from collections.abc import Callable, Sequence
from itertools import chain, islice
from math import isnan
from typing import Any

from prunus.games.core import abi
from prunus.games.core.contract import countdown_of, number_of, payoff_of, player_of
from prunus.games.core.errors import RulesError
from prunus.games.core.game import CHANCE, Game, Payoff, after, defines
from prunus.games.core.hidden import is_hidden, seen_by
from prunus.games.core.limits import MAX_MOVES
from prunus.games.evaluation.layout import Input
from prunus.games.evaluation.network import Network, observed, viewpoint_of
from prunus.games.evaluation.nnue import Nnue
from prunus.games.evaluation.slots import filled
from prunus.games.evaluation.weights import Evaluator, estimate_of, linear_part
from prunus.games.search.runtime.keys import Keys
from prunus.games.search.runtime.worker import Worker

_KEY = struct.Struct("qq")


def read_moves(game: Any, source: int, luck: int = 0) -> list[Any]:
    """Return one of a position's lists of moves. Chance events come with their probabilities."""
    if source == abi.PLAYOUT:
        return [game.playout_move(luck)]
    moves = getattr(game, abi.SOURCES[source])()
    if moves is None:
        raise RulesError(f"{abi.SOURCES[source]}() returned None; yield or return the moves")
    earlier = read_moves(game, abi.NOISY) if source == abi.QUIET else []
    return list(islice(chain(earlier, moves), MAX_MOVES + 1))


def read_bounds(game: Any) -> tuple[float, float]:
    bounds = game.bounds()
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise RulesError(f"bounds() must return the least and greatest payoff, not {bounds!r}")
    return number_of(bounds[0], "bounds()"), number_of(bounds[1], "bounds()")


class Callbacks:
    """One worker's hooks. The positions and moves of its path stay here, as Python objects."""

    def __init__(self, worker: Worker, game: Game, weights: Evaluator, keys: Keys) -> None:
        self.shared, self._weights, self._keys = worker.shared, weights, keys
        self.simulator: Any = None
        """The `Simulator` that has taken over these hooks, in a Monte Carlo search."""
        self.positions: dict[int, Any] = {worker.root.address: game.copy()}
        self.moves: dict[int, list[Any]] = {}
        self._shelf: dict[int, Any] = {}
        self._frames: dict[int, abi.Frame] = {}
        self._hooks: list[object] = []
        self._has_checks = defines(game, "in_check")
        self._counts = defines(game, "plies_to_draw")
        self._is_hidden = is_hidden(game)
        self.error: BaseException | None = None
        shared = worker.shared
        shared.move_size = abi.MOVE_HEAD
        shared.advance, shared.inspect = self.hook(self._advance), self.hook(self.inspect)
        shared.estimate, shared.shelve = self.hook(self.estimate), self.hook(self._shelve)
        shared.observe = self.hook(self._observe)
        shared.lists[:] = [self.hook(self._list)] * len(abi.SOURCES)
        if defines(game, "move_priority"):
            shared.prioritise = self.hook(self._prioritise)

    def hook(self, method: Callable[[abi.Frame, int, int], None]) -> int:
        frames = self._frames

        def guarded(worker: int, address: int, a: int, b: int) -> int:
            try:
                if (frame := frames.get(address)) is None:
                    frame = frames[address] = abi.Frame.from_address(address)
                method(frame, a, b)
            except BaseException as error:  # ctypes would print it and carry on.
                self.error = error
                return 1
            return 0

        self._hooks.append(hook := abi.HOOK(guarded))
        return ctypes.cast(hook, ctypes.c_void_p).value or 0

    def _advance(self, frame: abi.Frame, move: int, flags: int) -> None:
        parent = abi.Frame.from_address(frame.address - abi.FRAME_SIZE)
        chosen = self.moves[parent.address][parent.playing]
        self.positions[frame.address] = after(self.positions[parent.address], chosen)
        self.inspect(frame, move, flags)

    def inspect(self, frame: abi.Frame, move: int, flags: int) -> None:
        game = self.positions[frame.address]
        if (outcome := game.outcome()) is not None:
            self.finish(frame, game, outcome)
            return
        frame.finished = False
        frame.player = player_of(game)
        if self.shared.use_bounds:
            frame.least, frame.most = read_bounds(game)
        if self._has_checks:
            frame.in_check = bool(game.in_check())
        if flags & abi.KEYED:
            frame.key, frame.key2 = self.key_of(game)
            if self._counts:
                frame.countdown = countdown_of(game)
        if flags & abi.OBSERVED and self._is_hidden and frame.player != CHANCE:
            frame.key, frame.key2 = self.view_of(game, frame.player)

    def finish(self, frame: abi.Frame, game: Game, outcome: Any) -> None:
        frame.finished = True
        _write_payoff(frame, payoff_of(game, outcome, "outcome()"))

    def key_of(self, game: Game) -> tuple[int, int]:
        return hashed(self._keys(game))

    def view_of(self, game: Game, player: int) -> tuple[int, int]:
        return hashed(f"{player} {seen_by(game, player)}")

    def _list(self, frame: abi.Frame, a: int, b: int) -> None:
        moves, records = self.listing(self.positions[frame.address], frame.source, frame.random)
        self.moves[frame.address], frame.count = moves, len(moves)
        if frame.source == abi.QUIET:  # The noisy moves keep their weights.
            room = (ctypes.c_char * len(records)).from_address(frame.moves)
            memoryview(room).cast("B").cast("q")[1::2] = memoryview(records).cast("q")[1::2]
        else:
            ctypes.memmove(frame.moves, records, len(records))

    def listing(self, game: Game, source: int, luck: int) -> tuple[list[Any], bytes]:
        """A position's moves or events, and their records for the kernel."""
        moves = read_moves(game, source, luck)
        count = min(len(moves), MAX_MOVES)
        if source == abi.EVENTS:
            events, chances = _split_events(moves[:count])
            weights = [0.0] * (2 * count)
            weights[::2] = chances
            return [*events, *moves[count:]], array("d", weights).tobytes()
        words = [0] * (2 * count)
        try:
            words[1::2] = map(hash, moves[:count])
        except TypeError:
            words[1::2] = map(_code, moves, range(count))
        return moves, array("q", words).tobytes()

    def _prioritise(self, frame: abi.Frame, a: int, start: int) -> None:
        game, moves = self.positions[frame.address], self.moves[frame.address]
        records = (abi.Move * frame.count).from_address(frame.moves)
        for record, move in zip(records[start:], moves[start:], strict=True):
            priority = game.move_priority(move)
            record.weight = (
                float(priority)
                if isinstance(priority, int)
                else number_of(priority, "move_priority()")
            )

    def _shelve(self, frame: abi.Frame, number: int, fetch: int) -> None:
        if fetch:
            self.positions[frame.address] = self._shelf[number]
        else:
            self._shelf[number] = self.positions[frame.address]

    def _observe(self, frame: abi.Frame, a: int, with_moves: int) -> None:
        game, shared = self.positions[frame.address], self.shared
        if isinstance(self._weights, Nnue):
            encoding = self._weights.shape.inputs
            codes = filled(encoding.of(game), encoding.room)
            for move in self.moves[frame.address] if with_moves else ():
                codes += filled(encoding.move.of(move, 0), encoding.move.size)
            ctypes.memmove(shared.inputs, array("H", codes).tobytes(), len(codes) * abi.SHORT)
            shared.viewpoint = viewpoint_of(game, encoding.view)
            return
        assert isinstance(self._weights, Network)
        pairs = list(observed(game, self._weights.shape.inputs))
        records = (Input * len(pairs)).from_address(shared.inputs)
        for record, pair in zip(records, pairs, strict=True):
            record.index, record.amount = pair
        shared.input_count, shared.viewpoint = len(pairs), viewpoint_of(game)

    def estimate(self, frame: abi.Frame, a: int, b: int) -> None:
        estimate = estimate_of(self.positions[frame.address], linear_part(self._weights))
        if estimate is None:
            estimate = (0.0,) * self.shared.width or 0.0
        _write_payoff(frame, estimate)


def hashed(text: str) -> tuple[int, int]:
    return _KEY.unpack(hashlib.blake2b(text.encode(), digest_size=_KEY.size).digest())


def _write_payoff(frame: abi.Frame, payoff: Payoff) -> None:
    if isinstance(payoff, tuple):
        frame.width, frame.payoff[: len(payoff)] = len(payoff), payoff
    else:
        frame.width, frame.payoff[0] = 0, payoff


def _split_events(pairs: list[Any]) -> tuple[Sequence[Any], Sequence[float]]:
    if {tuple} == set(map(type, pairs)) and {2} == set(map(len, pairs)):
        events, chances = zip(*pairs, strict=True)
        if {float} == set(map(type, chances)) and not isnan(sum(chances)):
            return events, chances
    split = list(map(_split_event, pairs))
    return [event for event, _ in split], [chance for _, chance in split]


def _split_event(pair: Any) -> tuple[Any, float]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise RulesError(f"chances() must give (event, probability) pairs, not {pair!r}")
    return pair[0], number_of(pair[1], "chances()")


def _code(move: Any, index: int) -> int:
    try:
        return hash(move)
    except TypeError:
        return index
