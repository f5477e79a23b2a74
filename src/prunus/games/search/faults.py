"""Turning a worker's fault into the error that the user should see."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from prunus.games import abi
from prunus.games.abi import Stop
from prunus.games.errors import LimitError, RulesError
from prunus.games.game import Game
from prunus.games.limits import MAX_MOVES
from prunus.games.search.interpreted import Callbacks, InterpretedRules, read_moves
from prunus.games.search.worker import Worker


def replay(game: Game, path: Iterable[tuple[int, int]]) -> list[Any]:
    """Return the moves that a kernel's indices stand for."""
    position = game.copy()
    moves: list[Any] = []
    for source, index in path:
        if moves:
            position.play(moves[-1])
        choices = read_moves(position, source)
        if index >= len(choices):
            raise RulesError("the rules gave other moves when a line was replayed; see CHANCE")
        moves.append(choices[index][0] if source == abi.EVENTS else choices[index])
    return moves


def rules_error(
    worker: Worker, game: Game, weights: tuple[float, ...] | None
) -> BaseException | None:
    """Return the error behind a fault, or `None` if the rules are sound but need interpreting."""
    path = worker.path(worker.shared.fault_ply)
    error = _raised(worker)
    if error is None and worker.shared.fault in (
        Stop.HOOK_FAILED,
        Stop.NOT_A_NUMBER,
        Stop.BAD_PLAYER,
    ):
        error = _reenact(worker, game, weights, path)
    if error is None:
        error = _breach(worker)
    if error is not None:
        moves = ", ".join(map(repr, replay(game, path)))
        error.add_note(f"after the moves [{moves}]" if path else "in the starting position")
    return error


def _raised(worker: Worker) -> BaseException | None:
    return next((kept.error for kept in worker.keepsakes if isinstance(kept, Callbacks)), None)


def _reenact(
    failed: Worker, game: Game, weights: tuple[float, ...] | None, path: list[tuple[int, int]]
) -> BaseException | None:
    """Walk the same path in Python, which raises the real exception with its traceback."""
    worker = Worker.hire(InterpretedRules(), game, weights)
    shared = worker.shared
    shared.use_bounds, shared.width = failed.shared.use_bounds, failed.shared.width
    steps = worker.call(shared.inspect, 0, 0, 1)
    for ply, (source, index) in enumerate(path):
        worker.frames[ply].source, worker.frames[ply].playing = source, index
        worker.frames[ply + 1].moves = worker.root.moves
        steps = (
            steps
            and worker.call(shared.lists[source], ply)
            and worker.call(shared.advance, ply + 1, 0, 1)
        )
    last, hook = worker.frames[len(path)], failed.shared.last_hook
    last.source = failed.frames[len(path)].source
    if steps and hook == failed.shared.estimate:
        worker.call(shared.estimate, len(path))
    elif steps and hook not in (failed.shared.advance, failed.shared.inspect):
        if worker.call(shared.lists[last.source], len(path)) and hook == failed.shared.prioritise:
            worker.call(shared.prioritise, len(path))
    error = _raised(worker)
    worker.dismiss()
    return error


def _breach(worker: Worker) -> Exception | None:
    frame = worker.frames[worker.shared.fault_ply]
    method = f"{abi.SOURCES[frame.source]}()"
    match worker.shared.fault:
        case Stop.NO_MOVES:
            return RulesError(
                f"{method} gave nothing, but outcome() is None: "
                "end the game there, or offer a move that passes"
            )
        case Stop.TOO_MANY_MOVES if frame.count > MAX_MOVES:
            return LimitError(f"{method} gave more than the limit of {MAX_MOVES} moves")
        case Stop.TOO_MANY_MOVES:
            return LimitError("the moves along one line are past the limit of 64 MiB")
        case Stop.BAD_PROBABILITIES:
            chances = [
                abi.Move.from_address(frame.moves + index * worker.shared.move_size).weight
                for index in range(frame.count)
            ]
            return RulesError(
                "the probabilities of chances() must sum to 1, with none negative, "
                f"but their sum is {sum(chances):.9g} and the least is {min(chances):.9g}"
            )
        case Stop.BAD_BOUNDS:
            return RulesError(
                f"bounds() gave a least payoff of {frame.least}, a greatest of {frame.most}"
            )
        case Stop.WRONG_WIDTH:
            return RulesError(
                "outcome() and evaluate() must always give a number, "
                "or always a tuple with one for each of `players`"
            )
        case Stop.PAYOFF_TOO_FINE:
            return LimitError(
                "a payoff is outside the limits, 1e-150 to 1e150 in size; set margin = True"
            )
        case Stop.NOT_A_NUMBER:
            return RulesError("infinite payoffs or estimates of both signs average to NaN")
    return None
